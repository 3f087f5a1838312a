//! Demanded bits. The walk also finds the known bits of the root, and draws what follows from them.

use lapidary_ir::Opcode::{self, *};
use lapidary_ir::{ApInt, Flags, InstId, IntPredicate, Intrinsic, Value};
use lapidary_value_facts::{KnownBits, low_mask};

use super::{Found, MAX_DEPTH, Walk, apply, drop_promises, finish};
use crate::combiner::tree::{Tree, t};
use crate::{Combiner, Folded, Mode};

const NAME: &str = "demanded-bits";

/// Simplifies an integer instruction and the tree that only it uses.
pub(crate) fn simplify(c: &mut Combiner, inst: InstId) -> Folded {
    let all = KnownBits::unknown(c.width(inst));
    if all.mask() == 0
        || c[inst].opcode == Call && (c.intrinsic(c.cx, inst).is_none() || c.may_have_side_effects(c.cx, inst))
    {
        return None;
    }
    let owned = c.mode == Mode::Combine;
    finish(NAME, Site { c, inst, all, demanded: all.mask(), owned, depth: 0 }.walk())
}

/// A comparison with a constant may not look at the low bits.
pub(crate) fn simplify_compared(c: &mut Combiner, inst: InstId) -> Folded {
    let [left, right] = c.args(inst);
    let (predicate, bound) = (c[inst].int_predicate()?, c.as_int(right)?);
    let all = KnownBits::unknown(bound.width());
    let ignored = match predicate {
        IntPredicate::Slt if bound.is_zero() => bound.width() - 1,
        IntPredicate::Sgt if bound.is_all_ones() => bound.width() - 1,
        IntPredicate::Ult => bound.trailing_zeros(),
        IntPredicate::Ugt => bound.trailing_ones(),
        _ => 0,
    };
    if ignored == 0 || all.mask() == 0 || !left.as_inst().is_some_and(|left| passes_demand(c[left].opcode, false)) {
        return None;
    }
    let walk = demand(c, inst, 0, all.mask() & !low_mask(ignored), 0);
    finish(NAME, walk)
}

/// Simplifies operand `index` of `user`, given that only the bits of `demanded` matter.
#[inline]
fn demand(c: &mut Combiner, user: InstId, index: usize, demanded: u128, depth: u32) -> Walk<KnownBits> {
    let value = c.operand(user, index);
    if let Some((width, small)) = value.as_small_int() {
        return Ok(KnownBits::exactly(width, small as u128));
    }
    let all = KnownBits::unknown(c.width(value));
    let walk = match value.as_inst() {
        Some(inst) if depth < MAX_DEPTH && all.mask() != 0 && passes_demand(c[inst].opcode, demanded == all.mask()) => {
            let owned = c.has_one_use(inst);
            Site { c, inst, all, demanded, owned, depth }.walk()
        }
        _ if value.is_constant() => return Ok(c.facts().known_bits_below(value, depth)),
        _ => constant_if_known(c, value, c.facts().known_bits_below(value, depth), demanded),
    };
    apply(c, user, index, walk)
}

/// Whether the walk has anything to do inside an operand. One that is demanded whole has had its own turn.
#[inline]
fn passes_demand(opcode: Opcode, is_whole: bool) -> bool {
    !is_whole && (opcode.is_int_binary() || matches!(opcode, Trunc | ZExt | SExt | Select | Call))
}

#[inline]
fn constant_if_known(c: &Combiner, value: Value, known: KnownBits, demanded: u128) -> Walk<KnownBits> {
    if demanded & !known.known() == 0 && known.mask() != 0 {
        Err(Found::Value(c.constant(c.type_of(value), known.ones())))
    } else {
        Ok(known)
    }
}

/// An instruction, and what is asked of it.
struct Site<'c, 'a> {
    c: &'c mut Combiner<'a>,
    inst: InstId,
    /// Nothing known, at the instruction's width.
    all: KnownBits,
    demanded: u128,
    /// Whether nothing else uses the instruction, so that it may be edited. Otherwise it can only be bypassed.
    owned: bool,
    depth: u32,
}

