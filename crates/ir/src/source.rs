//! From debug info to source lines.

use crate::{AttachmentKind, Context, GlobalId, NodeId};

/// A place in a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SourceLocation<'a> {
    /// The file's name, as the front end gave it.
    pub file: &'a [u8],
    /// The folder that a relative name starts from.
    pub directory: &'a [u8],
    /// The line, counting from 1; 0 if unknown.
    pub line: u64,
    /// The column, counting from 1; 0 if unknown.
    pub column: u64,
    /// The `DILocation` of the call that this code was inlined at.
    pub inlined_at: Option<NodeId>,
}

impl Context {
    /// The `DISubprogram` of a function.
    pub fn subprogram(&self, function: GlobalId) -> Option<NodeId> {
        self[function].attachments.get(self, AttachmentKind::DBG)
    }

    /// The place that a `DILocation` names, or where a subprogram, variable or type is declared.
    pub fn source_location(&self, node: NodeId) -> Option<SourceLocation<'_>> {
        let child = |node: NodeId, name| self[node].get(name)?.as_node();
        let file = &self[child(node, "file").or_else(|| child(child(node, "scope")?, "file"))?];
        Some(SourceLocation {
            file: self.as_string(file.get("filename")).unwrap_or_default(),
            directory: self.as_string(file.get("directory")).unwrap_or_default(),
            line: self.as_number(self[node].get("line")).unwrap_or(0),
            column: self.as_number(self[node].get("column")).unwrap_or(0),
            inlined_at: child(node, "inlinedAt"),
        })
    }
}
