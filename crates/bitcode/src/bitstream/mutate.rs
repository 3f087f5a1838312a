//! Damage that leaves a file's framing intact, for tests and fuzzing. A flipped bit seldom gets past the container.

use super::Encoding::{Blob, Vbr};
use super::{Abbreviation, BLOCK_INFO, Encoder, Entry, Record, Span, Stream};
use crate::codes::{MAGIC, block, metadata, record};
use crate::error::{Result, ensure};

const EDGES: [u64; 10] = [0, 1, 2, 31, 255, 1 << 16, 1 << 23, 1 << 31, u32::MAX as u64, u64::MAX];
const MAX_DEPTH: u32 = 4;

#[derive(Clone)]
enum Item {
    Enter(u32),
    Leave,
    Record(u32, Vec<u64>),
    WithBlob(u32, Vec<u64>, Vec<u8>),
}

fn flatten(stream: &mut Stream, span: Span, depth: u32, items: &mut Vec<Item>) -> Result {
    ensure(depth < MAX_DEPTH, "too deep")?;
    let (mut block, mut record, mut entries) = (stream.open(span), Record::default(), Vec::new());
    loop {
        let has_blob = |code| {
            [(block::METADATA, metadata::STRINGS), (block::STRING_TABLE, record::STRING_TABLE)]
                .contains(&(span.id, code))
        };
        entries.push(match block.next(&mut record)? {
            Entry::Record if has_blob(record.code) => {
                Ok(Item::WithBlob(record.code, record.fields.clone(), record.blob.into()))
            }
            Entry::Record => Ok(Item::Record(record.code, record.fields.clone())),
            Entry::Block(inner) => Err(inner),
            Entry::End => break,
        });
    }
    items.push(Item::Enter(span.id));
    for entry in entries {
        match entry {
            Ok(item) => items.push(item),
            Err(inner) if inner.id == BLOCK_INFO => stream.read_block_info(inner)?,
            Err(inner) => flatten(stream, inner, depth + 1, items)?,
        }
    }
    items.push(Item::Leave);
    Ok(())
}

fn encode(items: &[Item]) -> Vec<u8> {
    let strings = [Abbreviation::new(metadata::STRINGS, &[Vbr(6), Vbr(6), Blob])];
    let table = [Abbreviation::new(record::STRING_TABLE, &[Blob])];
    let mut out = Encoder::default();
    MAGIC.iter().for_each(|&byte| out.fixed(byte.into(), 8));
    for item in items {
        match item {
            Item::Enter(block::METADATA) => out.enter(block::METADATA, &[], &strings),
            Item::Enter(block::STRING_TABLE) => out.enter(block::STRING_TABLE, &[], &table),
            Item::Enter(id) => out.enter(*id, &[], &[]),
            Item::Leave => out.leave(),
            Item::Record(code, fields) => out.record(*code, fields),
            Item::WithBlob(code, fields, blob) => out.blob_record(*code, fields, blob),
        }
    }
    out.into_bytes()
}

/// `file` with one record changed, dropped or repeated; `None` if it has no intact framing to keep.
/// `below` gives a random number under its argument.
#[doc(hidden)]
pub fn mutate(file: &[u8], mut below: impl FnMut(usize) -> usize) -> Option<Vec<u8>> {
    let (mut stream, mut position, mut items) = (Stream::new(file, 0), MAGIC.len() as u64 * 8, Vec::new());
    while let Ok(Entry::Block(span)) = { stream.top_level(position).next(&mut Record::default()) } {
        flatten(&mut stream, span, 0, &mut items).ok()?;
        position = span.end;
    }
    let records: Vec<usize> = (0..items.len()).filter(|&at| matches!(items[at], Item::Record(..))).collect();
    let [at, other] = [(); 2].map(|()| records.get(below(records.len().max(1))).copied());
    let (at, other) = (at?, other?);
    let copy = items[at].clone();
    let Item::Record(code, fields) = &mut items[at] else { return None };
    let field = below(fields.len().max(1));
    match (below(12), fields.get_mut(field)) {
        (0, _) => drop(items.remove(at)),
        (1, _) => items.insert(at, copy),
        (2, _) => items.insert(other, copy),
        (3, _) => *code = below(68) as u32,
        (4, _) => fields.truncate(field),
        (5, _) | (_, None) => fields.insert(field, below(8) as u64),
        (6, Some(value)) => *value = EDGES[below(EDGES.len())],
        (7, Some(value)) => *value ^= 1 << below(20),
        (8, Some(value)) => *value = below(64) as u64,
        (_, Some(value)) => *value = value.wrapping_add(below(7) as u64).wrapping_sub(3),
    }
    Some(encode(&items))
}
