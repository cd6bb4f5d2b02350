//! Numbers, escapes and text blocks.

use mcp_passport_analyzer_engine::Value;

pub fn number(text: &str) -> Option<Value> {
    let text = text.replace('_', "").to_ascii_lowercase();
    let whole = text.trim_end_matches(['l', 'u']);
    let in_radix = |digits, radix| {
        u64::from_str_radix(digits, radix).ok().map(|number| Value::Int(number as i64))
    };
    match whole.split_at_checked(2) {
        Some(("0x", digits)) => in_radix(digits, 16),
        Some(("0b", digits)) => in_radix(digits, 2),
        _ if whole.bytes().all(|byte| byte.is_ascii_digit()) => {
            in_radix(whole, if whole.starts_with('0') { 8 } else { 10 })
        }
        _ => text.trim_end_matches(['f', 'd']).parse().ok().map(Value::Float),
    }
}

/// A `float` is held as the `double` that has the same digits.
pub fn single(number: f32) -> Value {
    Value::Float(number.to_string().parse().unwrap_or(f64::NAN))
}

/// Characters are symbols, which keeps them apart from both texts and numbers.
pub fn character(text: &str) -> Value {
    Value::Symbol(text.into())
}

/// Reads the escapes of Java, Kotlin and properties files.
pub fn unescape(text: &str) -> String {
    let mut units = Vec::<u16>::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, escape)) = rest.split_once('\\') {
        units.extend(before.encode_utf16());
        let Some(letter) = escape.chars().next() else { return String::from_utf16_lossy(&units) };
        rest = &escape[letter.len_utf8()..];
        match letter {
            'n' | 't' | 'r' | 'b' | 'f' | 's' => {
                units.push(b"\n\t\r\x08\x0c "["ntrbfs".find(letter).unwrap_or(0)].into())
            }
            '\n' => {}
            'u' => {
                let (digits, after) =
                    rest.trim_start_matches('u').split_at_checked(4).unwrap_or(("", rest));
                units.extend(u16::from_str_radix(digits, 16));
                rest = after;
            }
            '0'..='7' => {
                let length = escape
                    .bytes()
                    .take(if letter < '4' { 3 } else { 2 })
                    .take_while(|b| matches!(b, b'0'..=b'7'))
                    .count();
                units.extend(u16::from_str_radix(&escape[..length], 8));
                rest = &escape[length..];
            }
            other => units.extend(other.encode_utf16(&mut [0; 2]).iter()),
        }
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units)
}

fn indent_of(line: &str) -> usize {
    line.chars().take_while(|c| c.is_whitespace()).count()
}

fn without_first(line: &str, characters: usize) -> &str {
    line.char_indices().nth(characters).map_or("", |(at, _)| &line[at..])
}

/// Java's `stripIndent`, which text blocks go through.
pub fn strip_indent(text: &str) -> String {
    let lines: Vec<&str> = text.split('\n').collect();
    let counted = lines
        .iter()
        .enumerate()
        .filter(|(at, line)| !line.trim().is_empty() || at + 1 == lines.len());
    let indent = counted.map(|(_, line)| indent_of(line)).min().unwrap_or(0);
    lines.iter().map(|line| without_first(line, indent).trim_end()).collect::<Vec<_>>().join("\n")
}

fn reindent<'a>(text: &'a str, cut: impl Fn(&'a str) -> &'a str) -> String {
    let lines: Vec<&str> = text.split('\n').map(|line| line.trim_end_matches('\r')).collect();
    let kept = lines
        .iter()
        .enumerate()
        .filter(|(at, line)| !line.trim().is_empty() || (*at != 0 && at + 1 != lines.len()));
    kept.map(|(_, line)| cut(line)).collect::<Vec<_>>().join("\n")
}

pub fn trim_indent(text: &str) -> String {
    let indent =
        text.lines().filter(|line| !line.trim().is_empty()).map(indent_of).min().unwrap_or(0);
    reindent(text, |line| without_first(line, indent))
}

pub fn trim_margin(text: &str, margin: &str) -> String {
    reindent(text, |line| line.trim_start().strip_prefix(margin).unwrap_or(line))
}
