//! Writing blocks and records. A record takes the first abbreviation that fits it, so callers never pick one.

use super::{
    BLOCK_INFO, CHAR6, DEFINE_ABBREVIATION, END_BLOCK, ENTER_BLOCK, Encoding, FIRST_ABBREVIATION, SET_BLOCK_ID,
    UNABBREVIATED,
};

const NO_CHAR6: u8 = 64;
const CHAR6_OF: [u8; 256] = {
    let (mut table, mut index) = ([NO_CHAR6; 256], 0);
    while index < CHAR6.len() {
        table[CHAR6[index] as usize] = index as u8;
        index += 1;
    }
    table
};

impl Encoding {
    #[inline(always)]
    fn holds(self, value: u64) -> bool {
        match self {
            Encoding::Literal(literal) => value == literal,
            Encoding::Fixed(width) => value >> width == 0,
            Encoding::Char6 => value < 256 && CHAR6_OF[value as usize] != NO_CHAR6,
            _ => true,
        }
    }
}

/// A packed layout for records of one code.
#[derive(Clone, Debug)]
pub(crate) struct Abbreviation {
    code: u32,
    scalars: Box<[Encoding]>,
    /// The encoding of the elements of a closing array, or a closing blob.
    tail: Option<Encoding>,
}

impl Abbreviation {
    pub(crate) fn new(code: u32, encodings: &[Encoding]) -> Self {
        let (scalars, tail) = match *encodings {
            [ref scalars @ .., Encoding::Array, element] => (scalars, Some(element)),
            [ref scalars @ .., Encoding::Blob] => (scalars, Some(Encoding::Blob)),
            _ => (encodings, None),
        };
        Self { code, scalars: scalars.into(), tail }
    }

    #[inline(always)]
    fn fits(&self, fields: &[u64]) -> bool {
        let Some((scalars, rest)) = fields.split_at_checked(self.scalars.len()) else { return false };
        let rest_fits = match self.tail {
            None | Some(Encoding::Blob) => rest.is_empty(),
            Some(Encoding::Vbr(_)) => true,
            Some(element) => rest.iter().all(|&field| element.holds(field)),
        };
        rest_fits && self.scalars.iter().zip(scalars).all(|(encoding, &field)| encoding.holds(field))
    }
}

#[derive(Clone, Copy)]
struct Scope<'a> {
    width: u32,
    abbreviations: &'a [Abbreviation],
    /// The byte at which the block's contents start.
    start: usize,
}

/// A bitstream that is being written.
pub(crate) struct Encoder<'a> {
    bytes: Vec<u8>,
    pending: u64,
    /// How many bits of `pending` are in use: fewer than 32.
    filled: u32,
    scope: Scope<'a>,
    outer: Vec<Scope<'a>>,
}

impl Default for Encoder<'_> {
    fn default() -> Self {
        let scope = Scope { width: 2, abbreviations: &[], start: 0 };
        Self { bytes: Vec::new(), pending: 0, filled: 0, scope, outer: Vec::new() }
    }
}

fn width_for(abbreviations: &[Abbreviation]) -> u32 {
    (FIRST_ABBREVIATION + abbreviations.len() as u64).next_power_of_two().ilog2()
}

impl<'a> Encoder<'a> {
    /// An encoder for the contents of one block, to be handed to [`Encoder::append_block`].
    pub(crate) fn detached(shared: &'a [Abbreviation]) -> Self {
        Self { scope: Scope { width: width_for(shared), abbreviations: shared, start: 0 }, ..Self::default() }
    }

    /// Ends a [`detached`](Self::detached) block.
    pub(crate) fn into_block(mut self) -> Vec<u8> {
        self.fixed(END_BLOCK, self.scope.width);
        self.into_bytes()
    }

    pub(crate) fn into_bytes(mut self) -> Vec<u8> {
        self.align();
        self.bytes
    }

    #[inline(always)]
    pub(crate) fn fixed(&mut self, value: u64, width: u32) {
        self.pending |= value << self.filled;
        self.filled += width;
        if self.filled >= 32 {
            self.bytes.extend_from_slice(&(self.pending as u32).to_le_bytes());
            self.pending >>= 32;
            self.filled -= 32;
        }
    }

    #[inline(always)]
    pub(crate) fn vbr(&mut self, mut value: u64, width: u32) {
        let more = 1 << (width - 1);
        while value >= more {
            self.fixed(value & (more - 1) | more, width);
            value >>= width - 1;
        }
        self.fixed(value, width);
    }

    fn align(&mut self) {
        self.fixed(0, (32 - self.filled) % 32);
    }

    #[inline(always)]
    fn scalar(&mut self, encoding: Encoding, value: u64) {
        match encoding {
            Encoding::Fixed(width) => self.fixed(value, width),
            Encoding::Vbr(width) => self.vbr(value, width),
            Encoding::Char6 => self.fixed(CHAR6_OF[value as u8 as usize].into(), 6),
            _ => {}
        }
    }

    fn header(&mut self, id: u32, width: u32, words: usize) {
        self.fixed(ENTER_BLOCK, self.scope.width);
        self.vbr(id.into(), 8);
        self.vbr(width.into(), 4);
        self.align();
        self.fixed(words as u32 as u64, 32);
    }

