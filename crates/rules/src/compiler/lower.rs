//! From terms to a typed pattern and expressions.
//!
//! The IR guarantees the types that a pattern's own instructions imply. Whatever else inference finds, from
//! annotations, the condition or the result, becomes a part of the condition.

use super::syntax::{Flag, Outcome, Rewrite, Term};
use super::types::{TypeVariable, Types};
use super::{Node, Pool, Shape};
use crate::table::{Action, Expr, ExprId, Kind, MAX_NODES, Ty};
use crate::{Fact, Flags, Op, Predicate, PredicateMap};

/// An expression whose type is not settled yet.
#[derive(Clone)]
struct Draft {
    kind: Kind,
    ty: TypeVariable,
    operands: Vec<Draft>,
}

impl Draft {
    fn is_constant(&self) -> bool {
        Expr(self.kind, Ty::Bits(1), [0; 3]).is_constant()
    }
}

#[derive(Default)]
struct Lowering {
    nodes: Vec<(String, Shape, TypeVariable)>,
    types: Types,
    /// The predicate variables, and the comparisons that bind them.
    predicates: Vec<(String, u8)>,
    /// Parts of the pattern that must equal a term, which may use names bound later.
    equations: Vec<(Kind, TypeVariable, Term)>,
    annotations: Vec<(TypeVariable, u8)>,
}

pub(super) fn lower(rewrite: &Rewrite, pool: &mut Pool) -> Outcome<(Vec<Node>, Action)> {
    let mut lowering = Lowering::default();
    lowering.pattern(&rewrite.pattern)?;
    if !matches!(lowering.nodes[0].1, Shape::Instruction { .. }) {
        return Err("a pattern must be an instruction".into());
    }
    let guaranteed = lowering.types.clone();
    for (variable, bits) in std::mem::take(&mut lowering.annotations) {
        let fixed = lowering.types.fixed(bits);
        lowering.types.unify(variable, fixed)?;
    }
    let mut conditions = Vec::new();
    for (kind, ty, term) in std::mem::take(&mut lowering.equations) {
        let expected = lowering.expr(&term, true)?;
        conditions.push(lowering.equal(Draft { kind, ty, operands: Vec::new() }, expected)?);
    }
    if let Some(condition) = &rewrite.condition {
        conditions.push(lowering.condition(condition)?);
    }
    let result = lowering.expr(&rewrite.result, false)?;
    lowering.types.unify(lowering.nodes[0].2, result.ty)?;
    let checks = lowering.type_checks(&guaranteed)?;
    let condition = lowering.all(checks.into_iter().chain(conditions))?;

    let condition = condition.map_or(Ok(0), |condition| lowering.finish(&condition, pool))?;
    let result = lowering.finish(&result, pool)?;
    let nodes: Vec<Node> = (lowering.nodes.iter())
        .map(|(name, shape, ty)| Node { name: name.clone(), shape: shape.clone(), ty: lowering.node_type(*ty) })
        .collect();
    let action = action(&nodes, condition, result, rewrite.grows, pool);
    Ok((nodes, action))
}

fn action(nodes: &[Node], condition: ExprId, result: ExprId, grows: bool, pool: &Pool) -> Action {
    let op_of = |node: &Node| if let Shape::Instruction { op, .. } = node.shape { Some(op) } else { None };
    let instructions = nodes.iter().enumerate().map(|(index, node)| u32::from(op_of(node).is_some()) << index).sum();
    let built = pool.reachable(result);
    let bit = |expr: Expr| if let Kind::Matched(node) = expr.0 { 1u32 << node } else { 0 };
    let users = built.iter().filter(|expr| matches!(expr.0, Kind::Build(_)));
    let used = users.flat_map(|expr| expr.2).chain([result]).map(|id| bit(pool.exprs[usize::from(id)]));
    let kept = used.fold(0, |set, node| set | node);
    let asked = pool.reachable(condition).into_iter().chain(built.iter().copied()).fold(0, |set, e| set | bit(e));
    // A poison lane of a constant reaches the root, and then any result will do, unless a select stops it.
    let hides_poison = nodes.iter().any(|node| op_of(node) == Some(Op::Select))
        || built.iter().any(|expr| matches!(expr.0, Kind::Build(op) if op.divides()));
    let needs_whole_constants = hides_poison && asked & instructions != 0;
    Action { condition, result, instructions, kept, grows, needs_whole_constants }
}

