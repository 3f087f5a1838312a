//! Types, and the definitions of named ones.

use lapidary_ir::{ArrayType, Context, FloatFormat, FunctionType, TargetType, Type, TypeKind, VectorType};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cursor::Name;
use super::parser::Parser;
use super::scan::{WordTable, packed};
use crate::error::{Error, Result, Span};
use crate::limits;

type Types = SmallVec<[Type; 8]>;

const TYPE_WORDS: [&str; 13] = [
    "ptr",
    "void",
    "float",
    "double",
    "half",
    "bfloat",
    "fp128",
    "x86_fp80",
    "ppc_fp128",
    "label",
    "metadata",
    "token",
    "x86_amx",
];

/// The commonest types by their first three bytes, each with its name (in the top of a window) and the name's length.
static COMMON_TYPES: WordTable<(u64, u8, Type)> = {
    let types: [(&[u8], u8, Type); 11] = [
        (b"ptr", 3, Type::PTR),
        (b"i64", 3, Type::I64),
        (b"i32", 3, Type::I32),
        (b"label", 5, Type::LABEL),
        (b"i8 ", 2, Type::I8),
        (b"i8,", 2, Type::I8),
        (b"i1 ", 2, Type::I1),
        (b"i1,", 2, Type::I1),
        (b"i16", 3, Type::I16),
        (b"double", 6, Type::DOUBLE),
        (b"float", 5, Type::FLOAT),
    ];
    let (mut table, mut index) = (WordTable::EMPTY, 0);
    while index < types.len() {
        let (name, length, ty) = types[index];
        table.insert(packed(name) & 0xff_ffff, (packed(name) << (64 - 8 * length), length, ty));
        index += 1;
    }
    table
};

/// Whether `ty` can be a field of a struct.
fn is_field_type(ty: Type) -> bool {
    !(ty.is_function() || [Type::VOID, Type::LABEL, Type::METADATA, Type::TOKEN].contains(&ty))
}

/// Whether a value can have the type `ty`.
pub(super) fn is_first_class(cx: &Context, ty: Type) -> bool {
    !(ty.is_void() || ty.is_function() || cx.as_struct(ty).is_some_and(|record| record.is_opaque()))
}

impl<'p> Parser<'p> {
    /// Reads any type but `void`.
    #[inline(always)]
    pub(super) fn ty(&mut self) -> Result<Type> {
        self.common_type().map_or_else(|| self.any_type_but_void(), Ok)
    }

    #[inline(never)]
    fn any_type_but_void(&mut self) -> Result<Type> {
        let start = self.input.offset();
        let ty = self.any_type()?;
        if ty.is_void() {
            return Err(self.input.invalid_from(start, "only the result of a function can be `void`"));
        }
        Ok(ty)
    }

