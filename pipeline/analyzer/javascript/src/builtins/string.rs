//! `String`. Texts are held as UTF-8, while JavaScript counts in UTF-16 units.

use std::cmp::Ordering;

use super::{alias, clamp, class, integer_or, known, methods, primitive, refuse, wrapped};
use crate::Machine;
use crate::engine::{Arguments, Flow, Kind, Str, Type, Unknown, Value, cause};
use crate::runtime::convert::Known;
use crate::runtime::{Special, class as classes, convert, cursor, object, unknowns};

pub fn install(m: &mut Machine) {
    let prototype = m.runtime.prototypes.string;
    m.heap.edit(prototype).kind = Kind::Special(Special::Primitive("".into()));
    super::constants(m, prototype, [("length", Value::Float(0.0))]);
    class(
        m,
        "String",
        prototype,
        construct,
        &[
            ("fromCharCode", |m, a| from_codes(m, a, false)),
            ("fromCodePoint", |m, a| from_codes(m, a, true)),
        ],
    );
    methods(
        m,
        prototype,
        &[
            ("toString", |m, a| primitive(m, &a.this, m.runtime.prototypes.string)),
            ("valueOf", |m, a| primitive(m, &a.this, m.runtime.prototypes.string)),
            ("@iterator", |m, a| {
                let text = known!(subject(m, &a.this), Defined);
                let items = m.items(&text.into())?;
                Ok(cursor::over(m, items))
            }),
            ("normalize", |m, a| match known!(subject(m, &a.this), Text) {
                text if text.is_ascii() && a.positional.is_empty() => Ok(text.into()),
                _ => unknowns::unmodelled_use(m, "normalizing this text", &a),
            }),
            ("toLocaleLowerCase", |m, a| transform(m, &a, str::to_lowercase)),
            ("toLocaleUpperCase", |m, a| transform(m, &a, str::to_uppercase)),
            ("trim", |m, a| transform(m, &a, |text| text.trim_matches(is_space).to_owned())),
            ("trimStart", |m, a| {
                transform(m, &a, |text| text.trim_start_matches(is_space).to_owned())
            }),
            ("trimEnd", |m, a| transform(m, &a, |text| text.trim_end_matches(is_space).to_owned())),
            ("toLowerCase", |m, a| transform(m, &a, str::to_lowercase)),
            ("toUpperCase", |m, a| transform(m, &a, str::to_uppercase)),
            ("indexOf", |m, a| index_of(m, &a, false)),
            ("lastIndexOf", |m, a| index_of(m, &a, true)),
            ("includes", |m, a| test(m, &a, false, |text, part| text.contains(part))),
            ("startsWith", |m, a| test(m, &a, false, |text, part| text.starts_with(part))),
            ("endsWith", |m, a| test(m, &a, true, |text, part| text.ends_with(part))),
            ("slice", |m, a| {
                cut(m, &a, |start, end, length| (clamp(start, length), clamp(end, length)))
            }),
            ("substring", |m, a| {
                cut(m, &a, |start, end, length| {
                    let [start, end] =
                        [start, end].map(|position| clamp(position.max(0.0), length));
                    (start.min(end), start.max(end))
                })
            }),
            ("substr", |m, a| {
                cut(m, &a, |start, count, length| {
                    (
                        clamp(start, length),
                        clamp(clamp(start, length) as f64 + count.max(0.0), length),
                    )
                })
            }),
            ("charAt", |m, a| {
                cut(m, &a, |at, _, length| {
                    (clamp(at.max(0.0), length), clamp((at + 1.0).max(0.0), length))
                })
            }),
            ("charCodeAt", |m, a| {
                code_at(m, &a, |text, at| match text.is_ascii() {
                    true => text.as_bytes().get(at).map(|byte| u32::from(*byte)),
                    false => text.encode_utf16().nth(at).map(u32::from),
                })
            }),
            ("codePointAt", |m, a| {
                code_at(m, &a, |text, at| {
                    let units = text.encode_utf16().skip(at);
                    let first = char::decode_utf16(units).next()?;
                    Some(first.map_or_else(|half| half.unpaired_surrogate().into(), u32::from))
                })
                .map(|code| if code.is(&Value::Float(f64::NAN)) { Value::Undefined } else { code })
            }),
            ("repeat", repeat),
            ("localeCompare", locale_compare),
            ("concat", |m, a| {
                let text = subject(m, &a.this)?.map_or_else(Value::Unknown, Value::from);
                convert::concatenate(m, &[&[text], &a.positional[..]].concat())
            }),
        ],
    );
    alias(m, prototype, "trimLeft", "trimStart");
    alias(m, prototype, "trimRight", "trimEnd");
}

