//! Old forms of attachments, module flags and section names.

use crate::{Attachment, AttachmentKind, Context, Metadata, NodeId, Type};

/// An instruction's attachment in today's form: a scalar `!tbaa` type becomes an access tag.
#[inline]
pub fn attachment(cx: &Context, (kind, node): Attachment) -> Attachment {
    (kind, if kind == AttachmentKind::TBAA { access_tag(cx, node) } else { node })
}

fn access_tag(cx: &Context, node: NodeId) -> NodeId {
    let offset = Some(cx.number(0));
    match *cx[node].fields() {
        [] => node,
        [Some(base), _, _, ..] if base.as_node().is_some() => node,
        [name, parent, is_constant] => {
            let scalar = Some(cx.tuple(&[name, parent]).into());
            cx.tuple(&[scalar, scalar, offset, is_constant])
        }
        _ => cx.tuple(&[Some(node.into()), Some(node.into()), offset]),
    }
}

// How the linker merges a module flag.
const ERROR: u64 = 1;
const OVERRIDE: u64 = 4;
const MAX: u64 = 7;
const MIN: u64 = 8;

fn int(cx: &Context, ty: Type, value: u64) -> Option<Metadata> {
    Some(cx.int(ty, value as i64).into())
}

fn flag(cx: &Context, behavior: u64, key: &[u8], value: Option<Metadata>) -> NodeId {
    cx.tuple(&[int(cx, Type::I32, behavior), Some(cx.symbol(key).into()), value])
}

pub(super) fn upgrade_module_flags(cx: &mut Context) {
    let Some(position) = cx.named_metadata.iter().position(|named| cx.bytes(named.name) == b"llvm.module.flags") else {
        return;
    };
    let mut added = Vec::new();
    if cx.module_flag("Objective-C Image Info Version").is_some()
        && cx.module_flag("Objective-C Class Properties").is_none()
    {
        added.push(flag(cx, OVERRIDE, b"Objective-C Class Properties", int(cx, Type::I32, 0)));
    }
    let old = &cx.named_metadata[position].nodes;
    let mut flags: Vec<_> = old.iter().map(|&node| upgraded_flag(cx, node, &mut added).unwrap_or(node)).collect();
    flags.extend(added);
    cx.named_metadata[position].nodes = flags;
}

/// What replaces the module flag `node`. Flags that are split off from it go to `added`.
fn upgraded_flag(cx: &Context, node: NodeId, added: &mut Vec<NodeId>) -> Option<NodeId> {
    let [behavior, key, value] = *cx[node].fields() else { return None };
    let (behavior, key) = (cx.as_number(behavior)?, cx.as_string(key)?);
    Some(match (key, behavior) {
        (b"PIC Level", ERROR | MAX) | (b"branch-target-enforcement", ERROR) => flag(cx, MIN, key, value),
        (_, ERROR) if key.starts_with(b"sign-return-address") => flag(cx, MIN, key, value),
        (b"PIE Level", ERROR) => flag(cx, MAX, key, value),
        (b"amdgpu_code_object_version", _) => flag(cx, behavior, b"amdhsa_code_object_version", value),
        (b"Objective-C Image Info Section", _) => {
            let section = cx.as_string(value).filter(|section| section.contains(&b' '))?;
            let section: Vec<u8> = section.iter().copied().filter(|&byte| byte != b' ').collect();
            flag(cx, behavior, key, Some(cx.symbol(section).into()))
        }
        (b"Objective-C Garbage Collection", _) => {
            // Swift kept its versions in the upper bytes.
            let bits = cx.as_int(value?).filter(|bits| bits.width() != 8)?.low_u64() as u32;
            let [collection, abi, minor, major] = bits.to_le_bytes().map(u64::from);
            if bits > 0xff {
                added.push(flag(cx, ERROR, b"Swift ABI Version", int(cx, Type::I32, abi)));
                added.push(flag(cx, ERROR, b"Swift Major Version", int(cx, Type::I8, major)));
                added.push(flag(cx, ERROR, b"Swift Minor Version", int(cx, Type::I8, minor)));
            }
            flag(cx, ERROR, key, int(cx, Type::I8, collection))
        }
        _ => return None,
    })
}

/// Takes the spaces out of the section name of Objective-C category lists.
pub(super) fn upgrade_sections(cx: &mut Context) {
    let respelled = |global: crate::GlobalId| {
        let section = cx.bytes(cx[global].as_variable().and(cx[global].section)?);
        let parts = section.starts_with(b"__DATA, __objc_catlist").then(|| section.split(|&byte| byte == b','))?;
        Some((global, cx.symbol(parts.map(<[u8]>::trim_ascii).collect::<Vec<_>>().join(&b','))))
    };
    for (global, section) in cx.globals().filter_map(respelled).collect::<Vec<_>>() {
        cx[global].section = Some(section);
    }
}
