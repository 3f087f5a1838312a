//! An abstract attribute from outside the crate: an internal function is `cold` if all that call it are.

use lapidary_attributor::{AbstractAttribute, Attributor, Function, Manifest, Position, Program, Query, Start};
use lapidary_ir::AttrKind;
use lapidary_ir::pass::ModulePass;

struct Cold;

impl AbstractAttribute for Cold {
    const NAME: &'static str = "cold";
    type Fact = bool;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        vec![Position::Function(function.id)]
    }

    fn initialize(program: &Program<'_>, position: Position) -> Start<Self> {
        let known = program.function(position.owner()).has_attribute(AttrKind::Cold);
        Start::Open(Cold, known)
    }

    /// Functions that call each other are taken to be cold until a warm caller turns up.
    fn update(&self, query: &mut Query<'_>, position: Position) -> bool {
        query.all_call_sites(position.owner(), |query, site| query.get::<Cold>(Position::Function(site.caller)))
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, _: &bool) {
        manifest.add_attribute(position, AttrKind::Cold);
    }
}

const PROGRAM: &str = "
define internal void @print_frames(i32 %depth) {
  %done = icmp eq i32 %depth, 0
  br i1 %done, label %end, label %more
more:
  %next = sub i32 %depth, 1
  call void @print_frames(i32 %next)
  br label %end
end:
  ret void
}

define void @crash(i32 %depth) cold {
  call void @print_frames(i32 %depth)
  ret void
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = lapidary_text::parse(PROGRAM.as_bytes())?;
    let report = Attributor::light().with::<Cold>().allow(&["cold"])?.run_on(&mut module);
    assert_eq!(report.counter("NumIRFunction_cold"), 1);
    print!("{}", lapidary_text::to_string(&module));
    Ok(())
}
