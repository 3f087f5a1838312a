//! Intrinsics whose names, parameters or attributes have changed. Those of a particular target pass through.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::DebugIntrinsic;
use crate::{
    AttrKind, AttrList, AttrSet, Attribute, Body, Builder, CallInfo, Constant, Context, Function, Global, GlobalId,
    GlobalKind, InstId, Intrinsic, Module, Opcode, Position, Type, Value, parallel,
};

/// Old names and their successors, after `llvm.`. Overloads may follow.
const RENAMED: [(&str, &str); 14] = [
    ("experimental.vector.reduce.v2", "vector.reduce"),
    ("experimental.vector.reduce", "vector.reduce"),
    ("experimental.vector.extract", "vector.extract"),
    ("experimental.vector.insert", "vector.insert"),
    ("experimental.vector.reverse", "vector.reverse"),
    ("experimental.vector.splice", "vector.splice"),
    ("experimental.vector.interleave2", "vector.interleave2"),
    ("experimental.vector.deinterleave2", "vector.deinterleave2"),
    ("experimental.vector.partial.reduce.add", "vector.partial.reduce.add"),
    ("experimental.stepvector", "stepvector"),
    ("flt.rounds", "get.rounding"),
    ("invariant.group.barrier", "launder.invariant.group"),
    ("aarch64.thread.pointer", "thread.pointer"),
    ("arm.thread.pointer", "thread.pointer"),
];

/// What follows `llvm.` in the names of targets' own intrinsics.
const TARGETS: [&str; 18] = [
    "aarch64",
    "amdgcn",
    "arm",
    "bpf",
    "dx",
    "hexagon",
    "loongarch",
    "mips",
    "nvvm",
    "ppc",
    "r600",
    "riscv",
    "s390",
    "spv",
    "ve",
    "wasm",
    "x86",
    "xcore",
];

/// How a call of the old declaration becomes one of the new.
#[derive(Clone, Debug)]
enum Rewrite {
    /// Only the callee changes.
    Same,
    Erase,
    /// These arguments are added.
    Append(SmallVec<[Constant; 2]>),
    /// The argument at this position is dropped, and becomes the `align` attribute of the pointers before it.
    Alignment(usize),
    /// The size is dropped, and the pointer must be an `alloca`.
    Lifetime,
    /// The result was a named struct.
    Result,
    /// The sign of the offset chooses between two intrinsics.
    Splice,
}

/// What a declaration with a reserved name becomes.
struct Plan {
    /// The intrinsic and its function type, unless no declaration is needed.
    successor: Option<(Intrinsic, Type)>,
    rewrite: Rewrite,
}

fn after<'n>(name: &'n [u8], stem: &str) -> Option<&'n [u8]> {
    name.strip_prefix(b"llvm.")?.strip_prefix(stem.as_bytes()).filter(|rest| matches!(rest, [] | [b'.', ..]))
}

/// What the function `name` of type `ty` becomes, if it is an intrinsic of today or of the past.
fn plan(cx: &Context, name: &[u8], ty: Type) -> Option<Plan> {
    use Intrinsic::*;
    if DebugIntrinsic::from_name(name).is_some() || name == b"llvm.stackprotectorcheck" {
        return Some(Plan { successor: None, rewrite: Rewrite::Erase });
    }
    let renamed = RENAMED.iter().find_map(|(old, new)| Some([b"llvm.", new.as_bytes(), after(name, old)?].concat()));
    let current = Intrinsic::from_name(name).or_else(|| Intrinsic::from_name(renamed.as_ref()?));
    if current.is_none() && after(renamed.as_deref().unwrap_or(name), "vector.splice").is_some() {
        return VectorSpliceLeft.overloads(cx, ty).map(|_| Plan { successor: None, rewrite: Rewrite::Splice });
    }
    let (intrinsic, old) = (current?, cx.as_function(ty)?);
    let (mut result, mut params) = (old.result, old.params.clone());
    let rewrite = match (intrinsic, &old.params[..]) {
        _ if intrinsic.overloads(cx, ty).is_some() => Rewrite::Same,
        (Ctlz | Cttz, [_]) | (Objectsize, [_, _, _]) => Rewrite::Append([Constant::FALSE][..].into()),
        (Objectsize, [_, _]) => Rewrite::Append([Constant::FALSE; 2].into()),
        (PtrAnnotation | VarAnnotation, &[_, text, _, _]) => Rewrite::Append([cx.zero(text)][..].into()),
        (CoroEnd, [_, _]) => Rewrite::Append([cx.zero(Type::TOKEN)][..].into()),
        (Memcpy | Memmove | Memset, [_, _, _, _, _]) => Rewrite::Alignment(3),
        (MaskedLoad | MaskedGather, [_, _, _, _]) => Rewrite::Alignment(1),
        (MaskedStore | MaskedScatter, [_, _, _, _]) => Rewrite::Alignment(2),
        (LifetimeStart | LifetimeEnd, [_, _]) => Rewrite::Lifetime,
        _ => Rewrite::Result,
    };
    match &rewrite {
        Rewrite::Append(more) => params.extend(more.iter().map(|&argument| cx.type_of(argument))),
        Rewrite::Alignment(position) => drop(params.remove(*position)),
        Rewrite::Lifetime => drop(params.remove(0)),
        Rewrite::Result => result = cx.struct_type(cx.as_struct(result)?.fields(), false),
        _ => {}
    }
    let new = cx.function_type(result, &params, old.variadic);
    intrinsic.overloads(cx, new).map(|_| Plan { successor: Some((intrinsic, new)), rewrite })
}

