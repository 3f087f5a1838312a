//! Leads from the parts of a module back to its text.

use lapidary_ir::{GlobalId, IdMap, InstId, NodeId};

use crate::{Error, Span};

/// Where the globals, instructions and numbered metadata nodes of a module stand in its text.
///
/// Reading keeps no positions. A map is made by reading the text again, which gives the same handles, so it costs
/// nothing until there is an error to show. It describes the module as it was read, before any pass.
#[derive(Debug, Default)]
pub struct SourceMap {
    pub(super) globals: Vec<Span>,
    pub(super) instructions: IdMap<GlobalId, Vec<Span>>,
    pub(super) nodes: Vec<Span>,
}

impl SourceMap {
    /// Maps the module that [`parse`](crate::parse) reads from `text`.
    pub fn new(text: &[u8]) -> Result<Self, Error> {
        let mut map = Self::default();
        super::read_by_tokens(text, b"", Some(&mut map))?;
        Ok(map)
    }

    /// The name in the definition or declaration of `global`, unless an upgrade added it.
    pub fn global(&self, global: GlobalId) -> Option<Span> {
        self.globals.get(global.index()).cloned()
    }

    /// The instruction `inst` of `function`, unless an upgrade added it.
    pub fn instruction(&self, function: GlobalId, inst: InstId) -> Option<Span> {
        self.instructions[function].get(inst.index()).cloned()
    }

    /// The definition of `node`, unless it is written in place.
    pub fn node(&self, node: NodeId) -> Option<Span> {
        self.nodes.get(node.index()).cloned()
    }
}
