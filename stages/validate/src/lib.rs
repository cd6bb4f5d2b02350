//! The fifth stage: checks every record. A bad row gets a `quarantine_reason`, and the rest go on.

mod checks;
mod releases;

use std::collections::HashMap;

use anyhow::Result;
use mcp_passport_model::text::visible;
use mcp_passport_store::checkpoint::{Checkpoint, CheckpointWriter, Inputs, Stamps};
use mcp_passport_store::work::{
    CANONICALIZE, CRAWL, CheckedRelease, Contract, Definition, FETCH, VALIDATE,
};
use mcp_passport_store::{Run, ShortDigest, Step, Tally, say, stamp, table};

/// Changes whenever the same row may get another verdict.
const VERSION: u32 = 2;

table! {
    /// A checked definition, without its text.
    pub(crate) struct Verdict in "tools" {
        key: String,
        canonical_hash: String,
        description_hash: Option<String>,
        contract_hash: Option<String>,
        quarantine_reason: Option<String>,
    }
}

pub fn run(run: &Run) -> Result<Tally> {
    let require = |stage| Checkpoint::require(&run.layout, stage);
    let canonical = require(CANONICALIZE)?;
    let fetch = require(FETCH)?;
    let crawl = require(CRAWL)?;
    let own = Checkpoint::open(&run.layout, VALIDATE)?;
    let digests =
        [(CRAWL, crawl.digest()), (FETCH, fetch.digest()), (CANONICALIZE, canonical.digest())];
    let inputs: Inputs = digests
        .into_iter()
        .chain([("rules", VERSION.to_string())])
        .map(|(k, v)| (k.into(), v))
        .collect();
    if own.is_finished_for(&inputs) {
        let rows = own.rows::<Definition>()?.0
            + own.rows::<Contract>()?.0
            + own.rows::<CheckedRelease>()?.0;
        return Ok(Tally { reused: rows, ..Tally::default() });
    }
    let writer = CheckpointWriter::new(own.clone(), inputs);

    let checked = own.stamps::<Definition>()?;
    let mut tally = run.drive(VALIDATE, canonical.rows::<Definition>()?, |row| {
        let input = stamp(&(VERSION, &row));
        if checked.is_fresh(&row.key, &input) {
            return Ok(Step::Reused);
        }
        let quarantine_reason = noted(&row.key, checks::definition(&row).err());
        writer.push(Definition { input, quarantine_reason, ..row }).map(|()| Step::Done)
    })?;

    let contracts = canonical.rows::<Contract>()?;
    if tally.left > 0 {
        tally.left += contracts.0;
    } else {
        let mut accepted = HashMap::new();
        for verdict in writer.commit()?.rows::<Verdict>()?.1 {
            let verdict = verdict?;
            if verdict.quarantine_reason.is_none() {
                accepted.insert(ShortDigest::of(&verdict.key), checks::ToolDigests::from(verdict));
            }
        }
        let checked = own.stamps::<Contract>()?;
        // A verdict on a contract rests on those of its tools, so it is the outcome that is
        // stamped.
        tally = tally
            + run.drive(VALIDATE, contracts, |row| {
                let row = checks::contract(row, &accepted);
                let input = stamp(&(VERSION, &row));
                if checked.is_fresh(&row.key, &input) {
                    return Ok(Step::Reused);
                }
                let quarantine_reason = noted(&row.key, row.quarantine_reason);
                writer.push(Contract { input, quarantine_reason, ..row }).map(|()| Step::Done)
            })?;
    }

    let (keys, rows) = releases::gather(&run.layout, &crawl, &fetch)?;
    let mut checked = own.stamps::<CheckedRelease>()?;
    // A row whose release is no longer there can only go with its whole table.
    if checked.has_other_than(&keys) {
        checked = Stamps::default();
        writer.append(|batch| {
            batch.clear::<CheckedRelease>();
            Ok(())
        })?;
    }
    tally = tally
        + run.drive(VALIDATE, (keys.len() as u64, rows), |row| {
            let input = stamp(&(VERSION, &row));
            if checked.is_fresh(&row.key, &input) {
                return Ok(Step::Reused);
            }
            let quarantine_reason =
                noted(&row.key, row.quarantine_reason.clone().or(checks::release(&row).err()));
            writer.push(CheckedRelease { input, quarantine_reason, ..row }).map(|()| Step::Done)
        })?;
    writer.close(tally.left == 0)?;
    Ok(tally)
}

fn noted(key: &str, quarantine_reason: Option<String>) -> Option<String> {
    quarantine_reason
        .inspect(|reason| say!("note: quarantined {}: {}", visible(key), visible(reason)))
}
