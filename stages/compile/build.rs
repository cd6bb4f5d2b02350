//! Builds in the grading page: the folder that `MCP_PASSPORT_GRADER` names, as
//! `toolkit/grader/build.sh` wrote it. It needs Rust's WebAssembly target, so it is optional.

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

const VARIABLE: &str = "MCP_PASSPORT_GRADER";
const FILES: [&str; 3] = ["index.html", "grade.js", "module.js"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed={VARIABLE}");
    let mut entries = String::new();
    if let Some(folder) = env::var_os(VARIABLE).filter(|it| !it.is_empty()).map(PathBuf::from) {
        for name in FILES {
            let path = folder.join(name);
            if !(path.is_absolute() && path.is_file()) {
                let wanted = "the absolute path of a folder that toolkit/grader/build.sh wrote";
                return Err(format!("{} is missing: {VARIABLE} is {wanted}", path.display()).into());
            }
            println!("cargo::rerun-if-changed={}", path.display());
            entries += &format!("({name:?}, include_str!({path:?})),");
        }
    }
    fs::write(PathBuf::from(env::var("OUT_DIR")?).join("grader.rs"), format!("&[{entries}]"))?;
    Ok(())
}
