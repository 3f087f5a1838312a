//! Debug records, which stand between instructions and say where a source variable's value is.

use std::ops::Index;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::keyword::keywords;
use crate::{BlockId, Body, IdMap, InstId, NodeId, RecordId, Value};

keywords! {
    /// What a debug record says, spelled after `#`.
    pub enum RecordKind {
        Value = "dbg_value",
        Declare = "dbg_declare",
        DeclareValue = "dbg_declare_value",
        Assign = "dbg_assign",
        Label = "dbg_label",
    }
}

/// What only a `#dbg_assign` has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assignment {
    /// The `DIAssignID` that ties it to a store.
    pub id: NodeId,
    /// The address stored to, or an empty node.
    pub address: Value,
    /// The expression applied to the address.
    pub expression: NodeId,
}

/// `#dbg_value(...)` and its kin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DebugRecord {
    /// What it says.
    pub kind: RecordKind,
    /// The values that the expression reads: one, which may be an empty node, unless `is_list`. A label has none.
    pub values: SmallVec<[Value; 2]>,
    /// Whether the values form a `DIArgList`.
    pub is_list: bool,
    /// The `DILocalVariable`, or the `DILabel`.
    pub variable: NodeId,
    /// The `DIExpression`; a label has none.
    pub expression: Option<NodeId>,
    /// The `DILocation`.
    pub location: NodeId,
    /// The rest of a `#dbg_assign`.
    pub assignment: Option<Box<Assignment>>,
}

impl DebugRecord {
    /// Its values, and the address of an assignment.
    pub fn all_values(&self) -> impl Iterator<Item = Value> {
        self.values.iter().copied().chain(self.assignment.as_ref().map(|assignment| assignment.address))
    }

    /// [`DebugRecord::all_values`], to replace.
    pub fn all_values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.values.iter_mut().chain(self.assignment.as_mut().map(|assignment| &mut assignment.address))
    }
}

/// Where records stand: before an instruction, or at the end of a block that has no terminator yet.
type Anchor = Result<InstId, BlockId>;

/// The first and last of a run of records.
type Run = Option<(RecordId, RecordId)>;

#[derive(Clone, Debug)]
struct Entry {
    record: DebugRecord,
    next: Option<RecordId>,
    erased: bool,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Records {
    entries: Vec<Entry>,
    before: IdMap<InstId, Run>,
    trailing: SmallVec<[(BlockId, Run); 1]>,
    /// The records that may mention a local value. Built by the first edit that asks, so that readers do not pay.
    users: Option<FxHashMap<Value, SmallVec<[RecordId; 2]>>>,
}

impl Records {
    fn take(&mut self, anchor: Anchor) -> Run {
        match anchor {
            Ok(inst) => self.before[inst].and_then(|_| self.before[inst].take()),
            Err(block) => {
                self.trailing.iter().position(|it| it.0 == block).and_then(|at| self.trailing.swap_remove(at).1)
            }
        }
    }

    fn put(&mut self, anchor: Anchor, first: Run, second: Run) {
        let run = match (first, second) {
            (Some((head, middle)), Some((next, tail))) => {
                self.entries[middle.index()].next = Some(next);
                Some((head, tail))
            }
            (None, None) => return,
            _ => first.or(second),
        };
        match anchor {
            Ok(inst) => self.before[inst] = run,
            Err(block) => self.trailing.push((block, run)),
        }
    }

    /// Moves the records at `from` in front of those at `to`.
    pub(super) fn hand_over(&mut self, from: Anchor, to: Anchor) {
        if let moved @ Some(_) = self.take(from) {
            let present = self.take(to);
            self.put(to, moved, present);
        }
    }

    pub(super) fn discard(&mut self, anchor: Anchor) {
        let mut next = self.take(anchor).map(|run| run.0);
        while let Some(record) = next {
            self.entries[record.index()].erased = true;
            next = self.entries[record.index()].next;
        }
    }

    fn index_uses(&mut self, record: RecordId) {
        let Some(users) = &mut self.users else { return };
        for value in self.entries[record.index()].record.all_values().filter(|value| value.is_local()) {
            let list = users.entry(value).or_default();
            if list.last() != Some(&record) {
                list.push(record);
            }
        }
    }

