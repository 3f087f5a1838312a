//! LLVM's container format: nested blocks of records of integers, packed by abbreviations.
//!
//! A block states its length and starts on a word boundary. So a block can be stepped over and handed to another
//! thread as a [`Span`], and blocks that were encoded apart can be joined by copying bytes.

mod decode;
mod encode;
#[cfg(any(test, feature = "fuzzing"))]
mod mutate;

pub(crate) use decode::{Bits, Block, Entry, Fields, Record, Span, Stream};
pub(crate) use encode::{Abbreviation, Encoder};
#[cfg(any(test, feature = "fuzzing"))]
pub use mutate::mutate;

const END_BLOCK: u64 = 0;
const ENTER_BLOCK: u64 = 1;
const DEFINE_ABBREVIATION: u64 = 2;
const UNABBREVIATED: u64 = 3;
const FIRST_ABBREVIATION: u64 = 4;

/// The block that defines abbreviations for other blocks.
pub(crate) const BLOCK_INFO: u32 = 0;
const SET_BLOCK_ID: u32 = 1;

const CHAR6: &[u8; 64] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._";

/// How an abbreviation stores one field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// Not at all: the field has this value.
    Literal(u64),
    /// In this many bits.
    Fixed(u32),
    /// In chunks of this many bits, the top one of which says that another follows.
    Vbr(u32),
    /// As a position in [`CHAR6`].
    Char6,
    /// All remaining fields, after their count, in the encoding that follows.
    Array,
    /// Bytes, after their count, between word boundaries.
    Blob,
}

/// Moves the sign to the lowest bit, so that small negative numbers stay short.
#[inline]
pub(crate) fn encode_signed(value: i64) -> u64 {
    value.unsigned_abs() << 1 | u64::from(value < 0)
}

/// Undoes [`encode_signed`]. Negative zero stands for the least number.
#[inline]
pub(crate) fn decode_signed(field: u64) -> i64 {
    match field {
        1 => i64::MIN,
        _ if field & 1 == 1 => -((field >> 1) as i64),
        _ => (field >> 1) as i64,
    }
}

#[cfg(test)]
mod tests {
    use super::Encoding::*;
    use super::*;

    #[test]
    fn records_survive_whether_or_not_an_abbreviation_fits() {
        let abbreviations = [
            Abbreviation::new(7, &[Fixed(3), Vbr(6), Array, Char6]),
            Abbreviation::new(7, &[Literal(9), Array, Fixed(8)]),
        ];
        let records: [&[u64]; 5] = [&[5, u64::MAX, 97, 95], &[9, 255, 0], &[9, 256], &[], &[1 << 40, 31, 32]];
        let mut encoder = Encoder::default();
        encoder.enter(20, &[], &abbreviations);
        records.iter().for_each(|fields| encoder.record(7, fields));
        encoder.leave();
        let bytes = encoder.into_bytes();

        let stream = Stream::new(&bytes, 0);
        let (mut record, mut seen) = (Record::default(), Vec::new());
        let Entry::Block(span) = stream.top_level(0).next(&mut record).unwrap() else { panic!("no block") };
        let keep = |record: &Record| {
            seen.push(record.fields.clone());
            Ok(())
        };
        stream.each_record(span, keep).unwrap();
        assert_eq!(seen, records);
    }

    #[test]
    fn signed_numbers_survive() {
        for value in [0, 1, -1, i64::MAX, i64::MIN, i64::MIN + 1] {
            assert_eq!(decode_signed(encode_signed(value)), value);
        }
    }
}
