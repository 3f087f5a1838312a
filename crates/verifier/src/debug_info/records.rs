//! The debug info in a function: locations, debug records and assignment ids.

use lapidary_ir::debug_info::flags;
use lapidary_ir::{AttrKind, DebugRecord, InstId, Metadata, Node, NodeId, NodeKind, Opcode, RecordKind, Value};

use super::scopes::outward;
use super::{children, expressions};
use crate::error::Check;
use crate::function::Checker;

impl Checker<'_> {
    #[inline]
    pub(crate) fn check_debug_info(&mut self, inst: InstId) {
        let body = self.body;
        if let Some(location) = body.location(inst) {
            let verdict = self.check_location(location);
            self.note(inst, verdict);
        }
        if body.has_records() {
            for record in body.records_before(inst) {
                let verdict = self.check_record(inst, &body[record]);
                self.note(inst, verdict);
            }
        }
    }

    #[inline]
    fn check_location(&mut self, id: NodeId) -> Check {
        let (cx, location) = (self.cx, &self.cx[id]);
        ensure_debug!(location.kind == NodeKind::Location, "the `!dbg` of an instruction must be a `DILocation`");
        if self.subprogram.is_some() {
            let owner = outward(cx, id).and_then(|outer| self.memo.scopes.subprogram(cx, outer));
            ensure_debug!(
                owner == self.subprogram,
                "a location must lie in its function's subprogram, or be inlined there"
            );
        }
        if field!(location, Location "atomGroup").is_some() {
            let owner = self.owner_of(field!(location, Location "scope"));
            let has_keys = owner.is_none_or(|owner| field!(cx[owner], Subprogram "keyInstructions").is_some());
            ensure_debug!(has_keys, "an `atomGroup` needs a subprogram with `keyInstructions`");
        }
        Ok(())
    }

    pub(crate) fn check_loop_locations(&mut self, properties: NodeId) -> Check {
        let cx = self.cx;
        children(cx, properties)
            .filter(|&it| cx[it].kind == NodeKind::Location)
            .try_for_each(|it| self.check_location(it))
    }

    pub(crate) fn check_assignment(&mut self, inst: InstId, id: NodeId) -> Check {
        let (cx, body) = (self.cx, self.body);
        let is_intrinsic =
            || body.call(inst).and_then(|call| call.function(cx)).is_some_and(|it| cx[it].has_reserved_name());
        let assigns = matches!(body[inst].opcode, Opcode::Alloca | Opcode::Store) || is_intrinsic();
        ensure_debug!(assigns, "`!DIAssignID` is only for stack slots, stores and intrinsics");
        self.findings.assignments.push((id, body.function()));
        Ok(())
    }

    fn owner_of(&mut self, scope: Option<Metadata>) -> Option<NodeId> {
        self.memo.scopes.subprogram(self.cx, scope?.as_node()?)
    }

    fn check_record(&mut self, inst: InstId, record: &DebugRecord) -> Check {
        let cx = self.cx;
        let (variable, location, name) = (&cx[record.variable], &cx[record.location], record.kind.name());
        ensure!(self.body[inst].opcode != Opcode::Phi, "a debug record cannot stand before a phi");
        ensure_debug!(location.kind == NodeKind::Location, "the location of `#{name}` must be a `DILocation`");
        let scope = if record.kind == RecordKind::Label {
            ensure_debug!(variable.kind == NodeKind::Label, "`#{name}` must name a `DILabel`");
            field!(variable, Label "scope")
        } else {
            ensure_debug!(variable.kind == NodeKind::LocalVariable, "`#{name}` must name a `DILocalVariable`");
            self.check_values(record, variable)?;
            if self.subprogram.is_some() && field!(location, Location "inlinedAt").is_none() {
                self.check_parameter(record.variable)?;
            }
            field!(variable, LocalVariable "scope")
        };
        let place = field!(location, Location "scope");
        if place != scope {
            let agree = self.owner_of(scope).zip(self.owner_of(place)).is_none_or(|(first, second)| first == second);
            ensure_debug!(agree, "what `#{name}` names must belong to the subprogram of its location");
        }
        Ok(())
    }

    fn check_values(&mut self, record: &DebugRecord, variable: &Node) -> Check {
        let (cx, body, name) = (self.cx, self.body, record.kind.name());
        for value in record.all_values() {
            let is_value = value.as_node().is_none_or(|node| cx[node].fields().is_empty());
            ensure_debug!(is_value, "`#{name}` must describe a value, or `!{{}}`");
            let is_present = value.as_inst().is_none_or(|inst| body.parent(inst).is_some()) && !body.is_erased(value);
            ensure!(is_present, "`#{name}` describes a value that is not in the function");
            ensure!(
                value.as_global().is_none_or(|global| !cx[global].is_erased()),
                "a global is used after it was erased"
            );
        }
        let only = record.values.first().copied().filter(|value| !record.is_list && value.as_node().is_none());
        if record.kind == RecordKind::Declare {
            let is_address = |value| self.type_of(value).is_pointer() || self.type_of(value).is_integer();
            ensure_debug!(only.is_none_or(is_address), "`#{name}` must describe a pointer or an integer");
        }
        if let Some(assignment) = &record.assignment {
            let fits =
                cx[assignment.id].kind == NodeKind::AssignId && cx[assignment.expression].kind == NodeKind::Expression;
            ensure_debug!(fits, "`#{name}` needs a `DIAssignID`, and a `DIExpression` for its address");
            self.findings.assignment_records.push((assignment.id, body.function()));
        }
        let expression = record.expression.map(|it| &cx[it]).filter(|it| it.kind == NodeKind::Expression);
        let Some(expression) = expression else { return Err(super::fault("a debug record needs a `DIExpression`")) };
        if expression.fields().is_empty() {
            return Ok(());
        }
        // Clang describes the members of an anonymous union as artificial variables that overlap.
        if cx.as_number(field!(variable, LocalVariable "flags")).unwrap_or(0) & flags::node::ARTIFICIAL == 0 {
            expressions::check_fragment(cx, expression, field!(variable, LocalVariable "type"))?;
        }
        let is_context = |param| body.param_attributes(cx, param).has(cx, AttrKind::SwiftAsync);
        let keeps_entry_value = |value: Value| cx.is_undef_or_poison(value) || value.as_param().is_some_and(is_context);
        let is_allowed = !expressions::is_entry_value(cx, expression) || only.is_some_and(keeps_entry_value);
        ensure_debug!(is_allowed, "only a `swiftasync` parameter has an entry value");
        Ok(())
    }

    fn check_parameter(&mut self, variable: NodeId) -> Check {
        let Some(number) = self.cx.as_number(field!(self.cx[variable], LocalVariable "arg")) else { return Ok(()) };
        let index = usize::from(number as u16);
        if self.described_params.len() <= index {
            self.described_params.resize(index + 1, None);
        }
        let is_only = *self.described_params[index].get_or_insert(variable) == variable;
        ensure_debug!(is_only, "two variables describe parameter {number}");
        Ok(())
    }
}
