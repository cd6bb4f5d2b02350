//! The OSV records that a dataset has read: how they join, and how a package's are looked up.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use mcp_passport_model::Purl;
use mcp_passport_model::advisory::{Advisory, package_key};

use crate::snapshot::AdvisoryRecordRow;
use crate::{Layout, table};

impl Layout {
    /// The records that this root has read.
    pub fn advisory_records(&self) -> PathBuf {
        self.work().join("advisories").join("records.parquet")
    }
}

/// The rows of the latest record of each id.
#[derive(Default)]
pub struct Records(BTreeMap<String, Vec<AdvisoryRecordRow>>);

impl Records {
    /// Takes the rows of one record, unless a later one has its id.
    pub fn add(&mut self, rows: Vec<AdvisoryRecordRow>) {
        let Some(first) = rows.first() else { return };
        let kept = self.0.entry(first.id.clone()).or_default();
        if kept.first().is_none_or(|kept| kept.modified_at <= first.modified_at) {
            *kept = rows;
        }
    }

    /// Ends a record, whichever packages its last text names.
    pub fn withdraw(&mut self, last: &AdvisoryRecordRow) {
        let rows = self.0.get_mut(&last.id).into_iter().flatten();
        for row in rows.filter(|row| row.modified_at <= last.modified_at) {
            row.modified_at = last.modified_at;
            row.advisory = None;
        }
    }

    /// A file that is not there holds none.
    pub fn add_file(&mut self, path: &Path) -> Result<()> {
        let mut by_id = BTreeMap::<_, Vec<_>>::new();
        for row in path.exists().then(|| table::read(path)).transpose()?.into_iter().flatten() {
            let row: AdvisoryRecordRow = row?;
            by_id.entry(row.id.clone()).or_default().push(row);
        }
        by_id.into_values().for_each(|rows| self.add(rows));
        Ok(())
    }

    pub fn sorted(self) -> Advisories {
        let mut rows = Vec::from_iter(self.0.into_values().flatten());
        rows.sort_by(|a, b| (&a.purl, &a.id).cmp(&(&b.purl, &b.id)));
        Advisories::of(rows)
    }
}

/// Records by package.
#[derive(Default)]
pub struct Advisories {
    pub rows: Vec<AdvisoryRecordRow>,
    /// Those that have a record. Of the others, nothing was read.
    ecosystems: BTreeSet<String>,
}

impl Advisories {
    fn of(rows: Vec<AdvisoryRecordRow>) -> Self {
        let types = rows.iter().filter_map(|row| row.purl.strip_prefix("pkg:")?.split('/').next());
        let ecosystems = BTreeSet::from_iter(types).into_iter().map(str::to_owned).collect();
        Self { rows, ecosystems }
    }

    /// Reads a snapshot's table, if it has one.
    pub fn read(path: &Path) -> Result<Self> {
        let rows = path.exists().then(|| table::read(path)).transpose()?;
        Ok(Self::of(rows.into_iter().flatten().collect::<Result<_>>()?))
    }

    /// `None` if the package's ecosystem was not checked.
    pub fn of_package(&self, purl: &Purl) -> Result<Option<Vec<Advisory>>> {
        let key = package_key(purl);
        let own = self.rows[self.rows.partition_point(|row| row.purl < key)..].iter();
        let records = own.take_while(|row| row.purl == key).filter_map(|it| it.advisory.as_ref());
        let records = records.map(|text| text.parse()).collect::<Result<_, _>>()?;
        Ok(self.ecosystems.contains(&purl.ecosystem).then(|| Advisory::joined(records)))
    }
}
