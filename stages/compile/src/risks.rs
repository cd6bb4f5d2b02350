//! Effects, findings and advisories in the snapshot.

use anyhow::{Result, ensure};
use mcp_passport_model::{Actor, Passport, Release};
use mcp_passport_store::advisories::{Advisories, Records};
use mcp_passport_store::durable::FileDigest;
use mcp_passport_store::snapshot::{
    AdvisoryRecordRow, AdvisoryRow, EffectRow, FindingRow, Snapshot, file_name,
};
use mcp_passport_store::table::Row;
use mcp_passport_store::{Layout, Previous, Run, Timestamp, note};

use crate::tables::Tables;

/// Changes when the root reads other records.
pub fn revision(layout: &Layout) -> Option<String> {
    FileDigest::of_file(&layout.advisory_records()).ok().map(|digest| digest.sha256)
}

/// The records of every snapshot that this one builds on, and those that the root has read.
pub fn advisories(run: &Run, merged: &[Snapshot]) -> Result<Advisories> {
    let Previous { snapshot, damage, rivals, .. } = &*run.previous;
    let lost = damage.iter().flat_map(|damage| &damage.lost);
    let mut records = Records::default();
    let mut unread = Vec::new();
    for snapshot in rivals.iter().chain(snapshot).chain(lost).chain(merged) {
        let name = file_name::<AdvisoryRecordRow>();
        let path = snapshot.folder.join(&name);
        let whole = snapshot.manifest.files.get(&name).map_or(Ok(()), |it| it.check(&path));
        if let Err(error) = whole.and_then(|()| records.add_file(&path)) {
            let held = snapshot.manifest.row_counts.get(AdvisoryRecordRow::TABLE);
            unread.push((held.copied().unwrap_or_default(), error));
        }
    }
    if let Err(error) = records.add_file(&run.layout.advisory_records()) {
        note(&format!("{error:#}; the last snapshot's advisories stand until they are read again"));
    }
    let advisories = records.sorted();
    for (held, error) in unread {
        ensure!(
            advisories.rows.len() as u64 >= held,
            "not published: advisories would be lost; {error:#}: restore it, or read them again \
             with `sync --osv` or `sync --advisories`"
        );
    }
    Ok(advisories)
}

impl Tables {
    pub fn add_risks(&mut self, passport: &Passport, release: &Release) -> Result<()> {
        let Passport { purl, ecosystem, .. } = passport;
        let version = &release.version;
        for actor in release.actors().into_iter().filter(|actor| actor.is_analyzed) {
            self.add_effects(purl, version, &actor)?;
            for lead in actor.findings.iter().cloned() {
                self.push(FindingRow {
                    purl: purl.clone(),
                    version: version.clone(),
                    server: actor.server.map(Into::into),
                    tool: actor.tool.map(Into::into),
                    calls: lead.calls.iter().map(|it| format!("{}:{}", it.file, it.line)).collect(),
                    rule: lead.rule,
                    severity: lead.severity,
                    message: lead.message,
                    parameters: lead.parameters,
                })?;
            }
        }
        passport.advisories_of(version).try_for_each(|advisory| {
            self.push(AdvisoryRow {
                purl: purl.clone(),
                version: version.clone(),
                id: advisory.id.clone(),
                aliases: advisory.aliases.clone(),
                summary: advisory.summary.clone(),
                severity: advisory.severity.map(|severity| severity.to_string()),
                malicious: advisory.malicious,
                fixed_in: advisory.fixed_after(ecosystem, version).map(Into::into),
                published_at: advisory.published.as_deref().and_then(Timestamp::parse),
            })
        })
    }

    fn add_effects(&mut self, purl: &str, version: &str, actor: &Actor) -> Result<()> {
        let holder = EffectRow {
            purl: purl.into(),
            version: version.into(),
            server: actor.server.map(Into::into),
            tool: actor.tool.map(Into::into),
            effects_complete: actor.is_complete,
            code_hash: actor.code_hash.map(Into::into),
            ..EffectRow::default()
        };
        if actor.effects.is_empty() {
            return self.push(holder);
        }
        actor.effects.iter().cloned().try_for_each(|effect| {
            self.push(EffectRow {
                kind: Some(effect.kind.to_string()),
                target: effect.target,
                parameters: effect.parameters,
                operation: effect.operation,
                secrets: effect.secrets,
                addresses: effect.addresses,
                file: effect.file,
                line: effect.line.map(Into::into),
                ..holder.clone()
            })
        })
    }
}
