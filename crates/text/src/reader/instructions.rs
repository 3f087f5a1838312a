//! Instructions other than calls. Each pushes its operands onto the draft, and gives its operation.

use lapidary_ir::{
    Access, Align, Alloca, AtomicOrdering, Detail, FloatPredicate, IntPredicate, Opcode, Operation, RmwOp, TailKind,
    Type, Value,
};

use super::parser::Parser;
use super::scan::{WordTable, packed, up_to_space};
use super::types::is_first_class;
use crate::error::{Error, Result};

/// Each opcode and the length of its name.
static OPCODES: WordTable<(Opcode, u8)> = {
    use Opcode::*;
    let (common, mut table, mut index) = ([Load, Store, Br, Call, ICmp, Phi], WordTable::EMPTY, 0);
    while index < common.len() + Opcode::ALL.len() {
        let opcode = if index < common.len() { common[index] } else { Opcode::ALL[index - common.len()] };
        table.insert(packed(opcode.name().as_bytes()), (opcode, opcode.name().len() as u8));
        index += 1;
    }
    table
};

impl Parser<'_> {
    #[inline(always)]
    pub(super) fn push(&mut self, operand: impl Into<Value>) {
        self.cache.draft.lists.operands.push(operand.into());
    }

    /// Reads an operand of type `ty`.
    #[inline(always)]
    pub(super) fn operand(&mut self, ty: Type) -> Result<()> {
        let value = self.value(ty)?;
        self.push(value);
        Ok(())
    }

    /// Reads a type and an operand of it.
    pub(super) fn typed_operand(&mut self) -> Result<Type> {
        let ty = self.ty()?;
        self.operand(ty)?;
        Ok(ty)
    }

    /// Reads a comma, a type and an operand of it.
    #[inline(always)]
    fn next_operand(&mut self) -> Result<Type> {
        self.input.expect(b',')?;
        self.typed_operand()
    }

    /// Reads `label %block`.
    pub(super) fn destination(&mut self) -> Result<()> {
        self.input.expect_keyword("label")?;
        self.operand(Type::LABEL)
    }

    /// Moves over a comma, unless it leads to the attachments.
    #[inline(always)]
    fn more_follows(&mut self) -> bool {
        let mut ahead = self.input;
        let more = ahead.eat(b',') && ahead.peek() != b'!';
        if more {
            self.input = ahead;
        }
        more
    }

    #[inline(always)]
    pub(super) fn instruction(&mut self) -> Result<Operation> {
        use Opcode::*;
        let Some(opcode) = self.opcode() else {
            let tail = self.input.eat_word(TailKind::from_name).ok_or_else(|| self.not_an_instruction())?;
            self.input.expect_keyword("call")?;
            return self.call(Call, Some(tail));
        };
        match opcode {
            Load => self.load(),
            Store => self.store(),
            Gep => self.gep(),
            Br | CondBr => self.branch(),
            Call | Invoke | CallBr => self.call(opcode, None),
            Alloca => self.alloca(),
            Phi => self.phi(),
            Fence | CmpXchg | AtomicRmw => self.atomic(opcode),
            ICmp | FCmp => self.compare(opcode),
            _ if opcode.is_terminator() || opcode.is_pad() => self.control(opcode),
            _ => self.computation(opcode),
        }
    }

    #[inline(always)]
    fn opcode(&mut self) -> Option<Opcode> {
        match OPCODES.get(up_to_space(self.input.window())) {
            Some((opcode, length @ ..8)) if self.input.ahead(length.into()) == b' ' => {
                self.input.advance(length.into());
                Some(opcode)
            }
            _ if self.input.eat_keyword("getelementptr") => Some(Opcode::Gep),
            _ => self.input.eat_word(Opcode::from_name),
        }
    }

    #[cold]
    fn not_an_instruction(&self) -> Error {
        let error = self.input.expected("an instruction");
        if self.input.peek() == b'}' || self.input.at_label() {
            return error.with_help("a block must end in a terminator such as `ret` or `br`".to_owned());
        }
        error.suggesting(
            self.input.word(),
            Opcode::ALL.iter().map(|opcode| opcode.name()).chain(Self::attribute_words()),
        )
    }

    fn computation(&mut self, opcode: Opcode) -> Result<Operation> {
        if matches!(opcode, Opcode::SiToFp | Opcode::UiToFp) {
            // LLVM 23 lets these have fast-math flags, which are dropped.
            self.flags(Opcode::FAdd);
        }
        let flags = self.flags(opcode);
        let start = self.input.offset();
        let first = self.typed_operand()?;
        let ty = match opcode {
            _ if opcode.is_binary() => {
                self.input.expect(b',')?;
                self.operand(first)?;
                first
            }
            _ if opcode.is_cast() => {
                self.input.expect_keyword("to")?;
                self.ty()?
            }
            Opcode::Select => {
                let ty = self.next_operand()?;
                self.next_operand()?;
                ty
            }
            Opcode::VaArg => {
                self.input.expect(b',')?;
                self.value_type()?
            }
            Opcode::ExtractValue => self.member_indices(first)?,
            Opcode::InsertValue => {
                self.next_operand()?;
                self.member_indices(first)?;
                first
            }
            Opcode::ExtractElement | Opcode::InsertElement | Opcode::ShuffleVector => {
                let second = self.next_operand()?;
                let third = if opcode == Opcode::ExtractElement { second } else { self.next_operand()? };
                let ty = self.vector_operation_type(opcode, &[first, second, third]);
                ty.ok_or_else(|| {
                    self.input.invalid_from(start, format!("`{}` does not take these types", opcode.name()))
                })?
            }
            _ => first,
        };
        Ok(Operation { flags, ..Operation::new(opcode, ty) })
    }

    /// Reads a type that a value can have.
    #[inline]
    fn value_type(&mut self) -> Result<Type> {
        let start = self.input.offset();
        let ty = self.ty()?;
        if is_first_class(self.cx, ty) {
            Ok(ty)
        } else {
            Err(self.input.invalid_from(start, "no value can have this type"))
        }
    }

    /// Reads the indices of `extractvalue` or `insertvalue`, and gives the type that they lead to.
    fn member_indices(&mut self, mut ty: Type) -> Result<Type> {
        self.input.expect(b',')?;
        loop {
            let start = self.input.offset();
            let index = self.input.u32()?;
            ty = self.cx.member_type(ty, [index.into()]).ok_or_else(|| {
                self.input.invalid_from(start, format!("`{}` has no member {index}", self.type_name(ty)))
            })?;
            let index = self.integer(32, (index as i32).into());
            self.push(index);
            if !self.more_follows() {
                return Ok(ty);
            }
        }
    }

    fn compare(&mut self, opcode: Opcode) -> Result<Operation> {
        let flags = self.flags(opcode);
        let detail = match opcode {
            Opcode::ICmp => self
                .input
                .eat_word(IntPredicate::from_name)
                .map(Detail::ICmp)
                .ok_or("a predicate such as `eq` or `slt`"),
            _ => self
                .input
                .eat_word(FloatPredicate::from_name)
                .map(Detail::FCmp)
                .ok_or("a predicate such as `oeq` or `ult`"),
        };
        let detail = detail.map_err(|what| self.input.expected(what))?;
        let ty = self.typed_operand()?;
        self.input.expect(b',')?;
        self.operand(ty)?;
        Ok(Operation { opcode, flags, ty: self.cx.with_scalar_type(ty, Type::I1), detail })
    }

    fn phi(&mut self) -> Result<Operation> {
        let flags = self.flags(Opcode::Phi);
        let ty = self.value_type()?;
        let mut more = self.input.peek() == b'[';
        while more {
            self.input.expect(b'[')?;
            self.operand(ty)?;
            self.input.expect(b',')?;
            self.operand(Type::LABEL)?;
            self.input.expect(b']')?;
            more = self.more_follows();
        }
        Ok(Operation { flags, ..Operation::new(Opcode::Phi, ty) })
    }

    fn gep(&mut self) -> Result<Operation> {
        let flags = self.flags(Opcode::Gep);
        let source = self.ty()?;
        let mut ty = self.next_operand()?;
        while self.more_follows() {
            let index = self.typed_operand()?;
            if index.is_vector() && ty.is_pointer() {
                ty = self.cx.with_scalar_type(index, ty);
            }
        }
        Ok(Operation { opcode: Opcode::Gep, flags, ty, detail: Detail::Gep(source) })
    }

    fn alloca(&mut self) -> Result<Operation> {
        let (inalloca, swift_error) = (self.input.eat_keyword("inalloca"), self.input.eat_keyword("swifterror"));
        let start = self.input.offset();
        let ty = self.ty()?;
        let (mut has_count, mut align, mut space) = (false, None, None);
        while space.is_none() && self.more_follows() {
            if align.is_none() && self.input.eat_keyword("align") {
                align = Some(self.alignment()?);
            } else if self.input.at_keyword("addrspace") || has_count || align.is_some() {
                space = Some(self.address_space()?.ok_or_else(|| self.input.expected("`align` or `addrspace`"))?);
            } else {
                self.typed_operand()?;
                has_count = true;
            }
        }
        if !has_count {
            let one = self.integer(32, 1);
            self.push(one);
        }
        let align = match align {
            Some(align) => align,
            None => self.cx.preferred_align(self.sized(ty, start)?),
        };
        let detail = Detail::Alloca(Alloca { ty, align, inalloca, swift_error });
        Ok(Operation::new(Opcode::Alloca, Type::pointer(space.unwrap_or(0))).with_detail(detail))
    }

    /// Fails unless `ty`, which stood at `start`, has a size.
    fn sized(&self, ty: Type, start: usize) -> Result<Type> {
        let unsized_type =
            || Error::invalid(format!("`{}` has no size", self.type_name(ty)), self.input.token_span(start));
        if self.cx.is_sized(ty) { Ok(ty) } else { Err(unsized_type()) }
    }

    /// Reads `[atomic] [volatile]`.
    #[inline(always)]
    fn access_words(&mut self) -> (bool, bool) {
        (self.input.eat_keyword("atomic"), self.input.eat_keyword("volatile"))
    }

    /// Reads `, align N` if it is next.
    #[inline(always)]
    fn stated_alignment(&mut self) -> Result<Option<Align>> {
        let mut ahead = self.input;
        if let Some(align) = ahead.eat_prefixed_number(", align ").and_then(|bytes| Align::from_bytes(bytes.into())) {
            self.input = ahead;
            return Ok(Some(align));
        }
        if !self.more_follows() {
            return Ok(None);
        }
        self.input.expect_keyword("align")?;
        self.alignment().map(Some)
    }

    /// Reads the end of a `load` or `store` of `ty`, which stood at `start`.
    #[inline(always)]
    fn access(&mut self, (atomic, volatile): (bool, bool), ty: Type, start: usize) -> Result<Detail> {
        let access = if atomic { self.synchronization()? } else { Access::default() };
        let align = match self.stated_alignment()? {
            Some(align) => align,
            None if atomic => return Err(self.input.invalid_from(start, "an atomic access must state its alignment")),
            None => self.cx.abi_align(self.sized(ty, start)?),
        };
        Ok(Detail::Access(Access { align, volatile, ..access }))
    }

    #[inline]
    fn load(&mut self) -> Result<Operation> {
        let words = self.access_words();
        let start = self.input.offset();
        let ty = self.value_type()?;
        self.next_operand()?;
        Ok(Operation::new(Opcode::Load, ty).with_detail(self.access(words, ty, start)?))
    }

    #[inline]
    fn store(&mut self) -> Result<Operation> {
        let words = self.access_words();
        let start = self.input.offset();
        let ty = self.typed_operand()?;
        self.next_operand()?;
        Ok(Operation::new(Opcode::Store, Type::VOID).with_detail(self.access(words, ty, start)?))
    }

    fn ordering(&mut self) -> Result<AtomicOrdering> {
        self.input.eat_word(AtomicOrdering::from_name).ok_or_else(|| {
            let error = self.input.expected("an ordering such as `seq_cst`");
            error.suggesting(self.input.word(), AtomicOrdering::ALL.iter().map(|ordering| ordering.name()))
        })
    }

    /// Reads `[syncscope("name")] ordering`.
    fn synchronization(&mut self) -> Result<Access> {
        let mut scope = None;
        if self.input.eat_keyword("syncscope") {
            let name = self.input.parenthesized(|input| input.string())?;
            scope = (!name.is_empty()).then(|| self.symbol(&name));
        }
        Ok(Access { scope, ordering: Some(self.ordering()?), ..Access::default() })
    }

    fn atomic(&mut self, opcode: Opcode) -> Result<Operation> {
        if opcode == Opcode::Fence {
            return Ok(Operation::new(opcode, Type::VOID).with_detail(Detail::Access(self.synchronization()?)));
        }
        let weak = opcode == Opcode::CmpXchg && self.input.eat_keyword("weak");
        let volatile = self.input.eat_keyword("volatile");
        let mut operator = None;
        if opcode == Opcode::AtomicRmw {
            let found = self.input.eat_word(RmwOp::from_name);
            operator = Some(found.ok_or_else(|| self.input.expected("an operation such as `add` or `xchg`"))?);
        }
        let start = self.input.offset();
        self.typed_operand()?;
        let ty = self.next_operand()?;
        if operator.is_none() {
            self.next_operand()?;
        }
        let mut access = Access { volatile, ..self.synchronization()? };
        let failure = if operator.is_none() { self.ordering()? } else { AtomicOrdering::Monotonic };
        let natural = self.cx.store_size(ty).and_then(Align::from_bytes);
        let odd_size =
            |parser: &Self| parser.input.invalid_from(start, "the size of an atomic value must be a power of two");
        access.align = self.stated_alignment()?.or(natural).ok_or_else(|| odd_size(self))?;
        Ok(match operator {
            Some(operator) => Operation::new(opcode, ty).with_detail(Detail::AtomicRmw(operator, access)),
            None => Operation::new(opcode, self.cx.struct_type(&[ty, Type::I1], false)).with_detail(Detail::CmpXchg {
                access,
                failure,
                weak,
            }),
        })
    }

    fn branch(&mut self) -> Result<Operation> {
        if self.typed_operand()? == Type::LABEL {
            return Ok(Operation::new(Opcode::Br, Type::VOID));
        }
        for _ in 0..2 {
            self.input.expect(b',')?;
            self.destination()?;
        }
        Ok(Operation::new(Opcode::CondBr, Type::VOID))
    }

    /// Reads `keyword` and the token that follows it.
    fn pad_operand(&mut self, keyword: &str) -> Result<()> {
        self.input.expect_keyword(keyword)?;
        self.operand(Type::TOKEN)
    }

    /// Reads `unwind to caller` or `unwind label %block`, and tells whether there is a block.
    fn unwind_destination(&mut self) -> Result<bool> {
        self.input.expect_keyword("unwind")?;
        if self.input.eat_keyword("to") {
            self.input.expect_keyword("caller").map(|()| false)
        } else {
            self.destination().map(|()| true)
        }
    }

    /// Reads a terminator or an exception pad.
    fn control(&mut self, opcode: Opcode) -> Result<Operation> {
        let mut operation = Operation::new(opcode, if opcode.is_pad() { Type::TOKEN } else { Type::VOID });
        match opcode {
            Opcode::Ret => {
                let ty = self.type_or_void()?;
                if !ty.is_void() {
                    self.operand(ty)?;
                }
            }
            Opcode::Resume => drop(self.typed_operand()?),
            Opcode::Switch => self.switch()?,
            Opcode::IndirectBr => {
                self.typed_operand()?;
                self.input.expect(b',')?;
                self.list(b'[', b']', Self::destination)?;
            }
            Opcode::CleanupRet => {
                self.pad_operand("from")?;
                self.unwind_destination()?;
            }
            Opcode::CatchRet => {
                self.pad_operand("from")?;
                self.input.expect_keyword("to")?;
                self.destination()?;
            }
            Opcode::CatchSwitch => {
                self.pad_operand("within")?;
                let handlers = self.cache.draft.lists.operands.len();
                self.list(b'[', b']', Self::destination)?;
                let has_unwind = self.unwind_destination()?;
                self.cache.draft.lists.operands[handlers..].rotate_right(has_unwind.into());
                operation.detail = Detail::CatchSwitch { has_unwind };
            }
            Opcode::CatchPad | Opcode::CleanupPad => {
                self.pad_operand("within")?;
                self.list(b'[', b']', |parser| parser.ty().and_then(|ty| parser.argument(ty)))?;
            }
            Opcode::LandingPad => {
                operation.ty = self.ty()?;
                operation.detail = Detail::LandingPad { cleanup: self.input.eat_keyword("cleanup") };
                self.clauses()?;
            }
            _ => {}
        }
        Ok(operation)
    }

    fn switch(&mut self) -> Result<()> {
        self.typed_operand()?;
        self.input.expect(b',')?;
        self.destination()?;
        self.input.expect(b'[')?;
        while !self.input.eat(b']') {
            self.typed_operand()?;
            self.input.expect(b',')?;
            self.destination()?;
        }
        Ok(())
    }

    fn clauses(&mut self) -> Result<()> {
        while let word @ (b"catch" | b"filter") = self.input.word() {
            let start = self.input.offset();
            self.input.advance(word.len());
            let (ty, clause) = self.typed_constant()?;
            if ty.is_array() != (word == b"filter") {
                return Err(self.input.invalid_from(start, "a `filter` takes an array, and a `catch` does not"));
            }
            self.push(clause);
        }
        Ok(())
    }
}
