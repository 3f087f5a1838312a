//! The packed layouts of common records. Any record that fits none is written unabbreviated.

use lapidary_ir::NodeKind;
use lapidary_ir::debug_info::FieldClass;

use super::Numbering;
use crate::bitstream::Encoding::{Array, Blob, Char6, Fixed, Literal, Vbr};
use crate::bitstream::{Abbreviation, Encoding};
use crate::codes::{block, call, constant, inst, metadata, module, record, types};
use crate::node_layout::{Layout, Slot};

const NUMBER: Encoding = Vbr(6);
const ZERO: Encoding = Literal(0);

pub(super) struct Abbreviations {
    pub module: Vec<Abbreviation>,
    pub types: Vec<Abbreviation>,
    pub kinds: Vec<Abbreviation>,
    pub metadata: Vec<Abbreviation>,
    pub constants: Vec<Abbreviation>,
    pub function: Vec<Abbreviation>,
    pub names: Vec<Abbreviation>,
    pub attachments: Vec<Abbreviation>,
}

fn list(rows: &[(u32, &[Encoding])]) -> Vec<Abbreviation> {
    rows.iter().map(|&(code, encodings)| Abbreviation::new(code, encodings)).collect()
}

/// Just wide enough for the numbers up to `max`.
fn up_to(max: u64) -> Encoding {
    Fixed(max.max(1).ilog2() + 1)
}

fn node(layout: &Layout, reference: Encoding) -> Abbreviation {
    let mut encodings = vec![Fixed(3)];
    for &slot in layout.slots {
        encodings.extend_from_slice(match slot {
            Slot::Plain(at) if layout.kind.fields()[at].class == FieldClass::Bool => &[Fixed(1)],
            Slot::Present(_) => std::slice::from_ref(&reference),
            Slot::Unused => &[ZERO],
            Slot::Trailing(_) | Slot::Words(_) | Slot::Integer(_) | Slot::List(_) | Slot::Numbers => &[Array, NUMBER],
            _ => &[NUMBER],
        });
        if encodings.contains(&Array) {
            break;
        }
    }
    Abbreviation::new(layout.code, &encodings)
}

fn metadata(numbering: &Numbering, ty: Encoding, reference: Encoding) -> Vec<Abbreviation> {
    let mut counts = vec![0usize; NodeKind::ALL.len()];
    numbering.nodes.iter().for_each(|&id| counts[numbering.cx[id].kind as usize] += 1);
    let mut kinds: Vec<NodeKind> = NodeKind::ALL.iter().copied().filter(|&kind| counts[kind as usize] > 8).collect();
    kinds.sort_by_key(|&kind| std::cmp::Reverse(counts[kind as usize]));
    let plain_location = [Fixed(1), Vbr(8), NUMBER, reference, NUMBER, ZERO, ZERO, ZERO];
    let mut abbreviations = list(&[
        (metadata::TUPLE, &[Array, reference]),
        (metadata::DISTINCT_TUPLE, &[Array, reference]),
        (metadata::VALUE, &[ty, Vbr(8)]),
        (metadata::STRINGS, &[NUMBER, NUMBER, Blob]),
    ]);
    for layout in kinds.into_iter().filter_map(Layout::of_kind) {
        abbreviations
            .extend((layout.kind == NodeKind::Location).then(|| Abbreviation::new(layout.code, &plain_location)));
        abbreviations.push(node(layout, reference));
    }
    abbreviations
}

