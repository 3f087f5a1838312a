//! What can be wrong with a text, and where.

use std::fmt;

use crate::diagnostic::Diagnostic;

/// A range of byte offsets in the input.
pub type Span = std::ops::Range<usize>;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why a text is not a module.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Debug)]
struct Details {
    kind: ErrorKind,
    span: Span,
    related: Option<(Span, &'static str)>,
    help: Option<String>,
}

/// The kinds of [`Error`].
#[derive(Debug)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The grammar wants something else here.
    Expected {
        /// What would have been right.
        expected: String,
        /// The token that stands here; none where a definition or the input ends.
        found: Option<String>,
    },
    /// A name is used and never defined.
    Undefined {
        /// What the name should stand for, such as `value`.
        what: &'static str,
        /// The name, with its sigil.
        name: String,
    },
    /// A name is defined twice.
    Redefined {
        /// The name, with its sigil.
        name: String,
    },
    /// A value does not have the type that its place calls for.
    TypeMismatch {
        /// The type that is called for.
        expected: String,
        /// The type that the value has.
        found: String,
    },
    /// The text is grammatical, and breaks some other rule.
    Invalid(String),
    /// The input exceeds one of the [`limits`](crate::limits).
    Limit {
        /// What is limited.
        what: &'static str,
        /// The most that is allowed.
        limit: u64,
    },
    /// The input is some other kind of file.
    NotText(ForeignInput),
    /// The input could not be read.
    Io(std::io::Error),
}

/// Kinds of file that are mistaken for LLVM text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ForeignInput {
    /// LLVM bitcode.
    Bitcode,
    /// An ELF, Mach-O, COFF or WebAssembly object or executable.
    Object,
    /// An `ar` archive.
    Archive,
    /// A gzip, xz, zstd, bzip2 or zip file.
    Compressed,
    /// C or C++ source.
    CSource,
    /// Rust source.
    RustSource,
    /// A target's assembly language.
    Assembly,
    /// Text in UTF-16.
    Utf16,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, span: Span) -> Self {
        Self(Box::new(Details { kind, span, related: None, help: None }))
    }

    #[cold]
    pub(crate) fn invalid(message: impl Into<String>, span: Span) -> Self {
        Self::new(ErrorKind::Invalid(message.into()), span)
    }

    #[cold]
    pub(crate) fn undefined(what: &'static str, name: String, span: Span) -> Self {
        Self::new(ErrorKind::Undefined { what, name }, span)
    }

    #[cold]
    pub(crate) fn redefined(name: String, span: Span) -> Self {
        Self::new(ErrorKind::Redefined { name }, span)
    }

    #[cold]
    pub(crate) fn limit(what: &'static str, limit: impl Into<u64>, span: Span) -> Self {
        Self::new(ErrorKind::Limit { what, limit: limit.into() }, span)
    }

    pub(crate) fn with_related(mut self, span: Span, label: &'static str) -> Self {
        self.0.related = Some((span, label));
        self
    }

    /// Adds advice, unless there is some already.
    pub(crate) fn with_help(mut self, help: impl Into<Option<String>>) -> Self {
        self.0.help = self.0.help.or(help.into());
        self
    }

    /// Adds the advice to write the candidate that is nearest to `word`, if one is near.
    pub(crate) fn suggesting<S: AsRef<str>>(self, word: &[u8], candidates: impl IntoIterator<Item = S>) -> Self {
        let word = String::from_utf8_lossy(word);
        let reach = if word.len() > 100 { 0 } else { word.len().div_ceil(4) };
        let near = candidates.into_iter().filter(|candidate| candidate.as_ref().len().abs_diff(word.len()) <= reach);
        let scored =
            near.map(|candidate| (strsim::osa_distance(&word, candidate.as_ref()), candidate.as_ref().to_owned()));
        let best = if reach == 0 { None } else { scored.filter(|(distance, _)| (1..=reach).contains(distance)).min() };
        self.with_help(best.map(|(_, candidate)| format!("did you mean `{candidate}`?")))
    }

    /// What is wrong.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// Where it is wrong.
    pub fn span(&self) -> Span {
        self.0.span.clone()
    }

    /// Advice on how to put it right.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The error with its labels and advice, ready to be rendered.
    pub fn diagnostic(&self) -> Diagnostic {
        let label = match self.kind() {
            ErrorKind::Expected { expected, .. } => format!("expected {expected}"),
            ErrorKind::TypeMismatch { expected, .. } => format!("expected `{expected}`"),
            ErrorKind::Undefined { .. } => "never defined".to_owned(),
            ErrorKind::Redefined { .. } => "defined again here".to_owned(),
            _ => String::new(),
        };
        let placed = !matches!(self.kind(), ErrorKind::NotText(_) | ErrorKind::Io(_));
        let related = self.0.related.clone().map(|(span, label)| (span, label.to_owned()));
        let labels = placed.then(|| (self.span(), label)).into_iter().chain(related).collect();
        Diagnostic { message: self.to_string(), labels, help: self.0.help.clone() }
    }

    /// The error as a compiler shows it: the message, `path:line:column`, the line of `source` and a caret.
    pub fn render(&self, path: &str, source: &[u8]) -> String {
        self.diagnostic().render(path, source, false)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::new(ErrorKind::Io(error), 0..0)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            ErrorKind::Expected { expected, found: Some(found) } => write!(f, "expected {expected}, found `{found}`"),
            ErrorKind::Expected { expected, found: None } => write!(f, "expected {expected}, but the definition ends"),
            ErrorKind::Undefined { what, name } => write!(f, "use of undefined {what} `{name}`"),
            ErrorKind::Redefined { name } => write!(f, "`{name}` is defined twice"),
            ErrorKind::TypeMismatch { expected, found } => {
                write!(f, "mismatched types: expected `{expected}`, found `{found}`")
            }
            ErrorKind::Invalid(message) => f.write_str(message),
            ErrorKind::Limit { what, limit } => write!(f, "{what} exceeds the limit of {limit}"),
            ErrorKind::NotText(input) => write!(f, "this is {input}, not LLVM text"),
            ErrorKind::Io(error) => write!(f, "cannot read the input: {error}"),
        }
    }
}

impl std::error::Error for Error {}

impl fmt::Display for ForeignInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bitcode => "LLVM bitcode",
            Self::Object => "an object file or executable",
            Self::Archive => "an archive of object files",
            Self::Compressed => "a compressed file",
            Self::CSource => "C or C++ source",
            Self::RustSource => "Rust source",
            Self::Assembly => "assembly for a target",
            Self::Utf16 => "UTF-16",
        })
    }
}
