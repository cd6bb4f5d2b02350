//! The values of literals.

use crate::engine::Value;

/// The text of a string, byte string or character literal, if the source is exactly one.
pub fn string(source: &str) -> Option<String> {
    let source = source.strip_prefix(['b', 'c']).unwrap_or(source).replace("\r\n", "\n");
    if let Some(raw) = source.strip_prefix('r') {
        let hashes =
            &raw[..raw.find('"').filter(|at| raw[..*at].bytes().all(|byte| byte == b'#'))?];
        let (text, rest) = raw[hashes.len() + 1..].split_once(&format!("\"{hashes}"))?;
        return rest.is_empty().then(|| text.to_owned());
    }
    let mut rest = source.chars().peekable();
    let quote = rest.next().filter(|quote| matches!(quote, '"' | '\''))?;
    let mut text = String::with_capacity(source.len());
    loop {
        match rest.next()? {
            character if character == quote => return rest.next().is_none().then_some(text),
            '\\' => match rest.next()? {
                'n' => text.push('\n'),
                'r' => text.push('\r'),
                't' => text.push('\t'),
                '0' => text.push('\0'),
                'x' => text.push(code_point(&rest.by_ref().take(2).collect::<String>())?),
                'u' => text.push(code_point(
                    &rest.by_ref().skip(1).take_while(|c| *c != '}').collect::<String>(),
                )?),
                '\n' => while rest.next_if(char::is_ascii_whitespace).is_some() {},
                other => text.push(other),
            },
            character => text.push(character),
        }
    }
}

fn code_point(digits: &str) -> Option<char> {
    char::from_u32(u32::from_str_radix(&digits.replace('_', ""), 16).ok()?)
}

/// A number, with any suffix. An integer past 64 bits has no value here.
pub fn number(source: &str) -> Option<Value> {
    let digits = source.replace(['_', ' '], "");
    for (prefix, radix) in [("0x", 16), ("0o", 8), ("0b", 2)] {
        if let Some(digits) = digits.strip_prefix(prefix) {
            return i64::from_str_radix(digits.split(['i', 'u']).next()?, radix)
                .ok()
                .map(Value::Int);
        }
    }
    if !digits.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let (digits, suffix) = digits.split_at(digits.find(['i', 'u', 'f']).unwrap_or(digits.len()));
    if suffix == "f32" {
        digits.parse::<f32>().ok().map(|number| Value::Float(number.into()))
    } else if suffix == "f64" || digits.contains(['.', 'e', 'E']) {
        digits.parse().ok().map(Value::Float)
    } else {
        digits.parse().ok().map(Value::Int)
    }
}

/// Any literal. A character is a text of one character.
pub fn value(source: &str) -> Option<Value> {
    match source {
        "true" | "false" => Some(Value::Bool(source == "true")),
        _ if source.starts_with("b'") => {
            Some(Value::Int(u32::from(string(source)?.chars().next()?).into()))
        }
        _ => string(source).map(Value::from).or_else(|| number(source)),
    }
}
