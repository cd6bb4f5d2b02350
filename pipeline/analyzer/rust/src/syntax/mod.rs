//! Syntax trees that own their source. A function's body is unfolded when it is first looked at.

pub mod attributes;
pub mod literal;
pub mod macro_rules;

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use tree_sitter::Tree;

use crate::engine::{Grammar, Kept, Place, SharedTree, limits, shared_tree};

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| Grammar::new(tree_sitter_rust::LANGUAGE));

/// The kind of a node that cannot be parsed.
pub const ERROR: &str = Grammar::BROKEN;
/// The kind of a node past the limit on nesting.
pub const TOO_DEEP: &str = "too deep";

/// A piece of source, and where it stands.
#[derive(Clone, Debug, Default)]
pub struct Snippet {
    pub text: String,
    pub place: Place,
    /// False for generated code, all of which is put down to `place`.
    pub is_verbatim: bool,
}

struct Parsed {
    text: String,
    tree: Tree,
}

impl SharedTree for Parsed {
    const WEIGHT: usize = 30;
}

impl Parsed {
    fn new(mut text: String) -> Self {
        let mut tree = GRAMMAR.parse(&text);
        if let Some(broken) = tree.as_ref().filter(|tree| tree.root_node().has_error())
            && separate_parameter_attributes(broken, &mut text)
        {
            tree = GRAMMAR.parse(&text);
        }
        // A text that the parser gives up on is read as a single error.
        let tree = tree.unwrap_or_else(|| {
            text = ")".to_owned();
            GRAMMAR.parse(&text).expect("one character is within the bound")
        });
        Parsed { text, tree }
    }
}

/// A package's file, with its number among the sources.
pub fn parse_file(path: &str, contents: &Arc<[u8]>, text: &str, file: u32) -> Syntax {
    let parsed = shared_tree(path, contents, || Parsed::new(format!("{text}\n")));
    root(Unit { parsed, place: Place { file, offset: 0 }, wrapping: Some(0) })
}

fn root(unit: Unit) -> Syntax {
    let unit = Rc::new(unit);
    convert(&unit, unit.parsed.tree.root_node(), "", 0)
}

struct Unit {
    parsed: Rc<Parsed>,
    place: Place,
    /// How many bytes of wrapping precede verbatim source.
    wrapping: Option<usize>,
}

#[derive(Clone)]
pub struct Syntax(Rc<Inner>);

struct Inner {
    unit: Rc<Unit>,
    kind: &'static str,
    field: &'static str,
    is_named: bool,
    has_error: bool,
    range: (usize, usize),
    children: OnceCell<Vec<Syntax>>,
}

impl Snippet {
    pub fn generated(text: impl Into<String>, place: Place) -> Self {
        Snippet { text: text.into(), place, is_verbatim: false }
    }

    /// The source from the first token to the last.
    pub fn of(tokens: &[Syntax]) -> Self {
        let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else {
            return Snippet::default();
        };
        let unit = &first.0.unit;
        let text = unit.parsed.text[first.0.range.0..last.0.range.1].to_owned();
        Snippet { text, place: first.place(), is_verbatim: unit.wrapping.is_some() }
    }

    /// The models, and the macros' arguments in them, are parsed once on each thread.
    fn parse(&self, before: &str, after: &str) -> Syntax {
        thread_local! {
            static PARSED: Kept<Syntax> = Kept::default();
        }
        let text = format!("{before}{}\n{after}", self.text);
        if self.is_verbatim || self.place != Place::NONE {
            return self.parse_wrapped(text, before.len());
        }
        PARSED.with(|kept| kept.get_or_make(&text, || self.parse_wrapped(text.clone(), 0)))
    }

    fn parse_wrapped(&self, text: String, wrapping: usize) -> Syntax {
        let wrapping = self.is_verbatim.then_some(wrapping);
        root(Unit { parsed: Parsed::new(text).into(), place: self.place, wrapping })
    }

    pub fn as_file(&self) -> Syntax {
        self.parse("", "")
    }

    fn part(&self, before: &str, after: &str, field: &str) -> Option<Syntax> {
        let file = self.parse(before, after);
        file.named().next().filter(|_| !file.has_error())?.field(field).cloned()
    }

    pub fn as_expression(&self) -> Option<Syntax> {
        self.part("const C: () = ", ";", "value")
    }

    pub fn as_block(&self) -> Option<Syntax> {
        self.part("const C: () = {", "};", "value")
    }

    pub fn as_type(&self) -> Option<Syntax> {
        self.part("type T = ", ";", "type")
    }

    pub fn as_token_tree(&self) -> Option<Syntax> {
        self.part("const C: () = m!(", ");", "value")?.child("token_tree").cloned()
    }
}

/// The grammar allows a parameter one attribute. Each further one is given a nameless parameter to
/// stand on, which readers pass over. True if there were any.
fn separate_parameter_attributes(tree: &Tree, text: &mut String) -> bool {
    let mut cursor = tree.walk();
    let mut gaps = Vec::new();
    let mut is_in_signature = false;
    let mut previous = ("", 0);
    'tokens: loop {
        while cursor.goto_first_child() {}
        let token = cursor.node();
        match (&text[token.byte_range()], previous) {
            ("fn", _) => is_in_signature = true,
            ("{" | ";", _) => is_in_signature = false,
            ("#", ("]", end)) if is_in_signature => gaps.push(end..token.start_byte()),
            _ => {}
        }
        if !token.is_missing() {
            previous = (&text[token.byte_range()], token.end_byte());
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                break 'tokens;
            }
        }
    }
    let mut kept = 0;
    let mut mended = String::with_capacity(text.len());
    for gap in &gaps {
        mended +=
            &format!("{}{:<2$}", &text[kept..gap.start], "_,", gap.len().min(u16::MAX.into()));
        kept = gap.end;
    }
    *text = mended + &text[kept..];
    !gaps.is_empty()
}

