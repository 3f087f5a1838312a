//! The sizes and alignments of types.

use hashbrown::HashSet;
use rustc_hash::FxBuildHasher;

use super::{Alignments, lookup};
use crate::{Align, Context, StructType, Type, TypeKind};

/// A size that may be multiplied by `vscale`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TypeSize {
    /// The size when `vscale` is 1.
    pub min: u64,
    /// Whether the size is multiplied by `vscale`.
    pub scalable: bool,
}

impl TypeSize {
    /// The size, unless it depends on `vscale`.
    #[inline]
    pub fn fixed(self) -> Option<u64> {
        (!self.scalable).then_some(self.min)
    }
}

/// Where a sized struct keeps its fields.
#[derive(Clone, Debug)]
pub struct StructLayout {
    shape: Shape,
    offsets: Box<[u64]>,
}

impl StructLayout {
    /// The offset of each field in bytes, when `vscale` is 1.
    pub fn offsets(&self) -> &[u64] {
        &self.offsets
    }

    /// Whether the offsets are multiplied by `vscale`.
    pub fn is_scalable(&self) -> bool {
        self.shape.scalable
    }
}

/// Everything that the layout says about a sized type.
#[derive(Clone, Copy, Debug)]
struct Shape {
    /// Saturates, far above any size that is reported.
    bits: u128,
    scalable: bool,
    align: Alignments,
}

impl Shape {
    #[inline]
    fn store_bytes(self) -> u128 {
        self.bits.div_ceil(8)
    }

    #[inline]
    fn alloc_bytes(self) -> u128 {
        round_up(self.store_bytes(), self.align.abi)
    }

    #[inline]
    fn size(self, min: u128) -> Option<TypeSize> {
        Some(TypeSize { min: min.try_into().ok()?, scalable: self.scalable })
    }
}

#[inline]
fn round_up(bytes: u128, align: Align) -> u128 {
    let mask = u128::from(align.bytes() - 1);
    bytes.saturating_add(mask) & !mask
}

/// The alignment that `table` gives for a width, or else the width rounded up to a power of two.
fn listed_or_natural(table: &[(u32, Alignments)], bits: u128) -> Alignments {
    let natural = || Alignments::both(Align::from_log2(bits.div_ceil(8).next_power_of_two().ilog2() as u8));
    u32::try_from(bits).ok().and_then(|bits| lookup(table, bits)).copied().unwrap_or_else(natural)
}

/// Sizes and alignments under the module's data layout. A size is `None` for a type that has none, and if it
/// exceeds 64 bits; the forms without `scalable_` also answer `None` if it depends on `vscale`.
impl Context {
    /// Whether values of the type can be kept in memory.
    #[inline]
    pub fn is_sized(&self, ty: Type) -> bool {
        match self.as_struct(ty) {
            Some(record) => self.layout_of(ty, record).is_some(),
            None => ty.is_integer() || ty.is_pointer() || ty.is_float() || self.shape(ty).is_some(),
        }
    }

    /// Whether the type is sized and its size is multiplied by `vscale`.
    #[inline]
    pub fn is_scalable(&self, ty: Type) -> bool {
        ty.is_compound() && self.shape(ty).is_some_and(|shape| shape.scalable)
    }

    /// The bits that a value of the type takes: 1 for `i1`, 80 for `x86_fp80`.
    #[inline]
    pub fn size_in_bits(&self, ty: Type) -> Option<u64> {
        ty.int_width().map(u64::from).or_else(|| self.scalable_size_in_bits(ty)?.fixed())
    }

    /// The bytes that a store of the type may write: 1 for `i1`, 10 for `x86_fp80`.
    #[inline]
    pub fn store_size(&self, ty: Type) -> Option<u64> {
        ty.int_width().map(|bits| bits.div_ceil(8).into()).or_else(|| self.scalable_store_size(ty)?.fixed())
    }

    /// The bytes from one element of an array of the type to the next: 16 for `x86_fp80` on x86-64.
    #[inline]
    pub fn alloc_size(&self, ty: Type) -> Option<u64> {
        if ty == Type::I8 { Some(1) } else { self.scalable_alloc_size(ty)?.fixed() }
    }

    /// [`Context::size_in_bits`], for scalable types too.
    pub fn scalable_size_in_bits(&self, ty: Type) -> Option<TypeSize> {
        self.shape(ty).and_then(|shape| shape.size(shape.bits))
    }

    /// [`Context::store_size`], for scalable types too.
    pub fn scalable_store_size(&self, ty: Type) -> Option<TypeSize> {
        self.shape(ty).and_then(|shape| shape.size(shape.store_bytes()))
    }

