//! One alias query over pointers: objects first, then offsets, phis and selects.

use lapidary_ir::{Body, CaptureComponents, Context, Flags, InstId, Intrinsic, Opcode, Value, ValueKind};
use lapidary_value_facts::Facts;
use smallvec::SmallVec;

use crate::decompose::{Decomposed, Term};
use crate::distance::at_constant_distance;
use crate::object::forwarded_argument;
use crate::{
    Alias, AliasAnalysis, Extent, captures, is_function_local, is_identified_object, is_null_valid, object_size,
    strip_casts, underlying_object,
};

/// How many pairs of pointers one query takes apart. It bounds the recursion too.
const MAX_PAIRS: u32 = 160;
/// How many blocks are searched for a way back to a block.
const MAX_CYCLE_BLOCKS: usize = 32;
/// How many entries of a phi are looked at.
const MAX_PHI_ENTRIES: usize = 128;

/// A pointer, and how far the access reaches.
type Access = (Value, Extent);

/// A pair with a phi in it. While it is open it is assumed not to alias, which proves that by induction if it holds.
struct Visit {
    pair: (Access, Access, bool),
    answer: Alias,
    was_assumed: bool,
}

pub(crate) struct Query<'a> {
    pub cx: &'a Context,
    pub body: &'a Body,
    facts: Facts<'a>,
    /// Whether the two sides may be from different iterations of a loop.
    pub crosses_iterations: bool,
    visits: Vec<Visit>,
    budget: u32,
}

impl<'a> Query<'a> {
    pub fn new(analysis: &AliasAnalysis<'a>) -> Self {
        let AliasAnalysis { cx, body, facts } = *analysis;
        Self { cx, body, facts, crosses_iterations: false, visits: Vec::new(), budget: MAX_PAIRS }
    }

