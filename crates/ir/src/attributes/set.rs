//! The attributes of one position.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::hash::{Hash, Hasher};

use super::{
    AllocKind, AllocSize, AttrKind, AttrRange, Attribute, CaptureInfo, FloatClasses, MemoryEffects, VScaleRange,
};
use crate::{Context, Type};

/// The attributes of a function, a result, a parameter or a global variable: at most one of each kind or key.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrSet(u32);

#[derive(PartialEq, Eq)]
pub(super) struct SetData {
    /// One bit for each kind present.
    kinds: u128,
    /// Ordered by kind, and then string attributes by key.
    attributes: Box<[Attribute]>,
}

impl Hash for SetData {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.attributes.hash(state);
    }
}

impl Borrow<[Attribute]> for SetData {
    fn borrow(&self) -> &[Attribute] {
        &self.attributes
    }
}

fn compare_keys(cx: &Context, left: &Attribute, right: &Attribute) -> Ordering {
    match (left, right) {
        (Attribute::String(left, _), Attribute::String(right, _)) => cx.bytes(*left).cmp(cx.bytes(*right)),
        (Attribute::String(..), _) => Ordering::Greater,
        (_, Attribute::String(..)) => Ordering::Less,
        _ => left.kind().cmp(&right.kind()),
    }
}

impl AttrSet {
    /// No attributes.
    pub const EMPTY: AttrSet = AttrSet(0);

    /// The set of `attributes`. Of two with the same kind or key, the later one stays.
    pub fn new<A: Into<Attribute>>(cx: &Context, attributes: impl IntoIterator<Item = A>) -> AttrSet {
        let mut attributes: Vec<Attribute> = attributes.into_iter().map(Into::into).collect();
        attributes.reverse();
        attributes.sort_by(|left, right| compare_keys(cx, left, right));
        attributes.dedup_by(|left, right| compare_keys(cx, left, right).is_eq());
        Self::from_sorted(cx, &attributes)
    }

    fn from_sorted(cx: &Context, attributes: &[Attribute]) -> AttrSet {
        if attributes.is_empty() {
            return AttrSet::EMPTY;
        }
        let make = || SetData {
            kinds: attributes.iter().filter_map(Attribute::kind).fold(0, |kinds, kind| kinds | kind.bit()),
            attributes: attributes.into(),
        };
        AttrSet(cx.attributes.sets.intern_with(attributes, make) + 1)
    }

    #[inline]
    fn data(self, cx: &Context) -> Option<&SetData> {
        self.0.checked_sub(1).map(|index| cx.attributes.sets.get(index))
    }

    /// Whether any set that was ever made has an attribute of `kind`.
    pub(crate) fn any_has(cx: &Context, kind: AttrKind) -> bool {
        (1..=cx.attributes.sets.len() as u32).any(|handle| AttrSet(handle).has(cx, kind))
    }

    /// A small number for side tables. It depends on the order of interning, so nothing may be ordered by it.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Whether there are no attributes.
    #[inline]
    pub fn is_empty(self) -> bool {
        self == AttrSet::EMPTY
    }

    /// The attributes, in the order of printing.
    pub fn as_slice(self, cx: &Context) -> &[Attribute] {
        self.data(cx).map_or(&[], |data| &data.attributes)
    }

