//! Reading the files that people pass to commands.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use mcp_passport_model::{Json, Release};
use serde_json::value::RawValue;

const MAX_BYTES: u64 = 64 << 20;

/// What to call an input in a message.
pub fn name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

/// A file's text, or standard input's for `-`.
pub fn read_text(path: &Path) -> Result<String> {
    let read = || {
        let source: Box<dyn Read> =
            if path == "-" { Box::new(std::io::stdin()) } else { Box::new(File::open(path)?) };
        let mut bytes = Vec::new();
        source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 <= MAX_BYTES, "it is larger than {} MiB", MAX_BYTES >> 20);
        let text = mcp_passport_model::text::decode(&bytes)
            .context("it is neither UTF-8 nor UTF-16; save it as UTF-8")?;
        Ok(text.into_owned())
    };
    read().with_context(|| format!("cannot read {}", name(path)))
}

/// The source text of each tool in a list, an object with `tools`, or a JSON-RPC reply that holds
/// every page.
pub fn tool_sources(text: &str) -> Result<Vec<&RawValue>> {
    let whole: Json = serde_json::from_str(text).context("it is not JSON")?;
    let field = |object, key: &str| {
        serde_json::from_str::<BTreeMap<String, &RawValue>>(object).map(|all| all[key].get())
    };
    let (listing, text) = if whole["result"].is_object() {
        (&whole["result"], field(text, "result")?)
    } else {
        (&whole, text)
    };
    let (tools, text) = match (listing, &listing["tools"]) {
        (Json::Array(tools), _) => (tools, text),
        (_, Json::Array(tools)) => (tools, field(text, "tools")?),
        _ => bail!("expected a list of tools, an object with \"tools\", or a tools/list reply"),
    };
    ensure!(
        listing["nextCursor"].as_str().is_none_or(str::is_empty),
        "it has a nextCursor, so it is one page of a longer list; join the pages first"
    );
    if let Some(index) = tools.iter().position(|tool| !tool.is_object()) {
        bail!("tool {} is not an object", index + 1);
    }
    Ok(serde_json::from_str(text)?)
}

/// A saved listing as a release: its tools and, if it has them, its prompts, resources and
/// instructions.
pub fn listing(path: &Path) -> Result<Release> {
    let text = read_text(path)?;
    tool_sources(&text).with_context(|| format!("cannot use {}", name(path)))?;
    Ok(Release::live(&match serde_json::from_str(&text)? {
        tools @ Json::Array(_) => serde_json::json!({ "tools": tools }),
        mut reply if reply["result"].is_object() => reply["result"].take(),
        listing => listing,
    }))
}
