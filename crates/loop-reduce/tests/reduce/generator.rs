//! Random loop nests full of induction variables that wrap, are poison, and are used in every way.

use std::fmt::Write;

use fastrand::Rng;
use lapidary_ir::ApInt;

use crate::interpreter::{Bits, OBJECT};

const TYPES: [&str; 4] = ["i8", "i32", "i64", "ptr"];
const TRIPLES: [&str; 4] = ["x86_64-unknown-linux-gnu", "x86_64-apple-macosx", "aarch64-unknown-linux-gnu", "riscv64"];
const PREDICATES: [&str; 14] =
    ["ne", "ne", "ne", "ne", "eq", "ult", "ult", "slt", "slt", "ule", "sle", "ugt", "sgt", "sge"];

/// Two arguments of each of the types.
pub fn arguments(rng: &mut Rng) -> Vec<Bits> {
    let mut argument = |width: u32| match rng.u8(..24) {
        0 => None,
        _ if width == 0 => Some(ApInt::new(64, OBJECT.start.midpoint(OBJECT.end) + 8 * rng.u64(..8))),
        1 => Some(ApInt::signed_max(width).add_i64(rng.i64(-6..6))),
        2 => Some(ApInt::one_bit(width, rng.u32(..width)).add_i64(rng.i64(..6).rem_euclid(6))),
        3..6 => Some(ApInt::from_i64(width, rng.i64(-9..0))),
        _ => Some(ApInt::from_i64(width, rng.i64(0..14))),
    };
    [8, 8, 32, 32, 64, 64, 0, 0].map(&mut argument).into()
}

struct Generator<'a> {
    rng: &'a mut Rng,
    text: String,
    /// The values in scope, with their types.
    values: Vec<(String, &'static str)>,
    block: String,
    count: usize,
    /// How often a promise is made that may be broken, in 16.
    daring: u8,
}

pub fn module(rng: &mut Rng) -> String {
    let values: Vec<_> = TYPES.iter().flat_map(|&ty| [(format!("%a.{ty}"), ty), (format!("%b.{ty}"), ty)]).collect();
    let params: Vec<_> = values.iter().map(|(name, ty)| format!("{ty} {name}")).collect();
    let mut text = format!("target triple = \"{}\"\n", TRIPLES[rng.usize(..TRIPLES.len())]);
    TYPES.iter().for_each(|ty| writeln!(text, "declare void @see.{ty}({ty})").unwrap());
    writeln!(text, "define i64 @f({}) {{\nentry:", params.join(", ")).unwrap();
    let daring = [0, 4, 14][rng.usize(..3)];
    let mut generator = Generator { rng, text, values, block: "entry".into(), count: 0, daring };
    generator.statements(2, false);
    generator.nest(2);
    generator.statements(3, true);
    let result = generator.pick("i64");
    format!("{}  ret i64 {result}\nskip:\n  ret i64 0\n}}\n", generator.text)
}

