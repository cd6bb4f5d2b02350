//! `RegExp`, and the string methods that take a pattern.

use std::rc::Rc;

use super::{class, getters, integer_or, known, member, methods, refuse, string};
use crate::Machine;
use crate::engine::{
    Arguments, Flags, Flow, Match, Regex, Str, Type, Unknown, Value, cause, limits,
};
use crate::runtime::convert::Known;
use crate::runtime::{
    JavaScript, SPECIAL_KEY, call, class as classes, convert, cursor, object, unknowns,
};

/// `lastIndex`, the source, the flags and the brand.
const OWN_FIELDS: usize = 4;

pub fn install(m: &mut Machine) {
    let prototype = m.runtime.prototypes.regexp;
    let constructor = class(m, "RegExp", prototype, construct, &[]);
    getters(m, constructor, &[("@species", |_, a| Ok(a.this))]);
    methods(m, prototype, &[("exec", |m, a| execute(m, &a.this, &a.get(0))), ("test", test)]);
    m.runtime.regexp_exec = object::slot(m, prototype, &super::key(m, "exec")).unwrap_or_default();
    getters(
        m,
        prototype,
        &[
            ("source", |m, a| Ok(own_parts(m, &a.this)?.map_or("(?:)".into(), |it| it.0))),
            ("flags", |m, a| match parts(m, &a.this).filter(|_| is_plain(m, &a.this)) {
                Some((_, flags)) => Ok(flags),
                None => {
                    unknowns::unmodelled_use(m, "the flags of this object", &Arguments::default())
                }
            }),
            ("hasIndices", flag::<'d'>),
            ("global", flag::<'g'>),
            ("ignoreCase", flag::<'i'>),
            ("multiline", flag::<'m'>),
            ("dotAll", flag::<'s'>),
            ("unicode", flag::<'u'>),
            ("unicodeSets", flag::<'v'>),
            ("sticky", flag::<'y'>),
        ],
    );
    methods(
        m,
        m.runtime.prototypes.string,
        &[
            ("match", |m, a| with_pattern(m, a, |m, a| find_all(m, &a, false))),
            ("matchAll", |m, a| with_pattern(m, a, |m, a| find_all(m, &a, true))),
            ("replace", |m, a| with_pattern(m, a, |m, a| replace(m, &a, false))),
            ("replaceAll", |m, a| with_pattern(m, a, |m, a| replace(m, &a, true))),
            ("search", |m, a| with_pattern(m, a, search)),
            ("split", |m, a| with_pattern(m, a, split)),
        ],
    );
}

pub fn new(m: &mut Machine, source: Value, flags: Value) -> Flow {
    let id = m.allocate_record(Some(m.runtime.prototypes.regexp), OWN_FIELDS);
    initialize(m, id, source, flags);
    Ok(id.into())
}

fn initialize(m: &mut Machine, id: crate::engine::ObjectId, source: Value, flags: Value) {
    let keys = m.runtime.keys.clone();
    object::define(
        m,
        id,
        &keys.last_index,
        Value::Float(0.0),
        Flags { fixed: true, ..Flags::HIDDEN },
    );
    object::set_slot(m, id, &keys.source, source);
    object::set_slot(m, id, &keys.flags, flags);
    object::set_slot(m, id, &keys.brand, m.runtime.program.names.intern("RegExp").into());
}

fn parts(m: &Machine, value: &Value) -> Option<(Value, Value)> {
    let id = value.as_object()?;
    let keys = &m.runtime.keys;
    Some((object::slot(m, id, &keys.source)?, object::slot(m, id, &keys.flags)?))
}

/// The receiver's parts. The prototype has none, and anything else is refused.
fn own_parts(m: &mut Machine, this: &Value) -> Flow<Option<(Value, Value)>> {
    match parts(m, this) {
        None if this.as_object() != Some(m.runtime.prototypes.regexp) => {
            refuse(m, "TypeError", "this is not a regular expression")
        }
        parts => Ok(parts),
    }
}

fn flag<const LETTER: char>(m: &mut Machine, a: Arguments) -> Flow {
    let Some((_, flags)) = own_parts(m, &a.this)? else { return Ok(Value::Undefined) };
    Ok(known!(convert::to_text(m, &flags), Bool).contains(LETTER).into())
}

