//! Blanks out what oxc rejects, so that the rest of a file can be read.
//!
//! oxc stops at its first error. tree-sitter does not, and so can tell which statement holds it.

use std::ops::Range;
use std::sync::LazyLock;

use tree_sitter::{Node, Tree};

use crate::engine::Grammar;

static GRAMMAR: LazyLock<Grammar> =
    LazyLock::new(|| Grammar::new(tree_sitter_typescript::LANGUAGE_TYPESCRIPT));

/// The nodes whose children can each be left out.
const SEQUENCES: &[&str] = &["program", "statement_block", "class_body", "switch_body"];

pub struct Repairer {
    /// Of the text before any repair. Blanking moves nothing.
    tree: Option<Tree>,
    blanked: Vec<Range<usize>>,
}

impl Repairer {
    pub fn new(text: &str) -> Self {
        Repairer { tree: GRAMMAR.parse(text), blanked: Vec::new() }
    }

    /// Replaces the smallest statement around an error with spaces.
    pub fn repair(&mut self, text: String, error: usize) -> String {
        let range = self.statement_at(error).unwrap_or_else(|| lines_at(text.as_bytes(), error));
        let mut bytes = text.into_bytes();
        bytes[range.clone()].iter_mut().filter(|byte| **byte != b'\n').for_each(|it| *it = b' ');
        self.blanked.push(range);
        String::from_utf8(bytes).unwrap_or_default()
    }

    fn statement_at(&self, error: usize) -> Option<Range<usize>> {
        let root = self.tree.as_ref()?.root_node();
        let token = root.descendant_for_byte_range(error, error + 1)?;
        let mut smallest = None;
        let mut parent = root;
        while let Some(child) = parent.child_with_descendant(token) {
            let is_statement = SEQUENCES.contains(&parent.kind()) && child.is_named();
            if is_statement && !self.blanked.contains(&child.byte_range()) && !is_lost(child, root)
            {
                smallest = Some(child.byte_range());
            }
            parent = child;
        }
        smallest
    }
}

/// Whether tree-sitter gave up on most of the file, as it may after a bracket that never closes.
fn is_lost(node: Node, root: Node) -> bool {
    node.is_error() && node.byte_range().len() * 2 > root.byte_range().len()
}

/// The top-level statement around an error, taken to start on a line that starts with a letter.
fn lines_at(bytes: &[u8], error: usize) -> Range<usize> {
    let starts_statement =
        |at: &usize| (*at == 0 || bytes[at - 1] == b'\n') && bytes[*at].is_ascii_alphabetic();
    let error = error.min(bytes.len().saturating_sub(1));
    let start = (0..bytes.len().min(error + 1)).rev().find(starts_statement).unwrap_or(0);
    start..(error + 1..bytes.len()).find(starts_statement).unwrap_or(bytes.len())
}
