//! The fixture tests are made from the files in testdata/, so a new file must rebuild them.

fn main() {
    println!("cargo::rerun-if-changed=../testdata");
}
