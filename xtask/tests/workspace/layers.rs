//! Dependencies point one way, so that whoever picks one crate compiles little else.

use xtask::command;
use xtask::tools::{output, root};

const ANALYSES: [&str; 5] = ["alias", "callsite", "dominators", "loops", "value-facts"];
const TRANSFORMS: [&str; 5] = ["attributor", "deadargelim", "instcombine", "loop-reduce", "objc-arc-contract"];
const COMMAND_LIBRARIES: [&str; 7] =
    ["anyhow", "clap", "indicatif", "serde_json", "similar", "tempfile", "tracing-subscriber"];

fn may_depend(user: &str, used: &str) -> bool {
    let uses_analyses = ANALYSES.contains(&user) || TRANSFORMS.contains(&user) || user == "verifier";
    used == "ir" || (uses_analyses && ANALYSES.contains(&used)) || (user, used) == ("instcombine", "rules")
}

#[test]
fn library_crates_depend_only_on_lower_layers() {
    let metadata = output(command!(env!("CARGO"), "metadata", "--no-deps", "--format-version=1").current_dir(root()));
    let metadata: serde_json::Value = serde_json::from_str(&metadata.unwrap()).unwrap();
    let mut libraries = Vec::new();
    for package in metadata["packages"].as_array().unwrap() {
        let Some(user) = package["name"].as_str().unwrap().strip_prefix("lapidary-") else { continue };
        libraries.push(user);
        assert!(package["description"].is_string() && package["readme"].is_string(), "{user} lacks metadata");
        for dependency in package["dependencies"].as_array().unwrap().iter().filter(|it| it["kind"] != "dev") {
            let name = dependency["name"].as_str().unwrap();
            let allowed = match name.strip_prefix("lapidary-") {
                Some(used) => may_depend(user, used),
                None => !COMMAND_LIBRARIES.contains(&name) && (name != "rayon" || user == "ir") && name != "lapidary",
            };
            assert!(allowed, "lapidary-{user} must not depend on {name}");
        }
    }
    assert!(ANALYSES.iter().chain(&TRANSFORMS).all(|name| libraries.contains(name)), "{libraries:?}");
}
