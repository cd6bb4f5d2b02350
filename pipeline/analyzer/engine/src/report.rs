//! The analyzer's output. Nothing here refers to the evaluator's own types.

use std::collections::BTreeMap;

use mcp_passport_manifest::versions::ChosenBy;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::evaluator::LIST_KINDS;
use crate::{Behaviour, Startup};

/// The path of the gap that an unfinished search for switches leaves.
pub const CONDITIONAL_TOOLS: &str = "/conditionalTools";
/// The same, where only prompts, resources or the instructions are in doubt.
pub const CONDITIONAL_EXTRAS: &str = "/conditionalExtras";
/// The path of the gap that an entry point leaves which was not tried.
pub const OTHER_SERVERS: &str = "/otherServers";
/// The same for a transport that a switch seems to offer.
pub const OTHER_TRANSPORTS: &str = "/otherTransports";

/// What one release would serve.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    pub outcome: Outcome,
    /// Why the outcome is not `Complete`.
    pub reason: Option<String>,
    /// `javascript`, `typescript`, `python`, `go`, `rust`, `java`, `kotlin` or `csharp`.
    pub language: Option<String>,
    /// The library models that evaluation used, and the version chosen for each.
    pub libraries: Vec<Library>,
    /// `name`, `version` and the like, as far as known.
    pub server_info: Option<Json>,
    pub instructions: Option<String>,
    pub tools: Vec<Item>,
    pub prompts: Vec<Item>,
    pub resources: Vec<Item>,
    pub resource_templates: Vec<Item>,
    /// What each tool that could be called can do, by its name.
    #[serde(default)]
    pub behaviours: BTreeMap<String, Behaviour>,
    #[serde(flatten)]
    pub startup: Startup,
    /// What is unknown beyond single items. The path is `/tools`, `/prompts`, `/resources`,
    /// `/resourceTemplates` or `/instructions`; a gap on a list means that it may hold more. A
    /// gap on [`CONDITIONAL_TOOLS`] or [`CONDITIONAL_EXTRAS`] means that other settings may bring
    /// more than is reported.
    pub gaps: Vec<Gap>,
    /// The switches that take default tools away.
    #[serde(default)]
    pub removals: Vec<Removal>,
    /// `stdio`, `sse`, `streamable-http` or `websocket`, the default first.
    pub transports: Vec<String>,
    pub transport_switches: Vec<TransportSwitch>,
    pub fresh_install: Option<FreshInstall>,
    pub environment: Vec<EnvironmentVariable>,
    pub launch: Option<Launch>,
    /// The conditions under which the report holds, in words.
    pub assumptions: Vec<String>,
    /// Dependencies whose source may close a gap. Pass them to the next `analyze` call.
    pub needs: Vec<Need>,
    /// The package's further servers. Their `needs` and `steps` are among this one's.
    pub other_servers: Vec<Report>,
    /// Evaluation steps spent. Equal input gives an equal count.
    pub steps: u64,
    /// The build that gave this report. The facade sets it.
    pub analyzer_version: Option<u32>,
}

impl Report {
    /// Every list and definition may be otherwise, for the reason that the gap gives.
    pub(crate) fn doubt_all(&mut self, gap: &Gap) {
        let Report { tools, prompts, resources, resource_templates, .. } = self;
        for item in [tools, prompts, resources, resource_templates].into_iter().flatten() {
            item.gaps.push(gap.clone());
        }
        let on_list = |(list, _)| Gap { path: format!("/{list}"), ..gap.clone() };
        self.gaps.extend(LIST_KINDS.map(on_list));
        self.outcome = Outcome::Partial;
        self.reason = Some(gap.reason.clone());
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The default tools are all known, and no definition has a gap.
    Complete,
    /// A server with a gap on `/tools` or in a default tool.
    Partial,
    /// A server known to list no tools.
    NoTools,
    /// An SDK, a client or an unrelated package.
    NotAServer,
    /// A proxy: its tools come from another server at run time.
    RemoteOnly,
    /// A wrapper around a native binary.
    BinaryOnly,
    /// Nothing could be worked out.
    #[default]
    Failed,
}

/// A tool, prompt, resource or resource template.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Item {
    /// The definition as the server would send it, less the fields that `gaps` names.
    /// Its identifying field (`name`, `uri` or `uriTemplate`) is always a string.
    pub definition: Json,
    pub gaps: Vec<Gap>,
    /// The guard in words, for an item that the default configuration does not list, or lists
    /// with another definition.
    pub conditional: Option<String>,
    pub evidence: Evidence,
}

/// Default tools that are not listed while a guard holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Removal {
    pub guard: String,
    pub tools: Vec<String>,
}

/// Something that is not known, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Gap {
    /// A JSON pointer into the definition. The empty pointer doubts the whole of it.
    pub path: String,
    /// A short, stable name to count by, such as `machine_state` or `unmodelled_library`.
    pub cause: String,
    pub reason: String,
    pub file: Option<String>,
    pub line: Option<u32>,
    /// For a text that is known in part: the text, with U+FFFD for each unknown piece.
    pub known_text: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Evidence {
    /// From strong to weak: `evaluated`, `manifest`, `unreached`, `readme`.
    pub method: String,
    pub file: Option<String>,
    pub line: Option<u32>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Library {
    pub name: String,
    /// Absent for a bundled copy, which is evaluated as it stands.
    pub version: Option<String>,
    /// `sdk`, `schema` or `support`.
    pub role: String,
    /// How the version was chosen: `lock file`, `declared range`, `newest modelled`, `bundled` or
    /// `fork`.
    pub chosen_by: String,
}

impl Library {
    pub fn modelled(name: &str, role: &str, version: Option<String>, chosen_by: ChosenBy) -> Self {
        let chosen_by = chosen_by.as_str().to_owned();
        Library { name: name.to_owned(), version, role: role.to_owned(), chosen_by }
    }

    pub fn is_chosen_by(&self, way: ChosenBy) -> bool {
        self.chosen_by == way.as_str()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EnvironmentVariable {
    pub name: String,
    /// The server does not start, or lists no tools, without it.
    pub required: bool,
}

/// How the evaluated server is started.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Launch {
    /// The `bin` or console script name, if the entry point has one.
    pub command: Option<String>,
    /// The entry point's file.
    pub file: String,
    /// Arguments that it needs. `<value>` stands for one that the user chooses.
    pub args: Vec<String>,
    /// What each `<value>` is, in order.
    pub placeholders: Vec<String>,
    /// Variables that must hold a particular value.
    pub env: BTreeMap<String, String>,
    /// Files that the user must write first.
    pub files: Vec<String>,
}

/// A way to start the server with another transport than its default one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TransportSwitch {
    pub transport: String,
    /// Set if it is another than the launch's.
    pub command: Option<String>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
}

/// Whether the server starts with the libraries that an installer would choose.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FreshInstall {
    pub starts: Starts,
    pub cause: Option<String>,
    /// Further requirements with which it starts, as its ecosystem writes them.
    pub constraints: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Starts {
    Yes,
    No,
    #[default]
    Unknown,
}

/// A dependency, as the package declares it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Need {
    pub ecosystem: String,
    pub name: String,
    /// A range or version as the ecosystem writes it; empty for any version.
    pub requirement: String,
}
