//! Constant expressions that LLVM 22 no longer has. As in LLVM, each use becomes instructions.

use lapidary_ir::{BlockId, Opcode, Operation, Position, Type, Value};
use rustc_hash::FxHashMap;

use super::FunctionReader;
use crate::error::{OrFault, Result};
use crate::reader::constants::Form;
use crate::reader::values::is_obsolete;

/// About what an instruction takes for each of its operands.
const OPERAND_SIZE: u64 = 128;

#[derive(Default)]
pub(super) struct Expansions {
    /// The blocks that compute values for phis, with the edge that each will stand on.
    edge_blocks: Vec<(BlockId, BlockId, BlockId)>,
    by_edge: FxHashMap<(BlockId, BlockId), BlockId>,
    /// What was computed on each such block, since a phi must get one value from it however often it is listed.
    computed: FxHashMap<(BlockId, u32), Value>,
}

impl FunctionReader<'_> {
    /// The value that a phi of the current block takes from `from`.
    #[inline]
    pub(super) fn incoming_value(&mut self, id: u32, ty: Type, from: BlockId) -> Result<Value> {
        if !self.scope().get(id.into()).is_some_and(|(value, _)| is_obsolete(value)) {
            return self.value(id, ty);
        }
        let to = self.current_block()?;
        let block = *self.expansions.by_edge.entry((from, to)).or_insert_with(|| {
            let block = self.body.create_block();
            self.body.place_block(block, Some(to));
            self.body.set_name(block, "phi.constexpr");
            self.expansions.edge_blocks.push((from, block, to));
            block
        });
        if let Some(&value) = self.expansions.computed.get(&(block, id)) {
            return Ok(value);
        }
        let value = self.expand(id.into(), block)?;
        self.expansions.computed.insert((block, id), value);
        Ok(value)
    }

    pub(super) fn connect_edge_blocks(&mut self) {
        let body = &mut self.body;
        let mut ends: Vec<BlockId> = Vec::new();
        for &(from, block, to) in &self.expansions.edge_blocks {
            body.insert(Position::End(block), Operation::new(Opcode::Br, Type::VOID), &[to.into()]);
            ends.extend([from, to]);
        }
        ends.sort_unstable();
        ends.dedup();
        let between = |edge| self.expansions.by_edge.get(&edge).copied();
        for block in ends {
            let mut reached = rustc_hash::FxHashSet::default();
            for inst in body.phis(block).chain(body.terminator(block)).collect::<Vec<_>>() {
                let is_phi = body[inst].opcode == Opcode::Phi;
                // Several edges from one block become one edge from the new block.
                let mut repeated = rustc_hash::FxHashSet::default();
                for index in 0..body.operands(inst).len() {
                    let Some(other) = body.operand(inst, index).as_block() else { continue };
                    let Some(new) = between(if is_phi { (other, block) } else { (block, other) }) else { continue };
                    body.set_operand(inst, index, new);
                    if is_phi && !reached.insert((inst, new)) {
                        repeated.insert(index / 2);
                    }
                }
                if !repeated.is_empty() {
                    body.retain_operands(inst, |index| !repeated.contains(&(index / 2)));
                }
            }
        }
    }

    /// Computes the obsolete constant `id` at the end of `block`.
    #[cold]
    pub(super) fn expand(&mut self, id: u64, block: BlockId) -> Result<Value> {
        self.expand_once(id, block, &mut FxHashMap::default())
    }

    /// The depth is within [`NESTING`](crate::limits::NESTING).
    fn expand_once(&mut self, id: u64, block: BlockId, done: &mut FxHashMap<u64, Value>) -> Result<Value> {
        let Some(recipe) = self.scope().obsolete(id) else { return self.scope().constant(id).map(Value::from) };
        if let Some(&value) = done.get(&id) {
            return Ok(value);
        }
        self.shared.tables.spend(recipe.operands.len() as u64 * OPERAND_SIZE)?;
        let (cx, recipe) = (self.cx, recipe.clone());
        let operands = recipe.operands.iter().map(|&operand| self.expand_once(operand, block, done));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        let mut append = |operation, operands: &[Value], name: &str| {
            let inst = self.body.insert(Position::End(block), operation, operands);
            self.body.set_name(inst, name);
            Value::from(inst)
        };
        let value = match recipe.form {
            Form::Expr(operation, _) => Some(append(operation, &operands, "constexpr")),
            Form::Aggregate => {
                let opcode = if recipe.ty.is_vector() { Opcode::InsertElement } else { Opcode::InsertValue };
                Some(operands.iter().zip(0..).fold(cx.poison(recipe.ty).into(), |whole, (&element, index)| {
                    let operands = [whole, element, cx.int(Type::I32, index).into()];
                    append(Operation::new(opcode, recipe.ty), &operands, "constexpr.ins")
                }))
            }
            _ => None,
        };
        let value = value.or_fault("expected a constant")?;
        done.insert(id, value);
        Ok(value)
    }
}
