//! Keeping credentials out of output, also when a server repeats them in part or in another
//! spelling.

mod credentials;
mod spellings;

use std::fmt;
use std::ops::Range;

use serde_json::Value;

const WITHHELD: &str = "[withheld]";
/// A shorter value is masked only as a whole word: it would match inside too many others.
const DISTINCTIVE: usize = 8;

/// The credentials of a target.
#[derive(Clone, Default, PartialEq)]
pub struct Secrets {
    known: Vec<Secret>,
}

#[derive(Clone, PartialEq)]
struct Secret {
    value: String,
    /// Its place says that it is a credential. Another value may be a mere setting.
    is_credential: bool,
    /// What gives it away in base64 or hex.
    encodings: Vec<String>,
}

/// What a text is. Definitions are compared and graded, so less of them is given up.
#[derive(Clone, Copy, PartialEq)]
enum Setting {
    Message,
    Data,
}

impl Secrets {
    /// Withholds one more value, and any credential inside it.
    pub fn add(&mut self, value: &str) {
        self.insert(value, false);
        self.add_named("", value);
    }

    fn insert(&mut self, value: &str, is_credential: bool) {
        for value in spellings::plain(value).into_iter().filter(|value| !value.is_empty()) {
            if let Some(known) = self.known.iter_mut().find(|known| known.value == value) {
                known.is_credential |= is_credential;
                continue;
            }
            let is_distinctive = value.len() >= DISTINCTIVE;
            let encodings = if is_distinctive { spellings::encodings(&value) } else { Vec::new() };
            self.known.push(Secret { value, is_credential, encodings });
        }
    }

    /// A message with every credential replaced.
    pub fn mask(&self, text: &str) -> String {
        self.masked(text, Setting::Message).unwrap_or_else(|| text.to_owned())
    }

    /// Replaces credentials in a server's data, and says whether it found any.
    pub fn mask_json(&self, value: &mut Value) -> bool {
        let mask = |text: &mut String| {
            self.masked(text, Setting::Data).map(|masked| *text = masked).is_some()
        };
        match value {
            _ if self.known.is_empty() => false,
            Value::String(text) => mask(text),
            Value::Number(number) if self.is_numeric_credential(&number.to_string()) => {
                *value = WITHHELD.into();
                true
            }
            Value::Array(items) => {
                items.iter_mut().fold(false, |found, item| self.mask_json(item) | found)
            }
            Value::Object(fields) => {
                let mut found = false;
                for (mut key, mut field) in std::mem::take(fields) {
                    found |= mask(&mut key) | self.mask_json(&mut field);
                    fields.insert(key, field);
                }
                found
            }
            _ => false,
        }
    }

    fn is_numeric_credential(&self, number: &str) -> bool {
        let is_it = |secret: &Secret| secret.is_credential && secret.value == number;
        number.len() >= DISTINCTIVE && self.known.iter().any(is_it)
    }

    /// `None` if the text holds no secret.
    fn masked(&self, text: &str, setting: Setting) -> Option<String> {
        let search = |text: &str| {
            Vec::from_iter(self.known.iter().flat_map(|secret| secret.places(text, setting)))
        };
        let mut places = spellings::find(text, &search);
        if places.is_empty() {
            return None;
        }
        places.sort_by_key(|place| place.start);
        let mut masked = String::new();
        let mut copied = 0;
        for place in places {
            if place.start >= copied {
                masked += &text[copied..place.start];
                masked += WITHHELD;
            }
            copied = copied.max(place.end);
        }
        Some(masked + &text[copied..])
    }
}

impl Secret {
    fn places(&self, text: &str, setting: Setting) -> Vec<Range<usize>> {
        let occurrences = |needle: &str| {
            Vec::from_iter(text.match_indices(needle).map(|(at, _)| at..at + needle.len()))
        };
        let mut places = occurrences(&self.value);
        // A mark of an earlier masking is no secret, whatever a value happens to be.
        places.retain(|place| !text[..place.end].ends_with(WITHHELD.trim_end_matches(']')));
        if self.value.len() < DISTINCTIVE {
            places.retain(|place| self.is_meant(&text[..place.start], &text[place.end..], setting));
        }
        let encoded = self.encodings.iter().flat_map(|encoding| occurrences(encoding));
        places.extend(encoded.map(|place| spellings::encoded_run(text, place)));
        places
    }

    /// Whether a short value, between these two texts, is the secret and no chance likeness. A
    /// dummy key such as `test` must not rewrite the descriptions.
    fn is_meant(&self, before: &str, after: &str, setting: Setting) -> bool {
        if before.ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric) {
            return false;
        }
        let is_ordinary = self.value.len() < 4
            || self.value.chars().all(|c| c.is_ascii_lowercase())
            || self.value.chars().all(|c| c.is_ascii_uppercase());
        let is_announced = credentials::is_announced(before, after);
        setting == Setting::Message || self.is_credential && (!is_ordinary || is_announced)
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(WITHHELD)
    }
}