impl Site<'_, '_> {
    fn walk(mut self) -> Walk<KnownBits> {
        let computed = match self.c[self.inst].opcode {
            And | Or => self.and_or()?,
            Xor => self.xor()?,
            Add | Sub => self.sum()?,
            Mul => self.product()?,
            Shl => self.shift_left()?,
            LShr | AShr => self.shift_right()?,
            Trunc | ZExt | SExt => self.cast()?,
            UDiv | SRem if self.owned => self.quotient()?,
            Select if self.owned && self.demanded != self.all.mask() => self.select()?,
            Call if self.owned => self.intrinsic()?,
            _ => None,
        };
        let (facts, value) = (self.c.facts(), self.inst.into());
        let known = match computed {
            Some(known) => facts.with_conditions_on(value, known),
            None => facts.known_bits_below(value, self.depth),
        };
        constant_if_known(self.c, value, known, self.demanded)
    }

    /// The known bits of an operand, of which only `demanded` matter.
    #[inline]
    fn operand(&mut self, index: usize, demanded: u128) -> Walk<KnownBits> {
        if !self.owned {
            return Ok(self.c.facts().known_bits_below(self.c.operand(self.inst, index), self.depth + 1));
        }
        demand(self.c, self.inst, index, demanded, self.depth + 1).inspect_err(|_| {
            if demanded != low_mask(self.c.width(self.c.operand(self.inst, index))) {
                drop_promises(self.c, self.inst);
            }
        })
    }

    /// [`Site::operand`] of a binary operation whose flags the demand already protects.
    fn operand_keeping_flags(&mut self, demanded: u128) -> Walk<KnownBits> {
        let flags = self.c[self.inst].flags;
        self.operand(0, demanded).inspect_err(|_| self.c.set_flags(self.inst, flags))
    }

    fn arg(&self, index: usize) -> Value {
        self.c.operand(self.inst, index)
    }

    fn constant(&self, index: usize) -> Option<u128> {
        self.c.as_int(self.arg(index)).map(|int| int.low_u128())
    }

    fn literal(&self, bits: u128) -> Tree {
        t(ApInt::from_u128(self.all.width(), bits))
    }

    /// Whether every demanded bit is among `bits`.
    #[inline]
    fn within(&self, bits: u128) -> bool {
        self.demanded & !bits == 0
    }

    /// The bits that can carry into a demanded one.
    #[inline]
    fn demanded_and_below(&self) -> u128 {
        low_mask(128 - self.demanded.leading_zeros())
    }

    #[inline]
    fn bypass_if(&self, applies: bool, index: usize) -> Walk<()> {
        if applies { Err(Found::Value(self.arg(index))) } else { Ok(()) }
    }

    /// Builds `tree` where the instruction is, to stand for it.
    fn rebuild<T>(&mut self, tree: Tree) -> Walk<T> {
        let ty = self.c[self.inst].ty;
        Err(Found::Value(
            self.c.building_at(lapidary_ir::Position::Before(self.inst), |c| c.emit(tree, ty, Flags::empty())),
        ))
    }

    fn set_constant(&mut self, index: usize, bits: u128) -> Walk<()> {
        let ty = self.c.type_of(self.arg(index));
        self.c.set_operand(self.inst, index, self.c.constant(ty, ApInt::from_u128(self.all.width(), bits)));
        Err(Found::Edit)
    }

    /// Clears the bits of a constant operand that are outside `needed`.
    #[inline]
    fn shrink_constant(&mut self, index: usize, known: KnownBits, needed: u128) -> Walk<()> {
        if !self.owned || known.one & !needed == 0 || self.constant(index).is_none() {
            return Ok(());
        }
        if !self.c[self.inst].opcode.is_bitwise() {
            drop_promises(self.c, self.inst);
        }
        self.set_constant(index, known.one & needed)
    }

