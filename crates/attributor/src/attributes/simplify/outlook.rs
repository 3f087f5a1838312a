//! What one function shows by itself. It is worked out in parallel, and leaves the fixpoint only the values that other
//! functions or dead edges could say something about.

use lapidary_ir::{Constant, IdMap, IdSet, InstId, Intrinsic, Opcode, Type, Value};
use lapidary_value_facts::{Facts, strip_constant_offsets};
use rustc_hash::FxHashMap;

use super::{Access, AccessLists, Accesses, loads};
use crate::Function;

/// The loads and comparisons that a function settles alone, and the values that are worth solving for.
#[derive(Default)]
pub(crate) struct Outlook {
    /// For a load or comparison, the value that it always gives. That is never such an instruction itself.
    pub same: IdMap<InstId, Option<Value>>,
    /// The other instructions that may turn out to be a constant, or in a set or range. To leave one out is sound.
    pub promising: IdSet<InstId>,
    /// The loads from objects that other functions access too.
    pub shared_loads: IdSet<InstId>,
}

impl Outlook {
    pub fn of<'a>(function: &'a Function<'_>) -> &'a Self {
        function.outlook.get_or_init(|| {
            let mut survey = Survey { function, locals: FxHashMap::default(), outlook: Self::default() };
            function.insts().for_each(|inst| survey.visit(inst));
            survey.outlook
        })
    }

    /// `value`, or what it always equals.
    #[inline]
    pub fn resolve(&self, value: Value) -> Value {
        value.as_inst().and_then(|inst| self.same[inst]).unwrap_or(value)
    }
}

struct Survey<'a> {
    function: &'a Function<'a>,
    /// The accesses of each `alloca` that is passed to no call; `None` if it escapes.
    locals: FxHashMap<InstId, Option<AccessLists>>,
    outlook: Outlook,
}

impl Survey<'_> {
    fn is_promising(&self, value: Value) -> bool {
        let value = self.outlook.resolve(value);
        match value.as_inst() {
            Some(inst) => self.outlook.promising.contains(inst),
            None => value.is_constant() || (value.as_param().is_some() && self.function.has_known_callers),
        }
    }

    fn visit(&mut self, inst: InstId) {
        let (function, cx, body) = (self.function, self.function.cx, self.function.body);
        let (operation, operands) = (&body[inst], body.operands(inst));
        if !body.is_used(inst) || operation.ty == Type::TOKEN || operation.ty == Type::X86_AMX {
            return;
        }
        let all = |operands: &[Value]| operands.iter().all(|&operand| self.is_promising(operand));
        let is_promising = match operation.opcode {
            Opcode::Alloca => {
                self.locals.extend(Accesses::if_local(function, inst).map(|lists| (inst, lists)));
                false
            }
            Opcode::Load => operation.access().is_some_and(|access| access.is_simple()) && self.visit_load(inst),
            Opcode::ICmp | Opcode::FCmp if let Some(outcome) = decided(function, inst) => {
                self.outlook.same[inst] = Some(cx.splat(operation.ty, Constant::bool(outcome)).into());
                false
            }
            // What comes around a loop has not been seen yet, and is hopeless unless it is merely carried along.
            Opcode::Phi => body.incoming(inst).all(|(value, from)| {
                let is_carried =
                    || value.as_inst().is_some_and(|it| matches!(body[it].opcode, Opcode::Phi | Opcode::Select));
                self.is_promising(value)
                    || !function.reaches(from)
                    || (!function.is_before(from, body.block_of(inst)) && is_carried())
            }),
            Opcode::Select => {
                all(&operands[1..]) || (all(&operands[..1]) && (all(&operands[1..2]) || all(&operands[2..])))
            }
            // One operand may absorb the other.
            Opcode::And | Opcode::Or | Opcode::Mul => {
                all(operands) || operands.iter().any(|&it| it.is_local() && self.is_promising(it))
            }
            Opcode::Call | Opcode::Invoke if body.intrinsic(cx, inst).is_none() => {
                let call = function.call(inst);
                call.function(cx).is_some_and(|callee| !cx[callee].is_declaration())
                    || call.returned_argument(cx).is_some_and(|argument| self.is_promising(argument))
            }
            Opcode::AtomicRmw | Opcode::CmpXchg | Opcode::VaArg | Opcode::CallBr | Opcode::Invoke => false,
            opcode => !opcode.is_pad() && all(operands),
        };
        if is_promising {
            self.outlook.promising.insert(inst);
        }
    }

    /// Notes what `load` is the same as, or else says whether it is promising.
    fn visit_load(&mut self, load: InstId) -> bool {
        let (function, body) = (self.function, self.function.body);
        let address = body.operand(load, 0);
        let (base, offset) = strip_constant_offsets(function.cx, Some(body), address, false);
        let Some(origin) = loads::own_object(function, load) else {
            let merges = base.as_inst().is_some_and(|inst| matches!(body[inst].opcode, Opcode::Phi | Opcode::Select));
            return merges || self.is_promising(address);
        };
        let Some(lists) = base.as_inst().and_then(|alloca| self.locals.get(&alloca)) else {
            self.outlook.shared_loads.insert(load);
            return true;
        };
        let Some(lists) = lists else { return false };
        if let Some(value) = loads::stored_value(function, load, origin, lists) {
            self.outlook.same[load] = Some(self.outlook.resolve(value));
            return false;
        }
        let size = function.cx.store_size(body[load].ty);
        let is_promising = |write: &Access| self.is_promising(body.operand(write.inst, 0));
        match loads::last_write(function, load, origin, lists) {
            Some(last) => is_promising(&last),
            None => lists.writes.iter().filter(|write| write.overlaps(Some(offset), size)).all(is_promising),
        }
    }
}

/// The outcome of a comparison, if its own function settles it.
fn decided(function: &Function<'_>, compare: InstId) -> Option<bool> {
    let (cx, body) = (function.cx, function.body);
    // An assumption would prove its own condition, and be lost.
    let is_assumed = body.users(compare).any(|user| body.intrinsic(cx, user) == Some(Intrinsic::Assume));
    let facts = if is_assumed { Facts::new(cx, body) } else { function.facts_at(compare) };
    match body[compare].int_predicate() {
        Some(predicate) => facts.compare(predicate, body.operand(compare, 0), body.operand(compare, 1)),
        None => {
            let (subject, [if_true, if_false]) = facts.class_test(compare.into())?;
            let known = facts.float_class(subject);
            [(if_true, false), (if_false, true)]
                .into_iter()
                .find(|&(classes, _)| known.is_never(classes))
                .map(|it| it.1)
        }
    }
}
