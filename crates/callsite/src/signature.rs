//! Changing the signature of a function together with its body and all its calls, in place.

use lapidary_ir::debug_info::dwarf;
use lapidary_ir::{
    Align, Alloca, AttachmentKind, AttrKind, AttrList, AttrSet, Body, Builder, Context, Detail, Flags, FunctionType,
    GlobalId, IdMap, InstId, Metadata, Module, Opcode, Operation, Position, TailKind, Type, Value, parallel,
};

use crate::CallIndex;

/// What becomes of a parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParamChange {
    /// It stays.
    Keep,
    /// It goes, and what uses it gets poison.
    Remove,
    /// Callers pass what the pointer points at, and the function keeps a copy on its stack.
    ByValue(ByValue),
}

/// An object that is passed in parts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ByValue {
    /// The type of the copy.
    pub ty: Type,
    /// The alignment of the copy.
    pub align: Align,
    /// The alignment that every caller's pointer is known to have.
    pub source_align: Align,
    /// The type and byte offset of each new parameter.
    pub parts: Vec<(Type, u64)>,
    /// Loads in the function that are known to give a part, each with its index. No copy is made for these alone.
    pub reads: Vec<(InstId, usize)>,
}

/// What becomes of a result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ResultChange {
    /// It stays.
    Keep,
    /// It goes, and what uses it gets poison.
    Remove,
    /// These elements of an aggregate stay, at least one. A single element is returned by itself.
    Elements(Vec<u32>),
}

/// A new signature for a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rewrite {
    /// The function.
    pub function: GlobalId,
    /// One change for each of its parameters.
    pub params: Vec<ParamChange>,
    /// The change to its result.
    pub result: ResultChange,
    /// Whether its `...` goes.
    pub drop_varargs: bool,
}

impl Rewrite {
    /// The rewrite of `function` that changes nothing yet.
    pub fn new(cx: &Context, function: GlobalId) -> Self {
        let params = vec![ParamChange::Keep; signature(cx, function).params.len()];
        Self { function, params, result: ResultChange::Keep, drop_varargs: false }
    }

    /// Whether it changes nothing.
    pub fn is_identity(&self) -> bool {
        !self.drop_varargs && self.result == ResultChange::Keep && self.params.iter().all(|it| *it == ParamChange::Keep)
    }

    /// Whether all that depends on the signature of `function` is in sight and can follow a change.
    ///
    /// Linkage is left to the caller, and so is a `...` that is read: the parameters before it must stay.
    pub fn is_possible(module: &Module, index: &CallIndex, function: GlobalId) -> bool {
        Self::is_possible_but_for_tail_calls(module, index, function) && !Self::has_tail_calls(module, index, function)
    }

    /// [`Rewrite::is_possible`], leaving out [`Rewrite::has_tail_calls`].
    pub fn is_possible_but_for_tail_calls(module: &Module, index: &CallIndex, function: GlobalId) -> bool {
        let (cx, global) = (&module.cx, &module.cx[function]);
        let lays_out_stack = |set: &AttrSet| set.has_any(cx, &[AttrKind::InAlloca, AttrKind::Preallocated]);
        !global.has_reserved_name()
            && !global.attributes().function(cx).has(cx, AttrKind::Naked)
            && !global.attributes().params(cx).iter().any(lays_out_stack)
            && !global.attachments.has(cx, AttachmentKind::CALLBACK)
            && !index.is_address_taken(function)
    }

    /// Whether `function` makes or receives a `musttail` call, which ties its signature to another.
    pub fn has_tail_calls(module: &Module, index: &CallIndex, function: GlobalId) -> bool {
        let is_must_tail = |body: &Body, inst: InstId| {
            body[inst].call_info().is_some_and(|info| info.tail == Some(TailKind::MustTail))
        };
        module.body(function).is_some_and(|body| index.calls_in(function).iter().any(|&inst| is_must_tail(body, inst)))
            || index
                .callers(function)
                .any(|site| module.body(site.caller).is_some_and(|it| is_must_tail(it, site.inst)))
    }

