//! What an instruction means to reference counting.

use lapidary_ir::{Body, Context, InstId, Intrinsic, Opcode, Value};

/// The class of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArcKind {
    /// `retain`
    Retain,
    /// `retainAutoreleasedReturnValue`
    RetainReturnValue,
    /// `unsafeClaimAutoreleasedReturnValue`
    UnsafeClaimReturnValue,
    /// `retainBlock`, which may return a copy.
    RetainBlock,
    /// `release`
    Release,
    /// `autorelease`
    Autorelease,
    /// `autoreleaseReturnValue`
    AutoreleaseReturnValue,
    /// `retainAutorelease` and `retainAutoreleaseReturnValue`
    RetainAutorelease,
    /// `autoreleasePoolPush`
    PoolPush,
    /// `autoreleasePoolPop`
    PoolPop,
    /// `storeStrong`
    StoreStrong,
    /// `initWeak`
    InitWeak,
    /// Any other call on a weak reference.
    Weak,
    /// `retainedObject` and its kin, which do nothing.
    Cast,
    /// `clang.arc.use` and `clang.arc.noop.use`, which only keep their arguments alive.
    KeepAlive,
    /// Any other call.
    Call,
    /// No call.
    Other,
}

impl ArcKind {
    /// The class of `inst`.
    pub fn of(cx: &Context, body: &Body, inst: InstId) -> Self {
        use Intrinsic::*;
        match body[inst].opcode {
            Opcode::Call => {}
            Opcode::Invoke | Opcode::CallBr => return Self::Call,
            _ => return Self::Other,
        }
        match body.intrinsic(cx, inst) {
            Some(ObjcRetain) => Self::Retain,
            Some(ObjcRetainAutoreleasedReturnValue) => Self::RetainReturnValue,
            Some(ObjcUnsafeClaimAutoreleasedReturnValue) => Self::UnsafeClaimReturnValue,
            Some(ObjcRetainBlock) => Self::RetainBlock,
            Some(ObjcRelease) => Self::Release,
            Some(ObjcAutorelease) => Self::Autorelease,
            Some(ObjcAutoreleaseReturnValue) => Self::AutoreleaseReturnValue,
            Some(ObjcRetainAutorelease | ObjcRetainDotAutorelease | ObjcRetainAutoreleaseReturnValue) => {
                Self::RetainAutorelease
            }
            Some(ObjcAutoreleasePoolPush) => Self::PoolPush,
            Some(ObjcAutoreleasePoolPop) => Self::PoolPop,
            Some(ObjcStoreStrong) => Self::StoreStrong,
            Some(ObjcInitWeak) => Self::InitWeak,
            Some(
                ObjcLoadWeak | ObjcLoadWeakRetained | ObjcStoreWeak | ObjcCopyWeak | ObjcMoveWeak | ObjcDestroyWeak,
            ) => Self::Weak,
            Some(ObjcRetainedObject | ObjcUnretainedObject | ObjcUnretainedPointer) => Self::Cast,
            Some(ObjcClangArcUse | ObjcClangArcNoopUse) => Self::KeepAlive,
            _ => Self::Call,
        }
    }

    /// Whether it retains its argument and does nothing else.
    pub fn is_retain(self) -> bool {
        matches!(self, Self::Retain | Self::RetainReturnValue)
    }

    /// Whether it changes the count of its argument, now or later, and returns that argument.
    pub fn returns_argument(self) -> bool {
        use ArcKind::*;
        self.is_retain()
            || matches!(self, UnsafeClaimReturnValue | Autorelease | AutoreleaseReturnValue | RetainAutorelease)
    }

    /// Whether it may put an object in the autorelease pool, or take one out.
    pub fn may_touch_pool(self) -> bool {
        use ArcKind::*;
        matches!(self, Autorelease | AutoreleaseReturnValue | RetainAutorelease | PoolPush | PoolPop | Call)
    }
}

/// Whether `inst` may lower the count of any object. Releasing one object can release all that it holds.
pub(crate) fn may_release(cx: &Context, body: &Body, inst: InstId) -> bool {
    match ArcKind::of(cx, body, inst) {
        ArcKind::UnsafeClaimReturnValue => true,
        ArcKind::Cast | ArcKind::KeepAlive => false,
        kind if kind.returns_argument() => false,
        // After an ordered access, another thread may have done so.
        ArcKind::Other => body[inst].access().and_then(|access| access.ordering).is_some_and(|it| it.synchronizes()),
        ArcKind::Call => {
            attached_function(cx, body, inst).is_some() || body.may_write_memory(cx, inst) && !is_leaf(cx, body, inst)
        }
        _ => true,
    }
}

/// Whether `call` is of an intrinsic that runs none of the program's code.
pub(crate) fn is_leaf(cx: &Context, body: &Body, call: InstId) -> bool {
    body.call(call).is_some_and(|call| {
        call.intrinsic(cx).is_some() && call.has_function_attribute(cx, lapidary_ir::AttrKind::NoCallback)
    })
}

/// The runtime function that the backend calls on the result of `inst`.
pub(crate) fn attached_function(cx: &Context, body: &Body, inst: InstId) -> Option<Value> {
    if body.bundle_spans(inst).is_empty() {
        return None;
    }
    body.call(inst)?.bundle(cx, "clang.arc.attachedcall")?.first().copied()
}

/// Whether `inst` only renames a value, and so becomes no machine code.
pub(crate) fn is_no_op(cx: &Context, body: &Body, inst: InstId) -> bool {
    match body[inst].opcode {
        Opcode::BitCast => true,
        Opcode::Gep => body.operands(inst)[1..].iter().all(|&index| cx.is_zero(index)),
        _ => false,
    }
}