/// Why a function cannot be an intrinsic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum IntrinsicFault {
    /// No intrinsic has or had the name.
    #[error("is not declared, and is no known intrinsic")]
    Unknown,
    /// The intrinsic never had the type.
    #[error("does not have this signature")]
    Signature,
}

/// Whether an intrinsic, of today or of the past, has the name `name` and the function type `ty`. Any that belongs to a
/// particular target is taken on trust.
pub fn check_intrinsic(cx: &Context, name: &[u8], ty: Type) -> Result<(), IntrinsicFault> {
    if plan(cx, name, ty).is_some() || TARGETS.iter().any(|target| after(name, target).is_some()) {
        return Ok(());
    }
    Err(if Intrinsic::from_name(name).is_some() { IntrinsicFault::Signature } else { IntrinsicFault::Unknown })
}

/// The function `name` of type `ty`, which is added if need be. A function of another type gives up the name.
fn declare(cx: &mut Context, name: &[u8], ty: Type) -> GlobalId {
    match cx.find_global(name) {
        Some(found) if cx[found].value_type == ty && cx[found].as_function().is_some() => return found,
        Some(other) => {
            let suffixes = (0..).map(|number| [name, format!(".renamed{number}").as_bytes()].concat());
            suffixes.into_iter().any(|free| cx.rename_global(other, free).is_ok());
        }
        None => {}
    }
    let mut function = Global::new(ty, GlobalKind::Function(Function::default()));
    function.address_space = cx.data_layout().program_address_space();
    cx.add_global(name, function).expect("the name was just freed")
}

/// Like [`declare`], where `name` may have a number added to tell types apart that it does not spell.
fn declare_numbered(cx: &mut Context, name: &[u8], ty: Type, numbers: &mut FxHashMap<Vec<u8>, u32>) -> GlobalId {
    loop {
        let number = numbers.entry(name.to_vec()).or_default();
        let numbered = [name, format!(".{number}").as_bytes()].concat();
        *number += 1;
        if cx.find_global(&numbered).is_none_or(|found| cx[found].value_type == ty) {
            return declare(cx, &numbered, ty);
        }
    }
}

/// Declares the successors of old intrinsics, in the order in which LLVM does.
#[derive(Default)]
struct Declarer {
    numbers: FxHashMap<Vec<u8>, u32>,
    numbered: FxHashMap<(Intrinsic, Type), GlobalId>,
}

