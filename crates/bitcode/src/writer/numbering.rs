//! The numbers of all that the module's tables hold. They follow the order of first use, never that of handles.

use std::hash::Hash;

use lapidary_ir::{
    AttachmentKind, Attachments, AttrList, AttrSet, Attribute, BlockId, Constant, ConstantKind, Context, GlobalId,
    IdMap, IdSet, Label, Metadata, MetadataKind, Module, NodeId, Symbol, Type,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::constants;
use super::metadata::each_reference;
use super::survey::Need;
use crate::vocabulary::SINGLE_THREAD_SCOPE;

/// Distinct items, numbered from zero.
pub(super) struct Order<T> {
    pub items: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T> Default for Order<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Order<T> {
    /// Tells whether `item` is new.
    #[inline]
    pub(super) fn insert(&mut self, item: T) -> bool {
        let next = self.items.len() as u32;
        let is_new = *self.numbers.entry(item).or_insert(next) == next;
        self.items.extend(is_new.then_some(item));
        is_new
    }

    #[inline]
    pub(super) fn find(&self, item: T) -> Option<u64> {
        self.numbers.get(&item).map(|&number| number.into())
    }

    /// Zero for an item that is missing, which only an invalid module has.
    #[inline]
    pub(super) fn number(&self, item: T) -> u64 {
        self.find(item).unwrap_or(0)
    }

    /// One more than the number, or zero for none.
    pub(super) fn optional(&self, item: Option<T>) -> u64 {
        item.and_then(|item| self.find(item)).map_or(0, |number| number + 1)
    }

    pub(super) fn len(&self) -> u64 {
        self.items.len() as u64
    }

    pub(super) fn sort_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        self.items.sort_by_cached_key(key);
        self.numbers.extend(self.items.iter().copied().zip(0..));
    }

    /// Adds `root` after its `parts`, and those after theirs.
    fn insert_after_parts<I: DoubleEndedIterator<Item = T>>(&mut self, root: T, mut parts: impl FnMut(T) -> I) {
        if self.numbers.contains_key(&root) {
            return;
        }
        let (mut stack, mut entered) =
            (smallvec::SmallVec::<[_; 8]>::from_slice(&[(root, false)]), FxHashSet::default());
        while let Some((item, has_parts_done)) = stack.pop() {
            let base = stack.len();
            if !has_parts_done && !self.numbers.contains_key(&item) {
                stack.extend(
                    parts(item).rev().filter(|part| !self.numbers.contains_key(part)).map(|part| (part, false)),
                );
            }
            // Only an invalid struct can be entered again, by containing itself.
            if stack.len() > base && entered.insert(item) {
                stack.insert(base, (item, true));
            } else {
                stack.truncate(base);
                self.insert(item);
            }
        }
    }
}

impl Order<Constant> {
    /// Adds `constant` and what it is made of, but for globals and what `is_known` accepts.
    pub(super) fn insert_constant(&mut self, module: &Module, constant: Constant, is_known: impl Fn(Constant) -> bool) {
        let is_needed = |constant: &Constant| constant.as_global().is_none() && !is_known(*constant);
        if is_needed(&constant) {
            self.insert_after_parts(constant, |whole| constants::operands(module, whole).filter(is_needed));
        }
    }
}

pub(super) struct Numbering<'a> {
    pub module: &'a Module,
    pub cx: &'a Context,
    pub types: Order<Type>,
    pub attribute_lists: Order<AttrList>,
    /// With the place in [`AttrList::sets`].
    pub attribute_groups: Order<(usize, AttrSet)>,
    pub kinds: Order<AttachmentKind>,
    pub bundle_tags: Order<Symbol>,
    pub sync_scopes: Order<Symbol>,
    /// The first values.
    pub globals: Vec<GlobalId>,
    global_numbers: IdMap<GlobalId, u32>,
    /// The values after the globals: the constants that globals and metadata refer to.
    pub constants: Order<Constant>,
    /// Metadata is numbered in this order: strings, constants, nodes.
    pub strings: Vec<Symbol>,
    pub metadata_constants: Order<Constant>,
    pub nodes: Vec<NodeId>,
    /// One more than the position in `strings`, or zero.
    string_numbers: IdMap<Symbol, u32>,
    node_numbers: IdMap<NodeId, u32>,
    /// The position of each block in the functions that a `blockaddress` refers to.
    block_numbers: FxHashMap<GlobalId, IdMap<BlockId, u32>>,
    /// For each of those, the other functions whose instructions have such an address.
    pub block_address_users: FxHashMap<GlobalId, Order<GlobalId>>,
}