fn construct(m: &mut Machine, a: Arguments) -> Flow {
    let text = match a.get(0) {
        Value::Symbol(key) if !classes::is_new(&a) => convert::symbol_text(&key),
        _ => convert::concatenate(m, &a.positional[..a.positional.len().min(1)])?,
    };
    wrapped(m, &a, text)
}

/// A text that holds half of a surrogate pair, which UTF-8 cannot.
pub fn half_pair(m: &Machine) -> Value {
    m.unknown_text(cause::UNMODELLED_FEATURE, "half of a surrogate pair is not modelled")
}

/// The units between two positions.
fn between(m: &Machine, text: &Str, start: usize, end: usize) -> Value {
    let [from, to] = [start, end].map(|units| byte_offset(text, units));
    let is_whole = unit_offset(text, from) == start && unit_offset(text, to) == end;
    if is_whole || start == end { text[from..to].into() } else { half_pair(m) }
}

pub fn is_space(c: char) -> bool {
    (c.is_whitespace() && c != '\u{85}') || c == '\u{feff}'
}

pub fn length(text: &Str) -> usize {
    unit_offset(text, text.len())
}

pub fn unit_offset(text: &Str, bytes: usize) -> usize {
    if text.is_ascii() { bytes } else { text[..bytes].encode_utf16().count() }
}

/// The byte offset of a UTF-16 position. One inside a surrogate pair moves to its end.
pub fn byte_offset(text: &Str, mut units: usize) -> usize {
    if text.is_ascii() {
        return units.min(text.len());
    }
    let mut starts = text.char_indices().skip_while(|(_, c)| {
        let is_before = units > 0;
        units = units.saturating_sub(c.len_utf16());
        is_before
    });
    starts.next().map_or(text.len(), |(at, _)| at)
}

pub fn unit_at(m: &Machine, text: &Str, position: usize) -> Value {
    if position < length(text) {
        between(m, text, position, position + 1)
    } else {
        Value::Undefined
    }
}

/// The text that a method is called on, paid for.
pub fn subject(m: &mut Machine, value: &Value) -> Known<Str> {
    if value.is_nullish() {
        return refuse(m, "TypeError", "a text's method is called on undefined");
    }
    let text = convert::to_text(m, value)?;
    m.spend(text.as_ref().map_or(0, |text| text.len() / if text.is_ascii() { 256 } else { 16 }))?;
    Ok(text)
}

fn transform(m: &mut Machine, a: &Arguments, change: fn(&str) -> String) -> Flow {
    let text = known!(subject(m, &a.this), Text);
    m.reserve_text(text.len())?;
    Ok(change(&text).into())
}

fn index_of(m: &mut Machine, a: &Arguments, backwards: bool) -> Flow {
    let text = known!(subject(m, &a.this), Number);
    let part = known!(convert::to_text(m, &a.get(0)), Number);
    let from = known!(convert::to_number(m, &a.get(1)), Number);
    let from = if from.is_nan() && backwards { f64::INFINITY } else { from };
    let from = byte_offset(&text, from as usize);
    let found = match backwards {
        true => text[..text.floor_char_boundary(from + part.len())].rfind(part.as_str()),
        false => text[from..].find(part.as_str()).map(|at| at + from),
    };
    Ok(Value::Float(found.map_or(-1.0, |at| unit_offset(&text, at) as f64)))
}