    /// Adds `flags` to the root. Facts that hold only at the root say nothing of where its operands run.
    #[inline]
    fn infer(&mut self, flags: Flags) -> Walk<()> {
        let own = self.c[self.inst].flags;
        if !self.owned || self.depth > 0 || !self.c.is_root(self.inst) || own.contains(flags) {
            return Ok(());
        }
        self.c.set_flags(self.inst, own | flags);
        Err(Found::Edit)
    }

    /// The bits of the result, unless they already settle all that is demanded.
    #[inline]
    fn combine(&self, left: KnownBits, right: KnownBits) -> Walk<KnownBits> {
        let known = self.c.facts().known_bits_of_binary(self.inst, left, right).without_conflict();
        constant_if_known(self.c, self.inst.into(), known, self.demanded)
    }

    fn and_or(&mut self) -> Walk<Option<KnownBits>> {
        let is_and = self.c[self.inst].opcode == And;
        // An `or` is an `and` with zeros and ones exchanged.
        let as_and = |known: KnownBits| if is_and { known } else { !known };
        let right = self.operand(1, self.demanded)?;
        let left = self.operand(0, self.demanded & !as_and(right).zero)?;
        let known = self.combine(left, right)?;
        self.bypass_if(self.within(as_and(left).zero | as_and(right).one), 0)?;
        self.bypass_if(self.within(as_and(right).zero | as_and(left).one), 1)?;
        self.shrink_constant(1, right, if is_and { self.demanded & !left.zero } else { self.demanded })?;
        if !is_and && self.depth == 0 && self.are_disjoint(left, right) {
            self.infer(Flags::DISJOINT)?;
        }
        Ok(Some(known))
    }

    fn are_disjoint(&self, left: KnownBits, right: KnownBits) -> bool {
        let (facts, [a, b]) = (self.c.facts(), self.c.args(self.inst));
        left.zero | right.zero == self.all.mask()
            || !b.is_constant() && (facts.are_complementary(a, b) || facts.are_complementary(b, a))
    }

    /// Turns a sum or an exclusive or whose operands share none of the bits in `relevant` into an `or`.
    fn make_or(&mut self, left: KnownBits, right: KnownBits, relevant: u128) -> Walk<()> {
        let is_disjoint = self.owned && self.depth == 0 && self.are_disjoint(left, right);
        if !is_disjoint && (!self.owned || relevant & !(left.zero | right.zero) != 0) {
            return Ok(());
        }
        let flags = if is_disjoint && self.c.is_root(self.inst) { Flags::DISJOINT } else { Flags::empty() };
        self.rebuild((t(self.arg(0)) | self.arg(1)).flags(flags))
    }

    fn xor(&mut self) -> Walk<Option<KnownBits>> {
        let right = self.operand(1, self.demanded)?;
        let left = self.operand(0, self.demanded)?;
        let known = self.combine(left, right)?;
        self.bypass_if(self.within(right.zero), 0)?;
        self.bypass_if(self.within(left.zero), 1)?;
        self.make_or(left, right, self.demanded)?;
        let Some(constant) = self.constant(1).filter(|_| self.owned) else { return Ok(Some(known)) };
        if constant & self.demanded & !left.one == 0 {
            return self.rebuild(t(self.arg(0)) & self.literal(!constant & self.demanded));
        }
        if constant != self.all.mask() {
            if self.within(constant) {
                self.set_constant(1, u128::MAX)?;
            }
            self.shrink_constant(1, right, self.demanded)?;
        }
        Ok(Some(known))
    }

