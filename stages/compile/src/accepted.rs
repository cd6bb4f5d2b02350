//! The rows of the working state that `validate` has passed, and the last snapshot has not taken in.

use std::collections::HashMap;

use anyhow::Result;
use mcp_passport_model::precedence::{Authority, Standing};
use mcp_passport_model::{Release, ReleaseInfo, Status, hash};
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::snapshot::QuarantineRow;
use mcp_passport_store::table::Row;
use mcp_passport_store::work::{
    CANONICALIZE, CheckedRelease, Contract, ContractVerdict, ToolVerdict,
};
use mcp_passport_store::{JsonText, Shelf, ShortDigest, Slot};

use crate::dataset::Dataset;
use crate::job::Job;
use crate::layers::Layer;
use crate::memory::Published;
use crate::records::Unparsed;

/// What is kept in memory of a verdict.
struct Judged {
    record: Record,
    is_published: bool,
    lacks_result: bool,
}

#[derive(Clone, Copy)]
enum Record {
    /// It is in `canonicalize`'s table, and has this digest.
    AsChecked(ShortDigest),
    Amended(Slot),
}

fn contract_id(key: &str, bundle: &str) -> ShortDigest {
    ShortDigest::of(&format!("{key}{bundle}"))
}

pub fn add_news(dataset: &mut Dataset, job: &Job, published: &Published) -> Result<()> {
    let &Job { run, clock, accepted, .. } = job;
    for row in accepted.rows::<ToolVerdict>()?.1 {
        let row = row?;
        set_aside::<ToolVerdict>(dataset, &row.key, &row.quarantine_reason);
    }
    let mut shelf = Shelf::new(&run.layout.work())?;
    let verdicts = read_verdicts(dataset, accepted, published, &mut shelf)?;
    let layer = Layer::News { is_certain: !run.has_lost_track };
    let mut waiting = HashMap::new();
    for row in accepted.rows::<CheckedRelease>()?.1 {
        let row = row?;
        clock.check()?;
        if set_aside::<CheckedRelease>(dataset, &row.key, &row.quarantine_reason) {
            continue;
        }
        let id = row.bundle.as_ref().map(|bundle| contract_id(&row.key, bundle));
        let verdict = id.and_then(|id| verdicts.get(&id));
        let is_published = published.releases.is_fresh(&row.key, &row.input)
            && verdict.is_none_or(|verdict| verdict.is_published);
        // A local input without a result is stated afresh each time, as the snapshot's is dropped.
        if is_published && (verdict.is_some_and(|it| !it.lacks_result) || is_listed(&row)?) {
            continue;
        }
        let contract = match verdict.map(|verdict| verdict.record) {
            None => JsonText::of(&without_contract(&row)?),
            Some(Record::Amended(slot)) => shelf.get(slot)?,
            Some(Record::AsChecked(digest)) => {
                waiting.insert(id, (digest, shelf.put(&row)?, is_published));
                continue;
            }
        };
        add(dataset, layer, row, contract, is_published)?;
    }
    // One that is no longer there has been replaced, and comes with a later verdict.
    let mut contracts = Checkpoint::open(&run.layout, CANONICALIZE)?.recent_rows::<Contract>();
    while !waiting.is_empty()
        && let Some(Contract { key, bundle, record, .. }) = contracts.next().transpose()?
    {
        let id = Some(contract_id(&key, &bundle));
        if let Some(&(digest, slot, is_published)) = waiting.get(&id)
            && digest == ShortDigest::of(&hash::sha256(&record.0))
        {
            waiting.remove(&id);
            add(dataset, layer, shelf.get(slot)?, record, is_published)?;
        }
    }
    Ok(())
}

fn read_verdicts(
    dataset: &mut Dataset,
    accepted: &Checkpoint,
    published: &Published,
    shelf: &mut Shelf,
) -> Result<HashMap<ShortDigest, Judged>> {
    let mut verdicts = HashMap::new();
    for row in accepted.rows::<ContractVerdict>()?.1 {
        let mut row = row?;
        if set_aside::<ContractVerdict>(dataset, &row.key, &row.quarantine_reason) {
            let failed = Release::unknown(Status::Failed, "its contract is in quarantine");
            (row.record, row.lacks_result) = (Some(JsonText::of(&failed)), true);
        }
        let record = match row.record {
            Some(amended) => Record::Amended(shelf.put(&amended)?),
            None => Record::AsChecked(ShortDigest::of(&row.checked)),
        };
        let is_published = published.contracts.is_fresh(&row.key, &row.input);
        let verdict = Judged { record, is_published, lacks_result: row.lacks_result };
        verdicts.insert(contract_id(&row.key, &row.bundle), verdict);
    }
    Ok(verdicts)
}

fn add(
    dataset: &mut Dataset,
    layer: Layer,
    row: CheckedRelease,
    contract: JsonText,
    is_published: bool,
) -> Result<()> {
    let (purl, is_listed) = (row.purl.clone(), is_listed(&row)?);
    let record = Unparsed::Accepted(row.into(), contract);
    if is_listed {
        return dataset.add_listed(purl, layer, &record);
    }
    if is_published && Standing::of(&record.parse()?.release).was_read {
        return Ok(());
    }
    dataset.add_release(purl, layer, &record)
}

fn is_listed(row: &CheckedRelease) -> Result<bool> {
    Ok(row.release.parse::<ReleaseInfo>()?.authority() == Authority::Registry)
}

fn without_contract(row: &CheckedRelease) -> Result<Release> {
    let Some(status) = row.status.as_deref() else {
        return Ok(Release::unknown(Status::Pending, "it has not been analysed yet"));
    };
    let reason = row.reason.clone().unwrap_or_default();
    Ok(Release::unknown(serde_json::from_value(status.into())?, reason))
}

fn set_aside<R: Row>(dataset: &mut Dataset, key: &str, reason: &Option<String>) -> bool {
    let row = |reason| QuarantineRow { subject: R::TABLE.into(), key: key.into(), reason };
    dataset.quarantine.extend(reason.clone().map(row));
    reason.is_some()
}
