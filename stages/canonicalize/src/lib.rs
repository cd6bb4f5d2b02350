//! The fourth stage: gives each raw contract its normal form and hashes, and stores each distinct
//! tool once.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use mcp_passport_model::{analysis, hash};
use mcp_passport_store::checkpoint::{Checkpoint, CheckpointWriter, Inputs};
use mcp_passport_store::work::{CANONICALIZE, Contract, Definition, EXTRACT, Extracted};
use mcp_passport_store::{JsonText, Run, Step, Tally, stamp};

/// Changes whenever the same raw contract may give another record.
const VERSION: u32 = 3;

pub fn run(run: &Run) -> Result<Tally> {
    let extract = Checkpoint::require(&run.layout, EXTRACT)?;
    let own = Checkpoint::open(&run.layout, CANONICALIZE)?;
    let recipe = stamp(&(VERSION, hash::RECIPE_VERSION));
    let inputs =
        Inputs::from([(EXTRACT.into(), extract.digest()), ("recipe".into(), recipe.clone())]);
    let reports = extract.rows::<Extracted>()?;
    if own.is_finished_for(&inputs) {
        return Ok(Tally { reused: reports.0, ..Tally::default() });
    }
    let contracts = own.stamps::<Contract>()?;
    let definitions = Mutex::new(own.stamps::<Definition>()?);
    let writer = CheckpointWriter::new(own, inputs);
    let tally = run.drive(CANONICALIZE, reports, |raw| {
        let input = stamp(&(&recipe, &raw.input));
        if contracts.is_fresh(&raw.key, &input) {
            return Ok(Step::Reused);
        }
        let mut release = analysis::normalize(&raw.report.0);
        let tools = release.tools.clone();
        let rows: Vec<_> = (tools.into_iter().zip(release.fold()))
            .map(|(tool, (key, text))| Definition {
                key,
                input: recipe.clone(),
                // A definition that has a gap in this release may be whole in another.
                contract_hash: tool
                    .contract_hash
                    .or_else(|| hash::contract_hash(&tool.definition).ok()),
                canonical_hash: tool.canonical_hash,
                description_hash: tool.description_hash,
                definition: JsonText(text),
                quarantine_reason: None,
            })
            .collect();
        let record = JsonText::of(&release);
        // Inside `append`, so that no contract is committed ahead of a tool that another thread has
        // claimed.
        writer.append(|batch| {
            let mut stored = definitions.lock().unwrap_or_else(PoisonError::into_inner);
            rows.into_iter()
                .filter(|row| stored.insert(&row.key, &row.input))
                .try_for_each(|row| batch.push(row))?;
            batch.push(Contract {
                key: raw.key,
                input,
                bundle: raw.bundle,
                record,
                quarantine_reason: None,
            })
        })?;
        Ok(Step::Done)
    })?;
    writer.close(tally.left == 0)?;
    Ok(tally)
}
