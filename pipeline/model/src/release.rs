//! One release of a package: what its manifest says, and what it would serve.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::json::{null_as_default, or_default};
use crate::origin::{Code, Image, Provenance, Remote};
use crate::setup::{FreshInstall, StatedVariable, TransportSwitch};
use crate::{
    Evidence, Finding, Gap, Grades, Json, Object, Prompt, Removal, Resource, Startup, Tool,
    ToolRef, hash,
};

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Complete,
    /// Also the reading of a record with no status, which another tool wrote.
    #[default]
    Partial,
    NoTools,
    NotAServer,
    RemoteOnly,
    BinaryOnly,
    /// The source could not be had.
    Unavailable,
    /// The archive is unsafe or past a limit.
    Refused,
    Failed,
    /// Not analysed yet.
    Pending,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Complete => "complete",
            Self::Partial => "partial",
            Self::NoTools => "no_tools",
            Self::NotAServer => "not_a_server",
            Self::RemoteOnly => "remote_only",
            Self::BinaryOnly => "binary_only",
            Self::Unavailable => "unavailable",
            Self::Refused => "refused",
            Self::Failed => "failed",
            Self::Pending => "pending",
        }
    }

    /// Whether analysis reached a server, so that the release's lists mean something.
    pub fn has_lists(self) -> bool {
        matches!(self, Self::Complete | Self::Partial | Self::NoTools)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// What a manifest or a registry says of one release.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ReleaseInfo {
    /// RFC 3339.
    pub release_date: Option<String>,
    #[serde(deserialize_with = "or_default")]
    pub dependencies: BTreeMap<String, String>,
    /// The commands that an npm package installs.
    pub commands: Vec<String>,
    /// Commands that run when the package is installed, by hook name.
    pub install_scripts: BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "or_default")]
    pub stated_variables: Vec<StatedVariable>,
    /// The reason, possibly empty, if the release is yanked or deprecated.
    pub withdrawn: Option<String>,
    /// `yanked`, `deprecated`, `unlisted`, `retracted`, `archived` or `removed`.
    pub withdrawn_as: Option<String>,
    /// `npm-tarball`, `wheel`, `sdist`, `crate`, `sources-jar`, `jar`, `nupkg`, `module`, `image`,
    /// `archive`, `tree` or `script`.
    pub artifact_kind: Option<String>,
    /// The SHA-256 of the archive, or of the files read from a tree or script.
    pub artifact_digest: Option<String>,
    /// The digests of other archives of the same kind that were seen under this version.
    pub other_digests: Vec<String>,
    #[serde(skip_serializing_if = "crate::FileDigests::is_empty", deserialize_with = "or_default")]
    pub files: crate::FileDigests,
    /// Which of the release's files was downloaded. Absent for a local input.
    pub artifact_file: Option<String>,
    /// For a working copy, or a local input that could not be read: the last part of its path, and
    /// as many before it as tell it from another input of this name and version.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "or_default")]
    pub local_input: Option<String>,
    /// Its manifest keeps it out of the ecosystem's public registry.
    #[serde(skip_serializing_if = "std::ops::Not::not", deserialize_with = "or_default")]
    pub private: bool,
    /// What the registry states for the downloaded file, each as `algorithm:value`.
    pub registry_digests: Vec<String>,
    pub provenance: Option<Provenance>,
    /// For an image, this is the code that was analysed.
    pub source_code: Option<Code>,
    pub image: Option<Image>,
    pub remotes: Vec<Remote>,
    pub remote_endpoint: Option<String>,
    /// Header names that a remote server asks for, each with its description.
    #[serde(deserialize_with = "or_default")]
    pub headers_schema: BTreeMap<String, String>,
    /// Read from a passport file, not worked out from source.
    pub imported: bool,
}

