//! The shape that most function attributes share: no instruction does a certain thing.

use lapidary_ir::{AttrKind, Call, GlobalId, InstId};

use crate::{AbstractAttribute, Function, Position, Program, Query, Start};

/// The instructions of a function that may break an attribute, each with the callee that could clear it.
pub struct Suspects(Vec<(InstId, Option<GlobalId>)>);

impl Suspects {
    /// Starts an attribute that is written as `kind`, and that only the instructions that `is_suspect` can break.
    pub fn start<A: AbstractAttribute<Fact = bool>>(
        program: &Program<'_>,
        position: Position,
        kind: AttrKind,
        wrap: impl FnOnce(Self) -> A,
        is_suspect: impl Fn(&Function<'_>, InstId) -> bool,
    ) -> Start<A> {
        let function = program.function(position.owner());
        if function.has_attribute(kind) || !function.is_exact {
            return Start::Settled(function.has_attribute(kind));
        }
        let callee = |inst| {
            function
                .body
                .call(inst)
                .filter(|call| !has_opaque_bundle(program, call))
                .and_then(|call| program.exact_callee(&call))
        };
        let mut suspects: Vec<_> =
            function.insts().filter(|&it| is_suspect(function, it)).map(|it| (it, callee(it))).collect();
        // Those that only death can clear are the quickest way to a no.
        suspects.sort_by_key(|suspect| suspect.1.is_some());
        if suspects.is_empty() { Start::Settled(true) } else { Start::open(wrap(Self(suspects))) }
    }

    /// Whether each suspect is dead, or calls a function that `clears` accepts.
    pub fn are_cleared(
        &self,
        query: &mut Query<'_>,
        position: Position,
        mut clears: impl FnMut(&mut Query<'_>, Position) -> bool,
    ) -> bool {
        self.0.iter().all(|&(inst, callee)| {
            callee.is_some_and(|callee| clears(query, Position::Function(callee)))
                || query.is_dead(position.owner(), inst)
        })
    }
}

/// Whether a bundle makes `call` do more than its callee does.
pub(crate) fn has_opaque_bundle(program: &Program<'_>, call: &Call<'_>) -> bool {
    call.bundle_spans
        .iter()
        .any(|span| !matches!(program.cx.bytes(span.tag), b"funclet" | b"kcfi" | b"convergencectrl"))
}
