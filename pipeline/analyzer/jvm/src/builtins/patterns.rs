//! Regular expressions.

use super::text::join;
use super::{Answer, Miss};
use crate::prelude::*;
use crate::runtime::calls;
use mcp_passport_analyzer_engine::Match;

/// Only patterns that Java and ECMAScript read alike are run.
pub fn matches(m: &mut Machine, pattern: &str, text: &str) -> Answer<Vec<Match>> {
    let has = |parts: &[&str]| parts.iter().any(|part| pattern.contains(part));
    // Java's `$` also matches before a last line break, and it draws spaces and words differently
    // beyond ASCII.
    let differs = has(&["\\p", "\\P", "\\Q", "\\A", "\\z", "\\Z", "\\R", "\\h", "&&"])
        || (has(&["$"]) && text.ends_with(['\n', '\r']))
        || (has(&["\\s", "\\S", "."])
            && text.chars().any(|c| !c.is_ascii() && (c.is_whitespace() || c == '\u{feff}')))
        || (has(&["\\b", "\\B"]) && text.chars().any(|c| !c.is_ascii() && c.is_alphanumeric()));
    let regex = m
        .runtime
        .program
        .patterns
        .compile(&pattern.into(), &"".into())
        .filter(|regex| !differs && regex.can_search(text))
        .ok_or(Miss::Unknown)?;
    let mut found = Vec::new();
    let mut start = 0;
    while start <= text.len()
        && let Some(next) = m.find_match(&regex, text, start)?
    {
        let whole = next.groups[0].clone().ok_or(Miss::Unknown)?;
        start = if whole.is_empty() {
            whole.end + text[whole.end..].chars().next().map_or(1, char::len_utf8)
        } else {
            whole.end
        };
        found.push(next);
    }
    Ok(found)
}

pub fn replace(m: &mut Machine, text: &str, pattern: &str, with: &Value, most: usize) -> Answer {
    let mut pieces = Vec::<Value>::new();
    let mut end = 0;
    for found in matches(m, pattern, text)?.into_iter().take(most) {
        let group = |number: usize| {
            Value::from(
                found.groups.get(number).cloned().flatten().map_or("", |range| &text[range]),
            )
        };
        let whole = found.groups[0].clone().unwrap_or_default();
        pieces.push(text[end..whole.start].into());
        end = whole.end;
        if calls::is_callable(m, with) {
            let groups = m.list("List", (0..found.groups.len()).map(group).collect());
            let result =
                m.library_object("Holder", &[("value", group(0)), ("groupValues", groups)]);
            pieces.push(m.apply(with, &[result])?);
            continue;
        }
        let mut letters = with.as_str().ok_or(Miss::Unknown)?.chars();
        while let Some(letter) = letters.next() {
            pieces.push(match letter {
                '\\' => letters.next().ok_or(Miss::Unknown)?.to_string().into(),
                '$' => group(
                    letters.next().and_then(|digit| digit.to_digit(10)).ok_or(Miss::Unknown)?
                        as usize,
                ),
                _ => letter.to_string().into(),
            });
        }
    }
    pieces.push(text[end..].into());
    Ok(join(m, &pieces, "")?)
}

/// Only Java ignores an empty match at the start.
pub fn split(m: &mut Machine, text: &str, pattern: &str, is_kotlin: bool) -> Answer<Vec<Value>> {
    let mut pieces = Vec::new();
    let mut end = 0;
    for range in matches(m, pattern, text)?
        .into_iter()
        .filter_map(|found| found.groups[0].clone())
        .filter(|range| is_kotlin || range.end > 0)
    {
        pieces.push(text[end..range.start].into());
        end = range.end;
    }
    pieces.push(text[end..].into());
    Ok(pieces)
}
