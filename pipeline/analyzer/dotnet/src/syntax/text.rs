//! Work on a file's text before it is parsed: decoding, indexing and conditional compilation.

use std::borrow::Cow;

use memchr::memmem;

pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match bytes {
        [0xff, 0xfe, rest @ ..] => {
            let units: Vec<u16> =
                rest.as_chunks().0.iter().map(|pair| u16::from_le_bytes(*pair)).collect();
            String::from_utf16_lossy(&units).into()
        }
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest),
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The names that a file may declare as types or extension methods. Too many only cost a parse.
pub fn declared_names(text: &str) -> Vec<&str> {
    let mut names = Vec::new();
    let word_before = |end: usize| {
        let mut before = text[..end].trim_end();
        if before.ends_with('>') {
            before = &before[..before.rfind('<').unwrap_or(0)];
        }
        before.rsplit(|c| !is_word(c)).next()
    };
    for keyword in ["class", "struct", "record", "interface", "enum"] {
        for at in memmem::find_iter(text.as_bytes(), keyword) {
            let rest = text[at + keyword.len()..].strip_prefix(char::is_whitespace).unwrap_or("");
            names.extend(rest.trim_start().trim_start_matches('@').split(|c| !is_word(c)).next());
        }
    }
    let has_blocks = text.contains("extension(") || text.contains("extension<");
    for at in memchr::memchr_iter(b'(', text.as_bytes()) {
        let rest = text[at + 1..].trim_start();
        if has_blocks || rest.starts_with("this ") || rest.starts_with('[') {
            names.extend(word_before(at));
        }
    }
    names.sort_unstable();
    names.dedup();
    names
}

pub struct Preprocessed {
    /// With directives and inactive lines blanked, so that offsets still hold.
    pub text: String,
    /// Where nullable annotations are switched on, off, or back to the project's setting.
    pub nullable: Vec<(usize, Option<bool>)>,
}

pub fn preprocess(source: &str, symbols: &[String]) -> Preprocessed {
    let mut symbols: Vec<&str> = symbols.iter().map(String::as_str).collect();
    let mut text = String::with_capacity(source.len());
    let mut nullable = Vec::new();
    // For each open `#if`: whether its current branch is active, and whether an earlier one was.
    let mut branches: Vec<(bool, bool)> = Vec::new();
    let mut open = Open::Nothing;
    for line in source.split_inclusive('\n') {
        let is_active = branches.last().is_none_or(|branch| branch.0);
        let directive = line.trim_start().strip_prefix('#').filter(|_| open == Open::Nothing);
        if is_active && directive.is_none() {
            open = open.after(line);
            text.push_str(line);
            continue;
        }
        let directive = directive.unwrap_or("").split("//").next().unwrap_or("").trim();
        let (word, rest) =
            directive.split_at(directive.find(|c| !is_word(c)).unwrap_or(directive.len()));
        let holds = || word == "else" || condition(&rest.replace(' ', ""), &symbols, 0);
        match (word, branches.last_mut()) {
            ("if", _) => branches.push((is_active && holds(), !is_active)),
            ("elif" | "else", Some((active, done))) => {
                *done |= *active;
                *active = !*done && holds();
            }
            ("endif", _) => {
                branches.pop();
            }
            ("define", _) if is_active => symbols.push(rest.trim()),
            ("undef", _) if is_active => symbols.retain(|symbol| *symbol != rest.trim()),
            ("nullable", _) if is_active && !rest.contains("warnings") => {
                nullable.push((
                    text.len(),
                    (!rest.contains("restore")).then(|| rest.contains("enable")),
                ));
            }
            _ => {}
        }
        text.extend(line.bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' }));
    }
    Preprocessed { text, nullable }
}

fn condition(text: &str, symbols: &[&str], depth: u32) -> bool {
    const DEEPEST: u32 = 32;
    if depth > DEEPEST {
        return false;
    }
    let holds = |text: &str| condition(text, symbols, depth + 1);
    for operator in ["||", "&&", "==", "!="] {
        let mut nesting = 0;
        for (at, c) in text.char_indices() {
            nesting += i32::from(c == '(') - i32::from(c == ')');
            if nesting == 0 && text[at..].starts_with(operator) {
                let left = holds(&text[..at]);
                let right = holds(&text[at + 2..]);
                return match operator {
                    "||" => left || right,
                    "&&" => left && right,
                    _ => (left == right) == (operator == "=="),
                };
            }
        }
    }
    match (text.strip_prefix('!'), text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')))
    {
        (Some(negated), _) => !holds(negated),
        (_, Some(inner)) => holds(inner),
        _ => text == "true" || symbols.contains(&text),
    }
}

/// A token that spans lines, inside which `#` starts no directive.
#[derive(Clone, Copy, PartialEq)]
enum Open {
    Nothing,
    Comment,
    Verbatim,
    Raw(usize),
}

impl Open {
    fn after(mut self, line: &str) -> Open {
        let mut rest = line.as_bytes();
        while !rest.is_empty() {
            let quotes = rest.iter().take_while(|byte| **byte == b'"').count();
            let (next, length) = match (self, rest) {
                (Open::Nothing, [b'/', b'/', ..]) => break,
                (Open::Nothing, [b'/', b'*', ..]) => (Open::Comment, 2),
                (Open::Nothing, [b'@', b'"', ..]) => (Open::Verbatim, 2),
                (Open::Nothing, [b'@', b'$', b'"', ..]) => (Open::Verbatim, 3),
                (Open::Nothing, _) if quotes >= 3 => (Open::Raw(quotes), quotes),
                (Open::Nothing, [quote @ (b'"' | b'\''), ..]) => {
                    let mut at = 1;
                    while at < rest.len() && rest[at] != *quote {
                        at += if rest[at] == b'\\' { 2 } else { 1 };
                    }
                    (self, at + 1)
                }
                (Open::Comment, [b'*', b'/', ..]) => (Open::Nothing, 2),
                (Open::Verbatim, _) if quotes % 2 == 1 => (Open::Nothing, quotes),
                (Open::Raw(needed), _) if quotes >= needed => (Open::Nothing, quotes),
                _ => (self, quotes.max(1)),
            };
            self = next;
            rest = rest.get(length..).unwrap_or_default();
        }
        self
    }
}
