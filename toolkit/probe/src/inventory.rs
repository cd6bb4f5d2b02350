//! Everything that a server offers.

use serde_json::Value;

use crate::{Error, Server};

/// One of the four paged lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Tools,
    Prompts,
    Resources,
    ResourceTemplates,
}

impl Kind {
    pub const ALL: [Self; 4] =
        [Self::Tools, Self::Prompts, Self::Resources, Self::ResourceTemplates];

    pub fn method(self) -> &'static str {
        ["tools/list", "prompts/list", "resources/list", "resources/templates/list"][self as usize]
    }

    /// The key that holds the items in a reply.
    pub fn key(self) -> &'static str {
        ["tools", "prompts", "resources", "resourceTemplates"][self as usize]
    }

    /// The field that tells one item from another.
    pub fn identifier(self) -> &'static str {
        ["name", "name", "uri", "uriTemplate"][self as usize]
    }

    pub(crate) fn capability(self) -> &'static str {
        ["tools", "prompts", "resources", "resources"][self as usize]
    }
}

/// The outcome of reading a list. The pages of one that failed are not kept.
#[derive(Clone, Debug, PartialEq)]
pub enum List {
    /// Every page, in the server's order, each definition as it was sent.
    Complete(Vec<Value>),
    /// The server does not declare the capability.
    NotOffered,
    /// Declared, but the server does not know the method. Never said of tools, where that is a
    /// failure.
    Unimplemented,
    Failed(Error),
}

impl List {
    /// All items, or why they are not known.
    pub fn complete(&self) -> Result<&[Value], Error> {
        match self {
            Self::Complete(items) => Ok(items),
            Self::NotOffered | Self::Unimplemented => Ok(&[]),
            Self::Failed(error) => Err(error.clone()),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Inventory {
    pub server: Server,
    pub tools: List,
    pub prompts: List,
    pub resources: List,
    pub resource_templates: List,
    /// Lines on stdout that were no messages.
    pub stray_lines: usize,
    /// Replies without `"jsonrpc": "2.0"`.
    pub unmarked_replies: usize,
}

impl Inventory {
    pub fn list(&self, kind: Kind) -> &List {
        [&self.tools, &self.prompts, &self.resources, &self.resource_templates][kind as usize]
    }
}
