//! What the indices of a `getelementptr` add to its base.

use smallvec::SmallVec;

use crate::{Body, Context, InstId, Type, Value};

/// A byte offset: `constant + Σ index × scale`, where each index is sign-extended or truncated to the index width.
///
/// The sums wrap at 64 bits; truncate them to a narrower index width.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct GepOffset {
    /// The sum of the constant steps.
    pub constant: i64,
    /// Each index that is no scalar integer constant, with its scale, in order.
    pub scaled: SmallVec<[(Value, i64); 2]>,
}

impl Context {
    /// The offset that `indices` select in `source_type`. `None` if a step has no fixed size.
    pub fn gep_offset(&self, source_type: Type, indices: impl IntoIterator<Item = Value>) -> Option<GepOffset> {
        let (mut offset, mut outer) = (GepOffset::default(), None::<Type>);
        for index in indices {
            if let Some(record) = outer.filter(|ty| ty.is_struct()) {
                let field = self.as_splat_int(index)?.to_u64()?;
                offset.constant = offset.constant.wrapping_add(self.field_offset(record, field)? as i64);
                outer = Some(self.element_type(record, field)?);
                continue;
            }
            let element = outer.map_or(Some(source_type), |ty| self.element_type(ty, 0))?;
            // Lanes are packed, so only those that fill their allocation can be stepped over.
            let size = || self.alloc_size(element);
            if outer.is_some_and(Type::is_vector) && self.size_in_bits(element)? != size()?.checked_mul(8)? {
                return None;
            }
            match self.as_i64(index) {
                Some(0) => {}
                Some(steps) => offset.constant = offset.constant.wrapping_add(steps.wrapping_mul(size()? as i64)),
                None => offset.scaled.push((index, size()? as i64)),
            }
            outer = Some(element);
        }
        Some(offset)
    }
}

impl Body {
    /// The offset that `inst` adds to its base, if it is a `getelementptr` whose steps have fixed sizes.
    pub fn gep_offset(&self, cx: &Context, inst: InstId) -> Option<GepOffset> {
        cx.gep_offset(self[inst].source_type()?, self.operands(inst).iter().skip(1).copied())
    }
}
