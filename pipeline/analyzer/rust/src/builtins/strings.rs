//! The methods of texts, characters and paths, which are all held as text.

use heck::{ToKebabCase, ToLowerCamelCase, ToSnakeCase, ToUpperCamelCase};

use super::{file_paths, text};
use crate::Machine;
use crate::engine::{Flow, Hint, Type, Unknown, Value, cause};
use crate::project::types::Ty;
use crate::runtime::methods::Call;
use crate::runtime::text_types::TextType;
use crate::runtime::values::Values;
use crate::runtime::{calls, coerce, inference, places, text_types};

pub fn call(m: &mut Machine, call: &Call) -> Flow<Option<Value>> {
    let this = call.this.clone();
    let first = call.get(0);
    let own = text_types::of(m, &this);
    if let (Some(TextType::Path), Some(path)) = (own, this.as_str())
        && let Some(result) = file_paths::call(m, call, path)?
    {
        return Ok(Some(result));
    }
    // A byte pushed onto the bytes of a text is its character.
    let first = match first {
        Value::Int(byte @ 0..128) if call.name == "push" => {
            char::from(byte as u8).to_string().into()
        }
        other => other,
    };
    let is_character = first.as_str().is_some_and(|text| text.chars().count() == 1);
    Ok(Some(match (call.name, &this) {
        ("as_str", _) if own == Some(TextType::Json) => m.some(text_types::plain(m, this)),
        ("as_str" | "display" | "to_string_lossy", _) => text_types::plain(m, this),
        ("as_os_str" | "into_os_string" | "to_os_string", _) => {
            text_types::typed(m, this, TextType::OsString)
        }
        ("to_str" | "into_string", _) => m.some(text_types::plain(m, this)),
        // A path that has met no written type shows itself by taking more than a character.
        ("push", _) if own.is_none() && !is_character => {
            let longer = file_paths::join(m, this, first)?;
            places::assign(m, &call.place, longer).map(|()| Value::Undefined)?
        }
        ("push_str" | "push" | "write_str" | "write_char" | "pad", _) => {
            let longer = text::concatenate(m, &[this, first])?;
            let longer = text_types::typed(m, longer, own);
            places::assign(m, &call.place, longer)?;
            m.some(Value::Undefined)
        }
        ("clear", _) => {
            let empty = text_types::typed(m, "".into(), own);
            places::assign(m, &call.place, empty).map(|()| Value::Undefined)?
        }
        ("to_ascii_lowercase" | "to_ascii_uppercase", Value::Str(known)) if own.is_some() => {
            return Ok(without_arguments(m, call.name, known)
                .map(|changed| text_types::typed(m, changed, own)));
        }
        ("to_lowercase" | "to_uppercase", Value::Str(known))
            if own == Some(TextType::Character) =>
        {
            let changed = without_arguments(m, call.name, known);
            return Ok(changed.map(|changed| text_types::typed(m, changed, TextType::Characters)));
        }
        ("collect", _) if own == Some(TextType::Characters) => {
            let characters = m.items(&this)?;
            let characters = m.list(characters);
            crate::runtime::call_method(m, characters, "collect", Vec::new(), call.types)?
        }
        // `concat` of no lists gives an empty text.
        ("join", Value::Str(known)) if known.is_empty() && own.is_none() => return Ok(None),
        ("pop" | "contains" | "split", _) if own == Some(TextType::Bytes) => return Ok(None),
        ("pop", Value::Str(known)) => {
            let mut shorter = known.to_string();
            let last = shorter.pop().map(|last| character(m, last));
            places::assign(m, &call.place, shorter.into())?;
            m.option(last)
        }
        ("extend_from_slice" | "write_all", _) if m.type_of(&first).builtin() == "String" => {
            return self::call(
                m,
                &Call {
                    name: "push_str",
                    this,
                    place: call.place.clone(),
                    values: vec![first],
                    types: &[],
                },
            );
        }
        ("join", _) => file_paths::join(m, this, first)?,
        ("parse", _) => parse(m, &this, call.types.first().unwrap_or(&Ty::Unknown))?,
        ("is_empty", Value::Unknown(unknown)) => {
            unknown.truthy.map_or(unknown.derive(Type::Bool), |full| (!full).into())
        }
        (
            "trim" | "trim_end" | "trim_start" | "to_lowercase" | "to_ascii_lowercase",
            Value::Unknown(unknown),
        ) => {
            let is_users = unknown.cause.kind.as_str() == cause::CONFIGURATION
                && matches!(unknown.hint, Hint::None);
            Unknown {
                truthy: unknown.truthy.filter(|_| is_users),
                ..Unknown::new(unknown.cause.clone(), Type::Text)
            }
            .into()
        }
        (_, Value::Str(known)) => {
            m.spend(known.len() / 16)?;
            return Ok(match &call.values[..] {
                [] => without_arguments(m, call.name, known),
                [Value::Str(pattern)] => with_pattern(m, call.name, known, pattern),
                [pattern @ Value::Object(_)] => with_characters(m, call.name, known, pattern)?,
                [Value::Int(count), Value::Str(pattern)] if call.name == "splitn" => {
                    Some(texts(m, known.splitn(*count as usize, pattern.as_str())))
                }
                [Value::Str(from), Value::Str(to)] if call.name == "replace" => {
                    m.reserve_text(known.len() + known.matches(from.as_str()).count() * to.len())?;
                    Some(known.replace(from.as_str(), to).into())
                }
                [characters @ Value::Object(_), Value::Str(to)] if call.name == "replace" => {
                    m.reserve_text(known.len().saturating_mul(to.len() + 1))?;
                    let matching = matching(m, known, characters)?;
                    matching.map(|matching| known.replace(&matching[..], to).into())
                }
                [Value::Int(count)] if call.name == "repeat" => {
                    m.reserve_text(known.len().saturating_mul(*count as usize))?;
                    Some(known.repeat(*count as usize).into())
                }
                _ => None,
            });
        }
        _ => return Ok(None),
    }))
}

