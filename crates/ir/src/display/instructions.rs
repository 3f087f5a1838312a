//! Instructions and blocks.

use super::Printer;
use crate::{Access, Alloca, BlockId, Call, Detail, Flags, InstId, Intrinsic, Opcode, Operation, Type, Value};

const FLAG_NAMES: [(Flags, &str); 16] = [
    (Flags::INBOUNDS, " inbounds"),
    (Flags::NUSW, " nusw"),
    (Flags::NUW, " nuw"),
    (Flags::NSW, " nsw"),
    (Flags::EXACT, " exact"),
    (Flags::DISJOINT, " disjoint"),
    (Flags::NNEG, " nneg"),
    (Flags::SAMESIGN, " samesign"),
    (Flags::FAST, " fast"),
    (Flags::REASSOC, " reassoc"),
    (Flags::NNAN, " nnan"),
    (Flags::NINF, " ninf"),
    (Flags::NSZ, " nsz"),
    (Flags::ARCP, " arcp"),
    (Flags::CONTRACT, " contract"),
    (Flags::AFN, " afn"),
];

/// Each opcode's name, padded for [`Printer::first_of`], and its length.
static OPCODE_NAMES: [([u8; 16], usize); Opcode::ALL.len()] = {
    let (mut names, mut index) = ([([0; 16], 0); Opcode::ALL.len()], 0);
    while index < names.len() {
        let name = Opcode::ALL[index].name().as_bytes();
        names[index].0.split_at_mut(name.len()).0.copy_from_slice(name);
        names[index].1 = name.len();
        index += 1;
    }
    names
};

/// Where the comment that lists a block's predecessors starts.
const COMMENT_COLUMN: usize = 50;
const CONTINUATION: &str = "\n          ";

