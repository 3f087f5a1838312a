//! NVVM intrinsics that LLVM has retired or retyped. Older CUDA and OpenMP device code is full of them.

use rustc_hash::FxHashMap;

use super::intrinsics::declare;
use crate::{
    Access, Align, AtomicOrdering, AttachmentKind, Attachments, Body, Builder, Context, Detail, Flags, GlobalId,
    InstId, IntPredicate, Module, Opcode, Operation, Position, RmwOp, Type, Value,
};

const GLOBAL: Type = Type::pointer(1);
const SHARED: Type = Type::pointer(3);
const SHARED_CLUSTER: Type = Type::pointer(7);

/// What a call of an old intrinsic becomes.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// A call of the successor under the old call's name, with zeros for added parameters and pointers cast to fit.
    Renamed,
    /// The same, but the result has this name and is narrowed to the old type.
    Replaced(&'static str),
    /// A funnel shift of the first argument with itself, by half its width if no amount is given.
    Rotate,
    Abs,
    Cast(Opcode),
    InvariantLoad,
    Atomic(RmwOp),
}

/// The name after `llvm.`, the result and the parameters of the intrinsic that takes over.
type Successor = (String, Type, Vec<Type>);

fn overloaded(stem: &str, ty: Type, params: &[Type]) -> Option<Successor> {
    let suffix = ty.int_width().map(|width| format!("i{width}"));
    let suffix = suffix.or_else(|| Some(format!("f{}", ty.float_format()?.bits())))?;
    Some((format!("{stem}.{suffix}"), ty, params.into()))
}

/// Barriers, and the intrinsics that moved to the address space of clusters.
fn retyped(name: &str, result: Type, params: &[Type]) -> Option<(Form, Successor)> {
    let barrier = match (name, params) {
        ("barrier0", []) | ("barrier.n" | "bar.sync", [Type::I32]) => Some(("aligned.all", 1)),
        ("barrier", [Type::I32, Type::I32]) => Some(("aligned.count", 2)),
        ("barrier.sync", [Type::I32]) => Some(("all", 1)),
        ("barrier.sync.cnt", [Type::I32, Type::I32]) => Some(("count", 2)),
        _ => None,
    };
    if let Some((kind, count)) = barrier.filter(|_| result.is_void()) {
        return Some((Form::Replaced(""), (format!("nvvm.barrier.cta.sync.{kind}"), result, vec![Type::I32; count])));
    }
    let (mut new_result, mut new_params) = (result, params.to_vec());
    let is_tensor_copy =
        name.starts_with("cp.async.bulk.tensor.g2s.tile.") || name.starts_with("cp.async.bulk.tensor.g2s.im2col.");
    let is_bulk_copy = matches!(name, "cp.async.bulk.global.to.shared.cluster" | "cp.async.bulk.shared.cta.to.cluster");
    if name == "mapa.shared.cluster" && result == SHARED {
        new_result = SHARED_CLUSTER;
    }
    if (is_tensor_copy || is_bulk_copy) && params.first() == Some(&SHARED) {
        new_params[0] = SHARED_CLUSTER;
    }
    if is_tensor_copy && params.last() == Some(&Type::I1) {
        new_params.push(Type::I32);
    }
    (new_result != result || new_params != params)
        .then(|| (Form::Renamed, (format!("nvvm.{name}"), new_result, new_params)))
}

