//! What someone who is about to install a release should know against it.

use std::collections::BTreeSet;

use mcp_passport_model::diff::Severity;
use mcp_passport_model::{Passport, Release};

const MOST_SHOWN: usize = 8;

/// Its advisories and high findings in words, then the nearest release that has none.
pub fn warnings(passport: &Passport, release: &Release) -> Vec<String> {
    let mut warnings = objections(passport, release);
    if warnings.is_empty() {
        return warnings;
    }
    let more = warnings.len().saturating_sub(MOST_SHOWN);
    warnings.truncate(MOST_SHOWN);
    warnings.extend((more > 0).then(|| format!("and {more} more")));
    warnings.extend(match nearest_without(passport, release) {
        Some(other) => Some(format!("the nearest release without these is {}", other.version)),
        None => (passport.versions.len() > 1)
            .then(|| "no release in the catalog is known to be without these".into()),
    });
    warnings
}

fn objections(passport: &Passport, release: &Release) -> Vec<String> {
    let advisories = passport.advisories_of(&release.version).map(|advisory| {
        let headline = advisory.headline(&passport.ecosystem, &release.version);
        format!("{} advisory {headline}", advisory.gravity())
    });
    let poisoning = release.report_card.iter().flat_map(|card| &card.poisoning);
    let poisoning = poisoning.filter(|found| found.severity == "high").map(|found| {
        format!("high poisoning in {} {}: {} {}", found.kind, found.name, found.rule, found.message)
    });
    let leads = release.leads().into_iter().filter(|(_, lead)| lead.gravity() >= Severity::High);
    let leads = leads.map(|(actor, lead)| {
        format!("high finding in {}: {}: {}", actor.label(), lead.rule, lead.message)
    });
    let mut seen = BTreeSet::new();
    advisories.chain(poisoning).chain(leads).filter(|text| seen.insert(text.clone())).collect()
}

/// A newer one goes before an older one. It must have been examined as closely.
fn nearest_without<'a>(passport: &'a Passport, release: &Release) -> Option<&'a Release> {
    let at = passport.position(&release.version)?;
    let is_stable = |it: &Release| {
        !mcp_passport_model::version::sort_key(&passport.ecosystem, &it.version).is_prerelease()
    };
    let (newer, older) = passport.versions.split_at(at);
    newer.iter().rev().chain(older).find(|other| {
        (other.knows("/tools") || !release.knows("/tools") && other.status == release.status)
            && (other.has_effects() || !release.has_effects())
            && (is_stable(other) || !is_stable(release))
            && passport.withdrawal(other).is_none()
            && objections(passport, other).is_empty()
    })
}
