use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use mcp_passport_model::text::{count, visible};
use mcp_passport_store::{Timestamp, say};
use mcp_passport_workstation::policy::{self, Outcome, Policy};

use crate::output;
use crate::scan::verdicts::{self, DAY_IN_MILLISECONDS};
use crate::scan::{Lookup, Places, Plan, Scan};

const DAYS_OF_GRACE: i64 = 90;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    places: Places,
    #[command(flatten)]
    lookup: Lookup,
    /// Write to this file, or with - print it [default: the project's mcp-passport.policy.toml]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let path = args.output.unwrap_or_else(|| args.places.project().join(policy::FILE_NAME));
    let file = Some(path.as_path()).filter(|path| *path != "-");
    ensure!(!file.is_some_and(|file| file.exists()), "{} is there already", path.display());
    let mut scan = Scan::run(&args.places, &Plan { lookup: args.lookup, ..Plan::default() })?;
    if let Some(hole) = scan.holes().first() {
        bail!("no policy was written, as it would miss servers: {hole}");
    }
    let servers = scan.servers.iter().filter(|server| server.is_configured());
    let subjects = Vec::from_iter(servers.map(|server| scan.subject(server)));
    let expires = Timestamp(Timestamp::now().0 + DAYS_OF_GRACE * DAY_IN_MILLISECONDS).date();
    let text = policy::starter(&subjects, &verdicts::today(), &expires)?;
    output::write(file, &text)?;
    say!("The policy covers {}. Read it before you commit it.", count(subjects.len(), "server"));
    scan.judge(&Policy::parse(&text)?);
    for (server, verdict) in scan.verdicts().filter(|(_, it)| it.verdict != Outcome::Allow) {
        verdicts::in_words(&server.shown.id, verdict).iter().for_each(|it| say!("{}", visible(it)));
    }
    Ok(ExitCode::SUCCESS)
}
