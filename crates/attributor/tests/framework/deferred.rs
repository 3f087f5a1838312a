//! Deferred edits leave a valid module, whatever is asked for.

use lapidary_attributor::{AbstractAttribute, Attributor, Doomed, Function, Manifest, Position, Program, Start};
use lapidary_ir::{AttrKind, Value};

use crate::run;

/// Does to each function, block and instruction what its name asks, twice over.
struct ByName;

impl AbstractAttribute for ByName {
    const NAME: &'static str = "by-name";
    type Fact = bool;

    fn seeds(function: &Function<'_>) -> Vec<Position> {
        let values = function.blocks.iter().map(|&block| Value::from(block)).chain(function.insts().map(Value::from));
        values.map(|value| function.position_of(value)).chain([Position::Function(function.id)]).collect()
    }

    fn initialize(_: &Program<'_>, _: Position) -> Start<Self> {
        Start::Settled(true)
    }

    fn manifest(manifest: &mut Manifest<'_>, position: Position, _: &bool) {
        let function = manifest.program.function(position.owner());
        let (id, body) = (function.id, function.body);
        for _ in 0..2 {
            let Position::Value(_, value) = position else {
                if function.cx.name_of(id).starts_with(b"delete") {
                    manifest.delete_after_manifest(Doomed::Function(id));
                }
                continue;
            };
            match (body.name(value).split(|&byte| byte == b'.').next(), value.as_inst(), value.as_block()) {
                (Some(b"delete"), Some(inst), _) => manifest.delete_after_manifest(Doomed::Instruction(id, inst)),
                (Some(b"delete"), _, Some(block)) => manifest.delete_after_manifest(Doomed::Block(id, block)),
                (Some(b"cut"), Some(inst), _) => manifest.unreachable_after_manifest(id, inst),
                (Some(b"skip"), Some(inst), _) => manifest.replace_after_manifest(id, value, body.operand(inst, 0)),
                (Some(b"mark"), Some(inst), _) => {
                    manifest.add_attribute(Position::Call(id, inst), AttrKind::Cold);
                    manifest.add_attribute(Position::CallResult(id, inst), AttrKind::NoUndef);
                    manifest.add_attribute(Position::Argument(id, inst, 0), AttrKind::ZExt);
                }
                _ => {}
            }
        }
    }
}

fn pass() -> Attributor {
    Attributor::light().with::<ByName>().allow(&["by-name"]).unwrap()
}

#[test]
fn nested_deletions_leave_poison() {
    let (text, report) = run(
        &pass(),
        "@address = global ptr blockaddress(@delete_all, %delete.block)
        @pointer = global ptr @delete_all
        define i32 @delete_all() {
          br label %delete.block
        delete.block:
          %delete.inst = add i32 1, 2
          ret i32 %delete.inst
        }
        define i32 @caller() {
          %delete.value = add i32 1, 2
          %kept = call i32 @delete_all()
          ret i32 %delete.value
        }",
    );
    for expected in
        ["ptr inttoptr (i32 1 to ptr)", "@pointer = global ptr poison", "call i32 poison()", "ret i32 poison"]
    {
        assert!(text.contains(expected), "{expected}\n{text}");
    }
    assert_eq!((report.counter("NumFnDeleted"), report.counter("NumInstructionsDeleted")), (1, 1));
}

#[test]
fn a_function_that_an_alias_names_stays() {
    let (text, _) = run(&pass(), "@other = alias void (), ptr @delete_me\ndefine void @delete_me() { ret void }");
    assert!(text.contains("define void @delete_me"));
}

#[test]
fn phis_follow_deleted_blocks() {
    let (text, report) = run(
        &pass(),
        "define i32 @f(i32 %x) {
        entry:
          switch i32 %x, label %join [ i32 1, label %delete.first  i32 2, label %other ]
        delete.first:
          %one = add i32 %x, 1
          br label %behind
        behind:
          br label %join
        other:
          %cut = add i32 %x, 2
          br label %join
        join:
          %r = phi i32 [ 0, %entry ], [ %one, %behind ], [ %cut, %other ]
          ret i32 %r
        }",
    );
    assert!(text.contains("phi i32 [ 0, %entry ]\n") && !text.contains("behind"), "{text}");
    assert_eq!((text.matches("unreachable").count(), report.counter("NumBlocksDeleted")), (2, 1));
}

#[test]
fn pads_stay_while_something_unwinds_to_them() {
    let (text, _) = run(
        &pass(),
        "declare i32 @g()
        define i32 @f() personality ptr @g {
          %delete.call = invoke i32 @g() to label %next unwind label %first_pad
        next:
          %kept = invoke i32 @g() to label %end unwind label %delete.pad
        first_pad:
          %a = landingpad i32 cleanup
          br label %end
        delete.pad:
          %delete.b = landingpad i32 cleanup
          br label %end
        end:
          ret i32 0
        }",
    );
    assert_eq!((text.matches("invoke").count(), text.matches("landingpad").count()), (1, 1), "{text}");
}

#[test]
fn replacements_chain() {
    let (text, _) = run(
        &pass(),
        "define i32 @f(i32 %x) {
          %skip.a = add i32 %x, 0
          %skip.b = add i32 %skip.a, 0
          %skip.c = add i32 %skip.b, 0
          ret i32 %skip.c
        }",
    );
    assert!(text.contains("ret i32 %x"), "{text}");
}

#[test]
fn calls_take_attributes_at_each_position() {
    let (text, _) = run(&pass(), "declare i8 @g(i8)\ndefine void @f() { %mark = call i8 @g(i8 1)\nret void }");
    assert!(text.contains("call noundef i8 @g(i8 zeroext 1) #0") && text.contains("#0 = { cold }"), "{text}");
}
