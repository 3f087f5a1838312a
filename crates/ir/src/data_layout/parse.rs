//! Reads a `target datalayout` string.

use std::fmt;

use super::{Alignments, DataLayout, Mangling, PointerSpec};
use crate::Align;

/// Why a data layout string was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayoutError {
    /// Where the faulty specification starts, in bytes from the start of the string.
    pub offset: usize,
    /// The faulty specification.
    pub specification: String,
    /// What is wrong with it.
    pub reason: &'static str,
}

impl fmt::Display for DataLayoutError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "invalid data layout specification `{}`: {}", self.specification.escape_debug(), self.reason)
    }
}

impl std::error::Error for DataLayoutError {}

type Parsed<T> = Result<T, &'static str>;

impl DataLayout {
    /// Parses the text between the quotes of `target datalayout`.
    pub fn parse(text: &str) -> Result<Self, DataLayoutError> {
        let mut layout = Self { text: text.into(), ..Self::default() };
        let mut unstable_spaces = Vec::new();
        let mut offset = 0;
        for specification in text.split('-').filter(|_| !text.is_empty()) {
            layout.apply(specification, &mut unstable_spaces).map_err(|reason| DataLayoutError {
                offset,
                specification: specification.into(),
                reason,
            })?;
            offset += specification.len() + 1;
        }
        // `ni` holds for an address space wherever its `p` stands, so it is applied last.
        for space in unstable_spaces {
            let pointer = PointerSpec { unstable: true, external_state: false, ..*layout.pointer(space) };
            set(&mut layout.pointers, space, pointer);
        }
        Ok(layout)
    }

    fn apply(&mut self, specification: &str, unstable_spaces: &mut Vec<u32>) -> Parsed<()> {
        let mut letters = specification.chars();
        let letter = letters.next().ok_or("a specification cannot be empty")?;
        let rest = letters.as_str();
        let parts: Vec<&str> = rest.split(':').collect();
        match letter {
            'n' if rest.starts_with('i') => {
                let ["i", _, ..] = parts[..] else { return Err("expected `ni:<address space>[:<address space>]...`") };
                for part in &parts[1..] {
                    let space = address_space(part)?;
                    unstable_spaces.push(nonzero(space, "address space 0 cannot be non-integral")?);
                }
            }
            'n' => {
                for part in parts {
                    self.legal_integers.push(width(part)?);
                }
            }
            'i' | 'f' | 'v' => {
                let ([bits, _] | [bits, _, _]) = parts[..] else { return Err("expected `<size>:<abi>[:<preferred>]`") };
                let bits = width(bits)?;
                let align = alignments(alignment(parts[1])?, parts.get(2))?;
                let table = match letter {
                    'i' if bits == 8 && align.abi != Align::ONE => return Err("i8 must be aligned to 8 bits"),
                    'i' => &mut self.integers,
                    'f' => &mut self.floats,
                    _ => &mut self.vectors,
                };
                set(table, bits, align);
            }
            'a' => {
                let ([size, abi] | [size, abi, _]) = parts[..] else { return Err("expected `a:<abi>[:<preferred>]`") };
                if !size.is_empty() && number(size, 32) != Some(0) {
                    return Err("aggregates take no size");
                }
                let abi = if number(abi, 16) == Some(0) { Align::ONE } else { alignment(abi)? };
                self.aggregates = alignments(abi, parts.get(2))?;
            }
            'p' => self.apply_pointer(&parts)?,
            'e' | 'E' if rest.is_empty() => self.big_endian = letter == 'E',
            'e' | 'E' => return Err("expected just `e` or `E`"),
            'S' => self.stack_align = Some(alignment(rest)?),
            'F' => {
                let abi = rest.strip_prefix(['i', 'n']).ok_or("expected `Fi<abi>` or `Fn<abi>`")?;
                self.function_pointers_follow_functions = rest.starts_with('n');
                self.function_pointer_align = Some(alignment(abi)?);
            }
            'P' => self.program_address_space = address_space(rest)?,
            'A' => self.alloca_address_space = address_space(rest)?,
            'G' => self.globals_address_space = address_space(rest)?,
            'm' => self.mangling = Some(mangling(rest)?),
            // A stack alignment of old targets, which LLVM still skips.
            's' => {}
            _ => return Err("unknown specifier"),
        }
        Ok(())
    }

