//! Functions, variables, aliases, ifuncs and comdats, and the lines that describe the target.

use lapidary_ir::{
    Align, Attachment, Attachments, AttrKind, AttrSet, CallingConvention, CodeModel, ComdatId, ComdatSelection,
    DllStorage, Function, Global, GlobalId, GlobalKind, Linkage, Sanitizers, Symbol, ThreadLocal, Type, UnnamedAddr,
    Variable, Visibility,
};
use smallvec::{SmallVec, smallvec};

use super::attributes::Position;
use super::cursor::Name;
use super::draft::Definition;
use super::parser::Parser;
use crate::error::{Error, Result, Span};

const DEFINITION_WORDS: [&str; 7] =
    ["define", "declare", "attributes", "target", "source_filename", "module", "uselistorder"];

/// What the header section of a module says.
#[derive(Default)]
pub(super) struct Header {
    pub source_filename: Option<Vec<u8>>,
    pub triple: String,
    pub data_layout: (String, Span),
    pub module_asm: Vec<u8>,
}

impl<'p> Parser<'p> {
    #[cold]
    pub(super) fn unexpected_definition(&self) -> Error {
        let words = DEFINITION_WORDS.into_iter().chain(Self::attribute_words());
        self.input.expected("a top-level definition").suggesting(self.input.word(), words)
    }

    pub(super) fn header_line(&mut self, header: &mut Header) -> Result<()> {
        if self.input.eat_keyword("source_filename") {
            self.input.expect(b'=')?;
            header.source_filename = Some(self.input.string()?.into_owned());
        } else if self.input.eat_keyword("module") {
            self.input.expect_keyword("asm")?;
            header.module_asm.extend_from_slice(&self.input.string()?);
            if header.module_asm.last().is_some_and(|&last| last != b'\n') {
                header.module_asm.push(b'\n');
            }
        } else if self.input.eat_keyword("target") {
            let is_triple = self.input.eat_keyword("triple");
            if !is_triple && !self.input.eat_keyword("datalayout") {
                return Err(self.input.expected("`triple` or `datalayout`"));
            }
            self.input.expect(b'=')?;
            let span = self.input.token_span(self.input.offset());
            let text = String::from_utf8(self.input.string()?.into_owned());
            let text = text.map_err(|_| Error::invalid("this string must be UTF-8", span.clone()))?;
            if is_triple { header.triple = text } else { header.data_layout = (text, span) }
        } else {
            return Err(self.unexpected_definition());
        }
        Ok(())
    }

    /// Reads `$name = comdat any`.
    pub(super) fn comdat_definition(&mut self) -> Result<(Name<'p>, ComdatSelection)> {
        let name = self.comdat_name()?;
        self.input.expect(b'=')?;
        self.input.expect_keyword("comdat")?;
        let selection = self.input.eat_word(ComdatSelection::from_name);
        Ok((name, selection.ok_or_else(|| self.input.expected("a selection kind such as `any`"))?))
    }

