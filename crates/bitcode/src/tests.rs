//! Whole files: round trips, what older versions of clang wrote, and damage.

use lapidary_ir::Module;
use lapidary_verifier::verify;

use crate::bitstream::mutate;
use crate::{read, write};

const EVERYTHING: &[u8] = include_bytes!("../testdata/everything.ll");
const CLANG_15: &[u8] = include_bytes!("../testdata/clang-15.bc");
const DARWIN: &[u8] = include_bytes!("../testdata/darwin.bc");

fn encode(module: &Module) -> Vec<u8> {
    let mut bytes = Vec::new();
    write(module, &mut bytes).unwrap();
    bytes
}

fn encode_text(text: impl AsRef<[u8]>) -> Vec<u8> {
    encode(&lapidary_text::parse(text.as_ref()).unwrap())
}

/// The lines of a module's text, without the comments, which depend on its path and on the order of uses.
fn lines(text: &str) -> Vec<String> {
    let code = text.lines().filter(|line| !line.starts_with(';'));
    code.map(|line| line.split("; preds").next().unwrap_or(line).trim_end().into()).collect()
}

fn lines_of(module: &Module) -> Vec<String> {
    lines(&lapidary_text::to_string(module))
}

#[test]
fn every_kind_of_record_survives() {
    let module = lapidary_text::parse(EVERYTHING).unwrap();
    let bytes = encode(&module);
    let again = read(&bytes).unwrap();
    verify(&again).unwrap();
    assert_eq!(lines_of(&again), lines_of(&module));
    assert_eq!(encode(&again), bytes);
}

#[test]
fn older_files_read_as_in_llvm() {
    let expected = [include_str!("../testdata/clang-15.ll"), include_str!("../testdata/darwin.ll")];
    for (file, expected) in [CLANG_15, DARWIN].into_iter().zip(expected) {
        assert_eq!(lines_of(&read(file).unwrap()), lines(expected));
    }
}

#[test]
fn a_darwin_module_is_wrapped() {
    let module = read(DARWIN).unwrap();
    let bytes = encode(&module);
    assert_eq!((&bytes[..12], &bytes[16..24]), (&DARWIN[..12], &DARWIN[16..24]));
    assert_eq!(lines_of(&read(&bytes).unwrap()), lines_of(&module));
}

#[test]
fn a_size_of_zero_differs_from_none() {
    let module = read(&encode_text("!n = !{!0, !1}\n!0 = !DIBasicType()\n!1 = !DIBasicType(size: 0)")).unwrap();
    let sizes = module.cx.named_nodes("n").iter().map(|&node| module.cx.as_number(module.cx[node].get("size")));
    assert_eq!(sizes.collect::<Vec<_>>(), [None, Some(0)]);
}

#[test]
fn a_strict_call_in_a_function_that_is_not_becomes_nobuiltin() {
    let module = read(&encode_text("define void @f() { call void @f() strictfp\n ret void }")).unwrap();
    assert!(lapidary_text::to_string(&module).ends_with("attributes #0 = { nobuiltin }\n"));
}

#[test]
fn a_null_byte_in_an_attribute_is_refused() {
    let (module, mut bytes) = (lapidary_text::parse(br#"declare void @f() "key"="a\00b""#).unwrap(), Vec::new());
    assert_eq!(write(&module, &mut bytes).unwrap_err().kind(), std::io::ErrorKind::InvalidInput);
    assert!(bytes.is_empty());
}

#[test]
fn attributes_that_do_not_suit_their_type_are_dropped() {
    let text = "define noundef void @f(i8 nonnull signext %x) { call void @f(i8 noalias noundef %x)\n ret void }";
    let lines = lines_of(&read(&encode_text(text)).unwrap());
    assert_eq!(lines[lines.len() - 4..][..2], ["define void @f(i8 signext %x) {", "  call void @f(i8 noundef %x)"]);
}

#[test]
fn retired_nvvm_intrinsics_are_upgraded() {
    let text = "declare i32 @llvm.nvvm.popc.ll(i64)
        declare i32 @llvm.nvvm.atomic.load.inc.32.p0(ptr, i32)
        define i32 @count(ptr %p, i64 %x) {
          %bits = call i32 @llvm.nvvm.popc.ll(i64 %x)
          %old = call i32 @llvm.nvvm.atomic.load.inc.32.p0(ptr %p, i32 %bits)
          ret i32 %old
        }";
    let text = lapidary_text::to_string(&read(&encode_text(text)).unwrap());
    let expected = "  %ctpop = call i64 @llvm.ctpop.i64(i64 %x)
  %ctpop.trunc = trunc i64 %ctpop to i32
  %1 = atomicrmw uinc_wrap ptr %p, i32 %ctpop.trunc seq_cst, align 4
  ret i32 %1";
    assert!(text.contains(expected) && !text.contains("nvvm"), "{text}");
}

#[test]
fn a_summary_is_not_written() {
    let function = "define void @f() { ret void }\n";
    assert_eq!(
        encode_text(format!("{function}^0 = module: (path: \"f.o\", hash: (1, 2, 3, 4, 5))")),
        encode_text(function)
    );
}

#[test]
fn a_truncated_file_names_its_end_and_its_producer() {
    let whole = encode_text(EVERYTHING);
    for length in (0..whole.len()).step_by(3) {
        let error = read(&whole[..length]).unwrap_err();
        assert!(error.bit_offset <= length as u64 * 8, "{length}: {error}");
    }
    let error = read(&CLANG_15[..1000]).unwrap_err();
    assert_eq!(error.to_string(), "the file is truncated at bit 8000 (producer: LLVM15.0.6)");
}

#[test]
fn other_versions_of_llvm_are_refused() {
    use crate::codes::{MAGIC, block, record};
    for producer in ["LLVM14.0.6", "LLVM23.0.0git"] {
        let mut out = crate::bitstream::Encoder::default();
        MAGIC.iter().for_each(|&byte| out.fixed(byte.into(), 8));
        out.enter(block::IDENTIFICATION, &[], &[]);
        out.text_record(record::PRODUCER, &[], producer.as_bytes());
        out.leave();
        let error = read(&out.into_bytes()).unwrap_err();
        assert!(error.message.starts_with("unsupported version"), "{error}");
        assert_eq!((error.bit_offset, error.producer.as_deref()), (96, Some(producer)));
    }
}

#[test]
fn a_type_that_doubles_at_each_level_is_refused() {
    let mut module = Module::new();
    let ty = (0..64).fold(lapidary_ir::Type::I8, |half, _| module.cx.struct_type(&[half, half], false));
    module
        .cx
        .add_global("g", lapidary_ir::Global::new(ty, lapidary_ir::GlobalKind::Variable(Default::default())))
        .unwrap();
    assert_eq!(read(&encode(&module)).unwrap_err().message, "a type or constant is too large");
}

#[test]
fn damage_gives_an_error_or_a_module_that_survives() {
    let (mut random, mut outcomes) = (fastrand::Rng::with_seed(9), [0; 2]);
    for file in [&encode_text(EVERYTHING), CLANG_15].repeat(100) {
        let mut damaged = mutate(file, |bound| random.usize(..bound)).unwrap();
        if random.u8(..4) == 0 {
            damaged = file.into();
            damaged[random.usize(..file.len())] ^= 1 << random.u8(..8);
        }
        let module = read(&damaged).ok().filter(|module| verify(module).is_ok());
        outcomes[usize::from(module.is_some())] += 1;
        if let Some(module) = module {
            verify(&read(&encode(&module)).unwrap()).unwrap();
        }
    }
    assert!(outcomes.iter().all(|&count| count > 20), "{outcomes:?}");
}
