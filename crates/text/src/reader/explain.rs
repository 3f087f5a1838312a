//! Improves an error with what only the whole input can tell: that it is another kind of file, or that it comes from
//! another version of LLVM.

use crate::error::{Error, ErrorKind, ForeignInput};

/// Recognizes binary formats by their first bytes.
pub(super) fn binary_format(input: &[u8]) -> Option<ForeignInput> {
    Some(match input {
        [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => ForeignInput::Bitcode,
        [0x7f, b'E', b'L', b'F', ..]
        | [0xce | 0xcf, 0xfa, 0xed, 0xfe, ..]
        | [0xca, 0xfe, 0xba, 0xbe, ..]
        | [0, b'a', b's', b'm', ..]
        | [b'M', b'Z', ..]
        | [0x64, 0x86 | 0xaa, ..]
        | [0x4c, 0x01, ..] => ForeignInput::Object,
        _ if input.starts_with(b"!<arch>\n") || input.starts_with(b"!<thin>\n") => ForeignInput::Archive,
        [0x1f, 0x8b, ..]
        | [0xfd, b'7', b'z', b'X', b'Z', ..]
        | [0x28, 0xb5, 0x2f, 0xfd, ..]
        | [b'B', b'Z', b'h', ..]
        | [b'P', b'K', 3, 4, ..] => ForeignInput::Compressed,
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => ForeignInput::Utf16,
        _ => return None,
    })
}

/// Recognizes source languages by how their lines start.
fn source_language(input: &[u8]) -> Option<ForeignInput> {
    const STARTS: [(ForeignInput, &[&str]); 3] = [
        (ForeignInput::RustSource, &["fn ", "pub ", "use ", "mod ", "impl ", "#![", "#["]),
        (ForeignInput::Assembly, &[".text", ".file", ".section", ".globl", ".intel_syntax", ".att_syntax"]),
        (
            ForeignInput::CSource,
            &[
                "#include",
                "#define",
                "#if",
                "#pragma",
                "#import",
                "# 0 \"",
                "# 1 \"",
                "int ",
                "void ",
                "char ",
                "long ",
                "unsigned ",
                "double ",
                "float ",
                "static ",
                "typedef ",
                "extern ",
                "const ",
                "struct ",
                "class ",
                "namespace ",
                "template",
                "using ",
            ],
        ),
    ];
    input.split(|&byte| byte == b'\n').take(200).find_map(|line| {
        let starts_line = |start: &&str| line.trim_ascii_start().starts_with(start.as_bytes());
        STARTS.iter().find(|(_, starts)| starts.iter().any(starts_line)).map(|&(language, _)| language)
    })
}

pub(super) fn not_text(input: ForeignInput) -> Error {
    let help = match input {
        ForeignInput::Bitcode => "read it with the bitcode reader, or turn it into text with `llvm-dis`",
        ForeignInput::Object | ForeignInput::Archive | ForeignInput::Assembly => {
            "compile its source with `clang -S -emit-llvm` or `rustc --emit=llvm-ir` instead"
        }
        ForeignInput::Compressed => "decompress it first",
        ForeignInput::CSource => "compile it first: `clang -S -emit-llvm`",
        ForeignInput::RustSource => "compile it first: `rustc --emit=llvm-ir`",
        ForeignInput::Utf16 => "save it as UTF-8",
    };
    Error::new(ErrorKind::NotText(input), 0..0).with_help(help.to_owned())
}

/// The major version of LLVM that a producer's identification names.
fn producer_version(input: &[u8]) -> Option<u32> {
    let start = memchr::memmem::find(input, b"clang version ")?;
    lapidary_ir::upgrade::clang_version(&input[start..input.len().min(start + 32)])
}

/// Words of LLVM 23 that have no meaning in LLVM 22.
fn newer_construct(word: &str) -> Option<&'static str> {
    match word {
        _ if word.strip_prefix('b').is_some_and(|width| width.parse::<u32>().is_ok()) => Some("a byte type"),
        "prefalign" => Some("a function's preferred alignment"),
        "flatten" | "noipa" => Some("a function attribute"),
        _ => None,
    }
}

/// Adds to `error` what the whole of `input` says about it. `first_token` is the offset of the input's first token.
pub(super) fn explain(error: Error, input: &[u8], first_token: usize) -> Error {
    if let Some(language) = source_language(&input[first_token..]).filter(|_| error.span().start == first_token) {
        return not_text(language);
    }
    match input.get(error.span().start..) {
        Some([0xc2, 0xa0, ..]) => return error.with_help("this is a no-break space; use a plain one".to_owned()),
        Some([0x1b, b'[', ..]) => return error.with_help("this is a terminal's colour code; remove those".to_owned()),
        _ => {}
    }
    let ErrorKind::Expected { found: Some(found), .. } = error.kind() else { return error };
    let help = match (newer_construct(found), producer_version(input)) {
        (Some(construct), _) => format!("`{found}` is {construct} that came with LLVM 23; this reads LLVM 22"),
        (None, Some(version @ 23..)) => {
            format!("this file is from LLVM {version}, where `{found}` may be new; this reads LLVM 22")
        }
        _ => return error,
    };
    error.with_help(help)
}
