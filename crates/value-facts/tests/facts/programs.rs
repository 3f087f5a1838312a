//! Every query on random programs, against running them on all inputs.

use std::collections::HashMap;
use std::fmt::Write;

use lapidary_dominators::DominatorTree;
use lapidary_ir::{ApInt, Body, Constant, Context, Flags, InstId, IntPredicate, Opcode, Type, Value};
use lapidary_value_facts::{Conditions, Facts, KnownBits, Overflow, fold};

const OPERATIONS: &str = "add,add nuw,add nsw,sub,sub nuw,sub nsw,mul,mul nuw,mul nsw,and,and,or,or disjoint,xor,xor,shl,\
    shl nuw,shl nsw,lshr,lshr exact,ashr,ashr exact,udiv,udiv exact,sdiv,urem,srem";
const BINARY_INTRINSICS: &str = "umin,umax,smin,smax,uadd.sat,usub.sat,sadd.sat,ssub.sat,ucmp.i4,scmp.i4";

struct Generator {
    random: fastrand::Rng,
    text: String,
    count: usize,
}

impl Generator {
    fn pick(&mut self, choices: &'static str) -> &'static str {
        self.random.choice(choices.split(',').collect::<Vec<_>>()).unwrap()
    }

    fn variable(&mut self) -> String {
        format!("%v{}", self.random.usize(..self.count))
    }

    fn operand(&mut self) -> String {
        if self.random.u8(..3) == 0 { self.pick("0,1,1,-1,-1,2,3,4,5,7,-8,-4,-3").to_owned() } else { self.variable() }
    }

    fn test(&mut self, name: &str) {
        let (predicate, a, b) = (self.random.choice(IntPredicate::ALL).unwrap(), self.variable(), self.operand());
        let flag = self.pick(",,,samesign");
        writeln!(self.text, "{name} = icmp {flag} {} i4 {a}, {b}", predicate.name()).unwrap();
    }

    fn step(&mut self) {
        let (n, a, b) = (self.count, self.variable(), self.operand());
        let line = match self.random.u8(..14) {
            0 => format!("call i4 @llvm.{}.i4(i4 {a}, i4 {b})", self.pick(BINARY_INTRINSICS)),
            1 => format!("call i4 @llvm.{}.i4(i4 {a}, i1 {})", self.pick("abs,ctlz,cttz"), self.random.bool()),
            2 => format!("call i4 @llvm.{}.i4(i4 {a})", self.pick("ctpop,bitreverse")),
            3 => format!("call i4 @llvm.{}.i4(i4 {a}, i4 {b}, i4 {})", self.pick("fshl,fshr"), self.operand()),
            4 => {
                self.test(&format!("%t{n}"));
                format!("select i1 %t{n}, i4 {a}, i4 {b}")
            }
            5 => {
                let flag = self.pick(",nuw,nsw");
                writeln!(self.text, "%t{n} = trunc {flag} i4 {a} to i2").unwrap();
                format!("{} i2 %t{n} to i4", self.pick("zext,sext,zext nneg"))
            }
            6 => format!("{} i4 {b}, {a}", self.pick(OPERATIONS)),
            _ => format!("{} i4 {a}, {b}", self.pick(OPERATIONS)),
        };
        writeln!(self.text, "%v{n} = {line}").unwrap();
        self.count += 1;
    }
}

/// A guarded loop, whose values are all `i4`.
fn program(seed: u64) -> String {
    let text = "define void @f(i4 %v0, i4 %v1) {\nentry:\n".to_owned();
    let mut generator = Generator { random: fastrand::Rng::with_seed(seed), text, count: 2 };
    (0..2).for_each(|_| generator.step());
    generator.test("%guard");
    let (targets, start) =
        (generator.pick("%loop; label %exit,%exit; label %loop").replace(';', ","), generator.operand());
    writeln!(generator.text, "br i1 %guard, label {targets}\nloop:\n%v4 = phi i4 [{start}, %entry], [%next, %loop]")
        .unwrap();
    generator.count += 1;
    (0..3).for_each(|_| generator.step());
    let (operation, step) = (generator.pick(OPERATIONS), generator.operand());
    writeln!(generator.text, "%next = {operation} i4 %v4, {step}").unwrap();
    generator.test("%again");
    generator.text + "br i1 %again, label %loop, label %exit\nexit:\nret void\n}\n"
}

type State = HashMap<Value, Constant>;

/// The values each time that the loop's branch is reached, for a few turns on every input.
fn states(cx: &Context, body: &Body) -> Vec<State> {
    let mut states = Vec::new();
    for input in 0..256 {
        let mut state: State =
            body.params().iter().zip([input, input >> 4]).map(|(&p, n)| (p.into(), cx.int(Type::int(4), n))).collect();
        let (mut from, mut block) = (body.entry(), body.entry());
        'run: for _ in 0..4 {
            for inst in body.insts(block) {
                let read = |value: Value| value.as_constant().unwrap_or_else(|| state[&value]);
                let result = match body[inst].opcode {
                    Opcode::Ret => break 'run,
                    Opcode::Phi => read(body.incoming_from(inst, from).unwrap()),
                    Opcode::CondBr => {
                        let condition = read(body.operand(inst, 0));
                        if cx.is_poison(condition) {
                            break 'run;
                        }
                        states.extend((block != body.entry()).then(|| state.clone()));
                        (from, block) =
                            (block, body.destinations(inst).nth(usize::from(condition == Constant::FALSE)).unwrap());
                        break;
                    }
                    _ => fold::with_operands(
                        cx,
                        body,
                        inst,
                        &body.operands(inst).iter().map(|&v| read(v)).collect::<Vec<_>>(),
                    )
                    .unwrap(),
                };
                if body[inst].opcode.is_division() && cx.is_poison(result) {
                    break 'run;
                }
                state.insert(inst.into(), result);
            }
        }
    }
    states
}

