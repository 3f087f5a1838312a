//! What the pass has replaced, kept as weak handles until all of it is deleted at the end.

use lapidary_dominators::DominatorTree;
use lapidary_ir::{BlockId, Body, Builder, Context, Flags, IdSet, InstId, Opcode, Type, Value, WeakHandle};
use lapidary_loops::{Expr, LoopId, Loops, resize, scale};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// A longer cycle is taken to be alive.
const MAX_CYCLE: usize = 16;

/// A new variable from which a debugger can work out an old one: the old moves by `times / over` of what it does.
pub struct Successor {
    phi: InstId,
    times: i64,
    over: i64,
}

impl Successor {
    pub fn new(phi: InstId, step: Expr, old_step: Expr) -> Option<Self> {
        let (new, old) = (step.as_constant()?, old_step.as_constant()?);
        match old.checked_rem(new)? {
            0 if step.width() >= old_step.width() => Some(Self { phi, times: old / new, over: 1 }),
            // A narrow variable may wrap, which a division does not survive.
            _ => (step.width() == Expr::MAX_WIDTH && i32::try_from(new).is_ok()).then_some(Self {
                phi,
                times: old,
                over: new,
            }),
        }
    }

    /// Lower for a simpler relation.
    pub fn rank(&self) -> (u64, u64) {
        (self.over.unsigned_abs(), self.times.unsigned_abs())
    }

    /// Emits the value of `old`. The code is dead at once, and deleting it turns it into a debug expression.
    fn recompute(&self, cx: &Context, body: &mut Body, old: InstId, preheader: BlockId) -> Option<Value> {
        let (old_start, new_start) = (body.incoming_from(old, preheader)?, body.incoming_from(self.phi, preheader)?);
        let bits = |inst: InstId| Some(cx.size_in_bits(body[inst].ty)? as u32);
        let (old_bits, new_bits, is_pointer) = (bits(old)?, bits(self.phi)?, body[old].ty.is_pointer());
        let position = body.first_insertion_point(body.block_of(old))?;
        let build = &mut Builder::new(cx, body, position);
        let mut moved = resize(build, self.phi.into(), new_bits, false);
        if !cx.is_zero(new_start) {
            let start = resize(build, new_start, new_bits, false);
            moved = build.binary(Opcode::Sub, Flags::empty(), moved, start).into();
        }
        if self.over != 1 {
            moved = build.binary(Opcode::SDiv, Flags::empty(), moved, cx.int(Type::int(new_bits), self.over)).into();
        }
        moved = scale(build, moved, self.times);
        moved = resize(build, moved, old_bits, false);
        Some(match old_start {
            _ if is_pointer => build.gep(Flags::empty(), Type::I8, old_start, &[moved]).into(),
            _ if cx.is_zero(old_start) => moved,
            _ => build.binary(Opcode::Add, Flags::empty(), moved, old_start).into(),
        })
    }
}

#[derive(Default)]
pub struct Retired {
    set: IdSet<InstId>,
    queue: Vec<WeakHandle>,
    phis: Vec<(InstId, BlockId, Option<Successor>)>,
}

impl Retired {
    /// Whether `inst` is as good as deleted.
    pub fn contains(&self, inst: InstId) -> bool {
        self.set.contains(inst)
    }

    /// Notes an instruction that only retired ones use.
    pub fn retire(&mut self, inst: InstId) {
        self.set.insert(inst);
        self.check(inst.into());
    }

    /// Notes a value that may have lost its last use.
    pub fn check(&mut self, value: Value) {
        self.queue.push(value.into());
    }

    /// Notes an induction variable that only retired instructions use.
    pub fn retire_phi(&mut self, phi: InstId, preheader: BlockId, successor: Option<Successor>) {
        self.phis.push((phi, preheader, successor));
    }

