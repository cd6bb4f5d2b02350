//! Finding the credentials in a target. They nest: a token in a header, in JSON, in a variable.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mcp_passport_model::text::names_a_secret;
use reqwest::Url;
use serde_json::Value;

use super::{DISTINCTIVE, Secrets};
use crate::{Command, Remote};

const TELLING_NAMES: [&str; 10] =
    ["token", "key", "secret", "pass", "auth", "credential", "bearer", "cookie", "session", "dsn"];
/// The words before the credential in an `Authorization` header.
const SCHEMES: [&str; 4] = ["bearer", "basic", "token", "apikey"];
const MOST_NESTING: usize = 12;

impl Secrets {
    pub(crate) fn of_command(command: &Command) -> Self {
        let mut secrets = Self::default();
        for (name, value) in &command.env {
            secrets.add_named(name, value);
        }
        Finder { secrets: &mut secrets, depth: 0 }.words(&command.args);
        secrets
    }

    pub(crate) fn of_remote(remote: &Remote) -> Self {
        let mut secrets = Self::default();
        secrets.add_named("", remote.url.as_str());
        for (name, value) in &remote.headers {
            let value = String::from_utf8_lossy(value.as_bytes());
            Finder { secrets: &mut secrets, depth: 0 }.secret(name.as_str(), &value);
        }
        secrets
    }

    /// Withholds the value if its name or its shape is a credential's, and any credential inside it.
    pub fn add_named(&mut self, name: &str, value: &str) {
        Finder { secrets: self, depth: 0 }.named(name, value);
    }
}

struct Finder<'a> {
    secrets: &'a mut Secrets,
    depth: usize,
}

