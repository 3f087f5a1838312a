//! What an instruction may read or write of a location.

use lapidary_ir::{
    AtomicOrdering, AttrKind, Call, CaptureComponents, InstId, Intrinsic, MemoryEffects, MemoryKind, ModRef, Opcode,
    TailKind, Value,
};

use crate::{Alias, AliasAnalysis, Location, captures, is_function_local, tags, underlying_object, underlying_objects};

impl AliasAnalysis<'_> {
    /// What `call` may do to memory, by its attributes and what is known of the library.
    pub fn call_effects(&self, call: &Call<'_>) -> MemoryEffects {
        let known = self.body.library_function(self.cx, call.inst).filter(|_| call.bundle_spans.is_empty());
        call.memory_effects(self.cx) & known.map_or(MemoryEffects::UNKNOWN, |function| function.memory())
    }

    /// What `call` may do through its argument `index`, by the attributes of that argument.
    pub fn argument_access(&self, call: &Call<'_>, index: usize) -> ModRef {
        let has = |kind| call.has_param_attribute(self.cx, index, kind);
        let declared = match () {
            () if has(AttrKind::ByVal) => return ModRef::Read,
            () if has(AttrKind::ReadNone) => return ModRef::None,
            () => ModRef::new(!has(AttrKind::WriteOnly), !has(AttrKind::ReadOnly)),
        };
        let known = self.body.library_function(self.cx, call.inst);
        declared & known.map_or(ModRef::ReadWrite, |function| function.argument_access(index))
    }

    /// The accesses to `location` that can matter: none if it is constant, reads if it cannot change in this function.
    pub fn possible_access(&self, location: Location) -> ModRef {
        let (cx, body) = (self.cx, self.body);
        if self.trusts_types() && tags::is_immutable(cx, location.tags) {
            return ModRef::None;
        }
        let of_object = |object: Value| match (object.as_global(), object.as_param()) {
            (Some(global), _) if cx[global].as_variable().is_some_and(|variable| variable.constant) => ModRef::None,
            (_, Some(param)) => {
                let has = |kind| body.param_attributes(cx, param).has(cx, kind);
                ModRef::new(true, !(has(AttrKind::NoAlias) && (has(AttrKind::ReadOnly) || has(AttrKind::ReadNone))))
            }
            _ => ModRef::ReadWrite,
        };
        underlying_objects(cx, body, location.pointer).into_iter().map(of_object).fold(ModRef::None, |a, b| a | b)
    }

    /// What `inst` may do to `location`. One that orders other threads' accesses counts as making them.
    pub fn mod_ref(&self, inst: InstId, location: Location) -> ModRef {
        let operation = &self.body[inst];
        let ordering = operation.access().and_then(|access| access.ordering);
        let (access, is_ordered) = match operation.opcode {
            Opcode::Load => (ModRef::Read, ordering.is_some_and(|it| it != AtomicOrdering::Unordered)),
            Opcode::Store => (ModRef::Write, ordering.is_some_and(|it| it != AtomicOrdering::Unordered)),
            Opcode::AtomicRmw => (ModRef::ReadWrite, ordering.is_some_and(AtomicOrdering::synchronizes)),
            Opcode::CmpXchg => {
                let fails_ordered =
                    matches!(operation.detail, lapidary_ir::Detail::CmpXchg { failure, .. } if failure.synchronizes());
                (ModRef::ReadWrite, fails_ordered || ordering.is_some_and(AtomicOrdering::synchronizes))
            }
            Opcode::VaArg => (ModRef::ReadWrite, false),
            Opcode::Fence | Opcode::CatchPad | Opcode::CatchRet => return self.possible_access(location),
            _ => return self.body.call(inst).map_or(ModRef::None, |call| self.call_mod_ref(&call, location)),
        };
        match Location::of(self.cx, self.body, inst) {
            _ if is_ordered => ModRef::ReadWrite,
            Some(own) if self.alias(own, location) == Alias::No => ModRef::None,
            _ if access == ModRef::Read => access,
            _ => access & (self.possible_access(location) | ModRef::Read),
        }
    }

    /// The pointers that `call` is given, each with what it may do through them.
    fn accesses<'s>(&'s self, call: &'s Call<'_>) -> impl Iterator<Item = (Location, ModRef)> + 's {
        let arguments = (0..call.args.len()).filter(|&index| self.holds_pointers(call.args[index]));
        let arguments = arguments
            .map(|index| (Location::of_argument(self.cx, self.body, call, index), self.argument_access(call, index)));
        let inputs = call.bundles().flat_map(move |bundle| {
            let access = ModRef::new(true, self.cx.bytes(bundle.tag) != b"deopt");
            let pointers = bundle.inputs.iter().filter(|&&input| self.holds_pointers(input));
            pointers.map(move |&input| (Location::new(input, crate::Extent::Anywhere), access))
        });
        arguments.chain(inputs)
    }

    fn holds_pointers(&self, value: Value) -> bool {
        self.cx.scalar_type(self.body.type_of(self.cx, value)).is_pointer()
    }

    fn call_mod_ref(&self, call: &Call<'_>, location: Location) -> ModRef {
        let (cx, body) = (self.cx, self.body);
        let effects = self.call_effects(call).without(MemoryKind::Inaccessible);
        let copies = (0..call.args.len()).any(|index| call.has_param_attribute(cx, index, AttrKind::ByVal));
        if effects == MemoryEffects::NONE && !copies || self.differ_in_tags(body.attachments(call.inst), location.tags)
        {
            return ModRef::None;
        }
        let object = underlying_object(cx, body, location.pointer);
        let alloca = body.defined_by(object, Opcode::Alloca);
        if alloca.is_some() && !copies && matches!(call.info.tail, Some(TailKind::Tail | TailKind::MustTail)) {
            return ModRef::None;
        }
        let ceiling = match call.intrinsic(cx) {
            Some(Intrinsic::Stackrestore) if alloca.is_some_and(|alloca| self.is_dynamic(alloca)) => {
                return ModRef::Write;
            }
            // These claim to write only so that they stay in place.
            Some(Intrinsic::InvariantStart | Intrinsic::ExperimentalGuard | Intrinsic::ExperimentalDeoptimize) => {
                ModRef::Read
            }
            _ => self.possible_access(location),
        };
        let mut result = effects.get(MemoryKind::Other);
        if alloca.is_none() && location.extent.bound().is_none_or(|size| size <= 4) {
            result |= effects.get(MemoryKind::Errno);
        }
        // `setjmp` returns again after the rest of the function has run.
        let may_rerun = alloca.is_none() && call.has_function_attribute(cx, AttrKind::ReturnsTwice);
        if !result.is_none() && object != call.inst && !may_rerun && is_function_local(cx, body, object) {
            let kept = captures(cx, body, object).other;
            result &= ModRef::new(
                kept.intersects(CaptureComponents::PROVENANCE),
                kept.contains(CaptureComponents::PROVENANCE),
            );
        }
        let through_arguments = effects.get(MemoryKind::Argument) | ModRef::new(copies, false);
        for (argument, access) in self.accesses(call) {
            let access = access & through_arguments;
            if result | access != result && self.alias(argument, location) != Alias::No {
                result |= access;
            }
        }
        result & ceiling
    }

    fn is_dynamic(&self, alloca: InstId) -> bool {
        self.body.block_of(alloca) != self.body.entry()
            || !self.body.operand(alloca, 0).is_constant()
            || self.body[alloca].alloca().is_some_and(|it| it.inalloca)
    }

    /// What `first` may do to memory that `second` accesses. Nothing, if both only read.
    pub fn mod_ref_of_calls(&self, first: &Call<'_>, second: &Call<'_>) -> ModRef {
        let (cx, body) = (self.cx, self.body);
        let effects_of = |call: &Call<'_>| {
            let copies = (0..call.args.len()).any(|index| call.has_param_attribute(cx, index, AttrKind::ByVal));
            let copying = MemoryEffects::only(MemoryKind::Argument, ModRef::new(copies, false));
            let is_guard = call.intrinsic(cx) == Some(Intrinsic::ExperimentalGuard);
            if is_guard { MemoryEffects::READ_ONLY } else { self.call_effects(call) | copying }
        };
        let (own, other) = (effects_of(first), effects_of(second));
        // What the first call may do that conflicts with `access` by the second.
        let conflicts_with = |access: ModRef| ModRef::new(access.writes(), !access.is_none());
        let ceiling = own.any();
        if (ceiling & conflicts_with(other.any())).is_none()
            || self.differ_in_tags(body.attachments(first.inst), body.attachments(second.inst))
        {
            return ModRef::None;
        }
        let union = |all, one| all | one;
        if other.only_accesses(MemoryKind::Argument) {
            let of_argument = |(location, access)| conflicts_with(access) & self.call_mod_ref(first, location);
            ceiling & self.accesses(second).map(of_argument).fold(ModRef::None, union)
        } else if own.only_accesses(MemoryKind::Argument) {
            let of_argument =
                |(location, access): (_, ModRef)| access & conflicts_with(self.call_mod_ref(second, location));
            ceiling & self.accesses(first).map(of_argument).fold(ModRef::None, union)
        } else {
            ceiling
        }
    }
}
