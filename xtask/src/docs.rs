//! Running the commands that the manual shows.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::command;
use crate::tools::{output, release_binary, root};

const FENCE: &str = "```sh checked\n";

/// Run each block fenced as `sh checked` in README.md and docs/, in a scratch copy of examples/.
#[derive(clap::Args)]
pub struct Options {
    /// The command that `lapidary` means [default: a release build]
    #[arg(long)]
    tool: Option<PathBuf>,
}

impl Options {
    /// Runs the task.
    pub fn run(&self) -> Result<()> {
        let tool = std::path::absolute(self.tool.clone().map_or_else(release_binary, Ok)?)?;
        let folders = tool.parent().map(Into::into).into_iter();
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        let path = std::env::join_paths(folders.chain(std::env::split_paths(&inherited)))?;
        let pages = walkdir::WalkDir::new(root().join("docs")).sort_by_file_name().into_iter().flatten();
        let pages = pages.map(|entry| entry.into_path()).filter(|page| page.is_file());
        let mut blocks = 0;
        for page in pages.chain([root().join("README.md")]) {
            // A page's blocks share a folder, so that one can use what an earlier one wrote.
            let work = tempfile::tempdir()?;
            output(command!("cp", "-r", root().join("examples"), work.path()))?;
            for rest in fs::read_to_string(&page)?.split(FENCE).skip(1) {
                let script = rest.split("```").next().unwrap_or(rest);
                output(command!("bash", "-euo", "pipefail", "-c", script).env("PATH", &path).current_dir(&work))
                    .with_context(|| format!("in {}:\n{script}", page.display()))?;
                blocks += 1;
            }
        }
        ensure!(blocks > 0, "found no checked block");
        println!("{blocks} passed, 0 failed");
        Ok(())
    }
}
