//! Takes credentials out of text that will be published.
//!
//! [`redact`] is for commands, addresses and metadata, and goes by context too. [`redact_tokens`]
//! is for what a server lists, where examples are common: it takes only what can be nothing else.

mod records;

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

use crate::text::names_a_secret;

pub use records::redact_definition;

/// What stands in a secret's place.
pub const WITHHELD: &str = "[withheld]";

/// How issuers mark their tokens.
const TOKEN_PREFIXES: [&str; 29] = [
    "AIza",
    "AKIA",
    "ASIA",
    "SG.",
    "dckr_pat_",
    "dop_v1_",
    "eyJ",
    "gho_",
    "ghp_",
    "ghr_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "gldt-",
    "glpat-",
    "gsk_",
    "hf_",
    "npm_",
    "ntn_",
    "pypi-",
    "rk_live_",
    "shpat_",
    "sk-",
    "sk_live_",
    "sk_test_",
    "xapp-",
    "xoxb-",
    "xoxp-",
    "ya29.",
];
const SHORTEST_WITH_A_SECRET: usize = "pat=".len() + 7;
const SHORTEST_TOKEN: usize = 20;
/// Marks of a value that only shows the shape of a credential.
const PLACEHOLDERS: [&str; 4] = ["example", "xxxx", "your", "placeholder"];

/// Every name of a credential holds one of these.
const NAME_PARTS: [&str; 14] = [
    "auth",
    "basic",
    "bearer",
    "cookie",
    "credential",
    "dsn",
    "jwt",
    "key",
    "pass",
    "pat",
    "pwd",
    "secret",
    "sig",
    "token",
];

/// A pattern with a group `secret`, tried only on text that holds one of its cues in any case.
struct Rule {
    cues: &'static [&'static str],
    pattern: LazyLock<Regex>,
    applies: fn(&Captures) -> bool,
    replacement: &'static str,
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are fixed, and tested")
}

static CERTAIN: [Rule; 2] = [
    Rule {
        cues: &["private key-----"],
        pattern: LazyLock::new(|| pattern(r"PRIVATE KEY-----(?<secret>[\w\s\\+/=]{64,})")),
        applies: |_| true,
        replacement: WITHHELD,
    },
    Rule {
        cues: &["@"],
        pattern: LazyLock::new(|| pattern(r"://[^\s/:@]*:(?<secret>[^\s/@]{12,})@")),
        applies: |found| is_random(&found["secret"]) && !is_placeholder(&found["secret"]),
        replacement: WITHHELD,
    },
];

static BY_CONTEXT: [Rule; 5] = [
    // The user and password of a URL. A bare `git@` is no secret.
    Rule {
        cues: &["@"],
        pattern: LazyLock::new(|| {
            pattern(r#"://(?<secret>(?:[^\s/?#"]+|[^\s/:@"]+:\d*[^\s\d/@"][^\s@"]*)@)"#)
        }),
        applies: |found| &found["secret"] != "git@",
        replacement: "",
    },
    // Private indexes and web hooks put a token in the path.
    Rule {
        cues: &["://"],
        pattern: LazyLock::new(|| pattern(r"[/=](?<secret>[A-Za-z0-9]{16,})\b")),
        applies: |found| is_random(&found["secret"]),
        replacement: WITHHELD,
    },
    Rule {
        cues: &NAME_PARTS,
        pattern: LazyLock::new(|| {
            pattern(r#"(?<name>[\w.-]+)(?:=|%3[Dd])["']?(?<secret>[\w+/.~%@!*:-]+=*)"#)
        }),
        applies: |found| is_secret_value(&found["name"], &found["secret"]),
        replacement: WITHHELD,
    },
    // `Bearer VALUE`, `X-Api-Key: VALUE`, `--token VALUE`.
    Rule {
        cues: &NAME_PARTS,
        pattern: LazyLock::new(|| {
            pattern(concat!(
                r"(?i)(?:bearer|basic|token|secret|password|passwd|key|auth|authorization|cookie)",
                r#"["']?(?:[\s:]|%20|%3A)+["']?(?<secret>[\w+/.~%-]{8,}=*)"#
            ))
        }),
        applies: |found| {
            let value = &found["secret"];
            let has_digit = value.contains(|c: char| c.is_ascii_digit());
            (has_digit || is_random(value)) && !is_placeholder(value)
        },
        replacement: WITHHELD,
    },
    // `curl -u USER:PASSWORD`.
    Rule {
        cues: &[" -u", " --user"],
        pattern: LazyLock::new(|| {
            pattern(r#" (?:-u|--user)[ =]?["']?[\w.@-]*:(?<secret>[\w+/.~%@!*=-]{6,})"#)
        }),
        applies: |_| true,
        replacement: WITHHELD,
    },
];

impl Rule {
    fn apply<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        let mut secrets = Vec::new();
        let mut from = 0;
        // Bounds the second looks, which crafted text could make quadratic.
        let mut allowance = 8 * text.len();
        while let Some(found) = self.pattern.captures_at(&text, from) {
            let Some(secret) = found.name("secret") else { break };
            if (self.applies)(&found) {
                secrets.push(secret.range());
                from = secret.end();
            } else {
                // A harmless value may be the name of the next one, as in `--env=TOKEN=VALUE`.
                allowance = allowance.saturating_sub(secret.len());
                from = if allowance > 0 { secret.start() } else { secret.end() };
            }
        }
        replace(text, secrets, self.replacement)
    }
}

/// The text without anything that is, or stands in the place of, a credential. No command is ever
/// taken out with it.
pub fn redact(text: &str) -> Cow<'_, str> {
    without_tokens(by_rules(text, BY_CONTEXT.iter().chain(&CERTAIN)))
}

/// The text without private keys, generated passwords in URLs, and tokens that bear an issuer's
/// mark.
pub fn redact_tokens(text: &str) -> Cow<'_, str> {
    without_tokens(by_rules(text, CERTAIN.iter()))
}

