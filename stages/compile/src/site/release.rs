//! What a page says of one release, as `Release` in `site/types.js` describes it.

use mcp_passport_catalog::variables;
use mcp_passport_model::diff::Diff;
use mcp_passport_model::{Gap, Grades, Json, Passport, Release};
use serde_json::json;

use super::{changes, risks};

/// `tools` refer to the definitions of the release's piece.
pub fn shown(
    passport: &Passport,
    (previous, release, diff): &(Option<&Release>, &Release, Diff),
    tools: Json,
) -> Json {
    let server = &release.server;
    let prompts = release.prompts.iter().map(|item| json!([item.name, item.description]));
    let resources = release.resources.iter().map(|it| json!([it.uri_template, it.description]));
    json!({
        "version": release.version,
        "date": release.info.release_date,
        "withdrawal": passport.withdrawal(release),
        "status": release.status,
        "isImported": release.is_second_hand(),
        "reason": release.status_reason,
        "gaps": gaps(&server.gaps),
        "assumptions": server.assumptions,
        "hash": release.toolset_contract_hash,
        "instructions": server.instructions,
        "needs": needs(release),
        "card": release.report_card.as_ref().map(card),
        "tools": tools,
        "knowsDefaultTools": release.knows("/tools"),
        "mayHideTools": release.may_hide_tools(),
        "removals": server.removals,
        "prompts": prompts.collect::<Json>(),
        "resources": resources.collect::<Json>(),
        "otherServers": release.other_servers.iter().map(other_server).collect::<Json>(),
        "risks": risks::of(passport, release),
        "previous": previous.map(|previous| &previous.version),
        "changes": changes::of(diff),
        "notCompared": diff.not_compared,
        "caveats": diff.caveats,
    })
}

pub fn gaps(gaps: &[Gap]) -> Json {
    gaps.iter().map(|gap| json!([gap.path, gap.reason])).collect()
}

fn needs(release: &Release) -> Json {
    let Release { server, info, .. } = release;
    let variables = variables::wanted(release).into_iter();
    let variables = variables.map(|(name, variable)| json!([name, variable.is_required]));
    let launch = server.launch.clone().unwrap_or_default();
    json!({
        "variables": variables.collect::<Json>(),
        "arguments": launch.placeholders,
        "files": launch.files,
        "freshInstall": server.fresh_install,
        "installScripts": Vec::from_iter(info.install_scripts.keys()),
        "address": info.remote_endpoint,
        "headers": Vec::from_iter(info.headers_schema.keys()),
    })
}

fn card(grades: &Grades) -> Json {
    let mut card = json!(grades);
    card["deductions"] = json!(grades.deductions);
    card
}

fn other_server(server: &Release) -> Json {
    let tools = Vec::from_iter(server.default_tools().map(|tool| tool.name()));
    json!({ "name": server.server_label(), "tools": tools, "isWhole": server.knows("/tools") })
}
