//! A first policy, which allows what is configured today and nothing more.

use std::collections::BTreeSet;

use anyhow::Result;
use mcp_passport_model::text::visible;
use mcp_passport_model::{Effect, Json};

use super::judge::{license_names, network_host};
use super::{Day, FORMAT, Outcome, Policy, Subject, UNKNOWN};
use crate::redact;

const HEADING: &str = "# The MCP servers that this repository may configure, and what they may do.
# A list under [allow] allows nothing else; delete a list to drop its rule.";
const LONGEST_LICENSE: usize = 80;

fn quoted(text: &str) -> String {
    Json::from(visible(text)).to_string()
}

fn list(key: &str, items: BTreeSet<String>) -> String {
    let lines = String::from_iter(items.iter().map(|item| format!("\n  {},", quoted(item))));
    format!("{key} = [{lines}{}]\n", if items.is_empty() { "" } else { "\n" })
}

/// The file's text. What cannot be told today gets an exception until `expires`, and what a finding
/// denies gets none.
pub fn starter(subjects: &[Subject], today: &Day, expires: &str) -> Result<String> {
    let mut text = format!("{HEADING}\npolicy_format = {FORMAT}\n\n{}", rules(subjects));
    let policy = Policy::parse(&text)?;
    let mut exceptions = BTreeSet::new();
    for subject in subjects {
        let verdict = policy.judge(subject, today);
        let mut rules = BTreeSet::new();
        for reason in verdict.reasons {
            rules.extend((reason.outcome == Outcome::NotKnown).then_some(UNKNOWN));
            let is_unnamed = reason.outcome == Outcome::Deny && reason.rule == "allow.remotes";
            rules.extend(is_unnamed.then_some(reason.rule));
        }
        let holder = match subject.package.filter(|package| package.public) {
            Some(package) => {
                let version =
                    package.version.as_ref().filter(|it| !it.contains(['^', '~', ' ', '|']));
                let version = version.map(|it| format!("@{it}")).unwrap_or_default();
                format!(
                    "package = {}",
                    quoted(&format!("{}:{}{version}", package.ecosystem, package.name))
                )
            }
            None => format!("server = {}", quoted(subject.name.unwrap_or_default())),
        };
        exceptions
            .extend((!rules.is_empty()).then(|| (holder, Json::from_iter(rules).to_string())));
    }
    for (holder, rules) in exceptions {
        text += &format!(
            "\n[[exception]]\n{holder}\nrules = {rules}\n\
             reason = \"In use when the policy was written\"\nexpires = {expires}\n"
        );
    }
    Ok(text)
}

fn rules(subjects: &[Subject]) -> String {
    let packages = subjects.iter().filter_map(|subject| subject.package);
    let remotes = subjects.iter().filter_map(|subject| subject.remote.as_ref());
    let remotes = remotes.filter_map(|it| {
        it.host.clone().filter(|host| {
            redact::is_plain_host(host) || crate::hazards::host_of(&it.shown).as_ref() == Some(host)
        })
    });
    let mut text = "[allow]\n".to_owned();
    text += &list("packages", packages.map(|it| format!("{}:{}", it.ecosystem, it.name)).collect());
    text += &list("remotes", remotes.collect());

    let releases = || subjects.iter().filter_map(|subject| subject.release);
    if releases().any(|release| release.has_effects()) {
        let actors = releases().flat_map(|release| release.actors());
        let effects: Vec<&Effect> = actors.flat_map(|actor| actor.effects).collect();
        let hosts = effects.iter().filter_map(|effect| network_host(effect));
        let addresses = effects.iter().flat_map(|effect| &effect.addresses);
        let domains = addresses.filter_map(|address| address.rsplit('@').next());
        // As a pattern, a host with an unknown piece would allow others.
        let hosts = hosts.chain(domains).filter(|host| !host.contains('*'));
        text += &list("effects", effects.iter().map(|effect| effect.kind.to_string()).collect());
        text += &list("hosts", hosts.map(Into::into).collect());
        let secrets = subjects.iter().flat_map(Subject::secrets).filter(|it| !it.contains('*'));
        text += &list("secrets", secrets.map(Into::into).collect());
    }
    let licenses = Vec::from_iter(subjects.iter().filter_map(|subject| subject.license));
    if !licenses.is_empty() && licenses.iter().all(|text| text.len() <= LONGEST_LICENSE) {
        text += &list("licenses", licenses.into_iter().flat_map(licenses_in).collect());
    }
    text += "\n[deny]\nseverity = \"high\"\n";
    let has_advisories = subjects.iter().any(|subject| subject.advisories.is_some());
    text += if has_advisories { "" } else { "# " };
    text + "advisories = \"high\"\n# younger_than_days = 7\n"
}

fn licenses_in(text: &str) -> Vec<String> {
    let Ok(expression) = spdx::Expression::parse_mode(text, spdx::ParseMode::LAX) else {
        return vec![text.to_owned()];
    };
    expression.requirements().map(|it| license_names(&it.req).swap_remove(0)).collect()
}
