//! Reads every source of records into a dataset: snapshots, imports and the accepted rows.

use std::collections::HashSet;

use anyhow::Result;
use mcp_passport_model::precedence::Authority;
use mcp_passport_model::secret::redact;
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::snapshot::{QuarantineRow, Snapshot};
use mcp_passport_store::work::{FETCH, local_path};
use mcp_passport_store::{JsonText, Layout, Shard, ShortDigest, note, table};

use crate::dataset::Dataset;
use crate::earlier::Earlier;
use crate::job::Job;
use crate::layers::{Layer, is_sibling};
use crate::loss::Loss;
use crate::records::Unparsed;
use crate::{accepted, imports};

table! {
    pub struct EarlierRelease in "releases" {
        purl: String,
        artifact_file: Option<String>,
        record: JsonText,
    }

    struct Visited in "visits" {
        key: String,
    }
}

pub fn dataset<'a>(
    job: &Job<'a>,
    earlier: Earlier<'a>,
    loss: Option<&Loss>,
) -> Result<Dataset<'a>> {
    let &Job { run, clock, accepted, merged, memory, .. } = job;
    let mut dataset = Dataset::new(run, clock, earlier)?;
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
        let shard = if takes_all { Shard::default() } else { run.shard };
        dataset.links.read_snapshot(snapshot, shard, layer.order())?;
        if layer != Layer::Latest || earlier.is_empty() {
            add_snapshot(&mut dataset, snapshot, layer, shard)?;
        }
        // The last snapshot's quarantine is this root's own, which the accepted rows state afresh.
        if layer != Layer::Latest || !accepted.exists() {
            dataset.quarantine.extend(snapshot.rows()?.collect::<Result<Vec<QuarantineRow>>>()?);
        }
    }
    add_imports(&mut dataset, &run.layout)?;
    let published = memory.published()?;
    accepted::add_news(&mut dataset, job, published)?;
    if !published.crawl {
        dataset.links.read_crawl(&run.layout)?;
    }
    let visited = visited_inputs(&run.layout)?;
    dataset.place_local_inputs(loss, |purl, input| {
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
    let own_shards = &snapshot.manifest.shards;
    for row in snapshot.rows::<EarlierRelease>()? {
        let row = row?;
        if !shard.holds(&row.purl) {
            continue;
        }
        // A shard may carry the other shards' packages along, as it found them.
        let is_kept_up = own_shards.is_empty() || own_shards.iter().any(|it| it.holds(&row.purl));
        let layer = match layer {
            Layer::Merged { position, .. } if !is_kept_up && !is_working_copy(&row)? => {
                Layer::Stale { position }
            }
            layer => layer,
        };
        dataset.add_row(row, layer)?;
    }
    Ok(())
}

fn is_working_copy(row: &EarlierRelease) -> Result<bool> {
    let record = Unparsed::Record(row.record.clone()).parse()?;
    Ok(record.release.info.authority() == Authority::WorkingCopy)
}

fn add_imports(dataset: &mut Dataset, layout: &Layout) -> Result<()> {
    for (name, records) in imports::read(layout)? {
        match records {
            Ok((purl, records)) => {
                for mut record in records {
                    for (id, text) in record.release.fold() {
                        dataset.imported_tools.insert(ShortDigest::of(&id), text);
                    }
                    dataset.add_release(purl.package(), Layer::Imported, &Unparsed::of(&record))?;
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

/// The names of the local inputs that the working state has read.
fn visited_inputs(layout: &Layout) -> Result<HashSet<ShortDigest>> {
    let mut names = HashSet::new();
    for visit in Checkpoint::open(layout, FETCH)?.rows::<Visited>()?.1 {
        let path = local_path(&visit?.key).unwrap_or_default();
        names.extend(path.file_name().map(|name| ShortDigest::of(&name.to_string_lossy())));
    }
    Ok(names)
}
