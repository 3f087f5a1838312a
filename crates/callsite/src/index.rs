//! Every reference to every global, gathered from all bodies in parallel.

use lapidary_ir::{
    Body, Call, Constant, ConstantKind, Context, GlobalId, IdMap, InstId, Module, Opcode, Use, parallel,
};
use rustc_hash::FxHashSet;

use crate::Callback;

/// A `call`, `invoke` or `callbr` somewhere in a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallSite {
    /// The function that holds it.
    pub caller: GlobalId,
    /// The instruction.
    pub inst: InstId,
}

impl CallSite {
    /// The call itself. Panics if it is no longer in `module`.
    pub fn call(self, module: &Module) -> Call<'_> {
        module.body(self.caller).and_then(|body| body.call(self.inst)).expect("the call site is out of date")
    }
}

/// How a global is referred to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReferenceKind {
    /// As the callee of a call with its own type.
    Call,
    /// As the callee of a call with another type.
    MismatchedCall,
    /// As the argument that a broker calls back.
    Callback,
    /// As any other operand, alone or as the base of a constant `getelementptr`.
    Operand,
    /// Inside another constant, or by a global. Each holder lists such a constant once.
    Constant,
    /// By a `blockaddress`, which gives no way to call the function.
    BlockAddress,
}

/// One place that names a global.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reference {
    /// The global that is named.
    pub target: GlobalId,
    /// The global whose body, initializer, aliasee or personality names it.
    pub holder: GlobalId,
    /// How it is named.
    pub kind: ReferenceKind,
    inst: Option<InstId>,
    index: u32,
}

impl Reference {
    /// The operand in the holder's body, unless the reference is outside of it.
    pub fn operand(&self) -> Option<Use> {
        Some(Use { user: self.inst?, index: self.index as usize })
    }

    /// The call that the reference is the callee or the callback of.
    pub fn call_site(&self) -> Option<CallSite> {
        let calls = matches!(self.kind, ReferenceKind::Call | ReferenceKind::MismatchedCall | ReferenceKind::Callback);
        Some(CallSite { caller: self.holder, inst: self.inst.filter(|_| calls)? })
    }
}

/// The references between the globals of a module, in module order. Metadata refers to nothing.
#[derive(Clone, Debug, Default)]
pub struct CallIndex {
    outgoing: IdMap<GlobalId, Outgoing>,
    incoming: IdMap<GlobalId, Vec<Reference>>,
}

#[derive(Clone, Debug, Default)]
struct Outgoing {
    references: Vec<Reference>,
    calls: Vec<InstId>,
}

impl CallIndex {
    /// Indexes `module`.
    pub fn new(module: &Module) -> Self {
        let globals: Vec<_> = module.cx.globals().collect();
        let scanned = parallel::map_with(globals.clone(), FxHashSet::default, |seen, holder| {
            // Clearing costs the capacity, which one huge initializer would leave large for good.
            if !seen.is_empty() {
                *seen = FxHashSet::default();
            }
            let mut scan = Scan { cx: &module.cx, holder, seen, found: Outgoing::default() };
            module.cx[holder].operands().for_each(|constant| scan.constant(constant, None, 0));
            if let Some(body) = module.body(holder) {
                scan.body(body);
            }
            scan.found
        });
        let mut index = Self::default();
        for (holder, outgoing) in globals.into_iter().zip(scanned) {
            for &reference in &outgoing.references {
                index.incoming[reference.target].push(reference);
            }
            index.outgoing[holder] = outgoing;
        }
        index
    }

    /// The references to `global`.
    pub fn references_to(&self, global: GlobalId) -> &[Reference] {
        &self.incoming[global]
    }

    /// The references that `holder` makes.
    pub fn references_from(&self, holder: GlobalId) -> &[Reference] {
        &self.outgoing[holder].references
    }

    /// The calls in the body of `function`, direct or not.
    pub fn calls_in(&self, function: GlobalId) -> &[InstId] {
        &self.outgoing[function].calls
    }

    /// The calls that name `function` and use its own type.
    pub fn callers(&self, function: GlobalId) -> impl Iterator<Item = CallSite> {
        self.references_to(function).iter().filter(|it| it.kind == ReferenceKind::Call).filter_map(Reference::call_site)
    }

    /// Whether the module may call `function` other than through [`CallIndex::callers`], or sees its address.
    pub fn is_address_taken(&self, function: GlobalId) -> bool {
        self.references_to(function)
            .iter()
            .any(|it| !matches!(it.kind, ReferenceKind::Call | ReferenceKind::BlockAddress))
    }
}

struct Scan<'a> {
    cx: &'a Context,
    holder: GlobalId,
    seen: &'a mut FxHashSet<Constant>,
    found: Outgoing,
}

impl Scan<'_> {
    fn add(&mut self, target: GlobalId, kind: ReferenceKind, inst: Option<InstId>, index: usize) {
        self.found.references.push(Reference { target, holder: self.holder, kind, inst, index: index as u32 });
    }

    fn body(&mut self, body: &Body) {
        for inst in body.all_insts() {
            let (operands, is_call) = (body.operands(inst), body[inst].opcode.is_call());
            if is_call {
                self.found.calls.push(inst);
            }
            for (index, operand) in operands.iter().enumerate() {
                if let Some(target) = operand.as_global() {
                    let call = if is_call { body.call(inst) } else { None };
                    let kind = match call {
                        Some(call) if index + 1 == operands.len() => match call.function(self.cx) {
                            Some(_) => ReferenceKind::Call,
                            None => ReferenceKind::MismatchedCall,
                        },
                        Some(call) if Callback::through(self.cx, &call, index).is_some() => ReferenceKind::Callback,
                        _ => ReferenceKind::Operand,
                    };
                    self.add(target, kind, Some(inst), index);
                } else if let Some(constant) = operand.as_constant().filter(|it| it.stored_index().is_some()) {
                    match self.offset_global(constant) {
                        Some(target) => self.add(target, ReferenceKind::Operand, Some(inst), index),
                        None => self.constant(constant, Some(inst), index),
                    }
                }
            }
        }
    }

    /// The global that `constant` is a plain offset from.
    fn offset_global(&self, constant: Constant) -> Option<GlobalId> {
        let gep = self.cx.as_expr(constant).filter(|expr| expr.opcode == Opcode::Gep)?;
        let (base, indices) = gep.operands.split_first()?;
        base.as_global().filter(|_| indices.iter().all(|&index| self.cx.as_int(index).is_some()))
    }

    fn constant(&mut self, root: Constant, inst: Option<InstId>, index: usize) {
        let (mut next, mut pending) = (Some(root), Vec::new());
        while let Some(constant) = next {
            if let Some(target) = constant.as_global() {
                self.add(target, ReferenceKind::Constant, inst, index);
            } else if self.cx.constant_operands(constant).next().is_some() && self.seen.insert(constant) {
                match self.cx.constant(constant) {
                    ConstantKind::BlockAddress(target, _) => self.add(target, ReferenceKind::BlockAddress, inst, index),
                    _ => pending.extend(self.cx.constant_operands(constant).rev()),
                }
            }
            next = pending.pop();
        }
    }
}
