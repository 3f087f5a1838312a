//! `extractvalue` and `insertvalue`.

use lapidary_ir::{BlockId, InstId, Opcode, Operation, Position, Type, Value};
use smallvec::SmallVec;

use crate::{Combiner, Folded, replaced};

/// The most insertions of a chain that are looked through.
const MAX_CHAIN: usize = 64;
/// The most fields of an aggregate that is recognized as a copy of another.
const MAX_FIELDS: u64 = 8;

/// The last insertion into `aggregate` that touches `path`, or where the chain of insertions starts.
fn skip_other_fields(c: &Combiner, mut aggregate: Value, path: &[Value]) -> Value {
    for _ in 0..MAX_CHAIN {
        match c.defined_by(aggregate, Opcode::InsertValue).map(|insert| c.operands(insert)) {
            Some([rest, _, written @ ..]) if written.iter().zip(path).any(|(a, b)| a != b) => aggregate = *rest,
            _ => break,
        }
    }
    aggregate
}

/// The value that the extraction `operation` finds, if it exists.
pub(crate) fn inserted_value(c: &Combiner, operation: &Operation, operands: &[Value]) -> Option<Value> {
    let (aggregate, path) = (skip_other_fields(c, operands[0], &operands[1..]), &operands[1..]);
    match c.defined_by(aggregate, Opcode::InsertValue).map(|insert| c.operands(insert)) {
        Some([_, value, written @ ..]) => (written == path).then_some(*value),
        _ => c.constant_result(operation, &[&[aggregate], path].concat()),
    }
}

pub(crate) fn simplify_extract(c: &mut Combiner, inst: InstId) -> Folded {
    replaced("extract-of-insert", inserted_value(c, &c[inst], c.operands(inst))?)
}

pub(crate) fn fold_extract(c: &mut Combiner, inst: InstId) -> Folded {
    let operands: SmallVec<[Value; 4]> = c.operands(inst).into();
    let (path, operation) = (&operands[1..], *c[inst]);
    let aggregate = skip_other_fields(c, operands[0], path);
    if aggregate != operands[0] {
        return replaced("extract-past-insert", c.insert(operation, &[&[aggregate], path].concat()));
    }
    let source = aggregate.as_inst()?;
    let written: SmallVec<[Value; 4]> = c.operands(source).into();
    match (c[source].opcode, &written[..]) {
        (Opcode::InsertValue, [_, value, outer @ ..]) if outer.len() < path.len() && path.starts_with(outer) => {
            replaced("extract-of-insert", c.insert(operation, &[&[*value], &path[outer.len()..]].concat()))
        }
        (Opcode::InsertValue, [rest, value, inner @ ..]) if inner.len() > path.len() && inner.starts_with(path) => {
            let part = c.insert(operation, &[&[*rest], path].concat());
            let insertion = Operation::new(Opcode::InsertValue, operation.ty);
            replaced("extract-of-insert", c.insert(insertion, &[&[part, *value], &inner[path.len()..]].concat()))
        }
        _ => None,
    }
}

pub(crate) fn simplify_insert(c: &mut Combiner, inst: InstId) -> Folded {
    let [aggregate, value, path @ ..] = c.operands(inst) else { return None };
    let facts = c.facts();
    let is_blank =
        |blank: Value, other: Value| c.cx.is_poison(blank) || (c.cx.is_undef(blank) && facts.is_never_poison(other));
    if is_blank(*value, *aggregate) {
        return replaced("insert-of-nothing", *aggregate);
    }
    if let Some([source, read @ ..]) = c.defined_by(*value, Opcode::ExtractValue).map(|it| c.operands(it))
        && read == path
        && c.type_of(*source) == c[inst].ty
        && (source == aggregate || is_blank(*aggregate, *source))
    {
        return replaced("insert-of-extract", *source);
    }
    // A later insertion of the chain overwrites this one.
    let next = |&insert: &InstId| {
        c.sole_user(insert).filter(|&user| c[user].opcode == Opcode::InsertValue && c.operand(user, 0) == insert)
    };
    let mut later = std::iter::successors(next(&inst), next).take(10);
    replaced(
        "overwritten-insert",
        later.any(|insert| path.starts_with(&c.operands(insert)[2..])).then_some(*aggregate)?,
    )
}

/// An aggregate put together from all the fields of another is that other, on each path that leads here.
pub(crate) fn reuse_aggregate(c: &mut Combiner, inst: InstId) -> Folded {
    let ty = c[inst].ty;
    let count = c.cx.element_count(ty).filter(|&count| count <= MAX_FIELDS)?;
    let field =
        |index| match c.operands(c.defined_by(skip_other_fields(c, inst.into(), &[index]), Opcode::InsertValue)?) {
            &[_, value, at] if at == index => Some((value, index)),
            _ => None,
        };
    let fields: SmallVec<[(Value, Value); 4]> =
        (0..count as i64).map(|index| field(c.int(Type::I32, index))).collect::<Option<_>>()?;
    let common_source = |see: &dyn Fn(Value) -> Option<Value>| {
        let mut sources =
            fields.iter().map(|&(value, index)| match c.operands(c.defined_by(see(value)?, Opcode::ExtractValue)?) {
                &[source, at] if at == index && c.type_of(source) == ty => Some(source),
                _ => None,
            });
        let first = sources.next()??;
        sources.all(|source| source == Some(first)).then_some(first)
    };
    if let Some(source) = common_source(&Some) {
        return replaced("reuse-aggregate", source);
    }
    let phi = c.defined_by(fields.first()?.0, Opcode::Phi).filter(|&phi| c.operands(phi).len() <= 2 * MAX_CHAIN)?;
    let block = c.block_of(phi);
    let on_edge = |from: BlockId| {
        let see =
            |value| c.incoming_from(c.defined_by(value, Opcode::Phi).filter(|&it| c.block_of(it) == block)?, from);
        common_source(&see).zip(Some(from))
    };
    let incoming: Vec<(Value, BlockId)> = c.incoming(phi).map(|entry| on_edge(entry.1)).collect::<Option<_>>()?;
    replaced("reuse-aggregate", c.building_at(Position::Before(phi), |c| c.build(|b| b.phi(ty, &incoming))))
}
