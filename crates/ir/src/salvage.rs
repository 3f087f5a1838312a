//! Keeping source variables visible when the instruction that computes them goes away.

use smallvec::{SmallVec, smallvec};

use crate::debug_info::dwarf::*;
use crate::{Body, Context, DebugRecord, InstId, IntPredicate, Node, NodeId, NodeKind, Opcode, RecordKind, Value};

/// Past these, a location costs more than it tells.
const MAX_EXPRESSION_LENGTH: usize = 128;
const MAX_VALUES: usize = 16;

#[derive(Clone, Copy)]
enum Step {
    Word(u64),
    /// Pushes a value other than the base.
    Read(Value),
}

/// An instruction as a DWARF computation on its first operand.
struct Recipe {
    base: Value,
    steps: SmallVec<[Step; 8]>,
}

impl Recipe {
    fn words(&mut self, words: &[u64]) {
        self.steps.extend(words.iter().map(|&word| Step::Word(word)));
    }

    fn offset(&mut self, offset: i64) {
        match offset {
            0 => {}
            1.. => self.words(&[DW_OP_plus_uconst, offset as u64]),
            _ => self.words(&[DW_OP_constu, offset.unsigned_abs(), DW_OP_minus]),
        }
    }

    fn reads_more(&self) -> bool {
        self.steps.iter().any(|step| matches!(step, Step::Read(_)))
    }

    fn of(cx: &Context, body: &Body, inst: InstId) -> Option<Self> {
        let (&base, rest) = body.operands(inst).split_first()?;
        let (from, to) = (body.type_of(cx, base), body[inst].ty);
        if from.is_vector() || to.is_vector() {
            return None;
        }
        let mut recipe = Self { base, steps: SmallVec::new() };
        match body[inst].opcode {
            Opcode::BitCast => {}
            opcode @ (Opcode::Trunc | Opcode::ZExt | Opcode::SExt | Opcode::PtrToInt | Opcode::IntToPtr) => {
                let (from, to) = (cx.size_in_bits(from)?, cx.size_in_bits(to)?);
                let encoding = if opcode == Opcode::SExt { DW_ATE_signed } else { DW_ATE_unsigned };
                if from != to {
                    recipe.words(&[DW_OP_LLVM_convert, from, encoding, DW_OP_LLVM_convert, to, encoding]);
                }
            }
            Opcode::Gep => {
                let offset = body.gep_offset(cx, inst)?;
                for (index, scale) in offset.scaled {
                    recipe.steps.push(Step::Read(index));
                    recipe.words(&[DW_OP_constu, scale as u64, DW_OP_mul, DW_OP_plus]);
                }
                recipe.offset(offset.constant);
            }
            _ if from.int_width().is_some_and(|width| width > 64) => return None,
            opcode => {
                let (operator, &right) = (operator(opcode, body[inst].int_predicate())?, rest.first()?);
                let is_signed = body[inst].int_predicate().is_some_and(IntPredicate::is_signed);
                match (opcode, cx.as_i64(right)) {
                    (Opcode::Add, Some(amount)) => recipe.offset(amount),
                    (Opcode::Sub, Some(amount)) => recipe.offset(amount.wrapping_neg()),
                    (_, Some(number)) => {
                        recipe.words(&[if is_signed { DW_OP_consts } else { DW_OP_constu }, number as u64, operator]);
                    }
                    (_, None) => recipe.steps.extend([Step::Read(right), Step::Word(operator)]),
                }
            }
        }
        Some(recipe)
    }

    /// The steps as words, with the values that they read added to `values`.
    fn emit(&self, values: &mut SmallVec<[Value; 2]>) -> Vec<u64> {
        let mut words = Vec::new();
        for &step in &self.steps {
            match step {
                Step::Word(word) => words.push(word),
                Step::Read(value) => {
                    words.extend([DW_OP_LLVM_arg, values.len() as u64]);
                    values.push(value);
                }
            }
        }
        words
    }
}

fn operator(opcode: Opcode, predicate: Option<IntPredicate>) -> Option<u64> {
    Some(match opcode {
        Opcode::Add => DW_OP_plus,
        Opcode::Sub => DW_OP_minus,
        Opcode::Mul => DW_OP_mul,
        Opcode::SDiv => DW_OP_div,
        Opcode::SRem => DW_OP_mod,
        Opcode::And => DW_OP_and,
        Opcode::Or => DW_OP_or,
        Opcode::Xor => DW_OP_xor,
        Opcode::Shl => DW_OP_shl,
        Opcode::LShr => DW_OP_shr,
        Opcode::AShr => DW_OP_shra,
        _ => match predicate?.signed() {
            IntPredicate::Eq => DW_OP_eq,
            IntPredicate::Ne => DW_OP_ne,
            IntPredicate::Sgt => DW_OP_gt,
            IntPredicate::Sge => DW_OP_ge,
            IntPredicate::Slt => DW_OP_lt,
            _ => DW_OP_le,
        },
    })
}

