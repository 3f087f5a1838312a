//! The command as a process, and the library around it.

mod command;
mod pipeline;
mod reports;
mod watching;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

/// A module in which instcombine and deadargelim both find work.
const SAMPLE: &str = "\
define internal i32 @helper(i32 %x, i32 %unused) {
  %same = add i32 %x, 0
  ret i32 %same
}

define i32 @entry(i32 %x) {
  %dead = mul i32 %x, %x
  %result = call i32 @helper(i32 %x, i32 1)
  ret i32 %result
}
";

/// A scratch folder, with [`SAMPLE`] as `in.ll`, to run the command in.
struct Folder(tempfile::TempDir);

#[derive(Debug)]
struct Printed {
    status: i32,
    output: String,
    errors: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("in.ll", SAMPLE);
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lapidary"));
        command.args(arguments.split_whitespace()).current_dir(&self.0).env_remove("RUST_LOG").env("NO_COLOR", "1");
        command
    }

    /// Runs the command, which must end with `status`.
    #[track_caller]
    fn run(&self, status: i32, arguments: &str) -> Printed {
        let done = self.command(arguments).output().unwrap();
        let [output, errors] = [done.stdout, done.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        let printed = Printed { status: done.status.code().unwrap(), output, errors };
        assert_eq!(printed.status, status, "{printed:?}");
        printed
    }
}

#[track_caller]
fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
