//! Loads, stores, allocations and the intrinsics that work on memory.

pub(crate) mod alloca;
pub(crate) mod atomics;
pub(crate) mod calls;
pub(crate) mod dead_object;
pub(crate) mod forward;
pub(crate) mod joins;
pub(crate) mod load;
pub(crate) mod markers;
pub(crate) mod object_size;
pub(crate) mod store;
pub(crate) mod transfer;

use lapidary_alias::AliasAnalysis;
use lapidary_ir::{
    Access, Align, AttachmentKind, Attachments, Constant, Detail, InstId, Intrinsic, Opcode, Operation, Type, Value,
};

use crate::{Combiner, Folded};

/// The intrinsics that work on memory or on pointers.
pub(crate) fn fold_intrinsic(c: &mut Combiner, call: InstId) -> Folded {
    c.intrinsic(c.cx, call)?;
    let families = [transfer::fold, markers::fold, object_size::fold, crate::pointers::masks::fold];
    families.into_iter().find_map(|family| family(c, call))
}

impl Combiner<'_> {
    pub fn aliases(&self) -> AliasAnalysis<'_> {
        AliasAnalysis::new(self.cx, self)
    }

    /// Says that the instruction being visited cannot be reached, without changing the graph: by a store to poison.
    pub fn mark_unreachable(&mut self) {
        let nowhere = self.cx.poison(Type::PTR);
        self.build(|b| b.store(Constant::TRUE, nowhere, Align::ONE));
    }

    /// Erases `inst`, which may have stood between a store and the end of its block, or between a load and its source.
    fn erase_write(&mut self, inst: InstId) {
        let before = self.insts_before(inst).take(2).find(|&it| self[it].opcode == Opcode::Store);
        before.into_iter().for_each(|store| self.queue(store));
        self.queue_loads_after(inst);
        self.erase(inst);
    }

    fn queue_loads_after(&mut self, mut inst: InstId) {
        const MAX_DISTANCE: usize = 6;
        for _ in 0..MAX_DISTANCE {
            let Some(next) = self.next_inst(inst) else { return };
            inst = next;
            if self[inst].opcode == Opcode::Load {
                self.queue(inst);
            }
        }
    }

    /// Whether an access through `pointer` is undefined: it is undef, or null or a step from null where that is invalid.
    fn is_invalid_address(&self, pointer: Value) -> bool {
        let base = self.matches(pointer, Opcode::Gep).map_or(pointer, |[base]| base);
        base.is_constant()
            && (self.cx.is_undef_or_poison(pointer)
                || self.cx.is_zero(base) && !self.facts().is_null_valid(self.type_of(pointer)))
    }

    /// Whether two pointers are one value, or are computed alike.
    #[inline]
    fn is_same_address(&self, a: Value, b: Value) -> bool {
        let are_twins = |(a, b): (InstId, InstId)| {
            (self[a].opcode == Opcode::Gep || self[a].opcode.is_cast())
                && (self[a].opcode, self[a].ty, self[a].detail) == (self[b].opcode, self[b].ty, self[b].detail)
                && self.operands(a) == self.operands(b)
        };
        a == b || a.as_inst().zip(b.as_inst()).is_some_and(are_twins)
    }

    /// Whether `inst` makes no code, so that a bounded search does not count it.
    fn is_annotation(&self, inst: InstId) -> bool {
        self[inst].opcode == Opcode::Call
            && matches!(
                self.intrinsic(self.cx, inst),
                Some(Intrinsic::ExperimentalNoaliasScopeDecl | Intrinsic::Pseudoprobe)
            )
    }

    /// The metadata of the access `inst` that says nothing of the value, and so suits an access of another type.
    fn access_tags(&self, inst: InstId) -> Attachments {
        use AttachmentKind as Kind;
        const KEPT: [Kind; 10] = [
            Kind::TBAA,
            Kind::ALIAS_SCOPE,
            Kind::NOALIAS,
            Kind::NONTEMPORAL,
            Kind::INVARIANT_LOAD,
            Kind::PARALLEL_LOOP_ACCESS,
            Kind::ACCESS_GROUP,
            Kind::NOALIAS_ADDRSPACE,
            Kind::NOSANITIZE,
            Kind::DI_ASSIGN_ID,
        ];
        self.attachments(inst).filter(self.cx, |kind| KEPT.contains(&kind))
    }

    /// The metadata that all of `insts` have alike.
    fn shared_tags(&self, insts: &[InstId]) -> Attachments {
        let tags = self.attachments(insts[0]);
        tags.filter(self.cx, |kind| {
            insts.iter().all(|&inst| self.attachments(inst).get(self.cx, kind) == tags.get(self.cx, kind))
        })
    }

    pub fn load(&mut self, ty: Type, address: Value, access: Access, tags: Attachments) -> Value {
        let load =
            self.build(|b| b.insert(Operation::new(Opcode::Load, ty).with_detail(Detail::Access(access)), &[address]));
        self.set_attachments(load, tags.without(self.cx, AttachmentKind::DI_ASSIGN_ID));
        load.into()
    }

    pub fn store(&mut self, value: Value, address: Value, access: Access, tags: Attachments) -> InstId {
        let operation = Operation::new(Opcode::Store, Type::VOID).with_detail(Detail::Access(access));
        let store = self.build(|b| b.insert(operation, &[value, address]));
        self.set_attachments(store, tags);
        store
    }

    /// Whether `access` can be made at the type `ty`. Atomic ones are restricted to scalars.
    fn suits_access(&self, ty: Type, access: Access) -> bool {
        ty != Type::X86_AMX && (access.ordering.is_none() || ty.is_integer() || ty.is_pointer() || ty.is_float())
    }

    /// The offset and type of each member of a small aggregate that has no padding, or has just one member.
    fn members(&self, ty: Type) -> Option<Vec<(u64, Type)>> {
        const MAX_MEMBERS: u64 = 64;
        let cx = self.cx;
        let count = cx.element_count(ty).filter(|&count| ty.is_aggregate() && (1..=MAX_MEMBERS).contains(&count))?;
        let member = |index| {
            let member = cx.element_type(ty, index)?;
            Some((if ty.is_struct() { cx.field_offset(ty, index)? } else { index * cx.alloc_size(member)? }, member))
        };
        let members: Vec<_> = (0..count).map(member).collect::<Option<_>>()?;
        let filled: u64 = members.iter().filter_map(|member| cx.alloc_size(member.1)).sum();
        (count == 1 || Some(filled) == cx.alloc_size(ty)).then_some(members)
    }
}
