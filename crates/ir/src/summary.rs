//! ThinLTO summary entries: the `^N = kind: ...` lines of a module.
//!
//! All entries share one shape, a tree of labelled values, so they are kept as that tree. They describe the module as
//! it was when they were computed; no pass brings them up to date.

/// The summary entries of a module, in the order of their source.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The entries.
    pub entries: Vec<SummaryEntry>,
}

/// One `^id = kind: value` line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SummaryEntry {
    /// The number by which other entries refer to it.
    pub id: u32,
    /// `module`, `gv`, `typeid`, `typeidCompatibleVTable`, `flags` or `blockcount`.
    pub kind: String,
    /// What follows the kind.
    pub value: SummaryValue,
}

/// A part of a summary entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SummaryValue {
    /// A count, flag, hash or offset.
    Number(i128),
    /// A quoted name or path.
    String(Vec<u8>),
    /// A bare word, such as a linkage.
    Keyword(String),
    /// `^N`, another entry.
    Reference(u32),
    /// `label: value`
    Labelled(String, Box<SummaryValue>),
    /// `keyword value`, as in `readonly ^3`.
    Qualified(String, Box<SummaryValue>),
    /// `(a, b)`
    List(Vec<SummaryValue>),
    /// `[low, high]`
    Range(Vec<SummaryValue>),
}

impl Summary {
    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }
}

impl SummaryValue {
    /// The value labelled `label` in this list.
    pub fn get(&self, label: &str) -> Option<&SummaryValue> {
        let Self::List(items) = self else { return None };
        items.iter().find_map(|item| match item {
            Self::Labelled(name, value) if name == label => Some(&**value),
            _ => None,
        })
    }
}