impl Declarer {
    /// The declaration of `intrinsic` at `ty`. That is `old` if its name is right.
    fn successor(&mut self, cx: &mut Context, old: GlobalId, intrinsic: Intrinsic, ty: Type) -> GlobalId {
        let overloads = intrinsic.overloads(cx, ty).unwrap_or_default();
        let new = if cx[old].value_type == ty
            && intrinsic.is_mangled_name(cx, &overloads, cx.name_of(old))
            && !cx.name_of(old).contains(&0)
        {
            old
        } else {
            let name = intrinsic.mangled_name(cx, &overloads);
            let new = match intrinsic.is_mangled_name(cx, &overloads, &name) {
                true => declare(cx, &name, ty),
                false => *self
                    .numbered
                    .entry((intrinsic, ty))
                    .or_insert_with(|| declare_numbered(cx, &name, ty, &mut self.numbers)),
            };
            let convention = cx[old].as_function().filter(|_| cx[old].value_type == ty).map(|it| it.convention);
            if let Some((function, convention)) = cx[new].as_function_mut().zip(convention) {
                function.convention = convention;
            }
            new
        };
        let attributes = intrinsic.attributes(cx, ty);
        if let Some(function) = cx[new].as_function_mut() {
            function.attributes = attributes;
        }
        new
    }

    /// The declaration of a target's intrinsic. Its overloads are unknown, so each further type gets a number, which
    /// LLVM replaces when it reads the name.
    fn foreign(&mut self, cx: &mut Context, name: &[u8], ty: Type) -> GlobalId {
        match cx.find_global(name) {
            None => declare(cx, name, ty),
            Some(_) => declare_numbered(cx, name, ty, &mut self.numbers),
        }
    }
}

pub(super) fn upgrade(module: &mut Module, undeclared: &[(GlobalId, Vec<u8>)]) {
    let cx = &mut module.cx;
    let declared = cx.functions().filter(|&it| cx[it].has_reserved_name() && cx[it].is_declaration());
    let declared = declared.map(|it| (it, cx.name_of(it).to_vec())).filter(|(_, name)| !name.contains(&0));
    let candidates: Vec<_> = undeclared.iter().cloned().chain(declared).collect();
    let (mut declarer, mut rewrites, mut replaced, mut gone) =
        (Declarer::default(), FxHashMap::default(), vec![], vec![]);
    for (position, (old, name)) in candidates.into_iter().enumerate() {
        let ty = cx[old].value_type;
        let Some(Plan { successor, rewrite }) = plan(cx, &name, ty) else {
            if position < undeclared.len() {
                replaced.push((old, declarer.foreign(cx, &name, ty).into()));
            }
            continue;
        };
        let new = successor.map(|(intrinsic, ty)| declarer.successor(cx, old, intrinsic, ty));
        match new {
            Some(new) if new == old => continue,
            Some(new) => replaced.push((old, new.into())),
            None => gone.push(old),
        }
        if !matches!(rewrite, Rewrite::Same) {
            rewrites.insert(old, (rewrite, new));
        }
    }
    if !rewrites.is_empty() {
        let (cx, mut bodies) = module.split();
        parallel::for_each_mut(&mut bodies, |body| {
            for inst in (0..body.inst_capacity()).map(InstId::from_index) {
                let old =
                    body.call(inst).and_then(|call| call.function(cx)).filter(|_| body[inst].opcode == Opcode::Call);
                if let Some((rewrite, new)) = old.and_then(|old| rewrites.get(&old)) {
                    rewrite_call(cx, body, inst, rewrite, *new);
                }
            }
        });
        cx.settle();
    }
    module.replace_globals(&replaced);
    replaced.iter().for_each(|&(old, _)| module.erase_unused_global(old));
    // A use that is not a call is an error, which the verifier then reports.
    gone.iter().for_each(|&old| module.erase_unused_global(old));
}