    /// The attributes, in the order of printing.
    pub fn iter(self, cx: &Context) -> std::slice::Iter<'_, Attribute> {
        self.as_slice(cx).iter()
    }

    /// Whether there is an attribute of `kind`.
    #[inline]
    pub fn has(self, cx: &Context, kind: AttrKind) -> bool {
        self.has_any(cx, &[kind])
    }

    /// Whether there is an attribute of one of `kinds`.
    #[inline]
    pub fn has_any(self, cx: &Context, kinds: &[AttrKind]) -> bool {
        self.data(cx).is_some_and(|data| data.kinds & kinds.iter().fold(0, |bits, kind| bits | kind.bit()) != 0)
    }

    /// The attribute of `kind`.
    #[inline]
    pub fn get(self, cx: &Context, kind: AttrKind) -> Option<&Attribute> {
        let data = self.data(cx).filter(|data| data.kinds & kind.bit() != 0)?;
        data.attributes.get((data.kinds & (kind.bit() - 1)).count_ones() as usize)
    }

    /// The integer that the attribute of `kind` carries.
    #[inline]
    pub fn int(self, cx: &Context, kind: AttrKind) -> Option<u64> {
        match self.get(cx, kind)? {
            Attribute::Int(_, value) => Some(*value),
            _ => None,
        }
    }

    /// The type that the attribute of `kind` carries.
    pub fn type_of(self, cx: &Context, kind: AttrKind) -> Option<Type> {
        match self.get(cx, kind)? {
            Attribute::Type(_, ty) => Some(*ty),
            _ => None,
        }
    }

    /// The value of the string attribute `key`, which is empty for a bare key.
    pub fn string(self, cx: &Context, key: impl AsRef<[u8]>) -> Option<&[u8]> {
        let data = self.data(cx)?;
        data.attributes[data.kinds.count_ones() as usize..].iter().find_map(|attribute| match *attribute {
            Attribute::String(name, value) if cx.bytes(name) == key.as_ref() => Some(cx.bytes(value)),
            _ => None,
        })
    }

    /// What `memory` allows: everything, if it is absent.
    #[inline]
    pub fn memory(self, cx: &Context) -> MemoryEffects {
        self.int(cx, AttrKind::Memory).map_or(MemoryEffects::UNKNOWN, |bits| MemoryEffects::from_bits(bits as u16))
    }

    /// What `captures` allows: everything, if it is absent.
    pub fn captures(self, cx: &Context) -> CaptureInfo {
        self.int(cx, AttrKind::Captures).map_or(CaptureInfo::ALL, |bits| CaptureInfo::from_bits(bits as u8))
    }

    /// The bytes of `align`.
    pub fn alignment(self, cx: &Context) -> Option<u64> {
        self.int(cx, AttrKind::Alignment)
    }

    /// The bytes of `dereferenceable`, or zero.
    pub fn dereferenceable(self, cx: &Context) -> u64 {
        self.int(cx, AttrKind::Dereferenceable).unwrap_or(0)
    }

    /// The bytes of `dereferenceable_or_null`, or zero.
    pub fn dereferenceable_or_null(self, cx: &Context) -> u64 {
        self.int(cx, AttrKind::DereferenceableOrNull).unwrap_or(0)
    }

    /// The classes that `nofpclass` rules out.
    pub fn no_float_classes(self, cx: &Context) -> FloatClasses {
        FloatClasses::from_bits_truncate(self.int(cx, AttrKind::NoFPClass).unwrap_or(0) as u16)
    }

    /// The flags of `allockind`, or none.
    pub fn alloc_kind(self, cx: &Context) -> AllocKind {
        AllocKind::from_bits_truncate(self.int(cx, AttrKind::AllocKind).unwrap_or(0) as u8)
    }

    /// The parameters that `allocsize` names.
    pub fn alloc_size(self, cx: &Context) -> Option<AllocSize> {
        self.int(cx, AttrKind::AllocSize).map(AllocSize::from_bits)
    }

    /// The bounds of `vscale_range`.
    pub fn vscale_range(self, cx: &Context) -> Option<VScaleRange> {
        self.int(cx, AttrKind::VScaleRange).map(VScaleRange::from_bits)
    }

    /// The bounds of `range`.
    pub fn range(self, cx: &Context) -> Option<&AttrRange> {
        match self.get(cx, AttrKind::Range)? {
            Attribute::Range(range) => Some(range),
            _ => None,
        }
    }

    /// The byte ranges of `initializes`, or none.
    pub fn initializes(self, cx: &Context) -> &[(i64, i64)] {
        match self.get(cx, AttrKind::Initializes) {
            Some(Attribute::RangeList(ranges)) => ranges,
            _ => &[],
        }
    }

    /// This set with `attribute`, in place of any other of its kind or key.
    #[must_use]
    pub fn with(self, cx: &Context, attribute: impl Into<Attribute>) -> AttrSet {
        let attribute = attribute.into();
        if self.as_slice(cx).contains(&attribute) {
            return self;
        }
        AttrSet::new(cx, self.iter(cx).cloned().chain([attribute]))
    }

    /// This set without the attribute of `kind`.
    #[must_use]
    pub fn without(self, cx: &Context, kind: AttrKind) -> AttrSet {
        self.without_any(cx, &[kind])
    }

    /// This set without the attributes of `kinds`.
    #[must_use]
    pub fn without_any(self, cx: &Context, kinds: &[AttrKind]) -> AttrSet {
        if !self.has_any(cx, kinds) {
            return self;
        }
        self.retain(cx, |attribute| attribute.kind().is_none_or(|kind| !kinds.contains(&kind)))
    }

    /// This set without the string attribute `key`.
    #[must_use]
    pub fn without_string(self, cx: &Context, key: impl AsRef<[u8]>) -> AttrSet {
        self.retain(cx, |attribute| !matches!(*attribute, Attribute::String(name, _) if cx.bytes(name) == key.as_ref()))
    }

    /// The attributes that `keep` accepts.
    #[must_use]
    pub fn retain(self, cx: &Context, keep: impl Fn(&Attribute) -> bool) -> AttrSet {
        if self.iter(cx).all(&keep) {
            return self;
        }
        let kept: Vec<Attribute> = self.iter(cx).filter(|attribute| keep(attribute)).cloned().collect();
        Self::from_sorted(cx, &kept)
    }

    /// The attributes of both sets. Where both have one of a kind or key, that of `other` stays.
    #[must_use]
    pub fn union(self, cx: &Context, other: AttrSet) -> AttrSet {
        if self.is_empty() || self == other {
            other
        } else if other.is_empty() {
            self
        } else {
            AttrSet::new(cx, self.iter(cx).chain(other.iter(cx)).cloned())
        }
    }

    /// The attributes that may describe a value of type `ty`.
    #[must_use]
    pub fn suited_to(self, cx: &Context, ty: Type) -> AttrSet {
        self.retain(cx, |attribute| attribute.suits(cx, ty))
    }

    /// This set without the attributes under which poison is undefined behaviour.
    #[must_use]
    pub fn without_ub_implying(self, cx: &Context) -> AttrSet {
        self.retain(cx, |attribute| !attribute.kind().is_some_and(AttrKind::implies_ub))
    }

    /// This set without the attributes that turn a value that breaks them into poison.
    #[must_use]
    pub fn without_poison_generating(self, cx: &Context) -> AttrSet {
        self.retain(cx, |attribute| !attribute.kind().is_some_and(AttrKind::generates_poison))
    }
}
