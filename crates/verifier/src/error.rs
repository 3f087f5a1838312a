//! What the verifier reports, and how its checks say so.

use std::fmt;

use lapidary_ir::{BlockId, Context, GlobalId, InstId, NodeId};

/// What an error is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    /// A variable, alias or ifunc, or a function's header.
    Global(GlobalId),
    /// A block of a function.
    Block(GlobalId, BlockId),
    /// An instruction of a function, or a debug record that stands before it.
    Inst(GlobalId, InstId),
    /// A metadata node.
    Node(NodeId),
    /// The module as a whole.
    Module,
}

impl Location {
    /// The global that is at fault, or holds what is.
    pub fn global(self) -> Option<GlobalId> {
        match self {
            Self::Global(global) | Self::Block(global, _) | Self::Inst(global, _) => Some(global),
            Self::Node(_) | Self::Module => None,
        }
    }
}

/// One broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The rule, in words.
    pub message: String,
    /// Where it is broken.
    pub location: Location,
    /// The name of [`Location::global`]; empty if there is none.
    pub global_name: String,
    /// Whether the rule is about debug info, without which the program means the same.
    pub is_debug_info: bool,
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.global_name.is_empty() {
            write!(out, "in @{}: ", self.global_name.escape_debug())?;
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The errors of a module: at least one and at most [`Errors::LIMIT`], with those in debug info last.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Errors(Vec<Error>);

impl Errors {
    /// How many errors are kept.
    pub const LIMIT: usize = 20;

    /// The first error.
    pub fn first(&self) -> &Error {
        &self.0[0]
    }

    /// The errors.
    pub fn iter(&self) -> std::slice::Iter<'_, Error> {
        self.0.iter()
    }

    /// Whether nothing but debug info is broken. `opt` then warns, strips the debug info and verifies again.
    pub fn only_debug_info(&self) -> bool {
        self.first().is_debug_info
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.first().fmt(out)?;
        self.iter().skip(1).try_for_each(|error| write!(out, "\n{error}"))
    }
}

impl std::error::Error for Errors {}

/// A broken rule that does not know its location yet. One word wide, so that a [`Check`] fits a register.
#[derive(Clone)]
pub(crate) struct Fault(Box<(String, bool)>);

pub(crate) type Check<T = ()> = Result<T, Fault>;

impl Fault {
    #[cold]
    #[inline(never)]
    pub(crate) fn new(message: fmt::Arguments<'_>, is_debug_info: bool) -> Self {
        Self(Box::new((message.to_string(), is_debug_info)))
    }
}

impl From<&str> for Fault {
    #[cold]
    #[inline(never)]
    fn from(message: &str) -> Self {
        Self(Box::new((message.into(), false)))
    }
}

macro_rules! fail {
    ($($message:tt)*) => {
        return Err($crate::error::Fault::new(format_args!($($message)*), false))
    };
}

macro_rules! ensure {
    ($holds:expr, $($message:tt)*) => {
        if !$holds {
            fail!($($message)*);
        }
    };
}

/// [`ensure!`] for a rule about debug info.
macro_rules! ensure_debug {
    ($holds:expr, $($message:tt)*) => {
        if !$holds {
            return Err($crate::error::Fault::new(format_args!($($message)*), true));
        }
    };
}

/// What one job found: errors, and facts for the checks that span functions.
#[derive(Default)]
pub(crate) struct Findings {
    errors: Vec<(Location, Fault)>,
    /// Faults of nodes, which count only if something refers to the node.
    pub(crate) suspects: Vec<(NodeId, Fault)>,
    /// Each `DIAssignID` on an instruction, with its function.
    pub(crate) assignments: Vec<(NodeId, GlobalId)>,
    /// Each `DIAssignID` in a debug record, with its function.
    pub(crate) assignment_records: Vec<(NodeId, GlobalId)>,
    /// Each call of `llvm.localrecover`, with the function and the index that it names.
    pub(crate) recovered_locals: Vec<(Location, GlobalId, u64)>,
}

impl Findings {
    #[inline]
    pub(crate) fn note(&mut self, location: Location, check: Check) {
        if let Err(fault) = check {
            self.errors.push((location, fault));
        }
    }

    pub(crate) fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub(crate) fn is_empty(&self) -> bool {
        let has_assignments = !self.assignments.is_empty() || !self.assignment_records.is_empty();
        !self.has_errors() && !has_assignments && self.suspects.is_empty() && self.recovered_locals.is_empty()
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.errors.extend(other.errors);
        self.suspects.extend(other.suspects);
        self.assignments.extend(other.assignments);
        self.assignment_records.extend(other.assignment_records);
        self.recovered_locals.extend(other.recovered_locals);
    }

    pub(crate) fn into_result(mut self, cx: &Context) -> Result<(), Errors> {
        self.errors.sort_by_key(|(_, fault)| fault.0.1);
        let describe = |(location, Fault(fault)): (Location, Fault)| {
            let name = location.global().map_or(&[][..], |global| cx.name_of(global));
            Error {
                message: fault.0,
                location,
                global_name: String::from_utf8_lossy(name).into(),
                is_debug_info: fault.1,
            }
        };
        let errors: Vec<_> = self.errors.into_iter().take(Errors::LIMIT).map(describe).collect();
        if errors.is_empty() { Ok(()) } else { Err(Errors(errors)) }
    }
}
