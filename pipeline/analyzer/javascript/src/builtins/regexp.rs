//! `RegExp`, and the string methods that take a pattern.

use std::rc::Rc;

use super::{class, constants, known, methods, number_or, string};
use crate::Machine;
use crate::engine::{
    Arguments, Flags, Flow, Match, Regex, Str, Type, Unknown, Value, cause, limits,
};
use crate::runtime::convert::Known;
use crate::runtime::{JavaScript, call, convert, iterate, object};

pub fn install(m: &mut Machine) {
    let prototype = m.runtime.prototypes.regexp;
    class(m, "RegExp", prototype, construct, &[]);
    constants(m, prototype, [("lastIndex", Value::Float(0.0))]);
    methods(
        m,
        prototype,
        &[
            ("exec", |m, a| execute(m, &a.this, &a.get(0))),
            ("test", |m, a| {
                execute(m, &a.this, &a.get(0))
                    .and_then(|found| m.negate(found))
                    .and_then(|no| m.negate(no))
            }),
        ],
    );
    methods(
        m,
        m.runtime.prototypes.string,
        &[
            ("match", |m, a| find_all(m, &a, false)),
            ("matchAll", |m, a| find_all(m, &a, true)),
            ("replace", |m, a| replace(m, &a, false)),
            ("replaceAll", |m, a| replace(m, &a, true)),
            ("split", split),
        ],
    );
}

pub fn new(m: &mut Machine, source: Value, flags: Value) -> Flow {
    let id = m.allocate_record(Some(m.runtime.prototypes.regexp), 2);
    constants(m, id, [("source", source), ("flags", flags)]);
    Ok(id.into())
}

fn parts(m: &Machine, value: &Value) -> Option<(Value, Value)> {
    let object = &m.heap
        [value.as_object().filter(|id| m.heap[*id].parent == Some(m.runtime.prototypes.regexp))?];
    Some((object.properties.named("source")?.clone(), object.properties.named("flags")?.clone()))
}

fn construct(m: &mut Machine, a: Arguments) -> Flow {
    let (source, flags) = parts(m, &a.get(0)).unwrap_or((a.get(0), "".into()));
    let source = if matches!(source, Value::Undefined) { "".into() } else { source };
    let source = match convert::concatenate(m, &[source])? {
        Value::Str(text) => escape_source(&text).into(),
        unknown => unknown,
    };
    let flags = match a.get(1) {
        Value::Undefined | Value::Null => flags,
        Value::Str(given) => {
            "dgimsuvy".chars().filter(|flag| given.contains(*flag)).collect::<String>().into()
        }
        other => other,
    };
    new(m, source, flags)
}

/// `source` is spelled so that it could stand between slashes.
fn escape_source(pattern: &str) -> String {
    let mut source = String::with_capacity(pattern.len());
    let mut is_escaped = false;
    let mut in_class = false;
    for c in pattern.chars() {
        match c {
            '\n' | '\r' => source.extend(
                [(!is_escaped).then_some('\\'), Some(if c == '\n' { 'n' } else { 'r' })]
                    .into_iter()
                    .flatten(),
            ),
            '/' if !is_escaped && !in_class => source.push_str("\\/"),
            c => source.push(c),
        }
        in_class = if is_escaped { in_class } else { c == '[' || (in_class && c != ']') };
        is_escaped = c == '\\' && !is_escaped;
    }
    if source.is_empty() { "(?:)".to_owned() } else { source }
}

enum Pattern {
    Text(Str),
    Regex(Rc<Regex>, Str),
}

impl Pattern {
    fn of(m: &mut Machine, value: &Value, subject: &str) -> Known<Pattern> {
        let Some((source, flags)) = parts(m, value) else {
            return Ok(convert::to_text(m, value)?.map(Pattern::Text));
        };
        let (source, flags) = match (convert::to_text(m, &source)?, convert::to_text(m, &flags)?) {
            (Ok(source), Ok(flags)) => (source, flags),
            (Err(unknown), _) | (_, Err(unknown)) => return Ok(Err(unknown)),
        };
        Ok(
            match m
                .runtime
                .program
                .patterns
                .compile(&source, &flags)
                .filter(|regex| regex.can_search(subject))
            {
                Some(regex) => Ok(Pattern::Regex(regex, flags)),
                None => Err(Unknown::new(
                    m.cause(
                        cause::UNMODELLED_FEATURE,
                        "a pattern is invalid or may backtrack for too long",
                    ),
                    Type::Any,
                )
                .into()),
            },
        )
    }

