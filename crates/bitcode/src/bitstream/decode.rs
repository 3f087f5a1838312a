//! Reading blocks and records. Every count is held against the bits that are left before anything is allocated.

use super::{
    CHAR6, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding, FIRST_ABBREVIATION, SET_BLOCK_ID, UNABBREVIATED,
};
use crate::error::{OrFault, Result, ensure, fail};

/// Literal fields take no room in a record, so this bounds the work that a few bits can ask for. LLVM uses under 40.
const MAX_ABBREVIATION_FIELDS: u64 = 128;
/// Abbreviations for blocks with higher numbers are of no use: no such block is opened.
const KNOWN_BLOCKS: usize = 32;
const TRUNCATED: &str = "the data ends too soon";

/// A position in a string of bits. Past the end it reads zeros, which spares a check on every field.
#[derive(Clone, Copy)]
pub(crate) struct Bits<'a> {
    bytes: &'a [u8],
    position: u64,
}

impl<'a> Bits<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }

    /// At least the next 57 bits.
    #[inline(always)]
    fn peek(&self) -> u64 {
        #[cold]
        fn padded(bytes: &[u8], at: usize) -> u64 {
            bytes.get(at..).unwrap_or_default().iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
        }
        let at = (self.position / 8) as usize;
        let word = match self.bytes.get(at..at + 8) {
            Some(word) => u64::from_le_bytes(word.try_into().expect("eight bytes")),
            None => padded(self.bytes, at),
        };
        word >> (self.position % 8)
    }

    #[inline(always)]
    fn fixed(&mut self, width: u32) -> u64 {
        let value = self.peek() & ((1 << width) - 1);
        self.position += u64::from(width);
        value
    }

    /// Bits beyond the 64th are dropped.
    #[inline(always)]
    pub(crate) fn vbr(&mut self, width: u32) -> u64 {
        let more = 1 << (width - 1);
        let mut chunk = self.fixed(width);
        let (mut value, mut shift) = (chunk & (more - 1), 0u32);
        while chunk & more != 0 {
            chunk = self.fixed(width);
            shift = shift.saturating_add(width - 1);
            value |= (chunk & (more - 1)).unbounded_shl(shift);
        }
        value
    }

    fn align(&mut self) {
        self.position = self.position.next_multiple_of(32);
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: Encoding) -> u64 {
        match encoding {
            Encoding::Literal(value) => value,
            Encoding::Fixed(width) => self.fixed(width),
            Encoding::Vbr(width) => self.vbr(width),
            _ => CHAR6[self.fixed(6) as usize].into(),
        }
    }
}

/// A checked abbreviation. Its first scalar is the record's code.
struct Layout {
    scalars: Box<[Encoding]>,
    /// The encoding of the elements of a closing array, or a closing blob.
    tail: Option<Encoding>,
}

/// Where the contents of a block lie.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub id: u32,
    width: u32,
    /// In bits.
    pub start: u64,
    /// In bits. It may lie past the end of a truncated file.
    pub end: u64,
}

/// What comes next in a block.
pub(crate) enum Entry {
    Record,
    /// A nested block, which has been stepped over.
    Block(Span),
    End,
}

/// One record; a buffer to read many into.
#[derive(Default)]
pub(crate) struct Record<'a> {
    pub code: u32,
    pub fields: Vec<u64>,
    pub blob: &'a [u8],
}

impl Record<'_> {
    #[inline]
    pub(crate) fn fields(&self) -> Fields<'_> {
        Fields(&self.fields)
    }
}

/// The fields of a record that are yet to be read.
#[derive(Clone, Copy)]
pub(crate) struct Fields<'a>(pub &'a [u64]);

impl<'a> Fields<'a> {
    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub(crate) fn optional(&mut self) -> Option<u64> {
        self.0.split_off_first().copied()
    }

    /// A field that older writers left out.
    #[inline]
    pub(crate) fn or_zero(&mut self) -> u64 {
        self.optional().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn next(&mut self) -> Result<u64> {
        self.optional().or_fault("a record has too few fields")
    }

    #[inline]
    pub(crate) fn take(&mut self, count: u64) -> Result<Fields<'a>> {
        let taken = usize::try_from(count).ok().and_then(|count| self.0.split_off(..count));
        taken.map(Fields).or_fault("a record has too few fields")
    }

    /// The remaining fields as the bytes of a string.
    pub(crate) fn bytes(self) -> Vec<u8> {
        self.0.iter().map(|&field| field as u8).collect()
    }
}

