//! From a line of text to terms. Every operator becomes a call, so later stages see one form.

use crate::Predicate;

/// The result of a stage that does not know its position in the file.
pub(super) type Outcome<T> = Result<T, String>;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Term {
    Name(String),
    Number(i32),
    /// An operation, a fact, a definition, or one of the forms `@`, `[]`, `.`, `either` and `predicate`.
    Call(String, Vec<Flag>, Vec<Term>),
}

/// A flag on an operation, with the condition under which a result gets it.
pub(super) type Flag = (String, Option<Term>);

impl Term {
    pub fn call(head: &str, operands: impl Into<Vec<Term>>) -> Term {
        Term::Call(head.into(), Vec::new(), operands.into())
    }

    /// Rebuilds the term, putting what `replace` returns in place of any part.
    pub fn rewrite(&self, replace: &impl Fn(&Term) -> Option<Term>) -> Term {
        replace(self).unwrap_or_else(|| match self {
            Term::Call(head, flags, operands) => Term::Call(
                head.clone(),
                flags.iter().map(|(name, when)| (name.clone(), when.as_ref().map(|t| t.rewrite(replace)))).collect(),
                operands.iter().map(|operand| operand.rewrite(replace)).collect(),
            ),
            leaf => leaf.clone(),
        })
    }

    /// Whether `test` holds for the term or any part of it.
    pub fn any(&self, test: &impl Fn(&Term) -> bool) -> bool {
        test(self)
            || matches!(self, Term::Call(_, flags, operands)
                if operands.iter().chain(flags.iter().filter_map(|flag| flag.1.as_ref())).any(|part| part.any(test)))
    }
}

pub(super) enum Line {
    Definition { name: String, parameters: Vec<Term>, body: Term },
    Rewrite(Rewrite),
}

#[derive(Clone)]
pub(super) struct Rewrite {
    pub pattern: Term,
    pub result: Term,
    pub condition: Option<Term>,
    pub grows: bool,
}

/// Expands `{a,b}`. Groups with as many braces go in step; `{..}` and `{{..}}` vary independently.
pub(super) fn alternatives(line: &str) -> Outcome<Vec<String>> {
    let Some(depth) = (1..=3).rev().find(|&depth| line.contains(&"{".repeat(depth))) else {
        return Ok(vec![line.into()]);
    };
    let (open, close) = ("{".repeat(depth), "}".repeat(depth));
    let mut lines: Vec<String> = Vec::new();
    let mut rest = line;
    while let Some((before, after)) = rest.split_once(&open) {
        let (mut braces, mut parentheses, mut choices) = (0, 0, vec![String::new()]);
        let mut characters = after.char_indices();
        rest = loop {
            let (at, character) = characters.next().ok_or("a brace is not closed")?;
            match character {
                '}' if braces == 0 => break after[at..].strip_prefix(&close).ok_or("braces do not pair up")?,
                ',' if braces == 0 && parentheses == 0 => {
                    choices.push(String::new());
                    continue;
                }
                '{' => braces += 1,
                '}' => braces -= 1,
                '(' => parentheses += 1,
                ')' => parentheses -= 1,
                _ => {}
            }
            choices.last_mut().expect("there is a first choice").push(character);
        };
        if lines.is_empty() {
            lines.resize(choices.len(), String::new());
        } else if lines.len() != choices.len() {
            return Err("groups that go in step differ in length".into());
        }
        for (line, choice) in lines.iter_mut().zip(choices) {
            line.extend([before, choice.trim()]);
        }
    }
    let expanded: Outcome<Vec<_>> = lines.iter().map(|line| alternatives(&format!("{line}{rest}"))).collect();
    Ok(expanded?.concat())
}

/// Binary operators with their operations and precedences, each before its prefixes.
const OPERATORS: [(&str, &str, u8); 17] = [
    ("||", "||", 1),
    ("&&", "&&", 2),
    ("or ", "either-or", 1),
    ("and ", "either-and", 2),
    ("|", "or", 4),
    ("^", "xor", 5),
    ("&", "and", 6),
    ("<<", "shl", 7),
    (">>u", "lshr", 7),
    (">>s", "ashr", 7),
    ("+", "add", 8),
    ("-", "sub", 8),
    ("*", "mul", 9),
    ("/u", "udiv", 9),
    ("/s", "sdiv", 9),
    ("%u", "urem", 9),
    ("%s", "srem", 9),
];
const COMPARISON: u8 = 3;
/// Keeps the stack safe from a line of parentheses.
const MAX_LINE: usize = 600;

