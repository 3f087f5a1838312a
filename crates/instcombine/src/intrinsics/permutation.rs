//! Shifts, masks and ors that add up to a byte swap or a bit reversal.

use lapidary_ir::Opcode::*;
use lapidary_ir::{ApInt, InstId, Intrinsic as I, Type, Value};

use crate::combiner::tree::{Def::*, Tree, t};
use crate::{Combiner, Folded};

const MAX_DEPTH: u32 = 48;
/// The most values in one idiom.
const MAX_VALUES: usize = 256;

/// For each bit of a value, the bit of the source that it copies; `None` for a zero.
type Origins = Vec<Option<u8>>;

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    c.rewrite(inst, &[("permutation-idiom", permutation)])
}

fn permutation(c: &Combiner, inst: InstId) -> Option<Tree> {
    let moves_bits = |&value: &Value| {
        matches!(
            c.def(value),
            Op(Or | And | Shl | LShr | ZExt | Trunc, _) | Intr(I::Fshl | I::Bswap | I::Bitreverse, _)
        )
    };
    let parts = match c.def(inst.into()) {
        Op(Or, parts) | Intr(I::Bswap, parts) => parts,
        Intr(I::Fshl, parts) => &parts[..2],
        _ => return None,
    };
    parts.iter().all(moves_bits).then_some(())?;
    // Most `or`s join different values, which shows at the first leaf on each side.
    (first_leaf(c, parts[0]) == first_leaf(c, parts[parts.len() - 1])).then_some(())?;
    let mut search = Search { c, source: None, seen: Vec::new() };
    let origins = search.origins(inst.into(), 0)?;
    let (source, ty) = (search.source?, c[inst].ty);
    let width = origins.iter().rposition(Option::is_some)? + 1;
    let copied = || origins.iter().enumerate().filter_map(|(to, from)| Some((to, usize::from((*from)?))));
    let intrinsic = if width.is_multiple_of(16)
        && copied().all(|(to, from)| from % 8 == to % 8 && from / 8 + to / 8 + 1 == width / 8)
    {
        I::Bswap
    } else {
        (width > 1 && copied().all(|(to, from)| from + to + 1 == width)).then_some(I::Bitreverse)?
    };
    let mask = copied().fold(0, |mask, (to, _)| mask | 1 << to);
    let is_whole = copied().count() == width;
    let cost = 1
        + usize::from(!is_whole)
        + usize::from(width != c.width(source) as usize)
        + usize::from(width != origins.len());
    let swapped = t(source).resize(false, c.cx.with_scalar_type(ty, Type::int(width as u32))).call(intrinsic);
    let masked = if is_whole { swapped } else { swapped & ApInt::from_u128(width as u32, mask) };
    (cost + 1 < search.seen.len()).then(|| masked.resize(false, ty))
}

struct Search<'c, 'a> {
    c: &'c Combiner<'a>,
    source: Option<Value>,
    seen: Vec<(Value, Origins)>,
}

impl Search<'_, '_> {
    fn origins(&mut self, value: Value, depth: u32) -> Option<Origins> {
        if let Some((_, known)) = self.seen.iter().find(|seen| seen.0 == value) {
            return Some(known.clone());
        }
        let (c, width) = (self.c, self.c.width(value) as usize);
        if depth == MAX_DEPTH || self.seen.len() == MAX_VALUES || width > 128 {
            return None;
        }
        let amount =
            |amount| c.as_int(amount).map(|amount| amount.limited(128) as usize).filter(|&amount| amount < width);
        let mut moved = |operand, from: &dyn Fn(usize) -> Option<usize>| {
            let inner = self.origins(operand, depth + 1)?;
            Some((0..width).map(|to| *inner.get(from(to)?)?).collect::<Origins>())
        };
        let origins = match c.def(value) {
            Op(Or, &[a, b]) => join(moved(a, &Some)?, moved(b, &Some)?)?,
            Op(Shl, &[x, by]) if let Some(by) = amount(by) => moved(x, &|to| to.checked_sub(by))?,
            Op(LShr, &[x, by]) if let Some(by) = amount(by) => moved(x, &|to| Some(to + by))?,
            Op(And, &[x, mask]) if let Some(mask) = c.as_int(mask) => {
                moved(x, &|to| mask.bit(to as u32).then_some(to))?
            }
            Op(ZExt | Trunc, &[x]) => moved(x, &Some)?,
            Intr(I::Bitreverse, &[x]) => moved(x, &|to| Some(width - 1 - to))?,
            Intr(I::Bswap, &[x]) => moved(x, &|to| Some(width - 8 - to / 8 * 8 + to % 8))?,
            Intr(I::Fshl, &[high, low, by]) if let Some(by) = amount(by) => {
                join(moved(high, &|to| to.checked_sub(by))?, moved(low, &|to| Some(to + width - by))?)?
            }
            _ if depth == 0 || self.source.replace(value).is_some() => return None,
            _ => (0..width).map(|bit| Some(bit as u8)).collect(),
        };
        self.seen.push((value, origins.clone()));
        Some(origins)
    }
}

fn join(first: Origins, second: Origins) -> Option<Origins> {
    first.into_iter().zip(second).map(|(a, b)| (a.is_none() || b.is_none() || a == b).then_some(a.or(b))).collect()
}

fn first_leaf(c: &Combiner, value: Value) -> Option<Value> {
    let below = |&value: &Value| match c.def(value) {
        Op(Or | ZExt | Trunc, &[x, ..]) | Intr(I::Fshl | I::Bswap | I::Bitreverse, &[x, ..]) => Some(x),
        Op(And | Shl | LShr, &[x, constant]) if constant.is_constant() => Some(x),
        _ => None,
    };
    std::iter::successors(Some(value), below).take(MAX_DEPTH as usize).last()
}