fn flag_named(name: &str) -> Outcome<Flags> {
    let found = Flags::NAMED.iter().find(|flag| flag.1 == name);
    found.map(|flag| flag.0).ok_or_else(|| format!("`{name}` is no flag"))
}

fn flag_of(op: Op, name: &str) -> Outcome<Flags> {
    let flag = flag_named(name)?;
    if op.flags().contains(flag) { Ok(flag) } else { Err(format!("`{}` has no flag `{name}`", op.name())) }
}

/// The width in an annotation such as `i8(x)`.
fn annotated_width(head: &str) -> Option<u8> {
    head.strip_prefix('i')?.parse().ok().filter(|&bits| bits > 0)
}

/// The predicates that a variable stands for, which its name tells.
fn predicate_class(name: &str) -> Outcome<u16> {
    let admits: fn(Predicate) -> bool = match name.trim_end_matches(|c: char| c.is_ascii_digit()) {
        "P" => |_| true,
        "E" => |p| p.is_equality(),
        "R" => |p| !p.is_equality(),
        "U" => |p| !p.is_equality() && !p.is_signed(),
        "S" => |p| p.is_signed(),
        "UE" => |p| !p.is_signed(),
        "SE" => |p| p.is_equality() || p.is_signed(),
        _ => return Err(format!("`{name}` is no predicate variable")),
    };
    Ok(Predicate::NAMED.iter().filter(|named| admits(named.0)).map(|named| named.0.bit()).sum())
}

fn is_value_name(term: &Term) -> bool {
    matches!(term, Term::Name(name) if !name.starts_with(|c: char| c.is_ascii_uppercase()))
}

/// Whether a term of a pattern mentions a value other than for its type.
fn mentions_value(term: &Term) -> bool {
    match term {
        Term::Call(head, ..) if head == "width" => false,
        Term::Call(head, _, operands) if head == "like" => operands.last().is_some_and(mentions_value),
        Term::Call(_, _, operands) => operands.iter().any(mentions_value),
        leaf => is_value_name(leaf),
    }
}

fn check_arity(head: &str, wanted: usize, operands: &[Term]) -> Outcome<()> {
    if operands.len() == wanted { Ok(()) } else { Err(format!("`{head}` takes {wanted} operands")) }
}

impl Lowering {
    fn node_named(&self, name: &str) -> Option<u8> {
        if name == "root" { Some(0) } else { self.nodes.iter().position(|node| node.0 == name).map(|i| i as u8) }
    }

    fn add_node(&mut self, name: &str, shape: Shape) -> Outcome<u8> {
        if self.nodes.len() == MAX_NODES {
            return Err(format!("the pattern has more than {MAX_NODES} nodes"));
        }
        let ty = self.types.fresh();
        if matches!(shape, Shape::Constant) || matches!(shape, Shape::Literal(number) if number != 0) {
            self.types.require_integer(ty);
        }
        self.nodes.push((name.into(), shape, ty));
        Ok(self.nodes.len() as u8 - 1)
    }

    fn type_of(&self, node: u8) -> TypeVariable {
        self.nodes[usize::from(node)].2
    }

