//! Source locations and debug records, which follow the instruction that they belong to.

use lapidary_ir::upgrade::DebugIntrinsic;
use lapidary_ir::{Assignment, DebugRecord, Node, NodeKind, RecordKind, Value};
use smallvec::SmallVec;

use super::{FunctionReader, Latest};
use crate::bitstream::Fields;
use crate::codes::inst;
use crate::error::{OrFault, Result, fail};
use crate::node_layout::INSTRUCTION_LOCATION;
use crate::reader::nodes;

impl FunctionReader<'_> {
    pub(super) fn read_location(&mut self, fields: Fields) -> Result {
        let (metadata, out) = (self.metadata, &mut self.scratch.fields);
        out.clear();
        nodes::read(self.cx, self.shared.tables, &INSTRUCTION_LOCATION, 0, fields, out, &mut |_, id| {
            metadata.plain(id)
        })?;
        self.location = Some(self.cx.add_node(Node::new(NodeKind::Location, out)));
        self.apply_location()
    }

    pub(super) fn apply_location(&mut self) -> Result {
        match (self.latest, self.location) {
            (Latest::Nothing, _) => return fail("a source location belongs to no instruction"),
            (Latest::Inst(inst), location) => self.body.set_location(inst, location),
            (Latest::Record(Some(id)), Some(location)) => {
                self.body.edit_record(id, |record| record.location = location)
            }
            (Latest::Record(_), _) => {}
        }
        Ok(())
    }

    /// The members of the metadata `id`, if it is a `DIArgList`.
    fn arg_list(&mut self, id: u64) -> Result<Option<SmallVec<[Value; 2]>>> {
        let Some(members) = self.metadata.list(id) else { return Ok(None) };
        self.shared.tables.spend(size_of_val(members) as u64)?;
        members.iter().map(|&member| self.bare_metadata(member)).collect::<Result<_>>().map(Some)
    }

    pub(super) fn debug_record(&mut self, code: u32, kind: RecordKind, fields: &mut Fields) -> Result {
        let Latest::Inst(inst) = self.latest else { return fail("a debug record belongs to no instruction") };
        let metadata = self.metadata;
        let node = |fields: &mut Fields| metadata.node(fields.next()?);
        let (location, variable) = (node(fields)?, node(fields)?);
        let (values, is_list, expression, assignment) = Default::default();
        let mut record = DebugRecord { kind, values, is_list, variable, expression, location, assignment };
        if kind != RecordKind::Label {
            record.expression = Some(node(fields)?);
            let id = fields.next()?;
            if code == inst::DEBUG_PLAIN_VALUE {
                let id = self.absolute(id);
                let (_, ty) = self.scope().get(id.into()).or_fault("a value is not defined")?;
                record.values.push(self.observed_value(id, ty)?);
            } else if let Some(values) = self.arg_list(id)? {
                (record.values, record.is_list) = (values, true);
            } else {
                record.values.push(self.bare_metadata(id)?);
            }
        }
        if kind == RecordKind::Assign {
            let (id, expression) = (node(fields)?, node(fields)?);
            record.assignment =
                Some(Box::new(Assignment { id, expression, address: self.bare_metadata(fields.next()?)? }));
        }
        let id = self.body.insert_record(inst, record);
        self.forward.note_record(id);
        Ok(())
    }

    /// A call of a debug intrinsic, as LLVM wrote debug records before version 19. Its location follows.
    pub(super) fn debug_call(&mut self, intrinsic: DebugIntrinsic, arguments: Fields) -> Result {
        let (mut values, mut list) = (SmallVec::<[Value; 6]>::new(), None);
        for &argument in arguments.0 {
            let id = self.absolute(argument).into();
            if values.is_empty() {
                list = self.arg_list(id)?;
            }
            let is_list = values.is_empty() && list.is_some();
            values.push(if is_list { self.cx.tuple(&[]).into() } else { self.bare_metadata(id)? });
        }
        let (block, record) = (self.current_block()?, intrinsic.record(self.cx, &values, list.as_deref(), None));
        let id = record.map(|record| self.body.append_record(block, record));
        id.into_iter().for_each(|id| self.forward.note_record(id));
        self.scratch.insts.push(None);
        self.latest = Latest::Record(id);
        Ok(())
    }
}
