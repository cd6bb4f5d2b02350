//! The methods of `str` and `bytes` that are used most. The rest are in the `builtins` model.

use super::format::{self, TextBuilder};
use super::{lists, numbers};
use crate::M;
use crate::engine::{Arguments, Flow, HOLE, Str, Type, Unknown, Value};
use crate::runtime::objects::*;
use crate::runtime::{Table, calls, errors, unchecked, unknowns, unmodelled};

/// Runs a method if its receiver and arguments are known; if not, the result is some value of this
/// type.
fn on_text(
    m: &mut M,
    mut arguments: Arguments,
    ty: Type,
    run: fn(&mut M, &Str, &Arguments) -> Flow,
) -> Flow {
    arguments.this = unboxed(m, arguments.this);
    for argument in &mut arguments.positional {
        *argument = unboxed(m, std::mem::take(argument));
    }
    match (arguments.doubt(), &arguments.this) {
        (Some(cause), _) => Ok(unknowns::of(cause, ty)),
        (None, Value::Str(text)) => {
            m.reserve_text(text.len()).and_then(|()| run(m, text, &arguments))
        }
        (None, _) => Err(errors::fail(m, "TypeError", "the method needs a string")),
    }
}

fn changed(m: &mut M, arguments: Arguments, run: fn(&mut M, &Str, &Arguments) -> Flow) -> Flow {
    on_text(m, arguments, Type::Text, run)
}

fn tested(m: &mut M, arguments: Arguments, run: fn(&mut M, &Str, &Arguments) -> Flow) -> Flow {
    on_text(m, arguments, Type::Bool, run)
}

fn text_at(m: &mut M, arguments: &Arguments, position: usize) -> Flow<Str> {
    arguments
        .get(position)
        .as_str()
        .cloned()
        .ok_or_else(|| errors::fail(m, "TypeError", "the argument must be a string"))
}

fn is_space(letter: char) -> bool {
    letter.is_whitespace() || ('\x1c'..='\x1f').contains(&letter)
}

fn strippable(arguments: &Arguments) -> impl Fn(char) -> bool + use<> {
    let letters = arguments.get(0).as_str().cloned();
    move |letter| {
        letters.as_ref().map_or_else(|| is_space(letter), |letters| letters.contains(letter))
    }
}

fn all(text: &str, test: fn(char) -> bool) -> Flow {
    Ok((!text.is_empty() && text.chars().all(test)).into())
}

fn list_of<'t>(m: &mut M, pieces: impl IntoIterator<Item = &'t str>) -> Flow {
    let pieces: Vec<&str> =
        pieces.into_iter().take(crate::engine::limits::LIST_ITEMS + 1).collect();
    m.reserve_items(pieces.len())?;
    Ok(new_sequence(m, LIST, pieces.into_iter().map(Value::from).collect()))
}

/// The byte offset of a character position, which is held to the text's length.
pub fn byte_offset(text: &Str, position: usize) -> usize {
    if text.is_ascii() {
        position.min(text.len())
    } else {
        text.char_indices().nth(position).map_or(text.len(), |(at, _)| at)
    }
}

pub fn position(text: &Str, offset: usize) -> Value {
    Value::Int(if text.is_ascii() { offset } else { text[..offset].chars().count() } as i64)
}

/// The part that the optional `start` and `end` arguments select, and its byte offset. None if it
/// starts past its end.
fn window<'t>(text: &'t Str, arguments: &Arguments) -> Option<(&'t str, usize)> {
    let length = || text.chars().count() as i64;
    let index = |at: usize| {
        numbers::integer(&arguments.get(at))
            .map(|it| if it < 0 { (it + length()).max(0) } else { it })
    };
    let start = index(1)
        .map_or(Some(0), |start| (start <= length()).then(|| byte_offset(text, start as usize)))?;
    let end = index(2).map_or(text.len(), |end| byte_offset(text, end as usize));
    Some((text.get(start..end)?, start))
}

fn has_affix(m: &mut M, text: &Str, arguments: &Arguments, test: fn(&str, &str) -> bool) -> Flow {
    let affixes = sequence(m, &arguments.get(0)).cloned().unwrap_or_else(|| vec![arguments.get(0)]);
    m.spend(affixes.len())?;
    if is_instance(m, &arguments.get(0), LIST)
        || affixes.iter().any(|it| it.doubt().is_none() && !is_instance(m, it, STR))
    {
        if sequence(m, &arguments.get(0)).is_none() {
            return Err(errors::fail(m, "TypeError", "the argument must be a string or a tuple"));
        }
        return Ok(unchecked(m, "this test of a text's ends"));
    }
    let Some((part, _)) = window(text, arguments) else { return Ok(false.into()) };
    let is_found = affixes
        .iter()
        .any(|affix| unboxed(m, affix.clone()).as_str().is_some_and(|affix| test(part, affix)));
    let doubt = affixes.iter().find_map(Value::doubt).filter(|_| !is_found);
    Ok(doubt.map_or(is_found.into(), |cause| unknowns::of(cause, Type::Bool)))
}

