//! Keeping credentials out of output, also when a server repeats them.

use base64::{Engine, engine::general_purpose::STANDARD};
use reqwest::Url;
use serde_json::Value;

use crate::{Command, Remote};

const WITHHELD: &str = "[withheld]";
const TELLING_NAMES: [&str; 10] =
    ["token", "key", "secret", "pass", "auth", "credential", "bearer", "cookie", "session", "dsn"];
/// A shorter value is masked only as a whole word: it would match inside too many others.
const DISTINCTIVE: usize = 8;

/// The credentials of a target.
#[derive(Clone, Default)]
pub struct Secrets {
    /// Longest first, so that one holding another is masked whole.
    values: Vec<String>,
}

impl Secrets {
    pub(crate) fn of_command(command: &Command) -> Self {
        let mut secrets = Self::default();
        for (name, value) in &command.env {
            secrets.add_named(name, value);
        }
        let mut flag = "";
        for argument in &command.args {
            match (argument.starts_with('-'), argument.contains('=')) {
                (true, false) => flag = argument,
                (true, true) => secrets.add_named("", argument),
                (false, _) => secrets.add_named(std::mem::take(&mut flag), argument),
            }
        }
        secrets
    }

    pub(crate) fn of_remote(remote: &Remote) -> Self {
        let mut secrets = Self::default();
        secrets.add_url(&remote.url);
        for value in remote.headers.values() {
            secrets.add_header(&String::from_utf8_lossy(value.as_bytes()));
        }
        secrets
    }

    fn add_named<'a>(&mut self, mut name: &'a str, mut value: &'a str) {
        // A value may itself be a pair, as in `--env=NAME=value`.
        for _ in 0..3 {
            if let Some(url) = Url::parse(value).ok().filter(Url::has_host) {
                return self.add_url(&url);
            }
            if is_telling(name) || is_random(value) {
                return self.add_header(value);
            }
            if let Some((_, content)) =
                value.split_once(':').filter(|_| name.contains("header") || name == "-H")
            {
                return self.add_header(content.trim());
            }
            let Some(pair) = value.split_once('=') else { return };
            (name, value) = pair;
        }
    }

    fn add_header(&mut self, value: &str) {
        self.add(value);
        // The token of `Bearer token`, and each cookie, may come back alone.
        let token = value.split_once(' ').map(|(_, token)| token.trim());
        let cookies = value.split(';').filter_map(|pair| Some(pair.split_once('=')?.1));
        token
            .into_iter()
            .chain(cookies.filter(|cookie| cookie.len() >= DISTINCTIVE))
            .for_each(|part| self.add(part));
    }

    fn add_url(&mut self, url: &Url) {
        match url.password() {
            Some(password) => {
                self.add(password);
                self.add(&STANDARD.encode(format!("{}:{password}", url.username())));
            }
            None if url.username().len() >= DISTINCTIVE => self.add(url.username()),
            None => {}
        }
        url.path()
            .split('/')
            .filter(|segment| is_random(segment))
            .for_each(|segment| self.add(segment));
        for (pair, (name, decoded)) in
            url.query().unwrap_or_default().split('&').zip(url.query_pairs())
        {
            if decoded.len() >= DISTINCTIVE || is_telling(&name) {
                self.add(&decoded);
                self.add(pair.split_once('=').map_or("", |(_, encoded)| encoded));
            }
        }
    }

    /// Withholds one more value.
    pub fn add(&mut self, value: &str) {
        if !value.is_empty() && !self.values.iter().any(|known| known == value) {
            self.values.insert(
                self.values.partition_point(|known| known.len() > value.len()),
                value.to_owned(),
            );
        }
    }

    /// A message with every credential replaced.
    pub fn mask(&self, text: &str) -> String {
        self.values.iter().fold(text.to_owned(), |text, secret| replace(&text, secret))
    }

    /// Replaces credentials in a server's data, and says whether it found any. A value under 8
    /// bytes is left, so that a dummy key such as `test` does not rewrite the descriptions.
    pub fn mask_json(&self, value: &mut Value) -> bool {
        let distinctive =
            &self.values[..self.values.partition_point(|secret| secret.len() >= DISTINCTIVE)];
        let mask = |text: &mut String| {
            let found = distinctive.iter().any(|secret| text.contains(secret));
            if found {
                *text = distinctive
                    .iter()
                    .fold(std::mem::take(text), |text, secret| text.replace(secret, WITHHELD));
            }
            found
        };
        match value {
            _ if distinctive.is_empty() => false,
            Value::String(text) => mask(text),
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
}

fn is_telling(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    TELLING_NAMES.iter().any(|telling| name.contains(telling))
}

fn replace(text: &str, secret: &str) -> String {
    let mut masked = String::new();
    let mut from = 0;
    for (start, _) in text.match_indices(secret) {
        let end = start + secret.len();
        let within_word = text[..start].ends_with(char::is_alphanumeric)
            || text[end..].starts_with(char::is_alphanumeric);
        if secret.len() >= DISTINCTIVE || !within_word {
            masked += &text[from..start];
            masked += WITHHELD;
            from = end;
        }
    }
    masked + &text[from..]
}

/// Whether a value looks generated: one long word, with a long stretch that mixes letters and
/// digits.
fn is_random(value: &str) -> bool {
    value.len() >= 20
        && value.chars().all(|c| c.is_ascii_alphanumeric() || "-_+".contains(c))
        && value.split(['-', '_']).any(|part| {
            part.len() >= 12
                && part.contains(|c: char| c.is_ascii_digit())
                && part.contains(char::is_alphabetic)
        })
}
