//! Internal functions that nothing alive refers to.

use lapidary_callsite::ReferenceKind;

use crate::{AbstractAttribute, Doomed, Function, Manifest, Position, Program, Query, Stage, Start};

/// The function never runs, and its address is never seen.
pub struct DeadFunction;

impl AbstractAttribute for DeadFunction {
    const NAME: &'static str = "liveness";
    // The last stage finds those whose last call the others deleted.
    const STAGES: &'static [Stage] = &[Stage::Simplify, Stage::Restructure];
    type Fact = bool;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        vec![Position::Function(function.id)]
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        let (cx, function) = (program.cx, &program.cx[position.owner()]);
        let names_comdat = function.comdat.is_some_and(|comdat| Some(cx[comdat].name) == function.name());
        if function.linkage.is_local() && function.as_function().is_some() && !names_comdat {
            Start::open(Self)
        } else {
            Start::nothing()
        }
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> bool {
        query.program.index.references_to(position.owner()).iter().all(|reference| {
            // A constant is listed only at its first use.
            let is_listed_once = matches!(reference.kind, ReferenceKind::Constant | ReferenceKind::BlockAddress);
            let operand = reference.operand().filter(|_| !is_listed_once);
            query.is_function_dead(reference.holder)
                || operand.is_some_and(|it| query.is_dead(reference.holder, it.user))
        })
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, _: &bool) {
        manifest.delete_after_manifest(Doomed::Function(position.owner()));
    }
}