fn find(
    m: &mut M,
    text: &Str,
    arguments: &Arguments,
    search: fn(&str, &str) -> Option<usize>,
) -> Flow {
    let wanted = text_at(m, arguments, 0)?;
    let found =
        window(text, arguments).and_then(|(part, start)| Some(start + search(part, &wanted)?));
    Ok(found.map_or(Value::Int(-1), |at| position(text, at)))
}

fn is_digit(m: &mut M, text: &Str, _: &Arguments) -> Flow {
    if !text.is_ascii() && text.chars().all(char::is_numeric) {
        return Ok(unmodelled(m, "a digit beyond ASCII"));
    }
    all(text, |letter| letter.is_ascii_digit())
}

fn split(m: &mut M, text: &Str, arguments: &Arguments, from_end: bool) -> Flow {
    let most = numbers::integer(&calls::option(arguments, 1, "maxsplit"))
        .and_then(|most| usize::try_from(most).ok());
    let pieces = most.unwrap_or(usize::MAX).min(crate::engine::limits::LIST_ITEMS) + 1;
    let mut found: Vec<&str> = Vec::new();
    match calls::option(arguments, 0, "sep").as_str() {
        Some(separator) if separator.is_empty() => {
            return Err(errors::fail(m, "ValueError", "empty separator"));
        }
        Some(separator) if from_end => found.extend(text.rsplitn(pieces, separator.as_str())),
        Some(separator) => found.extend(text.splitn(pieces, separator.as_str())),
        None => {
            let mut rest = text.as_str();
            loop {
                rest = if from_end {
                    rest.trim_end_matches(is_space)
                } else {
                    rest.trim_start_matches(is_space)
                };
                let cut = if from_end {
                    rest.rsplit_once(is_space).map(|(a, b)| (b, a))
                } else {
                    rest.split_once(is_space)
                };
                let Some((word, after)) = cut.filter(|_| found.len() + 1 < pieces) else { break };
                found.push(word);
                rest = after;
            }
            found.extend(Some(rest).filter(|rest| !rest.is_empty()));
        }
    }
    if from_end {
        found.reverse();
    }
    list_of(m, found)
}

fn lines(m: &mut M, text: &Str, arguments: &Arguments) -> Flow {
    let keeps_ends = m.decide(&calls::option(arguments, 0, "keepends"))?.unwrap_or(false);
    let is_break = |letter| matches!(letter, '\n'..='\r' | '\x1c'..='\x1e' | '\u{85}' | '\u{2028}' | '\u{2029}');
    let mut rest = text.as_str();
    let lines = std::iter::from_fn(|| {
        let (at, ending) = rest.match_indices(is_break).next().unwrap_or((rest.len(), ""));
        let end = at + if rest[at..].starts_with("\r\n") { 2 } else { ending.len() };
        let line = (!rest.is_empty()).then(|| &rest[..if keeps_ends { end } else { at }]);
        rest = &rest[end..];
        line
    });
    list_of(m, lines)
}

fn partition(m: &mut M, text: &Str, arguments: &Arguments, from_end: bool) -> Flow {
    let separator = text_at(m, arguments, 0)?;
    if separator.is_empty() {
        return Err(errors::fail(m, "ValueError", "empty separator"));
    }
    let parts =
        match if from_end { text.rsplit_once(&*separator) } else { text.split_once(&*separator) } {
            Some((before, after)) => [before, &separator, after],
            None if from_end => ["", "", text],
            None => [text, "", ""],
        };
    Ok(new_sequence(m, TUPLE, parts.map(Value::from).into()))
}

fn join(m: &mut M, arguments: Arguments) -> Flow {
    let separator = unboxed(m, arguments.this.clone());
    let items = m.items(&arguments.get(0))?;
    if let Some(cause) = lists::order_doubt(m, &arguments.get(0)) {
        return Ok(unknowns::of(&cause, Type::Text));
    }
    let mut text = TextBuilder::default();
    let mut is_first = true;
    for item in items {
        let item = unboxed(m, item);
        if item.as_str().is_none() && item.doubt().is_none() {
            return Err(errors::fail(m, "TypeError", "sequence item: expected str instance"));
        }
        // The hole of an item that may be absent takes in its separator.
        if !matches!(item, Value::Maybe(_)) && !std::mem::take(&mut is_first) {
            text.push(m, &separator)?;
        }
        text.push(m, &item)?;
    }
    Ok(text.finish())
}

