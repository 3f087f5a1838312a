//! Has Z3 show that a rule's result refines its source.
//!
//! A rule is proved for all constants, flags and predicates, with poison, undef and undefined behaviour, once for each
//! way to give its types widths. Vectors need no proof of their own, since every operation works lane by lane.

mod query;
mod semantics;
mod solver;

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use semantics::{Application, number};
use solver::{Answer, Solver};

use crate::{Flags, Op, Rule, RuleSet};

/// The widths at which rules are proved.
pub const WIDTHS: [u32; 6] = [1, 4, 8, 16, 32, 64];
/// Rules are also proved at these, where small numbers wrap and widths are no powers of two.
const TINY_WIDTHS: [u32; 4] = [1, 2, 3, 4];

/// How hard to try.
#[derive(Clone, Debug)]
pub struct Options<'a> {
    /// Types wider than this are skipped, unless a rule has no narrower typing.
    pub max_width: u32,
    /// The work that Z3 may spend on a query, in its own units. Narrow types, which matter most, get more.
    pub effort: u64,
    /// The number of solvers to run.
    pub threads: usize,
    /// A file that remembers answers by the hash of their query.
    pub cache: Option<&'a Path>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { max_width: 64, effort: 100_000, threads: 1, cache: None }
    }
}

/// What became of a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It holds at every typing.
    Proved,
    /// It holds at every typing whose types are narrower than this; there the solver gave up.
    ProvedBelow(u32),
    /// No typing could be proved.
    Unproved,
    /// It is wrong, as this counterexample shows.
    Refuted(String),
}

/// Whether each query was proved or given up on, by its hash.
type Cache = Mutex<HashMap<u64, bool>>;

/// Proves `rules`, which are of `set`, and returns their verdicts in order.
pub fn prove(set: &RuleSet, rules: &[&Rule], options: &Options) -> io::Result<Vec<Verdict>> {
    let stored = options.cache.and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default();
    let entry = |line: &str| line.split_once(' ').and_then(|(key, proved)| key.parse().ok().zip(proved.parse().ok()));
    let cache: Cache = Mutex::new(stored.lines().filter_map(entry).collect());
    let next = AtomicUsize::new(0);
    let work = || -> io::Result<Vec<(usize, Verdict)>> {
        let mut solver = Solver::start()?;
        std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
            .take_while(|&index| index < rules.len())
            .map(|index| Ok((index, prove_rule(set, rules[index], options, &mut solver, &cache)?)))
            .collect()
    };
    let shares: io::Result<Vec<_>> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..options.threads.max(1)).map(|_| scope.spawn(work)).collect();
        workers.into_iter().map(|worker| worker.join().expect("a prover panicked")).collect()
    });
    if let Some(path) = options.cache {
        let answers = cache.into_inner().expect("a prover panicked");
        std::fs::write(path, answers.iter().map(|(key, proved)| format!("{key} {proved}\n")).collect::<String>())?;
    }
    let mut verdicts = shares?.concat();
    verdicts.sort_by_key(|verdict| verdict.0);
    Ok(verdicts.into_iter().map(|verdict| verdict.1).collect())
}

fn prove_rule(
    set: &RuleSet,
    rule: &Rule,
    options: &Options,
    solver: &mut Solver,
    cache: &Cache,
) -> io::Result<Verdict> {
    let widest = |widths: &[u32]| widths.iter().copied().max().unwrap_or(0);
    let mut typings = [rule.typings(&TINY_WIDTHS), rule.typings(&WIDTHS)].concat();
    typings.sort_by_key(|widths| (widest(widths), widths.clone()));
    typings.dedup();
    let Some(narrowest) = typings.first().map(|widths| widest(widths)) else { return Ok(Verdict::Unproved) };
    let required = narrowest.max(4);
    for widths in typings.iter().filter(|widths| widest(widths) <= options.max_width.max(required)) {
        let query = query::query(set, rule, widths);
        let weight = match widest(widths) {
            width if width <= required => 200,
            ..=8 => 10,
            _ => 1,
        };
        let effort = weight * options.effort;
        let mut hasher = DefaultHasher::new();
        (&query.script, effort).hash(&mut hasher);
        let key = hasher.finish();
        let remembered = cache.lock().expect("a prover panicked").get(&key).copied();
        let proved = match remembered {
            Some(proved) => proved,
            None => match solver.check(&query.script, effort)? {
                Answer::Satisfiable => return counterexample(&query.shown, solver).map(Verdict::Refuted),
                Answer::Unsatisfiable => true,
                Answer::Unknown => false,
            },
        };
        cache.lock().expect("a prover panicked").insert(key, proved);
        if !proved {
            return Ok(if widest(widths) <= required {
                Verdict::Unproved
            } else {
                Verdict::ProvedBelow(widest(widths))
            });
        }
    }
    Ok(Verdict::Proved)
}

/// Lists the numbers of a model, and the conditions that hold in it. `x'` is what another use of an undef `x` sees.
fn counterexample(shown: &[(String, String)], solver: &mut Solver) -> io::Result<String> {
    let mut parts = Vec::new();
    for (label, term) in shown {
        let value = solver.value(term)?;
        let digits =
            [("#b", 1), ("#x", 4)].into_iter().find_map(|(prefix, bits)| value.strip_prefix(prefix).zip(Some(bits)));
        if let Some((digits, bits)) = digits {
            let number = u128::from_str_radix(digits, 1 << bits).map_err(io::Error::other)?;
            parts.push(format!("{label} = i{} {number}", digits.len() * bits));
        } else if value == "true" {
            parts.push(label.clone());
        }
    }
    Ok(parts.join(", "))
}

/// An operation on numbers, and what another implementation makes of it.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The operation.
    pub op: Op,
    /// Its flags.
    pub flags: Flags,
    /// The value and the width of each operand. A comparison's third is its [`crate::Predicate`], of four bits.
    pub operands: Vec<(u64, u32)>,
    /// The width of the result.
    pub width: u32,
    /// The result, or none for poison and undefined behaviour.
    pub result: Option<u64>,
}

/// The first sample that disagrees with the meaning which proofs give to its operation.
pub fn first_disagreement(samples: &[Sample]) -> io::Result<Option<&Sample>> {
    let agrees = |sample: &Sample| {
        let terms: Vec<String> = sample.operands.iter().map(|&(value, width)| number(value.into(), width)).collect();
        let operands = [0, 1, 2].map(|index| terms.get(index).map_or("", String::as_str));
        let application = Application { op: sample.op, operands, from: sample.operands[0].1, width: sample.width };
        let flags = Flags::NAMED.iter().filter(|named| sample.flags.contains(named.0));
        let broken: String = flags.map(|named| format!("(not {})", application.promise(named.0))).collect();
        let undefined = application.undefined(["false"; 2]).unwrap_or_default();
        let fails = format!("(or false {} {broken} {undefined})", application.poison());
        match sample.result {
            Some(result) => {
                format!("(and (not {fails}) (= {} {}))", application.value(), number(result.into(), sample.width))
            }
            None => fails,
        }
    };
    let mut solver = Solver::start()?;
    for sample in samples {
        if solver.simplify(&agrees(sample))? != "true" {
            return Ok(Some(sample));
        }
    }
    Ok(None)
}
