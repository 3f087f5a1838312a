//! The places in a module that a fact can be about.

use lapidary_ir::{GlobalId, InstId, Value};

/// A place that a fact is about. The first field is the function that it lies in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Position {
    /// A function as a whole.
    Function(GlobalId),
    /// What a function returns.
    Result(GlobalId),
    /// A parameter, by index.
    Param(GlobalId, u32),
    /// A call as a whole.
    Call(GlobalId, InstId),
    /// What a call returns.
    CallResult(GlobalId, InstId),
    /// An argument of a call, by index.
    Argument(GlobalId, InstId, u32),
    /// A floating value: an instruction or a block. A global variable is its own owner.
    Value(GlobalId, Value),
}

impl Position {
    /// The global that the position lies in.
    #[inline]
    pub fn owner(self) -> GlobalId {
        let (Self::Function(owner)
        | Self::Result(owner)
        | Self::Param(owner, _)
        | Self::Call(owner, _)
        | Self::CallResult(owner, _)
        | Self::Argument(owner, ..)
        | Self::Value(owner, _)) = self;
        owner
    }

    /// The instruction that the position is, or is a part of.
    #[inline]
    pub fn inst(self) -> Option<InstId> {
        match self {
            Self::Call(_, inst) | Self::CallResult(_, inst) | Self::Argument(_, inst, _) => Some(inst),
            Self::Value(_, value) => value.as_inst(),
            Self::Function(_) | Self::Result(_) | Self::Param(..) => None,
        }
    }
}
