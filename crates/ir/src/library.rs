//! Functions of the C and C++ libraries whose meaning passes may rely on.
//!
//! A call counts as one only if the name and prototype fit, the target has the function, the callee is not local to
//! the module, and neither `nobuiltin` nor the caller's `"no-builtins"` or `"no-builtin-NAME"` forbids it.

mod allocation;
mod table;

pub use allocation::{Allocation, Deallocation};
pub use table::LibraryFunction;

use smallvec::SmallVec;

use crate::{
    AttrKind, AttrList, Attribute, Body, Call, CallingConvention, CaptureComponents, CaptureInfo, Context, FloatFormat,
    GlobalId, InstId, MemoryEffects, MemoryKind, ModRef, Type,
};

struct Row {
    name: &'static str,
    prototype: &'static str,
    effects: Effects,
    systems: Systems,
}

/// What a function touches besides the memory that its arguments point to.
#[derive(Clone, Copy, PartialEq)]
enum Effects {
    Arguments,
    Errno,
    /// Reads the locale or the environment.
    Locale,
    Heap,
    /// Anything; it may also never return.
    Unknown,
}

/// Which targets have a function.
#[derive(Clone, Copy)]
enum Systems {
    All,
    Unix,
    Gnu,
    Bsd,
    Apple,
}

impl Systems {
    fn include(self, triple: &str) -> bool {
        let any_part = |prefixes: &[&str]| triple.split('-').any(|part| prefixes.iter().any(|it| part.starts_with(it)));
        let is_hosted = || !["amdgcn", "r600", "nvptx", "spir", "dxil"].iter().any(|gpu| triple.starts_with(gpu));
        match self {
            Self::All => is_hosted(),
            Self::Unix => is_hosted() && !any_part(&["windows", "win32", "mingw", "uefi", "none", "ps4", "ps5"]),
            Self::Gnu => any_part(&["linux"]) && !any_part(&["android"]),
            Self::Bsd => any_part(&["freebsd"]) || Self::Apple.include(triple),
            Self::Apple => any_part(&["darwin", "macos", "ios", "tvos", "watchos", "xros"]),
        }
    }
}

/// The types of C on the target.
impl Context {
    /// `int`
    pub fn c_int_type(&self) -> Type {
        if self.triple.starts_with("avr") || self.triple.starts_with("msp430") { Type::I16 } else { Type::I32 }
    }

    /// `size_t`
    pub fn c_size_type(&self) -> Type {
        self.index_type(Type::PTR)
    }
}

