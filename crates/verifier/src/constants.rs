//! Constants, and the globals that they name.

use lapidary_ir::{
    Body, Constant, ConstantExpr, ConstantKind, Context, GlobalId, GlobalKind, Id, IdSet, Opcode, Type, Value,
};
use rustc_hash::FxHashMap;

use crate::error::{Check, Fault};
use crate::module::is_special_array;

/// The [`Constant::stored_index`] of a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stored(usize);

impl Id for Stored {
    fn index(self) -> usize {
        self.0
    }

    fn from_index(index: usize) -> Self {
        Self(index)
    }
}

/// The verdicts on the constants seen so far.
#[derive(Default)]
pub(crate) struct Constants {
    sound: IdSet<Stored>,
    sound_globals: IdSet<GlobalId>,
    faulty: FxHashMap<Constant, Fault>,
}

impl Constants {
    /// Checks a constant that is used as a value, and all that it is made of.
    #[inline]
    pub(crate) fn check(&mut self, cx: &Context, constant: Constant) -> Check {
        if self.is_known_sound(constant) { Ok(()) } else { self.check_new(cx, constant) }
    }

    #[inline]
    pub(crate) fn is_known_sound(&self, constant: Constant) -> bool {
        match constant.stored_index() {
            Some(index) => self.sound.contains(Stored(index as usize)),
            None => constant.as_global().is_none_or(|global| self.sound_globals.contains(global)),
        }
    }

    fn check_new(&mut self, cx: &Context, root: Constant) -> Check {
        let mut stack = smallvec::SmallVec::<[_; 16]>::from_slice(&[(root, false)]);
        while let Some((constant, are_operands_done)) = stack.pop() {
            if self.is_known_sound(constant) || self.faulty.contains_key(&constant) {
                continue;
            }
            let mut open = cx.constant_operands(constant).filter(|&operand| !self.is_known_sound(operand)).peekable();
            if !are_operands_done && open.peek().is_some() {
                stack.push((constant, true));
                stack.extend(open.map(|operand| (operand, false)));
                continue;
            }
            let inherited = open.find_map(|operand| self.faulty.get(&operand).cloned());
            match (inherited.map_or_else(|| check_alone(cx, constant), Err), constant.stored_index()) {
                (Err(fault), _) => _ = self.faulty.insert(constant, fault),
                (Ok(()), Some(index)) => _ = self.sound.insert(Stored(index as usize)),
                (Ok(()), None) => _ = constant.as_global().map(|global| self.sound_globals.insert(global)),
            }
        }
        self.faulty.get(&root).cloned().map_or(Ok(()), Err)
    }
}

fn check_alone(cx: &Context, constant: Constant) -> Check {
    let ty = cx.type_of(constant);
    match cx.constant(constant) {
        ConstantKind::Global(global) => check_reference(cx, global)?,
        ConstantKind::Aggregate(elements) => {
            let fits = |(&element, index)| cx.element_type(ty, index) == Some(cx.type_of(element));
            let is_complete = cx.element_count(ty) == Some(elements.len() as u64);
            ensure!(
                is_complete && elements.iter().zip(0..).all(fits),
                "the elements of a constant do not fit its type"
            );
        }
        ConstantKind::Splat(lane) => {
            ensure!(cx.scalar_type(ty) == cx.type_of(lane), "the lanes of a constant do not fit its type");
        }
        ConstantKind::BlockAddress(function, _) => {
            let is_defined = cx[function].as_function().is_some() && !cx[function].is_declaration();
            ensure!(is_defined, "`blockaddress` must name a function that is defined here");
        }
        ConstantKind::PtrAuth(operands) => check_signed_pointer(cx, ty, operands)?,
        ConstantKind::Expr(expr) => check_expression(cx, ty, expr)?,
        ConstantKind::InlineAsm(_) => fail!("inline assembly can only be called"),
        _ => {}
    }
    Ok(())
}

