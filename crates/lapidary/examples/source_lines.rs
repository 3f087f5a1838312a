//! Walks debug info: prints the source line of each call, and the variables of each function.

use std::collections::BTreeSet;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: source_lines FILE")?;
    let module = lapidary::read(&std::fs::read(path)?)?;
    let cx = &module.cx;

    for body in module.bodies() {
        let records = body.all_insts().flat_map(|inst| body.records_before(inst));
        let names = records.filter_map(|record| cx.as_string(cx[body[record].variable].get("name")));
        let variables: BTreeSet<_> = names.map(String::from_utf8_lossy).collect();
        println!("{} has {variables:?}", cx.name_of(body.function()).escape_ascii());

        for call in body.all_insts().filter_map(|inst| body.call(inst)) {
            let place = body.location(call.inst).and_then(|location| cx.source_location(location));
            if let (Some(callee), Some(place)) = (call.function(cx), place) {
                let (file, callee) = (place.file.escape_ascii(), cx.name_of(callee).escape_ascii());
                println!("  {file}:{}:{} calls {callee}", place.line, place.column);
            }
        }
    }
    Ok(())
}
