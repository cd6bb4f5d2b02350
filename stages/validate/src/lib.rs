//! The fifth stage: checks every record, and writes verdicts. A bad row gets a `quarantine_reason`,
//! and the rest go on.

mod checks;
mod releases;

use std::collections::BTreeSet;

use anyhow::Result;
use mcp_passport_model::text::visible;
use mcp_passport_store::checkpoint::{Checkpoint, CheckpointWriter, Inputs, Stamps};
use mcp_passport_store::work::{
    CANONICALIZE, CRAWL, CheckedRelease, Contract, ContractVerdict, Definition, FETCH, ToolVerdict,
    VALIDATE,
};
use mcp_passport_store::{Follower, Run, Step, Tally, say, stamp};

use checks::AcceptedTools;

/// Changes whenever the same row may get another verdict.
const VERSION: u32 = 3;
const RULES: &str = "rules";

pub fn run(run: &Run) -> Result<Tally> {
    let require = |stage| Checkpoint::require(&run.layout, stage);
    let canonical = require(CANONICALIZE)?;
    let fetch = require(FETCH)?;
    let crawl = require(CRAWL)?;
    let own = Checkpoint::open(&run.layout, VALIDATE)?;
    let rules = VERSION.to_string();
    let digests =
        [(CRAWL, crawl.digest()), (FETCH, fetch.digest()), (CANONICALIZE, canonical.digest())];
    let inputs = digests.into_iter().chain([(RULES, rules.clone())]);
    let inputs: Inputs = inputs.map(|(name, digest)| (name.into(), digest)).collect();
    if own.is_finished_for(&inputs) {
        let reused = canonical.rows_written::<Definition>()
            + canonical.rows_written::<Contract>()
            + own.rows::<CheckedRelease>()?.0;
        return Ok(Tally { reused, ..Tally::default() });
    }
    let writer = CheckpointWriter::new(own.clone(), inputs);
    if *own.cursor(RULES) != rules {
        writer.append(|batch| {
            batch.clear::<ToolVerdict>();
            batch.clear::<ContractVerdict>();
            batch.set_cursor(RULES, rules.as_str());
            Ok(())
        })?;
    }
    let own = writer.commit()?;
    let follower = Follower {
        run,
        label: VALIDATE,
        source: &canonical,
        own: &own,
        writer: &writer,
        recipe: &rules,
    };
    let (mut tally, rejected) = check_tools(&follower)?;
    if tally.left == 0 {
        // A verdict on a contract rests on those of its tools.
        let recipe = stamp(&(VERSION, &rejected));
        tally = tally + check_contracts(&Follower { recipe: &recipe, ..follower }, &rejected)?;
    }
    tally = tally + check_releases(run, &own, &writer, &crawl, &fetch)?;
    writer.close(tally.left == 0)?;
    Ok(tally)
}

/// Also gives the ids of all the tools that are kept out.
fn check_tools(follower: &Follower) -> Result<(Tally, BTreeSet<String>)> {
    let mut rejected = BTreeSet::new();
    for verdict in follower.own.rows::<ToolVerdict>()?.1 {
        let ToolVerdict { key, quarantine_reason } = verdict?;
        rejected.extend(quarantine_reason.map(|_| key));
    }
    let check = |row: Definition| ToolVerdict {
        quarantine_reason: checks::definition(&row).err(),
        key: row.key,
    };
    let tally = follower.follow(check, |batch, verdict| {
        let was_rejected = rejected.remove(&verdict.key);
        note_quarantine(&verdict.key, &verdict.quarantine_reason);
        rejected.extend(verdict.quarantine_reason.as_ref().map(|_| verdict.key.clone()));
        if was_rejected || verdict.quarantine_reason.is_some() {
            batch.push(verdict)
        } else {
            Ok(())
        }
    })?;
    Ok((tally, rejected))
}

fn check_contracts(follower: &Follower, rejected: &BTreeSet<String>) -> Result<Tally> {
    let accepted = match follower.is_behind::<Contract>() {
        true => AcceptedTools::read(follower.source, rejected)?,
        false => AcceptedTools::default(),
    };
    let mut judged = follower.own.stamps::<ContractVerdict>()?;
    let check = |row| {
        let verdict = checks::contract(row, &accepted);
        ContractVerdict { input: stamp(&verdict), ..verdict }
    };
    follower.follow(check, |batch, verdict| {
        if !judged.insert(&verdict.key, &verdict.input) {
            return Ok(());
        }
        note_quarantine(&verdict.key, &verdict.quarantine_reason);
        batch.push(verdict)
    })
}

fn check_releases(
    run: &Run,
    own: &Checkpoint,
    writer: &CheckpointWriter,
    crawl: &Checkpoint,
    fetch: &Checkpoint,
) -> Result<Tally> {
    let (keys, rows) = releases::gather(&run.layout, crawl, fetch)?;
    let mut checked = own.stamps::<CheckedRelease>()?;
    // A row whose release is no longer there can only go with its whole table.
    if checked.has_other_than(&keys) {
        checked = Stamps::default();
        writer.append(|batch| {
            batch.clear::<CheckedRelease>();
            Ok(())
        })?;
    }
    run.drive(VALIDATE, (keys.len() as u64, rows), |row| {
        let input = stamp(&(VERSION, &row));
        if checked.is_fresh(&row.key, &input) {
            return Ok(Step::Reused);
        }
        let quarantine_reason = row.quarantine_reason.clone().or(checks::release(&row).err());
        note_quarantine(&row.key, &quarantine_reason);
        writer.push(CheckedRelease { input, quarantine_reason, ..row }).map(|()| Step::Done)
    })
}

fn note_quarantine(key: &str, reason: &Option<String>) {
    if let Some(reason) = reason {
        say!("note: quarantined {}: {}", visible(key), visible(reason));
    }
}