    fn sum(&mut self) -> Walk<Option<KnownBits>> {
        let (is_add, reach) = (self.c[self.inst].opcode == Add, self.demanded_and_below());
        let right = self.operand(1, reach)?;
        self.shrink_constant(1, right, reach)?;
        // Where the right operand's low bits are zero, the left one's carry nothing upward.
        let quiet = low_mask((right.zero & !self.demanded).trailing_ones());
        let left = self.operand(0, reach & !quiet)?;
        self.shrink_constant(0, left, reach & !quiet)?;
        let known = self.combine(left, right)?;
        self.bypass_if(reach & !right.zero == 0, 0)?;
        self.bypass_if(reach & !left.zero == 0 && (is_add || self.demanded == 1), 1)?;
        if is_add {
            self.make_or(left, right, reach)?;
        }
        if self.owned && is_add && self.demanded.is_power_of_two() && self.constant(1) == Some(self.demanded) {
            return self.rebuild(t(self.arg(0)) ^ self.arg(1));
        }
        Ok(Some(known))
    }

    fn product(&mut self) -> Walk<Option<KnownBits>> {
        let reach = self.demanded_and_below();
        let right = self.operand(1, reach)?;
        self.shrink_constant(1, right, reach)?;
        let left = self.operand(0, reach)?;
        let known = self.combine(left, right)?;
        let lowest = self.demanded.trailing_zeros();
        if self.owned
            && self.demanded.is_power_of_two()
            && self.constant(1).is_some_and(|factor| factor.trailing_zeros() == lowest)
        {
            return self.rebuild(t(self.arg(0)) << i64::from(lowest));
        }
        Ok(Some(known))
    }

    fn amount(&self) -> Option<u32> {
        self.constant(1).filter(|&amount| amount < self.all.width().into()).map(|amount| amount as u32)
    }

    /// The largest amount that does not give poison.
    fn largest_amount(&self, amount: KnownBits) -> u32 {
        (!amount.zero & amount.mask()).min((self.all.width() - 1).into()) as u32
    }

    fn shift_left(&mut self) -> Walk<Option<KnownBits>> {
        let flags = self.c[self.inst].flags;
        let right = self.operand(1, self.all.mask())?;
        let left = match self.amount() {
            Some(amount) => {
                self.merge_opposite_shifts(amount)?;
                let watched = if flags.contains(Flags::NSW) {
                    amount + 1
                } else if flags.contains(Flags::NUW) {
                    amount
                } else {
                    0
                };
                self.operand_keeping_flags(self.demanded >> amount | self.all.high_mask(watched))?
            }
            None => self.operand(0, self.demanded_and_below())?,
        };
        let known = self.combine(left, right)?;
        if self.depth == 0 && !flags.contains(Flags::NUW | Flags::NSW) {
            let most = self.largest_amount(right);
            let is_extended = matches!(self.c.facts().opcode_of(self.arg(0)), Some(SExt | AShr));
            let nsw = most < left.min_sign_bits() || is_extended && most < self.c.facts().sign_bits(self.arg(0));
            self.infer(flag_if(most <= left.min_leading_zeros(), Flags::NUW) | flag_if(nsw, Flags::NSW))?;
        }
        Ok(Some(known))
    }

    /// `(x >> a) << b` or `(x << a) >> b` is one shift of `x`, but for bits that may not be demanded.
    fn merge_opposite_shifts(&mut self, outer: u32) -> Walk<()> {
        let (opcode, width) = (self.c[self.inst].opcode, self.all.width());
        let Some(inner) = self.arg(0).as_inst().filter(|&it| self.c[it].opcode.is_shift()) else { return Ok(()) };
        let (inner_opcode, [source, amount]) = (self.c[inner].opcode, self.c.args(inner));
        let Some(first) = self.c.as_int(amount).map(|amount| amount.limited(width)).filter(|&amount| amount < width)
        else {
            return Ok(());
        };
        let filled = if opcode == Shl { low_mask(outer) } else { self.all.high_mask(outer) };
        if (opcode == Shl) == (inner_opcode == Shl) || self.demanded & filled != 0 {
            return Ok(());
        } else if first == outer {
            return Err(Found::Value(source));
        } else if !self.owned || !self.c.has_one_use(inner) {
            return Ok(());
        }
        self.rebuild(t(source).op(if first > outer { inner_opcode } else { opcode }, i64::from(first.abs_diff(outer))))
    }

