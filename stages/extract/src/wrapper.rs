//! A package that only starts a native binary takes its lists from that binary's source.

use mcp_passport_analyzer::{Launch, Need, Outcome, Report};
use mcp_passport_model::{PackageInfo, Purl, ReleaseInfo};

/// A need of this ecosystem is for a repository's whole tree; its requirement is a commit or a
/// version.
pub const TREE: &str = "github";

/// The tree that an npm or PyPI release names as its source. A repository's head is never one.
pub fn source_tree(purl: &Purl, package: &PackageInfo, release: &ReleaseInfo) -> Option<Need> {
    let attested = release
        .provenance
        .iter()
        .filter_map(|built| built.repository.as_ref().zip(built.commit.as_ref()));
    let stated = release
        .source_code
        .iter()
        .filter_map(|code| Some((&code.repository, code.commit.as_ref()?)));
    let tagged = package.repository_url.as_ref().zip(purl.version.as_ref());
    let (repository, revision) = attested.chain(stated).chain(tagged).next()?;
    let (_, path) =
        repository.split_once("//github.com/").or_else(|| repository.split_once("@github.com"))?;
    let mut parts = path.trim_start_matches([':', '/']).split(['/', '#', '?']);
    let name =
        format!("{}/{}", parts.next()?, parts.next()?.trim_end_matches(".git")).to_lowercase();
    matches!(&*purl.ecosystem, "npm" | "pypi").then(|| Need {
        ecosystem: TREE.into(),
        name,
        requirement: revision.clone(),
    })
}

/// Whether packages of this purl type are compiled.
pub fn is_native(ecosystem: &str) -> bool {
    matches!(ecosystem, "golang" | "cargo" | "maven" | "nuget")
}

/// The report of the one server among a tree's packages. If there are several and none has the
/// wrapper's command as its own, no guess is made.
pub fn followed(wrapper: Report, tree: &Need, mut members: Vec<Report>) -> Report {
    let command =
        |report: &Report| report.launch.as_ref().and_then(|launch| launch.command.clone());
    members.retain(|member| matches!(member.outcome, Outcome::Complete | Outcome::Partial));
    let servers = members.len();
    if servers > 1 {
        members.retain(|member| command(member).is_some() && command(member) == command(&wrapper));
    }
    let place = format!("{} at {}", tree.name, tree.requirement);
    let Ok([mut server]) = <[Report; 1]>::try_from(members) else {
        let reason = format!(
            "it starts a program, and its source, {place}, holds {servers} servers that were read"
        );
        return Report { reason: Some(reason), ..wrapper };
    };
    server.assumptions.push(format!(
        "the program that it starts is built from {place}, and gets its arguments as given"
    ));
    let Launch { command, file, .. } = wrapper.launch.unwrap_or_default();
    let launch = Launch { command, file, ..server.launch.take().unwrap_or_default() };
    // The wrapper installs none of the source's other programs.
    server.transport_switches.retain(|switch| switch.command.is_none());
    Report { launch: Some(launch), other_servers: Vec::new(), fresh_install: None, ..server }
}
