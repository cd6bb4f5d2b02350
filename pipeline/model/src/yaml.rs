//! What must hold before a text is given to the YAML parser.

const MOST_OPEN_BRACKETS: usize = 1000;

/// The parser's time grows with the square of the nesting, so that is checked first.
pub fn check_nesting(text: &str) -> Result<(), String> {
    let mut open = 0_usize;
    for byte in text.bytes() {
        match byte {
            b'[' | b'{' => open += 1,
            b']' | b'}' => open = open.saturating_sub(1),
            _ => {}
        }
        if open > MOST_OPEN_BRACKETS {
            return Err(format!("has more than {MOST_OPEN_BRACKETS} brackets open at once"));
        }
    }
    Ok(())
}