fn replace(m: &mut M, mut arguments: Arguments) -> Flow {
    if let (Value::Str(text), Value::Str(old), Value::Unknown(new)) =
        (&arguments.this, arguments.get(0), arguments.get(1))
    {
        if !text.contains(&*old) {
            return Ok(arguments.this);
        }
        arguments.positional[1] = HOLE.into();
        return replace(m, arguments)
            .map(|result| Unknown::sketched(new.cause.clone(), format::sketch(&result)));
    }
    changed(m, arguments, |m, text, a| {
        let old = text_at(m, a, 0)?;
        let new = text_at(m, a, 1)?;
        let most = numbers::integer(&calls::option(a, 2, "count"))
            .and_then(|most| usize::try_from(most).ok());
        let times = text.matches(&*old).count().min(most.unwrap_or(usize::MAX));
        m.reserve_text(text.len() + times.saturating_mul(new.len()))?;
        Ok(if times == 0 { text.clone().into() } else { text.replacen(&*old, &new, times).into() })
    })
}

fn title(text: &str) -> String {
    let mut is_inside_word = false;
    let mut titled = String::new();
    for letter in text.chars() {
        if is_inside_word {
            titled.extend(letter.to_lowercase())
        } else {
            titled.extend(letter.to_uppercase())
        }
        is_inside_word = letter.is_lowercase() || letter.is_uppercase();
    }
    titled
}

fn expand_tabs(m: &mut M, text: &Str, arguments: &Arguments) -> Flow {
    if !text.contains('\t') {
        return Ok(text.clone().into());
    }
    let width =
        numbers::integer(&calls::option(arguments, 0, "tabsize")).unwrap_or(8).max(0) as usize;
    m.reserve_text(text.matches('\t').count().saturating_mul(width).saturating_add(text.len()))?;
    let mut expanded = String::new();
    let mut column = 0;
    for letter in text.chars() {
        let (letter, times) =
            if letter == '\t' { (' ', width - column % width.max(1)) } else { (letter, 1) };
        expanded.extend(std::iter::repeat_n(letter, times));
        column = if matches!(letter, '\n' | '\r') { 0 } else { column + times };
    }
    Ok(expanded.into())
}

/// Whether an encoding's name means one byte for each character; None if it is not modelled.
fn is_single_byte(arguments: &Arguments) -> Option<bool> {
    let name = calls::option(arguments, 0, "encoding");
    match name
        .as_str()
        .map_or("utf8".to_owned(), |name| name.to_lowercase().replace(['-', '_'], ""))
        .as_str()
    {
        "utf8" | "utf8sig" => Some(false),
        "latin1" | "iso88591" => Some(true),
        _ => None,
    }
}

/// Whether the encoding is `utf-8-sig`, which starts with a byte order mark.
fn is_marked(arguments: &Arguments) -> bool {
    format::sketch(&calls::option(arguments, 0, "encoding")).to_lowercase().ends_with("sig")
}

fn encode(m: &mut M, text: &Str, arguments: &Arguments) -> Flow {
    Ok(match is_single_byte(arguments) {
        _ if is_marked(arguments) => unmodelled(m, "this encoding"),
        _ if text.is_ascii() && !format::sketch(&arguments.get(0)).contains(['6', '3']) => {
            new_bytes(m, text.clone())
        }
        Some(false) => new_bytes(m, text.bytes().map(char::from).collect::<String>().into()),
        Some(true) if text.chars().all(|it| it <= '\u{ff}') => new_bytes(m, text.clone()),
        _ => unchecked(m, "this encoding"),
    })
}

fn decode(m: &mut M, arguments: Arguments) -> Flow {
    let Some(Special::Bytes(bytes)) = special(m, &arguments.this).cloned() else {
        return Ok(unmodelled(m, "this decoding"));
    };
    m.reserve_text(bytes.len())?;
    let decoded = match is_single_byte(&arguments) {
        _ if bytes.is_ascii() && !format::sketch(&arguments.get(0)).contains(['6', '3']) => {
            return Ok(bytes.into());
        }
        Some(true) => return Ok(bytes.into()),
        Some(false) => String::from_utf8(bytes.chars().map(|byte| byte as u8).collect()).ok(),
        None => None,
    };
    let Some(text) = decoded else { return Ok(unchecked(m, "this decoding")) };
    Ok(text.strip_prefix('\u{feff}').filter(|_| is_marked(&arguments)).unwrap_or(&text).into())
}

pub const BYTES_METHODS: Table = &[("decode", decode)];

