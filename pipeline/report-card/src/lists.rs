//! A server's lists as a value of their own: saved in a file, pasted, or taken from a passport.

use mcp_passport_model::{Finding, Release, listing};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::card::Subject;

/// The parts of a tool that its score depends on.
const SCORED_FIELDS: [&str; 5] = [
    "/name",
    "/description",
    "/inputSchema",
    "/annotations/readOnlyHint",
    "/annotations/destructiveHint",
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Lists {
    pub tools: Vec<Value>,
    pub prompts: Vec<Value>,
    pub resources: Vec<Value>,
    pub resource_templates: Vec<Value>,
    pub instructions: Option<String>,
    /// Why `tools` may not be the whole list.
    #[serde(skip)]
    pub unknown: Vec<String>,
}

impl Lists {
    /// Reads a [saved list](listing). The error names what is wrong.
    pub fn parse(text: &str) -> Result<Self, String> {
        Self::from_json(listing::parse(text)?)
    }

    /// From an object with the lists as a server sent them.
    pub fn from_json(mut whole: Value) -> Result<Self, String> {
        if !whole["tools"].is_array() {
            return Err("expected an object with \"tools\"".into());
        }
        let instructions = Option::deserialize(&whole["instructions"])
            .map_err(|_| "\"instructions\" must be a string")?;
        let mut list = |key: &str| match whole[key].take() {
            Value::Array(items) if items.iter().all(Value::is_object) => Ok(items),
            Value::Null => Ok(Vec::new()),
            _ => Err(format!("\"{key}\" must be a list of objects")),
        };
        Ok(Self {
            tools: list("tools")?,
            prompts: list("prompts")?,
            resources: list("resources")?,
            resource_templates: list("resourceTemplates")?,
            instructions,
            unknown: Vec::new(),
        })
    }

    /// What a release lists by default, as far as its source tells. An item with a gap where the
    /// rules look is left out, since a description that is not known is not a missing one.
    pub fn of_release(release: &Release) -> Self {
        let mut lists =
            Self { instructions: release.server.instructions.clone(), ..Self::default() };
        if release.is_folded() {
            lists
                .unknown
                .push("this record holds the release's hashes, not its definitions".into());
        } else if !release.knows("/tools")
            || release.toolset_contract_hash.is_none() && release.default_tools().next().is_none()
        {
            let gap = release
                .server
                .gaps
                .iter()
                .find(|gap| gap.overlaps("/tools"))
                .map(|gap| gap.reason.as_str());
            let reason =
                gap.or(release.status_reason.as_deref()).unwrap_or(release.status.as_str());
            lists.unknown.push(format!("the tool list: {reason}"));
        }
        for tool in release.default_tools() {
            match tool
                .finding
                .gaps
                .iter()
                .find(|gap| SCORED_FIELDS.iter().any(|field| gap.overlaps(field)))
            {
                Some(gap) => {
                    lists.unknown.push(format!("{}{}: {}", tool.name(), gap.path, gap.reason))
                }
                None if tool.finding.evidence.is_strong() => {
                    lists.tools.push(Value::clone(&tool.definition))
                }
                None => lists.unknown.push(format!(
                    "{}: its evidence is only `{}`",
                    tool.name(),
                    tool.finding.evidence.method
                )),
            }
        }
        let is_listed = |finding: &Finding| finding.complete && finding.conditional.is_none();
        lists.prompts.extend(
            release
                .prompts
                .iter()
                .filter(|prompt| is_listed(&prompt.finding))
                .map(|prompt| prompt.whole()),
        );
        for resource in release.resources.iter().filter(|resource| is_listed(&resource.finding)) {
            if resource.is_template { &mut lists.resource_templates } else { &mut lists.resources }
                .push(resource.whole());
        }
        lists
    }

    /// As a release, to match or compare. With anything `unknown`, only the tools count as listed.
    pub fn to_release(&self) -> Release {
        Release::live(&if self.unknown.is_empty() {
            json!(self)
        } else {
            json!({"tools": self.tools})
        })
    }

    pub fn subject<'a>(&'a self, server: &'a str) -> Subject<'a> {
        Subject {
            server,
            tools: &self.tools,
            prompts: &self.prompts,
            resources: &self.resources,
            resource_templates: &self.resource_templates,
            instructions: self.instructions.as_deref(),
            fuzz: None,
            unknown: &self.unknown,
        }
    }
}
