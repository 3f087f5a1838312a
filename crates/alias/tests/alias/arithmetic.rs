//! Random index arithmetic on 8-bit pointers, against every value that its inputs can take.

use fastrand::Rng;
use lapidary_alias::{Alias, Extent, Location};

use crate::Sample;

const INPUT_BITS: u32 = 4;
const INPUTS: usize = 1 << (2 * INPUT_BITS);

/// A value of the function, and what it is for each pair of inputs; `None` is poison.
#[derive(Clone)]
struct Known {
    name: String,
    bits: u32,
    values: Vec<Option<i64>>,
}

fn signed(value: i64, bits: u32) -> i64 {
    value << (64 - bits) >> (64 - bits)
}

fn unsigned(value: i64, bits: u32) -> i64 {
    value & ((1 << bits) - 1)
}

struct Generator {
    rng: Rng,
    text: String,
    integers: Vec<Known>,
}

impl Generator {
    fn define(&mut self, bits: u32, code: &str, value: impl Fn(usize) -> Option<i64>) -> Known {
        let name = format!("v{}", self.text.len());
        self.text += &format!("%{name} = {code}\n");
        Known { name, bits, values: (0..INPUTS).map(|input| value(input).map(|it| signed(it, bits))).collect() }
    }

    fn pick(&mut self) -> Known {
        self.rng.choice(&self.integers).unwrap().clone()
    }

    fn add_integer(&mut self) {
        let Known { name, bits, values } = self.pick();
        let (nsw, nuw, choice) = (self.rng.bool(), self.rng.bool(), self.rng.usize(..6));
        let made = if choice >= 4 {
            let (opcode, extend) = [("sext", signed as fn(_, _) -> _), ("zext", unsigned)][choice - 4];
            let code = format!("{opcode} i{bits} %{name} to i{}", bits + 2);
            self.define(bits + 2, &code, |input| Some(extend(values[input]?, bits)))
        } else {
            let constant = if choice == 3 { self.rng.i64(0..bits.into()) } else { self.rng.i64(-8..8) };
            let apply = |a: i64, b: i64| [a + b, a - b, a * b, a << (b & 15)][choice];
            let flags = [" nuw".repeat(nuw.into()), " nsw".repeat(nsw.into())].concat();
            let code = format!("{}{flags} i{bits} %{name}, {constant}", ["add", "sub", "mul", "shl"][choice]);
            self.define(bits, &code, |input| {
                let exact = apply(values[input]?, constant);
                let plain = apply(unsigned(values[input]?, bits), unsigned(constant, bits));
                (!(nsw && exact != signed(exact, bits) || nuw && plain != unsigned(plain, bits))).then_some(exact)
            })
        };
        self.integers.push(made);
    }

    /// A pointer, known by its offset from the base. With `nusw` the sum of all offsets is taken not to wrap either.
    fn pointer(&mut self) -> Known {
        let mut pointer = Known { name: "p".into(), bits: 8, values: vec![Some(0); INPUTS] };
        let nusw = self.rng.bool();
        for _ in 0..self.rng.usize(..3) {
            let (index, stride) = (self.pick(), self.rng.i64(1..7));
            let flag = " inbounds".repeat(nusw.into());
            let code =
                format!("getelementptr{flag} [{stride} x i8], ptr %{}, i{} %{}", pointer.name, index.bits, index.name);
            pointer = self.define(8, &code, |input| {
                let step = index.values[input]? * stride;
                let sum = pointer.values[input]? + step;
                (!nusw || step == signed(step, 8) && sum == signed(sum, 8)).then_some(sum)
            });
        }
        pointer
    }
}

#[test]
fn answers_hold_for_every_input() {
    let mut decided = 0;
    for seed in 0..4000 {
        let input = |name: &str, shift: u32| Known {
            name: name.into(),
            bits: INPUT_BITS,
            values: (0..INPUTS).map(|input| Some(signed(input as i64 >> shift, INPUT_BITS))).collect(),
        };
        let mut integers = vec![input("x", 0), input("y", INPUT_BITS)];
        integers.truncate(1 + usize::from(seed % 3 == 0));
        let mut generator = Generator { rng: Rng::with_seed(seed), text: String::new(), integers };
        (0..4).for_each(|_| generator.add_integer());
        let (a, b) = (generator.pointer(), generator.pointer());
        let sizes = [(); 2].map(|()| generator.rng.i64(1..4));
        let header = "target datalayout = \"p:8:8\"\ndefine void @f(ptr %p, i4 %x, i4 %y)";
        let source = format!("{header} {{\n{}ret void\n}}", generator.text);
        let sample = Sample::new(&source);
        let location = |it: &Known, size: i64| Location::new(sample.value(&it.name), Extent::Exactly(size as u64));
        let answer = sample.analysis().alias(location(&a, sizes[0]), location(&b, sizes[1]));
        decided += usize::from(answer == Alias::No);
        for gap in a.values.iter().zip(&b.values).filter_map(|(&a, &b)| Some(signed(b? - a?, 8))) {
            let overlaps = -sizes[1] < gap && gap < sizes[0];
            let holds = match answer {
                Alias::No => !overlaps,
                Alias::May => true,
                Alias::Partial(offset) => overlaps && offset.is_none_or(|offset| i64::from(offset) == gap),
                Alias::Must => gap == 0,
            };
            assert!(holds, "{answer:?} for %{} and %{} of {sizes:?} bytes, {gap} apart in\n{source}", a.name, b.name);
        }
    }
    assert!(decided > 100, "{decided}");
}
