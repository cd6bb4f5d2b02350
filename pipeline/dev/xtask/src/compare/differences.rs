//! What differs between two sets of passports, a line for each field.

use std::collections::BTreeSet;

use serde_json::{Map, Value as Json};

/// Keys that tell the entries of a list apart, so that one more tool is one difference.
const IDENTITIES: &[&str] = &["name", "version", "uri", "uriTemplate", "path"];
const SHOWN_CHARACTERS: usize = 100;
/// How much of what two long values share is shown before the place where they part.
const LEAD_CHARACTERS: usize = 30;

type Members = Map<String, Json>;

/// Each package that differs, with its lines. All are safe to print.
pub fn by_package(old: &Members, new: &Members) -> Vec<(String, Vec<String>)> {
    let names: BTreeSet<_> = old.keys().chain(new.keys()).collect();
    let compare = |name: &String| {
        let mut lines = Vec::new();
        walk("passport", old.get(name), new.get(name), &mut lines);
        (printable(name), lines.iter().map(|line| printable(line)).collect::<Vec<_>>())
    };
    names.into_iter().map(compare).filter(|(_, lines)| !lines.is_empty()).collect()
}

fn walk(path: &str, old: Option<&Json>, new: Option<&Json>, lines: &mut Vec<String>) {
    match (old, new) {
        (None, None) => {}
        (Some(old), None) => lines.push(format!("{path}: removed {}", excerpt(old, 0))),
        (None, Some(new)) => lines.push(format!("{path}: added {}", excerpt(new, 0))),
        (Some(Json::Object(old)), Some(Json::Object(new))) => {
            walk_members(path, old, new, |key| format!("{path}.{key}"), lines);
        }
        (Some(old), Some(new)) => match entries(old, new) {
            Some((old, new)) => {
                walk_members(path, &old, &new, |key| format!("{path}[{key}]"), lines);
            }
            None if old == new => {}
            None => lines.push(format!("{path}: {}", change(old, new))),
        },
    }
}

fn walk_members(
    path: &str,
    old: &Members,
    new: &Members,
    path_of: impl Fn(&str) -> String,
    lines: &mut Vec<String>,
) {
    for key in old.keys().chain(new.keys().filter(|key| !old.contains_key(*key))) {
        walk(&path_of(key), old.get(key), new.get(key), lines);
    }
    let old_order = old.keys().filter(|key| new.contains_key(*key));
    let new_order = new.keys().filter(|key| old.contains_key(*key));
    if old_order.ne(new_order) {
        lines.push(format!("{path}: in another order"));
    }
}

/// The entries of two lists by an identity that both have or, if they are equally long, by index.
fn entries(old: &Json, new: &Json) -> Option<(Members, Members)> {
    let old = old.as_array()?;
    let new = new.as_array()?;
    let by_index =
        |list: &[Json]| (0..).map(|index: u32| index.to_string()).zip(list.to_vec()).collect();
    IDENTITIES
        .iter()
        .find_map(|key| by_identity(old, key).zip(by_identity(new, key)))
        .or_else(|| (old.len() == new.len()).then(|| (by_index(old), by_index(new))))
}

fn by_identity(list: &[Json], key: &str) -> Option<Members> {
    let member = |entry: &Json| Some((entry.get(key)?.as_str()?.to_owned(), entry.clone()));
    let members: Members = list.iter().map(member).collect::<Option<_>>()?;
    (members.len() == list.len()).then_some(members)
}

fn change(old: &Json, new: &Json) -> String {
    let old_text = old.to_string();
    let new_text = new.to_string();
    let shared = old_text.chars().zip(new_text.chars()).take_while(|(a, b)| a == b).count();
    let start = shared.saturating_sub(LEAD_CHARACTERS);
    format!("{} -> {}", excerpt(old, start), excerpt(new, start))
}

fn excerpt(value: &Json, start: usize) -> String {
    let text = value.to_string();
    let mut rest = text.chars().skip(start);
    let shown: String = rest.by_ref().take(SHOWN_CHARACTERS).collect();
    let before = if start > 0 { "…" } else { "" };
    let after = if rest.next().is_some() { "…" } else { "" };
    format!("{before}{shown}{after}")
}

/// A package's text must not steer the terminal.
fn printable(text: &str) -> String {
    let spell =
        |c: char| if c.is_ascii_graphic() { c.to_string() } else { c.escape_debug().to_string() };
    text.chars().map(spell).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn lines(old: Json, new: Json) -> Vec<String> {
        let passports = |passport| Members::from_iter([("kit".to_owned(), passport)]);
        let changed = by_package(&passports(old), &passports(new));
        changed.into_iter().flat_map(|(_, lines)| lines).collect()
    }

    #[test]
    fn entries_are_matched_by_their_names() {
        let old = json!({ "tools": [{ "name": "b", "n": 1 }, { "name": "c" }, { "name": "d" }] });
        let new = json!({ "tools": [{ "name": "a" }, { "name": "c" }, { "name": "b", "n": 2 }] });
        let expected = [
            "passport.tools[b].n: 1 -> 2",
            r#"passport.tools[d]: removed {"name":"d"}"#,
            r#"passport.tools[a]: added {"name":"a"}"#,
            "passport.tools: in another order",
        ];
        assert_eq!(lines(old.clone(), new), expected);
        assert!(lines(old.clone(), old).is_empty());
    }

    #[test]
    fn entries_of_one_name_hide_no_difference() {
        let list = |first| json!([{ "name": "a", "n": first }, { "name": "a" }]);
        assert_eq!(lines(list(1), list(2)), ["passport[0].n: 1 -> 2"]);
        assert_eq!(lines(json!([1]), json!([1, 1])), ["passport: [1] -> [1,1]"]);
    }

    #[test]
    fn long_texts_are_shown_where_they_part() {
        let text = |middle| json!(format!("{0}{middle}{0}", "é".repeat(500)));
        let line = &lines(text("old"), text("new"))[0];
        assert!(line.contains("éoldé") && line.contains("énewé") && line.chars().count() < 250);
    }

    #[test]
    fn control_characters_are_spelled_out() {
        let found = lines(json!({}), json!({ "\u{1b}[2J": "\u{202e}" }));
        assert_eq!(found, [r#"passport.\u{1b}[2J: added "\u{202e}""#]);
    }
}