/// A whole file, with the abbreviations that its block-info block defines.
pub(crate) struct Stream<'a> {
    bytes: &'a [u8],
    /// The bits of the file that come before `bytes`.
    offset: u64,
    shared: [Vec<Layout>; KNOWN_BLOCKS],
}

impl<'a> Stream<'a> {
    pub(crate) fn new(bytes: &'a [u8], offset: u64) -> Self {
        Self { bytes, offset, shared: Default::default() }
    }

    pub(crate) fn bit_length(&self) -> u64 {
        self.bytes.len() as u64 * 8
    }

    /// The offset in the file of a position in the stream.
    pub(crate) fn locate(&self, position: u64) -> u64 {
        self.offset + position
    }

    /// The outermost blocks, from bit `start`.
    pub(crate) fn top_level(&self, start: u64) -> Block<'_> {
        self.open(Span { id: u32::MAX, width: 2, start, end: u64::MAX })
    }

    pub(crate) fn open(&self, span: Span) -> Block<'_> {
        Block {
            bits: Bits { bytes: self.bytes, position: span.start },
            width: span.width,
            end: span.end.min(self.bit_length()),
            stated_end: span.end,
            entry_start: span.start,
            offset: self.offset,
            shared: self.shared.get(span.id as usize).map_or(&[], Vec::as_slice),
            own: Vec::new(),
            lends_abbreviations: false,
        }
    }

    /// Visits the records of a block, and none of its nested blocks.
    pub(crate) fn each_record<'s>(&'s self, span: Span, mut visit: impl FnMut(&Record<'s>) -> Result) -> Result {
        let (mut block, mut record) = (self.open(span), Record::default());
        loop {
            match block.next(&mut record)? {
                Entry::Record => visit(&record).map_err(|fault| fault.at(block.location()))?,
                Entry::Block(_) => {}
                Entry::End => return Ok(()),
            }
        }
    }

    /// Takes in the abbreviations of a block-info block.
    pub(crate) fn read_block_info(&mut self, span: Span) -> Result {
        let mut shared: [Vec<Layout>; KNOWN_BLOCKS] = Default::default();
        let (mut block, mut record, mut target) = (self.open(span), Record::default(), None);
        block.lends_abbreviations = true;
        loop {
            let entry = block.next(&mut record)?;
            let defined = block.own.drain(..);
            if let Some(layouts) = target.and_then(|id: u64| shared.get_mut(usize::try_from(id).ok()?)) {
                layouts.extend(defined);
            }
            match entry {
                Entry::Record if record.code == SET_BLOCK_ID => target = record.fields.first().copied(),
                Entry::End => break,
                _ => {}
            }
        }
        self.shared = shared;
        Ok(())
    }
}

/// An open block.
pub(crate) struct Block<'a> {
    bits: Bits<'a>,
    width: u32,
    end: u64,
    stated_end: u64,
    entry_start: u64,
    offset: u64,
    shared: &'a [Layout],
    own: Vec<Layout>,
    lends_abbreviations: bool,
}

impl<'a> Block<'a> {
    /// The offset in the file of the latest entry.
    pub(crate) fn location(&self) -> u64 {
        self.offset + self.entry_start.min(self.end)
    }

    /// How many bits are left.
    pub(crate) fn remaining(&self) -> u64 {
        self.end.saturating_sub(self.bits.position)
    }

    /// Steps back before the latest entry.
    pub(crate) fn unread(&mut self) {
        self.bits.position = self.entry_start;
    }

    /// Reads the next entry; a record goes into `record`.
    #[inline]
    pub(crate) fn next(&mut self, record: &mut Record<'a>) -> Result<Entry> {
        self.read_entry(record).map_err(|fault| fault.at(self.location()))
    }

    #[inline(always)]
    fn read_entry(&mut self, record: &mut Record<'a>) -> Result<Entry> {
        loop {
            self.entry_start = self.bits.position;
            let id = self.bits.fixed(self.width);
            ensure(self.bits.position <= self.end, TRUNCATED)?;
            match id {
                END_BLOCK => {
                    self.bits.align();
                    ensure(self.bits.position <= self.end, TRUNCATED)?;
                    ensure(self.bits.position == self.stated_end, "a block ends before its stated length")?;
                    return Ok(Entry::End);
                }
                ENTER_BLOCK => return self.skip_block().map(Entry::Block),
                DEFINE_ABBREVIATION => self.define_abbreviation()?,
                _ => return self.read_record(id, record).map(|()| Entry::Record),
            }
        }
    }