    fn new_type(&self, cx: &Context) -> Type {
        let old = signature(cx, self.function);
        let mut params = Vec::new();
        for (change, &ty) in self.params.iter().zip(&old.params) {
            match change {
                ParamChange::Keep => params.push(ty),
                ParamChange::Remove => {}
                ParamChange::ByValue(object) => params.extend(object.parts.iter().map(|part| part.0)),
            }
        }
        let element = |&index: &u32| cx.element_type(old.result, index.into()).expect("the result has this element");
        let result = match (&self.result, cx.as_struct(old.result)) {
            (ResultChange::Keep, _) => old.result,
            (ResultChange::Remove, _) => Type::VOID,
            (ResultChange::Elements(kept), _) if kept.len() == 1 => element(&kept[0]),
            (ResultChange::Elements(kept), None) => cx.array_type(element(&kept[0]), kept.len() as u64),
            (ResultChange::Elements(kept), Some(record)) => {
                cx.struct_type(&kept.iter().map(element).collect::<Vec<_>>(), record.is_packed())
            }
        };
        cx.function_type(result, &params, old.variadic && !self.drop_varargs)
    }

    /// The attributes of the function or of a call of it, moved to where their values now are.
    fn new_attributes(&self, cx: &Context, old: AttrList, result: Type) -> AttrList {
        let mut params = Vec::new();
        for (index, &set) in old.params(cx).iter().enumerate() {
            match self.params.get(index) {
                None if self.drop_varargs => {}
                None | Some(ParamChange::Keep) if self.result == ResultChange::Keep => params.push(set),
                None | Some(ParamChange::Keep) => params.push(set.without(cx, AttrKind::Returned)),
                Some(ParamChange::Remove) => {}
                Some(ParamChange::ByValue(object)) => params.extend(object.parts.iter().map(|_| AttrSet::EMPTY)),
            }
        }
        // These name parameters by position, or promise the signature of an allocator.
        let function = old.function(cx).without_any(cx, &[AttrKind::AllocSize, AttrKind::AllocKind]);
        let function = function.without_string(cx, "alloc-variant-zeroed").without_string(cx, "modular-format");
        let of_result = if result.is_void() { AttrSet::EMPTY } else { old.result(cx).suited_to(cx, result) };
        AttrList::new(cx, function, of_result, &params)
    }
}

fn signature(cx: &Context, function: GlobalId) -> &FunctionType {
    cx.as_function(cx[function].value_type).expect("only functions have signatures")
}

/// Applies `rewrites`, at most one for a function, each of which [is possible](Rewrite::is_possible).
///
/// Functions and calls keep their ids. `index` must list every call of the functions; those since erased are skipped.
pub fn rewrite_signatures(module: &mut Module, index: &CallIndex, rewrites: &[Rewrite]) {
    let mut plans = IdMap::default();
    for rewrite in rewrites {
        let ty = rewrite.new_type(&module.cx);
        let result = module.cx.as_function(ty).map_or(Type::VOID, |ty| ty.result);
        plans[rewrite.function] = Some(Plan { rewrite, ty, result });
    }
    if plans.is_untouched() {
        return;
    }
    let (cx, mut bodies) = module.split();
    parallel::for_each_mut(&mut bodies, |body| {
        for &inst in index.calls_in(body.function()) {
            if let Some(plan) = body.call(inst).and_then(|call| plans[call.function(cx)?]) {
                plan.rewrite_call(cx, body, inst);
            }
        }
        if let Some(plan) = plans[body.function()] {
            plan.rewrite_params(cx, body);
            plan.rewrite_returns(cx, body);
        }
    });
    for Plan { rewrite, ty, result } in rewrites.iter().filter_map(|rewrite| plans[rewrite.function]) {
        let attributes = rewrite.new_attributes(cx, cx[rewrite.function].attributes(), result);
        let global = &mut cx[rewrite.function];
        global.value_type = ty;
        global.as_function_mut().expect("only functions have signatures").attributes = attributes;
        forbid_calls_from_debuggers(cx, rewrite.function);
    }
}

