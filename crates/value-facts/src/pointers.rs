//! Offsets, alignment and dereferenceability of pointers.

use lapidary_ir::{
    ApInt, AttachmentKind, AttrKind, Body, Context, Flags, GlobalId, InstId, Intrinsic, Linkage, Opcode, Type, Value,
};
use smallvec::SmallVec;

use crate::Facts;
use crate::facts::MAX_DEPTH;

/// The longest chain of constant offsets that is followed.
const MAX_CHAIN: usize = 32;

/// A `getelementptr`, be it an instruction or a constant.
#[derive(Clone, Debug)]
pub struct Gep {
    /// The pointer that it starts from.
    pub base: Value,
    /// Its flags.
    pub flags: Flags,
    /// The type that the first index steps over.
    pub source_type: Type,
    /// The indices.
    pub indices: SmallVec<[Value; 4]>,
}

/// What one index of a `getelementptr` adds to the address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GepStep {
    /// So many bytes.
    Offset(i64),
    /// The sign-extended or truncated value, times so many bytes.
    Scaled(Value, u64),
    /// A multiple of `vscale`, or an offset too large to state.
    Unknown,
}

impl Gep {
    /// `value` as a `getelementptr`. Without a `body`, only constants are looked at.
    #[inline]
    pub fn of(cx: &Context, body: Option<&Body>, value: Value) -> Option<Self> {
        if let Some(inst) = value.as_inst() {
            return Self::of_inst(body?, inst);
        }
        let expr = cx.as_expr(value)?;
        let (source_type, indices) =
            (expr.source_type?, expr.operands[1..].iter().map(|&index| index.into()).collect());
        Some(Self { base: expr.operands[0].into(), flags: expr.flags, source_type, indices })
    }

    #[inline]
    pub(crate) fn of_inst(body: &Body, inst: InstId) -> Option<Self> {
        let source_type = body[inst].source_type()?;
        let (&base, indices) = body.operands(inst).split_first()?;
        Some(Self { base, flags: body[inst].flags, source_type, indices: SmallVec::from_slice(indices) })
    }

    /// What each index adds.
    pub fn steps(&self, cx: &Context) -> impl Iterator<Item = GepStep> {
        let mut outer: Option<Type> = None;
        self.indices.iter().map(move |&index| {
            let constant = cx.as_splat_int(index).and_then(|index| index.to_i64());
            let inner = outer.map_or(Some(self.source_type), |ty| cx.element_type(ty, constant.unwrap_or(0) as u64));
            let step = || match (outer, constant) {
                (_, Some(0)) => Some(GepStep::Offset(0)),
                (Some(ty), _) if ty.is_struct() => {
                    Some(GepStep::Offset(cx.field_offset(ty, constant? as u64)?.try_into().ok()?))
                }
                (Some(ty), _) if ty.is_vector() && cx.size_in_bits(inner?)? != cx.alloc_size(inner?)? * 8 => None,
                (_, Some(count)) => Some(GepStep::Offset(count.checked_mul(cx.alloc_size(inner?)?.try_into().ok()?)?)),
                (_, None) => Some(GepStep::Scaled(index, cx.alloc_size(inner?)?)),
            };
            let step = step().unwrap_or(GepStep::Unknown);
            outer = inner;
            step
        })
    }

    /// The offset in bytes, if it is constant. It is not yet wrapped to the width of an index.
    pub fn constant_offset(&self, cx: &Context) -> Option<i64> {
        self.steps(cx).try_fold(
            0i64,
            |total, step| if let GepStep::Offset(offset) = step { total.checked_add(offset) } else { None },
        )
    }
}

/// The pointer that `pointer` is at a constant offset from, and that offset. Without a `body`, only constants are
/// looked through.
pub fn strip_constant_offsets(
    cx: &Context,
    body: Option<&Body>,
    mut pointer: Value,
    inbounds_only: bool,
) -> (Value, i64) {
    let mut total = 0i64;
    let mut index_width = 64;
    for _ in 0..MAX_CHAIN {
        let Some(gep) = Gep::of(cx, body, pointer) else { break };
        let ty =
            pointer.as_constant().map(|constant| cx.type_of(constant)).or_else(|| Some(body?.type_of(cx, pointer)));
        let space = ty.and_then(Type::address_space).filter(|_| !inbounds_only || gep.flags.contains(Flags::INBOUNDS));
        let Some((space, sum)) = space.and_then(|space| Some((space, total.checked_add(gep.constant_offset(cx)?)?)))
        else {
            break;
        };
        (pointer, total, index_width) = (gep.base, sum, cx.data_layout().index_bits(space));
    }
    (pointer, ApInt::from_i64(index_width, total).to_i64().unwrap_or(total))
}

