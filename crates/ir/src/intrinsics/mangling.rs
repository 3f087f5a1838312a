//! The names of overloaded intrinsics, which end in their overloads.

use super::Intrinsic;
use crate::{Context, FloatFormat, Type, TypeKind};

enum Piece {
    Type(Type),
    Text(String),
}

impl Intrinsic {
    /// The name of the declaration for these overloads, such as `llvm.smax.v4i32`.
    ///
    /// Structs without a name all mangle alike; LLVM tells such declarations apart by a further `.0`, `.1` and so on.
    pub fn mangled_name(self, cx: &Context, overloads: &[Type]) -> Vec<u8> {
        self.mangle(cx, overloads).0
    }

    /// Whether `name` is right for the declaration with these overloads.
    pub fn is_mangled_name(self, cx: &Context, overloads: &[Type], name: &[u8]) -> bool {
        let (expected, ambiguous) = self.mangle(cx, overloads);
        name.strip_prefix(&expected[..]).is_some_and(|rest| rest.is_empty() != ambiguous)
    }

    /// The name, and whether a struct without a name went into it.
    pub(super) fn mangle(self, cx: &Context, overloads: &[Type]) -> (Vec<u8>, bool) {
        let (mut name, mut ambiguous) = (self.name().as_bytes().to_vec(), false);
        let text = |text: &str| Piece::Text(text.into());
        let mut pending: Vec<_> = overloads.iter().rev().flat_map(|&ty| [Piece::Type(ty), text(".")]).collect();
        while let Some(piece) = pending.pop() {
            let ty = match piece {
                Piece::Type(ty) => ty,
                Piece::Text(text) => {
                    name.extend(text.bytes());
                    continue;
                }
            };
            let (open, close) = match cx.kind_of(ty) {
                TypeKind::Struct(record) if ty.is_named_struct() => {
                    ambiguous |= record.name.is_none();
                    name.extend([&b"s_"[..], record.name.map_or(&[][..], |name| cx.bytes(name)), b"s"].concat());
                    continue;
                }
                TypeKind::Target(target) => {
                    name.extend([b"t", cx.bytes(target.name)].concat());
                    pending.push(text("t"));
                    pending.extend(target.ints.iter().rev().map(|int| Piece::Text(format!("_{int}"))));
                    pending.extend(target.types.iter().rev().flat_map(|&ty| [Piece::Type(ty), text("_")]));
                    continue;
                }
                TypeKind::Struct(_) => ("sl_".into(), "s"),
                TypeKind::Function(function) => ("f_".into(), if function.variadic { "varargf" } else { "f" }),
                TypeKind::Vector(vector) => {
                    (format!("{}v{}", if vector.scalable { "nx" } else { "" }, vector.length), "")
                }
                TypeKind::Array(array) => (format!("a{}", array.length), ""),
                TypeKind::Int(bits) => (format!("i{bits}"), ""),
                TypeKind::Pointer(space) => (format!("p{space}"), ""),
                TypeKind::Float(FloatFormat::BFloat) => ("bf16".into(), ""),
                TypeKind::Float(FloatFormat::PpcDouble) => ("ppcf128".into(), ""),
                TypeKind::Float(format) => (format!("f{}", format.bits()), ""),
                TypeKind::Void => ("isVoid".into(), ""),
                TypeKind::Metadata => ("Metadata".into(), ""),
                TypeKind::X86Amx => ("x86amx".into(), ""),
                TypeKind::Label => ("label".into(), ""),
                TypeKind::Token => ("token".into(), ""),
            };
            name.extend(open.bytes());
            pending.push(text(close));
            pending.extend(cx.subtypes(ty).rev().map(Piece::Type));
        }
        (name, ambiguous)
    }
}