    fn has_flag(&self, flag: char) -> bool {
        matches!(self, Pattern::Regex(_, flags) if flags.contains(flag))
    }

    fn find(&self, m: &mut Machine, text: &str, start: usize) -> Flow<Option<Match>> {
        match self {
            Pattern::Regex(regex, _) => m.find_match(regex, text, start),
            Pattern::Text(part) => {
                Ok(text.get(start..).and_then(|rest| rest.find(part.as_str())).map(|at| Match {
                    groups: vec![Some(start + at..start + at + part.len())],
                    names: Vec::new(),
                }))
            }
        }
    }

    /// The first match or, with `all`, every one.
    fn matches(&self, m: &mut Machine, text: &str, all: bool) -> Flow<Vec<Match>> {
        let mut found = Vec::new();
        let mut start = 0;
        while let Some(next) = self.find(m, text, start)? {
            let range = span(&next);
            start = range.end
                + if range.is_empty() {
                    text[range.end..].chars().next().map_or(1, char::len_utf8)
                } else {
                    0
                };
            found.push(next);
            m.reserve_items(if found.len() > limits::LIST_ITEMS { found.len() } else { 1 })?;
            if !all {
                break;
            }
        }
        Ok(found)
    }
}

fn span(found: &Match) -> std::ops::Range<usize> {
    found.groups[0].clone().unwrap_or_default()
}

fn groups<'t>(text: &'t str, found: &'t Match) -> impl Iterator<Item = Option<&'t str>> {
    found.groups.iter().map(|range| range.clone().map(|range| &text[range]))
}

fn named_groups(m: &mut Machine, text: &str, found: &Match) -> Value {
    let value = |range: &Option<_>| {
        range.clone().map_or(Value::Undefined, |range: std::ops::Range<usize>| text[range].into())
    };
    let fields: Vec<_> =
        found.names.iter().map(|(name, range)| (name.as_str().into(), value(range))).collect();
    if fields.is_empty() {
        Value::Undefined
    } else {
        <JavaScript as crate::engine::Language>::new_record(m, fields)
    }
}

fn match_array(m: &mut Machine, text: &Str, found: &Match) -> Flow {
    let array = string::texts(m, groups(text, found))?;
    let names = named_groups(m, text, found);
    let index = Value::Float(string::unit_offset(text, span(found).start) as f64);
    if let Value::Object(id) = array {
        constants(m, id, [("index", index), ("input", text.clone().into()), ("groups", names)]);
    }
    Ok(array)
}

fn execute(m: &mut Machine, regexp: &Value, subject: &Value) -> Flow {
    let text = known!(string::subject(m, subject), Any);
    let pattern = known!(Pattern::of(m, regexp, &text), Any);
    let is_sticky = pattern.has_flag('y');
    let last_index = Str::from("lastIndex");
    let resumes = is_sticky || pattern.has_flag('g');
    let position = if resumes { object::get(m, regexp, &last_index)? } else { Value::Undefined };
    let position = known!(number_or(m, position, 0.0), Any) as usize;
    let start = string::byte_offset(&text, position);
    let is_past_end = position > 0 && start == text.len() && position > string::length(&text);
    let found = pattern
        .find(m, &text, start)?
        .filter(|found| !is_past_end && (!is_sticky || span(found).start == start));
    if let (true, Value::Object(id)) = (resumes, regexp) {
        let end = found.as_ref().map_or(0, |found| string::unit_offset(&text, span(found).end));
        object::define(m, *id, &last_index, Value::Float(end as f64), Flags::HIDDEN);
    }
    found.map_or(Ok(Value::Null), |found| match_array(m, &text, &found))
}

