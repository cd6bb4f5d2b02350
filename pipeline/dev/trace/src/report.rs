//! The report in words: the models used, each definition, and every gap with its place.

use mcp_passport_analyzer::{Gap, Item, Library, Report};
use mcp_passport_analyzer_engine::LIST_KINDS;

use crate::at;

pub fn lines(report: &Report) -> Vec<String> {
    let language = report.language.as_deref().unwrap_or("no language");
    let mut lines =
        vec![format!("Outcome {:?} ({language}, {} steps)", report.outcome, report.steps)];
    lines.extend(report.reason.iter().map(|reason| format!("  because {reason}")));
    lines.extend(report.libraries.iter().map(library));
    lines.extend(report.assumptions.iter().map(|assumption| format!("  assumes {assumption}")));
    for need in &report.needs {
        lines.push(format!("  needs the source of {} {}", need.name, need.requirement));
    }
    lines.extend(report.gaps.iter().map(|found| format!("  {}", gap(found))));
    let lists = [&report.tools, &report.prompts, &report.resources, &report.resource_templates];
    for ((kind, identity), list) in LIST_KINDS.iter().zip(lists) {
        for item in list {
            lines.push(definition(kind, identity, item));
            lines.extend(item.gaps.iter().map(|found| format!("    {}", gap(found))));
        }
    }
    lines
}

fn library(Library { name, version, role, chosen_by, .. }: &Library) -> String {
    let version = version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
    format!("  library {name}{version} ({role}, {chosen_by})")
}

fn definition(kind: &str, identity: &str, item: &Item) -> String {
    let name = item.definition[identity].as_str().unwrap_or_default();
    let evidence = &item.evidence;
    let place = at(evidence.file.as_deref(), evidence.line);
    let guard = item.conditional.as_ref().map(|guard| format!(", conditional: {guard}"));
    format!("  {kind}: {name} ({}{place}{})", evidence.method, guard.unwrap_or_default())
}

fn gap(gap: &Gap) -> String {
    let field = if gap.path.is_empty() { "the whole" } else { &gap.path };
    let place = at(gap.file.as_deref(), gap.line);
    format!("gap in {field}{place}: {} ({})", gap.reason, gap.cause)
}
