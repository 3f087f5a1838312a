//! A module: the shared [`Context`], and a [`Body`] for each defined function.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::{Body, Constant, Context, Function, Global, GlobalId, GlobalKind, Metadata, NameTaken, Type, parallel};

/// A translation unit.
#[derive(Default)]
pub struct Module {
    /// Everything but the function bodies.
    pub cx: Context,
    bodies: Vec<Option<Box<Body>>>,
}

impl Module {
    /// An empty module.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an external function of the function type `ty`, with an empty body to build in.
    pub fn define_function(&mut self, name: impl AsRef<[u8]>, ty: Type) -> Result<GlobalId, NameTaken> {
        let function = self.cx.add_global(name, Global::new(ty, GlobalKind::Function(Function::default())))?;
        self.set_body(Body::new(&self.cx, function));
        Ok(function)
    }

    /// The body of `function`, if it is defined.
    #[inline]
    pub fn body(&self, function: GlobalId) -> Option<&Body> {
        self.bodies.get(function.index())?.as_deref()
    }

    /// The body of `function` to edit, with the context that edits need.
    #[inline]
    pub fn edit(&mut self, function: GlobalId) -> Option<(&Context, &mut Body)> {
        Some((&self.cx, self.bodies.get_mut(function.index())?.as_deref_mut()?))
    }

    /// All bodies, in order.
    pub fn bodies(&self) -> impl DoubleEndedIterator<Item = &Body> {
        self.cx.globals().filter_map(|global| self.body(global))
    }

    /// All bodies to edit at once, in order, apart from the context.
    pub fn split(&mut self) -> (&mut Context, Vec<&mut Body>) {
        let mut by_id: Vec<_> = self.bodies.iter_mut().map(Option::as_deref_mut).collect();
        let bodies = self.cx.globals().filter_map(|global| by_id.get_mut(global.index())?.take()).collect();
        (&mut self.cx, bodies)
    }

    /// Makes `body` the definition of its function.
    pub fn set_body(&mut self, body: impl Into<Box<Body>>) {
        let body = body.into();
        let function = body.function();
        self.cx[function].has_body = true;
        if self.bodies.len() <= function.index() {
            self.bodies.resize_with(self.cx.global_capacity(), || None);
        }
        self.bodies[function.index()] = Some(body);
    }

    /// Turns `function` into a declaration, and returns the body that it had.
    pub fn take_body(&mut self, function: GlobalId) -> Option<Box<Body>> {
        self.cx[function].has_body = false;
        self.bodies.get_mut(function.index())?.take()
    }

    /// Erases a global that nothing refers to. The verifier reports a reference that is left.
    pub fn erase_unused_global(&mut self, global: GlobalId) {
        self.take_body(global);
        self.cx.retire_global(global);
    }

    /// Erases `globals`. References that are left become poison, or null in metadata. One walk of the module.
    pub fn erase_globals(&mut self, globals: &[GlobalId]) {
        for &global in globals {
            self.erase_unused_global(global);
        }
        let poison = |&global: &GlobalId| (global, self.cx.poison(self.cx[global].pointer_type()));
        self.replace_globals(&globals.iter().map(poison).collect::<Vec<_>>());
    }

    /// Replaces every reference to each global with its constant, in one walk of the module.
    pub fn replace_globals(&mut self, replacements: &[(GlobalId, Constant)]) {
        if replacements.is_empty() {
            return;
        }
        let (cx, mut bodies) = self.split();
        let mut changed: FxHashMap<Constant, Constant> =
            replacements.iter().map(|&(global, new)| (global.into(), new)).collect();
        // A constant is stored after its operands, so one sweep upward reaches every depth.
        for old in (0..cx.constant_count() as u32).map(Constant::interned) {
            if cx.constant_operands(old).any(|operand| changed.contains_key(&operand)) {
                let new = match cx.constant(old) {
                    crate::ConstantKind::BlockAddress(function, _) if cx[function].is_erased() => {
                        let one = crate::ConstantExpr::new(crate::Opcode::IntToPtr, &[cx.int(Type::I32, 1)]);
                        cx.expr(cx.type_of(old), one)
                    }
                    _ => cx.map_constant_operands(old, |operand| *changed.get(&operand).unwrap_or(&operand)),
                };
                changed.insert(old, new);
            }
        }
        parallel::for_each_mut(&mut bodies, |body| body.replace_constants(|old| changed.get(&old).copied()));
        for global in cx.globals().collect::<Vec<_>>() {
            for operand in cx[global].operands_mut() {
                *operand = *changed.get(operand).unwrap_or(operand);
            }
        }
        let in_metadata = |(&old, &new): (&Constant, &Constant)| {
            let is_gone = old.as_global().is_some_and(|global| cx[global].is_erased()) && cx.is_poison(new);
            (Metadata::from(old), (!is_gone).then(|| Metadata::from(new)))
        };
        let changed: FxHashMap<_, _> = changed.iter().map(in_metadata).collect();
        for field in cx.nodes_mut().iter_mut().flat_map(|node| node.fields_mut()) {
            if let Some(&new) = field.filter(|old| old.as_constant().is_some()).and_then(|old| changed.get(&old)) {
                *field = new;
            }
        }
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Module")
            .field("identifier", &String::from_utf8_lossy(&self.cx.identifier))
            .field("globals", &self.cx.globals().count())
            .finish_non_exhaustive()
    }
}