    fn shift_right(&mut self) -> Walk<Option<KnownBits>> {
        let (is_signed, mask) = (self.c[self.inst].opcode == AShr, self.all.mask());
        let right = self.operand(1, mask)?;
        let left = match self.amount() {
            Some(amount) => {
                self.merge_opposite_shifts(amount)?;
                let takes_sign = is_signed && self.demanded & self.all.high_mask(amount) != 0;
                let left = self
                    .operand(0, self.demanded << amount & mask | if takes_sign { self.all.sign_mask() } else { 0 })?;
                if is_signed && self.owned && (!takes_sign || left.is_non_negative()) {
                    return self.rebuild((t(self.arg(0)) >> self.arg(1)).flags(self.c[self.inst].flags));
                }
                left
            }
            None => self.operand(0, mask & !low_mask(self.demanded.trailing_zeros()))?,
        };
        let known = self.combine(left, right)?;
        let is_all_sign = || self.c.facts().sign_bits(self.arg(0)) + self.demanded.trailing_zeros() >= self.all.width();
        self.bypass_if(is_signed && self.demanded & 1 == 0 && is_all_sign(), 0)?;
        let undoes_shift = || self.c.matches(self.arg(0), Shl).is_some_and(|[_, amount]| amount == self.arg(1));
        if self.depth == 0 && (self.largest_amount(right) <= left.min_trailing_zeros() || undoes_shift()) {
            self.infer(Flags::EXACT)?;
        }
        Ok(Some(known))
    }

    fn cast(&mut self) -> Walk<Option<KnownBits>> {
        let (opcode, flags, width) = (self.c[self.inst].opcode, self.c[self.inst].flags, self.all.width());
        let from = KnownBits::unknown(self.c.width(self.arg(0)));
        if from.mask() == 0 {
            return Ok(None);
        }
        let takes_sign = opcode == SExt && !self.within(from.mask());
        let source = self.operand(0, self.demanded & from.mask() | if takes_sign { from.sign_mask() } else { 0 })?;
        let known = match opcode {
            SExt if self.owned && !takes_sign => return self.rebuild(t(self.arg(0)).cast(ZExt, self.c[self.inst].ty)),
            SExt => source.sext_or_trunc(width),
            _ if flags.contains(Flags::NNEG) => source.with_zeros(from.sign_mask()).zext_or_trunc(width),
            _ => source.zext_or_trunc(width),
        };
        if self.depth == 0 && opcode == ZExt && source.is_non_negative() {
            self.infer(Flags::NNEG)?;
        } else if self.depth == 0 && opcode == Trunc && !known.is_constant() {
            let dropped = from.width() - width;
            let may_extend =
                matches!(self.c.facts().opcode_of(self.arg(0)), Some(SExt | AShr | SDiv | SRem | Call | Select));
            let nsw = source.min_sign_bits() > dropped || may_extend && self.c.facts().sign_bits(self.arg(0)) > dropped;
            self.infer(flag_if(source.min_leading_zeros() >= dropped, Flags::NUW) | flag_if(nsw, Flags::NSW))?;
        }
        Ok(Some(known))
    }

    fn quotient(&mut self) -> Walk<Option<KnownBits>> {
        let Some(divisor) = self.constant(1).filter(|&divisor| divisor != 0) else { return Ok(None) };
        let opcode: Opcode = self.c[self.inst].opcode;
        let needed = match opcode {
            UDiv => self.all.mask() & !low_mask(divisor.trailing_zeros()),
            _ if divisor.is_power_of_two() && divisor != self.all.mask() => {
                self.bypass_if(self.within(divisor - 1), 0)?;
                (divisor - 1) | self.all.sign_mask()
            }
            _ => return Ok(None),
        };
        let left = self.operand(0, needed)?;
        self.combine(left, KnownBits::exactly(self.all.width(), divisor)).map(Some)
    }

