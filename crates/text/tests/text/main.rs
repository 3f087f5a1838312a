//! The reader and writer, through the crate's public interface.

mod errors;
mod generator;
mod layouts;
mod limits;
mod properties;
mod upgrades;

/// `text` read and printed again.
fn reprint(text: impl AsRef<[u8]>) -> String {
    let text = text.as_ref();
    match lapidary_text::parse(text) {
        Ok(module) => lapidary_text::to_string(&module),
        Err(error) => panic!("{}", error.render("test.ll", text)),
    }
}

/// Why `text` is refused.
fn refusal(text: impl AsRef<[u8]>) -> lapidary_text::Error {
    lapidary_text::parse(text.as_ref()).expect_err("the text is invalid")
}