    /// Opens a block that uses the abbreviations which [`Encoder::block_info`] gave it, or else defines its `own`.
    pub(crate) fn enter(&mut self, id: u32, shared: &'a [Abbreviation], own: &'a [Abbreviation]) {
        debug_assert!(shared.is_empty() || own.is_empty());
        let abbreviations = if own.is_empty() { shared } else { own };
        let width = width_for(abbreviations);
        self.header(id, width, 0);
        self.outer.push(std::mem::replace(&mut self.scope, Scope { width, abbreviations, start: self.bytes.len() }));
        own.iter().for_each(|abbreviation| self.define(abbreviation));
    }

    pub(crate) fn leave(&mut self) {
        self.fixed(END_BLOCK, self.scope.width);
        self.align();
        let start = self.scope.start;
        let words = ((self.bytes.len() - start) / 4) as u32;
        self.bytes[start - 4..start].copy_from_slice(&words.to_le_bytes());
        self.scope = self.outer.pop().expect("a block is open");
    }

    /// Adds a block that was written [`detached`](Self::detached) with the same `shared` abbreviations.
    pub(crate) fn append_block(&mut self, id: u32, shared: &[Abbreviation], contents: &[u8]) {
        self.header(id, width_for(shared), contents.len() / 4);
        self.bytes.extend_from_slice(contents);
    }

    /// Adds the records of `other`, which was [`detached`](Self::detached) with the abbreviations of the open block.
    /// They must have no blobs, since they move to another bit of the word.
    pub(crate) fn append_records(&mut self, other: &Encoder) {
        self.reserve(other.bytes.len());
        other.bytes.as_chunks().0.iter().for_each(|&word| self.fixed(u32::from_le_bytes(word).into(), 32));
        self.fixed(other.pending, other.filled);
    }

    pub(crate) fn reserve(&mut self, bytes: usize) {
        self.bytes.reserve(bytes);
    }

    /// Defines abbreviations for all later blocks of the given numbers.
    pub(crate) fn block_info(&mut self, blocks: &[(u32, &[Abbreviation])]) {
        self.enter(BLOCK_INFO, &[], &[]);
        for &(id, abbreviations) in blocks {
            self.record(SET_BLOCK_ID, &[id.into()]);
            abbreviations.iter().for_each(|abbreviation| self.define(abbreviation));
        }
        self.leave();
    }

    fn define(&mut self, abbreviation: &Abbreviation) {
        let mut encodings = vec![Encoding::Literal(abbreviation.code.into())];
        encodings.extend(&abbreviation.scalars);
        encodings.extend(abbreviation.tail.filter(|&tail| tail != Encoding::Blob).map(|_| Encoding::Array));
        encodings.extend(abbreviation.tail);
        self.fixed(DEFINE_ABBREVIATION, self.scope.width);
        self.vbr(encodings.len() as u64, 5);
        for encoding in encodings {
            let (kind, width) = match encoding {
                Encoding::Literal(value) => {
                    self.fixed(1, 1);
                    self.vbr(value, 8);
                    continue;
                }
                Encoding::Fixed(width) => (1, Some(width)),
                Encoding::Vbr(width) => (2, Some(width)),
                Encoding::Array => (3, None),
                Encoding::Char6 => (4, None),
                Encoding::Blob => (5, None),
            };
            self.fixed(kind << 1, 4);
            if let Some(width) = width {
                self.vbr(width.into(), 5);
            }
        }
    }

    pub(crate) fn record(&mut self, code: u32, fields: &[u64]) {
        let mut abbreviations = self.scope.abbreviations.iter().zip(FIRST_ABBREVIATION..);
        let (element, rest) = match abbreviations.find(|(each, _)| each.code == code && each.fits(fields)) {
            Some((abbreviation, id)) => {
                self.fixed(id, self.scope.width);
                abbreviation.scalars.iter().zip(fields).for_each(|(&encoding, &field)| self.scalar(encoding, field));
                let Some(element) = abbreviation.tail.filter(|&tail| tail != Encoding::Blob) else { return };
                (element, &fields[abbreviation.scalars.len()..])
            }
            None => {
                self.fixed(UNABBREVIATED, self.scope.width);
                self.vbr(code.into(), 6);
                (Encoding::Vbr(6), fields)
            }
        };
        self.vbr(rest.len() as u64, 6);
        rest.iter().for_each(|&field| self.scalar(element, field));
    }

    /// A record whose last fields are the bytes of `text`.
    pub(crate) fn text_record(&mut self, code: u32, head: &[u64], text: &[u8]) {
        let mut fields = smallvec::SmallVec::<[u64; 64]>::from_slice(head);
        fields.extend(text.iter().map(|&byte| u64::from(byte)));
        self.record(code, &fields);
    }

    /// A record with a blob. The block must have an abbreviation for it.
    pub(crate) fn blob_record(&mut self, code: u32, fields: &[u64], blob: &[u8]) {
        self.record(code, fields);
        self.vbr(blob.len() as u64, 6);
        self.align();
        self.bytes.extend_from_slice(blob);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
    }
}
