//! Showing text that a package wrote.

use std::borrow::Cow;

/// Whether a character is a control, or draws nothing: zero-width, bidirectional, tag and filler
/// characters.
/// Tabs and line ends are not.
pub fn is_invisible(c: char) -> bool {
    (c.is_control() && !matches!(c, '\t' | '\n' | '\r'))
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}' | '\u{180b}'..='\u{180f}'
            | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}'
            | '\u{fe00}'..='\u{fe0d}' | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fffb}' | '\u{1bca0}'..='\u{1bca3}'
            | '\u{1d173}'..='\u{1d17a}' | '\u{e0000}'..='\u{e0fff}')
}

/// The text on one line, safe for a terminal: invisible characters and line ends are written as
/// escapes.
pub fn visible(text: &str) -> Cow<'_, str> {
    let needs_escape = |c: char| c.is_control() || is_invisible(c);
    if !text.contains(needs_escape) {
        return text.into();
    }
    let mut out = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if needs_escape(c) { out.extend(c.escape_default()) } else { out.push(c) }
    }
    out.into()
}

/// The start of the text, visible, with white space folded and at most `width` characters of it
/// kept.
pub fn excerpt(text: &str, width: usize) -> String {
    let folded = text.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
    match folded.char_indices().nth(width) {
        Some((end, _)) => format!("{}…", visible(&folded[..end])),
        None => visible(&folded).into_owned(),
    }
}

/// The text as the content of a Markdown table cell, where it can start no link, tag or new cell.
pub fn markdown_cell(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in visible(text).chars() {
        if matches!(c, '\\' | '|' | '`' | '*' | '[' | ']' | '<' | '>' | '&' | '~' | '$') {
            out.push('\\');
        }
        out.push(c);
    }
    out
}

/// `1 tool`, `2 tools`.
pub fn count(number: impl TryInto<u64>, noun: &str) -> String {
    let number = number.try_into().unwrap_or_default();
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The text of a file in UTF-8, or in the UTF-16 that PowerShell and Notepad write, without its
/// byte order mark. Half a surrogate pair becomes U+FFFD.
pub fn decode(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, []) = bytes.as_chunks() else { return None };
        Some(String::from_utf16_lossy(&Vec::from_iter(pairs.iter().copied().map(unit))).into())
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => std::str::from_utf8(rest).ok().map(Cow::Borrowed),
    }
}

/// Whether the name of a variable, header or parameter suggests that it holds a credential.
pub fn names_a_secret(name: &str) -> bool {
    const WORDS: [&str; 8] = ["creds", "key", "pat", "pass", "pwd", "dsn", "auth", "authorization"];
    const ENDINGS: [&str; 10] = [
        "token",
        "secret",
        "password",
        "passwd",
        "passphrase",
        "credential",
        "credentials",
        "cookie",
        "apikey",
        "privatekey",
    ];
    /// A name that ends so says something about a credential, such as where it is or how long it
    /// lasts.
    const ATTRIBUTES: &[&str] = &[
        "algorithm",
        "audience",
        "count",
        "days",
        "dir",
        "disable",
        "disabled",
        "enable",
        "enabled",
        "endpoint",
        "expiration",
        "expiry",
        "file",
        "host",
        "hours",
        "id",
        "interval",
        "issuer",
        "length",
        "lifetime",
        "limit",
        "method",
        "minutes",
        "mode",
        "ms",
        "path",
        "port",
        "provider",
        "required",
        "scope",
        "scopes",
        "seconds",
        "size",
        "timeout",
        "ttl",
        "type",
        "uri",
        "url",
    ];
    const SWITCHES: [&str; 4] = ["disable", "enable", "require", "skip"];
    let name = name.to_ascii_lowercase();
    let words: Vec<_> = name.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let describes_one = words.last().is_some_and(|last| ATTRIBUTES.contains(last))
        || words.iter().any(|word| SWITCHES.contains(word));
    !describes_one
        && words
            .iter()
            .any(|word| WORDS.contains(word) || ENDINGS.iter().any(|ending| word.ends_with(ending)))
}
