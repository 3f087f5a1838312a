//! The constraint strings of inline assembly.

use crate::{Context, InlineAsm};

/// What one constraint of inline assembly describes. The order is the one in which they must be listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ConstraintKind {
    /// `=r`
    Output,
    /// `r`
    Input,
    /// `!i`: a destination of `callbr`.
    Label,
    /// `~{memory}`
    Clobber,
}

/// One constraint of inline assembly.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Constraint {
    /// What it describes.
    pub kind: ConstraintKind,
    /// Whether the operand is the address of the value, as `*` says.
    pub indirect: bool,
}

impl Constraint {
    /// Whether an argument of the call goes with it.
    pub fn has_argument(self) -> bool {
        self.kind == ConstraintKind::Input || self.kind == ConstraintKind::Output && self.indirect
    }
}

#[derive(Default)]
struct Reader {
    constraints: Vec<Constraint>,
    /// For an output and an alternative, the input that is tied to it.
    ties: rustc_hash::FxHashMap<(usize, usize), usize>,
}

impl Reader {
    fn read(&mut self, text: &[u8]) -> Option<()> {
        let (kind, text) = match text {
            [b'~', b'{', ..] => (ConstraintKind::Clobber, &text[1..]),
            [b'~', ..] => return None,
            [b'=', rest @ ..] => (ConstraintKind::Output, rest),
            [b'!', rest @ ..] => (ConstraintKind::Label, rest),
            _ => (ConstraintKind::Input, text),
        };
        let (indirect, text) = text.strip_prefix(b"*").map_or((false, text), |rest| (true, rest));
        let (modifiers, mut codes) = text.split_at(text.iter().position(|byte| !b"&%#*".contains(byte))?);
        if !matches!((kind, modifiers), (_, b"" | b"%") | (ConstraintKind::Output, b"&" | b"&%" | b"%&")) {
            return None;
        }
        let mut alternative = 0;
        while let Some(&first) = codes.first() {
            let length = match first {
                b'{' => codes.iter().position(|&byte| byte == b'}')? + 1,
                b'^' => 3,
                b'@' => 2 + char::from(*codes.get(1)?).to_digit(10)? as usize,
                b'0'..=b'9' => {
                    let digits = codes.iter().take_while(|byte| byte.is_ascii_digit()).count();
                    let output: usize = str::from_utf8(&codes[..digits]).ok()?.parse().ok()?;
                    let this = self.constraints.len();
                    let can_tie =
                        kind == ConstraintKind::Input && self.constraints.get(output)?.kind == ConstraintKind::Output;
                    (can_tie && *self.ties.entry((output, alternative)).or_insert(this) == this).then_some(digits)?
                }
                _ => 1,
            };
            alternative += usize::from(first == b'|');
            codes = codes.get(length..).unwrap_or_default();
        }
        self.constraints.push(Constraint { kind, indirect });
        Some(())
    }
}

impl InlineAsm {
    /// The constraints, or why they are malformed or do not fit the function type.
    pub fn check_constraints(&self, cx: &Context) -> Result<Vec<Constraint>, &'static str> {
        use ConstraintKind::*;
        let function = cx.as_function(self.function_type).filter(|function| !function.variadic);
        let function = function.ok_or("inline assembly cannot be variadic")?;
        let (text, mut reader) = (cx.bytes(self.constraints), Reader::default());
        let mut pieces = text.split(|&byte| byte == b',').filter(|_| !text.is_empty());
        pieces.try_for_each(|piece| reader.read(piece)).ok_or("the constraint string is malformed")?;
        let constraints = reader.constraints;

        // Inputs and labels may mix.
        if !constraints.is_sorted_by_key(|it| if it.kind == Label { Input } else { it.kind }) {
            return Err("constraints must list outputs, then inputs and labels, then clobbers");
        }
        let fits = match constraints.iter().filter(|it| it.kind == Output && !it.indirect).count() {
            0 => function.result.is_void(),
            1 => !function.result.is_struct(),
            outputs => cx.as_struct(function.result).is_some_and(|record| record.fields().len() == outputs),
        };
        if !fits {
            return Err("the result of inline assembly must be `void`, one value or a struct, as its outputs say");
        }
        if constraints.iter().filter(|it| it.has_argument()).count() != function.params.len() {
            return Err("inline assembly must have one argument for each input and indirect output");
        }
        Ok(constraints)
    }
}
