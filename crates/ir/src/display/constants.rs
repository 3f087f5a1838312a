//! Constants.

use super::Printer;
use crate::{ApInt, Constant, ConstantExpr, ConstantKind, GlobalId, InlineAsm, Opcode, Type, VectorType};

/// What is left to print of a constant. A stack of these stands in for recursion, since constants nest to any depth.
enum Piece<'a> {
    Typed(Constant),
    Text(&'static str),
    /// Typed constants that each follow a comma.
    Rest(&'a [Constant]),
    /// So many more copies of a typed constant, each after a comma.
    Repeat(Constant, u32),
    CastTo(Type),
    Mask(Constant),
    /// The rest of the shuffle that spreads a lane over a scalable vector.
    Spread(VectorType),
}

type Stack<'a> = Vec<Piece<'a>>;

fn push_list<'a>(stack: &mut Stack<'a>, constants: &'a [Constant]) {
    if let Some((&first, rest)) = constants.split_first() {
        stack.extend([Piece::Rest(rest), Piece::Typed(first)]);
    }
}

/// Constants.
impl<'a> Printer<'a> {
    /// A constant without its type.
    #[inline]
    pub fn constant(&mut self, constant: Constant) -> &mut Self {
        match (constant.value().as_small_int(), constant.as_global()) {
            (Some((1, value)), _) => self.text(if value == 0 { "false" } else { "true" }),
            (Some((_, value)), _) => self.signed(value),
            (_, Some(global)) => self.global(global),
            _ => self.nested_constant(constant),
        }
    }

    /// A constant after its type.
    pub fn typed_constant(&mut self, constant: Constant) -> &mut Self {
        self.ty(self.cx.type_of(constant)).text(" ").constant(constant)
    }

    /// `@name`
    pub fn global(&mut self, global: GlobalId) -> &mut Self {
        let (cx, numbering) = (self.cx, self.numbering);
        match cx[global].name() {
            Some(name) => self.text("@").name(cx.bytes(name)),
            None => self.text("@").slot(numbering.global_number(global)),
        }
    }

    /// An integer of any width, as a signed number.
    pub fn integer(&mut self, value: &ApInt) -> &mut Self {
        match value.to_i64() {
            Some(value) => self.signed(value),
            None => self.text(value.to_string()),
        }
    }

    /// The mask of a `shufflevector`, which is never spelled as a splat and has no `undef`.
    pub(super) fn mask(&mut self, mask: Constant) -> &mut Self {
        let (cx, ty) = (self.cx, self.cx.type_of(mask));
        let lanes = (0..cx.element_count(ty).unwrap_or(0)).map(|index| cx.as_u64(cx.element(mask, index)?));
        self.ty(ty);
        if cx.is_zero(mask) {
            return self.text(" zeroinitializer");
        }
        if cx.is_undef_or_poison(mask) || lanes.clone().all(|lane| lane.is_none()) {
            return self.text(" poison");
        }
        self.text(" <").list(", ", lanes, |printer, lane| match lane {
            Some(lane) => printer.text("i32 ").number(lane),
            None => printer.text("i32 poison"),
        });
        self.text(">")
    }

    fn nested_constant(&mut self, constant: Constant) -> &mut Self {
        let mut stack = Stack::new();
        self.open_constant(constant, &mut stack);
        while let Some(piece) = stack.pop() {
            match piece {
                Piece::Typed(next) => self.ty(self.cx.type_of(next)).text(" ").open_constant(next, &mut stack),
                Piece::Text(text) => self.text(text),
                Piece::Rest([]) | Piece::Repeat(_, 0) => continue,
                Piece::Rest(constants) => {
                    push_list(&mut stack, constants);
                    self.text(", ")
                }
                Piece::Repeat(lane, count) => {
                    stack.extend([Piece::Repeat(lane, count - 1), Piece::Typed(lane)]);
                    self.text(", ")
                }
                Piece::CastTo(ty) => self.text(" to ").ty(ty),
                Piece::Mask(mask) => self.text(", ").mask(mask),
                Piece::Spread(vector) => {
                    let ty = self.cx.intern_vector_type(vector);
                    self.text(", i64 0), ").ty(ty).text(" poison, <vscale x ").number(vector.length);
                    self.text(" x i32> zeroinitializer)")
                }
            };
        }
        self
    }

