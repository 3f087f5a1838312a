//! `range`

use lapidary_ir::{AttrSet, Attribute, Context, InstId, Type, Value};
use lapidary_value_facts::ConstantRange;

use super::ValueProperty;
use crate::{Function, Lattice};

/// The integer lies in a range, unless it is poison.
pub struct Range;

/// Where an integer lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Bounds {
    /// There is no such integer.
    Nowhere,
    /// In this range, which is neither empty nor full.
    Within(Box<ConstantRange>),
    /// Anywhere.
    Anywhere,
}

impl From<ConstantRange> for Bounds {
    fn from(range: ConstantRange) -> Self {
        match (range.is_empty(), range.is_full()) {
            (true, _) => Self::Nowhere,
            (_, true) => Self::Anywhere,
            _ => Self::Within(range.into()),
        }
    }
}

impl Lattice for Bounds {
    const MAX_CHANGES: u32 = 8;

    fn best() -> Self {
        Self::Nowhere
    }

    fn worst() -> Self {
        Self::Anywhere
    }

    fn either(&self, other: &Self, _: &Context) -> Self {
        match (self, other) {
            (Self::Nowhere, bounds) | (bounds, Self::Nowhere) => bounds.clone(),
            (Self::Within(first), Self::Within(second)) => first.union(second).into(),
            _ => Self::Anywhere,
        }
    }

    fn both(&self, other: &Self, _: &Context) -> Self {
        match (self, other) {
            (Self::Anywhere, bounds) | (bounds, Self::Anywhere) => bounds.clone(),
            (Self::Within(first), Self::Within(second)) => first.intersect(second).into(),
            _ => Self::Nowhere,
        }
    }
}

impl ValueProperty for Range {
    const NAME: &'static str = "range";
    type Fact = Bounds;

    fn applies_to(_: &Context, ty: Type) -> bool {
        ty.int_width().is_some_and(|width| width > 1)
    }

    fn stated(cx: &Context, attributes: AttrSet) -> Bounds {
        let range = attributes.range(cx).filter(|range| range.lower != range.upper);
        range.map_or(Bounds::Anywhere, |range| ConstantRange::new(range.lower.clone(), range.upper.clone()).into())
    }

    fn local(function: &Function<'_>, value: Value, at: InstId) -> Bounds {
        function.facts_at(at).range(value, false).into()
    }

    fn attribute(bounds: &Bounds) -> Option<Attribute> {
        let Bounds::Within(range) = bounds else { return None };
        Some(Attribute::range(range.lower().clone(), range.upper().clone()))
    }
}
