//! Strings, string builders, and the text of other values.

use mcp_passport_analyzer_engine::HOLE;

use super::formats::{format, message};
use super::patterns::{matches, replace, split};
use super::scalars::{compare_to, decimal, is_space, parse};
use super::{Answer, Miss, READ_ONLY, lists, maps, order, serialization};
use crate::prelude::*;
use crate::runtime::{classes, lookalikes, names, operators};
use crate::syntax::Dialect;
use crate::syntax::literals::{self, character};

fn wrapped(m: &mut Machine, open: &str, items: &[Value], close: &str) -> Flow {
    let inner = join(m, items, ", ")?;
    join(m, &[open.into(), inner, close.into()], "")
}

/// `toString()`: a text, or an unknown one.
pub fn to_text(m: &mut Machine, value: &Value) -> Flow {
    let tag = m.tag(value);
    let text = match value {
        Value::Str(_) if lookalikes::tag_of(m, value).is_some() => {
            lookalikes::unknown(m, Sort::Text)
        }
        Value::Str(text) | Value::Symbol(text) => text.clone().into(),
        Value::Null | Value::Undefined => "null".into(),
        Value::Bool(flag) => flag.to_string().into(),
        Value::Int(number) => number.to_string().into(),
        Value::Float(number) => decimal(*number).into(),
        _ if m.doubt(value).is_some() => value.clone(),
        _ if m.class_of(value).is_some() => m.deeper(|m| m.send(value, "toString", &[]))?,
        _ if tag.starts_with("Json") => serialization::write(m, value, &Value::Null)?,
        _ if tag == "StringBuilder" => m.get(value, "text"),
        _ if order::is_unordered(m, value) => order::unordered(m),
        _ if !m.get(value, lists::RANGE).is_nullish() => match &m.items(value)?[..] {
            [first, .., last] => join(m, &[first.clone(), last.clone()], "..")?,
            _ => m.unmodelled("the text of this range"),
        },
        _ if tag == "Pair" => {
            m.deeper(|m| m.items(value).and_then(|items| wrapped(m, "(", &items, ")")))?
        }
        _ if tag == "List" || tag.ends_with("Set") => {
            m.deeper(|m| m.items(value).and_then(|items| wrapped(m, "[", &items, "]")))?
        }
        _ if m.is_map(value) => m.deeper(|m| {
            maps::entries(m, value).and_then(|entries| wrapped(m, "{", &entries, "}"))
        })?,
        _ if tag == "Entry" => {
            m.deeper(|m| m.items(value).and_then(|items| join(m, &items, "=")))?
        }
        _ => m.unmodelled("the text of this object"),
    };
    Ok(
        if text.as_str().is_some()
            || text.as_unknown().is_some_and(|unknown| unknown.ty == Sort::Text)
        {
            text
        } else {
            m.unknown_from_any([&text], Sort::Text, "an object's text is not known")
        },
    )
}

/// The generated `toString()` of a record or data class.
pub fn describe(m: &mut Machine, object: &Value, class: &Class) -> Flow {
    if class.kind == ClassKind::Singleton {
        return Ok(class.simple_name().into());
    }
    let parts = classes::components(class)
        .iter()
        .map(|field| join(m, &[field.name.clone().into(), names::stored(m, object, field)], "="))
        .collect::<Flow<Vec<_>>>()?;
    let (open, close) = if class.unit.dialect == Dialect::Kotlin { ("(", ")") } else { ("[", "]") };
    wrapped(m, &format!("{}{open}", class.simple_name()), &parts, close)
}

pub fn join(m: &mut Machine, values: &[Value], separator: &str) -> Flow {
    let pieces = values.iter().map(|value| to_text(m, value)).collect::<Flow<Vec<_>>>()?;
    let mut filled =
        pieces.iter().filter(|piece| piece.as_str().is_none_or(|text| !text.trim().is_empty()));
    if let (Some(Value::Unknown(only)), None) = (filled.next(), filled.next())
        && (pieces.len() == 1 || matches!(only.hint, Hint::Serialized(_)))
    {
        return Ok(Value::Unknown(only.clone()));
    }
    let texts: Vec<&str> = pieces
        .iter()
        .map(|piece| {
            piece
                .as_str()
                .map(Str::as_str)
                .or(piece.as_unknown().map(|unknown| unknown.sketch()))
                .unwrap_or(HOLE)
        })
        .collect();
    m.reserve_text(texts.iter().map(|text| text.len() + separator.len()).sum())?;
    let text = texts.join(separator);
    Ok(pieces.iter().find_map(Value::doubt).map_or_else(
        || text.as_str().into(),
        |cause| Unknown::of_parts(cause.clone(), &text, &pieces),
    ))
}

