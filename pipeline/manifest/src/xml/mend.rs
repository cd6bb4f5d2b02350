//! Preparing a build file for the XML parser, which is strict and recurses.

const MAX_DEPTH: i32 = 100;
const ENTITIES: &[&str] = &["&lt;", "&gt;", "&amp;", "&quot;", "&apos;", "&#"];

/// The root element alone, without what Maven tolerates and the parser refuses: entities such as
/// `&oslash;`, prefixes that are not declared, control characters, and `--` in comments. The
/// document type goes too, so no entity is ever expanded.
pub fn mended(text: &str) -> Result<String, &'static str> {
    let mut mended = String::new();
    let mut depth = 0;
    let mut rest = text;
    while let Some(start) = rest.find('<') {
        if depth > 0 {
            push_text(&mut mended, &rest[..start]);
        }
        let length = markup_length(&rest[start..]).ok_or("a tag is not closed")?;
        let markup = &rest[start..start + length];
        rest = &rest[start + length..];
        if markup.starts_with("<![CDATA[") {
            mended += markup;
        } else if !markup.starts_with("<!") && !markup.starts_with("<?") {
            push_text(&mut mended, &without_prefixes(markup));
            if markup.starts_with("</") {
                depth -= 1;
            } else if depth >= MAX_DEPTH {
                return Err("it is nested too deeply");
            } else if !markup.ends_with("/>") {
                depth += 1;
            }
            if depth <= 0 {
                break;
            }
        }
    }
    Ok(mended)
}

/// The length of the tag, comment or declaration that the text starts with.
fn markup_length(text: &str) -> Option<usize> {
    for (opening, closing) in [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")] {
        if let Some(inside) = text.strip_prefix(opening) {
            return Some(opening.len() + inside.find(closing)? + closing.len());
        }
    }
    // A document type ends where its inner declarations begin, and each is skipped in its turn.
    let is_end = |c: char| c == '>' || (c == '[' && text.starts_with("<!"));
    unquoted(text).find(|(_, c)| is_end(*c)).map(|(at, _)| at + 1)
}

/// The characters of a tag outside its attributes' values.
fn unquoted(tag: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quote = None;
    tag.char_indices().filter(move |&(_, c)| {
        match quote {
            None if matches!(c, '"' | '\'') => quote = Some(c),
            Some(open) if open == c => quote = None,
            _ => {}
        }
        quote.is_none()
    })
}

/// Drops the prefix of the element's name, and makes those of attributes part of their names.
fn without_prefixes(tag: &str) -> String {
    let name_start = if tag.starts_with("</") { 2 } else { 1 };
    let name_end = tag.find(char::is_whitespace).unwrap_or(tag.len());
    let local_start = tag[..name_end].find(':').map_or(name_start, |colon| colon + 1);
    let mut plain = tag.to_owned();
    for (at, _) in unquoted(tag).filter(|(_, c)| *c == ':') {
        plain.replace_range(at..=at, "_");
    }
    plain.replace_range(name_start..local_start, "");
    plain
}

fn push_text(mended: &mut String, text: &str) {
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let is_unknown_entity = c == '&' && !ENTITIES.iter().any(|known| rest.starts_with(known));
        rest = &rest[c.len_utf8()..];
        if is_unknown_entity {
            let after_name =
                rest.trim_start_matches(|c: char| c.is_alphanumeric() || ".-_".contains(c));
            match after_name.strip_prefix(';') {
                Some(after) => rest = after,
                None => *mended += "&amp;",
            }
        } else if c >= ' ' || matches!(c, '\t' | '\n' | '\r') {
            mended.push(c);
        }
    }
}
