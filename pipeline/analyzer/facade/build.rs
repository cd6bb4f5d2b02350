//! Digests the source that each front end's results depend on. `src/version.rs` numbers them.

#[path = "src/source_digest.rs"]
mod source_digest;

use std::path::PathBuf;
use std::{env, io};

const FRONT_ENDS: [&str; 6] = ["JAVASCRIPT", "PYTHON", "GO", "RUST", "JVM", "DOTNET"];

fn main() -> io::Result<()> {
    let facade = digest("CARGO_MANIFEST_DIR")?;
    let engine = digest("DEP_MCP_PASSPORT_ENGINE_FOLDER")?;
    let survey = digest("DEP_MCP_PASSPORT_SURVEY_FOLDER")?;
    let manifest = digest("DEP_MCP_PASSPORT_MANIFEST_FOLDER")?;
    let mut all = vec![facade, engine, survey, manifest];
    for name in FRONT_ENDS {
        let own = digest(&format!("DEP_MCP_PASSPORT_{name}_FOLDER"))?;
        let number = source_digest::number(&[facade, engine, survey, manifest, own]);
        println!("cargo::rustc-env=DIGEST_{name}={number}");
        all.push(own);
    }
    println!("cargo::rustc-env=DIGEST_ALL={}", source_digest::number(&all));
    Ok(())
}

/// The digest of the crate in the folder that a variable names.
fn digest(variable: &str) -> io::Result<source_digest::Digest> {
    let folder = PathBuf::from(env::var_os(variable).expect("Cargo names the crate's folder"));
    for part in source_digest::parts(&folder) {
        println!("cargo::rerun-if-changed={}", part.display());
    }
    source_digest::of_crate(&folder)
}
