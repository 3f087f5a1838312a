//! The outside of a file: wrapper, magic number, producer, string table, and where the module's blocks lie.

use std::ops::RangeInclusive;

use crate::bitstream::{BLOCK_INFO, Entry, Record, Span, Stream};
use crate::codes::{MAGIC, WRAPPER_MAGIC, block, record};
use crate::error::{Fault, OrFault, Result, ensure, fail};

const SUPPORTED_VERSIONS: RangeInclusive<u32> = 15..=22;
const TRUNCATED: &str = "the file is truncated";

/// Whether `bytes` start with the magic number of LLVM bitcode or of Darwin's wrapper. Four bytes are enough.
pub fn is_bitcode(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC) || bytes.starts_with(&WRAPPER_MAGIC)
}

pub(super) struct Outline<'a> {
    pub stream: Stream<'a>,
    pub module: Span,
    pub strings: Vec<u8>,
    blocks: Vec<Span>,
}

/// The bitstream of a file. If the wrapper promises more than there is, what there is may still name its producer.
fn unwrap(bytes: &[u8]) -> Result<Stream<'_>> {
    let word = |index: usize| bytes.as_chunks().0.get(index).map(|&word| u32::from_le_bytes(word) as usize);
    let (offset, inner) = if bytes.starts_with(&WRAPPER_MAGIC) {
        let inner = |(offset, size): (usize, usize)| {
            let rest = bytes.get(offset..)?;
            Some((offset, rest.get(..size).unwrap_or(rest)))
        };
        word(2).zip(word(3)).and_then(inner).ok_or_else(|| Fault::new(TRUNCATED).at(bytes.len() as u64 * 8))?
    } else {
        (0, bytes)
    };
    let stream = Stream::new(inner, offset as u64 * 8);
    if inner.starts_with(&MAGIC) { Ok(stream) } else { Err(Fault::new("not LLVM bitcode").at(stream.locate(0))) }
}

fn read_identification(stream: &Stream, span: Span, producer: &mut Option<String>) -> Result {
    stream.each_record(span, |entry| match entry.code {
        record::PRODUCER => {
            let name = producer.insert(String::from_utf8_lossy(&entry.fields().bytes()).into_owned());
            let major = name.strip_prefix("LLVM").and_then(|version| version.split('.').next()?.parse().ok());
            match major.filter(|major| !SUPPORTED_VERSIONS.contains(major)) {
                Some(major) => {
                    let (first, last) = SUPPORTED_VERSIONS.into_inner();
                    fail(format!("unsupported version: this is bitcode of LLVM {major}, not of {first} to {last}"))
                }
                None => Ok(()),
            }
        }
        record::EPOCH => ensure(entry.fields == [0], "unsupported version: the epoch of the bitcode is not 0"),
        _ => Ok(()),
    })
}

impl<'a> Outline<'a> {
    /// Sets `producer` as soon as it is known.
    pub(super) fn of(bytes: &'a [u8], producer: &mut Option<String>) -> Result<Self> {
        let mut stream = unwrap(bytes)?;
        let at_end = |message| Fault::new(message).at(stream.locate(stream.bit_length()));
        let (mut position, mut module, mut strings) = (MAGIC.len() as u64 * 8, None, None);
        // Archivers may leave a few bytes after the last block, and the wrapper is padded with zeros.
        while position + 64 < stream.bit_length() {
            let mut top = stream.top_level(position);
            let span = match top.next(&mut Record::default()) {
                Ok(Entry::Block(span)) => span,
                _ if strings.is_some() => break,
                _ => return Err(Fault::new("expected a block").at(top.location())),
            };
            position = span.end;
            match span.id {
                _ if span.end > stream.bit_length() => return Err(at_end(TRUNCATED)),
                block::IDENTIFICATION => read_identification(&stream, span, producer)?,
                block::MODULE if module.is_some() => {
                    return Err(Fault::new("the file holds more than one module").at(top.location()));
                }
                block::MODULE => module = Some(span),
                block::STRING_TABLE => stream.each_record(span, |entry| {
                    strings = Some(entry.blob.to_vec());
                    Ok(())
                })?,
                _ => {}
            }
        }
        let module = module.ok_or_else(|| at_end("the file is truncated before its module"))?;
        let strings = strings.ok_or_else(|| at_end("the file is truncated before its string table"))?;

        let (mut blocks, mut contents, mut entry) = (Vec::new(), stream.open(module), Record::default());
        loop {
            match contents.next(&mut entry)? {
                Entry::Block(span) => blocks.push(span),
                Entry::Record => {}
                Entry::End => break,
            }
        }
        if let Some(&span) = blocks.iter().find(|span| span.id == BLOCK_INFO) {
            stream.read_block_info(span)?;
        }
        Ok(Self { stream, module, strings, blocks })
    }

    /// The module's blocks with the number `id`.
    pub(super) fn all(&self, id: u32) -> impl Iterator<Item = Span> {
        self.blocks.iter().copied().filter(move |span| span.id == id)
    }

    pub(super) fn only(&self, id: u32) -> Result<Option<Span>> {
        let mut spans = self.all(id);
        match (spans.next(), spans.next()) {
            (_, Some(second)) => Err(Fault::new("a block is repeated").at(self.stream.locate(second.start))),
            (first, None) => Ok(first),
        }
    }

    /// The offset in the file of the end of the module.
    pub(super) fn end(&self) -> u64 {
        self.stream.locate(self.module.end)
    }

    /// A slice of the string table.
    pub(super) fn string(&self, offset: u64, size: u64) -> Result<&[u8]> {
        let slice = || self.strings.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(size).ok()?);
        slice().or_fault("a name lies outside the string table")
    }
}
