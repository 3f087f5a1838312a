//! The offsets of `getelementptr`s as integer arithmetic.

use lapidary_ir::{Detail, Flags, InstId, Opcode, Operation, Position, Type, Value};
use lapidary_value_facts::{Gep, GepStep};
use smallvec::SmallVec;

use crate::Combiner;

/// The longest chain of `getelementptr`s that is followed.
const MAX_CHAIN: usize = 8;

/// The flags of one step that does the work of two steps with these flags.
pub(super) fn summed_flags(first: Flags, second: Flags) -> Flags {
    let shared = first & second;
    // Two offsets that each keep the address from wrapping may still overflow when added, unless an object holds both.
    if shared.contains(Flags::INBOUNDS) { shared } else { shared - Flags::NUSW }
}

/// The flags of the integer arithmetic within a `getelementptr` that has `flags`.
pub(super) fn arithmetic_flags(flags: Flags) -> Flags {
    if flags.contains(Flags::NUSW) { flags & Flags::NUW | Flags::NSW } else { flags & Flags::NUW }
}

/// The `getelementptr`s that lead from some base to a pointer, last first.
pub(super) struct Path {
    steps: SmallVec<[Value; 4]>,
    /// The flags that hold of the whole.
    pub flags: Flags,
}

impl Path {
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// How many of its steps have an offset that is not constant.
    pub fn variable_steps(&self, c: &Combiner) -> usize {
        self.steps.iter().filter(|&&step| c.gep(step).is_some_and(|gep| gep.constant_offset(c.cx).is_none())).count()
    }

    /// Builds the offset of the whole, as the integer type `ty`.
    pub fn offset(&self, c: &mut Combiner, ty: Type) -> Value {
        let mut total = None;
        for &step in self.steps.iter().rev() {
            let offset = c.shared_offset(step);
            total =
                Some(total.map_or(offset, |sum| c.binary_with(Opcode::Add, arithmetic_flags(self.flags), sum, offset)));
        }
        total.unwrap_or_else(|| c.int(ty, 0))
    }
}

impl Combiner<'_> {
    /// `value` as a scalar `getelementptr` whose steps have fixed sizes.
    pub(super) fn gep(&self, value: Value) -> Option<Gep> {
        let gep = Gep::of(self.cx, Some(self), value).filter(|_| self.type_of(value).is_pointer())?;
        let is_known = gep.steps(self.cx).all(|step| step != GepStep::Unknown);
        is_known.then_some(gep)
    }

    /// The base and offset of `getelementptr i8, base, constant`, the form of every constant offset.
    #[inline]
    pub fn constant_step(&self, value: Value) -> Option<(Value, i64)> {
        let gep = value.as_inst().filter(|&inst| self[inst].detail == Detail::Gep(Type::I8))?;
        let &[base, offset] = self.operands(gep) else { return None };
        Some((base, self.cx.as_i64(offset)?)).filter(|_| self[gep].ty.is_pointer())
    }

    /// A `getelementptr` over `element`, or the constant that it gives.
    pub fn step(&mut self, flags: Flags, element: Type, base: Value, index: Value) -> Value {
        let ty = self.type_of(base);
        let constants = base.as_constant().zip(index.as_constant());
        let folded = constants
            .and_then(|(base, index)| lapidary_value_facts::fold::gep(self.cx, flags, element, &[base, index], ty));
        match folded {
            Some(constant) => constant.into(),
            None if self.cx.is_zero(index) => base,
            None => self.insert(
                Operation::new(Opcode::Gep, ty).with_flags(flags).with_detail(Detail::Gep(element)),
                &[base, index],
            ),
        }
    }

    /// `base` plus a constant number of bytes.
    pub fn step_bytes(&mut self, flags: Flags, base: Value, offset: i64) -> Value {
        self.step(flags, Type::I8, base, self.int(self.cx.index_type(self.type_of(base)), offset))
    }

    /// Builds the offset of `gep`, whose steps have fixed sizes.
    pub(super) fn build_offset(&mut self, gep: &Gep) -> Value {
        let (ty, flags) = (self.cx.index_type(self.type_of(gep.base)), arithmetic_flags(gep.flags));
        let mut total = None;
        for step in gep.steps(self.cx) {
            let term = match step {
                GepStep::Offset(0) | GepStep::Unknown => continue,
                GepStep::Offset(bytes) => self.int(ty, bytes),
                GepStep::Scaled(index, 1) => self.resize(index, ty, true),
                GepStep::Scaled(index, size) => {
                    let index = self.resize(index, ty, true);
                    self.binary_with(Opcode::Mul, flags, index, self.int(ty, size as i64))
                }
            };
            total = Some(total.map_or(term, |sum| self.binary_with(Opcode::Add, flags, sum, term)));
        }
        total.unwrap_or_else(|| self.int(ty, 0))
    }

    /// Builds the offset of `step`. If that stays for other users it is made to use the offset too, so that nothing
    /// is computed twice; the caller can then no longer give up.
    fn shared_offset(&mut self, step: Value) -> Value {
        let gep = self.gep(step).expect("paths are made of getelementptrs");
        let is_shared = |&inst: &InstId| {
            !self.has_one_use(inst) && gep.source_type != Type::I8 && gep.constant_offset(self.cx).is_none()
        };
        let Some(inst) = step.as_inst().filter(is_shared) else { return self.build_offset(&gep) };
        let offset = self.building_at(Position::Before(inst), |c| c.build_offset(&gep));
        self.edit(inst, |body| body.set_operands(inst, &[gep.base, offset]));
        self.operation_mut(inst).detail = Detail::Gep(Type::I8);
        offset
    }

    /// The paths to two pointers from the nearest pointer that both are offsets from.
    pub(super) fn paths_from_common_base(&self, pointers: [Value; 2]) -> Option<[Path; 2]> {
        let chain = |pointer| -> SmallVec<[Value; MAX_CHAIN]> {
            std::iter::successors(Some(pointer), |&it| Some(self.gep(it)?.base)).take(MAX_CHAIN).collect()
        };
        let chains = pointers.map(chain);
        let base = *chains[0].iter().find(|pointer| chains[1].contains(pointer))?;
        Some(chains.map(|chain| {
            let steps: SmallVec<_> = chain.into_iter().take_while(|&step| step != base).collect();
            let flags = steps.iter().filter_map(|&step| self.gep(step)).map(|gep| gep.flags).reduce(summed_flags);
            Path { steps, flags: flags.unwrap_or(Flags::INBOUNDS | Flags::NUW) }
        }))
    }
}
