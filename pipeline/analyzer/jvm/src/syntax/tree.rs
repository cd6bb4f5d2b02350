//! Walks a tree-sitter tree.

use mcp_passport_analyzer_engine::limits;
pub use tree_sitter::Node;

use super::{Expr, File, Unit};
use crate::prelude::*;

/// Named children, without comments.
pub fn parts(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk())
        .filter(|child| !child.kind().ends_with("comment"))
        .collect()
}

/// All children, without comments.
pub fn tokens(node: Node) -> Vec<Node> {
    node.children(&mut node.walk()).filter(|child| !child.kind().ends_with("comment")).collect()
}

pub fn part<'a>(node: Node<'a>, kind: &str) -> Option<Node<'a>> {
    node.children(&mut node.walk()).find(|child| child.kind() == kind)
}

pub fn parts_of<'a>(node: Node<'a>, kind: &str) -> Vec<Node<'a>> {
    part(node, kind).map(parts).unwrap_or_default()
}

pub fn field<'a>(node: Node<'a>, name: &str) -> Option<Node<'a>> {
    node.child_by_field_name(name)
}

pub fn fields<'a>(node: Node<'a>, name: &str) -> Vec<Node<'a>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

pub struct Source<'a> {
    pub text: &'a str,
    pub unit: Rc<Unit>,
    pub file: File,
    /// The class being read.
    pub owner: Option<Str>,
    pub depth: u32,
}

impl<'a> Source<'a> {
    pub fn text(&self, node: Node) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }

    pub fn name(&self, node: Option<Node>) -> Str {
        node.map_or("", |node| self.text(node).trim_matches('`')).into()
    }

    pub fn place(&self, node: Node) -> Place {
        Place { file: self.unit.file, offset: node.start_byte() as u32 }
    }

    pub fn new_class(&self, name: &str, kind: ClassKind, node: Node) -> Class {
        let name = super::qualified(self.owner.as_deref().unwrap_or(&self.unit.package), name);
        Class::new(name, self.owner.clone(), &self.unit, kind, self.place(node))
    }

    pub fn note_damage(&mut self, node: Node) {
        self.file.damage = self.file.damage.or(Some(self.place(node)));
    }

    pub fn is_too_deep(&self) -> bool {
        self.depth >= limits::SYNTAX_DEPTH
    }

    /// What stands for a node that has a syntax error among its children or is nested too deeply.
    pub fn refusal(&self, node: Node) -> Option<Expr> {
        let is_broken = |node: Node| node.is_error() || node.is_missing();
        let is_list = node.kind() == "block";
        if self.is_too_deep() {
            let reason = format!("code nests deeper than {}", limits::SYNTAX_DEPTH);
            Some(Expr::Skipped(cause::LIMIT, reason, self.place(node)))
        } else if node.has_error()
            && (is_broken(node) || (!is_list && tokens(node).into_iter().any(is_broken)))
        {
            Some(Expr::Skipped(
                cause::SYNTAX,
                "the code cannot be parsed".to_owned(),
                self.place(node),
            ))
        } else {
            None
        }
    }

    pub fn unmodelled(&self, node: Node) -> Expr {
        Expr::Skipped(
            cause::UNMODELLED_FEATURE,
            format!("`{}` is not modelled", node.kind()),
            self.place(node),
        )
    }
}
