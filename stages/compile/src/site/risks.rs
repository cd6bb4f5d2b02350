//! What a release's page says of its effects, findings and advisories.

use std::collections::{BTreeMap, BTreeSet};

use mcp_passport_model::advisory::Advisory;
use mcp_passport_model::{Actor, Json, Lead, Passport, Release};
use serde_json::json;

const MOST_GAPS: usize = 3;

pub fn of(passport: &Passport, release: &Release) -> Json {
    let actors = release.actors().into_iter().filter(|actor| actor.is_analyzed);
    let advisory = |it: &Advisory| {
        json!({
            "severity": it.gravity(),
            "isMalware": it.malicious,
            "text": it.headline(&passport.ecosystem, &release.version),
        })
    };
    let advisories = passport.advisories_of(&release.version).map(advisory);
    json!({
        "actors": actors.map(actor).collect::<Json>(),
        "knowsEffects": release.knows_effects(),
        "findings": release.leads().into_iter().map(finding).collect::<Json>(),
        "advisories": passport.advisories.is_some().then(|| advisories.collect::<Json>()),
    })
}

/// Each kind and target stands once, with the parameters that reach it.
fn actor(actor: Actor) -> Json {
    let mut effects = BTreeMap::<_, BTreeSet<_>>::new();
    for effect in actor.effects {
        effects.entry((effect.kind, &effect.target)).or_default().extend(&effect.parameters);
    }
    let effects =
        effects.iter().map(|((kind, target), parameters)| json!([kind, target, parameters]));
    let gaps = BTreeSet::from_iter(actor.gaps.iter().map(|gap| &gap.reason));
    json!({
        "server": actor.server,
        "tool": actor.tool,
        "effects": effects.collect::<Json>(),
        "isComplete": actor.is_complete,
        "gaps": Vec::from_iter(gaps.into_iter().take(MOST_GAPS)),
    })
}

fn finding((actor, lead): (Actor, &Lead)) -> Json {
    json!({
        "server": actor.server,
        "tool": actor.tool,
        "rule": lead.rule,
        "severity": lead.gravity(),
        "message": lead.message,
        "calls": lead.path(),
    })
}
