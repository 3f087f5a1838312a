//! The search for a counterexample to one rule at one typing, as SMT-LIB.
//!
//! A value is a number and whether it is poison. Flags that the pattern does not require are free, and so is the
//! poison that attributes can add to a call.
//!
//! An input may also be undef in any of its bits, so that each use sees another number. The result must then be right
//! for all numbers at its uses, given some numbers at the source's uses. The source's are picked among the result's,
//! which keeps the query free of quantifiers and is sound for any set of numbers that the input can take.

use std::collections::HashMap;
use std::fmt::Write;

use super::semantics::{Application, meaning, number, to_bit};
use crate::table::{Expr, ExprId, Kind, Ty};
use crate::{Fact, Flags, Op, Predicate, Rule, RuleSet, Shape};

/// The most ways to pick the source's numbers that a query tries.
const MAX_PICKS: usize = 64;

#[derive(Clone, Default)]
struct Value {
    bits: String,
    poison: String,
    width: u32,
}

/// A script that is satisfiable if the rule is wrong.
pub(super) struct Query {
    pub script: String,
    /// Labels and terms that describe a counterexample.
    pub shown: Vec<(String, String)>,
}

/// Which number each use of an input sees.
enum Uses {
    /// The first.
    Alike,
    /// A new one.
    Distinct,
    /// That which the next digit of this number picks.
    Picked(usize),
}

struct Encoder<'a> {
    set: &'a RuleSet,
    rule: &'a Rule,
    widths: &'a [u32],
    script: String,
    declared: Vec<String>,
    defined: HashMap<String, String>,
    uses: Uses,
    /// How many numbers each input has.
    copies: Vec<usize>,
    /// The product of `copies` over the uses picked so far.
    picks: usize,
    undefined: Vec<String>,
    frozen: HashMap<ExprId, Value>,
}

pub(super) fn query(set: &RuleSet, rule: &Rule, widths: &[u32]) -> Query {
    let mut encoder = Encoder {
        set,
        rule,
        widths,
        script: String::new(),
        declared: Vec::new(),
        defined: HashMap::new(),
        uses: Uses::Distinct,
        copies: vec![0; widths.len()],
        picks: 1,
        undefined: Vec::new(),
        frozen: HashMap::new(),
    };
    let result = encoder.expr(rule.action.result);
    let result_undefined = encoder.take_undefined();
    let mut shown = Vec::new();
    for pick in 0..MAX_PICKS {
        (encoder.uses, encoder.picks) = (Uses::Picked(pick), 1);
        let source = encoder.node(0);
        let (source_undefined, picks) = (encoder.take_undefined(), encoder.picks);
        let differs = format!("(or {} (distinct {} {}))", result.poison, source.bits, result.bits);
        encoder.assert(&format!(
            "(and (not {source_undefined}) (or {result_undefined} (and (not {}) {differs})))",
            source.poison
        ));
        if pick == 0 {
            shown.push(("source".into(), source.bits));
        }
        if rule.action.condition != 0 {
            encoder.uses = Uses::Picked(pick);
            let holds = encoder.expr(rule.action.condition).bits;
            encoder.undefined.clear();
            encoder.assert(&format!("(= {holds} #b1)"));
        }
        if pick + 1 >= picks {
            break;
        }
    }
    shown.extend([("result".into(), result.bits), ("result is poison".into(), result.poison)]);
    shown.push(("result is undefined behaviour".into(), result_undefined));
    let inputs =
        encoder.declared.iter().map(|name| (name.trim_matches('|').trim_start_matches('%').into(), name.clone()));
    Query { shown: inputs.chain(shown).collect(), script: encoder.script }
}

fn sort(width: u32) -> String {
    if width == 0 { "Bool".into() } else { format!("(_ BitVec {width})") }
}

