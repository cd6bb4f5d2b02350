//! The text that a constant expression stands for, in any of the grammars.

use std::cell::Cell;
use std::collections::HashMap;

use tree_sitter::Node;

/// Nodes visited for one expression, the constants that it names included.
const MOST_NODES: u32 = 200;
/// Calls that give the text they are handed, or one that differs only in its margins.
const WRAPPERS: &[&str] = &["Some", "String::from", "Cow::Borrowed", "dedent", "textwrap.dedent"];
const CONVERSIONS: &[&str] =
    &["into", "to_string", "to_owned", "freeze", "strip", "trim", "trimIndent", "stripIndent"];
/// Kinds of node that stand for a value inside a string.
const INTERPOLATIONS: &[&str] = &["interpolation", "substitution", "expression", "variable_name"];

pub struct Reader<'t> {
    language: &'static str,
    contents: &'t [u8],
    /// None for a name that is given a value twice.
    constants: HashMap<&'t str, Option<Node<'t>>>,
    budget: Cell<u32>,
}

/// A field's name without its quotes, sigils, underscores and capitals.
pub fn plain_key(source: &str) -> String {
    source.chars().filter(char::is_ascii_alphanumeric).map(|it| it.to_ascii_lowercase()).collect()
}

impl<'t> Reader<'t> {
    pub fn new(language: &'static str, contents: &'t [u8]) -> Self {
        Reader { language, contents, constants: HashMap::new(), budget: Cell::new(0) }
    }

