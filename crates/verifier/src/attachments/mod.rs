//! The metadata that is attached to instructions and globals.

mod globals;
mod profiles;
mod ranges;
mod tbaa;

pub(crate) use globals::check_global_attachments;
use lapidary_ir::{
    Align, AttachmentKind as Kind, CaptureComponents, Context, InstId, Metadata, NodeId, NodeKind, Opcode, Type,
};
pub(crate) use ranges::range_contains;
pub(crate) use tbaa::Tbaa;

use crate::error::Check;
use crate::function::Checker;

type Field = Option<Metadata>;

fn is_string(field: &Field) -> bool {
    field.and_then(Metadata::as_string).is_some()
}

fn is_integer(cx: &Context, field: Field) -> bool {
    field.is_some_and(|field| cx.as_int(field).is_some())
}

/// The fields of a field that is a node.
pub(crate) fn fields_of(cx: &Context, field: Field) -> Option<&[Field]> {
    Some(cx[field?.as_node()?].fields())
}

/// The number in a node that holds one integer of type `ty`.
fn only_number(cx: &Context, fields: &[Field], ty: Type) -> Option<u64> {
    let [Some(only)] = fields else { return None };
    cx.as_u64(only.as_constant().filter(|&constant| cx.type_of(constant) == ty)?)
}

