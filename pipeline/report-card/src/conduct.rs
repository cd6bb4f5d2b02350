//! What a card says of a release beyond its definitions. None of it is part of the score.

use mcp_passport_model::diff::Severity;
use mcp_passport_model::{Effect, EffectGap, Lead, Release};
use serde::Serialize;

use crate::{Card, Risk};

/// What the start-up or one tool can do.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Effects {
    /// Null for start-up and install hooks.
    pub tool: Option<String>,
    pub effects: Vec<Effect>,
    pub effects_complete: bool,
    pub effect_gaps: Vec<EffectGap>,
    #[serde(skip)]
    pub label: String,
    #[serde(skip)]
    pub summary: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct CodeFinding {
    /// Null for start-up and install hooks.
    pub tool: Option<String>,
    #[serde(flatten)]
    pub lead: Lead,
    #[serde(skip)]
    pub label: String,
}

/// An advisory that applies to the release.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Vulnerability {
    pub id: String,
    pub severity: Severity,
    pub message: String,
}

pub(crate) fn effects(release: &Release) -> Vec<Effects> {
    let actors = release.actors().into_iter().filter(|_| release.has_effects());
    let effects = actors.map(|actor| Effects {
        tool: actor.tool.map(Into::into),
        effects: actor.effects.to_vec(),
        effects_complete: actor.is_complete,
        effect_gaps: actor.gaps.to_vec(),
        label: actor.label(),
        summary: actor.summary(),
    });
    effects.collect()
}

pub(crate) fn findings(release: &Release) -> Vec<CodeFinding> {
    let findings = release.leads().into_iter().map(|(actor, lead)| CodeFinding {
        tool: actor.tool.map(Into::into),
        lead: lead.clone(),
        label: actor.label(),
    });
    findings.collect()
}

impl Card {
    /// The findings in code, the poisoning and the advisories that are high or worse.
    pub fn high_findings(&self) -> usize {
        let in_code = self.findings.iter().map(|finding| finding.lead.gravity());
        let published = self.vulnerabilities.iter().flatten().map(|it| it.severity);
        in_code.chain(published).filter(|severity| *severity >= Severity::High).count()
            + self.poisoning.iter().filter(|finding| finding.severity == Risk::High).count()
    }
}
