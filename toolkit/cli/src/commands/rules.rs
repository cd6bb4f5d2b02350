use std::process::ExitCode;

use anyhow::Result;
use mcp_passport_report_card::{RULES, Rule, Scope, Severity};

use crate::live::show::{self, BOLD, DIM};
use crate::output;

#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.json {
        output::json(&RULES)?;
    } else {
        show::print(&RULES.iter().map(|rule| entry(rule)).collect::<String>())?;
    }
    Ok(ExitCode::SUCCESS)
}

fn entry(rule: &Rule) -> String {
    let (level, note) = match (rule.scope, rule.severity) {
        (Scope::Poisoning, Severity::Error) => ("high", " (poisoning, not scored)"),
        (Scope::Poisoning, _) => ("medium", " (poisoning, not scored)"),
        (Scope::Advisory, severity) => (severity.name(), " (not scored)"),
        (Scope::Server, severity) => (severity.name(), " (counts against the server)"),
        (Scope::Tool, severity) => (severity.name(), ""),
    };
    format!(
        "{BOLD}{:<5}{BOLD:#} {level:<7} {}{note}\n              {DIM}{}{DIM:#}\n",
        rule.id, rule.title, rule.fix
    )
}