impl<'a> Numbering<'a> {
    /// `needs` are those of the module's bodies, in order.
    pub(super) fn new(module: &'a Module, needs: &[Vec<Need>]) -> Self {
        let cx = &module.cx;
        let mut numbering = Self {
            module,
            cx,
            types: Order::default(),
            attribute_lists: Order::default(),
            attribute_groups: Order::default(),
            kinds: Order::default(),
            bundle_tags: Order::default(),
            sync_scopes: Order::default(),
            globals: cx.globals().collect(),
            global_numbers: IdMap::default(),
            constants: Order::default(),
            strings: Vec::new(),
            metadata_constants: Order::default(),
            nodes: Vec::new(),
            string_numbers: IdMap::default(),
            node_numbers: IdMap::filled(cx.node_count(), 0),
            block_numbers: FxHashMap::default(),
            block_address_users: FxHashMap::default(),
        };
        let mut walk = NodeWalk::default();
        numbering.add_globals(&mut walk);
        let local_constants = numbering.add_needs(needs, &mut walk);
        for node in cx.named_metadata.iter().flat_map(|named| &named.nodes) {
            numbering.add_metadata((*node).into(), &mut walk);
        }
        numbering.nodes = [walk.distinct, walk.uniqued].concat();
        for (&node, number) in numbering.nodes.iter().zip(0..) {
            numbering.node_numbers[node] = number;
        }
        for constant in [&numbering.constants.items[..], &local_constants.items].concat() {
            numbering.add_types_of(constant);
        }
        let mut constants = std::mem::take(&mut numbering.constants);
        numbering.sort_constants(&mut constants);
        numbering.constants = constants;
        if !numbering.block_numbers.is_empty() {
            numbering.find_block_address_users(needs);
        }
        numbering
    }

    fn add_globals(&mut self, walk: &mut NodeWalk) {
        let cx = self.cx;
        self.add_type(Type::PTR);
        for scope in [SINGLE_THREAD_SCOPE, b""] {
            self.sync_scopes.insert(cx.symbol(scope));
        }
        for (id, number) in self.globals.clone().into_iter().zip(0..) {
            let global = &cx[id];
            self.global_numbers[id] = number;
            self.add_type(global.value_type);
            self.add_type(global.pointer_type());
            self.add_attributes(attributes_of(cx, id));
            global.operands().for_each(|operand| self.constants.insert_constant(self.module, operand, |_| false));
            if self.module.body(id).is_none() {
                self.add_attachments(global.attachments, walk);
            }
        }
    }

    /// Gives the constants that instructions use.
    fn add_needs(&mut self, needs: &[Vec<Need>], walk: &mut NodeWalk) -> Order<Constant> {
        let mut constants = Order::default();
        for &need in needs.iter().flatten() {
            match need {
                Need::Type(ty) => self.add_type(ty),
                Need::Constant(constant) => constants.insert_constant(self.module, constant, |_| false),
                Need::Metadata(metadata) => self.add_metadata(metadata, walk),
                Need::Attributes(list) => self.add_attributes(list),
                Need::Kind(kind) => _ = self.kinds.insert(kind),
                Need::BundleTag(tag) => _ = self.bundle_tags.insert(tag),
                Need::SyncScope(scope) => _ = self.sync_scopes.insert(scope),
            }
        }
        constants
    }

    fn add_type(&mut self, ty: Type) {
        self.types.insert_after_parts(ty, |whole| self.cx.subtypes(whole));
    }

    fn add_types_of(&mut self, constant: Constant) {
        let cx = self.cx;
        self.add_type(cx.type_of(constant));
        match cx.constant(constant) {
            ConstantKind::Expr(expr) => expr.source_type.into_iter().for_each(|ty| self.add_type(ty)),
            ConstantKind::InlineAsm(asm) => self.add_type(asm.function_type),
            ConstantKind::BlockAddress(function, _) if let Some(body) = self.module.body(function) => {
                self.block_numbers.entry(function).or_insert_with(|| {
                    let mut numbers = IdMap::default();
                    body.blocks().zip(0..).for_each(|(block, number)| numbers[block] = number);
                    numbers
                });
            }
            _ => {}
        }
    }

    fn add_attributes(&mut self, list: AttrList) {
        if list.is_empty() || !self.attribute_lists.insert(list) {
            return;
        }
        for (slot, &set) in list.sets(self.cx).iter().enumerate() {
            if !set.is_empty() && self.attribute_groups.insert((slot, set)) {
                for attribute in set.iter(self.cx) {
                    if let Attribute::Type(_, ty) = *attribute {
                        self.add_type(ty);
                    }
                }
            }
        }
    }

    fn add_attachments(&mut self, attachments: Attachments, walk: &mut NodeWalk) {
        for &(kind, node) in attachments.entries(self.cx) {
            self.kinds.insert(kind);
            self.add_metadata(node.into(), walk);
        }
    }