pub fn character(m: &mut Machine, character: char) -> Value {
    text_types::typed(m, character.to_string().into(), TextType::Character)
}

fn texts<'a>(m: &mut Machine, parts: impl Iterator<Item = &'a str>) -> Value {
    m.list(parts.map(Value::from).collect())
}

fn without_arguments(m: &mut Machine, name: &str, text: &str) -> Option<Value> {
    let is = |test: fn(char) -> bool| Value::from(text.chars().all(test));
    Some(match name {
        "len" => Value::Int(text.len() as i64),
        "is_empty" => text.is_empty().into(),
        "trim" | "trim_ascii" => text.trim().into(),
        "trim_start" => text.trim_start().into(),
        "trim_end" => text.trim_end().into(),
        "to_lowercase" => text.to_lowercase().into(),
        "to_uppercase" => text.to_uppercase().into(),
        "to_ascii_lowercase" => text.to_ascii_lowercase().into(),
        "to_ascii_uppercase" => text.to_ascii_uppercase().into(),
        "to_snake_case" => text.to_snake_case().into(),
        "to_kebab_case" => text.to_kebab_case().into(),
        "to_lower_camel_case" => text.to_lower_camel_case().into(),
        "to_upper_camel_case" => text.to_upper_camel_case().into(),
        "is_uppercase" => is(char::is_uppercase),
        "is_lowercase" => is(char::is_lowercase),
        "is_whitespace" => is(char::is_whitespace),
        "is_alphanumeric" => is(char::is_alphanumeric),
        "is_ascii_uppercase" => is(|c| c.is_ascii_uppercase()),
        "is_ascii_lowercase" => is(|c| c.is_ascii_lowercase()),
        "is_ascii_digit" => is(|c| c.is_ascii_digit()),
        "is_ascii_alphanumeric" => is(|c| c.is_ascii_alphanumeric()),
        "lines" => texts(m, text.lines()),
        "split_whitespace" => texts(m, text.split_whitespace()),
        "chars" => {
            let characters = text.chars().map(|each| character(m, each)).collect();
            m.list(characters)
        }
        _ => return None,
    })
}

