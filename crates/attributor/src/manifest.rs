//! Writing results into the IR: requests that are carried out only when no attribute is left to see it.

use lapidary_callsite::ParamChange;
use lapidary_ir::pass::Remark;
use lapidary_ir::{AttrKind, Attribute, BlockId, Body, Context, GlobalId, InstId, Use, Value};

use crate::attributes::Liveness;
use crate::solver::Tables;
use crate::{AbstractAttribute, Lattice, Position, Program};

/// Something to delete, after the function that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doomed {
    /// An instruction. An `invoke` becomes a branch and another terminator `unreachable`. A pad, or a token that is
    /// used, goes only with its block.
    Instruction(GlobalId, InstId),
    /// A block, and the blocks that only it leads to. One that is still branched to is left as `unreachable`.
    Block(GlobalId, BlockId),
    /// A function, unless an alias, an ifunc or a list such as `llvm.used` names it.
    Function(GlobalId),
}

type Edit = Box<dyn FnOnce(&Context, &mut Body) + Send + Sync>;

/// What is to be done to one function.
pub(crate) enum Request {
    Add(Position, Attribute),
    Remove(Position, AttrKind),
    Replace(Value, Value),
    ReplaceUse(Use, Value),
    Edit(Edit),
    Unreachable(InstId),
    Delete(Doomed),
    DeleteIfUnused(InstId),
    DeleteUnused,
    ChangeParam(u32, ParamChange),
}

/// What [`AbstractAttribute::manifest`] is handed. It shows the IR as it was and the facts as they settled.
///
/// It can neither create an attribute:
///
/// ```compile_fail,E0599
/// use lapidary_attributor::{Manifest, Position, attributes::NoUnwind};
/// fn manifest(manifest: &mut Manifest<'_>, position: Position) {
///     manifest.get::<NoUnwind>(position);
/// }
/// ```
///
/// nor delete anything at once:
///
/// ```compile_fail,E0596
/// use lapidary_attributor::{Manifest, Position};
/// fn manifest(manifest: &mut Manifest<'_>, position: Position) {
///     let function = manifest.program.function(position.owner());
///     function.body.erase(function.cx, position.inst().unwrap());
/// }
/// ```
///
/// Requests are carried out in this order: attributes, replacements, edits, `unreachable`s, deletion of instructions,
/// of blocks, of unused code, changes of signature, and deletion of functions.
pub struct Manifest<'a> {
    /// The module.
    pub program: &'a Program<'a>,
    tables: &'a Tables,
    pub(crate) outcome: Outcome,
    rule: &'static str,
}

/// What the attributes of one function requested.
#[derive(Default)]
pub(crate) struct Outcome {
    pub requests: Vec<(GlobalId, Request)>,
    /// How many attributes had something to say.
    pub valid: usize,
    /// The name of each attribute that made a request.
    pub manifested: Vec<&'static str>,
    pub remarks: Option<Vec<Remark>>,
}

impl<'a> Manifest<'a> {
    pub(crate) fn new(program: &'a Program<'a>, tables: &'a Tables, wants_remarks: bool) -> Self {
        Self {
            program,
            tables,
            outcome: Outcome { remarks: wants_remarks.then(Vec::new), ..Outcome::default() },
            rule: "",
        }
    }

    pub(crate) fn on_behalf_of(&mut self, rule: &'static str, manifest: impl FnOnce(&mut Self)) {
        let before = self.outcome.requests.len();
        self.rule = rule;
        manifest(self);
        self.outcome.valid += 1;
        if self.outcome.requests[before..].iter().any(|(_, request)| request.is_certain()) {
            self.outcome.manifested.push(rule);
        }
    }

    fn request(&mut self, function: GlobalId, request: Request) {
        if let Some(remarks) = &mut self.outcome.remarks
            && let Some((inst, message)) = request.describe()
        {
            let location = inst.and_then(|inst| self.program.module.body(function)?.location(inst));
            remarks.push(Remark { function, location, rule: self.rule, message });
        }
        self.outcome.requests.push((function, request));
    }

    /// The fact that `A` settled on at `position`. It says nothing if `A` was never created there.
    pub fn settled<A: AbstractAttribute>(&self, position: Position) -> A::Fact {
        self.tables.fact::<A>(position).cloned().unwrap_or_else(A::Fact::worst)
    }

    /// Whether `inst` was found never to run.
    pub fn is_dead(&self, function: GlobalId, inst: InstId) -> bool {
        let summary = self.program.function(function);
        let block = summary.body.block_of(inst);
        !summary.reaches(block)
            || !self.settled::<Liveness>(Position::Value(function, block.into())).runs(summary.body, inst)
    }

