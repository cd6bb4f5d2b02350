//! The fourth stage: gives each raw contract its normal form and hashes, and stores each distinct
//! tool once.

use anyhow::Result;
use mcp_passport_model::{analysis, hash};
use mcp_passport_store::checkpoint::{Checkpoint, CheckpointWriter, Inputs};
use mcp_passport_store::work::{CANONICALIZE, Contract, Definition, EXTRACT, Extracted};
use mcp_passport_store::{Follower, JsonText, Run, Tally, stamp};

/// Changes whenever the same raw contract may give another record.
const VERSION: u32 = 4;

pub fn run(run: &Run) -> Result<Tally> {
    let extract = Checkpoint::require(&run.layout, EXTRACT)?;
    let own = Checkpoint::open(&run.layout, CANONICALIZE)?;
    let recipe = stamp(&(VERSION, hash::RECIPE_VERSION));
    let inputs =
        Inputs::from([(EXTRACT.into(), extract.digest()), ("recipe".into(), recipe.clone())]);
    if own.is_finished_for(&inputs) {
        return Ok(Tally { reused: extract.rows_written::<Extracted>(), ..Tally::default() });
    }
    let mut contracts = own.stamps::<Contract>()?;
    let mut definitions = own.stamps::<Definition>()?;
    let writer = CheckpointWriter::new(own.clone(), inputs);
    let reports = Follower {
        run,
        label: CANONICALIZE,
        source: &extract,
        own: &own,
        writer: &writer,
        recipe: &recipe,
    };
    let tally = reports.follow(
        |raw| normal_form(raw, &recipe),
        |batch, (contract, tools)| {
            let mut news = tools.into_iter().filter(|row| definitions.insert(&row.key, &row.input));
            news.try_for_each(|row| batch.push(row))?;
            if contracts.insert(&contract.key, &contract.input) {
                batch.push(contract)?;
            }
            Ok(())
        },
    )?;
    writer.close(tally.left == 0)?;
    Ok(tally)
}

fn normal_form(raw: Extracted, recipe: &str) -> (Contract, Vec<Definition>) {
    let mut release = analysis::normalize(&raw.report.0);
    let tools = release.tools.clone();
    let definitions = tools.into_iter().zip(release.fold()).map(|(tool, (key, text))| Definition {
        key,
        input: recipe.into(),
        // A definition that has a gap in this release may be whole in another.
        contract_hash: tool.contract_hash.or_else(|| hash::contract_hash(&tool.definition).ok()),
        canonical_hash: tool.canonical_hash,
        description_hash: tool.description_hash,
        definition: JsonText(text),
    });
    let definitions = definitions.collect();
    let record = JsonText::of(&release);
    // Another analyzer may find something else in the same bundles.
    let input = stamp(&(&raw.input, hash::sha256(&record.0)));
    (Contract { key: raw.key, input, bundle: raw.bundle, record }, definitions)
}
