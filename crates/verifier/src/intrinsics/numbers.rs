//! Intrinsics that compute with numbers, vectors and matrices.

use lapidary_ir::Intrinsic::*;
use lapidary_ir::{Call, FloatClasses, FloatPredicate, IntPredicate, Intrinsic, Opcode, Type, Value};

use crate::error::Check;
use crate::function::Checker;

/// The cast whose operand and result types the intrinsic takes.
fn cast_of(intrinsic: Intrinsic) -> Option<Opcode> {
    Some(match intrinsic {
        VpTrunc => Opcode::Trunc,
        VpZext | VpSext => Opcode::ZExt,
        VpFptoui | VpFptosi | VpLrint | VpLlrint | Lrint | Llrint | Lround | Llround => Opcode::FpToSi,
        ExperimentalConstrainedFptosi | ExperimentalConstrainedFptoui => Opcode::FpToSi,
        VpUitofp | VpSitofp | ExperimentalConstrainedSitofp | ExperimentalConstrainedUitofp => Opcode::SiToFp,
        VpFptrunc | ExperimentalConstrainedFptrunc => Opcode::FpTrunc,
        VpFpext | ExperimentalConstrainedFpext => Opcode::FpExt,
        VpPtrtoint => Opcode::PtrToInt,
        VpInttoptr => Opcode::IntToPtr,
        _ => return None,
    })
}

fn is_static_rounding(mode: &[u8]) -> bool {
    let direction = mode.strip_prefix(b"round.");
    matches!(direction, Some(b"tonearest" | b"tonearestaway" | b"downward" | b"upward" | b"towardzero"))
}

