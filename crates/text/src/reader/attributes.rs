//! Attributes of functions, calls, parameters and results.

use lapidary_ir::upgrade::LegacyMemory;
use lapidary_ir::{
    Align, AllocKind, AllocSize, AttrKind, AttrList, AttrPayload, AttrSet, Attribute, CaptureComponents, CaptureInfo,
    FloatClasses, MemoryEffects, MemoryKind, ModRef, UnwindTable, VScaleRange,
};
use smallvec::SmallVec;

use super::parser::Parser;
use crate::error::{Error, Result};
use crate::limits;

/// Where attributes stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Position {
    Parameter,
    Result,
    /// After a function's or call's parameter list, or after a global variable.
    Function,
    /// In `attributes #0 = { ... }`.
    Group,
}

fn named<T: Copy>(names: &[(&str, T)], word: &[u8]) -> Option<T> {
    names.iter().find(|(name, _)| name.as_bytes() == word).map(|&(_, value)| value)
}

impl Parser<'_> {
    /// The spellings of all attributes.
    pub(super) fn attribute_words() -> impl Iterator<Item = &'static str> {
        AttrKind::ALL.iter().map(|kind| kind.name())
    }

    /// Reads the attributes that are next, which may be none.
    #[inline(always)]
    pub(super) fn attributes(&mut self, position: Position) -> Result<AttrSet> {
        match self.input.peek() {
            b'a'..=b'z' | b'"' | b'#' => self.some_attributes(position),
            _ => Ok(AttrSet::EMPTY),
        }
    }

    fn some_attributes(&mut self, position: Position) -> Result<AttrSet> {
        let on_function = matches!(position, Position::Function | Position::Group);
        let first = self.cache.attributes.len();
        let mut groups = SmallVec::<[AttrSet; 2]>::new();
        let mut legacy = LegacyMemory::default();
        loop {
            let attribute = match self.input.peek() {
                b'#' if position == Position::Function && self.input.ahead(1).is_ascii_digit() => {
                    // As in LLVM, a group that is never defined is empty.
                    if groups.len() == limits::ATTRIBUTE_GROUPS as usize {
                        let span = self.input.token_span(self.input.offset());
                        return Err(Error::limit("the count of attribute groups", limits::ATTRIBUTE_GROUPS, span));
                    }
                    groups.extend(self.names.attribute_groups.get(&self.input.sigil_number()?).copied());
                    continue;
                }
                b'"' if self.input.at_string() => self.string_attribute()?,
                b'a'..=b'z' => {
                    let word = self.input.word();
                    if on_function && legacy.add(word) {
                        self.input.advance(word.len());
                        continue;
                    }
                    match AttrKind::from_name(word) {
                        // LLVM 23 can promise this of some bytes only. Then the promise is dropped.
                        Some(AttrKind::DeadOnReturn) if self.input.ahead(word.len()) == b'(' => {
                            self.input.advance(word.len());
                            self.input.parenthesized(|input| input.u64())?;
                            continue;
                        }
                        Some(kind) => self.attribute(kind, position)?,
                        None if self.respelled_attribute(word, position)? => continue,
                        None => break,
                    }
                }
                _ => break,
            };
            // A size of zero promises nothing, and LLVM does not keep it.
            if !matches!(attribute, Attribute::Int(AttrKind::VScaleRange | AttrKind::StackAlignment, 0)) {
                self.cache.attributes.push(attribute);
            }
        }
        self.cache.attributes.extend(legacy.attribute());
        let groups = groups.into_iter().reduce(|all, group| all.union(self.cx, group)).unwrap_or(AttrSet::EMPTY);
        if self.cache.attributes.len() == first {
            return Ok(groups);
        }
        let cache = &mut *self.cache;
        let listed = &cache.attributes[first..];
        let make = || AttrSet::new(self.cx, listed.iter().cloned());
        let set = cache.attribute_sets.get(listed, |set| set.as_slice(self.cx) == listed, make);
        cache.attributes.truncate(first);
        Ok(if groups.is_empty() { set } else { set.union(self.cx, groups) })
    }

    /// The list of `sets`: those of the function, of the result, and of each parameter.
    pub(super) fn attribute_list(&mut self, sets: &[AttrSet]) -> AttrList {
        let Some(last) = sets.iter().rposition(|set| !set.is_empty()) else { return AttrList::EMPTY };
        let sets = &sets[..=last];
        self.cache.attribute_lists.get(sets, |list| list.sets(self.cx) == sets, || AttrList::from_sets(self.cx, sets))
    }

    /// Reads `word` if it is how another version of LLVM spells an attribute.
    #[inline]
    fn respelled_attribute(&mut self, word: &[u8], position: Position) -> Result<bool> {
        let attribute = match (word, position) {
            (b"nocapture", Position::Parameter) => CaptureInfo::NONE.into(),
            (b"nooutline", Position::Function | Position::Group) => Attribute::string(self.cx, word, ""),
            (b"denormal_fpenv", Position::Function | Position::Group) => return self.denormal_modes().map(|()| true),
            _ => return Ok(false),
        };
        self.input.advance(word.len());
        self.cache.attributes.push(attribute);
        Ok(true)
    }

    /// Reads LLVM 23's `denormal_fpenv(output|input, float: output|input)`.
    fn denormal_modes(&mut self) -> Result<()> {
        const MODES: [(&str, &str); 4] = [
            ("ieee", "ieee"),
            ("preservesign", "preserve-sign"),
            ("positivezero", "positive-zero"),
            ("dynamic", "dynamic"),
        ];
        self.input.skip_token();
        self.list(b'(', b')', |parser| {
            let key = if parser.input.eat_bytes("float:") { "denormal-fp-math-f32" } else { "denormal-fp-math" };
            let output = parser.one_of(&MODES, "a mode such as `ieee`")?;
            let input = if parser.input.eat(b'|') { parser.one_of(&MODES, "a mode such as `ieee`")? } else { output };
            parser.cache.attributes.push(Attribute::string(parser.cx, key, format!("{output},{input}")));
            Ok(())
        })
    }

    fn string_attribute(&mut self) -> Result<Attribute> {
        let key = self.input.string()?;
        let value = if self.input.eat(b'=') { self.input.string()? } else { Default::default() };
        Ok(Attribute::String(self.symbol(&key), self.symbol(&value)))
    }

    /// Reads the attribute whose keyword is next.
    fn attribute(&mut self, kind: AttrKind, position: Position) -> Result<Attribute> {
        let (applies, place) = match position {
            Position::Parameter => (kind.applies_to_param(), "parameters"),
            Position::Result => (kind.applies_to_result(), "results"),
            _ => (kind.applies_to_function() || kind == AttrKind::Alignment, "functions"),
        };
        if !applies {
            return Err(self.input.invalid(format!("`{}` does not apply to {place}", kind.name())));
        }
        self.input.advance(kind.name().len());
        match kind.payload() {
            AttrPayload::Flag => return Ok(kind.into()),
            _ if matches!(kind, AttrKind::Alignment | AttrKind::StackAlignment) => {
                return Ok(Attribute::Int(kind, self.alignment_payload(kind, position)?));
            }
            _ if kind == AttrKind::UWTable && self.input.peek() != b'(' => return Ok(UnwindTable::Async.into()),
            _ => self.input.expect(b'(')?,
        }
        let attribute = self.attribute_payload(kind)?;
        self.input.expect(b')')?;
        Ok(attribute)
    }

    fn alignment_payload(&mut self, kind: AttrKind, position: Position) -> Result<u64> {
        if position == Position::Group {
            self.input.expect(b'=')?;
        } else if kind == AttrKind::StackAlignment || self.input.peek() == b'(' {
            self.input.expect(b'(')?;
            let align = self.alignment()?;
            self.input.expect(b')')?;
            return Ok(align.bytes());
        }
        Ok(self.alignment()?.bytes())
    }

    /// Reads the number that follows `align`.
    #[inline]
    pub(super) fn alignment(&mut self) -> Result<Align> {
        let start = self.input.offset();
        let bytes = self.input.u64()?;
        Align::from_bytes(bytes).ok_or_else(|| match bytes.is_power_of_two() {
            true => Error::limit("the alignment", limits::ALIGNMENT, self.input.span_from(start)),
            false => self.input.invalid_from(start, "an alignment must be a power of two"),
        })
    }

    /// Reads what stands between an attribute's parentheses.
    fn attribute_payload(&mut self, kind: AttrKind) -> Result<Attribute> {
        let start = self.input.offset();
        Ok(match kind {
            AttrKind::Dereferenceable | AttrKind::DereferenceableOrNull => match self.input.u64()? {
                0 => return Err(self.input.invalid_from(start, "the count of dereferenceable bytes cannot be zero")),
                bytes => Attribute::Int(kind, bytes),
            },
            AttrKind::AllocSize => {
                let size = self.input.u32()?;
                let count = self.input.eat(b',').then(|| self.input.u32()).transpose()?;
                if count == Some(size) {
                    return Err(self.input.invalid_from(start, "`allocsize` cannot name one parameter twice"));
                }
                AllocSize { size, count }.into()
            }
            AttrKind::VScaleRange => {
                let min = self.input.u32()?;
                let max = if self.input.eat(b',') { self.input.u32()? } else { min };
                VScaleRange { min, max: Some(max).filter(|&max| max != 0) }.into()
            }
            AttrKind::UWTable => {
                let names = [("sync", UnwindTable::Sync), ("async", UnwindTable::Async)];
                self.one_of(&names, "`sync` or `async`")?.into()
            }
            AttrKind::AllocKind => self.allocation_kind()?.into(),
            AttrKind::Memory => self.memory_effects()?.into(),
            AttrKind::Captures => self.captures()?.into(),
            AttrKind::NoFPClass => self.float_classes()?.into(),
            AttrKind::Range => self.range()?,
            AttrKind::Initializes => self.byte_ranges()?,
            _ => Attribute::Type(kind, self.ty()?),
        })
    }

    fn one_of<T: Copy>(&mut self, names: &[(&str, T)], what: &str) -> Result<T> {
        self.input
            .eat_word(|word| named(names, word))
            .ok_or_else(|| self.input.expected(what).suggesting(self.input.word(), names.iter().map(|&(name, _)| name)))
    }

    fn allocation_kind(&mut self) -> Result<AllocKind> {
        let start = self.input.offset();
        self.input.string()?.split(|&byte| byte == b',').try_fold(AllocKind::empty(), |kinds, word| {
            let unknown =
                || self.input.invalid_from(start, format!("`{}` is no kind of allocation", word.escape_ascii()));
            Ok(kinds | named(&AllocKind::NAMES, word).ok_or_else(unknown)?)
        })
    }

    fn memory_effects(&mut self) -> Result<MemoryEffects> {
        let mut effects = MemoryEffects::NONE;
        let mut seen_location = false;
        loop {
            let word = self.input.letters();
            // LLVM 23's `target_mem` is short for both of the target's locations.
            let is_named = |kind: &MemoryKind| {
                kind.name()
                    .map(str::as_bytes)
                    .is_some_and(|name| name == word || word == b"target_mem" && name.starts_with(word))
            };
            let locations = MemoryKind::ALL.into_iter().filter(is_named);
            let has_location = locations.clone().next().is_some();
            if has_location {
                self.input.advance(word.len());
                self.input.expect(b':')?;
            } else if seen_location {
                return Err(self.input.expected("a location such as `argmem:`"));
            }
            let accesses = ModRef::ALL.map(|access| (access.name(), access));
            let access = self.one_of(&accesses, "`none`, `read`, `write` or `readwrite`")?;
            let others = if has_location { effects } else { MemoryEffects::all(access) };
            effects = locations.fold(others, |effects, location| effects.with(location, access));
            seen_location |= has_location;
            if !self.input.eat(b',') {
                return Ok(effects);
            }
        }
    }

    fn captures(&mut self) -> Result<CaptureInfo> {
        // The components of the location being read, and of the other one once `ret:` has begun.
        let (mut current, mut other) = (None, None);
        loop {
            let start = self.input.offset();
            if self.input.letters() == b"ret" {
                self.input.advance(3);
                self.input.expect(b':')?;
                if other.replace(current.take().unwrap_or(CaptureComponents::NONE)).is_some() {
                    return Err(self.input.invalid_from(start, "`ret` is given twice"));
                }
            }
            let component = match self.input.eat_keyword("none") {
                true => CaptureComponents::NONE,
                false => self.one_of(&CaptureComponents::NAMES, "`none`, `address`, `provenance` or their like")?,
            };
            if current.is_some_and(|earlier: CaptureComponents| earlier.is_empty() || component.is_empty()) {
                return Err(self.input.invalid_from(start, "`none` cannot stand with another component"));
            }
            let all = current.unwrap_or(CaptureComponents::NONE) | component;
            current = Some(all);
            if !self.input.eat(b',') {
                return Ok(CaptureInfo { other: other.unwrap_or(all), result: all });
            }
        }
    }

    fn float_classes(&mut self) -> Result<FloatClasses> {
        if self.input.peek().is_ascii_digit() {
            let start = self.input.offset();
            let classes = u16::try_from(self.input.u64()?).ok().and_then(FloatClasses::from_bits);
            let error = || self.input.invalid_from(start, "this is no mask of floating-point classes");
            return classes.filter(|classes| !classes.is_empty()).ok_or_else(error);
        }
        let mut classes = FloatClasses::empty();
        while classes.is_empty() || self.input.peek() != b')' {
            classes |= self.one_of(&FloatClasses::NAMES, "a floating-point class such as `nan`")?;
        }
        Ok(classes)
    }

    fn range(&mut self) -> Result<Attribute> {
        let start = self.input.offset();
        let width = self.ty()?.int_width();
        let width = width.ok_or_else(|| self.input.invalid_from(start, "a range must have an integer type"))?;
        let lower = self.fitting_integer(width)?;
        self.input.expect(b',')?;
        let upper = self.fitting_integer(width)?;
        if lower == upper && !lower.is_zero() {
            return Err(self.input.invalid_from(start, "an empty range must be written with both limits 0"));
        }
        Ok(Attribute::range(lower, upper))
    }

    fn byte_ranges(&mut self) -> Result<Attribute> {
        let mut ranges: Vec<(i64, i64)> = Vec::new();
        while ranges.is_empty() || self.input.eat(b',') {
            let start = self.input.offset();
            let (lower, upper) = self.signed_pair()?;
            if lower >= upper || ranges.last().is_some_and(|last| lower <= last.1) {
                return Err(self.input.invalid_from(start, "the ranges must be ascending, apart and not empty"));
            }
            ranges.push((lower, upper));
        }
        Ok(Attribute::RangeList(ranges.into()))
    }

    /// Reads `(lower, upper)`.
    pub(super) fn signed_pair(&mut self) -> Result<(i64, i64)> {
        self.input.parenthesized(|input| {
            let lower = input.signed(64)?;
            input.expect(b',')?;
            Ok((lower, input.signed(64)?))
        })
    }

    /// Reads `attributes #0 = { ... }`.
    pub(super) fn attribute_group(&mut self) -> Result<(u32, AttrSet)> {
        let start = self.input.offset();
        self.input.expect_keyword("attributes")?;
        if self.input.peek() != b'#' {
            return Err(self.input.expected("the number of a group, such as `#0`"));
        }
        let number = self.input.sigil_number()?;
        self.input.expect(b'=')?;
        self.input.expect(b'{')?;
        let set = self.attributes(Position::Group)?;
        if !self.input.eat(b'}') {
            return Err(self
                .input
                .expected("an attribute or `}`")
                .suggesting(self.input.word(), Self::attribute_words()));
        }
        if set.is_empty() {
            return Err(self.input.invalid_from(start, "this group has no attributes"));
        }
        Ok((number, set))
    }
}
