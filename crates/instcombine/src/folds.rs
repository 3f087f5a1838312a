//! Which folds are tried on which instructions, and in what order.

use lapidary_ir::Opcode::{self, *};
use lapidary_ir::{InstId, Type};

use crate::combiner::{Combiner, Folded, Mode};

/// Tries one family of folds. It returns `None` only if it changed nothing, though it may have built instructions in
/// vain.
type Fold = fn(&mut Combiner, InstId) -> Folded;

/// Marks a row that `instsimplify` runs too: its fold only ever names a value that exists.
const SIMPLIFY: Mode = Mode::Simplify;
const COMBINE: Mode = Mode::Combine;

const fn of(opcodes: &[Opcode]) -> u128 {
    match opcodes {
        [] => 0,
        [first, rest @ ..] => 1 << *first as u8 | of(rest),
    }
}

const INT_BINARY: u128 = of(&[Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor]);
const FLOAT_BINARY: u128 = of(&[FAdd, FSub, FMul, FDiv, FRem]);
const INT_CASTS: u128 = of(&[Trunc, ZExt, SExt]);
const FLOAT_CASTS: u128 = of(&[FpToUi, FpToSi, UiToFp, SiToFp, FpTrunc, FpExt]);
const CASTS: u128 = INT_CASTS | FLOAT_CASTS | of(&[PtrToInt, PtrToAddr, IntToPtr, BitCast, AddrSpaceCast]);
const COMPARES: u128 = of(&[ICmp, FCmp]);
const VECTORS: u128 = of(&[ExtractElement, InsertElement, ShuffleVector]);
const AGGREGATES: u128 = of(&[ExtractValue, InsertValue]);
/// What works on each lane by itself.
const LANEWISE: u128 = INT_BINARY | FLOAT_BINARY | CASTS | COMPARES | of(&[FNeg]);

// What a row needs besides one of its opcodes. These only save time: a fold still checks all that it relies on.
const FIRST_NEED: usize = 120;
/// The result is a boolean, or a vector.
const BOOLEAN: u128 = 1 << FIRST_NEED;
const VECTOR: u128 = BOOLEAN << 1;
/// If it is a call, then of an intrinsic.
const INTRINSIC: u128 = BOOLEAN << 2;
/// One of the first two operands is a select, a phi, or an integer binary operation.
const ON_SELECT: u128 = BOOLEAN << 3;
const ON_PHI: u128 = BOOLEAN << 4;
const ON_ARITHMETIC: u128 = BOOLEAN << 5;