fn find_all(m: &mut Machine, a: &Arguments, in_full: bool) -> Flow {
    let regexp =
        if parts(m, &a.get(0)).is_some() { a.get(0) } else { new(m, a.get(0), "".into())? };
    let text = known!(string::subject(m, &a.this), Any);
    let pattern = known!(Pattern::of(m, &regexp, &text), Any);
    if !in_full && !pattern.has_flag('g') {
        return execute(m, &regexp, &a.this);
    }
    let found = pattern.matches(m, &text, true)?;
    if in_full {
        let arrays = found.iter().map(|found| match_array(m, &text, found)).collect::<Flow<_>>()?;
        return Ok(iterate::new_iterator(m, arrays).into());
    }
    if found.is_empty() {
        Ok(Value::Null)
    } else {
        string::texts(m, found.iter().map(|found| Some(&text[span(found)])))
    }
}

fn replace(m: &mut Machine, a: &Arguments, all: bool) -> Flow {
    let text = known!(string::subject(m, &a.this), Text);
    let pattern = known!(Pattern::of(m, &a.get(0), &text), Text);
    let replacement = a.get(1);
    let mut pieces = Vec::new();
    let mut end = 0;
    for found in pattern.matches(m, &text, all || pattern.has_flag('g'))? {
        pieces.push(text[end..span(&found).start].into());
        end = span(&found).end;
        pieces.push(match &replacement {
            Value::Str(template) if template.contains('$') => {
                expand(template, &text, &found).into()
            }
            function if call::is_callable(m, function) => {
                let captured =
                    groups(&text, &found).map(|group| group.map_or(Value::Undefined, Value::from));
                let position = Value::Float(string::unit_offset(&text, span(&found).start) as f64);
                let names =
                    Some(named_groups(m, &text, &found)).filter(|names| !names.is_nullish());
                let context = [position, text.clone().into()].into_iter().chain(names);
                call::call(m, function, Arguments::new(Value::Undefined, captured.chain(context)))?
            }
            other => other.clone(),
        });
    }
    pieces.push(text[end..].into());
    convert::concatenate(m, &pieces)
}

/// Fills in `$1`, `$<name>`, `$&` and the like.
fn expand(template: &str, text: &str, found: &Match) -> String {
    let mut result = String::new();
    let mut rest = template;
    let group =
        |range: &Option<std::ops::Range<usize>>| range.clone().map_or("", |range| &text[range]);
    while let Some((before, after)) = rest.split_once('$') {
        let numbered = |digits: usize| {
            let number: usize = after
                .get(..digits)
                .filter(|d| d.bytes().all(|b| b.is_ascii_digit()))?
                .parse()
                .ok()?;
            Some((group(found.groups.get(number).filter(|_| number > 0)?), digits))
        };
        let named = || {
            let name = after.strip_prefix('<')?.split_once('>')?.0;
            found
                .names
                .iter()
                .find(|(known, _)| known == name)
                .map(|(_, range)| (group(range), name.len() + 2))
        };
        let (inserted, used) = match after.as_bytes().first() {
            Some(b'$') => ("$", 1),
            Some(b'&') => (&text[span(found)], 1),
            Some(b'`') => (&text[..span(found).start], 1),
            Some(b'\'') => (&text[span(found).end..], 1),
            _ => numbered(2).or_else(|| numbered(1)).or_else(named).unwrap_or(("$", 0)),
        };
        result.extend([before, inserted]);
        rest = if result.len() > limits::TEXT_BYTES { "" } else { &after[used..] };
    }
    result + rest
}

fn split(m: &mut Machine, a: Arguments) -> Flow {
    let text = known!(string::subject(m, &a.this), Defined);
    let most = known!(number_or(m, a.get(1), f64::MAX), Defined);
    let found = match a.get(0) {
        Value::Undefined => Vec::new(),
        separator => known!(Pattern::of(m, &separator, &text), Defined).matches(m, &text, true)?,
    };
    let mut pieces = Vec::new();
    let mut end = 0;
    for found in found.iter().filter(|found| span(found).start < text.len()) {
        if span(found).end > end {
            pieces.push(Some(&text[end..span(found).start]));
            pieces.extend(groups(&text, found).skip(1));
            end = span(found).end;
        }
    }
    if !text.is_empty() || found.is_empty() {
        pieces.push(Some(&text[end..]));
    }
    string::texts(m, pieces.into_iter().take(most as usize))
}
