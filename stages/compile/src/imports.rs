//! Loose passports in `data/fingerprints/`. Nothing vouches for them, so nothing in them counts as
//! complete.

use std::sync::Arc;

use anyhow::{Result, ensure};
use mcp_passport_catalog::source;
use mcp_passport_model::analysis::MAX_DEFINITION_DEPTH;
use mcp_passport_model::secret::redact_definition;
use mcp_passport_model::{
    Evidence, Finding, Passport, Purl, Release, ReleaseInfo, Server, Status, hash, json,
};
use mcp_passport_store::Layout;
use mcp_passport_store::snapshot::ReleaseRecord;

type Imported = Result<(Purl, Vec<ReleaseRecord>)>;

pub fn revision(layout: &Layout) -> Result<Option<u64>> {
    layout.imports().is_dir().then(|| source::revision(&layout.imports())).transpose()
}

/// Each file's name, with its releases or why it has none.
pub fn read(layout: &Layout) -> Result<impl Iterator<Item = (String, Imported)>> {
    let folder = layout.imports();
    let files = if folder.is_dir() { source::files(&folder)? } else { Vec::new() };
    Ok(files.into_iter().map(move |(file, _)| {
        let name = file.strip_prefix(&folder).unwrap_or(&file).to_string_lossy().replace('\\', "/");
        (name, source::read_passport(&file).and_then(records))
    }))
}

fn records(passport: Passport) -> Imported {
    let Passport { package_name, purl, mut info, versions, remote_endpoint, .. } = passport;
    let purl: Purl = purl.parse()?;
    info.sources_merged.push("imported".into());
    let record = |mut release: Release| {
        purl.at(&release.version).to_string().parse::<Purl>()?;
        ensure!(
            hash::is_well_formed(&release.toolset_canonical_hash),
            "release {} has a malformed hash",
            release.version
        );
        for tool in &mut release.tools {
            let is_sound =
                hash::is_named(tool.name()) && hash::is_well_formed(&tool.canonical_hash);
            ensure!(
                is_sound,
                "release {} has a tool with no name or a malformed hash",
                release.version
            );
            ensure!(
                json::depth(&tool.definition) <= MAX_DEFINITION_DEPTH,
                "the tool {} is nested too deeply",
                tool.name()
            );
            tool.contract_hash = None;
            let definition = Arc::make_mut(&mut tool.definition);
            redact_definition(definition, &mut String::new(), &mut tool.finding.gaps);
        }
        let tools = release.tools.iter_mut().map(|tool| &mut tool.finding);
        let prompts = release.prompts.iter_mut().map(|prompt| &mut prompt.finding);
        for finding in tools
            .chain(prompts)
            .chain(release.resources.iter_mut().map(|resource| &mut resource.finding))
        {
            *finding = Finding {
                complete: false,
                evidence: Evidence::default(),
                ..std::mem::take(finding)
            };
        }
        let remote_endpoint = release.info.remote_endpoint.or_else(|| remote_endpoint.clone());
        let release = Release {
            status: Status::Partial,
            status_reason: Some(
                "imported from a passport file, and not checked against source".into(),
            ),
            toolset_contract_hash: None,
            info: ReleaseInfo { imported: true, remote_endpoint, ..release.info },
            server: Server { analyzer_version: None, ..release.server },
            tool_refs: Vec::new(),
            ..release
        };
        let (package_name, package) = (package_name.clone(), info.clone());
        Ok(ReleaseRecord { package_name, package, release, ..ReleaseRecord::default() })
    };
    let records = versions.into_iter().map(record).collect::<Result<_>>()?;
    Ok((purl, records))
}
