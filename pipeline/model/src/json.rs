//! The two canonical spellings of JSON that hashes cover, and Python's view of a JSON value.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt::Write;

use serde::{Deserialize, Deserializer};
use serde_json::Number;
use serde_json::value::RawValue;

use crate::Json;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    /// Keys in UTF-16 order, every number a double.
    Rfc8785,
    /// Keys in code point order, integers and doubles told apart.
    Python,
}

/// The RFC 8785 text of a value.
pub fn rfc8785(value: &Json) -> String {
    let mut out = String::new();
    write_value(&mut out, value, Dialect::Rfc8785);
    out
}

pub(crate) fn write_value(out: &mut String, value: &Json, dialect: Dialect) {
    match value {
        Json::Null => out.push_str("null"),
        Json::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Json::Number(number) if dialect == Dialect::Python => write_python_number(out, number),
        Json::Number(number) => {
            out.push_str(ryu_js::Buffer::new().format(number.as_f64().unwrap_or_default()))
        }
        Json::String(text) => write_string(out, text),
        Json::Array(items) => {
            write_joined(out, ['[', ']'], items, |out, item| write_value(out, item, dialect))
        }
        Json::Object(object) => {
            let mut entries: Vec<_> = object.iter().collect();
            match dialect {
                Dialect::Rfc8785 => {
                    entries.sort_unstable_by(|a, b| a.0.encode_utf16().cmp(b.0.encode_utf16()))
                }
                Dialect::Python => entries.sort_unstable_by_key(|entry| entry.0),
            }
            write_joined(out, ['{', '}'], entries, |out, (key, item)| {
                write_string(out, key);
                out.push(':');
                write_value(out, item, dialect);
            });
        }
    }
}

/// Respells source text in the Python dialect. Unlike a parsed value, it keeps integers wider than
/// 64 bits.
pub(crate) fn write_source(out: &mut String, source: &RawValue) -> serde_json::Result<()> {
    let text = source.get();
    let mut result = Ok(());
    let mut write_child = |out: &mut String, child| {
        if result.is_ok() {
            result = write_source(out, child);
        }
    };
    if text.starts_with('{') {
        let entries: BTreeMap<String, &RawValue> = serde_json::from_str(text)?;
        write_joined(out, ['{', '}'], entries, |out, (key, item)| {
            write_string(out, &key);
            out.push(':');
            write_child(out, item);
        });
    } else if text.starts_with('[') {
        write_joined(out, ['[', ']'], serde_json::from_str::<Vec<&RawValue>>(text)?, write_child);
    } else if text.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit()) {
        out.push_str(if text == "-0" { "0" } else { text });
    } else {
        write_value(out, &serde_json::from_str(text)?, Dialect::Python);
    }
    result
}

pub(crate) fn write_joined<T>(
    out: &mut String,
    [open, close]: [char; 2],
    items: impl IntoIterator<Item = T>,
    mut write_item: impl FnMut(&mut String, T),
) {
    out.push(open);
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        write_item(out, item);
    }
    out.push(close);
}

pub(crate) fn write_string(out: &mut String, text: &str) {
    out.push('"');
    let mut written = 0;
    for (at, byte) in
        text.bytes().enumerate().filter(|(_, byte)| matches!(byte, 0..0x20 | b'"' | b'\\'))
    {
        out.push_str(&text[written..at]);
        written = at + 1;
        match byte {
            b'"' => out.push_str("\\\""),
            b'\\' => out.push_str("\\\\"),
            b'\n' => out.push_str("\\n"),
            b'\r' => out.push_str("\\r"),
            b'\t' => out.push_str("\\t"),
            0x08 => out.push_str("\\b"),
            0x0c => out.push_str("\\f"),
            _ => _ = write!(out, "\\u{byte:04x}"),
        }
    }
    out.push_str(&text[written..]);
    out.push('"');
}

fn write_python_number(out: &mut String, number: &Number) {
    let Some(double) = number.as_f64().filter(|_| number.is_f64()) else {
        _ = write!(out, "{number}");
        return;
    };
    // Rust's debug form switches to an exponent at the same bounds as Python's, but writes it bare.
    let text = format!("{double:?}");
    match text
        .split_once('e')
        .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
    {
        Some((digits, exponent)) => _ = write!(out, "{digits}e{exponent:+03}"),
        None => out.push_str(&text),
    }
}

/// Whether Python would take the value as true.
pub fn is_truthy(value: &Json) -> bool {
    match value {
        Json::Null => false,
        Json::Bool(flag) => *flag,
        Json::Number(number) => number.as_f64() != Some(0.0),
        Json::String(text) => !text.is_empty(),
        Json::Array(items) => !items.is_empty(),
        Json::Object(object) => !object.is_empty(),
    }
}

/// Python's `str` of a value, which mcp-fingerprints stores for a union type: `['string', 'null']`.
pub(crate) fn python_str(value: &Json) -> Cow<'_, str> {
    value.as_str().map_or_else(|| python_repr(value).into(), Into::into)
}

fn python_repr(value: &Json) -> String {
    let quoted = |text: &str| format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"));
    match value {
        Json::Null => "None".into(),
        Json::Bool(flag) => if *flag { "True" } else { "False" }.into(),
        Json::String(text) => quoted(text),
        Json::Number(number) => {
            let mut out = String::new();
            write_python_number(&mut out, number);
            out
        }
        Json::Array(items) => {
            format!("[{}]", items.iter().map(python_repr).collect::<Vec<_>>().join(", "))
        }
        Json::Object(object) => {
            let entries =
                object.iter().map(|(key, item)| format!("{}: {}", quoted(key), python_repr(item)));
            format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
    }
}

/// JSON text with each escape of half a surrogate pair replaced by `\ufffd`, which is as long.
/// JavaScript and Python write such a half when they cut an emoji, and Rust's parsers refuse it.
pub fn without_lone_surrogates(text: &str) -> Cow<'_, str> {
    const ESCAPE: usize = r"\u0000".len();
    let unit = |at: usize| {
        let digits = text.get(at..at + ESCAPE)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut mended = Cow::Borrowed(text);
    let mut next = 0;
    for at in memchr::memchr_iter(b'\\', text.as_bytes()) {
        if at < next {
            continue;
        }
        next = at + r"\\".len();
        match (unit(at), unit(at + ESCAPE)) {
            (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => next = at + 2 * ESCAPE,
            (Some(0xd800..0xe000), _) => mended.to_mut().replace_range(at..at + ESCAPE, r"\ufffd"),
            _ => {}
        }
    }
    mended
}

/// How many arrays and objects enclose the deepest value.
pub fn depth(value: &Json) -> usize {
    match value {
        Json::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Json::Object(object) => 1 + object.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

/// A record with each field that is set in `over` taken from there. Null, false and empty
/// collections are not set.
pub fn overlay<T: serde::Serialize + serde::de::DeserializeOwned>(
    base: &T,
    over: &T,
) -> serde_json::Result<T> {
    let mut merged = serde_json::to_value(base)?;
    if let (Some(fields), Json::Object(over)) =
        (merged.as_object_mut(), serde_json::to_value(over)?)
    {
        fields.extend(
            over.into_iter()
                .filter(|(_, value)| is_truthy(value) || value.is_string() || value.is_number()),
        );
    }
    serde_json::from_value(merged)
}

/// Reads null, or a value of another type, as the default. Passports that other tools wrote hold
/// both.
pub(crate) fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: serde::de::DeserializeOwned + Default,
{
    Ok(serde_json::from_value(Json::deserialize(deserializer)?).unwrap_or_default())
}

/// Reads null as the default.
pub(crate) fn null_as_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}
