//! What a thread has already checked.
//!
//! A verdict is the same whether it is remembered or worked out again, so errors do not depend on who checks what.

use lapidary_ir::{AttachmentKind, AttrList, AttrSet, GlobalId, IdSet, NodeId, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::attachments::Tbaa;
use crate::attributes::Callee;
use crate::constants::Constants;
use crate::debug_info::Scopes;
use crate::function::Edges;

#[derive(Default)]
pub(crate) struct Memo {
    pub(crate) constants: Constants,
    pub(crate) scopes: Scopes,
    pub(crate) tbaa: Tbaa,
    /// Buffers for the next function.
    pub(crate) edges: Edges,
    /// Sound sets of attributes, with the type of the parameter that they are sound for.
    pub(crate) param_sets: FxHashSet<(AttrSet, Type)>,
    pub(crate) function_sets: FxHashSet<AttrSet>,
    /// Sound calls by type, attributes, the callee's attributes and its kind; and whether their
    /// arguments need a closer look.
    pub(crate) calls: FxHashMap<(Type, AttrList, AttrList, Callee), bool>,
    /// Intrinsics that are declared with a right type.
    pub(crate) intrinsics: IdSet<GlobalId>,
    /// Types that a stack slot may hold.
    pub(crate) local_types: FxHashSet<Type>,
    /// Types that a global variable may hold.
    pub(crate) global_types: FxHashSet<Type>,
    /// Nodes that are sound as an attachment of a kind.
    pub(crate) attachments: FxHashSet<(AttachmentKind, NodeId)>,
    /// Nodes from which no `DILocation` can be reached.
    pub(crate) without_locations: IdSet<NodeId>,
}
