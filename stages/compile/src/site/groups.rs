//! The pieces that depend on all packages: the audit's figures, and each package's clones.

use std::collections::BTreeMap;

use mcp_passport_model::{Json, Object};
use serde_json::json;

use super::fnv;
use crate::similar::{Pair, Similar};

const PACKAGES_PER_CLONE_PIECE: usize = 200;

/// The packages behind one of the audit's figures.
pub struct Figure {
    pub chart: String,
    pub label: String,
    /// Of its chart.
    pub title: &'static str,
    /// Their positions in the dataset, in order.
    pub packages: Vec<usize>,
}

/// Each piece's name and data.
pub type Pieces = Vec<(String, String)>;

/// A piece for each chart. `row_of` gives a package's place in the list, if it is listed.
pub fn figure_pieces(figures: &[Figure], row_of: impl Fn(usize) -> Option<usize>) -> Pieces {
    let shown = |Figure { label, packages, .. }: &Figure| {
        let rows = Vec::from_iter(packages.iter().filter_map(|package| row_of(*package)));
        // The step from each row to the next is shorter to write than its number.
        let steps = [0].iter().chain(&rows).zip(&rows).map(|(last, row)| row - last);
        json!({ "label": label, "total": packages.len(), "steps": Vec::from_iter(steps) })
    };
    let piece = |figures: &[Figure]| {
        let Figure { chart, title, .. } = &figures[0];
        let data =
            json!({ "title": title, "figures": figures.iter().map(shown).collect::<Json>() });
        (format!("figures/{:016x}", fnv(chart)), data.to_string())
    };
    figures.chunk_by(|a, b| a.chart == b.chart).map(piece).collect()
}

/// A package is in the piece whose number its purl's hash leaves, divided by the number of pieces.
pub fn clone_pieces(similar: &Similar) -> Pieces {
    let mut clones = BTreeMap::<_, Vec<_>>::new();
    for Pair { basis, own, other, similarity, .. } in &similar.pairs {
        let other = similar.package(*other);
        let clone = json!([other.name, other.purl, basis.as_str(), (similarity * 100.0).round()]);
        clones.entry(&similar.package(*own).purl).or_default().push(clone);
    }
    let count = clones.len().div_ceil(PACKAGES_PER_CLONE_PIECE);
    let mut pieces = vec![Object::new(); count];
    for (purl, clones) in clones {
        pieces[(fnv(purl) % count as u64) as usize].insert(purl.clone(), clones.into());
    }
    let named = |(number, piece)| (format!("clones/{number}"), Json::Object(piece).to_string());
    pieces.into_iter().enumerate().map(named).collect()
}
