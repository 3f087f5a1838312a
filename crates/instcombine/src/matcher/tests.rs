//! Runs each rule's compiled matcher on instances of its pattern, and holds the result against the constant folder.
//!
//! The inputs of an instance are frozen constants: opaque to patterns, but known to the analyses. Narrow rules get all
//! their inputs, others a seeded sample. A rule that never fires fails.

use std::path::Path;

use lapidary_dominators::DominatorTree;
use lapidary_ir::{ApInt, Constant, Detail, Opcode, Operation, Type, Value};
use lapidary_rules::table::{Expr, ExprId, Kind, Variant};
use lapidary_rules::{Flags, Op, Predicate, Rule, RuleSet, Shape};
use lapidary_value_facts::fold;

use super::evaluate::expr;
use super::vocabulary::{intrinsic_of, ir_flags, ir_predicate, opcode_of};
use super::{Match, Subject};
use crate::combiner::{Combiner, Mode, Worklist};

/// Rules whose inputs have at most so many bits in all get every input.
const EXHAUSTIVE_BITS: u32 = 6;
/// The widths to try, and how many instances of them, until a rule fires.
const ROUNDS: [(&[u32], usize); 4] = [(&[2, 3], 32), (&[1, 3, 4], 300), (&[4, 8, 16, 32], 1_000), (&[3, 4, 5], 4_000)];

struct Instance<'r> {
    rule: &'r Rule,
    widths: &'r [u32],
    random: &'r mut fastrand::Rng,
    /// The bits of the inputs still to be made, if they are enumerated.
    enumerated: Option<u64>,
    /// Whether every value is a vector of two equal lanes.
    is_vector: bool,
    last: u64,
    values: Vec<Option<Value>>,
}

impl Instance<'_> {
    /// Conditions relate constants to each other and to the ends of their ranges, so those come up often.
    fn number(&mut self, width: u32) -> ApInt {
        let (last, top, shift) = (self.last, 1 << (width - 1), self.random.u32(..width));
        let likely =
            [1 << shift, !0 << shift, (1 << shift) - 1, top, top - 1, (width - 1).into(), width.into(), shift.into()];
        let related = [last, !last, last.wrapping_neg(), last.wrapping_add(1), last.wrapping_sub(1)];
        self.last = match (&mut self.enumerated, self.random.u8(..3)) {
            (Some(bits), _) => std::mem::replace(bits, *bits >> width),
            (_, 0) => likely[self.random.usize(..likely.len())],
            (_, 1) => related[self.random.usize(..related.len())],
            _ => self.random.u64(..),
        };
        ApInt::new(width, self.last)
    }

    fn ty(&self, c: &Combiner, width: u32) -> Type {
        if self.is_vector { c.cx.vector_type(Type::int(width), 2) } else { Type::int(width) }
    }

    fn input(&mut self, c: &mut Combiner, width: u32) -> Value {
        let (number, ty) = (self.number(width), self.ty(c, width));
        let opaque = |c: &mut Combiner, number| {
            let constant = c.constant(ty, number);
            c.build(|b| b.insert(Operation::new(Opcode::Freeze, ty), &[constant])).into()
        };
        let asks_for_shapes = ["invert", "negat", "constant(", "pow2"].iter().any(|word| self.rule.text.contains(word));
        match if asks_for_shapes { self.random.u8(..5) } else { 0 } {
            0 => opaque(c, number),
            1 => c.constant(ty, number),
            2 if let Some(log) = number.exact_log2() => {
                let amount = opaque(c, ApInt::new(width, log.into()));
                c.binary(Opcode::Shl, c.int(ty, 1), amount)
            }
            3 => {
                let complement = opaque(c, number.not());
                c.not(complement)
            }
            _ => {
                let negation = opaque(c, number.neg());
                c.neg(negation)
            }
        }
    }

    fn node(&mut self, c: &mut Combiner, node: usize) -> Value {
        let (width, ty) = (self.widths[node], self.ty(c, self.widths[node]));
        let value = match &self.rule.nodes[node].shape {
            Shape::Any => self.input(c, width),
            Shape::Same(first) => self.values[usize::from(*first)].expect("nodes are in preorder"),
            Shape::Constant => c.constant(ty, self.number(width)),
            Shape::Literal(number) => c.int(ty, (*number).into()),
            Shape::Instruction { op, operands, flags, predicates, .. } => {
                let mut args: Vec<Value> = operands.iter().map(|&operand| self.node(c, operand.into())).collect();
                let flags = Flags(flags.0 | op.flags().0 & self.random.u8(..) & self.random.u8(..));
                if let Some(intrinsic) = intrinsic_of(*op) {
                    args.extend((op.flags().0 != 0).then_some(Constant::bool(flags.0 != 0).value()));
                    c.call_intrinsic(intrinsic, &[ty, c.type_of(args[0])][..intrinsic.overload_count()], &args)
                } else {
                    let mut operation =
                        Operation::new(opcode_of(*op).expect("matchable"), ty).with_flags(ir_flags(flags));
                    if *op == Op::ICmp {
                        let admitted: Vec<_> =
                            Predicate::NAMED.iter().filter(|it| predicates & it.0.bit() != 0).collect();
                        operation.detail = Detail::ICmp(ir_predicate(admitted[self.random.usize(..admitted.len())].0));
                    }
                    c.build(|b| b.insert(operation, &args)).into()
                }
            }
        };
        self.values[node] = Some(value);
        value
    }
}