impl LibraryFunction {
    fn row(self) -> &'static Row {
        &table::ROWS[self as usize]
    }

    /// The name; for a mathematical function, that of its `double` form.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// Whether it comes in three precisions, as `sin`, `sinf` and `sinl` do.
    pub fn is_mathematical(self) -> bool {
        self.row().prototype.contains('x')
    }

    fn result_letter(self) -> u8 {
        self.row().prototype.as_bytes()[0]
    }

    fn param_letters(self) -> &'static [u8] {
        let prototype = self.row().prototype;
        prototype[2..prototype.len() - 1].trim_end_matches('.').as_bytes()
    }

    fn is_variadic(self) -> bool {
        self.row().prototype.ends_with(".)")
    }

    /// What the global `function` is by its name and type, if the target has such a function.
    pub fn of(cx: &Context, function: GlobalId) -> Option<Self> {
        let name = cx.name_of(function);
        let (found, suffix) = match (table::named(name), name) {
            (Some(found), _) => (found, None),
            (None, [stem @ .., suffix @ (b'f' | b'l')]) => {
                (table::named(stem).filter(|found| found.is_mathematical())?, Some(*suffix))
            }
            _ => return None,
        };
        let signature = cx.as_function(cx[function].value_type)?;
        let float = [signature.result].iter().chain(&signature.params).copied().find(|ty| ty.is_float());
        let fits = |letter: u8, ty: Type| match (letter, suffix) {
            (b'l', _) => ty == Type::I32 || ty == Type::I64,
            (b'x', Some(b'l')) => Some(ty) == float && cx.size_in_bits(ty) >= Some(64),
            (b'x', Some(_)) => ty == Type::FLOAT,
            _ => ty == type_of_letter(cx, letter, Type::DOUBLE),
        };
        let letters = found.param_letters();
        let is_known = !cx[function].linkage.is_local()
            && signature.variadic == found.is_variadic()
            && signature.params.len() == letters.len()
            && fits(found.result_letter(), signature.result)
            && letters.iter().zip(&signature.params).all(|(&letter, &ty)| fits(letter, ty))
            && found.row().systems.include(&cx.triple);
        is_known.then_some(found)
    }

    /// What a call may do to memory.
    pub fn memory(self) -> MemoryEffects {
        let through = (0..self.param_letters().len()).map(|index| self.argument_access(index));
        let arguments = MemoryEffects::only(MemoryKind::Argument, through.fold(ModRef::None, |all, one| all | one));
        let with_errno = arguments.with(MemoryKind::Errno, ModRef::Write);
        match self.row().effects {
            Effects::Arguments => arguments,
            Effects::Errno => with_errno,
            Effects::Locale => MemoryEffects::READ_ONLY | with_errno,
            Effects::Heap => with_errno.with(MemoryKind::Inaccessible, ModRef::ReadWrite),
            Effects::Unknown => MemoryEffects::UNKNOWN,
        }
    }

    /// What a call may do through argument `index`.
    pub fn argument_access(self, index: usize) -> ModRef {
        match self.param_letters().get(index).map(u8::to_ascii_lowercase) {
            Some(b'r') => ModRef::Read,
            Some(b'w') => ModRef::Write,
            Some(b'u' | b'p') | None => ModRef::ReadWrite,
            Some(_) => ModRef::None,
        }
    }

    /// What a call may keep of the pointer argument `index`.
    pub fn captures(self, index: usize) -> CaptureInfo {
        match self.param_letters().get(index) {
            Some(b'r' | b'w' | b'u') => CaptureInfo::NONE,
            Some(b'R' | b'W' | b'U') => CaptureInfo { other: CaptureComponents::NONE, result: CaptureComponents::ALL },
            _ => CaptureInfo::ALL,
        }
    }

    /// Whether a call is certain to return, without unwinding or calling back into the program.
    pub fn always_returns(self) -> bool {
        self.row().effects != Effects::Unknown
    }

    /// The function to call from `caller`, declared if need be. `float` picks the precision of a mathematical one.
    ///
    /// `None` if the target lacks it, the caller forbids it or is that function, or the name means something else.
    pub fn declare(self, cx: &Context, caller: &Body, float: Option<Type>) -> Option<GlobalId> {
        let float = float.filter(|_| self.is_mathematical()).unwrap_or(Type::DOUBLE);
        let suffix = match float.float_format()? {
            FloatFormat::Double => "",
            FloatFormat::Single => "f",
            FloatFormat::X87 | FloatFormat::PpcDouble => "l",
            FloatFormat::Quad if !cx.triple.starts_with("x86") && !cx.triple.starts_with("powerpc") => "l",
            _ => return None,
        };
        let name = [self.name(), suffix].concat();
        // Where these exist varies with the version of the system, so only a declaration vouches for them.
        let is_optional = matches!(self, Self::Mempcpy | Self::Memrchr | Self::Roundeven);
        let is_likely = !is_optional || Systems::Gnu.include(&cx.triple);
        let params: SmallVec<[Type; 4]> =
            self.param_letters().iter().map(|&letter| type_of_letter(cx, letter, float)).collect();
        let ty = cx.function_type(type_of_letter(cx, self.result_letter(), float), &params, self.is_variadic());
        if forbids(cx, caller, name.as_bytes()) {
            return None;
        }
        match cx.find_global(&name) {
            Some(found) => {
                let is_usable = cx[found].value_type == ty && found != caller.function();
                (is_usable && Self::of(cx, found) == Some(self)).then_some(found)
            }
            None => (is_likely && self.row().systems.include(&cx.triple))
                .then(|| cx.declare_function(&name, ty, self.attributes(cx))),
        }
    }

    fn attributes(self, cx: &Context) -> AttrList {
        let set = |attributes: &[Attribute]| crate::AttrSet::new(cx, attributes.iter().cloned());
        let mut function = set(&[AttrKind::NoUnwind.into()]);
        if self.always_returns() {
            function = function.union(cx, set(&[AttrKind::WillReturn.into(), self.memory().into()]));
        }
        // These targets pass an `int` sign-extended to a whole register, and need to be told.
        let extends_int = ["powerpc64", "sparcv9", "s390x", "mips", "riscv64", "loongarch"]
            .iter()
            .any(|it| cx.triple.starts_with(it));
        let of_letter = |&letter: &u8| match letter {
            b'i' if extends_int => set(&[AttrKind::SExt.into()]),
            b'r' => set(&[CaptureInfo::NONE.into(), AttrKind::ReadOnly.into()]),
            b'w' | b'u' => set(&[CaptureInfo::NONE.into()]),
            _ => set(&[]),
        };
        let params: SmallVec<[_; 4]> = self.param_letters().iter().map(of_letter).collect();
        AttrList::new(cx, function, of_letter(&self.result_letter()), &params)
    }
}

fn type_of_letter(cx: &Context, letter: u8, float: Type) -> Type {
    match letter {
        b'v' => Type::VOID,
        b'i' => cx.c_int_type(),
        b'l' if cx.triple.contains("windows") || cx.c_size_type() != Type::I64 => Type::I32,
        b'l' | b'q' => Type::I64,
        b'z' => cx.c_size_type(),
        b'd' => Type::DOUBLE,
        b'f' => Type::FLOAT,
        b'x' => float,
        _ => Type::PTR,
    }
}

/// Whether `caller` was compiled with `-fno-builtin`, for all functions or for `name`.
fn forbids(cx: &Context, caller: &Body, name: &[u8]) -> bool {
    caller.function_attributes(cx).iter(cx).any(|attribute| {
        let Attribute::String(key, _) = attribute else { return false };
        let rest = cx.bytes(*key).strip_prefix(b"no-builtin");
        rest.is_some_and(|rest| rest == b"s" || rest.strip_prefix(b"-") == Some(name))
    })
}

impl Body {
    /// The C library function that `inst` calls.
    pub fn library_function(&self, cx: &Context, inst: InstId) -> Option<LibraryFunction> {
        let call = self.call(inst)?;
        let callee = call.function(cx).filter(|&callee| !cx[callee].has_reserved_name())?;
        LibraryFunction::of(cx, callee).filter(|_| self.may_treat_as_builtin(cx, &call, callee))
    }

    fn may_treat_as_builtin(&self, cx: &Context, call: &Call<'_>, callee: GlobalId) -> bool {
        let is_c_convention = call.info.convention == CallingConvention::C
            || (cx.triple.starts_with("arm") || cx.triple.starts_with("thumb"))
                && cx[callee].as_function().is_some_and(|function| function.convention == call.info.convention);
        is_c_convention && !is_no_builtin(cx, call) && !forbids(cx, self, cx.name_of(callee))
    }
}

fn is_no_builtin(cx: &Context, call: &Call<'_>) -> bool {
    call.has_function_attribute(cx, AttrKind::NoBuiltin) && !call.has_function_attribute(cx, AttrKind::Builtin)
}
