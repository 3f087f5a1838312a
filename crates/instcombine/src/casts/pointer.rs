//! Casts to, from and between pointers.
//!
//! `inttoptr (ptrtoint p)` is left alone: it may access any exposed object, while `p` may access only its own.

use lapidary_ir::Opcode::*;
use lapidary_ir::{InstId, Intrinsic, Type};

use crate::combiner::tree::{Def::*, Tree, t};
use crate::{Combiner, Folded};

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    c.rewrite(inst, &[("pointer-cast", pointer_cast)])
}

fn pointer_cast(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (ty, [source]) = (c[inst].ty, c.args(inst));
    let address = |pointer: Type| c.cx.with_scalar_type(pointer, c.cx.pointer_int_type(c.cx.scalar_type(pointer)));
    let is_stable = |pointer: Type| {
        c.cx.scalar_type(pointer).address_space().is_some_and(|space| !c.cx.data_layout().is_non_integral(space))
    };
    let from = c.type_of(source);
    Some(match (c[inst].opcode, c.def(source)) {
        (IntToPtr, _) if from != address(ty) => t(source).resize(false, address(ty)).cast(IntToPtr, ty),
        (PtrToInt, _) if ty != address(from) => t(source).cast(PtrToInt, address(from)).resize(false, ty),
        (PtrToInt | PtrToAddr, Op(IntToPtr, &[number])) if c.type_of(number) == address(from) && is_stable(from) => {
            t(number).resize(false, ty)
        }
        (PtrToInt, Intr(Intrinsic::Ptrmask, &[pointer, mask])) if c.has_one_use(source) && c.type_of(mask) == ty => {
            t(pointer).cast(PtrToInt, ty) & mask
        }
        (PtrToInt, Op(InsertElement, &[vector, lane, index]))
            if c.has_one_use(source)
                && let Some([numbers]) = c.matches(vector, IntToPtr)
                && c.type_of(numbers) == ty =>
        {
            crate::vectors::insert_lane(numbers, t(lane).cast(PtrToInt, c.cx.scalar_type(ty)), index)
        }
        (AddrSpaceCast, Op(AddrSpaceCast, &[pointer])) => t(pointer).cast(AddrSpaceCast, ty),
        _ => return None,
    })
}