fn by_rules(text: &str, rules: impl Iterator<Item = &'static Rule>) -> Cow<'_, str> {
    if text.len() < SHORTEST_WITH_A_SECRET {
        return text.into();
    }
    let lower = text.to_ascii_lowercase();
    let cued = rules.filter(|rule| rule.cues.iter().any(|cue| lower.contains(cue)));
    cued.fold(text.into(), |text, rule| rule.apply(text))
}

fn without_tokens(text: Cow<'_, str>) -> Cow<'_, str> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.');
    let mut tokens = Vec::new();
    let mut start = 0;
    for piece in text.split_inclusive(|c| !is_in_word(c)) {
        let word = piece.trim_end_matches(|c| !is_in_word(c) || c == '.');
        let follows_escape = text[..start].ends_with('%');
        let token = token_start(word, if follows_escape { 2 } else { 0 });
        tokens.extend(token.map(|at| start + at..start + word.len()));
        start += piece.len();
    }
    replace(text, tokens, WITHHELD)
}

/// Where a token begins in an ASCII word, whose first `skip` bytes belong to something else.
fn token_start(word: &str, skip: usize) -> Option<usize> {
    let last = word.len().checked_sub(SHORTEST_TOKEN)?;
    let opens_a_part = |at: &usize| *at == skip || !word.as_bytes()[at - 1].is_ascii_alphanumeric();
    let is_marked = |at: &usize| TOKEN_PREFIXES.iter().any(|mark| word[*at..].starts_with(mark));
    let start = (skip..=last).filter(opens_a_part).find(is_marked)?;
    let token = &word[start..];
    let is_generated = |part: &str| {
        part.len() >= 10
            && (part.contains(|c: char| c.is_ascii_digit()) || is_random(part))
            && part.contains(|c: char| c.is_ascii_alphabetic())
    };
    // Any JSON in Base64 starts as a web token does, such as a paging cursor.
    let is_whole = !token.starts_with("eyJ") || token.matches('.').count() >= 2;
    (is_whole && token.split(['_', '-', '.']).any(is_generated) && !is_placeholder(token))
        .then_some(start)
}

fn replace<'a>(
    text: Cow<'a, str>,
    places: Vec<std::ops::Range<usize>>,
    replacement: &str,
) -> Cow<'a, str> {
    if places.is_empty() {
        return text;
    }
    let mut out = String::with_capacity(text.len());
    let mut end = 0;
    for place in places {
        out += &text[end..place.start];
        out += replacement;
        end = place.end;
    }
    (out + &text[end..]).into()
}

/// Whether a value that is given under this name is a credential, and not a setting or an example.
fn is_secret_value(name: &str, value: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    let is_secret_name = names_a_secret(name)
        || ["key", "sig", "signature", "jwt"].iter().any(|ending| lower.ends_with(ending));
    let is_setting = value.len() < 7
        || value.len() < 10 && value.bytes().all(|byte| byte.is_ascii_lowercase())
        || value.starts_with(['$', '<', '{', '[']);
    is_secret_name && !is_setting && !is_placeholder(value)
}

fn is_placeholder(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    PLACEHOLDERS.iter().any(|mark| value.contains(mark))
}

/// Whether it has both cases, and changes case or goes to a digit more often than a name does.
fn is_random(word: &str) -> bool {
    let is_boundary = |pair: &&[u8]| {
        pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
            || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
    };
    word.contains(char::is_uppercase)
        && word.contains(char::is_lowercase)
        && 3 * word.as_bytes().windows(2).filter(is_boundary).count() >= word.len()
}
