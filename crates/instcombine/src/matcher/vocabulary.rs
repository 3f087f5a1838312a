//! Between the IR's names for operations and those of the rules.

use lapidary_ir::{Constant, IntPredicate, Intrinsic, Opcode, Operation, Value};
use lapidary_rules::{Flags, Op, Predicate};

use crate::Combiner;

/// Defines the map from the IR's `$type` to [`Op`], and its inverse.
macro_rules! correspond {
    ($to_op:ident, $from_op:ident, $type:ident: $($ir:ident $op:ident,)*) => {
        #[inline]
        fn $to_op(name: $type) -> Option<Op> {
            match name { $($type::$ir => Some(Op::$op),)* _ => None }
        }

        pub(super) fn $from_op(op: Op) -> Option<$type> {
            match op { $(Op::$op => Some($type::$ir),)* _ => None }
        }
    };
}

correspond! { op_of_opcode, opcode_of, Opcode:
    Add Add, Sub Sub, Mul Mul, UDiv UDiv, SDiv SDiv, URem URem, SRem SRem, Shl Shl, LShr LShr, AShr AShr,
    And And, Or Or, Xor Xor, ICmp ICmp, Select Select, ZExt ZExt, SExt SExt, Trunc Trunc,
}

correspond! { op_of_intrinsic, intrinsic_of, Intrinsic:
    Umin UMin, Umax UMax, Smin SMin, Smax SMax, Abs Abs, Ctpop CtPop, Ctlz Ctlz, Cttz Cttz, Bswap BSwap,
    Bitreverse BitReverse, Fshl FShl, Fshr FShr, UaddSat UAddSat, UsubSat USubSat, SaddSat SAddSat, SsubSat SSubSat,
    Ucmp UCmp, Scmp SCmp,
}

/// The flags that both sides keep in the same bits.
const SHARED_FLAGS: u8 = 0x3f;
const _: () = {
    use lapidary_ir::Flags as Ir;
    let mut index = 0;
    while index < 6 {
        let flag = [Ir::NUW, Ir::NSW, Ir::EXACT, Ir::DISJOINT, Ir::NNEG, Ir::SAMESIGN][index];
        assert!(flag.bits() == Flags::NAMED[index].0.0 as u16);
        index += 1;
    }
};

/// What rules call an operation. They know no select that has fast-math flags or picks whole vectors.
#[inline]
pub(super) fn op_of(c: &Combiner, operation: &Operation, operands: &[Value]) -> Option<Op> {
    match operation.opcode {
        Opcode::Call => {
            let op = op_of_intrinsic(c.cx[operands.last()?.as_global()?].intrinsic()?)?;
            let has_bundles = operands.len() > op.arity() + 1 + usize::from(op.flags().0 != 0);
            (!has_bundles).then_some(op)
        }
        Opcode::Select if !operation.flags.is_empty() => None,
        Opcode::Select if operation.ty.is_vector() && !c.type_of(operands[0]).is_vector() => None,
        opcode => op_of_opcode(opcode),
    }
}

/// The flags of an operation that [`op_of`] knows. An intrinsic's flag is its second argument.
#[inline]
pub(super) fn flags_of(c: &Combiner, operation: &Operation, operands: &[Value]) -> Flags {
    match operation.opcode {
        Opcode::Call if operands[1] == Constant::TRUE => op_of(c, operation, operands).map_or(Flags(0), Op::flags),
        _ => Flags(operation.flags.bits() as u8 & SHARED_FLAGS),
    }
}

pub(super) fn ir_flags(flags: Flags) -> lapidary_ir::Flags {
    lapidary_ir::Flags::from_bits_retain((flags.0 & SHARED_FLAGS).into())
}

#[inline]
pub(super) fn predicate_of(operation: &Operation) -> Predicate {
    operation.int_predicate().map_or(Predicate::EQ, |predicate| Predicate::NAMED[predicate as usize].0)
}

pub(super) fn ir_predicate(predicate: Predicate) -> IntPredicate {
    IntPredicate::ALL[Predicate::NAMED.iter().position(|named| named.0 == predicate).expect("a valid predicate")]
}
