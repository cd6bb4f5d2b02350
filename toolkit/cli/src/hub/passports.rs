//! The screens about the catalog: the search, a passport and its tools.

use anyhow::Result;
use mcp_passport_catalog::Catalog;
use mcp_passport_model::text::{count, excerpt, visible};
use mcp_passport_model::{Json, Parameter, Passport, Release, Tool};

use super::screen::{Action, Item, Screen};
use crate::describe;

const MOST_HITS: usize = 100;

pub fn summary(catalog: &Catalog) -> String {
    let version = catalog
        .dataset_version
        .as_ref()
        .map(|version| format!(", version {version}"))
        .unwrap_or_default();
    format!("{}{version}", count(catalog.len(), "passport"))
}

pub fn search(catalog: &Catalog, query: String) -> Result<Screen> {
    let item = |name: &str, ecosystem: &str, about: Option<&str>, purl: &str| {
        let label = format!("{:<56} {ecosystem}", excerpt(name, 55));
        Item::new(
            label,
            excerpt(about.unwrap_or("No description."), 130),
            Action::Open(purl.into()),
        )
    };
    let items = if query.trim().is_empty() {
        let of_passport = |it: Passport| {
            item(&it.package_name, &it.ecosystem, it.info.description.as_deref(), &it.purl)
        };
        catalog
            .passports()
            .take(MOST_HITS)
            .map(|passport| passport.map(of_passport))
            .collect::<Result<Vec<_>>>()?
    } else {
        let hits = catalog.search(&query, MOST_HITS)?;
        hits.iter()
            .map(|hit| {
                item(&hit.package_name, &hit.ecosystem, hit.description.as_deref(), &hit.purl)
            })
            .collect()
    };
    let heading = format!(
        "{}{} of {}",
        if items.len() == MOST_HITS { "The first " } else { "" },
        items.len(),
        summary(catalog)
    );
    Ok(Screen::list("Passports", heading, items).searchable(query))
}

pub fn passport(catalog: &Catalog, purl: &str) -> Result<Screen> {
    let found = catalog.find(purl)?;
    let passport = &found.passport;
    let release = found.release();
    let grade = release
        .report_card
        .as_ref()
        .and_then(|card| card.grade)
        .map(|grade| format!(", grade {grade}"))
        .unwrap_or_default();
    let tools = match (release.tool_count(), release.knows("/tools") && release.status.has_lists())
    {
        (number, true) => count(number, "tool"),
        (0, false) => "its tools are not known".into(),
        (number, false) => format!("{}, and there may be more", count(number, "tool")),
    };
    let heading = format!(
        "{} ({}): {}, {tools}{grade}",
        visible(&release.version),
        visible(&passport.ecosystem),
        release.status
    );
    let mut items = Vec::from_iter(release.tools.iter().map(|tool| {
        let label = format!("{:<30} {}", excerpt(tool.name(), 29), excerpt(tool.description(), 42));
        Item::page(label, tool.name(), tool_page(tool))
    }));
    let of_release = |release: &Release| {
        let label = format!("Release {:<22} {}", excerpt(&release.version, 21), release.status);
        Item::page(label, &passport.package_name, describe::release(passport, release, false))
    };
    items.extend(passport.versions.iter().take(MOST_HITS).map(of_release));
    Ok(Screen::list(&passport.package_name, heading, items))
}

fn tool_page(tool: &Tool) -> String {
    let parameters = tool.parameters();
    let is_known = !tool.finding.gaps.iter().any(|gap| gap.overlaps("/inputSchema"));
    let mut lines = vec![format!(
        "{}{}",
        count(parameters.len(), "parameter"),
        if is_known { "" } else { ", not known in full" }
    )];
    parameters.iter().for_each(|parameter| lines.extend(parameter_lines(parameter)));
    lines.extend(tool.finding.conditional.iter().map(|guard| format!("Only when: {guard}")));
    lines.extend(
        tool.finding.gaps.iter().map(|gap| format!("Not known: {} ({})", gap.path, gap.reason)),
    );
    lines.push(String::new());
    lines.extend(tool.description().lines().map(str::to_owned));
    lines.iter().map(|line| format!("{}\n", visible(line))).collect()
}

fn parameter_lines(parameter: &Parameter) -> Vec<String> {
    let mut facts = vec![parameter.kind.to_string()];
    facts.extend(parameter.required.then(|| "required".into()));
    facts.extend(parameter.choices.map(|all| {
        format!("one of {}", Vec::from_iter(all.iter().map(Json::to_string)).join(" "))
    }));
    facts.extend((!parameter.default.is_null()).then(|| format!("default {}", parameter.default)));
    facts.extend(
        parameter
            .nested_properties
            .map(|all| format!("with {}", Vec::from_iter(all.keys().cloned()).join(" "))),
    );
    let description = parameter
        .description
        .as_str()
        .unwrap_or_default()
        .lines()
        .map(|line| format!("      {line}"));
    [format!("  {}: {}", parameter.name, facts.join(", "))].into_iter().chain(description).collect()
}