/// What becomes of `llvm.nvvm.NAME` with this signature, if it is an old intrinsic.
fn plan(name: &str, result: Type, params: &[Type]) -> Option<(Form, Option<Successor>)> {
    use Form::*;
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let is_uniform = result.is_integer() && params.iter().all(|&ty| ty == result);
    let (form, stem, ty, new_params): (_, &str, _, &[Type]) = match (name, params) {
        ("brev32" | "brev64", [_]) if is_uniform => (Renamed, "bitreverse", result, params),
        ("clz.i", [_]) if is_uniform => (Renamed, "ctlz", result, &[result, Type::I1]),
        ("popc.i", [_]) if is_uniform => (Renamed, "ctpop", result, params),
        ("clz.ll", [Type::I64]) if result == Type::I32 => (Replaced("ctlz"), "ctlz", Type::I64, &[Type::I64, Type::I1]),
        ("popc.ll", [Type::I64]) if result == Type::I32 => (Replaced("ctpop"), "ctpop", Type::I64, params),
        ("h2f", [Type::I16]) if result == Type::FLOAT => (Replaced("h2f"), "convert.from.fp16", result, params),
        ("fabs.f" | "fabs.d", &[ty]) if ty == result => (Replaced(""), "nvvm.fabs", result, params),
        ("fabs.ftz.f", &[ty]) if ty == result => (Replaced(""), "nvvm.fabs.ftz", result, params),
        ("max.s" | "max.i" | "max.ll", [_, _]) if is_uniform => (Renamed, "smax", result, params),
        ("min.s" | "min.i" | "min.ll", [_, _]) if is_uniform => (Renamed, "smin", result, params),
        ("max.us" | "max.ui" | "max.ull", [_, _]) if is_uniform => (Renamed, "umax", result, params),
        ("min.us" | "min.ui" | "min.ull", [_, _]) if is_uniform => (Renamed, "umin", result, params),
        ("rotate.b32" | "rotate.b64", &[ty, Type::I32]) if ty == result => (Rotate, "fshl", result, &[result; 3]),
        ("rotate.right.b64", &[ty, Type::I32]) if ty == result => (Rotate, "fshr", result, &[result; 3]),
        ("swap.lo.hi.b64", [_]) if is_uniform => (Rotate, "fshl", result, &[result; 3]),
        ("abs.i" | "abs.ll", [_]) if is_uniform => return Some((Abs, None)),
        ("bitcast.f2i" | "bitcast.i2f" | "bitcast.d2ll" | "bitcast.ll2d", [_]) => {
            return Some((Cast(Opcode::BitCast), None));
        }
        (_, [_]) if starts(&["ptr.gen.to."]) || starts(&["ptr."]) && name.contains(".to.gen") => {
            return Some((Cast(Opcode::AddrSpaceCast), None));
        }
        (_, [_, _]) if starts(&["ldg.global.i.", "ldg.global.f.", "ldg.global.p."]) => {
            return Some((InvariantLoad, None));
        }
        (_, [_, _]) if starts(&["atomic.load.add.f32.p", "atomic.load.add.f64.p"]) => {
            return Some((Atomic(RmwOp::FAdd), None));
        }
        (_, [_, _]) if starts(&["atomic.load.inc.32"]) => return Some((Atomic(RmwOp::UIncWrap), None)),
        (_, [_, _]) if starts(&["atomic.load.dec.32"]) => return Some((Atomic(RmwOp::UDecWrap), None)),
        _ => return retyped(name, result, params).map(|(form, successor)| (form, Some(successor))),
    };
    let suits = form != Rotate || ty.int_width() >= Some(32);
    Some((form, Some(overloaded(stem, ty, new_params).filter(|_| suits)?)))
}

/// `value` as a `ty`: a pointer in another address space, or a wider integer.
fn fit(build: &mut Builder, value: Value, ty: Type) -> Value {
    match (build.cx.as_int(value), ty.int_width()) {
        _ if build.body.type_of(build.cx, value) == ty => value,
        (Some(int), Some(width)) => build.cx.ap_int(int.zext_or_trunc(width)).into(),
        (_, Some(_)) => build.cast(Opcode::ZExt, Flags::empty(), value, ty).into(),
        _ => build.cast(Opcode::AddrSpaceCast, Flags::empty(), value, ty).into(),
    }
}

fn named(build: &mut Builder, inst: InstId, name: &str) -> Value {
    build.body.set_name(inst, name);
    inst.into()
}

fn call_successor(build: &mut Builder, old: InstId, form: Form, new: GlobalId, args: &[Value]) -> Option<Value> {
    let (cx, result) = (build.cx, build.body[old].ty);
    let params = &cx.as_function(cx[new].value_type)?.params;
    let half = || Some(cx.int(result, (result.int_width()? / 2).into()).value());
    let args =
        if form == Form::Rotate { vec![args[0], args[0], args.get(1).copied().or_else(half)?] } else { args.into() };
    let argument = |(at, &ty): (usize, &Type)| args.get(at).map_or(cx.zero(ty).into(), |&value| fit(build, value, ty));
    let args: Vec<Value> = params.iter().enumerate().map(argument).collect();
    let call = build.call(new, &args);
    match form {
        Form::Replaced(name) if build.body[call].ty != result => {
            named(build, call, name);
            let narrow = build.cast(Opcode::Trunc, Flags::empty(), call, result);
            return Some(named(build, narrow, &format!("{name}.trunc")));
        }
        Form::Replaced(name) => build.body.set_name(call, name),
        Form::Renamed => build.body.move_name(old, call),
        _ => {}
    }
    Some(fit(build, call.into(), result))
}

