//! One module per command, each with its `Args` and a `run`.

mod analyze;
mod build_index;
mod call;
mod check;
mod completions;
mod detect;
mod detect_drift;
mod diff;
mod dump;
mod export_allowed;
mod export_config;
mod export_sbom;
mod export_snapshot;
mod hash;
mod hub;
mod init;
mod init_policy;
mod inspect;
mod matching;
mod merge;
mod pin;
pub mod probe;
mod prune;
mod queue;
mod rules;
mod scan;
mod search;
mod serve;
mod show;
mod snapshot;
mod sync;
mod update;
mod validate;
mod validate_protocol;
mod verify;

use std::process::ExitCode;

macro_rules! examples {
    ($($arguments:literal),+) => { concat!("Examples:", $("\n  mcp-passport ", $arguments),+) };
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Build or update the dataset: a snapshot and its reports
    #[command(after_help = examples!("sync --from data/samples", "sync --source npm pypi --time-budget 3600"))]
    Sync(sync::Args),
    /// Work out what one package would serve, without a dataset
    #[command(after_help = examples!("analyze server.tgz --explain"))]
    Analyze(analyze::Args),
    /// Find servers by what they do, or by name
    #[command(after_help = examples!("search tide height --limit 5", "search --semantic when can I sail", "search --effect process --starts yes"))]
    Search(search::Args),
    /// Show a server's passport
    #[command(after_help = examples!("show sample-field-notes@1.0.0 --explain"))]
    Show(show::Args),
    /// Identify a server from a tool list or a hash
    #[command(after_help = examples!("match -i tools.json"))]
    Match(matching::Args),
    /// Compare two releases, archives or tool lists, field by field
    #[command(after_help = examples!("diff sample-field-notes@1.0.0 sample-field-notes@1.0.1"))]
    Diff(diff::Args),
    /// Find changes under published versions between two snapshots, or since a configuration's pins
    #[command(after_help = examples!("detect-drift --old previous --new snapshots/latest \
        --fail-on-tamper"))]
    DetectDrift(detect_drift::Args),
    /// Write a client's configuration for a server, pinned to one release
    #[command(after_help = examples!("export-config sample-field-notes --client cursor"))]
    ExportConfig(export_config::Args),
    /// Write a software bill of materials
    #[command(after_help = examples!("export-sbom sample-field-notes --format spdx"))]
    ExportSbom(export_sbom::Args),
    /// Copy the latest snapshot into a folder for publishing, with SHA256SUMS, and print its version
    #[command(after_help = examples!("export-snapshot assets"))]
    ExportSnapshot(export_snapshot::Args),
    /// Download a published snapshot, and verify it
    #[command(after_help = examples!("update --url https://example.org/snapshots/latest", "update --github OWNER/NAME --root ."))]
    Update(update::Args),
    /// Check a folder of passports
    #[command(after_help = examples!("validate --dir data/fingerprints"))]
    Validate(validate::Args),
    /// Bundle a folder of passports as passports.json.gz
    #[command(after_help = examples!("snapshot --data-dir data/fingerprints --output-gz \
        passports.json.gz"))]
    Snapshot(snapshot::Args),
    /// Index a folder or file of passports ahead of the first look-up
    #[command(after_help = examples!("build-index --passports-dir data/fingerprints --output \
        catalog.idx"))]
    BuildIndex(build_index::Args),
    /// Print every hash of a tool list
    #[command(after_help = examples!("hash tools.json"))]
    Hash(hash::Args),
    /// Say whether a target speaks MCP, and over which transport and revision
    #[command(after_help = examples!("detect https://mcp.example.com/mcp"))]
    Detect(detect::Args),
    /// Identify a live server in the catalog, and hash its tools
    #[command(after_help = examples!("probe --short -- python server.py"))]
    Probe(probe::Args),
    /// Compare a live server with the passport of its published source
    #[command(after_help = examples!("verify --source server.py -- python server.py"))]
    Verify(verify::Args),
    /// Show a live server's identity, capabilities and lists
    #[command(after_help = examples!("inspect -- python server.py"))]
    Inspect(inspect::Args),
    /// Show a live server's tools
    #[command(after_help = examples!("tools --json -- python server.py"))]
    Tools(inspect::Args),
    /// Show a live server's resources and resource templates
    #[command(after_help = examples!("resources -- python server.py"))]
    Resources(inspect::Args),
    /// Show a live server's prompts
    #[command(after_help = examples!("prompts -- python server.py"))]
    Prompts(inspect::Args),
    /// Call one tool of a live server
    #[command(after_help = examples!("call --tool to_metres --args '{\"length\": 3}' -- python \
        server.py"))]
    Call(call::Args),
    /// Save a live server's lists as JSON
    #[command(after_help = examples!("dump -o tools.json -- python server.py"))]
    Dump(dump::Args),
    /// List where a live server departs from the protocol
    #[command(after_help = examples!("validate-protocol -- python server.py"))]
    ValidateProtocol(validate_protocol::Args),
    /// List the servers that this machine's clients are configured with, without starting them
    #[command(visible_aliases = ["scan-configs", "discover"])]
    Scan(scan::Args),
    /// Start the project's servers, and record what they list in a lock file
    Pin(pin::Args),
    /// Write a first policy, which allows the project's servers as they are today
    #[command(after_help = examples!("init-policy --fetch"))]
    InitPolicy(init_policy::Args),
    /// Write the servers that the policy allows in a form that a client or gateway enforces
    #[command(after_help = examples!("init-policy --fetch", "export-allowed --format claude-code --output managed"))]
    ExportAllowed(export_allowed::Args),
    /// Open the hub: scans, baselines and passports in the terminal
    #[command(visible_alias = "hub")]
    Interactive(hub::Args),
    /// Search and browse passports in the terminal
    Browse(hub::BrowseArgs),
    /// Grade a server, a saved tool list or a source tree, and look for poisoned text
    ///
    /// TARGET may also be a source folder, an archive, a script or a package URL. Those are read,
    /// never started.
    #[command(after_help = examples!("check server.tgz --fail-under 70", "check --fuzz -- python server.py"))]
    Check(check::Args),
    /// List the rules that check applies
    #[command(after_help = examples!("rules --json"))]
    Rules(rules::Args),
    /// Offer search, match, diff and check as a read-only MCP server over stdio
    #[command(after_help = examples!("serve --catalog snapshots/latest"))]
    Serve(serve::Args),
    /// Join snapshots, such as those of shards, into this root's
    #[command(after_help = examples!("merge shard-1 shard-2"))]
    Merge(merge::Args),
    /// Read the registries' listings once, for the shards of a sync to take
    #[command(after_help = examples!("queue --shards 4 --root found --time-budget 2700"))]
    Queue(queue::Args),
    /// Remove old snapshots
    #[command(after_help = examples!("prune --keep 2"))]
    Prune(prune::Args),
    /// Show each registry's address, and write the config file
    #[command(after_help = examples!("init --endpoint npm=http://localhost:4873"))]
    Init(init::Args),
    /// Print a completion script for a shell
    #[command(after_help = examples!("completions bash > mcp-passport.bash"))]
    Completions(completions::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        match self {
            Self::Sync(args) => sync::run(args),
            Self::Analyze(args) => analyze::run(args),
            Self::Search(args) => search::run(args),
            Self::Show(args) => show::run(args),
            Self::Match(args) => matching::run(args),
            Self::Diff(args) => diff::run(args),
            Self::DetectDrift(args) => detect_drift::run(args),
            Self::ExportConfig(args) => export_config::run(args),
            Self::ExportSbom(args) => export_sbom::run(args),
            Self::ExportSnapshot(args) => export_snapshot::run(args),
            Self::Update(args) => update::run(args),
            Self::Validate(args) => validate::run(args),
            Self::Snapshot(args) => snapshot::run(args),
            Self::BuildIndex(args) => build_index::run(args),
            Self::Hash(args) => hash::run(args),
            Self::Detect(args) => detect::run(args),
            Self::Probe(args) => probe::run(args),
            Self::Verify(args) => verify::run(args),
            Self::Inspect(args) => inspect::everything(args),
            Self::Tools(args) => inspect::tools(args),
            Self::Resources(args) => inspect::resources(args),
            Self::Prompts(args) => inspect::prompts(args),
            Self::Call(args) => call::run(args),
            Self::Dump(args) => dump::run(args),
            Self::ValidateProtocol(args) => validate_protocol::run(args),
            Self::Scan(args) => scan::run(args),
            Self::Pin(args) => pin::run(args),
            Self::InitPolicy(args) => init_policy::run(args),
            Self::ExportAllowed(args) => export_allowed::run(args),
            Self::Interactive(args) => hub::run(args),
            Self::Browse(args) => hub::browse(args),
            Self::Check(args) => check::run(args),
            Self::Rules(args) => rules::run(args),
            Self::Serve(args) => serve::run(args),
            Self::Merge(args) => merge::run(args),
            Self::Queue(args) => queue::run(args),
            Self::Prune(args) => prune::run(args),
            Self::Init(args) => init::run(args),
            Self::Completions(args) => completions::run(args),
        }
    }
}
