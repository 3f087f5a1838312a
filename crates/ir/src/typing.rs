//! The typing rules that readers, builders and the verifier share.

use crate::{Context, Opcode, Type, TypeKind, Value};

impl Context {
    /// The number of lanes of a vector type, and whether it is scalable.
    #[inline]
    pub fn lanes(&self, ty: Type) -> Option<(u32, bool)> {
        self.as_vector(ty).map(|vector| (vector.length, vector.scalable))
    }

    /// Whether the cast `opcode` can turn a value of type `from` into one of type `to`.
    #[inline]
    pub fn is_valid_cast(&self, opcode: Opcode, from: Type, to: Type) -> bool {
        use Opcode::*;
        use TypeKind::{Float, Int, Pointer};
        if opcode == BitCast {
            return self.is_valid_bitcast(from, to);
        }
        let suits = match (self.kind_of(self.scalar_type(from)), self.kind_of(self.scalar_type(to))) {
            (Int(from), Int(to)) => opcode == Trunc && from > to || matches!(opcode, ZExt | SExt) && from < to,
            (Float(from), Float(to)) => {
                opcode == FpTrunc && from.bits() > to.bits() || opcode == FpExt && from.bits() < to.bits()
            }
            (Float(_), Int(_)) => matches!(opcode, FpToUi | FpToSi),
            (Int(_), Float(_)) => matches!(opcode, UiToFp | SiToFp),
            (Pointer(space), Int(bits)) => {
                opcode == PtrToInt || opcode == PtrToAddr && bits == self.data_layout.index_bits(space)
            }
            (Int(_), Pointer(_)) => opcode == IntToPtr,
            (Pointer(from), Pointer(to)) => opcode == AddrSpaceCast && from != to,
            _ => false,
        };
        suits && self.lanes(from) == self.lanes(to)
    }

    fn is_valid_bitcast(&self, from: Type, to: Type) -> bool {
        let lanes = |ty| self.lanes(ty).unwrap_or((1, false));
        let (from_lane, to_lane) = (self.scalar_type(from), self.scalar_type(to));
        if from_lane.is_pointer() || to_lane.is_pointer() {
            return from_lane == to_lane && lanes(from) == lanes(to);
        }
        // Target types, labels and the like have no bits of their own, and LLVM lets them be cast to one another.
        let bits = |ty, lane: Type| match lane.is_integer() || lane.is_float() || lane == Type::X86_AMX {
            true => self.scalable_size_in_bits(ty),
            false => None,
        };
        let is_single = |ty: Type| !(ty.is_aggregate() || ty.is_void() || ty.is_function());
        is_single(from) && is_single(to) && bits(from, from_lane) == bits(to, to_lane)
    }

    /// The result type of a `getelementptr` into `source_type` from a base of type `base`, or why there is none.
    /// Each index comes with its type.
    #[inline]
    pub fn gep_type(
        &self,
        source_type: Type,
        base: Type,
        indices: impl IntoIterator<Item = (Value, Type)>,
    ) -> Result<Type, &'static str> {
        if !self.scalar_type(base).is_pointer() {
            return Err("the base of `getelementptr` must be a pointer or a vector of pointers");
        }
        let (mut result, mut outer) = (base, None::<Type>);
        for (index, ty) in indices {
            if !self.scalar_type(ty).is_integer() {
                return Err("an index of `getelementptr` must be an integer or a vector of integers");
            }
            if ty.is_vector() && !result.is_vector() {
                result = self.with_scalar_type(ty, base);
            } else if ty.is_vector() && self.lanes(ty) != self.lanes(result) {
                return Err("the vectors of a `getelementptr` must have the same length");
            }
            outer = Some(match outer {
                None => source_type,
                Some(record) if record.is_struct() => {
                    let is_field_number = ty == Type::I32 || self.scalar_type(ty) == Type::I32 && !self.is_scalable(ty);
                    let field = self.as_number(self.splat_lane(index).map(Into::into)).filter(|_| is_field_number);
                    let field = field.ok_or("an index into a struct must be a constant `i32`")?;
                    self.element_type(record, field).ok_or("the struct has no field with this index")?
                }
                Some(other) => self.element_type(other, 0).ok_or("the `getelementptr` has too many indices")?,
            });
        }
        Ok(result)
    }

    /// The type that the indices of `extractvalue` or `insertvalue` select, if they are in bounds.
    #[inline]
    pub fn member_type(&self, aggregate: Type, indices: impl IntoIterator<Item = u64>) -> Option<Type> {
        indices.into_iter().try_fold(aggregate, |outer, index| {
            self.element_type(outer, index).filter(|_| outer.is_aggregate() && Some(index) < self.element_count(outer))
        })
    }

    /// Whether `ty` is, or is an aggregate or vector that holds, a type that `test` accepts.
    pub fn holds_type(&self, ty: Type, test: impl Fn(Type) -> bool) -> bool {
        let (mut pending, mut seen) =
            (smallvec::SmallVec::<[Type; 8]>::from_slice(&[ty]), rustc_hash::FxHashSet::default());
        while let Some(ty) = pending.pop() {
            if test(ty) {
                return true;
            }
            if ty.is_array() || ty.is_vector() || ty.is_struct() && seen.insert(ty) {
                pending.extend(self.subtypes(ty));
            }
        }
        false
    }
}
