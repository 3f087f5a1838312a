//! The `__*_chk` functions of `_FORTIFY_SOURCE`, where the check cannot fail.

use lapidary_ir::{LibraryFunction::*, Value};
use smallvec::SmallVec;

use super::Site;
use crate::Combiner;

/// What bounds the bytes that a function writes.
enum Need {
    /// This argument.
    Count(usize),
    /// The string in this argument, with its terminator.
    String(usize),
    Unknown,
}

pub(super) fn fold(c: &mut Combiner, site: &Site) -> Option<Value> {
    // The plain function, the argument with the size of the object, and whether a flag for more checks precedes it.
    let (plain, room_at, has_flag, need) = match site.function {
        MemcpyChk => (Memcpy, 3, false, Need::Count(2)),
        MemmoveChk => (Memmove, 3, false, Need::Count(2)),
        MemsetChk => (Memset, 3, false, Need::Count(2)),
        MempcpyChk => (Mempcpy, 3, false, Need::Count(2)),
        MemccpyChk => (Memccpy, 4, false, Need::Count(3)),
        StrlenChk => (Strlen, 1, false, Need::String(0)),
        StrcpyChk => (Strcpy, 2, false, Need::String(1)),
        StpcpyChk => (Stpcpy, 2, false, Need::String(1)),
        StrncpyChk => (Strncpy, 3, false, Need::Count(2)),
        StpncpyChk => (Stpncpy, 3, false, Need::Count(2)),
        StrcatChk => (Strcat, 2, false, Need::Unknown),
        StrncatChk => (Strncat, 3, false, Need::Unknown),
        StrlcatChk => (Strlcat, 3, false, Need::Unknown),
        StrlcpyChk => (Strlcpy, 3, false, Need::Count(2)),
        SprintfChk => (Sprintf, 2, true, Need::Unknown),
        VsprintfChk => (Vsprintf, 2, true, Need::Unknown),
        SnprintfChk => (Snprintf, 3, true, Need::Count(1)),
        VsnprintfChk => (Vsnprintf, 3, true, Need::Count(1)),
        _ => return None,
    };
    let (args, room) = (site.args, site.args[room_at]);
    let holds = |needed: Option<usize>| needed.zip(c.as_size(room)).is_some_and(|(needed, room)| needed <= room);
    let fits = c.is_int(room, -1)
        || match need {
            Need::Count(at) => args[at] == room || holds(c.as_size(args[at])),
            Need::String(at) => holds(c.string_length(args[at]).map(|length| length + 1)),
            Need::Unknown => false,
        };
    (fits && (!has_flag || c.cx.is_zero(args[room_at - 1]))).then_some(())?;
    let rest: SmallVec<[Value; 6]> =
        args[..room_at - usize::from(has_flag)].iter().chain(&args[room_at + 1..]).copied().collect();
    let unchecked = Site { function: plain, args: &rest, ..*site };
    c.attempt(|c| super::copy::fold(c, &unchecked).or_else(|| super::search::fold(c, &unchecked)))
        .or_else(|| c.call_library(plain, &rest))
}
