//! Forming `storeStrong(slot, new)` from a load of the old value, a retain of the new, the store and a release.
//!
//! All four come to happen at the store, so each of the others must be free to move there.

use lapidary_alias::{AliasAnalysis, Location, identity_root, strip_casts, underlying_object};
use lapidary_ir::{AttrKind, AttrList, AttrSet, CallInfo, InstId, Intrinsic, Opcode, TailKind, Type, Value};

use crate::kind::{is_leaf, may_release};
use crate::{ArcKind, Contraction, MAX_SEARCH, STORE_STRONGS};

impl Contraction<'_> {
    pub(crate) fn form_store_strong(&mut self, release: InstId) {
        let Some((load, store, retain)) = self.find_assignment(release) else { return };
        self.note(store, "store-strong", "formed storeStrong");
        self.report.count(STORE_STRONGS, 1);
        let cx = self.cx;
        let callee = cx.declare_intrinsic(Intrinsic::ObjcStoreStrong, &[]);
        let attributes = AttrList::EMPTY.with_function(cx, AttrSet::new(cx, [AttrKind::NoUnwind]));
        let info = CallInfo { attributes, ..CallInfo::new(cx[callee].value_type) };
        let args = [self.body.operand(load, 0), self.object_of(retain)];
        let call = self.insert_call(store, release, info, callee.into(), &args);
        self.store_strongs.push(call);
        self.erase_call(retain);
        self.erase_call(release);
        self.body.erase(cx, store);
        self.body.delete_dead(cx, [load]);
    }

    /// The load, store and retain that make an assignment with `release`.
    fn find_assignment(&self, release: InstId) -> Option<(InstId, InstId, InstId)> {
        let (cx, body) = (self.cx, &*self.body);
        let load = body.defined_by(self.object_of(release), Opcode::Load)?;
        let is_plain = |inst: InstId| {
            body[inst].access().is_some_and(|access| access.is_simple())
                && body.operands(inst).iter().all(|&operand| body.type_of(cx, operand) == Type::PTR)
        };
        if !is_plain(load) || body[load].ty != Type::PTR || body.block_of(load) != body.block_of(release) {
            return None;
        }
        let store = self.next_write(load, release).filter(|&it| body[it].opcode == Opcode::Store && is_plain(it))?;
        if strip_casts(cx, body, body.operand(store, 1)) != strip_casts(cx, body, body.operand(load, 0)) {
            return None;
        }
        let new = identity_root(cx, body, body.operand(store, 0));
        let is_obstacle =
            |inst| ArcKind::of(cx, body, inst) == ArcKind::Retain || inst != release && may_release(cx, body, inst);
        let retain = body.insts_before(store).take(MAX_SEARCH).find(|&inst| is_obstacle(inst))?;
        let fits = ArcKind::of(cx, body, retain) == ArcKind::Retain
            && self.object_of(retain) == new
            && body.type_of(cx, new) == Type::PTR
            && self.may_release_early(store, release, load.into());
        fits.then_some((load, store, retain))
    }

    /// The first instruction after `load`, but for `release`, that may write what it read.
    fn next_write(&self, load: InstId, release: InstId) -> Option<InstId> {
        let (cx, body) = (self.cx, &*self.body);
        let (slot, analysis) = (Location::of(cx, body, load)?, AliasAnalysis::new(cx, body));
        body.insts_after(load).take(MAX_SEARCH).find(|&inst| {
            inst != release
                && body.may_write_memory(cx, inst)
                && !ArcKind::of(cx, body, inst).is_retain()
                && analysis.mod_ref(inst, slot).writes()
        })
    }

    /// Whether nothing from `store` to `release` needs `old` alive, or any object that `old` may be keeping alive.
    fn may_release_early(&self, store: InstId, release: InstId, old: Value) -> bool {
        let (cx, body) = (self.cx, &*self.body);
        let analysis = AliasAnalysis::new(cx, body);
        let is_outside_heap = |pointer| {
            let object = underlying_object(cx, body, pointer);
            object.is_constant() || body.defined_by(object, Opcode::Alloca).is_some()
        };
        let pointers = |values: &[Value]| {
            let pointers = values.iter().filter(|&&value| cx.scalar_type(body.type_of(cx, value)).is_pointer());
            pointers.copied().collect::<smallvec::SmallVec<[Value; 4]>>()
        };
        let is_harmless = |inst: InstId| match (body.address(inst), body.call(inst)) {
            (Some(address), _) => is_outside_heap(address) && !may_release(cx, body, inst),
            (_, Some(call)) => is_leaf(cx, body, inst) && pointers(call.args).into_iter().all(is_outside_heap),
            _ if body[inst].opcode == Opcode::ICmp && body.operand(inst, 1).is_constant() => true,
            _ => {
                let may_be_old = |pointer| !is_outside_heap(pointer) && analysis.may_be_same_object(pointer, old);
                body[inst].opcode != Opcode::Fence && !pointers(body.operands(inst)).into_iter().any(may_be_old)
            }
        };
        body.comes_before(release, store)
            || body.insts_after(store).take(MAX_SEARCH).find(|&it| it == release || !is_harmless(it)) == Some(release)
    }

    /// Marks the new calls `tail`, unless a slot may be in this function's frame.
    pub(crate) fn mark_tail_calls(&mut self) {
        let (cx, body) = (self.cx, &*self.body);
        let in_frame = [AttrKind::ByVal, AttrKind::InAlloca, AttrKind::Preallocated];
        let pins_frame = |inst: InstId| {
            body[inst].opcode == Opcode::Alloca
                || body.call(inst).is_some_and(|call| call.has_function_attribute(cx, AttrKind::ReturnsTwice))
        };
        if self.store_strongs.is_empty()
            || cx.as_function(cx[body.function()].value_type).is_some_and(|signature| signature.variadic)
            || body.params().iter().any(|&param| body.param_attributes(cx, param).has_any(cx, &in_frame))
            || body.all_insts().any(pins_frame)
        {
            return;
        }
        for call in self.store_strongs.clone() {
            self.set_tail(call, TailKind::Tail);
        }
    }
}
