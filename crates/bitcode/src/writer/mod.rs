//! The writer.
//!
//! All bodies are surveyed in parallel for what they need from the module's tables, which are then numbered in order.
//! With the numbers fixed, each body and each stretch of metadata is encoded on its own, and the pieces are joined.

mod abbreviations;
mod constants;
mod function;
mod globals;
mod instructions;
mod metadata;
mod numbering;
mod survey;
mod tables;

use std::io;

use lapidary_ir::{Body, Module, parallel};

use crate::bitstream::{Abbreviation, Encoder, Encoding};
use crate::codes::{MAGIC, MODULE_VERSION, WRAPPER_MAGIC, block, module, record};
use abbreviations::Abbreviations;
use numbering::Numbering;

const PRODUCER: &str = concat!("lapidary", env!("CARGO_PKG_VERSION"));

/// Writes `module`, which should be valid, as LLVM 22 bitcode. One for a Darwin target gets the wrapper.
///
/// No ThinLTO summary, module hash or symbol table is written, so none can be stale. Linkers build the symbol table
/// themselves, and take a module without a summary into regular LTO.
///
/// Besides the errors of `out`, it fails on a string attribute with a null byte, which bitcode cannot hold.
pub fn write(module: &Module, mut out: impl io::Write) -> io::Result<()> {
    let _span = tracing::info_span!("write bitcode").entered();
    let bytes = encode(module)?;
    if let Some(cpu) = darwin_cpu(&module.cx.triple) {
        const HEADER_SIZE: usize = 20;
        let size = u32::try_from(bytes.len()).map_err(|_| io::Error::other("too large for Darwin's wrapper"))?;
        out.write_all(&WRAPPER_MAGIC)?;
        out.write_all([0, HEADER_SIZE as u32, size, cpu].map(u32::to_le_bytes).as_flattened())?;
        out.write_all(&bytes)?;
        let total = HEADER_SIZE + bytes.len();
        out.write_all(&[0; 16][..total.next_multiple_of(16) - total])?;
    } else {
        out.write_all(&bytes)?;
    }
    out.flush()
}

/// The CPU type for the wrapper's header, if `triple` wants a wrapper.
fn darwin_cpu(triple: &str) -> Option<u32> {
    const SYSTEMS: [&str; 9] = ["darwin", "macos", "ios", "tvos", "watchos", "xros", "bridgeos", "driverkit", "macho"];
    const WIDE: u32 = 1 << 24;
    let (architecture, rest) = triple.split_once('-')?;
    rest.split('-').any(|part| SYSTEMS.iter().any(|system| part.starts_with(system))).then(|| match architecture {
        "x86_64" | "x86_64h" => 7 | WIDE,
        "i386" | "i486" | "i586" | "i686" => 7,
        "powerpc" | "ppc" => 18,
        "powerpc64" | "ppc64" => 18 | WIDE,
        _ if architecture.starts_with("thumb") || architecture.starts_with("armv") || architecture == "arm" => 12,
        _ => u32::MAX,
    })
}

fn encode(module: &Module) -> io::Result<Vec<u8>> {
    let bodies: Vec<&Body> = module.bodies().collect();
    let needs = parallel::map(&bodies, |body| survey::needs(&module.cx, body));
    let numbering = Numbering::new(module, &needs);
    let abbreviations = Abbreviations::new(&numbering);
    let string_table = [Abbreviation::new(record::STRING_TABLE, &[Encoding::Blob])];

    let mut out = Encoder::default();
    MAGIC.iter().for_each(|&byte| out.fixed(byte.into(), 8));
    out.enter(block::IDENTIFICATION, &[], &[]);
    out.text_record(record::PRODUCER, &[], PRODUCER.as_bytes());
    out.record(record::EPOCH, &[0]);
    out.leave();

    out.enter(block::MODULE, &[], &abbreviations.module);
    out.record(module::VERSION, &[MODULE_VERSION]);
    out.block_info(&abbreviations.shared());
    tables::types(&mut out, &numbering, &abbreviations);
    tables::attributes(&mut out, &numbering)?;
    let strings = globals::write(&mut out, &numbering);
    constants::write(&mut out, &numbering, &abbreviations, &numbering.constants, |it| numbering.value(it));
    tables::names(&mut out, &numbering, &abbreviations);
    metadata::write(&mut out, &numbering, &abbreviations);
    let jobs = bodies.into_iter().zip(needs).collect();
    let encode = |scratch: &mut _, (body, needs): (_, Vec<_>)| {
        function::encode(&numbering, &abbreviations, body, &needs, scratch)
    };
    let encoded = parallel::map_with(jobs, function::Scratch::default, encode);
    out.reserve(encoded.iter().map(|contents| contents.len() + 8).sum::<usize>() + strings.len() + 64);
    for contents in encoded {
        out.append_block(block::FUNCTION, &abbreviations.function, &contents);
    }
    out.leave();

    out.enter(block::STRING_TABLE, &[], &string_table);
    out.blob_record(record::STRING_TABLE, &[], &strings);
    out.leave();
    Ok(out.into_bytes())
}