#[derive(Clone, Copy)]
struct Plan<'a> {
    rewrite: &'a Rewrite,
    ty: Type,
    result: Type,
}

impl Plan<'_> {
    fn rewrite_call(self, cx: &Context, body: &mut Body, inst: InstId) {
        let call = body.call(inst).expect("the index lists calls");
        let (mut info, count) = (call.info, call.args.len());
        let old = body.operands(inst).to_vec();
        let mut operands = Vec::with_capacity(old.len());
        let mut build = Builder::new(cx, body, Position::Before(inst));
        for (index, &argument) in old[..count].iter().enumerate() {
            match self.rewrite.params.get(index) {
                None if self.rewrite.drop_varargs => {}
                None | Some(ParamChange::Keep) => operands.push(argument),
                Some(ParamChange::Remove) => {}
                Some(ParamChange::ByValue(object)) => operands.extend(object.parts.iter().map(|&(ty, offset)| {
                    let address = at_offset(&mut build, argument, offset);
                    Value::from(build.load(ty, address, object.source_align.at_offset(offset)))
                })),
            }
        }
        operands.extend(&old[count..]);
        body.set_operands(inst, &operands);
        info.function_type = self.ty;
        info.attributes = self.rewrite.new_attributes(cx, info.attributes, self.result);
        body.operation_mut(inst).detail = Detail::Call(info);
        if self.rewrite.result != ResultChange::Keep {
            self.rewrite_result_of_call(cx, body, inst);
        }
    }

    fn rewrite_result_of_call(self, cx: &Context, body: &mut Body, inst: InstId) {
        let old_type = body[inst].ty;
        // An empty aggregate has no element to be live, yet its one value is no poison.
        let filler = if cx.element_count(old_type) == Some(0) { cx.zero(old_type) } else { cx.poison(old_type) };
        let kept = match &self.rewrite.result {
            ResultChange::Elements(kept) if body.is_used(inst) => &kept[..],
            _ => &[],
        };
        let normal = body.destinations(inst).next();
        let position = match normal {
            Some(normal) if !kept.is_empty() => {
                Position::Start(body.split_edge(body.block_of(inst), normal).expect("a normal edge can be split"))
            }
            _ => Position::After(inst),
        };
        let uses: Vec<_> = body.uses(inst).collect();
        body.replace_all_uses(inst, filler);
        let operation = body.operation_mut(inst);
        (operation.ty, operation.flags) = (self.result, Flags::empty());
        let describes_result = [AttachmentKind::RANGE, AttachmentKind::FPMATH, AttachmentKind::NOALIAS_ADDRSPACE];
        body.set_attachments(inst, body.attachments(inst).filter(cx, |kind| !describes_result.contains(&kind)));
        if self.result.is_void() {
            body.set_name(inst, "");
        }
        let location = body.location(inst);
        let mut build = Builder { cx, body, position, location };
        let mut whole = Value::from(filler);
        for (&old_index, new_index) in kept.iter().zip(0..) {
            let element = if kept.len() == 1 { inst } else { build.extract_value(inst, &[new_index]) };
            if element != inst {
                build.body.set_name(element, "newret");
            }
            whole = build.insert_value(whole, element, &[old_index]).into();
            build.body.set_name(whole, "oldret");
        }
        for it in uses.into_iter().rev() {
            body.set_operand(it.user, it.index, whole);
        }
    }

    fn rewrite_params(self, cx: &Context, body: &mut Body) {
        let (mut params, mut has_copies) = (Vec::new(), false);
        for (change, old) in self.rewrite.params.iter().zip(body.params().to_vec()) {
            let ParamChange::ByValue(object) = change else {
                params.extend((*change == ParamChange::Keep).then_some(old));
                continue;
            };
            let name = body.name(old).to_vec();
            let named = |suffix: String| if name.is_empty() { Vec::new() } else { [&name, suffix.as_bytes()].concat() };
            let parts: Vec<_> = object.parts.iter().map(|part| body.create_param(part.0)).collect();
            for (number, &part) in parts.iter().enumerate() {
                body.set_name(part, named(format!(".{number}")));
            }
            for &(load, part) in &object.reads {
                body.replace_all_uses(load, parts[part]);
                body.delete_dead(cx, [load]);
            }
            if body.is_used(old) {
                let (pointer, start) = (body[old].ty, Position::Start(body.entry()));
                let mut build = Builder::new(cx, body, start);
                let detail = Alloca { ty: object.ty, align: object.align, inalloca: false, swift_error: false };
                let alloca = Operation::new(Opcode::Alloca, pointer).with_detail(Detail::Alloca(detail));
                let copy = build.insert(alloca, &[cx.int(Type::I32, 1).into()]);
                for (&part, &(_, offset)) in parts.iter().zip(&object.parts) {
                    let address = at_offset(&mut build, copy.into(), offset);
                    build.store(part, address, object.align.at_offset(offset));
                }
                body.set_name(copy, named(".priv".into()));
                body.replace_all_uses(old, copy);
                has_copies = true;
            }
            params.extend(parts);
        }
        body.set_params(cx, params);
        if has_copies {
            clear_tail_markers(body);
        }
    }

    fn rewrite_returns(self, cx: &Context, body: &mut Body) {
        let terminators = body.blocks().filter_map(|block| body.terminator(block));
        for ret in terminators.filter(|&inst| body[inst].opcode == Opcode::Ret).collect::<Vec<_>>() {
            match &self.rewrite.result {
                ResultChange::Keep => return,
                ResultChange::Remove => body.truncate_operands(ret, 0),
                ResultChange::Elements(kept) => {
                    let (old, mut new) = (body.operand(ret, 0), Value::from(cx.poison(self.result)));
                    let mut build = Builder::new(cx, body, Position::Before(ret));
                    for (&old_index, new_index) in kept.iter().zip(0..) {
                        let element = build.extract_value(old, &[old_index]);
                        build.body.set_name(element, "oldret");
                        if kept.len() == 1 {
                            new = element.into();
                        } else {
                            new = build.insert_value(new, element, &[new_index]).into();
                            build.body.set_name(new, "newret");
                        }
                    }
                    body.set_operand(ret, 0, new);
                }
            }
        }
    }
}