fn rewrite_call(cx: &Context, body: &mut Body, inst: InstId, rewrite: &Rewrite, new: Option<GlobalId>) {
    let Some((info, mut arguments)) = body.call(inst).map(|call| (call.info, call.args.to_vec())) else { return };
    let types = cx.as_function(info.function_type).map_or(&[][..], |ty| &ty.params);
    if !arguments.iter().map(|&argument| body.type_of(cx, argument)).eq(types.iter().copied()) {
        return;
    }
    let mut build = Builder::new(cx, body, Position::Before(inst));
    let replacement = match (rewrite, new) {
        (Rewrite::Append(more), Some(new)) => {
            arguments.extend(more.iter().map(|argument| argument.value()));
            Some(build.call(new, &arguments))
        }
        (&Rewrite::Alignment(position), Some(new)) => {
            let Some(call) = aligned_call(&mut build, info, new, arguments, position) else { return };
            if position < 3 {
                body.set_attachments(call, body.attachments(inst));
            }
            Some(call)
        }
        (Rewrite::Lifetime, Some(new)) => underlying_alloca(cx, build.body, arguments[1])
            .zip(cx[new].intrinsic())
            .map(|(alloca, intrinsic)| build.intrinsic(intrinsic, &[build.body[alloca].ty], &[alloca.into()])),
        (Rewrite::Result, Some(new)) => Some(named_result(&mut build, inst, new, &arguments)),
        (Rewrite::Splice, _) => {
            let Some(offset) = cx.as_i64(arguments[2]) else { return };
            let intrinsic = if offset < 0 { Intrinsic::VectorSpliceRight } else { Intrinsic::VectorSpliceLeft };
            arguments[2] = cx.int(Type::I32, offset.abs()).into();
            Some(build.intrinsic(intrinsic, &types[..1], &arguments))
        }
        _ => None,
    };
    match replacement {
        Some(replacement) => {
            body.move_name(inst, replacement);
            body.replace(cx, inst, replacement);
        }
        None => body.erase(cx, inst),
    }
}

/// A call of `new` in which attributes state the alignment that was the argument at `position`.
fn aligned_call(
    build: &mut Builder<'_>,
    old: CallInfo,
    new: GlobalId,
    mut arguments: Vec<Value>,
    position: usize,
) -> Option<InstId> {
    let cx = build.cx;
    let bytes = cx.as_u64(arguments.remove(position)).filter(|bytes| *bytes == 0 || bytes.is_power_of_two())?;
    let is_masked = position < 3;
    let (mut attributes, pointers) = if is_masked {
        (AttrList::EMPTY, position - 1..position)
    } else {
        let params = [0, 1, 2, 4].map(|index| old.attributes.param(cx, index));
        let list = AttrList::new(cx, old.attributes.function(cx), AttrSet::EMPTY, &params);
        (list, 0..if cx[new].intrinsic() == Some(Intrinsic::Memset) { 1 } else { 2 })
    };
    // A gather or scatter with an alignment of zero had that of its lanes.
    let data =
        cx.as_function(old.function_type).map(|ty| if ty.result.is_void() { ty.params[0] } else { ty.result })?;
    let bytes = if bytes == 0 && is_masked { cx.abi_align(cx.scalar_type(data)).bytes() } else { bytes };
    for index in pointers {
        let set = attributes.param(cx, index).without(cx, AttrKind::Alignment);
        let set = if bytes == 0 { set } else { set.with(cx, Attribute::Int(AttrKind::Alignment, bytes)) };
        attributes = attributes.with_param(cx, index, set);
    }
    let call = build.call(new, &arguments);
    build.body.operation_mut(call).call_info_mut()?.attributes = attributes;
    Some(call)
}

/// A call of `new`, whose literal struct is copied into the named one that `old` gave.
fn named_result(build: &mut Builder<'_>, old: InstId, new: GlobalId, arguments: &[Value]) -> InstId {
    let (cx, operation) = (build.cx, *build.body[old]);
    let call = build.call(new, arguments);
    if let Some((new, old)) = build.body.operation_mut(call).call_info_mut().zip(operation.call_info()) {
        new.attributes = old.attributes;
    }
    let (mut whole, mut last) = (cx.poison(operation.ty).value(), call);
    for index in 0..cx.element_count(operation.ty).unwrap_or(0) as u32 {
        let field = build.extract_value(call, &[index]);
        last = build.insert_value(whole, field, &[index]);
        whole = last.into();
    }
    last
}

/// The `alloca` that `pointer` is, but for casts and offsets of zero.
fn underlying_alloca(cx: &Context, body: &Body, mut pointer: Value) -> Option<InstId> {
    // Unreachable code can hold a cycle of casts.
    for _ in 0..1000 {
        let inst = pointer.as_inst()?;
        pointer = match (body[inst].opcode, body.operands(inst)) {
            (Opcode::Alloca, _) => return Some(inst),
            (Opcode::BitCast | Opcode::AddrSpaceCast, &[source]) => source,
            (Opcode::Gep, [base, indices @ ..]) if indices.iter().all(|&index| cx.is_zero(index)) => *base,
            _ => return None,
        };
    }
    None
}