    fn users(&mut self) -> &mut FxHashMap<Value, SmallVec<[RecordId; 2]>> {
        if self.users.is_none() {
            self.users = Some(FxHashMap::default());
            (0..self.entries.len()).for_each(|index| self.index_uses(RecordId::from_index(index)));
        }
        self.users.get_or_insert_default()
    }

    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.entries.iter_mut().flat_map(|entry| entry.record.all_values_mut())
    }

    pub(super) fn reserve(&mut self, records: usize, insts: usize) {
        self.entries.reserve_exact(records);
        if records > 0 && self.before.is_untouched() {
            self.before = IdMap::filled(insts, None);
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.entries.shrink_to_fit();
        self.before.shrink_to_fit();
    }
}

/// Debug records.
impl Body {
    /// Whether the body ever had a debug record.
    #[inline]
    pub fn has_records(&self) -> bool {
        !self.records.entries.is_empty()
    }

    /// The records that stand right before `inst`, in order.
    #[inline]
    pub fn records_before(&self, inst: InstId) -> impl Iterator<Item = RecordId> + Clone {
        let entries = &self.records.entries;
        std::iter::successors(self.records.before[inst].map(|run| run.0), |record| entries[record.index()].next)
            .filter(|record| !entries[record.index()].erased)
    }

    /// Adds `record` after those that stand before `inst`.
    pub fn insert_record(&mut self, inst: InstId, record: DebugRecord) -> RecordId {
        self.add_record(Ok(inst), record)
    }

    /// Adds `record` at the end of `block`, to stand before the next instruction that is appended.
    pub fn append_record(&mut self, block: BlockId, record: DebugRecord) -> RecordId {
        self.add_record(Err(block), record)
    }

    fn add_record(&mut self, anchor: Anchor, record: DebugRecord) -> RecordId {
        let records = &mut self.records;
        let id = RecordId::from_index(records.entries.len());
        records.entries.push(Entry { record, next: None, erased: false });
        records.index_uses(id);
        let present = records.take(anchor);
        records.put(anchor, present, Some((id, id)));
        id
    }

    /// Erases `record`. Erasing twice is harmless.
    pub fn erase_record(&mut self, record: RecordId) {
        self.records.entries[record.index()].erased = true;
    }

    /// Changes `record` in place.
    pub fn edit_record(&mut self, record: RecordId, edit: impl FnOnce(&mut DebugRecord)) {
        edit(&mut self.records.entries[record.index()].record);
        self.records.index_uses(record);
    }

    /// The records that mention the instruction or parameter `value`, oldest first.
    pub fn debug_users(&mut self, value: impl Into<Value>) -> SmallVec<[RecordId; 2]> {
        let value = value.into();
        if !self.has_records() {
            return SmallVec::new();
        }
        let mut users = self.records.users().get(&value).cloned().unwrap_or_default();
        users.sort_unstable();
        users.dedup();
        users.retain(|id| !self.records.entries[id.index()].erased && self[*id].all_values().any(|it| it == value));
        users
    }

    #[inline]
    pub(super) fn has_debug_uses(&mut self, value: Value) -> bool {
        self.has_records() && self.records.users().contains_key(&value)
    }

    /// Makes the debug records that mention `old` mention `new`.
    #[inline]
    pub fn replace_debug_uses(&mut self, old: impl Into<Value>, new: impl Into<Value>) {
        if !self.has_records() {
            return;
        }
        let (old, new) = (old.into(), new.into());
        let Some(users) = self.records.users().remove(&old) else { return };
        for record in &users {
            let values = self.records.entries[record.index()].record.all_values_mut();
            values.filter(|value| **value == old).for_each(|value| *value = new);
        }
        if new.is_local() {
            self.records.users().entry(new).or_default().extend(users);
        }
    }
}

impl Index<RecordId> for Body {
    type Output = DebugRecord;

    #[inline]
    fn index(&self, record: RecordId) -> &DebugRecord {
        &self.records.entries[record.index()].record
    }
}
