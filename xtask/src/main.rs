//! `cargo xtask TASK`

use std::process::ExitCode;

use clap::Parser;

/// lapidary's development tasks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Bench(xtask::bench::Options),
    CheckDocs(xtask::docs::Options),
    CheckFixtures(xtask::fixtures::Options),
    Corpus(xtask::corpus::Options),
    Difftest(xtask::difftest::Options),
    Prove(xtask::prove::Options),
    Rank(xtask::rank::Options),
    Scaling(xtask::scaling::Options),
    Stats(xtask::stats::Options),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Bench(options) => options.run(),
        Task::CheckDocs(options) => options.run(),
        Task::CheckFixtures(options) => options.run(),
        Task::Corpus(options) => options.run(),
        Task::Difftest(options) => options.run(),
        Task::Prove(options) => options.run(),
        Task::Rank(options) => options.run(),
        Task::Scaling(options) => options.run(),
        Task::Stats(options) => options.run(),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
