//! Modules that are extreme in one way.

/// A family of modules.
pub(super) struct Shape {
    pub name: &'static str,
    /// The larger of the two sizes that are timed.
    pub size: usize,
    /// The text, in which `{n}` is the size. A part between `«` and `»` is repeated that often, with `{i}` counting
    /// from 1 and `{h}` from 0.
    template: &'static str,
}

impl Shape {
    pub(super) fn text(&self, size: usize) -> String {
        let template = self.template.replace("{n}", &size.to_string());
        let mut text = String::from("target triple = \"x86_64-unknown-linux-gnu\"\n");
        for (number, part) in template.split(['«', '»']).enumerate() {
            if number % 2 == 0 {
                text += part;
            } else {
                text.extend(
                    (1..=size).map(|i| part.replace("{i}", &i.to_string()).replace("{h}", &(i - 1).to_string())),
                );
            }
        }
        text
    }
}

const fn shape(name: &'static str, size: usize, template: &'static str) -> Shape {
    Shape { name, size, template }
}

#[rustfmt::skip]
pub(super) const ALL: &[Shape] = &[
    shape("long-block", 500_000, "define i32 @f(i32 %v0, i32 %y) {\n\
        «%w{i} = mul i32 %v{h}, %y\n%v{i} = xor i32 %w{i}, {i}\n»ret i32 %v{n}\n}\n"),
    shape("folding-chain", 1_000_000, "define i32 @f(i32 %v0) {\n«%v{i} = add i32 %v{h}, 1\n»ret i32 %v{n}\n}\n"),
    shape("dead-chain", 1_000_000, "define void @f(i32 %v0) {\n«%v{i} = mul i32 %v{h}, %v{h}\n»ret void\n}\n"),
    shape("many-uses", 500_000, "declare void @use(i32)\ndefine void @f(i32 %y) {\n%x = mul i32 %y, %y\n\
        «%v{i} = add i32 %x, {i}\ncall void @use(i32 %v{i})\n»ret void\n}\n"),
    shape("memory", 200_000, "declare void @use(i32)\ndefine void @f(i32 %x) {\n%a = alloca [{n} x i32]\n\
        «%p{i} = getelementptr i32, ptr %a, i64 {h}\nstore i32 %x, ptr %p{i}\n»\
        «%v{i} = load i32, ptr %p{i}\ncall void @use(i32 %v{i})\n»ret void\n}\n"),
    shape("allocas", 100_000, "declare void @use(ptr)\ndefine void @f(i32 %x) {\n«%a{i} = alloca i32\n»\
        «store i32 %x, ptr %a{i}\ncall void @use(ptr %a{i})\n»ret void\n}\n"),
    shape("block-chain", 100_000, "define i32 @f(i32 %x, ptr %p) {\nbr label %b0\n\
        «b{h}:\nstore volatile i32 %x, ptr %p\n%c{i} = icmp eq i32 %x, {i}\nbr i1 %c{i}, label %exit, label %b{i}\n»\
        b{n}:\nret i32 0\nexit:\nret i32 1\n}\n"),
    shape("diamonds", 50_000, "define i32 @f(i32 %v0, i32 %y) {\nbr label %b0\nb0:\n\
        «%c{i} = icmp ult i32 %v{h}, %y\nbr i1 %c{i}, label %s{i}, label %b{i}\ns{i}:\n%w{i} = mul i32 %v{h}, %y\n\
        br label %b{i}\nb{i}:\n%v{i} = phi i32 [ %v{h}, %b{h} ], [ %w{i}, %s{i} ]\n»ret i32 %v{n}\n}\n"),
    shape("switch-and-phi", 50_000, "define i32 @f(i32 %x) {\nentry:\nswitch i32 %x, label %exit [\n\
        «i32 {i}, label %b{i}\n»]\n«b{i}:\n%v{i} = mul i32 %x, {i}\nbr label %exit\n»\
        exit:\n%r = phi i32 [ 0, %entry ]«, [ %v{i}, %b{i} ]»\nret i32 %r\n}\n"),
    shape("dead-cases", 50_000, "define internal i32 @f(i32 %x) {\nentry:\nswitch i32 %x, label %exit [\n\
        «i32 {i}, label %b{i}\n»]\n«b{i}:\nbr label %exit\n»exit:\n%r = phi i32 [ 0, %entry ]«, [ {i}, %b{i} ]»\n\
        ret i32 %r\n}\ndefine i32 @g() {\n%r = call i32 @f(i32 7)\nret i32 %r\n}\n"),
    shape("loop-nest", 5_000, "define void @f(ptr %p, i64 %n) {\nh0:\n\
        «br label %h{i}\nh{i}:\n%i{i} = phi i64 [ 0, %h{h} ], [ %j{i}, %l{i} ]\n%a{i} = getelementptr i64, ptr %p, i64 %i{i}\n\
        store i64 %i{i}, ptr %a{i}\n»br label %l{n}\n«l{i}:\n%j{i} = add i64 %i{i}, 1\n%c{i} = icmp ult i64 %j{i}, %n\n\
        br i1 %c{i}, label %h{i}, label %l{h}\n»l0:\nret void\n}\n"),
    shape("many-loops", 20_000, "define void @f(ptr %p, i64 %n) {\nh0:\n«br label %l{i}\nl{i}:\n\
        %i{i} = phi i64 [ 0, %h{h} ], [ %j{i}, %l{i} ]\n%m{i} = mul i64 %i{i}, 3\n\
        %a{i} = getelementptr i64, ptr %p, i64 %m{i}\nstore i64 %n, ptr %a{i}\n%j{i} = add i64 %i{i}, 1\n\
        %c{i} = icmp ne i64 %j{i}, %n\nbr i1 %c{i}, label %l{i}, label %h{i}\nh{i}:\n»ret void\n}\n"),
    shape("call-chain", 100_000, "define internal i32 @f0(ptr %p, i32 %dead) {\n%v = load i32, ptr %p\nret i32 %v\n}\n\
        «define internal i32 @f{i}(ptr %p, i32 %x) {\n%v = call i32 @f{h}(ptr %p, i32 %x)\nret i32 %v\n}\n»\
        define i32 @top(ptr %p) {\n%v = call i32 @f{n}(ptr %p, i32 1)\nret i32 %v\n}\n"),
    shape("call-cycle", 100_000, "define i32 @f0(ptr %p, i32 %x) {\n%c = icmp eq ptr %p, null\n\
        br i1 %c, label %a, label %b\na:\nret i32 %x\nb:\n%v = call i32 @f{n}(ptr %p, i32 1)\nret i32 %v\n}\n\
        «define internal i32 @f{i}(ptr %p, i32 %x) {\n%v = call i32 @f{h}(ptr %p, i32 %x)\nret i32 %v\n}\n»"),
    shape("many-callers", 100_000, "define internal i32 @f(i32 %x, i32 %dead) {\nret i32 %x\n}\n\
        «define i32 @g{i}(i32 %y) {\n%v = call i32 @f(i32 {i}, i32 %y)\nret i32 %v\n}\n»"),
    shape("metadata-chain", 1_000_000, "!named = !{!0}\n«!{h} = !{!{i}}\n»!{n} = !{}\n"),
    shape("retains", 100_000, "declare ptr @llvm.objc.retain(ptr)\ndeclare void @llvm.objc.release(ptr)\n\
        define void @f(ptr %x, ptr %slot) {\n«%r{i} = call ptr @llvm.objc.retain(ptr %x)\n%o{i} = load ptr, ptr %slot\n\
        store ptr %x, ptr %slot\ncall void @llvm.objc.release(ptr %o{i})\n»ret void\n}\n"),
    shape("one-gigabyte", 2_200_000, "«define i64 @function{i}(ptr %base, i64 %index, i64 %limit) {\nentry:\n\
        %inside = icmp ult i64 %index, %limit\nbr i1 %inside, label %fetch, label %done\nfetch:\n\
        %address = getelementptr inbounds i64, ptr %base, i64 %index\n%element = load i64, ptr %address, align 8\n\
        %scaled = mul i64 %element, 8\n%biased = add nsw i64 %scaled, {i}\nbr label %done\ndone:\n\
        %result = phi i64 [ 0, %entry ], [ %biased, %fetch ]\nret i64 %result\n}\n»"),
];
