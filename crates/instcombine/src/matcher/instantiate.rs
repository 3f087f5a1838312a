//! What a rule's result costs, and building it.

use lapidary_ir::{Constant, Opcode, Value};
use lapidary_rules::table::{Expr, ExprId, Kind, MAX_NODES};
use lapidary_rules::{Flags, Op};
use smallvec::SmallVec;

use super::Match;
use super::evaluate::expr;
use super::vocabulary::{intrinsic_of, ir_flags, ir_predicate, opcode_of};
use crate::Combiner;

/// The parts of a result that are built already.
type Built = SmallVec<[(ExprId, Value); 8]>;

impl Match<'_> {
    /// Whether the rule builds no more instructions than it makes dead.
    pub fn pays(&self, c: &Combiner) -> bool {
        let mut costly = SmallVec::new();
        self.price(c, self.action.result, &mut costly);
        costly.len() <= 1 || self.action.grows || costly.len() <= self.dying(c)
    }

    /// Lists the parts of `id` that will be instructions. Returns whether it will be a constant.
    fn price(&self, c: &Combiner, id: ExprId, costly: &mut SmallVec<[ExprId; 8]>) -> bool {
        match expr(id) {
            Expr(Kind::Matched(node), ..) => self.node(node).is_constant(),
            Expr(Kind::Flagged(_), _, [inner, ..]) => self.price(c, inner, costly),
            Expr(Kind::Build(op), ty, operands) => {
                let mut constant = true;
                for &operand in &operands[..op.arity()] {
                    constant &= self.price(c, operand, costly);
                }
                let is_free = match (op, expr(operands[0])) {
                    (Op::Invert | Op::Negate, _) => true,
                    (Op::Freeze, Expr(Kind::Matched(node), ..)) => c.facts().is_well_defined(self.node(node)),
                    (_, Expr(_, from, _)) => op.is_cast() && self.ty(c, from) == self.ty(c, ty),
                };
                if !constant && !is_free && !costly.contains(&id) {
                    costly.push(id);
                }
                constant
            }
            _ => true,
        }
    }

    /// The number of matched instructions that nothing will use.
    fn dying(&self, c: &Combiner) -> usize {
        let nodes =
            |set: u32| (0..MAX_NODES as u8).filter(move |node| set >> node & 1 == 1).map(|node| self.node(node));
        let mut dead = SmallVec::<[Value; 8]>::from_slice(&[self.node(0)]);
        let dies = |value: Value, dead: &[Value]| {
            !dead.contains(&value)
                && nodes(self.action.kept).all(|kept| kept != value)
                && c.users(value).all(|user| dead.contains(&user.into()))
        };
        while let Some(value) = nodes(self.action.instructions).find(|&value| dies(value, &dead)) {
            dead.push(value);
        }
        dead.len()
    }

    pub fn instantiate(&self, c: &mut Combiner) -> Value {
        self.build(c, self.action.result, Flags(0), &mut Built::new())
    }

    fn build(&self, c: &mut Combiner, id: ExprId, flags: Flags, built: &mut Built) -> Value {
        if let Some(&(_, value)) = built.iter().find(|part| part.0 == id && flags.0 == 0) {
            return value;
        }
        let value = match expr(id) {
            Expr(Kind::Flagged(flag), _, [inner, when, _]) => {
                self.build(c, inner, Flags(flags.0 | if self.holds(c, when) { flag.0 } else { 0 }), built)
            }
            Expr(Kind::Build(op), ..) => self.instruction(c, op, expr(id), flags, built),
            _ => return self.operand(c, id),
        };
        built.extend((flags.0 == 0).then_some((id, value)));
        value
    }

    fn instruction(&self, c: &mut Combiner, op: Op, Expr(_, ty, ids): Expr, flags: Flags, built: &mut Built) -> Value {
        let mut args: SmallVec<[Value; 3]> =
            ids[..op.arity()].iter().map(|&id| self.build(c, id, Flags(0), built)).collect();
        let ty = self.ty(c, ty);
        if let Some(intrinsic) = intrinsic_of(op) {
            args.extend((op.flags().0 != 0).then_some(Constant::bool(flags.0 != 0).into()));
            let overloads = [ty, c.type_of(args[0])];
            return c.call_intrinsic(intrinsic, &overloads[..intrinsic.overload_count()], &args);
        }
        match (op, opcode_of(op)) {
            (Op::Invert, _) => c.invert(args[0]),
            (Op::Negate, _) => c.negate(args[0]),
            (_, None) => c.freeze(args[0]),
            (Op::Select, _) => self.select(c, &args),
            (Op::ICmp, _) => {
                let detail = lapidary_ir::Detail::ICmp(ir_predicate(self.predicate(c, ids[2])));
                c.insert(c.comparison(detail, args[0]).with_flags(ir_flags(flags)), &args)
            }
            (_, Some(opcode)) if op.is_cast() => {
                let extension = if op == Op::SExt { opcode } else { Opcode::ZExt };
                let narrows = c.cx.scalar_width(ty) < Some(c.width(args[0]));
                c.cast_with(if narrows { Opcode::Trunc } else { extension }, ir_flags(flags), args[0], ty)
            }
            (_, Some(opcode)) => c.binary_with(opcode, ir_flags(flags), args[0], args[1]),
        }
    }

    /// A select on the root's own condition keeps what is known of how that goes.
    fn select(&self, c: &mut Combiner, args: &[Value]) -> Value {
        let select = c.select(args[0], args[1], args[2]);
        let root = c.defined_by(self.node(0), Opcode::Select).filter(|&root| c.operand(root, 0) == args[0]);
        if let (Some(root), Some(new)) = (root, select.as_inst()) {
            c.copy_branch_hints(root, new);
        }
        select
    }
}