    fn pattern(&mut self, term: &Term) -> Outcome<u8> {
        match term {
            Term::Number(number) => {
                self.add_node("", Shape::Literal((*number).try_into().map_err(|_| "the number is too large")?))
            }
            Term::Name(name) if name == "_" => self.add_node("", Shape::Any),
            Term::Name(name) if is_value_name(term) => match self.node_named(name) {
                Some(first) => {
                    let node = self.add_node("", Shape::Same(first))?;
                    self.types.unify(self.type_of(first), self.type_of(node))?;
                    Ok(node)
                }
                None => self.add_node(name, Shape::Any),
            },
            Term::Name(name) if name != "W" && self.node_named(name).is_none() => self.add_node(name, Shape::Constant),
            Term::Call(head, _, operands) if head == "@" => {
                let node = self.pattern(&operands[1])?;
                if let Term::Name(name) = &operands[0] {
                    self.nodes[usize::from(node)].0 = name.clone();
                }
                Ok(node)
            }
            Term::Call(head, _, operands) if head == "[]" => {
                let node = self.pattern(&operands[0])?;
                match &mut self.nodes[usize::from(node)].1 {
                    Shape::Instruction { one_use, .. } => *one_use = true,
                    _ => return Err("only an instruction can be required to have one use".into()),
                }
                Ok(node)
            }
            Term::Call(head, _, operands) if let Some(bits) = annotated_width(head) => {
                let node = self.pattern(&operands[0])?;
                self.annotations.push((self.type_of(node), bits));
                Ok(node)
            }
            Term::Call(head, flags, operands) if mentions_value(term) => self.instruction(head, flags, operands),
            _ => {
                let node = self.add_node("", Shape::Constant)?;
                self.equations.push((Kind::MatchedConstant(node), self.type_of(node), term.clone()));
                Ok(node)
            }
        }
    }

    fn instruction(&mut self, head: &str, written_flags: &[Flag], terms: &[Term]) -> Outcome<u8> {
        let op = Op::named(head).filter(|op| !matches!(op, Op::Freeze | Op::Invert | Op::Negate));
        let op = op.ok_or_else(|| format!("`{head}` cannot be matched"))?;
        check_arity(head, op.arity() + usize::from(op == Op::ICmp), terms)?;
        let node = self.add_node("", Shape::Any)?;
        let predicates = if op == Op::ICmp { self.predicate_pattern(node, &terms[2])? } else { 0 };
        let operands = terms[..op.arity()].iter().map(|term| self.pattern(term)).collect::<Outcome<Vec<u8>>>()?;
        let operand_types: Vec<_> = operands.iter().map(|&operand| self.type_of(operand)).collect();
        let ty = self.types.apply(op, &operand_types)?;
        self.types.unify(self.type_of(node), ty)?;
        let mut flags = Flags(0);
        for (name, when) in written_flags {
            if when.is_some() {
                return Err("a flag in a pattern takes no condition".into());
            }
            flags.0 |= flag_of(op, name)?.0;
        }
        self.nodes[usize::from(node)].1 = Shape::Instruction { op, operands, flags, predicates, one_use: false };
        Ok(node)
    }

    fn predicate_pattern(&mut self, node: u8, term: &Term) -> Outcome<u16> {
        match term {
            Term::Call(_, _, operands) if let [Term::Number(code)] = operands[..] => Ok(Predicate(code as u8).bit()),
            Term::Name(name) if !self.predicates.iter().any(|bound| bound.0 == *name) => {
                self.predicates.push((name.clone(), node));
                predicate_class(name)
            }
            _ => {
                let ty = self.types.fixed(4);
                self.equations.push((Kind::MatchedPredicate(node), ty, term.clone()));
                predicate_class("P")
            }
        }
    }

    fn draft(&mut self, kind: Kind, bits: u8, operands: Vec<Draft>) -> Draft {
        Draft { kind, ty: self.types.fixed(bits), operands }
    }

    fn matched(&self, node: u8) -> Draft {
        let is_constant = matches!(self.nodes[usize::from(node)].1, Shape::Constant);
        let kind = if is_constant { Kind::MatchedConstant(node) } else { Kind::Matched(node) };
        Draft { kind, ty: self.type_of(node), operands: Vec::new() }
    }

    fn equal(&mut self, a: Draft, b: Draft) -> Outcome<Draft> {
        self.types.unify(a.ty, b.ty)?;
        let predicate = self.draft(Kind::Literal(Predicate::EQ.0.into()), 4, Vec::new());
        Ok(self.draft(Kind::Fold(Op::ICmp), 1, vec![a, b, predicate]))
    }

    fn all(&mut self, conditions: impl IntoIterator<Item = Draft>) -> Outcome<Option<Draft>> {
        let no = self.draft(Kind::Literal(0), 1, Vec::new());
        let conditions: Vec<Draft> = conditions.into_iter().collect();
        Ok(conditions.into_iter().rev().reduce(|b, a| self.draft(Kind::Fold(Op::Select), 1, vec![a, b, no.clone()])))
    }

