//! Passports for the probed servers that no catalog knows.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use mcp_passport_catalog::IMPORT_FOLDER;
use mcp_passport_catalog::source::read_passport;
use mcp_passport_model::version::UNVERSIONED;
use mcp_passport_model::{PackageInfo, Passport, Purl, Release};
use mcp_passport_report_card::Lists;
use mcp_passport_store::durable;
use mcp_passport_workstation::TARGET_CLIENT;
use mcp_passport_workstation::redact::{self, WITHHELD};

use super::Server;

/// Returns a note for each server: where its passport went, or why it has none.
pub fn write_all(servers: &[Server]) -> Result<Vec<String>> {
    let mut written = HashMap::new();
    servers.iter().filter_map(|server| write(server, &mut written).transpose()).collect()
}

/// `written` holds the lists of each release that this run has written, by file and version.
fn write<'a>(
    server: &'a Server,
    written: &mut HashMap<(PathBuf, String), &'a Lists>,
) -> Result<Option<String>> {
    let Some((probed, lists)) = server.live_probe.as_ref().zip(server.lists()) else {
        return Ok(None);
    };
    let is_known = probed.report.matched.as_ref().is_some_and(|found| found.layer1_exact_match);
    let is_listed = server
        .known
        .passport
        .as_ref()
        .is_some_and(|it| it.origin == "catalog" && it.has_every_tool);
    let shown = &server.shown;
    let id = &server.shown.id;
    if is_known || is_listed {
        return Ok(Some(format!("{id} needs no passport: the catalog has one")));
    }
    // Only a pinned public package is surely that release of that package.
    let package = shown.package.as_ref().filter(|package| package.public && package.pinned);
    // A target goes by its program, which many servers share.
    let own_name =
        probed.report.server.as_ref().and_then(|server| server.server_info["name"].as_str());
    let title = own_name
        .filter(|_| shown.client == TARGET_CLIENT)
        .map_or(shown.name.as_str(), redact::name);
    if probed.was_masked || package.is_none() && title.contains(WITHHELD) {
        return Ok(Some(format!(
            "{id} gets no passport: its name or its lists hold a value that is withheld"
        )));
    }
    let plain = |text: &str| {
        text.replace(|c: char| !c.is_ascii_alphanumeric() && !".-".contains(c), "_")
            .trim_matches(['_', '.'])
            .to_owned()
    };
    let own_version = server.live_version().map(plain);
    let (ecosystem, name, version) = match package {
        Some(package) => {
            (package.ecosystem.as_str(), package.name.clone(), package.version.clone())
        }
        None => (
            "generic",
            Some(plain(title)).filter(|name| !name.is_empty()).unwrap_or("server".into()),
            own_version,
        ),
    };
    let mut release = Release {
        version: version.filter(|version| !version.is_empty()).unwrap_or(UNVERSIONED.into()),
        ..lists.to_release()
    };
    let purl = Purl::new(ecosystem, &name);
    let file = Path::new(IMPORT_FOLDER).join(plain(&name) + ".json");
    if *written.entry((file.clone(), release.version.clone())).or_insert(lists) != lists {
        return Ok(Some(format!(
            "{id} gets no passport: another server of this scan has its name and version"
        )));
    }
    if server.entry.settings.is_remote() {
        release.transport = if shown.transport == "sse" { "sse" } else { "streamable-http" }.into();
    }
    let mut info = PackageInfo::default();
    let mut releases = Vec::new();
    if file.exists() {
        let earlier =
            read_passport(&file).with_context(|| format!("cannot add to {}", file.display()))?;
        if earlier.purl != purl.package() {
            return Ok(Some(format!(
                "{id} gets no passport: {} belongs to another package",
                file.display()
            )));
        }
        if earlier.versions.iter().any(|release| release.is_second_hand()) {
            return Ok(Some(format!(
                "{id} gets no passport: {} is another tool's",
                file.display()
            )));
        }
        info = earlier.info;
        releases = earlier.versions;
    }
    let is_replaced =
        releases.extract_if(.., |earlier| earlier.version == release.version).count() > 0;
    let action = if is_replaced {
        format!("replaced release {} in", release.version)
    } else {
        "wrote".into()
    };
    releases.push(release);
    durable::write_json(&file, &Passport::new(&purl, name, info, releases))?;
    Ok(Some(format!("{id}: {action} {}", file.display())))
}
