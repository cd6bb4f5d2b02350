//! The allow-list. What is not positively known to be harmless is withheld.

use url::{Host, Url};

use crate::runner::{RUNNERS, base_name};

pub use mcp_passport_model::secret::WITHHELD;

const TOKEN_PREFIXES: [&str; 14] = [
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "sk-",
    "sk_",
    "pk_",
    "xoxb-",
    "xoxp-",
    "AKIA",
    "AIza",
    "eyJ",
];
const ENDPOINT_WORDS: [&str; 14] = [
    "",
    "api",
    "events",
    "http",
    "latest",
    "mcp",
    "message",
    "messages",
    "rpc",
    "server",
    "servers",
    "sse",
    "stream",
    "streamable",
];

/// Labels below a registered domain that name a service, and no tenant.
const SERVICE_LABELS: [&str; 9] =
    ["ai", "api", "app", "developer", "developers", "docs", "learn", "mcp", "www"];

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty())
}

fn looks_generated(word: &str) -> bool {
    let digits = word.bytes().filter(u8::is_ascii_digit).count();
    // `Context7` and `Office365` are names: their digits only trail.
    let has_inner_digit =
        word.trim_end_matches(|c: char| c.is_ascii_digit()).contains(|c: char| c.is_ascii_digit());
    let is_mixed_case = word.contains(char::is_uppercase) && word.contains(char::is_lowercase);
    let is_boundary = |pair: &[u8]| {
        pair[0].is_ascii_digit() != pair[1].is_ascii_digit()
            || pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase()
    };
    // The words of a camel-case name are longer than random letters make them.
    let is_choppy =
        3 * (1 + word.as_bytes().windows(2).filter(|pair| is_boundary(pair)).count()) > word.len();
    word.len() >= 25
        || word.len() >= 12 && (is_choppy || is_mixed_case && has_inner_digit)
        || word.len() >= 12 && (digits >= 3 || word.bytes().all(|byte| byte.is_ascii_hexdigit()))
        || word.len() >= 8 && has_inner_digit && (digits >= 4 || is_mixed_case && digits >= 2)
}

pub(crate) fn looks_secret(text: &str) -> bool {
    let opens_a_word = |at: usize| !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
    let is_token = |prefix: &&str| {
        text.match_indices(prefix)
            .any(|(at, _)| opens_a_word(at) && text.len() - at >= prefix.len() + 8)
    };
    words(text).any(looks_generated) || TOKEN_PREFIXES.iter().any(is_token)
}

/// A name that a user chose.
pub fn name(name: &str) -> &str {
    if looks_secret(name) || name.len() > 200 || name.contains(['=', '?']) || name.contains("://") {
        WITHHELD
    } else {
        name
    }
}

pub fn file_name(part: &str) -> &str {
    if looks_secret(part) { WITHHELD } else { part }
}

pub(crate) fn is_variable_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_uppercase())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
        && !looks_secret(name)
}

/// A program's base name. A command with spaces may be a whole line, whose last slash proves
/// nothing.
pub(crate) fn command(command: &str) -> String {
    let base = base_name(command);
    let is_plain = base.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c))
        && !looks_secret(&base);
    let is_one_word = !command.contains(char::is_whitespace) && !command.contains("://");
    if is_plain && (is_one_word || RUNNERS.contains(&base.as_str())) {
        base
    } else {
        WITHHELD.to_owned()
    }
}

pub(crate) fn is_plain_package(name: &str) -> bool {
    let name = name.strip_prefix('@').unwrap_or(name);
    name.len() <= 214
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-~/:".contains(c))
        && !name.contains("//")
        && !looks_secret(name)
}

pub(crate) fn is_plain_version(version: &str) -> bool {
    let is_digest = version
        .strip_prefix("sha256:")
        .is_some_and(|hex| hex.len() == 64 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()));
    is_digest
        || version.len() <= 40
            && version.chars().all(|c| c.is_ascii_alphanumeric() || ".-+_^~<>=!*, |".contains(c))
            && !looks_secret(version)
}

