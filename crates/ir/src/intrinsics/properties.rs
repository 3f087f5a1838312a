//! What the table says of an intrinsic besides its signature, and the attributes that follow from it.

use super::Intrinsic;
use super::pattern::Slot;
use crate::attributes::{AttrKind, AttrList, AttrSet, Attribute, CaptureInfo, MemoryEffects, MemoryKind, ModRef};
use crate::{ApInt, Context, Type};

// An intrinsic may read and write any memory, unless these narrow it down.
pub(super) const NO_MEMORY: u32 = 1 << 0;
pub(super) const READS: u32 = 1 << 1;
pub(super) const WRITES: u32 = 1 << 2;
pub(super) const ARGUMENTS: u32 = 1 << 3;
pub(super) const HIDDEN: u32 = 1 << 4;

pub(super) const THROWS: u32 = 1 << 5;
pub(super) const COMMUTATIVE: u32 = 1 << 6;

macro_rules! attribute_bits {
    ($($name:ident = $bit:literal $kind:ident,)*) => {
        $(pub(super) const $name: u32 = 1 << $bit;)*
        const ATTRIBUTES: &[(u32, AttrKind)] = &[$(($name, AttrKind::$kind)),*];
    };
}

attribute_bits! {
    COLD = 7 Cold,
    CONVERGENT = 8 Convergent,
    NO_CALLBACK = 9 NoCallback,
    NO_DUPLICATE = 10 NoDuplicate,
    NO_FREE = 11 NoFree,
    NO_MERGE = 12 NoMerge,
    NO_RETURN = 13 NoReturn,
    NO_SYNC = 14 NoSync,
    SPECULATABLE = 15 Speculatable,
    STRICT_FP = 16 StrictFP,
    WELL_DEFINED = 17 NoCreateUndefOrPoison,
    WILL_RETURN = 18 WillReturn,
}

/// Does its own work and returns.
pub(super) const LEAF: u32 = NO_CALLBACK | NO_FREE | NO_SYNC | WILL_RETURN;
pub(super) const PURE: u32 = LEAF | NO_MEMORY;
pub(super) const ARITHMETIC: u32 = PURE | SPECULATABLE;
/// Has a result for every input.
pub(super) const TOTAL: u32 = ARITHMETIC | WELL_DEFINED;
/// Works in the floating-point environment.
pub(super) const CONSTRAINED: u32 = LEAF | HIDDEN | STRICT_FP;
/// Fills or copies memory, and may be volatile.
pub(super) const BULK: u32 = ARGUMENTS | NO_CALLBACK | NO_FREE | WILL_RETURN;

impl Slot {
    fn attribute_set(self, cx: &Context, ty: Type) -> AttrSet {
        let attribute = |word: &str| match word {
            "imm" => Some(AttrKind::ImmArg.into()),
            "nocapture" => Some(CaptureInfo::NONE.into()),
            "ordering" => {
                cx.scalar_width(ty).map(|bits| Attribute::range(ApInt::from_i64(bits, -1), ApInt::from_i64(bits, 2)))
            }
            _ => AttrKind::from_name(word.as_bytes()).map(Attribute::Flag),
        };
        AttrSet::new(cx, self.attributes().filter_map(attribute))
    }
}

impl Intrinsic {
    /// The memory that a call may touch.
    pub fn memory(self) -> MemoryEffects {
        let lacks = |properties| self.row().properties & properties == 0;
        let access = ModRef::new(lacks(NO_MEMORY | WRITES), lacks(NO_MEMORY | READS));
        let only = |property, kind| MemoryEffects::only(kind, if lacks(property) { ModRef::None } else { access });
        if lacks(ARGUMENTS | HIDDEN) {
            MemoryEffects::all(access)
        } else {
            only(ARGUMENTS, MemoryKind::Argument) | only(HIDDEN, MemoryKind::Inaccessible)
        }
    }

    /// The attributes of the declaration whose function type is `ty`.
    pub fn attributes(self, cx: &Context, ty: Type) -> AttrList {
        let Some(function) = cx.as_function(ty) else { return AttrList::EMPTY };
        let properties = self.row().properties;
        let flags = ATTRIBUTES.iter().filter(|(bit, _)| properties & bit != 0).map(|&(_, kind)| kind);
        let flags = flags.chain((properties & THROWS == 0).then_some(AttrKind::NoUnwind)).map(Attribute::Flag);
        let memory = Some(self.memory()).filter(|&memory| memory != MemoryEffects::UNKNOWN).map(Attribute::from);
        let result = self.result_slots().next().map(|slot| slot.attribute_set(cx, function.result));
        let params: Vec<_> =
            self.param_slots().zip(&function.params).map(|(slot, &ty)| slot.attribute_set(cx, ty)).collect();
        AttrList::new(cx, AttrSet::new(cx, flags.chain(memory)), result.unwrap_or_default(), &params)
    }
}