    #[inline(always)]
    pub(super) fn type_or_void(&mut self) -> Result<Type> {
        if self.input.starts_with("void @") {
            self.input.advance(4);
            return Ok(Type::VOID);
        }
        self.common_type().map_or_else(|| self.any_type(), Ok)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn common_type(&mut self) -> Option<Type> {
        let window = self.input.window();
        let (name, length, ty) = COMMON_TYPES.get(window & 0xff_ffff)?;
        (window << (64 - 8 * length) == name && self.input.eat_plain_type(length.into())).then_some(ty)
    }

    fn any_type(&mut self) -> Result<Type> {
        let start = self.input.offset();
        let ty = if self.input.eat_keyword("ptr") {
            if self.input.peek() == b'a' || self.input.peek() == b'*' { self.pointer_type_rest()? } else { Type::PTR }
        } else if let Some(width) = self.input.eat_integer_type() {
            if !(1..=limits::INTEGER_WIDTH.into()).contains(&width) {
                return Err(self.bad_integer_width(start, width));
            }
            Type::int(width as u32)
        } else {
            self.other_type()?
        };
        if matches!(self.input.peek(), b'(' | b'*' | b'a') { self.type_suffixes(start, ty) } else { Ok(ty) }
    }

    #[cold]
    fn bad_integer_width(&self, start: usize, width: u64) -> Error {
        match width {
            0 => self.input.invalid_from(start, "an integer type has at least one bit"),
            _ => Error::limit("the width of an integer type", limits::INTEGER_WIDTH, self.input.span_from(start)),
        }
    }

    fn pointer_type_rest(&mut self) -> Result<Type> {
        let space = self.address_space()?.unwrap_or(0);
        if self.input.peek() == b'*' {
            return Err(self.input.invalid("`ptr*` is not a type").with_help("write `ptr`".to_owned()));
        }
        Ok(Type::pointer(space))
    }

    fn other_type(&mut self) -> Result<Type> {
        match self.input.peek() {
            b'%' => self.named_type(),
            b'[' => self.nested(Self::array_type),
            b'{' | b'<' if self.at_struct_body() => {
                let (fields, packed) = self.nested(Self::struct_body)?;
                let is_it =
                    |ty| self.cx.as_struct(ty).is_some_and(|it| *it.fields() == *fields && it.is_packed() == packed);
                Ok(self.cache.types.get(&fields, is_it, || self.cx.struct_type(&fields, packed)))
            }
            b'<' => self.nested(Self::vector_type),
            _ => self.keyword_type(),
        }
    }

    fn keyword_type(&mut self) -> Result<Type> {
        let word = self.input.word();
        let ty = match word {
            b"void" => Type::VOID,
            b"float" => Type::FLOAT,
            b"double" => Type::DOUBLE,
            b"label" => Type::LABEL,
            b"metadata" => Type::METADATA,
            b"token" => Type::TOKEN,
            b"half" => Type::HALF,
            b"bfloat" => Type::float(FloatFormat::BFloat),
            b"fp128" => Type::float(FloatFormat::Quad),
            b"x86_fp80" => Type::float(FloatFormat::X87),
            b"ppc_fp128" => Type::float(FloatFormat::PpcDouble),
            b"x86_amx" => Type::X86_AMX,
            b"x86_mmx" => self.cx.vector_type(Type::I64, 1),
            b"target" => return self.nested(Self::target_type),
            _ => return Err(self.input.expected("a type").suggesting(word, Self::attribute_words().chain(TYPE_WORDS))),
        };
        self.input.advance(word.len());
        Ok(ty)
    }

    fn named_type(&mut self) -> Result<Type> {
        let start = self.input.offset();
        let name = self.input.name()?;
        self.names.types.get(&name).ok_or_else(|| {
            let error = Error::undefined("type", name.spelled('%'), self.input.token_span(start));
            error.suggesting(name.spelled('%').as_bytes(), self.names.types.spellings('%'))
        })
    }

    /// Reads parameter lists, and the stars of the typed pointers of LLVM 14 and earlier.
    fn type_suffixes(&mut self, start: usize, mut ty: Type) -> Result<Type> {
        loop {
            if self.input.peek() == b'(' {
                if ty.is_function() || ty == Type::LABEL || ty == Type::METADATA {
                    return Err(self.input.invalid_from(start, "a function cannot return this type"));
                }
                ty = self.nested(|parser| parser.function_type(ty))?;
            } else if self.input.peek() == b'*' || self.input.at_keyword("addrspace") {
                if ty.is_void() || [Type::LABEL, Type::METADATA, Type::TOKEN, Type::X86_AMX].contains(&ty) {
                    return Err(self.input.invalid_from(start, "nothing can point to this type"));
                }
                ty = Type::pointer(self.address_space()?.unwrap_or(0));
                self.input.expect(b'*')?;
            } else {
                return Ok(ty);
            }
        }
    }

    fn function_type(&mut self, result: Type) -> Result<Type> {
        let mut params = Types::new();
        let variadic = self.parameter_list(|parser, ty| {
            params.push(ty);
            if parser.input.peek() == b'%' {
                return Err(parser.input.invalid("the parameters of a function type have no names"));
            }
            Ok(())
        })?;
        Ok(self.function_type_of(result, &params, variadic))
    }

    pub(super) fn function_type_of(&mut self, result: Type, params: &[Type], variadic: bool) -> Type {
        let is_it = |it: &FunctionType| it.result == result && *it.params == *params && it.variadic == variadic;
        let make = || self.cx.function_type(result, params, variadic);
        self.cache.types.get(&(result, params), |ty| self.cx.as_function(ty).is_some_and(is_it), make)
    }

    /// Reads `(type rest, type rest, ...)`, where `rest` reads what follows each type. True if it ends in `...`.
    pub(super) fn parameter_list(&mut self, mut rest: impl FnMut(&mut Self, Type) -> Result<()>) -> Result<bool> {
        let mut variadic = false;
        self.list(b'(', b')', |parser| {
            if variadic {
                return Err(parser.input.invalid("`...` must come last"));
            }
            variadic = parser.input.eat_bytes("...");
            if variadic {
                return Ok(());
            }
            let start = parser.input.offset();
            let ty = parser.ty()?;
            if !is_first_class(parser.cx, ty) || ty == Type::LABEL {
                return Err(parser.input.invalid_from(start, "a parameter cannot have this type"));
            }
            rest(parser, ty)
        })?;
        Ok(variadic)
    }

    /// Reads `addrspace(N)` if it is next.
    pub(super) fn address_space(&mut self) -> Result<Option<u32>> {
        if !self.input.eat_keyword("addrspace") {
            return Ok(None);
        }
        self.input.expect(b'(')?;
        let start = self.input.offset();
        let space = if self.input.peek() == b'"' {
            let layout = self.cx.data_layout();
            match &*self.input.string()? {
                b"A" => layout.alloca_address_space(),
                b"G" => layout.globals_address_space(),
                b"P" => layout.program_address_space(),
                name => layout.address_space_named(name).ok_or_else(|| {
                    self.input.invalid_from(start, "the data layout has no address space of this name")
                })?,
            }
        } else {
            self.input.u32()?
        };
        if space > limits::ADDRESS_SPACE {
            return Err(Error::limit("the address space", limits::ADDRESS_SPACE, self.input.span_from(start)));
        }
        self.input.expect(b')')?;
        Ok(Some(space))
    }

    /// Reads `x type` and the closing bracket.
    fn element_type(&mut self, close: u8, of: &str, is_valid: impl Fn(Type) -> bool) -> Result<Type> {
        self.input.expect_keyword("x")?;
        let start = self.input.offset();
        let element = self.ty()?;
        if !is_valid(element) {
            return Err(self.input.invalid_from(start, format!("{of} cannot have elements of this type")));
        }
        self.input.expect(close)?;
        Ok(element)
    }

    fn array_type(&mut self) -> Result<Type> {
        self.input.advance(1);
        let length = self.input.u64()?;
        let element = self.element_type(b']', "an array", |ty| is_field_type(ty) && ty != Type::X86_AMX)?;
        let is_it = |ty| self.cx.as_array(ty) == Some(ArrayType { element, length });
        Ok(self.cache.types.get(&(element, length), is_it, || self.cx.array_type(element, length)))
    }

    fn vector_type(&mut self) -> Result<Type> {
        self.input.advance(1);
        let scalable = self.input.eat_keyword("vscale");
        if scalable {
            self.input.expect_keyword("x")?;
        }
        let start = self.input.offset();
        let length = self.input.u32()?;
        if length == 0 {
            return Err(self.input.invalid_from(start, "a vector has at least one element"));
        }
        let cx = self.cx;
        let is_lane = |ty: Type| ty.is_integer() || ty.is_float() || ty.is_pointer() || is_target_lane(cx, ty);
        let element = self.element_type(b'>', "a vector", is_lane)?;
        let vector = VectorType { element, length, scalable };
        Ok(self.cache.types.get(&vector, |ty| cx.as_vector(ty) == Some(vector), || cx.intern_vector_type(vector)))
    }

    /// Whether `{` or `<{` is next.
    pub(super) fn at_struct_body(&self) -> bool {
        let mut ahead = self.input;
        ahead.eat(b'<');
        ahead.peek() == b'{'
    }

    /// Reads the fields of a struct, and whether it is packed.
    pub(super) fn struct_body(&mut self) -> Result<(Types, bool)> {
        let packed = self.input.eat(b'<');
        let mut fields = Types::new();
        self.list(b'{', b'}', |parser| {
            let start = parser.input.offset();
            let field = parser.ty()?;
            if !is_field_type(field) {
                return Err(parser.input.invalid_from(start, "a struct cannot have a field of this type"));
            }
            fields.push(field);
            Ok(())
        })?;
        if packed {
            self.input.expect(b'>')?;
        }
        Ok((fields, packed))
    }

    fn target_type(&mut self) -> Result<Type> {
        let start = self.input.offset();
        self.input.expect_keyword("target")?;
        self.input.expect(b'(')?;
        let name = self.input.string()?;
        let (mut types, mut ints) = (Vec::new(), Vec::new());
        while self.input.eat(b',') {
            if self.input.peek().is_ascii_digit() || !ints.is_empty() {
                ints.push(self.input.u32()?);
            } else {
                types.push(self.type_or_void()?);
            }
        }
        self.input.expect(b')')?;
        let shape = match &*name {
            b"aarch64.svcount" => Some((0, 0)),
            b"riscv.vector.tuple" => Some((1, 1)),
            b"amdgcn.named.barrier" => Some((0, 1)),
            _ => None,
        };
        if let Some((type_count, int_count)) = shape.filter(|&shape| shape != (types.len(), ints.len())) {
            let message = format!("this target type takes {type_count} type and {int_count} integer parameters");
            return Err(self.input.invalid_from(start, message));
        }
        Ok(self.cx.target_type(TargetType { name: self.cx.symbol(&name), types: types.into(), ints: ints.into() }))
    }

    /// Reads `%name = type`, and gives the name.
    pub(super) fn type_definition_head(&mut self) -> Result<Name<'p>> {
        let name = self.input.name()?;
        self.input.expect(b'=')?;
        self.input.expect_keyword("type")?;
        Ok(name)
    }

