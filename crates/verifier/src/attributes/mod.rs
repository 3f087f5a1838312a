//! The attributes of functions and calls.

mod strings;

use lapidary_ir::AttrKind::*;
use lapidary_ir::{
    AttrKind, AttrList, AttrSet, Attribute, Context, FloatClasses, FunctionType, Global, MemoryKind, Type,
};

use crate::error::Check;
use crate::memo::Memo;

const EXCLUSIVE_ON_PARAMS: &[[AttrKind; 2]] = &[
    [InAlloca, ReadOnly],
    [StructRet, Returned],
    [ZExt, SExt],
    [ReadNone, ReadOnly],
    [ReadNone, WriteOnly],
    [ReadOnly, WriteOnly],
    [Writable, ReadNone],
    [Writable, ReadOnly],
];

const EXCLUSIVE_ON_FUNCTIONS: &[[AttrKind; 2]] = &[
    [NoInline, AlwaysInline],
    [OptimizeNone, OptimizeForSize],
    [OptimizeNone, MinSize],
    [OptimizeNone, OptimizeForDebugging],
    [OptimizeForDebugging, OptimizeForSize],
    [OptimizeForDebugging, MinSize],
    [SanitizeRealtime, SanitizeRealtimeBlocking],
];

/// The attributes that say how an argument is passed.
const WAYS_OF_PASSING: [&[AttrKind]; 6] =
    [&[ByVal], &[InAlloca], &[Preallocated], &[StructRet, InReg], &[Nest], &[ByRef]];

const ON_ONE_PARAM_ONLY: [AttrKind; 6] = [Nest, Returned, StructRet, SwiftSelf, SwiftAsync, SwiftError];

/// What a list of attributes belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Callee {
    Function,
    Intrinsic,
    /// LLVM gives these attributes that a declaration may leave out, and that only it knows.
    TargetIntrinsic,
    InlineAsm,
}

impl Callee {
    #[inline]
    pub(crate) fn of(function: &Global) -> Self {
        match function.intrinsic() {
            Some(_) => Self::Intrinsic,
            None if function.has_reserved_name() => Self::TargetIntrinsic,
            None => Self::Function,
        }
    }

    #[inline]
    pub(crate) fn is_intrinsic(self) -> bool {
        matches!(self, Self::Intrinsic | Self::TargetIntrinsic)
    }
}

fn check_exclusive(cx: &Context, set: AttrSet, pairs: &[[AttrKind; 2]]) -> Check {
    for &[first, second] in pairs {
        ensure!(!set.has(cx, first) || !set.has(cx, second), "`{}` excludes `{}`", first.name(), second.name());
    }
    Ok(())
}

fn check_position(cx: &Context, set: AttrSet, allows: fn(AttrKind) -> bool, place: &str) -> Check {
    for kind in set.iter(cx).filter_map(Attribute::kind) {
        ensure!(allows(kind), "`{}` cannot stand on {place}", kind.name());
    }
    strings::check_booleans(cx, set)
}

/// Checks the attributes of a parameter, argument or result of type `ty`.
pub(crate) fn check_value(cx: &Context, memo: &mut Memo, set: AttrSet, ty: Type) -> Check {
    if set.is_empty() || memo.param_sets.contains(&(set, ty)) {
        return Ok(());
    }
    check_position(cx, set, AttrKind::applies_to_param, "a parameter")?;
    check_exclusive(cx, set, EXCLUSIVE_ON_PARAMS)?;
    let ways = WAYS_OF_PASSING.iter().filter(|kinds| set.has_any(cx, kinds)).count();
    ensure!(ways <= 1, "`byval`, `inalloca`, `preallocated`, `nest`, `byref` and `sret` or `inreg` exclude each other");
    for attribute in set.iter(cx) {
        let name = attribute.kind().map_or("a string attribute", AttrKind::name);
        ensure!(attribute.suits(cx, ty), "`{name}` cannot describe a value of this type");
        let suits_immediate = matches!(attribute.kind(), Some(ImmArg | Range));
        ensure!(suits_immediate || !set.has(cx, ImmArg), "`immarg` excludes `{name}`");
        match *attribute {
            Attribute::Type(kind @ (ByVal | ByRef | InAlloca | Preallocated), pointee) => {
                ensure!(cx.is_sized(pointee), "the type of `{name}` must have a size");
                let is_small = cx.scalable_alloc_size(pointee).is_some_and(|size| size.min < 1 << 32);
                ensure!(is_small, "the type of `{name}` must be smaller than 4 GiB");
                ensure!(kind != ByVal || can_be_local(cx, pointee), "`byval` cannot copy this target type");
            }
            Attribute::Int(NoFPClass, mask) => {
                let is_known = mask & !u64::from(FloatClasses::all().bits()) == 0;
                ensure!(mask != 0 && is_known, "`nofpclass` must name one or more classes");
            }
            Attribute::Int(Alignment, bytes) => {
                ensure!(lapidary_ir::Align::from_bytes(bytes).is_some(), "`align` must be a power of two up to 2^32");
            }
            Attribute::RangeList(ref ranges) => {
                let bounds = ranges.iter().flat_map(|&(start, end)| [start, end]);
                let is_ordered = !ranges.is_empty() && bounds.is_sorted_by(|low, high| low < high);
                ensure!(is_ordered, "`initializes` needs one or more ranges, ascending and apart");
            }
            _ => {}
        }
    }
    memo.param_sets.insert((set, ty));
    Ok(())
}