    /// Opens the cycles of the retired phis, and deletes all that is dead. Returns how many instructions went.
    pub fn delete(mut self, cx: &Context, body: &mut Body) -> usize {
        let mut scaffolding = body.inst_capacity();
        for (phi, preheader, successor) in self.phis {
            let successor = successor.filter(|_| body.has_records());
            let stand_in = successor.and_then(|it| it.recompute(cx, body, phi, preheader));
            let stand_in = stand_in.unwrap_or_else(|| cx.poison(body[phi].ty).into());
            body.replace_all_uses(phi, stand_in);
            self.queue.push(stand_in.into());
        }
        scaffolding = body.inst_capacity() - scaffolding;
        body.delete_dead(cx, self.queue) - scaffolding
    }

    /// Replaces each phi that starts and steps as another does by that one. Returns how many there were.
    pub fn merge_congruent_phis(&mut self, body: &mut Body, loops: &Loops, dominators: &DominatorTree) -> usize {
        let (mut merged, mut first_with) = (0, FxHashMap::default());
        for id in loops.iter() {
            for phi in body.phis(loops.header(id)).collect::<SmallVec<[_; 8]>>() {
                let Some((start, next)) = simple_recurrence(body, loops, id, phi) else { continue };
                let operation = body[next].with_flags(Flags::empty());
                let kept = first_with.entry((id, start, operation, body.operand(next, 1))).or_insert((phi, next));
                let (mut lost_phi, mut lost_next) = (phi, next);
                if dominators.value_dominates(body, next, kept.1) {
                    (lost_phi, lost_next) = std::mem::replace(kept, (phi, next));
                } else if !dominators.value_dominates(body, kept.1, next) {
                    continue;
                }
                for (kept, lost) in [(kept.0, lost_phi), (kept.1, lost_next)] {
                    body.operation_mut(kept).flags = body[kept].flags & body[lost].flags;
                    body.replace_all_uses(lost, kept);
                    self.retire(lost);
                }
                merged += 1;
            }
        }
        merged
    }

    /// Opens each cycle through a header's phi that nothing else reads. Returns how many there were.
    pub fn break_dead_cycles(&mut self, cx: &Context, body: &mut Body, loops: &Loops) -> usize {
        let mut broken = 0;
        for phi in loops.iter().flat_map(|id| body.phis(loops.header(id))).collect::<Vec<_>>() {
            if !self.contains(phi) && self.is_only_read_by_itself(cx, body, phi) {
                self.retire(phi);
                body.replace_all_uses(phi, cx.poison(body[phi].ty));
                broken += 1;
            }
        }
        broken
    }

    fn is_only_read_by_itself(&mut self, cx: &Context, body: &Body, phi: InstId) -> bool {
        let (mut readers, mut done) = (SmallVec::<[InstId; MAX_CYCLE]>::from_slice(&[phi]), 0);
        while let Some(&inst) = readers.get(done) {
            done += 1;
            for user in body.users(inst).filter(|&user| !self.contains(user)) {
                if readers.len() == MAX_CYCLE || !body.is_removable(cx, user) || body[user].opcode.is_call() {
                    return false;
                }
                if !readers.contains(&user) {
                    readers.push(user);
                }
            }
        }
        self.queue.extend(readers.into_iter().map(WeakHandle::from));
        true
    }
}

/// The start of `phi`, and the one operation on it and an invariant that gives its next value.
fn simple_recurrence(body: &Body, loops: &Loops, id: LoopId, phi: InstId) -> Option<(Value, InstId)> {
    let &[a, from_a, b, from_b] = body.operands(phi) else { return None };
    let (start, next) = match [from_a, from_b].map(|from| from.as_block().is_some_and(|from| loops.contains(id, from)))
    {
        [false, true] => (a, b.as_inst()?),
        [true, false] => (b, a.as_inst()?),
        _ => return None,
    };
    let &[own, step] = body.operands(next) else { return None };
    let is_pure = body[next].opcode.is_int_binary() || body[next].opcode == Opcode::Gep;
    (is_pure && own == phi && !loops.defines(body, id, step)).then_some((start, next))
}
