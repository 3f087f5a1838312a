//! The `lapidary` command.

use std::io::{IsTerminal, stderr, stdin, stdout};
use std::process::ExitCode;

use lapidary::command::{Streams, run};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

/// glibc grows a thread's heap page by page: thousands of system calls for a large module, each of which stalls the
/// other threads' page faults. Pages that are only reserved cost nothing.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "there is no safe way to tune the allocator")]
fn grow_heap_in_large_steps() {
    // SAFETY: `mallopt` takes plain numbers, and no other thread runs yet.
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 64 << 20);
        // Setting the padding stops this threshold from rising by itself.
        libc::mallopt(libc::M_MMAP_THRESHOLD, 4 << 20);
    }
}

fn main() -> ExitCode {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    grow_heap_in_large_steps();
    match std::env::var("RUST_LOG").map(|filter| filter.parse::<Targets>()) {
        Ok(Ok(filter)) => {
            tracing_subscriber::registry()
                .with(tracing_subscriber::fmt::layer().with_writer(stderr))
                .with(filter)
                .init();
        }
        Ok(Err(error)) => eprintln!("warning: RUST_LOG is ignored: {error}"),
        Err(_) => {}
    }
    let streams = Streams {
        input: &mut stdin(),
        output: &mut stdout(),
        errors: &mut stderr(),
        output_is_terminal: stdout().is_terminal(),
        errors_have_colour: anstream::AutoStream::choice(&stderr()) != anstream::ColorChoice::Never,
        is_whole_process: true,
    };
    ExitCode::from(run(std::env::args_os(), streams) as u8)
}
