//! Whether two pointers may be the same reference-counted object.

use lapidary_ir::{Body, Context, Intrinsic, Value};

use crate::object::{MAX_STEPS, step_back};
use crate::{Alias, AliasAnalysis, Extent, Location};

/// The object that a call of the Objective-C runtime is given and returns. `retainBlock` may return a copy instead.
pub fn forwarded_object(cx: &Context, body: &Body, value: Value) -> Option<Value> {
    use Intrinsic::*;
    let forwards = matches!(
        body.intrinsic(cx, value)?,
        ObjcRetain
            | ObjcRetainAutoreleasedReturnValue
            | ObjcClaimAutoreleasedReturnValue
            | ObjcUnsafeClaimAutoreleasedReturnValue
            | ObjcAutorelease
            | ObjcAutoreleaseReturnValue
            | ObjcRetainedObject
            | ObjcUnretainedObject
            | ObjcUnretainedPointer
    );
    body.call(value.as_inst()?)?.args.first().copied().filter(|_| forwards)
}

/// The first name of the object `pointer`, behind casts and calls that return what they are given.
pub fn identity_root(cx: &Context, body: &Body, pointer: impl Into<Value>) -> Value {
    let mut root = pointer.into();
    for _ in 0..4 * MAX_STEPS {
        let unchanged = || step_back(cx, body, root).filter(|&(_, is_same)| is_same).map(|(source, _)| source);
        let is_phi = body.defined_by(root, lapidary_ir::Opcode::Phi).is_some();
        let Some(source) = forwarded_object(cx, body, root).or_else(unchanged).filter(|_| !is_phi) else { break };
        root = source;
    }
    root
}

impl AliasAnalysis<'_> {
    /// Whether `a` and `b` may be the same reference-counted object. Null is no object.
    ///
    /// Two parameters or results of calls may well be the same, unless an attribute says otherwise.
    pub fn may_be_same_object(&self, a: impl Into<Value>, b: impl Into<Value>) -> bool {
        let whole = |pointer| Location::new(identity_root(self.cx, self.body, pointer), Extent::Anywhere);
        let (a, b) = (whole(a.into()), whole(b.into()));
        !self.cx.is_zero(a.pointer) && !self.cx.is_zero(b.pointer) && self.alias(a, b) != Alias::No
    }
}