/// Makes the equations of `condition` that have a constant of the pattern on their left hold.
fn solve(c: &mut Combiner, rule: &Rule, values: &mut [Value], condition: ExprId, random: &mut fastrand::Rng) {
    match expr(condition) {
        Expr(Kind::Fold(Op::Select), _, parts) if condition != 0 => {
            let is_either = expr(parts[1]).0 == Kind::Literal(1);
            let chosen = if is_either { &parts[2 * random.usize(..2)..][..1] } else { &parts[..2] };
            chosen.iter().for_each(|&part| solve(c, rule, values, part, random));
        }
        Expr(Kind::Fold(Op::ICmp), _, [left, right, predicate])
            if let Kind::MatchedConstant(node) = expr(left).0
                && expr(predicate).0 == Kind::Literal(Predicate::EQ.0.into()) =>
        {
            let mut subject = Subject::new(&c[values[0].as_inst().unwrap()], values[0]);
            subject.values[..values.len()].copy_from_slice(values);
            let variant = Variant { rule: 0, swapped: 0, slots: std::array::from_fn(|node| node as u8) };
            let solution =
                Match { subject: &subject, variant, action: &super::tables::RULES[0], lanes: 1 }.operand(c, right);
            values[usize::from(node)] = solution;
            for (user, _, operands) in rule.instructions() {
                let index = operands.iter().position(|&operand| operand == node);
                index.into_iter().for_each(|index| c.set_operand(values[user].as_inst().unwrap(), index, solution));
            }
        }
        _ => {}
    }
}

fn evaluate(c: &Combiner, value: Value) -> Constant {
    let Some(inst) = value.as_inst() else { return value.as_constant().expect("instances have no parameters") };
    let operands: Vec<Constant> = c.operands(inst).iter().map(|&operand| evaluate(c, operand)).collect();
    fold::with_operands(c.cx, c, inst, &operands).unwrap_or_else(|| c.cx.zero(c[inst].ty))
}

/// Tries instances of rule `index` with types of `choices`, and returns whether it fired on any.
fn fires(index: usize, rule: &Rule, (choices, samples): (&[u32], usize), random: &mut fastrand::Rng) -> bool {
    let typings = rule.typings(choices);
    let Some(narrowest) = typings.first() else { return false };
    let is_input = |shape: &Shape| matches!(shape, Shape::Any | Shape::Constant);
    let bits: u32 = rule.nodes.iter().zip(narrowest).filter(|pair| is_input(&pair.0.shape)).map(|pair| pair.1).sum();
    let is_first_round = samples == ROUNDS[0].1;
    let exhaustive = is_first_round && bits <= EXHAUSTIVE_BITS;

    let source = b"target datalayout = \"n8:16:32:64\"\ndefine void @f() { ret void }";
    let mut module = lapidary_text::parse(source).unwrap();
    let (cx, body) = module.edit(module.cx.find_global("f").unwrap()).unwrap();
    let (dominators, mut worklist) = (DominatorTree::new(body), Worklist::default());
    let end = body.all_insts().next().unwrap();
    let c = &mut Combiner::new(cx, body, &dominators, &mut worklist, Mode::Combine).unwrap();
    let mut fired = false;
    for case in 0..if exhaustive { 1 << bits } else { samples } {
        let widths = if exhaustive { narrowest } else { &typings[random.usize(..typings.len())] };
        let (enumerated, values) = (exhaustive.then_some(case as u64), vec![None; widths.len()]);
        c.visit(end);
        let mut instance =
            Instance { rule, widths, random, enumerated, is_vector: !exhaustive && case % 4 == 3, last: 0, values };
        let root = instance.node(c, 0);
        let mut values: Vec<Value> = instance.values.into_iter().flatten().collect();
        if !exhaustive {
            solve(c, rule, &mut values, rule.action.condition, random);
        }
        let inst = root.as_inst().unwrap();
        c.visit(inst);
        let is_this_rule =
            |variant| usize::from(Variant::from_bytes(super::VARIANTS[usize::from(variant)]).rule) == index;
        let Some((_, result)) = super::rewrite(c, inst, is_this_rule) else { continue };
        let (before, after) = (evaluate(c, root), evaluate(c, result));
        assert_eq!(c.type_of(root), c.type_of(result), "{}: {}", rule.place, rule.text);
        assert!(
            before == after || cx.is_poison(before),
            "{}: {} gives {after:?} for {before:?}",
            rule.place,
            rule.text
        );
        fired = true;
        if !is_first_round {
            break;
        }
    }
    fired
}

#[test]
fn every_rule_fires_and_agrees_with_the_constant_folder() {
    let set = RuleSet::from_directory(&Path::new(env!("CARGO_MANIFEST_DIR")).join("rules")).unwrap();
    let silent = lapidary_ir::parallel::map(set.rules().iter().enumerate().collect::<Vec<_>>(), |(index, rule)| {
        let mut random = fastrand::Rng::with_seed(index as u64);
        let fired = ROUNDS.into_iter().any(|round| fires(index, rule, round, &mut random));
        (!fired).then(|| format!("{}: {}\n", rule.place, rule.text))
    });
    let silent: String = silent.into_iter().flatten().collect();
    assert!(silent.is_empty(), "these rules never fired:\n{silent}");
}
