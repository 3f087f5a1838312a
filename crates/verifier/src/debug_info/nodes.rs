//! The rules of single nodes, beyond what their fields may refer to.

#![allow(non_upper_case_globals, reason = "DWARF's names")]

use lapidary_ir::debug_info::dwarf::*;
use lapidary_ir::debug_info::flags;
use lapidary_ir::{Context, Metadata, Node, NodeId, NodeKind};

use super::shapes::{self, CONSTANT, LOCAL_SCOPE, NULL, STRING, TYPE, any, class_of};
use super::{Scopes, children, expressions};
use crate::attachments::fields_of;
use crate::error::Check;

/// The number in a field, with zero for one that is left out.
macro_rules! number {
    ($cx:expr, $node:expr, $kind:ident $name:literal) => {
        $cx.as_number(field!($node, $kind $name)).unwrap_or(0)
    };
}

fn node_in(cx: &Context, field: Option<Metadata>, kind: NodeKind) -> Option<&Node> {
    Some(&cx[field?.as_node()?]).filter(|node| node.kind == kind)
}

fn is_definition(cx: &Context, subprogram: &Node) -> bool {
    number!(cx, subprogram, Subprogram "spFlags") & flags::subprogram::DEFINITION != 0
}

/// Checks that a local scope is not the mere declaration of a subprogram.
#[inline]
fn check_in_code(cx: &Context, scope: Option<Metadata>) -> Check {
    let is_code = node_in(cx, scope, NodeKind::Subprogram).is_none_or(|it| is_definition(cx, it));
    ensure_debug!(is_code, "the scope of code must be the definition of a subprogram");
    Ok(())
}

/// Checks that the tag, which every tagged kind holds first, is one of `tags` or the kind's default.
fn check_tag(cx: &Context, node: &Node, tags: &[u64]) -> Check {
    let tag = cx.as_number(node.field(0)).or(node.kind.fields()[0].default.map(|tag| tag as u64)).unwrap_or(0);
    ensure_debug!(tags.contains(&tag), "`{}` cannot have this {}", node.kind.name(), node.kind.fields()[0].name);
    Ok(())
}

fn check_reference_flags(bits: u64) -> Check {
    use flags::node::*;
    let has = |both| bits & both == both;
    ensure_debug!(
        !has(LVALUE_REFERENCE | RVALUE_REFERENCE),
        "the flags for lvalue and rvalue references exclude each other"
    );
    ensure_debug!(
        !has(TYPE_PASS_BY_VALUE | TYPE_PASS_BY_REFERENCE),
        "a type is passed either by value or by reference"
    );
    Ok(())
}

#[inline]
pub(super) fn check(cx: &Context, scopes: &mut Scopes, id: NodeId) -> Check {
    let node = &cx[id];
    if node.kind == NodeKind::Location {
        // Most nodes are locations. Here their rules are known when compiling, and so unroll.
        shapes::check(cx, node, NodeKind::Location)?;
        return check_in_code(cx, field!(node, Location "scope"));
    }
    shapes::check(cx, node, node.kind)?;
    match node.kind {
        NodeKind::LocalVariable => Ok(()),
        NodeKind::Tuple => check_tuple(cx, node),
        NodeKind::Expression => expressions::check(cx, node),
        NodeKind::Subprogram => check_subprogram(cx, scopes, id),
        NodeKind::DerivedType => check_derived_type(cx, node),
        NodeKind::CompositeType => check_composite_type(cx, node),
        _ => check_uncommon(cx, node),
    }
}

fn check_tuple(cx: &Context, node: &Node) -> Check {
    let is_erased =
        |field: &Metadata| field.as_constant().and_then(|it| it.as_global()).is_some_and(|it| cx[it].is_erased());
    ensure!(!node.fields().iter().flatten().any(is_erased), "a global is used after it was erased");
    if cx.as_string(node.field(0)) == Some(b"llvm.loop.estimated_trip_count") {
        let is_count =
            matches!(*node.fields(), [_, Some(count)] if cx.as_int(count).is_some_and(|it| it.width() <= 32));
        ensure!(is_count, "an estimated trip count must be one integer of at most 32 bits");
    }
    Ok(())
}