/// Pointers.
impl Facts<'_> {
    /// The pointer that `pointer` is at a constant offset from, and that offset.
    pub fn strip_constant_offsets(&self, pointer: Value, inbounds_only: bool) -> (Value, i64) {
        strip_constant_offsets(self.cx, Some(self.body), pointer, inbounds_only)
    }

    /// Whether an object may live at the null of the pointer type `ty`.
    pub fn is_null_valid(&self, ty: Type) -> bool {
        self.cx.scalar_type(ty) != Type::PTR
            || self.body.function_attributes(self.cx).has(self.cx, AttrKind::NullPointerIsValid)
    }

    /// The largest power of two, up to 2<sup>32</sup>, that the address is known to be a multiple of.
    pub fn alignment(&self, pointer: Value) -> u64 {
        1 << self.known_bits(pointer).min_trailing_zeros().min(32)
    }

    pub(crate) fn global_alignment(&self, id: GlobalId) -> u64 {
        let global = &self.cx[id];
        if global.as_function().is_some() {
            return self.cx.data_layout().function_pointer_align(global.align).bytes();
        }
        let natural = || {
            (global.as_variable().is_some() && self.cx.is_sized(global.value_type))
                .then(|| self.cx.abi_align(global.value_type))
        };
        global.align.or_else(natural).map_or(1, |align| align.bytes())
    }

    /// Whether `size` bytes at `pointer` can be read without trapping, and the address is a multiple of `align`.
    pub fn is_dereferenceable(&self, pointer: Value, size: u64, align: u64) -> bool {
        self.dereferenceable_bytes(pointer) >= size && (align <= 1 || self.alignment(pointer) >= align)
    }

    /// How many bytes from `pointer` on can be read without trapping.
    pub fn dereferenceable_bytes(&self, pointer: Value) -> u64 {
        self.dereferenceable_below(pointer, 0)
    }

    fn dereferenceable_below(&self, pointer: Value, depth: u32) -> u64 {
        let (base, offset) = self.strip_constant_offsets(pointer, false);
        let Ok(offset) = u64::try_from(offset) else { return 0 };
        // A flag that the offset breaks would make the pointer poison.
        if base != pointer && !self.has_only_forward_steps(pointer, base) {
            return 0;
        }
        let or_null = self.attributes(base).map(|set| set.dereferenceable_or_null(self.cx)).into_iter();
        let or_null =
            or_null.chain(self.attached_number(base, AttachmentKind::DEREFERENCEABLE_OR_NULL)).max().unwrap_or(0);
        let mut size = self.declared_dereferenceable(base).max(self.object_size(base, depth).unwrap_or(0));
        if or_null > size && self.is_non_zero(base) {
            size = or_null;
        }
        size.saturating_sub(offset)
    }

    fn has_only_forward_steps(&self, mut pointer: Value, base: Value) -> bool {
        while let Some(gep) = Gep::of(self.cx, Some(self.body), pointer).filter(|_| pointer != base) {
            if !gep.flags.is_empty() && !gep.steps(self.cx).all(|step| matches!(step, GepStep::Offset(0..))) {
                return false;
            }
            pointer = gep.base;
        }
        true
    }

    /// The bytes that attributes and metadata promise.
    pub(crate) fn declared_dereferenceable(&self, pointer: Value) -> u64 {
        let of_set = |set: lapidary_ir::AttrSet| {
            let kinds =
                [AttrKind::ByVal, AttrKind::ByRef, AttrKind::StructRet, AttrKind::InAlloca, AttrKind::Preallocated];
            let pointee = kinds.into_iter().find_map(|kind| set.type_of(self.cx, kind));
            set.dereferenceable(self.cx).max(pointee.and_then(|ty| self.cx.store_size(ty)).unwrap_or(0))
        };
        let declared = self.attributes(pointer).into_iter().filter(|set| !set.is_empty()).map(of_set);
        declared.chain(self.attached_number(pointer, AttachmentKind::DEREFERENCEABLE)).max().unwrap_or(0)
    }

    fn object_size(&self, base: Value, depth: u32) -> Option<u64> {
        if let Some(global) = base.as_global().map(|global| &self.cx[global]) {
            let exists = global.as_variable().is_some() && global.linkage != Linkage::ExternWeak;
            return self.cx.store_size(global.value_type).filter(|_| exists);
        }
        let inst = base.as_inst().filter(|_| depth < MAX_DEPTH)?;
        let (operands, through) = (self.body.operands(inst), |pointer| self.dereferenceable_below(pointer, depth + 1));
        match self.body[inst].opcode {
            Opcode::Alloca => {
                self.cx.alloc_size(self.body[inst].alloca()?.ty)?.checked_mul(self.cx.as_u64(operands[0])?)
            }
            Opcode::Select if self.is_well_defined(operands[0]) => Some(through(operands[1]).min(through(operands[2]))),
            Opcode::Call if self.body.intrinsic(self.cx, inst) == Some(Intrinsic::ThreadlocalAddress) => {
                Some(through(operands[0]))
            }
            _ => None,
        }
    }
}
