//! `call`, `invoke` and `callbr`.

use std::borrow::Cow;

use lapidary_ir::{
    AttrList, AttrSet, BundleSpan, CallInfo, Detail, GlobalId, InlineAsm, Node, NodeId, NodeKind, Opcode, Operation,
    TailKind, Type, Value, upgrade,
};
use smallvec::{SmallVec, smallvec};

use super::attributes::Position;
use super::cursor::Name;
use super::parser::Parser;
use crate::error::Result;

/// A callee, some of which can be made only once the arguments have shown the function's type.
enum Callee<'p> {
    Value(Value),
    Assembly(InlineAsm),
    /// An intrinsic that the module does not declare, and where its name stands.
    Undeclared(Cow<'p, [u8]>, usize),
}

impl<'p> Parser<'p> {
    pub(super) fn call(&mut self, opcode: Opcode, tail: Option<TailKind>) -> Result<Operation> {
        let flags = self.flags(opcode);
        let convention = self.calling_convention()?;
        let mut sets: SmallVec<[AttrSet; 16]> = smallvec![AttrSet::EMPTY, self.attributes(Position::Result)?];
        let space = self.address_space()?.unwrap_or(self.cx.data_layout().program_address_space());
        let start = self.input.offset();
        let stated = self.type_or_void()?;
        if stated == Type::LABEL || stated == Type::METADATA {
            return Err(self.input.invalid_from(start, "a function cannot return this type"));
        }
        let callee = self.callee(Type::pointer(space))?;
        let types = self.arguments(&mut sets, tail == Some(TailKind::MustTail) && self.cache.draft.is_variadic)?;
        let function_type = if stated.is_function() { stated } else { self.function_type_of(stated, &types, false) };
        sets[0] = self.attributes(Position::Function)?;
        if self.input.peek() == b'[' {
            self.bundles()?;
        }
        if opcode != Opcode::Call {
            self.input.expect_keyword("to")?;
            self.destination()?;
            if opcode == Opcode::Invoke {
                self.input.expect_keyword("unwind")?;
                self.destination()?;
            } else {
                self.list(b'[', b']', Self::destination)?;
            }
        }
        let callee = match callee {
            Callee::Value(value) => value,
            Callee::Assembly(asm) => self.cx.inline_asm(InlineAsm { function_type, ..asm }).into(),
            Callee::Undeclared(name, start) => {
                self.undeclared_intrinsic(name.into_owned(), function_type, start).into()
            }
        };
        self.push(callee);
        let ty = self.cx.as_function(stated).map_or(stated, |function| function.result);
        let info = CallInfo { function_type, attributes: self.attribute_list(&sets), convention, tail };
        Ok(Operation { opcode, flags, ty, detail: Detail::Call(info) })
    }

