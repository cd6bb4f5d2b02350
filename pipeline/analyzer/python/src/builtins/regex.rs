//! Python's regular expressions, by way of their ECMAScript spelling.

use std::iter::Peekable;
use std::str::Chars;

use super::{numbers, strings};
use crate::M;
use crate::engine::{Arguments, Flow, Str, Type, Value};
use crate::runtime::objects::{LIST, TUPLE, new_record, new_sequence, unboxed};
use crate::runtime::{unknowns, unmodelled};

const IGNORE_CASE: i64 = 2;
const MULTILINE: i64 = 8;
const DOT_ALL: i64 = 16;
const VERBOSE: i64 = 64;
const ASCII: i64 = 256;

const WORD: &str = r"\p{L}\p{N}_";
const END: &str = r"(?![^])";

pub struct Translation {
    pattern: String,
    ignores_case: bool,
    /// The name of each group, in order.
    groups: Vec<Option<String>>,
}

struct Translator<'p> {
    rest: Peekable<Chars<'p>>,
    flags: i64,
    pattern: String,
    groups: Vec<Option<String>>,
}

/// None for syntax that ECMAScript lacks. ASCII subjects can do with ASCII classes, which compile
/// far faster.
fn translate(pattern: &str, flags: i64) -> Option<Translation> {
    let mut translator = Translator {
        rest: pattern.chars().peekable(),
        flags,
        pattern: String::new(),
        groups: Vec::new(),
    };
    while let Some(letter) = translator.rest.next() {
        translator.step(letter)?;
    }
    Some(Translation {
        ignores_case: translator.has(IGNORE_CASE),
        pattern: translator.pattern,
        groups: translator.groups,
    })
}

impl Translator<'_> {
    fn has(&self, flag: i64) -> bool {
        self.flags & flag != 0
    }

    fn until(&mut self, end: char) -> String {
        self.rest.by_ref().take_while(|letter| *letter != end).collect()
    }

    fn literal(&mut self, letter: char) {
        if letter.is_ascii_punctuation() {
            self.pattern += &format!("\\x{:02x}", letter as u32)
        } else {
            self.pattern.push(letter)
        }
    }

    fn step(&mut self, letter: char) -> Option<()> {
        match letter {
            '#' if self.has(VERBOSE) => {
                self.until('\n');
            }
            _ if self.has(VERBOSE) && letter.is_whitespace() => {}
            '\\' => self.escape(false)?,
            '[' => self.class()?,
            '(' => self.group()?,
            '.' => self.pattern += if self.has(DOT_ALL) { "[^]" } else { r"[^\n]" },
            '^' => self.pattern += if self.has(MULTILINE) { r"(?<![^\n])" } else { "^" },
            '$' => self.pattern += if self.has(MULTILINE) { r"(?![^\n])" } else { r"(?=\n?$)" },
            '{' => {
                let bounds: String =
                    self.rest.clone().take_while(|it| it.is_ascii_digit() || *it == ',').collect();
                if bounds.is_empty() || self.rest.clone().nth(bounds.len()) != Some('}') {
                    self.literal(letter);
                } else {
                    self.until('}');
                    self.pattern +=
                        &format!("{{{}{bounds}}}", if bounds.starts_with(',') { "0" } else { "" });
                }
            }
            '}' | ']' => self.literal(letter),
            _ => self.pattern.push(letter),
        }
        Some(())
    }

    fn group(&mut self) -> Option<()> {
        if self.rest.next_if_eq(&'?').is_none() {
            self.groups.push(None);
            self.pattern.push('(');
            return Some(());
        }
        match self.rest.next()? {
            'P' if self.rest.next_if_eq(&'<').is_some() => {
                let name = self.until('>');
                self.groups.push(Some(name));
                self.pattern.push('(');
            }
            'P' => {
                let name = self.until(')');
                let at = self
                    .groups
                    .iter()
                    .position(|group| group.as_deref() == name.strip_prefix('='))?;
                self.pattern += &format!(r"(?:\{})", at + 1);
            }
            '#' => {
                self.until(')');
            }
            kind @ (':' | '=' | '!' | '<') => self.pattern.extend(['(', '?', kind]),
            first => {
                for flag in std::iter::once(first).chain(self.until(')').chars()) {
                    let flags = [
                        ('i', IGNORE_CASE),
                        ('m', MULTILINE),
                        ('s', DOT_ALL),
                        ('x', VERBOSE),
                        ('a', ASCII),
                        ('u', 0),
                    ];
                    self.flags |= flags.iter().find(|(letter, _)| *letter == flag)?.1;
                }
            }
        }
        Some(())
    }

    fn class(&mut self) -> Option<()> {
        self.pattern.push('[');
        self.pattern.extend(self.rest.next_if_eq(&'^'));
        let mut is_first = true;
        let mut follows_letter = false;
        loop {
            let letter = self.rest.next()?;
            let is_set =
                letter == '\\' && self.rest.peek().is_some_and(|kind| "wWdDsS".contains(*kind));
            match letter {
                ']' if !is_first => break,
                '\\' => self.escape(true)?,
                '-' if follows_letter && self.rest.peek() != Some(&']') => self.pattern.push('-'),
                _ => self.literal(letter),
            }
            is_first = false;
            follows_letter = !is_set;
        }
        self.pattern.push(']');
        Some(())
    }

    fn escape(&mut self, in_class: bool) -> Option<()> {
        let letter = self.rest.next()?;
        let is_wide = !self.has(ASCII);
        match letter {
            'A' => self.pattern.push('^'),
            'Z' | 'z' => self.pattern += END,
            'w' if is_wide && in_class => self.pattern += WORD,
            'w' if is_wide => self.pattern += &format!("[{WORD}]"),
            'W' if is_wide && in_class => return None,
            'W' if is_wide => self.pattern += &format!("[^{WORD}]"),
            'b' if is_wide && !in_class => {
                self.pattern += &format!("(?:(?<=[{WORD}])(?![{WORD}])|(?<![{WORD}])(?=[{WORD}]))")
            }
            'd' if is_wide => self.pattern += r"\p{Nd}",
            'U' => {
                self.pattern +=
                    &format!(r"\u{{{}}}", self.rest.by_ref().take(8).collect::<String>())
            }
            'a' => self.pattern += r"\x07",
            _ if letter.is_ascii_alphanumeric() => self.pattern.extend(['\\', letter]),
            _ => self.literal(letter),
        }
        Some(())
    }
}