    fn add_metadata(&mut self, root: Metadata, walk: &mut NodeWalk) {
        let cx = self.cx;
        self.meet(root, walk);
        while let Some(step) = walk.stack.pop().or_else(|| walk.postponed.pop().map(Step::Enter)) {
            match step {
                Step::Leave(node) => walk.uniqued.push(node),
                Step::Enter(node) if walk.entered.insert(node) => {
                    if cx[node].distinct {
                        walk.distinct.push(node)
                    } else {
                        walk.stack.push(Step::Leave(node))
                    }
                    each_reference(cx, &cx[node], |reference| self.meet(reference, walk));
                }
                Step::Enter(_) => {}
            }
        }
    }

    #[inline]
    fn meet(&mut self, metadata: Metadata, walk: &mut NodeWalk) {
        match metadata.kind() {
            MetadataKind::Node(node) if walk.entered.contains(node) => {}
            MetadataKind::Node(node) if self.cx[node].distinct => walk.postponed.push(node),
            MetadataKind::Node(node) => walk.stack.push(Step::Enter(node)),
            MetadataKind::String(text) if self.string_numbers[text] == 0 => {
                self.strings.push(text);
                self.string_numbers[text] = self.strings.len() as u32;
            }
            MetadataKind::String(_) => {}
            MetadataKind::Constant(constant) => {
                if self.metadata_constants.insert(constant) {
                    self.constants.insert_constant(self.module, constant, |_| false);
                }
            }
        }
    }

    /// A linker that loads functions one by one must know these before it moves the function that has the blocks.
    fn find_block_address_users(&mut self, needs: &[Vec<Need>]) {
        for (body, needs) in self.module.bodies().zip(needs) {
            for constant in self.constants_of(needs, |_| false).items {
                if let ConstantKind::BlockAddress(owner, _) = self.cx.constant(constant)
                    && owner != body.function()
                {
                    self.block_address_users.entry(owner).or_default().insert(body.function());
                }
            }
        }
    }

    /// The constants that a body's instructions use, but for those that `is_known` accepts.
    pub(super) fn constants_of(&self, needs: &[Need], is_known: impl Fn(Constant) -> bool) -> Order<Constant> {
        let mut constants = Order::default();
        for &need in needs {
            if let Need::Constant(constant) = need {
                constants.insert_constant(self.module, constant, &is_known);
            }
        }
        self.sort_constants(&mut constants);
        constants
    }

    /// Groups constants by type, which saves stating it for each.
    fn sort_constants(&self, constants: &mut Order<Constant>) {
        constants.sort_by_key(|&constant| self.ty(self.cx.type_of(constant)));
    }

    #[inline]
    pub(super) fn ty(&self, ty: Type) -> u64 {
        self.types.number(ty)
    }

    #[inline]
    pub(super) fn attributes(&self, list: AttrList) -> u64 {
        self.attribute_lists.optional(Some(list))
    }

    pub(super) fn value_count(&self) -> u64 {
        self.globals.len() as u64 + self.constants.len()
    }

    /// The number of a global, or of a constant of the module's table.
    #[inline]
    pub(super) fn value(&self, constant: Constant) -> u64 {
        match constant.as_global() {
            Some(global) => self.global_numbers[global].into(),
            None => self.globals.len() as u64 + self.constants.number(constant),
        }
    }

    pub(super) fn block(&self, function: GlobalId, label: Label) -> Option<u64> {
        Some(self.block_numbers.get(&function)?[self.module.body(function)?.labelled_block(label)?].into())
    }

    pub(super) fn metadata_count(&self) -> u64 {
        (self.strings.len() + self.nodes.len()) as u64 + self.metadata_constants.len()
    }

    #[inline]
    pub(super) fn node(&self, node: NodeId) -> u64 {
        self.strings.len() as u64 + self.metadata_constants.len() + u64::from(self.node_numbers[node])
    }

    #[inline]
    pub(super) fn metadata(&self, metadata: Metadata) -> u64 {
        match metadata.kind() {
            MetadataKind::String(text) => self.string_numbers[text].saturating_sub(1).into(),
            MetadataKind::Constant(constant) => self.strings.len() as u64 + self.metadata_constants.number(constant),
            MetadataKind::Node(node) => self.node(node),
        }
    }
}

/// A variable's attributes are stored as if they were a function's.
pub(super) fn attributes_of(cx: &Context, global: GlobalId) -> AttrList {
    cx[global].as_variable().map_or(cx[global].attributes(), |variable| AttrList::from_sets(cx, &[variable.attributes]))
}

enum Step {
    Enter(NodeId),
    Leave(NodeId),
}

/// Orders nodes so that LLVM reads them fast: a reference forward is cheap in a distinct node, and dear in any other.
/// So distinct nodes come first, and the others after their operands.
#[derive(Default)]
struct NodeWalk {
    entered: IdSet<NodeId>,
    stack: Vec<Step>,
    /// Distinct nodes wait until the stack is empty, so that no cycle through one puts a node before its operand.
    postponed: Vec<NodeId>,
    distinct: Vec<NodeId>,
    uniqued: Vec<NodeId>,
}