    pub fn source(&self, node: Node) -> &'t str {
        node.utf8_text(self.contents).unwrap_or_default()
    }

    pub fn add_constant(&mut self, name: Node<'t>, value: Node<'t>) {
        let name = self.source(name);
        let is_new = !self.constants.contains_key(name);
        self.constants.insert(name, is_new.then_some(value));
    }

    /// None unless the source alone says what the text is.
    pub fn text(&self, expression: Node) -> Option<String> {
        self.budget.set(MOST_NODES);
        self.evaluate(expression)
    }

    /// A docstring, or the first paragraph of a documentation comment.
    pub fn documentation(&self, node: Node) -> Option<String> {
        if node.kind() != "comment" {
            return Some(self.text(node)?.trim().to_owned());
        }
        let lines = self.source(node).strip_prefix("/**")?.trim_end_matches("*/").lines();
        let lines = lines.map(|line| line.trim().trim_start_matches('*').trim());
        let lines = lines.skip_while(|line| line.is_empty());
        let summary: Vec<&str> =
            lines.take_while(|it| !it.is_empty() && !it.starts_with('@')).collect();
        (!summary.is_empty()).then(|| summary.join("\n"))
    }

    fn evaluate(&self, node: Node) -> Option<String> {
        self.budget.set(self.budget.get().checked_sub(1)?);
        let mut cursor = node.walk();
        let parts = node.named_children(&mut cursor).filter(|part| !part.is_extra());
        let parts: Vec<Node> = parts.collect();
        let source = self.source(node);
        match (node.kind(), &parts[..]) {
            ("concatenated_string" | "chained_string", _) => self.joined(&parts),
            ("heredoc" | "nowdoc" | "heredoc_beginning", _) => self.here_document(node),
            ("simple_symbol", _) => source.strip_prefix(':').map(str::to_owned),
            (kind, _) if kind.contains("string") => self.string(source, &parts),
            ("binary_expression" | "binary_operator" | "additive_expression", [left, right]) => {
                let operator = self.contents[left.end_byte()..right.start_byte()].trim_ascii();
                matches!(operator, b"+" | b".").then(|| self.joined(&parts))?
            }
            ("call" | "call_expression" | "method_invocation", _) => self.converted(source, &parts),
            ("class_constant_access_expression", [_, name]) => self.evaluate(*name),
            ("parenthesized_expression" | "literal_element", [inner]) => self.evaluate(*inner),
            ("argument" | "value_argument" | "attribute_argument", [.., last]) => {
                self.evaluate(*last)
            }
            (_, []) => self.evaluate((*self.constants.get(source)?)?),
            _ => None,
        }
    }

    fn joined(&self, parts: &[Node]) -> Option<String> {
        parts.iter().map(|part| self.evaluate(*part)).collect()
    }

    /// `Some("text")` or `"text".into()`.
    fn converted(&self, source: &str, parts: &[Node]) -> Option<String> {
        let callee = *parts.first()?;
        if WRAPPERS.contains(&self.source(callee)) {
            return self.evaluate(parts.last()?.named_child(0)?);
        }
        let (receiver, method) = source.trim_end_matches("()").rsplit_once('.')?;
        let receiver = receiver.trim_end();
        let inner = if self.source(callee) == receiver { callee } else { callee.named_child(0)? };
        let text = CONVERSIONS.contains(&method).then(|| self.evaluate(inner))??;
        Some(match method {
            "strip" | "trim" => text.trim().to_owned(),
            "trimIndent" => without_margin(&text),
            _ => text,
        })
    }

    fn string(&self, source: &str, parts: &[Node]) -> Option<String> {
        if parts.iter().any(|part| INTERPOLATIONS.iter().any(|it| part.kind().contains(it))) {
            return None;
        }
        let (prefix, quoted) = source.split_at(source.find(['"', '\'', '`'])?);
        let is_block = quoted.starts_with("\"\"\"") || quoted.starts_with("'''");
        let quote = quoted.get(..if is_block { 3 } else { 1 })?;
        let body = quoted.trim_end_matches('#').strip_prefix(quote)?.strip_suffix(quote)?;
        if self.language == "kotlin" && body.contains('$') {
            return None;
        }
        let body = body.replace("\r\n", "\n");
        let has_margin = is_block && matches!(self.language, "java" | "csharp" | "swift");
        let body = if has_margin { without_margin(&body) } else { body };
        match (self.language, quote) {
            _ if prefix.contains('@') => Some(body.replace("\"\"", "\"")),
            _ if prefix.contains(['r', 'R', '#']) => Some(body),
            ("go", "`") | ("csharp" | "kotlin", "\"\"\"") => Some(body),
            ("php" | "ruby", "'") => Some(body.replace("\\'", "'").replace("\\\\", "\\")),
            _ => unescaped(&body),
        }
    }

    /// `<<~TAG` or `<<<'TAG'`, with the lines up to the tag.
    fn here_document(&self, node: Node) -> Option<String> {
        let rest = self.contents[node.start_byte()..].split(|byte| *byte == b'\n');
        let mut lines = rest.map_while(|line| str::from_utf8(line).ok());
        let is_tag = |letter: char| letter.is_alphanumeric() || letter == '_';
        let tag = lines.next()?.split(|it| !is_tag(it)).find(|word| !word.is_empty())?;
        let is_end = |line: &&str| line.trim_start().split(|it| !is_tag(it)).next() == Some(tag);
        let lines: Vec<&str> = lines.take_while(|line| !is_end(line)).collect();
        let text = without_margin(&lines.join("\n"));
        let is_computed = node.kind() != "nowdoc" && (text.contains("#{") || text.contains('$'));
        (!is_computed).then_some(text)
    }
}

/// Drops blank lines at the ends, and the indentation that the others share.
fn without_margin(text: &str) -> String {
    let written = text.lines().filter(|line| !line.trim().is_empty());
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = written.map(indent).min().unwrap_or(0);
    let lines: Vec<&str> = text.lines().map(|it| it.get(margin..).unwrap_or_default()).collect();
    lines.join("\n").trim_start_matches('\n').trim_end().to_owned()
}

/// None for an escape on which the languages do not agree.
fn unescaped(body: &str) -> Option<String> {
    let mut text = String::with_capacity(body.len());
    let mut letters = body.chars();
    while let Some(letter) = letters.next() {
        text.push(match letter {
            '\\' => match letters.next()? {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                'u' => {
                    let digits: String = letters.by_ref().take(4).collect();
                    char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?
                }
                same @ ('\\' | '"' | '\'' | '`' | '$') => same,
                _ => return None,
            },
            letter => letter,
        });
    }
    Some(text)
}