    /// [`Context::alloc_size`], for scalable types too.
    pub fn scalable_alloc_size(&self, ty: Type) -> Option<TypeSize> {
        self.shape(ty).and_then(|shape| shape.size(shape.alloc_bytes()))
    }

    /// The alignment that the type needs; 1 if it is unsized.
    pub fn abi_align(&self, ty: Type) -> Align {
        self.shape(ty).map_or(Align::ONE, |shape| shape.align.abi)
    }

    /// The alignment that a variable of the type is best given; 1 if it is unsized.
    pub fn preferred_align(&self, ty: Type) -> Align {
        self.shape(ty).map_or(Align::ONE, |shape| shape.align.preferred)
    }

    /// The layout of a sized struct whose size fits 64 bits.
    #[inline]
    pub fn struct_layout(&self, ty: Type) -> Option<&StructLayout> {
        self.layout_of(ty, self.as_struct(ty)?).filter(|layout| layout.shape.bits >> 67 == 0)
    }

    /// The offset of a struct's field in bytes.
    #[inline]
    pub fn field_offset(&self, ty: Type, index: u64) -> Option<u64> {
        let layout = self.struct_layout(ty)?;
        let offset = *layout.offsets.get(usize::try_from(index).ok()?)?;
        (!layout.is_scalable() || offset == 0).then_some(offset)
    }

    /// The index of the last field that starts at or before `offset`, which must lie inside the struct.
    pub fn field_at_offset(&self, ty: Type, offset: u64) -> Option<u64> {
        let layout = self.struct_layout(ty).filter(|layout| !layout.is_scalable())?;
        let started = layout.offsets.partition_point(|&start| start <= offset) as u64;
        started.checked_sub(1).filter(|_| u128::from(offset) < layout.shape.store_bytes())
    }

    /// The integer that `getelementptr` computes with for a pointer type, or a vector of them for a vector of
    /// pointers. Other types count as pointers of address space 0.
    #[inline]
    pub fn index_type(&self, pointer: Type) -> Type {
        self.integer_like(pointer, super::DataLayout::index_bits)
    }

    /// The integer as wide as a pointer type, or a vector of them for a vector of pointers.
    #[inline]
    pub fn pointer_int_type(&self, pointer: Type) -> Type {
        self.integer_like(pointer, super::DataLayout::pointer_bits)
    }

    #[inline]
    fn integer_like(&self, pointer: Type, bits: impl Fn(&super::DataLayout, u32) -> u32) -> Type {
        let bits = bits(&self.data_layout, self.scalar_type(pointer).address_space().unwrap_or(0));
        self.with_scalar_type(pointer, Type::int(bits.min(Type::MAX_INT_WIDTH)))
    }

    /// Peels arrays and target types off `ty`, giving what is left and how many of it there are, if any array does.
    fn innermost(&self, mut ty: Type) -> (Type, Option<u128>) {
        let mut count = None;
        loop {
            match self.kind_of(ty) {
                TypeKind::Array(array) => {
                    count = Some(u128::from(array.length).saturating_mul(count.unwrap_or(1)));
                    ty = array.element;
                }
                TypeKind::Target(target) => ty = self.target_type_properties(target).layout,
                _ => return (ty, count),
            }
        }
    }

    fn shape(&self, ty: Type) -> Option<Shape> {
        let layout = &self.data_layout;
        let fixed = |bits: u32, align| Shape { bits: bits.into(), scalable: false, align };
        Some(match self.kind_of(ty) {
            TypeKind::Int(bits) => {
                let widest = &layout.integers[layout.integers.len() - 1];
                fixed(bits, layout.integers.iter().find(|entry| entry.0 >= bits).unwrap_or(widest).1)
            }
            TypeKind::Float(format) => fixed(format.bits(), listed_or_natural(&layout.floats, format.bits().into())),
            TypeKind::Pointer(space) => fixed(layout.pointer(space).bits, layout.pointer(space).align),
            TypeKind::X86Amx => fixed(8192, Alignments::both(Align::from_log2(6))),
            TypeKind::Vector(vector) if !vector.element.is_vector() => {
                let bits = self.shape(vector.element)?.bits.saturating_mul(vector.length.into());
                Shape { bits, scalable: vector.scalable, align: listed_or_natural(&layout.vectors, bits) }
            }
            TypeKind::Struct(record) => self.layout_of(ty, record)?.shape,
            TypeKind::Array(_) | TypeKind::Target(_) => {
                let (element, count) = self.innermost(ty);
                let shape = self.shape(element)?;
                let bits =
                    count.map_or(shape.bits, |count| count.saturating_mul(shape.alloc_bytes()).saturating_mul(8));
                Shape { bits, ..shape }
            }
            _ => return None,
        })
    }

