//! LLVM 22's IR as structured, mutable data.
//!
//! ```
//! use lapidary_ir::{Builder, Flags, Module, Opcode, Type, WeakHandle};
//!
//! let mut module = Module::new();
//! let signature = module.cx.function_type(Type::I32, &[Type::I32], false);
//! let function = module.define_function("twice", signature)?;
//! let (cx, body) = module.edit(function).unwrap();
//!
//! let x = body.params()[0];
//! let mut build = Builder::in_new_block(cx, body);
//! let product = build.binary(Opcode::Mul, Flags::NSW, x, cx.int(Type::I32, 2));
//! let sum = build.binary(Opcode::Add, Flags::NSW, x, x);
//! build.ret(product);
//!
//! let handle = WeakHandle::new(product);
//! body.replace_all_uses(product, sum);
//! assert_eq!(body.delete_dead(cx, [handle]), 1);
//! assert_eq!(handle.get(body), None);
//! # Ok::<(), lapidary_ir::NameTaken>(())
//! ```
//!
//! A [`Module`] is a [`Context`], which its functions share, and a [`Body`] for each defined function. Every handle is
//! four bytes and means something only in the module or body that made it. Many threads can intern into one
//! `&Context` while each edits a body of its own, which is how [`pass::FunctionPass`]es run.

mod align;
mod attributes;
mod body;
mod builder;
mod constant;
mod constraints;
mod context;
pub mod data_layout;
mod dead_code;
pub mod debug_info;
pub mod display;
mod gep;
mod global;
mod ids;
mod instruction;
mod intern;
pub mod intrinsics;
mod keyword;
mod library;
mod metadata;
mod module;
mod numeric;
pub mod parallel;
pub mod pass;
mod salvage;
mod source;
pub mod summary;
mod types;
mod typing;
pub mod upgrade;
mod value;

pub use align::Align;
pub use attributes::*;
pub use body::{
    Assignment, Body, BodyLists, DebugRecord, Inst, ListedInst, Param, Position, RecordKind, Use, WeakHandle,
};
pub use builder::Builder;
pub use constant::{ConstantExpr, ConstantKind, InlineAsm, Label};
pub use constraints::{Constraint, ConstraintKind};
pub use context::{Context, NameTaken};
pub use data_layout::{DataLayout, DataLayoutError, TypeSize};
pub use dead_code::Dce;
pub use debug_info::NodeKind;
pub use gep::GepOffset;
pub use global::*;
pub use ids::{
    BlockId, ComdatId, GlobalId, Id, IdMap, IdSet, InstId, NodeId, ParamId, RecordId, Symbol, TrackingHandle,
};
pub use instruction::*;
pub use intrinsics::Intrinsic;
pub use library::{Allocation, Deallocation, LibraryFunction};
pub use metadata::{Attachment, AttachmentKind, Attachments, NamedMetadata, Node};
pub use module::Module;
pub use numeric::{ApFloat, ApInt, FloatFormat, Rounding};
pub use source::SourceLocation;
pub use summary::Summary;
pub use types::{ArrayType, FunctionType, StructType, TargetType, Type, TypeKind, VectorType};
pub use value::{Constant, Metadata, MetadataKind, Value, ValueKind};

const _: () = {
    const fn is_shareable<T: Send + Sync>() {}
    is_shareable::<Module>();
};
