//! Near-clones. Only packages whose sketches agree in a band are compared, and of many such only a
//! few neighbours, so the work grows with the packages and not with their pairs.

use std::cmp::Reverse;

use anyhow::Result;
use mcp_passport_catalog::words::each_term;
use mcp_passport_model::Tool;
use mcp_passport_store::sketch::{BANDS, Sketch, Sketcher};
use mcp_passport_store::snapshot::SimilarRow;
use serde::{Deserialize, Serialize};

use crate::package::Package;
use crate::tables::Tables;

const THRESHOLD: f64 = 0.6;
/// How many of the packages after it in a band's bucket each is compared with.
const NEIGHBOURS: usize = 8;
const MOST_ROWS_PER_PACKAGE: usize = 5;
const BASES: [&str; 2] = ["code", "toolset"];

/// What a package is compared by.
#[derive(Serialize, Deserialize)]
pub struct Likeness {
    purl: String,
    version: String,
    /// For each of `BASES`.
    sketches: [Option<Sketch>; 2],
}

impl Likeness {
    pub fn of(Package { passport, records, .. }: &Package) -> Option<Self> {
        let release = passport.latest_with_tools().filter(|release| !release.tools.is_empty())?;
        let record = records.iter().find(|record| record.release.version == release.version)?;
        let code = record.code_sketch.as_deref().and_then(Sketch::from_text);
        let sketches = [code, toolset_sketch(&release.tools)];
        Some(Self { purl: passport.purl.clone(), version: release.version.clone(), sketches })
    }
}

/// Of words and pairs of words. A schema's keywords are left out, as all servers share them.
fn toolset_sketch(tools: &[Tool]) -> Option<Sketch> {
    let mut sketcher = Sketcher::default();
    let mut add = |text: &str| {
        let mut pair = String::new();
        each_term(text, |word| {
            sketcher.add(word.as_bytes());
            pair += word;
            sketcher.add(pair.as_bytes());
            pair.replace_range(.., word);
            pair.push(' ');
        });
    };
    for tool in tools {
        add(tool.name());
        add(tool.description());
        for parameter in tool.parameters() {
            add(parameter.name);
            add(parameter.description.as_str().unwrap_or_default());
        }
    }
    sketcher.finish()
}

/// `packages` are in purl order.
pub fn add_rows(packages: &[Likeness], tables: &mut Tables) -> Result<()> {
    for (position, basis) in BASES.into_iter().enumerate() {
        let sketched = packages.iter().filter_map(|it| Some((it, it.sketches[position].as_ref()?)));
        let (packages, sketches): (Vec<_>, Vec<_>) = sketched.unzip();
        let mut clones = Clones::find(&sketches);
        for (own, nearest) in std::mem::take(&mut clones.nearest).into_iter().enumerate() {
            for (_, other) in nearest {
                tables.push(SimilarRow {
                    basis: basis.into(),
                    purl: packages[own].purl.clone(),
                    version: packages[own].version.clone(),
                    other_purl: packages[other].purl.clone(),
                    other_version: packages[other].version.clone(),
                    similarity: sketches[own].similarity(sketches[other]),
                    family: packages[clones.family(own)].purl.clone(),
                })?;
            }
        }
    }
    Ok(())
}

/// Packages are their positions among the sketches.
struct Clones {
    /// For each package, the nearest first, each with its similarity in thousandths.
    nearest: Vec<Vec<(Reverse<u16>, usize)>>,
    /// An earlier member of its family, or itself for the first.
    elders: Vec<usize>,
}

impl Clones {
    fn find(sketches: &[&Sketch]) -> Self {
        let count = sketches.len();
        let mut clones = Self { nearest: vec![Vec::new(); count], elders: (0..count).collect() };
        for band in 0..BANDS {
            // The next band orders a bucket, so that neighbours in it are the likeliest clones.
            let key = |sketch: &Sketch| (sketch.band(band), sketch.band((band + 1) % BANDS));
            let mut keyed = Vec::from_iter(sketches.iter().map(|sketch| key(sketch)).zip(0..count));
            keyed.sort_unstable();
            for bucket in keyed.chunk_by(|(a, _), (b, _)| a.0 == b.0) {
                for (at, &(_, own)) in bucket.iter().enumerate() {
                    for &(_, other) in bucket[at + 1..].iter().take(NEIGHBOURS) {
                        clones.note(own, other, sketches[own].similarity(sketches[other]));
                    }
                }
            }
        }
        clones
    }

    fn note(&mut self, one: usize, other: usize, similarity: f64) {
        if similarity < THRESHOLD {
            return;
        }
        for (own, other) in [(one, other), (other, one)] {
            let found = (Reverse((similarity * 1000.0) as u16), other);
            if let Err(rank @ ..MOST_ROWS_PER_PACKAGE) = self.nearest[own].binary_search(&found) {
                self.nearest[own].insert(rank, found);
                self.nearest[own].truncate(MOST_ROWS_PER_PACKAGE);
            }
        }
        let families = [self.family(one), self.family(other)];
        self.elders[families[0].max(families[1])] = families[0].min(families[1]);
    }

    fn family(&mut self, mut package: usize) -> usize {
        while self.elders[package] != package {
            self.elders[package] = self.elders[self.elders[package]];
            package = self.elders[package];
        }
        package
    }
}
