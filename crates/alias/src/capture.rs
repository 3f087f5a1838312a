//! Capture tracking: what of a pointer may outlive the instructions that use it.

use lapidary_ir::{
    AttrKind, Body, Call, CaptureComponents, CaptureInfo, Context, IntPredicate, Intrinsic, Opcode, Use, Value,
};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

/// How many uses [`captures`] looks at before it takes everything to be captured.
const MAX_USES: usize = 256;

/// What one use does with a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UseCapture {
    /// What the use itself may capture.
    pub captured: CaptureComponents,
    /// What may go on in the user's result, whose uses then count too.
    pub forwarded: CaptureComponents,
}

impl UseCapture {
    /// The use keeps nothing.
    pub const NONE: Self = Self::of(CaptureComponents::NONE);
    /// The use may keep everything.
    pub const ALL: Self = Self::of(CaptureComponents::ALL);
    /// The user's result is another pointer to the same object.
    pub const FORWARDS: Self = Self { captured: CaptureComponents::NONE, forwarded: CaptureComponents::ALL };

    const fn of(captured: CaptureComponents) -> Self {
        Self { captured, forwarded: CaptureComponents::NONE }
    }
}

impl From<CaptureInfo> for UseCapture {
    fn from(info: CaptureInfo) -> Self {
        Self { captured: info.other, forwarded: info.result }
    }
}

/// What `operand`, a use of `base` or of a pointer derived from it, does with `base`. A `ret` captures everything.
pub fn use_capture(cx: &Context, body: &Body, base: Value, operand: Use) -> UseCapture {
    let Use { user, index } = operand;
    let inst = &body[user];
    match inst.opcode {
        Opcode::Load | Opcode::Store | Opcode::AtomicRmw | Opcode::CmpXchg => {
            let is_address = index == usize::from(inst.opcode == Opcode::Store);
            // The address of a volatile access can be observed.
            if is_address && !inst.access().is_some_and(|it| it.volatile) { UseCapture::NONE } else { UseCapture::ALL }
        }
        Opcode::VaArg => UseCapture::NONE,
        // Lanes of vectors are not followed.
        Opcode::Gep | Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::Phi | Opcode::Select
            if inst.ty.is_pointer() =>
        {
            UseCapture::FORWARDS
        }
        Opcode::PtrToAddr => UseCapture::of(CaptureComponents::ADDRESS),
        Opcode::ICmp => {
            let is_null_test = inst.int_predicate().is_some_and(IntPredicate::is_equality)
                && body.operand(user, index) == base
                && cx.is_zero(body.operand(user, 1 - index));
            UseCapture::of(if is_null_test { CaptureComponents::ADDRESS_IS_NULL } else { CaptureComponents::ADDRESS })
        }
        _ => body.call(user).map_or(UseCapture::ALL, |call| call_capture(cx, body, &call, index)),
    }
}

fn call_capture(cx: &Context, body: &Body, call: &Call<'_>, index: usize) -> UseCapture {
    if index + 1 == body.operands(call.inst).len() {
        return UseCapture::NONE;
    }
    match call.intrinsic(cx) {
        Some(Intrinsic::Assume | Intrinsic::Objectsize) => return UseCapture::NONE,
        Some(Intrinsic::LaunderInvariantGroup | Intrinsic::StripInvariantGroup | Intrinsic::Ptrmask) => {
            return UseCapture::FORWARDS;
        }
        _ if crate::is_volatile_call(cx, call) => return UseCapture::ALL,
        _ => {}
    }
    if index >= call.args.len() {
        let mut tags = call.bundles().flat_map(|bundle| bundle.inputs.iter().map(move |_| bundle.tag));
        let is_deopt = tags.nth(index - call.args.len()).is_some_and(|tag| cx.bytes(tag) == b"deopt");
        return if is_deopt { UseCapture::NONE } else { UseCapture::ALL };
    }
    let has_no_way_out = || body[call.inst].ty.is_void() && !body.may_have_side_effects(cx, call.inst);
    if call.has_param_attribute(cx, index, AttrKind::ByVal)
        || (body[call.inst].opcode == Opcode::Call && has_no_way_out())
    {
        return UseCapture::NONE;
    }
    let [at_call, of_callee] = call.param_attributes(cx, index).map(|set| set.captures(cx));
    let mut allowed = CaptureInfo::from_bits(at_call.bits() & of_callee.bits());
    if let Some(known) = (!allowed.is_none()).then(|| body.library_function(cx, call.inst)).flatten() {
        allowed = CaptureInfo::from_bits(allowed.bits() & known.captures(index).bits());
    }
    allowed.into()
}

/// What the function may capture of `pointer`, an instruction or parameter: through its result, and by other means.
pub fn captures(cx: &Context, body: &Body, pointer: impl Into<Value>) -> CaptureInfo {
    let pointer = pointer.into();
    captures_with(body, pointer, MAX_USES, |operand| use_capture(cx, body, pointer, operand))
}

/// [`captures`], looking at up to `max_uses` uses, each but a `ret` as `judge` sees it.
pub fn captures_with(
    body: &Body,
    pointer: Value,
    max_uses: usize,
    mut judge: impl FnMut(Use) -> UseCapture,
) -> CaptureInfo {
    if !pointer.is_local() {
        return CaptureInfo::ALL;
    }
    let (mut found, mut budget) = (CaptureInfo::NONE, max_uses);
    let mut pending = SmallVec::<[Value; 8]>::from_slice(&[pointer]);
    let mut followed = FxHashSet::default();
    while let Some(derived) = pending.pop() {
        for operand in body.uses(derived) {
            if budget == 0 || found.other == CaptureComponents::ALL {
                return CaptureInfo::ALL;
            }
            budget -= 1;
            if body[operand.user].opcode == Opcode::Ret {
                found.result = CaptureComponents::ALL;
                continue;
            }
            let UseCapture { captured, forwarded } = judge(operand);
            found.other |= captured;
            if !forwarded.is_empty() && followed.insert(operand.user) {
                pending.push(operand.user.into());
            }
        }
    }
    CaptureInfo { result: found.result | found.other, ..found }
}
