//! What a release's page says of its effects, findings and advisories.

use mcp_passport_model::advisory::Advisory;
use mcp_passport_model::{Json, Passport, Release};
use serde_json::json;

pub fn of(passport: &Passport, release: &Release) -> Json {
    let actors = release.actors().into_iter().filter(|_| release.has_effects());
    let findings = release.leads().into_iter().map(|(actor, lead)| {
        let text = format!("{} in {}: {}", lead.rule, actor.label(), lead.message);
        json!([lead.gravity(), text, lead.path()])
    });
    let advisory = |it: &Advisory| {
        json!([it.gravity(), it.headline(&passport.ecosystem, &release.version), ""])
    };
    let advisories = passport.advisories_of(&release.version).map(advisory);
    json!({
        "effects": actors.map(|actor| json!([actor.label(), actor.summary()])).collect::<Json>(),
        "findings": findings.collect::<Json>(),
        "advisories": passport.advisories.is_some().then(|| advisories.collect::<Json>()),
    })
}