    fn apply_pointer(&mut self, parts: &[&str]) -> Parsed<()> {
        if !(3..=5).contains(&parts.len()) {
            return Err("expected `p[<address space>]:<size>:<abi>[:<preferred>[:<index size>]]`");
        }
        let rest = parts[0].trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
        let flags = &parts[0][..parts[0].len() - rest.len()];
        if flags.contains(|flag| flag != 'u' && flag != 'e') {
            return Err("the flags of a pointer are `u` and `e`");
        }
        let (digits, name) = rest.split_once('(').map_or((rest, None), |(digits, name)| (digits, Some(name)));
        let space = if digits.is_empty() { 0 } else { address_space(digits)? };
        if space == 0 && !flags.is_empty() {
            return Err("address space 0 cannot be unstable or have external state");
        }
        if let Some(name) = name {
            let name = name.strip_suffix(')').filter(|name| !name.is_empty()).ok_or("expected `(<name>)`")?;
            if matches!(name, "A" | "G" | "P") || self.address_space_named(name.as_bytes()).is_some_and(|s| s != space)
            {
                return Err("the name of the address space is taken");
            }
            set(&mut self.address_space_names, space, name.into());
        }
        let bits = width(parts[1])?;
        let align = alignments(alignment(parts[2])?, parts.get(3))?;
        let index_bits = parts.get(4).map_or(Ok(bits), |part| width(part))?;
        if index_bits > bits {
            return Err("the index cannot be wider than the pointer");
        }
        let (unstable, external_state) = (flags.contains('u'), flags.contains('e'));
        set(&mut self.pointers, space, PointerSpec { bits, index_bits, align, unstable, external_state });
        Ok(())
    }
}

fn set<T>(table: &mut Vec<(u32, T)>, key: u32, value: T) {
    match table.binary_search_by_key(&key, |entry| entry.0) {
        Ok(index) => table[index].1 = value,
        Err(index) => table.insert(index, (key, value)),
    }
}

fn number(digits: &str, bits: u32) -> Option<u32> {
    digits.parse().ok().filter(|&value| !digits.starts_with('+') && u64::from(value) >> bits == 0)
}

fn nonzero(value: u32, reason: &'static str) -> Parsed<u32> {
    if value == 0 { Err(reason) } else { Ok(value) }
}

fn address_space(digits: &str) -> Parsed<u32> {
    number(digits, 24).ok_or("an address space is a number below 2^24")
}

fn width(digits: &str) -> Parsed<u32> {
    nonzero(number(digits, 24).unwrap_or(0), "a size is a number from 1 to 2^24 - 1")
}

fn alignment(digits: &str) -> Parsed<Align> {
    number(digits, 16)
        .filter(|bits| bits % 8 == 0)
        .and_then(|bits| Align::from_bytes(u64::from(bits / 8)))
        .ok_or("an alignment is a power of two from 8 to 32768")
}

fn alignments(abi: Align, preferred: Option<&&str>) -> Parsed<Alignments> {
    let preferred = preferred.map_or(Ok(abi), |digits| alignment(digits))?;
    if preferred < abi {
        return Err("the preferred alignment cannot be less than the ABI alignment");
    }
    Ok(Alignments { abi, preferred })
}

fn mangling(text: &str) -> Parsed<Mangling> {
    Ok(match text {
        ":e" => Mangling::Elf,
        ":l" => Mangling::Goff,
        ":m" => Mangling::Mips,
        ":o" => Mangling::MachO,
        ":x" => Mangling::WindowsX86,
        ":w" => Mangling::Windows,
        ":a" => Mangling::Xcoff,
        _ => return Err("expected `m:` and one of `e`, `l`, `m`, `o`, `x`, `w` and `a`"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_pointers_and_legal_integers() {
        let layout = DataLayout::parse("E-ni:3-p:32:32-p3:64:64-pe7(far):160:256:256:32-n8:32-A5").unwrap();
        assert!(layout.is_big_endian());
        assert_eq!([0, 1, 3, 7].map(|space| layout.pointer_bits(space)), [32, 32, 64, 160]);
        assert_eq!([0, 1, 3, 7].map(|space| layout.is_non_integral(space)), [false, false, true, true]);
        assert_eq!(layout.index_bits(7), 32);
        assert_eq!(layout.smallest_legal_integer(9), Some(32));
        assert_eq!([b"A".as_slice(), b"far"].map(|name| layout.address_space_named(name)), [Some(5), Some(7)]);
    }

    #[test]
    fn points_at_the_faulty_specification() {
        let faulty = ["", "e1", "i8:16", "i32:24", "i64:64:32", "p:32:32:32:64", "pu:8:8", "ni:0", "m:q", "a1:8", "é"];
        for specification in faulty {
            assert_eq!(DataLayout::parse(&format!("e-{specification}")).unwrap_err().offset, 2, "{specification}");
        }
    }
}
