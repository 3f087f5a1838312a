//! Casts to, from and between floating-point types.

use lapidary_ir::Opcode::{self, *};
use lapidary_ir::{Flags, FloatClasses, FloatFormat, InstId, Intrinsic as I, Type, Value};
use lapidary_value_facts::fold;

use crate::combiner::tree::{Def::*, Tree, t};
use crate::{Combiner, Folded, Mode, changed};

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    let [source] = c.args(inst);
    c.rewrite(inst, &[("float-cast", two_casts), ("narrow-float", narrow_operation)]).or_else(|| {
        let infers = c.mode == Mode::Combine && c[inst].opcode == UiToFp && c[inst].flags.is_empty();
        (infers && c.facts().is_non_negative(source)).then(|| c.set_flags(inst, Flags::NNEG))?;
        changed("infer-nneg")
    })
}

impl Combiner<'_> {
    /// The format of a float, or of the lanes of a vector of them.
    pub fn format(&self, value: impl Into<Value>) -> Option<FloatFormat> {
        self.cx.scalar_type(self.type_of(value)).float_format()
    }

    /// Whether converting the integer `value` to `format` never rounds.
    pub fn converts_exactly(&self, value: Value, signed: bool, format: FloatFormat) -> bool {
        let (facts, known) = (self.facts(), self.facts().known_bits(value));
        let bits = if signed { facts.significant_bits(value) - 1 } else { known.max_active_bits() };
        let was_a_float = matches!(self.def(value), Op(opcode, &[float])
            if opcode == (if signed { FpToSi } else { FpToUi }) && self.format(float).is_some_and(|own| own.fits_in(format)));
        format != FloatFormat::PpcDouble
            && (was_a_float
                || bits.saturating_sub(known.min_trailing_zeros()) <= format.precision()
                    && bits as i32 <= format.max_exponent())
    }

    /// `value` in the narrower floating-point type `ty`, if it is a constant or an extension that loses nothing there.
    pub fn narrowed(&self, value: Value, ty: Type) -> Option<Tree> {
        if let Some(constant) = value.as_constant() {
            let narrow = fold::cast(self.cx, FpTrunc, Flags::empty(), constant, ty)?;
            return (fold::cast(self.cx, FpExt, Flags::empty(), narrow, self.type_of(value))? == constant)
                .then(|| t(narrow));
        }
        let [source] = self.matches(value, FpExt)?;
        self.format(source)?.fits_in(self.cx.scalar_type(ty).float_format()?).then(|| t(source).cast(FpExt, ty))
    }
}

/// Converts `value` between two formats, unless they are different and equally wide.
fn convert(c: &Combiner, value: Value, ty: Type) -> Option<Tree> {
    let (from, to) = (c.format(value)?, c.cx.scalar_type(ty).float_format()?);
    (from == to || from.bits() != to.bits())
        .then(|| t(value).cast(if from.bits() < to.bits() { FpExt } else { FpTrunc }, ty))
}

fn two_casts(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (ty, [source]) = (c[inst].ty, c.args(inst));
    let is_exact = |opcode: Opcode, integer| {
        c.format(source).is_some_and(|format| c.converts_exactly(integer, opcode == SiToFp, format))
    };
    Some(match (c[inst].opcode, c.def(source)) {
        (FpExt | FpTrunc, Op(FpExt, &[x])) if c.type_of(x) == ty => t(x),
        (FpExt | FpTrunc, Op(FpExt, &[x])) => convert(c, x, ty)?,
        (FpExt | FpTrunc, Op(inner @ (SiToFp | UiToFp), &[x])) if is_exact(inner, x) => t(x).cast(inner, ty),
        (FpToSi | FpToUi, Op(FpExt, &[x])) => t(x).cast(c[inst].opcode, ty),
        // Where the first cast rounds, the result is too large for a narrow enough integer anyway.
        (outer @ (FpToSi | FpToUi), Op(inner @ (SiToFp | UiToFp), &[x]))
            if is_exact(inner, x) || c.width(inst) <= c.format(source)?.precision().min(64) =>
        {
            if c.type_of(x) == ty {
                t(x)
            } else {
                t(x).resize(inner == SiToFp && outer == FpToSi, ty)
            }
        }
        (outer @ (FpToSi | FpToUi), _) => {
            let large = if outer == FpToSi { FloatClasses::NORMAL } else { FloatClasses::POS_NORMAL };
            c.facts().float_class(source).is_never(large).then(|| t(0))?
        }
        (SiToFp | UiToFp, Op(ZExt, &[x])) => t(x).cast(UiToFp, ty).flags(c.flags(source)),
        (SiToFp, Op(SExt, &[x])) => t(x).cast(SiToFp, ty),
        (SiToFp, _) if c.facts().is_non_negative(source) => t(source).cast(UiToFp, ty).flags(Flags::NNEG),
        _ => return None,
    })
}

/// An operation in a wider format whose result is rounded back, where rounding twice is harmless.
fn narrow_operation(c: &Combiner, inst: InstId) -> Option<Tree> {
    let (ty, [source]) = (c[inst].ty, c.args(inst));
    let (wide, narrow) = (c.format(source).filter(|_| c[inst].opcode == FpTrunc)?, c.format(inst)?);
    if wide == FloatFormat::PpcDouble || c.facts().flushes_subnormals() {
        return None;
    }
    // A finite wide result may overflow when it is rounded, so `ninf` holds only if the rounding has it too.
    let flags = c.flags(source) - (Flags::NINF - c[inst].flags);
    let has_room = |extra: u32| {
        wide.precision() >= 2 * narrow.precision() + extra && wide.max_exponent() > 2 * narrow.max_exponent()
    };
    let rounded = |value| t(value).cast(FpTrunc, ty).flags(Flags::empty());
    let tree = match c.sole_def(source) {
        Op(opcode @ (FAdd | FSub | FMul | FDiv | FRem), &[a, b])
            if opcode == FRem || has_room(u32::from(matches!(opcode, FAdd | FSub))) =>
        {
            c.narrowed(a, ty)?.op(opcode, c.narrowed(b, ty)?)
        }
        Op(FNeg, &[x]) => -rounded(x),
        Intr(I::Fabs, &[x]) => rounded(x).abs(),
        Intr(I::Sqrt, &[x]) if has_room(2) => c.narrowed(x, ty)?.call(I::Sqrt),
        Intr(id @ (I::Floor | I::Ceil | I::Trunc | I::Rint | I::Nearbyint | I::Round | I::Roundeven), &[x]) => {
            c.narrowed(x, ty)?.call(id)
        }
        Intr(id @ (I::Minnum | I::Maxnum | I::Minimum | I::Maximum | I::Copysign), &[a, b]) => {
            c.narrowed(a, ty)?.call_with(id, c.narrowed(b, ty)?)
        }
        Op(Select, &[condition, a, b])
            if [a, b].iter().any(|&arm| c.matches(arm, FpExt).is_some_and(|[x]| c.type_of(x) == ty)) =>
        {
            t(condition).select(rounded(a), rounded(b))
        }
        _ => return None,
    };
    Some(tree.flags(flags))
}
