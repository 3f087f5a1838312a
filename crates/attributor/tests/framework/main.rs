//! The framework, used from outside. What the built-in attributes deduce is in `testdata/attributor`.

mod deferred;
mod fixpoint;

use lapidary_attributor::Attributor;
use lapidary_ir::pass::{ModulePass, Report};

/// Runs `pass` on `text`, and returns the result, which must be valid.
fn run(pass: &Attributor, text: &str) -> (String, Report) {
    let mut module = lapidary_text::parse(text.as_bytes()).unwrap();
    lapidary_verifier::verify(&module).unwrap();
    let report = pass.run_on(&mut module);
    let result = lapidary_text::to_string(&module);
    lapidary_verifier::verify(&module).unwrap_or_else(|errors| panic!("{errors}\n{result}"));
    (result, report)
}