/// Whether the stack may hold every target type in `ty`.
pub(crate) fn can_be_local(cx: &Context, ty: Type) -> bool {
    !cx.holds_type(ty, |part| target_properties(cx, part).is_some_and(|it| !it.can_be_local))
}

pub(crate) fn target_properties(cx: &Context, ty: Type) -> Option<lapidary_ir::data_layout::TargetTypeProperties> {
    let lapidary_ir::TypeKind::Target(target) = cx.kind_of(ty) else { return None };
    Some(cx.target_type_properties(target))
}

/// Whether values of the type must be traceable to where they are made, as tokens are.
#[inline]
pub(crate) fn is_token_like(cx: &Context, ty: Type) -> bool {
    ty == Type::TOKEN || ty.is_target() && target_properties(cx, ty).is_some_and(|it| it.is_token_like)
}

/// Checks the attributes of a function or call, but for those of variadic arguments.
pub(crate) fn check_list(cx: &Context, memo: &mut Memo, list: AttrList, ty: &FunctionType, callee: Callee) -> Check {
    if list.is_empty() {
        return Ok(());
    }
    let (function, params) = (list.function(cx), list.params(cx));
    check_position(cx, list.result(cx), AttrKind::applies_to_result, "a result")?;
    check_value(cx, memo, list.result(cx), ty.result)?;
    for (index, (&set, &param)) in params.iter().zip(&ty.params).enumerate() {
        check_value(cx, memo, set, param)?;
        let has = |kind| set.has(cx, kind);
        ensure!(!has(ImmArg) || callee.is_intrinsic(), "only intrinsics take `immarg`");
        ensure!(
            !has(ElementType) || callee != Callee::Function,
            "only intrinsics and inline assembly take `elementtype`"
        );
        ensure!(!has(Returned) || can_return(cx, param, ty.result), "a `returned` parameter must fit the result type");
        ensure!(!has(StructRet) || index < 2, "`sret` must stand on the first or second parameter");
        ensure!(!has(InAlloca) || index + 1 == ty.params.len(), "`inalloca` must stand on the last parameter");
    }
    if params.iter().filter(|set| set.has_any(cx, &ON_ONE_PARAM_ONLY)).count() > 1 {
        for kind in ON_ONE_PARAM_ONLY {
            let count = params.iter().filter(|set| set.has(cx, kind)).count();
            ensure!(count <= 1, "only one parameter can be `{}`", kind.name());
        }
    }
    if function.is_empty() {
        return Ok(());
    }
    if !memo.function_sets.contains(&function) {
        check_function_set(cx, function)?;
        memo.function_sets.insert(function);
    }
    let writes_arguments = function.memory(cx).get(MemoryKind::Argument).writes();
    let has_writable = || params.iter().any(|set| set.has(cx, Writable));
    ensure!(writes_arguments || !has_writable(), "`writable` needs `memory` to allow writing `argmem`");
    for index in function.alloc_size(cx).into_iter().flat_map(|it| [Some(it.size), it.count]).flatten() {
        let is_integer = ty.params.get(index as usize).is_some_and(|param| param.is_integer());
        ensure!(is_integer, "`allocsize` must name parameters that are integers");
    }
    strings::check_against_type(cx, function, ty)
}

/// Whether an argument of type `param` can be handed back, bit for bit, as a `result`.
pub(crate) fn can_return(cx: &Context, param: Type, result: Type) -> bool {
    let is_register = |ty: Type| ty.is_vector() || ty == Type::X86_AMX;
    param == result
        || is_register(param) && is_register(result) && cx.is_valid_cast(lapidary_ir::Opcode::BitCast, param, result)
}

fn check_function_set(cx: &Context, set: AttrSet) -> Check {
    check_position(cx, set, AttrKind::applies_to_function, "a function")?;
    check_exclusive(cx, set, EXCLUSIVE_ON_FUNCTIONS)?;
    ensure!(!set.has(cx, OptimizeNone) || set.has(cx, NoInline), "`optnone` needs `noinline`");
    if set.has(cx, AllocKind) {
        use lapidary_ir::AllocKind as Does;
        let kind = set.alloc_kind(cx);
        let action = kind & (Does::ALLOC | Does::REALLOC | Does::FREE);
        ensure!(action.bits().is_power_of_two(), "`allockind` needs exactly one of `alloc`, `realloc` and `free`");
        ensure!(action != Does::FREE || kind == action, "`allockind(\"free\")` takes no modifier");
        ensure!(!kind.contains(Does::ZEROED | Does::UNINITIALIZED), "`zeroed` excludes `uninitialized` in `allockind`");
    }
    if let Some(range) = set.vscale_range(cx) {
        let is_sound =
            range.min.is_power_of_two() && range.max.is_none_or(|max| max.is_power_of_two() && max >= range.min);
        ensure!(is_sound, "the bounds of `vscale_range` must be ascending powers of two");
    }
    strings::check_function_set(cx, set)
}
