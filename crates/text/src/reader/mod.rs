//! Reads text into a module.
//!
//! An [`outline`] first cuts the text into runs and gives every global and metadata node its handle. The sections are
//! then parsed in the order in which they depend on each other, the large ones in parallel: see [`sections`].

mod attributes;
mod body;
mod calls;
mod constants;
mod cursor;
mod draft;
mod explain;
mod globals;
mod instructions;
mod links;
mod literals;
mod metadata;
mod names;
mod outline;
mod parser;
mod scan;
mod sections;
mod source;
mod source_map;
mod summary;
mod types;
mod uniquing;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use lapidary_ir::Module;

use self::cursor::Cursor;
use self::outline::Outline;
use self::source::Source;
pub use self::source_map::SourceMap;
use crate::Error;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// Reads a module from its text, and upgrades what older producers wrote.
///
/// Unless the text says otherwise, the module's `source_filename` is empty; see [`parse_named`].
pub fn parse(text: &[u8]) -> Result<Module, Error> {
    parse_named(text, "")
}

/// Like [`parse`], for text from a file or stream called `name`. That becomes the module's identifier, and its
/// `source_filename` unless the text gives one.
pub fn parse_named(text: &[u8], name: impl AsRef<[u8]>) -> Result<Module, Error> {
    let _span = tracing::info_span!("parse").entered();
    match read_by_lines(Source::Bytes(text), name.as_ref()) {
        Ok(module) => Ok(module),
        Err(_) => read_by_tokens(text, name.as_ref(), None),
    }
}

/// Like [`parse_named`], for the file at `path`. This is faster than reading the file first and needs less memory,
/// since the text is not held as a whole.
///
/// To show an [`Error`] with its source line, read the file then.
pub fn parse_file(path: impl AsRef<Path>) -> Result<Module, Error> {
    let name = path.as_ref().as_os_str().as_encoded_bytes();
    let mut file = File::open(&path)?;
    let mut text = Vec::new();
    #[cfg(unix)]
    if let Some(length) =
        file.metadata().ok().filter(|it| it.is_file() && it.len() > 0).and_then(|it| it.len().try_into().ok())
    {
        let _span = tracing::info_span!("parse").entered();
        return read_by_lines(Source::File(&file, length), name).or_else(|_| {
            file.read_to_end(&mut text)?;
            read_by_tokens(&text, name, None)
        });
    }
    file.read_to_end(&mut text)?;
    parse_named(&text, name)
}

/// The quick way, which fails on unusual layouts as well as on errors.
fn read_by_lines(source: Source<'_>, name: &[u8]) -> Result<Module, Error> {
    let mut buffer = Vec::new();
    let head = source.read(0..source.len().min(8), &mut buffer)?;
    if let Some(format) = explain::binary_format(head) {
        return Err(explain::not_text(format));
    }
    let start = if head.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    sections::read(source, &Outline::by_lines(source, start)?, name, None)
}

/// The way that takes any layout, and whose errors are therefore the ones to report.
fn read_by_tokens(text: &[u8], name: &[u8], map: Option<&mut SourceMap>) -> Result<Module, Error> {
    if let Some(format) = explain::binary_format(text) {
        return Err(explain::not_text(format));
    }
    let start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    let module =
        Outline::by_tokens(text, start).and_then(|outline| sections::read(Source::Bytes(text), &outline, name, map));
    module.map_err(|error| explain::explain(error, text, Cursor::new(&text[start..], start).offset()))
}
