//! Queries on small functions, whose values are found by name.

mod arithmetic;

use lapidary_alias::{AaEval, Alias, AliasAnalysis, Extent, Location, captures, underlying_objects};
use lapidary_ir::pass::ModulePass;
use lapidary_ir::{Body, CaptureComponents, CaptureInfo, InstId, LibraryFunction, ModRef, Module, Value};

/// A module, and the first function that it defines.
struct Sample(Module);

impl Sample {
    fn new(source: &str) -> Self {
        Self(lapidary_text::parse(source.as_bytes()).unwrap())
    }

    fn body(&self) -> &Body {
        self.0.bodies().next().unwrap()
    }

    fn value(&self, name: &str) -> Value {
        let body = self.body();
        let mut locals = body.params().iter().map(|&param| param.into()).chain(body.all_insts().map(Value::from));
        let local = locals.find(|&value| body.name(value) == name.as_bytes());
        local.unwrap_or_else(|| self.0.cx.find_global(name).unwrap().into())
    }

    fn inst(&self, name: &str) -> InstId {
        self.value(name).as_inst().unwrap()
    }

    fn analysis(&self) -> AliasAnalysis<'_> {
        AliasAnalysis::new(&self.0.cx, self.body())
    }

    fn word(&self, pointer: &str) -> Location {
        Location::new(self.value(pointer), Extent::Exactly(4))
    }

    fn alias(&self, a: &str, b: &str) -> Alias {
        let answer = self.analysis().alias(self.word(a), self.word(b));
        assert_eq!(self.analysis().alias(self.word(b), self.word(a)), answer.swapped());
        answer
    }

    fn alias_of_loads(&self, a: &str, b: &str) -> Alias {
        let [a, b] = [a, b].map(|load| Location::of(&self.0.cx, self.body(), self.inst(load)).unwrap());
        self.analysis().alias(a, b)
    }

    fn mod_ref(&self, call: &str, pointer: &str) -> ModRef {
        self.analysis().mod_ref(self.inst(call), self.word(pointer))
    }
}

#[test]
fn objects_are_told_apart_until_they_escape() {
    let sample = Sample::new(
        "@g = global i32 0
        @small = global i8 0, align 1
        define void @f(ptr %p, ptr %q, ptr noalias %own) {
          %kept = alloca i32
          %shown = alloca i32
          store ptr %shown, ptr %p
          %loaded = load ptr, ptr %q
          %either = select i1 undef, ptr %kept, ptr @g
          ret void
        }",
    );
    for (a, b) in [("kept", "shown"), ("kept", "loaded"), ("shown", "p"), ("own", "p"), ("own", "g"), ("small", "p")] {
        assert_eq!(sample.alias(a, b), Alias::No, "{a} {b}");
    }
    for (a, b) in [("p", "q"), ("p", "g"), ("shown", "loaded"), ("either", "kept")] {
        assert_eq!(sample.alias(a, b), Alias::May, "{a} {b}");
    }
    assert_eq!(sample.alias("either", "shown"), Alias::No);
    let objects = underlying_objects(&sample.0.cx, sample.body(), sample.value("either"));
    assert_eq!(objects[..], [sample.value("kept"), sample.value("g")]);
}

#[test]
fn a_phi_may_hold_a_value_of_an_earlier_iteration() {
    let sample = Sample::new(
        "define void @f(ptr noalias %p, ptr noalias %q) {
        entry:
          br label %loop
        loop:
          %i = phi i64 [ 0, %entry ], [ %j, %loop ]
          %previous = phi ptr [ %q, %entry ], [ %after, %loop ]
          %walker = phi ptr [ %q, %entry ], [ %stepped, %loop ]
          %here = getelementptr i32, ptr %p, i64 %i
          %after = getelementptr i32, ptr %here, i64 1
          %stepped = getelementptr i32, ptr %walker, i64 1
          %j = add i64 %i, 1
          br label %loop
        }",
    );
    assert_eq!(sample.alias("here", "after"), Alias::No);
    assert_eq!(sample.alias("here", "previous"), Alias::May);
    assert_eq!(sample.alias("here", "walker"), Alias::No);
    assert_eq!(sample.alias("q", "walker"), Alias::May);
}

#[test]
fn metadata_keeps_accesses_apart() {
    let sample = Sample::new(
        r#"define void @f(ptr %p, ptr %q) {
          %int = load i32, ptr %p, !tbaa !{!2, !2, i64 0}
          %float = load i32, ptr %q, !tbaa !{!3, !3, i64 0}
          %char = load i32, ptr %q, !tbaa !{!1, !1, i64 0}
          %first = load i32, ptr %p, !tbaa !{!4, !2, i64 0}
          %second = load i32, ptr %q, !tbaa !{!4, !2, i64 4}
          %inside = load i32, ptr %p, !alias.scope !{!6}
          %both = load i32, ptr %p, !alias.scope !{!6, !7}
          %outside = load i32, ptr %q, !noalias !{!6}
          ret void
        }
        !0 = !{!"root"}
        !1 = !{!"char", !0, i64 0}
        !2 = !{!"int", !1, i64 0}
        !3 = !{!"float", !1, i64 0}
        !4 = !{!"pair", !2, i64 0, !2, i64 4}
        !5 = !{!"domain"}
        !6 = !{!"one", !5}
        !7 = !{!"two", !5}"#,
    );
    for (a, b) in [("int", "float"), ("first", "second"), ("inside", "outside")] {
        assert_eq!(sample.alias_of_loads(a, b), Alias::No, "{a} {b}");
    }
    for (a, b) in [("int", "char"), ("int", "second"), ("first", "char"), ("both", "outside")] {
        assert_eq!(sample.alias_of_loads(a, b), Alias::May, "{a} {b}");
    }
}

