//! Type inference by unification.

use super::syntax::Outcome;
use crate::Op;

/// A type that is being inferred.
pub(super) type TypeVariable = usize;

/// What is known of a set of variables that stand for one type.
#[derive(Clone, Copy, Default)]
pub(super) struct Class {
    pub bits: Option<u8>,
    /// Arithmetic is done on it, so it is no pointer or float.
    pub integer: bool,
    pub compared: bool,
}

#[derive(Clone, Default)]
pub(super) struct Types {
    parents: Vec<TypeVariable>,
    classes: Vec<Class>,
}

impl Types {
    pub fn fresh(&mut self) -> TypeVariable {
        self.parents.push(self.parents.len());
        self.classes.push(Class::default());
        self.parents.len() - 1
    }

    pub fn fixed(&mut self, bits: u8) -> TypeVariable {
        let variable = self.fresh();
        self.classes[variable] = Class { bits: Some(bits), integer: true, compared: false };
        variable
    }

    pub fn find(&self, mut variable: TypeVariable) -> TypeVariable {
        while self.parents[variable] != variable {
            variable = self.parents[variable];
        }
        variable
    }

    pub fn class(&self, variable: TypeVariable) -> Class {
        self.classes[self.find(variable)]
    }

    pub fn require_integer(&mut self, variable: TypeVariable) {
        let root = self.find(variable);
        self.classes[root].integer = true;
    }

    pub fn unify(&mut self, a: TypeVariable, b: TypeVariable) -> Outcome<()> {
        let (a, b) = (self.find(a), self.find(b));
        let (x, y) = (self.classes[a], self.classes[b]);
        if let (Some(x), Some(y)) = (x.bits, y.bits)
            && x != y
        {
            return Err(format!("a value is both i{x} and i{y}"));
        }
        self.parents[b] = a;
        self.classes[a] =
            Class { bits: x.bits.or(y.bits), integer: x.integer || y.integer, compared: x.compared || y.compared };
        Ok(())
    }

    /// Constrains the operands of `op`, and returns the type of its result.
    pub fn apply(&mut self, op: Op, operands: &[TypeVariable]) -> Outcome<TypeVariable> {
        let alike = if op == Op::Select { &operands[1..] } else { operands };
        for &other in &alike[1..] {
            self.unify(alike[0], other)?;
        }
        match op {
            Op::Select => {
                let boolean = self.fixed(1);
                self.unify(operands[0], boolean)?;
                Ok(alike[0])
            }
            Op::Freeze => Ok(alike[0]),
            Op::ICmp => {
                let root = self.find(alike[0]);
                self.classes[root].compared = true;
                Ok(self.fixed(1))
            }
            _ => {
                let result = if op.is_cast() || matches!(op, Op::UCmp | Op::SCmp) { self.fresh() } else { alike[0] };
                self.require_integer(alike[0]);
                self.require_integer(result);
                Ok(result)
            }
        }
    }
}
