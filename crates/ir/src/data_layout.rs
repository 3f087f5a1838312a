//! The target's data layout: how large each type is, how it is aligned and where a struct keeps its fields.
//!
//! [`DataLayout`] is the parsed `target datalayout` string. Questions about types go to the
//! [`Context`](crate::Context), which knows both the layout and the types.

mod parse;
mod sizes;
mod target_types;

pub use parse::DataLayoutError;
pub use sizes::{StructLayout, TypeSize};
pub use target_types::TargetTypeProperties;

use crate::Align;

/// The alignment that a type needs, and the one that it is best given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Alignments {
    abi: Align,
    preferred: Align,
}

impl Alignments {
    fn both(align: Align) -> Self {
        Self { abi: align, preferred: align }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct PointerSpec {
    bits: u32,
    index_bits: u32,
    align: Alignments,
    unstable: bool,
    external_state: bool,
}

/// How the target changes the names of symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mangling {
    /// `m:e`
    Elf,
    /// `m:l`
    Goff,
    /// `m:m`
    Mips,
    /// `m:o`
    MachO,
    /// `m:x`
    WindowsX86,
    /// `m:w`
    Windows,
    /// `m:a`
    Xcoff,
}

/// A parsed `target datalayout` string. The default is the layout of a module that has none.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataLayout {
    text: String,
    big_endian: bool,
    alloca_address_space: u32,
    program_address_space: u32,
    globals_address_space: u32,
    stack_align: Option<Align>,
    function_pointer_align: Option<Align>,
    function_pointers_follow_functions: bool,
    mangling: Option<Mangling>,
    legal_integers: Vec<u32>,
    aggregates: Alignments,
    // Each table is sorted by its key: a width in bits or an address space.
    integers: Vec<(u32, Alignments)>,
    floats: Vec<(u32, Alignments)>,
    vectors: Vec<(u32, Alignments)>,
    pointers: Vec<(u32, PointerSpec)>,
    address_space_names: Vec<(u32, String)>,
}

impl Default for DataLayout {
    fn default() -> Self {
        let natural = |bits: u32| (bits, Alignments::both(Align::from_log2(bits.ilog2() as u8 - 3)));
        let (four, eight) = (Align::from_log2(2), Align::from_log2(3));
        let pointer = PointerSpec {
            bits: 64,
            index_bits: 64,
            align: Alignments::both(eight),
            unstable: false,
            external_state: false,
        };
        Self {
            text: String::new(),
            big_endian: false,
            alloca_address_space: 0,
            program_address_space: 0,
            globals_address_space: 0,
            stack_align: None,
            function_pointer_align: None,
            function_pointers_follow_functions: false,
            mangling: None,
            legal_integers: Vec::new(),
            aggregates: Alignments { abi: Align::ONE, preferred: eight },
            integers: vec![natural(8), natural(16), natural(32), (64, Alignments { abi: four, preferred: eight })],
            floats: [16, 32, 64, 128].map(natural).into(),
            vectors: [64, 128].map(natural).into(),
            pointers: vec![(0, pointer)],
            address_space_names: Vec::new(),
        }
    }
}

fn lookup<T>(table: &[(u32, T)], key: u32) -> Option<&T> {
    table.binary_search_by_key(&key, |entry| entry.0).ok().map(|index| &table[index].1)
}

impl DataLayout {
    /// The string that this layout was parsed from.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// Whether the most significant byte of a value has the lowest address.
    pub fn is_big_endian(&self) -> bool {
        self.big_endian
    }

    /// Whether the least significant byte of a value has the lowest address.
    pub fn is_little_endian(&self) -> bool {
        !self.big_endian
    }

    #[inline]
    fn pointer(&self, address_space: u32) -> &PointerSpec {
        let default = &self.pointers[0].1;
        if address_space == 0 { default } else { lookup(&self.pointers, address_space).unwrap_or(default) }
    }

    /// The width of a pointer's representation.
    #[inline]
    pub fn pointer_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).bits
    }

    /// The width of addresses, and so of the arithmetic that `getelementptr` does.
    #[inline]
    pub fn index_bits(&self, address_space: u32) -> u32 {
        self.pointer(address_space).index_bits
    }

    /// The alignment of a pointer that is kept in memory.
    pub fn pointer_align(&self, address_space: u32) -> Align {
        self.pointer(address_space).align.abi
    }

    /// Whether a pointer is more than an address, so that it does not survive a round trip through an integer.
    pub fn is_non_integral(&self, address_space: u32) -> bool {
        let pointer = self.pointer(address_space);
        pointer.unstable || pointer.external_state || pointer.bits != pointer.index_bits
    }

    /// Whether the bits of a pointer may change while the program runs, as under a moving collector.
    pub fn has_unstable_pointers(&self, address_space: u32) -> bool {
        self.pointer(address_space).unstable
    }

    /// Whether a pointer has state outside its bits, such as a capability's tag.
    pub fn has_external_pointer_state(&self, address_space: u32) -> bool {
        self.pointer(address_space).external_state
    }

    /// The widths of the integers that the target computes with natively.
    pub fn legal_integers(&self) -> &[u32] {
        &self.legal_integers
    }

    /// Whether the target computes natively with integers of this width.
    pub fn is_legal_integer(&self, bits: u32) -> bool {
        self.legal_integers.contains(&bits)
    }

    /// The width of the widest native integer.
    pub fn largest_legal_integer(&self) -> Option<u32> {
        self.legal_integers.iter().copied().max()
    }

    /// The width of the narrowest native integer that holds `bits`.
    pub fn smallest_legal_integer(&self, bits: u32) -> Option<u32> {
        self.legal_integers.iter().copied().filter(|&legal| legal >= bits).min()
    }

    /// The address space of stack slots.
    pub fn alloca_address_space(&self) -> u32 {
        self.alloca_address_space
    }

    /// The address space of functions.
    pub fn program_address_space(&self) -> u32 {
        self.program_address_space
    }

    /// The address space for the global variables that a pass creates.
    pub fn globals_address_space(&self) -> u32 {
        self.globals_address_space
    }

    /// The address space that `addrspace("name")` means: `A`, `G`, `P` or a name that the layout gives.
    pub fn address_space_named(&self, name: &[u8]) -> Option<u32> {
        match name {
            b"A" => Some(self.alloca_address_space),
            b"G" => Some(self.globals_address_space),
            b"P" => Some(self.program_address_space),
            _ => self.address_space_names.iter().find(|entry| entry.1.as_bytes() == name).map(|entry| entry.0),
        }
    }

    /// The natural alignment of the stack, if the target has one.
    pub fn stack_align(&self) -> Option<Align> {
        self.stack_align
    }

    /// The alignment that a pointer to a function is known to have, given the function's own `align`.
    pub fn function_pointer_align(&self, declared: Option<Align>) -> Align {
        let declared = declared.filter(|_| self.function_pointers_follow_functions);
        self.function_pointer_align.max(declared).unwrap_or(Align::ONE)
    }

    /// How symbols are named in object files.
    pub fn mangling(&self) -> Option<Mangling> {
        self.mangling
    }
}
