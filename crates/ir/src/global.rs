//! Functions, variables, aliases and ifuncs: all that a module says of them, but for function bodies.

use crate::keyword::keywords;
use crate::{Align, Attachments, AttrList, AttrSet, CallingConvention, ComdatId, Constant, Intrinsic, Symbol, Type};

keywords! {
    /// How a global's definitions are merged at link time.
    #[derive(Default)]
    pub enum Linkage {
        #[default]
        External = "external",
        AvailableExternally = "available_externally",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Weak = "weak",
        WeakOdr = "weak_odr",
        Appending = "appending",
        Internal = "internal",
        Private = "private",
        ExternWeak = "extern_weak",
        Common = "common",
    }
}

impl Linkage {
    /// Whether only this module can name the global.
    pub const fn is_local(self) -> bool {
        matches!(self, Self::Internal | Self::Private)
    }

    /// Whether the linker may pick a definition that behaves differently.
    pub const fn is_interposable(self) -> bool {
        matches!(self, Self::LinkOnce | Self::Weak | Self::Common | Self::ExternWeak)
    }

    /// Whether the linker may pick another copy of the same source, optimized differently.
    pub const fn is_odr(self) -> bool {
        matches!(self, Self::LinkOnceOdr | Self::WeakOdr | Self::AvailableExternally)
    }

    /// Whether a definition that this module does not use may be dropped.
    pub const fn is_discardable(self) -> bool {
        self.is_local() || matches!(self, Self::LinkOnce | Self::LinkOnceOdr | Self::AvailableExternally)
    }
}

keywords! {
    /// Who sees a global outside its linked object.
    #[derive(Default)]
    pub enum Visibility {
        #[default]
        Default = "default",
        Hidden = "hidden",
        Protected = "protected",
    }
}

keywords! {
    /// Which way a global crosses a DLL boundary.
    pub enum DllStorage {
        Import = "dllimport",
        Export = "dllexport",
    }
}

keywords! {
    /// How a thread-local is reached. Text leaves `generaldynamic` unsaid.
    pub enum ThreadLocal {
        GeneralDynamic = "generaldynamic",
        LocalDynamic = "localdynamic",
        InitialExec = "initialexec",
        LocalExec = "localexec",
    }
}

keywords! {
    /// Where a global's address does not matter.
    pub enum UnnamedAddr {
        Global = "unnamed_addr",
        Local = "local_unnamed_addr",
    }
}

keywords! {
    /// A variable's own code model.
    pub enum CodeModel {
        Tiny = "tiny",
        Small = "small",
        Kernel = "kernel",
        Medium = "medium",
        Large = "large",
    }
}

keywords! {
    /// How the linker chooses among comdats of one name.
    pub enum ComdatSelection {
        Any = "any",
        ExactMatch = "exactmatch",
        Largest = "largest",
        NoDeduplicate = "nodeduplicate",
        SameSize = "samesize",
    }
}

/// `$name = comdat any`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Comdat {
    /// The name, without `$`.
    pub name: Symbol,
    /// How the linker chooses.
    pub selection: ComdatSelection,
}

bitflags::bitflags! {
    /// What sanitizers are told of a variable.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Sanitizers: u8 {
        /// `no_sanitize_address`
        const NO_ADDRESS = 1;
        /// `no_sanitize_hwaddress`
        const NO_HWADDRESS = 2;
        /// `sanitize_memtag`
        const MEMTAG = 4;
        /// `sanitize_address_dyninit`
        const DYNAMIC_INIT = 8;
    }
}

/// What only a function has.
#[derive(Clone, Debug, Default)]
pub struct Function {
    /// The attributes of the function, its result and its parameters.
    pub attributes: AttrList,
    /// The calling convention.
    pub convention: CallingConvention,
    /// The garbage collector's name.
    pub gc: Option<Symbol>,
    /// Data placed before the entry point.
    pub prefix: Option<Constant>,
    /// Data placed at the entry point.
    pub prologue: Option<Constant>,
    /// The exception-handling personality.
    pub personality: Option<Constant>,
}

/// What only a global variable has.
#[derive(Clone, Debug, Default)]
pub struct Variable {
    /// The initial value; a declaration has none.
    pub initializer: Option<Constant>,
    /// `constant` rather than `global`.
    pub constant: bool,
    /// Whether something outside may change the value before the program starts.
    pub externally_initialized: bool,
    /// The attributes.
    pub attributes: AttrSet,
    /// The code model, if it is not the module's.
    pub code_model: Option<CodeModel>,
    /// What sanitizers are told.
    pub sanitizers: Sanitizers,
}

/// What a [`Global`] is.
#[derive(Clone, Debug)]
pub enum GlobalKind {
    /// A function. The [`Module`](crate::Module) holds its body.
    Function(Function),
    /// A variable.
    Variable(Variable),
    /// Another name for this address.
    Alias(Constant),
    /// A function that this resolver chooses at load time.
    IFunc(Constant),
}

