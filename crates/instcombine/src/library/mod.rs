//! Calls of the C library: those with a known result, and those that a cheaper call or an intrinsic can stand for.

mod compare;
mod copy;
mod data;
mod fortified;
pub(crate) mod math;
mod numbers;
mod power;
mod print;
mod search;

use lapidary_ir::{Access, Align, Attachments, Flags, InstId, IntPredicate, LibraryFunction, Opcode, Type, Value};
use smallvec::SmallVec;

use crate::{Combiner, Folded, changed, replaced};

/// How many users of a result are looked at to see how it is used.
const MAX_USERS: usize = 16;

/// A call to simplify.
struct Site<'a> {
    inst: InstId,
    function: LibraryFunction,
    args: &'a [Value],
    /// The type of the result.
    ty: Type,
}

/// Each family returns the value of the call, after building whatever else the call did.
type Family = fn(&mut Combiner, &Site) -> Option<Value>;

pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    let function = c.library_function(c.cx, inst)?;
    let call = c.call(inst).filter(|call| !call.is_must_tail() && call.bundle_spans.is_empty())?;
    let args = SmallVec::<[Value; 6]>::from_slice(call.args);
    let site = Site { inst, function, args: &args, ty: c[inst].ty };
    let families: [Family; 6] = [search::fold, compare::fold, copy::fold, fortified::fold, print::fold, numbers::fold];
    let Some(value) = families.into_iter().find_map(|family| c.attempt(|c| family(c, &site))) else {
        let is_idle = !c.is_used(inst) && function.always_returns() && !function.memory().any().writes();
        is_idle.then(|| c.erase(inst))?;
        return changed("unused-library-call");
    };
    if site.ty.is_void() {
        c.erase(inst);
        return changed(function.name());
    }
    replaced(function.name(), value)
}

impl Combiner<'_> {
    /// A call of `function`, if the target has it and the arguments fit.
    fn call_library(&mut self, function: LibraryFunction, args: &[Value]) -> Option<Value> {
        let float = args.first().map(|&first| self.type_of(first)).filter(|ty| ty.is_float());
        let callee = function.declare(self.cx, self, float)?;
        let params = &self.cx.as_function(self.cx[callee].value_type)?.params;
        let fits = args.len() >= params.len() && params.iter().zip(args).all(|(&ty, &arg)| self.type_of(arg) == ty);
        fits.then(|| self.build(|b| b.call(callee, args)).into())
    }

    /// A `size_t`.
    fn size(&self, number: usize) -> Value {
        self.int(self.cx.c_size_type(), number as i64)
    }

    /// The value of a constant `size_t`.
    fn as_size(&self, value: Value) -> Option<usize> {
        Some(usize::try_from(self.cx.as_u64(value)?).unwrap_or(usize::MAX))
    }

    /// `count` bytes on from `pointer`, within its object.
    fn advance(&mut self, pointer: Value, count: Value) -> Value {
        self.step(Flags::INBOUNDS, Type::I8, pointer, count)
    }

    fn load_byte(&mut self, address: Value) -> Value {
        self.load(Type::I8, address, Access::plain(Align::ONE), Attachments::EMPTY)
    }

    fn store_byte(&mut self, byte: Value, address: Value) {
        self.store(byte, address, Access::plain(Align::ONE), Attachments::EMPTY);
    }

    /// Whether the result of `call` is only ever tested for being equal to what `is_other` accepts.
    fn is_only_tested(&self, call: InstId, is_other: impl Fn(Value) -> bool) -> bool {
        self.is_used(call)
            && self.uses(call).enumerate().all(|(seen, it)| {
                seen < MAX_USERS
                    && self[it.user].opcode == Opcode::ICmp
                    && self[it.user].int_predicate().is_some_and(IntPredicate::is_equality)
                    && is_other(self.operand(it.user, 1 - it.index))
            })
    }

    fn is_only_tested_for_zero(&self, call: InstId) -> bool {
        self.is_only_tested(call, |other| self.cx.is_zero(other))
    }
}
