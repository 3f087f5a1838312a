//! Handles that stay meaningful while a body is edited.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Body, InstId, TrackingHandle, Value};

/// A value that reads as gone once it is erased. It costs nothing to make or keep, since ids are never reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct WeakHandle(Value);

impl WeakHandle {
    /// A handle to `value`.
    pub fn new(value: impl Into<Value>) -> Self {
        Self(value.into())
    }

    /// The value, unless it was erased.
    pub fn get(self, body: &Body) -> Option<Value> {
        (!body.is_erased(self.0)).then_some(self.0)
    }
}

impl From<Value> for WeakHandle {
    fn from(value: Value) -> Self {
        Self(value)
    }
}

impl From<InstId> for WeakHandle {
    fn from(inst: InstId) -> Self {
        Self(inst.into())
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Tracked {
    values: Vec<Option<Value>>,
    watchers: FxHashMap<Value, SmallVec<[TrackingHandle; 2]>>,
}

impl Tracked {
    fn watch(&mut self, handle: TrackingHandle, value: Option<Value>) {
        self.values[handle.index()] = value;
        if let Some(value) = value.filter(|value| value.is_local()) {
            self.watchers.entry(value).or_default().push(handle);
        }
    }

    #[inline]
    fn redirect(&mut self, old: Value, new: Option<Value>) {
        if !self.watchers.is_empty() {
            for handle in self.watchers.remove(&old).unwrap_or_default() {
                self.watch(handle, new);
            }
        }
    }

    #[inline]
    pub(super) fn replace(&mut self, old: Value, new: Value) {
        self.redirect(old, Some(new));
    }

    #[inline]
    pub(super) fn forget(&mut self, value: Value) {
        self.redirect(value, None);
    }

    pub(super) fn values_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        self.values.iter_mut().flatten()
    }
}

/// Tracking handles.
impl Body {
    /// A handle that follows `value` through [`Body::replace_all_uses`], and reads as gone once what it holds is erased.
    pub fn track(&mut self, value: impl Into<Value>) -> TrackingHandle {
        let handle = TrackingHandle::from_index(self.tracked.values.len());
        self.tracked.values.push(None);
        self.tracked.watch(handle, Some(value.into()));
        handle
    }

    /// What `handle` holds now, unless that was erased.
    pub fn tracked(&self, handle: TrackingHandle) -> Option<Value> {
        self.tracked.values.get(handle.index()).copied()?.filter(|&value| !self.is_erased(value))
    }
}