impl Checker<'_> {
    pub(super) fn check_numbers(&self, call: &Call<'_>, intrinsic: Intrinsic) -> Check {
        let (cx, result, name) = (self.cx, self.body[call.inst].ty, intrinsic.name());
        let width = u64::from(cx.scalar_width(result).unwrap_or(0));
        if let Some(cast) = cast_of(intrinsic) {
            let fits = cx.is_valid_cast(cast, self.type_of(call.args[0]), result);
            ensure!(fits, "`{name}` must convert between types that `{}` could", cast.name());
        }
        if name.starts_with("llvm.experimental.constrained.") {
            return self.check_constrained(call, intrinsic);
        }
        match (intrinsic, call.args) {
            (Bswap, _) => ensure!(width % 16 == 0, "`{name}` needs an even number of bytes"),
            (Scmp | Ucmp, &[left, _]) => {
                let fits = width >= 2 && cx.lanes(result) == cx.lanes(self.type_of(left));
                ensure!(fits, "`{name}` must return two or more bits for each lane that it compares");
            }
            (SmulFix | SmulFixSat | SdivFix | SdivFixSat, &[.., scale]) => {
                ensure!(self.number(scale) < width, "the scale of `{name}` must be less than the width");
            }
            (UmulFix | UmulFixSat | UdivFix | UdivFixSat, &[.., scale]) => {
                ensure!(self.number(scale) <= width, "the scale of `{name}` cannot exceed the width");
            }
            (IsFpclass | VpIsFpclass, &[_, classes, ..]) => {
                ensure!(
                    self.number(classes) <= FloatClasses::all().bits().into(),
                    "the mask of `{name}` has unknown bits"
                );
            }
            (FptruncRound, &[_, mode]) => {
                ensure!(self.text_of(mode).is_some_and(is_static_rounding), "`{name}` needs a fixed rounding mode");
            }
            (VpFcmp, &[_, _, predicate, ..]) => self.check_float_predicate(predicate)?,
            (VpIcmp, &[_, _, predicate, ..]) => {
                ensure!(
                    self.text_of(predicate).and_then(IntPredicate::from_name).is_some(),
                    "unknown predicate for `{name}`"
                );
            }
            (MatrixMultiply | MatrixTranspose | MatrixColumnMajorLoad | MatrixColumnMajorStore, _) => {
                self.check_matrix(call, intrinsic)?;
            }
            _ if result.is_vector() || call.args.iter().any(|&argument| self.type_of(argument).is_vector()) => {
                self.check_vectors(call, intrinsic)?;
            }
            (ExperimentalGetVectorLength, &[_, factor, _]) => {
                ensure!(cx.as_i64(factor) > Some(0), "the vectorization factor of `{name}` must be positive");
            }
            _ => {}
        }
        Ok(())
    }

    fn check_float_predicate(&self, predicate: Value) -> Check {
        let name = self.text_of(predicate).filter(|name| !matches!(*name, b"true" | b"false"));
        ensure!(
            name.and_then(FloatPredicate::from_name).is_some(),
            "unknown predicate for a floating-point comparison"
        );
        Ok(())
    }

    fn check_constrained(&self, call: &Call<'_>, intrinsic: Intrinsic) -> Check {
        let [.., before, exceptions] = *call.args else { return Ok(()) };
        let is_behaviour =
            matches!(self.text_of(exceptions), Some(b"fpexcept.ignore" | b"fpexcept.maytrap" | b"fpexcept.strict"));
        ensure!(
            is_behaviour,
            "the exception behaviour must be \"fpexcept.ignore\", \"fpexcept.maytrap\" or \"fpexcept.strict\""
        );
        match intrinsic {
            ExperimentalConstrainedFcmp | ExperimentalConstrainedFcmps => return self.check_float_predicate(before),
            ExperimentalConstrainedLrint
            | ExperimentalConstrainedLlrint
            | ExperimentalConstrainedLround
            | ExperimentalConstrainedLlround => {
                let are_scalars = !self.type_of(call.args[0]).is_vector() && !self.body[call.inst].ty.is_vector();
                ensure!(are_scalars, "`{}` does not work on vectors", intrinsic.name());
            }
            _ => {}
        }
        let is_mode = self.text_of(before).is_some_and(|mode| mode == b"round.dynamic" || is_static_rounding(mode));
        ensure!(is_mode || self.type_of(before) != Type::METADATA, "unknown rounding mode");
        Ok(())
    }

    fn length(&self, vector: Type) -> u64 {
        self.cx.as_vector(vector).map_or(0, |vector| vector.length.into())
    }

    fn check_vectors(&self, call: &Call<'_>, intrinsic: Intrinsic) -> Check {
        let (cx, result, name) = (self.cx, self.body[call.inst].ty, intrinsic.name());
        let lane = cx.scalar_type(result);
        // A scalable vector has at least as many lanes as the function's least `vscale` gives it.
        let least_lanes = || {
            let range = self.body.function_attributes(cx).vscale_range(cx).filter(|_| cx.is_scalable(result));
            self.length(result) * range.map_or(1, |range| u64::from(range.min))
        };
        match (intrinsic, call.args) {
            (GetActiveLaneMask, _) => ensure!(lane == Type::I1, "`{name}` must return a vector of `i1`"),
            (Stepvector, _) => ensure!(lane.int_width() >= Some(8), "`{name}` must return integers of 8 or more bits"),
            (VectorReduceAdd | VectorReduceMul | VectorReduceAnd | VectorReduceOr | VectorReduceXor, _)
            | (VectorReduceSmax | VectorReduceSmin | VectorReduceUmax | VectorReduceUmin, _) => {
                ensure!(lane.is_integer(), "`{name}` works on integers");
            }
            (VectorReduceFadd | VectorReduceFmul | VectorReduceFmax | VectorReduceFmin, _) => {
                ensure!(lane.is_float(), "`{name}` works on floating-point numbers")
            }
            (VectorSpliceLeft, &[.., offset]) => {
                ensure!(self.number(offset) < least_lanes(), "the offset of `{name}` is too large")
            }
            (VectorSpliceRight, &[.., offset]) => {
                ensure!(self.number(offset) <= least_lanes(), "the offset of `{name}` is too large")
            }
            (ExperimentalVpSplice, &[_, _, offset, ..]) => {
                let lanes = least_lanes() as i64;
                ensure!(
                    cx.as_i64(offset).is_some_and(|it| (-lanes..lanes).contains(&it)),
                    "the offset of `{name}` is too large"
                );
            }
            (VectorInsert, &[_, part, index]) => self.check_subvector(result, self.type_of(part), index)?,
            (VectorExtract, &[whole, index]) => self.check_subvector(self.type_of(whole), result, index)?,
            (VectorPartialReduceAdd | VectorPartialReduceFadd, &[_, input]) => {
                let divides = self.length(self.type_of(input)).is_multiple_of(self.length(result));
                ensure!(divides, "the input of `{name}` must be a whole number of times as long as the accumulator");
            }
            (ExperimentalVectorMatch, &[haystack, needles, _]) => {
                let (lane, needles) = (cx.scalar_type(self.type_of(haystack)), self.type_of(needles));
                let fits = lane.is_integer() && cx.scalar_type(needles) == lane && !cx.is_scalable(needles);
                ensure!(fits, "`{name}` must search integers for a fixed number of the same type");
            }
            _ => {}
        }
        Ok(())
    }

    fn check_subvector(&self, whole: Type, part: Type, index: Value) -> Check {
        let (cx, index) = (self.cx, self.number(index));
        ensure!(cx.scalar_type(whole) == cx.scalar_type(part), "a subvector must have the lane type of its vector");
        ensure!(index.is_multiple_of(self.length(part)), "a subvector must start at a multiple of its length");
        let is_inside = index.saturating_add(self.length(part)) <= self.length(whole);
        ensure!(is_inside || cx.is_scalable(whole) != cx.is_scalable(part), "a subvector must lie within its vector");
        Ok(())
    }

    fn check_matrix(&self, call: &Call<'_>, intrinsic: Intrinsic) -> Check {
        let (cx, result) = (self.cx, self.body[call.inst].ty);
        let has_shape =
            |matrix: Type, rows, columns| self.length(matrix) == self.number(rows).saturating_mul(self.number(columns));
        let (matrix, rows, columns, stride) = match (intrinsic, call.args) {
            (MatrixMultiply, &[left, right, rows, inner, columns]) => {
                let (left, right) = (self.type_of(left), self.type_of(right));
                ensure!(
                    has_shape(left, rows, inner) && has_shape(right, inner, columns),
                    "a factor does not have its stated shape"
                );
                let agree = [left, right].iter().all(|&factor| cx.scalar_type(factor) == cx.scalar_type(result));
                ensure!(agree, "the factors must have the element type of their product");
                (result, rows, columns, None)
            }
            (MatrixTranspose, &[_, rows, columns]) => (result, rows, columns, None),
            (MatrixColumnMajorLoad, &[_, stride, _, rows, columns]) => (result, rows, columns, Some(stride)),
            (_, &[matrix, _, stride, _, rows, columns]) => (self.type_of(matrix), rows, columns, Some(stride)),
            _ => return Ok(()),
        };
        let element = cx.scalar_type(matrix);
        ensure!(element.is_integer() || element.is_float(), "the elements of a matrix must be numbers");
        ensure!(has_shape(matrix, rows, columns), "a matrix does not have its stated shape");
        let spans_column =
            |stride| cx.as_int(stride).is_none_or(|it| it.width() <= 64 && it.low_u64() >= self.number(rows));
        ensure!(stride.is_none_or(spans_column), "a stride must fit 64 bits and be at least the number of rows");
        Ok(())
    }
}
