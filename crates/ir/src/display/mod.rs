//! How LLVM spells names, types, constants, attributes and instructions.
//!
//! A [`Printer`] appends to a byte buffer, and each of its methods returns it for chaining. What has no name gets its
//! number from a [`Numbering`] of the module, or from the body that the printer has [entered](Printer::enter).
//! Whole modules are printed by `lapidary-text`, on top of this.

mod attributes;
mod constants;
mod floats;
mod graphviz;
mod instructions;
mod numbering;
mod struct_order;
mod tokens;
mod types;
mod values;

pub use graphviz::graphviz_string;
pub use numbering::Numbering;

use crate::{BlockId, Body, Constant, Context, IdMap, InstId, ParamId, Type};

/// Spells parts of a module.
pub struct Printer<'a> {
    /// What has been printed so far.
    pub out: Vec<u8>,
    cx: &'a Context,
    numbering: &'a Numbering,
    body: Option<&'a Body>,
    /// One more than the number of each unnamed value of `body`; zero for the others.
    insts: IdMap<InstId, u32>,
    params: IdMap<ParamId, u32>,
    blocks: IdMap<BlockId, u32>,
}

impl<'a> Printer<'a> {
    /// A printer with an empty buffer, outside any function.
    pub fn new(cx: &'a Context, numbering: &'a Numbering) -> Self {
        let (insts, params, blocks) = Default::default();
        Self { out: Vec::new(), cx, numbering, body: None, insts, params, blocks }
    }

    /// The context that it prints from.
    pub fn cx(&self) -> &'a Context {
        self.cx
    }

    /// Numbers the unnamed values of `body`, so that its values and instructions can be printed.
    pub fn enter(&mut self, body: &'a Body) -> &mut Self {
        self.body = Some(body);
        self.insts.clear();
        self.params.clear();
        self.blocks.clear();
        let mut count = 0;
        let mut number = |name: &[u8]| {
            count += u32::from(name.is_empty());
            if name.is_empty() { count } else { 0 }
        };
        for &param in body.params() {
            self.params[param] = number(body.name(param));
        }
        if let Some(last) = body.inst_capacity().checked_sub(1) {
            self.insts[InstId::from_index(last)] = 0;
        }
        for block in body.blocks() {
            self.blocks[block] = number(body.name(block));
            for inst in body.insts(block).filter(|&inst| !body[inst].ty.is_void()) {
                self.insts[inst] = number(body.name(inst));
            }
        }
        self
    }

    /// Empties the buffer into a string. Bytes that are not UTF-8 are replaced.
    pub fn take_string(&mut self) -> String {
        String::from_utf8(std::mem::take(&mut self.out))
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }
}

/// The spelling of `ty`, for a message.
pub fn type_to_string(cx: &Context, ty: Type) -> String {
    Printer::new(cx, &Numbering::default()).ty(ty).take_string()
}

/// The spelling of `constant` after its type, for a message.
pub fn constant_to_string(cx: &Context, constant: Constant) -> String {
    Printer::new(cx, &Numbering::default()).typed_constant(constant).take_string()
}
