//! A raw contract, as `extract` stores it, and its normal form.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::json::depth;
use crate::secret::redact_definition;
use crate::{
    Behaviour, Evidence, Finding, Gap, Json, Prompt, Release, Resource, Server, Status, Tool,
};

/// JSON readers commonly stop at 128 levels, and a passport adds some of its own.
pub const MAX_DEFINITION_DEPTH: usize = 100;

/// The analyzer's report.
#[derive(Clone, Debug, Deserialize)]
pub struct Analysis {
    pub outcome: Status,
    #[serde(default)]
    pub reason: Option<String>,
    #[serde(default)]
    pub tools: Vec<RawItem>,
    #[serde(default)]
    pub prompts: Vec<RawItem>,
    #[serde(default)]
    pub resources: Vec<RawItem>,
    #[serde(default)]
    pub resource_templates: Vec<RawItem>,
    #[serde(default)]
    pub other_servers: Vec<Analysis>,
    /// By the tool's name.
    #[serde(default)]
    pub behaviours: BTreeMap<String, Behaviour>,
    #[serde(flatten)]
    pub server: Server,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct RawItem {
    pub definition: Json,
    pub gaps: Vec<Gap>,
    pub conditional: Option<String>,
    pub evidence: Evidence,
}

impl RawItem {
    fn publishable(mut self) -> Self {
        if let Some(fields) = self.definition.as_object_mut() {
            fields.retain(|key, value| {
                let fits = depth(value) < MAX_DEFINITION_DEPTH;
                if !fits {
                    let reason = format!("nested more than {MAX_DEFINITION_DEPTH} levels deep");
                    self.gaps.push(Gap::new(&format!("/{key}"), "too_deep", reason));
                }
                fits
            });
        }
        redact_definition(&mut self.definition, &mut String::new(), &mut self.gaps);
        self
    }

    fn into_tool(self) -> Tool {
        let Self { definition, gaps, conditional, evidence } = self.publishable();
        Tool::new(definition, gaps, conditional, evidence)
    }

    fn into_item<T>(self, new: fn(Json, Finding) -> T) -> T {
        let Self { definition, gaps, conditional, evidence } = self.publishable();
        new(
            definition,
            Finding {
                complete: evidence.is_strong() && gaps.is_empty(),
                gaps,
                conditional,
                evidence,
            },
        )
    }
}

/// The normal form of a report's JSON. A report that cannot be read gives a failed release.
pub fn normalize(report: &str) -> Release {
    match serde_json::from_str::<Analysis>(report) {
        Ok(analysis) => analysis.into(),
        Err(error) => Release::unknown(
            Status::Failed,
            format!("the analyzer's report cannot be read: {error}"),
        ),
    }
}

impl From<Analysis> for Release {
    fn from(analysis: Analysis) -> Self {
        let Analysis {
            outcome,
            reason,
            tools,
            prompts,
            resources,
            resource_templates,
            behaviours,
            mut other_servers,
            mut server,
        } = analysis;
        for other in &mut other_servers {
            other.server.analyzer_version = server.analyzer_version;
        }
        let mut instructions = Json::from(server.instructions.take());
        redact_definition(&mut instructions, &mut "/instructions".into(), &mut server.gaps);
        server.instructions = instructions.as_str().map(str::to_owned);
        let required = server.environment.iter().filter(|variable| variable.required);
        let resources = resources.into_iter().chain(resource_templates);
        let mut release = Release {
            status: outcome,
            status_reason: reason,
            tools: tools.into_iter().map(RawItem::into_tool).collect(),
            prompts: prompts.into_iter().map(|item| item.into_item(Prompt::new)).collect(),
            resources: resources.map(|item| item.into_item(Resource::new)).collect(),
            transport: server.transports.first().map_or("stdio", String::as_str).to_owned(),
            required_env_vars: required.map(|variable| variable.name.clone()).collect(),
            server,
            other_servers: other_servers.into_iter().map(Release::from).collect(),
            ..Release::default()
        };
        for tool in &mut release.tools {
            tool.behaviour = behaviours.get(tool.name()).cloned().unwrap_or_default();
        }
        release.tools.sort_by(|a, b| (a.name(), !a.is_default()).cmp(&(b.name(), !b.is_default())));
        release.prompts.sort_by(|a, b| a.name.cmp(&b.name));
        release.resources.sort_by(|a, b| a.uri_template.cmp(&b.uri_template));
        let counts = [
            ("tools", release.tools.len()),
            ("prompts", release.prompts.len()),
            ("resources", release.resources.len()),
        ];
        for (list, count) in counts {
            if count > 0 || release.knows(&format!("/{list}")) {
                release.capabilities.insert(list.into(), (count > 0).into());
            }
        }
        release.redact();
        release.rehash();
        if matches!(release.status, Status::Complete | Status::NoTools)
            && release.toolset_contract_hash.is_none()
        {
            release.status = Status::Partial;
            release.status_reason = Some("the default tools are not all known in full".into());
        }
        release
    }
}
