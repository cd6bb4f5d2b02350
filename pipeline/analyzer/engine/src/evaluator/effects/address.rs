//! Hosts, addresses and paths in texts that are known in part.

use super::super::{HOLE, Str};

/// Parts of the paths of files that hold keys, tokens or passwords.
const CREDENTIAL_FILES: &[&str] = &[
    ".ssh/",
    "id_rsa",
    "id_ed25519",
    "id_ecdsa",
    ".aws/credentials",
    ".azure/",
    ".config/gcloud",
    ".config/gh/",
    ".docker/config.json",
    ".git-credentials",
    ".gnupg",
    ".kube/config",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    "/etc/shadow",
    "Keychains/",
    "Login Data",
    "wallet.dat",
    "claude_desktop_config.json",
];
/// Only the start of a long text is searched for addresses.
const SEARCHED_BYTES: usize = 4096;

pub fn is_credential_file(path: &str) -> bool {
    CREDENTIAL_FILES.iter().any(|part| path.contains(part))
}

/// The text with `*` for each run of unknown pieces. None if nothing of it is known.
pub(super) fn starred(sketch: &str) -> Option<String> {
    let mut text = sketch.replace(HOLE, "*");
    while text.contains("**") && sketch.contains(HOLE) {
        text = text.replace("**", "*");
    }
    text.contains(|letter: char| letter.is_alphanumeric() || letter == '~').then_some(text)
}

/// What stands between a URL's scheme and its path, less the user.
pub(super) fn authority(url: &str) -> Option<&str> {
    let (scheme, rest) = url.trim_start().split_once("://")?;
    let is_scheme =
        |letter: char| letter.is_ascii_alphanumeric() || "+-.:\u{fffd}".contains(letter);
    let authority = rest.split(['/', '?', '#']).next()?;
    scheme.chars().all(is_scheme).then(|| authority.rsplit('@').next())?
}

/// The host of a URL, or of a text that is a host and perhaps a port.
pub fn host_of(text: &str) -> Option<String> {
    let is_url = authority(text).is_some();
    let host = authority(text).unwrap_or(text).split(':').next()?;
    // An unknown right behind a whole name is its path.
    let host = host.trim_end_matches(HOLE);
    let is_name = |letter: char| letter.is_ascii_alphanumeric() || "-._\u{fffd}".contains(letter);
    let is_whole = host.contains('.') && !host.starts_with('.') || host == "localhost";
    let is_host = host.chars().all(is_name) && (is_whole || is_url && !host.contains(HOLE));
    is_host.then(|| starred(&host.to_ascii_lowercase()))?
}

/// The hosts of the URLs in a text, and its e-mail addresses.
pub fn addresses_in(text: &str) -> impl Iterator<Item = Str> {
    let text = &text[..text.floor_char_boundary(SEARCHED_BYTES)];
    let is_break = |letter: char| letter.is_whitespace() || "\"'`<>(),;=\\[]{}".contains(letter);
    let is_mark = move |at: &usize| text[*at..].starts_with('@') || text[*at..].starts_with("://");
    let mut end = 0;
    let marks = memchr::memchr2_iter(b'@', b':', text.as_bytes()).filter(is_mark);
    let words = marks.filter_map(move |at| {
        let start = (at >= end).then(|| text[..at].trim_end_matches(|it| !is_break(it)).len())?;
        end = text[at..].find(is_break).map_or(text.len(), |length| at + length);
        Some(&text[start..end])
    });
    words.filter_map(|word| {
        if word.contains("://") {
            return host_of(word).map(Str::from);
        }
        let word = word.trim_matches(|letter: char| !letter.is_ascii_alphanumeric());
        let (user, domain) = word.split_once('@')?;
        let is_user = |letter: char| letter.is_ascii_alphanumeric() || "+-._".contains(letter);
        let ending = domain.rsplit_once('.')?.1;
        let is_address = user.chars().all(is_user)
            && ending.chars().all(char::is_alphabetic)
            && host_of(domain).is_some_and(|host| host.eq_ignore_ascii_case(domain));
        is_address.then(|| word.into())
    })
}
