//! Intrinsics whose names, parameters or attributes have changed. Those of a particular target pass through.

use rustc_hash::{FxHashMap, FxHashSet};

use super::DebugIntrinsic;
use super::calls::{self, Rewrite};
use crate::{Constant, Context, Function, Global, GlobalId, GlobalKind, InstId, Intrinsic, Module, Type, parallel};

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

/// What a declaration with a reserved name becomes.
struct Plan {
    /// The intrinsic and its function type, unless it has none or each call chooses its own.
    successor: Option<(Intrinsic, Type)>,
    rewrite: Rewrite,
}

fn after<'n>(name: &'n [u8], stem: &str) -> Option<&'n [u8]> {
    name.strip_prefix(b"llvm.")?.strip_prefix(stem.as_bytes()).filter(|rest| matches!(rest, [] | [b'.', ..]))
}

/// Whether `name` is that of a particular target's intrinsic, which this library does not know further.
pub fn belongs_to_target(name: &[u8]) -> bool {
    TARGETS.iter().any(|target| after(name, target).is_some())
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
        _ if let Some(overloads) = intrinsic.overloads(cx, ty) => {
            // Where LLVM renames one of these, it makes the calls anew, without their markers and metadata.
            let is_remade = matches!(intrinsic, Ctpop | Bitreverse | Objectsize | ConvertFromFp16 | ThreadPointer);
            let is_renamed = cx.find_global(name).is_some() && !intrinsic.is_mangled_name(cx, &overloads, name);
            if is_remade && is_renamed { Rewrite::Append(Default::default()) } else { Rewrite::Same }
        }
        (Ctlz | Cttz, [_]) | (Objectsize, [_, _, _]) => Rewrite::Append([Constant::FALSE][..].into()),
        (Objectsize, [_, _]) => Rewrite::Append([Constant::FALSE; 2].into()),
        (PtrAnnotation | VarAnnotation, &[_, text, _, _]) => Rewrite::Append([cx.zero(text)][..].into()),
        (CoroEnd, [_, _]) => Rewrite::Append([cx.zero(Type::TOKEN)][..].into()),
        (Memcpy | Memmove | Memset, [_, _, _, _, _]) => Rewrite::Alignment(3),
        (MaskedLoad | MaskedGather, [_, _, _, _]) => Rewrite::Alignment(1),
        (MaskedStore | MaskedScatter, [_, _, _, _]) => Rewrite::Alignment(2),
        (LifetimeStart | LifetimeEnd, [_, pointer]) if pointer.is_pointer() => {
            return Some(Plan { successor: None, rewrite: Rewrite::Lifetime(intrinsic) });
        }
        (CoroEnd, [_, _, _]) => Rewrite::Append(Default::default()),
        _ => Rewrite::Result,
    };
    match &rewrite {
        Rewrite::Append(more) => params.extend(more.iter().map(|&argument| cx.type_of(argument))),
        Rewrite::Alignment(position) => drop(params.remove(*position)),
        Rewrite::Result => result = cx.struct_type(cx.as_struct(result)?.fields(), false),
        _ => {}
    }
    let new = cx.function_type(if intrinsic == CoroEnd { Type::VOID } else { result }, &params, old.variadic);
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
    if plan(cx, name, ty).is_some() || belongs_to_target(name) {
        return Ok(());
    }
    Err(if Intrinsic::from_name(name).is_some() { IntrinsicFault::Signature } else { IntrinsicFault::Unknown })
}