/// The operators of an expression, each with its operands.
fn operators(mut words: &[u64]) -> impl Iterator<Item = &[u64]> {
    std::iter::from_fn(move || {
        let length = (1 + operand_count(*words.first()?)).min(words.len());
        words.split_off(..length)
    })
}

/// `words` with `inserted` after each read of a value in `slots`, or at the start if it reads its value implicitly.
fn splice(words: &[u64], slots: &[u64], inserted: &[u64], as_stack_value: bool) -> Vec<u64> {
    let reads_by_number = operators(words).any(|op| op[0] == DW_OP_LLVM_arg);
    let mut result = if reads_by_number { Vec::new() } else { inserted.to_vec() };
    let mut needs_marker = as_stack_value && !inserted.is_empty();
    for op in operators(words) {
        if op[0] == DW_OP_LLVM_fragment && needs_marker {
            result.push(DW_OP_stack_value);
        }
        needs_marker &= op[0] != DW_OP_LLVM_fragment && op[0] != DW_OP_stack_value;
        result.extend(op);
        if op[0] == DW_OP_LLVM_arg && op.get(1).is_some_and(|slot| slots.contains(slot)) {
            result.extend(inserted);
        }
    }
    result.extend(needs_marker.then_some(DW_OP_stack_value));
    result
}

impl Context {
    /// The `DIExpression` of these operators and operands.
    pub fn expression(&self, words: &[u64]) -> NodeId {
        let fields: SmallVec<[_; 16]> = words.iter().map(|&word| Some(self.number(word))).collect();
        self.add_node(Node::new(NodeKind::Expression, &fields))
    }

    /// The operators and operands of a `DIExpression`.
    pub fn expression_words(&self, expression: NodeId) -> Vec<u64> {
        self[expression].fields().iter().map(|&field| self.as_number(field).unwrap_or(0)).collect()
    }
}

/// The words of an expression that more can be put in front of.
fn extensible_words(cx: &Context, expression: NodeId) -> Option<Vec<u64>> {
    let words = cx.expression_words(expression);
    let is_entry_value = operators(&words).any(|op| op[0] == DW_OP_LLVM_entry_value);
    (cx[expression].kind == NodeKind::Expression && !is_entry_value).then_some(words)
}

fn salvage_values(cx: &Context, record: &mut DebugRecord, gone: Value, recipe: &Recipe) -> Option<()> {
    let slots: SmallVec<[u64; 2]> = (0..).zip(&record.values).filter(|it| *it.1 == gone).map(|it| it.0).collect();
    if slots.is_empty() || (recipe.reads_more() && record.kind != RecordKind::Value) {
        return None;
    }
    let mut words = extensible_words(cx, record.expression?)?;
    if recipe.reads_more() && !operators(&words).any(|op| op[0] == DW_OP_LLVM_arg) {
        words.splice(..0, [DW_OP_LLVM_arg, 0]);
    }
    let mut values = record.values.iter().map(|&value| if value == gone { recipe.base } else { value }).collect();
    let words = splice(&words, &slots, &recipe.emit(&mut values), record.kind != RecordKind::Declare);
    if words.len() > MAX_EXPRESSION_LENGTH || values.len() > MAX_VALUES {
        return None;
    }
    record.is_list |= recipe.reads_more();
    (record.values, record.expression) = (values, Some(cx.expression(&words)));
    Some(())
}

fn salvage_address(cx: &Context, record: &mut DebugRecord, gone: Value, recipe: &Recipe) -> Option<()> {
    let assignment = record.assignment.as_mut().filter(|it| it.address == gone && !recipe.reads_more())?;
    let words = splice(&extensible_words(cx, assignment.expression)?, &[0], &recipe.emit(&mut smallvec![]), false);
    (words.len() <= MAX_EXPRESSION_LENGTH).then(|| {
        (assignment.address, assignment.expression) = (recipe.base, cx.expression(&words));
    })
}

impl Body {
    /// Rewrites the debug records that mention `inst` in terms of its operands, where DWARF can say the same.
    ///
    /// Call it before [`Body::erase`], which makes the remaining mentions poison.
    #[inline]
    pub fn salvage_debug_uses(&mut self, cx: &Context, inst: InstId) {
        if self.has_records() {
            self.salvage(cx, inst);
        }
    }

    fn salvage(&mut self, cx: &Context, inst: InstId) {
        let users = self.debug_users(inst);
        let Some(recipe) = users.first().and_then(|_| Recipe::of(cx, self, inst)) else { return };
        for record in users {
            self.edit_record(record, |record| {
                salvage_values(cx, record, inst.into(), &recipe);
                salvage_address(cx, record, inst.into(), &recipe);
            });
        }
    }
}
