//! Credentials that a config spells out, as opposed to references, placeholders and settings.

use mcp_passport_model::text::names_a_secret;
use mcp_passport_model::{Json, secret};

use super::{host_of, is_this_machine};
use crate::{Settings, redact};

const SHORTEST: usize = 6;
/// A value that holds one of these only shows where the credential goes.
const PLACEHOLDER_MARKS: &[&str] = &[
    "your",
    "example",
    "xxx",
    "placeholder",
    "changeme",
    "change_me",
    "change-me",
    "replace",
    "insert",
    "paste",
    "dummy",
    "redacted",
    "removed",
    "_here",
    "-here",
    "***",
    "...",
];
/// So does one that has no digit, and one of these for a word.
const PLACEHOLDER_WORDS: &[&str] =
    &["key", "apikey", "token", "secret", "password", "pass", "pat", "todo", "none", "unused"];
/// Keys that are meant to be seen.
const PUBLIC_WORDS: [&str; 3] = ["public", "publishable", "anon"];
const SCHEMES: [&str; 4] = ["bearer", "basic", "token", "apikey"];

/// Each place of an entry that holds one, in words that are fit to show.
pub fn places(settings: &Settings) -> Vec<String> {
    let mut places = Vec::new();
    for (name, _) in settings.env.iter().filter(|(name, value)| is_in_value(name, value)) {
        places.push(match redact::is_variable_name(name) {
            true => format!("the variable {name}"),
            false => "a variable".to_owned(),
        });
    }
    let words = Vec::from_iter(settings.command.iter().chain(&settings.args).map(String::as_str));
    let others = [
        ("a header", settings.headers.iter().any(|(name, value)| is_in_value(name, value))),
        ("its URL", settings.url.iter().any(|url| is_in_value("", url))),
        ("its command line", is_in_words(&words)),
        ("a setting", settings.other.iter().any(|(name, value)| is_in_json(name, value))),
    ];
    places.extend(others.iter().filter(|(_, holds)| *holds).map(|(place, _)| place.to_string()));
    places.dedup();
    places
}

fn is_in_json(name: &str, value: &Json) -> bool {
    match value {
        Json::String(text) => is_in_value(name, text),
        Json::Object(fields) => fields.iter().any(|(name, value)| is_in_json(name, value)),
        _ => false,
    }
}

fn is_in_words(words: &[&str]) -> bool {
    let before = std::iter::once(&"").chain(words);
    before.zip(words).any(|(before, word)| {
        let is_flag = before.starts_with('-') && !before.contains('=') && !word.starts_with('-');
        let is_scheme = SCHEMES[..2].iter().any(|scheme| before.eq_ignore_ascii_case(scheme));
        let name = if is_scheme { "token" } else { "" };
        is_in_value(if is_flag { before } else { name }, word)
    })
}

/// `name` is that of the variable, header, flag or field, and may be empty.
fn is_in_value(name: &str, value: &str) -> bool {
    // Settings in JSON are often quoted once more, for a shell.
    let unquoted = serde_json::from_str::<String>(value);
    let value = unquoted.as_deref().unwrap_or(value).trim().trim_matches(['"', '\'']);
    if name.to_lowercase().split(['_', '-']).any(|word| PUBLIC_WORDS.contains(&word)) {
        return false;
    }
    if secret::redact_tokens(value) != value || has_the_form_of_a_token(value) {
        return true;
    }
    if let Ok(nested @ Json::Object(_)) = serde_json::from_str(value) {
        return is_in_json(name, &nested);
    }
    let words = Vec::from_iter(value.split([' ', ';', '\n']).filter(|word| !word.is_empty()));
    let is_scheme = |word: &str| SCHEMES.iter().any(|scheme| word.eq_ignore_ascii_case(scheme));
    match words[..] {
        [] => false,
        [word] => is_in_word(name, word),
        [scheme, credential] if is_scheme(scheme) => is_literal(credential),
        [header, credential] if header.ends_with(':') => is_in_word(header, credential),
        _ => is_in_words(&words),
    }
}