impl Generator<'_> {
    fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.rng.usize(..items.len())]
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.count += 1;
        format!("{stem}{}", self.count)
    }

    fn line(&mut self, line: String) {
        writeln!(self.text, "  {line}").unwrap();
    }

    fn label(&mut self, block: &str) {
        writeln!(self.text, "{block}:").unwrap();
        self.block = block.into();
    }

    fn define(&mut self, ty: &'static str, operation: String) -> String {
        let name = self.fresh("%v");
        self.line(format!("{name} = {operation}"));
        self.values.push((name.clone(), ty));
        name
    }

    /// One of the first `scope` values, most likely a recent one.
    fn pick_from(&mut self, ty: &str, scope: usize) -> String {
        let names: Vec<_> = self.values[..scope].iter().filter(|value| value.1 == ty).collect();
        names[self.rng.usize(..names.len()).max(self.rng.usize(..names.len()))].0.clone()
    }

    fn pick(&mut self, ty: &str) -> String {
        self.pick_from(ty, self.values.len())
    }

    fn operand(&mut self, ty: &str, scope: usize) -> String {
        match self.rng.u8(..8) {
            _ if ty == "ptr" => self.pick_from(ty, scope),
            0..3 => self.pick_from(ty, scope),
            3 => (self.choose(&[1i64, -1, 3]) << (ty[1..].parse::<u32>().unwrap() - self.rng.u32(3..6))).to_string(),
            _ => self.choose(&[0, 1, 1, 2, 3, 4, 8, 12, 24, -1, -2]).to_string(),
        }
    }

    fn flags(&mut self, choices: &[&'static str]) -> &'static str {
        if self.rng.u8(..16) < self.daring { self.choose(choices) } else { "" }
    }

    fn sum(&mut self, ty: &str, value: &str, amount: &str) -> String {
        if ty == "ptr" {
            let (flags, element) = (self.flags(&["inbounds"]), self.choose(&["i8", "i32", "i64", "[5 x i32]"]));
            return format!("getelementptr {flags} {element}, ptr {value}, i64 {amount}");
        }
        let opcode = self.choose(&["add", "add", "add", "add", "sub"]);
        format!("{opcode} {} {ty} {value}, {amount}", self.flags(&["nsw", "nsw", "nuw", "nuw nsw"]))
    }

    fn statements(&mut self, most: usize, may_call: bool) {
        (0..self.rng.usize(..=most)).for_each(|_| self.statement(may_call));
    }

    fn statement(&mut self, may_call: bool) {
        let (ty, scope) = (self.choose(&["i8", "i32", "i32", "i64", "i64", "i64"]), self.values.len());
        let (value, other) = (self.pick(ty), self.operand(ty, scope));
        let (ty, operation) = match self.rng.u8(..14) {
            0 | 1 => (ty, self.sum(ty, &value, &other)),
            2 | 3 => (ty, format!("mul {} {ty} {value}, {other}", self.flags(&["nsw", "nuw"]))),
            4 => (ty, format!("shl {} {ty} {value}, {}", self.flags(&["nsw", "nuw"]), self.rng.u8(1..4))),
            5 => (
                ty,
                format!(
                    "{} {ty} {value}, {}",
                    self.choose(&["or disjoint", "or", "and", "xor", "lshr"]),
                    self.choose(&[1, 3, 7, -1])
                ),
            ),
            6 | 7 if ty != "i64" => {
                ("i64", format!("{} {ty} {value} to i64", self.choose(&["zext", "zext nneg", "sext", "sext"])))
            }
            6 => ("i32", format!("trunc i64 {value} to i32")),
            7 => ("i64", format!("ptrtoint ptr {} to i64", self.pick("ptr"))),
            8 => ("i1", self.compare(ty, &value, scope)),
            _ => {
                let (base, flags, element) =
                    (self.pick("ptr"), self.flags(&["inbounds"]), self.choose(&["i8", "i64", "[3 x i32]"]));
                ("ptr", format!("getelementptr {flags} {element}, ptr {base}, {ty} {value}"))
            }
        };
        let mut value = self.define(ty, operation);
        let ty = if ty == "i1" {
            value = self.define("i8", format!("zext i1 {value} to i8"));
            "i8"
        } else {
            ty
        };
        match self.rng.u8(..6) {
            0 | 1 if ty == "ptr" => self.line(format!("store i8 0, ptr {value}")),
            2 | 3 if may_call => self.line(format!("call void @see.{ty}({ty} {value})")),
            2 => self.line(format!("store {ty} {value}, ptr %a.ptr")),
            _ => {}
        }
    }

    /// Accesses that lie one variable distance apart, as unrolling leaves them.
    fn unrolled(&mut self, counter: &str, scope: usize) {
        let stride = self.pick_from("i64", scope);
        for offset in 0..self.choose(&[3, 4, 12]) {
            let index = self.define("i64", format!("add i64 {counter}, {offset}"));
            let index = self.define("i64", format!("mul i64 {index}, {stride}"));
            let address = self.define("ptr", format!("getelementptr i32, ptr %b.ptr, i64 {index}"));
            self.line(format!("store i8 1, ptr {address}"));
        }
    }

    fn compare(&mut self, ty: &str, value: &str, scope: usize) -> String {
        let (predicate, other) = (self.choose(&PREDICATES), self.operand(ty, scope));
        if self.rng.u8(..8) == 0 {
            format!("icmp {predicate} {ty} {other}, {value}")
        } else {
            format!("icmp {predicate} {ty} {value}, {other}")
        }
    }

    fn branch(&mut self, (value, ty): &(String, &'static str), scope: usize, then: &str, other: &str) {
        let compare = self.compare(ty, value, scope);
        let condition = self.define("i1", compare);
        self.line(format!("br i1 {condition}, label %{then}, label %{other}"));
    }

    /// Statements that run in some iterations, and a phi that may merge equal values.
    fn diamond(&mut self, counter: &(String, &'static str), may_call: bool) {
        let (side, join, from, (value, ty)) = (self.fresh("side"), self.fresh("join"), self.block.clone(), counter);
        let [first, second] = [(); 2].map(|()| self.sum(ty, value, "1"));
        let (first, scope) = (self.define(ty, first), self.values.len());
        self.branch(counter, scope, &side, &join);
        self.label(&side);
        let second = self.define(ty, second);
        self.statements(4, may_call);
        self.line(format!("br label %{join}"));
        self.label(&join);
        self.values.truncate(scope);
        self.define(ty, format!("phi {ty} [{first}, %{from}], [{second}, %{side}]"));
    }

    fn nest(&mut self, depth: usize) {
        let [guarded, header, exit, stayed] = ["guarded", "header", "exit", "stayed"].map(|stem| self.fresh(stem));
        let (scope, may_call, latch) = (self.values.len(), self.rng.bool(), self.fresh("latch"));
        if self.rng.u8(..3) == 0 {
            let value = self.values[self.rng.usize(..6)].clone();
            self.branch(&value, scope, &guarded, "skip");
            self.label(&guarded);
        }
        let entry = self.block.clone();
        self.line(format!("br label %{header}"));
        self.label(&header);
        let second_latch = (self.rng.u8(..6) == 0).then(|| self.fresh("again"));
        let back = |value: &str| {
            let entries = [&latch].into_iter().chain(&second_latch).map(|from| format!("[{value}, %{from}]"));
            entries.collect::<Vec<_>>().join(", ")
        };
        let mut counters = Vec::new();
        for _ in 0..self.rng.usize(1..4) {
            let (ty, next) = (self.choose(&["i8", "i32", "i64", "i64", "ptr"]), self.fresh("%next"));
            let start = if ty != "ptr" && self.rng.bool() { "0".into() } else { self.operand(ty, scope) };
            let phi = self.define(ty, format!("phi {ty} [{start}, %{entry}], {}", back(&next)));
            let step =
                if self.rng.bool() { "1".into() } else { self.operand(if ty == "ptr" { "i64" } else { ty }, scope) };
            counters.push((format!("{next} = {}", self.sum(ty, &phi, &step)), (next, ty), (phi, ty)));
        }
        if self.rng.u8(..4) == 0 {
            let (leader, ty) = &counters[0].2;
            let start = if *ty != "ptr" && self.rng.bool() { "-1".into() } else { self.operand(ty, scope) };
            self.define(ty, format!("phi {ty} [{start}, %{entry}], {}", back(leader)));
        }
        let early = self.rng.usize(..=counters.len()).min(self.rng.usize(..=counters.len()));
        self.statements(5, may_call);
        for (line, next, _) in &counters[..early] {
            self.line(line.clone());
            self.values.push(next.clone());
        }
        if counters[0].2.1 == "i64" && self.rng.u8(..4) == 0 {
            self.unrolled(&counters[0].2.0, scope);
        }
        let (seen_by_exit, mut leaving) = (self.values.len(), Vec::new());
        if self.rng.u8(..3) == 0 {
            let (value, ty) = counters[self.rng.usize(..counters.len())].2.clone();
            leaving.push(format!("[{}, %{header}]", self.pick("i64")));
            if ty != "ptr" && self.rng.u8(..3) == 0 {
                self.line(format!(
                    "switch {ty} {value}, label %{stayed} [{ty} 5, label %{exit} {ty} 8, label %{exit}]"
                ));
                leaving.push(leaving[0].clone());
            } else {
                self.branch(&(value, ty), scope, &stayed, &exit);
            }
            self.label(&stayed);
        }
        if self.rng.bool() {
            self.diamond(&counters[0].2, may_call);
        }
        if depth > 1 && self.rng.u8(..3) == 0 {
            self.nest(depth - 1);
        }
        self.line(format!("br label %{latch}"));
        self.label(&latch);
        self.statements(4, may_call);
        for (line, next, _) in &counters[early..] {
            self.line(line.clone());
            self.values.push(next.clone());
        }
        let (_, next, phi) = &counters[self.rng.usize(..counters.len())];
        let tested = self.choose(&[next, next, phi]);
        if let Some(again) = &second_latch {
            self.branch(phi, scope, &header, again);
            self.label(again);
        }
        self.branch(tested, scope, &header, &exit);
        let from = self.block.clone();
        let last = self.pick("i64");
        self.label(&exit);
        if !leaving.is_empty() {
            self.values.truncate(seen_by_exit);
        }
        leaving.push(format!("[{last}, %{from}]"));
        self.define("i64", format!("phi i64 {}", leaving.join(", ")));
    }
}
