//! The intrinsics that every target has, with their signatures and attributes.
//!
//! A target's own intrinsics are ordinary declarations whose names start with `llvm.`.

mod mangling;
mod pattern;
mod properties;
mod table;

use smallvec::SmallVec;
pub use table::Intrinsic;

use crate::{Context, GlobalId, Type};

/// The types that pick one declaration of an overloaded intrinsic.
pub type Overloads = SmallVec<[Type; 4]>;

struct Row {
    name: &'static str,
    signature: &'static str,
    properties: u32,
}

impl Intrinsic {
    #[inline]
    fn row(self) -> &'static Row {
        &table::ROWS[self as usize]
    }

    /// The name without overloads, such as `llvm.smax`.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The intrinsic that a function of this name is. The name may end in overloads, right or wrong.
    #[inline]
    pub fn from_name(name: &[u8]) -> Option<Self> {
        name.starts_with(b"llvm.").then(|| Self::search(name))?
    }

    /// Finds the most components of `name` that some intrinsic starts with; they must be all of that intrinsic's.
    fn search(name: &[u8]) -> Option<Self> {
        let ends = (0..=name.len()).filter(|&end| name.get(end).is_none_or(|&byte| byte == b'.'));
        let first_with = |end: usize| {
            let index = table::ROWS.partition_point(|row| row.name.as_bytes() < &name[..end]);
            let rest = table::ROWS.get(index)?.name.as_bytes().strip_prefix(&name[..end])?;
            matches!(rest, [] | [b'.', ..]).then_some((Self::ALL[index], end))
        };
        let (found, end) = ends.map_while(first_with).last()?;
        (found.name().len() == end && (end == name.len() || found.overload_count() > 0)).then_some(found)
    }

    /// Whether the first two arguments can be swapped.
    pub fn is_commutative(self) -> bool {
        use Intrinsic::*;
        self.row().properties & properties::COMMUTATIVE != 0
            || matches!(self, Smax | Smin | Umax | Umin | Fma | Fmuladd | Clmul)
            || matches!(self, SaddWithOverflow | UaddWithOverflow | SmulWithOverflow | UmulWithOverflow)
    }
}

impl Context {
    /// The declaration of an intrinsic, which is added if the module lacks it.
    ///
    /// # Panics
    ///
    /// If the intrinsic does not take these overloads: see [`Intrinsic::function_type`].
    pub fn declare_intrinsic(&self, intrinsic: Intrinsic, overloads: &[Type]) -> GlobalId {
        let (name, ambiguous) = intrinsic.mangle(self, overloads);
        if let Some(declared) = self.find_global(&name).filter(|_| !ambiguous) {
            return declared;
        }
        let Some(ty) = intrinsic.function_type(self, overloads) else {
            panic!("{} does not take the overloads {overloads:?}", intrinsic.name())
        };
        let attributes = intrinsic.attributes(self, ty);
        if !ambiguous {
            return self.declare_function(&name, ty, attributes);
        }
        (0..)
            .map(|number| self.declare_function([&name, format!(".{number}").as_bytes()].concat(), ty, attributes))
            .find(|&declared| self[declared].value_type == ty)
            .expect("only so many names are taken")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_every_intrinsic_by_name() {
        for &intrinsic in Intrinsic::ALL {
            assert_eq!(Intrinsic::from_name(intrinsic.name().as_bytes()), Some(intrinsic));
        }
        assert_eq!(Intrinsic::from_name(b"llvm.memcpy.inline.p0.p0.i64"), Some(Intrinsic::MemcpyInline));
        for name in ["llvm.trap.i32", "llvm.smaxi", "llvm.x86.sse2.pause", "llvm.", "llvm.memcpy.element.p0", "smax"] {
            assert_eq!(Intrinsic::from_name(name.as_bytes()), None, "{name}");
        }
    }

    #[test]
    fn every_signature_has_an_instance_that_matches_it() {
        let cx = Context::default();
        let candidates = [Type::I32, Type::FLOAT, Type::PTR].map(|lane| [lane, cx.vector_type(lane, 840)]).concat();
        for &intrinsic in Intrinsic::ALL {
            let places = intrinsic.overload_count() as u32;
            let choice = |code: usize| (0..places).map(|place| candidates[code / 6usize.pow(place) % 6]).collect();
            let instance = |overloads: Overloads| Some((intrinsic.function_type(&cx, &overloads)?, overloads));
            let (ty, overloads) = (0..6usize.pow(places))
                .map(choice)
                .find_map(instance)
                .unwrap_or_else(|| panic!("{}", intrinsic.name()));
            assert_eq!(intrinsic.overloads(&cx, ty).as_ref(), Some(&overloads));
            assert_eq!(cx[cx.declare_intrinsic(intrinsic, &overloads)].value_type, ty);
        }
    }

    #[test]
    fn mangles_nested_types() {
        let cx = Context::default();
        let nested = cx.struct_type(&[cx.array_type(Type::HALF, 2), cx.vector_type(Type::pointer(3), 4)], false);
        assert_eq!(Intrinsic::SsaCopy.mangled_name(&cx, &[nested]), b"llvm.ssa.copy.sl_a2f16v4p3s");
    }
}
