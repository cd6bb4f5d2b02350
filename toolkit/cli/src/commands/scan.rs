use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use mcp_passport_model::text::count;
use mcp_passport_store::Timestamp;
use mcp_passport_workstation::Machine;
use mcp_passport_workstation::baseline::{self, Baseline};
use mcp_passport_workstation::keys::{DigestKey, PublicKey, SigningKey};
use mcp_passport_workstation::lock::{self, LocalDigests, Pins};

use crate::output;
use crate::scan::gate::Common;
use crate::scan::verdicts::PolicyArgs;
use crate::scan::{Plan, Scan, passports};

const EXAMPLES: &str = "Examples:
  mcp-passport scan                                  # every client and this project; starts nothing
  mcp-passport scan --client cursor --format detailed
  mcp-passport scan --probe-live --save-baseline base.json
  mcp-passport scan --probe-live --diff base.json --fail-on-drift
  mcp-passport scan --no-auto --since origin/main --fetch --format review

Exit status: 0 clean, 1 something could not be read or checked, 2 drift, a finding or a denial.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    policy: PolicyArgs,
    /// Compare the project's configs with those at this Git revision
    #[arg(long, value_name = "REVISION", group = "earlier")]
    since: Option<String>,
    /// Start or reach each enabled server, and read its lists
    #[arg(long, overrides_with = "no_probe_live")]
    probe_live: bool,
    #[arg(long, hide = true)]
    no_probe_live: bool,
    /// Also list servers installed by npm, npx, uv and pipx
    #[arg(long, overrides_with = "no_scan_global")]
    scan_global: bool,
    #[arg(long, hide = true)]
    no_scan_global: bool,
    /// Probe, and write a passport for each unknown server into data/fingerprints
    #[arg(long, conflicts_with = "no_probe_live")]
    auto_passport: bool,
    /// Record the servers in this file
    #[arg(long, value_name = "FILE")]
    save_baseline: Option<PathBuf>,
    /// Sign the baseline with this Ed25519 key, which is created if need be, with KEY.pub beside it
    #[arg(long, value_name = "KEY", requires = "save_baseline")]
    sign_key: Option<PathBuf>,
    /// Compare with this baseline
    #[arg(long, visible_alias = "compare-snapshot", value_name = "FILE", group = "earlier")]
    diff: Option<PathBuf>,
    /// Refuse a baseline that this public key has not signed
    #[arg(long, value_name = "KEY.pub", requires = "diff")]
    verify_key: Option<PathBuf>,
    /// Exit 2 if anything differs from the baseline or the revision
    #[arg(long, requires = "earlier")]
    fail_on_drift: bool,
    /// The same as `pin`
    #[arg(long)]
    #[arg(conflicts_with_all = ["earlier", "save_baseline", "auto_passport", "no_probe_live"])]
    update: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    if args.update {
        return super::pin::pin(&args.common);
    }
    let common = &args.common;
    let own = args.common.places.own_machine()?;
    // Whatever can be refused is read before any server is started.
    let lock_file = common.lockfile.clone().or_else(|| lock::nearest(&common.places.project()));
    let public_key = args.sign_key.as_ref().map(|key| key.with_added_extension("pub"));
    let policy_file = args.policy.file(&common.places.project());
    let inputs =
        [&policy_file, &args.diff, &args.sign_key, &public_key, &args.verify_key, &lock_file];
    common.guard(
        &Vec::from_iter(&args.save_baseline),
        &Vec::from_iter(inputs.into_iter().flatten()),
    )?;
    let baseline = args.diff.as_deref().map(|path| args.read_baseline(path, &own)).transpose()?;
    let policy = args.policy.read(&common.places.project())?;
    let signer = args.sign_key.as_deref().map(SigningKey::open).transpose()?;

    let pins = lock_file.as_deref().map(|path| lock::read(path, &own)).transpose()?;

    let probes = args.probe_live || args.auto_passport;
    let plan = Plan {
        user_files: true,
        probes,
        lists_installed: args.scan_global,
        lookup: common.lookup.clone(),
    };
    let mut scan = Scan::run(&common.places, &plan)?;
    if let Some((path, pins)) = lock_file.zip(pins) {
        check_lock(&mut scan, &path, &pins, common.lockfile.is_some(), &own)?;
    }
    if let Some(baseline) = baseline {
        scan.set_drift(baseline.compare(&scan.records(baseline.key.as_ref()), &scan.coverage))?;
        if baseline.is_signed && args.verify_key.is_none() {
            scan.notes.push("the baseline is signed; --verify-key checks by whom".into());
        }
    }
    if let Some(revision) = &args.since {
        scan.compare_with_revision(&common.places, revision)?;
    }
    scan.notes.extend(policy_file.map(|file| format!("the policy is {}", own.shown(&file))));
    if let Some(path) = &args.save_baseline {
        save_baseline(&mut scan, path, signer.as_ref(), &own)?;
    }
    if (args.diff.is_some() || args.save_baseline.is_some()) && !probes {
        let unknown = scan
            .servers
            .iter()
            .filter(|server| server.live_probe.is_none() && server.known.release.is_none());
        if let unknown @ 1.. = unknown.count() {
            scan.notes.push(format!(
                "without --probe-live, a baseline covers the config of {}, and not the tools",
                count(unknown, "server")
            ));
        }
    }
    if args.auto_passport {
        scan.notes.extend(passports::write_all(&scan.servers)?);
    }
    let has_drift = scan.drift.as_ref().is_some_and(|drift| !drift.changes.is_empty());
    let status = common.finish(scan, policy.as_ref())?;
    Ok(if args.fail_on_drift && has_drift { 2 } else { status }.into())
}

impl Args {
    fn read_baseline(&self, path: &Path, own: &Machine) -> Result<Baseline> {
        Baseline::read(
            path,
            own,
            self.verify_key.as_deref().map(PublicKey::open).transpose()?.as_ref(),
        )
    }
}

fn check_lock(
    scan: &mut Scan,
    path: &Path,
    pins: &Pins,
    is_named: bool,
    own: &Machine,
) -> Result<()> {
    let key = DigestKey::find(own)?;
    let records = scan.records(key.as_ref());
    let found = scan.for_lock(&records, Some(path).filter(|_| !is_named));
    let verdict = pins.check(&found, &LocalDigests::read(path, own, key.as_ref()));
    scan.findings.extend(verdict.findings);
    scan.not_checked.extend(verdict.not_checked);
    scan.out_of_scope.extend(verdict.out_of_scope);
    scan.notes
        .extend([format!("the lock is {}", own.shown(path))].into_iter().chain(verdict.notes));
    scan.review_upgrades(verdict.upgrades)
}

fn save_baseline(
    scan: &mut Scan,
    path: &Path,
    signer: Option<&SigningKey>,
    own: &Machine,
) -> Result<()> {
    let shown = own.shown(path);
    let has_failures = scan.failures().next().is_some();
    if has_failures && path.exists() {
        scan.notes.push(format!("{shown} was kept, as an incomplete scan replaces no baseline"));
        return Ok(());
    }
    let key = DigestKey::find_or_create(own)?;
    let file = baseline::to_json(
        &scan.records(Some(&key)),
        &key,
        &Timestamp::now().to_seconds_text(),
        signer,
    );
    output::write(Some(path), &output::json_text(&file)?)?;
    scan.notes.push(format!(
        "the baseline was saved to {shown}{}",
        if has_failures { ", without what could not be read" } else { "" }
    ));
    Ok(())
}