fn check_uncommon(cx: &Context, node: &Node) -> Check {
    match node.kind {
        NodeKind::AssignId => ensure_debug!(node.distinct, "a `DIAssignID` must be distinct"),
        NodeKind::LexicalBlock => {
            let has_line = number!(cx, node, LexicalBlock "line") != 0 || number!(cx, node, LexicalBlock "column") == 0;
            ensure_debug!(has_line, "a block with a column needs a line");
            check_in_code(cx, field!(node, LexicalBlock "scope"))?;
        }
        NodeKind::LexicalBlockFile => check_in_code(cx, field!(node, LexicalBlockFile "scope"))?,
        NodeKind::SubroutineType => check_reference_flags(number!(cx, node, SubroutineType "flags"))?,
        NodeKind::Generic => ensure_debug!(number!(cx, node, Generic "tag") != 0, "`GenericDINode` needs a tag"),
        NodeKind::Subrange | NodeKind::GenericSubrange => {
            let (count, end) = (node.get("count"), node.get("upperBound"));
            ensure_debug!(count.is_none() || end.is_none(), "a subrange cannot have both a count and an upper bound");
            ensure_debug!(count.and_then(|it| cx.as_i64(it)).is_none_or(|it| it >= -1), "a count must be -1 or more");
        }
        NodeKind::BasicType => check_tag(cx, node, &[DW_TAG_base_type, DW_TAG_unspecified_type, DW_TAG_string_type])?,
        NodeKind::FixedPointType => {
            check_tag(cx, node, &[DW_TAG_base_type])?;
            let is_fixed =
                matches!(number!(cx, node, FixedPointType "encoding"), DW_ATE_signed_fixed | DW_ATE_unsigned_fixed);
            ensure_debug!(is_fixed, "a fixed-point type needs a fixed-point encoding");
            let is_rational = number!(cx, node, FixedPointType "kind") == flags::FIXED_POINT_RATIONAL;
            let unused: &[&str] = if is_rational { &["factor"] } else { &["numerator", "denominator"] };
            let are_zero = unused.iter().all(|name| node.get(name).is_none_or(|it| cx.is_zero(it)));
            ensure_debug!(are_zero, "a rational fixed-point type has a fraction, and any other has a factor");
        }
        NodeKind::StringType => check_tag(cx, node, &[DW_TAG_string_type])?,
        NodeKind::File => {
            let digits = match number!(cx, node, File "checksumkind") {
                flags::CHECKSUM_MD5 => 32,
                flags::CHECKSUM_SHA1 => 40,
                _ => 64,
            };
            let is_sum = |sum: &[u8]| sum.len() == digits && sum.iter().all(u8::is_ascii_hexdigit);
            ensure_debug!(
                cx.as_string(field!(node, File "checksum")).is_none_or(is_sum),
                "the checksum must have {digits} hex digits"
            );
        }
        NodeKind::CompileUnit => check_compile_unit(cx, node)?,
        NodeKind::TemplateValueParameter => {
            let tags = [
                DW_TAG_template_value_parameter,
                DW_TAG_GNU_template_template_param,
                DW_TAG_GNU_template_parameter_pack,
            ];
            check_tag(cx, node, &tags)?;
        }
        NodeKind::GlobalVariable => {
            let is_declaration = cx.as_number(field!(node, GlobalVariable "isDefinition")) == Some(0);
            ensure_debug!(
                is_declaration || field!(node, GlobalVariable "type").is_some(),
                "a variable that is defined needs a type"
            );
        }
        NodeKind::GlobalVariableExpression => {
            let variable = node_in(cx, field!(node, GlobalVariableExpression "var"), NodeKind::GlobalVariable);
            let expression = node_in(cx, field!(node, GlobalVariableExpression "expr"), NodeKind::Expression);
            if let Some((variable, expression)) = variable.zip(expression) {
                expressions::check_fragment(cx, expression, field!(variable, GlobalVariable "type"))?;
            }
        }
        NodeKind::ImportedEntity => check_tag(cx, node, &[DW_TAG_imported_module, DW_TAG_imported_declaration])?,
        NodeKind::Macro => {
            check_tag(cx, node, &[DW_MACINFO_define, DW_MACINFO_undef])?;
            ensure_debug!(field!(node, Macro "name").is_some(), "a macro needs a name");
        }
        NodeKind::MacroFile => check_tag(cx, node, &[DW_MACINFO_start_file])?,
        _ => {}
    }
    Ok(())
}