/// An issuer's short prefix, and more random letters and digits than an id or a digest has.
fn has_the_form_of_a_token(value: &str) -> bool {
    value.split_once(['_', '-']).is_some_and(|(prefix, rest)| {
        (2..=6).contains(&prefix.len())
            && prefix.bytes().all(|byte| byte.is_ascii_lowercase())
            && rest.len() >= 40
            && rest.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && rest.bytes().any(|byte| byte.is_ascii_digit())
            && !rest.bytes().all(|byte| byte.is_ascii_hexdigit())
            && is_literal(value)
    })
}

fn is_in_word(name: &str, word: &str) -> bool {
    let is_name = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    let pair = word.split_once(['=', ':']).filter(|(key, _)| is_name(key));
    match pair {
        Some((_, rest)) if rest.starts_with("//") => is_in_url(word),
        _ if holds_a_credential(name, word) => true,
        // Only the innermost name says what the value is, as in `--env=TOKEN=VALUE`.
        Some(_) => word.match_indices(['=', ':']).take(3).any(|(at, _)| {
            let key = word[..at].rsplit(['=', ':']).next().unwrap_or_default();
            let rest = word[at + 1..].trim_matches(['"', '\'']);
            if rest.starts_with("//") { is_in_url(word) } else { holds_a_credential(key, rest) }
        }),
        None => false,
    }
}

fn is_in_url(url: &str) -> bool {
    let rest = url.split_once("://").map_or(url, |(_, rest)| rest);
    let (address, query) = rest.split_once('?').unwrap_or((rest, ""));
    let authority = address.split('/').next().unwrap_or_default();
    let login = authority.rsplit_once('@').and_then(|(login, _)| login.split_once(':'));
    let is_local = host_of(url).is_some_and(|host| is_this_machine(&host));
    // The stock password of a database on this machine guards nothing.
    let is_stock = |user: &str, password: &str| {
        is_local && (user == password || password.bytes().all(|byte| byte.is_ascii_lowercase()))
    };
    let mut parameters = query.split(['&', '#']).filter_map(|pair| pair.split_once('='));
    login.is_some_and(|(user, password)| is_literal(password) && !is_stock(user, password))
        || parameters.any(|(name, value)| holds_a_credential(name, value))
}

fn holds_a_credential(name: &str, value: &str) -> bool {
    let name = name.to_lowercase();
    let mut words = name.rsplit(|c: char| !c.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let last = words.next().unwrap_or_default();
    let is_generated = value.len() >= 16
        && value.contains(|c: char| c.is_ascii_digit())
        && redact::looks_secret(value);
    // `PROJECT_KEY`, `AUTH` and `TOKEN_STORE` are as often settings.
    let is_telling = match last {
        "key" => words.any(|word| ["api", "secret", "access", "private"].contains(&word)),
        "auth" | "credentials" | "dsn" => false,
        _ => names_a_secret(last),
    };
    (is_telling || is_generated && (names_a_secret(&name) || last.ends_with("key")))
        && is_literal(value)
}

fn is_literal(value: &str) -> bool {
    let lower = value.to_lowercase();
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let is_reference = value.starts_with(['$', '%', '!', '<', '[', '{', '@', '(', '`'])
        || ["${", "{{", "$(", "://"].iter().any(|mark| value.contains(mark))
        || ["env:", "file:", "keyring:", "keychain:"].iter().any(|mark| lower.starts_with(mark));
    let is_path = ["/", "./", "../", "~"].iter().any(|start| value.starts_with(start))
        || value.contains('\\')
        || [".json", ".pem", ".key", ".p8", ".txt"].iter().any(|ending| lower.ends_with(ending));
    let is_placeholder = !value.is_ascii()
        || PLACEHOLDER_MARKS.iter().any(|mark| lower.contains(mark))
        || value.contains('_') && redact::is_variable_name(value)
        || !has_digit && lower.split(['_', '-', '.']).any(|word| PLACEHOLDER_WORDS.contains(&word));
    let is_setting = value.len() < 10 && value.bytes().all(|byte| byte.is_ascii_lowercase());
    value.len() >= SHORTEST && !(is_reference || is_path || is_placeholder || is_setting)
}
