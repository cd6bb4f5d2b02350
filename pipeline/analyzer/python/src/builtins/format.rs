//! `str`, `repr` and `format`.

use std::fmt::Write;
use std::rc::Rc;

use super::{dicts, lists, numbers};
use crate::M;
use crate::engine::{Cause, Flow, HOLE, Hint, Origins, Type, Unknown, Value, cause};
use crate::runtime::objects::*;
use crate::runtime::{Table, calls, deeper, imports, objects, unknowns, unmodelled};

/// Joins texts, some of which may be unknown.
#[derive(Default)]
pub struct TextBuilder {
    text: String,
    unknowns: Vec<Rc<Unknown>>,
    is_filled: bool,
}

impl TextBuilder {
    pub fn push(&mut self, m: &mut M, part: &Value) -> Flow<()> {
        if let Some(unknown) = part.clone().present().as_unknown() {
            self.is_filled |= unknown.truthy == Some(true) && unknown.ty == Type::Text;
            self.unknowns.push(unknown.clone());
        }
        self.push_str(m, sketch(part))
    }

    pub fn push_str(&mut self, m: &mut M, text: &str) -> Flow<()> {
        let length = self.text.len() + text.len();
        m.reserve_text(if length > crate::engine::limits::TEXT_BYTES {
            length
        } else {
            text.len()
        })?;
        self.text.push_str(text);
        Ok(())
    }

    pub fn finish(self) -> Value {
        let Some(doubt) = self.unknowns.first().cloned() else { return self.text.into() };
        if self.unknowns.len() == 1 && doubt.ty == Type::Text && self.text == doubt.sketch() {
            return Value::Unknown(doubt);
        }
        let truthy = (self.is_filled || self.text.split(HOLE).any(|piece| !piece.is_empty()))
            .then_some(true);
        Unknown {
            cause: doubt.cause.clone(),
            ty: Type::Text,
            truthy,
            hint: Hint::Sketch(self.text.into()),
            origins: Origins::of_pieces(&self.unknowns),
        }
        .into()
    }
}

/// A text as far as it is known.
pub fn sketch(value: &Value) -> &str {
    match value {
        Value::Str(text) => text,
        Value::Unknown(unknown) => unknown.sketch(),
        _ => HOLE,
    }
}

fn some_text(cause: &Rc<Cause>) -> Value {
    unknowns::of(cause, Type::Text)
}

/// A field of an f-string.
pub fn field(
    m: &mut M,
    value: Value,
    conversion: Option<char>,
    specification: Option<Value>,
) -> Flow {
    let value = match conversion {
        Some('s') => text(m, value)?,
        Some('r') => repr(m, value)?,
        Some(_) => {
            return imports::helper(m, "builtins", "ascii")
                .and_then(|ascii| calls::apply(m, ascii, [value]));
        }
        None => value,
    };
    if specification.is_none() && (value.as_object().is_none() || is_core(class_of(m, &value))) {
        return text(m, value);
    }
    let specification = specification.unwrap_or_else(|| "".into());
    if let Some(cause) = value.doubt().or(specification.doubt()) {
        return Ok(some_text(cause));
    }
    let formatted = calls::special(m, &value, "__format__", [specification])?;
    Ok(unboxed(m, formatted.unwrap_or(value)))
}

pub fn text(m: &mut M, value: Value) -> Flow {
    match &value {
        Value::Str(_) => Ok(value),
        Value::Unknown(unknown) if unknown.ty == Type::Text => Ok(value),
        Value::Object(_) if !is_core(class_of(m, &value)) => through_method(m, &value, "__str__"),
        _ => stored_repr(m, value),
    }
}

pub fn repr(m: &mut M, value: Value) -> Flow {
    match &value {
        Value::Object(_) if !is_core(class_of(m, &value)) => through_method(m, &value, "__repr__"),
        _ => stored_repr(m, value),
    }
}

fn through_method(m: &mut M, value: &Value, name: &str) -> Flow {
    let result = calls::special(m, value, name, [])?.unwrap_or(Value::Null);
    Ok(match unboxed(m, result) {
        Value::Unknown(unknown) if unknown.ty != Type::Text => unknowns::text_from(&unknown),
        text => text,
    })
}

fn stored_repr(m: &mut M, value: Value) -> Flow {
    let value = unboxed(m, value);
    Ok(match (&value, objects::special(m, &value)) {
        (Value::Undefined | Value::Null, _) => "None".into(),
        (Value::Bool(truth), _) => if *truth { "True" } else { "False" }.into(),
        (Value::Int(number), _) if numbers::is_address(*number) => {
            numbers::address_digits(m, Type::Text)
        }
        (Value::Int(number), _) => number.to_string().into(),
        (Value::Float(number), _) => numbers::float_text(*number).into(),
        (Value::Str(text), _) => {
            m.reserve_text(text.len() * 2)?;
            quoted(text, false).into()
        }
        (_, Some(Special::Bytes(bytes))) => format!("b{}", quoted(bytes, true)).into(),
        (Value::Object(_), _) => return deeper(m, |m| container_repr(m, &value)),
        (Value::Unknown(unknown), _) => unknowns::text_from(unknown),
        _ => value.doubt().map_or(Value::Null, some_text),
    })
}