impl Checker<'_> {
    pub(crate) fn check_attachments(&mut self, inst: InstId) {
        let cx = self.cx;
        for &(kind, node) in self.body.attachments(inst).entries(cx) {
            let verdict = match kind {
                Kind::TBAA => self.check_access_tag(inst, node),
                Kind::DI_ASSIGN_ID => self.check_assignment(inst, node),
                Kind::LOOP => self.check_loop_locations(node),
                _ => self.check_attachment(inst, kind, node),
            };
            self.note(inst, verdict);
        }
    }

    fn check_attachment(&mut self, inst: InstId, kind: Kind, node: NodeId) -> Check {
        use Opcode::*;
        let (cx, body) = (self.cx, self.body);
        let (opcode, ty) = (body[inst].opcode, body[inst].ty);
        let touches_memory = matches!(opcode, Load | Store | AtomicRmw | CmpXchg);
        let (suits, bearers) = match kind {
            Kind::PROF => return self.check_profile(inst, node),
            Kind::RANGE => {
                ranges::check(cx, node, cx.scalar_type(ty), false)?;
                (matches!(opcode, Load | Call | Invoke), "loads and calls")
            }
            Kind::NONNULL | Kind::ALIGN => (opcode == Load && ty.is_pointer(), "loads of pointers"),
            Kind::DEREFERENCEABLE | Kind::DEREFERENCEABLE_OR_NULL => {
                (matches!(opcode, Load | IntToPtr) && ty.is_pointer(), "loads of pointers and `inttoptr`")
            }
            Kind::NOFREE => (opcode == IntToPtr && ty.is_pointer(), "`inttoptr`"),
            Kind::FPMATH => (cx.scalar_type(ty).is_float(), "floating-point results"),
            Kind::INVARIANT_GROUP => (matches!(opcode, Load | Store), "loads and stores"),
            Kind::NOALIAS_ADDRSPACE => (touches_memory || opcode == Call, "accesses to memory and calls"),
            Kind::MEMPROF | Kind::CALLSITE | Kind::CALLEE_TYPE | Kind::ALLOC_TOKEN => (opcode.is_call(), "calls"),
            Kind::MMRA => {
                let is_access = body.may_read_memory(cx, inst) || body.may_write_memory(cx, inst);
                (touches_memory || opcode == Fence || opcode.is_call() && is_access, "accesses to memory and fences")
            }
            Kind::CAPTURES => {
                let stores_pointer = body.operands(inst).first().is_some_and(|&value| self.type_of(value).is_pointer());
                (opcode == Store && stores_pointer, "stores of pointers")
            }
            _ => (true, ""),
        };
        ensure!(suits, "`!{}` is only for {bearers}", kind.name(cx).escape_ascii());
        self.check_once(kind, node)
    }

    pub(crate) fn check_once(&mut self, kind: Kind, node: NodeId) -> Check {
        if !self.memo.attachments.contains(&(kind, node)) {
            self.check_content(kind, node)?;
            self.memo.attachments.insert((kind, node));
        }
        Ok(())
    }

    /// The rules that hold whatever the node is attached to.
    fn check_content(&mut self, kind: Kind, node: NodeId) -> Check {
        let cx = self.cx;
        let (fields, is_tuple) = (cx[node].fields(), cx[node].kind == NodeKind::Tuple);
        let all_nodes = |test: &dyn Fn(&[Field]) -> bool| fields.iter().all(|&it| fields_of(cx, it).is_some_and(test));
        let (holds, expected) = match kind {
            Kind::ALIAS_SCOPE | Kind::NOALIAS => return self.check_scope_list(node),
            Kind::NOALIAS_ADDRSPACE => return ranges::check(cx, node, Type::I32, false),
            // These name loops, which hold their locations.
            Kind::PARALLEL_LOOP_ACCESS => return Ok(()),
            Kind::NONNULL | Kind::NOFREE => (fields.is_empty(), "nothing"),
            Kind::ALIGN => (
                only_number(cx, fields, Type::I64).and_then(Align::from_bytes).is_some(),
                "an `i64` power of two up to 2^32",
            ),
            Kind::DEREFERENCEABLE | Kind::DEREFERENCEABLE_OR_NULL => {
                (only_number(cx, fields, Type::I64).is_some(), "an `i64`")
            }
            Kind::FPMATH => {
                let accuracy = if let [Some(only)] = fields { cx.as_float(*only) } else { None };
                let is_positive = |it: lapidary_ir::ApFloat| it.to_f64() > 0.0 && it.to_f64().is_finite();
                (
                    accuracy.filter(|it| Type::float(it.format()) == Type::FLOAT).is_some_and(is_positive),
                    "a positive `float`",
                )
            }
            Kind::ACCESS_GROUP => {
                let is_group = |node: NodeId| cx[node].distinct && cx[node].fields().is_empty();
                let are_groups = fields.iter().all(|field| field.and_then(Metadata::as_node).is_some_and(is_group));
                (are_groups, "nothing, or a list of distinct empty nodes")
            }
            Kind::MEMPROF => {
                (!fields.is_empty() && all_nodes(&|it| profiles::is_allocation_context(cx, it)), "allocation contexts")
            }
            Kind::CALLSITE => (profiles::is_call_stack(cx, fields), "one or more integers"),
            Kind::CALLEE_TYPE => {
                let is_name = |name| cx.as_string(name).is_some_and(|name| name.ends_with(b".generalized"));
                (
                    all_nodes(&|it| matches!(*it, [at, name] if cx.as_number(at) == Some(0) && is_name(name))),
                    "generalized types",
                )
            }
            Kind::ALLOC_TOKEN => {
                (matches!(*fields, [name, flag] if is_string(&name) && is_integer(cx, flag)), "a string and an integer")
            }
            Kind::MMRA => {
                let is_tag = |fields: &[Field]| fields.len() == 2 && fields.iter().all(is_string);
                (is_tuple && (is_tag(fields) || all_nodes(&is_tag)), "a pair of strings, or a list of such pairs")
            }
            Kind::ANNOTATION => {
                let is_text =
                    |it: &Field| is_string(it) || fields_of(cx, *it).is_some_and(|parts| parts.iter().all(is_string));
                (
                    is_tuple && !fields.is_empty() && fields.iter().all(is_text),
                    "one or more strings or tuples of strings",
                )
            }
            Kind::CAPTURES => {
                let is_component = |&it: &Field| {
                    CaptureComponents::NAMES.iter().any(|known| cx.as_string(it) == Some(known.0.as_bytes()))
                };
                (!fields.is_empty() && fields.iter().all(is_component), "the names of what is captured")
            }
            _ => (true, ""),
        };
        ensure!(holds, "`!{}` must hold {expected}", kind.name(cx).escape_ascii());
        crate::debug_info::check_free_of_locations(cx, self.memo, node)
    }

    fn check_scope_list(&self, list: NodeId) -> Check {
        let cx = self.cx;
        // A scope or domain is `!{identity, parents..., description}`, where the description may be left out.
        let parents = |field: Field, count: usize| {
            let (identity, rest) = fields_of(cx, field)?.split_first()?;
            let (parents, description) = rest.split_at_checked(count)?;
            let is_sound = (*identity == field || is_string(identity)) && description.len() <= 1;
            (is_sound && description.iter().all(is_string)).then_some(parents)
        };
        for &scope in cx[list].fields() {
            let domain =
                parents(scope, 1).ok_or("an alias scope must hold itself or a name, a domain and perhaps a string")?;
            ensure!(
                parents(domain[0], 0).is_some(),
                "an alias domain must hold itself or a name, and perhaps a string"
            );
        }
        Ok(())
    }
}
