//! The operand bundles of `llvm.assume`.

use lapidary_ir::{AttrKind, AttrPayload, Call, Constant, Value};

use crate::error::Check;
use crate::function::Checker;

impl Checker<'_> {
    pub(super) fn check_assumption(&self, call: &Call<'_>, condition: Value) -> Check {
        let cx = self.cx;
        ensure!(
            call.bundle_spans.is_empty() || condition == Constant::TRUE,
            "`llvm.assume` with bundles must assume `true`"
        );
        let is_pointer = |value| self.type_of(value).is_pointer();
        let are_integers = |values: &[Value]| values.iter().all(|&value| self.type_of(value).is_integer());
        for bundle in call.bundles() {
            let (tag, inputs) = (cx.bytes(bundle.tag), bundle.inputs);
            let is_pointer_and_numbers =
                |most| (2..=most).contains(&inputs.len()) && is_pointer(inputs[0]) && are_integers(&inputs[1..]);
            let (holds, expected) = match (tag, AttrKind::from_name(tag)) {
                (b"separate_storage", _) => {
                    (matches!(*inputs, [a, b] if is_pointer(a) && is_pointer(b)), "two pointers")
                }
                (_, Some(AttrKind::Alignment)) => {
                    (is_pointer_and_numbers(3), "a pointer, an alignment and perhaps an offset")
                }
                (_, Some(AttrKind::Dereferenceable)) => (is_pointer_and_numbers(2), "a pointer and a size"),
                (_, Some(kind)) if kind.payload() == AttrPayload::Int => {
                    (matches!(*inputs, [_, number] if cx.as_int(number).is_some()), "a value and a constant integer")
                }
                (_, Some(kind)) if kind.applies_to_param() => (inputs.len() == 1, "one value"),
                (_, Some(_)) => (inputs.is_empty(), "nothing"),
                (b"ignore", _) => (inputs.len() <= 2, "at most two values"),
                _ => fail!("an assumption must be named after an attribute, and \"{}\" is none", tag.escape_ascii()),
            };
            ensure!(holds, "the assumption \"{}\" takes {expected}", tag.escape_ascii());
        }
        Ok(())
    }
}