fn with_pattern(m: &mut Machine, name: &str, text: &str, pattern: &str) -> Option<Value> {
    let halves = |m: &mut Machine, halves: Option<(&str, &str)>| {
        let pair = halves.map(|(before, after)| m.tuple(vec![before.into(), after.into()]));
        m.option(pair)
    };
    Some(match name {
        "contains" => text.contains(pattern).into(),
        "starts_with" => text.starts_with(pattern).into(),
        "ends_with" => text.ends_with(pattern).into(),
        "eq_ignore_ascii_case" => text.eq_ignore_ascii_case(pattern).into(),
        "trim_start_matches" => text.trim_start_matches(pattern).into(),
        "trim_end_matches" => text.trim_end_matches(pattern).into(),
        "trim_matches" => text.trim_start_matches(pattern).trim_end_matches(pattern).into(),
        "strip_prefix" => m.option(text.strip_prefix(pattern).map(Value::from)),
        "strip_suffix" => m.option(text.strip_suffix(pattern).map(Value::from)),
        "find" => m.option(text.find(pattern).map(|at| Value::Int(at as i64))),
        "rfind" => m.option(text.rfind(pattern).map(|at| Value::Int(at as i64))),
        "split" => texts(m, text.split(pattern)),
        "rsplit" => texts(m, text.rsplit(pattern)),
        "split_once" => halves(m, text.split_once(pattern)),
        "rsplit_once" => halves(m, text.rsplit_once(pattern)),
        _ => return None,
    })
}

/// The text's characters that a list has, or that a function accepts.
fn matching(m: &mut Machine, text: &str, pattern: &Value) -> Flow<Option<Vec<char>>> {
    let mut matching = Vec::new();
    for character in text.chars().collect::<std::collections::BTreeSet<_>>() {
        let value = vec![character.to_string().into()];
        let is_listed = m.as_list(pattern).is_some();
        match if is_listed {
            crate::runtime::call_method(m, pattern.clone(), "contains", value, &[])?
        } else {
            calls::call(m, pattern, value)?
        } {
            Value::Bool(holds) => matching.extend(holds.then_some(character)),
            _ => return Ok(None),
        }
    }
    Ok(Some(matching))
}

/// Methods whose pattern is a list of characters, or a function of one.
fn with_characters(
    m: &mut Machine,
    name: &str,
    text: &str,
    pattern: &Value,
) -> Flow<Option<Value>> {
    if !matches!(name, "contains" | "starts_with" | "ends_with" | "split")
        && !name.starts_with("trim_")
    {
        return Ok(None);
    }
    let Some(matching) = matching(m, text, pattern)? else { return Ok(None) };
    let matching = &matching[..];
    Ok(Some(match name {
        "contains" => text.contains(matching).into(),
        "starts_with" => text.starts_with(matching).into(),
        "ends_with" => text.ends_with(matching).into(),
        "trim_matches" => text.trim_matches(matching).into(),
        "trim_start_matches" => text.trim_start_matches(matching).into(),
        "trim_end_matches" => text.trim_end_matches(matching).into(),
        "split" => texts(m, text.split(matching)),
        _ => return Ok(None),
    }))
}

/// Without a type to go by, only numbers and truth values are recognised.
pub fn parse(m: &mut Machine, value: &Value, ty: &Ty) -> Flow {
    if ty.declared().is_some() {
        return calls::call_associated(m, ty, "from_str", None, vec![value.clone()], &[]);
    }
    let parsed = match (ty.family(), value.as_str()) {
        ("String", Some(text)) if ty.builtin() == "char" => {
            text.parse().ok().map(|only| character(m, only))
        }
        ("String", _) => Some(coerce::coerce(m, value.clone(), ty)?),
        ("i64", Some(text)) if text.parse::<i64>().is_err() && text.parse::<u128>().is_ok() => {
            return Ok(m.unmodelled("an integer past 63 bits"));
        }
        ("i64", Some(text)) => {
            let number = text.parse().ok().filter(|number| ty.holds(*number));
            number.map(|number| coerce::coerce(m, Value::Int(number), ty)).transpose()?
        }
        ("f64", Some(text)) => text
            .parse()
            .ok()
            .map(|number| coerce::coerce(m, Value::Float(number), ty))
            .transpose()?,
        ("bool", Some(text)) => text.parse().ok().map(Value::Bool),
        (_, Some(text)) if matches!(ty, Ty::Unknown) && text.is_empty() => None,
        (_, Some(text)) if matches!(ty, Ty::Unknown) => return Ok(inference::parsing(m, text)),
        _ => return Ok(m.unknown_from(value, Type::Any, "`parse` to this type")),
    };
    Ok(match parsed {
        Some(parsed) => m.some(parsed),
        None => m.error("a text cannot be parsed".into()),
    })
}