fn check_compile_unit(cx: &Context, node: &Node) -> Check {
    ensure_debug!(node.distinct, "a compile unit must be distinct");
    let file = node_in(cx, field!(node, CompileUnit "file"), NodeKind::File);
    ensure_debug!(
        file.and_then(|file| field!(file, File "filename")).is_some(),
        "the file of a compile unit needs a name"
    );
    let listed =
        |list, kind| fields_of(cx, list).unwrap_or_default().iter().filter_map(move |&it| node_in(cx, it, kind));
    let is_enum = |it: &Node| number!(cx, it, CompositeType "tag") == DW_TAG_enumeration_type;
    ensure_debug!(
        listed(field!(node, CompileUnit "enums"), NodeKind::CompositeType).all(is_enum),
        "`enums` must list enumerations"
    );
    let mut retained = listed(field!(node, CompileUnit "retainedTypes"), NodeKind::Subprogram);
    ensure_debug!(
        !retained.any(|it| is_definition(cx, it)),
        "`retainedTypes` cannot list the definition of a subprogram"
    );
    Ok(())
}

fn check_subprogram(cx: &Context, scopes: &mut Scopes, id: NodeId) -> Check {
    let node = &cx[id];
    let (unit, declaration) = (field!(node, Subprogram "unit"), field!(node, Subprogram "declaration"));
    let bits = number!(cx, node, Subprogram "flags");
    check_reference_flags(bits)?;
    let has_file = field!(node, Subprogram "file").is_some() || number!(cx, node, Subprogram "line") == 0;
    ensure_debug!(has_file, "a subprogram with a line needs a file");
    if is_definition(cx, node) {
        ensure_debug!(
            node.distinct && unit.is_some(),
            "the definition of a subprogram must be distinct and have a unit"
        );
        let is_declaration = node_in(cx, declaration, NodeKind::Subprogram).is_none_or(|it| !is_definition(cx, it));
        ensure_debug!(is_declaration, "the `declaration` of a subprogram cannot be a definition");
        let class = node_in(cx, field!(node, Subprogram "scope"), NodeKind::CompositeType);
        let is_in_shared_type = class.and_then(|class| field!(class, CompositeType "identifier")).is_some();
        ensure_debug!(
            !is_in_shared_type || declaration.is_some(),
            "a subprogram defined in a type with an identifier needs a declaration"
        );
    } else {
        let is_bare = unit.is_none() && declaration.is_none() && bits & flags::node::ALL_CALLS_DESCRIBED == 0;
        ensure_debug!(is_bare, "only the definition of a subprogram has a unit, a declaration or described calls");
    }
    let list = field!(node, Subprogram "retainedNodes").and_then(Metadata::as_node);
    for retained in list.into_iter().flat_map(|list| children(cx, list)).map(|it| &cx[it]) {
        let scope = match retained.kind {
            NodeKind::LocalVariable => field!(retained, LocalVariable "scope"),
            _ => retained.get("scope"),
        };
        let scope = scope.filter(|_| class_of(cx, scope) & LOCAL_SCOPE != 0).and_then(Metadata::as_node);
        ensure_debug!(
            scope.and_then(|it| scopes.subprogram(cx, it)) == Some(id),
            "a subprogram can retain only what is local to it"
        );
    }
    Ok(())
}