    fn condition(&mut self, term: &Term) -> Outcome<Draft> {
        let (condition, boolean) = (self.expr(term, true)?, self.types.fixed(1));
        self.types.unify(condition.ty, boolean)?;
        if condition.is_constant() { Ok(condition) } else { Err("a condition cannot be a value".into()) }
    }

    fn expr(&mut self, term: &Term, in_condition: bool) -> Outcome<Draft> {
        let leaf = |this: &mut Self, kind| {
            let ty = this.types.fresh();
            if !matches!(kind, Kind::Literal(0) | Kind::Poison) {
                this.types.require_integer(ty);
            }
            Ok(Draft { kind, ty, operands: Vec::new() })
        };
        match term {
            Term::Number(number) => leaf(self, Kind::Literal(*number)),
            Term::Name(name) if name == "W" => leaf(self, Kind::Width),
            Term::Name(name) if name == "poison" => leaf(self, Kind::Poison),
            Term::Name(name) => match self.predicates.iter().find(|bound| bound.0 == *name) {
                Some(&(_, node)) => Ok(self.draft(Kind::MatchedPredicate(node), 4, Vec::new())),
                None => Ok(self.matched(self.node_named(name).ok_or_else(|| format!("`{name}` is not bound"))?)),
            },
            Term::Call(head, flags, terms) => self.call(head, flags, terms, in_condition),
        }
    }

    fn call(&mut self, head: &str, flags: &[Flag], terms: &[Term], in_condition: bool) -> Outcome<Draft> {
        if let ("all", [Term::Name(name)]) = (head, terms) {
            return self.all_have(flag_named(name)?);
        }
        let mut operands = terms.iter().map(|term| self.expr(term, in_condition)).collect::<Outcome<Vec<_>>>()?;
        if let Some(op) = Op::named(head) {
            check_arity(head, op.arity() + usize::from(op == Op::ICmp), terms)?;
            return self.operation(op, flags, operands, in_condition);
        }
        if let Some(fact) = Fact::named(head).filter(|&fact| fact != Fact::Known) {
            check_arity(head, fact.arity(), terms)?;
            return self.ask(fact, operands);
        }
        check_arity(head, if head == "like" { 2 } else { 1 }, terms)?;
        if let Some(map) = PredicateMap::named(head) {
            return Ok(self.draft(Kind::Mapped(map), 4, operands));
        }
        if head == "width" {
            let ty = self.types.fresh();
            self.types.require_integer(ty);
            self.types.require_integer(operands[0].ty);
            return Ok(Draft { kind: Kind::Width, ty, operands });
        }
        let last = operands.pop().expect("the arity was checked");
        let ty = match (head, last.kind) {
            (".", Kind::Matched(node)) => {
                let set = flags.iter().try_fold(0, |set, flag| flag_named(&flag.0).map(|flag| set | flag.0))?;
                return Ok(self.draft(Kind::HasFlags(node, Flags(set)), 1, Vec::new()));
            }
            ("like", _) => operands[0].ty,
            ("predicate", _) => self.types.fixed(4),
            _ => self.types.fixed(annotated_width(head).ok_or_else(|| format!("`{head}` is not defined"))?),
        };
        self.types.unify(ty, last.ty)?;
        Ok(last)
    }

    /// Whether every instruction of the pattern that can have `flag` has it.
    fn all_have(&mut self, flag: Flags) -> Outcome<Draft> {
        let can_have = |node: &u8| matches!(self.nodes[usize::from(*node)].1, Shape::Instruction { op, .. } if op.flags().contains(flag));
        let nodes: Vec<u8> = (0..self.nodes.len() as u8).filter(can_have).collect();
        let tests: Vec<_> = nodes.into_iter().map(|node| self.draft(Kind::HasFlags(node, flag), 1, vec![])).collect();
        self.all(tests)?.ok_or_else(|| "nothing in the pattern can have that flag".into())
    }

