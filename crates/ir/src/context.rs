//! All of a module that its functions share.
//!
//! A worker that holds `&Context` can intern types, constants, attributes and metadata, and declare functions.
//! Which worker comes first decides only the numbers in handles, and those never reach any output.

use std::ops::{Index, IndexMut};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use crate::attributes::AttributeTables;
use crate::constant::ConstantTable;
use crate::intern::{Interner, SharedVec};
use crate::metadata::MetadataTables;
use crate::types::TypeTables;
use crate::{
    AttrList, Comdat, ComdatId, Constant, DataLayout, Function, Global, GlobalId, GlobalKind, Intrinsic, Linkage,
    NamedMetadata, Summary, Symbol, Type,
};

/// A module less its function bodies: interned data, globals and module-level properties.
///
/// Index it with a [`GlobalId`], [`ComdatId`] or [`NodeId`](crate::NodeId).
#[derive(Default)]
pub struct Context {
    /// What the module is called in messages, usually the path that it was read from.
    pub identifier: Vec<u8>,
    /// `source_filename`
    pub source_filename: Vec<u8>,
    /// `target triple`
    pub triple: String,
    /// `module asm`, each line ended by a newline.
    pub module_asm: Vec<u8>,
    /// The named metadata, in order.
    pub named_metadata: Vec<NamedMetadata>,
    /// The ThinLTO summary that came with the module.
    pub summary: Summary,
    pub(crate) data_layout: DataLayout,
    pub(crate) types: TypeTables,
    pub(crate) constants: ConstantTable,
    pub(crate) attributes: AttributeTables,
    pub(crate) metadata: MetadataTables,
    symbols: Interner<Box<[u8]>>,
    comdats: Vec<Comdat>,
    globals: SharedVec<Global>,
    order: Vec<GlobalId>,
    names: FxHashMap<Symbol, GlobalId>,
    /// Functions declared through `&self`. They join `order` by name, so that it does not show who came first.
    declared: Mutex<FxHashMap<Symbol, GlobalId>>,
}

/// Another global already has the name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("another global has this name")]
pub struct NameTaken(pub GlobalId);

impl Context {
    /// Interns a byte string.
    pub fn symbol(&self, bytes: impl AsRef<[u8]>) -> Symbol {
        let bytes = bytes.as_ref();
        Symbol::from_index(self.symbols.intern_with(bytes, || bytes.into()) as usize)
    }

    /// The symbol for `bytes`, if anything has interned them.
    pub fn find_symbol(&self, bytes: impl AsRef<[u8]>) -> Option<Symbol> {
        self.symbols.find(bytes.as_ref()).map(|index| Symbol::from_index(index as usize))
    }

    /// The bytes of a symbol.
    #[inline]
    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        self.symbols.get(symbol.index() as u32)
    }

    /// The target's data layout.
    #[inline]
    pub fn data_layout(&self) -> &DataLayout {
        &self.data_layout
    }

    /// Replaces the data layout.
    pub fn set_data_layout(&mut self, layout: DataLayout) {
        self.data_layout = layout;
        self.types.forget_layouts();
    }

    /// Takes in what was added through `&self`, which makes it faster to read. Call it between parallel phases.
    pub fn settle(&mut self) {
        self.symbols.settle();
        self.types.settle();
        self.constants.settle();
        self.attributes.settle();
        self.metadata.settle();
        self.settle_globals();
    }

    /// Adds a comdat. The caller keeps names distinct.
    pub fn add_comdat(&mut self, comdat: Comdat) -> ComdatId {
        self.comdats.push(comdat);
        ComdatId::from_index(self.comdats.len() - 1)
    }

    /// The comdats, used or not.
    pub fn comdats(&self) -> impl ExactSizeIterator<Item = ComdatId> + use<> {
        (0..self.comdats.len()).map(ComdatId::from_index)
    }
}

/// Globals.
impl Context {
    fn lock_declared(&self) -> MutexGuard<'_, FxHashMap<Symbol, GlobalId>> {
        self.declared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn declared_by_name(&self) -> Vec<GlobalId> {
        let mut declared: Vec<_> = self.lock_declared().values().copied().collect();
        declared.sort_unstable_by_key(|&global| self.name_of(global));
        declared
    }

    fn settle_globals(&mut self) {
        if self.declared.get_mut().is_ok_and(|declared| !declared.is_empty()) {
            self.order.extend(self.declared_by_name());
            let declared = std::mem::take(&mut *self.lock_declared());
            self.names.extend(declared);
            self.globals.settle();
        }
    }

    fn give_name(&self, global: &mut Global, name: Option<Symbol>) {
        let bytes = name.map_or(&[][..], |name| self.bytes(name));
        global.name = name;
        global.reserved_name = bytes.starts_with(b"llvm.");
        global.intrinsic =
            global.as_function().filter(|_| global.reserved_name).and_then(|_| Intrinsic::from_name(bytes));
    }

    /// Adds `global` after the others. An empty `name` leaves it unnamed.
    pub fn add_global(&mut self, name: impl AsRef<[u8]>, mut global: Global) -> Result<GlobalId, NameTaken> {
        let id = GlobalId::from_index(self.globals.len());
        let name = self.claim_name(name.as_ref(), id)?;
        self.give_name(&mut global, name);
        (global.has_body, global.erased) = (false, false);
        self.globals.settle().push(global);
        self.order.push(id);
        Ok(id)
    }