impl Finder<'_> {
    /// A value under a variable's, flag's or field's name, which may be empty.
    fn named(&mut self, name: &str, value: &str) {
        let is_url = Url::parse(value).is_ok_and(|url| url.has_host());
        if !is_url && (is_telling(name) || is_random(value)) {
            self.secret(name, value);
        } else {
            self.inside(name, value);
        }
    }

    /// A value that is withheld whole. Its parts may come back alone.
    fn secret(&mut self, name: &str, value: &str) {
        let value = value.trim();
        self.secrets.insert(value, names_a_secret(name) || is_scheme(name));
        if name.eq_ignore_ascii_case("basic")
            && let Some(pair) =
                STANDARD.decode(value).ok().and_then(|it| String::from_utf8(it).ok())
        {
            self.login(&pair);
        }
        if !value.starts_with('{') {
            let pieces = value.split([';', ',', '\n']).map(str::trim);
            let parts = pieces.flat_map(|piece| {
                let after = |mark| piece.split_once(mark).map(|(_, rest)| rest.trim());
                [Some(piece), after('='), after(':'), after(' ')]
            });
            for part in parts.flatten().filter(|part| part.len() >= DISTINCTIVE) {
                self.secrets.insert(part, false);
            }
        }
        self.inside(name, value);
    }

    /// `user:password`, or a token in the place of the user.
    fn login(&mut self, login: &str) {
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        if is_random(user) || password.is_empty() && user.len() >= DISTINCTIVE {
            self.secrets.insert(user, true);
        }
        if !password.is_empty() {
            self.secrets.insert(password, true);
            let login = percent_encoding::percent_decode_str(login).collect::<Vec<_>>();
            self.secrets.insert(&STANDARD.encode(login), true);
        }
    }

    fn inside(&mut self, name: &str, value: &str) {
        if self.depth == MOST_NESTING {
            return;
        }
        let mut inner = Finder { secrets: self.secrets, depth: self.depth + 1 };
        let value = value.trim();
        let pair = value.split_once(['=', ':']).filter(|(key, _)| is_name(key));
        let is_one_word = !value.contains(char::is_whitespace);
        match (serde_json::from_str(value), pair) {
            (Ok(json @ (Value::Object(_) | Value::Array(_))), _) => inner.json(name, &json),
            _ if is_one_word && opens_with_a_scheme(value) => inner.url(value),
            _ if value.contains([';', '&', '\n']) => {
                value.split([';', '&', '\n']).for_each(|piece| inner.named("", piece));
            }
            (_, Some((header, content))) if name.contains("header") || name == "-H" => {
                inner.secret(header, content);
            }
            (_, Some(_))
                if is_one_word && matches!(name, "-u" | "--user") && value.contains(':') =>
            {
                inner.login(value);
            }
            (_, Some((key, content))) if is_one_word => inner.named(key, content),
            _ if is_one_word => {}
            (_, pair) => {
                pair.inspect(|(key, content)| inner.named(key, content.trim()));
                let by_space = || value.split_whitespace().map(str::to_owned).collect();
                inner.words(&shell_words::split(value).unwrap_or_else(|_| by_space()));
            }
        }
    }

    fn words(&mut self, words: &[String]) {
        let mut flag = "";
        for word in words {
            if word.starts_with('-') && !word.contains('=') || is_scheme(word) {
                flag = word;
            } else if word.starts_with('-') {
                flag = "";
                self.named("", word);
            } else {
                self.named(std::mem::take(&mut flag), word);
            }
        }
    }

    fn json(&mut self, name: &str, value: &Value) {
        match value {
            Value::String(text) => self.named(name, text),
            Value::Array(items) => items.iter().for_each(|item| self.json(name, item)),
            Value::Object(fields) => fields.iter().for_each(|(key, field)| self.json(key, field)),
            _ => {}
        }
    }

    /// Read as text, since drivers take addresses that are no valid URLs.
    fn url(&mut self, url: &str) {
        let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
        let has_login = Url::parse(url)
            .map_or(true, |url| url.password().is_some() || !url.username().is_empty());
        let authority = rest.split('/').next().filter(|it| it.contains('@')).unwrap_or(rest);
        if let Some((login, _)) = authority.rsplit_once('@').filter(|_| has_login) {
            self.login(login);
        }
        let (path, parameters) = rest.split_once(['?', ';', '#']).unwrap_or((rest, ""));
        for segment in path.split(['/', ':']).filter(|segment| is_random(segment)) {
            self.secrets.insert(segment, true);
        }
        for parameter in parameters.split(['&', ';', '#']) {
            let (name, value) = parameter.split_once('=').unwrap_or(("", parameter));
            if value.len() >= DISTINCTIVE || is_telling(name) {
                self.secrets.insert(value, names_a_secret(name));
                self.secrets.insert(&value.replace('+', " "), names_a_secret(name));
            }
        }
    }
}

/// Whether the texts around a word present it as a credential: `password=`, `Bearer `, `user:…@`.
pub(super) fn is_announced(before: &str, after: &str) -> bool {
    let label = before.trim_end_matches([' ', '"', '\'']);
    let name = |text: &str| {
        text.trim_end_matches(['"', '\''])
            .rsplit(|c| !is_name_character(c))
            .next()
            .map(str::to_owned)
    };
    let assigned = label.strip_suffix(['=', ':']).and_then(name);
    before.ends_with(':') && after.starts_with('@')
        || assigned.is_some_and(|name| names_a_secret(&name))
        || name(label)
            .is_some_and(|word| word == "Bearer" || word.starts_with("--") && names_a_secret(&word))
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-.".contains(c)
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_name_character)
}

fn opens_with_a_scheme(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, _)| {
        scheme.chars().all(|c| c.is_ascii_alphanumeric() || "+-.:".contains(c))
    })
}

fn is_scheme(word: &str) -> bool {
    SCHEMES.iter().any(|scheme| scheme.eq_ignore_ascii_case(word))
}

fn is_telling(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    names_a_secret(name) || is_scheme(name) || TELLING_NAMES.iter().any(|it| lower.contains(it))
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