/// Whether the program has left a regular expression, and how they all search, as they were built.
fn is_plain(m: &Machine, value: &Value) -> bool {
    let prototype = &m.heap[m.runtime.prototypes.regexp].properties;
    // Those under symbols have no model, so one that is known is the program's own.
    let mut hooks = prototype.iter().filter(|it| it.key.starts_with(SPECIAL_KEY));
    let is_as_built = prototype.named("exec").is_some_and(|it| it.is(&m.runtime.regexp_exec))
        && hooks.all(|it| it.value.doubt().is_some() || object::is_private(&it.key));
    value.as_object().is_some_and(|id| {
        let mut own = m.heap[id].properties.iter().filter(|it| !object::is_private(&it.key));
        let is_data = |it: &crate::engine::Property| {
            it.key == m.runtime.keys.last_index || prototype.get(&it.key).is_none()
        };
        is_as_built && m.heap[id].parent == Some(m.runtime.prototypes.regexp) && own.all(is_data)
    })
}

/// A method of texts that takes a text or a regular expression. Another object may search in a way
/// of its own.
fn with_pattern(m: &mut Machine, a: Arguments, method: crate::Native) -> Flow {
    let pattern = a.get(0);
    let is_usual =
        pattern.as_object().is_none() || parts(m, &pattern).is_some() && is_plain(m, &pattern);
    if !is_usual {
        return unknowns::unmodelled_use(m, "searching a text for this object", &a);
    }
    let result = method(m, a.clone())?;
    // The function has not been called if the text or the pattern is not known.
    if (a.this.doubt().is_some() || pattern.doubt().is_some())
        && let Value::Unknown(unknown) = &result
    {
        m.call_summarized(unknown, &crate::engine::Summary::READS, &a)?;
    }
    Ok(result)
}

fn construct(m: &mut Machine, a: Arguments) -> Flow {
    let given = parts(m, &a.get(0));
    if a.get(0).as_object().is_some() && !(given.is_some() && is_plain(m, &a.get(0))) {
        return unknowns::unmodelled_use(m, "a pattern that is this object", &a);
    }
    if given.is_some() && !classes::is_new(&a) && matches!(a.get(1), Value::Undefined) {
        return Ok(a.get(0));
    }
    let (source, flags) = given.unwrap_or((a.get(0), "".into()));
    let source = if matches!(source, Value::Undefined) { "".into() } else { source };
    let source = convert::concatenate(m, &[source])?;
    let flags = if matches!(a.get(1), Value::Undefined) {
        flags
    } else {
        convert::concatenate(m, &[a.get(1)])?
    };
    let flags = match flags {
        Value::Str(given) => {
            let sorted: String = "dgimsuvy".chars().filter(|flag| given.contains(*flag)).collect();
            if sorted.len() != given.len() || sorted.contains('u') && sorted.contains('v') {
                return refuse(m, "SyntaxError", "a pattern's flags are not valid");
            }
            sorted.into()
        }
        unknown => unknown,
    };
    // Only a handler can tell that it is not valid, so most patterns need not be compiled yet.
    let is_valid =
        |source: &Str, flags: &Str| m.runtime.program.patterns.compile(source, flags).is_some();
    if m.has_handler()
        && !source.as_str().zip(flags.as_str()).is_some_and(|(it, flags)| is_valid(it, flags))
    {
        m.may_fail(&m.cause(cause::UNMODELLED_FEATURE, "a pattern may not be valid"));
    }
    let source = source.as_str().map_or(source.clone(), |text| escape_source(text).into());
    match a.this.as_object().filter(|_| classes::is_new(&a)) {
        Some(id) => {
            initialize(m, id, source, flags);
            Ok(a.this)
        }
        None => new(m, source, flags),
    }
}

fn test(m: &mut Machine, a: Arguments) -> Flow {
    if parts(m, &a.this).is_none() || !is_plain(m, &a.this) {
        return unknowns::unmodelled_use(m, "testing with this object", &a);
    }
    let found = execute(m, &a.this, &a.get(0))?;
    convert::to_boolean(m, found)
}

fn search(m: &mut Machine, a: Arguments) -> Flow {
    let text = known!(string::subject(m, &a.this), Number);
    let regexp = as_regexp(m, a.get(0), "")?;
    let found = known!(Pattern::of(m, &regexp, &text), Number).matches(m, &text, false)?;
    let start = found.first().map(|found| string::unit_offset(&text, span(found).start));
    Ok(Value::Float(start.map_or(-1.0, |start| start as f64)))
}

