//! One view of `call`, `invoke` and `callbr`.

use crate::keyword::keywords;
use crate::{
    AttrKind, AttrList, AttrSet, Body, CallingConvention, Context, GlobalId, InstId, Intrinsic, MemoryEffects, Opcode,
    Symbol, Type, Value,
};

keywords! {
    /// The tail-call marker of a `call`.
    pub enum TailKind {
        Tail = "tail",
        MustTail = "musttail",
        NoTail = "notail",
    }
}

/// What a call says besides its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallInfo {
    /// The type that the callee is called with, which need not be its own.
    pub function_type: Type,
    /// The attributes written at the call.
    pub attributes: AttrList,
    /// The calling convention.
    pub convention: CallingConvention,
    /// The tail-call marker.
    pub tail: Option<TailKind>,
}

impl CallInfo {
    /// A C call without attributes.
    pub const fn new(function_type: Type) -> Self {
        Self { function_type, attributes: AttrList::EMPTY, convention: CallingConvention::C, tail: None }
    }
}

/// How many of a call's operands an operand bundle takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BundleSpan {
    /// The bundle's tag.
    pub tag: Symbol,
    /// The number of its inputs.
    pub length: u32,
}

/// `"tag"(inputs)`
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bundle<'a> {
    /// The tag.
    pub tag: Symbol,
    /// The inputs.
    pub inputs: &'a [Value],
}

/// A `call`, `invoke` or `callbr`, from [`Body::call`]. Argument `i` is operand `i`.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// The instruction.
    pub inst: InstId,
    /// Its signature and attributes.
    pub info: CallInfo,
    /// What it calls.
    pub callee: Value,
    /// The arguments.
    pub args: &'a [Value],
    /// The inputs of all its bundles.
    pub bundle_inputs: &'a [Value],
    /// The labels that an `invoke` or `callbr` goes on to.
    pub destinations: &'a [Value],
    /// How the bundle inputs divide into bundles.
    pub bundle_spans: &'a [BundleSpan],
}

impl Body {
    /// `inst` as a call, if it is a well-formed one.
    #[inline]
    pub fn call(&self, inst: InstId) -> Option<Call<'_>> {
        let info = self[inst].call_info()?;
        let (&callee, rest) = self.operands(inst).split_last()?;
        let destination_count = match self[inst].opcode {
            Opcode::Invoke => 2,
            Opcode::CallBr => rest.iter().rev().take_while(|operand| operand.as_block().is_some()).count(),
            _ => 0,
        };
        let (rest, destinations) = rest.split_at(rest.len().checked_sub(destination_count)?);
        let bundle_spans = self.bundle_spans(inst);
        let input_count = bundle_spans.iter().map(|span| span.length as usize).sum();
        let (args, bundle_inputs) = rest.split_at(rest.len().checked_sub(input_count)?);
        Some(Call { inst, info, callee, args, bundle_inputs, destinations, bundle_spans })
    }

    /// The intrinsic that `value` is a call of.
    #[inline]
    pub fn intrinsic(&self, cx: &Context, value: impl Into<Value>) -> Option<Intrinsic> {
        let inst = value.into().as_inst()?;
        let info = self[inst].call_info()?;
        let callee = &cx[self.operands(inst).last()?.as_global()?];
        callee.intrinsic().filter(|_| callee.value_type == info.function_type)
    }
}

impl<'a> Call<'a> {
    /// The function that is called directly, and with its own type.
    #[inline]
    pub fn function(&self, cx: &Context) -> Option<GlobalId> {
        let callee = self.callee.as_global()?;
        (cx[callee].value_type == self.info.function_type && cx[callee].as_function().is_some()).then_some(callee)
    }

    /// The intrinsic that is called.
    #[inline]
    pub fn intrinsic(&self, cx: &Context) -> Option<Intrinsic> {
        cx[self.function(cx)?].intrinsic()
    }

    /// Whether the call is marked `musttail`.
    pub fn is_must_tail(&self) -> bool {
        self.info.tail == Some(TailKind::MustTail)
    }

    /// The operand bundles.
    pub fn bundles(&self) -> impl Iterator<Item = Bundle<'a>> + use<'a> {
        let mut rest = self.bundle_inputs;
        self.bundle_spans.iter().map(move |span| {
            let inputs;
            (inputs, rest) = rest.split_at(span.length as usize);
            Bundle { tag: span.tag, inputs }
        })
    }

    /// The inputs of the first bundle with `tag`.
    pub fn bundle(&self, cx: &Context, tag: &str) -> Option<&'a [Value]> {
        self.bundles().find(|bundle| cx.bytes(bundle.tag) == tag.as_bytes()).map(|bundle| bundle.inputs)
    }

    /// The attributes of [`Call::function`]; none for any other callee.
    #[inline]
    pub fn callee_attributes(&self, cx: &Context) -> AttrList {
        self.function(cx).map_or(AttrList::EMPTY, |function| cx[function].attributes())
    }

    /// The function attributes at the call, then those of the callee.
    #[inline]
    pub fn function_attributes(&self, cx: &Context) -> [AttrSet; 2] {
        [self.info.attributes.function(cx), self.callee_attributes(cx).function(cx)]
    }

    /// The attributes of the result at the call, then those of the callee.
    #[inline]
    pub fn result_attributes(&self, cx: &Context) -> [AttrSet; 2] {
        [self.info.attributes.result(cx), self.callee_attributes(cx).result(cx)]
    }

    /// The attributes of argument `index` at the call, then those of the callee.
    #[inline]
    pub fn param_attributes(&self, cx: &Context, index: usize) -> [AttrSet; 2] {
        [self.info.attributes.param(cx, index), self.callee_attributes(cx).param(cx, index)]
    }

    /// Whether the call or the callee has the function attribute `kind`.
    #[inline]
    pub fn has_function_attribute(&self, cx: &Context, kind: AttrKind) -> bool {
        self.function_attributes(cx).iter().any(|set| set.has(cx, kind))
    }

    /// Whether the call or the callee has `kind` on the result.
    #[inline]
    pub fn has_result_attribute(&self, cx: &Context, kind: AttrKind) -> bool {
        self.result_attributes(cx).iter().any(|set| set.has(cx, kind))
    }

    /// Whether the call or the callee has `kind` on argument `index`.
    #[inline]
    pub fn has_param_attribute(&self, cx: &Context, index: usize, kind: AttrKind) -> bool {
        self.param_attributes(cx, index).iter().any(|set| set.has(cx, kind))
    }

    /// The argument that is marked `returned`.
    pub fn returned_argument(&self, cx: &Context) -> Option<Value> {
        (0..self.args.len()).find(|&at| self.has_param_attribute(cx, at, AttrKind::Returned)).map(|at| self.args[at])
    }

    /// What the call may do to memory, by its attributes, the callee's and its bundles.
    pub fn memory_effects(&self, cx: &Context) -> MemoryEffects {
        let [at_call, of_callee] = self.function_attributes(cx).map(|set| set.memory(cx));
        let of_bundle = |span: &BundleSpan| match cx.bytes(span.tag) {
            _ if self.intrinsic(cx) == Some(Intrinsic::Assume) => MemoryEffects::NONE,
            b"ptrauth" | b"kcfi" | b"convergencectrl" | b"deactivation-symbol" => MemoryEffects::NONE,
            b"deopt" | b"funclet" => MemoryEffects::READ_ONLY,
            _ => MemoryEffects::UNKNOWN,
        };
        at_call & self.bundle_spans.iter().map(of_bundle).fold(of_callee, |all, more| all | more)
    }
}
