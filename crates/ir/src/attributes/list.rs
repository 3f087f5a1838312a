//! The attributes of a whole function or call.

use super::AttrSet;
use crate::{Context, Type};

/// One [`AttrSet`] for a function or call as a whole, one for its result and one for each parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct AttrList(u32);

const FUNCTION: usize = 0;
const RESULT: usize = 1;
const FIRST_PARAM: usize = 2;

impl AttrList {
    /// No attributes anywhere.
    pub const EMPTY: AttrList = AttrList(0);

    /// The list of these sets.
    pub fn new(cx: &Context, function: AttrSet, result: AttrSet, params: &[AttrSet]) -> AttrList {
        let mut sets = smallvec::SmallVec::<[AttrSet; 16]>::from_slice(&[function, result]);
        sets.extend_from_slice(params);
        Self::from_sets(cx, &sets)
    }

    /// The list whose [`sets`](Self::sets) are these.
    pub fn from_sets(cx: &Context, sets: &[AttrSet]) -> AttrList {
        let Some(last) = sets.iter().rposition(|set| !set.is_empty()) else { return AttrList::EMPTY };
        let sets = &sets[..=last];
        AttrList(cx.attributes.lists.intern_with(sets, || sets.into()) + 1)
    }

    /// The sets of the function, the result and each parameter, up to the last that is not empty.
    #[inline]
    pub fn sets(self, cx: &Context) -> &[AttrSet] {
        self.0.checked_sub(1).map_or(&[], |index| cx.attributes.lists.get(index))
    }

    /// A small number for side tables. It depends on the order of interning, so nothing may be ordered by it.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    /// Whether there are no attributes anywhere.
    #[inline]
    pub fn is_empty(self) -> bool {
        self == AttrList::EMPTY
    }

    #[inline]
    fn at(self, cx: &Context, slot: usize) -> AttrSet {
        self.sets(cx).get(slot).copied().unwrap_or_default()
    }

    fn with_at(self, cx: &Context, slot: usize, set: AttrSet) -> AttrList {
        if self.at(cx, slot) == set {
            return self;
        }
        let mut sets = self.sets(cx).to_vec();
        sets.resize(sets.len().max(slot + 1), AttrSet::EMPTY);
        sets[slot] = set;
        Self::from_sets(cx, &sets)
    }

    /// The attributes of the function or call as a whole.
    #[inline]
    pub fn function(self, cx: &Context) -> AttrSet {
        self.at(cx, FUNCTION)
    }

    /// The attributes of the result.
    #[inline]
    pub fn result(self, cx: &Context) -> AttrSet {
        self.at(cx, RESULT)
    }

    /// The attributes of parameter `index`.
    #[inline]
    pub fn param(self, cx: &Context, index: usize) -> AttrSet {
        self.at(cx, FIRST_PARAM + index)
    }

    /// The attributes of the parameters, up to the last that has any.
    #[inline]
    pub fn params(self, cx: &Context) -> &[AttrSet] {
        self.sets(cx).get(FIRST_PARAM..).unwrap_or_default()
    }

    /// This list without what does not suit the result and the fixed parameters of `function_type`.
    #[must_use]
    pub fn suited_to(self, cx: &Context, function_type: Type) -> AttrList {
        let mut sets = smallvec::SmallVec::<[AttrSet; 16]>::from_slice(self.sets(cx));
        for (set, ty) in sets.iter_mut().skip(RESULT).zip(cx.subtypes(function_type)) {
            *set = set.suited_to(cx, ty);
        }
        if *sets == *self.sets(cx) { self } else { Self::from_sets(cx, &sets) }
    }

    /// This list with the function's attributes replaced.
    #[must_use]
    pub fn with_function(self, cx: &Context, set: AttrSet) -> AttrList {
        self.with_at(cx, FUNCTION, set)
    }

    /// This list with the result's attributes replaced.
    #[must_use]
    pub fn with_result(self, cx: &Context, set: AttrSet) -> AttrList {
        self.with_at(cx, RESULT, set)
    }

    /// This list with the attributes of parameter `index` replaced.
    #[must_use]
    pub fn with_param(self, cx: &Context, index: usize, set: AttrSet) -> AttrList {
        self.with_at(cx, FIRST_PARAM + index, set)
    }
}