fn check_value(facts: Facts, value: Value, results: &[Option<ApInt>]) -> Result<(), &'static str> {
    let all = |name, test: &dyn Fn(&ApInt) -> bool| results.iter().flatten().all(test).then_some(()).ok_or(name);
    let (bits, sign_bits, non_zero) = (facts.known_bits(value), facts.sign_bits(value), facts.is_non_zero(value));
    let (ranges, powers) =
        ([false, true].map(|it| facts.range(value, it)), [false, true].map(|it| facts.is_power_of_two(value, it)));
    all("known bits", &|x| !bits.both(KnownBits::of(x)).has_conflict())?;
    all("sign bits", &|x| x.sign_bits() >= sign_bits)?;
    all("non-zero", &|x| !non_zero || !x.is_zero())?;
    all("range", &|x| ranges.iter().all(|range| range.contains(x)))?;
    all("power of two", &|x| (!powers[0] || x.is_power_of_two()) && (!powers[1] || x.count_ones() <= 1))?;
    (!facts.is_never_poison(value) || !results.contains(&None)).then_some(()).ok_or("poison")
}

fn check_pair(facts: Facts, [a, b]: [Value; 2], [xs, ys]: [&[Option<ApInt>]; 2]) -> Result<(), &'static str> {
    let all = |name, test: &dyn Fn(&ApInt, &ApInt) -> bool| {
        xs.iter()
            .zip(ys)
            .all(|(x, y)| x.as_ref().zip(y.as_ref()).is_none_or(|(x, y)| test(x, y)))
            .then_some(())
            .ok_or(name)
    };
    if facts.implies_poison(a, b) && xs.iter().zip(ys).any(|(x, y)| x.is_none() && y.is_some()) {
        return Err("implied poison");
    }
    if facts.type_of(a) != facts.type_of(b) {
        return Ok(());
    }
    for &predicate in IntPredicate::ALL {
        if let Some(result) = facts.compare(predicate, a, b) {
            all("comparison", &|x, y| fold::int_compare(predicate, x, y) == result)?;
        }
    }
    for (opcode, signed) in [Opcode::Add, Opcode::Sub, Opcode::Mul].into_iter().flat_map(|op| [(op, false), (op, true)])
    {
        let (overflow, flag) = (facts.overflow(opcode, signed, a, b), if signed { Flags::NSW } else { Flags::NUW });
        if overflow != Overflow::Maybe {
            all("overflow", &|x, y| fold::int_binary(opcode, flag, x, y).is_some() == (overflow == Overflow::Never))?;
        }
    }
    for holds in [false, true].into_iter().filter(|_| facts.type_of(a) == Type::I1) {
        if let Some(result) = facts.implied(a, holds, b) {
            all("implication", &|x, y| x.is_one() != holds || y.is_one() == result)?;
        }
    }
    if facts.have_no_common_bits(a, b) { all("common bits", &|x, y| !x.intersects(y)) } else { Ok(()) }
}

#[test]
fn facts_hold_whenever_random_programs_run() {
    let count = std::env::var("LAPIDARY_TEST_PROGRAMS").map_or(100, |count| count.parse().unwrap());
    for seed in 0..count {
        let text = program(seed);
        let module = lapidary_text::parse(text.as_bytes()).unwrap();
        let (cx, body) = (&module.cx, module.body(module.cx.find_global("f").unwrap()).unwrap());
        let (dominators, conditions) = (DominatorTree::new(body), Conditions::new(cx, body));
        let point: InstId = body.terminator(body.blocks().nth(1).unwrap()).unwrap();
        let facts = Facts::new(cx, body).with_dominators(&dominators).with_conditions(&conditions).at(point);
        let states = states(cx, body);
        let defined = body.all_insts().filter(|&inst| !body[inst].ty.is_void()).map(Value::from);
        let values: Vec<(Value, Vec<_>)> = (body.params().iter().map(|&param| param.into()).chain(defined))
            .map(|value| (value, states.iter().map(|state| cx.as_int(state[&value])).collect()))
            .collect();
        let name = |value: Value| String::from_utf8_lossy(body.name(value));
        for (a, xs) in &values {
            assert_eq!(check_value(facts, *a, xs), Ok(()), "of %{} in\n{text}", name(*a));
            for (b, ys) in &values {
                assert_eq!(
                    check_pair(facts, [*a, *b], [xs, ys]),
                    Ok(()),
                    "of %{} and %{} in\n{text}",
                    name(*a),
                    name(*b)
                );
            }
        }
    }
}
