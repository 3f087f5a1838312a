//! `objc-arc-contract`: the last pass over Objective-C's automatic reference counting.
//!
//! ```
//! use lapidary_ir::{Builder, Intrinsic, Module, Type};
//! use lapidary_objc_arc_contract::{FunctionPass, ObjcArcContract};
//!
//! let mut module = Module::new();
//! let signature = module.cx.function_type(Type::PTR, &[Type::PTR], false);
//! let getter = module.define_function("getter", signature)?;
//! let (cx, body) = module.edit(getter).unwrap();
//! let object = body.params()[0];
//! let mut build = Builder::in_new_block(cx, body);
//! let retain = build.intrinsic(Intrinsic::ObjcRetain, &[], &[object.into()]);
//! build.intrinsic(Intrinsic::ObjcAutoreleaseReturnValue, &[], &[object.into()]);
//! build.ret(object);
//!
//! let report = ObjcArcContract::default().run_on(&mut module);
//! assert_eq!(report.counter("NumPeeps"), 1);
//! let fused = module.body(getter).unwrap().intrinsic(&module.cx, retain);
//! assert_eq!(fused, Some(Intrinsic::ObjcRetainAutoreleaseReturnValue));
//! # Ok::<(), lapidary_ir::NameTaken>(())
//! ```

mod autorelease;
mod dependency;
mod forwarding;
mod kind;
mod return_value;
mod store_strong;

pub use dependency::sole_dependency;
pub use kind::ArcKind;
pub use lapidary_ir::pass::FunctionPass;

use lapidary_dominators::DominatorTree;
use lapidary_ir::pass::{Analyses, Counter, Preserved, Report};
use lapidary_ir::{Body, Builder, Bundle, CallInfo, Constant, Context, InstId, Intrinsic, Position, Type, Value};
use smallvec::SmallVec;

const PEEPHOLES: Counter = Counter::new("NumPeeps", "Calls fused or specialized");
const STORE_STRONGS: Counter = Counter::new("NumStoreStrongs", "Calls of objc_storeStrong formed");

/// How many instructions and edges one search passes before it gives up.
const MAX_SEARCH: usize = 1024;

/// The pass.
#[derive(Clone, Copy, Debug, Default)]
pub struct ObjcArcContract {
    /// Whether attached calls may use `objc_claimAutoreleasedReturnValue`. By default the target triple decides.
    pub claim: Option<bool>,
}

impl FunctionPass for ObjcArcContract {
    fn name(&self) -> &'static str {
        "objc-arc-contract"
    }

    fn applies_to(&self, cx: &Context) -> bool {
        cx.functions()
            .any(|function| cx[function].has_reserved_name() && cx.name_of(function).starts_with(b"llvm.objc."))
    }

    fn run(&self, cx: &Context, body: &mut Body, analyses: &mut Analyses, report: &mut Report) -> Preserved {
        let calls: Vec<InstId> = body.all_insts().filter(|&inst| body[inst].opcode.is_call()).collect();
        let mut contraction = Contraction { cx, body, report, preserved: Preserved::All, store_strongs: Vec::new() };
        for &call in &calls {
            if !contraction.body.is_erased(call) {
                contraction.visit(call, self.claim);
            }
        }
        contraction.mark_tail_calls();
        let Contraction { preserved, store_strongs, .. } = contraction;
        analyses.invalidate(preserved);
        let classes = forwarding::Classes::new(cx, body, &calls);
        if classes.is_empty() {
            return preserved;
        }
        let dominators = analyses.get::<DominatorTree>(cx, body);
        let is_changed = classes.use_results(cx, body, &dominators, &store_strongs);
        if is_changed { preserved.min(Preserved::Cfg) } else { preserved }
    }
}

/// The rewrites of one function's calls.
struct Contraction<'a> {
    cx: &'a Context,
    body: &'a mut Body,
    report: &'a mut Report,
    preserved: Preserved,
    /// The calls of `storeStrong` made so far.
    store_strongs: Vec<InstId>,
}

impl Contraction<'_> {
    fn visit(&mut self, call: InstId, claim: Option<bool>) {
        match ArcKind::of(self.cx, self.body, call) {
            ArcKind::Retain => self.retain_return_value(call),
            ArcKind::RetainReturnValue | ArcKind::UnsafeClaimReturnValue => self.insert_marker(call),
            kind @ (ArcKind::Autorelease | ArcKind::AutoreleaseReturnValue) => self.fuse_autorelease(call, kind),
            ArcKind::Release => self.form_store_strong(call),
            ArcKind::InitWeak => self.init_weak_of_null(call),
            ArcKind::KeepAlive => {
                self.note(call, "delete-use", "deleted a call that only kept objects alive");
                self.body.erase(self.cx, call);
            }
            _ => self.finish_attached_call(call, claim),
        }
    }

    /// A weak reference to nothing needs no entry in the runtime's table.
    fn init_weak_of_null(&mut self, call: InstId) {
        let (cx, [slot, object]) = (self.cx, [0, 1].map(|index| self.body.operand(call, index)));
        if cx.is_zero(object) || cx.is_undef_or_poison(object) {
            self.note(call, "init-weak", "turned initWeak of null into a store");
            Builder::new(cx, self.body, Position::Before(call)).store(Constant::NULL, slot, cx.abi_align(Type::PTR));
            self.body.replace(cx, call, Constant::NULL);
        }
    }

    fn note(&mut self, at: InstId, rule: &'static str, message: &str) {
        self.preserved = self.preserved.min(Preserved::Cfg);
        self.report.fired(rule, 1);
        self.report.remark(self.body, Some(at), rule, || message.to_owned());
    }

    /// The identity root of the object that the runtime call `call` is given.
    fn object_of(&self, call: InstId) -> Value {
        lapidary_alias::identity_root(self.cx, self.body, self.body.operand(call, 0))
    }

    fn set_callee(&mut self, call: InstId, callee: Intrinsic) {
        let last = self.body.operands(call).len() - 1;
        self.body.set_operand(call, last, self.cx.declare_intrinsic(callee, &[]));
    }

    /// Erases a runtime call that returns its argument or nothing, and what only computed that argument.
    fn erase_call(&mut self, call: InstId) {
        let argument = self.body.operand(call, 0);
        if self.body[call].ty.is_pointer() {
            self.body.replace_all_uses(call, argument);
        }
        self.body.erase(self.cx, call);
        self.body.delete_dead(self.cx, [argument]);
    }

    /// Inserts a call before `before`, in the funclet of `neighbour`: a runtime call in the same block, which names it.
    fn insert_call(
        &mut self,
        before: InstId,
        neighbour: InstId,
        info: CallInfo,
        callee: Value,
        args: &[Value],
    ) -> InstId {
        let funclet = self.body.call(neighbour).and_then(|call| call.bundle(self.cx, "funclet"));
        let funclet: Option<SmallVec<[Value; 1]>> = funclet.map(SmallVec::from_slice);
        let bundle = funclet.as_deref().map(|inputs| Bundle { tag: self.cx.symbol("funclet"), inputs });
        Builder::new(self.cx, self.body, Position::Before(before)).call_with(info, callee, args, bundle.as_slice(), &[])
    }
}
