//! What a pass has to say: counters, rule firings, remarks, text and files. Nothing is global, and nothing is printed.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::{Body, GlobalId, InstId, NodeId};

/// A statistic of a pass.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counter {
    /// The name, such as `NumCombined`.
    pub name: Cow<'static, str>,
    /// What is counted.
    pub description: Cow<'static, str>,
}

impl Counter {
    /// A counter with a fixed name.
    pub const fn new(name: &'static str, description: &'static str) -> Self {
        Self { name: Cow::Borrowed(name), description: Cow::Borrowed(description) }
    }
}

/// One change that a pass made.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// The function that changed.
    pub function: GlobalId,
    /// The `DILocation` of the change.
    pub location: Option<NodeId>,
    /// The rule or kind of change.
    pub rule: &'static str,
    /// What changed.
    pub message: String,
}

/// A file that a pass wants written, such as a graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutputFile {
    /// Its name. It may hold a function's name, so whoever writes the file keeps it from acting as a path.
    pub name: String,
    /// Its content.
    pub content: Vec<u8>,
}

/// The results of running a pass, besides the changed IR.
#[derive(Clone, Debug, Default)]
pub struct Report {
    counters: BTreeMap<Cow<'static, str>, (Cow<'static, str>, u64)>,
    firings: FxHashMap<&'static str, u64>,
    /// The remarks, if they are wanted.
    pub remarks: Option<Vec<Remark>>,
    /// What a printing pass printed.
    pub text: Vec<u8>,
    /// The files to write.
    pub files: Vec<OutputFile>,
}

impl Report {
    /// An empty report that collects remarks if `wanted`.
    pub fn with_remarks(wanted: bool) -> Self {
        Self { remarks: wanted.then(Vec::new), ..Self::default() }
    }

    /// Adds `amount` to `counter`. A counter that stays at zero is not listed.
    pub fn count(&mut self, counter: Counter, amount: usize) {
        if amount > 0 {
            self.counters.entry(counter.name).or_insert((counter.description, 0)).1 += amount as u64;
        }
    }

    /// Notes that the rewrite `rule` fired `times` times.
    #[inline]
    pub fn fired(&mut self, rule: &'static str, times: usize) {
        if times > 0 {
            *self.firings.entry(rule).or_default() += times as u64;
        }
    }

    /// Notes a change to `body`, at the source location of `at`. `message` runs only if remarks are wanted.
    #[inline]
    pub fn remark(&mut self, body: &Body, at: Option<InstId>, rule: &'static str, message: impl FnOnce() -> String) {
        if let Some(remarks) = &mut self.remarks {
            let location = at.and_then(|inst| body.location(inst));
            remarks.push(Remark { function: body.function(), location, rule, message: message() });
        }
    }

    /// The value of the counter called `name`.
    pub fn counter(&self, name: &str) -> u64 {
        self.counters.get(name).map_or(0, |entry| entry.1)
    }

    /// The name, description and value of each counter, by name.
    pub fn counters(&self) -> impl Iterator<Item = (&str, &str, u64)> {
        self.counters.iter().map(|(name, (description, value))| (&**name, &**description, *value))
    }

    /// How often each rule fired, by name.
    pub fn firings(&self) -> BTreeMap<&'static str, u64> {
        self.firings.iter().map(|(&rule, &times)| (rule, times)).collect()
    }

    /// Adds all of `other` after what is here.
    pub fn merge(&mut self, other: Self) {
        for (name, (description, value)) in other.counters {
            self.counters.entry(name).or_insert((description, 0)).1 += value;
        }
        for (rule, times) in other.firings {
            *self.firings.entry(rule).or_default() += times;
        }
        if let Some(remarks) = other.remarks {
            self.remarks.get_or_insert_default().extend(remarks);
        }
        self.text.extend(other.text);
        self.files.extend(other.files);
    }
}
