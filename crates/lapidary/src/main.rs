//! The `lapidary` command.

use std::io::{IsTerminal, stderr, stdin, stdout};
use std::process::ExitCode;

use lapidary::command::{Streams, run};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

fn main() -> ExitCode {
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
