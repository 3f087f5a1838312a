//! Objects whose contents never matter: nothing reads them, or nothing writes them.

use lapidary_alias::is_volatile_call;
use lapidary_ir::{
    AllocKind, Call, DebugRecord, InstId, IntPredicate, Intrinsic, MemoryKind, ModRef, Opcode, RecordKind, Use, Value,
};
use smallvec::{SmallVec, smallvec};

use crate::{Combiner, Folded, changed};

/// An object with more uses than this stays.
const MAX_USES: usize = 1024;

/// What a user does with a pointer into the object.
enum Role {
    /// Gives another pointer into it.
    Derives,
    Accesses(ModRef),
}

/// An `alloca` or an allocation, with all that uses it.
pub(crate) fn erase_object(c: &mut Combiner, site: InstId) -> Folded {
    let (family, kind) = match c[site].opcode {
        Opcode::Alloca => (None, AllocKind::UNINITIALIZED),
        _ => {
            let allocation = c.allocation(c.cx, site).filter(|it| it.kind.contains(AllocKind::ALLOC))?;
            // With a bad alignment it fails, which a test for null can see.
            let is_aligned = |align| {
                c.cx.as_u64(align).is_some_and(|it| {
                    it.is_power_of_two() && allocation.constant_size(c.cx).is_some_and(|size| size % it == 0)
                })
            };
            let may_fail = allocation.family == b"malloc" && !allocation.align.is_none_or(is_aligned);
            let is_tested = || {
                c.users(site).take(MAX_USES).any(|user| !c[user].opcode.is_call() && c[user].opcode != Opcode::Store)
            };
            (!(may_fail && is_tested() || c.call(site)?.is_must_tail())).then_some(())?;
            (Some(allocation.family), allocation.kind)
        }
    };
    let knows_contents = kind.intersects(AllocKind::UNINITIALIZED | AllocKind::ZEROED);
    let mut access = ModRef::new(false, !knows_contents);
    let (mut pointers, mut users): (SmallVec<[InstId; 8]>, SmallVec<[InstId; 16]>) = (smallvec![site], smallvec![]);
    while let Some(pointer) = pointers.pop() {
        for operand in c.uses(pointer) {
            match role(c, site, family, operand)? {
                Role::Derives => {
                    access |=
                        ModRef::new(false, c[operand.user].opcode == Opcode::Call && kind.contains(AllocKind::ZEROED));
                    pointers.push(operand.user);
                }
                Role::Accesses(_) if kind.contains(AllocKind::UNINITIALIZED) && writes_undef(c, operand.user) => {}
                Role::Accesses(more) => access |= more,
            }
            (access != ModRef::ReadWrite && users.len() < MAX_USES).then(|| users.push(operand.user))?;
        }
    }
    if c[site].opcode == Opcode::Alloca && c.has_records() {
        describe_by_stores(c, site);
    }
    for &user in &users {
        if !c.is_erased(user) && c.intrinsic(c.cx, user) == Some(Intrinsic::Objectsize) {
            c.replace(user, super::object_size::answer(c, user));
        }
    }
    for user in users.into_iter().rev() {
        if !c.is_erased(user) {
            erase_user(c, user, access.reads(), kind.contains(AllocKind::ZEROED));
        }
    }
    c.erase_call(site);
    changed("dead-object")
}

fn writes_undef(c: &Combiner, inst: InstId) -> bool {
    match c[inst].opcode {
        Opcode::Store => c.cx.is_undef(c.operand(inst, 0)),
        _ => c.intrinsic(c.cx, inst) == Some(Intrinsic::Memset) && c.cx.is_undef(c.operand(inst, 1)),
    }
}

fn role(c: &Combiner, site: InstId, family: Option<&[u8]>, Use { user, index }: Use) -> Option<Role> {
    let is_unordered = || c[user].access().is_some_and(|access| access.is_unordered());
    match c[user].opcode {
        Opcode::Gep | Opcode::BitCast | Opcode::AddrSpaceCast => Some(Role::Derives),
        Opcode::Load if is_unordered() => Some(Role::Accesses(ModRef::Read)),
        Opcode::Store if index == 1 && !c[user].access()?.volatile => Some(Role::Accesses(ModRef::Write)),
        Opcode::ICmp if c[user].int_predicate()?.is_equality() => {
            // The object gets an address that nothing else has.
            let other = c.operand(user, 1 - index);
            let is_unrelated = c.cx.is_zero(other)
                || c.matches(other, Opcode::Load).is_some_and(|[address]| address.as_global().is_some())
                || other != site
                    && other
                        .as_inst()
                        .and_then(|it| c.allocation(c.cx, it))
                        .is_some_and(|it| it.kind.contains(AllocKind::ALLOC));
            is_unrelated.then_some(Role::Accesses(ModRef::None))
        }
        Opcode::Call => call_role(c, family, &c.call(user)?, index),
        _ => None,
    }
}

