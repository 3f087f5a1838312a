//! Associativity and distributivity, used wherever they let a part simplify.

use lapidary_ir::{Flags, InstId, Opcode, Value};

use crate::{Combiner, Folded, replaced};

/// Whether `a outer (b inner c)` is `(a outer b) inner (a outer c)`.
fn distributes(outer: Opcode, inner: Opcode) -> bool {
    use Opcode::*;
    matches!((outer, inner), (And, Or | Xor) | (Or, And) | (Mul, Add | Sub))
}

/// Both orders of the operands of `inst`.
fn both_ways(c: &Combiner, inst: InstId) -> [[Value; 2]; 2] {
    let [a, b] = c.args(inst);
    [[a, b], [b, a]]
}

/// Whether a simplification of `a` with `b` is worth asking for: one is made from the other, or both from a third.
fn are_related(c: &Combiner, a: Value, b: Value) -> bool {
    let parts =
        |value: Value| value.as_inst().filter(|&it| c[it].opcode.is_int_binary()).map_or([value; 2], |it| c.args(it));
    let (of_a, of_b) = (parts(a), parts(b));
    let is_shared = |part: &Value| part.is_local() && of_b.contains(part);
    a == b
        || (a.is_constant() && b.is_constant())
        || of_a.contains(&b)
        || of_b.contains(&a)
        || of_a.iter().any(is_shared)
}

fn simplify_related(c: &Combiner, opcode: Opcode, a: Value, b: Value) -> Option<Value> {
    are_related(c, a, b).then(|| c.simplify_binary(opcode, a, b))?
}

/// `(a op b) op z` as `a op (b op z)`, where `b op z` simplifies.
pub(crate) fn reassociate(c: &mut Combiner, inst: InstId) -> Folded {
    let opcode = c[inst].opcode;
    for [tree, z] in both_ways(c, inst) {
        let Some(inner) = c.defined_by(tree, opcode) else { continue };
        for [a, b] in both_ways(c, inner) {
            match simplify_related(c, opcode, b, z) {
                Some(merged) if merged == b => return replaced("reassociate", tree),
                Some(merged) => return replaced("reassociate", c.binary(opcode, a, merged)),
                None => {}
            }
            // One level further, for an operand that `z` cancels or absorbs.
            let Some(deeper) = c.defined_by(b, opcode).filter(|_| c.has_one_use(tree) && z.is_local()) else {
                continue;
            };
            if let Some((x, merged)) =
                both_ways(c, deeper).into_iter().find_map(|[x, y]| Some(x).zip(simplify_related(c, opcode, y, z)))
            {
                let rest = c
                    .simplify_binary(opcode, x, merged)
                    .or_else(|| c.has_one_use(b).then(|| c.binary(opcode, x, merged)))?;
                return replaced("reassociate", c.binary(opcode, a, rest));
            }
        }
    }
    None
}

/// `(a * b) + (a * d)` as `a * (b + d)`, and likewise for every pair of operations that distribute.
pub(crate) fn factor(c: &mut Combiner, inst: InstId) -> Folded {
    let (inner, [left, right]) = (c[inst].opcode, c.args(inst));
    let (left, right) = (left.as_inst()?, right.as_inst()?);
    let outer = c[left].opcode;
    if c[right].opcode != outer || !distributes(outer, inner) {
        return None;
    }
    let pairs = both_ways(c, left).into_iter().flat_map(|first| both_ways(c, right).map(|second| (first, second)));
    let ([common, b], [_, d]) = pairs.into_iter().find(|(first, second)| first[0] == second[0])?;
    let one_dies = c.has_one_use(left) || c.has_one_use(right);
    let rest = c.simplify_binary(inner, b, d).or_else(|| one_dies.then(|| c.binary(inner, b, d)))?;
    let shared = c[inst].flags & c[left].flags & c[right].flags;
    let flags = if inner == Opcode::Add { shared & Flags::NUW } else { Flags::empty() };
    replaced("factor", c.binary_with(outer, flags, common, rest))
}

/// `(a | b) & z` as `(a & z) | (b & z)`, where both halves simplify or one vanishes.
pub(crate) fn distribute(c: &mut Combiner, inst: InstId) -> Folded {
    let outer = c[inst].opcode;
    for [tree, z] in both_ways(c, inst) {
        let Some(tree) = tree.as_inst().filter(|&tree| distributes(outer, c[tree].opcode)) else { continue };
        let (inner, [a, b]) = (c[tree].opcode, c.args(tree));
        let vanishes = |half| c.is_int(half, if inner == Opcode::And { -1 } else { 0 });
        let result = match [a, b].map(|part| simplify_related(c, outer, part, z)) {
            // Each half may take an undef `z` for another number.
            _ if !z.is_local() && c.cx.as_splat_int(z).is_none() => continue,
            [Some(x), Some(y)] if [x, y] == [a, b] => tree.into(),
            [Some(x), Some(y)] if c.facts().is_never_undef(z) => c.binary(inner, x, y),
            [Some(x), _] if vanishes(x) && inner != Opcode::Sub => c.binary(outer, b, z),
            [_, Some(y)] if vanishes(y) => c.binary(outer, a, z),
            _ => continue,
        };
        return replaced("distribute", result);
    }
    None
}
