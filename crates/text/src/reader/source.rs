//! The input, which workers read a piece at a time.

use std::io;

use crate::error::Span;

/// Bytes in memory, or a file that is never in memory as a whole.
#[derive(Clone, Copy)]
pub(super) enum Source<'s> {
    Bytes(&'s [u8]),
    #[cfg(unix)]
    File(&'s std::fs::File, usize),
}

impl<'s> Source<'s> {
    pub fn len(self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            #[cfg(unix)]
            Self::File(_, length) => length,
        }
    }

    /// The bytes of `span`, which are put in `buffer` if they are not in memory.
    #[cfg_attr(not(unix), expect(unused_variables, clippy::ptr_arg))]
    pub fn read<'b>(self, span: Span, buffer: &'b mut Vec<u8>) -> io::Result<&'b [u8]>
    where
        's: 'b,
    {
        match self {
            Self::Bytes(bytes) => Ok(&bytes[span]),
            #[cfg(unix)]
            Self::File(file, _) => {
                if buffer.len() < span.len() {
                    *buffer = vec![0; span.len().next_multiple_of(1 << 17)];
                }
                let piece = &mut buffer[..span.len()];
                std::os::unix::fs::FileExt::read_exact_at(file, piece, span.start as u64)?;
                Ok(piece)
            }
        }
    }
}
