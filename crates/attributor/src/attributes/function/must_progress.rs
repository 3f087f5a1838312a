//! `mustprogress`

use lapidary_ir::AttrKind;

use super::WillReturn;
use crate::{AbstractAttribute, Function, Manifest, Position, Program, Query, Start};

/// The function does not run for ever without an effect: it ends, or all its callers do.
///
/// That its callers only make progress is not enough, since they may call what does not.
pub struct MustProgress;

impl AbstractAttribute for MustProgress {
    const NAME: &'static str = "mustprogress";
    type Fact = bool;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        function.itself_if_exact()
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        Start::Open(Self, program.function(position.owner()).has_attribute(AttrKind::MustProgress))
    }

    fn update(&self, query: &mut Query<'_>, position: Position) -> bool {
        query.get::<WillReturn>(position)
            || query.all_call_sites(position.owner(), |query, site| {
                site.callback.is_none() && query.get::<WillReturn>(Position::Function(site.caller))
            })
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, _: &bool) {
        manifest.add_attribute(position, AttrKind::MustProgress);
    }
}
