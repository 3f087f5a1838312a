//! Attributes.

use super::Printer;
use crate::{
    AllocKind, AllocSize, AttrKind, AttrSet, Attribute, CallingConvention, CaptureComponents, CaptureInfo,
    FloatClasses, MemoryEffects, MemoryKind, UnwindTable, VScaleRange,
};

/// Attributes.
impl Printer<'_> {
    /// Each attribute of `set` after a space.
    #[inline]
    pub fn attributes(&mut self, set: AttrSet) -> &mut Self {
        for attribute in set.iter(self.cx) {
            self.text(" ").attribute(attribute);
        }
        self
    }

    /// A space and `#N`, unless `set` is empty.
    pub fn attribute_group(&mut self, set: AttrSet) -> &mut Self {
        let numbering = self.numbering;
        if set.is_empty() { self } else { self.text(" #").slot(numbering.group_number(set)) }
    }

    /// A space and the convention, unless it is C's.
    pub fn convention(&mut self, convention: CallingConvention) -> &mut Self {
        match convention.name() {
            _ if convention == CallingConvention::C => self,
            Some(name) => {
                let is_padded = [CallingConvention::AVR_INTR, CallingConvention::AVR_SIGNAL].contains(&convention);
                self.text(" ").text(name).text_if(is_padded, " ")
            }
            None => self.text(" cc").number(convention.0),
        }
    }

    /// An attribute as it stands inside `attributes #N = { ... }`.
    pub fn attribute_in_group(&mut self, attribute: &Attribute) -> &mut Self {
        match *attribute {
            Attribute::Int(kind @ (AttrKind::Alignment | AttrKind::StackAlignment), bytes) => {
                self.text(kind.name()).text("=").number(bytes)
            }
            _ => self.attribute(attribute),
        }
    }

    /// One attribute.
    pub fn attribute(&mut self, attribute: &Attribute) -> &mut Self {
        let cx = self.cx;
        match *attribute {
            Attribute::Flag(kind) => self.text(kind.name()),
            Attribute::Int(AttrKind::Alignment, bytes) => self.text("align ").number(bytes),
            Attribute::Int(AttrKind::UWTable, bits) => {
                self.text("uwtable").text_if(bits == UnwindTable::Sync.bits().into(), "(sync)")
            }
            Attribute::Int(kind, bits) => self.text(kind.name()).text("(").packed_payload(kind, bits).text(")"),
            Attribute::Type(kind, ty) => self.text(kind.name()).text("(").ty(ty).text(")"),
            Attribute::Range(ref range) => {
                self.text("range(i").number(range.lower.width()).text(" ");
                self.integer(&range.lower).text(", ").integer(&range.upper).text(")")
            }
            Attribute::RangeList(ref ranges) => {
                self.text("initializes(").list(", ", ranges.iter(), |printer, &(start, end)| {
                    printer.text("(").signed(start).text(", ").signed(end).text(")")
                });
                self.text(")")
            }
            Attribute::String(key, value) => match cx.bytes(value) {
                [] => self.quoted(cx.bytes(key)),
                value => self.quoted(cx.bytes(key)).text("=").quoted(value),
            },
        }
    }

    fn packed_payload(&mut self, kind: AttrKind, bits: u64) -> &mut Self {
        match kind {
            AttrKind::Memory => self.memory_effects(MemoryEffects::from_bits(bits as u16)),
            AttrKind::Captures => self.captures(CaptureInfo::from_bits(bits as u8)),
            AttrKind::NoFPClass => {
                self.flag_names(" ", FloatClasses::from_bits_truncate(bits as u16), &FloatClasses::NAMES)
            }
            AttrKind::AllocKind => {
                self.text("\"").flag_names(",", AllocKind::from_bits_truncate(bits as u8), &AllocKind::NAMES).text("\"")
            }
            AttrKind::AllocSize => {
                let AllocSize { size, count } = AllocSize::from_bits(bits);
                self.list(",", [size].into_iter().chain(count), Self::number)
            }
            AttrKind::VScaleRange => {
                let VScaleRange { min, max } = VScaleRange::from_bits(bits);
                self.number(min).text(",").number(max.unwrap_or(0))
            }
            _ => self.number(bits),
        }
    }

    /// The first of `names` that cover `flags`, none overlapping another.
    fn flag_names<F: bitflags::Flags + Copy>(
        &mut self,
        separator: &str,
        mut flags: F,
        names: &[(&str, F)],
    ) -> &mut Self {
        let chosen = names.iter().filter(|&&(_, group)| {
            let is_present = flags.contains(group);
            if is_present {
                flags.remove(group);
            }
            is_present
        });
        self.list(separator, chosen, |printer, (name, _)| printer.text(name))
    }

    fn memory_effects(&mut self, effects: MemoryEffects) -> &mut Self {
        let default = effects.get(MemoryKind::Other);
        let shows_default = !default.is_none() || effects == MemoryEffects::NONE;
        let kinds = MemoryKind::ALL.into_iter().filter(|&kind| effects.get(kind) != default);
        self.list(", ", shows_default.then_some(MemoryKind::Other).into_iter().chain(kinds), |printer, kind| {
            if let Some(name) = kind.name() {
                printer.text(name).text(": ");
            }
            printer.text(effects.get(kind).name())
        })
    }

    fn captures(&mut self, CaptureInfo { other, result }: CaptureInfo) -> &mut Self {
        if other == result {
            return self.capture_components(other);
        }
        if !other.is_empty() {
            self.capture_components(other).text(", ");
        }
        self.text("ret: ").capture_components(result)
    }

    fn capture_components(&mut self, components: CaptureComponents) -> &mut Self {
        self.text_if(components.is_empty(), "none").flag_names(", ", components, &CaptureComponents::NAMES)
    }
}
