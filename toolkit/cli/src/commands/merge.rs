use std::process::ExitCode;

use anyhow::{Result, ensure};
use mcp_passport_store::{Run, RunArgs};

use crate::output;

const MAX_SHRINK: u8 = 2;

#[derive(clap::Args)]
pub struct Args {
    /// Snapshot folders, or roots that hold one. Of two equally good results, the later counts
    #[arg(value_name = "DIR", required = true)]
    folders: Vec<std::path::PathBuf>,
    /// Save disk: delete those snapshots' files and the last one's once they are read. If the merge
    /// then fails, they are lost, so this is for copies
    #[arg(long)]
    use_up: bool,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    compile: mcp_passport_compile::Options,
}

pub fn run(Args { folders, use_up, run: args, mut compile }: Args) -> Result<ExitCode> {
    let snapshot_in = |folder: std::path::PathBuf| {
        Some(mcp_passport_store::Layout(folder.clone()).latest())
            .filter(|latest| latest.exists())
            .unwrap_or(folder)
    };
    compile.merge.extend(folders.into_iter().map(snapshot_in));
    compile.uses_up_inputs = use_up;
    compile.max_shrink.get_or_insert(MAX_SHRINK);
    let summary = mcp_passport_compile::run(&Run::start(&args)?, &compile)?;
    ensure!(summary.dataset_version.is_some(), "stopped before the snapshots were joined");
    if args.json { output::json(&summary) } else { output::text(&format!("{summary}\n")) }?;
    Ok(ExitCode::SUCCESS)
}
