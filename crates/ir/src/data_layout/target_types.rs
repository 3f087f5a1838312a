//! What the targets say about their extension types.

use crate::{Context, TargetType, Type, VectorType};

/// How a target extension type is laid out, and where it may stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TargetTypeProperties {
    /// The type that gives it its size and alignment; `void` if it has none.
    pub layout: Type,
    /// Whether `zeroinitializer` is a value of it.
    pub has_zero: bool,
    /// Whether a global variable may hold it.
    pub can_be_global: bool,
    /// Whether a stack slot may hold it.
    pub can_be_local: bool,
    /// Whether it may be the lane of a vector.
    pub can_be_lane: bool,
    /// Whether, like a token, it may not pass through `phi` and `select`.
    pub is_token_like: bool,
}

impl Context {
    /// What is known of a target extension type. One that no target defines has no size and may not be stored.
    pub fn target_type_properties(&self, target: &TargetType) -> TargetTypeProperties {
        let int = |index: usize| target.ints.get(index).copied().unwrap_or(0);
        let scalable = |element, length| self.intern_vector_type(VectorType { element, length, scalable: true });
        let plain = |layout| TargetTypeProperties {
            layout,
            has_zero: false,
            can_be_global: false,
            can_be_local: false,
            can_be_lane: false,
            is_token_like: false,
        };
        let global = |layout| TargetTypeProperties { can_be_global: true, ..plain(layout) };
        let local = |layout| TargetTypeProperties { can_be_local: true, ..plain(layout) };
        let anywhere = |layout| TargetTypeProperties { can_be_local: true, ..global(layout) };
        match self.bytes(target.name) {
            b"spirv.Image" | b"spirv.SignedImage" => anywhere(Type::PTR),
            b"spirv.Type" => match (int(1), int(2)) {
                (size @ 1.., align @ 1..=Type::MAX_INT_WIDTH) => {
                    anywhere(self.array_type(Type::int(align), u64::from(size) * 8 / u64::from(align)))
                }
                _ => anywhere(Type::I32),
            },
            b"spirv.IntegralConstant" | b"spirv.Literal" => plain(Type::VOID),
            b"spirv.Padding" | b"dx.Padding" => global(self.array_type(Type::I8, int(0).into())),
            b"aarch64.svcount" => TargetTypeProperties { has_zero: true, ..local(scalable(Type::I1, 16)) },
            b"riscv.vector.tuple" => {
                let register = target.types.first().and_then(|&ty| self.as_vector(ty)).map_or(0, |ty| ty.length);
                let bytes = register.max(8).saturating_mul(int(0).max(1));
                TargetTypeProperties { has_zero: true, ..local(scalable(Type::I8, bytes)) }
            }
            b"amdgcn.named.barrier" => global(self.vector_type(Type::I32, 4)),
            b"llvm.test.vectorelement" => TargetTypeProperties { can_be_lane: true, ..local(Type::I32) },
            name if name.starts_with(b"spirv.") => TargetTypeProperties { has_zero: true, ..anywhere(Type::PTR) },
            name if name.starts_with(b"dx.") => TargetTypeProperties { is_token_like: true, ..anywhere(Type::PTR) },
            _ => plain(Type::VOID),
        }
    }
}
