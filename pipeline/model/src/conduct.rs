//! What a whole release can do: its start-up and its tools, side by side.

use crate::diff::Severity;
use crate::{Behaviour, Effect, EffectGap, EffectKind, Lead, Release};

/// A release's start-up, or one of its tools.
#[derive(Clone, Copy)]
pub struct Actor<'a> {
    /// The label of its server, unless that is the release's main one.
    pub server: Option<&'a str>,
    /// `None` for start-up and install hooks.
    pub tool: Option<&'a str>,
    pub effects: &'a [Effect],
    pub gaps: &'a [EffectGap],
    pub findings: &'a [Lead],
    pub code_hash: Option<&'a str>,
    pub is_analyzed: bool,
    pub is_complete: bool,
}

impl<'a> Actor<'a> {
    fn of_tool(name: &'a str, behaviour: &'a Behaviour) -> Self {
        Self {
            server: None,
            tool: Some(name),
            effects: &behaviour.effects,
            gaps: &behaviour.effect_gaps,
            findings: &behaviour.findings,
            code_hash: behaviour.code_hash.as_deref(),
            is_analyzed: behaviour.is_analyzed(),
            is_complete: behaviour.effects_complete,
        }
    }

    /// `start-up`, or `tool NAME`.
    pub fn label(&self) -> String {
        let own = self.tool.map_or("start-up".into(), |name| format!("tool {name}"));
        self.server.iter().fold(own, |own, server| format!("{own} in {server}"))
    }

    /// Its effects on one line, each kind once. It says so if there may be more.
    pub fn summary(&self) -> String {
        let mut effects = Vec::from_iter(self.effects.iter().map(|it| (it.kind, it.place())));
        effects.sort_unstable();
        effects.dedup();
        let kinds = effects.chunk_by(|a, b| a.0 == b.0).map(|same| {
            let places = Vec::from_iter(same.iter().map(|(_, place)| *place));
            format!("{} {}", same[0].0, places.join(", "))
        });
        match (Vec::from_iter(kinds).join("; "), self.is_complete) {
            (none, true) if none.is_empty() => "no effects".into(),
            (none, false) if none.is_empty() => "effects not known".into(),
            (effects, true) => effects,
            (effects, false) => effects + "; maybe more",
        }
    }
}

impl Release {
    /// For each of its servers: start-up, then each tool by name, folded or not.
    pub fn actors(&self) -> Vec<Actor<'_>> {
        let mut actors = self.own_actors();
        for other in &self.other_servers {
            let server = Some(other.server_label());
            actors.extend(other.own_actors().into_iter().map(|actor| Actor { server, ..actor }));
        }
        actors
    }

    fn own_actors(&self) -> Vec<Actor<'_>> {
        let startup = &self.server.startup;
        let mut actors = vec![Actor {
            server: None,
            tool: None,
            effects: &startup.effects,
            gaps: &startup.effect_gaps,
            findings: &startup.findings,
            code_hash: None,
            is_analyzed: startup.is_analyzed(),
            is_complete: startup.effects_complete,
        }];
        actors.extend(self.tools.iter().map(|it| Actor::of_tool(it.name(), &it.behaviour)));
        actors.extend(self.tool_refs.iter().map(|it| Actor::of_tool(&it.name, &it.behaviour)));
        actors.dedup_by_key(|actor| actor.tool);
        actors
    }

    /// Whether the analysis that made it looked for effects.
    pub fn has_effects(&self) -> bool {
        self.actors().iter().any(|actor| actor.is_analyzed)
    }

    /// Whether it can do nothing but what is recorded.
    pub fn knows_effects(&self) -> bool {
        !self.may_hide_tools() && self.actors().iter().all(|actor| actor.is_complete)
    }

    /// Every finding with where it arises, the gravest first.
    pub fn leads(&self) -> Vec<(Actor<'_>, &Lead)> {
        let actors = self.actors().into_iter();
        let mut leads = Vec::from_iter(
            actors.flat_map(|actor| actor.findings.iter().map(move |lead| (actor, lead))),
        );
        leads.sort_by_key(|(_, lead)| std::cmp::Reverse(lead.gravity()));
        leads
    }
}

impl Effect {
    /// Its target, or words that say that it is not known.
    pub fn place(&self) -> &str {
        self.target.as_deref().unwrap_or("(not known)")
    }

    /// Whether it may carry data off the machine.
    pub fn sends(&self) -> bool {
        matches!(self.kind, EffectKind::Network | EffectKind::Process)
    }
}

impl Lead {
    pub fn gravity(&self) -> Severity {
        match self.severity.as_str() {
            "low" => Severity::Low,
            "medium" => Severity::Medium,
            _ => Severity::High,
        }
    }

    /// `a.js:3 -> b.js:10`.
    pub fn path(&self) -> String {
        let steps = self.calls.iter().map(|call| format!("{}:{}", call.file, call.line));
        Vec::from_iter(steps).join(" -> ")
    }
}