/// The first fold that does something wins; the instruction is then visited anew.
const FOLDS: &[(Mode, u128, Fold)] = &[
    (
        SIMPLIFY,
        LANEWISE | VECTORS | AGGREGATES | of(&[Select, Freeze, Gep, Load, Call]),
        crate::operands::fold_constants,
    ),
    (COMBINE, of(&[Add, Mul, And, Or, Xor, FAdd, FMul]) | COMPARES, crate::operands::order),
    (COMBINE, of(&[Phi]), crate::control::reachability::poison_dead_inputs),
    // Simplifications
    (SIMPLIFY, of(&[Gep]), crate::pointers::gep::simplify),
    (SIMPLIFY, of(&[ICmp]), crate::pointers::compare::simplify),
    (SIMPLIFY, of(&[Sub]), crate::pointers::integers::simplify_difference),
    (SIMPLIFY, of(&[Load]), crate::memory::load::simplify),
    (SIMPLIFY, of(&[Call]) | INTRINSIC, crate::pointers::masks::simplify),
    (SIMPLIFY, of(&[Call]), crate::library::math::simplify),
    (SIMPLIFY, of(&[Phi]), crate::control::phi::simplify),
    (SIMPLIFY, of(&[ICmp]), crate::integer::compare::decide),
    (SIMPLIFY, COMPARES | ON_PHI, crate::control::thread::decide_on_each_input),
    (SIMPLIFY, of(&[Select]), crate::control::select::simplify),
    (SIMPLIFY, of(&[Select]), crate::integer::substitute::merge_arms),
    (SIMPLIFY, of(&[And, Or, Select]) | BOOLEAN, crate::integer::conditions::simplify_implied),
    (SIMPLIFY, of(&[And, Or]) | BOOLEAN, crate::integer::substitute::simplify_under_equality),
    (SIMPLIFY, of(&[ExtractValue]), crate::aggregates::simplify_extract),
    (SIMPLIFY, of(&[InsertValue]), crate::aggregates::simplify_insert),
    (SIMPLIFY, of(&[Freeze]), crate::freeze::simplify),
    // Rules, after the folds that do better than they would
    (COMBINE, of(&[And, Or, Select]) | BOOLEAN, crate::integer::conditions::merge_tests),
    (COMBINE, of(&[ICmp]) | ON_SELECT, crate::control::select::narrow_by_branch),
    (COMBINE, of(&[ICmp]), crate::control::select::fold_user_first),
    (COMBINE, of(&[ICmp]) | ON_ARITHMETIC, crate::integer::compare::remove_offset),
    (COMBINE, INT_CASTS, crate::casts::width::evaluate_in_other_width),
    (SIMPLIFY, INT_BINARY | INT_CASTS | of(&[ICmp, Select, Call]) | INTRINSIC, crate::matcher::apply_rules),
    // Integers
    (SIMPLIFY, of(&[ICmp]), crate::integer::compare::decide_extended),
    (COMBINE, of(&[Sub]), crate::integer::negate::fold_subtraction),
    (COMBINE, of(&[Xor]), crate::integer::invert::fold_not),
    (COMBINE, of(&[And, Or, Select]) | BOOLEAN, crate::integer::invert::sink_not_into_other_operand),
    (COMBINE, of(&[And, Or]) | BOOLEAN, crate::integer::conditions::merge_pieces),
    (COMBINE, of(&[Xor]) | BOOLEAN, crate::integer::conditions::fold_exclusive),
    (COMBINE, of(&[Add, Mul, And, Or, Xor]) | ON_ARITHMETIC, crate::integer::algebra::reassociate),
    (COMBINE, of(&[Add, Sub, And, Or, Xor]) | ON_ARITHMETIC, crate::integer::algebra::factor),
    (COMBINE, of(&[Mul, And, Or]) | ON_ARITHMETIC, crate::integer::algebra::distribute),
    (COMBINE, of(&[Add, Sub]) | ON_ARITHMETIC, crate::integer::linear::collect_terms),
    (COMBINE, of(&[And, Or, Xor]) | ON_ARITHMETIC, crate::integer::truth_table::minimize),
    (COMBINE, of(&[And, Or]) | ON_ARITHMETIC, crate::integer::substitute::assume_other_operand),
    (COMBINE, of(&[And, Or, Xor, Select]) | BOOLEAN, crate::integer::boolean_formula::minimize),
    (COMBINE, INT_BINARY | of(&[ICmp]), crate::integer::tabulate::fold),
    (COMBINE, of(&[Mul, UDiv]), crate::integer::logarithm::shift_instead),
    (COMBINE, of(&[ICmp]), crate::integer::compare::narrow),
    // Aggregates and freeze
    (COMBINE, of(&[ExtractValue]), crate::aggregates::fold_extract),
    (COMBINE, of(&[InsertValue]), crate::aggregates::reuse_aggregate),
    (COMBINE, of(&[Freeze]), crate::freeze::fold),
    // Casts, floats, vectors and intrinsics
    (SIMPLIFY, INT_BINARY | INT_CASTS | of(&[Select, Call]) | INTRINSIC, crate::demanded::bits::simplify),
    (COMBINE, of(&[ICmp]), crate::demanded::bits::simplify_compared),
    (COMBINE, of(&[Ret]), crate::demanded::classes::simplify_returned),
    (COMBINE, of(&[Trunc]), crate::casts::bitcast::fold_truncation),
    (SIMPLIFY, of(&[BitCast]), crate::casts::bitcast::fold),
    (COMBINE, of(&[And, Or, Xor]) | VECTOR, crate::casts::bitcast::fold_logic),
    (SIMPLIFY, of(&[PtrToInt, PtrToAddr, IntToPtr, AddrSpaceCast]), crate::casts::pointer::fold),
    (SIMPLIFY, FLOAT_CASTS, crate::casts::float::fold),
    (SIMPLIFY, FLOAT_BINARY | of(&[FNeg]), crate::floats::fold),
    (SIMPLIFY, of(&[FCmp]), crate::floats::compare::fold),
    (SIMPLIFY, of(&[Select]), crate::floats::select::fold),
    (SIMPLIFY, of(&[And, Or, Xor, Select]) | BOOLEAN, crate::floats::classes::fold_logic),
    (COMBINE, of(&[ICmp]), crate::floats::classes::fold_bit_test),
    (SIMPLIFY, of(&[Call]) | INTRINSIC, crate::intrinsics::fold),
    (COMBINE, of(&[ExtractValue]), crate::intrinsics::overflow::fold_field),
    (SIMPLIFY, of(&[And, Or, Select, ICmp]), crate::intrinsics::overflow::fold_user),
    (COMBINE, of(&[Or, Call]) | INTRINSIC, crate::intrinsics::permutation::fold),
    (COMBINE, of(&[Call]) | INTRINSIC, crate::vectors::masked::fold),
    (SIMPLIFY, of(&[ExtractElement]), crate::vectors::extract::fold),
    (SIMPLIFY, of(&[InsertElement]), crate::vectors::insert::fold),
    (SIMPLIFY, of(&[ShuffleVector]), crate::vectors::shuffle::fold),
    (COMBINE, LANEWISE | of(&[Select, Call]) | VECTOR | INTRINSIC, crate::vectors::lanewise::fold),
    (COMBINE, of(&[InsertElement, ShuffleVector, Select]) | VECTOR, crate::demanded::lanes::simplify),
    (COMBINE, of(&[ExtractElement]), crate::demanded::lanes::simplify_source),
    // Memory, pointers and calls
    (COMBINE, of(&[Gep]), crate::pointers::gep::canonicalize),
    (COMBINE, of(&[Gep]), crate::pointers::merge::merge_chain),
    (COMBINE, of(&[Select]), crate::pointers::merge::merge_select),
    (COMBINE, of(&[Sub]), crate::pointers::integers::fold_difference),
    (COMBINE, of(&[PtrToInt, PtrToAddr]), crate::pointers::integers::fold_address_of_gep),
    (COMBINE, of(&[PtrToInt, PtrToAddr]), crate::pointers::masks::fold_address),
    (COMBINE, of(&[IntToPtr]), crate::pointers::integers::fold_pointer_of_sum),
    (COMBINE, of(&[ICmp]), crate::pointers::compare::fold),
    (COMBINE, COMPARES, crate::pointers::table::fold_lookup_test),
    (COMBINE, of(&[Load]), crate::memory::forward::forward_to_load),
    (COMBINE, of(&[Load]), crate::memory::load::fold),
    (COMBINE, of(&[ExtractValue]), crate::memory::load::narrow_to_member),
    (COMBINE, of(&[Phi]), crate::memory::joins::merge_loads),
    (COMBINE, of(&[Store]), crate::memory::store::fold),
    (COMBINE, of(&[Store]), crate::memory::joins::merge_stores),
    (COMBINE, of(&[Alloca]), crate::memory::alloca::canonicalize),
    (COMBINE, of(&[Alloca]), crate::memory::alloca::bypass_copy),
    (COMBINE, of(&[Alloca, Call, Invoke]), crate::memory::dead_object::erase_object),
    (COMBINE, of(&[Fence]), crate::memory::atomics::erase_repeated_fence),
    (COMBINE, of(&[AtomicRmw]), crate::memory::atomics::canonicalize_update),
    (COMBINE, of(&[Call]) | INTRINSIC, crate::memory::fold_intrinsic),
    (COMBINE, of(&[Call]), crate::library::fold),
    (COMBINE, of(&[Call]), crate::library::math::fold),
    (COMBINE, of(&[Call, Invoke]), crate::memory::calls::fold),
    // Control flow
    (COMBINE, of(&[CondBr, Switch]), crate::control::reachability::prune_edges),
    (COMBINE, of(&[CondBr, Select]), crate::integer::invert::absorb_not),
    (COMBINE, of(&[Unreachable]), crate::control::reachability::erase_before_unreachable),
    (COMBINE, of(&[Phi]), crate::control::phi::erase_dead_cycle),
    (COMBINE, of(&[Phi]), crate::control::phi::collapse_web),
    (COMBINE, of(&[Phi]), crate::control::phi::merge_duplicates),
    (COMBINE, of(&[Phi]), crate::control::phi::recover_condition),
    (COMBINE, of(&[Phi]), crate::control::merge::merge_inputs),
    (COMBINE, of(&[Phi]), crate::control::merge::narrow_extensions),
    (COMBINE, of(&[CondBr]), crate::control::branch::fold_branch),
    (COMBINE, of(&[Switch]), crate::control::branch::undo_switched_operation),
    (COMBINE, of(&[Switch]), crate::control::branch::narrow_switch),
    (COMBINE, of(&[Select]), crate::integer::substitute::simplify_arm),
    (COMBINE, of(&[Select]), crate::control::select::skip_nested),
    (COMBINE, of(&[Select]), crate::control::merge::merge_arms),
    (COMBINE, of(&[Select]) | VECTOR, crate::control::select::to_shuffle),
    (COMBINE, of(&[Select]), crate::control::select::to_phi),
    // Last resorts: operations through selects and phis, and flags
    (COMBINE, LANEWISE | of(&[Call, ExtractValue]) | INTRINSIC | ON_SELECT, crate::control::thread::through_select),
    (
        COMBINE,
        LANEWISE | of(&[Call, ExtractValue, Select, Freeze]) | INTRINSIC | ON_PHI,
        crate::control::thread::through_phi,
    ),
    (COMBINE, INT_BINARY | FLOAT_BINARY | of(&[Call]) | INTRINSIC, crate::control::merge::skip_exchange),
    (COMBINE, of(&[Add, Mul, And, Or, Xor]) | ON_ARITHMETIC, crate::control::merge::merge_recurrences),
    (COMBINE, of(&[Gep]), crate::pointers::gep::infer_flags),
    (COMBINE, of(&[Add, Sub, Mul]), crate::integer::flags::infer_no_wrap),
    (COMBINE, of(&[ICmp]), crate::integer::invert::prefer_strict_predicate),
];