    fn open_constant(&mut self, constant: Constant, stack: &mut Stack<'a>) -> &mut Self {
        let (cx, ty) = (self.cx, self.cx.type_of(constant));
        match cx.constant(constant) {
            ConstantKind::Int(value) if ty == Type::I1 => self.text(if value.is_zero() { "false" } else { "true" }),
            ConstantKind::Int(value) => self.integer(&value),
            ConstantKind::Float(value) => self.float(value),
            ConstantKind::Zero if ty.is_pointer() => self.text("null"),
            ConstantKind::Zero if ty == Type::TOKEN => self.text("none"),
            ConstantKind::Zero => self.text("zeroinitializer"),
            ConstantKind::Undef => self.text("undef"),
            ConstantKind::Poison => self.text("poison"),
            ConstantKind::Bytes(bytes) => self.text("c").quoted(bytes),
            ConstantKind::Global(global) => self.global(global),
            ConstantKind::Aggregate(elements) => {
                let (open, close) = match cx.as_struct(ty) {
                    Some(record) if record.is_packed() => ("<{ ", " }>"),
                    Some(_) => ("{ ", " }"),
                    None if ty.is_array() => ("[", "]"),
                    None => ("<", ">"),
                };
                stack.push(Piece::Text(close));
                push_list(stack, elements);
                self.text(open)
            }
            ConstantKind::Splat(lane) => self.open_splat(ty, lane, stack),
            ConstantKind::BlockAddress(function, label) => match self.numbering.block_name(function, label) {
                Some(block) => self.text("blockaddress(").global(function).text(", ").text(block).text(")"),
                None => self.text("inttoptr (i32 1 to ").ty(ty).text(")"),
            },
            ConstantKind::DsoLocalEquivalent(global) => self.text("dso_local_equivalent ").global(global),
            ConstantKind::NoCfi(global) => self.text("no_cfi ").global(global),
            ConstantKind::PtrAuth(operands) => {
                let shown = operands.iter().rposition(|&operand| !cx.is_zero(operand)).unwrap_or(0).max(1);
                stack.push(Piece::Text(")"));
                push_list(stack, &operands[..=shown]);
                self.text("ptrauth (")
            }
            ConstantKind::Expr(expr) => self.open_expr(ty, expr, stack),
            ConstantKind::InlineAsm(asm) => self.inline_asm(asm),
        }
    }

    fn open_splat(&mut self, ty: Type, lane: Constant, stack: &mut Stack<'a>) -> &mut Self {
        let is_number = matches!(self.cx.constant(lane), ConstantKind::Int(_) | ConstantKind::Float(_));
        match self.cx.as_vector(ty).filter(|_| !is_number) {
            None => self.text("splat (").typed_constant(lane).text(")"),
            Some(vector) if vector.scalable => {
                stack.extend([Piece::Spread(vector), Piece::Typed(lane)]);
                self.text("shufflevector (").ty(ty).text(" insertelement (").ty(ty).text(" poison, ")
            }
            Some(vector) => {
                stack.extend([Piece::Text(">"), Piece::Repeat(lane, vector.length.max(1) - 1), Piece::Typed(lane)]);
                self.text("<")
            }
        }
    }

    fn open_expr(&mut self, ty: Type, expr: &'a ConstantExpr, stack: &mut Stack<'a>) -> &mut Self {
        self.text(expr.opcode.name()).flags(expr.flags, expr.opcode);
        if let Some((start, end)) = expr.in_range {
            self.text(" inrange(").signed(start).text(", ").signed(end).text(")");
        }
        self.text(" (");
        if let Some(source) = expr.source_type {
            self.ty(source).text(", ");
        }
        stack.push(Piece::Text(")"));
        let mut operands = &expr.operands[..];
        if expr.opcode.is_cast() {
            stack.push(Piece::CastTo(ty));
        } else if expr.opcode == Opcode::ShuffleVector {
            stack.extend(operands.split_off_last().map(|&mask| Piece::Mask(mask)));
        }
        push_list(stack, operands);
        self
    }

    fn inline_asm(&mut self, asm: &InlineAsm) -> &mut Self {
        let cx = self.cx;
        self.text("asm ").text_if(asm.side_effects, "sideeffect ").text_if(asm.align_stack, "alignstack ");
        self.text_if(asm.intel_dialect, "inteldialect ").text_if(asm.unwinds, "unwind ");
        self.quoted(cx.bytes(asm.text)).text(", ").quoted(cx.bytes(asm.constraints))
    }
}