fn check_reference(cx: &Context, id: GlobalId) -> Check {
    let global = &cx[id];
    ensure!(!global.is_erased(), "a global is used after it was erased");
    if global.has_reserved_name() {
        let name = cx.name_of(id).escape_ascii();
        ensure!(global.as_function().is_none(), "the intrinsic `@{name}` can only be called, and with its own type");
        ensure!(!is_special_array(cx, id), "`@{name}` is for the linker, and cannot be used");
    }
    Ok(())
}

fn check_signed_pointer(
    cx: &Context,
    ty: Type,
    &[pointer, key, discriminator, address, switch]: &[Constant; 5],
) -> Check {
    let is_int = |constant, ty| cx.type_of(constant) == ty && cx.as_int(constant).is_some();
    ensure!(ty.is_pointer() && cx.type_of(pointer) == ty, "`ptrauth` must sign a pointer of its own type");
    ensure!(is_int(key, Type::I32), "the key of `ptrauth` must be an `i32`");
    ensure!(is_int(discriminator, Type::I64), "the discriminator of `ptrauth` must be an `i64`");
    ensure!(cx.type_of(address).is_pointer(), "the address discriminator of `ptrauth` must be a pointer");
    let is_symbol = cx.type_of(switch).is_pointer() && (switch.as_global().is_some() || cx.is_zero(switch));
    ensure!(is_symbol, "the deactivation symbol of `ptrauth` must be a global or null");
    Ok(())
}

fn check_expression(cx: &Context, ty: Type, expr: &ConstantExpr) -> Check {
    let fits = match (expr.opcode, &expr.operands[..], expr.source_type) {
        (opcode, &[value], _) if opcode.is_cast() => cx.is_valid_cast(opcode, cx.type_of(value), ty),
        (opcode, &[left, right], _) if opcode.is_int_binary() => {
            cx.scalar_type(ty).is_integer() && [left, right].iter().all(|&operand| cx.type_of(operand) == ty)
        }
        (Opcode::Gep, &[base, ref indices @ ..], Some(source)) => {
            let indices = indices.iter().map(|&index| (index.value(), cx.type_of(index)));
            cx.gep_type(source, cx.type_of(base), indices)? == ty
        }
        (Opcode::ExtractElement, &[vector, _], _) => {
            cx.as_vector(cx.type_of(vector)).is_some_and(|it| it.element == ty)
        }
        (Opcode::InsertElement, &[vector, lane, _], _) => {
            ty.is_vector() && cx.type_of(vector) == ty && cx.type_of(lane) == cx.scalar_type(ty)
        }
        (Opcode::ShuffleVector, &[left, right, _], _) => ty.is_vector() && cx.type_of(left) == cx.type_of(right),
        _ => false,
    };
    ensure!(fits, "the operands of a constant `{}` do not fit its type", expr.opcode.name());
    Ok(())
}

/// How far a chain of casts is followed: unreachable code and aliases may form cycles.
pub(crate) const STEPS: usize = 1000;

/// The pointer that `value` casts or steps by zero from, looking through aliases if `aliases` is set.
pub(crate) fn strip_casts(cx: &Context, body: Option<&Body>, value: Value, aliases: bool) -> Value {
    let through = |opcode, mut operands: &mut dyn Iterator<Item = Value>| {
        let base = operands.next()?;
        let is_cast = matches!(opcode, Opcode::BitCast | Opcode::AddrSpaceCast | Opcode::Gep);
        (is_cast && Iterator::all(&mut operands, |index| cx.is_zero(index))).then_some(base)
    };
    let step = |&value: &Value| match (value.as_inst().zip(body), value.as_global().map(|global| &cx[global].kind)) {
        (Some((inst, body)), _) => through(body[inst].opcode, &mut body.operands(inst).iter().copied()),
        (_, Some(&GlobalKind::Alias(target))) if aliases => Some(target.value()),
        _ => cx.as_expr(value).and_then(|expr| through(expr.opcode, &mut expr.operands.iter().map(|it| it.value()))),
    };
    std::iter::successors(Some(value), step).take(STEPS).last().unwrap_or(value)
}
