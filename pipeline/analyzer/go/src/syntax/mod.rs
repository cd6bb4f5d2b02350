//! Go source as an owned tree, so that a function can be lowered long after its file was parsed.

use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use tree_sitter::TreeCursor;

use crate::engine::{Grammar, SharedTree, limits, shared_tree};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_go::LANGUAGE));

/// The kind of a node that does not parse.
pub const BROKEN: &str = Grammar::BROKEN;
/// The kind of a node that nests past the limit.
pub const TOO_DEEP: &str = "too_deep";

pub type Syntax = Rc<Tree>;

pub struct Tree {
    pub kind: &'static str,
    /// Its role in its parent, or empty.
    pub role: &'static str,
    pub start: u32,
    end: u32,
    /// Its operator, `:=` or `*`, if it has one.
    pub token: &'static str,
    pub has_error: bool,
    pub children: Vec<Syntax>,
    source: Rc<str>,
}

impl Tree {
    pub fn text(&self) -> &str {
        self.source.get(self.start as usize..self.end as usize).unwrap_or_default()
    }

    /// The file's text up to this node.
    pub fn preceding(&self) -> &str {
        self.source.get(..self.start as usize).unwrap_or_default()
    }

    pub fn child(&self, role: &str) -> Option<&Syntax> {
        self.children.iter().find(|child| child.role == role)
    }

    pub fn all(&self, role: &'static str) -> impl Iterator<Item = &Syntax> {
        self.children.iter().filter(move |child| child.role == role)
    }

    /// The children of the child in a role.
    pub fn list(&self, role: &str) -> &[Syntax] {
        self.child(role).map_or(&[], |child| &child.children)
    }

    pub fn text_of(&self, role: &str) -> &str {
        self.child(role).map_or("", |child| child.text())
    }

    /// The statements of a block or case.
    pub fn statements(&self) -> &[Syntax] {
        self.children
            .iter()
            .find(|child| child.kind == "statement_list")
            .map_or(&[], |list| &list.children)
    }

    /// The specs of a declaration, whether or not they are in brackets.
    pub fn specs(&self) -> &[Syntax] {
        match self.children.first() {
            Some(list) if list.kind.ends_with("_list") => &list.children,
            _ => &self.children,
        }
    }

    /// Whether it or any node within passes a test.
    pub fn contains(&self, test: &dyn Fn(&Tree) -> bool) -> bool {
        test(self) || self.children.iter().any(|child| child.contains(test))
    }

    /// A string literal's value. None for bytes that are not UTF-8.
    pub fn string(&self) -> Option<String> {
        let inner = self.text().get(1..self.text().len().checked_sub(1)?)?;
        match self.kind {
            "raw_string_literal" => Some(inner.replace('\r', "")),
            "interpreted_string_literal" => String::from_utf8(unescape(inner)?).ok(),
            _ => None,
        }
    }
}

pub fn unparenthesized(mut node: &Syntax) -> &Syntax {
    while let (
        "parenthesized_expression" | "parenthesized_type" | "literal_element" | "type_elem",
        [inner],
    ) = (node.kind, &node.children[..])
    {
        node = inner;
    }
    node
}

/// The bytes that the inside of a quoted literal stands for.
pub fn unescape(mut rest: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(rest.len());
    while let Some((before, after)) = rest.split_once('\\') {
        bytes.extend(before.bytes());
        let letter = *after.as_bytes().first()?;
        let (from, to, radix) = match letter {
            b'x' => (1, 3, 16),
            b'u' => (1, 5, 16),
            b'U' => (1, 9, 16),
            b'0'..=b'7' => (0, 3, 8),
            _ => (1, 1, 0),
        };
        let number = || u32::from_str_radix(after.get(from..to)?, radix).ok();
        match letter {
            b'u' | b'U' => bytes.extend(char::from_u32(number()?)?.to_string().bytes()),
            b'x' | b'0'..=b'7' => bytes.push(number()? as u8),
            _ => bytes.push(
                b"\x07\x08\x0c\n\r\t\x0b\\'\""
                    [b"abfnrtv\\'\"".iter().position(|known| *known == letter)?],
            ),
        }
        rest = after.get(to..)?;
    }
    bytes.extend(rest.bytes());
    Some(bytes)
}

pub fn parse(text: &str) -> Option<Syntax> {
    let mut tree = GRAMMAR.parse(text)?;
    if tree.root_node().has_error() && text.contains("new(") {
        tree = GRAMMAR.parse(disguise_new(text))?;
    }
    Some(convert(&mut tree.walk(), &text.into(), 0))
}

/// The same for a package's file, which other releases may share.
pub fn parse_file(path: &str, contents: &Arc<[u8]>) -> Option<Syntax> {
    struct File(Option<Syntax>);
    impl SharedTree for File {
        const WEIGHT: usize = 30;
    }
    shared_tree(path, contents, || File(parse(&String::from_utf8_lossy(contents)))).0.clone()
}

/// The grammar wants a type after `new(`, and Go 1.26 allows an expression. Under another name of
/// the same length it parses as a call; names are read from the original text.
fn disguise_new(text: &str) -> Vec<u8> {
    const TYPE_STARTS: [&str; 7] = ["[", "*", "map[", "struct", "chan ", "func(", "interface"];
    let mut bytes = text.as_bytes().to_vec();
    for (at, call) in text.match_indices("new(") {
        if !TYPE_STARTS.iter().any(|start| text[at + call.len()..].starts_with(start)) {
            bytes[at] = b'N';
        }
    }
    bytes
}

fn convert(cursor: &mut TreeCursor, source: &Rc<str>, depth: u32) -> Syntax {
    let node = cursor.node();
    let mut tree = Tree {
        kind: if node.is_missing() { BROKEN } else { GRAMMAR.kind(node) },
        role: GRAMMAR.role(cursor),
        start: node.start_byte() as u32,
        end: node.end_byte() as u32,
        token: "",
        has_error: node.has_error(),
        children: Vec::new(),
        source: source.clone(),
    };
    if depth >= limits::SYNTAX_DEPTH {
        tree.kind = TOO_DEEP;
    } else if !tree.kind.ends_with("string_literal") && cursor.goto_first_child() {
        loop {
            let child = cursor.node();
            let kind = GRAMMAR.kind(child);
            if child.is_named() {
                tree.children
                    .extend((kind != "comment").then(|| convert(cursor, source, depth + 1)));
            } else if matches!(kind, ":=" | "*") || (cursor.field_id().is_some() && kind != ",") {
                tree.token = kind;
            }
            if !cursor.goto_next_sibling() {
                break;
            }
        }
        cursor.goto_parent();
    }
    Rc::new(tree)
}