pub(super) fn parse(line: &str) -> Outcome<Line> {
    if line.len() > MAX_LINE {
        return Err(format!("the line is longer than {MAX_LINE} bytes"));
    }
    let mut parser = Parser { rest: line };
    let line = if parser.eat("let ") {
        let (name, parameters) = match parser.primary()? {
            Term::Name(name) => (name, Vec::new()),
            Term::Call(name, _, parameters) => (name, parameters),
            Term::Number(_) => return Err("a number cannot be defined".into()),
        };
        parser.expect("=")?;
        Line::Definition { name, parameters, body: parser.term()? }
    } else {
        let pattern = parser.term()?;
        parser.expect("=>")?;
        let grows = parser.eat("grow ");
        let result = parser.term()?;
        let condition = parser.eat("if ").then(|| parser.term()).transpose()?;
        Line::Rewrite(Rewrite { pattern, result, condition, grows })
    };
    if parser.rest.trim().is_empty() { Ok(line) } else { Err(parser.unexpected("the end of the line")) }
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.eat_adjacent(token)
    }

    fn eat_adjacent(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn expect(&mut self, token: &str) -> Outcome<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected(&format!("`{token}`"))) }
    }

    fn unexpected(&self, wanted: &str) -> String {
        format!("expected {wanted} before `{}`", self.rest.trim())
    }

    fn peek_word(&self) -> &'a str {
        let rest = self.rest.trim_start();
        &rest[..rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(rest.len())]
    }

    fn word(&mut self) -> &'a str {
        let word = self.peek_word();
        self.eat(word);
        word
    }

    fn term(&mut self) -> Outcome<Term> {
        let condition = self.binary(0)?;
        if !self.eat("?") {
            return Ok(condition);
        }
        let if_true = self.term()?;
        self.expect(":")?;
        Ok(Term::call("select", [condition, if_true, self.term()?]))
    }

    fn binary(&mut self, above: u8) -> Outcome<Term> {
        let mut left = self.unary()?;
        loop {
            let rest = self.rest.trim_start();
            if let Some(&(token, head, level)) = OPERATORS.iter().find(|operator| rest.starts_with(operator.0)) {
                if level <= above {
                    return Ok(left);
                }
                self.eat(token);
                let (flags, right) = (self.flags()?, self.binary(level)?);
                left = match head {
                    "&&" => Term::call("select", [left, right, Term::Name("false".into())]),
                    "||" => Term::call("select", [left, Term::Name("true".into()), right]),
                    _ => Term::Call(head.into(), flags, vec![left, right]),
                };
            } else if above < COMPARISON
                && let Some(predicate) = self.predicate()?
            {
                let flags = self.flags()?;
                left = Term::Call("icmp".into(), flags, vec![left, self.binary(COMPARISON)?, predicate]);
            } else {
                return Ok(left);
            }
        }
    }

    fn predicate(&mut self) -> Outcome<Option<Term>> {
        if let Some(&(predicate, _)) = Predicate::NAMED.iter().find(|named| self.eat(named.1)) {
            return Ok(Some(Term::call("predicate", [Term::Number(predicate.0.into())])));
        }
        let word = self.peek_word();
        if word.starts_with(|c: char| c.is_ascii_uppercase()) {
            return Ok(Some(Term::Name(self.word().into())));
        }
        crate::PredicateMap::named(word).map(|_| self.primary()).transpose()
    }

    fn flags(&mut self) -> Outcome<Vec<Flag>> {
        let mut flags = Vec::new();
        while self.eat_adjacent(".") {
            let name = self.word();
            let when = if self.eat_adjacent("?") {
                Some(Term::call("all", [Term::Name(name.into())]))
            } else if self.eat_adjacent("=(") {
                Some(self.enclosed(")")?)
            } else {
                None
            };
            flags.push((name.into(), when));
        }
        Ok(flags)
    }

    fn enclosed(&mut self, close: &str) -> Outcome<Term> {
        let term = self.term()?;
        self.expect(close)?;
        Ok(term)
    }

    fn unary(&mut self) -> Outcome<Term> {
        if self.eat("~") || self.eat("!") {
            Ok(Term::call("xor", [self.unary()?, Term::Number(-1)]))
        } else if self.eat("-") {
            Ok(match (self.flags()?, self.unary()?) {
                (_, Term::Number(number)) => Term::Number(-number),
                (flags, operand) => Term::Call("sub".into(), flags, vec![Term::Number(0), operand]),
            })
        } else {
            self.primary()
        }
    }

    fn primary(&mut self) -> Outcome<Term> {
        if self.eat("(") {
            return self.enclosed(")");
        }
        if self.eat("[") {
            return Ok(Term::call("[]", [self.enclosed("]")?]));
        }
        let word = self.word();
        if word.is_empty() {
            return Err(self.unexpected("an operand"));
        }
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            return word.parse().map(Term::Number).map_err(|_| format!("`{word}` is no number"));
        }
        let name = Term::Name(word.into());
        if self.eat_adjacent("@") {
            return Ok(Term::call("@", [name, self.unary()?]));
        }
        let flags = self.flags()?;
        if self.eat_adjacent("(") {
            let mut operands = vec![self.term()?];
            while self.eat(",") {
                operands.push(self.term()?);
            }
            self.expect(")")?;
            return Ok(Term::Call(word.into(), flags, operands));
        }
        Ok(if flags.is_empty() { name } else { Term::Call(".".into(), flags, vec![name]) })
    }
}
