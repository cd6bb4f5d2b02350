//! Attributes and doc comments, with `cfg` and `cfg_attr` applied.

use std::collections::BTreeSet;

use semver::Version;

use super::{Snippet, Syntax, literal};
use crate::engine::Place;
use crate::libraries::catalog;

/// Attributes that add and remove nothing that a server lists, or that a model reads.
const UNDERSTOOD: &[&str] = &[
    "doc",
    "derive",
    "allow",
    "warn",
    "deny",
    "expect",
    "forbid",
    "cfg",
    "deprecated",
    "must_use",
    "non_exhaustive",
    "repr",
    "inline",
    "serde",
    "schemars",
    "validate",
    "garde",
    "strum",
    "command",
    "clap",
    "arg",
    "group",
    "value",
    "sqlx",
    "diesel",
    "ts",
    "schema",
    "default",
    "skip",
    "async_trait",
    "automatically_derived",
    "mcp_tool",
    "json_schema",
    "tool",
    "tool_router",
    "tool_handler",
    "prompt_router",
    "prompt_handler",
    "task_handler",
    "wire",
    "cell",
    "builder",
    "error",
    "instrument",
];

/// Further attributes that leave what a function does as it is.
const KEEPING_FUNCTIONS: &[&str] = &[
    "main",
    "prompt",
    "cold",
    "track_caller",
    "no_mangle",
    "unsafe",
    "async_recursion",
    "cached",
    "once",
    "debug_handler",
    "path",
    "auto_enum",
];

/// `name`, `name = value` or `name(list)`.
#[derive(Clone, Debug, Default)]
pub struct Meta {
    /// The path's last segment.
    pub name: String,
    pub value: Option<Snippet>,
    pub list: Attributes,
    /// All of its source.
    pub source: Snippet,
}

#[derive(Clone, Debug, Default)]
pub struct Attributes(pub Vec<Meta>);

/// What `cfg` is told: a release build for Linux.
#[derive(Clone, Default)]
pub struct Configuration {
    pub features: BTreeSet<String>,
    /// For a model, the version that it stands for, which `since = "1.2"` asks about.
    pub version: Option<Version>,
}

impl Meta {
    fn parse(tokens: &[Syntax]) -> Meta {
        let end = tokens
            .iter()
            .position(|token| matches!(token.kind(), "=" | "token_tree"))
            .unwrap_or(tokens.len());
        let name = tokens[..end].last().map_or("", Syntax::last_name).to_owned();
        let mut meta = Meta { name, source: Snippet::of(tokens), ..Meta::default() };
        match tokens.get(end) {
            Some(equals) if equals.kind() == "=" => {
                meta.value = Some(Snippet::of(&tokens[end + 1..]))
            }
            Some(tree) => meta.list = Attributes::of_tree(tree),
            None => {}
        }
        meta
    }

    pub fn string(&self) -> Option<String> {
        literal::string(&self.value.as_ref()?.text)
    }

    /// The value as code. Older attributes put code in quotes.
    pub fn code(&self) -> Option<Snippet> {
        let value = self.value.clone()?;
        Some(
            self.string()
                .map_or_else(|| value.clone(), |text| Snippet::generated(text, value.place)),
        )
    }
}

impl Attributes {
    pub fn of_tree(tree: &Syntax) -> Self {
        Attributes(tree.arguments().iter().map(|part| Meta::parse(part)).collect())
    }

