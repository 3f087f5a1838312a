//! Runs the functions that the generator writes, with poison and undefined behaviour as LangRef has them.

use std::collections::HashMap;

use lapidary_ir::{ApInt, BlockId, Body, Context, Flags, InstId, Opcode, Value};
use lapidary_value_facts::fold::{int_binary, int_compare};

/// An integer or an address; `None` is poison.
pub type Bits = Option<ApInt>;

/// The addresses of the only object.
pub const OBJECT: std::ops::Range<u64> = 0x10_0000..0x20_0000;

#[derive(Debug, PartialEq)]
pub enum End {
    Returned,
    Undefined,
    OutOfFuel,
}

pub struct Run {
    /// The operands of each call, store and return, and the address of each load.
    pub trace: Vec<Bits>,
    /// Each block that was entered.
    pub path: Vec<BlockId>,
    pub end: End,
}

struct Machine<'a> {
    cx: &'a Context,
    body: &'a Body,
    values: HashMap<Value, Bits>,
    trace: Vec<Bits>,
}

pub fn run(cx: &Context, body: &Body, args: &[Bits], max_blocks: usize) -> Run {
    let values = body.params().iter().map(|&param| param.into()).zip(args.iter().cloned()).collect();
    let mut machine = Machine { cx, body, values, trace: Vec::new() };
    let mut path = vec![body.entry()];
    let end = loop {
        match machine.block(&path) {
            Ok(_) if path.len() >= max_blocks => break End::OutOfFuel,
            Ok(next) => path.push(next),
            Err(end) => break end,
        }
    };
    Run { trace: machine.trace, path, end }
}

impl Machine<'_> {
    fn get(&self, value: Value) -> Bits {
        match value.as_constant() {
            Some(_) if self.cx.is_zero(value) => {
                Some(ApInt::zero(self.body.type_of(self.cx, value).int_width().unwrap_or(64)))
            }
            Some(_) => self.cx.as_int(value),
            None => self.values[&value].clone(),
        }
    }

    fn operand(&self, inst: InstId, index: usize) -> Bits {
        self.get(self.body.operand(inst, index))
    }

    fn block(&mut self, path: &[BlockId]) -> Result<BlockId, End> {
        let (body, block) = (self.body, path[path.len() - 1]);
        let entered = |phi: InstId| (phi.into(), self.get(body.incoming_from(phi, path[path.len() - 2]).unwrap()));
        let phis: Vec<(Value, Bits)> = body.phis(block).map(entered).collect();
        self.values.extend(phis);
        for inst in body.insts(block) {
            let target = |index| Ok(body.operand(inst, index).as_block().unwrap());
            match body[inst].opcode {
                Opcode::Phi => {}
                Opcode::Br => return target(0),
                Opcode::CondBr => {
                    return target(if self.operand(inst, 0).ok_or(End::Undefined)?.is_zero() { 2 } else { 1 });
                }
                Opcode::Switch => {
                    let value = self.operand(inst, 0).ok_or(End::Undefined)?;
                    return body
                        .cases(inst)
                        .find(|case| self.get(case.0).unwrap() == value)
                        .map_or(target(1), |case| Ok(case.1));
                }
                Opcode::Ret | Opcode::Call => {
                    self.trace.push(self.operand(inst, 0));
                    if body[inst].opcode == Opcode::Ret {
                        return Err(End::Returned);
                    }
                }
                Opcode::Store => {
                    self.operand(inst, 1)
                        .filter(|address| OBJECT.contains(&address.low_u64()))
                        .ok_or(End::Undefined)?;
                    self.trace.extend([self.operand(inst, 0), self.operand(inst, 1)]);
                }
                opcode if opcode.is_division() && self.operand(inst, 1).is_none_or(|it| it.is_zero()) => {
                    return Err(End::Undefined);
                }
                _ => _ = self.values.insert(inst.into(), self.compute(inst)),
            }
        }
        unreachable!("a block ends with a terminator")
    }

    fn compute(&self, inst: InstId) -> Bits {
        let (operation, width) = (*self.body[inst], self.body[inst].ty.int_width().unwrap_or(64));
        if operation.opcode == Opcode::Freeze {
            return self.operand(inst, 0).or(Some(ApInt::from_i64(width, -0x5a5a_1234_5677)));
        }
        let a = self.operand(inst, 0)?;
        match operation.opcode {
            Opcode::Select => self.operand(inst, if a.is_zero() { 2 } else { 1 }),
            Opcode::ICmp => {
                Some(ApInt::from_bool(int_compare(operation.int_predicate()?, &a, &self.operand(inst, 1)?)))
            }
            Opcode::ZExt if operation.flags.contains(Flags::NNEG) && a.is_negative() => None,
            Opcode::ZExt | Opcode::Trunc | Opcode::PtrToInt => Some(a.zext_or_trunc(width)),
            Opcode::SExt => Some(a.sext_or_trunc(width)),
            Opcode::Gep => {
                let size = ApInt::new(64, self.cx.alloc_size(operation.source_type()?)?);
                let (offset, overflows) = self.operand(inst, 1)?.sext_or_trunc(64).smul_overflow(&size);
                let is_inside = |address: &ApInt| (OBJECT.start..=OBJECT.end).contains(&address.low_u64());
                let is_in_bounds = offset.is_zero() || is_inside(&a) && is_inside(&a.add(&offset));
                (operation.flags.is_empty() || is_in_bounds && !overflows).then(|| a.add(&offset))
            }
            opcode => int_binary(opcode, operation.flags, &a, &self.operand(inst, 1)?),
        }
    }
}
