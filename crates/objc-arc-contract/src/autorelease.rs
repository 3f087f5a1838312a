//! Fusing a retain with the autorelease that follows it.

use lapidary_alias::identity_root;
use lapidary_ir::{InstId, Intrinsic};

use crate::kind::attached_function;
use crate::{ArcKind, Contraction, PEEPHOLES, sole_dependency};

impl Contraction<'_> {
    /// Moves `autorelease` up into its retain. The object must still land in the same pool, and a return value must
    /// still be the last thing autoreleased before the return.
    pub(crate) fn fuse_autorelease(&mut self, autorelease: InstId, kind: ArcKind) {
        let (cx, body) = (self.cx, &*self.body);
        let object = self.object_of(autorelease);
        let is_return_value = kind == ArcKind::AutoreleaseReturnValue;
        let is_dependency = |inst| match ArcKind::of(cx, body, inst) {
            _ if object == inst => true,
            ArcKind::PoolPush | ArcKind::PoolPop => true,
            kind if kind.is_retain() => self.object_of(inst) == object,
            kind if is_return_value => kind.may_touch_pool(),
            _ => attached_function(cx, body, inst).is_some() && identity_root(cx, body, inst) == object,
        };
        let Some(retain) = sole_dependency(body, autorelease, is_dependency) else { return };
        if ArcKind::of(cx, body, retain) != ArcKind::Retain || self.object_of(retain) != object {
            return;
        }
        self.note(autorelease, "retain-autorelease", "fused a retain with its autorelease");
        self.report.count(PEEPHOLES, 1);
        let fused = if is_return_value {
            Intrinsic::ObjcRetainAutoreleaseReturnValue
        } else {
            Intrinsic::ObjcRetainAutorelease
        };
        self.set_callee(retain, fused);
        self.erase_call(autorelease);
    }
}