fn container_repr(m: &mut M, value: &Value) -> Flow {
    if let Some(cause) = lists::order_doubt(m, value) {
        return Ok(some_text(&cause));
    }
    let class = ancestors(m, class_of(m, value)).iter().copied().find(|class| is_core(*class));
    let singles =
        |items: Vec<Value>| items.into_iter().map(|item| (None, item)).collect::<Vec<_>>();
    let (open, entries, close) = match (class, sequence(m, value).cloned(), as_map(m, value)) {
        (Some(LIST), Some(items), _) => ("[", singles(items), "]"),
        (Some(TUPLE), Some(items), _) => {
            ("(", singles(items.clone()), if items.len() == 1 { ",)" } else { ")" })
        }
        (Some(DICT), _, Some(dict)) => {
            ("{", dicts::entries(m, dict).into_iter().map(|(k, v)| (Some(k), v)).collect(), "}")
        }
        (Some(SET), ..) if class_of(m, value) != SET => {
            return Ok(unmodelled(m, "the text of this set"));
        }
        (Some(SET), _, Some(set)) if dicts::keys(m, set).is_empty() => return Ok("set()".into()),
        (Some(FROZENSET), _, Some(set)) if class_of(m, value) == FROZENSET => {
            match dicts::keys(m, set) {
                keys if keys.is_empty() => return Ok("frozenset()".into()),
                keys => ("frozenset({", singles(keys), "})"),
            }
        }
        _ if let Some(&Special::View(dict, part)) = special(m, value)
            && class_of(m, &dict.into()) == DICT =>
        {
            let open = match part {
                Part::Keys => "dict_keys([",
                Part::Values => "dict_values([",
                Part::Items => "dict_items([",
            };
            (open, singles(dicts::viewed(m, dict, part)), "])")
        }
        _ if value.is(&NOT_IMPLEMENTED.into()) => return Ok("NotImplemented".into()),
        (Some(SET), _, Some(set)) => ("{", singles(dicts::keys(m, set)), "}"),
        _ => {
            let reason = format!("the text of a `{}` is not modelled", class_name(m, value));
            return Ok(some_text(&m.cause(cause::UNMODELLED_FEATURE, reason)));
        }
    };
    let mut text = TextBuilder::default();
    text.push_str(m, open)?;
    for (at, (key, item)) in entries.into_iter().enumerate() {
        text.push_str(m, if at > 0 { ", " } else { "" })?;
        if let Some(key) = key {
            let key = repr(m, key)?;
            text.push(m, &key)?;
            text.push_str(m, ": ")?;
        }
        let item = repr(m, item.present())?;
        m.spend(1)?;
        text.push(m, &item)?;
    }
    text.push_str(m, close)?;
    Ok(text.finish())
}

pub fn is_unprintable(letter: char) -> bool {
    let is_invisible = matches!(letter, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}');
    let is_blank = letter.is_whitespace() && letter != ' ';
    letter.is_control() || is_invisible || is_blank
}

fn quoted(text: &str, is_bytes: bool) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut quoted = String::from(quote);
    for letter in text.chars() {
        match letter {
            '\n' => quoted.push_str("\\n"),
            '\r' => quoted.push_str("\\r"),
            '\t' => quoted.push_str("\\t"),
            _ if letter == '\\' || letter == quote => quoted.extend(['\\', letter]),
            _ if is_unprintable(letter) || (is_bytes && !letter.is_ascii()) => {
                let code = letter as u32;
                if code < 0x100 {
                    write!(quoted, "\\x{code:02x}")
                } else {
                    write!(quoted, "\\u{code:04x}")
                }
                .ok();
            }
            _ => quoted.push(letter),
        }
    }
    quoted + quote.encode_utf8(&mut [0; 4])
}

/// For `object` and each class of bare data.
pub const SHOWING: Table = &[
    ("__repr__", |m, a| stored_repr(m, a.this)),
    ("__format__", |m, a| {
        if a.get(0).as_str().is_some_and(|specification| specification.is_empty()) {
            return text(m, a.this);
        }
        let apply = imports::helper(m, "_format", "apply_specification")?;
        calls::apply(m, apply, [unboxed(m, a.this.clone()), a.get(0)])
    }),
];

pub const OBJECT_METHODS: Table = &[("__str__", |m, a| repr(m, a.this))];
