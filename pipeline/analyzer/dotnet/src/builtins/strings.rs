//! Values as text, and the methods of strings.

use crate::engine::{Flow, HOLE, Type, Unknown, Value, cause};
use crate::runtime::overloads::methods_named;
use crate::runtime::{
    Invocation, Machine, Special, call_instance, enum_members, enum_number, list, special, throw,
    type_of, unknown_from_any,
};

pub fn length(text: &str) -> i64 {
    text.encode_utf16().count() as i64
}

/// .NET maps one character to one, so `ß` stays as it is.
fn map_case<I: ExactSizeIterator<Item = char>>(text: &str, map: fn(char) -> I) -> String {
    let one = |c: char| {
        Some(map(c))
            .filter(|mapped| mapped.len() == 1 && c != 'ı')
            .and_then(|mut mapped| mapped.next())
    };
    text.chars().map(|c| one(c).unwrap_or(c)).collect()
}

pub fn upper_case(text: &str) -> String {
    map_case(text, char::to_uppercase)
}

pub fn truth_text(flag: bool) -> &'static str {
    if flag { "True" } else { "False" }
}

fn to_text(m: &mut Machine, value: &Value) -> Flow {
    let text = match (value, special(m, value)) {
        (Value::Str(_) | Value::Unknown(_), _) => return Ok(value.clone()),
        (Value::Maybe(_), _) => return Ok(value.clone().present()),
        (Value::Null | Value::Undefined, _) => Some(String::new()),
        // A JSON node is held as its bare value, and prints in lower case.
        (Value::Bool(_), _) if m.runtime.context.names_json_nodes() => None,
        (Value::Bool(flag), _) => Some(truth_text(*flag).to_owned()),
        (Value::Int(number), _) => Some(number.to_string()),
        // Short numbers read the same whether they are floats or doubles.
        (Value::Float(number), _) => {
            Some(number.to_string()).filter(|text| text.len() <= 6 && number.is_finite())
        }
        (_, Some(Special::Enum(ty, _))) => enum_members(m, &ty)?
            .into_iter()
            .find(|(_, member)| member.is(value))
            .map(|(name, _)| name.to_string()),
        _ if type_of(m, value).is_some_and(|ty| {
            methods_named(m, &ty, "ToString").iter().any(|(method, _)| method.parameters.is_empty())
        }) =>
        {
            return call_instance(m, Invocation::new("ToString", value.clone(), []));
        }
        _ => None,
    };
    Ok(text.map_or_else(
        || unknown_from_any(m, &[], Type::Text, "the text of this value"),
        Value::from,
    ))
}

pub fn concatenate(m: &mut Machine, parts: &[Value]) -> Flow {
    let mut text = String::new();
    let mut doubt = None;
    for part in parts {
        let part = to_text(m, part)?;
        if parts.len() == 1 && type_of(m, &part).is_some() {
            return Ok(part);
        }
        let piece = part.as_str().map_or_else(
            || part.as_unknown().map_or("", |unknown| unknown.sketch()),
            |piece| piece.as_str(),
        );
        m.reserve_text(text.len() + piece.len())?;
        text.push_str(piece);
        doubt = doubt.or(part.doubt().cloned());
    }
    Ok(doubt.map_or_else(|| text.as_str().into(), |cause| Unknown::of_parts(cause, &text, parts)))
}

/// Whether one of the arguments is a `StringComparison` or `StringComparer` that ignores case.
pub fn ignores_case(m: &Machine, arguments: &[Value]) -> bool {
    let is_comparison = |value: &Value| {
        type_of(m, value).is_some_and(|ty| ty.is_any(&["StringComparison", "StringComparer"]))
    };
    arguments.iter().any(|value| {
        is_comparison(value) && enum_number(m, value).is_some_and(|number| number % 2 == 1)
    })
}

