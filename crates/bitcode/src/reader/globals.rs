//! The records of the module block: its target, comdats and globals.

use lapidary_ir::{
    CallingConvention, Comdat, ComdatId, Constant, Context, DataLayout, Function, Global, GlobalId, GlobalKind,
    Sanitizers, Symbol, Variable, upgrade,
};

use super::values::{Scope, ValueTable};
use super::{Outline, Tables, optional_nth, types};
use crate::bitstream::{Entry, Fields, Record};
use crate::codes::module::*;
use crate::codes::{MODULE_VERSION, call};
use crate::error::{Fault, OrFault, Result, ensure, fail};
use crate::vocabulary::*;

/// What is left to do once the globals are declared.
#[derive(Default)]
pub(super) struct Declared {
    /// The functions that have bodies, in the order of those.
    pub definitions: Vec<GlobalId>,
    /// The value numbers of each global's [`Global::operands`], and where its record stands.
    operands: Vec<(GlobalId, [Option<u64>; 3], u64)>,
}

impl Declared {
    pub(super) fn resolve_operands(&self, cx: &mut Context, values: &ValueTable) -> Result {
        let scope = Scope { outer: &ValueTable::default(), own: values };
        for &(global, ids, location) in &self.operands {
            for (operand, id) in cx[global].operands_mut().zip(ids.into_iter().flatten()) {
                *operand = scope.constant(id).map_err(|fault| fault.at(location))?;
            }
        }
        Ok(())
    }
}

struct GlobalReader<'a> {
    cx: &'a mut Context,
    tables: &'a Tables<'a>,
    outline: &'a Outline<'a>,
    location: u64,
    has_version: bool,
    /// The data layout, and where its record stands.
    layout: (String, u64),
    sections: Vec<Symbol>,
    collectors: Vec<Symbol>,
    comdats: Vec<ComdatId>,
    comdat_names: rustc_hash::FxHashSet<Symbol>,
    declared: Declared,
    values: ValueTable,
}

/// Declares the globals, which are the first values.
pub(super) fn read(cx: &mut Context, tables: &Tables, outline: &Outline) -> Result<(Declared, ValueTable)> {
    let (location, has_version, layout, sections, collectors, comdats, comdat_names, declared, values) =
        Default::default();
    let mut reader = GlobalReader {
        cx,
        tables,
        outline,
        location,
        has_version,
        layout,
        sections,
        collectors,
        comdats,
        comdat_names,
        declared,
        values,
    };
    let (mut block, mut record) = (tables.stream.open(outline.module), Record::default());
    loop {
        match block.next(&mut record)? {
            Entry::Record => {
                reader.location = block.location();
                reader.record(&record).map_err(|fault| fault.at(block.location()))?;
            }
            Entry::Block(_) => {}
            Entry::End => break,
        }
    }
    let cx = reader.cx;
    let layout = match upgrade::data_layout(&reader.layout.0, &cx.triple) {
        layout if layout.is_empty() => upgrade::default_data_layout(&cx.triple),
        layout => layout,
    };
    let invalid = |error| Fault::new(format!("invalid data layout: {error}")).at(reader.layout.1);
    cx.set_data_layout(DataLayout::parse(&layout).map_err(invalid)?);
    Ok((reader.declared, reader.values))
}

/// Stands for an operand until the constants are read.
const UNRESOLVED: Constant = Constant::NULL;

fn text(fields: Fields) -> Result<String> {
    String::from_utf8(fields.bytes()).ok().or_fault("a target triple or data layout is not UTF-8")
}

impl<'a> GlobalReader<'a> {
    fn record(&mut self, record: &Record) -> Result {
        let mut fields = record.fields();
        match record.code {
            VERSION => {
                self.has_version = fields.next()? == MODULE_VERSION;
                ensure(self.has_version, "unsupported version of the module block")?;
            }
            TRIPLE => self.cx.triple = text(fields)?,
            DATA_LAYOUT => self.layout = (text(fields)?, self.location),
            SOURCE_FILENAME => self.cx.source_filename = fields.bytes(),
            ASM => {
                self.cx.module_asm = fields.bytes();
                if self.cx.module_asm.last().is_some_and(|&last| last != b'\n') {
                    self.cx.module_asm.push(b'\n');
                }
            }
            SECTION_NAME => self.sections.push(self.cx.symbol(fields.bytes())),
            GC_NAME => self.collectors.push(self.cx.symbol(fields.bytes())),
            COMDAT => {
                let name = self.string(fields.next()?, fields.next()?).map(|name| self.cx.symbol(name))?;
                ensure(self.comdat_names.insert(name), "two comdats have the same name")?;
                self.comdats.push(self.cx.add_comdat(Comdat { name, selection: SELECTIONS.decode(fields.next()?)? }));
            }
            VARIABLE | FUNCTION | ALIAS | IFUNC => self.global(record.code, fields)?,
            NAMES_OFFSET | HASH => {}
            code => return fail(format!("unknown module record {code}")),
        }
        Ok(())
    }

