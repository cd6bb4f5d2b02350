//! The fields of one tool, prompt or resource.

use std::collections::BTreeSet;

use super::{Change, Class, Flag, Kind, Severity, Subject};
use crate::text::names_a_secret;
use crate::{Gap, HINTS, Json, docstring};

pub type Pair<'a> = [&'a Json; 2];

pub struct Comparison<'a> {
    subject: Subject,
    name: &'a str,
    gaps: &'a [&'a Gap],
    changes: Vec<Change>,
}

impl<'a> Comparison<'a> {
    pub fn run(subject: Subject, name: &'a str, pair: Pair, gaps: &'a [&'a Gap]) -> Vec<Change> {
        let mut comparison = Self { subject, name, gaps, changes: Vec::new() };
        for (key, path, values) in differing_fields("", pair) {
            match key {
                "description" => comparison.text(Kind::Description, &path, values),
                "title" => comparison.text(Kind::Title, &path, values),
                "annotations" if subject == Subject::Tool => comparison.annotations(&path, values),
                "inputSchema" | "outputSchema" => {
                    super::schema::compare(&mut comparison, &path, values)
                }
                "arguments" if subject == Subject::Prompt => comparison.arguments(&path, values),
                "mimeType" => _ = comparison.note(Kind::Type, Class::Breaking, &path, values),
                _ => _ = comparison.note(Kind::Field, Class::Textual, &path, values),
            }
        }
        comparison.changes
    }

    pub fn is_unknown(&self, path: &str) -> bool {
        self.gaps.iter().any(|gap| gap.overlaps(path))
    }

    /// Records a change, unless a gap on either side touches the place.
    pub fn note(
        &mut self,
        kind: Kind,
        class: Class,
        path: &str,
        [old, new]: Pair,
    ) -> Option<&mut Change> {
        if self.is_unknown(path) {
            return None;
        }
        let change = Change::new(self.subject, self.name, kind, class, (old.clone(), new.clone()));
        self.changes.push(Change { path: path.into(), ..change });
        self.changes.last_mut()
    }

    /// No text and an empty text say the same.
    pub fn text(&mut self, kind: Kind, path: &str, values: Pair) {
        if !values.iter().all(|value| value.is_null() || **value == "") {
            self.note(kind, Class::Textual, path, values);
        }
    }

    pub fn new_parameter(&mut self, name: &str, is_required: bool, path: &str, values: Pair) {
        let class = if is_required { Class::Breaking } else { Class::Additive };
        if let Some(change) = self.note(Kind::ParameterAdded, class, path, values) {
            change.flag(Flag::NewParameter, Severity::Medium);
            if is_secret_parameter(name) {
                change.flag(Flag::NewSecret, Severity::High);
            }
        }
    }

    fn annotations(&mut self, path: &str, pair: Pair) {
        for (key, path, values) in differing_fields(path, pair) {
            let Some((_, default)) = HINTS.iter().find(|(hint, _)| *hint == key) else {
                self.note(
                    if key == "title" { Kind::Title } else { Kind::Field },
                    Class::Textual,
                    &path,
                    values,
                );
                continue;
            };
            let [old, new] = values.map(|value| value.as_bool().unwrap_or(*default));
            // Each hint's default is its cautious value, so going back to it withdraws a promise.
            let class = if old == new {
                Class::Textual
            } else if new == *default {
                Class::Breaking
            } else {
                Class::Additive
            };
            let change = self.note(Kind::Hint, class, &path, values);
            // A hint that is stated for the first time has not flipped.
            if let Some(change) = change.filter(|_| old != new && values[0].is_boolean()) {
                change.flag(Flag::HintFlipped, Severity::High);
            }
        }
    }

    fn arguments(&mut self, path: &str, pair: Pair) {
        // Gaps count arguments by position, and changes by name, so any gap here rules out all of
        // them.
        if self.is_unknown(path) {
            return;
        }
        let by_name = pair.map(|list| -> Json {
            let arguments = list.as_array().into_iter().flatten();
            arguments
                .map(|argument| (argument["name"].as_str().unwrap_or_default(), argument.clone()))
                .collect()
        });
        for (name, path, [old, new]) in differing_fields(path, by_name.each_ref()) {
            if old.is_null() {
                self.new_parameter(name, new["required"] == true, &path, [old, new]);
            } else if new.is_null() {
                self.note(Kind::ParameterRemoved, Class::Breaking, &path, [old, new]);
            } else {
                for (key, path, values) in differing_fields(&path, [old, new]) {
                    match (key, values.map(|value| *value == true)) {
                        ("required", [false, true]) => {
                            _ = self.note(Kind::Required, Class::Breaking, &path, values)
                        }
                        ("required", [true, false]) => {
                            _ = self.note(Kind::Required, Class::Additive, &path, values)
                        }
                        ("required", _) => {}
                        ("description", _) => self.text(Kind::Description, &path, values),
                        _ => _ = self.note(Kind::Field, Class::Textual, &path, values),
                    }
                }
            }
        }
    }
}

/// Among parameters, keys and tokens are mostly lookup keys and paging cursors.
fn is_secret_parameter(name: &str) -> bool {
    let letters = name.to_ascii_lowercase().replace(['_', '-'], "");
    let is_cursor = ["page", "next", "continuation", "cursor", "sync"]
        .iter()
        .any(|word| letters.contains(word));
    let is_lookup = letters.contains("key")
        && !["api", "secret", "private", "access", "ssh"].iter().any(|word| letters.contains(word));
    names_a_secret(name) && !is_cursor && !is_lookup
}

/// Each key whose value differs, with its pointer and its two values. An absent value is null.
pub fn differing_fields<'j>(path: &str, pair: Pair<'j>) -> Vec<(&'j str, String, Pair<'j>)> {
    let keys: BTreeSet<_> = pair
        .iter()
        .filter_map(|value| value.as_object())
        .flat_map(|object| object.keys())
        .collect();
    let field = |key: &'j String| (key.as_str(), child(path, key), pair.map(|value| &value[key]));
    keys.into_iter()
        .filter(|key| !is_equal_field(key, &pair[0][key], &pair[1][key]))
        .map(field)
        .collect()
}

pub fn child(path: &str, key: &str) -> String {
    format!("{path}/{}", key.replace('~', "~0").replace('/', "~1"))
}

fn is_equal_field(key: &str, a: &Json, b: &Json) -> bool {
    match (key, a, b) {
        ("description", Json::String(a), Json::String(b)) => docstring::are_the_same(a, b),
        _ => is_equal(a, b),
    }
}

/// Equality in which `1` and `1.0` are one number.
pub fn is_equal(a: &Json, b: &Json) -> bool {
    match (a, b) {
        (Json::Number(a), Json::Number(b)) => a.as_f64() == b.as_f64(),
        (Json::Array(a), Json::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_equal(a, b))
        }
        (Json::Object(a), Json::Object(b)) => {
            a.len() == b.len()
                && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_equal_field(key, a, b)))
        }
        _ => a == b,
    }
}