fn test(m: &mut Machine, a: &Arguments, from_end: bool, holds: fn(&str, &str) -> bool) -> Flow {
    let text = known!(subject(m, &a.this), Bool);
    if a.get(0).as_object().is_some() {
        return unknowns::unmodelled_use(m, "searching a text for an object", a);
    }
    let part = known!(convert::to_text(m, &a.get(0)), Bool);
    let position =
        known!(integer_or(m, a.get(1), if from_end { f64::INFINITY } else { 0.0 }), Bool);
    let (before, after) = text.split_at(byte_offset(&text, position as usize));
    Ok(holds(if from_end { before } else { after }, &part).into())
}

fn cut(m: &mut Machine, a: &Arguments, bounds: fn(f64, f64, usize) -> (usize, usize)) -> Flow {
    let text = known!(subject(m, &a.this), Text);
    let first = known!(integer_or(m, a.get(0), 0.0), Text);
    let second = known!(integer_or(m, a.get(1), f64::INFINITY), Text);
    let (start, end) = bounds(first, second, length(&text));
    Ok(between(m, &text, start, end.max(start)))
}

fn code_at(m: &mut Machine, a: &Arguments, code: fn(&Str, usize) -> Option<u32>) -> Flow {
    let text = known!(subject(m, &a.this), Number);
    let position = known!(integer_or(m, a.get(0), 0.0), Number);
    Ok(Value::Float(
        code(&text, position as usize).filter(|_| position >= 0.0).map_or(f64::NAN, f64::from),
    ))
}

fn from_codes(m: &mut Machine, a: Arguments, are_points: bool) -> Flow {
    let mut units = Vec::new();
    for code in &a.positional {
        let code = known!(convert::to_number(m, code), Text);
        if are_points
            && (code.fract() != 0.0 || !(0.0..=f64::from(char::MAX as u32)).contains(&code))
        {
            return refuse(m, "RangeError", "a code point is out of range");
        }
        match char::from_u32(code as u32).filter(|_| are_points) {
            Some(c) => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
            None => units.push(convert::to_int32(code) as u16),
        }
    }
    Ok(String::from_utf16(&units).map_or_else(|_| half_pair(m), Value::from))
}

fn repeat(m: &mut Machine, a: Arguments) -> Flow {
    let text = known!(subject(m, &a.this), Text);
    let times = known!(integer_or(m, a.get(0), 0.0), Text);
    if times < 0.0 || times.is_infinite() {
        return refuse(m, "RangeError", "a count is out of range");
    }
    let times = times as usize;
    m.reserve_text(text.len().saturating_mul(times))?;
    Ok(if text.is_empty() { text.into() } else { text.repeat(times).into() })
}

/// The root collation, for ASCII: punctuation, digits, then letters, with lower case first among
/// equals.
fn locale_compare(m: &mut Machine, a: Arguments) -> Flow {
    const PUNCTUATION: &str = "\t\n\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";
    let left = known!(subject(m, &a.this), Number);
    let right = known!(convert::to_text(m, &a.get(0)), Number);
    if !left.is_ascii() || !right.is_ascii() || a.get(2).as_object().is_some() {
        let cause = m.cause(cause::MACHINE_STATE, "depends on the locale's order of texts");
        return Ok(Unknown::new(cause, Type::Number).into());
    }
    let weight = |c: char| {
        PUNCTUATION.find(c).unwrap_or(PUNCTUATION.len() + c.to_ascii_lowercase() as usize)
    };
    let order = left
        .chars()
        .map(weight)
        .cmp(right.chars().map(weight))
        .then_with(|| right.as_str().cmp(&left));
    Ok(Value::Float(match order {
        Ordering::Less => -1.0,
        Ordering::Equal => 0.0,
        Ordering::Greater => 1.0,
    }))
}

pub fn texts<'t>(m: &mut Machine, pieces: impl Iterator<Item = Option<&'t str>>) -> Flow {
    let items: Vec<Value> =
        pieces.map(|piece| piece.map_or(Value::Undefined, Value::from)).collect();
    m.reserve_items(items.len())?;
    Ok(object::new_array(m, items).into())
}