    /// Reads what follows `type`: the body of the struct `record`, or else the type that the name is short for.
    pub(super) fn type_definition_body(&mut self, record: Option<Type>) -> Result<Type> {
        let Some(record) = record else { return self.ty() };
        if !self.input.eat_keyword("opaque") {
            let (fields, packed) = self.struct_body()?;
            self.cx.define_struct(record, &fields, packed);
        }
        Ok(record)
    }
}

fn is_target_lane(cx: &Context, ty: Type) -> bool {
    matches!(cx.kind_of(ty), TypeKind::Target(target) if cx.target_type_properties(target).can_be_lane)
}

/// Measures types with their names looked through.
#[derive(Default)]
pub(super) struct TypeMeasures {
    /// `None` while a type is being measured.
    known: FxHashMap<Type, Option<Measure>>,
}

#[derive(Clone, Copy)]
struct Measure {
    depth: u32,
    /// How many types are printed for it.
    size: u32,
}

impl TypeMeasures {
    /// Fails if `root`, whose name stands at `span`, contains itself or exceeds a limit.
    pub fn check(&mut self, cx: &Context, root: Type, span: &Span) -> Result<()> {
        let mut pending = vec![(root, false)];
        while let Some((ty, parts_are_known)) = pending.pop() {
            if parts_are_known {
                let mut whole = Measure { depth: 1, size: 1 };
                for part in cx.subtypes(ty).filter_map(|part| *self.known.get(&part)?) {
                    whole.depth = whole.depth.max(part.depth + 1);
                    whole.size = if ty.is_named_struct() { 1 } else { whole.size.saturating_add(part.size) };
                }
                if whole.depth > limits::TYPE_DEPTH {
                    return Err(Error::limit("the depth of this type", limits::TYPE_DEPTH, span.clone()));
                }
                if whole.size > limits::ALIAS_SIZE {
                    return Err(Error::limit("the size of this type, spelled out,", limits::ALIAS_SIZE, span.clone()));
                }
                self.known.insert(ty, Some(whole));
                continue;
            }
            match self.known.get(&ty) {
                Some(Some(_)) => {}
                Some(None) => {
                    return Err(Error::invalid("this type holds a struct that contains itself", span.clone()));
                }
                None => {
                    self.known.insert(ty, None);
                    pending.push((ty, true));
                    pending.extend(cx.subtypes(ty).filter(|part| part.is_compound()).map(|part| (part, false)));
                }
            }
        }
        Ok(())
    }
}
