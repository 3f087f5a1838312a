//! From files of rules to typed patterns and expressions, and on to tables.

mod emit;
mod lower;
mod syntax;
mod tree;
mod types;

use std::collections::HashMap;
use std::path::Path;

pub use emit::Compiled;
use syntax::{Line, Outcome, Rewrite, Term};

use crate::table::{Action, Expr, ExprId, Kind, Ty};
use crate::{Flags, Op};

/// Why rules could not be read or compiled.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A line is no valid rule.
    #[error("{place}: {message}")]
    Rule {
        /// The file and the line.
        place: String,
        /// What is wrong.
        message: String,
    },
    /// The rules outgrow an index of the tables.
    #[error("the rules have too many {0}")]
    TooMany(&'static str),
    /// A file could not be read.
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

/// What a node of a pattern matches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Any value.
    Any,
    /// The value at an earlier node.
    Same(u8),
    /// An integer constant.
    Constant,
    /// One number.
    Literal(i16),
    /// An instruction.
    Instruction {
        /// Its operation.
        op: Op,
        /// The nodes of its operands.
        operands: Vec<u8>,
        /// The flags that it must have. It may have others.
        flags: Flags,
        /// For a comparison, the set of predicates that it may have.
        predicates: u16,
        /// Whether it must have one use.
        one_use: bool,
    },
}

/// A node of a pattern.
#[derive(Clone, Debug)]
pub struct Node {
    /// What the rule calls it; empty if nothing.
    pub name: String,
    /// What it matches.
    pub shape: Shape,
    /// Its type: fixed, or that of the first node that shares it.
    pub ty: Ty,
}

/// A rewrite, with its alternatives and definitions expanded.
#[derive(Clone, Debug)]
pub struct Rule {
    /// Its file and line.
    pub place: String,
    /// The rule as written, with one choice for each group of alternatives.
    pub text: String,
    /// The pattern in preorder, so the root comes first.
    pub nodes: Vec<Node>,
    /// Its condition and its result.
    pub action: Action,
}

impl Rule {
    /// The instructions of the pattern: their nodes, operations and operands.
    pub fn instructions(&self) -> impl Iterator<Item = (usize, Op, &[u8])> {
        self.nodes.iter().enumerate().filter_map(|(index, node)| match &node.shape {
            Shape::Instruction { op, operands, .. } => Some((index, *op, operands.as_slice())),
            _ => None,
        })
    }

    /// Every way to give the pattern's types widths from `choices`, as the width of each node.
    pub fn typings(&self, choices: &[u32]) -> Vec<Vec<u32>> {
        let mut typings = vec![Vec::new()];
        for (index, node) in self.nodes.iter().enumerate() {
            let extend = |widths: &Vec<u32>| {
                let options = match node.ty {
                    Ty::Bits(bits) => vec![bits.into()],
                    Ty::Of(first) if usize::from(first) < index => vec![widths[usize::from(first)]],
                    Ty::Of(_) => choices.to_vec(),
                };
                options.into_iter().map(|width| [widths.as_slice(), &[width]].concat()).collect::<Vec<_>>()
            };
            typings = typings.iter().flat_map(extend).collect();
        }
        typings.retain(|widths| {
            self.instructions().all(|(node, op, operands)| match op {
                Op::ZExt | Op::SExt => widths[node] > widths[usize::from(operands[0])],
                Op::Trunc => widths[node] < widths[usize::from(operands[0])],
                Op::BSwap => widths[node] % 16 == 0,
                Op::UCmp | Op::SCmp => widths[node] > 1,
                _ => true,
            })
        });
        typings
    }
}

/// The expressions of all rules, each stored once.
#[derive(Debug)]
struct Pool {
    exprs: Vec<Expr>,
    ids: HashMap<Expr, ExprId>,
}

impl Pool {
    fn intern(&mut self, expr: Expr) -> Outcome<ExprId> {
        let next = ExprId::try_from(self.exprs.len()).map_err(|_| "the rules have too many expressions")?;
        Ok(*self.ids.entry(expr).or_insert_with(|| {
            self.exprs.push(expr);
            next
        }))
    }

    /// The distinct expressions at and below `root`.
    fn reachable(&self, root: ExprId) -> Vec<Expr> {
        let (mut ids, mut next) = (vec![root], 0);
        while let Some(&id) = ids.get(next) {
            for operand in self.exprs[usize::from(id)].2 {
                if !ids.contains(&operand) {
                    ids.push(operand);
                }
            }
            next += 1;
        }
        ids.into_iter().filter(|&id| id != 0).map(|id| self.exprs[usize::from(id)]).collect()
    }
}

/// Rules read from any number of files.
#[derive(Debug)]
pub struct RuleSet {
    rules: Vec<Rule>,
    pool: Pool,
    definitions: HashMap<String, (Vec<Term>, Term)>,
}

impl Default for RuleSet {
    fn default() -> Self {
        Self::new()
    }
}

