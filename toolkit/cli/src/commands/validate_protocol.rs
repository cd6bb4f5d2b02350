use std::process::ExitCode;

use anyhow::Result;
use mcp_passport_model::Json;
use mcp_passport_model::text::count;
use mcp_passport_probe::conformance::{Finding, Level, examine};
use serde_json::json;

use crate::live::TargetArgs;
use crate::live::show::{self, BAD, DOUBTFUL, GOOD, plain};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let live = args.target.live()?;
    let (server, mut findings) = match live.session(async |client| Ok(examine(client).await)) {
        Ok((inventory, findings)) => (Some(inventory.server), findings),
        Err(error) => (
            None,
            vec![Finding {
                check: "handshake",
                severity: Level::Error,
                path: String::new(),
                message: error.to_string(),
            }],
        ),
    };
    findings.iter_mut().for_each(|finding| finding.message = live.mask(&finding.message));
    let errors = findings.iter().filter(|finding| finding.severity == Level::Error).count();
    let warnings = findings.len() - errors;
    let passed = errors == 0 && !(args.strict && warnings > 0);
    let report = live.masked(&json!({"passed": passed, "server": server, "findings": findings}))?;
    if args.json {
        output::json(&report)?;
    } else {
        let mut shown =
            if server.is_some() { show::identity(&report["server"]) } else { String::new() };
        shown.extend(report["findings"].as_array().into_iter().flatten().map(line));
        let (style, verdict) = if passed { (GOOD, "Passed") } else { (BAD, "Failed") };
        show::print(&format!(
            "{shown}{style}{verdict}{style:#}: {}, {}",
            count(errors, "error"),
            count(warnings, "warning")
        ))?;
    }
    Ok(ExitCode::from(u8::from(!passed)))
}

fn line(finding: &Json) -> String {
    let style = if finding["severity"] == "error" { BAD } else { DOUBTFUL };
    let [severity, check, path, message] =
        ["severity", "check", "path", "message"].map(|key| plain(&finding[key]));
    format!("  {style}{severity:<7}{style:#} {}: {message}\n", format!("{check} {path}").trim_end())
}