    #[inline(always)]
    fn read_record(&mut self, id: u64, record: &mut Record<'a>) -> Result {
        let mut bits = self.bits;
        record.fields.clear();
        record.blob = &[];
        let (code, tail) = if id == UNABBREVIATED {
            (bits.vbr(6), Some(Encoding::Vbr(6)))
        } else {
            let index = (id - FIRST_ABBREVIATION) as usize;
            let own = || self.own.get(index - self.shared.len()).filter(|_| !self.lends_abbreviations);
            let layout = self.shared.get(index).or_else(own).or_fault("a record has an undefined abbreviation")?;
            let code = bits.scalar(layout.scalars[0]);
            for &encoding in &layout.scalars[1..] {
                record.fields.push(bits.scalar(encoding));
            }
            (code, layout.tail)
        };
        if let Some(encoding) = tail {
            let count = bits.vbr(6);
            let fits = |bits: &Bits, width: u32| {
                ensure(count.saturating_mul(width.into()) <= self.end.saturating_sub(bits.position), TRUNCATED)
            };
            match encoding {
                Encoding::Vbr(6) => {
                    fits(&bits, 6)?;
                    for _ in 0..count {
                        record.fields.push(bits.vbr(6));
                    }
                }
                Encoding::Blob => {
                    bits.align();
                    fits(&bits, 8)?;
                    let start = (bits.position / 8) as usize;
                    record.blob = bits.bytes.get(start..start + count as usize).or_fault(TRUNCATED)?;
                    bits.position += count * 8;
                    bits.align();
                }
                _ => {
                    fits(&bits, if let Encoding::Fixed(width) | Encoding::Vbr(width) = encoding { width } else { 6 })?;
                    for _ in 0..count {
                        record.fields.push(bits.scalar(encoding));
                    }
                }
            }
        }
        record.code = u32::try_from(code).unwrap_or(u32::MAX);
        self.bits.position = bits.position;
        ensure(bits.position <= self.end, TRUNCATED)
    }

    fn skip_block(&mut self) -> Result<Span> {
        let (id, width) = (self.bits.vbr(8), self.bits.vbr(4));
        self.bits.align();
        let words = self.bits.fixed(32);
        let (start, end) = (self.bits.position, self.bits.position + words * 32);
        ensure(start <= self.end, TRUNCATED)?;
        ensure(end <= self.stated_end, "a block is longer than the one around it")?;
        ensure((2..=32).contains(&width), "a block has an invalid width of abbreviation numbers")?;
        self.bits.position = end;
        Ok(Span { id: u32::try_from(id).unwrap_or(u32::MAX), width: width as u32, start, end })
    }

    fn read_encoding(&mut self) -> Result<Encoding> {
        if self.bits.fixed(1) == 1 {
            return Ok(Encoding::Literal(self.bits.vbr(8)));
        }
        Ok(match self.bits.fixed(3) {
            kind @ (1 | 2) => match (kind, self.bits.vbr(5)) {
                (_, 0) => Encoding::Literal(0),
                (1, width @ 1..=32) => Encoding::Fixed(width as u32),
                (_, width @ 2..=32) => Encoding::Vbr(width as u32),
                _ => return fail("an abbreviation has a field of invalid width"),
            },
            3 => Encoding::Array,
            4 => Encoding::Char6,
            5 => Encoding::Blob,
            _ => return fail("an abbreviation has an unknown encoding"),
        })
    }

    fn define_abbreviation(&mut self) -> Result {
        let count = self.bits.vbr(5);
        ensure(count <= MAX_ABBREVIATION_FIELDS, "an abbreviation has more than 128 fields")?;
        let encodings = (0..count).map(|_| self.read_encoding()).collect::<Result<Vec<_>>>()?;
        let (scalars, tail) = match *encodings.as_slice() {
            [
                ref scalars @ ..,
                Encoding::Array,
                element @ (Encoding::Fixed(_) | Encoding::Vbr(_) | Encoding::Char6),
            ] => (scalars, Some(element)),
            [ref scalars @ .., Encoding::Blob] => (scalars, Some(Encoding::Blob)),
            ref scalars => (scalars, None),
        };
        let plain = !scalars.iter().any(|encoding| matches!(encoding, Encoding::Array | Encoding::Blob));
        ensure(plain && !scalars.is_empty(), "an abbreviation has a misplaced array or blob")?;
        self.own.push(Layout { scalars: scalars.into(), tail });
        Ok(())
    }
}
