//! What each field of each kind of node may refer to.

use lapidary_ir::NodeKind::{self, *};
use lapidary_ir::{Context, Metadata, Node};

use crate::error::Check;

/// A set of things that a field may hold: one bit for each kind of node, and three more.
pub(super) type Class = u64;

pub(super) const NULL: Class = 1 << 61;
pub(super) const STRING: Class = 1 << 62;
pub(super) const CONSTANT: Class = 1 << 63;

pub(super) const fn any(mut kinds: &[NodeKind]) -> Class {
    let mut class = 0;
    while let [kind, rest @ ..] = kinds {
        (class, kinds) = (class | 1 << *kind as u8, rest);
    }
    class
}

const fn optional(kinds: &[NodeKind]) -> Class {
    NULL | any(kinds)
}

pub(super) const TYPE: Class =
    any(&[BasicType, FixedPointType, StringType, DerivedType, SubrangeType, CompositeType, SubroutineType]);
pub(super) const LOCAL_SCOPE: Class = any(&[Subprogram, LexicalBlock, LexicalBlockFile]);
const SCOPE: Class = TYPE | LOCAL_SCOPE | any(&[File, CompileUnit, Namespace, CommonBlock, Module]);
const TEMPLATE_PARAMETER: Class = any(&[TemplateTypeParameter, TemplateValueParameter]);
const ENTITY: Class = !(NULL
    | STRING
    | CONSTANT
    | any(&[Tuple, Location, Expression, AssignId, GlobalVariableExpression, Macro, MacroFile]));
const COMPUTED: Class = optional(&[LocalVariable, GlobalVariable, Expression]);
const BOUND: Class = COMPUTED | CONSTANT;
const FILE: Class = optional(&[File]);
const MACRO: Class = any(&[Macro, MacroFile]);

#[inline]
pub(super) fn class_of(cx: &Context, field: Option<Metadata>) -> Class {
    let Some(field) = field else { return NULL };
    match field.as_node() {
        Some(node) => 1 << cx[node].kind as u8,
        None if field.as_string().is_some() => STRING,
        None => CONSTANT,
    }
}

struct Rule {
    index: u8,
    /// What the field may be; for a list, which may be absent, what each element may be.
    class: Class,
    is_list: bool,
}

macro_rules! shapes {
    ($($kind:ident { $($name:literal: $class:expr),* } $([$($list:literal: $element:expr),*])?)*) => {
        #[inline(always)]
        fn rules(kind: NodeKind) -> &'static [Rule] {
            match kind {
                $($kind => const { &[
                    $(Rule { index: $kind.field_index($name).unwrap() as u8, class: $class, is_list: false },)*
                    $($(Rule { index: $kind.field_index($list).unwrap() as u8, class: $element, is_list: true },)*)?
                ] },)*
                Tuple | Expression | AssignId | Generic | Enumerator | File | Macro => &[],
            }
        }
    };
}

// Fields in braces, and then lists in brackets.
shapes! {
    Location { "scope": LOCAL_SCOPE, "inlinedAt": optional(&[Location]) }
    GlobalVariableExpression { "var": any(&[GlobalVariable]), "expr": optional(&[Expression]) }
    Subrange { "count": BOUND, "lowerBound": BOUND, "upperBound": BOUND, "stride": BOUND }
    GenericSubrange {
        "count": COMPUTED, "lowerBound": COMPUTED & !NULL, "upperBound": COMPUTED, "stride": COMPUTED & !NULL
    }
    BasicType { "size": NULL | CONSTANT }
    FixedPointType { "size": NULL | CONSTANT }
    StringType {}
    DerivedType { "file": FILE, "scope": NULL | SCOPE, "baseType": NULL | TYPE, "size": BOUND }
    SubrangeType {
        "baseType": NULL | TYPE, "size": NULL | CONSTANT, "lowerBound": BOUND | any(&[DerivedType]),
        "upperBound": BOUND | any(&[DerivedType]), "stride": BOUND, "bias": BOUND
    }
    CompositeType {
        "file": FILE, "scope": NULL | SCOPE, "baseType": NULL | TYPE, "vtableHolder": NULL | TYPE, "size": BOUND
    } ["elements": !NULL, "templateParams": TEMPLATE_PARAMETER]
    SubroutineType {} ["types": NULL | TYPE]
    CompileUnit { "file": any(&[File]) } [
        "enums": any(&[CompositeType]), "retainedTypes": TYPE | any(&[Subprogram]),
        "globals": any(&[GlobalVariableExpression]), "imports": any(&[ImportedEntity]), "macros": MACRO
    ]
    Subprogram {
        "scope": NULL | SCOPE, "file": FILE, "type": optional(&[SubroutineType]), "containingType": NULL | TYPE,
        "declaration": optional(&[Subprogram]), "unit": optional(&[CompileUnit])
    } [
        "templateParams": TEMPLATE_PARAMETER, "retainedNodes": any(&[LocalVariable, Label, ImportedEntity]),
        "thrownTypes": TYPE
    ]
    LexicalBlock { "scope": LOCAL_SCOPE }
    LexicalBlockFile { "scope": LOCAL_SCOPE }
    Namespace { "scope": NULL | SCOPE }
    CommonBlock { "scope": NULL | SCOPE, "declaration": optional(&[GlobalVariable]) }
    MacroFile { "file": FILE } ["nodes": MACRO]
    Module { "name": STRING }
    TemplateTypeParameter { "type": NULL | TYPE }
    TemplateValueParameter { "type": NULL | TYPE }
    GlobalVariable { "scope": NULL | SCOPE, "file": FILE, "type": NULL | TYPE, "declaration": optional(&[DerivedType]) }
    LocalVariable { "scope": LOCAL_SCOPE, "file": FILE, "type": NULL | TYPE & !any(&[SubroutineType]) }
    Label { "scope": LOCAL_SCOPE, "file": FILE }
    ObjCProperty { "file": FILE, "type": NULL | TYPE }
    ImportedEntity { "scope": NULL | SCOPE, "entity": NULL | ENTITY }
}

/// Checks a `node` whose kind is `kind`.
#[inline(always)]
pub(super) fn check(cx: &Context, node: &Node, kind: NodeKind) -> Check {
    for rule in rules(kind) {
        let field = node.field(rule.index.into());
        let fits = |field| class_of(cx, field) & rule.class != 0;
        let is_list = |list: &Node| list.kind == Tuple && list.fields().iter().all(|&element| fits(element));
        let holds = if rule.is_list {
            field.is_none_or(|it| it.as_node().is_some_and(|it| is_list(&cx[it])))
        } else {
            fits(field)
        };
        let name = || node.kind.fields()[usize::from(rule.index)].name;
        ensure_debug!(holds, "`{}` of `{}` does not hold what it must", name(), node.kind.name());
    }
    Ok(())
}
