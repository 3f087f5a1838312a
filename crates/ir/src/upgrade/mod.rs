//! Brings what older versions of LLVM wrote into today's form, as LLVM 22 does when it reads.
//!
//! A reader calls [`module`] last. The other items are for forms that the IR cannot hold even for a moment.

mod calls;
mod constants;
mod data_layout;
mod debug_info;
mod intrinsics;
mod metadata;
mod newer;
mod nvvm;
mod older_bitcode;
mod targets;

pub use constants::constant_expression;
pub use data_layout::data_layout;
pub use debug_info::{DebugIntrinsic, has_current_debug_info, strip_debug_info};
pub use intrinsics::{IntrinsicFault, belongs_to_target, check_intrinsic};
pub use metadata::attachment;
pub use newer::clang_version;
pub use older_bitcode::bitcode_module;
pub use targets::default_data_layout;

use crate::{Attribute, GlobalId, MemoryEffects, MemoryKind, ModRef, Module};

/// Upgrades intrinsics and their calls, module flags and section names, and gives intrinsics their attributes.
pub fn module(module: &mut Module) {
    module_with_undeclared(module, &[]);
}

/// Like [`module`], for a text that calls intrinsics without declaring them. Each stand-in function of `undeclared` is
/// replaced by a declaration of the intrinsic that is named beside it.
pub fn module_with_undeclared(module: &mut Module, undeclared: &[(GlobalId, Vec<u8>)]) {
    nvvm::upgrade(module);
    intrinsics::upgrade(module, undeclared);
    metadata::upgrade_module_flags(&mut module.cx);
    newer::move_retained_nodes(&mut module.cx);
    metadata::upgrade_sections(&mut module.cx);
}

/// Gathers the function attributes that `memory(...)` replaced in LLVM 16.
#[derive(Clone, Copy, Debug, Default)]
pub struct LegacyMemory(Option<MemoryEffects>);

impl LegacyMemory {
    /// Takes in the attribute spelled `name`, and tells whether it is one of those.
    #[inline]
    pub fn add(&mut self, name: &[u8]) -> bool {
        let only = |kind| MemoryEffects::only(kind, ModRef::ReadWrite);
        let effects = match name {
            b"readnone" => MemoryEffects::NONE,
            b"readonly" => MemoryEffects::READ_ONLY,
            b"writeonly" => MemoryEffects::WRITE_ONLY,
            b"argmemonly" => only(MemoryKind::Argument),
            b"inaccessiblememonly" => only(MemoryKind::Inaccessible),
            b"inaccessiblemem_or_argmemonly" => only(MemoryKind::Argument) | only(MemoryKind::Inaccessible),
            _ => return false,
        };
        self.0 = Some(self.0.map_or(effects, |earlier| earlier & effects));
        true
    }

    /// The `memory` attribute that says the same, if any was taken in.
    #[inline]
    pub fn attribute(self) -> Option<Attribute> {
        self.0.map(Attribute::from)
    }
}
