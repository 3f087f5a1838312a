//! The records of the module block: its target, comdats and globals.

use lapidary_ir::{ComdatId, Constant, GlobalId, GlobalKind, Symbol};

use super::numbering::{Numbering, Order, attributes_of};
use crate::bitstream::Encoder;
use crate::codes::module::*;
use crate::vocabulary::*;

#[derive(Default)]
struct Names {
    /// The names of globals, comdats and partitions.
    strings: Order<Symbol>,
    offsets: Vec<u64>,
    table: Vec<u8>,
    sections: Order<Symbol>,
    collectors: Order<Symbol>,
    comdats: Order<ComdatId>,
}

impl Names {
    /// The offset and size of `name` in the string table.
    fn string(&mut self, numbering: &Numbering, name: Option<Symbol>) -> [u64; 2] {
        let Some(name) = name else { return [0; 2] };
        let bytes = numbering.cx.bytes(name);
        if self.strings.insert(name) {
            self.offsets.push(self.table.len() as u64);
            self.table.extend_from_slice(bytes);
        }
        [self.offsets[self.strings.number(name) as usize], bytes.len() as u64]
    }
}

/// Gives the string table.
pub(super) fn write(out: &mut Encoder, numbering: &Numbering) -> Vec<u8> {
    let (cx, mut names) = (numbering.cx, Names::default());
    let texts =
        [(TRIPLE, cx.triple.as_bytes()), (DATA_LAYOUT, cx.data_layout().as_str().as_bytes()), (ASM, &cx.module_asm)];
    for (code, text) in texts.into_iter().filter(|(_, text)| !text.is_empty()) {
        out.text_record(code, &[], text);
    }
    out.text_record(SOURCE_FILENAME, &[], &cx.source_filename);
    for global in numbering.globals.iter().map(|&id| &cx[id]) {
        if let Some(section) = global.section.filter(|&section| names.sections.insert(section)) {
            out.text_record(SECTION_NAME, &[], cx.bytes(section));
        }
        if let Some(gc) = global.as_function().and_then(|it| it.gc).filter(|&gc| names.collectors.insert(gc)) {
            out.text_record(GC_NAME, &[], cx.bytes(gc));
        }
        if let Some(comdat) = global.comdat.filter(|&comdat| names.comdats.insert(comdat)) {
            let [offset, size] = names.string(numbering, Some(cx[comdat].name));
            out.record(COMDAT, &[offset, size, SELECTIONS.encode(cx[comdat].selection)]);
        }
    }
    numbering.globals.iter().for_each(|&id| global(out, numbering, &mut names, id));
    names.table
}

fn global(out: &mut Encoder, numbering: &Numbering, names: &mut Names, id: GlobalId) {
    let global = &numbering.cx[id];
    let ([offset, size], partition) =
        (names.string(numbering, global.name()), names.string(numbering, global.partition));
    let optional = |constant: Option<Constant>| constant.map_or(0, |constant| numbering.value(constant) + 1);
    let (linkage, visibility) = (LINKAGES.encode(global.linkage), VISIBILITIES.encode(global.visibility));
    let (storage, thread_local) = (DLL_STORAGES.encode(global.dll_storage), THREAD_LOCALS.encode(global.thread_local));
    let (unnamed_addr, dso_local) = (UNNAMED_ADDRS.encode(global.unnamed_addr), u64::from(global.is_dso_local()));
    let (align, section) = (encode_align(global.align), names.sections.optional(global.section));
    let (comdat, space) = (names.comdats.optional(global.comdat), u64::from(global.address_space));
    let attributes = numbering.attributes(attributes_of(numbering.cx, id));

    let mut fields = vec![offset, size, numbering.ty(global.value_type)];
    let code = match &global.kind {
        GlobalKind::Variable(variable) => {
            fields.extend([space << 2 | 2 | u64::from(variable.constant), optional(variable.initializer), linkage]);
            fields.extend([align, section, visibility, thread_local, unnamed_addr]);
            fields.extend([variable.externally_initialized.into(), storage, comdat, attributes, dso_local]);
            fields.extend(partition);
            fields.extend([variable.sanitizers.bits().into(), CODE_MODELS.encode(variable.code_model)]);
            VARIABLE
        }
        GlobalKind::Function(function) => {
            fields.extend([function.convention.0.into(), global.is_declaration().into(), linkage, attributes]);
            fields.extend([align, section, visibility, names.collectors.optional(function.gc), unnamed_addr]);
            fields.extend([optional(function.prologue), storage, comdat, optional(function.prefix)]);
            fields.extend([optional(function.personality), dso_local, space]);
            fields.extend(partition);
            FUNCTION
        }
        GlobalKind::Alias(target) => {
            fields.extend([space, numbering.value(*target), linkage, visibility]);
            fields.extend([storage, thread_local, unnamed_addr, dso_local]);
            fields.extend(partition);
            ALIAS
        }
        GlobalKind::IFunc(resolver) => {
            fields.extend([space, numbering.value(*resolver), linkage, visibility, dso_local]);
            fields.extend(partition);
            IFUNC
        }
    };
    out.record(code, &fields);
}
