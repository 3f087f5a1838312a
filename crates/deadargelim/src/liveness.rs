//! Which slots are live: each body says in parallel which slot needs which, and one search follows those edges.

use lapidary_callsite::CallIndex;
use lapidary_ir::{AttrKind, Body, Context, GlobalId, IdMap, InstId, Module, Opcode, Type, Use, Value, parallel};

use crate::freedom::Freedom;

/// A result with more elements than this lives or dies as a whole.
const MAX_ELEMENTS: u64 = 1024;
/// A value that flows through more `insertvalue`s than this counts as live.
const MAX_INSERTIONS: usize = 2048;

type Slot = u32;

/// The slot that is live from the start.
const ROOT: Slot = 0;

/// The slots of one function: its parameters, the elements of its result, and two that stand for sets of those.
#[derive(Clone, Debug, Default)]
struct Slots {
    first: Slot,
    params: u32,
    elements: u32,
    /// Whether the result is an aggregate whose elements have a slot each.
    is_split: bool,
    freedom: Freedom,
}

impl Slots {
    fn param(&self, index: usize) -> Slot {
        self.first + index as u32
    }

    fn element(&self, index: u32) -> Slot {
        self.first + self.params + index
    }

    /// Live if any element is.
    fn any_element(&self) -> Slot {
        self.element(self.elements)
    }

    /// If live, so is every element.
    fn all_elements(&self) -> Slot {
        self.any_element() + 1
    }
}

pub(crate) struct Liveness {
    slots: IdMap<GlobalId, Slots>,
    live: Vec<bool>,
}

impl Liveness {
    pub fn solve(module: &Module, index: &CallIndex, rewrite_external: bool) -> Self {
        let (cx, functions) = (&module.cx, module.cx.functions().collect::<Vec<_>>());
        let freedoms = parallel::map(&functions, |&function| Freedom::of(module, index, function, rewrite_external));
        let (mut slots, mut count) = (IdMap::default(), ROOT + 1);
        for (&function, freedom) in functions.iter().zip(freedoms) {
            let signature = cx.as_function(cx[function].value_type);
            let (params, result) = signature.map_or((0, Type::VOID), |it| (it.params.len() as u32, it.result));
            let split = cx.element_count(result).filter(|&count| result.is_aggregate() && count <= MAX_ELEMENTS);
            let elements = split.map_or(u32::from(!result.is_void()), |count| count as u32);
            slots[function] = Slots { first: count, params, elements, is_split: split.is_some(), freedom };
            count = slots[function].all_elements() + 1;
        }
        let edges = parallel::map(functions, |function| {
            let mut survey = Survey { cx, slots: &slots, own: &slots[function], edges: Vec::new() };
            survey.signature(function);
            if let Some(body) = module.body(function) {
                survey.body(body, index);
            }
            survey.edges
        });
        Self { live: reachable(count, edges.concat()), slots }
    }

    pub fn freedom(&self, function: GlobalId) -> &Freedom {
        &self.slots[function].freedom
    }

    pub fn dead_params(&self, function: GlobalId) -> impl Iterator<Item = usize> {
        let slots = &self.slots[function];
        (0..slots.params as usize).filter(|&index| !self.live[slots.param(index) as usize])
    }

    /// The live elements of the result, and the number of dead ones.
    pub fn live_elements(&self, function: GlobalId) -> (Vec<u32>, usize) {
        let slots = &self.slots[function];
        let live: Vec<_> = (0..slots.elements).filter(|&index| self.live[slots.element(index) as usize]).collect();
        let dead = slots.elements as usize - live.len();
        (live, dead)
    }
}

fn reachable(count: Slot, mut edges: Vec<(Slot, Slot)>) -> Vec<bool> {
    edges.sort_unstable();
    let (mut live, mut pending) = (vec![false; count as usize], vec![ROOT]);
    while let Some(slot) = pending.pop() {
        if !std::mem::replace(&mut live[slot as usize], true) {
            let from_slot =
                edges[edges.partition_point(|edge| edge.0 < slot)..].iter().take_while(|edge| edge.0 == slot);
            pending.extend(from_slot.map(|edge| edge.1));
        }
    }
    live
}

