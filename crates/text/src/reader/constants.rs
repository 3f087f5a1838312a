//! Constants and constant expressions.

use std::sync::atomic::Ordering;

use lapidary_ir::{Constant, ConstantExpr, Flags, GlobalId, Label, Opcode, Type, TypeKind, Value, upgrade};
use smallvec::SmallVec;

use super::cursor::Name;
use super::parser::Parser;
use super::types::is_first_class;
use crate::error::{Error, Result};
use crate::limits;

const CONSTANT_WORDS: [&str; 8] = ["true", "false", "null", "none", "undef", "poison", "zeroinitializer", "splat"];

impl Parser<'_> {
    /// Reads a type and a constant of it.
    pub(super) fn typed_constant(&mut self) -> Result<(Type, Constant)> {
        let ty = self.ty()?;
        Ok((ty, self.constant(ty)?))
    }

    /// Reads a constant of type `ty`.
    #[inline]
    pub(super) fn constant(&mut self, ty: Type) -> Result<Constant> {
        if let Some(width) = ty.int_width()
            && let Some(value) = self.input.eat_small_integer()
        {
            return Ok(self.integer(width, value));
        }
        if self.input.peek() == b'@' {
            return Ok(self.global_reference(ty)?.into());
        }
        self.other_constant(ty)
    }

    /// Reads `@name`.
    pub(super) fn global(&mut self) -> Result<GlobalId> {
        let start = self.input.offset();
        if self.input.peek() != b'@' {
            return Err(self.input.expected("a global"));
        }
        let name = self.input.name()?;
        self.names.globals.get(&name).ok_or_else(|| self.undefined_global(&name, start))
    }

    #[cold]
    pub(super) fn undefined_global(&self, name: &Name<'_>, start: usize) -> Error {
        let error = Error::undefined("global", name.spelled('@'), self.input.token_span(start));
        error.suggesting(name.spelled('@').as_bytes(), self.names.globals.spellings('@'))
    }

    fn global_reference(&mut self, ty: Type) -> Result<GlobalId> {
        let start = self.input.offset();
        let global = self.global()?;
        self.check_address(global, ty, start)?;
        Ok(global)
    }

    /// Fails unless the address of `global`, mentioned at `start`, has the type `ty`.
    #[inline]
    pub(super) fn check_address(&self, global: GlobalId, ty: Type, start: usize) -> Result<()> {
        let found = self.cx[global].pointer_type();
        if found != ty && ty.is_pointer() && !self.names.spaces_are_known {
            self.names.space_is_in_doubt.store(true, Ordering::Relaxed);
            return Ok(());
        }
        self.check_type(ty, found, start)
    }

    fn other_constant(&mut self, ty: Type) -> Result<Constant> {
        let start = self.input.offset();
        match self.input.peek() {
            b'[' | b'{' | b'<' => return self.nested(|parser| parser.aggregate(ty)),
            b'%' => return Err(self.input.invalid("a local value cannot stand where a constant is needed")),
            b'-' | b'+' | b'0'..=b'9' | b'u' | b's' | b'f' => {
                if let Some(number) = self.input.eat_number() {
                    return self.numeric_constant(number, ty, start);
                }
            }
            _ => {}
        }
        let (cx, word) = (self.cx, self.input.word());
        let is_data = is_first_class(cx, ty) && ty != Type::LABEL && ty != Type::METADATA;
        let has_zero =
            !matches!(cx.kind_of(ty), TypeKind::Target(target) if !cx.target_type_properties(target).has_zero);
        let memo = &mut self.cache.constants;
        let mut uniform = |is_it: fn(&_, Value) -> bool, make: fn(&_, Type) -> Constant| {
            memo.get(&(ty, word[0]), |it| is_it(cx, it.into()) && cx.type_of(it) == ty, || make(cx, ty))
        };
        let constant = match word {
            b"true" | b"false" => (ty == Type::I1).then_some(Constant::bool(word == b"true")),
            b"null" => ty.is_pointer().then(|| cx.zero(ty)),
            b"none" => (ty == Type::TOKEN).then(|| cx.zero(ty)),
            b"zeroinitializer" => (is_data && has_zero).then(|| uniform(|cx, it| cx.is_zero(it), |cx, ty| cx.zero(ty))),
            b"undef" => is_data.then(|| uniform(|cx, it| cx.is_undef(it), |cx, ty| cx.undef(ty))),
            b"poison" => is_data.then(|| uniform(|cx, it| cx.is_poison(it), |cx, ty| cx.poison(ty))),
            _ => return self.nested(|parser| parser.compound_constant(ty)),
        };
        let unfit =
            || self.input.invalid(format!("`{}` cannot have the type `{}`", word.escape_ascii(), self.type_name(ty)));
        let constant = constant.ok_or_else(unfit)?;
        self.input.advance(word.len());
        Ok(constant)
    }

    fn compound_constant(&mut self, ty: Type) -> Result<Constant> {
        let start = self.input.offset();
        if self.input.eat_keyword("c") {
            let bytes = self.input.string()?;
            let constant = self.cx.byte_array(&bytes);
            self.check_type(ty, self.cx.type_of(constant), start)?;
            Ok(constant)
        } else if self.input.eat_keyword("splat") {
            let vector = self.cx.as_vector(ty);
            let vector = vector.ok_or_else(|| self.input.invalid_from(start, "`splat` needs a vector type"))?;
            self.input.expect(b'(')?;
            let lane = self.constant_stating(vector.element)?;
            self.input.expect(b')')?;
            let is_number = self.cx.as_int(lane).is_some() || self.cx.as_float(lane).is_some();
            if !is_number && !vector.scalable && vector.length > limits::SPLAT_LANES {
                return Err(Error::limit(
                    "the count of lanes in this splat",
                    limits::SPLAT_LANES,
                    self.input.span_from(start),
                ));
            }
            Ok(self.cx.splat(ty, lane))
        } else if self.input.eat_keyword("blockaddress") {
            self.block_address(ty)
        } else if self.input.eat_keyword("dso_local_equivalent") {
            Ok(self.cx.dso_local_equivalent(ty, self.global_reference(ty)?))
        } else if self.input.eat_keyword("no_cfi") {
            Ok(self.cx.no_cfi(ty, self.global_reference(ty)?))
        } else if self.input.eat_keyword("ptrauth") {
            self.signed_pointer(ty)
        } else {
            let (found, constant) = self.constant_expression()?;
            self.check_type(ty, found, start)?;
            Ok(constant)
        }
    }

    /// Reads the type `ty` and a constant of it.
    #[inline]
    fn constant_stating(&mut self, ty: Type) -> Result<Constant> {
        let start = self.input.offset();
        let stated = self.ty()?;
        self.check_type(ty, stated, start)?;
        self.constant(ty)
    }

    fn aggregate(&mut self, ty: Type) -> Result<Constant> {
        let start = self.input.offset();
        let packed = self.at_struct_body() && self.input.eat(b'<');
        let open = self.input.peek();
        let (close, what, fits) = match (open, self.cx.kind_of(ty)) {
            (b'[', _) => (b']', "an array", ty.is_array()),
            (b'<', kind) => (b'>', "a vector", matches!(kind, TypeKind::Vector(vector) if !vector.scalable)),
            (_, kind) => {
                let fits =
                    matches!(kind, TypeKind::Struct(record) if record.is_packed() == packed && !record.is_opaque());
                (b'}', if packed { "a packed struct" } else { "a struct" }, fits)
            }
        };
        if !fits {
            return Err(self.input.invalid(format!("{what} cannot have the type `{}`", self.type_name(ty))));
        }
        let first = self.cache.elements.len();
        self.list(open, close, |parser| {
            let element = match parser.cx.element_type(ty, (parser.cache.elements.len() - first) as u64) {
                Some(element) => parser.constant_stating(element)?,
                None => parser.typed_constant()?.1,
            };
            parser.cache.elements.push(element);
            Ok(())
        })?;
        if packed {
            self.input.expect(b'>')?;
        }
        let (elements, count) = (&self.cache.elements[first..], self.cx.element_count(ty).unwrap_or(0));
        if elements.len() as u64 != count {
            let message = format!("`{}` has {count} elements, but this has {}", self.type_name(ty), elements.len());
            return Err(self.input.invalid_from(start, message));
        }
        let constant = if count == 0 && ty.is_array() { self.cx.poison(ty) } else { self.cx.aggregate(ty, elements) };
        self.cache.elements.truncate(first);
        Ok(constant)
    }

    fn block_address(&mut self, ty: Type) -> Result<Constant> {
        self.input.expect(b'(')?;
        let function = self.global_reference(ty)?;
        self.input.expect(b',')?;
        if self.input.peek() != b'%' {
            return Err(self.input.expected("the name of a block"));
        }
        let span = self.input.token_span(self.input.offset());
        let block = self.input.name()?.into_owned();
        self.input.expect(b')')?;
        let mut addresses = self.names.block_addresses.lock();
        let fresh = Label(addresses.len() as u32);
        let (label, first) = addresses.entry((function, block)).or_insert((fresh, span.clone()));
        if span.start < first.start {
            *first = span;
        }
        Ok(self.cx.block_address(ty, function, *label))
    }

    fn signed_pointer(&mut self, ty: Type) -> Result<Constant> {
        const PARTS: [&str; 5] = ["a pointer", "an `i32` key", "an `i64` discriminator", "a pointer", "a pointer"];
        let mut operands = [Constant::NULL; 5];
        operands[2] = self.integer(64, 0);
        let mut count = 0;
        let start = self.input.offset();
        self.list(b'(', b')', |parser| {
            let start = parser.input.offset();
            let (found, operand) = parser.typed_constant()?;
            let fits = match count {
                0 => found.is_pointer() && parser.check_type(ty, found, start).map(|()| true)?,
                1 | 2 => found == Type::int(32 * count as u32) && parser.cx.as_int(operand).is_some(),
                3 | 4 => found.is_pointer(),
                _ => return Err(parser.input.invalid_from(start, "`ptrauth` takes at most five operands")),
            };
            if !fits {
                return Err(parser.input.invalid_from(start, format!("`ptrauth` needs {} here", PARTS[count])));
            }
            operands[count] = operand;
            count += 1;
            Ok(())
        })?;
        if count < 2 {
            return Err(self.input.invalid_from(start, "`ptrauth` needs a pointer and a key"));
        }
        Ok(self.cx.ptr_auth(ty, operands))
    }

    /// Reads a constant expression, which tells its own type.
    pub(super) fn constant_expression(&mut self) -> Result<(Type, Constant)> {
        use Opcode::*;
        let (start, word) = (self.input.offset(), self.input.word());
        let Some(opcode) = Opcode::from_name(word) else {
            return Err(self.input.expected("a value").suggesting(word, Self::attribute_words().chain(CONSTANT_WORDS)));
        };
        let count = match opcode {
            Trunc | PtrToInt | PtrToAddr | IntToPtr | BitCast | AddrSpaceCast => 1,
            Add | Sub | Xor | ExtractElement => 2,
            InsertElement | ShuffleVector => 3,
            Gep => return self.constant_gep(),
            _ if opcode.is_binary()
                || opcode.is_cast()
                || opcode.is_compare()
                || matches!(opcode, Select | FNeg | ExtractValue | InsertValue) =>
            {
                let error = self.input.invalid(format!("LLVM 22 has no `{}` constant expression", opcode.name()));
                return Err(error.with_help("compute the value with an instruction".to_owned()));
            }
            _ => return Err(self.input.expected("a value")),
        };
        self.input.advance(word.len());
        let flags = if opcode.is_binary() { self.flags(opcode) } else { Flags::empty() };
        self.input.expect(b'(')?;
        let mut types = SmallVec::<[Type; 3]>::new();
        let mut expr = ConstantExpr { flags, ..ConstantExpr::new(opcode, &[]) };
        for index in 0..count {
            if index > 0 {
                self.input.expect(b',')?;
            }
            let (ty, operand) = self.typed_constant()?;
            types.push(ty);
            expr.operands.push(operand);
        }
        if opcode.is_cast() {
            self.input.expect_keyword("to")?;
            types.push(self.ty()?);
        }
        self.input.expect(b')')?;
        let ty = match opcode {
            _ if opcode.is_cast() => Some(types[1]).filter(|&to| self.cx.is_valid_cast(opcode, types[0], to)),
            Add | Sub | Xor => Some(types[0]).filter(|&ty| ty == types[1] && self.cx.scalar_width(ty).is_some()),
            _ => self.vector_operation_type(opcode, &types),
        };
        let unfit = || self.input.invalid_from(start, format!("`{}` does not take these types", opcode.name()));
        let ty = ty.ok_or_else(unfit)?;
        Ok((ty, upgrade::constant_expression(self.cx, ty, expr)))
    }

    /// The result type of `extractelement`, `insertelement` or `shufflevector`, if their operands can have `types`.
    pub(super) fn vector_operation_type(&self, opcode: Opcode, types: &[Type]) -> Option<Type> {
        let element = self.cx.as_vector(types[0])?.element;
        match opcode {
            Opcode::ExtractElement => types[1].is_integer().then_some(element),
            Opcode::InsertElement => (types[1] == element && types[2].is_integer()).then_some(types[0]),
            _ => {
                let mask = self.cx.as_vector(types[2])?;
                (types[1] == types[0] && mask.element == Type::I32).then(|| self.cx.with_scalar_type(types[2], element))
            }
        }
    }

    fn constant_gep(&mut self) -> Result<(Type, Constant)> {
        self.input.expect_keyword("getelementptr")?;
        let mut expr = ConstantExpr { flags: self.flags(Opcode::Gep), ..ConstantExpr::new(Opcode::Gep, &[]) };
        if self.input.eat_keyword("inrange") {
            let start = self.input.offset();
            let (lower, upper) = self.signed_pair()?;
            if lower >= upper {
                return Err(self.input.invalid_from(start, "the end of `inrange` must be above its start"));
            }
            expr.in_range = Some((lower, upper));
        }
        self.input.expect(b'(')?;
        let start = self.input.offset();
        let source = self.ty()?;
        expr.source_type = Some(source);
        self.input.expect(b',')?;
        let (base_type, base) = self.typed_constant()?;
        expr.operands.push(base);
        let mut indices = SmallVec::<[(Value, Type); 4]>::new();
        while self.input.eat(b',') {
            // Before LLVM 19 the marker stood on an index. It only permits optimizations, and is dropped.
            self.input.eat_keyword("inrange");
            let (ty, index) = self.typed_constant()?;
            indices.push((index.into(), ty));
            expr.operands.push(index);
        }
        if !indices.is_empty() && !self.cx.is_sized(source) || self.cx.is_scalable(source) {
            return Err(self.input.invalid_from(start, "a constant `getelementptr` needs a type of fixed size"));
        }
        let ty = self.cx.gep_type(source, base_type, indices).map_err(|fault| self.input.invalid_from(start, fault))?;
        self.input.expect(b')')?;
        Ok((ty, upgrade::constant_expression(self.cx, ty, expr)))
    }

    /// Reads the flags that `opcode` allows.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(super) fn flags(&mut self, opcode: Opcode) -> Flags {
        match self.input.window().to_le_bytes() {
            [b'p' | b'v' | b'%', ..] | [_, b'0'..=b'9', ..] => Flags::empty(),
            _ if opcode == Opcode::Gep && self.input.starts_with("inbounds nuw %") => {
                self.input.advance("inbounds nuw".len());
                Flags::INBOUNDS | Flags::NUW
            }
            _ => self.some_flags(opcode.allowed_flags()),
        }
    }

    fn some_flags(&mut self, allowed: Flags) -> Flags {
        let mut flags = Flags::empty();
        loop {
            macro_rules! first_of {
                ($($word:literal $flag:ident)*) => {
                    $(if allowed.contains(Flags::$flag) && self.input.eat_keyword($word) { Flags::$flag } else)* { break }
                };
            }
            flags |= match self.input.peek() {
                b'i' => first_of!("inbounds" INBOUNDS),
                b'n' => first_of!("nuw" NUW "nsw" NSW "nneg" NNEG "nusw" NUSW "nnan" NNAN "ninf" NINF "nsz" NSZ),
                b'a'..=b'f' => {
                    first_of!("exact" EXACT "disjoint" DISJOINT "fast" FAST "contract" CONTRACT "arcp" ARCP "afn" AFN)
                }
                b'r' | b's' => first_of!("samesign" SAMESIGN "reassoc" REASSOC),
                _ => break,
            };
        }
        flags
    }
}