impl RuleSet {
    /// No rules, and the standard definitions.
    pub fn new() -> Self {
        let pool = Pool { exprs: vec![Expr(Kind::Poison, Ty::Bits(1), [0; 3])], ids: HashMap::new() };
        let mut set = Self { rules: Vec::new(), pool, definitions: HashMap::new() };
        set.read("prelude.rules", include_str!("prelude.rules")).expect("the prelude is valid");
        set
    }

    /// Reads the `.rules` files of a directory, in the order of their names.
    pub fn from_directory(directory: &Path) -> Result<Self, Error> {
        let mut paths =
            std::fs::read_dir(directory)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, Error>>()?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "rules"));
        paths.sort();
        let mut set = Self::new();
        for path in paths {
            set.read(&path.file_name().unwrap_or_default().to_string_lossy(), &std::fs::read_to_string(&path)?)?;
        }
        Ok(set)
    }

    /// Adds the rules and definitions of one file.
    pub fn read(&mut self, file: &str, text: &str) -> Result<(), Error> {
        for (index, line) in text.lines().enumerate() {
            let line = line.split('#').next().unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
            if !line.is_empty() {
                let place = format!("{file}:{}", index + 1);
                self.read_line(&place, &line).map_err(|message| Error::Rule { place, message })?;
            }
        }
        Ok(())
    }

    /// The rules, in the order read.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// An expression of a rule's condition or result.
    pub fn expr(&self, id: ExprId) -> Expr {
        self.pool.exprs[usize::from(id)]
    }

    fn read_line(&mut self, place: &str, line: &str) -> Outcome<()> {
        for text in syntax::alternatives(line)? {
            match syntax::parse(&text)? {
                Line::Definition { name, parameters, body } => {
                    let body = self.expand(&body);
                    if self.definitions.insert(name.clone(), (parameters, body)).is_some() {
                        return Err(format!("`{name}` is defined twice"));
                    }
                }
                Line::Rewrite(written) => {
                    for (form, rewrite) in logical_forms(written) {
                        let rewrite = Rewrite {
                            pattern: self.expand(&rewrite.pattern),
                            result: self.expand(&rewrite.result),
                            condition: rewrite.condition.map(|condition| self.expand(&condition)),
                            grows: rewrite.grows,
                        };
                        let (nodes, action) = lower::lower(&rewrite, &mut self.pool)?;
                        self.rules.push(Rule { place: place.into(), text: format!("{text}{form}"), nodes, action });
                    }
                }
            }
        }
        Ok(())
    }

    /// Replaces uses of definitions by their bodies.
    fn expand(&self, term: &Term) -> Term {
        term.rewrite(&|part| {
            let (name, arguments) = match part {
                Term::Name(name) => (name, &[][..]),
                Term::Call(name, _, arguments) => (name, arguments.as_slice()),
                Term::Number(_) => return None,
            };
            let (parameters, body) = self.definitions.get(name).filter(|found| found.0.len() == arguments.len())?;
            Some(body.rewrite(&|leaf| parameters.iter().position(|p| p == leaf).map(|i| self.expand(&arguments[i]))))
        })
    }
}

/// Spells out a root `a and b` or `a or b`: the bitwise form, and the select with each operand first.
///
/// A select hides poison in its second operand, so the result freezes what occurs only there. A form is left out if
/// the rule reuses an instruction of that operand or relies on its flags.
fn logical_forms(rewrite: Rewrite) -> Vec<(&'static str, Rewrite)> {
    let Term::Call(head, _, operands) = &rewrite.pattern else { return vec![("", rewrite)] };
    let Some(bitwise) = head.strip_prefix("either-") else { return vec![("", rewrite)] };
    let pattern = Term::call("i1", [Term::call(bitwise, operands.clone())]);
    let mut forms = vec![("", Rewrite { pattern, ..rewrite.clone() })];
    for (form, first, second) in [(" # as a select", 0, 1), (" # as a select, reversed", 1, 0)] {
        let (first, second) = (operands[first].clone(), operands[second].clone());
        let is_unsafe = |part: &Term| match part {
            Term::Call(head, _, named) if head == "@" => rewrite.result.any(&|used| *used == named[0]),
            Term::Call(_, flags, _) => !flags.is_empty(),
            _ => false,
        };
        if second.any(&is_unsafe) {
            continue;
        }
        let result = rewrite.result.rewrite(&|part| {
            let is_value = matches!(part, Term::Name(name) if name.starts_with(|c: char| c.is_ascii_lowercase()));
            (is_value && second.any(&|t| t == part) && !first.any(&|t| t == part))
                .then(|| Term::call("freeze", [part.clone()]))
        });
        let pattern = match bitwise {
            "and" => Term::call("select", [first, second, Term::Name("false".into())]),
            _ => Term::call("select", [first, Term::Name("true".into()), second]),
        };
        forms.push((form, Rewrite { pattern, result, ..rewrite.clone() }));
    }
    forms
}
