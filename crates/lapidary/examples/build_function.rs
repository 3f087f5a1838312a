//! Builds a factorial function from nothing, checks it and prints it.

use lapidary::ir::{Builder, Flags, IntPredicate, Module, Opcode, Type};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut module = Module::new();
    let signature = module.cx.function_type(Type::I64, &[Type::I64], false);
    let factorial = module.define_function("factorial", signature)?;
    let (cx, body) = module.edit(factorial).expect("it was just defined");

    let (n, one) = (body.params()[0], cx.int(Type::I64, 1));
    body.set_name(n, "n");
    let mut build = Builder::in_new_block(cx, body);
    let [base, step] = [(); 2].map(|()| build.body.append_block());
    let is_small = build.icmp(IntPredicate::Ule, n, one);
    build.cond_br(is_small, base, step);

    build.switch_to(base);
    build.ret(one);

    build.switch_to(step);
    let smaller = build.binary(Opcode::Sub, Flags::NUW, n, one);
    let rest = build.call(factorial, &[smaller.into()]);
    let product = build.binary(Opcode::Mul, Flags::empty(), n, rest);
    build.ret(product);

    lapidary::verifier::verify(&module)?;
    print!("{}", lapidary::text::to_string(&module));
    Ok(())
}
