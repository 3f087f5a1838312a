//! Types.

use super::Printer;
use crate::{FloatFormat, StructType, Type, TypeKind};

/// What is left to print of a type. A stack of these stands in for recursion, since types nest to any depth.
enum Piece<'a> {
    Type(Type),
    Text(&'static str),
    /// Types that each follow a comma.
    Rest(&'a [Type]),
    Ints(&'a [u32]),
}

type Stack<'a> = smallvec::SmallVec<[Piece<'a>; 8]>;

fn push_list<'a>(stack: &mut Stack<'a>, types: &'a [Type]) {
    if let Some((&first, rest)) = types.split_first() {
        stack.extend([Piece::Rest(rest), Piece::Type(first)]);
    }
}

/// Types.
impl<'a> Printer<'a> {
    /// A type; a named struct by its name.
    #[inline]
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        let (name, length) = match ty {
            Type::PTR => (b"ptr     ", 3),
            Type::I64 => (b"i64     ", 3),
            Type::I32 => (b"i32     ", 3),
            Type::I8 => (b"i8      ", 2),
            Type::I1 => (b"i1      ", 2),
            Type::LABEL => (b"label   ", 5),
            Type::VOID => (b"void    ", 4),
            _ => return self.nested_type(ty),
        };
        self.first_of(*name, length)
    }

    /// What follows `type` in the definition of a struct.
    pub fn struct_body(&mut self, record: &'a StructType) -> &mut Self {
        let mut stack = Stack::new();
        self.open_struct(record, &mut stack).finish_type(&mut stack)
    }

    fn nested_type(&mut self, ty: Type) -> &mut Self {
        let cx = self.cx;
        if let Some(name) = cx.as_struct(ty).and_then(|record| record.name) {
            return self.text("%").name(cx.bytes(name));
        }
        let mut stack = Stack::new();
        self.open_type(ty, &mut stack).finish_type(&mut stack)
    }

    fn finish_type(&mut self, stack: &mut Stack<'a>) -> &mut Self {
        while let Some(piece) = stack.pop() {
            match piece {
                Piece::Type(ty) => self.open_type(ty, stack),
                Piece::Text(text) => self.text(text),
                Piece::Rest(types) => {
                    push_list(stack, types);
                    self.text_if(!types.is_empty(), ", ")
                }
                Piece::Ints(ints) => self.list("", ints, |printer, &int| printer.text(", ").number(int)),
            };
        }
        self
    }

    fn open_struct(&mut self, record: &'a StructType, stack: &mut Stack<'a>) -> &mut Self {
        if record.is_opaque() {
            return self.text("opaque");
        }
        if record.fields().is_empty() {
            return self.text(if record.is_packed() { "<{}>" } else { "{}" });
        }
        stack.push(Piece::Text(if record.is_packed() { " }>" } else { " }" }));
        push_list(stack, record.fields());
        self.text_if(record.is_packed(), "<").text("{ ")
    }

    fn open_type(&mut self, ty: Type, stack: &mut Stack<'a>) -> &mut Self {
        let cx = self.cx;
        match cx.kind_of(ty) {
            TypeKind::Void => self.text("void"),
            TypeKind::Label => self.text("label"),
            TypeKind::Metadata => self.text("metadata"),
            TypeKind::Token => self.text("token"),
            TypeKind::X86Amx => self.text("x86_amx"),
            TypeKind::Int(width) => self.numbered(b'i', width),
            TypeKind::Float(format) => self.text(match format {
                FloatFormat::Half => "half",
                FloatFormat::BFloat => "bfloat",
                FloatFormat::Single => "float",
                FloatFormat::Double => "double",
                FloatFormat::X87 => "x86_fp80",
                FloatFormat::Quad => "fp128",
                FloatFormat::PpcDouble => "ppc_fp128",
            }),
            TypeKind::Pointer(0) => self.text("ptr"),
            TypeKind::Pointer(space) => self.text("ptr ").address_space(space),
            TypeKind::Vector(vector) => {
                stack.extend([Piece::Text(">"), Piece::Type(vector.element)]);
                self.text("<").text_if(vector.scalable, "vscale x ").number(vector.length).text(" x ")
            }
            TypeKind::Array(array) => {
                stack.extend([Piece::Text("]"), Piece::Type(array.element)]);
                self.text("[").number(array.length).text(" x ")
            }
            TypeKind::Struct(record) if ty.is_named_struct() => match record.name {
                Some(name) => self.text("%").name(cx.bytes(name)),
                None => {
                    let number = self.numbering.struct_number(ty);
                    self.text("%").slot(number)
                }
            },
            TypeKind::Struct(record) => self.open_struct(record, stack),
            TypeKind::Function(function) => {
                stack.push(Piece::Text(match (function.variadic, function.params.is_empty()) {
                    (false, _) => ")",
                    (true, true) => "...)",
                    (true, false) => ", ...)",
                }));
                push_list(stack, &function.params);
                stack.extend([Piece::Text(" ("), Piece::Type(function.result)]);
                self
            }
            TypeKind::Target(target) => {
                stack.extend([Piece::Text(")"), Piece::Ints(&target.ints), Piece::Rest(&target.types)]);
                self.text("target(").quoted(cx.bytes(target.name))
            }
        }
    }

    /// `addrspace(N)`
    pub fn address_space(&mut self, space: u32) -> &mut Self {
        self.text("addrspace(").number(space).text(")")
    }
}