/// Gathers the edges of one function. An edge says: if the first slot is live, so is the second.
struct Survey<'a> {
    cx: &'a Context,
    slots: &'a IdMap<GlobalId, Slots>,
    own: &'a Slots,
    edges: Vec<(Slot, Slot)>,
}

impl Survey<'_> {
    fn signature(&mut self, function: GlobalId) {
        let (cx, own) = (self.cx, self.own);
        for element in (0..own.elements).map(|index| own.element(index)) {
            self.edges.extend([(element, own.any_element()), (own.all_elements(), element)]);
        }
        if !own.freedom.result {
            self.edges.push((ROOT, own.all_elements()));
        }
        self.edges.extend(own.freedom.pinned.iter().map(|&index| (ROOT, own.param(index))));
        // A code generator may use the result in place of a `returned` argument, so the two stay together.
        let attributes = cx[function].attributes().params(cx);
        if let Some(index) = attributes.iter().position(|set| set.has(cx, AttrKind::Returned)) {
            self.edges.push((own.param(index), own.all_elements()));
        }
    }

    fn body(&mut self, body: &Body, index: &CallIndex) {
        for (at, &param) in body.params().iter().enumerate() {
            self.value(body, param.into(), self.own.param(at));
        }
        for &inst in index.calls_in(body.function()) {
            let Some(call) = body.call(inst) else { continue };
            let callee = call.function(self.cx).map(|callee| &self.slots[callee]);
            let Some(callee) = callee.filter(|callee| callee.freedom.result) else { continue };
            // The runtime call that this bundle stands for takes the result.
            if call.bundle(self.cx, "clang.arc.attachedcall").is_some() {
                self.edges.push((ROOT, callee.all_elements()));
            }
            for it in body.uses(inst) {
                match first_index(self.cx, body, it.user, Opcode::ExtractValue).filter(|_| callee.is_split) {
                    Some(element) => self.value(body, it.user.into(), callee.element(element)),
                    None => _ = self.follow(body, it, callee.all_elements()),
                }
            }
        }
    }

    /// Makes `slot` live if a use of `value` is.
    fn value(&mut self, body: &Body, value: Value, slot: Slot) {
        body.uses(value).any(|it| self.follow(body, it, slot));
    }

    /// Makes `slot` live if `first` is a live use, and says whether it is certain to be.
    fn follow(&mut self, body: &Body, first: Use, slot: Slot) -> bool {
        // Each use comes with the element of an aggregate that the value was put into.
        let (mut next, mut pending, mut insertions) = (Some((first, None)), Vec::new(), 0);
        while let Some((it @ Use { user, index }, element)) = next {
            let needed_by = match body[user].opcode {
                Opcode::Ret if !self.own.freedom.result => Some(ROOT),
                Opcode::Ret => Some(
                    element.filter(|_| self.own.is_split).map_or(self.own.any_element(), |it| self.own.element(it)),
                ),
                Opcode::InsertValue if insertions < MAX_INSERTIONS => {
                    insertions += 1;
                    let element =
                        if index == 0 { element } else { first_index(self.cx, body, user, Opcode::InsertValue) };
                    pending.extend(body.uses(user).map(|it| (it, element)));
                    None
                }
                _ => self.receiver(body, it),
            };
            self.edges.extend(needed_by.map(|needed_by| (needed_by, slot)));
            if needed_by == Some(ROOT) {
                return true;
            }
            next = pending.pop();
        }
        false
    }

    /// The parameter that an operand is passed to: the root for any other use, and none for a `...` that goes.
    fn receiver(&self, body: &Body, Use { user, index }: Use) -> Option<Slot> {
        let callee = body.call(user).filter(|call| index < call.args.len()).and_then(|call| call.function(self.cx));
        match callee.map(|callee| &self.slots[callee]) {
            Some(callee) if index < callee.params as usize => Some(callee.param(index)),
            Some(callee) if callee.freedom.drop_varargs => None,
            _ => Some(ROOT),
        }
    }
}

/// The outermost index of `inst`, if it has `opcode`: `extractvalue` or `insertvalue`.
fn first_index(cx: &Context, body: &Body, inst: InstId, opcode: Opcode) -> Option<u32> {
    let position = if opcode == Opcode::InsertValue { 2 } else { 1 };
    let index = body.operands(inst).get(position).filter(|_| body[inst].opcode == opcode)?;
    cx.as_u64(*index).map(|index| index as u32)
}