    #[inline]
    fn layout_of<'a>(&'a self, ty: Type, record: &'a StructType) -> Option<&'a StructLayout> {
        if record.layout.get().is_none() {
            self.lay_out_nested(ty);
        }
        record.layout.get()?.as_ref()
    }

    /// Lays out `root` and the structs in it, innermost first. Nothing is cached for a struct that holds an opaque
    /// one, which may yet be given a body.
    #[cold]
    fn lay_out_nested(&self, root: Type) {
        let mut open = HashSet::with_hasher(FxBuildHasher);
        let mut stack = vec![(root, 0)];
        while let Some((ty, next)) = stack.pop() {
            let Some(record) = self.as_struct(ty).filter(|record| record.layout.get().is_none()) else { continue };
            if record.is_opaque() || next == 0 && !open.insert(ty) {
                return;
            }
            match record.fields().get(next) {
                Some(&field) => stack.extend([(ty, next + 1), (self.innermost(field).0, 0)]),
                None => _ = record.layout.set(self.lay_out(record)),
            }
        }
    }

    fn lay_out(&self, record: &StructType) -> Option<StructLayout> {
        let fields = record.fields();
        // The only scalable structs with a size are those that repeat one scalable vector.
        let scalable = fields.first().is_some_and(|&first| {
            self.as_vector(first).is_some_and(|vector| vector.scalable) && fields.iter().all(|&field| field == first)
        });
        let (mut end, mut widest) = (0, Align::ONE);
        let mut offsets = Vec::with_capacity(fields.len());
        for &field in fields {
            let shape = self.shape(field).filter(|shape| shape.scalable == scalable)?;
            let align = if record.is_packed() { Align::ONE } else { shape.align.abi };
            let start = round_up(end, align);
            offsets.push(start as u64);
            end = start.saturating_add(shape.alloc_bytes());
            widest = widest.max(align);
        }
        let least = self.data_layout.aggregates;
        let abi = if record.is_packed() { Align::ONE } else { widest.max(least.abi) };
        let align = Alignments { abi, preferred: widest.max(least.preferred) };
        let shape = Shape { bits: round_up(end, widest).saturating_mul(8), scalable, align };
        Some(StructLayout { shape, offsets: offsets.into() })
    }
}

#[cfg(test)]
mod tests {
    use crate::{Context, FloatFormat, Type, VectorType};

    #[test]
    fn pads_fields_unless_packed() {
        let cx = Context::default();
        let fields = [Type::I8, Type::DOUBLE, cx.array_type(Type::int(24), 3)];
        let (padded, packed) = (cx.struct_type(&fields, false), cx.struct_type(&fields, true));
        assert_eq!([0, 1, 2, 3].map(|index| cx.field_offset(padded, index)), [Some(0), Some(8), Some(16), None]);
        assert_eq!([7, 8, 31, 32].map(|at| cx.field_at_offset(padded, at)), [Some(0), Some(1), Some(2), None]);
        assert_eq!([padded, packed].map(|ty| cx.alloc_size(ty)), [Some(32), Some(21)]);
        let long_double = Type::float(FloatFormat::X87);
        assert_eq!((cx.store_size(long_double), cx.alloc_size(long_double)), (Some(10), Some(16)));
    }

    #[test]
    fn has_no_fixed_size_when_scalable_opaque_or_huge() {
        let cx = Context::default();
        let scalable = cx.intern_vector_type(VectorType { element: Type::I32, length: 4, scalable: true });
        let huge = cx.array_type(cx.array_type(Type::I64, u64::MAX), u64::MAX);
        let opaque = cx.create_named_struct(None);
        let holder = cx.struct_type(&[opaque], false);
        let types = [cx.struct_type(&[scalable; 2], false), huge, cx.struct_type(&[scalable, Type::I8], false), holder];
        assert_eq!(types.map(|ty| cx.alloc_size(ty)), [None; 4]);
        assert_eq!(types.map(|ty| cx.is_sized(ty)), [true, true, false, false]);
        cx.define_struct(opaque, &[Type::I16], false);
        assert_eq!(cx.alloc_size(holder), Some(2));
    }

    #[test]
    fn survives_deep_and_cyclic_structs() {
        let cx = Context::default();
        let deep = (0..100_000).fold(Type::I32, |inner, _| cx.struct_type(&[inner], false));
        assert_eq!(cx.alloc_size(deep), Some(4));
        let cyclic = cx.create_named_struct(None);
        cx.define_struct(cyclic, &[cx.array_type(cyclic, 2)], false);
        assert!(!cx.is_sized(cyclic));
    }
}