    pub fn get(&self, name: &str) -> Option<&Meta> {
        self.0.iter().find(|meta| meta.name == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Meta> {
        self.0.iter().filter(move |meta| meta.name == name)
    }

    pub fn string(&self, name: &str) -> Option<String> {
        self.get(name)?.string()
    }

    /// The source of a value.
    pub fn source(&self, name: &str) -> Option<&str> {
        Some(&self.get(name)?.value.as_ref()?.text)
    }

    /// The lists of all attributes of these names as one, in the order of the names.
    pub fn within(&self, names: &[&str]) -> Attributes {
        Attributes(
            names
                .iter()
                .flat_map(|name| self.all(name))
                .flat_map(|meta| meta.list.0.clone())
                .collect(),
        )
    }

    pub fn derives(&self, name: &str) -> bool {
        self.all("derive").any(|derive| derive.list.has(name))
    }

    /// An attribute of a function that may be a macro which changes what it does.
    pub fn rewriting_function(&self) -> Option<&Meta> {
        let is_known = |name: &str| UNDERSTOOD.contains(&name) || KEEPING_FUNCTIONS.contains(&name);
        self.0
            .iter()
            .find(|meta| !is_known(&meta.name) && !meta.source.text.starts_with("clippy::"))
    }

    /// An attribute that may be a macro which rewrites the item.
    pub fn not_understood(&self) -> Option<&Meta> {
        self.0.iter().find(|meta| !UNDERSTOOD.contains(&&*meta.name))
    }
}

impl Configuration {
    pub fn holds(&self, predicate: &Meta) -> bool {
        let mut parts = predicate.list.0.iter().map(|part| self.holds(part));
        match (predicate.name.as_str(), predicate.string().as_deref()) {
            ("all" | "cfg", None) => parts.all(|holds| holds),
            ("any", None) => parts.any(|holds| holds),
            ("not", None) => !parts.all(|holds| holds),
            ("feature", Some(feature)) => self.features.contains(feature),
            ("since", Some(version)) => {
                self.version.as_ref().is_some_and(|own| *own >= catalog::version(version))
            }
            ("unix" | "true", None) | ("target_has_atomic", _) => true,
            (_, Some(value)) => {
                matches!(value, "linux" | "unix" | "x86_64" | "gnu" | "64" | "little" | "unwind")
            }
            _ => false,
        }
    }

    fn add(&self, meta: Meta, attributes: &mut Attributes) {
        if meta.name != "cfg_attr" {
            attributes.0.push(meta);
        } else if meta.list.0.first().is_some_and(|predicate| self.holds(predicate)) {
            meta.list.0.into_iter().skip(1).for_each(|inner| self.add(inner, attributes));
        }
    }

    fn read(&self, node: &Syntax, attributes: &mut Attributes) {
        if let Some(attribute) = node.child("attribute") {
            self.add(Meta::parse(attribute.children()), attributes);
        } else if let Some(text) = doc_comment(node) {
            let value = Some(Snippet::generated(format!("{text:?}"), Place::NONE));
            attributes.0.push(Meta { name: "doc".to_owned(), value, ..Meta::default() });
        }
    }

    /// The children that are compiled, each with the attributes that stand before it.
    pub fn members(&self, parent: &Syntax) -> Vec<(Attributes, Syntax)> {
        let mut members = Vec::new();
        let mut attributes = Attributes::default();
        for child in parent.children().iter().filter(|child| child.is_named()) {
            match child.kind() {
                "attribute_item" | "line_comment" | "block_comment" => {
                    self.read(child, &mut attributes)
                }
                "inner_attribute_item" => {
                    let mut inner = Attributes::default();
                    self.read(child, &mut inner);
                    if !inner.all("cfg").all(|predicate| self.holds(predicate)) {
                        return Vec::new();
                    }
                }
                "visibility_modifier" | "label" | "shebang" | "empty_statement" => {}
                _ => {
                    let own = child.named().take_while(|own| own.kind() == "attribute_item");
                    own.for_each(|own| self.read(own, &mut attributes));
                    let attributes = std::mem::take(&mut attributes);
                    if attributes.all("cfg").all(|predicate| self.holds(predicate))
                        && !attributes.has("test")
                    {
                        members.push((attributes, child.clone()));
                    }
                }
            }
        }
        members
    }
}

/// The text of an outer doc comment.
pub fn doc_comment(node: &Syntax) -> Option<String> {
    let text = node.text();
    match node.kind() {
        "line_comment" if !text.starts_with("////") => {
            Some(text.strip_prefix("///")?.trim_end_matches(['\r', '\n']).to_owned())
        }
        "block_comment" if !text.starts_with("/***") => {
            Some(text.strip_prefix("/**")?.strip_suffix("*/")?.replace("\r\n", "\n"))
        }
        _ => None,
    }
}
