//! The tags of type-based alias analysis, in the old layout and in the new one with sizes.
//!
//! | | Old | New |
//! |---|---|---|
//! | Tag | base, access, offset, \[immutable\] | base, access, offset, size, \[immutable\] |
//! | Type | name, (field, offset)... | parent, size, name, (field, offset, size)... |

use lapidary_ir::{Context, IdSet, InstId, Metadata, NodeId, Opcode};
use rustc_hash::FxHashSet;

use super::{Field, is_integer, is_string};
use crate::error::Check;
use crate::function::Checker;

/// The tags and types that are known to be sound.
#[derive(Default)]
pub(crate) struct Tbaa {
    tags: IdSet<NodeId>,
    scalars: IdSet<NodeId>,
    /// With whether each was read in the new layout.
    records: FxHashSet<(NodeId, bool)>,
}

fn node_of(field: Field) -> Option<NodeId> {
    field.and_then(Metadata::as_node)
}

/// Where the members of a type start, and how many fields each takes.
fn member_layout(is_new: bool) -> (usize, usize) {
    if is_new { (3, 3) } else { (1, 2) }
}

impl Checker<'_> {
    #[inline]
    pub(super) fn check_access_tag(&mut self, inst: InstId, tag: NodeId) -> Check {
        use Opcode::*;
        let is_access = matches!(self.body[inst].opcode, Load | Store | Call | VaArg | AtomicRmw | CmpXchg);
        ensure!(is_access, "`!tbaa` is only for accesses to memory and calls");
        if self.memo.tbaa.tags.contains(tag) { Ok(()) } else { self.memo.tbaa.check_tag(self.cx, tag) }
    }
}

impl Tbaa {
    pub(crate) fn check_tag(&mut self, cx: &Context, tag: NodeId) -> Check {
        let [base, access, offset, ref rest @ ..] = *cx[tag].fields() else {
            fail!("a TBAA tag must hold a base type, an access type and an offset")
        };
        let (base, access) = node_of(base).zip(node_of(access)).ok_or("the types of a TBAA tag must be nodes")?;
        let is_new = cx[access].fields().len() >= 3 && node_of(cx[access].field(0)).is_some();
        let (size, immutable) = rest.split_at_checked(usize::from(is_new)).ok_or("this TBAA tag needs a size")?;
        ensure!(size.iter().all(|&size| is_integer(cx, size)), "the size in a TBAA tag must be an integer");
        let is_flag =
            matches!(*immutable, []) || matches!(*immutable, [flag] if matches!(cx.as_number(flag), Some(0 | 1)));
        ensure!(is_flag, "a TBAA tag can end with one more field, of 0 or 1");
        ensure!(is_new || self.is_scalar(cx, access), "the access type of a TBAA tag must be a scalar type");
        let offset =
            offset.and_then(|offset| cx.as_int(offset)).ok_or("the offset in a TBAA tag must be an integer")?;
        self.check_path(cx, base, access, (offset.low_u64(), offset.width()), is_new)?;
        self.tags.insert(tag);
        Ok(())
    }

    /// Follows the members at `offset` down from `base`, which must lead to the start of an `access`.
    fn check_path(
        &mut self,
        cx: &Context,
        base: NodeId,
        access: NodeId,
        (mut offset, width): (u64, u32),
        is_new: bool,
    ) -> Check {
        let (first, stride) = member_layout(is_new);
        let (mut ty, mut seen) = (Some(base), FxHashSet::default());
        while let Some(node) = ty.filter(|&node| cx[node].fields().len() >= 2) {
            ensure!(seen.insert(node), "a TBAA type cannot hold itself");
            let (fields, is_scalar) = (cx[node].fields(), self.is_scalar(cx, node));
            if fields.len() > 2 {
                self.check_record(cx, node, is_new)?;
                let own_width = cx[node].field(first + 1).and_then(|it| cx.as_int(it)).map(|it| it.width());
                ensure!(own_width.is_none_or(|own| own == width), "TBAA offsets must have one width");
            } else if !is_scalar {
                // LLVM gives up on such a tag without calling it broken.
                return Ok(());
            }
            ensure!(
                offset == 0 || !is_scalar && node != access,
                "the offset in a TBAA tag must lead to the start of a scalar"
            );
            if node == access {
                return Ok(());
            }
            let start = |member: usize| cx.as_number(fields[first + member * stride + 1]).unwrap_or(0);
            let (mut low, mut high) = (0, fields.len().saturating_sub(first) / stride);
            if high == 0 {
                ty = node_of(fields[usize::from(fields.len() == 2)]);
                continue;
            }
            ensure!(start(0) <= offset, "the offset in a TBAA tag lies before the first member");
            while high - low > 1 {
                let middle = low.midpoint(high);
                *(if start(middle) <= offset { &mut low } else { &mut high }) = middle;
            }
            (ty, offset) = (node_of(fields[first + low * stride]), offset - start(low));
        }
        fail!("the offset in a TBAA tag must lead to its access type")
    }

    /// Whether `node` is a name and a parent, which is in turn a scalar or the root.
    fn is_scalar(&mut self, cx: &Context, mut node: NodeId) -> bool {
        let mut chain = FxHashSet::default();
        while !self.scalars.contains(node) {
            let parent = match *cx[node].fields() {
                [name, parent] if is_string(&name) => parent,
                [name, parent, offset] if is_string(&name) && cx.as_number(offset) == Some(0) => parent,
                [] | [_] if !chain.is_empty() => break,
                _ => None,
            };
            let Some(parent) = node_of(parent).filter(|_| chain.insert(node)) else { return false };
            node = parent;
        }
        chain.into_iter().for_each(|scalar| _ = self.scalars.insert(scalar));
        true
    }

    fn check_record(&mut self, cx: &Context, node: NodeId, is_new: bool) -> Check {
        if self.records.contains(&(node, is_new)) {
            return Ok(());
        }
        let (fields, (first, stride)) = (cx[node].fields(), member_layout(is_new));
        let has_header = if is_new { is_integer(cx, fields[1]) } else { is_string(&fields[0]) };
        let is_member = |it: &[Field]| {
            it.len() == stride && node_of(it[0]).is_some() && it[1..].iter().all(|&it| is_integer(cx, it))
        };
        let members = fields[first..].chunks(stride);
        ensure!(has_header && members.clone().all(is_member), "a TBAA type must list its members, each with an offset");
        let offsets = members.filter_map(|member| cx.as_int(member[1]?));
        let ascend = offsets.is_sorted_by(|low, high| low.width() == high.width() && low.unsigned_cmp(high).is_le());
        ensure!(ascend, "the offsets of a TBAA type must have one width and ascend");
        self.records.insert((node, is_new));
        Ok(())
    }
}
