//! Reading opt's pipeline text, such as `function(instcombine<no-verify-fixpoint>),deadargelim`.
//!
//! Each pass knows what it runs on, so the wrappers only group, and a flat list may mix passes in any order.

use crate::{PASSES, Pass};

const WRAPPERS: [&str; 5] = ["module", "cgscc", "function", "loop", "loop-mssa"];

/// What is wrong with a pipeline's text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}\n  {text}\n  {:>width$}", "^", width = text[..*offset].chars().count() + 1)]
pub struct SyntaxError {
    /// The pipeline.
    pub text: String,
    /// The byte offset of the fault.
    pub offset: usize,
    /// The fault.
    pub message: String,
}

/// The passes that `text` names, in order.
pub(super) fn parse(text: &str) -> Result<Vec<Pass>, SyntaxError> {
    let fail =
        |rest: &str, message: String| SyntaxError { text: text.into(), offset: text.len() - rest.len(), message };
    let (mut passes, mut depth, mut rest) = (Vec::new(), 0usize, text.trim_start());
    while !rest.is_empty() {
        let (item, after) = rest.split_at(item_length(rest));
        let item = item.trim_end();
        if let Some(inner) = after.strip_prefix('(') {
            if !WRAPPERS.contains(&split_parameters(item).0) {
                let known = WRAPPERS.join(", ");
                return Err(fail(rest, format!("`{item}` cannot hold passes; these can: {known}")));
            }
            (depth, rest) = (depth + 1, inner.trim_start());
            if !rest.starts_with(')') {
                continue;
            }
        } else {
            passes.push(make(item).map_err(|message| fail(rest, message))?);
            rest = after;
        }
        while let Some(outer) = rest.strip_prefix(')') {
            depth = depth.checked_sub(1).ok_or_else(|| fail(rest, "this `)` closes nothing".into()))?;
            rest = outer.trim_start();
        }
        rest = match rest.strip_prefix(',').map(str::trim_start) {
            Some("") => return Err(fail("", "expected a pass".into())),
            Some(next) => next,
            None if rest.is_empty() => rest,
            None => return Err(fail(rest, "expected `,`".into())),
        };
    }
    if depth > 0 { Err(fail("", "expected `)`".into())) } else { Ok(passes) }
}

/// The length of the name and parameters that `text` starts with.
fn item_length(text: &str) -> usize {
    let mut in_parameters = false;
    let ends_item = |c: char| {
        in_parameters = c == '<' || (in_parameters && c != '>');
        !in_parameters && ",()".contains(c)
    };
    text.find(ends_item).unwrap_or(text.len())
}

fn split_parameters(item: &str) -> (&str, &str) {
    item.strip_suffix('>').and_then(|open| open.split_once('<')).unwrap_or((item, ""))
}

fn make(item: &str) -> Result<Pass, String> {
    let named = |name| PASSES.iter().find(|pass| pass.name == name);
    let (name, parameters) = if named(item).is_some() { (item, "") } else { split_parameters(item) };
    let pass = named(name).ok_or_else(|| explain_unknown(item, name))?;
    let parameters: Vec<_> = parameters.split(';').filter(|parameter| !parameter.is_empty()).collect();
    pass.make(&parameters).map_err(|reason| format!("bad parameters for `{name}`: {reason}"))
}

fn explain_unknown(item: &str, name: &str) -> String {
    if item.is_empty() {
        return "expected a pass".into();
    }
    let distance = |known| strsim::damerau_levenshtein(item, known).min(strsim::damerau_levenshtein(name, known));
    let nearest = PASSES.iter().map(|pass| (distance(pass.name), pass.name)).min();
    match nearest.filter(|&(distance, known)| distance <= known.len() / 3 + 1) {
        Some((_, known)) => format!("unknown pass `{item}`; did you mean `{known}`?"),
        None => format!("unknown pass `{item}`; `lapidary --print-passes` lists the passes"),
    }
}