fn call_role(c: &Combiner, family: Option<&[u8]>, call: &Call<'_>, index: usize) -> Option<Role> {
    use Intrinsic::*;
    let (cx, pointer) = (c.cx, c.operand(call.inst, index));
    let access = match call.intrinsic(cx) {
        Some(Memcpy | MemcpyInline | Memmove | Memset | MemsetInline) if !is_volatile_call(cx, call) => {
            ModRef::new(index == 1, index == 0)
        }
        Some(LifetimeStart | LifetimeEnd | InvariantStart | InvariantEnd | Objectsize) => ModRef::None,
        Some(Assume) if call.bundle_spans.len() == 1 && !cx.is_zero(call.args[0]) && call.args[0].is_constant() => {
            ModRef::None
        }
        Some(LaunderInvariantGroup | StripInvariantGroup) => return Some(Role::Derives),
        _ if call.is_must_tail() => return None,
        _ if family.is_some()
            && c.deallocation(cx, call.inst).is_some_and(|it| (Some(it.family), it.pointer) == (family, pointer)) =>
        {
            ModRef::None
        }
        _ if family.is_some()
            && c.allocation(cx, call.inst)
                .is_some_and(|it| (Some(it.family), it.reallocated) == (family, Some(pointer))) =>
        {
            return Some(Role::Derives);
        }
        _ => only_writes_to(c, call, pointer).then_some(ModRef::Write)?,
    };
    Some(Role::Accesses(access))
}

/// Whether all that `call` does is to write through `pointer`.
fn only_writes_to(c: &Combiner, call: &Call<'_>, pointer: Value) -> bool {
    if c.is_used(call.inst) || !call.bundle_spans.is_empty() || is_volatile_call(c.cx, call) {
        return false;
    }
    let returns = c.always_continues(c.cx, call.inst)
        || c.library_function(c.cx, call.inst).is_some_and(|it| it.always_returns());
    let is_harmless = |(index, &argument): (usize, &Value)| {
        argument == pointer
            || !c.cx.scalar_type(c.type_of(argument)).is_pointer()
            || !c.aliases().argument_access(call, index).writes()
    };
    returns
        && !c.aliases().call_effects(call).without(MemoryKind::Argument).any().writes()
        && call.args.iter().enumerate().all(is_harmless)
}

/// `is_read` says that the object is never written, so that a copy from it is one of its first contents.
fn erase_user(c: &mut Combiner, user: InstId, is_read: bool, is_zeroed: bool) {
    let (cx, ty) = (c.cx, c[user].ty);
    let first_contents = |ty| if is_zeroed { cx.zero(ty) } else { cx.undef(ty) };
    match c[user].opcode {
        Opcode::ICmp => c.replace(user, c.int(ty, (c[user].int_predicate() == Some(IntPredicate::Ne)).into())),
        Opcode::Load => c.replace(user, first_contents(ty)),
        _ => {
            if is_read
                && matches!(
                    c.intrinsic(cx, user),
                    Some(Intrinsic::Memcpy | Intrinsic::MemcpyInline | Intrinsic::Memmove)
                )
            {
                super::transfer::fill_instead(c, user, first_contents(lapidary_ir::Type::I8).into());
            }
            if c[user].ty.is_void() { c.erase_write(user) } else { c.erase(user) }
        }
    }
}

/// Makes the variables that live in `slot` follow the values that are stored to the whole of it.
fn describe_by_stores(c: &mut Combiner, slot: InstId) {
    let size = lapidary_alias::object_size(c.cx, c, slot.into());
    let is_whole =
        |&user: &InstId| c[user].opcode == Opcode::Store && c.cx.store_size(c.type_of(c.operand(user, 0))) == size;
    let stores: Vec<InstId> = c.users(slot).filter(is_whole).collect();
    let cx = c.cx;
    c.edit(slot, |body| {
        for record in body.debug_users(slot) {
            let declared = body[record].clone();
            if declared.kind == RecordKind::Declare && declared.expression.is_some_and(|it| cx[it].fields().is_empty())
            {
                for &store in &stores {
                    let values = smallvec![body.operand(store, 0)];
                    body.insert_record(store, DebugRecord { kind: RecordKind::Value, values, ..declared.clone() });
                }
                body.erase_record(record);
            }
        }
    });
}