/// What analysis found beside the tools, prompts and resources.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Server {
    pub language: Option<String>,
    pub libraries: Vec<Library>,
    pub server_info: Option<Json>,
    pub instructions: Option<String>,
    /// What is unknown beyond single items. A gap on `/tools` means that the list may hold more.
    pub gaps: Vec<Gap>,
    /// The switches that take default tools away.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub removals: Vec<Removal>,
    /// The default first.
    pub transports: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub transport_switches: Vec<TransportSwitch>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fresh_install: Option<FreshInstall>,
    pub environment: Vec<EnvironmentVariable>,
    pub launch: Option<Launch>,
    pub assumptions: Vec<String>,
    #[serde(flatten, skip_serializing_if = "Startup::is_absent")]
    pub startup: Startup,
    /// The purls, with versions, of the dependencies whose source analysis read.
    pub analyzed_with: Vec<String>,
    /// The dependencies whose source analysis asked for and did not get.
    pub unmet_needs: Vec<String>,
    /// Results of different analyzer versions may differ although the server did not change.
    pub analyzer_version: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Library {
    pub name: String,
    pub version: Option<String>,
    /// `sdk`, `schema` or `support`.
    pub role: String,
    pub chosen_by: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct EnvironmentVariable {
    pub name: String,
    pub required: bool,
}

/// How the server is started.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Launch {
    /// The `bin` or console script name.
    pub command: Option<String>,
    pub file: String,
    /// `<value>` stands for an argument that the user chooses.
    pub args: Vec<String>,
    /// What each `<value>` is, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub placeholders: Vec<String>,
    /// Variables that must hold a particular value.
    pub env: BTreeMap<String, String>,
    /// Files that the user must write first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
}

/// An entry of a passport's `versions`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Release {
    pub version: String,
    pub status: Status,
    /// Why the status is not `complete`.
    pub status_reason: Option<String>,
    /// Over the default tools that were found, whether or not they are all.
    pub toolset_canonical_hash: String,
    /// Over the default tools; absent unless all are known.
    pub toolset_contract_hash: Option<String>,
    #[serde(flatten)]
    pub info: ReleaseInfo,
    #[serde(flatten)]
    pub server: Server,
    #[serde(deserialize_with = "or_default")]
    pub connections: Vec<Json>,
    #[serde(deserialize_with = "or_default")]
    pub capabilities: Object,
    #[serde(deserialize_with = "null_as_default")]
    pub transport: String,
    #[serde(deserialize_with = "null_as_default")]
    pub auth_type: String,
    #[serde(deserialize_with = "or_default")]
    pub required_env_vars: Vec<String>,
    /// By name, conditional tools included. A default definition comes before those behind a
    /// switch. Empty when the release is folded.
    #[serde(rename = "tool_signatures", deserialize_with = "null_as_default")]
    pub tools: Vec<Tool>,
    /// The tools of a folded release, without their definitions.
    #[serde(rename = "tool_hashes", skip_serializing_if = "Vec::is_empty")]
    pub tool_refs: Vec<ToolRef>,
    /// In `passports.json.gz`: the version that spells out the same definitions, in the same order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub same_tools_as: Option<String>,
    #[serde(rename = "prompt_signatures", deserialize_with = "null_as_default")]
    pub prompts: Vec<Prompt>,
    #[serde(rename = "resource_signatures", deserialize_with = "null_as_default")]
    pub resources: Vec<Resource>,
    /// The package's further servers. They have no version or `info`, and are never folded.
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "crate::servers::serialize")]
    pub other_servers: Vec<Release>,
    /// Set by `compile`, for a release that has lists.
    #[serde(skip_serializing_if = "Option::is_none", deserialize_with = "or_default")]
    pub report_card: Option<Grades>,
}

impl Default for Release {
    fn default() -> Self {
        Self {
            version: String::new(),
            status: Status::default(),
            status_reason: None,
            toolset_canonical_hash: hash::toolset_canonical_hash([]),
            toolset_contract_hash: None,
            info: ReleaseInfo::default(),
            server: Server::default(),
            connections: Vec::new(),
            capabilities: Object::new(),
            transport: "stdio".into(),
            auth_type: "none".into(),
            required_env_vars: Vec::new(),
            tools: Vec::new(),
            tool_refs: Vec::new(),
            same_tools_as: None,
            prompts: Vec::new(),
            resources: Vec::new(),
            other_servers: Vec::new(),
            report_card: None,
        }
    }
}

impl Release {
    /// A release of which nothing is known but why.
    pub fn unknown(status: Status, reason: impl Into<String>) -> Self {
        Self { status, status_reason: Some(reason.into()), ..Self::default() }
    }

    /// What a running server listed: an object with `tools` and, as far as they were asked for,
    /// `prompts`, `resources`, `resourceTemplates` and `instructions` (null for none). What the
    /// object lacks is a gap.
    pub fn live(listing: &Json) -> Self {
        let items = |key: &str| listing[key].as_array().into_iter().flatten().cloned();
        let finding =
            || Finding { complete: true, evidence: Evidence::by("live"), ..Finding::default() };
        let absent = ["tools", "prompts", "resources", "resourceTemplates", "instructions"]
            .into_iter()
            .filter(|key| listing.get(key).is_none());
        let mut release = Self {
            status: if items("tools").next().is_some() {
                Status::Complete
            } else {
                Status::NoTools
            },
            server: Server {
                instructions: listing["instructions"].as_str().map(Into::into),
                gaps: absent
                    .map(|key| {
                        Gap::new(&format!("/{key}"), "not_listed", "the listing does not have it")
                    })
                    .collect(),
                ..Server::default()
            },
            tools: items("tools").map(Tool::live).collect(),
            prompts: items("prompts").map(|prompt| Prompt::new(prompt, finding())).collect(),
            resources: items("resources")
                .chain(items("resourceTemplates"))
                .map(|item| Resource::new(item, finding()))
                .collect(),
            ..Self::default()
        };
        release.tools.sort_by(|a, b| a.name().cmp(b.name()));
        release.rehash();
        release
    }

