//! Renders a block: its packages' share of every file of the snapshot and the reports.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use mcp_passport_catalog::index::Entry;
use mcp_passport_catalog::search;
use mcp_passport_model::{Json, PackageInfo, Passport, Release};
use mcp_passport_store::ShortDigest;
use serde::{Deserialize, Serialize};

use crate::audit::Audit;
use crate::counts::Counts;
use crate::dataset::Dataset;
use crate::definitions::Definitions;
use crate::package::{Outline, Package};
use crate::passports::{self, Members};
use crate::plan::{Block, Place};
use crate::similar::Likeness;
use crate::site::{self, Pages};
use crate::supersede::package_info;
use crate::tables::{Pieces, Tables};

/// All of a block but its pages.
#[derive(Serialize, Deserialize)]
pub struct Body {
    pub tables: Pieces,
    pub members: Members,
    pub counts: Counts,
    pub audit: Audit,
    pub packages: Vec<Rendered>,
}

#[derive(Serialize, Deserialize)]
pub struct Rendered {
    /// Its key in `passports.json.gz`, and a digest of its member there.
    pub member: (String, ShortDigest),
    pub entry: Entry,
    pub listing: site::Listing,
    pub likeness: Option<Likeness>,
}

pub struct Renderer<'a> {
    pub dataset: &'a Dataset<'a>,
    pub definitions: &'a Definitions,
    pub full_toolsets: usize,
}

/// Each definition's text and value, by its id.
type Loaded = BTreeMap<String, (String, Arc<Json>)>;

impl Renderer<'_> {
    pub fn render(&self, block: &Block) -> Result<(Body, Vec<Pages>)> {
        let mut tables = Tables::default();
        let mut members = Vec::new();
        let mut counts = Counts::default();
        let mut audit = Audit::default();
        let mut packages = Vec::new();
        let mut all_pages = Vec::new();
        for (outline, place) in &block.packages {
            let (package, definitions) = self.load(outline, place)?;
            let history = package.passport.history();
            tables.add_package(&package, &history)?;
            add_own_tools(&mut tables, &package, place, &definitions)?;
            counts.add(&package.records);
            audit.add(&package.passport, &history);
            let terms = search::terms(&package.passport);
            let (listing, pages) = site::render(&package.passport, &history, &terms)?;
            drop(history);
            let likeness = Likeness::of(&package);
            let (whole, folded) = package.into_passports();
            let texts = definitions.iter().map(|(id, (text, _))| (&**id, &**text));
            let entry = Entry::of_folded(&whole, &folded, &terms, texts)?;
            let member = passports::member(&place.key, whole, folded, self.full_toolsets)?;
            let named = (place.key.clone(), ShortDigest::of(&member));
            packages.push(Rendered { member: named, entry, listing, likeness });
            members.push(member);
            all_pages.push(pages);
        }
        let members = Members::compress(&members)?;
        Ok((Body { tables: tables.finish()?, members, counts, audit, packages }, all_pages))
    }

    fn load(&self, outline: &Outline, place: &Place) -> Result<(Package, Loaded)> {
        let records = self.dataset.records(&outline.purl)?;
        let mut loaded = Loaded::new();
        let mut definition = |id: &str| -> Result<_> {
            if !loaded.contains_key(id) {
                let text = self.definitions.text(id)?;
                let value = Arc::new(serde_json::from_str(&text)?);
                loaded.insert(id.into(), (text, value));
            }
            Ok(loaded[id].1.clone())
        };
        let mut releases = Vec::from_iter(records.iter().map(|record| record.release.clone()));
        releases.iter_mut().try_for_each(|release| release.unfold(&mut definition))?;
        let info = PackageInfo {
            related: place.related.clone(),
            official_names: place.official_names.clone(),
            ..package_info(&records)
        };
        let mut passport =
            Passport::new(&outline.purl.parse()?, outline.name.clone(), info, releases);
        mcp_passport_report_card::grade_passport(&mut passport);
        passport.set_advisories(place.advisories.clone());
        Ok((Package { key: place.key.clone(), passport, records }, loaded))
    }
}

/// Adds the definitions that no earlier package has.
fn add_own_tools(
    tables: &mut Tables,
    package: &Package,
    place: &Place,
    definitions: &Loaded,
) -> Result<()> {
    let mut added: HashSet<_> = place.borrowed_tools.iter().copied().collect();
    let mut seen = HashSet::new();
    for (record, release) in package.records.iter().zip(&package.passport.versions) {
        for (reference, tool) in record.release.tool_refs.iter().zip(&release.tools) {
            let id = &reference.tool_id;
            if seen.insert(id) && added.insert(ShortDigest::of(id)) {
                tables.add_tool(id, &definitions[id].0, tool, release.info.imported)?;
            }
        }
    }
    Ok(())
}

impl Package {
    /// The passport with every release in full, and with every release folded.
    fn into_passports(self) -> (Passport, Passport) {
        let Self { mut passport, records, .. } = self;
        let versions = std::mem::take(&mut passport.versions);
        let graded = records.into_iter().zip(&versions).map(|(record, whole)| Release {
            report_card: whole.report_card.clone(),
            ..record.release
        });
        let folded = Passport { versions: graded.collect(), ..passport.clone() };
        (Passport { versions, ..passport }, folded)
    }
}
