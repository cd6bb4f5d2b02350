//! Numbers, booleans and characters, and their conversions from and to text.

use super::{Answer, Miss, OrAsk, lists};
use crate::prelude::*;
use crate::runtime::lookalikes::{self, TextTag};
use crate::runtime::numbers::{self, Width};
use crate::runtime::operators;
use crate::syntax::literals::character;

pub fn decimal(number: f64) -> String {
    if number == 0.0 || (1e-3..1e7).contains(&number.abs()) {
        return format!("{number:?}");
    }
    let text = format!("{number:E}").replace("inf", "Infinity");
    if text.contains('.') { text } else { text.replace('E', ".0E") }
}

/// Reads an `int`, a `long` or a `double`.
pub fn parse(m: &mut Machine, text: &str, ty: &str, may_be_null: bool) -> Answer {
    let number = match ty {
        "int" => text.parse::<i32>().ok().map(|number| Value::Int(number.into())),
        "long" => text.parse().ok().map(Value::Int),
        _ => text.trim().parse().ok().map(Value::Float),
    };
    Ok(number
        .or(may_be_null.then_some(Value::Null))
        .ok_or_else(|| m.fail("NumberFormatException", text.into()))?)
}

/// Texts, characters and enum constants compare as the difference between them; numbers as -1, 0 or
/// 1.
pub fn compare_to(m: &Machine, a: &Value, b: &Value) -> Answer {
    let ordinals =
        numbers::whole(&m.get(a, "<ordinal>")).zip(numbers::whole(&m.get(b, "<ordinal>")));
    Ok(Value::Int(match (a, b, ordinals) {
        (.., Some((a, b))) => a - b,
        (Value::Symbol(_), ..) if m.runtime.program.is_kotlin_at(m.place) => {
            operators::compare(m, a, b).ok_or(Miss::Unknown)? as i64
        }
        (Value::Str(a) | Value::Symbol(a), Value::Str(b) | Value::Symbol(b), _) => {
            match a.encode_utf16().zip(b.encode_utf16()).find(|(x, y)| x != y) {
                Some((x, y)) => i64::from(x) - i64::from(y),
                None => a.encode_utf16().count() as i64 - b.encode_utf16().count() as i64,
            }
        }
        _ => operators::compare(m, a, b).ok_or(Miss::Unknown)? as i64,
    }))
}

/// Java's `Character.isWhitespace`. Kotlin counts the spaces that do not break too.
pub fn is_space(letter: char, is_kotlin: bool) -> bool {
    match letter {
        '\u{1c}'..='\u{1f}' => true,
        '\u{85}' => false,
        '\u{a0}' | '\u{2007}' | '\u{202f}' => is_kotlin,
        _ => letter.is_whitespace(),
    }
}

/// Methods of numbers, booleans, characters and null.
pub fn call(m: &mut Machine, this: &Value, name: &str, a: &Args) -> Answer {
    let letter = if let Value::Symbol(text) = this { text.chars().next() } else { None };
    Ok(match (name, this, letter) {
        ("isNullOrEmpty" | "isNullOrBlank", Value::Null, _) => true.into(),
        ("toBoolean", Value::Null, _) => false.into(),
        ("orEmpty", Value::Null, _) => lookalikes::tagged(m, "".into(), TextTag::AnyEmpty),
        (_, Value::Null, _) => return Err(Miss::Absent),
        ("booleanValue" | "charValue", ..) => this.clone(),
        ("intValue" | "toInt", ..) => numbers::convert(this, "int").ok_or(Miss::Unknown)?,
        ("longValue" | "toLong", ..) => numbers::convert(this, "long").ok_or(Miss::Unknown)?,
        ("floatValue" | "toFloat", ..) => numbers::convert(this, "float").ok_or(Miss::Unknown)?,
        ("doubleValue" | "toDouble", ..) => {
            numbers::convert(this, "double").ok_or(Miss::Unknown)?
        }
        ("not", Value::Bool(flag), _) => (!flag).into(),
        ("rangeTo" | "until", Value::Int(start), _) => {
            let range = lists::range(m, *start, &a.get(0), name == "rangeTo")?;
            lists::flagged(m, range, lists::RANGE, true)
        }
        ("uppercase" | "titlecase", _, Some(letter)) => letter.to_uppercase().to_string().into(),
        ("lowercase", _, Some(letter)) => letter.to_lowercase().to_string().into(),
        ("uppercaseChar" | "toUpperCase", _, Some(letter)) => {
            character(&letter.to_uppercase().to_string())
        }
        ("lowercaseChar" | "toLowerCase", _, Some(letter)) => {
            character(&letter.to_lowercase().to_string())
        }
        ("isUpperCase", _, Some(letter)) => letter.is_uppercase().into(),
        ("isLowerCase", _, Some(letter)) => letter.is_lowercase().into(),
        ("isLetterOrDigit", _, Some(letter)) => letter.is_alphanumeric().into(),
        ("isWhitespace", _, Some(letter)) => {
            is_space(letter, m.runtime.program.is_kotlin_at(m.place)).into()
        }
        _ => return Err(Miss::Absent),
    })
}

pub fn call_static(m: &mut Machine, name: &str, a: &Args) -> Answer {
    let first = a.get(0);
    let second = a.get(1);
    let (class, method) = name.split_once('.').unwrap_or(("", name));
    let ty = crate::runtime::types::basic(class);
    Ok(match (class, method, a.len()) {
        ("Character", "valueOf", 1) => first,
        ("Integer" | "Long" | "Double", "valueOf", 1) if first.as_str().is_none() => {
            numbers::convert(&first, ty).ok_or(Miss::Unknown)?
        }
        (
            "Integer" | "Long" | "Double",
            "valueOf" | "parseInt" | "parseLong" | "parseDouble",
            1,
        ) => parse(m, &a.text(0)?, ty, false)?,
        ("Integer" | "Long" | "Double" | "Boolean", "compare", 2) => {
            Value::Int(operators::compare(m, &first, &second).ok_or(Miss::Unknown)? as i64)
        }
        ("Integer", "sum", 2) => numbers::arithmetic(m, "+", [&first, &second], [Width::Int; 2])?,
        ("Math", "min" | "max", 2) | ("", "minOf" | "maxOf", 2) => {
            let is_less = operators::compare(m, &first, &second).ok_or(Miss::Unknown)?.is_lt();
            let is_real = matches!(first, Value::Float(_)) || matches!(second, Value::Float(_));
            let chosen = if is_less == method.starts_with("min") { first } else { second };
            numbers::convert(&chosen, "double").filter(|_| is_real).unwrap_or(chosen)
        }
        ("Character", ..) => return call(m, &first, method, a).or_ask(|| Err(Miss::Unknown)),
        _ => return Err(Miss::Absent),
    })
}
