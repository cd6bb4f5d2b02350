//! Reading what publishers write. Their fields vary in type, so every reader here is lenient.

use jiff::Timestamp;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use roxmltree::Node;
use serde_json::Value as Json;
use url::Url;

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Text as one path segment or query value.
pub(crate) fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

pub(crate) fn string(value: &Json) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}

pub(crate) fn items(value: &Json) -> &[Json] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The strings among these fields, each a string or a list, as one text.
pub(crate) fn words(record: &Json, fields: &[&str]) -> String {
    let values = fields
        .iter()
        .flat_map(|field| std::iter::once(&record[field]).chain(items(&record[field])));
    values.filter_map(Json::as_str).collect::<Vec<_>>().join("\n")
}

/// Reads RFC 3339 or an HTTP date.
pub(crate) fn instant(text: &str) -> Option<Timestamp> {
    text.parse().or_else(|_| jiff::fmt::rfc2822::DateTimeParser::new().parse_timestamp(text)).ok()
}

pub(crate) fn seconds(value: &Json) -> Option<i64> {
    Some(instant(value.as_str()?)?.as_second())
}

pub(crate) fn spell_time(seconds: i64) -> Option<String> {
    Some(Timestamp::from_second(seconds).ok()?.to_string())
}

pub(crate) fn date(value: &Json) -> Option<String> {
    spell_time(seconds(value)?)
}

pub(crate) fn now() -> i64 {
    Timestamp::now().as_second()
}

/// A repository's address in one spelling, without credentials, from the forms that manifests use.
pub fn repository_url(text: &str) -> Option<String> {
    let text = text.trim().trim_start_matches("scm:git:").trim_start_matches("git+");
    let url = match (text.strip_prefix("git@"), text.strip_prefix("github:")) {
        (Some(scp), _) => Url::parse(&format!("https://{}", scp.replacen(':', "/", 1))),
        (_, Some(short)) => Url::parse(&format!("https://github.com/{short}")),
        _ => Url::parse(text),
    };
    let url = url.ok()?;
    let host = url.host_str()?.trim_start_matches("www.").to_ascii_lowercase();
    let path = url.path().trim_end_matches('/').trim_end_matches(".git");
    if host == "github.com" {
        let mut parts = path.split('/').skip(1);
        return Some(
            format!("https://{host}/{}/{}", parts.next()?, parts.next()?).to_ascii_lowercase(),
        );
    }
    Some(format!("https://{host}{path}"))
}

pub(crate) fn children<'a, 'x>(
    node: Node<'a, 'x>,
    name: &'a str,
) -> impl Iterator<Item = Node<'a, 'x>> {
    node.children().filter(move |child| child.tag_name().name() == name)
}

pub(crate) fn child_text<'a>(node: Node<'a, '_>, name: &'a str) -> Option<&'a str> {
    children(node, name).next()?.text().map(str::trim)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repository_has_one_spelling() {
        for text in [
            "git+https://token@github.com/Acme/Tool.git",
            "git@github.com:acme/tool.git",
            "scm:git:git://github.com/acme/tool",
            "https://www.github.com/acme/tool/tree/main/src#readme",
            "github:acme/tool",
        ] {
            assert_eq!(
                repository_url(text).as_deref(),
                Some("https://github.com/acme/tool"),
                "{text}"
            );
        }
        assert_eq!(repository_url("https://github.com/acme"), None);
    }
}
