//! The audit's figures on effects, findings and advisories.

use std::collections::BTreeSet;

use mcp_passport_model::text::count;
use mcp_passport_model::{EffectKind, Passport, Release};

use super::render::Block;
use super::{Audit, Tally};

const CHECKED: &str = "checked";

impl Audit {
    pub(super) fn add_risks(&mut self, passport: &Passport, latest: &Release) {
        for tool in latest.default_tools() {
            let behaviour = &tool.behaviour;
            let knowledge = match (behaviour.effects_complete, behaviour.effects.is_empty()) {
                (true, true) => "known to have none",
                (true, false) => "all known",
                (false, false) => "known in part",
                (false, true) => "not known",
            };
            self.note(Tally::EffectKnowledge, knowledge);
            let kinds = BTreeSet::from_iter(behaviour.effects.iter().map(|effect| effect.kind));
            kinds.into_iter().for_each(|kind| self.note(Tally::Effect, kind.as_str()));
        }
        let at_start = BTreeSet::from_iter(latest.server.startup.effects.iter().map(|it| it.kind));
        at_start.into_iter().for_each(|kind| self.note(Tally::StartupEffect, kind.as_str()));
        let effects = latest.actors().into_iter().flat_map(|actor| actor.effects);
        let requests = effects.filter(|effect| effect.kind == EffectKind::Network);
        let hosts = BTreeSet::from_iter(requests.filter_map(|effect| effect.target.as_deref()));
        hosts.into_iter().for_each(|host| self.note(Tally::Host, host));
        let leads = latest.leads().into_iter();
        let rules = leads.map(|(_, it)| format!("{} ({})", it.rule.replace('_', " "), it.severity));
        BTreeSet::from_iter(rules).iter().for_each(|rule| self.note(Tally::Finding, rule));

        if passport.advisories.is_some() {
            self.note(Tally::AdvisoryCheck, CHECKED);
            let gravest = passport
                .advisories_of(&latest.version)
                .max_by_key(|it| (it.gravity(), it.malicious));
            let label = gravest.map_or("none".into(), |advisory| match advisory.severity {
                _ if advisory.malicious => "malware".into(),
                Some(severity) => severity.to_string(),
                None => "not rated".to_owned(),
            });
            self.note(Tally::Advisory, &label);
        }
    }

    pub(super) fn risk_blocks(&self) -> Vec<Block> {
        let checked = self.tallies.get(&Tally::AdvisoryCheck).map_or(0, |tally| tally[CHECKED]);
        let coverage = match checked {
            0 => "Advisories were not checked.".into(),
            _ => format!(
                "Advisories were checked for {checked} of {}.",
                count(self.servers, "server")
            ),
        };
        vec![
            Block::Heading("Effects"),
            Block::Text("These are lower bounds. A finding is a lead to read, not a proof.".into()),
            self.ranked(
                "Tools by how well their effects are known",
                Tally::EffectKnowledge,
                self.tools,
            ),
            self.ranked("Tools by kind of effect", Tally::Effect, self.tools),
            self.ranked("Servers by effect at start-up", Tally::StartupEffect, self.servers),
            self.ranked("Servers by host reached", Tally::Host, self.servers),
            self.ranked("Servers by finding in the source", Tally::Finding, self.servers),
            Block::Heading("Advisories"),
            Block::Text(coverage),
            self.ranked("Checked servers by gravest advisory", Tally::Advisory, checked),
        ]
    }
}
