//! Masked loads and stores whose mask is the same in every lane.

use lapidary_ir::{Align, AttachmentKind, Constant, InstId, Intrinsic as I};

use crate::{Combiner, Folded, changed, replaced};

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    let intrinsic = c.intrinsic(c.cx, inst)?;
    let (address, mask) = match intrinsic {
        I::MaskedLoad | I::MaskedGather => (0, 1),
        I::MaskedStore | I::MaskedScatter => (1, 2),
        _ => return None,
    };
    let call = c.call(inst)?;
    let align =
        call.info.attributes.param(c.cx, address).alignment(c.cx).and_then(Align::from_bytes).unwrap_or(Align::ONE);
    let (is_load, [first, pointer, other]) = (address == 0, [0, address, 2].map(|index| call.args[index]));
    let access = match c.cx.splat_lane(call.args[mask])? {
        Constant::FALSE if is_load => return replaced("masked-access", other),
        Constant::FALSE => None,
        Constant::TRUE if intrinsic == I::MaskedLoad => {
            let ty = c[inst].ty;
            Some(c.build(|b| b.load(ty, pointer, align)))
        }
        Constant::TRUE if intrinsic == I::MaskedStore => Some(c.build(|b| b.store(first, pointer, align))),
        _ => return None,
    };
    if let Some(access) = access {
        let carries = |kind| {
            [AttachmentKind::TBAA, AttachmentKind::ALIAS_SCOPE, AttachmentKind::NOALIAS, AttachmentKind::NONTEMPORAL]
                .contains(&kind)
        };
        c.set_attachments(access, c.attachments(inst).filter(c.cx, carries));
        if is_load {
            return replaced("masked-access", access);
        }
    }
    c.erase(inst);
    changed("masked-access")
}
