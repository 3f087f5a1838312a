//! The two file formats, under one door.

use std::io::{self, Write};

use lapidary_ir::Module;

/// A format that modules are stored in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// `.ll`
    Text,
    /// `.bc`
    Bitcode,
}

/// Why bytes are not a module.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// They are faulty text.
    #[error(transparent)]
    Text(#[from] lapidary_text::Error),
    /// They are faulty bitcode.
    #[error(transparent)]
    Bitcode(#[from] lapidary_bitcode::Error),
}

impl Format {
    /// The format of a file that starts with `bytes`, by its magic number.
    pub fn of(bytes: &[u8]) -> Self {
        if lapidary_bitcode::is_bitcode(bytes) { Self::Bitcode } else { Self::Text }
    }

    /// Writes `module` in this format.
    pub fn write(self, module: &Module, out: impl Write + Send) -> io::Result<()> {
        match self {
            Self::Text => lapidary_text::write(module, out),
            Self::Bitcode => lapidary_bitcode::write(module, out),
        }
    }
}

/// Reads a module in either format. Verify it before running passes on it.
pub fn read(bytes: &[u8]) -> Result<Module, ReadError> {
    read_named(bytes, "")
}

/// [`read`], for a module that is called `name`.
pub(crate) fn read_named(bytes: &[u8], name: &str) -> Result<Module, ReadError> {
    if Format::of(bytes) == Format::Text {
        return Ok(lapidary_text::parse_named(bytes, name.as_bytes())?);
    }
    let mut module = lapidary_bitcode::read(bytes)?;
    module.cx.identifier = name.into();
    Ok(module)
}
