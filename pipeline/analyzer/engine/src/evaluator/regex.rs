//! Regular expressions, compiled on first use.
//!
//! A backtracking matcher cannot be stopped, so it is used only where its worst case is affordable.
//! Elsewhere a linear matcher takes over, if it can read the pattern.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Flow, Halt, Language, Machine, Signal, Str};

/// The most paths that one backtracking search may have to try.
const BACKTRACKING_PATHS: f64 = 2e8;
const LONGEST_PATTERN: usize = 64 << 10;

/// Compiled patterns in ECMAScript syntax, shared by all runs on one package.
#[derive(Default)]
pub struct Patterns(RefCell<FxHashMap<PatternAndFlags, Option<Rc<Regex>>>>);

type PatternAndFlags = (Str, Str);

pub struct Regex {
    backtracking: regress::Regex,
    linear: OnceCell<Option<regex_lite::Regex>>,
    source: PatternAndFlags,
    /// How many repetitions can trade text with one another; None if they nest.
    degree: Option<i32>,
}

pub struct Match {
    /// Byte ranges: the whole match, then each group.
    pub groups: Vec<Option<Range<usize>>>,
    pub names: Vec<(String, Option<Range<usize>>)>,
}

impl Patterns {
    /// None if the pattern is not valid.
    pub fn compile(&self, pattern: &Str, flags: &Str) -> Option<Rc<Regex>> {
        let compile = || {
            let backtracking = regress::Regex::with_flags(pattern, flags.as_str()).ok()?;
            let source = (pattern.clone(), flags.clone());
            Some(Rc::new(Regex {
                backtracking,
                linear: OnceCell::new(),
                source,
                degree: degree(pattern),
            }))
        };
        if pattern.len() > LONGEST_PATTERN {
            return None;
        }
        self.0.borrow_mut().entry((pattern.clone(), flags.clone())).or_insert_with(compile).clone()
    }
}

fn degree(pattern: &str) -> Option<i32> {
    // For each open group: whether it can match one text in several ways.
    let mut groups = vec![false];
    let mut degree = 0;
    let mut in_class = false;
    let mut closed_ambiguous = false;
    let mut bytes = pattern.bytes().peekable();
    while let Some(byte) = bytes.next() {
        let follows_ambiguous = std::mem::take(&mut closed_ambiguous);
        match byte {
            b'\\' => {
                bytes.next();
            }
            b'[' | b']' => in_class = byte == b'[',
            _ if in_class => {}
            b'(' => {
                bytes.next_if_eq(&b'?');
                groups.push(false);
            }
            b')' if groups.len() > 1 => {
                closed_ambiguous = groups.pop()?;
                *groups.last_mut()? |= closed_ambiguous;
            }
            b'*' | b'+' | b'{' if follows_ambiguous => return None,
            b'*' | b'+' | b'{' | b'?' | b'|' => {
                degree += i32::from(!matches!(byte, b'?' | b'|'));
                *groups.last_mut()? = true;
            }
            _ => {}
        }
    }
    Some(degree)
}

/// Inside a class, the linear matcher's syntax gives `[`, `&` and `~` meanings that ECMAScript does
/// not.
fn escape_in_classes(pattern: &str) -> String {
    let mut escaped = String::with_capacity(pattern.len());
    let mut in_class = false;
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => escaped.extend([c].into_iter().chain(chars.next())),
            '[' | '&' | '~' if in_class => escaped.extend(['\\', c]),
            c => {
                in_class = c == '[' || (in_class && c != ']');
                escaped.push(c);
            }
        }
    }
    escaped
}

impl Regex {
    fn can_backtrack(&self, text: &str) -> bool {
        let length = text.len() as f64;
        // The ways to share the text among the repetitions, from each start.
        let paths = |degree: i32| {
            (1..=degree + 1).fold(1.0, |paths, k| paths * (length + f64::from(k)) / f64::from(k))
        };
        let choices = self
            .source
            .0
            .matches(['?', '|'])
            .count()
            .min(self.source.0.matches('(').count() + text.len());
        self.degree.map_or(2f64.powf(length), |degree| {
            paths(degree).max(2f64.powf(length.min(choices as f64)))
        }) <= BACKTRACKING_PATHS
    }

    fn linear(&self) -> Option<&regex_lite::Regex> {
        let (pattern, flags) = &self.source;
        let build = || {
            let mut builder = regex_lite::RegexBuilder::new(&escape_in_classes(pattern));
            builder.case_insensitive(flags.contains('i')).multi_line(flags.contains('m'));
            builder.dot_matches_new_line(flags.contains('s')).size_limit(1 << 20).build().ok()
        };
        self.linear.get_or_init(build).as_ref()
    }

    /// Whether a search of this text is sure to end soon. If not, its result is unknown.
    pub fn can_search(&self, text: &str) -> bool {
        self.can_backtrack(text) || self.linear().is_some()
    }
}

impl<L: Language> Machine<L> {
    /// The first match that starts at or after a byte offset.
    pub fn find_match(&mut self, regex: &Regex, text: &str, start: usize) -> Flow<Option<Match>> {
        if !text.is_char_boundary(start) {
            return Ok(None);
        }
        let found = if regex.can_backtrack(text) {
            regex.backtracking.find_from(text, start).next().map(|found| Match {
                groups: found.groups().collect(),
                names: found.named_groups().map(|(name, range)| (name.to_owned(), range)).collect(),
            })
        } else {
            let linear = regex
                .linear()
                .ok_or(Signal::Halt(Halt::Limit("the work of a regular expression")))?;
            linear.captures_at(text, start).map(|found| Match {
                groups: found.iter().map(|group| Some(group?.range())).collect(),
                names: (linear.capture_names().flatten())
                    .map(|name| (name.to_owned(), found.name(name).map(|group| group.range())))
                    .collect(),
            })
        };
        let end = found
            .as_ref()
            .and_then(|found| found.groups[0].as_ref())
            .map_or(text.len(), |whole| whole.end);
        self.spend(4 + end.saturating_sub(start) / 2)?;
        Ok(found)
    }
}
