//! The command line, in opt's spelling.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand, ValueEnum};
use regex_lite::Regex;

use crate::PASSES;

const EXAMPLES: &str = "\
Long options take one dash or two. RUST_LOG=debug logs each pass and function.

Examples:
  lapidary -S -passes=instcombine,deadargelim in.ll -o out.ll
  clang -O2 -Xclang -disable-llvm-passes -c -emit-llvm a.c -o - | lapidary -passes=attributor -o a.bc
  lapidary -passes=instcombine -disable-output -print-changed in.ll
  lapidary -passes=instcombine -disable-output --report=new.json ir/
  lapidary compare baseline.json new.json --max-drop=2 --max-growth=0";

/// An LLVM middle end in pure Rust. Use it in place of opt.
#[derive(Debug, Parser)]
#[command(name = "lapidary", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
#[command(args_override_self = true, disable_help_subcommand = true)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub tool: Option<Tool>,
    #[command(flatten)]
    pub optimize: Optimize,
}

#[derive(Debug, Args)]
pub(super) struct Optimize {
    /// Files of IR text or bitcode, or folders of .ll and .bc files; `-` is standard input
    #[arg(default_value = "-", value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// The output file; with many inputs, the output folder
    #[arg(short = 'o', value_name = "PATH", allow_hyphen_values = true)]
    pub output: Option<PathBuf>,
    /// Write text, not bitcode
    #[arg(short = 'S')]
    pub text: bool,
    /// Write bitcode even to a terminal
    #[arg(short = 'f')]
    pub force: bool,
    /// The passes to run, such as `instcombine,deadargelim`
    #[arg(short = 'p', long, value_name = "PIPELINE", default_value = "", hide_default_value = true)]
    pub passes: String,
    /// List the passes
    #[arg(long)]
    pub print_passes: bool,
    /// Write no IR
    #[arg(long)]
    pub disable_output: bool,
    /// Do not verify the output, nor the input unless a pass runs on it
    #[arg(long)]
    pub disable_verify: bool,
    /// Verify after every pass, and name the one at fault
    #[arg(long)]
    pub verify_each: bool,
    /// The number of threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = thread_count)]
    pub threads: Option<NonZeroUsize>,
    #[command(flatten)]
    pub statistics: Statistics,
    #[command(flatten)]
    pub watch: Watch,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Statistics")]
pub(super) struct Statistics {
    /// Print the passes' counters
    #[arg(long)]
    pub stats: bool,
    /// Print the counters as one JSON object
    #[arg(long)]
    pub stats_json: bool,
    /// Print the time that each pass took
    #[arg(long)]
    pub time_passes: bool,
    /// Append counters and times to this file, not to standard error
    #[arg(long, value_name = "FILE")]
    pub info_output_file: Option<PathBuf>,
    /// Write a JSON report of counters, rule firings and sizes for each file and pass
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Add a diff of each changed function to the report
    #[arg(long, requires = "report")]
    pub report_diffs: bool,
    /// Add timings to the report
    #[arg(long, requires = "report")]
    pub report_timings: bool,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Watching passes")]
pub(super) struct Watch {
    /// Print the IR before these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',', value_parser = pass_name)]
    pub print_before: Vec<String>,
    /// Print the IR after these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',', value_parser = pass_name)]
    pub print_after: Vec<String>,
    /// Print the IR before every pass
    #[arg(long)]
    pub print_before_all: bool,
    /// Print the IR after every pass
    #[arg(long)]
    pub print_after_all: bool,
    /// Print a diff of each function that a pass changes
    #[arg(long, value_name = "STYLE", num_args = 0..=1, require_equals = true, default_missing_value = "auto")]
    pub print_changed: Option<DiffStyle>,
    /// Print only these functions
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    pub filter_print_funcs: Vec<String>,
    /// Skip pass runs after the Nth, and list them all; -1 skips none
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    pub opt_bisect_limit: Option<i64>,
    /// Say what the passes whose names match change, by which rule and where
    #[arg(long, value_name = "REGEX", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    pub pass_remarks: Option<Regex>,
    /// Write the remarks to this file as JSON
    #[arg(long, value_name = "FILE")]
    pub pass_remarks_output: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum DiffStyle {
    /// Coloured on a terminal
    #[value(alias = "quiet")]
    Auto,
    /// Never coloured
    #[value(alias = "diff-quiet")]
    Diff,
    /// Always coloured
    #[value(alias = "cdiff-quiet")]
    Cdiff,
}

#[derive(Debug, Subcommand)]
pub(super) enum Tool {
    /// Compare a report with a baseline; exit 2 if a figure moved past a threshold
    Compare(Compare),
    /// Show a report as one HTML page
    Html {
        /// A report that --report wrote
        report: PathBuf,
        /// The output file
        #[arg(short = 'o', value_name = "FILE", default_value = "-")]
        output: PathBuf,
    },
    /// Print a shell's completion script
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Args)]
pub(super) struct Compare {
    /// The older report
    pub baseline: PathBuf,
    /// The newer report
    pub report: PathBuf,
    /// Fail if a counter or a rule's firings fall by more than this
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub max_drop: Option<f64>,
    /// Fail if a counter or a rule's firings rise by more than this
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub max_rise: Option<f64>,
    /// Fail if a size after a pass grows by more than this
    #[arg(long, value_name = "PERCENT", value_parser = percent)]
    pub max_growth: Option<f64>,
    /// Compare file by file, not by sums
    #[arg(long)]
    pub per_file: bool,
    /// The form of the output
    #[arg(long, default_value = "text")]
    pub format: TableFormat,
    /// The output file
    #[arg(short = 'o', value_name = "FILE", default_value = "-")]
    pub output: PathBuf,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub(super) enum TableFormat {
    Text,
    Markdown,
    Json,
    Html,
}

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').parse().ok();
    number.filter(|&percent| percent >= 0.0).ok_or("expected a percentage, such as 0 or 2.5")
}

fn thread_count(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().ok().filter(|count: &NonZeroUsize| count.get() <= 1024).ok_or("expected a number from 1 to 1024")
}

fn pass_name(text: &str) -> Result<String, &'static str> {
    let is_known = PASSES.iter().any(|pass| pass.name == text);
    is_known.then(|| text.into()).ok_or("no such pass; `lapidary --print-passes` lists them")
}

impl Arguments {
    /// Reads a command line, whose first word is the program.
    pub(super) fn from_words(words: impl IntoIterator<Item = OsString>) -> Result<Self, clap::Error> {
        let mut command = Self::command();
        let mut words: Vec<OsString> = words.into_iter().collect();
        let mut is_value = true;
        for word in words.iter_mut().take_while(|word| *word != "--") {
            if std::mem::replace(&mut is_value, word == "-o") {
                continue;
            }
            let text = word.to_string_lossy();
            let Some(option) = text.strip_prefix('-') else { continue };
            let name = option.split_once('=').map_or(option, |(name, _)| name);
            if let Some(advice) = advice_for(name.trim_start_matches('-')) {
                return Err(command.error(ErrorKind::UnknownArgument, format!("unknown option '{text}': {advice}")));
            }
            if name.len() > 1 && name.starts_with(|c: char| c.is_ascii_alphabetic()) {
                *word = [OsString::from("-"), word.clone()].into_iter().collect();
            } else if ["-S", "-f", "-o"].contains(&name) {
                is_value = option == "-o";
                *word = option.into();
            }
        }
        Self::from_arg_matches(&command.try_get_matches_from(words)?)
    }
}

/// What to write instead of one of opt's options that lapidary lacks.
fn advice_for(option: &str) -> Option<String> {
    if PASSES.iter().any(|pass| pass.name == option) {
        return Some(format!("write -passes={option}"));
    }
    let is_level = ["O0", "O1", "O2", "O3", "Os", "Oz"].contains(&option);
    is_level.then(|| "there are no default pipelines; name passes with -passes=".into())
}
