//! Writes a function from the idioms of ARC, shuffled into one another and spread over branches and loops.

use fastrand::Rng;

const DECLARATIONS: &str = "
declare ptr @llvm.objc.retain(ptr)
declare void @llvm.objc.release(ptr)
declare ptr @llvm.objc.autorelease(ptr)
declare ptr @llvm.objc.autoreleaseReturnValue(ptr)
declare ptr @llvm.objc.retainBlock(ptr)
declare ptr @llvm.objc.autoreleasePoolPush()
declare void @llvm.objc.autoreleasePoolPop(ptr)
declare void @use(ptr)
declare void @peek(ptr) nounwind willreturn memory(read)
declare void @clear(ptr)
declare ptr @make()
declare i1 @flip() nounwind willreturn memory(inaccessiblemem: readwrite)
";

/// The steps of one idiom. `id` keeps its names apart.
fn idiom(rng: &mut Rng, id: usize) -> Vec<String> {
    let object = ["%a", "%b", "%c"][rng.usize(..3)];
    let slot = ["%p", "%q"][rng.usize(..2)];
    let retain = |object: &str| format!("%r{id} = call ptr @llvm.objc.retain(ptr {object})");
    let release = |object: &str| format!("call void @llvm.objc.release(ptr {object})");
    let kept = if rng.bool() { format!("%r{id}") } else { object.to_owned() };
    let old = format!("%old{id}");
    let load = format!("{old} = load ptr, ptr {slot}");
    match rng.u8(..14) {
        0..4 => {
            let steps = [retain(object), load, format!("store ptr {kept}, ptr {slot}"), release(&old)];
            let orders = [[0, 1, 2, 3], [1, 0, 2, 3], [0, 1, 3, 2], [1, 3, 0, 2]];
            orders[rng.usize(..orders.len())].map(|step| steps[step].clone()).into()
        }
        4..7 => {
            let callee = ["autorelease", "autoreleaseReturnValue"][rng.usize(..2)];
            vec![retain(object), format!("%s{id} = call ptr @llvm.objc.{callee}(ptr {kept})")]
        }
        7 => vec![retain(object), format!("call void @use(ptr {kept})"), release(&kept)],
        8 => vec![
            format!("%pool{id} = call ptr @llvm.objc.autoreleasePoolPush()"),
            format!("call void @llvm.objc.autoreleasePoolPop(ptr %pool{id})"),
        ],
        9 => vec![format!("%new{id} = call ptr @make()"), retain(&format!("%new{id}"))],
        10 => vec![load, format!("call void @peek(ptr {old})")],
        11 => vec![format!("%copy{id} = call ptr @llvm.objc.retainBlock(ptr {object})")],
        _ => {
            let singles = [
                retain(object),
                release(object),
                format!("call void @use(ptr {object})"),
                format!("call void @peek(ptr {object})"),
                format!("call void @clear(ptr {slot})"),
                format!("store ptr null, ptr {slot}"),
                format!("%field{id} = load i8, ptr {object}"),
            ];
            vec![singles[rng.usize(..singles.len())].clone()]
        }
    }
}

/// A module with one function, of two slots and three objects. Any of those may be the same.
pub fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let mut idioms: Vec<_> = (0..rng.usize(1..5)).map(|id| idiom(&mut rng, id).into_iter()).collect();
    let mut text = String::from("define ptr @f(ptr %p, ptr %q, ptr %a, ptr %b, ptr %c) {\nbr label %b0\nb0:\n");
    let (mut block, mut current) = (0, 0);
    while !idioms.is_empty() {
        if current >= idioms.len() || rng.u8(..3) == 0 {
            current = rng.usize(..idioms.len());
        }
        let Some(step) = idioms[current].next() else {
            drop(idioms.remove(current));
            continue;
        };
        text += &format!("{step}\n");
        if rng.u8(..7) == 0 {
            let [again, next, side] =
                [format!("%b{}", rng.usize(..=block)), format!("%b{}", block + 1), format!("side{block}")];
            let other = [again, next.clone(), "%exit".into()][rng.usize(..3)].clone();
            text += &format!("%c{block} = call i1 @flip()\nbr i1 %c{block}, label %{side}, label {next}\n");
            block += 1;
            text += &format!("{side}:\nbr label {other}\nb{block}:\n");
        }
    }
    text + "br label %exit\nexit:\nret ptr %a\n}\n" + DECLARATIONS
}
