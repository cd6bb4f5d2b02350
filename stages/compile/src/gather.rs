//! Reads every source of records into a dataset: snapshots, imports and the accepted rows.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use mcp_passport_model::precedence::{Authority, Standing};
use mcp_passport_model::secret::redact;
use mcp_passport_model::{Release, Status};
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::snapshot::{QuarantineRow, ReleaseRecord, Snapshot};
use mcp_passport_store::table::Row;
use mcp_passport_store::work::{CheckedRelease, Contract, Definition, FETCH, local_path};
use mcp_passport_store::{JsonText, Layout, Run, Shard, Shelf, ShortDigest, note, table};

use crate::dataset::Dataset;
use crate::imports;
use crate::layers::{Layer, is_sibling};
use crate::loss::Loss;
use crate::memory::{Memory, Published};

table! {
    pub struct EarlierRelease in "releases" {
        purl: String,
        record: JsonText,
    }

    struct EarlierTool in "tools" {
        tool_id: String,
        definition: JsonText,
    }

    struct Visited in "visits" {
        key: String,
    }
}

pub fn dataset(
    run: &Run,
    accepted: &Checkpoint,
    merged: &[Snapshot],
    memory: &Memory,
    loss: Option<&Loss>,
) -> Result<Dataset> {
    let mut dataset = Dataset::new(run)?;
    let layers = (0..merged.len()).map(|position| Layer::of_merged(run, memory, merged, position));
    let mut snapshots: Vec<_> = layers.zip(merged).collect();
    snapshots.extend(run.previous.snapshot.iter().map(|latest| (Layer::Latest, latest)));
    let rivals = run.previous.rivals.iter().enumerate();
    snapshots.extend(rivals.map(|(position, rival)| (Layer::Stale { position }, rival)));
    snapshots.sort_by_key(|(layer, _)| *layer);
    for (layer, snapshot) in snapshots {
        // A shard takes its own part of a whole snapshot, and drops nothing of its own root's.
        let is_own = snapshot.folder.starts_with(run.layout.snapshots());
        let takes_all =
            (is_own && !matches!(layer, Layer::Merged { .. })) || is_sibling(snapshot, run.shard);
        add_snapshot(
            &mut dataset,
            snapshot,
            layer,
            if takes_all { Shard::default() } else { run.shard },
        )?;
        // The last snapshot's quarantine is this root's own, which the accepted rows state afresh.
        if layer != Layer::Latest || !accepted.exists() {
            dataset.quarantine.extend(snapshot.rows()?.collect::<Result<Vec<QuarantineRow>>>()?);
        }
    }
    add_imports(&mut dataset, &run.layout)?;
    let published = memory.published()?;
    add_accepted(&mut dataset, run, accepted, &published)?;
    if !published.crawl {
        dataset.links.read_crawl(&run.layout)?;
    }
    let visited = visited_inputs(&run.layout)?;
    dataset.close(loss, |purl, input| {
        let name = input.rsplit('/').next().unwrap_or(input);
        accepted.is_finished() && run.shard.holds(purl) && visited.contains(&ShortDigest::of(name))
    })?;
    dataset.quarantine.iter_mut().for_each(|row| row.reason = redact(&row.reason).into());
    Ok(dataset)
}

fn add_snapshot(
    dataset: &mut Dataset,
    snapshot: &Snapshot,
    layer: Layer,
    shard: Shard,
) -> Result<()> {
    dataset.links.read_snapshot(snapshot, shard, layer.order())?;
    for tool in snapshot.rows::<EarlierTool>()? {
        let tool = tool?;
        dataset.add_tool(&tool.tool_id, &tool.definition)?;
    }
    let own_shards = &snapshot.manifest.shards;
    for row in snapshot.rows::<EarlierRelease>()? {
        let EarlierRelease { purl, record } = row?;
        if !shard.holds(&purl) {
            continue;
        }
        let record: ReleaseRecord = record.parse()?;
        // A shard may carry the other shards' packages along, as it found them.
        let is_kept_up = own_shards.is_empty()
            || own_shards.iter().any(|shard| shard.holds(&purl))
            || record.release.info.authority() == Authority::WorkingCopy;
        let layer = match layer {
            Layer::Merged { position, .. } if !is_kept_up => Layer::Stale { position },
            layer => layer,
        };
        dataset.add_release(purl, layer, record)?;
    }
    Ok(())
}