    fn string(&self, offset: u64, size: u64) -> Result<&'a [u8]> {
        let string = self.outline.string(offset, size)?;
        self.tables.spend(size).map(|()| string)
    }

    fn global(&mut self, code: u32, mut fields: Fields) -> Result {
        ensure(self.has_version, "unsupported version of the module block")?;
        let name = self.string(fields.next()?, fields.next()?)?;
        ensure(!name.contains(&0), "a name contains a null byte")?;
        let mut global = Global::new(self.tables.ty(fields.next()?)?, GlobalKind::Alias(UNRESOLVED));
        let (operands, has_body) = match code {
            VARIABLE => (self.variable(&mut global, fields)?, false),
            FUNCTION => self.function(&mut global, fields)?,
            _ => (self.indirect(&mut global, code == ALIAS, fields)?, false),
        };
        let ty = global.pointer_type();
        let id = self.cx.add_global(name, global).ok().or_fault("two globals have the same name")?;
        self.values.push(id.into(), ty);
        self.declared.definitions.extend(has_body.then_some(id));
        if operands != [None; 3] {
            self.declared.operands.push((id, operands, self.location));
        }
        Ok(())
    }

    fn placement(&self, global: &mut Global, fields: &mut Fields) -> Result {
        global.align = decode_align(fields.next()?)?;
        global.section = optional_nth(&self.sections, fields.next()?, "a section is not defined")?;
        global.visibility = VISIBILITIES.decode(fields.or_zero())?;
        Ok(())
    }

    fn storage_and_comdat(&self, global: &mut Global, fields: &mut Fields) -> Result {
        global.dll_storage = DLL_STORAGES.decode_optional(fields.or_zero())?;
        global.comdat = optional_nth(&self.comdats, fields.or_zero(), "a comdat is not defined")?;
        Ok(())
    }

    fn partition(&self, global: &mut Global, fields: &mut Fields) -> Result {
        let (offset, size) = (fields.or_zero(), fields.or_zero());
        if size > 0 {
            global.partition = Some(self.cx.symbol(self.string(offset, size)?));
        }
        Ok(())
    }

    fn variable(&self, global: &mut Global, mut fields: Fields) -> Result<[Option<u64>; 3]> {
        let (packed, initializer) = (fields.next()?, fields.next()?.checked_sub(1));
        ensure(packed & 2 != 0 && types::is_data(global.value_type), "a variable has an invalid type")?;
        set_address_space(global, packed >> 2)?;
        global.linkage = LINKAGES.decode(fields.next()?)?;
        self.placement(global, &mut fields)?;
        global.thread_local = THREAD_LOCALS.decode_optional(fields.or_zero())?;
        global.unnamed_addr = UNNAMED_ADDRS.decode_optional(fields.or_zero())?;
        let externally_initialized = fields.or_zero() != 0;
        self.storage_and_comdat(global, &mut fields)?;
        let attributes = self.tables.attribute_list(fields.or_zero())?.function(self.cx);
        global.dso_local = fields.or_zero() != 0;
        self.partition(global, &mut fields)?;
        global.kind = GlobalKind::Variable(Variable {
            initializer: initializer.map(|_| UNRESOLVED),
            constant: packed & 1 != 0,
            externally_initialized,
            attributes,
            sanitizers: Sanitizers::from_bits_truncate(fields.or_zero() as u8),
            code_model: CODE_MODELS.decode_optional(fields.or_zero())?,
        });
        Ok([initializer, None, None])
    }

    fn function(&self, global: &mut Global, mut fields: Fields) -> Result<([Option<u64>; 3], bool)> {
        ensure(global.value_type.is_function(), "a function has no function type")?;
        let (convention, has_body) = (fields.next()?, fields.next()? == 0);
        ensure(convention <= call::MAX_CONVENTION, "invalid calling convention")?;
        global.linkage = LINKAGES.decode(fields.next()?)?;
        let attributes = self.tables.signature_attributes(self.cx, fields.next()?, global.value_type)?;
        self.placement(global, &mut fields)?;
        let gc = optional_nth(&self.collectors, fields.or_zero(), "a garbage collector is not defined")?;
        global.unnamed_addr = UNNAMED_ADDRS.decode_optional(fields.or_zero())?;
        let prologue = fields.or_zero().checked_sub(1);
        self.storage_and_comdat(global, &mut fields)?;
        let (prefix, personality) = (fields.or_zero().checked_sub(1), fields.or_zero().checked_sub(1));
        global.dso_local = fields.or_zero() != 0;
        set_address_space(global, fields.next()?)?;
        self.partition(global, &mut fields)?;
        let operands = [personality, prefix, prologue];
        let [personality, prefix, prologue] = operands.map(|operand| operand.map(|_| UNRESOLVED));
        let convention = CallingConvention(convention as u16);
        global.kind = GlobalKind::Function(Function { attributes, convention, gc, prefix, prologue, personality });
        Ok((operands, has_body))
    }

    /// An alias or an ifunc.
    fn indirect(&self, global: &mut Global, is_alias: bool, mut fields: Fields) -> Result<[Option<u64>; 3]> {
        set_address_space(global, fields.next()?)?;
        let target = fields.next()?;
        global.linkage = LINKAGES.decode(fields.next()?)?;
        global.visibility = VISIBILITIES.decode(fields.or_zero())?;
        if is_alias {
            global.dll_storage = DLL_STORAGES.decode_optional(fields.or_zero())?;
            global.thread_local = THREAD_LOCALS.decode_optional(fields.or_zero())?;
            global.unnamed_addr = UNNAMED_ADDRS.decode_optional(fields.or_zero())?;
        } else {
            global.kind = GlobalKind::IFunc(UNRESOLVED);
        }
        global.dso_local = fields.or_zero() != 0;
        self.partition(global, &mut fields)?;
        Ok([Some(target), None, None])
    }
}

fn set_address_space(global: &mut Global, space: u64) -> Result {
    types::pointer(space).map(|_| global.address_space = space as u32)
}
