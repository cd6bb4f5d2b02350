//! A benchmark of search, in two steps, so that each search can be timed as a process of its own.
//!
//! `search make INDEX COUNT` indexes invented packages. `search ask INDEX QUERY [MODEL]` opens the
//! index, and the model in a folder, and prints the ten best. Words are `w1`, `w2` and so on, the
//! most common first.

use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

use anyhow::{Result, bail};
use mcp_passport_catalog::Catalog;
use mcp_passport_catalog::index::{Entry, IndexWriter};
use mcp_passport_catalog::search::Query;
use mcp_passport_embedding::Model;
use mcp_passport_model::{Json, Passport};
use serde_json::json;

const VOCABULARY: f64 = 50_000.0;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["make", index, count] => make(Path::new(index), count.parse()?),
        ["ask", index, text] => ask(Path::new(index), text, None),
        ["ask", index, text, model] => {
            ask(Path::new(index), text, Some(&Model::open(Path::new(model))?))
        }
        _ => bail!("usage: search make INDEX COUNT | search ask INDEX QUERY [MODEL]"),
    }
}

fn make(index: &Path, count: usize) -> Result<()> {
    let mut writer = IndexWriter::new(BufWriter::new(File::create(index)?), &std::env::temp_dir())?;
    let mut chance = fastrand::Rng::with_seed(1);
    for number in 0..count {
        writer.add(&Entry::new(invent(&mut chance, number)?)?)?;
    }
    writer.finish_as(&format!("invented-{count}")).map(drop)
}

fn invent(chance: &mut fastrand::Rng, number: usize) -> Result<Passport> {
    // Word frequencies follow Zipf's law, as in real text.
    let mut words = |count: usize, separator: &str| {
        let word = |_| format!("w{}", VOCABULARY.powf(chance.f64()) as usize);
        Vec::from_iter((0..count).map(word)).join(separator)
    };
    let tool = |_| json!({"name": words(3, "_"), "description": words(12, " ")});
    let tools = Json::from_iter((0..=number % 9).map(tool));
    let name = format!("{}-mcp-{number}", words(1, ""));
    Ok(serde_json::from_value(json!({
        "package_name": name,
        "purl": format!("pkg:npm/{name}"),
        "ecosystem": "npm",
        "description": words(12, " "),
        "versions": [{"version": "1.0.0", "tool_signatures": tools}],
    }))?)
}

fn ask(index: &Path, text: &str, model: Option<&Model>) -> Result<()> {
    let hits = Catalog::open(index)?.query(&Query { text, model, ..Query::default() }, 10)?;
    Ok(serde_json::to_writer(io::stdout(), &hits)?)
}
