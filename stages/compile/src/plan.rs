//! Cuts the packages into blocks, and gives each package what it needs to know of the others.
//!
//! A cut depends only on the package before it, so a change to one package leaves the other blocks
//! as they were.

use anyhow::Result;
use mcp_passport_model::advisory::Advisory;
use mcp_passport_model::hash::Hasher;
use mcp_passport_model::purl::ECOSYSTEMS;
use mcp_passport_store::ShortDigest;
use mcp_passport_store::advisories::Advisories;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::Serialize;

use crate::links::Links;
use crate::package::Outline;

/// The mean weight of a block. Larger ones compress better, and smaller ones make a change cheaper.
const BLOCK_WEIGHT: u64 = 160;

/// A package's place among the others.
#[derive(Serialize)]
pub struct Place {
    /// Its key in `passports.json.gz`.
    pub key: String,
    pub related: Vec<String>,
    pub official_names: Vec<String>,
    pub advisories: Option<Vec<Advisory>>,
    /// Those of its tools that an earlier package has, and so has put in the tables.
    pub borrowed_tools: Vec<ShortDigest>,
}

pub struct Block<'a> {
    /// A digest of all that its rendering depends on.
    pub key: ShortDigest,
    pub packages: Vec<(&'a Outline, Place)>,
}

impl<'a> Block<'a> {
    pub fn outlines(&self) -> impl Iterator<Item = &'a Outline> {
        self.packages.iter().map(|(outline, _)| *outline)
    }
}

pub fn blocks<'a>(
    mut outlines: Vec<&'a Outline>,
    links: &Links,
    advisories: &Advisories,
    recipe: &str,
) -> Result<Vec<Block<'a>>> {
    outlines.sort_by_key(|package| &package.purl);
    let mut connections = links.connect(&outlines);
    let name_owners = name_owners(&outlines);
    let tool_count = outlines.iter().map(|package| package.tools.len()).sum();
    let mut seen_tools = FxHashSet::with_capacity_and_hasher(tool_count, FxBuildHasher);
    let mut place = |package: &Outline| -> Result<Place> {
        let Outline { purl, name, tools, .. } = package;
        let owns_name = name_owners[&**name] == purl && !name.starts_with("pkg:");
        Ok(Place {
            advisories: advisories.of_package(&purl.parse()?)?,
            key: if owns_name { name } else { purl }.clone(),
            related: Vec::from_iter(connections.related.remove(&**purl).unwrap_or_default()),
            official_names: Vec::from_iter(connections.names.remove(&**purl).unwrap_or_default()),
            borrowed_tools: tools.iter().copied().filter(|id| !seen_tools.insert(*id)).collect(),
        })
    };
    let ends_a_block =
        |package: &&Outline| ShortDigest::of(&package.purl).bucket(BLOCK_WEIGHT) < package.weight;
    let block = |outlines: &[&'a Outline]| {
        let packages = outlines.iter().map(|package| Ok((*package, place(package)?)));
        let packages = packages.collect::<Result<Vec<_>>>()?;
        let mut key = Hasher::default();
        key.update(recipe);
        for (Outline { purl, digest, .. }, place) in &packages {
            key.update(postcard::to_stdvec(&(purl, digest, place)).expect("it is plain data"));
        }
        Ok(Block { key: key.into(), packages })
    };
    outlines.split_inclusive(ends_a_block).map(block).collect()
}

/// The purl of the package that has each bare name as its key.
fn name_owners<'a>(outlines: &[&'a Outline]) -> FxHashMap<&'a str, &'a String> {
    let rank = |purl: &str| {
        let ecosystem = purl.trim_start_matches("pkg:").split('/').next();
        ECOSYSTEMS.iter().position(|known| Some(*known) == ecosystem).unwrap_or(ECOSYSTEMS.len())
    };
    let mut owners = FxHashMap::default();
    for Outline { purl, name, .. } in outlines {
        let owner = owners.entry(name.as_str()).or_insert(purl);
        if rank(purl) < rank(owner) {
            *owner = purl;
        }
    }
    owners
}