    fn comdat_name(&mut self) -> Result<Name<'p>> {
        if self.input.peek() != b'$' || self.input.ahead(1).is_ascii_digit() {
            return Err(self.input.expected("the name of a comdat"));
        }
        self.input.name()
    }

    /// Reads what follows the keyword `comdat` of `global`, which stood at `start`.
    fn comdat_reference(&mut self, global: GlobalId, start: usize) -> Result<ComdatId> {
        let name = if self.input.eat(b'(') {
            let name = self.comdat_name()?;
            self.input.expect(b')')?;
            name
        } else {
            Name::Text(self.cx.name_of(global).into())
        };
        self.names
            .comdats
            .get(&name)
            .ok_or_else(|| Error::undefined("comdat", name.spelled('$'), self.input.span_from(start)))
    }

    /// Reads the definition or declaration of `id`, and its body if it has one.
    pub(super) fn global_definition(&mut self, id: GlobalId) -> Result<(Global, Option<Definition>)> {
        let mut global = self.cx[id].clone();
        if global.as_function().is_some() {
            let definition = self.function(id, &mut global)?;
            return Ok((global, definition));
        }
        self.own_name(id)?;
        self.input.expect(b'=')?;
        let is_declaration = matches!(self.input.word(), b"external" | b"extern_weak");
        self.linkage_and_visibility(&mut global)?;
        global.thread_local = self.thread_local()?;
        global.unnamed_addr = self.input.eat_word(UnnamedAddr::from_name);
        match self.input.word() {
            b"alias" | b"ifunc" => self.alias_or_ifunc(&mut global)?,
            _ => self.variable(id, &mut global, is_declaration)?,
        }
        Ok((global, None))
    }

    /// Reads the name that the outline found for `id`.
    fn own_name(&mut self, id: GlobalId) -> Result<()> {
        let start = self.input;
        if self.input.peek() != b'@' {
            return Err(self.input.expected("a name such as `@f`"));
        }
        let is_it = match self.input.name()? {
            Name::Text(name) => *name == *self.cx.name_of(id),
            number => self.names.globals.get(&number) == Some(id),
        };
        if is_it { Ok(()) } else { Err(start.expected("a top-level definition")) }
    }

    fn linkage_and_visibility(&mut self, global: &mut Global) -> Result<()> {
        let start = self.input.offset();
        global.linkage = self.input.eat_word(Linkage::from_name).unwrap_or_default();
        global.dso_local = self.input.eat_keyword("dso_local");
        if !global.dso_local {
            self.input.eat_keyword("dso_preemptable");
        }
        global.visibility = self.input.eat_word(Visibility::from_name).unwrap_or_default();
        global.dll_storage = self.input.eat_word(DllStorage::from_name);
        let fault = if global.dso_local && global.dll_storage == Some(DllStorage::Import) {
            "a `dllimport` global cannot be `dso_local`"
        } else if global.linkage.is_local() && global.visibility != Visibility::Default {
            "a global with local linkage must have default visibility"
        } else if global.linkage.is_local() && global.dll_storage.is_some() {
            "a global with local linkage cannot be imported or exported"
        } else {
            return Ok(());
        };
        Err(self.input.invalid_from(start, fault))
    }

    fn thread_local(&mut self) -> Result<Option<ThreadLocal>> {
        if !self.input.eat_keyword("thread_local") {
            return Ok(None);
        }
        if self.input.peek() != b'(' {
            return Ok(Some(ThreadLocal::GeneralDynamic));
        }
        self.input.parenthesized(|input| {
            let model =
                input.eat_word(|word| ThreadLocal::from_name(word).filter(|&it| it != ThreadLocal::GeneralDynamic));
            model.map(Some).ok_or_else(|| input.expected("`localdynamic`, `initialexec` or `localexec`"))
        })
    }

    /// Reads a string, of which the empty one means nothing.
    fn optional_symbol(&mut self) -> Result<Option<Symbol>> {
        let symbol = self.string_symbol()?;
        Ok(Some(symbol).filter(|&symbol| !self.cx.bytes(symbol).is_empty()))
    }

    fn variable(&mut self, id: GlobalId, global: &mut Global, is_declaration: bool) -> Result<()> {
        global.address_space = self.address_space()?.unwrap_or(0);
        let mut variable = Variable {
            externally_initialized: self.input.eat_keyword("externally_initialized"),
            ..Variable::default()
        };
        variable.constant = self.input.eat_keyword("constant");
        if !variable.constant && !self.input.eat_keyword("global") {
            let words = Linkage::ALL.iter().map(|linkage| linkage.name()).chain(["global", "constant", "alias"]);
            return Err(self.input.expected("`global` or `constant`").suggesting(self.input.word(), words));
        }
        let start = self.input.offset();
        let ty = self.ty()?;
        if ty.is_function() || [Type::LABEL, Type::METADATA, Type::TOKEN, Type::X86_AMX].contains(&ty) {
            return Err(self.input.invalid_from(start, "a global variable cannot have this type"));
        }
        global.value_type = ty;
        if !is_declaration {
            variable.initializer = Some(self.constant(ty)?);
        }
        let mut attachments = SmallVec::<[Attachment; 2]>::new();
        while self.input.eat(b',') {
            if self.input.at_metadata_name() {
                attachments.push(self.attachment()?);
            } else {
                self.variable_property(id, global, &mut variable)?;
            }
        }
        global.attachments = Attachments::new(self.cx, attachments);
        variable.attributes = self.attributes(Position::Function)?;
        global.kind = GlobalKind::Variable(variable);
        Ok(())
    }

    fn variable_property(&mut self, id: GlobalId, global: &mut Global, variable: &mut Variable) -> Result<()> {
        let (start, word) = (self.input, self.input.word());
        self.input.advance(word.len());
        match word {
            b"align" => global.align = Some(self.alignment()?),
            b"section" => global.section = self.optional_symbol()?,
            b"partition" => global.partition = self.optional_symbol()?,
            b"comdat" => global.comdat = Some(self.comdat_reference(id, start.offset())?),
            b"code_model" => {
                let name = self.input;
                let model = CodeModel::from_name(&self.input.string()?);
                variable.code_model = Some(model.ok_or_else(|| name.expected("a code model such as `\"small\"`"))?);
            }
            b"no_sanitize_address" => variable.sanitizers |= Sanitizers::NO_ADDRESS,
            b"no_sanitize_hwaddress" => variable.sanitizers |= Sanitizers::NO_HWADDRESS,
            b"sanitize_memtag" => variable.sanitizers |= Sanitizers::MEMTAG,
            b"sanitize_address_dyninit" => variable.sanitizers |= Sanitizers::DYNAMIC_INIT,
            _ => {
                let error = start.expected("a property such as `align` or `section`");
                return Err(error.suggesting(word, ["align", "section", "partition", "comdat", "code_model"]));
            }
        }
        Ok(())
    }

    fn alias_or_ifunc(&mut self, global: &mut Global) -> Result<()> {
        let is_alias = self.input.skip_token() == b"alias";
        global.value_type = self.ty()?;
        self.input.expect(b',')?;
        let start = self.input.offset();
        let (ty, target) = match self.input.word() {
            b"bitcast" | b"getelementptr" | b"addrspacecast" | b"inttoptr" => self.constant_expression()?,
            _ => self.typed_constant()?,
        };
        let not_pointer = || self.input.invalid_from(start, "an alias or ifunc must refer to a pointer");
        global.address_space = ty.address_space().ok_or_else(not_pointer)?;
        global.kind = if is_alias { GlobalKind::Alias(target) } else { GlobalKind::IFunc(target) };
        let mut attachments = Vec::new();
        while self.input.eat(b',') {
            if !is_alias && self.input.at_metadata_name() {
                attachments.push(self.attachment()?);
            } else {
                self.input.expect_keyword("partition")?;
                global.partition = self.optional_symbol()?;
            }
        }
        global.attachments = Attachments::new(self.cx, attachments);
        Ok(())
    }

    pub(super) fn calling_convention(&mut self) -> Result<CallingConvention> {
        // No convention starts like the commonest types and attributes, so most calls stop here.
        if matches!(self.input.peek(), b'v' | b'n' | b'%')
            || self.input.peek() == b'i' && self.input.ahead(1).is_ascii_digit()
        {
            return Ok(CallingConvention::C);
        }
        let start = self.input.offset();
        if self.input.eat_keyword("riscv_vls_cc") {
            let length = if self.input.peek() == b'(' { self.input.parenthesized(|input| input.u32())? } else { 128 };
            let convention = CallingConvention::from_name(format!("riscv_vls_cc({length})").as_bytes());
            return convention.ok_or_else(|| self.input.invalid_from(start, "no convention has this vector length"));
        }
        if let Some(convention) = self.input.eat_word(CallingConvention::from_name) {
            return Ok(convention);
        }
        if let [b'c', b'c'] | [b'c', b'c', b'0'..=b'9', ..] = self.input.word() {
            self.input.advance(2);
            return Ok(CallingConvention(self.input.unsigned(1023)? as u16));
        }
        Ok(CallingConvention::C)
    }

    fn push_attachments(&mut self, attachments: &mut SmallVec<[Attachment; 2]>) -> Result<()> {
        while self.input.at_metadata_name() {
            attachments.push(self.attachment()?);
        }
        Ok(())
    }

    fn function(&mut self, id: GlobalId, global: &mut Global) -> Result<Option<Definition>> {
        let mut attachments = SmallVec::new();
        let is_definition = self.input.eat_keyword("define");
        if !is_definition {
            if !self.input.eat_keyword("declare") {
                return Err(self.unexpected_definition());
            }
            self.push_attachments(&mut attachments)?;
        }
        let start = self.input;
        self.linkage_and_visibility(global)?;
        let fits = match global.linkage {
            Linkage::External => true,
            Linkage::ExternWeak => !is_definition,
            Linkage::Appending | Linkage::Common => false,
            _ => is_definition,
        };
        if !fits {
            let what = if is_definition { "definition" } else { "declaration" };
            return Err(start.invalid(format!("a function {what} cannot have this linkage")));
        }
        self.function_header(id, global)?;
        if is_definition {
            self.push_attachments(&mut attachments)?;
        }
        global.attachments = Attachments::new(self.cx, attachments);
        is_definition.then(|| self.body(id)).transpose()
    }

    fn function_header(&mut self, id: GlobalId, global: &mut Global) -> Result<()> {
        let mut function = Function { convention: self.calling_convention()?, ..Function::default() };
        let mut sets: SmallVec<[AttrSet; 16]> = smallvec![AttrSet::EMPTY, self.attributes(Position::Result)?];
        let start = self.input.offset();
        let result = self.type_or_void()?;
        if result.is_function() || result == Type::LABEL || result == Type::METADATA {
            return Err(self.input.invalid_from(start, "a function cannot return this type"));
        }
        self.own_name(id)?;
        self.cache.draft.clear();
        let mut params = SmallVec::<[Type; 16]>::new();
        let variadic = self.parameter_list(|parser, ty| {
            params.push(ty);
            sets.push(parser.attributes(Position::Parameter)?);
            parser.define_parameter(ty)
        })?;
        self.cache.draft.is_variadic = variadic;
        global.value_type = self.function_type_of(result, &params, variadic);
        global.unnamed_addr = self.input.eat_word(UnnamedAddr::from_name);
        global.address_space = self.address_space()?.unwrap_or(self.cx.data_layout().program_address_space());
        sets[0] = self.attributes(Position::Function)?;
        if let Some(align) = sets[0].alignment(self.cx) {
            (global.align, sets[0]) = (Align::from_bytes(align), sets[0].without(self.cx, AttrKind::Alignment));
        }
        function.attributes = self.attribute_list(&sets);
        self.function_properties(id, global, &mut function)?;
        global.kind = GlobalKind::Function(function);
        Ok(())
    }

    fn function_properties(&mut self, id: GlobalId, global: &mut Global, function: &mut Function) -> Result<()> {
        if self.input.eat_keyword("section") {
            global.section = self.optional_symbol()?;
        }
        if self.input.eat_keyword("partition") {
            global.partition = self.optional_symbol()?;
        }
        let start = self.input.offset();
        if self.input.eat_keyword("comdat") {
            global.comdat = Some(self.comdat_reference(id, start)?);
        }
        if self.input.eat_keyword("align") {
            global.align = global.align.or(Some(self.alignment()?));
        }
        if self.input.eat_keyword("gc") {
            function.gc = self.optional_symbol()?;
        }
        let Function { prefix, prologue, personality, .. } = function;
        for (keyword, operand) in [("prefix", prefix), ("prologue", prologue), ("personality", personality)] {
            if self.input.eat_keyword(keyword) {
                *operand = Some(self.typed_constant()?.1);
            }
        }
        Ok(())
    }
}
