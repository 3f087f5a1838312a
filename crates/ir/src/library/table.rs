//! The C library functions that passes know, one row each.
//!
//! A prototype is the result and then, in parentheses, the parameters:
//!
//! | Letter | Type |
//! |---|---|
//! | `v` `i` `l` `q` `z` | `void`, `int`, `long`, `long long`, `size_t` |
//! | `d` `f` | `double`, `float` |
//! | `x` | `double`; `float` or `long double` when the name ends in an extra `f` or `l` |
//! | `r` `w` `u` | a pointer that is only read, only written, or both, and is not kept |
//! | `R` `W` `U` | the same, but the result may be derived from it |
//! | `p` | any other pointer |
//! | `.` | more arguments |

use super::{Effects, Row, Systems};

macro_rules! library {
    ($($effects:ident $systems:ident { $($variant:ident $name:literal $prototype:literal)* })*) => {
        /// A function of the C library. One of the mathematical ones stands for all three of its precisions.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum LibraryFunction {
            $($(#[doc = concat!("`", $name, "`")] $variant,)*)*
        }

        pub(super) const ROWS: &[Row] = &[$($(
            Row { name: $name, prototype: $prototype, effects: Effects::$effects, systems: Systems::$systems },
        )*)*];

        pub(super) fn named(name: &[u8]) -> Option<LibraryFunction> {
            #[allow(non_upper_case_globals, reason = "named after the variants")]
            mod spelling {
                $($(pub(super) const $variant: &[u8] = $name.as_bytes();)*)*
            }
            match name {
                $($(spelling::$variant => Some(LibraryFunction::$variant),)*)*
                _ => None,
            }
        }
    };
}

library! {
    Arguments All {
        Memchr "memchr" "p(Riz)"        Memcmp "memcmp" "i(rrz)"        Memcpy "memcpy" "p(Wrz)"
        Memmove "memmove" "p(Wrz)"      Memset "memset" "p(Wiz)"        Memccpy "memccpy" "p(Wriz)"
        Strcat "strcat" "p(Ur)"         Strchr "strchr" "p(Ri)"         Strcmp "strcmp" "i(rr)"
        Strcpy "strcpy" "p(Wr)"         Strcspn "strcspn" "z(rr)"       Strlen "strlen" "z(r)"
        Strncat "strncat" "p(Urz)"      Strncmp "strncmp" "i(rrz)"      Strncpy "strncpy" "p(Wrz)"
        Strnlen "strnlen" "z(rz)"       Strpbrk "strpbrk" "p(Rr)"       Strrchr "strrchr" "p(Ri)"
        Strspn "strspn" "z(rr)"         Strstr "strstr" "p(Rr)"         Wcslen "wcslen" "z(r)"
        Abs "abs" "i(i)"                Labs "labs" "l(l)"              Llabs "llabs" "q(q)"
        Isascii "isascii" "i(i)"        Isdigit "isdigit" "i(i)"        Toascii "toascii" "i(i)"
        Ceil "ceil" "x(x)"              Copysign "copysign" "x(xx)"     Fabs "fabs" "x(x)"
        Floor "floor" "x(x)"            Fmax "fmax" "x(xx)"             Fmin "fmin" "x(xx)"
        Nearbyint "nearbyint" "x(x)"    Rint "rint" "x(x)"              Round "round" "x(x)"
        Roundeven "roundeven" "x(x)"    Trunc "trunc" "x(x)"            Cbrt "cbrt" "x(x)"
        Frexp "frexp" "x(xw)"           Modf "modf" "x(xw)"
    }
    Arguments Unix {
        Bcopy "bcopy" "v(rwz)"          Bzero "bzero" "v(wz)"           Mempcpy "mempcpy" "p(Wrz)"
        Memrchr "memrchr" "p(Riz)"      Stpcpy "stpcpy" "p(Wr)"         Stpncpy "stpncpy" "p(Wrz)"
        Strlcat "strlcat" "z(urz)"      Strlcpy "strlcpy" "z(wrz)"
        Ffs "ffs" "i(i)"                Ffsl "ffsl" "i(l)"              Ffsll "ffsll" "i(q)"
    }
    Arguments Gnu {
        Bcmp "bcmp" "i(rrz)"
    }
    Arguments Bsd {
        Fls "fls" "i(i)"                Flsl "flsl" "i(l)"              Flsll "flsll" "i(q)"
    }
    Arguments Apple {
        MemsetPattern4 "memset_pattern4" "v(wrz)"       MemsetPattern8 "memset_pattern8" "v(wrz)"
        MemsetPattern16 "memset_pattern16" "v(wrz)"
    }
    Errno All {
        Acos "acos" "x(x)"              Acosh "acosh" "x(x)"            Asin "asin" "x(x)"
        Asinh "asinh" "x(x)"            Atan "atan" "x(x)"              Atan2 "atan2" "x(xx)"
        Atanh "atanh" "x(x)"            Cos "cos" "x(x)"                Cosh "cosh" "x(x)"
        Erf "erf" "x(x)"                Exp "exp" "x(x)"                Exp2 "exp2" "x(x)"
        Expm1 "expm1" "x(x)"            Fdim "fdim" "x(xx)"             Fmod "fmod" "x(xx)"
        Hypot "hypot" "x(xx)"           Ilogb "ilogb" "i(x)"            Ldexp "ldexp" "x(xi)"
        Log "log" "x(x)"                Log10 "log10" "x(x)"            Log1p "log1p" "x(x)"
        Log2 "log2" "x(x)"              Logb "logb" "x(x)"              Pow "pow" "x(xx)"
        Remainder "remainder" "x(xx)"   Remquo "remquo" "x(xxw)"        Scalbn "scalbn" "x(xi)"
        Sin "sin" "x(x)"                Sinh "sinh" "x(x)"              Sqrt "sqrt" "x(x)"
        Tan "tan" "x(x)"                Tanh "tanh" "x(x)"              Tgamma "tgamma" "x(x)"
    }
    Errno Gnu {
        Exp10 "exp10" "x(x)"
    }
    Locale All {
        Atof "atof" "d(r)"              Atoi "atoi" "i(r)"              Atol "atol" "l(r)"
        Atoll "atoll" "q(r)"            Strcoll "strcoll" "i(rr)"       Getenv "getenv" "p(r)"
    }
    Locale Unix {
        Strcasecmp "strcasecmp" "i(rr)" Strncasecmp "strncasecmp" "i(rrz)"
    }
    Heap All {
        Malloc "malloc" "p(z)"          Calloc "calloc" "p(zz)"         Realloc "realloc" "p(uz)"
        Free "free" "v(u)"              Strdup "strdup" "p(r)"          AlignedAlloc "aligned_alloc" "p(zz)"
    }
    Heap Unix {
        Strndup "strndup" "p(rz)"       Memalign "memalign" "p(zz)"     Valloc "valloc" "p(z)"
        Reallocf "reallocf" "p(uz)"
    }
    Unknown All {
        Strtod "strtod" "d(pw)"         Strtof "strtof" "f(pw)"         Strtol "strtol" "l(pwi)"
        Strtoll "strtoll" "q(pwi)"      Strtoul "strtoul" "l(pwi)"      Strtoull "strtoull" "q(pwi)"
        Printf "printf" "i(r.)"         Fprintf "fprintf" "i(ur.)"      Sprintf "sprintf" "i(wr.)"
        Snprintf "snprintf" "i(wzr.)"   Vsprintf "vsprintf" "i(wrp)"    Vsnprintf "vsnprintf" "i(wzrp)"
        Putchar "putchar" "i(i)"        Puts "puts" "i(r)"              Fputc "fputc" "i(iu)"
        Fputs "fputs" "i(ru)"           Fwrite "fwrite" "z(rzzu)"       Fread "fread" "z(uzzu)"
        Fopen "fopen" "p(rr)"           Fclose "fclose" "i(u)"          Fflush "fflush" "i(u)"
        Perror "perror" "v(r)"          Exit "exit" "v(i)"              Abort "abort" "v()"
        MemcpyChk "__memcpy_chk" "p(Wrzz)"              MemmoveChk "__memmove_chk" "p(Wrzz)"
        MemsetChk "__memset_chk" "p(Wizz)"              MempcpyChk "__mempcpy_chk" "p(Wrzz)"
        MemccpyChk "__memccpy_chk" "p(Wrizz)"           StrlenChk "__strlen_chk" "z(rz)"
        StrcpyChk "__strcpy_chk" "p(Wrz)"               StpcpyChk "__stpcpy_chk" "p(Wrz)"
        StrncpyChk "__strncpy_chk" "p(Wrzz)"            StpncpyChk "__stpncpy_chk" "p(Wrzz)"
        StrcatChk "__strcat_chk" "p(Urz)"               StrncatChk "__strncat_chk" "p(Urzz)"
        StrlcatChk "__strlcat_chk" "z(urzz)"            StrlcpyChk "__strlcpy_chk" "z(wrzz)"
        SprintfChk "__sprintf_chk" "i(wizr.)"           SnprintfChk "__snprintf_chk" "i(wzizr.)"
        VsprintfChk "__vsprintf_chk" "i(wizrp)"         VsnprintfChk "__vsnprintf_chk" "i(wzizrp)"
    }
}
