//! The servers that a policy allows, in the forms that clients and gateways enforce.

pub mod claude_code;
pub mod profiles;
pub mod registry;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Component, Path};

use anyhow::{Result, ensure};
use mcp_passport_model::Json;
use mcp_passport_store::durable;

use crate::output;
use crate::scan::Server;

#[derive(Default)]
pub struct Export {
    /// By their paths in the folder.
    files: BTreeMap<String, Json>,
    /// Allowed servers that the form cannot hold, each with why.
    pub left_out: Vec<(String, String)>,
    pub notes: Vec<String>,
}

impl Export {
    /// What `entry` makes of each server. It says why not for the others.
    fn each<'a, T>(
        &mut self,
        servers: &[&'a Server],
        entry: impl Fn(&Server) -> Result<T, String>,
    ) -> Vec<(&'a Server, T)> {
        let mut entries = Vec::new();
        for server in servers {
            match entry(server) {
                Ok(made) => entries.push((*server, made)),
                Err(why) => self.left_out.push((server.shown.id.clone(), why)),
            }
        }
        entries
    }

    /// A list of the files stays in the folder, so that a server that is no longer allowed goes.
    pub fn write(&self, folder: &Path, format: &str) -> Result<()> {
        let list = folder.join(format!(".mcp-passport-{format}.json"));
        let mut earlier: BTreeSet<String> = durable::read_json(&list)?.unwrap_or_default();
        earlier.retain(|path| {
            Path::new(path).components().all(|it| matches!(it, Component::Normal(_)))
        });
        for path in self.files.keys().filter(|path| !earlier.contains(*path)) {
            let file = folder.join(path);
            ensure!(!file.exists(), "{} is not overwritten: no export wrote it", file.display());
        }
        fs::create_dir_all(folder)?;
        durable::write_json(&list, &BTreeSet::from_iter(earlier.iter().chain(self.files.keys())))?;
        for path in earlier.iter().filter(|path| !self.files.contains_key(*path)) {
            let file = folder.join(path);
            if file.exists() {
                fs::remove_file(&file)?;
            }
            let mut above = file.ancestors().skip(1).take_while(|above| *above != folder);
            _ = above.try_for_each(fs::remove_dir);
        }
        for (path, document) in &self.files {
            // A host may serve a file as a page, where a package's text must start no tag.
            let text = output::json_text(document)?;
            let text = if path.ends_with(".json") { text } else { text.replace('<', "\\u003c") };
            output::write(Some(&folder.join(path)), &text)?;
        }
        durable::write_json(&list, &Vec::from_iter(self.files.keys())).map(drop)
    }
}

/// Text as one part of a path or a name.
fn slug(text: &str) -> String {
    let parts = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|part| !part.is_empty());
    Some(Vec::from_iter(parts).join("-")).filter(|it| !it.is_empty()).unwrap_or("server".into())
}
