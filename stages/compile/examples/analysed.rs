//! usage: analysed ROOT PACKAGES STEP FIRST END
//!
//! Adds to a root the rows that `fetch` and `extract` would leave for made-up npm releases: the
//! releases from FIRST to before END of every STEP-th package. A benchmark of the later stages then
//! costs no analysis.
//!
//! A release has 15 tools of four parameters. Every third release rewords two of them. The words
//! are made up, and as unevenly common as those of a real language.

use anyhow::Result;
use mcp_passport_model::{Json, Object, Purl, hash};
use mcp_passport_store::checkpoint::{Checkpoint, CheckpointWriter, Inputs};
use mcp_passport_store::sketch::Sketcher;
use mcp_passport_store::work::{CRAWL, EXTRACT, Extracted, FETCH, Fetched};
use mcp_passport_store::{JsonText, Layout, Timestamp};
use serde_json::json;

const TOOLS: u64 = 15;
const VOCABULARY: f64 = 20_000.0;
const SDK: &str = "@modelcontextprotocol/sdk";

fn words(random: &mut fastrand::Rng, count: usize, separator: &str) -> String {
    let word = |rank: u64| {
        let mut letters = fastrand::Rng::with_seed(rank);
        (0..3 + rank.ilog2() / 2).map(|_| letters.lowercase()).collect::<String>()
    };
    Vec::from_iter((0..count).map(|_| word(VOCABULARY.powf(random.f64()) as u64))).join(separator)
}

fn tool(package: u64, position: u64, release: u64) -> Json {
    let seed = (package * TOOLS + position) << 16;
    let mut random = fastrand::Rng::with_seed(seed);
    let name = format!("{}_{position}", words(&mut random, 2, "_"));
    let mut parameter = |number| {
        let schema = json!({ "type": "string", "description": words(&mut random, 8, " ") });
        (format!("{}{number}", words(&mut random, 1, "")), schema)
    };
    let properties = Object::from_iter((0..4).map(&mut parameter));
    let rewordings = (2..2 * (release / 3 + 1)).filter(|turn| turn % TOOLS == position).count();
    let mut random = fastrand::Rng::with_seed(seed + 1 + rewordings as u64);
    let required = Vec::from_iter(properties.keys().take(2));
    let schema = json!({ "type": "object", "properties": properties, "required": required });
    json!({
        "definition": { "name": name, "description": words(&mut random, 20, " "), "inputSchema": schema },
        "evidence": { "method": "evaluated", "file": "dist/index.js", "line": 20 * position + release },
    })
}

fn rows(package: u64, release: u64) -> (Fetched, Extracted) {
    let mut random = fastrand::Rng::with_seed(u64::MAX - package);
    let name = format!("{}-mcp-{package}", words(&mut random, 2, "-"));
    let purl = Purl::new("npm", &name).package();
    let version = format!("1.{release}.0");
    let key = Purl::release_id(&purl, &version);
    let digest = hash::sha256(&key);
    let about = json!({
        "description": words(&mut random, 12, " "),
        "license": "MIT",
        "repository_url": format!("https://github.com/owner{package}/{name}"),
        "sources_merged": ["npm"],
        "downloads": 1 << random.u32(..20),
    });
    let date = Timestamp(1_750_000_000_000 + (package * 1000 + release * 86_400_000) as i64);
    let info = json!({
        "release_date": date.to_seconds_text(),
        "dependencies": { SDK: "^1.20.0", "zod": "^3.25.0", "dotenv": "^16.4.0" },
        "commands": [name],
        "artifact_kind": "npm-tarball",
        "artifact_file": "package.tgz",
        "artifact_digest": digest,
        "registry_digests": [hash::sha256(&digest)],
    });
    let report = json!({
        "outcome": "complete",
        "language": "javascript",
        "libraries": [{ "name": SDK, "version": "1.20.0", "role": "sdk", "chosen_by": "range" }],
        "transports": ["stdio"],
        "launch": { "command": name, "file": "dist/index.js" },
        "assumptions": ["the server starts"],
        "tools": Json::from_iter((0..TOOLS).map(|position| tool(package, position, release))),
        "analyzer_version": 100_000_000,
    });
    let mut sketcher = Sketcher::default();
    sketcher.add(name.as_bytes());
    let fetched = Fetched {
        key: key.clone(),
        origin: key.clone(),
        purl,
        version,
        name,
        bundle: Some(digest.clone()),
        package: JsonText::of(&about),
        release: JsonText::of(&info),
        code_sketch: sketcher.finish().map(|sketch| sketch.to_text()),
        ..Fetched::default()
    };
    let report = JsonText::of(&report);
    (fetched, Extracted { key, bundle: digest, report, ..Extracted::default() })
}

fn main() -> Result<()> {
    let layout = Layout(std::env::args().nth(1).unwrap_or_default().into());
    let numbers = Vec::from_iter(std::env::args().skip(2).filter_map(|word| word.parse().ok()));
    let [packages, step, first, end]: [u64; 4] =
        numbers.try_into().expect("usage: analysed ROOT PACKAGES STEP FIRST END");
    let open =
        |stage| Checkpoint::open(&layout, stage).map(|it| CheckpointWriter::new(it, Inputs::new()));
    let (crawl, fetch, extract) = (open(CRAWL)?, open(FETCH)?, open(EXTRACT)?);
    for package in (0..packages).step_by(step as usize) {
        for (fetched, extracted) in (first..end).map(|release| rows(package, release)) {
            fetch.push(fetched)?;
            extract.push(extracted)?;
        }
    }
    [crawl, fetch, extract].into_iter().try_for_each(|stage| stage.close(true).map(drop))
}
