//! Why a file cannot be read.

use std::borrow::Cow;
use std::fmt;

/// A file that is truncated, corrupt or from an unsupported version of LLVM.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// What is wrong.
    pub message: String,
    /// Where, in bits from the start of the file.
    pub bit_offset: u64,
    /// The tool that wrote the file, such as `LLVM22.1.0`, if the file got as far as saying so.
    pub producer: Option<String>,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at bit {} (producer: ", self.message, self.bit_offset)?;
        match &self.producer {
            Some(producer) => write!(f, "{})", producer.escape_debug()),
            None => f.write_str("unknown)"),
        }
    }
}

impl std::error::Error for Error {}

/// An [`Error`] on its way up: one word, so that results stay in registers.
#[derive(Debug)]
pub(crate) struct Fault(Box<(Cow<'static, str>, Option<u64>)>);

pub(crate) type Result<T = ()> = std::result::Result<T, Fault>;

impl Fault {
    #[cold]
    pub(crate) fn new(message: impl Into<Cow<'static, str>>) -> Self {
        Self(Box::new((message.into(), None)))
    }

    /// Places the fault, unless something nearer to it already has.
    #[cold]
    pub(crate) fn at(mut self, bit_offset: u64) -> Self {
        self.0.1.get_or_insert(bit_offset);
        self
    }

    pub(crate) fn into_error(self, producer: Option<String>) -> Error {
        Error { message: self.0.0.into_owned(), bit_offset: self.0.1.unwrap_or(0), producer }
    }
}

pub(crate) trait OrFault<T> {
    fn or_fault(self, message: &'static str) -> Result<T>;
}

impl<T> OrFault<T> for Option<T> {
    #[inline]
    fn or_fault(self, message: &'static str) -> Result<T> {
        self.ok_or_else(|| Fault::new(message))
    }
}

#[inline]
pub(crate) fn ensure(holds: bool, message: &'static str) -> Result {
    holds.then_some(()).or_fault(message)
}

pub(crate) fn fail<T>(message: impl Into<Cow<'static, str>>) -> Result<T> {
    Err(Fault::new(message))
}
