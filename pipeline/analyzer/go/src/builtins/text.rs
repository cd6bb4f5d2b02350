//! The string primitives that `strings`, `strconv`, `regexp` and their kin are written on.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use regex_lite::Regex;

use crate::Machine;
use crate::engine::{Arguments, Flow, HOLE, Native, Str, Type, Unknown, Value, cause};
use crate::project::types::{ANY_LIST, STRINGS};
use crate::runtime::values::{self, plain};
use crate::runtime::{Go, collections, operators};

pub fn function(name: &str) -> Option<Native<Go>> {
    Some(match name {
        "Index" => |m, a| apply(m, &a, |_, [text, part]| Ok(position(text.find(&*part)))),
        "LastIndex" => |m, a| apply(m, &a, |_, [text, part]| Ok(position(text.rfind(&*part)))),
        "HasPrefix" => |m, a| {
            affix(m, &a, |sketch| sketch.split(HOLE).next(), |text, part| text.starts_with(part))
        },
        "HasSuffix" => |m, a| {
            affix(m, &a, |sketch| sketch.rsplit(HOLE).next(), |text, part| text.ends_with(part))
        },
        "ToLower" => |m, a| tidy(m, &a, |_, [text]| Ok(recase(&text, char::to_lowercase))),
        "ToUpper" => |m, a| tidy(m, &a, |_, [text]| Ok(recase(&text, char::to_uppercase))),
        "TrimSpace" => |m, a| tidy(m, &a, |_, [text]| Ok(text.trim().into())),
        "TrimLeft" => |m, a| {
            tidy(m, &a, |_, [text, set]| Ok(text.trim_start_matches(|c| set.contains(c)).into()))
        },
        "TrimRight" => |m, a| {
            tidy(m, &a, |_, [text, set]| Ok(text.trim_end_matches(|c| set.contains(c)).into()))
        },
        "TrimPrefix" => |m, a| {
            tidy(m, &a, |_, [text, part]| Ok(text.strip_prefix(&*part).unwrap_or(&text).into()))
        },
        "TrimSuffix" => |m, a| {
            tidy(m, &a, |_, [text, part]| Ok(text.strip_suffix(&*part).unwrap_or(&text).into()))
        },
        "ReplaceAll" => |m, a| {
            tidy(m, &a, |m, [text, old, new]| {
                m.reserve_text(text.len() + text.matches(&*old).count() * new.len())?;
                Ok(text.replace(&*old, &new).into())
            })
        },
        "Fields" => |m, a| apply(m, &a, |m, [text]| strings(m, text.split_whitespace())),
        "Split" => |m, a| {
            apply(m, &a, |m, [text, separator]| {
                strings(
                    m,
                    text.split(&*separator)
                        .filter(|piece| !separator.is_empty() || !piece.is_empty()),
                )
            })
        },
        "Join" => |m, a| {
            let items = collections::elements(m, &a.get(0));
            if items.len() > 1 && collections::is_shuffled(m, &a.get(0)) {
                return Ok(Unknown::sketched(collections::shuffled_cause(m), HOLE));
            }
            let pieces = items
                .iter()
                .flat_map(|item| [plain(m, &a.get(1)), plain(m, &item.clone().present())]);
            operators::concatenate(m, &pieces.skip(1).collect::<Vec<_>>())
        },
        "ParseInt" => {
            |m, a| apply(m, &a, |_, [text]| Ok(text.parse().map_or(Value::Null, Value::Int)))
        }
        "ParseFloat" => {
            |m, a| apply(m, &a, |_, [text]| Ok(text.parse().map_or(Value::Null, Value::Float)))
        }
        "Base64" => {
            |m, a| apply(m, &a, |_, [text]| Ok(BASE64_STANDARD.encode(text.as_bytes()).into()))
        }
        "IsClass" => |m, a| {
            let (Value::Int(code), Value::Str(class)) = (plain(m, &a.get(0)), a.get(1)) else {
                return Ok(values::unmodelled(m, "the class of an unknown character"));
            };
            // Rust counts more numerals among the letters and digits than Go does.
            let is_unclear = |c: char| {
                !c.is_ascii() && c.is_numeric() && &*class != "number" && &*class != "space"
            };
            if char::from_u32(code as u32).is_some_and(is_unclear) {
                return Ok(values::unmodelled(m, "the class of this character"));
            }
            let test = match &*class {
                "upper" => char::is_uppercase,
                "lower" => char::is_lowercase,
                "space" => char::is_whitespace,
                "number" | "digit" => char::is_numeric,
                _ => char::is_alphabetic,
            };
            Ok(char::from_u32(code as u32).is_some_and(test).into())
        },
        "Matches" => |m, a| apply(m, &a, |m, [pattern, text]| matches(m, &pattern, &text)),
        "ReplaceMatches" => |m, a| {
            apply(m, &a, |m, [pattern, text, template]| match compile(m, &pattern, &text)? {
                Ok(expression) => {
                    m.reserve_text((expression.find_iter(&text).count() + 1) * template.len())?;
                    Ok(expression.replace_all(&text, &*template).into_owned().into())
                }
                Err(unknown) => Ok(unknown),
            })
        },
        _ => return None,
    })
}