    fn callee(&mut self, ty: Type) -> Result<Callee<'p>> {
        let start = self.input.offset();
        if self.input.peek() == b'@' {
            let name = self.input.name()?;
            return match (self.names.globals.get(&name), name) {
                (Some(global), _) => self.check_address(global, ty, start).map(|()| Callee::Value(global.into())),
                (None, Name::Text(name)) if name.starts_with(b"llvm.") => Ok(Callee::Undeclared(name, start)),
                (None, name) => Err(self.undefined_global(&name, start)),
            };
        }
        if !self.input.eat_keyword("asm") {
            return self.value(ty).map(Callee::Value);
        }
        let [side_effects, align_stack, intel_dialect, unwinds] =
            ["sideeffect", "alignstack", "inteldialect", "unwind"].map(|word| self.input.eat_keyword(word));
        let text = self.string_symbol()?;
        self.input.expect(b',')?;
        let constraints = self.string_symbol()?;
        let function_type = Type::VOID;
        Ok(Callee::Assembly(InlineAsm {
            function_type,
            text,
            constraints,
            side_effects,
            align_stack,
            intel_dialect,
            unwinds,
        }))
    }

    /// A stand-in for the intrinsic `name`, under a name that no text can spell. It is renamed when all is read.
    fn undeclared_intrinsic(&mut self, name: Vec<u8>, ty: Type, start: usize) -> GlobalId {
        let span = self.input.token_span(start);
        let mut undeclared = self.names.undeclared.lock();
        let stand_in = [&name, format!(".\0{}", undeclared.len()).as_bytes()].concat();
        let declare = || (self.cx.declare_function(stand_in, ty, AttrList::EMPTY), span.clone());
        let (function, last) = undeclared.entry((name, ty)).or_insert_with(declare);
        if span.start > last.start {
            *last = span;
        }
        *function
    }

    /// Reads the arguments, adds their attributes to `sets`, and gives their types.
    fn arguments(&mut self, sets: &mut SmallVec<[AttrSet; 16]>, forwards_rest: bool) -> Result<SmallVec<[Type; 16]>> {
        let (start, mut types, mut has_rest) = (self.input.offset(), SmallVec::new(), false);
        self.list(b'(', b')', |parser| {
            if forwards_rest && parser.input.eat_bytes("...") {
                has_rest = true;
                return if parser.input.peek() == b')' { Ok(()) } else { Err(parser.input.expected("`)`")) };
            }
            let ty = parser.ty()?;
            types.push(ty);
            sets.push(if ty == Type::METADATA { AttrSet::EMPTY } else { parser.attributes(Position::Parameter)? });
            parser.argument(ty)
        })?;
        if forwards_rest && !has_rest {
            return Err(self.input.invalid_from(start, "a `musttail` call in a variadic function must end in `...`"));
        }
        Ok(types)
    }

    /// Reads an operand that may be of type `metadata`.
    #[inline]
    pub(super) fn argument(&mut self, ty: Type) -> Result<()> {
        if ty != Type::METADATA {
            return self.operand(ty);
        }
        let start = self.input.offset();
        let is_node_or_string = self.input.peek() == b'!';
        let (values, is_list) = self.debug_values()?;
        let draft = &mut self.cache.draft;
        if is_list {
            // Only a debug intrinsic takes a list. It becomes a record, which finds the list here.
            draft.argument_list = Some((values, self.input.span_from(start)));
            draft.lists.operands.push(self.cx.tuple(&[]).into());
        } else {
            // As an operand, a tuple of one constant stands for that constant.
            let tuple = values[0].as_node().map(|node| &self.cx[node]).filter(|node| node.kind == NodeKind::Tuple);
            let value = match tuple.map(Node::fields) {
                Some([None]) => self.cx.tuple(&[]).into(),
                Some(&[Some(only)]) if only.as_constant().is_some() => draft.wrap(only.into()),
                _ if is_node_or_string => values[0],
                _ => draft.wrap(values[0]),
            };
            draft.lists.operands.push(value);
        }
        Ok(())
    }

    fn bundles(&mut self) -> Result<()> {
        let start = self.input.offset();
        let mut spans = Vec::new();
        self.list(b'[', b']', |parser| {
            let tag = parser.string_symbol()?;
            let first = parser.cache.draft.lists.operands.len();
            parser.list(b'(', b')', |parser| parser.ty().and_then(|ty| parser.argument(ty)))?;
            spans.push(BundleSpan { tag, length: (parser.cache.draft.lists.operands.len() - first) as u32 });
            Ok(())
        })?;
        if spans.is_empty() {
            return Err(self.input.invalid_from(start, "a list of operand bundles cannot be empty"));
        }
        let draft = &mut self.cache.draft;
        draft.bundles.push((draft.next_inst(), spans));
        Ok(())
    }

    /// If the call whose operands start at `first` is to a debug intrinsic, makes it a record instead.
    #[inline]
    pub(super) fn upgrade_debug_call(&mut self, first: usize, location: Option<NodeId>) -> bool {
        let draft = &mut self.cache.draft;
        let Some((callee, arguments)) = draft.lists.operands[first..].split_last() else { return false };
        let name = callee.as_global().filter(|&it| self.cx[it].has_reserved_name()).map(|it| self.cx.name_of(it));
        let Some(intrinsic) = name.and_then(upgrade::DebugIntrinsic::from_name) else { return false };
        let arguments: SmallVec<[Value; 6]> = arguments.iter().map(|&argument| draft.unwrap(argument)).collect();
        let inst = draft.next_inst();
        let list = draft.argument_list.take().map(|(values, _)| values);
        draft
            .records
            .extend(intrinsic.record(self.cx, &arguments, list.as_deref(), location).map(|record| (inst, record)));
        draft.lists.operands.truncate(first);
        draft.bundles.pop_if(|bundles| bundles.0 == inst);
        true
    }
}
