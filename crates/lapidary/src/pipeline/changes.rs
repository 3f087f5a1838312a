//! What a pass changed, function by function, as text.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use lapidary_ir::{GlobalId, Module, parallel};
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

const CONTEXT_LINES: usize = 3;
/// Diffing takes quadratic time at worst, so a longer function is shown as replaced whole.
const MAX_DIFFED_LINES: usize = 100_000;

/// How one function changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FunctionChange {
    /// The function's name.
    pub function: String,
    /// A unified diff without file headers. Lines that were only renumbered count as unchanged.
    pub diff: String,
}

/// The text of a module's functions at one moment.
pub struct Snapshot {
    functions: Vec<(GlobalId, String, String)>,
    attribute_groups: HashMap<String, String>,
}

impl Snapshot {
    /// Prints the functions of `module` whose name `wanted` accepts.
    pub fn new(module: &Module, wanted: impl Fn(&str) -> bool) -> Self {
        let text = lapidary_text::to_string(module);
        let definitions = text.match_indices("\ndefine ").map(|(start, _)| {
            let rest = &text[start + 1..];
            &rest[..rest.find("\n}\n").map_or(rest.len(), |end| end + 3)]
        });
        let functions = module.bodies().zip(definitions).filter_map(|(body, definition)| {
            let name = String::from_utf8_lossy(module.cx.name_of(body.function()));
            wanted(&name).then(|| (body.function(), name.into_owned(), definition.to_owned()))
        });
        let groups = text.lines().filter_map(|line| line.strip_prefix("attributes #")?.split_once(" = "));
        Self {
            functions: functions.collect(),
            attribute_groups: groups.map(|(number, group)| (number.into(), group.into())).collect(),
        }
    }

    /// The name and text of each function.
    pub fn functions(&self) -> impl Iterator<Item = (&str, &str)> {
        self.functions.iter().map(|(_, name, text)| (&**name, &**text))
    }

    /// The functions that differ in `later`, which is of the same module.
    pub fn changes(&self, later: &Self) -> Vec<FunctionChange> {
        let new_texts: HashMap<_, _> = later.functions.iter().map(|(id, _, text)| (id, &**text)).collect();
        let old_ids: HashSet<_> = self.functions.iter().map(|(id, ..)| id).collect();
        let old = self.functions.iter().map(|(id, name, text)| (name, &**text, *new_texts.get(id).unwrap_or(&"")));
        let added = later.functions.iter().filter(|(id, ..)| !old_ids.contains(id));
        let changes = parallel::map(old.chain(added.map(|(_, name, text)| (name, "", &**text))), |(name, old, new)| {
            let diff = unified_diff(&self.lines(old), &later.lines(new));
            (!diff.is_empty()).then(|| FunctionChange { function: name.clone(), diff })
        });
        changes.into_iter().flatten().collect()
    }

    /// The lines of `text`, less the numbers that depend on other functions: attribute groups are spelled out.
    fn lines(&self, text: &str) -> Vec<String> {
        let respell = |sigil, number: &str| match sigil {
            '#' => self.attribute_groups.get(number).cloned(),
            _ => (sigil == '!').then(|| "!_".into()),
        };
        text.lines().map(|line| replace_numbers(line, respell)).collect()
    }
}

/// `line` with each `%1`, `!1` or `#1` outside quotes replaced, where `replace` has an answer.
fn replace_numbers(line: &str, replace: impl Fn(char, &str) -> Option<String>) -> String {
    let (mut result, mut rest, mut quoted) = (String::with_capacity(line.len()), line, false);
    while let Some(at) = rest.find(['%', '!', '#', '"']) {
        let sigil = char::from(rest.as_bytes()[at]);
        quoted ^= sigil == '"';
        let end = at + 1 + rest[at + 1..].bytes().take_while(u8::is_ascii_digit).count();
        let replacement = (!quoted && end > at + 1).then(|| replace(sigil, &rest[at + 1..end])).flatten();
        result.push_str(&rest[..at]);
        result.push_str(replacement.as_deref().unwrap_or(&rest[at..end]));
        rest = &rest[end..];
    }
    result + rest
}

/// What is left of a line without the numbers of unnamed values and blocks.
fn shape(line: &str) -> String {
    let code = line.split_once(" ; preds").map_or(line, |(label, _)| label.trim_end());
    replace_numbers(code.trim_start_matches(|c: char| c.is_ascii_digit()), |_, _| Some("%".into()))
}

fn unified_diff(old: &[String], new: &[String]) -> String {
    let mut diff = String::new();
    if old == new {
        return diff;
    }
    let operations = if old.len().max(new.len()) > MAX_DIFFED_LINES {
        vec![similar::DiffOp::Replace { old_index: 0, old_len: old.len(), new_index: 0, new_len: new.len() }]
    } else {
        let [old_shapes, new_shapes] = [old, new].map(|lines| lines.iter().map(|it| shape(it)).collect::<Vec<_>>());
        // With the same shapes, nothing was renumbered, and the numbers themselves are the change.
        let (old, new) = if old_shapes == new_shapes { (old, new) } else { (&*old_shapes, &*new_shapes) };
        capture_diff_slices(Algorithm::Patience, old, new)
    };
    for hunk in group_diff_ops(operations, CONTEXT_LINES) {
        let _ = writeln!(diff, "{}", similar::udiff::UnifiedHunkHeader::new(&hunk));
        for (tag, old_lines, new_lines) in hunk.iter().map(|operation| operation.as_tag_tuple()) {
            let (removed, marker) = if tag == DiffTag::Equal { (&[][..], ' ') } else { (&old[old_lines], '+') };
            for (marker, line) in removed.iter().map(|it| ('-', it)).chain(new[new_lines].iter().map(|it| (marker, it)))
            {
                let _ = writeln!(diff, "{marker}{line}");
            }
        }
    }
    diff
}
