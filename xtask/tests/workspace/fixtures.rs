//! Every fixture as a test of its own.

use std::path::PathBuf;

#[rstest::rstest]
fn fixture(
    #[base_dir = "../testdata"]
    #[files("**/*.ll")]
    path: PathBuf,
) {
    if let Err(error) = xtask::fixtures::Run::of(&path).and_then(|run| run.compare()) {
        panic!("{error:#}");
    }
}
