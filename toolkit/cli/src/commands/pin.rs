use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};
use mcp_passport_model::text::count;
use mcp_passport_store::durable;
use mcp_passport_workstation::finding::Severity;
use mcp_passport_workstation::keys::DigestKey;
use mcp_passport_workstation::lock::{self, LocalDigests, Lock, Pins};

use crate::output;
use crate::scan::gate::Common;
use crate::scan::{Plan, Scan};

const EXAMPLES: &str = "Examples:
  mcp-passport pin                # start this project's servers, and write mcp-passport.lock
  mcp-passport pin --all-clients  # the clients' user files too
  mcp-passport pin --skills       # skill bundles
  mcp-passport scan --probe-live  # later: check them against the lock";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    common: Common,
}

pub fn run(args: Args) -> Result<ExitCode> {
    pin(&args.common)
}

pub fn pin(common: &Common) -> Result<ExitCode> {
    let own = common.places.own_machine()?;
    let path =
        common.lockfile.clone().unwrap_or_else(|| common.places.project().join(lock::FILE_NAME));
    common.guard(&[&path], &[])?;
    let shown = own.shown(path.strip_prefix(".").unwrap_or(&path));
    let mut lock = match path.exists().then(|| lock::read(&path, &own)).transpose()? {
        Some(Pins::Toolprint(_)) => {
            bail!("{shown} is toolprint's, and is left as it is; name another file")
        }
        Some(Pins::Ours(lock)) => lock,
        None => Lock::default(),
    };
    let key = DigestKey::find_or_create(&own)?;
    let mut scan = Scan::run(
        &common.places,
        &Plan { probes: true, lookup: common.lookup.clone(), ..Plan::default() },
    )?;
    let records = scan.records(Some(&key));
    let servers = records.iter().filter(|record| record.live.is_some()).count();
    let skills = scan.skills.as_ref().map_or(0, |skills| skills.bundles.len());
    if servers + skills == 0 && scan.failures().next().is_none() {
        scan.not_checked
            .push("nothing was found to pin; --all-clients adds the clients' user files".into());
    }
    if servers + skills > 0 || path.exists() {
        let found = scan.for_lock(&records, None);
        let mut local = LocalDigests::read(&path, &own, Some(&key));
        let before = lock.check(&found, &local).findings;
        lock.update(&found, &mut local);
        let after = lock.check(&found, &local).findings;
        let accepted = before
            .iter()
            .filter(|finding| finding.severity > Severity::Info && !after.contains(finding));
        scan.notes.extend(
            accepted.map(|finding| format!("accepted for {}: {}", finding.server, finding.message)),
        );
        let outcome = if write_if_changed(&path, &(output::json_text(&lock)? + "\n"))? {
            "was written"
        } else {
            "is unchanged"
        };
        durable::write_json(&LocalDigests::path(&path, &own), &local)?;
        scan.notes.push(format!(
            "pinned {} and {}; {shown} {outcome}",
            count(servers, "server"),
            count(skills, "skill")
        ));
    }
    Ok(common.finish(scan, None)?.into())
}

fn write_if_changed(path: &Path, text: &str) -> Result<bool> {
    let is_changed =
        !std::fs::read_to_string(path).is_ok_and(|before| before.replace("\r\n", "\n") == text);
    if is_changed {
        output::write(Some(path), text)?;
    }
    Ok(is_changed)
}