    /// Writes `attribute` at `position`, in place of any other of its kind. A floating value takes none.
    pub fn add_attribute(&mut self, position: Position, attribute: impl Into<Attribute>) {
        let attribute = attribute.into();
        let is_there = || self.program.attributes(position).as_slice(self.program.cx).contains(&attribute);
        if !matches!(position, Position::Value(..)) && !is_there() {
            self.request(position.owner(), Request::Add(position, attribute));
        }
    }

    /// Takes the attribute of `kind` off `position`.
    pub fn remove_attribute(&mut self, position: Position, kind: AttrKind) {
        if self.program.attributes(position).has(self.program.cx, kind) {
            self.request(position.owner(), Request::Remove(position, kind));
        }
    }

    /// Makes all uses of `old` use `new`, or whatever replaces that. Of two requests for one value, the first holds.
    pub fn replace_after_manifest(&mut self, function: GlobalId, old: Value, new: Value) {
        let body = self.program.function(function).body;
        // Only its own result may follow a `musttail` call.
        let is_pinned = old.as_inst().and_then(|inst| body.call(inst)).is_some_and(|call| call.is_must_tail());
        if old != new && body.is_used(old) && !is_pinned {
            self.request(function, Request::Replace(old, new));
        }
    }

    /// Makes one operand `new`, or whatever replaces that.
    pub fn replace_use_after_manifest(&mut self, function: GlobalId, operand: Use, new: Value) {
        self.request(function, Request::ReplaceUse(operand, new));
    }

    /// Runs `edit` on the body of `function`. It may drop edges and leave their phis to be mended.
    pub fn edit_after_manifest(
        &mut self,
        function: GlobalId,
        edit: impl FnOnce(&Context, &mut Body) + Send + Sync + 'static,
    ) {
        self.request(function, Request::Edit(Box::new(edit)));
    }

    /// Replaces `inst` and the rest of its block with `unreachable`, and deletes the blocks that only they lead to.
    pub fn unreachable_after_manifest(&mut self, function: GlobalId, inst: InstId) {
        self.request(function, Request::Unreachable(inst));
    }

    /// Deletes `doomed`. Uses that are left become poison. It is harmless to ask twice, or for a part of what goes.
    pub fn delete_after_manifest(&mut self, doomed: Doomed) {
        let (Doomed::Instruction(function, _) | Doomed::Block(function, _) | Doomed::Function(function)) = doomed;
        self.request(function, Request::Delete(doomed));
    }

    /// Deletes the instructions of `function` that have no effect, and that nothing with an effect uses in the end.
    pub fn delete_unused_after_manifest(&mut self, function: GlobalId) {
        self.request(function, Request::DeleteUnused);
    }

    /// [`Manifest::delete_unused_after_manifest`], taking the call `inst` to have no effect.
    pub fn delete_if_unused_after_manifest(&mut self, function: GlobalId, inst: InstId) {
        self.request(function, Request::DeleteIfUnused(inst));
    }

    /// Changes parameter `index` of `function`, whose signature [can change](lapidary_callsite::Rewrite::is_possible).
    pub fn change_param_after_manifest(&mut self, function: GlobalId, index: u32, change: ParamChange) {
        self.request(function, Request::ChangeParam(index, change));
    }
}

impl Request {
    /// Whether it is sure to change something.
    fn is_certain(&self) -> bool {
        !matches!(self, Self::DeleteIfUnused(_) | Self::DeleteUnused)
    }

    fn describe(&self) -> Option<(Option<InstId>, String)> {
        Some(match *self {
            Self::Add(position, ref attribute) => {
                let place = match position {
                    Position::Param(_, index) | Position::Argument(_, _, index) => format!(" to parameter {index}"),
                    Position::Result(_) | Position::CallResult(..) => " to the result".into(),
                    _ => String::new(),
                };
                (position.inst(), format!("added {}{place}", attribute.kind().map_or("an attribute", AttrKind::name)))
            }
            Self::Replace(old, _) => (old.as_inst(), "replaced a value".into()),
            Self::ReplaceUse(operand, _) => (Some(operand.user), "replaced an operand".into()),
            Self::Edit(_) => (None, "rewrote an instruction".into()),
            Self::Unreachable(inst) => (Some(inst), "cut off code that never runs".into()),
            Self::Delete(Doomed::Instruction(_, inst)) => (Some(inst), "deleted an instruction".into()),
            Self::Delete(Doomed::Block(..)) => (None, "deleted a block".into()),
            Self::ChangeParam(index, _) => (None, format!("changed parameter {index}")),
            // A remark outlives the pass, and names its function, which must then still exist.
            Self::Delete(Doomed::Function(_)) | Self::Remove(..) | Self::DeleteIfUnused(_) | Self::DeleteUnused => {
                return None;
            }
        })
    }
}