    /// The facts that hold where `term` is computed.
    pub fn facts(&self, term: &Term) -> Facts<'a> {
        term.origin.map_or(self.facts, |gep| self.facts.at(gep))
    }

    /// Whether `a` on one side is the same number as `b` on the other.
    pub fn is_same_value(&self, a: Value, b: Value) -> bool {
        a == b && !(self.crosses_iterations && a.as_inst().is_some_and(|inst| self.may_repeat(inst)))
    }

    fn may_repeat(&self, inst: InstId) -> bool {
        let home = self.body.block_of(inst);
        let mut seen = SmallVec::<[_; MAX_CYCLE_BLOCKS]>::from_slice(&[home]);
        let mut next = 0;
        while let Some(&block) = seen.get(next).filter(|_| home != self.body.entry()) {
            next += 1;
            for successor in self.body.successors(block) {
                if successor == home || seen.len() == MAX_CYCLE_BLOCKS {
                    return true;
                }
                if !seen.contains(&successor) {
                    seen.push(successor);
                }
            }
        }
        false
    }

    pub fn alias(&mut self, first: Access, second: Access) -> Alias {
        let (cx, body) = (self.cx, self.body);
        let [mut a, mut b] = [first, second].map(|(pointer, extent)| (strip_casts(cx, body, pointer), extent));
        if [a, b].iter().any(|&(pointer, extent)| extent.bound() == Some(0) || cx.is_undef_or_poison(pointer)) {
            return Alias::No;
        }
        if self.is_same_value(a.0, b.0) {
            return Alias::Must;
        }
        // Fields of one object are the commonest case. A gap this small wraps at no index width.
        let [(base, from), (other_base, to)] = [a.0, b.0].map(|it| self.facts.strip_constant_offsets(it, false));
        if let Some(gap) = from.checked_sub(to).filter(|&gap| gap != 0 && i8::try_from(gap).is_ok())
            && a.1.bound().and(b.1.bound()).is_some()
            && self.is_same_value(base, other_base)
        {
            return at_constant_distance(gap, a.1, b.1);
        }
        let objects = [a.0, b.0].map(|pointer| underlying_object(cx, body, pointer));
        if self.is_ruled_out(a, objects[0], objects[1]) || self.is_ruled_out(b, objects[1], objects[0]) {
            return Alias::No;
        }
        if self.budget == 0 {
            return Alias::May;
        }
        self.budget -= 1;
        if a.1 == Extent::Anywhere || b.1 == Extent::Anywhere {
            (a.1, b.1) = (Extent::After, Extent::After);
        }
        let answer = self.by_structure(a, b);
        let covers_object =
            |extent| matches!(extent, Extent::Exactly(size) if object_size(cx, body, objects[0]) == Some(size));
        match (a.1, b.1) {
            (Extent::Exactly(_), Extent::Exactly(_))
                if answer == Alias::May
                    && self.is_same_value(objects[0], objects[1])
                    && (covers_object(a.1) || covers_object(b.1)) =>
            {
                Alias::Partial(None)
            }
            _ => answer,
        }
    }

    /// Whether `access`, which is based on `object`, cannot touch `other`.
    fn is_ruled_out(&self, access: Access, object: Value, other: Value) -> bool {
        let (cx, body) = (self.cx, self.body);
        if cx.is_zero(object) && !is_null_valid(cx, body, object) {
            return true;
        }
        if object == other || !is_identified_object(cx, body, other) {
            return false;
        }
        is_identified_object(cx, body, object)
            || is_function_local(cx, body, other) && self.cannot_reach_local(object, other)
            || object_size(cx, body, other).is_some_and(|size| self.rounded_size(other, size) < self.least_size(access))
    }

    /// A load may run past the end of an object, up to its alignment.
    fn rounded_size(&self, object: Value, size: u64) -> u64 {
        let align = match object.as_global() {
            Some(global) => self.cx[global].align,
            None => object.as_inst().and_then(|inst| self.body[inst].alloca()).map(|alloca| alloca.align),
        };
        size.checked_next_multiple_of(align.map_or(1, |align| align.bytes())).unwrap_or(u64::MAX)
    }

    /// The least size of the object that `access` is in.
    fn least_size(&self, (pointer, extent): Access) -> u64 {
        let accessed = if let Extent::Exactly(size) = extent { size } else { 0 };
        accessed.max(self.facts.dereferenceable_bytes(pointer))
    }

    /// Whether `source` cannot be based on `local`, since it comes from where `local` is unknown.
    fn cannot_reach_local(&self, source: Value, local: Value) -> bool {
        let comes_from_outside = match source.kind() {
            ValueKind::Param(_) => return true,
            ValueKind::Inst(inst) => match self.body[inst].opcode {
                Opcode::ExtractValue if self.body.operand(inst, 0).as_param().is_some() => return true,
                Opcode::Load | Opcode::IntToPtr | Opcode::ExtractValue | Opcode::ExtractElement => true,
                _ => self.body.call(inst).is_some_and(|call| {
                    let returns = |index| {
                        let kept =
                            crate::use_capture(self.cx, self.body, local, lapidary_ir::Use { user: inst, index });
                        !kept.captured.contains(kept.forwarded & CaptureComponents::PROVENANCE)
                    };
                    forwarded_argument(self.cx, &call).is_none()
                        && call.intrinsic(self.cx) != Some(Intrinsic::ThreadlocalAddress)
                        && !(0..call.args.len()).any(returns)
                }),
            },
            _ => self.cx.as_expr(source).is_some_and(|expr| expr.opcode == Opcode::IntToPtr),
        };
        comes_from_outside && !captures(self.cx, self.body, local).other.intersects(CaptureComponents::PROVENANCE)
    }

    fn opcode_of(&self, pointer: Value) -> Option<Opcode> {
        pointer.as_inst().map(|inst| self.body[inst].opcode).or_else(|| Some(self.cx.as_expr(pointer)?.opcode))
    }

    fn by_structure(&mut self, a: Access, b: Access) -> Alias {
        for opcode in [Opcode::Gep, Opcode::Phi, Opcode::Select] {
            let is_swapped = self.opcode_of(a.0) != Some(opcode);
            let (first, second) = if is_swapped { (b, a) } else { (a, b) };
            let answer = match (first.0.as_inst(), opcode) {
                _ if self.opcode_of(first.0) != Some(opcode) => continue,
                (Some(phi), Opcode::Phi) => self.by_induction(phi, first.1, second),
                (Some(select), Opcode::Select) => self.by_select(select, first.1, second),
                _ => self.by_offsets(first, second).unwrap_or(Alias::May),
            };
            if answer != Alias::May {
                return if is_swapped { answer.swapped() } else { answer };
            }
        }
        Alias::May
    }

    fn by_offsets(&mut self, a: Access, b: Access) -> Option<Alias> {
        let (cx, body) = (self.cx, self.body);
        let whole = |pointer| (pointer, Extent::Anywhere);
        let parts = Decomposed::of(cx, body, a.0).zip(Decomposed::of(cx, body, b.0));
        let (mut distance, other) = match parts {
            Some((x, y)) if x.width == y.width && (x.base != a.0 || y.base != b.0) => (x, y),
            _ => {
                let [x, y] = [a.0, b.0].map(|pointer| underlying_object(cx, body, pointer));
                return ((x, y) != (a.0, b.0) && self.alias(whole(x), whole(y)) == Alias::No).then_some(Alias::No);
            }
        };
        let is_same = |x, y| self.is_same_value(x, y);
        let mut reverse = other.clone();
        reverse.subtract(&distance, is_same);
        distance.subtract(&other, is_same);
        if self.starts_past(&distance, other.base, b.1) || self.starts_past(&reverse, distance.base, a.1) {
            return Some(Alias::No);
        }
        if distance.offset == 0 && distance.terms.is_empty() {
            return Some(self.alias((distance.base, a.1), (other.base, b.1)));
        }
        match self.alias(whole(distance.base), whole(other.base)) {
            Alias::Must => {}
            answer => return (answer == Alias::No).then_some(answer),
        }
        if distance.terms.is_empty() {
            return Some(at_constant_distance(distance.offset, a.1, b.1));
        }
        let only_grows_past = |gap: &Decomposed, extent: Extent| {
            gap.flags.contains(Flags::NUW)
                && extent.bound().is_some_and(|size| gap.offset >= 0 && gap.offset as u64 >= size)
        };
        if only_grows_past(&distance, b.1) || only_grows_past(&reverse, a.1) {
            return Some(Alias::No);
        }
        distance.flags &= other.flags;
        self.is_always_apart(&distance, [a.1.bound()?, b.1.bound()?]).then_some(Alias::No)
    }

    /// An `inbounds` offset starts within its object, so it cannot end before that offset from the object's start.
    fn starts_past(&self, distance: &Decomposed, object: Value, extent: Extent) -> bool {
        let is_start = match object.as_global() {
            Some(global) => self.cx[global].as_variable().is_some(),
            None => self.opcode_of(object) == Some(Opcode::Alloca),
        };
        is_start
            && distance.flags.contains(Flags::INBOUNDS)
            && distance.terms.is_empty()
            && extent.bound().is_some_and(|size| u64::try_from(distance.offset).is_ok_and(|offset| offset >= size))
    }

    /// The answer that holds whichever of `pairs` is the case.
    fn for_all(&mut self, pairs: impl IntoIterator<Item = (Access, Access)>) -> Alias {
        let mut merged = None;
        for (a, b) in pairs {
            let answer = self.alias(a, b);
            merged = Some(merged.map_or(answer, |before: Alias| before.merge(answer)));
            if merged == Some(Alias::May) {
                break;
            }
        }
        merged.unwrap_or(Alias::May)
    }

    fn by_select(&mut self, select: InstId, extent: Extent, other: Access) -> Alias {
        let body = self.body;
        let twin = body.defined_by(other.0, Opcode::Select);
        let twin = twin.filter(|&twin| self.is_same_value(body.operand(select, 0), body.operand(twin, 0)));
        let against = |arm| (twin.map_or(other.0, |twin| body.operand(twin, arm)), other.1);
        self.for_all([1, 2].map(|arm| ((body.operand(select, arm), extent), against(arm))))
    }

    fn by_induction(&mut self, phi: InstId, extent: Extent, other: Access) -> Alias {
        let (this, crosses) = ((phi.into(), extent), self.crosses_iterations);
        let pair = (this, other, crosses);
        if let Some(visit) = self.visits.iter_mut().find(|it| it.pair == pair || it.pair == (other, this, crosses)) {
            visit.was_assumed = true;
            return if visit.pair == pair { visit.answer } else { visit.answer.swapped() };
        }
        let at = self.visits.len();
        self.visits.push(Visit { pair, answer: Alias::No, was_assumed: false });
        let mut answer = self.by_phi(phi, extent, other);
        if self.visits[at].was_assumed && answer != Alias::No {
            answer = Alias::May;
            self.visits.truncate(at + 1);
        }
        self.visits[at].answer = answer;
        answer
    }

    fn by_phi(&mut self, phi: InstId, extent: Extent, other: Access) -> Alias {
        let (cx, body) = (self.cx, self.body);
        if body.operands(phi).len() > 2 * MAX_PHI_ENTRIES {
            return Alias::May;
        }
        let twin = body.defined_by(other.0, Opcode::Phi).filter(|&twin| body.block_of(twin) == body.block_of(phi));
        if let Some(twin) = twin.filter(|_| !self.crosses_iterations) {
            let along = |block| (body.incoming_from(twin, block).unwrap_or(other.0), other.1);
            return self.for_all(body.incoming(phi).map(|(value, block)| ((value, extent), along(block))));
        }
        let (mut sources, mut advances) = (SmallVec::<[Value; 4]>::new(), false);
        for (value, _) in body.incoming(phi).filter(|&(value, _)| value != phi) {
            if underlying_object(cx, body, value) == phi {
                advances = true;
            } else if !sources.contains(&value) {
                sources.push(value);
            }
        }
        // A pointer that advances stays in the objects that it starts in.
        let extent = if advances { Extent::Anywhere } else { extent };
        let crossed = std::mem::replace(&mut self.crosses_iterations, true);
        let answer = self.for_all(sources.into_iter().map(|source| ((source, extent), other)));
        self.crosses_iterations = crossed;
        if advances && answer != Alias::No { Alias::May } else { answer }
    }
}