fn convert(unit: &Rc<Unit>, node: tree_sitter::Node, field: &'static str, depth: u32) -> Syntax {
    let is_too_deep = depth > limits::SYNTAX_DEPTH;
    let kind = if is_too_deep { TOO_DEEP } else { GRAMMAR.kind(node) };
    let children = OnceCell::new();
    let is_body = kind == "block" && field == "body" && depth < 8;
    let has_error = node.has_error();
    if !is_body {
        children
            .get_or_init(|| if is_too_deep { Vec::new() } else { children_of(unit, node, depth) });
    }
    let range = (node.start_byte(), node.end_byte());
    Syntax(Rc::new(Inner {
        unit: unit.clone(),
        kind,
        field,
        is_named: node.is_named(),
        has_error,
        range,
        children,
    }))
}

fn children_of(unit: &Rc<Unit>, node: tree_sitter::Node, depth: u32) -> Vec<Syntax> {
    let mut children = Vec::new();
    if node.child_count() == 0 {
        return children;
    }
    let mut cursor = node.walk();
    let mut has_more = cursor.goto_first_child();
    while has_more {
        let field = GRAMMAR.role(&cursor);
        children.push(convert(unit, cursor.node(), field, depth + 1));
        has_more = cursor.goto_next_sibling();
    }
    children
}

impl Syntax {
    pub fn kind(&self) -> &'static str {
        self.0.kind
    }

    pub fn text(&self) -> &str {
        &self.0.unit.parsed.text[self.0.range.0..self.0.range.1]
    }

    /// An identifier without its `r#`.
    pub fn name(&self) -> &str {
        self.text().strip_prefix("r#").unwrap_or(self.text())
    }

    pub fn has_error(&self) -> bool {
        self.0.has_error
    }

    /// Whether anything but the bodies of its functions is broken.
    pub fn has_broken_outline(&self) -> bool {
        let is_broken = |child: &Syntax| child.kind() != "block" && child.has_broken_outline();
        self.has_error()
            && (self.kind() == ERROR
                || self.children().is_empty()
                || self.children().iter().any(is_broken))
    }

    pub fn is_comment(&self) -> bool {
        matches!(self.kind(), "line_comment" | "block_comment")
    }

    pub fn place(&self) -> Place {
        let unit = &self.0.unit;
        let further = unit.wrapping.map_or(0, |wrapping| self.0.range.0.saturating_sub(wrapping));
        Place { offset: unit.place.offset + further as u32, ..unit.place }
    }

    /// The source between the end of this node and the start of a later one.
    pub fn text_until(&self, later: &Syntax) -> &str {
        &self.0.unit.parsed.text[self.0.range.1..later.0.range.0]
    }

    /// Every child, punctuation and comments included.
    pub fn children(&self) -> &[Syntax] {
        self.0.children.get_or_init(|| {
            let unit = &self.0.unit;
            let (start, end) = self.0.range;
            let node = unit.parsed.tree.root_node().descendant_for_byte_range(start, end);
            node.map(|node| children_of(unit, node, 8)).unwrap_or_default()
        })
    }

    /// The children that are neither punctuation nor comments.
    pub fn named(&self) -> impl DoubleEndedIterator<Item = &Syntax> {
        self.children().iter().filter(|child| child.is_named() && !child.is_comment())
    }

    pub fn is_named(&self) -> bool {
        self.0.is_named
    }

    pub fn field(&self, name: &str) -> Option<&Syntax> {
        self.children().iter().find(|child| child.0.field == name)
    }

    pub fn field_name(&self, name: &str) -> &str {
        self.field(name).map_or("", Syntax::name)
    }

    pub fn child(&self, kind: &str) -> Option<&Syntax> {
        self.children().iter().find(|child| child.kind() == kind)
    }

    /// What stands between a token tree's brackets, without comments.
    pub fn tokens(&self) -> Vec<Syntax> {
        let children = self.children();
        let inner = children.get(1..children.len().saturating_sub(1)).unwrap_or_default();
        inner.iter().filter(|token| !token.is_comment()).cloned().collect()
    }

    /// A token tree's comma-separated parts.
    pub fn arguments(&self) -> Vec<Vec<Syntax>> {
        let mut parts = vec![Vec::<Syntax>::new()];
        let mut angles = 0usize;
        for token in self.tokens() {
            let part = parts.last_mut().expect("there is always a part");
            match token.kind() {
                "<" if angles > 0 || part.last().is_some_and(|last| last.kind() == "::") => {
                    angles += 1
                }
                ">" | ">>" => angles = angles.saturating_sub(token.text().len()),
                "," if angles == 0 => {
                    parts.push(Vec::new());
                    continue;
                }
                _ => {}
            }
            part.push(token);
        }
        parts.retain(|part| !part.is_empty());
        parts
    }

    /// Whether a node of one of these kinds is at or below this one.
    pub fn contains(&self, kinds: &[&str]) -> bool {
        kinds.contains(&self.kind()) || self.children().iter().any(|child| child.contains(kinds))
    }

    /// The last segment of a path.
    pub fn last_name(&self) -> &str {
        let inner =
            self.field("name").or_else(|| self.field("type")).or_else(|| self.field("function"));
        inner.map_or_else(|| self.name(), Syntax::last_name)
    }

    /// The arguments of a generic type, without lifetimes.
    pub fn type_arguments(&self) -> Vec<Syntax> {
        let arguments = self.field("type_arguments").into_iter().flat_map(Syntax::named);
        arguments
            .filter(|argument| !matches!(argument.kind(), "lifetime" | "type_binding"))
            .cloned()
            .collect()
    }
}
