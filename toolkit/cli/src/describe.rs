//! A release in words, for the terminal.

use std::collections::BTreeSet;

use mcp_passport_model::text::{count, excerpt, visible};
use mcp_passport_model::{Effect, Finding, Gap, Passport, Release, Removal};

use crate::table::Columns;

const DESCRIPTION_WIDTH: usize = 80;
const MAX_NAME_WIDTH: usize = 36;

/// Lines of text from a package, each made safe to print.
#[derive(Default)]
struct Page(String);

impl Page {
    fn line(&mut self, text: impl AsRef<str>) {
        self.0 += visible(text.as_ref()).trim_end();
        self.0.push('\n');
    }

    fn field(&mut self, label: &str, value: impl AsRef<str>) {
        if !value.as_ref().is_empty() {
            self.line(format!("  {label:<12}{}", value.as_ref()));
        }
    }

    fn items(&mut self, heading: &str, items: &[(&str, &str, &Finding)], explain: bool) {
        if items.is_empty() {
            return;
        }
        self.line("");
        self.line(heading);
        let names = Vec::from_iter(items.iter().map(|(name, ..)| [name.to_string()]));
        let columns = Columns::fitting(&names).at_most(MAX_NAME_WIDTH);
        for (name, description, finding) in items {
            let [name] = columns.padded(&[name.to_string()]);
            let guard = if finding.conditional.is_some() { "[conditional] " } else { "" };
            let doubt = if finding.complete { "" } else { "[incomplete] " };
            self.line(format!(
                "  {name}  {guard}{doubt}{}",
                excerpt(description, DESCRIPTION_WIDTH)
            ));
            if explain {
                let evidence = &finding.evidence;
                self.line(format!(
                    "      evidence: {}{}",
                    evidence.method,
                    place(&evidence.file, evidence.line)
                ));
                finding
                    .conditional
                    .iter()
                    .for_each(|guard| self.line(format!("      only when: {guard}")));
                finding
                    .gaps
                    .iter()
                    .for_each(|gap| self.line(format!("      gap: {}", gap_text(gap))));
            }
        }
    }
}

pub fn release(passport: &Passport, release: &Release, explain: bool) -> String {
    let mut page = Page::default();
    page.line(format!("{} {} ({})", passport.package_name, release.version, passport.ecosystem));
    page.field("about", excerpt(passport.info.description.as_deref().unwrap_or_default(), 200));
    page.field("warning", String::from_iter(passport.withdrawal(release).map(|it| it.to_string())));
    for warning in mcp_passport_catalog::warnings(passport, release) {
        page.field("warning", warning);
    }
    server(&mut page, release, explain);
    for other in &release.other_servers {
        page.line("");
        page.line(format!("Another server in this package: {}", other.server_label()));
        server(&mut page, other, explain);
    }
    conduct(&mut page, release, explain);
    page.0
}

fn conduct(page: &mut Page, release: &Release, explain: bool) {
    if !release.has_effects() {
        return;
    }
    page.line("");
    page.line("Effects");
    for actor in release.actors() {
        page.line(format!("  {}: {}", actor.label(), actor.summary()));
        for effect in actor.effects.iter().filter(|_| explain) {
            page.line(format!("      {}{}", effect_text(effect), place(&effect.file, effect.line)));
        }
        for gap in actor.gaps.iter().filter(|_| explain) {
            page.line(format!("      not followed: {}{}", gap.reason, place(&gap.file, gap.line)));
        }
    }
    let leads = release.leads();
    if !leads.is_empty() {
        page.line("");
        page.line(format!(
            "{} in the source: leads to read, not proofs",
            count(leads.len(), "finding")
        ));
    }
    for (actor, lead) in leads {
        page.line(format!(
            "  {:<7}{} in {}: {}",
            lead.severity,
            lead.rule,
            actor.label(),
            lead.message
        ));
        page.line(format!("         {}", lead.path()));
    }
}

fn effect_text(effect: &Effect) -> String {
    let operation = effect.operation.iter().map(|operation| format!(" [{operation}]"));
    let inputs = [
        ("parameters", &effect.parameters),
        ("secrets", &effect.secrets),
        ("addresses", &effect.addresses),
    ];
    let inputs = inputs.into_iter().filter(|(_, names)| !names.is_empty());
    let inputs = inputs.map(|(label, names)| format!("; {label}: {}", names.join(", ")));
    format!("{} {}{}", effect.kind, effect.place(), String::from_iter(operation.chain(inputs)))
}

fn server(page: &mut Page, release: &Release, explain: bool) {
    let server = &release.server;
    let reason =
        release.status_reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    page.field("status", format!("{}{reason}", release.status));
    page.field(
        "toolset",
        release.toolset_contract_hash.as_deref().unwrap_or("not known in full, so not hashed"),
    );
    page.field("transport", server.transports.join(", "));
    page.field("requires", release.required_env_vars.join(", "));
    page.field(
        "install",
        String::from_iter(server.fresh_install.iter().flat_map(|it| it.warning())),
    );
    if explain {
        page.field("language", server.language.as_deref().unwrap_or_default());
        if let Some(launch) = &server.launch {
            let settings = launch.env.iter().map(|(name, value)| format!("{name}={value}"));
            page.field(
                "started as",
                settings
                    .chain([launch.file.clone()])
                    .chain(launch.args.clone())
                    .collect::<Vec<_>>()
                    .join(" "),
            );
        }
        for library in &server.libraries {
            let version =
                library.version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
            page.field(
                "library",
                format!("{}{version} ({}; {})", library.name, library.role, library.chosen_by),
            );
        }
        server.analyzed_with.iter().for_each(|dependency| page.field("also read", dependency));
        server.assumptions.iter().for_each(|assumption| page.field("assumed", assumption));
        for Removal { guard, tools } in &server.removals {
            page.field("left out", format!("{} when {guard}", tools.join(", ")));
        }
        server.gaps.iter().for_each(|gap| page.field("gap", gap_text(gap)));
    }
    let whole = release.tools.iter().map(|tool| (tool.name(), tool.description(), &tool.finding));
    let tools: Vec<_> = whole
        .chain(release.tool_refs.iter().map(|tool| (&*tool.name, "", &tool.finding)))
        .collect();
    let prompts: Vec<_> = release
        .prompts
        .iter()
        .map(|item| (&*item.name, &*item.description, &item.finding))
        .collect();
    let resources: Vec<_> = release
        .resources
        .iter()
        .map(|item| (&*item.uri_template, &*item.description, &item.finding))
        .collect();
    for (noun, list, items) in [
        ("tool", "/tools", tools),
        ("prompt", "/prompts", prompts),
        ("resource", "/resources", resources),
    ] {
        let doubt = match release.knows(list) {
            false => ", and there may be more",
            true if list == "/tools" && release.may_hide_tools() => {
                ", and other settings may bring more"
            }
            true => "",
        };
        let names = BTreeSet::from_iter(items.iter().map(|(name, ..)| name));
        page.items(&format!("{}{doubt}", count(names.len(), noun)), &items, explain);
    }
}

fn gap_text(gap: &Gap) -> String {
    let path = if gap.path.is_empty() { "all of it" } else { &gap.path };
    format!("{path}: {}{}", gap.reason, place(&gap.file, gap.line))
}

fn place(file: &Option<String>, line: Option<u32>) -> String {
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    file.as_ref().map(|file| format!(" ({file}{line})")).unwrap_or_default()
}
