//! Turns the matches of a language's query into signs.
//!
//! | Capture | Meaning |
//! |---|---|
//! | `@import`, `@constructor`, `@rewriter` | A sign of that kind |
//! | `@protocol` | The literal `tools/list`. It is no sign if it is also captured as `@request` |
//! | `@tool` | A registration. The matches that capture one node add up |
//! | `@record` | Data that is a definition if it has a name and an input schema |
//! | `@name`, `@description` | Expressions for those fields of the `@tool` or `@record` |
//! | `@key`, `@value` | A field, where the source spells its name out |
//! | `@function` | Gives the name where no field does, in the case that `#set! case` says |
//! | `@comment` | Gives the description where no field does |
//! | `@constant`, `@value` | A constant that an expression may name |
//!
//! With `#set! needs import`, a match counts only in a file that has an `@import`. With
//! `#set! otherwise chat` as well, a `@tool` in any other file is a chat client's.

use std::collections::{BTreeMap, BTreeSet};

use tree_sitter::{Node, Query, QueryCursor, QueryMatch, StreamingIterator};

use crate::languages::Language;
use crate::literal::{self, Reader};
use crate::{Kind, Sign};

/// Matches in progress at one time. Deep nesting could otherwise take quadratic time.
const OPEN_MATCHES: u32 = 256;

/// What the matches say of one `@tool` or `@record`.
#[derive(Default)]
struct Fields<'t> {
    line: u32,
    is_tool: bool,
    needs_import: bool,
    serves_chat: bool,
    has_schema: bool,
    name: Option<Node<'t>>,
    description: Option<Node<'t>>,
    function: Option<String>,
    comment: Option<Node<'t>>,
}

struct Findings<'t> {
    reader: Reader<'t>,
    /// Each with where it starts, and whether it needs an import.
    marks: Vec<(usize, Sign, bool)>,
    requests: BTreeSet<usize>,
    /// By the range of the node that holds them.
    records: BTreeMap<(usize, usize), Fields<'t>>,
}

/// None without a query, or for a text that is too broken to parse.
pub fn signs(language: &Language, contents: &[u8]) -> Option<Vec<Sign>> {
    let (grammar, query) = language.compiled()?;
    let tree = grammar.parse(contents)?;
    let mut findings = Findings {
        reader: Reader::new(language.name, contents),
        marks: Vec::new(),
        requests: BTreeSet::new(),
        records: BTreeMap::new(),
    };
    let mut cursor = QueryCursor::new();
    cursor.set_match_limit(OPEN_MATCHES);
    let mut matches = cursor.matches(query, tree.root_node(), contents);
    while let Some(found) = matches.next() {
        findings.add(query, found);
    }
    Some(findings.into_signs())
}

impl<'t> Findings<'t> {
    fn add(&mut self, query: &Query, found: &QueryMatch<'_, 't>) {
        let capture = |name: &str| {
            let mut captures = found.captures().iter();
            captures.find(|it| query.capture_names()[it.index as usize] == name).map(|it| it.node)
        };
        let setting = |key: &str| {
            let settings = query.property_settings(found.pattern_index);
            settings.iter().find(|setting| &*setting.key == key)?.value.as_deref()
        };
        let needs_import = setting("needs").is_some();
        let marks = [
            ("import", Kind::Import),
            ("constructor", Kind::Constructor),
            ("protocol", Kind::Protocol),
            ("rewriter", Kind::Rewriter),
        ];
        for (node, kind) in marks.iter().filter_map(|(name, kind)| Some((capture(name)?, *kind))) {
            let name = self.reader.source(node).trim_matches(['"', '\'']);
            let name = (kind == Kind::Import).then(|| name.to_owned());
            let sign = Sign { kind, line: line_of(node), name, description: None };
            self.marks.push((node.start_byte(), sign, needs_import));
        }
        self.requests.extend(capture("request").map(|node| node.start_byte()));
        if let Some((constant, value)) = capture("constant").zip(capture("value")) {
            self.reader.add_constant(constant, value);
        }

        let tool = capture("tool");
        let Some(owner) = tool.or(capture("record")) else { return };
        let key = capture("key").map(|key| literal::plain_key(self.reader.source(key)));
        let is_telling =
            |key: &str| ["name", "toolname", "description", "inputschema"].contains(&key);
        if tool.is_none() && key.as_deref().is_some_and(|key| !is_telling(key)) {
            return;
        }
        let fields = self.records.entry((owner.start_byte(), owner.end_byte())).or_default();
        fields.line = line_of(owner);
        fields.is_tool |= tool.is_some();
        fields.needs_import |= needs_import;
        fields.serves_chat |= setting("otherwise").is_some();
        match key.as_deref() {
            Some("name" | "toolname") => fields.name = capture("value"),
            Some("description") => fields.description = capture("value"),
            Some("inputschema") => fields.has_schema = true,
            _ => {}
        }
        fields.name = fields.name.or(capture("name"));
        fields.description = fields.description.or(capture("description"));
        fields.comment = fields.comment.or(capture("comment"));
        if let Some(function) = capture("function") {
            fields.function = Some(in_case(self.reader.source(function), setting("case")));
        }
    }

    fn into_signs(self) -> Vec<Sign> {
        let Findings { reader, mut marks, requests, records } = self;
        marks.retain(|(start, sign, _)| sign.kind != Kind::Protocol || !requests.contains(start));
        let has_import = marks.iter().any(|(_, sign, _)| sign.kind == Kind::Import);
        marks.retain(|(.., needs_import)| has_import || !needs_import);
        let mut signs: Vec<_> = marks.into_iter().map(|(start, sign, _)| (start, sign)).collect();
        for ((start, _), fields) in records {
            signs.extend(fields.into_sign(&reader, has_import).map(|sign| (start, sign)));
        }
        signs.sort_by_key(|(start, _)| *start);
        signs.dedup();
        signs.into_iter().map(|(_, sign)| sign).collect()
    }
}

impl Fields<'_> {
    fn into_sign(self, reader: &Reader, has_import: bool) -> Option<Sign> {
        let name = match self.name {
            Some(expression) => reader.text(expression),
            None => self.function,
        };
        let name = name.filter(|name| !name.is_empty() && !name.contains(char::is_whitespace));
        let kind = if self.is_tool && (has_import || !self.needs_import) {
            Kind::Registration
        } else if self.serves_chat {
            Kind::ChatTool
        } else if self.has_schema && name.is_some() {
            Kind::Definition
        } else {
            return None;
        };
        let description = match self.description {
            Some(expression) => reader.text(expression),
            None => self.comment.and_then(|comment| reader.documentation(comment)),
        };
        Some(Sign { kind, line: self.line, name, description })
    }
}

fn line_of(node: Node) -> u32 {
    node.start_position().row as u32 + 1
}

/// A tool's name, as an SDK makes it from that of a function or class.
fn in_case(name: &str, case: Option<&str>) -> String {
    let separator = match case {
        Some("snake") => '_',
        Some("kebab") => '-',
        _ => return name.to_owned(),
    };
    let name = name.strip_suffix("Async").filter(|rest| !rest.is_empty()).unwrap_or(name);
    let letters: Vec<char> = name.chars().collect();
    let mut result = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let before = at.checked_sub(1).map(|before| letters[before]);
        let ends_acronym = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
        let starts_word = letter.is_uppercase()
            && before
                .is_some_and(|it| it.is_alphanumeric() && (!it.is_uppercase() || ends_acronym));
        result.extend(starts_word.then_some(separator));
        result.extend(letter.to_lowercase());
    }
    result
}