fn as_regexp(m: &mut Machine, pattern: Value, flags: &str) -> Flow {
    if parts(m, &pattern).is_some() {
        return Ok(pattern);
    }
    construct(m, Arguments::new(Value::Undefined, [pattern, flags.into()]))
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
                .filter(|regex| regex.can_search(subject) && !cuts_pairs(&source, &flags, subject))
            {
                Some(regex) => Ok(Pattern::Regex(regex, flags)),
                None => Err(Unknown::new(
                    m.cause(
                        cause::UNMODELLED_FEATURE,
                        "a pattern is invalid, too slow or cuts a surrogate pair",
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
            if self.has_flag('y') && range.start != start {
                break;
            }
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

/// Without a flag for Unicode, a pattern sees the halves of a pair, which we do not.
fn cuts_pairs(source: &str, flags: &str, subject: &str) -> bool {
    let takes_one = || {
        let is_repeated = |at: usize| matches!(source.as_bytes().get(at + 1), Some(b'*' | b'+'));
        let is_escaped = |at: usize| source[..at].ends_with('\\');
        let mut ends = source.match_indices(['.', 'S', 'W', 'D', ']']);
        source.to_lowercase().contains("\\ud")
            || ends.any(|(at, end)| {
                let is_wide = match end {
                    "." => !is_escaped(at),
                    "]" => source[..at].contains("[^"),
                    _ => is_escaped(at),
                };
                is_wide && !is_repeated(at)
            })
    };
    !subject.is_ascii()
        && !flags.contains(['u', 'v'])
        && subject.chars().any(|c| c.len_utf16() > 1)
        && takes_one()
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
        let groups = <JavaScript as crate::engine::Language>::new_record(m, fields);
        groups.objects().for_each(|id| m.heap.edit(id).parent = None);
        groups
    }
}

fn match_array(m: &mut Machine, text: &Str, found: &Match) -> Flow {
    let array = string::texts(m, groups(text, found))?;
    let names = named_groups(m, text, found);
    let index = Value::Float(string::unit_offset(text, span(found).start) as f64);
    if let Value::Object(id) = array {
        for (name, value) in [("index", index), ("input", text.clone().into()), ("groups", names)] {
            member(m, id, name, value, Flags::PLAIN);
        }
    }
    Ok(array)
}

fn execute(m: &mut Machine, regexp: &Value, subject: &Value) -> Flow {
    if parts(m, regexp).is_none() {
        return refuse(m, "TypeError", "this is not a regular expression");
    }
    let subject = convert::concatenate(m, std::slice::from_ref(subject))?;
    let text = known!(string::subject(m, &subject), Any);
    let pattern = known!(Pattern::of(m, regexp, &text), Any);
    if pattern.has_flag('d') {
        return unknowns::unmodelled_use(m, "a match's indices", &Arguments::default());
    }
    let is_sticky = pattern.has_flag('y');
    let last_index = Str::from("lastIndex");
    let resumes = is_sticky || pattern.has_flag('g');
    let position = object::get(m, regexp, &last_index)?;
    let position = known!(integer_or(m, position, 0.0), Any) as usize;
    let position = if resumes { position } else { 0 };
    let start = string::byte_offset(&text, position);
    let is_past_end = position > 0 && start == text.len() && position > string::length(&text);
    let found = pattern
        .find(m, &text, start)?
        .filter(|found| !is_past_end && (!is_sticky || span(found).start == start));
    if let (true, Value::Object(id)) = (resumes, regexp) {
        let end = found.as_ref().map_or(0, |found| string::unit_offset(&text, span(found).end));
        if !object::assign(m, *id, &last_index, Value::Float(end as f64), regexp)? {
            return refuse(m, "TypeError", "`lastIndex` cannot be changed");
        }
    }
    found.map_or(Ok(Value::Null), |found| match_array(m, &text, &found))
}

fn find_all(m: &mut Machine, a: &Arguments, in_full: bool) -> Flow {
    let text = known!(string::subject(m, &a.this), Any);
    let regexp = as_regexp(m, a.get(0), if in_full { "g" } else { "" })?;
    let pattern = known!(Pattern::of(m, &regexp, &text), Any);
    if in_full && !pattern.has_flag('g') {
        return refuse(m, "TypeError", "`matchAll` needs a global pattern");
    }
    if !in_full && !pattern.has_flag('g') {
        return execute(m, &regexp, &text.into());
    }
    let found = pattern.matches(m, &text, true)?;
    if in_full {
        let arrays = found.iter().map(|found| match_array(m, &text, found)).collect::<Flow<_>>()?;
        return Ok(cursor::over(m, arrays));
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
    if all && matches!(pattern, Pattern::Regex(..)) && !pattern.has_flag('g') {
        return refuse(m, "TypeError", "`replaceAll` needs a global pattern");
    }
    let is_function = call::is_callable(m, &a.get(1)) || a.get(1).doubt().is_some();
    let replacement = if is_function { a.get(1) } else { convert::concatenate(m, &[a.get(1)])? };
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
    let most = convert::to_int32(known!(integer_or(m, a.get(1), -1.0), Defined)) as u32;
    if a.get(0).is(&"".into()) {
        let length = string::length(&text).min(most as usize);
        m.reserve_items(length * if text.is_ascii() { 1 } else { 1 + length / 256 })?;
        let units = (0..length).map(|at| string::unit_at(m, &text, at)).collect();
        return Ok(object::new_array(m, units).into());
    }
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