impl Abbreviations {
    pub(super) fn new(numbering: &Numbering) -> Self {
        let (ty, value) = (up_to(numbering.types.len()), up_to(numbering.value_count()));
        let (reference, kind) = (up_to(numbering.metadata_count()), up_to(numbering.kinds.len()));
        let (n, z) = (NUMBER, ZERO);
        Self {
            module: list(&[
                (
                    module::VARIABLE,
                    &[
                        Vbr(8),
                        n,
                        ty,
                        Fixed(2),
                        value,
                        Fixed(5),
                        Fixed(4),
                        n,
                        Fixed(2),
                        z,
                        Fixed(2),
                        z,
                        z,
                        n,
                        z,
                        Fixed(1),
                        z,
                        z,
                        z,
                        z,
                    ],
                ),
                (
                    module::FUNCTION,
                    &[
                        Vbr(8),
                        n,
                        ty,
                        Vbr(5),
                        Fixed(1),
                        Fixed(5),
                        n,
                        Fixed(3),
                        n,
                        Fixed(2),
                        z,
                        Fixed(2),
                        z,
                        z,
                        n,
                        z,
                        n,
                        Fixed(1),
                        z,
                        z,
                        z,
                    ],
                ),
                (module::COMDAT, &[Vbr(8), n, Fixed(3)]),
            ]),
            types: list(&[
                (types::FUNCTION, &[Fixed(1), Array, ty]),
                (types::ARRAY, &[Vbr(8), ty]),
                (types::NAME, &[Array, Char6]),
                (types::NAME, &[Array, Fixed(8)]),
                (types::NAMED_STRUCT, &[Fixed(1), Array, ty]),
                (types::LITERAL_STRUCT, &[Fixed(1), Array, ty]),
            ]),
            kinds: list(&[(record::ATTACHMENT_KIND, &[n, Array, Char6])]),
            metadata: metadata(numbering, ty, reference),
            constants: list(&[
                (constant::INTEGER, &[Vbr(8)]),
                (constant::SET_TYPE, &[ty]),
                (constant::ZERO, &[]),
                (constant::POISON, &[]),
                (constant::AGGREGATE, &[Array, value]),
                (constant::C_STRING, &[Array, Char6]),
                (constant::C_STRING, &[Array, Fixed(7)]),
                (constant::C_STRING, &[Array, Fixed(8)]),
                (constant::STRING, &[Array, Fixed(7)]),
                (constant::STRING, &[Array, Fixed(8)]),
                (constant::CAST, &[Fixed(4), ty, Vbr(8)]),
            ]),
            function: list(&[
                (inst::LOAD, &[n, ty, Fixed(3), z]),
                (inst::GEP, &[Fixed(3), ty, Array, n]),
                (inst::BR, &[n]),
                (inst::BR, &[n, n, n]),
                (inst::STORE, &[n, n, Fixed(3), z]),
                (inst::LOCATION, &[Vbr(8), n, reference, z, z, z, z]),
                (inst::LOCATION, &[Vbr(8), n, reference, reference, z, z, z]),
                (inst::SAME_LOCATION, &[]),
                (inst::CALL, &[n, Literal(call::HAS_TYPE), ty, Array, n]),
                (inst::CALL, &[n, Fixed(16), ty, Array, n]),
                (inst::COMPARE, &[n, n, Fixed(6)]),
                (inst::BINARY, &[n, n, Fixed(4)]),
                (inst::BINARY, &[n, n, Fixed(4), Vbr(3)]),
                (inst::CAST, &[n, ty, Fixed(4)]),
                (inst::CAST, &[n, ty, Fixed(4), Vbr(3)]),
                (inst::PHI, &[ty, Array, n]),
                (inst::DEBUG_PLAIN_VALUE, &[reference, reference, reference, n]),
                (inst::DEBUG_VALUE, &[reference, reference, reference, n]),
                (inst::DEBUG_DECLARE, &[reference, reference, reference, n]),
                (inst::ALLOCA, &[ty, ty, n, Fixed(7)]),
                (inst::EXTRACT_VALUE, &[n, Vbr(3)]),
                (inst::RET, &[]),
                (inst::RET, &[n]),
                (inst::UNREACHABLE, &[]),
            ]),
            names: list(&[
                (record::VALUE_NAME, &[Vbr(8), Array, Char6]),
                (record::BLOCK_NAME, &[n, Array, Char6]),
                (record::VALUE_NAME, &[Vbr(8), Array, Fixed(8)]),
                (record::BLOCK_NAME, &[n, Array, Fixed(8)]),
            ]),
            attachments: list(&[
                (record::ATTACHMENT, &[n, kind, reference]),
                (record::ATTACHMENT, &[n, kind, reference, kind, reference]),
            ]),
        }
    }

    /// Those of the blocks that occur many times, which the block-info block defines once.
    pub(super) fn shared(&self) -> [(u32, &[Abbreviation]); 4] {
        [
            (block::CONSTANTS, &self.constants),
            (block::FUNCTION, &self.function),
            (block::NAMES, &self.names),
            (block::ATTACHMENTS, &self.attachments),
        ]
    }
}
