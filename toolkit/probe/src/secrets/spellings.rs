//! The other spellings of a value. Encoders differ in what they escape, so escapes are undone in
//! the text, and not applied to the value.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};
use percent_encoding::percent_decode_str;

/// How many encodings may lie over each other.
const MOST_LAYERS: usize = 3;

/// Reads one escape at the start of a text: the character, and the length of its spelling.
type Escape = fn(&str) -> Option<(char, usize)>;
type Search<'a> = &'a dyn Fn(&str) -> Vec<Range<usize>>;

const ESCAPES: [(char, Escape); 3] = [('%', percent), ('\\', backslash), ('&', entity)];

/// A value as it was given, as a URL's reader takes it, and as a form spells its spaces.
pub fn plain(value: &str) -> [String; 3] {
    let decoded = percent_decode_str(value).decode_utf8().unwrap_or(value.into());
    [value.to_owned(), decoded.into_owned(), value.replace(' ', "+")]
}

/// The value in hex, and what base64 makes of it wherever it stands in a longer text.
pub fn encodings(value: &str) -> Vec<String> {
    let hex = String::from_iter(value.bytes().map(|byte| format!("{byte:02x}")));
    let mut all = vec![hex.to_uppercase(), hex];
    for engine in [STANDARD_NO_PAD, URL_SAFE_NO_PAD] {
        for lead in 0..3_usize {
            let encoded = engine.encode([&vec![0; lead], value.as_bytes()].concat());
            // The digits at both ends also depend on the neighbouring bytes.
            all.push(encoded[(lead * 8).div_ceil(6)..(lead + value.len()) * 8 / 6].to_owned());
        }
    }
    all
}

/// The whole run of base64 or hex digits around a place.
pub fn encoded_run(text: &str, place: Range<usize>) -> Range<usize> {
    let is_digit = |c: char| c.is_ascii_alphanumeric() || "+/-_".contains(c);
    let rest = text[place.end..].trim_start_matches(is_digit).trim_start_matches('=');
    text[..place.start].trim_end_matches(is_digit).len()..text.len() - rest.len()
}

/// The places in a text where `search` finds something, also once escapes are undone.
pub fn find(text: &str, search: Search) -> Vec<Range<usize>> {
    find_below(text, search, MOST_LAYERS)
}

fn find_below(text: &str, search: Search, layers: usize) -> Vec<Range<usize>> {
    let mut places = search(text);
    for (_, escape) in ESCAPES.iter().filter(|(mark, _)| layers > 0 && text.contains(*mark)) {
        let (decoded, origins) = unescaped(text, *escape);
        if decoded != text {
            let found = find_below(&decoded, search, layers - 1);
            places.extend(found.iter().map(|place| origins[place.start]..origins[place.end]));
        }
    }
    places
}

/// The text with one kind of escape undone, and for each of its bytes the offset that it came from.
fn unescaped(text: &str, escape: Escape) -> (String, Vec<usize>) {
    let mut decoded = String::new();
    let mut origins = Vec::new();
    let mut at = 0;
    while let Some(next) = text[at..].chars().next() {
        let (meant, length) = escape(&text[at..]).unwrap_or((next, next.len_utf8()));
        decoded.push(meant);
        origins.resize(decoded.len(), at);
        at += length;
    }
    origins.push(at);
    (decoded, origins)
}

fn percent(text: &str) -> Option<(char, usize)> {
    if !text.starts_with('%') {
        return None;
    }
    (1..=4).find_map(|bytes| {
        let spelling = text.get(..3 * bytes)?;
        let decoded = percent_decode_str(spelling).decode_utf8().ok()?;
        Some((decoded.parse().ok()?, spelling.len()))
    })
}

fn backslash(text: &str) -> Option<(char, usize)> {
    let escaped = text.strip_prefix('\\')?.chars().next()?;
    // A character outside the basic plane takes two escapes.
    let as_json = [2, 6, 12].into_iter().find_map(|length| {
        Some((serde_json::from_str(&format!("\"{}\"", text.get(..length)?)).ok()?, length))
    });
    as_json.or(Some((escaped, 1 + escaped.len_utf8())))
}

fn entity(text: &str) -> Option<(char, usize)> {
    let rest = text.strip_prefix('&')?;
    let name = &rest[..rest.bytes().take("#x10ffff;".len()).position(|byte| byte == b';')?];
    let meant = match name {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        _ => char::from_u32(match name.strip_prefix("#x") {
            Some(hex) => u32::from_str_radix(hex, 16).ok()?,
            None => name.strip_prefix('#')?.parse().ok()?,
        })?,
    };
    Some((meant, name.len() + "&;".len()))
}