pub fn call(m: &mut Machine, call: &Invocation) -> Flow<Option<Value>> {
    let this = &call.arguments.this;
    let name = call.name.as_str();
    if let Some(unknown) = this.as_unknown().filter(|unknown| unknown.ty == Type::Text) {
        let is_users = *unknown.cause.kind == *cause::CONFIGURATION && unknown.sketch() == HOLE;
        return Ok(match name {
            "Equals" => Some(crate::runtime::binary(m, "==", this.clone(), call.arguments.get(0))?),
            _ if is_users
                && (name.starts_with("Trim")
                    || name.starts_with("ToLower")
                    || name.starts_with("ToUpper")) =>
            {
                Some(this.clone())
            }
            _ => None,
        });
    }
    let Value::Str(text) = this else { return Ok(None) };
    m.spend(text.len() / 32)?;
    // Only the last argument can be named without its place being in question.
    let named = call.arguments.named.iter().map(|(_, value)| value);
    let arguments: &[Value] =
        &call.arguments.positional.iter().chain(named).cloned().collect::<Vec<_>>();
    let is_unread = |value: &Value| matches!(value, Value::Bool(_)) && name != "Equals";
    if call.arguments.named.len() > 1 || arguments.iter().any(is_unread) {
        return Ok(None);
    }
    let mut words: Vec<String> = Vec::new();
    for argument in arguments {
        let items = argument
            .as_object()
            .and_then(|id| m.heap[id].list().cloned())
            .unwrap_or_else(|| vec![argument.clone()]);
        if items.iter().any(|item| item.doubt().is_some()) {
            return if name == "Equals" {
                crate::runtime::binary(m, "==", this.clone(), argument.clone()).map(Some)
            } else {
                Ok(None)
            };
        }
        words.extend(items.iter().filter_map(Value::as_str).map(ToString::to_string));
    }
    let is_folded = ignores_case(m, arguments);
    let fold = |text: &str| if is_folded { upper_case(text) } else { text.to_owned() };
    let folded = fold(text);
    let word = words.first().map(|word| fold(word));
    let numbers: Vec<usize> = arguments
        .iter()
        .filter_map(
            |value| if let Value::Int(number) = value { Some(*number as usize) } else { None },
        )
        .collect();
    let is_trimmed = |c: char| {
        if words.is_empty() { c.is_whitespace() } else { words.iter().any(|word| word.contains(c)) }
    };
    let index = |found: Option<usize>| Value::Int(found.map_or(-1, |at| length(&folded[..at])));
    Ok(Some(match (name, word.as_deref(), &numbers[..]) {
        ("ToString" | "AsSpan", None, []) => this.clone(),
        ("Normalize", None, []) if text.is_ascii() => this.clone(),
        ("ToLower" | "ToLowerInvariant", ..) => map_case(text, char::to_lowercase).into(),
        ("ToUpper" | "ToUpperInvariant", ..) => upper_case(text).into(),
        ("Trim", ..) => text.trim_matches(is_trimmed).into(),
        ("TrimStart", ..) => text.trim_start_matches(is_trimmed).into(),
        ("TrimEnd", ..) => text.trim_end_matches(is_trimmed).into(),
        ("Equals", word, _) => (word == Some(folded.as_str())).into(),
        ("Contains", Some(word), _) => folded.contains(word).into(),
        ("StartsWith", Some(word), _) => folded.starts_with(word).into(),
        ("EndsWith", Some(word), _) => folded.ends_with(word).into(),
        ("IndexOf", Some(word), []) => index(folded.find(word)),
        ("LastIndexOf", Some(word), []) => index(folded.rfind(word)),
        ("Replace", Some(old), []) if !is_folded && !old.is_empty() => {
            let new = words.get(1).map_or("", String::as_str);
            m.reserve_text(text.len() + text.matches(old).count() * new.len())?;
            text.replace(old, new).into()
        }
        ("ReplaceLineEndings", Some(ending), _) if ending.len() <= 2 => {
            text.replace("\r\n", "\n").replace(['\r', '\n'], ending).into()
        }
        ("Substring", None, [start, rest @ ..]) if text.is_ascii() => {
            match text.get(
                *start..rest.first().map_or(text.len(), |length| start.saturating_add(*length)),
            ) {
                Some(part) => part.into(),
                None => {
                    return Err(throw(
                        m,
                        "ArgumentOutOfRangeException",
                        "a substring is out of range",
                    ));
                }
            }
        }
        ("Split", Some(_), [] | [_]) if !words.iter().any(String::is_empty) => {
            let options = arguments
                .iter()
                .filter(|value| value.as_object().is_some())
                .find_map(|value| enum_number(m, value))
                .unwrap_or(0);
            if !numbers.is_empty() && options & 1 != 0 {
                return Ok(None);
            }
            m.spend(text.len() / 32 * words.len())?;
            let parts =
                split(text, &words, numbers.first().copied().unwrap_or(usize::MAX)).into_iter();
            let parts = parts.map(|part| if options & 2 == 0 { part } else { part.trim() });
            let parts: Vec<Value> = parts
                .filter(|part| options & 1 == 0 || !part.is_empty())
                .map(Value::from)
                .collect();
            m.reserve_items(parts.len())?;
            list(m, parts)
        }
        _ => return Ok(None),
    }))
}

/// At each position, the first separator that matches counts.
fn split<'a>(text: &'a str, separators: &[String], most: usize) -> Vec<&'a str> {
    let mut parts = Vec::new();
    let mut start = 0;
    for (at, _) in text.char_indices() {
        if at >= start
            && parts.len() + 1 < most
            && let Some(separator) =
                separators.iter().find(|separator| text[at..].starts_with(separator.as_str()))
        {
            parts.push(&text[start..at]);
            start = at + separator.len();
        }
    }
    parts.extend((most > 0).then(|| &text[start..]));
    parts
}

/// `string.Format`, for plain placeholders.
pub fn format(m: &mut Machine, template: &Value, values: &[Value]) -> Flow {
    let Some(mut rest) = template.as_str().map(|text| text.as_str()) else {
        return Ok(unknown_from_any(m, &[template], Type::Text, "this format"));
    };
    let mut parts = Vec::new();
    while let Some(at) = rest.find(['{', '}']) {
        let (brace, after) = rest[at..].split_at(1);
        parts.push(rest[..at].into());
        let (part, remainder) = match after.strip_prefix(brace) {
            Some(remainder) => (Some(brace.into()), remainder),
            None => after.split_once('}').map_or((None, ""), |(index, remainder)| {
                (index.parse().ok().and_then(|index: usize| values.get(index).cloned()), remainder)
            }),
        };
        parts
            .push(part.unwrap_or_else(|| unknown_from_any(m, &[], Type::Text, "this placeholder")));
        rest = remainder;
    }
    parts.push(rest.into());
    concatenate(m, &parts)
}