/// `regex_groups(pattern, flags)`: the number of groups, and the positions of those that have
/// names.
pub fn groups(m: &mut M, arguments: Arguments) -> Flow {
    let flags = numbers::integer(&unboxed(m, arguments.get(1))).unwrap_or(0);
    let Some(translation) = arguments.get(0).as_str().and_then(|pattern| translate(pattern, flags))
    else {
        return Ok(unmodelled(m, "this regular expression"));
    };
    let count = Value::Int(translation.groups.len() as i64);
    let names = translation
        .groups
        .into_iter()
        .zip(1..)
        .filter_map(|(name, at)| Some((name?.into(), Value::Int(at))));
    let names = new_record(m, names);
    Ok(new_sequence(m, TUPLE, vec![count, names]))
}

/// `regex_matches(pattern, flags, text, start, mode, most)`: a list of matches, each a list that
/// holds the start, end and text of every group. The mode is "search", "match" or "fullmatch".
pub fn matches(m: &mut M, arguments: Arguments) -> Flow {
    let [pattern, flags, text, start, mode, most] =
        [0, 1, 2, 3, 4, 5].map(|at| unboxed(m, arguments.get(at)));
    if let Some(cause) = arguments.doubt() {
        return Ok(unknowns::of(cause, Type::Defined));
    }
    let [flags, start, most] =
        [flags, start, most].map(|number| numbers::integer(&number).unwrap_or(0));
    let (Value::Str(pattern), Value::Str(text), Value::Str(mode)) = (pattern, text, mode) else {
        return Ok(unmodelled(m, "a regular expression over bytes"));
    };
    m.spend(pattern.len())?;
    let regex = translate(&pattern, if text.is_ascii() { flags | ASCII } else { flags }).and_then(
        |translation| {
            let anchor = if mode.as_str() != "search" && start == 0 { "^" } else { "" };
            let pattern = format!(
                "{anchor}(?:{}){}",
                translation.pattern,
                if mode.as_str() == "fullmatch" { END } else { "" }
            );
            m.runtime.project.patterns.compile(
                &Str::from(pattern),
                &if translation.ignores_case { "ui" } else { "u" }.into(),
            )
        },
    );
    let Some(regex) = regex.filter(|regex| regex.can_search(&text)) else {
        return Ok(unmodelled(m, "this regular expression"));
    };
    let mut offset = strings::byte_offset(&text, start.max(0) as usize);
    let mut found = Vec::new();
    while (most <= 0 || (found.len() as i64) < most)
        && let Some(next) = m.find_match(&regex, &text, offset)?
        && let Some(Some(whole)) = next.groups.first().cloned()
        && (mode.as_str() == "search" || whole.start == offset)
    {
        m.spend(if text.is_ascii() { 1 } else { whole.end / 32 })?;
        let parts = next.groups.into_iter().flat_map(|group| match group {
            Some(range) => [
                strings::position(&text, range.start),
                strings::position(&text, range.end),
                text[range].into(),
            ],
            None => [Value::Int(-1), Value::Int(-1), Value::Null],
        });
        found.push(new_sequence(m, LIST, parts.collect()));
        offset = whole.end
            + if whole.is_empty() {
                text[whole.end..].chars().next().map_or(1, char::len_utf8)
            } else {
                0
            };
    }
    Ok(new_sequence(m, LIST, found))
}