    fn select(&mut self) -> Walk<Option<KnownBits>> {
        let compared = self.c.as_icmp(self.arg(0)).and_then(|(_, _, bound)| self.c.as_int(bound));
        let compared = compared.filter(|bound| bound.width() == self.all.width()).map(|bound| bound.low_u128());
        let mut arms = [self.all; 2];
        for index in [2, 1] {
            // An arm that is itself compared was put there on purpose, and would only be put back.
            let is_compared = self.c.as_icmp(self.arg(0)).is_some_and(|(_, a, b)| [a, b].contains(&self.arg(index)));
            arms[index - 1] = self.operand(index, if is_compared { self.all.mask() } else { self.demanded })?;
            // An arm that equals the compared constant keeps a minimum or maximum recognizable.
            match self.constant(index).zip(compared) {
                Some((arm, bound)) if arm == bound => {}
                Some((arm, bound)) if (arm ^ bound) & self.demanded == 0 => self.set_constant(index, bound)?,
                _ => self.shrink_constant(index, arms[index - 1], self.demanded)?,
            }
        }
        Ok(Some(arms[0].either(arms[1])))
    }

    fn intrinsic(&mut self) -> Walk<Option<KnownBits>> {
        let (width, demanded) = (self.all.width(), self.demanded);
        let (lowest, highest) = (demanded.trailing_zeros(), 127u32.saturating_sub(demanded.leading_zeros()));
        match self.c.intrinsic(self.c.cx, self.inst) {
            Some(Intrinsic::Abs) => self.bypass_if(demanded == 1, 0)?,
            Some(Intrinsic::Umax) => {
                self.bypass_if(self.constant(1).is_some_and(|bound| bound >> lowest.min(127) == 0), 0)?
            }
            Some(Intrinsic::Umin) => self.bypass_if(
                self.constant(1).is_some_and(|bound| (!bound & self.all.mask()) >> lowest.min(127) == 0),
                0,
            )?,
            Some(Intrinsic::Ctpop)
                if demanded == 1
                    && width.is_multiple_of(2)
                    && let Some(operand) = self.c.as_not(self.arg(0)) =>
            {
                return self.rebuild(t(operand).call(Intrinsic::Ctpop));
            }
            Some(Intrinsic::Bswap) if lowest / 8 == highest / 8 => {
                let (to, from) = (i64::from(lowest & !7), i64::from(width - 8 - (lowest & !7)));
                return self.rebuild(if from > to {
                    t(self.arg(0)) >> (from - to)
                } else {
                    t(self.arg(0)) << (to - from)
                });
            }
            Some(Intrinsic::Bswap) => _ = self.operand(0, KnownBits::exactly(width, demanded).swap_bytes().one)?,
            Some(Intrinsic::Fshl | Intrinsic::Fshr) if self.constant(2).is_none() && width.is_power_of_two() => {
                self.operand(2, (width - 1).into())?;
            }
            Some(Intrinsic::Fshl)
                if let Some(amount) = self.constant(2).filter(|&amount| 0 < amount && amount < width.into()) =>
            {
                self.funnel_shift(amount as u32)?;
            }
            _ => {}
        }
        Ok(None)
    }

    fn funnel_shift(&mut self, amount: u32) -> Walk<()> {
        let rest = self.all.width() - amount;
        let (of_high, of_low) = (self.demanded >> amount, self.demanded << rest & self.all.mask());
        if self.arg(0) != self.arg(1) {
            self.operand(0, of_high)?;
            return self.operand(1, of_low).map(drop);
        }
        // Simplifying one side only would turn a rotation into a funnel shift, which costs more.
        let zero = self.c.facts().known_bits_below(self.arg(0), self.depth + 1).zero;
        match (of_high & !zero, of_low & !zero) {
            (0, _) => self.rebuild(t(self.arg(0)) >> i64::from(rest)),
            (_, 0) => self.rebuild(t(self.arg(0)) << i64::from(amount)),
            _ => Ok(()),
        }
    }
}

fn flag_if(applies: bool, flag: Flags) -> Flags {
    if applies { flag } else { Flags::empty() }
}