fn check_derived_type(cx: &Context, node: &Node) -> Check {
    let (tag, extra) = (number!(cx, node, DerivedType "tag"), field!(node, DerivedType "extraData"));
    let is_pointer = matches!(tag, DW_TAG_pointer_type | DW_TAG_reference_type | DW_TAG_rvalue_reference_type);
    let has_space = field!(node, DerivedType "dwarfAddressSpace").is_some();
    ensure_debug!(is_pointer || !has_space, "only a pointer or reference has an address space");
    let holds_extra = match tag {
        DW_TAG_member | DW_TAG_inheritance | DW_TAG_variable => {
            let is_static = number!(cx, node, DerivedType "flags") & flags::node::STATIC_MEMBER != 0;
            ensure_debug!(
                tag != DW_TAG_variable || is_static,
                "`DIDerivedType` can be a variable only as a static member"
            );
            let is_wrapped = node_in(cx, extra, NodeKind::Tuple)
                .is_some_and(|it| matches!(*it.fields(), [only] if class_of(cx, only) == CONSTANT));
            is_wrapped || class_of(cx, extra) & (NULL | CONSTANT | STRING | any(&[NodeKind::ObjCProperty])) != 0
        }
        DW_TAG_ptr_to_member_type => class_of(cx, extra) & (NULL | TYPE) != 0,
        DW_TAG_template_alias => class_of(cx, extra) & (NULL | any(&[NodeKind::Tuple])) != 0,
        DW_TAG_set_type => {
            ensure_debug!(
                is_countable(cx, field!(node, DerivedType "baseType")),
                "a set must be of integers, an enumeration or a subrange"
            );
            true
        }
        DW_TAG_typedef | DW_TAG_const_type | DW_TAG_immutable_type | DW_TAG_volatile_type | DW_TAG_restrict_type => {
            true
        }
        DW_TAG_atomic_type | DW_TAG_LLVM_ptrauth_type | DW_TAG_friend => true,
        _ => return check_tag(cx, node, &[DW_TAG_pointer_type, DW_TAG_reference_type, DW_TAG_rvalue_reference_type]),
    };
    ensure_debug!(holds_extra, "`extraData` does not hold what this tag needs");
    Ok(())
}

fn is_countable(cx: &Context, ty: Option<Metadata>) -> bool {
    ty.and_then(Metadata::as_node).map(|ty| &cx[ty]).is_none_or(|ty| match ty.kind {
        NodeKind::CompositeType => number!(cx, ty, CompositeType "tag") == DW_TAG_enumeration_type,
        NodeKind::BasicType => {
            matches!(number!(cx, ty, BasicType "encoding"), DW_ATE_boolean | DW_ATE_signed..=DW_ATE_unsigned_char)
        }
        kind => kind == NodeKind::SubrangeType,
    })
}

fn check_composite_type(cx: &Context, node: &Node) -> Check {
    let records = [DW_TAG_structure_type, DW_TAG_class_type, DW_TAG_union_type, DW_TAG_variant_part, DW_TAG_variant];
    let (tag, bits) = (number!(cx, node, CompositeType "tag"), number!(cx, node, CompositeType "flags"));
    if !records.contains(&tag) {
        check_tag(cx, node, &[DW_TAG_array_type, DW_TAG_enumeration_type, DW_TAG_namelist])?;
    }
    check_reference_flags(bits)?;
    ensure_debug!(bits & flags::node::RESERVED_BIT4 == 0, "`DIFlagReservedBit4` has no meaning");
    if bits & flags::node::VECTOR != 0 {
        let elements = fields_of(cx, field!(node, CompositeType "elements"));
        let is_range = |only| class_of(cx, only) & any(&[NodeKind::Subrange, NodeKind::SubrangeType]) != 0;
        ensure_debug!(matches!(elements, Some(&[only]) if is_range(only)), "a vector type must have one subrange");
    }
    if let discriminator @ Some(_) = field!(node, CompositeType "discriminator") {
        let is_member = node_in(cx, discriminator, NodeKind::DerivedType).is_some();
        ensure_debug!(
            is_member && tag == DW_TAG_variant_part,
            "only a variant part has a discriminator, which is a member"
        );
    }
    if tag == DW_TAG_array_type {
        ensure_debug!(field!(node, CompositeType "baseType").is_some(), "an array needs a base type");
    } else {
        let location = field!(node, CompositeType "dataLocation").or(field!(node, CompositeType "rank"));
        let state = field!(node, CompositeType "associated").or(field!(node, CompositeType "allocated"));
        ensure_debug!(
            location.or(state).is_none(),
            "only an array has `dataLocation`, `associated`, `allocated` or `rank`"
        );
    }
    Ok(())
}