type Operation<const N: usize> = fn(&mut Machine, [Str; N]) -> Flow;

/// Applies an operation to texts. If one is unknown, so is the result.
fn apply<const N: usize>(m: &mut Machine, arguments: &Arguments, operation: Operation<N>) -> Flow {
    let given: [Value; N] = std::array::from_fn(|at| plain(m, &arguments.get(at)));
    if let Some(cause) = given.iter().find_map(Value::doubt) {
        return Ok(values::unknown(cause));
    }
    let texts = given.map(|value| value.as_str().cloned().unwrap_or_else(|| "".into()));
    m.spend(texts.iter().map(|text| text.len() / 64).sum())?;
    operation(m, texts)
}

/// As [`apply`], for an operation that leaves a user's token or address much as it was.
fn tidy<const N: usize>(m: &mut Machine, arguments: &Arguments, operation: Operation<N>) -> Flow {
    match plain(m, &arguments.get(0)) {
        Value::Unknown(text)
            if text.ty == Type::Text
                && text.truthy == Some(true)
                && &*text.cause.kind != cause::RUN_TIME_INPUT =>
        {
            Ok(Unknown { truthy: Some(true), ..Unknown::new(text.cause.clone(), Type::Text) }
                .into())
        }
        _ => apply(m, arguments, operation),
    }
}

/// Tests one end of a text, which may be known though the rest is not.
fn affix(
    m: &mut Machine,
    arguments: &Arguments,
    end: fn(&str) -> Option<&str>,
    test: fn(&str, &str) -> bool,
) -> Flow {
    Ok(match (plain(m, &arguments.get(0)), plain(m, &arguments.get(1))) {
        (Value::Str(text), Value::Str(part)) => test(&text, &part).into(),
        (Value::Unknown(text), Value::Str(part)) => {
            match end(text.sketch()).filter(|end| end.len() >= part.len()) {
                Some(end) => test(end, &part).into(),
                None if operators::is_user_text(&text) && part.starts_with('-') => false.into(),
                None => text.derive(Type::Bool),
            }
        }
        (text, part) => text.doubt().or(part.doubt()).map_or(false.into(), values::unknown),
    })
}

fn position(at: Option<usize>) -> Value {
    Value::Int(at.map_or(-1, |at| at as i64))
}

/// Go maps one rune to one rune.
fn recase<I: ExactSizeIterator<Item = char>>(text: &str, change: fn(char) -> I) -> Value {
    let single = |rune| {
        Some(change(rune))
            .filter(|changed| changed.len() == 1)
            .and_then(|mut changed| changed.next())
    };
    text.chars().map(|rune| single(rune).unwrap_or(rune)).collect::<String>().into()
}

fn strings<'a>(m: &mut Machine, pieces: impl Iterator<Item = &'a str> + Clone) -> Flow {
    m.reserve_items(pieces.clone().count())?;
    Ok(values::list(m, STRINGS, pieces.map(Value::from).collect()))
}

/// The engine folds case for ASCII only, and has no Unicode classes.
fn compile(m: &mut Machine, pattern: &str, text: &str) -> Flow<Result<Regex, Value>> {
    m.spend(20 + pattern.len() * (1 + text.len() / 64))?;
    let expression =
        Regex::new(pattern).ok().filter(|_| text.is_ascii() || !pattern.contains("(?i"));
    Ok(expression.ok_or_else(|| values::unmodelled(m, "this regular expression")))
}

/// For each match, the start and end of each group.
fn matches(m: &mut Machine, pattern: &str, text: &str) -> Flow {
    let expression = match compile(m, pattern, text)? {
        Ok(expression) => expression,
        Err(unknown) => return Ok(unknown),
    };
    let mut found = Vec::new();
    for groups in expression.captures_iter(text) {
        m.reserve_items(groups.len())?;
        let bounds = groups.iter().flat_map(|group| {
            [position(group.map(|g| g.start())), position(group.map(|g| g.end()))]
        });
        found.push(values::list(m, ANY_LIST, bounds.collect()));
    }
    Ok(values::list(m, ANY_LIST, found))
}