const CALLS: &str = r#"
    @constant = constant i32 1
    define ptr @f(ptr %p, ptr %tested) {
      %local = alloca [2 x i32]
      %upper = getelementptr i8, ptr %local, i64 4
      %opaque = call i32 @opaque(ptr %p)
      %length = call i64 @strlen(ptr %local)
      %plain = call i64 @strlen(ptr %p) nobuiltin
      %filled = call ptr @memset(ptr %local, i32 0, i64 4)
      %block = call ptr @calloc(i64 3, i64 4)
      %new = call ptr @_Znwm(i64 8) builtin
      %direct = call ptr @_Znwm(i64 8)
      %misdeclared = call i64 @strcmp(ptr %p)
      %is_null = icmp eq ptr %tested, null
      ret ptr %filled
    }
    declare i32 @opaque(ptr)
    declare i64 @strlen(ptr)
    declare i64 @strcmp(ptr)
    declare ptr @memset(ptr, i32, i64)
    declare ptr @calloc(i64, i64)
    declare ptr @_Znwm(i64) nobuiltin"#;

#[test]
fn calls_touch_what_they_can_reach() {
    let sample = Sample::new(CALLS);
    assert_eq!(sample.mod_ref("opaque", "p"), ModRef::ReadWrite);
    assert_eq!(sample.mod_ref("opaque", "local"), ModRef::None);
    assert_eq!(sample.mod_ref("opaque", "constant"), ModRef::None);
    assert_eq!(sample.mod_ref("length", "upper"), ModRef::Read);
    assert_eq!(sample.mod_ref("plain", "p"), ModRef::ReadWrite);
    assert_eq!(sample.mod_ref("filled", "local"), ModRef::Write);
    assert_eq!(sample.mod_ref("filled", "upper"), ModRef::None);
}

#[test]
fn captures_tell_the_result_from_other_means() {
    let sample = Sample::new(CALLS);
    let of = |name| captures(&sample.0.cx, sample.body(), sample.value(name));
    assert_eq!(of("p"), CaptureInfo::ALL);
    assert_eq!(of("local"), CaptureInfo { other: CaptureComponents::NONE, result: CaptureComponents::ALL });
    assert_eq!(of("tested"), CaptureInfo::uniform(CaptureComponents::ADDRESS_IS_NULL));
}

#[test]
fn library_calls_need_their_prototype_and_permission() {
    let sample = Sample::new(CALLS);
    let known = |sample: &Sample, name| sample.body().library_function(&sample.0.cx, sample.inst(name));
    let size = |name| sample.body().allocation(&sample.0.cx, sample.inst(name))?.constant_size(&sample.0.cx);
    assert_eq!(known(&sample, "length"), Some(LibraryFunction::Strlen));
    assert_eq!([known(&sample, "plain"), known(&sample, "misdeclared")], [None, None]);
    assert_eq!([size("block"), size("new"), size("direct")], [Some(12), Some(8), None]);
    let forbidding = Sample::new(&CALLS.replace("%tested) {", r#"%tested) "no-builtin-strlen" {"#));
    assert_eq!([known(&forbidding, "length"), known(&forbidding, "filled")], [None, Some(LibraryFunction::Memset)]);
    assert_eq!(known(&Sample::new(&format!("target triple = \"nvptx64\"{CALLS}")), "length"), None);
}

#[test]
fn two_parameters_may_be_one_object() {
    let sample = Sample::new(
        "define void @f(ptr %a, ptr %b) {
          %fresh = call noalias ptr @make()
          %kept = call ptr @llvm.objc.retainAutoreleasedReturnValue(ptr %fresh)
          ret void
        }
        declare ptr @make()",
    );
    let may_be_same = |a, b| sample.analysis().may_be_same_object(sample.value(a), sample.value(b));
    assert!(may_be_same("a", "b") && may_be_same("fresh", "kept") && !may_be_same("a", "kept"));
}

#[test]
fn evaluation_lists_the_chosen_answers() {
    let mut sample = Sample::new(
        "define void @f(ptr %p) {
          %q = getelementptr i8, ptr %p, i64 4
          store i64 0, ptr %p
          store i32 0, ptr %p
          store i32 0, ptr %q
          ret void
        }",
    );
    let report = AaEval::default().listing("partial-aliases").unwrap().run_on(&mut sample.0);
    let text = String::from_utf8(report.text).unwrap();
    assert!(text.starts_with("Function: f: 3 pointers, 0 call sites\n  PartialAlias (off 4):\ti64* %p, i32* %q\n="));
    assert!(text.contains("  1 no alias responses (33.3%)\n"), "{text}");
}