/// Instructions and blocks of the body that was entered.
impl Printer<'_> {
    /// A block: a newline, its label and predecessors unless it is an unnamed entry, and a line for each instruction.
    pub fn block(&mut self, block: BlockId) -> &mut Self {
        let body = self.body();
        if block != body.entry() {
            let column = self.out.len() + 1 + COMMENT_COLUMN;
            self.text("\n").local_name(block).text(": ");
            self.first_of([b' '; COMMENT_COLUMN], column.saturating_sub(self.out.len()));
            let mut predecessors = body.predecessors(block).peekable();
            self.text(if predecessors.peek().is_some() { "; preds = " } else { "; No predecessors!" });
            self.list(", ", predecessors, Self::value);
        } else if !body.name(block).is_empty() {
            self.text("\n").local_name(block).text(":");
        }
        self.text("\n");
        for inst in body.insts(block) {
            for record in body.records_before(inst) {
                self.text("    ").debug_record(&body[record]).text("\n");
            }
            self.text("  ").inst(inst).text("\n");
        }
        self
    }

    /// An instruction with its result and metadata, without the two spaces that it is indented by in a block.
    pub fn inst(&mut self, inst: InstId) -> &mut Self {
        let body = self.body();
        let operation: &Operation = &body[inst];
        if !operation.ty.is_void() {
            self.operand(inst.into()).text(" = ");
        }
        let (name, length) = OPCODE_NAMES[operation.opcode as usize];
        match operation.opcode.is_call().then(|| body.call(inst)).flatten() {
            Some(call) => self.call(operation, &call),
            None => self.first_of(name, length).after_opcode(operation, body.operands(inst)),
        };
        if let Some(location) = body.location(inst) {
            self.text(", !dbg ").node(location);
        }
        self.attachments(", ", body.attachments(inst).entries(self.cx));
        match self.relocated_pointers(inst) {
            Some(pointers) => self.text(" ; (").list(", ", pointers, Self::value).text(")"),
            None => self,
        }
    }

    /// The base and the derived pointer that `inst` moves, if it is a `gc.relocate`.
    #[inline]
    fn relocated_pointers(&self, inst: InstId) -> Option<[Value; 2]> {
        let (cx, body) = (self.cx, self.body());
        body.intrinsic(cx, inst).filter(|&intrinsic| intrinsic == Intrinsic::ExperimentalGcRelocate)?;
        let [token, base, derived] = *body.call(inst)?.args else { return None };
        let Some(mut statepoint) = token.as_inst() else { return Some([cx.undef(Type::TOKEN).into(); 2]) };
        if body[statepoint].opcode == Opcode::LandingPad {
            statepoint = body.terminator(body.unique_predecessor(body.parent(statepoint)?)?)?;
        }
        let call = body.call(statepoint)?;
        let live = call.bundle(cx, "gc-live").unwrap_or(call.args);
        let pointer = |index| live.get(usize::try_from(cx.as_u64(index)?).ok()?).copied();
        Some([pointer(base)?, pointer(derived)?])
    }

    #[inline]
    pub(super) fn flags(&mut self, flags: Flags, opcode: Opcode) -> &mut Self {
        match flags {
            _ if flags.is_empty() => self,
            _ if flags == Flags::INBOUNDS | Flags::NUW && opcode == Opcode::Gep => self.text(" inbounds nuw"),
            _ => self.some_flags(flags & opcode.allowed_flags()),
        }
    }

    fn some_flags(&mut self, mut left: Flags) -> &mut Self {
        for (flag, name) in FLAG_NAMES {
            if left.is_empty() {
                break;
            }
            if left.contains(flag) {
                left.remove(flag);
                self.text(name);
            }
        }
        self
    }

    fn typed_values(&mut self, values: &[Value]) -> &mut Self {
        self.list(", ", values.iter().copied(), Self::typed_value)
    }

    fn bracketed(&mut self, values: &[Value]) -> &mut Self {
        self.text(" [").typed_values(values).text("]")
    }

    fn unwind_to(&mut self, destination: Option<&Value>) -> &mut Self {
        match destination {
            Some(&block) => self.text(" unwind ").typed_value(block),
            None => self.text(" unwind to caller"),
        }
    }

    fn after_opcode(&mut self, operation: &Operation, operands: &[Value]) -> &mut Self {
        use Opcode::*;
        let (cx, Operation { opcode, flags, ty, detail }) = (self.cx, *operation);
        if let Detail::Access(access) = detail
            && access.is_simple()
        {
            match (opcode, operands) {
                (Load, &[address]) => self.text(" ").ty(ty).text(", ").typed_value(address),
                _ => self.text(" ").typed_values(operands),
            };
            return self.text(", align ").number(access.align.bytes());
        }
        if let Some(access) = operation.access() {
            return self.memory_access(operation, access, operands);
        }
        self.flags(flags, opcode);
        match (opcode, detail, operands) {
            (_, Detail::Gep(source), _) => self.text(" ").ty(source).text(", ").typed_values(operands),
            (_, Detail::ICmp(predicate), _) => self.text(" ").text(predicate.name()).same_typed(operands),
            (_, Detail::FCmp(predicate), _) => self.text(" ").text(predicate.name()).same_typed(operands),
            (_, Detail::Alloca(alloca), &[count]) => self.alloca(alloca, count, ty),
            (_, _, &[source]) if opcode.is_cast() => self.text(" ").typed_value(source).text(" to ").ty(ty),
            _ if opcode.is_binary() => self.same_typed(operands),
            (Ret, _, []) => self.text(" void"),
            (Phi, ..) => self.text(" ").ty(ty).text(" ").list(", ", operands.chunks_exact(2), |printer, entry| {
                printer.text("[ ").value(entry[0]).text(", ").value(entry[1]).text(" ]")
            }),
            (Switch, _, [_, _, cases @ ..]) => {
                self.text(" ").typed_values(&operands[..2]).text(" [");
                self.list("", cases.chunks(2), |printer, case| printer.text("\n    ").typed_values(case)).text("\n  ]")
            }
            (IndirectBr, _, [address, blocks @ ..]) => self.text(" ").typed_value(*address).text(",").bracketed(blocks),
            (CleanupRet, _, [pad, rest @ ..]) => self.text(" from ").value(*pad).unwind_to(rest.first()),
            (CatchRet, _, &[pad, block]) => self.text(" from ").value(pad).text(" to ").typed_value(block),
            (_, Detail::CatchSwitch { has_unwind: true }, [parent, unwind, handlers @ ..]) => {
                self.text(" within ").value(*parent).bracketed(handlers).unwind_to(Some(unwind))
            }
            (CatchSwitch, _, [parent, handlers @ ..]) => {
                self.text(" within ").value(*parent).bracketed(handlers).unwind_to(None)
            }
            (CatchPad | CleanupPad, _, [parent, args @ ..]) => self.text(" within ").value(*parent).bracketed(args),
            (VaArg, ..) => self.text(" ").typed_values(operands).text(", ").ty(ty),
            (ShuffleVector, _, [vectors @ .., mask]) if let Some(mask) = mask.as_constant() => {
                self.text(" ").typed_values(vectors).text(", ").mask(mask)
            }
            (ExtractValue | InsertValue, ..) => {
                let (values, indices) = operands.split_at(operands.len().min(1 + usize::from(opcode == InsertValue)));
                self.text(" ").typed_values(values);
                self.list("", indices, |printer, &index| printer.text(", ").number(cx.as_u64(index).unwrap_or(0)))
            }
            (LandingPad, ..) => {
                self.text(" ").ty(ty);
                if detail == (Detail::LandingPad { cleanup: true }) {
                    self.text(CONTINUATION).text("cleanup");
                }
                self.list("", operands, |printer, &clause| {
                    let is_filter = printer.body().type_of(cx, clause).is_array();
                    printer.text(CONTINUATION).text(if is_filter { "filter " } else { "catch " }).typed_value(clause)
                })
            }
            (.., []) => self,
            _ => self.text(" ").typed_values(operands),
        }
    }

    /// Operands that share a type, which is printed once.
    fn same_typed(&mut self, operands: &[Value]) -> &mut Self {
        match *operands {
            [left, right] => self.text(" ").typed_value(left).text(", ").value(right),
            _ => self.text(" ").typed_values(operands),
        }
    }

    fn alloca(&mut self, alloca: Alloca, count: Value, pointer: Type) -> &mut Self {
        self.text_if(alloca.inalloca, " inalloca").text_if(alloca.swift_error, " swifterror").text(" ").ty(alloca.ty);
        if count.as_small_int() != Some((32, 1)) {
            self.text(", ").typed_value(count);
        }
        self.text(", align ").number(alloca.align.bytes());
        match pointer.address_space() {
            Some(space @ 1..) => self.text(", ").address_space(space),
            _ => self,
        }
    }

    fn memory_access(&mut self, operation: &Operation, access: Access, operands: &[Value]) -> &mut Self {
        let (cx, Operation { opcode, detail, .. }) = (self.cx, *operation);
        self.text_if(matches!(opcode, Opcode::Load | Opcode::Store) && access.ordering.is_some(), " atomic");
        self.text_if(matches!(detail, Detail::CmpXchg { weak: true, .. }), " weak");
        self.text_if(access.volatile, " volatile");
        if let Detail::AtomicRmw(operator, _) = detail {
            self.text(" ").text(operator.name());
        }
        if opcode == Opcode::Load {
            self.text(" ").ty(operation.ty).text(",");
        }
        self.text_if(!operands.is_empty(), " ").typed_values(operands);
        if let Some(ordering) = access.ordering {
            if let Some(scope) = access.scope {
                self.text(" syncscope(").quoted(cx.bytes(scope)).text(")");
            }
            self.text(" ").text(ordering.name());
        }
        if let Detail::CmpXchg { failure, .. } = detail {
            self.text(" ").text(failure.name());
        }
        if opcode == Opcode::Fence { self } else { self.text(", align ").number(access.align.bytes()) }
    }

    /// A space and `addrspace(N)` for code in `space`, unless that is 0 and the layout's default.
    pub fn code_address_space(&mut self, space: u32) -> &mut Self {
        let is_implied = space == 0 && self.cx.data_layout().program_address_space() == 0;
        if is_implied { self } else { self.text(" ").address_space(space) }
    }

    fn call(&mut self, operation: &Operation, call: &Call) -> &mut Self {
        let (cx, body, info) = (self.cx, self.body(), call.info);
        let is_variadic = |ty: Type| cx.as_function(ty).is_some_and(|function| function.variadic);
        if let Some(tail) = info.tail {
            self.text(tail.name()).text(" ");
        }
        self.text(operation.opcode.name()).flags(operation.flags, operation.opcode).convention(info.convention);
        self.attributes(info.attributes.result(cx));
        if operation.opcode != Opcode::CallBr {
            self.code_address_space(body.type_of(cx, call.callee).address_space().unwrap_or(0));
        }
        self.text(" ").ty(if is_variadic(info.function_type) { info.function_type } else { operation.ty });
        self.text(" ").value(call.callee).text("(");
        let sets = info.attributes.params(cx);
        self.list(", ", call.args.iter().enumerate(), |printer, (index, &arg)| {
            let set = sets.get(index).copied().unwrap_or_default();
            printer.ty(body.type_of(cx, arg)).attributes(set).text(" ").value(arg)
        });
        if call.is_must_tail() && is_variadic(cx[body.function()].value_type) {
            self.text_if(!call.args.is_empty(), ", ").text("...");
        }
        self.text(")").attribute_group(info.attributes.function(cx));
        if !call.bundle_spans.is_empty() {
            self.text(" [ ").list(", ", call.bundles(), |printer, bundle| {
                printer.quoted(cx.bytes(bundle.tag)).text("(").typed_values(bundle.inputs).text(")")
            });
            self.text(" ]");
        }
        let Some((&first, rest)) = call.destinations.split_first() else { return self };
        self.text(CONTINUATION).text("to ").typed_value(first);
        if operation.opcode == Opcode::Invoke { self.unwind_to(rest.first()) } else { self.bracketed(rest) }
    }
}
