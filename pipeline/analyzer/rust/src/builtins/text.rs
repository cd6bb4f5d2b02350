//! `Display`, `Debug` and format strings.

use crate::Machine;
use crate::engine::{Flow, HOLE, Type, Unknown, Value};
use crate::libraries::{serde, strum};
use crate::runtime::text_types::TextType;
use crate::runtime::values::{Class, Values};
use crate::runtime::{calls, floats, iteration, places, text_types};

/// A piece of a format string.
pub enum Piece {
    Text(String),
    /// A name or position (empty for the next), and what follows the colon.
    Argument(String, String),
}

pub fn pieces(template: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut text = String::new();
    let mut rest = template.chars().peekable();
    while let Some(character) = rest.next() {
        if matches!(character, '{' | '}') && rest.next_if_eq(&character).is_none() {
            let inside: String = rest.by_ref().take_while(|character| *character != '}').collect();
            let (name, style) = inside.split_once(':').unwrap_or((&inside, ""));
            pieces.push(Piece::Text(std::mem::take(&mut text)));
            pieces.push(Piece::Argument(name.trim().to_owned(), style.trim().to_owned()));
        } else {
            text.push(character);
        }
    }
    pieces.push(Piece::Text(text));
    pieces
}

/// Joins texts. Where some are unknown, the rest is kept as a sketch.
pub fn concatenate(m: &mut Machine, parts: &[Value]) -> Flow {
    let mut text = String::new();
    let mut doubt = None;
    for part in parts {
        let part = &m.read(part.clone());
        let piece = match part {
            Value::Str(piece) => piece.as_str(),
            _ => {
                doubt.get_or_insert_with(|| m.cause_from(part, "this value as text"));
                part.as_unknown().map_or(HOLE, |unknown| unknown.sketch())
            }
        };
        m.reserve_text(text.len() % 64 + piece.len())?;
        text.push_str(piece);
        if text.len() > crate::engine::limits::TEXT_BYTES {
            m.reserve_text(text.len())?;
        }
    }
    Ok(match doubt {
        Some(cause) => {
            let read: Vec<Value> = parts.iter().map(|part| m.read(part.clone())).collect();
            Unknown::of_parts(cause, &text, &read)
        }
        None => text.into(),
    })
}

pub fn format(m: &mut Machine, value: &Value, style: &str) -> Flow {
    let decimals = style.strip_prefix('.').and_then(|digits| digits.parse::<u8>().ok());
    match (style, value, decimals) {
        ("", ..) => display(m, value),
        ("?", ..) => m.deeper(|m| debug(m, value)),
        (_, Value::Float(number), Some(decimals)) => {
            Ok(format!("{number:.*}", decimals.into()).into())
        }
        _ => Ok(m.unknown_from(value, Type::Text, &format!("the format `{{:{style}}}`"))),
    }
}

pub fn display(m: &mut Machine, value: &Value) -> Flow {
    let value = m.read(value.clone());
    Ok(match &value {
        Value::Str(text) if text_types::of(m, &value) == Some(TextType::Json) => {
            m.reserve_text(text.len())?;
            serde_json::Value::from(text.as_str()).to_string().into()
        }
        Value::Str(_) => text_types::plain(m, value),
        Value::Unknown(unknown) if unknown.ty == Type::Text => value,
        _ if value.has_alternatives() => m.split(&value, &mut |m, one| display(m, &one))?,
        Value::Bool(flag) => flag.to_string().into(),
        Value::Int(number) => number.to_string().into(),
        Value::Float(number) => floats::display(m, *number).map_or_else(
            || m.unknown_from(&value, Type::Text, "an `f32` that is also an `f64`"),
            Value::from,
        ),
        _ if m.is_map(&value) || m.as_list(&value).is_some() => serde::to_text(m, &value, false)?,
        _ => match (written_by(m, &value, "Display")?, places::dereference(m, &value)?) {
            (Some(text), _) => text,
            (None, Some(target)) => m.deeper(|m| display(m, &target))?,
            (None, None) => strum::name(m, &value)
                .unwrap_or_else(|| m.unknown_from(&value, Type::Text, "this value as text")),
        },
    })
}

fn debug(m: &mut Machine, value: &Value) -> Flow {
    if let Some(text) = written_by(m, value, "Debug")? {
        return Ok(text);
    }
    Ok(match (value, m.instance(value), m.as_list(value).cloned()) {
        (Value::Str(text), ..) => match (text_types::of(m, value), text.chars().next()) {
            (Some(TextType::Json), _) => format!("String({text:?})").into(),
            (Some(TextType::Bytes), _) => format!("{:?}", text.as_bytes()).into(),
            (Some(TextType::Character), Some(character)) => format!("{character:?}").into(),
            _ => format!("{text:?}").into(),
        },
        (Value::Int(_) | Value::Bool(_), ..) => display(m, value)?,
        (_, Some(instance), _)
            if instance.variant().fields.is_empty()
                && instance.item.attributes.derives("Debug") =>
        {
            instance.variant().name.as_str().into()
        }
        // A JSON array is written otherwise than a vector of JSON values, and the two look alike.
        (.., Some(items))
            if m.class(value) != Some(Class::Collected)
                && !iteration::is_marked(m, value, iteration::JSON)
                && !iteration::is_shuffled(m, value)
                && !items.iter().any(|item| text_types::of(m, item) == Some(TextType::Json)) =>
        {
            let mut parts = vec!["[".into()];
            for (at, item) in items.into_iter().enumerate() {
                parts.extend([
                    if at > 0 { ", " } else { "" }.into(),
                    format(m, &m.read(item.present()), "?")?,
                ]);
            }
            parts.push("]".into());
            concatenate(m, &parts)?
        }
        _ => m.unknown_from(value, Type::Text, "this value as text"),
    })
}

/// What a hand-written `fmt` writes. The formatter is a text that grows.
fn written_by(m: &mut Machine, value: &Value, trait_name: &str) -> Flow<Option<Value>> {
    let member = m
        .instance(value)
        .and_then(|own| m.program().find_member(&own.ty, "fmt", Some(trait_name), &|_| true));
    let Some(member) = member else { return Ok(None) };
    let buffer = places::temporary(m, "".into());
    calls::call_member(m, &member, vec![value.clone(), buffer.clone()], &[])?;
    Ok(Some(m.read(buffer)))
}
