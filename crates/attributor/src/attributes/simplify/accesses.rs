//! All reads and writes of an object whose address stays in sight.

use std::sync::Arc;

use lapidary_alias::{Location, is_volatile_call, use_capture};
use lapidary_callsite::ReferenceKind;
use lapidary_ir::{AllocKind, CaptureComponents, Context, GlobalId, InstId, Intrinsic, Opcode, Use, Value};
use lapidary_value_facts::strip_constant_offsets;
use rustc_hash::FxHashSet;

use crate::attributes::ParamAccess;
use crate::{AbstractAttribute, Function, Lattice, Position, Program, Query, Stage, Start};

/// An object with more writes than this is given up, so that each load is quick to answer.
const MAX_WRITES: usize = 96;
/// So is a parameter with more accesses than this, since each call copies them.
const MAX_THROUGH_PARAM: usize = 32;
/// So is an object with more uses than this behind phis and selects, which other objects may share.
const MAX_SHARED_USES: usize = 64;

/// One read or write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    /// The function that makes it.
    pub function: GlobalId,
    /// A load, a store, or a call whose callee cannot be looked into.
    pub inst: InstId,
    /// Where it starts in the object.
    pub offset: Option<i64>,
    /// How many bytes it covers at most.
    pub size: Option<u64>,
    /// Whether its address is the object's own value plus the offset, so that it touches nothing else.
    pub is_direct: bool,
}

impl Access {
    /// Whether it may touch any of `size` bytes at `offset`.
    pub fn overlaps(&self, offset: Option<i64>, size: Option<u64>) -> bool {
        let ends_before = |start: i64, size: Option<u64>, other: i64| {
            size.is_some_and(|size| i128::from(start) + i128::from(size) <= other.into())
        };
        self.offset
            .zip(offset)
            .is_none_or(|(own, other)| !ends_before(own, self.size, other) && !ends_before(other, size, own))
    }
}

/// The accesses of one object.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AccessLists {
    /// The reads.
    pub reads: Vec<Access>,
    /// The writes.
    pub writes: Vec<Access>,
}

/// All accesses of an object, or `None` if some may be out of sight.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Accessed(pub Option<Arc<AccessLists>>);

impl Lattice for Accessed {
    const MAX_CHANGES: u32 = 4;

    fn best() -> Self {
        Self(Some(Arc::default()))
    }

    fn worst() -> Self {
        Self(None)
    }

    fn either(&self, other: &Self, _: &Context) -> Self {
        let (Some(first), Some(second)) = (&self.0, &other.0) else { return Self(None) };
        let union = |first: &[Access], second: &[Access]| {
            let mut seen = FxHashSet::default();
            first.iter().chain(second).copied().filter(|&access| seen.insert(access)).collect()
        };
        Self(Some(Arc::new(AccessLists {
            reads: union(&first.reads, &second.reads),
            writes: union(&first.writes, &second.writes),
        })))
    }
}

/// The accesses of an `alloca`, a new heap block or an internal variable, or those through a parameter.
#[derive(Default)]
pub struct Accesses {
    own: AccessLists,
    /// The arguments that the pointer is passed as, each described as an access.
    passed: Vec<(Access, usize)>,
}

impl Accesses {
    /// The position of `value`, if it is an object that may stay in sight.
    pub fn object(function: &Function<'_>, value: Value) -> Option<Position> {
        let (cx, body) = (function.cx, function.body);
        if let Some(global) = value.as_global() {
            return (cx[global].linkage.is_local() && cx[global].as_variable().is_some())
                .then_some(Position::Value(global, value));
        }
        let inst = value.as_inst()?;
        let is_object = match body[inst].alloca() {
            Some(alloca) => !alloca.inalloca && !alloca.swift_error,
            None => body.allocation(cx, inst).is_some_and(|it| {
                it.kind.contains(AllocKind::ALLOC) && it.kind.intersects(AllocKind::ZEROED | AllocKind::UNINITIALIZED)
            }),
        };
        is_object.then_some(Position::Value(function.id, value))
    }

    /// The accesses of `object` if no call is given it, which are `None` if it escapes some other way.
    pub(super) fn if_local(function: &Function<'_>, object: InstId) -> Option<Option<AccessLists>> {
        let walk = Walk { pending: vec![(function, object.into(), Some(0), true)], ..Walk::default() };
        walk.finish().map_or(Some(None), |found| found.passed.is_empty().then_some(Some(found.own)))
    }

    fn gather(program: &Program<'_>, position: Position) -> Option<Self> {
        let (cx, owner, mut walk) = (program.cx, position.owner(), Walk::default());
        if let Some(function) = program.definition(owner) {
            walk.pending.push((function, function.value_at(position), Some(0), true));
            return walk.finish();
        }
        // The linker can hand out the bounds of a section.
        cx.definitive_initializer(owner).filter(|_| cx[owner].section.is_none() && cx[owner].thread_local.is_none())?;
        for reference in program.index.references_to(owner) {
            let operand = reference.operand().filter(|_| reference.kind == ReferenceKind::Operand)?;
            let function = program.function(reference.holder);
            let (base, offset) =
                strip_constant_offsets(cx, None, function.body.operand(operand.user, operand.index), false);
            walk.visit(function, operand, (base == owner).then_some(offset), true)?;
        }
        walk.finish()
    }
}

