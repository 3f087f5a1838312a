//! The signatures of intrinsics, written `results(parameters)`. Several results form a literal struct.
//!
//! | Slot | Stands for |
//! |---|---|
//! | `i32`, `double`, `ptr`, `md`, `token` | that type (`md` is `metadata`) |
//! | `Any`, `Int`, `Float`, `Vector`, `Ptr` | the next overload; `Int` and `Float` take vectors too |
//! | `$0` | overload 0 again |
//! | `$0.elem` | its lane |
//! | `$0.mask`, `$0.i32` | `i1` or `i32`, in as many lanes as it has |
//! | `$0/2` | a vector of half its length |
//! | `$0.ptrs` | the next overload: as many pointers as it has lanes |
//! | `...` | more arguments |
//!
//! The words after a slot are its attributes.

use super::{Intrinsic, Overloads};
use crate::{Context, Type, VectorType};

/// A result or parameter of a signature.
#[derive(Clone, Copy)]
pub(super) struct Slot(&'static str);

impl Slot {
    fn pattern(self) -> &'static str {
        self.0.split(' ').next().unwrap_or_default()
    }

    pub(super) fn attributes(self) -> impl Iterator<Item = &'static str> {
        self.0.split(' ').skip(1)
    }

    fn is_overload(self) -> bool {
        self.0.starts_with(|first: char| first.is_ascii_uppercase()) || self.pattern().ends_with(".ptrs")
    }

    /// The overload that a `$` slot refers to, and what follows the reference.
    fn reference(self, overloads: &[Type]) -> Option<(Type, &'static str)> {
        let (digit, rest) = self.pattern().strip_prefix('$')?.split_at(1);
        Some((*overloads.get(digit.parse::<usize>().ok()?)?, rest))
    }

    /// Whether an overloaded slot takes `ty`.
    fn admits(self, cx: &Context, ty: Type, overloads: &[Type]) -> bool {
        match self.pattern() {
            "Any" => true,
            "Int" => cx.scalar_type(ty).is_integer(),
            "Float" => cx.scalar_type(ty).is_float(),
            "Vector" => ty.is_vector(),
            "Ptr" => ty.is_pointer(),
            _ => self.reference(overloads).is_some_and(|(shape, _)| {
                let lane = cx.scalar_type(ty);
                shape.is_vector() && lane.is_pointer() && cx.with_scalar_type(shape, lane) == ty
            }),
        }
    }

    /// The type of a slot that is not itself an overload.
    fn derive(self, cx: &Context, overloads: &[Type]) -> Option<Type> {
        Some(match self.pattern() {
            "double" => Type::DOUBLE,
            "ptr" => Type::PTR,
            "md" => Type::METADATA,
            "token" => Type::TOKEN,
            integer if integer.starts_with('i') => Type::int(integer[1..].parse().ok()?),
            _ => match self.reference(overloads)? {
                (ty, "") => ty,
                (ty, ".elem") => cx.as_vector(ty)?.element,
                (ty, ".mask") => cx.with_scalar_type(ty, Type::I1),
                (ty, ".i32") => cx.with_scalar_type(ty, Type::I32),
                (ty, fraction) => {
                    let parts: u32 = fraction[1..].parse().ok()?;
                    let whole = cx.as_vector(ty).filter(|vector| vector.length % parts == 0)?;
                    cx.intern_vector_type(VectorType { length: whole.length / parts, ..whole })
                }
            },
        })
    }
}

fn slots(list: &'static str) -> impl Iterator<Item = Slot> + Clone {
    list.split(", ").filter(|slot| !slot.is_empty() && *slot != "...").map(Slot)
}

impl Intrinsic {
    pub(super) fn result_slots(self) -> impl Iterator<Item = Slot> + Clone {
        slots(self.row().signature.split('(').next().unwrap_or_default())
    }

    pub(super) fn param_slots(self) -> impl Iterator<Item = Slot> + Clone {
        slots(self.row().signature.split(['(', ')']).nth(1).unwrap_or_default())
    }

    /// The signature in the notation of the intrinsic table, such as `Int($0, i1 imm)`.
    pub fn signature(self) -> &'static str {
        self.row().signature
    }

    /// Whether more arguments may follow the fixed ones.
    pub fn is_variadic(self) -> bool {
        self.row().signature.ends_with("...)")
    }

    /// How many types pick one declaration of the intrinsic, and follow its name.
    pub fn overload_count(self) -> usize {
        self.result_slots().chain(self.param_slots()).filter(|slot| slot.is_overload()).count()
    }

    /// The type of the declaration for these overloads, if the intrinsic takes them.
    pub fn function_type(self, cx: &Context, overloads: &[Type]) -> Option<Type> {
        let mut unused = overloads.iter().copied();
        let mut fill = |slot: Slot| match slot.is_overload() {
            true => unused.next().filter(|&ty| slot.admits(cx, ty, overloads)),
            false => slot.derive(cx, overloads),
        };
        let results: Overloads = self.result_slots().map(&mut fill).collect::<Option<_>>()?;
        let params: Overloads = self.param_slots().map(&mut fill).collect::<Option<_>>()?;
        let result = match results[..] {
            [] => Type::VOID,
            [only] => only,
            _ => cx.struct_type(&results, false),
        };
        unused.next().is_none().then(|| cx.function_type(result, &params, self.is_variadic()))
    }

    /// The overloads that give the intrinsic the function type `ty`, if any do.
    pub fn overloads(self, cx: &Context, ty: Type) -> Option<Overloads> {
        let function = cx.as_function(ty)?;
        let results = match self.result_slots().count() {
            0 | 1 => std::slice::from_ref(&function.result),
            _ => cx.as_struct(function.result)?.fields(),
        };
        let typed_slots = self.result_slots().zip(results).chain(self.param_slots().zip(&function.params));
        let overloads: Overloads = typed_slots.filter(|(slot, _)| slot.is_overload()).map(|(_, &ty)| ty).collect();
        (self.function_type(cx, &overloads) == Some(ty)).then_some(overloads)
    }
}
