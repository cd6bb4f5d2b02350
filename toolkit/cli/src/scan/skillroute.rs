//! Asking the skillroute program which clients are installed.

use std::process::Stdio;
use std::time::Duration;

use mcp_passport_model::Json;
use mcp_passport_workstation::redact;

use crate::live::block_on;

const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// Each detected client with its config's path, or why there are none.
pub fn detect() -> Result<Vec<(String, String)>, &'static str> {
    let mut command = tokio::process::Command::new("skillroute");
    command.args(["harness", "detect", "--json"]).stdin(Stdio::null()).kill_on_drop(true);
    let finished = block_on(async { tokio::time::timeout(LONGEST_WAIT, command.output()).await })
        .map_err(|_| "could not be started")?;
    let output =
        finished.map_err(|_| "took over 10 seconds")?.map_err(|_| "could not be started")?;
    if !output.status.success() {
        return Err("failed");
    }
    let rows: Vec<Json> =
        serde_json::from_slice(&output.stdout).map_err(|_| "gave no JSON list")?;
    let client = |row: &Json| {
        Some((
            redact::name(row["id"].as_str()?).to_owned(),
            row["config_path"].as_str()?.to_owned(),
        ))
    };
    Ok(rows.iter().filter(|row| row["detected"] == true).filter_map(client).collect())
}