pub const METHODS: Table = &[
    ("__new__", |m, a| {
        let text = match a.positional.len() {
            1 => "".into(),
            _ if class_of(m, &a.get(1)) == BYTES
                && (a.positional.len() > 2 || !a.named.is_empty()) =>
            {
                decode(
                    m,
                    Arguments { named: a.named.clone(), ..Arguments::new(a.get(1), [a.get(2)]) },
                )?
            }
            _ => format::text(m, a.get(1))?,
        };
        Ok(numbers::boxed(m, &a.get(0), text))
    }),
    ("__str__", |m, a| Ok(unboxed(m, a.this))),
    ("join", join),
    ("replace", replace),
    ("lower", |m, a| changed(m, a, |_, text, _| Ok(text.to_lowercase().into()))),
    ("casefold", |m, a| {
        changed(m, a, |_, text, _| Ok(text.to_lowercase().replace('ß', "ss").into()))
    }),
    ("upper", |m, a| changed(m, a, |_, text, _| Ok(text.to_uppercase().into()))),
    ("title", |m, a| changed(m, a, |_, text, _| Ok(title(text).into()))),
    ("strip", |m, a| changed(m, a, |_, text, a| Ok(text.trim_matches(strippable(a)).into()))),
    ("lstrip", |m, a| {
        changed(m, a, |_, text, a| Ok(text.trim_start_matches(strippable(a)).into()))
    }),
    ("rstrip", |m, a| changed(m, a, |_, text, a| Ok(text.trim_end_matches(strippable(a)).into()))),
    ("removeprefix", |m, a| {
        changed(m, a, |m, text, a| {
            Ok(text.strip_prefix(&*text_at(m, a, 0)?).unwrap_or(text).into())
        })
    }),
    ("removesuffix", |m, a| {
        changed(m, a, |m, text, a| {
            Ok(text.strip_suffix(&*text_at(m, a, 0)?).unwrap_or(text).into())
        })
    }),
    ("expandtabs", |m, a| changed(m, a, expand_tabs)),
    ("startswith", |m, a| {
        tested(m, a, |m, text, a| has_affix(m, text, a, |text, affix| text.starts_with(affix)))
    }),
    ("endswith", |m, a| {
        tested(m, a, |m, text, a| has_affix(m, text, a, |text, affix| text.ends_with(affix)))
    }),
    ("isalpha", |m, a| tested(m, a, |_, text, _| all(text, char::is_alphabetic))),
    ("isalnum", |m, a| tested(m, a, |_, text, _| all(text, char::is_alphanumeric))),
    ("isdigit", |m, a| tested(m, a, is_digit)),
    ("isnumeric", |m, a| tested(m, a, |_, text, _| all(text, char::is_numeric))),
    ("isspace", |m, a| tested(m, a, |_, text, _| all(text, is_space))),
    ("isascii", |m, a| tested(m, a, |_, text, _| Ok(text.is_ascii().into()))),
    ("isprintable", |m, a| {
        tested(m, a, |_, text, _| Ok((!text.contains(format::is_unprintable)).into()))
    }),
    ("islower", |m, a| {
        tested(m, a, |_, it, _| {
            Ok((it.contains(char::is_lowercase) && !it.contains(char::is_uppercase)).into())
        })
    }),
    ("isupper", |m, a| {
        tested(m, a, |_, it, _| {
            Ok((it.contains(char::is_uppercase) && !it.contains(char::is_lowercase)).into())
        })
    }),
    ("find", |m, a| {
        on_text(m, a, Type::Number, |m, text, a| find(m, text, a, |text, part| text.find(part)))
    }),
    ("rfind", |m, a| {
        on_text(m, a, Type::Number, |m, text, a| find(m, text, a, |text, part| text.rfind(part)))
    }),
    ("count", |m, a| {
        on_text(m, a, Type::Number, |m, text, a| {
            let wanted = text_at(m, a, 0)?;
            Ok(Value::Int(
                window(text, a).map_or(0, |(part, _)| part.matches(&*wanted).count()) as i64
            ))
        })
    }),
    ("split", |m, a| on_text(m, a, Type::Defined, |m, text, a| split(m, text, a, false))),
    ("rsplit", |m, a| on_text(m, a, Type::Defined, |m, text, a| split(m, text, a, true))),
    ("splitlines", |m, a| on_text(m, a, Type::Defined, lines)),
    ("partition", |m, a| on_text(m, a, Type::Defined, |m, text, a| partition(m, text, a, false))),
    ("rpartition", |m, a| on_text(m, a, Type::Defined, |m, text, a| partition(m, text, a, true))),
    ("encode", |m, a| on_text(m, a, Type::Defined, encode)),
];
