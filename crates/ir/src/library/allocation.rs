//! Calls that allocate and free: by `allockind` and `allocsize`, or as known C and C++ functions.

use super::{LibraryFunction, is_no_builtin};
use crate::{AllocKind, AttrKind, Body, Call, Context, InstId, Type, Value};

/// What a call that allocates says of the new block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Allocation<'a> {
    /// Blocks are freed by a function of the same family, such as `malloc` or `_Znwm`. Empty if unknown.
    pub family: &'a [u8],
    /// Whether it allocates or reallocates, and what new bytes hold. Empty for a call with `allocsize` alone.
    pub kind: AllocKind,
    /// The size in bytes, or that of one element if there is a count.
    pub size: Option<Value>,
    /// The number of elements.
    pub count: Option<Value>,
    /// The alignment asked for.
    pub align: Option<Value>,
    /// The block that is resized.
    pub reallocated: Option<Value>,
}

impl Allocation<'_> {
    /// The size of the block in bytes, if it is constant.
    pub fn constant_size(&self, cx: &Context) -> Option<u64> {
        cx.as_u64(self.size?)?.checked_mul(self.count.map_or(Some(1), |count| cx.as_u64(count))?)
    }
}

/// What a call that frees is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Deallocation<'a> {
    /// As [`Allocation::family`].
    pub family: &'a [u8],
    /// The block.
    pub pointer: Value,
}

/// A global `operator new` or `operator delete`.
struct Operator {
    allocates: bool,
    family: &'static [u8],
    is_aligned: bool,
}

impl Operator {
    /// Reads an Itanium name, and checks the function's type against the parameters that the name spells.
    fn parse(cx: &Context, name: &[u8], ty: Type) -> Option<Self> {
        let (code, mut rest) = name.strip_prefix(b"_Z")?.split_at_checked(2)?;
        let (allocates, is_array) = match code {
            b"nw" | b"na" => (true, code == b"na"),
            b"dl" | b"da" => (false, code == b"da"),
            _ => return None,
        };
        let mut take = |part: &[u8]| rest.strip_prefix(part).map(|after| rest = after).is_some();
        let has_block = take(b"Pv");
        let size = if take(b"m") { Some(Type::I64) } else { take(b"j").then_some(Type::I32) };
        let (is_aligned, is_nothrow) = (take(b"St11align_val_t"), take(b"RKSt9nothrow_t"));
        let signature = cx.as_function(ty)?;
        let expected = [has_block, size.is_some(), is_aligned, is_nothrow].iter().filter(|&&it| it).count();
        let fits = rest.is_empty()
            && has_block != allocates
            && signature.params.len() == expected
            && signature.params.first().copied() == if allocates { Some(size?) } else { Some(Type::PTR) }
            && signature.result == if allocates { Type::PTR } else { Type::VOID };
        let family: &[u8] = match (is_array, is_aligned) {
            (false, false) => b"_Znwm",
            (true, false) => b"_Znam",
            (false, true) => b"_ZnwmSt11align_val_t",
            (true, true) => b"_ZnamSt11align_val_t",
        };
        fits.then_some(Self { allocates, family, is_aligned })
    }
}

fn declared_kind(cx: &Context, call: &Call<'_>) -> AllocKind {
    let [at_call, of_callee] = call.function_attributes(cx).map(|set| set.alloc_kind(cx));
    at_call | of_callee
}

fn declared_family<'a>(cx: &'a Context, call: &Call<'_>) -> &'a [u8] {
    call.function_attributes(cx).iter().find_map(|set| set.string(cx, "alloc-family")).unwrap_or_default()
}

fn marked_argument(cx: &Context, call: &Call<'_>, kind: AttrKind) -> Option<Value> {
    (0..call.args.len()).find(|&index| call.has_param_attribute(cx, index, kind)).map(|index| call.args[index])
}

/// Allocation.
impl Body {
    fn operator(&self, cx: &Context, call: &Call<'_>) -> Option<Operator> {
        let callee = call.function(cx)?;
        Operator::parse(cx, cx.name_of(callee), cx[callee].value_type)
            .filter(|_| !cx[callee].linkage.is_local() && self.may_treat_as_builtin(cx, call, callee))
    }

    /// What `inst` allocates or reallocates.
    pub fn allocation<'a>(&self, cx: &'a Context, inst: InstId) -> Option<Allocation<'a>> {
        let call = self.call(inst).filter(|_| self[inst].ty.is_pointer())?;
        if let Some(known) = self.known_allocation(cx, &call) {
            return Some(known);
        }
        let kind = if is_no_builtin(cx, &call) { AllocKind::empty() } else { declared_kind(cx, &call) };
        let sizes = call.function_attributes(cx).iter().find_map(|set| set.alloc_size(cx));
        let argument = |index: u32| call.args.get(index as usize).copied();
        (sizes.is_some() || kind.intersects(AllocKind::ALLOC | AllocKind::REALLOC)).then(|| Allocation {
            family: declared_family(cx, &call),
            kind,
            size: sizes.and_then(|sizes| argument(sizes.size)),
            count: sizes.and_then(|sizes| argument(sizes.count?)),
            align: marked_argument(cx, &call, AttrKind::AllocAlign),
            reallocated: marked_argument(cx, &call, AttrKind::AllocatedPointer),
        })
    }

    fn known_allocation(&self, cx: &Context, call: &Call<'_>) -> Option<Allocation<'static>> {
        use LibraryFunction::*;
        let [first, second] = [0, 1].map(|index| call.args.get(index).copied());
        let kind = AllocKind::ALLOC | AllocKind::UNINITIALIZED;
        let plain = Allocation { family: b"malloc", kind, size: first, count: None, align: None, reallocated: None };
        if let Some(Operator { allocates: true, family, is_aligned }) = self.operator(cx, call) {
            return Some(Allocation { family, align: second.filter(|_| is_aligned), ..plain });
        }
        Some(match self.library_function(cx, call.inst)? {
            Malloc | Valloc => plain,
            Calloc => Allocation { kind: AllocKind::ALLOC | AllocKind::ZEROED, count: second, ..plain },
            AlignedAlloc | Memalign => {
                Allocation { kind: kind | AllocKind::ALIGNED, size: second, align: first, ..plain }
            }
            Realloc | Reallocf => Allocation { kind: AllocKind::REALLOC, size: second, reallocated: first, ..plain },
            Strdup | Strndup => Allocation { kind: AllocKind::ALLOC, size: None, ..plain },
            _ => return None,
        })
    }

    /// What `inst` frees. A reallocation does not count.
    pub fn deallocation<'a>(&self, cx: &'a Context, inst: InstId) -> Option<Deallocation<'a>> {
        let call = self.call(inst)?;
        let first = *call.args.first()?;
        if declared_kind(cx, &call).contains(AllocKind::FREE)
            && !is_no_builtin(cx, &call)
            && let Some(pointer) = marked_argument(cx, &call, AttrKind::AllocatedPointer)
        {
            return Some(Deallocation { family: declared_family(cx, &call), pointer });
        }
        let family = match self.operator(cx, &call) {
            Some(Operator { allocates: false, family, .. }) => family,
            _ if self.library_function(cx, inst) == Some(LibraryFunction::Free) => b"malloc",
            _ => return None,
        };
        Some(Deallocation { family, pointer: first })
    }
}
