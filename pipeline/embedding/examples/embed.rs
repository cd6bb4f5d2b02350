//! `embed FOLDER` reads a JSON list of texts, and prints the tokens and the vector of each.

use std::io;
use std::path::PathBuf;

use anyhow::{Context, Result};
use mcp_passport_embedding::Model;
use serde_json::{Value, json};

fn main() -> Result<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).context("name a model's folder")?);
    let model = Model::open(&folder)?;
    let texts: Vec<String> = serde_json::from_reader(io::stdin())?;
    let vectors = texts.iter().zip(model.embed(&texts));
    let results = vectors.map(|(text, it)| json!({"tokens": model.tokens(text), "vector": it.0}));
    Ok(serde_json::to_writer(io::stdout(), &Value::from_iter(results))?)
}
