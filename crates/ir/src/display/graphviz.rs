//! Text in Graphviz files.

/// `text` as a quoted Graphviz string that shows as it is, with its lines flush left. The characters of `special`,
/// such as those that shape a record, are escaped too.
pub fn graphviz_string(text: &[u8], special: &str) -> String {
    let mut quoted = String::from('"');
    for character in String::from_utf8_lossy(text).chars() {
        match character {
            '\n' => quoted.push_str("\\l"),
            '&' => quoted.push_str("&amp;"),
            _ if matches!(character, '"' | '\\') || special.contains(character) => quoted.extend(['\\', character]),
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
