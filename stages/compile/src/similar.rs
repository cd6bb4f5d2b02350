//! Near-clones. Only packages whose sketches agree in a band are compared, and of many such only a
//! few neighbours, so the work grows with the packages and not with their pairs.

use std::cmp::Reverse;
use std::collections::BTreeMap;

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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Basis {
    Code,
    Toolset,
}

impl Basis {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Code => "code",
            Self::Toolset => "toolset",
        }
    }
}

/// What a package is compared by.
#[derive(Serialize, Deserialize)]
pub struct Likeness {
    pub name: String,
    pub purl: String,
    version: String,
    /// For each [`Basis`].
    sketches: [Option<Sketch>; 2],
}

impl Likeness {
    pub fn of(Package { passport, records, .. }: &Package) -> Option<Self> {
        let release = passport.latest_with_tools().filter(|release| !release.tools.is_empty())?;
        let record = records.iter().find(|record| record.release.version == release.version)?;
        let code = record.code_sketch.as_deref().and_then(Sketch::from_text);
        let sketches = [code, toolset_sketch(&release.tools)];
        let (name, purl) = (passport.package_name.clone(), passport.purl.clone());
        Some(Self { name, purl, version: release.version.clone(), sketches })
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

/// The packages that have tools, by their position in the dataset, and those that are alike.
pub struct Similar {
    packages: BTreeMap<usize, Likeness>,
    pub pairs: Vec<Pair>,
}

/// A package and one of its nearest clones.
pub struct Pair {
    pub basis: Basis,
    pub own: usize,
    pub other: usize,
    /// The first of the packages that are joined by such pairs.
    pub family: usize,
    pub similarity: f64,
}

impl Similar {
    pub fn find(packages: BTreeMap<usize, Likeness>) -> Self {
        let mut pairs = Vec::new();
        for basis in [Basis::Code, Basis::Toolset] {
            let sketched = packages
                .iter()
                .filter_map(|(at, it)| Some((*at, it.sketches[basis as usize].as_ref()?)));
            let (positions, sketches): (Vec<_>, Vec<_>) = sketched.unzip();
            let mut clones = Clones::find(&sketches);
            for (own, nearest) in std::mem::take(&mut clones.nearest).into_iter().enumerate() {
                pairs.extend(nearest.into_iter().map(|(_, other)| Pair {
                    basis,
                    own: positions[own],
                    other: positions[other],
                    family: positions[clones.family(own)],
                    similarity: sketches[own].similarity(sketches[other]),
                }));
            }
        }
        Self { packages, pairs }
    }

    pub fn package(&self, position: usize) -> &Likeness {
        &self.packages[&position]
    }

    pub fn add_rows(&self, tables: &mut Tables) -> Result<()> {
        self.pairs.iter().try_for_each(|pair| {
            let [own, other, family] =
                [pair.own, pair.other, pair.family].map(|it| self.package(it));
            tables.push(SimilarRow {
                basis: pair.basis.as_str().into(),
                purl: own.purl.clone(),
                version: own.version.clone(),
                other_purl: other.purl.clone(),
                other_version: other.version.clone(),
                similarity: pair.similarity,
                family: family.purl.clone(),
            })
        })
    }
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