/// Drops `tail` from every call in `body`. The marker promises that the callee does not touch the caller's stack,
/// which may no longer hold once an object has moved there.
pub fn clear_tail_markers(body: &mut Body) {
    for inst in body.all_insts().filter(|&inst| body[inst].opcode == Opcode::Call).collect::<Vec<_>>() {
        if let Some(info) = body.operation_mut(inst).call_info_mut() {
            info.tail.take_if(|tail| *tail == TailKind::Tail);
        }
    }
}

fn at_offset(build: &mut Builder<'_>, base: Value, offset: u64) -> Value {
    if offset == 0 {
        return base;
    }
    build.gep(Flags::empty(), Type::I8, base, &[build.cx.int(Type::I64, offset as i64).into()]).into()
}

/// The source's signature no longer tells a debugger how to call `function`.
fn forbid_calls_from_debuggers(cx: &mut Context, function: GlobalId) -> Option<()> {
    let subprogram = cx[function].attachments.get(cx, AttachmentKind::DBG).filter(|&node| cx[node].distinct)?;
    let type_field = cx[subprogram].kind.field_index("type")?;
    let mut ty = cx[cx[subprogram].field(type_field)?.as_node()?].clone();
    ty.set_field(ty.kind.field_index("cc")?, Some(cx.number(dwarf::DW_CC_nocall)));
    let ty = Metadata::from(cx.add_node(ty));
    cx.nodes_mut()[subprogram.index()].set_field(type_field, Some(ty));
    Some(())
}