#[derive(Default)]
struct Walk<'a> {
    found: Accesses,
    /// Derived pointers, each with its offset and whether it points at nothing else.
    pending: Vec<(&'a Function<'a>, Value, Option<i64>, bool)>,
    shared: FxHashSet<(GlobalId, InstId)>,
    shared_uses: usize,
}

impl<'a> Walk<'a> {
    fn finish(mut self) -> Option<Accesses> {
        while let Some((function, pointer, offset, is_direct)) = self.pending.pop() {
            function.body.uses(pointer).try_for_each(|operand| self.visit(function, operand, offset, is_direct))?;
        }
        Some(self.found)
    }

    /// `None` if the object gets out of sight.
    fn visit(&mut self, function: &'a Function<'a>, operand: Use, offset: Option<i64>, is_direct: bool) -> Option<()> {
        let (cx, body, Use { user, index }) = (function.cx, function.body, operand);
        self.shared_uses += usize::from(!is_direct);
        (self.shared_uses <= MAX_SHARED_USES && self.found.own.writes.len() <= MAX_WRITES).then_some(())?;
        if !function.reaches(body.block_of(user)) {
            return Some(());
        }
        let access = |size| Access { function: function.id, inst: user, offset, size, is_direct };
        let is_simple = body[user].access().is_some_and(|access| access.is_simple());
        match body[user].opcode {
            Opcode::Load if is_simple => self.found.own.reads.push(access(cx.store_size(body[user].ty))),
            Opcode::Store if is_simple && index == 1 => {
                self.found.own.writes.push(access(cx.store_size(function.type_of(body.operand(user, 0)))));
            }
            Opcode::Gep if body[user].ty.is_pointer() => {
                let step = body.gep_offset(cx, user).filter(|step| step.scaled.is_empty());
                // Offsets wrap at the width of an index.
                let fits = |offset: &i64| {
                    offset.unsigned_abs() < 1 << (cx.index_type(body[user].ty).int_width().unwrap_or(16).min(62) - 2)
                };
                let offset = offset.zip(step).and_then(|(offset, step)| offset.checked_add(step.constant)).filter(fits);
                self.pending.push((function, user.into(), offset, is_direct));
            }
            Opcode::Phi | Opcode::Select => self.share(function, user),
            Opcode::ICmp => {}
            Opcode::Call | Opcode::Invoke => {
                let call = function.call(user);
                let is_free = || index == 0 && body.deallocation(cx, user).is_some_and(|it| it.pointer == call.args[0]);
                match call.intrinsic(cx) {
                    Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd | Intrinsic::Assume) => return Some(()),
                    _ if index >= call.args.len() || is_volatile_call(cx, &call) => return None,
                    _ if is_free() => return Some(()),
                    _ => {}
                }
                let capture = use_capture(cx, body, call.args[index], operand);
                let may_escape = capture.captured.intersects(CaptureComponents::PROVENANCE);
                (!may_escape || call.function(cx).is_some_and(|callee| !cx[callee].is_declaration())).then_some(())?;
                if !may_escape && !capture.forwarded.is_empty() {
                    body[user].ty.is_pointer().then_some(())?;
                    self.share(function, user);
                }
                self.found.passed.push((access(None), index));
            }
            _ => return None,
        }
        Some(())
    }

    /// Follows `inst`, which may also point at other objects.
    fn share(&mut self, function: &'a Function<'a>, inst: InstId) {
        if self.shared.insert((function.id, inst)) {
            self.pending.push((function, inst.into(), None, false));
        }
    }
}

impl AbstractAttribute for Accesses {
    const NAME: &'static str = "accesses";
    const STAGES: &'static [Stage] = &[];
    type Fact = Accessed;

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        match Self::gather(program, position) {
            Some(found) if found.passed.is_empty() => Start::Settled(checked(found.own, position)),
            found => found.map_or(Start::nothing(), Start::open),
        }
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> Accessed {
        let mut all = self.own.clone();
        for &(passed, index) in &self.passed {
            let function = query.program.function(passed.function);
            let (cx, body, call) = (function.cx, function.body, function.call(passed.inst));
            if let Some(inner) =
                query.program.receiving_param(&call, index).and_then(|param| query.get::<Self>(param).0)
            {
                let moved = |access: &Access| {
                    let offset = access.offset.zip(passed.offset).and_then(|(inner, outer)| inner.checked_add(outer));
                    Access { offset, is_direct: false, ..*access }
                };
                all.reads.extend(inner.reads.iter().map(moved));
                all.writes.extend(inner.writes.iter().map(moved));
                continue;
            }
            let capture = use_capture(cx, body, call.args[index], Use { user: passed.inst, index });
            if capture.captured.intersects(CaptureComponents::PROVENANCE) {
                return Accessed(None);
            }
            let size = Location::of_argument(cx, body, &call, index).extent.bound();
            let access = Access { offset: passed.offset.filter(|_| size.is_some()), size, ..passed };
            let effect = ParamAccess::of_argument(query, function, passed.inst, index);
            all.reads.extend(effect.reads().then_some(access));
            all.writes.extend(effect.writes().then_some(access));
        }
        checked(all, position)
    }
}

fn checked(lists: AccessLists, position: Position) -> Accessed {
    let is_small = match position {
        Position::Param(..) => lists.reads.len() + lists.writes.len() <= MAX_THROUGH_PARAM,
        _ => lists.writes.len() <= MAX_WRITES,
    };
    Accessed(is_small.then(|| lists.into()))
}
