//! Asks, of each load, which stores run before it on every path and whether they may write what it reads.

use lapidary::alias::{Alias, AliasAnalysis, Location};
use lapidary::dominators::DominatorTree;
use lapidary::ir::Opcode;
use lapidary::text::instruction_to_string;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let module = lapidary::read(
        b"define i32 @f(ptr %pair, ptr noalias %other, i1 %c) {
            %second = getelementptr i32, ptr %pair, i64 1
            store i32 1, ptr %pair
            store i32 2, ptr %second
            store i32 3, ptr %other
            br i1 %c, label %sometimes, label %always
          sometimes:
            store i32 4, ptr %second
            br label %always
          always:
            %value = load i32, ptr %second
            ret i32 %value
          }",
    )?;
    lapidary::verifier::verify(&module)?;

    for body in module.bodies() {
        let (dominators, aliases) = (DominatorTree::new(body), AliasAnalysis::new(&module.cx, body));
        let accesses = |opcode| {
            let insts = body.all_insts().filter(move |&inst| body[inst].opcode == opcode);
            insts.filter_map(|inst| Some((inst, Location::of(&module.cx, body, inst)?)))
        };
        let text = |inst| instruction_to_string(&module, body.function(), inst);
        for (load, read) in accesses(Opcode::Load) {
            println!("{}", text(load).trim());
            for (store, written) in accesses(Opcode::Store) {
                let when = if dominators.value_dominates(body, store, load) { "always" } else { "not always" };
                let overlap: Alias = aliases.alias(written, read);
                println!("  is {when} after `{}`; alias: {overlap:?}", text(store).trim());
            }
        }
    }
    Ok(())
}