/// A function, variable, alias or ifunc.
#[derive(Clone, Debug)]
pub struct Global {
    pub(crate) name: Option<Symbol>,
    pub(crate) intrinsic: Option<Intrinsic>,
    pub(crate) reserved_name: bool,
    pub(crate) has_body: bool,
    pub(crate) erased: bool,
    /// What it is.
    pub kind: GlobalKind,
    /// The type of what its address points at; for a function, its function type.
    pub value_type: Type,
    /// The address space that it lives in.
    pub address_space: u32,
    /// The linkage.
    pub linkage: Linkage,
    /// The visibility.
    pub visibility: Visibility,
    /// `dllimport` or `dllexport`.
    pub dll_storage: Option<DllStorage>,
    /// The access model, if thread-local.
    pub thread_local: Option<ThreadLocal>,
    /// Where its address does not matter.
    pub unnamed_addr: Option<UnnamedAddr>,
    /// Whether it is marked `dso_local`. [`Global::is_dso_local`] adds the cases that imply it.
    pub dso_local: bool,
    /// The section.
    pub section: Option<Symbol>,
    /// The partition.
    pub partition: Option<Symbol>,
    /// The comdat.
    pub comdat: Option<ComdatId>,
    /// The alignment, if stated.
    pub align: Option<Align>,
    /// The attached metadata, `!dbg` included.
    pub attachments: Attachments,
}

impl Global {
    /// An external global in address space 0, to pass to [`Context::add_global`](crate::Context::add_global).
    pub fn new(value_type: Type, kind: GlobalKind) -> Self {
        Self {
            name: None,
            intrinsic: None,
            reserved_name: false,
            has_body: false,
            erased: false,
            kind,
            value_type,
            address_space: 0,
            linkage: Linkage::External,
            visibility: Visibility::Default,
            dll_storage: None,
            thread_local: None,
            unnamed_addr: None,
            dso_local: false,
            section: None,
            partition: None,
            comdat: None,
            align: None,
            attachments: Attachments::EMPTY,
        }
    }

    /// The name; a global without one is numbered in text.
    #[inline]
    pub fn name(&self) -> Option<Symbol> {
        self.name
    }

    /// The target-independent intrinsic that this function's name denotes.
    #[inline]
    pub fn intrinsic(&self) -> Option<Intrinsic> {
        self.intrinsic
    }

    /// Whether the name starts with `llvm.`, as those of all intrinsics do.
    #[inline]
    pub fn has_reserved_name(&self) -> bool {
        self.reserved_name
    }

    /// Whether the global was erased from its module.
    #[inline]
    pub fn is_erased(&self) -> bool {
        self.erased
    }

    /// The type of its address.
    #[inline]
    pub fn pointer_type(&self) -> Type {
        Type::pointer(self.address_space)
    }

    /// Its function part.
    #[inline]
    pub fn as_function(&self) -> Option<&Function> {
        if let GlobalKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    /// Its function part.
    pub fn as_function_mut(&mut self) -> Option<&mut Function> {
        if let GlobalKind::Function(function) = &mut self.kind { Some(function) } else { None }
    }

    /// Its variable part.
    #[inline]
    pub fn as_variable(&self) -> Option<&Variable> {
        if let GlobalKind::Variable(variable) = &self.kind { Some(variable) } else { None }
    }

    /// Its variable part.
    pub fn as_variable_mut(&mut self) -> Option<&mut Variable> {
        if let GlobalKind::Variable(variable) = &mut self.kind { Some(variable) } else { None }
    }

    /// A function's attributes; none for any other global.
    #[inline]
    pub fn attributes(&self) -> AttrList {
        self.as_function().map_or(AttrList::EMPTY, |function| function.attributes)
    }

    /// Whether it is a function without a body or a variable without an initializer.
    pub fn is_declaration(&self) -> bool {
        match &self.kind {
            GlobalKind::Function(_) => !self.has_body,
            GlobalKind::Variable(variable) => variable.initializer.is_none(),
            GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
        }
    }

    /// Whether linkage or visibility make it `dso_local`, which text then leaves unsaid.
    pub fn is_implicitly_dso_local(&self) -> bool {
        self.linkage.is_local() || (self.visibility != Visibility::Default && self.linkage != Linkage::ExternWeak)
    }

    /// Whether it resolves within the same linked object.
    pub fn is_dso_local(&self) -> bool {
        self.dso_local || self.is_implicitly_dso_local()
    }

    /// The constants that it refers to: initializer, aliasee, resolver, or personality, prefix and prologue.
    pub fn operands(&self) -> impl Iterator<Item = Constant> + use<> {
        let operands = match &self.kind {
            GlobalKind::Function(function) => [function.personality, function.prefix, function.prologue],
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(*target), None, None],
        };
        operands.into_iter().flatten()
    }

    /// [`Global::operands`], to replace.
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Constant> {
        let operands = match &mut self.kind {
            GlobalKind::Function(it) => [it.personality.as_mut(), it.prefix.as_mut(), it.prologue.as_mut()],
            GlobalKind::Variable(variable) => [variable.initializer.as_mut(), None, None],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(target), None, None],
        };
        operands.into_iter().flatten()
    }
}