/// The set of the rows for which `$test` holds.
macro_rules! rows_where {
    (|$row:ident| $test:expr) => {{
        let (mut set, mut index) = (0u128, 0);
        while index < FOLDS.len() {
            let $row = FOLDS[index];
            set |= ($test as u128) << index;
            index += 1;
        }
        set
    }};
}

const SIMPLIFYING_ROWS: u128 = rows_where!(|row| matches!(row.0, SIMPLIFY));

/// For each opcode, its rows.
static ROWS: [u128; Opcode::ALL.len()] = {
    let (mut rows, mut opcode) = ([0; Opcode::ALL.len()], 0);
    while opcode < rows.len() {
        rows[opcode] = rows_where!(|row| row.1 >> opcode & 1 == 1);
        opcode += 1;
    }
    rows
};

/// For each set of needs that are met, the rows that have no others.
static SATISFIED_ROWS: [u128; 64] = {
    let (mut rows, mut met) = ([0; 64], 0);
    while met < rows.len() {
        rows[met] = rows_where!(|row| (row.1 >> FIRST_NEED) as usize & !met == 0);
        met += 1;
    }
    rows
};

#[inline]
fn needs_met(c: &Combiner, inst: InstId) -> usize {
    let (opcode, ty) = (c[inst].opcode, c[inst].ty);
    let mut met = match ty {
        Type::I1 => BOOLEAN,
        _ if ty.is_vector() => BOOLEAN | VECTOR,
        _ => 0,
    };
    if opcode != Call || c.intrinsic(c.cx, inst).is_some() {
        met |= INTRINSIC;
    }
    for operand in c.operands(inst).iter().take(2).filter_map(|operand| operand.as_inst()) {
        met |= match c[operand].opcode {
            Select => ON_SELECT,
            Phi => ON_PHI,
            other if other.is_int_binary() => ON_ARITHMETIC,
            _ => 0,
        };
    }
    (met >> FIRST_NEED) as usize
}

/// Tries the folds for `inst` until one applies.
#[inline]
pub(crate) fn fold(c: &mut Combiner, inst: InstId) -> Folded {
    let opcode = c[inst].opcode;
    let mut rows = ROWS[opcode as usize] & if c.mode == SIMPLIFY { SIMPLIFYING_ROWS } else { u128::MAX };
    if rows & !SATISFIED_ROWS[0] != 0 {
        rows &= SATISFIED_ROWS[needs_met(c, inst)];
    }
    while rows != 0 {
        if let Some(change) = c.attempt(|c| FOLDS[rows.trailing_zeros() as usize].2(c, inst)) {
            return Some(change);
        }
        rows &= rows - 1;
    }
    None
}
