//! `captures(...)`

use lapidary_alias::{UseCapture, captures_with, use_capture};
use lapidary_ir::{CaptureComponents, CaptureInfo, Opcode, Type, Use, Value};

use crate::attributes::{Memory, NoUnwind, WillReturn};
use crate::{AbstractAttribute, Function, Manifest, Position, Program, Query, Start};

/// How many uses of one pointer are looked at.
const MAX_USES: usize = 2048;

/// What the function may keep of a parameter, or of a pointer that it makes.
pub struct Captures;

impl Captures {
    /// What `operand`, a use of `base` or of a pointer derived from it, is assumed to keep of it.
    pub fn of_use(query: &mut Query<'_>, function: &Function<'_>, base: Value, operand: Use) -> UseCapture {
        let stated = use_capture(function.cx, function.body, base, operand);
        let call = function.body.call(operand.user).filter(|call| operand.index < call.args.len());
        let Some(call) = call.filter(|_| stated != UseCapture::NONE) else { return stated };
        let mut deduced = match query.program.receiving_param(&call, operand.index) {
            Some(param) => query.get::<Self>(param),
            None => CaptureInfo::ALL,
        };
        let is_pointer = function.body[call.inst].ty.is_pointer();
        if !deduced.other.is_empty()
            && !Memory::of_call(query, function, call.inst).any().writes()
            && NoUnwind::of_call(query, function, call.inst)
        {
            // Only the result is left to carry the pointer out. It may tell of the address without being derived from
            // the pointer, and so may whether the call ends.
            let ends = function.body[call.inst].ty.is_void() && WillReturn::of_call(query, function, call.inst);
            deduced.result |= deduced.other;
            deduced.other &= if ends { CaptureComponents::NONE } else { CaptureComponents::ADDRESS };
        }
        let has_result = !function.body[call.inst].ty.is_void();
        let forwarded =
            if has_result { (stated.forwarded | stated.captured) & deduced.result } else { CaptureComponents::NONE };
        let is_followed = is_pointer && forwarded.contains(CaptureComponents::READ_PROVENANCE);
        // A result that is no copy of the pointer cannot be followed: it may be used in any way.
        match stated.captured & deduced.other {
            captured if is_followed => UseCapture { captured, forwarded },
            captured => UseCapture { captured: captured | forwarded, forwarded: CaptureComponents::NONE },
        }
    }

    /// Shows each live use of `pointer`, and of those derived from it, to `visit`, and returns what is captured.
    /// If that is not everything, no use was left out but `ret`s. `visit` returns false to give up.
    pub fn walk(
        query: &mut Query<'_>,
        function: &Function<'_>,
        pointer: Value,
        mut visit: impl FnMut(&mut Query<'_>, Use, &mut UseCapture) -> bool,
    ) -> CaptureInfo {
        captures_with(function.body, pointer, MAX_USES, |operand| {
            if !function.reaches(function.body.block_of(operand.user)) {
                return UseCapture::NONE;
            }
            let mut capture = Self::of_use(query, function, pointer, operand);
            if !visit(query, operand, &mut capture) {
                capture = UseCapture::ALL;
            }
            let is_harmful = !capture.captured.is_empty() && function.body[operand.user].opcode != Opcode::Phi;
            if is_harmful && query.is_dead(function.id, operand.user) { UseCapture::NONE } else { capture }
        })
    }
}

impl AbstractAttribute for Captures {
    const NAME: &'static str = "captures";
    type Fact = CaptureInfo;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        function.params_if_exact(Type::is_pointer)
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        Start::Open(Self, program.attributes(position).captures(program.cx))
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> CaptureInfo {
        let function = query.program.function(position.owner());
        let whole = Position::Function(function.id);
        let has_no_way_out = function.result_type().is_void()
            && !query.get::<Memory>(whole).any().writes()
            && query.get::<NoUnwind>(whole)
            && query.get::<WillReturn>(whole);
        if has_no_way_out && matches!(position, Position::Param(..)) {
            return CaptureInfo::NONE;
        }
        Self::walk(query, function, function.value_at(position), |_, _, _| true)
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, captures: &CaptureInfo) {
        manifest.add_attribute(position, *captures);
    }
}
