//! Parses with tree-sitter, for the front ends that read their language through it.

use std::ops::ControlFlow;

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree, TreeCursor};

/// Recovery from errors can take quadratic time, so the parser's progress reports are counted.
const REPORTS_PER_KILOBYTE: usize = 200;

/// A language's grammar. Kept in a static, it gives names that last as long as the program.
pub struct Grammar {
    language: Language,
    kinds: Vec<String>,
    roles: Vec<String>,
}

impl Grammar {
    /// The kind of a node that does not parse.
    pub const BROKEN: &str = "ERROR";

    pub fn new(language: impl Into<Language>) -> Self {
        let language = language.into();
        let kinds = (0..language.node_kind_count() as u16)
            .map(|id| language.node_kind_for_id(id).unwrap_or_default().to_owned());
        let roles = (0..=language.field_count() as u16)
            .map(|id| language.field_name_for_id(id).unwrap_or_default().to_owned());
        Grammar { kinds: kinds.collect(), roles: roles.collect(), language }
    }

    /// None for a text that is so broken that recovering from its errors would take too long.
    pub fn parse(&self, text: impl AsRef<[u8]>) -> Option<Tree> {
        let text = text.as_ref();
        let mut parser = Parser::new();
        parser.set_language(&self.language).ok()?;
        let mut reports = (text.len() / 1024 + 8) * REPORTS_PER_KILOBYTE;
        let mut progress = |_: &ParseState| {
            reports = reports.saturating_sub(1);
            if reports == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let mut read = |offset: usize, _| text.get(offset..).unwrap_or_default();
        let options = ParseOptions::new().progress_callback(&mut progress);
        parser.parse_with_options(&mut read, None, Some(options))
    }

    pub fn kind(&self, node: Node) -> &str {
        self.kinds.get(usize::from(node.kind_id())).map_or(Self::BROKEN, String::as_str)
    }

    /// What the node at the cursor is to its parent, or an empty text.
    pub fn role(&self, cursor: &TreeCursor) -> &str {
        cursor.field_id().map_or("", |id| &self.roles[usize::from(id.get())])
    }
}