    fn ask(&mut self, fact: Fact, operands: Vec<Draft>) -> Outcome<Draft> {
        use Fact::*;
        if !matches!(fact, Known | NoUndef | NoPoison | Poisons | OneUse | IsConstant | Scalar | Integer | SameType) {
            operands.iter().for_each(|operand| self.types.require_integer(operand.ty));
        }
        if fact.arity() == 2 && !matches!(fact, Poisons | Desirable | SameType) {
            self.types.unify(operands[0].ty, operands[1].ty)?;
        }
        Ok(self.draft(Kind::Ask(fact), 1, operands))
    }

    fn operation(&mut self, op: Op, flags: &[Flag], operands: Vec<Draft>, in_condition: bool) -> Outcome<Draft> {
        let operand_types: Vec<_> = operands[..op.arity()].iter().map(|operand| operand.ty).collect();
        let ty = self.types.apply(op, &operand_types)?;
        if operands.iter().all(Draft::is_constant) {
            return Ok(Draft { kind: Kind::Fold(op), ty, operands });
        }
        if in_condition {
            return match op {
                Op::ICmp => self.ask(Fact::Known, operands),
                _ => Err(format!("a condition cannot compute `{}` of values", op.name())),
            };
        }
        let mut built = Draft { kind: Kind::Build(op), ty, operands };
        for (name, when) in flags {
            let when = self.condition(when.as_ref().unwrap_or(&Term::Number(1)))?;
            built = Draft { kind: Kind::Flagged(flag_of(op, name)?), ty, operands: vec![built, when] };
        }
        Ok(built)
    }

    /// Conditions for what inference found beyond what is `guaranteed`.
    fn type_checks(&mut self, guaranteed: &Types) -> Outcome<Vec<Draft>> {
        // Pointers that compare equal may differ in provenance, which proofs do not model.
        if self.types.class(self.type_of(0)).compared {
            self.types.require_integer(self.type_of(0));
        }
        let mut checks = Vec::new();
        for node in 0..self.nodes.len() as u8 {
            let ty = self.type_of(node);
            let (before, after) = (guaranteed.class(ty), self.types.class(ty));
            if self.first_node(guaranteed, ty) != Some(node) || before.bits.is_some() {
                continue;
            }
            if after.integer && !before.integer {
                checks.push(self.ask(Fact::Integer, vec![self.matched(node)])?);
            }
            if let Some(bits) = after.bits {
                let width = self.draft(Kind::Width, 32, vec![self.matched(node)]);
                let wanted = self.draft(Kind::Literal(bits.into()), 32, Vec::new());
                checks.push(self.equal(width, wanted)?);
            } else if let Some(first) = self.first_node(&self.types, ty).filter(|&first| first != node) {
                checks.push(self.ask(Fact::SameType, vec![self.matched(first), self.matched(node)])?);
            }
        }
        Ok(checks)
    }

    fn first_node(&self, types: &Types, ty: TypeVariable) -> Option<u8> {
        self.nodes.iter().position(|node| types.find(node.2) == types.find(ty)).map(|node| node as u8)
    }

    /// The settled type. Numbers that nothing constrains, as in `width(x) >u 1`, have 32 bits.
    fn node_type(&self, ty: TypeVariable) -> Ty {
        let fixed = self.types.class(ty).bits.map(Ty::Bits);
        fixed.or_else(|| self.first_node(&self.types, ty).map(Ty::Of)).unwrap_or(Ty::Bits(32))
    }

    fn finish(&self, draft: &Draft, pool: &mut Pool) -> Outcome<ExprId> {
        let is_open = self.types.class(draft.ty).bits.is_none() && self.first_node(&self.types, draft.ty).is_none();
        if is_open && matches!(draft.kind, Kind::Build(_) | Kind::Fold(Op::ZExt | Op::SExt | Op::Trunc)) {
            return Err("the type of a cast is unknown: write `like(x, ...)`".into());
        }
        let mut operands = [0; 3];
        for (id, operand) in operands.iter_mut().zip(&draft.operands) {
            *id = self.finish(operand, pool)?;
        }
        // A matched value has its own node's type even before the type checks have passed.
        let ty = match draft.kind {
            Kind::Matched(node) | Kind::MatchedConstant(node) => Ty::Of(node),
            _ => self.node_type(draft.ty),
        };
        pool.intern(Expr(draft.kind, ty, operands))
    }
}