impl Encoder<'_> {
    fn assert(&mut self, term: &str) {
        let _ = writeln!(self.script, "(assert {term})");
    }

    /// A free variable, which is a boolean if `width` is zero.
    fn declare(&mut self, label: &str, width: u32) -> String {
        let name = format!("|%{label}|");
        if !self.declared.contains(&name) {
            let _ = writeln!(self.script, "(declare-const {name} {})", sort(width));
            self.declared.push(name.clone());
        }
        name
    }

    /// A short name for `term`, so that scripts grow linearly.
    fn define(&mut self, term: String, width: u32) -> String {
        let name = format!("t{}", self.defined.len());
        let entry = self.defined.entry(term).or_insert_with_key(|term| {
            let _ = writeln!(self.script, "(define-fun {name} () {} {term})", sort(width));
            name
        });
        entry.clone()
    }

    fn take_undefined(&mut self) -> String {
        format!("(or false {})", std::mem::take(&mut self.undefined).join(" "))
    }

    fn label(&self, node: usize) -> String {
        match &self.rule.nodes[node] {
            named if !named.name.is_empty() => named.name.clone(),
            crate::Node { shape: Shape::Instruction { op, .. }, .. } => format!("{}#{node}", op.name()),
            _ => format!("#{node}"),
        }
    }

    fn width(&self, ty: Ty) -> u32 {
        match ty {
            Ty::Of(node) => self.widths[usize::from(node)],
            Ty::Bits(bits) => bits.into(),
        }
    }

    fn input(&mut self, node: usize, copy: usize) -> String {
        self.declare(&format!("{}{}", self.label(node), "'".repeat(copy)), self.widths[node])
    }

    fn flag(&mut self, node: usize, flag: Flags) -> String {
        match self.rule.nodes[node].shape {
            Shape::Instruction { flags, .. } if flags.contains(flag) => "true".into(),
            Shape::Instruction { op, .. } if op.flags().contains(flag) => {
                let name = Flags::NAMED.iter().find(|named| named.0 == flag).map_or("", |named| named.1);
                self.declare(&format!("{}.{name}", self.label(node)), 0)
            }
            _ => "false".into(),
        }
    }

    fn predicate(&mut self, node: usize) -> String {
        let Shape::Instruction { predicates, .. } = self.rule.nodes[node].shape else { return String::new() };
        let admitted = Predicate::NAMED.iter().filter(|named| predicates & named.0.bit() != 0);
        let codes: Vec<String> = admitted.map(|named| number(named.0.0.into(), 4)).collect();
        if let [only] = &codes[..] {
            return only.clone();
        }
        let known = self.declared.len();
        let name = self.declare(&format!("{} predicate (signed, >, =, <)", self.label(node)), 4);
        if self.declared.len() > known {
            self.assert(&format!(
                "(or {})",
                codes.iter().map(|code| format!("(= {name} {code})")).collect::<Vec<_>>().join(" ")
            ));
        }
        name
    }

    fn node(&mut self, node: usize) -> Value {
        let width = self.widths[node];
        let constant = |bits| Value { bits, poison: "false".into(), width };
        match &self.rule.nodes[node].shape {
            Shape::Same(first) => self.node(usize::from(*first)),
            Shape::Literal(value) => constant(number((*value).into(), width)),
            Shape::Constant => constant(self.input(node, 0)),
            Shape::Any => {
                let copies = self.copies[node].max(1);
                let copy = match &mut self.uses {
                    Uses::Alike => 0,
                    Uses::Distinct => {
                        self.copies[node] += 1;
                        self.copies[node] - 1
                    }
                    Uses::Picked(digits) => {
                        self.picks = self.picks.saturating_mul(copies);
                        std::mem::replace(digits, *digits / copies) % copies
                    }
                };
                let poison = self.declare(&format!("{} is poison", self.label(node)), 0);
                Value { bits: self.input(node, copy), poison, width }
            }
            Shape::Instruction { op, operands, .. } => {
                let mut values: Vec<Value> = operands.iter().map(|&operand| self.node(operand.into())).collect();
                if *op == Op::ICmp {
                    values.push(constant(self.predicate(node)));
                }
                let possible = Flags::NAMED.iter().filter(|named| op.flags().contains(named.0));
                let flags: Vec<_> = possible.map(|named| (named.0, self.flag(node, named.0))).collect();
                let mut value = self.instruction(*op, &values, &flags, width);
                if op.is_intrinsic() {
                    let broken = self.declare(&format!("{} breaks an attribute", self.label(node)), 0);
                    value.poison = format!("(or {} {broken})", value.poison);
                }
                value
            }
        }
    }

    fn instruction(&mut self, op: Op, operands: &[Value], flags: &[(Flags, String)], width: u32) -> Value {
        let application = Application { op, operands: numbers(operands), from: operands[0].width, width };
        let poison: Vec<&str> = operands.iter().map(|operand| operand.poison.as_str()).collect();
        let inherited = match op {
            Op::Select => format!("{} (ite (= {} #b1) {} {})", poison[0], operands[0].bits, poison[1], poison[2]),
            _ => poison.join(" "),
        };
        let broken: String =
            flags.iter().map(|(flag, on)| format!("(and {on} (not {}))", application.promise(*flag))).collect();
        if op.divides() {
            self.undefined.extend(application.undefined([poison[0], poison[1]]));
        }
        let poison = self.define(format!("(or {inherited} {} {broken})", application.poison()), 0);
        Value { bits: self.define(application.value(), width), poison, width }
    }

    fn operands(&mut self, ids: [ExprId; 3]) -> Vec<Value> {
        ids.into_iter().filter(|&id| id != 0).map(|id| self.expr(id)).collect()
    }

    fn expr(&mut self, id: ExprId) -> Value {
        let Expr(kind, ty, operands) = self.set.expr(id);
        let width = self.width(ty);
        let bits = match kind {
            Kind::Matched(node) | Kind::MatchedConstant(node) => return self.node(node.into()),
            Kind::Poison => return Value { bits: number(0, width), poison: "true".into(), width },
            Kind::Build(Op::Freeze) => return self.freeze(id, operands[0], width),
            Kind::Build(_) | Kind::Flagged(_) => return self.build(id, Vec::new()),
            Kind::MatchedPredicate(node) => self.predicate(node.into()),
            Kind::HasFlags(node, flags) => {
                let wanted = Flags::NAMED.iter().filter(|named| flags.contains(named.0));
                to_bit(&format!(
                    "(and {})",
                    wanted.map(|named| self.flag(node.into(), named.0)).collect::<Vec<_>>().join(" ")
                ))
            }
            Kind::Literal(value) => number(value.into(), width),
            Kind::Width if operands[0] == 0 => number(width.into(), width),
            Kind::Width => number(self.width(self.set.expr(operands[0]).1).into(), width),
            Kind::Mapped(map) => {
                let from = self.expr(operands[0]).bits;
                let code = |predicate: Predicate| number(predicate.0.into(), 4);
                let cases = Predicate::NAMED.iter().fold(from.clone(), |rest, &(predicate, _)| {
                    format!("(ite (= {from} {}) {} {rest})", code(predicate), code(predicate.map(map)))
                });
                self.define(cases, 4)
            }
            Kind::Fold(op) => {
                let operands = self.operands(operands);
                self.define(
                    Application { op, operands: numbers(&operands), from: operands[0].width, width }.value(),
                    width,
                )
            }
            Kind::Ask(fact) => to_bit(&self.ask(id, fact, operands)),
        };
        Value { bits, poison: "false".into(), width }
    }

    fn build(&mut self, id: ExprId, mut flags: Vec<(Flags, String)>) -> Value {
        match self.set.expr(id) {
            Expr(Kind::Flagged(flag), _, [inner, when, _]) => {
                flags.push((flag, format!("(= {} #b1)", self.expr(when).bits)));
                self.build(inner, flags)
            }
            Expr(Kind::Build(op), ty, operands) => {
                let operands = self.operands(operands);
                self.instruction(op, &operands, &flags, self.width(ty))
            }
            _ => unreachable!("flags are only put on new instructions"),
        }
    }

    fn freeze(&mut self, id: ExprId, operand: ExprId, width: u32) -> Value {
        if !self.frozen.contains_key(&id) {
            let (operand, any) = (self.expr(operand), self.declare(&format!("frozen#{}", self.frozen.len()), width));
            let bits = self.define(format!("(ite {} {any} {})", operand.poison, operand.bits), width);
            self.frozen.insert(id, Value { bits, poison: "false".into(), width });
        }
        self.frozen[&id].clone()
    }

    /// The answer to a question: exact for constants, and otherwise free but for what "yes" promises.
    fn ask(&mut self, id: ExprId, fact: Fact, ids: [ExprId; 3]) -> String {
        if matches!(fact, Fact::Integer | Fact::SameType) {
            return "true".into();
        }
        // Asking is no use: it neither needs a number of its own nor executes a division.
        let was_distinct = matches!(self.uses, Uses::Distinct);
        if was_distinct {
            self.uses = Uses::Alike;
        }
        let executed = self.undefined.len();
        let operands = self.operands(ids);
        self.undefined.truncate(executed);
        if was_distinct {
            self.uses = Uses::Distinct;
        }
        let promise = match (fact, meaning(fact, numbers(&operands), operands[0].width)) {
            (_, Some(exact)) if ids.iter().all(|&id| id == 0 || self.set.expr(id).is_constant()) => return exact,
            (_, Some(holds)) => {
                format!("(or {holds} {})", operands.iter().map(|o| o.poison.as_str()).collect::<Vec<_>>().join(" "))
            }
            (Fact::NoPoison, _) => format!("(not {})", operands[0].poison),
            (Fact::Poisons, _) => format!("(=> {} {})", operands[0].poison, operands[1].poison),
            (Fact::NoUndef, _) if let Kind::Matched(node) = self.set.expr(ids[0]).0 => {
                let (node, first) = (usize::from(node), self.input(node.into(), 0));
                let alike: String =
                    (1..self.copies[node]).map(|copy| format!("(= {first} {})", self.input(node, copy))).collect();
                format!("(and true {alike})")
            }
            _ => "true".into(),
        };
        let label = self.defined.len();
        let label =
            self.defined.entry(format!("question {id}")).or_insert_with(|| format!("{}#{label}", fact.name())).clone();
        let answer = self.declare(&label, 0);
        self.assert(&format!("(=> {answer} {promise})"));
        answer
    }
}

fn numbers(values: &[Value]) -> [&str; 3] {
    [0, 1, 2].map(|index| values.get(index).map_or("", |value| value.bits.as_str()))
}
