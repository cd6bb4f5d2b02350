//! Counts a server's effects, credentials, findings and advisories.

use std::collections::BTreeSet;

use mcp_passport_model::diff::Severity;
use mcp_passport_model::text::names_a_secret;
use mcp_passport_model::{EffectKind, Passport, Release, Tool};

use super::blocks::{Span, spaced};
use super::{Audit, MOST_ROWS, Tally};
use crate::site::address;

pub const ALL_EFFECTS_KNOWN: &str = "with every effect known";
pub const WITH_CREDENTIAL: &str = "that read a credential";
pub const HIGH_FINDING: &str = "with a high finding in the source";
pub const HINT_CONTRADICTED: &str = "hint contradicted";
pub const WITH_ADVISORY: &str = "with an advisory";
pub const NOT_CHECKED: &str = "not checked";
pub const ADVISORIES: [&str; 8] =
    ["malware", "critical", "high", "medium", "low", "not rated", "none", NOT_CHECKED];
pub const KNOWLEDGE: [&str; 4] = ["all known", "known to have none", "known in part", "not known"];

pub fn in_words(kind: EffectKind) -> &'static str {
    match kind {
        EffectKind::Network => "uses the network",
        EffectKind::Process => "starts programs",
        EffectKind::FileRead => "reads files",
        EffectKind::FileWrite => "changes files",
        EffectKind::Environment => "reads environment variables",
        EffectKind::Sql => "runs SQL",
        EffectKind::Code => "runs text as code",
    }
}

impl Audit {
    pub(super) fn add_risks(&mut self, passport: &Passport, latest: &Release) {
        latest.default_tools().for_each(|tool| self.add_tool_effects(tool));
        self.add_effects(latest);
        for name in latest.variables().into_keys().filter(|name| names_a_secret(name)) {
            self.note(Tally::Headline, WITH_CREDENTIAL);
            self.note(Tally::Secret, name);
        }
        self.add_findings(passport, latest);
        self.add_advisories(passport, latest);
    }

    fn add_tool_effects(&mut self, Tool { behaviour, .. }: &Tool) {
        let [all, none, part, unknown] = KNOWLEDGE;
        let knowledge = match (behaviour.effects_complete, behaviour.effects.is_empty()) {
            (true, false) => all,
            (true, true) => none,
            (false, false) => part,
            (false, true) => unknown,
        };
        self.note(Tally::Knowledge, knowledge);
        let kinds = BTreeSet::from_iter(behaviour.effects.iter().map(|effect| effect.kind));
        kinds.into_iter().for_each(|kind| self.note(Tally::ToolEffect, in_words(kind)));
    }

    fn add_effects(&mut self, latest: &Release) {
        if latest.knows_effects() {
            self.note(Tally::Headline, ALL_EFFECTS_KNOWN);
        }
        for actor in latest.actors() {
            for effect in actor.effects {
                self.note(Tally::Effect, in_words(effect.kind));
                if actor.tool.is_none() {
                    self.note(Tally::Startup, in_words(effect.kind));
                }
                if let (EffectKind::Network, Some(host)) = (effect.kind, &effect.target) {
                    self.note(Tally::Host, host);
                }
            }
        }
    }

    fn add_findings(&mut self, passport: &Passport, latest: &Release) {
        let leads = latest.leads();
        leads.iter().for_each(|(_, lead)| self.note(Tally::Finding, &spaced(&lead.rule)));
        let gravest = leads.first().filter(|(_, lead)| lead.gravity() >= Severity::High);
        let Some((actor, lead)) = gravest else { return };
        self.note(Tally::Headline, HIGH_FINDING);
        if self.flawed.len() < MOST_ROWS {
            let package = Span::cut(&passport.package_name).to(address::findings(&passport.purl));
            let cells =
                [&actor.label(), &spaced(&lead.rule), &lead.message].map(|it| Span::cut(it));
            self.flawed.push([package].into_iter().chain(cells).collect());
        }
    }

    fn add_advisories(&mut self, passport: &Passport, latest: &Release) {
        let [malware, .., not_rated, none, not_checked] = ADVISORIES;
        let advisories = passport.advisories_of(&latest.version);
        let Some(gravest) = advisories.max_by_key(|it| (it.gravity(), it.malicious)) else {
            let label = if passport.advisories.is_some() { none } else { not_checked };
            return self.note(Tally::Advisory, label);
        };
        let label = match gravest.severity {
            _ if gravest.malicious => malware.into(),
            Some(severity) => severity.to_string(),
            None => not_rated.to_owned(),
        };
        self.note(Tally::Headline, WITH_ADVISORY);
        self.note(Tally::Advisory, &label);
    }
}