/// Builds what takes the place of the call `old`, unless that is malformed.
fn rewrite(build: &mut Builder, old: InstId, form: Form, new: Option<GlobalId>) -> Option<Value> {
    let (cx, ty, args) = (build.cx, build.body[old].ty, build.body.call(old)?.args.to_vec());
    Some(match form {
        Form::Abs => {
            let zero = cx.zero(ty);
            let negated = build.binary(Opcode::Sub, Flags::empty(), zero, args[0]);
            let negated = named(build, negated, "neg");
            let is_positive = build.icmp(IntPredicate::Sge, args[0], zero);
            let is_positive = named(build, is_positive, "abs.cond");
            let absolute = build.select(is_positive, args[0], negated);
            named(build, absolute, "abs")
        }
        Form::Cast(opcode) => build.cast(opcode, Flags::empty(), args[0], ty).into(),
        Form::InvariantLoad => {
            let align = Align::from_bytes(cx.as_u64(args[1])?)?;
            let address = fit(build, args[0], GLOBAL);
            let load = build.load(ty, address, align);
            build.body.set_attachments(load, Attachments::new(cx, [(AttachmentKind::INVARIANT_LOAD, cx.tuple(&[]))]));
            load.into()
        }
        Form::Atomic(operator) => {
            let stored = Some(build.body.type_of(cx, args[1])).filter(|&it| it == ty || !build.body.is_used(old))?;
            let bits = stored.int_width().or_else(|| Some(stored.float_format()?.bits()))?;
            let access = Access {
                ordering: Some(AtomicOrdering::SeqCst),
                ..Access::plain(Align::from_bytes((bits / 8).into())?)
            };
            build
                .insert(
                    Operation::new(Opcode::AtomicRmw, stored).with_detail(Detail::AtomicRmw(operator, access)),
                    &args,
                )
                .into()
        }
        Form::Renamed | Form::Replaced(_) | Form::Rotate => call_successor(build, old, form, new?, &args)?,
    })
}

/// What becomes of `function` when it has, or is called with, the function type `ty`.
fn plan_of(cx: &Context, function: GlobalId, ty: Type) -> Option<(Form, Option<Successor>)> {
    let name = std::str::from_utf8(cx.name_of(function).strip_prefix(b"llvm.nvvm.")?).ok()?;
    let signature = cx.as_function(ty).filter(|it| !it.variadic && cx[function].is_declaration())?;
    plan(name, signature.result, &signature.params)
}

/// Whether `inst` is a call of `old` that suits `plan`. As in LLVM, it need not have the declared type.
fn suits(cx: &Context, body: &Body, inst: InstId, old: GlobalId, plan: &(Form, Option<Successor>)) -> bool {
    body.call(inst).filter(|call| body[inst].opcode == Opcode::Call && call.callee == old).is_some_and(|call| {
        let ty = call.info.function_type;
        let types = [body[inst].ty].into_iter().chain(call.args.iter().map(|&arg| body.type_of(cx, arg)));
        types.eq(cx.subtypes(ty)) && plan_of(cx, old, ty).as_ref() == Some(plan)
    })
}

pub(super) fn upgrade(module: &mut Module) {
    let cx = &module.cx;
    let plans: Vec<_> = cx.functions().filter_map(|old| Some((old, plan_of(cx, old, cx[old].value_type)?))).collect();
    if plans.is_empty() {
        return;
    }
    let mut users: FxHashMap<GlobalId, Vec<(GlobalId, InstId)>> =
        plans.iter().map(|(old, _)| (*old, Vec::new())).collect();
    for body in module.bodies() {
        for inst in body.all_insts() {
            for global in body.operands(inst).iter().filter_map(|operand| operand.as_global()) {
                users.entry(global).and_modify(|users| users.push((body.function(), inst)));
            }
        }
    }
    for (old, plan) in plans {
        let calls = users.remove(&old).unwrap_or_default();
        let is_call = |&(function, inst): &(GlobalId, InstId)| {
            module.body(function).is_some_and(|body| suits(&module.cx, body, inst, old, &plan))
        };
        if !calls.iter().all(is_call) || calls.windows(2).any(|pair| pair[0] == pair[1]) {
            continue;
        }
        let (cx, (form, successor)) = (&mut module.cx, plan);
        let new = successor.filter(|_| form == Form::Renamed || !calls.is_empty()).map(|(name, result, params)| {
            declare(cx, format!("llvm.{name}").as_bytes(), cx.function_type(result, &params, false))
        });
        let mut is_unused = true;
        // Last first, as LLVM meets them, so that clashing names get the same numbers.
        for (function, inst) in calls.into_iter().rev() {
            let Some((cx, body)) = module.edit(function) else { continue };
            match rewrite(&mut Builder::new(cx, body, Position::Before(inst)), inst, form, new) {
                Some(value) if body.type_of(cx, value) == body[inst].ty => body.replace(cx, inst, value),
                Some(_) => body.erase(cx, inst),
                None => is_unused = false,
            }
        }
        if is_unused {
            module.erase_unused_global(old);
        }
    }
}