/// What the official registry lists of a URL. What it publishes is no secret.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Published {
    #[default]
    Nothing,
    Host,
    Url,
}

pub fn url(text: &str, published: Published) -> String {
    let parsed = Url::parse(text).ok().filter(|_| !text.contains(['{', '$']));
    let Some((url, host)) = parsed.as_ref().and_then(|url| Some((url, url.host()?))) else {
        return WITHHELD.to_owned();
    };
    if !matches!(url.scheme(), "http" | "https" | "ws" | "wss") {
        return WITHHELD.to_owned();
    }
    let host = match host {
        _ if published != Published::Nothing => host.to_string(),
        Host::Ipv4(address) if address.is_loopback() || address.is_unspecified() => {
            host.to_string()
        }
        Host::Ipv6(address) if address.is_loopback() => host.to_string(),
        Host::Domain(domain) => short_domain(domain),
        _ => "*".to_owned(),
    };
    let is_generic = |segment: &str| {
        let is_version =
            segment.strip_prefix('v').is_some_and(|number| number.parse::<u8>().is_ok());
        is_version || ENDPOINT_WORDS.iter().any(|word| word.eq_ignore_ascii_case(segment))
    };
    let segments = url.path().split('/').map(|segment| {
        if published == Published::Url || is_generic(segment) { segment } else { "*" }
    });
    let port = url.port().map(|port| format!(":{port}")).unwrap_or_default();
    format!("{}://{host}{port}{}", url.scheme(), Vec::from_iter(segments).join("/"))
}

/// Whether a host is a registered domain, with only words for a service below it.
pub(crate) fn is_plain_host(host: &str) -> bool {
    let short = short_domain(host);
    let below = host.strip_suffix(short.trim_start_matches("*."));
    let is_service = |label: &str| SERVICE_LABELS.contains(&label);
    matches!(Host::parse(host), Ok(Host::Domain(_)))
        && below.is_some_and(|below| below.split_terminator('.').all(is_service))
}

/// The name that someone registered. What lies below it may be a tenant's, or a secret.
fn short_domain(domain: &str) -> String {
    let labels: Vec<_> = domain.trim_end_matches('.').split('.').collect();
    // A hosting service's suffix is not a registry's: the label before it is a tenant's.
    let is_public_suffix = |length: &usize| {
        let ending = labels[labels.len() - length..].join(".");
        psl::suffix(ending.as_bytes()).is_some_and(|suffix| {
            suffix.typ() == Some(psl::Type::Icann) && suffix.as_bytes() == ending.as_bytes()
        })
    };
    let suffix_length = (1..=labels.len()).rev().find(is_public_suffix).unwrap_or(1);
    let is_masked = |label: &str| {
        let stem = label.trim_end_matches(|c: char| c.is_ascii_digit());
        looks_secret(if label.len() - stem.len() <= 4 { stem } else { label })
    };
    last_labels(&labels, suffix_length + 1, is_masked)
}

fn last_labels(labels: &[&str], count: usize, is_masked: impl Fn(&str) -> bool) -> String {
    let kept = labels[labels.len().saturating_sub(count)..].iter();
    let kept = kept.map(|&label| if is_masked(label) { "*" } else { label });
    Vec::from_iter((labels.len() > count).then_some("*").into_iter().chain(kept)).join(".")
}

/// A shown URL as release 0.1.0 wrote it into baselines and locks: with two labels at most, and
/// none of 12 characters or more.
pub(crate) fn url_as_first_recorded(shown: &str) -> Option<String> {
    let url = Url::parse(shown).ok()?;
    let domain = url.domain()?;
    let is_long = |label: &str| label.bytes().filter(u8::is_ascii_alphanumeric).count() >= 12;
    let cut = last_labels(&Vec::from_iter(domain.split('.')), 2, is_long);
    Some(shown.replacen(domain, &cut, 1))
}
