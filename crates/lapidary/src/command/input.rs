//! Reading and verifying an input, and explaining what is wrong with it.

use std::fs::{self, File};
use std::io::Read;

use anyhow::{Context, Result};
use lapidary_ir::{Module, upgrade};
use lapidary_text::{Diagnostic, SourceMap};
use lapidary_verifier::{Errors, Location};

use super::files::{Job, is_standard_stream};
use super::watch::Stopwatch;
use super::{Rendered, Streams};
use crate::format::read_named;
use crate::{Format, ReadError};

/// More errors than these are only counted.
const MAX_ERRORS_SHOWN: usize = 10;

pub(super) fn read(job: &Job, verify: bool, streams: &mut Streams<'_>, stopwatch: &mut Stopwatch) -> Result<Module> {
    let name = job.name();
    let bytes = load_unless_text_file(job, streams).with_context(|| format!("cannot read {name}"))?;
    let parsed = match &bytes {
        Some(bytes) => read_named(bytes, &name),
        None => lapidary_text::parse_file(&job.input).map_err(ReadError::from),
    };
    let source = move || bytes.unwrap_or_else(|| fs::read(&job.input).unwrap_or_default());
    let coloured = streams.errors_have_colour;
    let mut module = match parsed {
        Ok(module) => module,
        Err(ReadError::Text(error)) => {
            return Err(Rendered(error.diagnostic().render(&name, &source(), coloured)).into());
        }
        Err(ReadError::Bitcode(error)) => return Err(anyhow::Error::new(error).context(format!("cannot read {name}"))),
    };
    stopwatch.lap("(read)");

    // Like opt, go on without debug info that cannot be trusted.
    if !upgrade::has_current_debug_info(&module.cx) && upgrade::strip_debug_info(&mut module) {
        let _ = writeln!(streams.errors, "warning: ignoring debug info with an invalid version in {name}");
    }
    if verify && let Err(errors) = lapidary_verifier::verify(&module) {
        if !errors.only_debug_info() {
            return Err(Rendered(explain(&errors, &name, &source(), coloured)).into());
        }
        let reason = errors.iter().next().map_or("", |error| &error.message);
        let _ = writeln!(streams.errors, "warning: ignoring invalid debug info in {name}: {reason}");
        upgrade::strip_debug_info(&mut module);
        lapidary_verifier::verify(&module).map_err(|errors| Rendered(explain(&errors, &name, &source(), coloured)))?;
    }
    stopwatch.lap("(verify)");
    Ok(module)
}

/// The bytes of the input. A regular file of text is left for the reader, which never holds all of it.
fn load_unless_text_file(job: &Job, streams: &mut Streams<'_>) -> std::io::Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    if is_standard_stream(&job.input) {
        streams.input.read_to_end(&mut bytes)?;
        return Ok(Some(bytes));
    }
    let mut file = File::open(&job.input)?;
    (&mut file).take(4).read_to_end(&mut bytes)?;
    if Format::of(&bytes) == Format::Text && file.metadata()?.is_file() {
        return Ok(None);
    }
    file.read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

/// The verifier's errors, each with its line of `source` where that is text.
fn explain(errors: &Errors, name: &str, source: &[u8], coloured: bool) -> String {
    let map = SourceMap::new(source).ok();
    let mut text = String::new();
    for error in errors.iter().take(MAX_ERRORS_SHOWN) {
        let span = map.as_ref().and_then(|map| match error.location {
            Location::Module => None,
            Location::Global(global) | Location::Block(global, _) => map.global(global),
            Location::Inst(function, inst) => map.instruction(function, inst),
            Location::Node(node) => map.node(node),
        });
        let message = if span.is_some() { error.message.clone() } else { error.to_string() };
        let labels = span.map(|span| (span, String::new())).into_iter().collect();
        text += &Diagnostic { message, labels, help: None }.render(name, source, coloured);
    }
    if let more @ 1.. = errors.iter().skip(MAX_ERRORS_SHOWN).count() {
        text += &format!("and {more} more\n");
    }
    text
}