/// The function `name` of type `ty`, which is added if need be. A function of another type gives up the name.
pub(super) fn declare(cx: &mut Context, name: &[u8], ty: Type) -> GlobalId {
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

/// Declares the successors of old intrinsics.
#[derive(Default)]
struct Declarer {
    numbers: FxHashMap<Vec<u8>, u32>,
    numbered: FxHashMap<(Intrinsic, Type), GlobalId>,
}

impl Declarer {
    /// The declaration of `intrinsic` at the function type `ty`, with its attributes.
    fn intrinsic(&mut self, cx: &mut Context, intrinsic: Intrinsic, ty: Type) -> GlobalId {
        let overloads = intrinsic.overloads(cx, ty).unwrap_or_default();
        let name = intrinsic.mangled_name(cx, &overloads);
        let id = if intrinsic.is_mangled_name(cx, &overloads, &name) {
            declare(cx, &name, ty)
        } else {
            *self.numbered.entry((intrinsic, ty)).or_insert_with(|| declare_numbered(cx, &name, ty, &mut self.numbers))
        };
        let attributes = intrinsic.attributes(cx, ty);
        if let Some(function) = cx[id].as_function_mut() {
            function.attributes = attributes;
        }
        id
    }

    /// The declaration of a target's intrinsic. Its overloads are unknown, so each further type gets a number, which
    /// LLVM replaces when it reads the name.
    fn foreign(&mut self, cx: &mut Context, name: &[u8], ty: Type) -> GlobalId {
        match cx.find_global(name) {
            None => declare(cx, name, ty),
            Some(_) => declare_numbered(cx, name, ty, &mut self.numbers),
        }
    }

    /// Declares what takes the place of `old`, and gives it unless that differs from call to call.
    fn successor(&mut self, cx: &mut Context, old: GlobalId, plan: &Plan, needed: &[Need]) -> Option<GlobalId> {
        if let Rewrite::Lifetime(intrinsic) = plan.rewrite {
            // `opt` 22 leaves this unused declaration behind, and the aim is to print what it prints.
            let size = cx.as_function(cx[old].value_type)?.params[0];
            declare(cx, &intrinsic.mangled_name(cx, &[size]), cx.function_type(Type::VOID, &[size], false));
        }
        for &(intrinsic, overload) in needed {
            self.intrinsic(cx, intrinsic, intrinsic.function_type(cx, &[overload])?);
        }
        let (intrinsic, ty) = plan.successor?;
        let new = self.intrinsic(cx, intrinsic, ty);
        if cx[old].value_type == ty {
            cx[new].as_function_mut()?.convention = cx[old].as_function()?.convention;
        }
        Some(new)
    }
}

/// An intrinsic with its one overload.
pub(super) type Need = (Intrinsic, Type);

/// The declarations that the calls of each old function need, in the order in which LLVM meets those calls: first
/// those after the old declaration, backwards, and then those before it.
fn needs(
    module: &Module,
    rewrites: &FxHashMap<GlobalId, Rewrite>,
    stand_ins: &FxHashSet<GlobalId>,
) -> FxHashMap<GlobalId, Vec<Need>> {
    let cx = &module.cx;
    let found = parallel::map(module.bodies(), |body| {
        let need = |inst| {
            let old = calls::callee(cx, body, inst)?;
            Some((
                old,
                calls::need(cx, body, inst, rewrites.get(&old)?)?,
                body.function() > old || stand_ins.contains(&old),
            ))
        };
        body.all_insts().filter_map(need).collect::<Vec<_>>()
    });
    let (after, before) = (found.iter().flatten().rev().filter(|it| it.2), found.iter().flatten().filter(|it| !it.2));
    let (mut needs, mut seen) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
    for &(old, need, _) in after.chain(before).filter(|it| seen.insert((it.0, it.1))) {
        needs.entry(old).or_default().push(need);
    }
    needs
}

pub(super) fn upgrade(module: &mut Module, undeclared: &[(GlobalId, Vec<u8>)]) {
    let cx = &module.cx;
    let stand_ins: FxHashSet<_> = undeclared.iter().map(|&(stand_in, _)| stand_in).collect();
    let declared = cx.functions().filter(|&it| cx[it].has_reserved_name() && cx[it].is_declaration());
    let declared = declared.filter(|it| !stand_ins.contains(it)).map(|it| (it, cx.name_of(it).to_vec()));
    let planned = |(old, name): (GlobalId, Vec<u8>)| (old, plan(cx, &name, cx[old].value_type), name);
    let plans: Vec<_> = undeclared.iter().cloned().chain(declared).map(planned).collect();
    let rewrites = plans.iter().filter_map(|(old, plan, _)| Some((*old, plan.as_ref()?.rewrite.clone())));
    let rewrites: FxHashMap<_, _> = rewrites.filter(|(_, rewrite)| !matches!(rewrite, Rewrite::Same)).collect();
    let needs = if rewrites.is_empty() { FxHashMap::default() } else { needs(module, &rewrites, &stand_ins) };

    let (cx, mut bodies) = module.split();
    let (mut declarer, mut successors, mut gone) = (Declarer::default(), FxHashMap::default(), Vec::new());
    for (old, plan, name) in plans {
        let new = match plan {
            Some(plan) => declarer.successor(cx, old, &plan, needs.get(&old).map_or(&[], |needs| needs)),
            None if stand_ins.contains(&old) => Some(declarer.foreign(cx, &name, cx[old].value_type)),
            None => continue,
        };
        if new != Some(old) {
            successors.extend(new.map(|new| (old, new)));
            gone.push(old);
        }
    }
    if !rewrites.is_empty() {
        parallel::for_each_mut(&mut bodies, |body| {
            for inst in (0..body.inst_capacity()).map(InstId::from_index) {
                if let Some((old, rewrite)) = calls::callee(cx, body, inst).and_then(|old| rewrites.get_key_value(&old))
                {
                    calls::rewrite(cx, body, inst, rewrite, successors.get(old).copied());
                }
            }
        });
        cx.settle();
    }
    module.replace_globals(&successors.into_iter().map(|(old, new)| (old, new.into())).collect::<Vec<_>>());
    // A use that is left is no proper call. The verifier reports it.
    gone.into_iter().for_each(|old| module.erase_unused_global(old));
}
