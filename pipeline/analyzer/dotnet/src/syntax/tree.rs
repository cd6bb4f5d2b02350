//! An owned copy of tree-sitter's tree, so that a body can be lowered long after its file was
//! parsed.

use std::ops::Range;
use std::rc::Rc;
use std::sync::LazyLock;

use super::text::{Preprocessed, preprocess};
use crate::engine::{Grammar, Place};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_c_sharp::LANGUAGE));

/// Nodes are stored in the order of the text, each before its children.
struct Entry {
    kind: &'static str,
    role: &'static str,
    is_named: bool,
    has_error: bool,
    bytes: Range<u32>,
    /// The index after its last descendant.
    end: u32,
}

struct Tree {
    source: Preprocessed,
    file: u32,
    entries: Vec<Entry>,
}

#[derive(Clone)]
pub struct Syntax {
    tree: Rc<Tree>,
    index: u32,
}

/// `symbols` are those that `#if` finds defined.
pub fn parse(source: &str, symbols: &[String], file: u32) -> Option<Syntax> {
    let source = preprocess(source, symbols);
    let parsed = GRAMMAR.parse(&source.text)?;
    let mut cursor = parsed.walk();
    let mut entries = Vec::<Entry>::new();
    let mut open = Vec::new();
    loop {
        let node = cursor.node();
        // The grammar leaves the expression `this` unnamed, like the keyword in other places.
        let is_keyword = |&parent: &usize| {
            matches!(
                entries[parent].kind,
                "modifier" | "parameter" | "constructor_initializer" | "indexer_declaration"
            )
        };
        let is_this = node.kind() == "this" && !open.last().is_some_and(is_keyword);
        open.push(entries.len());
        entries.push(Entry {
            kind: GRAMMAR.kind(node),
            role: GRAMMAR.role(&cursor),
            is_named: is_this || (node.is_named() && (!node.is_extra() || node.is_error())),
            has_error: node.has_error(),
            bytes: node.start_byte() as u32..node.end_byte() as u32,
            end: 0,
        });
        if cursor.goto_first_child() {
            continue;
        }
        loop {
            entries[open.pop()?].end = entries.len() as u32;
            if cursor.goto_next_sibling() {
                break;
            }
            if !cursor.goto_parent() {
                return Some(Syntax { tree: Rc::new(Tree { source, file, entries }), index: 0 });
            }
        }
    }
}

impl Syntax {
    fn entry(&self) -> &Entry {
        &self.tree.entries[self.index as usize]
    }

    fn at(&self, index: u32) -> Syntax {
        Syntax { tree: self.tree.clone(), index }
    }

    pub fn kind(&self) -> &'static str {
        self.entry().kind
    }

    pub fn role(&self) -> &'static str {
        self.entry().role
    }

    pub fn is_named(&self) -> bool {
        self.entry().is_named
    }

    pub fn has_error(&self) -> bool {
        self.entry().has_error
    }

    pub fn bytes(&self) -> Range<usize> {
        self.entry().bytes.start as usize..self.entry().bytes.end as usize
    }

    pub fn source(&self) -> &str {
        &self.tree.source.text
    }

    pub fn text(&self) -> &str {
        self.source().get(self.bytes()).unwrap_or("")
    }

    /// An identifier without the `@` that escapes a keyword.
    pub fn word(&self) -> &str {
        self.text().trim_start_matches('@')
    }

    pub fn name(&self) -> String {
        self.field("name").map(|name| name.word().to_owned()).unwrap_or_default()
    }

    pub fn place(&self) -> Place {
        Place { file: self.tree.file, offset: self.entry().bytes.start }
    }

    /// What the latest `#nullable` before it says.
    pub fn nullable_context(&self) -> Option<bool> {
        self.tree.source.nullable.iter().rev().find(|(at, _)| *at < self.bytes().start)?.1
    }

    /// Its children, punctuation and keywords included.
    pub fn tokens(&self) -> impl Iterator<Item = Syntax> + use<> {
        let parent = self.clone();
        let end = self.entry().end;
        let first = (self.index + 1 < end).then(|| self.at(self.index + 1));
        std::iter::successors(first, move |child| {
            (child.entry().end < end).then(|| parent.at(child.entry().end))
        })
    }

    pub fn children(&self) -> impl Iterator<Item = Syntax> + use<> {
        self.tokens().filter(Syntax::is_named)
    }

    pub fn all(&self, kind: &'static str) -> impl Iterator<Item = Syntax> + use<> {
        self.children().filter(move |child| child.kind() == kind)
    }

    pub fn child(&self, kind: &'static str) -> Option<Syntax> {
        self.all(kind).next()
    }

    pub fn first(&self) -> Option<Syntax> {
        self.children().next()
    }

    pub fn field(&self, role: &str) -> Option<Syntax> {
        self.tokens().find(|child| child.role() == role)
    }

    /// Whether a keyword, modifier or sign is among its children.
    pub fn has(&self, token: &str) -> bool {
        self.tokens()
            .any(|child| (!child.is_named() || child.kind() == "modifier") && child.text() == token)
    }

    /// The child that follows a sign or keyword.
    pub fn after(&self, token: &str) -> Option<Syntax> {
        let mut rest =
            self.tokens().skip_while(|child| child.is_named() || child.text() != token).skip(1);
        rest.find(|child| !child.kind().ends_with("comment"))
    }

    /// Its descendants of a kind, outside nested functions.
    pub fn own_descendants(&self, kind: &str) -> Vec<Syntax> {
        let mut found = Vec::new();
        let mut index = self.index + 1;
        while index < self.entry().end {
            let node = self.at(index);
            let is_function =
                matches!(node.kind(), "lambda_expression" | "local_function_statement");
            index = if is_function { node.entry().end } else { index + 1 };
            found.extend((node.kind() == kind).then_some(node));
        }
        found
    }
}