pub fn hash(text: &str) -> i32 {
    text.encode_utf16().fold(0_i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}

/// Kotlin's `split`, which takes plain delimiters.
pub fn split_plainly(m: &mut Machine, text: &str, a: &Args) -> Answer {
    let pieces = match (m.get(&a.get(0), "pattern"), a.find("limit", usize::MAX / 2)) {
        (Value::Str(pattern), None) if a.len() == 1 => split(m, text, &pattern, true)?,
        (_, None) if a.len() == 1 && !a.text(0)?.is_empty() => {
            text.split(a.text(0)?.as_str()).map(Value::from).collect()
        }
        (_, Some(Value::Int(limit @ 1..))) if a.len() == 1 => {
            text.splitn(limit as usize, a.text(0)?.as_str()).map(Value::from).collect()
        }
        _ => return Err(Miss::Unknown),
    };
    Ok(read_only(m, pieces))
}

fn read_only(m: &mut Machine, items: Vec<Value>) -> Value {
    let list = m.list("List", items);
    lists::flagged(m, list, READ_ONLY, true)
}

pub fn call(m: &mut Machine, string: &Str, name: &str, a: &Args) -> Answer {
    let text = string.as_str();
    let this = Value::from(string.clone());
    m.spend(text.len() / 64)?;
    let units = || text.encode_utf16().collect::<Vec<u16>>();
    let slice = |start: usize, end: usize| {
        units()
            .get(start..end)
            .and_then(|units| String::from_utf16(units).ok())
            .ok_or(Miss::Unknown)
    };
    let length = if string.is_ascii() { text.len() } else { units().len() };
    let position = |found: Option<usize>| {
        Value::Int(found.map_or(-1, |at| text[..at].encode_utf16().count() as i64))
    };
    let pattern = m.get(&a.get(0), "pattern");
    let folded = |text: &str| match a.find("ignoreCase", 1) {
        Some(Value::Bool(true)) => Ok(text.to_lowercase()),
        None | Some(Value::Bool(false)) => Ok(text.to_owned()),
        _ => Err(Miss::Unknown),
    };
    let is_kotlin = m.runtime.program.is_kotlin_at(m.place);
    let is_space = |letter| is_space(letter, is_kotlin);
    Ok(match (name, a.len()) {
        ("toString", 0) => to_text(m, &this)?,
        (
            "intern" | "orEmpty" | "getBytes" | "toByteArray" | "encodeToByteArray"
            | "decodeToString",
            _,
        ) => this,
        ("length", 0) => Value::Int(length as i64),
        ("hashCode", 0) => Value::Int(hash(text).into()),
        ("isEmpty" | "isNullOrEmpty" | "isNotEmpty", 0) => {
            (text.is_empty() != name.contains("Not")).into()
        }
        ("isBlank" | "isNullOrBlank" | "isNotBlank", 0) => {
            (text.chars().all(is_space) != name.contains("Not")).into()
        }
        ("ifEmpty" | "ifBlank", 1) => {
            if (if name == "ifBlank" { text.trim() } else { text }).is_empty() {
                m.apply(&a.get(0), &[])?
            } else {
                this
            }
        }
        ("equals" | "equalsIgnoreCase", _) if a.get(0).as_str().is_none() => {
            operators::same(m, &this, &a.get(0))
        }
        ("equals" | "contentEquals", _) => (folded(text)? == folded(&a.text(0)?)?).into(),
        ("equalsIgnoreCase", 1) => (text.to_lowercase() == a.text(0)?.to_lowercase()).into(),
        ("contains", _) => folded(text)?.contains(&folded(&a.text(0)?)?).into(),
        ("startsWith", 1) => folded(text)?.starts_with(&folded(&a.text(0)?)?).into(),
        ("endsWith", 1) => folded(text)?.ends_with(&folded(&a.text(0)?)?).into(),
        ("indexOf", 1) => position(text.find(a.text(0)?.as_str())),
        ("indexOf", 2) => position(
            text.get(a.index(1)?..)
                .filter(|_| string.is_ascii())
                .ok_or(Miss::Unknown)?
                .find(a.text(0)?.as_str())
                .map(|at| at + a.index(1).unwrap_or(0)),
        ),
        ("lastIndexOf", 1) => position(text.rfind(a.text(0)?.as_str())),
        ("charAt" | "get", 1) if matches!(a.get(0), Value::Int(_)) => {
            character(&slice(a.index(0)?, a.index(0)? + 1)?)
        }
        ("first", 0) => character(&slice(0, 1)?),
        ("substring", _) => {
            slice(a.index(0)?, if a.len() > 1 { a.index(1)? } else { length })?.into()
        }
        ("take", 1) => slice(0, a.index(0)?.min(length))?.into(),
        ("drop", 1) => slice(a.index(0)?.min(length), length)?.into(),
        ("dropLast", 1) => slice(0, length.saturating_sub(a.index(0)?))?.into(),
        ("trim", 0) if !is_kotlin => text.trim_matches(|letter| letter <= ' ').into(),
        ("trim" | "strip", 0) => text.trim_matches(is_space).into(),
        ("trimStart" | "stripLeading", 0) => text.trim_start_matches(is_space).into(),
        ("trimEnd" | "stripTrailing", 0) => text.trim_end_matches(is_space).into(),
        ("compareToIgnoreCase", 1) => {
            compare_to(m, &text.to_lowercase().into(), &a.text(0)?.to_lowercase().into())?
        }
        ("trimEnd", 1) => text.trim_end_matches(a.text(0)?.as_str()).into(),
        ("trimIndent", 0) => literals::trim_indent(text).into(),
        ("stripIndent", 0) if !text.ends_with('\n') => literals::strip_indent(text).into(),
        ("trimMargin", _) if a.named.is_empty() => {
            literals::trim_margin(text, &if a.len() == 0 { "|".into() } else { a.text(0)? }).into()
        }
        ("toLowerCase" | "lowercase", _) => text.to_lowercase().into(),
        ("toUpperCase" | "uppercase", _) => text.to_uppercase().into(),
        ("capitalize", 0) => names::capitalized(text).into(),
        ("replaceFirstChar", 1) => {
            let first = m.apply(&a.get(0), &[character(&slice(0, 1)?)])?;
            join(m, &[first, slice(1, length)?.into()], "")?
        }
        ("removePrefix", 1) => text.strip_prefix(a.text(0)?.as_str()).unwrap_or(text).into(),
        ("removeSuffix", 1) => text.strip_suffix(a.text(0)?.as_str()).unwrap_or(text).into(),
        (
            "substringBefore" | "substringAfter" | "substringBeforeLast" | "substringAfterLast",
            1 | 2,
        ) => {
            let halves = if name.ends_with("Last") {
                text.rsplit_once(a.text(0)?.as_str())
            } else {
                text.split_once(a.text(0)?.as_str())
            };
            let half =
                halves.map(|(before, after)| if name.contains("Before") { before } else { after });
            half.map(Value::from).or(a.find("missingDelimiterValue", 1)).unwrap_or(this)
        }
        ("concat" | "plus", 1) => join(m, &[this, a.get(0)], "")?,
        ("repeat", 1) => m
            .reserve_text(text.len().saturating_mul(a.index(0)?))
            .map(|()| text.repeat(a.index(0).unwrap_or(0)))?
            .into(),
        ("formatted" | "format", _) => {
            a.spread(m, 0).map_err(Miss::from).and_then(|values| format(m, text, &values))?
        }
        ("replace", 2) if pattern.as_str().is_some() => {
            replace(m, text, pattern.as_str().ok_or(Miss::Unknown)?, &a.get(1), usize::MAX)?
        }
        ("replace", 2) if a.named.is_empty() => {
            let pieces: Vec<Value> = text
                .split(a.text(0)?.as_str())
                .flat_map(|piece| [a.get(1), piece.into()])
                .skip(1)
                .collect();
            join(m, &pieces, "")?
        }
        ("replaceAll", 2) => replace(m, text, &a.text(0)?, &a.get(1), usize::MAX)?,
        ("matches", 1) => (!matches(
            m,
            &format!("^(?:{})$", pattern.as_str().cloned().map_or_else(|| a.text(0), Ok)?),
            text,
        )?
        .is_empty())
        .into(),
        ("split", _) if is_kotlin => split_plainly(m, text, a)?,
        ("split", 1) => {
            let mut pieces = split(m, text, &a.text(0)?, false)?;
            while !text.is_empty()
                && pieces.last().and_then(Value::as_str).is_some_and(|last| last.is_empty())
            {
                pieces.pop();
            }
            m.list("Array", pieces)
        }
        ("lines", 0) => {
            let text = text.replace("\r\n", "\n").replace('\r', "\n");
            if is_kotlin {
                read_only(m, text.split('\n').map(Value::from).collect())
            } else {
                m.list("Stream", text.lines().map(Value::from).collect())
            }
        }
        ("toCharArray", 0) => {
            m.list("Array", text.chars().map(|c| character(&c.to_string())).collect())
        }
        ("toRegex", 0) => m.library_object("Regex", &[("pattern", this)]),
        ("toBoolean", 0) => text.eq_ignore_ascii_case("true").into(),
        (
            "toInt" | "toLong" | "toIntOrNull" | "toLongOrNull" | "toDouble" | "toDoubleOrNull",
            0,
        ) => parse(
            m,
            text,
            &name["to".len()..].trim_end_matches("OrNull").to_lowercase(),
            name.ends_with("Null"),
        )?,
        _ => return Err(Miss::Absent),
    })
}

pub fn construct(m: &mut Machine, class: &str, a: &Args) -> Answer {
    Ok(match class {
        "StringBuilder" | "StringBuffer" => {
            let start = if matches!(a.get(0), Value::Null | Value::Int(_)) {
                "".into()
            } else {
                to_text(m, &a.get(0))?
            };
            m.library_object("StringBuilder", &[("text", start)])
        }
        "String" if a.get(0).as_str().is_some() && a.len() < 3 => a.text(0)?.as_str().into(),
        "Regex" if a.len() == 1 => m.library_object("Regex", &[("pattern", a.text(0)?.into())]),
        _ => return Err(Miss::Absent),
    })
}

pub fn call_object(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let text = m.get(this, "text");
    let pattern = m.get(this, "pattern");
    if let Some(pattern) = pattern.as_str() {
        return match name {
            "replace" => replace(m, &a.text(0)?, pattern, &a.get(1), usize::MAX),
            "matches" => call(m, &a.text(0)?, name, &Args::of(std::slice::from_ref(this))),
            _ => Err(Miss::Absent),
        };
    }
    let changed = match (name, a.len()) {
        ("append", 1) => join(m, &[text, a.get(0)], "")?,
        // In Java, further arguments give a range.
        ("append", 2..) if a.values.iter().all(|value| value.as_str().is_some()) => {
            join(m, &[&[text], &a.values[..]].concat(), "")?
        }
        ("appendLine", 0 | 1) => join(m, &[&[text], &a.values[..], &["\n".into()]].concat(), "")?,
        ("setLength", 1) => m.send(&text, "substring", &[Value::Int(0), a.get(0)])?,
        (
            "toString" | "length" | "isEmpty" | "isNotEmpty" | "charAt" | "substring" | "indexOf"
            | "endsWith",
            _,
        ) => {
            return Ok(m.send(&text, name, &a.values)?);
        }
        _ => return Err(Miss::Absent),
    };
    m.set(this, "text", changed);
    Ok(this.clone())
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    Ok(match name {
        "String.valueOf" | "Integer.toString" | "Long.toString" | "Boolean.toString"
        | "Double.toString" | "Objects.toString"
            if a.len() == 1 =>
        {
            to_text(m, &a.get(0))?
        }
        "String.format" => {
            let first = usize::from(m.path_in(&a.get(0)).is_some());
            let values = a.spread(m, first + 1)?;
            let is_other_locale = |locale: Str| {
                !["ROOT", "US", "ENGLISH"].contains(&crate::syntax::last_segment(&locale))
            };
            if m.path_in(&a.get(0)).is_some_and(is_other_locale)
                && values.iter().any(|value| matches!(value, Value::Float(_)))
            {
                return Err(Miss::Unknown);
            }
            format(m, &a.text(first)?, &values)?
        }
        "MessageFormat.format" => a
            .spread(m, 1)
            .map_err(Miss::from)
            .and_then(|values| message(m, &a.text(0)?, &values))?,
        "String.join" => {
            let items = if a.len() == 2 && a.get(1).as_str().is_none() {
                order::ordered_items(m, &a.get(1))?
            } else {
                a.spread(m, 1)?
            };
            join(m, &items, &a.text(0)?)?
        }
        "Arrays.toString" => {
            order::ordered_items(m, &a.get(0)).and_then(|items| wrapped(m, "[", &items, "]"))?
        }
        "System.lineSeparator" => "\n".into(),
        "Boolean.parseBoolean" | "Boolean.valueOf" => match a.get(0) {
            flag @ Value::Bool(_) => flag,
            other => m.send(&other, "toBoolean", &[])?,
        },
        "StringUtils.hasText" => {
            if a.get(0).is_nullish() {
                false.into()
            } else {
                m.send(&a.get(0), "isNotBlank", &[])?
            }
        }
        _ => return Err(Miss::Absent),
    })
}
