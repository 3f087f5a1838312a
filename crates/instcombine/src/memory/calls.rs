//! What holds of any call: impossible callees, returned arguments, `nonnull`, and frees.

use lapidary_ir::{
    AllocKind, AttrKind, Attribute, CallInfo, Detail, InstId, Intrinsic, Opcode, Operation, Type, Value,
};
use smallvec::SmallVec;

use crate::{Combiner, Folded, changed, finished};

impl Combiner<'_> {
    pub fn add_param_attribute(&mut self, call: InstId, index: usize, attribute: impl Into<Attribute>) {
        let cx = self.cx;
        self.edit_call(call, |info| {
            info.attributes =
                info.attributes.with_param(cx, index, info.attributes.param(cx, index).with(cx, attribute));
        });
    }

    pub fn edit_call(&mut self, call: InstId, edit: impl FnOnce(&mut CallInfo)) {
        self.operation_mut(call).call_info_mut().map(edit);
    }

    /// Erases `inst`. An `invoke` holds the graph together, so it comes to invoke nothing instead.
    pub fn erase_call(&mut self, inst: InstId) {
        if self[inst].opcode != Opcode::Invoke {
            return self.erase(inst);
        }
        let nothing = self.cx.declare_intrinsic(Intrinsic::Donothing, &[]);
        let info = CallInfo::new(self.cx[nothing].value_type);
        let operands: SmallVec<[Value; 3]> = self.destinations(inst).map(Value::from).chain([nothing.into()]).collect();
        self.replace_uses(inst, self.cx.poison(self[inst].ty));
        self.edit(inst, |body| {
            body.set_name(inst, "");
            body.set_bundle_spans(inst, &[]);
            body.set_operands(inst, &operands);
            body.set_attachments(inst, lapidary_ir::Attachments::EMPTY);
            *body.operation_mut(inst) = Operation::new(Opcode::Invoke, Type::VOID).with_detail(Detail::Call(info));
        });
    }
}

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    let call = c.call(inst)?;
    let callee = call.callee;
    if callee.as_global().is_some_and(|callee| c.cx[callee].has_reserved_name()) {
        return None;
    }
    if callee.is_constant() && c.is_invalid_address(callee) && !call.is_must_tail() && c[inst].ty != Type::TOKEN {
        c.mark_unreachable();
        c.erase_call(inst);
        return changed("call-of-nothing");
    }
    fold_free(c, inst)
        .or_else(|| use_returned_argument(c, inst))
        .or_else(|| mark_allocated_size(c, inst))
        .or_else(|| mark_non_null(c, inst))
}

fn fold_free(c: &mut Combiner, inst: InstId) -> Folded {
    let freed = c.deallocation(c.cx, inst).filter(|_| c[inst].opcode == Opcode::Call && c[inst].ty.is_void())?;
    (!c.call(inst)?.is_must_tail()).then_some(())?;
    if c.cx.is_undef_or_poison(freed.pointer) {
        c.mark_unreachable();
    } else if !c.cx.is_zero(freed.pointer) {
        let resize = c.defined_by(freed.pointer, Opcode::Call).filter(|&it| c.has_one_use(it))?;
        let old = c
            .allocation(c.cx, resize)
            .filter(|it| it.family == freed.family && c.call(inst).is_some_and(|call| call.args.len() == 1))?
            .reallocated?;
        c.replace(resize, old);
        return changed("free-of-reallocation");
    }
    c.erase(inst);
    changed("free-of-nothing")
}

fn use_returned_argument(c: &mut Combiner, inst: InstId) -> Folded {
    let call = c.call(inst).filter(|call| c.is_used(inst) && !call.is_must_tail())?;
    let argument = call.returned_argument(c.cx).filter(|&argument| c.type_of(argument) == c[inst].ty)?;
    c.replace_uses(inst, argument);
    changed("returned-argument")
}

fn mark_non_null(c: &mut Combiner, inst: InstId) -> Folded {
    let cx = c.cx;
    let call = c.call(inst).filter(|call| cx.as_inline_asm(call.callee).is_none())?;
    let mut known = SmallVec::<[usize; 4]>::new();
    let mut promised = None;
    for (index, &argument) in
        call.args.iter().enumerate().filter(|(_, it)| it.is_local() && c.type_of(**it).is_pointer())
    {
        if call
            .param_attributes(cx, index)
            .iter()
            .any(|set| set.has_any(cx, &[AttrKind::NonNull, AttrKind::Dereferenceable]))
        {
            promised = promised.or(c.defined_by(argument, Opcode::Select).map(|_| index));
        } else if c.facts().is_non_zero(argument) {
            known.push(index);
        }
    }
    if known.is_empty() {
        return super::load::skip_null_arm(c, inst, promised?);
    }
    c.edit_call(inst, |info| {
        let mut sets = SmallVec::<[_; 8]>::from_slice(info.attributes.params(cx));
        sets.resize(sets.len().max(known[known.len() - 1] + 1), lapidary_ir::AttrSet::EMPTY);
        known.iter().for_each(|&index| sets[index] = sets[index].with(cx, AttrKind::NonNull));
        info.attributes =
            lapidary_ir::AttrList::new(cx, info.attributes.function(cx), info.attributes.result(cx), &sets);
    });
    finished("non-null-argument")
}

fn mark_allocated_size(c: &mut Combiner, inst: InstId) -> Folded {
    let (cx, call) = (c.cx, c.call(inst)?);
    let allocation = c.allocation(cx, inst).filter(|it| !it.kind.contains(AllocKind::FREE))?;
    let size = allocation.constant_size(cx).filter(|&size| size > 0)?;
    let is_non_null = call.has_result_attribute(cx, AttrKind::NonNull);
    let kind = if is_non_null { AttrKind::Dereferenceable } else { AttrKind::DereferenceableOrNull };
    let result = call.info.attributes.result(cx);
    (result.int(cx, kind) < Some(size)).then_some(())?;
    c.edit_call(inst, |info| {
        info.attributes = info.attributes.with_result(cx, result.with(cx, Attribute::Int(kind, size)))
    });
    changed("allocated-size")
}