    pub fn default_tools(&self) -> impl Iterator<Item = &Tool> {
        self.tools.iter().filter(|tool| tool.is_default())
    }

    /// Whether a list (`/tools`, `/prompts`, `/resources`, `/resourceTemplates`) or `/instructions`
    /// is known in full.
    pub fn knows(&self, list: &str) -> bool {
        // Other tools write an empty list where they found nothing out.
        let is_blank = self.is_second_hand() && self.tool_summaries().next().is_none();
        self.status.has_lists()
            && !is_blank
            && !self.server.gaps.iter().any(|gap| gap.overlaps(list))
    }

    /// Whether the record is another tool's, which marks no gaps and no evidence.
    pub fn is_second_hand(&self) -> bool {
        self.info.imported
            || self.status == Status::Partial
                && self.server.analyzer_version.is_none()
                && self.server.gaps.is_empty()
                && self.tool_summaries().all(|(.., finding)| finding.evidence.method == "imported")
    }

    /// The MCP SDK that the server is built on.
    pub fn sdk(&self) -> Option<&Library> {
        self.server.libraries.iter().find(|library| library.role == "sdk")
    }

    /// The environment variables that it reads, each with whether it is required.
    pub fn variables(&self) -> BTreeMap<&str, bool> {
        let found = self
            .server
            .environment
            .iter()
            .map(|variable| (variable.name.as_str(), variable.required));
        found.chain(self.required_env_vars.iter().map(|name| (name.as_str(), true))).collect()
    }

    pub fn is_folded(&self) -> bool {
        !self.tool_refs.is_empty()
    }

    /// Each tool's name, canonical hash, contract hash and finding, whether or not the release is
    /// folded.
    pub fn tool_summaries(&self) -> impl Iterator<Item = (&str, &str, Option<&str>, &Finding)> {
        let whole = self
            .tools
            .iter()
            .map(|t| (t.name(), &*t.canonical_hash, t.contract_hash.as_deref(), &t.finding));
        let folded = self
            .tool_refs
            .iter()
            .map(|t| (&*t.name, &*t.canonical_hash, t.contract_hash.as_deref(), &t.finding));
        whole.chain(folded)
    }

    /// The toolset's canonical and contract hashes, from those of its tools.
    pub fn toolset_hashes(&self) -> (String, Option<String>) {
        let defaults =
            || self.tool_summaries().filter(|(.., finding)| finding.conditional.is_none());
        let named = defaults().filter(|(name, ..)| hash::is_named(name));
        let contracts: Option<Vec<_>> = defaults().map(|(_, _, contract, _)| contract).collect();
        let is_whole = |hashes: &Vec<&str>| {
            self.knows("/tools") && (self.status != Status::Partial || !hashes.is_empty())
        };
        (
            hash::toolset_canonical_hash(named.map(|(_, canonical, ..)| canonical)),
            contracts.filter(is_whole).map(hash::toolset_contract_hash),
        )
    }

    pub fn rehash(&mut self) {
        (self.toolset_canonical_hash, self.toolset_contract_hash) = self.toolset_hashes();
    }

    /// Replaces the tools by references, and returns each one's id and definition text.
    pub fn fold(&mut self) -> Vec<(String, String)> {
        let fold_one = |tool: Tool| {
            let (reference, text) = tool.to_ref();
            let id = reference.tool_id.clone();
            self.tool_refs.push(reference);
            (id, text)
        };
        std::mem::take(&mut self.tools).into_iter().map(fold_one).collect()
    }

    /// Replaces references by tools, given a way to find a definition by its id.
    pub fn unfold<E>(
        &mut self,
        mut definition: impl FnMut(&str) -> Result<Arc<Json>, E>,
    ) -> Result<(), E> {
        for reference in std::mem::take(&mut self.tool_refs) {
            let definition = definition(&reference.tool_id)?;
            self.tools.push(reference.with_definition(definition));
        }
        Ok(())
    }
}