    fn claim_name(&mut self, name: &[u8], global: GlobalId) -> Result<Option<Symbol>, NameTaken> {
        self.settle_globals();
        if name.is_empty() {
            return Ok(None);
        }
        let name = self.symbol(name);
        let owner = *self.names.entry(name).or_insert(global);
        if owner == global { Ok(Some(name)) } else { Err(NameTaken(owner)) }
    }

    /// Gives `global` another name, or none if `name` is empty.
    pub fn rename_global(&mut self, global: GlobalId, name: impl AsRef<[u8]>) -> Result<(), NameTaken> {
        let name = self.claim_name(name.as_ref(), global)?;
        let mut renamed = self[global].clone();
        if let Some(old) = renamed.name.filter(|&old| Some(old) != name) {
            self.names.remove(&old);
        }
        self.give_name(&mut renamed, name);
        self[global] = renamed;
        Ok(())
    }

    /// The global called `name`, or else a new declaration with this function type and these attributes.
    ///
    /// A global that already exists may be of any kind and type. Workers that declare one name must agree on the rest.
    pub fn declare_function(&self, name: impl AsRef<[u8]>, ty: Type, attributes: AttrList) -> GlobalId {
        let name = self.symbol(name);
        self.names.get(&name).copied().unwrap_or_else(|| {
            *self.lock_declared().entry(name).or_insert_with(|| {
                let mut global = Global::new(ty, GlobalKind::Function(Function { attributes, ..Function::default() }));
                global.address_space = self.data_layout.program_address_space();
                self.give_name(&mut global, Some(name));
                GlobalId::from_index(self.globals.push(global) as usize)
            })
        })
    }

    /// The global called `name`.
    ///
    /// It sees a declaration made through `&self` only after [`Context::settle`], so workers cannot observe each other.
    pub fn find_global(&self, name: impl AsRef<[u8]>) -> Option<GlobalId> {
        self.names.get(&self.find_symbol(name)?).copied()
    }

    /// The name of `global`; empty if it has none.
    #[inline]
    pub fn name_of(&self, global: GlobalId) -> &[u8] {
        self[global].name.map_or(&[], |name| self.bytes(name))
    }

    /// A bound on the index of any [`GlobalId`], for side tables.
    pub fn global_capacity(&self) -> usize {
        self.globals.len()
    }

    /// All globals, in order. Text groups them by kind.
    pub fn globals(&self) -> impl DoubleEndedIterator<Item = GlobalId> {
        self.order.iter().copied().filter(|&global| !self[global].erased).chain(self.declared_by_name())
    }

    /// All functions, declared or defined, in order.
    pub fn functions(&self) -> impl DoubleEndedIterator<Item = GlobalId> {
        self.globals().filter(|&global| self[global].as_function().is_some())
    }

    /// Reorders the globals, stably.
    pub fn sort_globals_by_key<K: Ord>(&mut self, mut key: impl FnMut(GlobalId) -> K) {
        self.settle_globals();
        self.order.sort_by_key(|&global| key(global));
    }

    /// Takes `global` off the list and frees its name.
    pub(crate) fn retire_global(&mut self, global: GlobalId) {
        self.settle_globals();
        if let Some(name) = self[global].name.take() {
            self.names.remove(&name);
        }
        self[global].erased = true;
    }

    /// Whether what runs may be another definition of `global` that behaves differently.
    pub fn is_interposable(&self, global: GlobalId) -> bool {
        let global = &self[global];
        global.linkage.is_interposable()
            || (!global.is_dso_local() && self.as_number(self.module_flag("SemanticInterposition")).unwrap_or(0) != 0)
    }

    /// Whether the definition here is the very one that runs, so that facts may be drawn from it.
    pub fn has_exact_definition(&self, global: GlobalId) -> bool {
        let it = &self[global];
        let is_builtin_override = it.attributes().function(self).has(self, crate::AttrKind::NoBuiltin);
        !it.is_declaration() && !it.linkage.is_odr() && !self.is_interposable(global) && !is_builtin_override
    }

    /// The value that the variable `global` is certain to start with.
    pub fn definitive_initializer(&self, global: GlobalId) -> Option<Constant> {
        let variable = self[global].as_variable()?;
        let may_differ = variable.externally_initialized
            || self[global].linkage == Linkage::Appending
            || self.is_interposable(global);
        variable.initializer.filter(|_| !may_differ)
    }
}

impl Index<GlobalId> for Context {
    type Output = Global;

    #[inline]
    fn index(&self, global: GlobalId) -> &Global {
        self.globals.get(global.index() as u32)
    }
}

impl IndexMut<GlobalId> for Context {
    fn index_mut(&mut self, global: GlobalId) -> &mut Global {
        &mut self.globals.settle()[global.index()]
    }
}

impl Index<ComdatId> for Context {
    type Output = Comdat;

    fn index(&self, comdat: ComdatId) -> &Comdat {
        &self.comdats[comdat.index()]
    }
}

impl IndexMut<ComdatId> for Context {
    fn index_mut(&mut self, comdat: ComdatId) -> &mut Comdat {
        &mut self.comdats[comdat.index()]
    }
}
