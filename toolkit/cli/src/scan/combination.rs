//! The servers of one client that together let planted text carry private data away.

use std::collections::BTreeMap;

use mcp_passport_model::{Effect, EffectKind, Json, Release};
use mcp_passport_workstation::Scope;
use mcp_passport_workstation::finding::{Finding, Severity};
use mcp_passport_workstation::hazards::is_this_machine;

use super::Server;

/// A tool's effect, with the server that has it.
struct Witness<'a> {
    server: &'a str,
    tool: &'a str,
    effect: &'a Effect,
}

/// The caller decides where it goes.
fn is_steered(effect: &Effect) -> bool {
    !effect.parameters.is_empty() && effect.target.as_deref().is_none_or(|target| target == "*")
}

fn is_outside(effect: &Effect) -> bool {
    effect.kind == EffectKind::Network && !effect.target.as_deref().is_some_and(is_this_machine)
}

fn reads_private_data(effect: &Effect) -> bool {
    match effect.kind {
        EffectKind::FileRead => !effect.parameters.is_empty(),
        EffectKind::Sql => true,
        EffectKind::Network => !effect.secrets.is_empty() && !writes(effect),
        EffectKind::Process => is_steered(effect),
        _ => false,
    }
}

fn writes(effect: &Effect) -> bool {
    matches!(effect.operation.as_deref(), Some("POST" | "PUT" | "PATCH" | "DELETE"))
}

/// Anyone can write what a tool reads from a host that the caller chooses.
fn takes_untrusted_content(effect: &Effect) -> bool {
    is_outside(effect) && is_steered(effect) && effect.secrets.is_empty()
}

fn is_a_way_out(effect: &Effect) -> bool {
    let carries_input = is_outside(effect) && !effect.parameters.is_empty();
    carries_input && (writes(effect) || is_steered(effect))
        || effect.kind == EffectKind::Process && is_steered(effect)
}

fn witnesses<'a>(server: &'a str, release: &'a Release) -> impl Iterator<Item = Witness<'a>> {
    let is_default = |name: &str| {
        release.tool_summaries().any(|(own, .., it)| own == name && it.conditional.is_none())
    };
    let tools = release.actors().into_iter().filter(|actor| actor.server.is_none());
    let tools = tools.filter_map(move |it| Some((it.tool.filter(|name| is_default(name))?, it)));
    tools.flat_map(move |(tool, actor)| {
        actor.effects.iter().map(move |effect| Witness { server, tool, effect })
    })
}

/// One for each client, given to the server that is the way out.
pub fn findings(servers: &[Server]) -> Vec<Finding> {
    let mut by_client = BTreeMap::<_, Vec<_>>::new();
    for Server { entry, shown, known, .. } in servers {
        let is_loaded = !matches!(entry.scope, Scope::OtherProject(_) | Scope::Installed);
        if let Some(release) = known.release.as_ref().filter(|_| is_loaded && shown.enabled) {
            by_client.entry(&shown.client).or_default().extend(witnesses(&shown.id, release));
        }
    }
    let finding = |(client, witnesses): (&String, Vec<Witness>)| {
        let first = |test: fn(&Effect) -> bool| witnesses.iter().find(|it| test(it.effect));
        let private = first(reads_private_data)?;
        let untrusted = first(takes_untrusted_content)?;
        let ways_out = witnesses.iter().filter(|it| is_a_way_out(it.effect));
        let way_out = ways_out.min_by_key(|it| it.tool == untrusted.tool)?;
        let [private, untrusted, out] =
            [private, untrusted, way_out].map(|it| format!("{} of {}", it.tool, it.server));
        let message = format!(
            "{client} has private data ({private}), untrusted content ({untrusted}) and a way out \
             ({out})"
        );
        Some(Finding::new(
            "risky-combination",
            Severity::Medium,
            way_out.server,
            message,
            &Json::Null,
        ))
    };
    by_client.into_iter().filter_map(finding).collect()
}
