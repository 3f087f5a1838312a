//! Writes the tables for a build script.

use super::tree::{Forest, Layout};
use super::{Error, Rule, RuleSet};
use crate::table::Kind;

/// Compiled rules; [`crate::table`] describes their parts.
#[derive(Debug)]
pub struct Compiled {
    /// Rust for `include!` in a module of its own. It defines `EXPRS`; `RULES` and `TEXTS`, in the order of
    /// [`RuleSet::rules`]; `TREES`, the first step of each [`crate::table::tree`]; and `SIMPLIFYING_VARIANTS`, the number of
    /// leading variants that create no instruction.
    pub source: String,
    /// The encoded steps.
    pub steps: Vec<u8>,
    /// The jump table, in little-endian entries of two bytes.
    pub jumps: Vec<u8>,
    /// The encoded variants.
    pub variants: Vec<u8>,
}

impl RuleSet {
    /// The number of instructions in the result of `rule`.
    pub fn instructions_built(&self, rule: &Rule) -> usize {
        self.pool.reachable(rule.action.result).iter().filter(|expr| matches!(expr.0, Kind::Build(_))).count()
    }

    /// Compiles the rules. Those that create nothing go first, then those that save the most, then the earlier.
    pub fn compile(&self) -> Result<Compiled, Error> {
        let count = u16::try_from(self.rules.len()).map_err(|_| Error::TooMany("rules"))?;
        let mut order: Vec<(u16, &Rule)> = (0..count).zip(&self.rules).collect();
        order.sort_by_cached_key(|(_, rule)| {
            let built = self.instructions_built(rule);
            let removed = (rule.action.instructions & !rule.action.kept).count_ones();
            (built > 0, built as i64 - i64::from(removed))
        });
        let (mut forest, mut simplifying) = (Forest::new(), 0);
        for (index, rule) in order {
            forest.add(index, rule)?;
            if self.instructions_built(rule) == 0 {
                simplifying = forest.variants.len();
            }
        }
        let Layout { steps, jumps, starts: trees } = forest.flatten()?;
        let exprs = &self.pool.exprs;
        let actions: Vec<_> = self.rules.iter().map(|rule| rule.action).collect();
        let texts = self.rules.iter().map(|rule| rule.text.as_str()).collect::<Vec<_>>().join("\n");
        let source = format!(
            "#[allow(unused_imports)]\n\
             use lapidary_rules::{{Fact::*, Flags, Op::*, PredicateMap::*, table::{{Action, Expr, Kind::*, Ty::*}}}};\n\
             pub static EXPRS: &[Expr] = &{exprs:?};\n\
             pub static RULES: &[Action] = &{actions:?};\n\
             pub static TEXTS: &str = {texts:?};\n\
             pub static TREES: &[usize] = &{trees:?};\n\
             pub const SIMPLIFYING_VARIANTS: u16 = {simplifying};\n"
        );
        Ok(Compiled {
            source,
            steps: steps.into_iter().flat_map(|step| step.to_bytes()).collect(),
            jumps: jumps.into_iter().flatten().flat_map(u16::to_le_bytes).collect(),
            variants: forest.variants.into_iter().flat_map(|variant| variant.to_bytes()).collect(),
        })
    }
}
