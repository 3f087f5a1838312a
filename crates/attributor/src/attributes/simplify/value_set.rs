//! Small sets of constants, which widen to ranges.

use lapidary_ir::{Constant, Context, Type};
use lapidary_value_facts::ConstantRange;
use smallvec::SmallVec;

use crate::Lattice;

/// How many constants a set holds at most.
const MAX_MEMBERS: usize = 6;

/// What a value may be, besides poison.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ValueSet {
    /// One of these, or else undef, which may then stand for any of them.
    Constants {
        /// The constants, in the order in which they were found.
        members: SmallVec<[Constant; 4]>,
        /// Whether it may be undef. Without a member, it is.
        undef: bool,
    },
    /// An integer in this range, which holds more than one and less than all.
    Range(Box<ConstantRange>),
    /// Anything.
    Any,
}

impl ValueSet {
    /// The set of `constant` alone. One that depends on the thread cannot be moved, and so is anything.
    pub fn single(cx: &Context, constant: Constant) -> Self {
        if cx.is_undef_or_poison(constant) {
            Self::Constants { members: SmallVec::new(), undef: cx.is_undef(constant) }
        } else if is_portable(cx, constant, &mut 64) {
            Self::Constants { members: SmallVec::from_slice(&[constant]), undef: false }
        } else {
            Self::Any
        }
    }

    /// The set of the integers in `range`.
    pub fn within(cx: &Context, range: ConstantRange) -> Self {
        match range.single_element() {
            Some(value) => Self::single(cx, cx.ap_int(value.clone())),
            None if range.is_empty() => Self::best(),
            None if range.is_full() => Self::Any,
            None => Self::Range(range.into()),
        }
    }

    /// The constant that can replace a value of type `ty` with this set.
    pub fn constant(&self, cx: &Context, ty: Type) -> Option<Constant> {
        let Self::Constants { members, undef } = self else { return None };
        match members[..] {
            [] => Some(if *undef { cx.undef(ty) } else { cx.poison(ty) }),
            [constant] => Some(constant),
            _ => None,
        }
    }

    /// The constants to fold with, for a value of type `ty`.
    pub fn choices(&self, cx: &Context, ty: Type) -> Option<SmallVec<[Constant; 4]>> {
        let Self::Constants { members, undef } = self else { return None };
        Some(if members.is_empty() && *undef { SmallVec::from_slice(&[cx.undef(ty)]) } else { members.clone() })
    }

    /// The range around the set, unless that says nothing or they are no integers.
    pub fn range(&self, cx: &Context) -> Option<ConstantRange> {
        match self {
            Self::Constants { members, .. } => {
                let mut ranges = members.iter().map(|&member| cx.as_int(member).map(ConstantRange::single));
                let first = ranges.next()??;
                ranges.try_fold(first, |all, one| Some(all.union(&one?)))
            }
            Self::Range(range) => Some((**range).clone()),
            Self::Any => None,
        }
    }

    /// Whether the integer `constant` may be the value. Undef does not count.
    pub fn may_be(&self, cx: &Context, constant: Constant) -> bool {
        match self {
            Self::Constants { members, .. } => members.iter().any(|&it| it == constant || cx.as_int(it).is_none()),
            Self::Range(range) => cx.as_int(constant).is_none_or(|value| range.contains(&value)),
            Self::Any => true,
        }
    }

    /// How many integers the set holds, if that is known.
    pub fn count(&self, cx: &Context) -> Option<usize> {
        match self {
            Self::Constants { members, .. } => {
                members.iter().all(|&it| cx.as_int(it).is_some()).then_some(members.len())
            }
            Self::Range(range) => usize::try_from(range.upper().sub(range.lower()).to_u64()?).ok(),
            Self::Any => None,
        }
    }
}

fn is_portable(cx: &Context, constant: Constant, budget: &mut u32) -> bool {
    *budget = budget.saturating_sub(1);
    *budget > 0
        && constant.as_global().is_none_or(|global| cx[global].thread_local.is_none())
        && cx.constant_operands(constant).all(|operand| is_portable(cx, operand, budget))
}

impl Lattice for ValueSet {
    const MAX_CHANGES: u32 = 5;

    fn best() -> Self {
        Self::Constants { members: SmallVec::new(), undef: false }
    }

    fn worst() -> Self {
        Self::Any
    }

    fn either(&self, other: &Self, cx: &Context) -> Self {
        match (self, other) {
            (Self::Any, _) | (_, Self::Any) => return Self::Any,
            (Self::Constants { members, undef }, Self::Constants { members: more, undef: other }) => {
                let mut members = members.clone();
                let new: SmallVec<[_; 4]> = more.iter().copied().filter(|it| !members.contains(it)).collect();
                members.extend(new);
                if members.len() <= MAX_MEMBERS {
                    return Self::Constants { members, undef: *undef || *other };
                }
            }
            (Self::Constants { members, .. }, range) | (range, Self::Constants { members, .. })
                if members.is_empty() =>
            {
                return range.clone();
            }
            _ => {}
        }
        self.range(cx).zip(other.range(cx)).map_or(Self::Any, |(first, second)| Self::within(cx, first.union(&second)))
    }
}
