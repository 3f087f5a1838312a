//! Vectors: moving lanes in, out and around, and operations on moved lanes.

pub(crate) mod extract;
pub(crate) mod insert;
pub(crate) mod intrinsics;
pub(crate) mod lanewise;
pub(crate) mod masked;
pub(crate) mod shuffle;

use lapidary_ir::Opcode::*;
use lapidary_ir::{InstId, Intrinsic as I, Type, Value};
use lapidary_value_facts::{fold, shuffle_mask};
use smallvec::SmallVec;

use crate::Combiner;
use crate::combiner::tree::{Kind, Tree};

/// For each lane of a shuffle, the lane that it picks; `None` for poison.
type Mask = SmallVec<[Option<u32>; 16]>;

/// The most lanes that are looked at one by one.
const MAX_LANES: u32 = 256;

/// The length of a fixed vector that is not too long to look into.
pub(crate) fn lane_count(c: &Combiner, value: Value) -> Option<u32> {
    c.cx.as_vector(c.type_of(value))
        .filter(|shape| !shape.scalable && shape.length <= MAX_LANES)
        .map(|shape| shape.length)
}

/// Whether each lane of the result depends on that lane of the operands alone.
pub(crate) fn is_lanewise(c: &Combiner, inst: InstId) -> bool {
    use I::*;
    match c[inst].opcode {
        BitCast => c.cx.lanes(c[inst].ty) == c.cx.lanes(c.type_of(c.operand(inst, 0))),
        Call => {
            c.bundle_spans(inst).is_empty()
                && matches!(
                    c.intrinsic(c.cx, inst),
                    Some(
                        Abs | Smin
                            | Smax
                            | Umin
                            | Umax
                            | Scmp
                            | Ucmp
                            | Ctpop
                            | Ctlz
                            | Cttz
                            | Bswap
                            | Bitreverse
                            | Fshl
                            | Fshr
                            | SaddSat
                            | SsubSat
                            | UaddSat
                            | UsubSat
                            | Fabs
                            | Copysign
                            | Sqrt
                            | Fma
                            | Fmuladd
                            | Minnum
                            | Maxnum
                            | Minimum
                            | Maximum
                            | Floor
                            | Ceil
                            | Trunc
                            | Rint
                            | Nearbyint
                            | Round
                            | Roundeven
                            | Canonicalize
                            | Sin
                            | Cos
                            | Exp
                            | Exp2
                            | Log
                            | Log2
                            | Log10
                            | Pow
                            | Powi
                    )
                )
        }
        opcode => opcode.is_binary() || opcode.is_cast() || opcode.is_compare() || matches!(opcode, FNeg | Select),
    }
}

/// The operands of `inst` but for a callee.
fn inputs<'c>(c: &'c Combiner, inst: InstId) -> &'c [Value] {
    c.call(inst).map_or(c.operands(inst), |call| call.args)
}

pub(crate) fn mask_constant(c: &Combiner, mask: impl IntoIterator<Item = Option<u32>>) -> Value {
    let lanes: fold::Lanes = mask
        .into_iter()
        .map(|lane| lane.map_or_else(|| c.cx.poison(Type::I32), |lane| c.cx.int(Type::I32, lane.into())))
        .collect();
    c.cx.aggregate(c.cx.vector_type(Type::I32, lanes.len() as u32), &lanes).into()
}

pub(crate) fn shuffle(
    c: &Combiner,
    left: impl Into<Tree>,
    right: impl Into<Tree>,
    mask: impl IntoIterator<Item = Option<u32>>,
) -> Tree {
    Tree::new(Kind::Op(ShuffleVector), [left.into(), right.into(), mask_constant(c, mask).into()])
}

/// A shuffle of one vector.
fn permute(vector: impl Into<Tree>, mask: Value) -> Tree {
    Tree::new(Kind::Op(ShuffleVector), [vector.into(), Tree::Poison, mask.into()])
}

pub(crate) fn insert_lane(vector: impl Into<Tree>, lane: impl Into<Tree>, index: impl Into<Tree>) -> Tree {
    Tree::new(Kind::Op(InsertElement), [vector.into(), lane.into(), index.into()])
}

/// The operands and mask of a shuffle of fixed vectors.
fn as_shuffle(c: &Combiner, value: Value) -> Option<(Value, Value, Mask)> {
    let [left, right, mask] = c.matches(value, ShuffleVector)?;
    lane_count(c, left).and(lane_count(c, value))?;
    Some((left, right, shuffle_mask(c.cx, mask)?))
}

/// The source and mask of a shuffle of one vector.
fn as_permutation(c: &Combiner, value: Value) -> Option<[Value; 2]> {
    c.matches(value, ShuffleVector)
        .filter(|&[_, right, _]| c.cx.is_poison(right))
        .map(|[source, _, mask]| [source, mask])
}

/// Whether each lane stays where it is, coming from either operand of `count` lanes.
fn is_blend(mask: &[Option<u32>], count: u32) -> bool {
    mask.len() == count as usize && mask.iter().zip(0..).all(|(lane, at)| lane.is_none_or(|lane| lane % count == at))
}

/// Whether each lane stays where it is, coming from the first operand.
fn keeps_places(mask: &[Option<u32>]) -> bool {
    mask.iter().zip(0..).all(|(lane, at)| lane.is_none_or(|lane| lane == at))
}