fn add_imports(dataset: &mut Dataset, layout: &Layout) -> Result<()> {
    for (name, records) in imports::read(layout)? {
        match records {
            Ok((purl, records)) => {
                for mut record in records {
                    for (id, text) in record.release.fold() {
                        dataset.add_tool(&id, &JsonText(text))?;
                    }
                    dataset.add_release(purl.package(), Layer::Imported, record)?;
                }
            }
            Err(error) => {
                note(&format!("quarantined {name}: {error}"));
                let reason = error.to_string();
                dataset.quarantine.push(QuarantineRow {
                    subject: "imports".into(),
                    key: name,
                    reason,
                });
            }
        }
    }
    Ok(())
}

fn add_accepted(
    dataset: &mut Dataset,
    run: &Run,
    accepted: &Checkpoint,
    published: &Published,
) -> Result<()> {
    for row in accepted.rows::<Definition>()?.1 {
        let row = row?;
        if !set_aside::<Definition>(dataset, &row.key, &row.quarantine_reason) {
            dataset.add_tool(&row.key, &row.definition)?;
        }
    }
    let mut shelf = Shelf::new(&run.layout.work())?;
    let layer = Layer::News { is_certain: !run.has_lost_track };
    let mut contracts = HashMap::new();
    for row in accepted.rows::<Contract>()?.1 {
        let mut row = row?;
        dataset.keep_time()?;
        if set_aside::<Contract>(dataset, &row.key, &row.quarantine_reason) {
            let failed = Release::unknown(Status::Failed, "its contract is in quarantine");
            row.record = JsonText::of(&failed);
        }
        let is_published = published.contracts.is_fresh(&row.key, &row.input);
        let slot = shelf.put_bytes(row.record.0.as_bytes())?;
        contracts.insert(ShortDigest::of(&(row.key + &row.bundle)), (slot, is_published));
    }
    for row in accepted.rows::<CheckedRelease>()?.1 {
        let row = row?;
        if set_aside::<CheckedRelease>(dataset, &row.key, &row.quarantine_reason) {
            continue;
        }
        let is_published = published.releases.is_fresh(&row.key, &row.input);
        let contract =
            row.bundle.and_then(|bundle| contracts.get(&ShortDigest::of(&(row.key + &bundle))));
        let is_published = is_published && contract.is_none_or(|(_, is_published)| *is_published);
        let found = match (contract, row.status) {
            (Some((slot, _)), _) => shelf.get(*slot)?,
            (None, Some(status)) => {
                let reason = row.reason.unwrap_or_default();
                Release::unknown(serde_json::from_value(status.into())?, reason)
            }
            (None, None) => Release::unknown(Status::Pending, "it has not been analysed yet"),
        };
        let release = Release { version: row.version, info: row.release.parse()?, ..found };
        // A local input without a result is stated afresh each time, as the snapshot's is dropped.
        let Standing { was_read, authority, .. } = Standing::of(&release);
        if !is_published || (!was_read && authority != Authority::Registry) {
            let record =
                ReleaseRecord { package_name: row.name, package: row.package.parse()?, release };
            dataset.add_release(row.purl, layer, record)?;
        }
    }
    Ok(())
}

fn set_aside<R: Row>(dataset: &mut Dataset, key: &str, reason: &Option<String>) -> bool {
    let row = |reason| QuarantineRow { subject: R::TABLE.into(), key: key.into(), reason };
    dataset.quarantine.extend(reason.clone().map(row));
    reason.is_some()
}

/// The names of the local inputs that the working state has read.
fn visited_inputs(layout: &Layout) -> Result<HashSet<ShortDigest>> {
    let mut names = HashSet::new();
    for visit in Checkpoint::open(layout, FETCH)?.rows::<Visited>()?.1 {
        let path = local_path(&visit?.key).unwrap_or_default();
        names.extend(path.file_name().map(|name| ShortDigest::of(&name.to_string_lossy())));
    }
    Ok(names)
}
