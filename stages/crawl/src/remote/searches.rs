//! How far the search of each source has come, for the snapshot's manifest.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use mcp_passport_registries::{Listing, Signal, Source};
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::snapshot::Search;
use mcp_passport_store::work::SEARCHES;

use super::{Crawler, lock};

fn stored(checkpoint: &Checkpoint) -> Result<BTreeMap<String, Search>> {
    let searches = serde_json::from_value::<Option<_>>(checkpoint.cursor(SEARCHES).clone())?;
    Ok(searches.unwrap_or_default())
}

impl Crawler<'_> {
    pub(super) fn record_searches(&self) -> Result<()> {
        let mut searches = stored(self.checkpoint)?;
        let of_queues = self.queues.as_ref().map(stored).transpose()?;
        for source in self.options.discovered() {
            let listings = of_queues.as_ref().and_then(|all| all.get(source.name()).cloned());
            let search = Search {
                no_address: self.unset_endpoints(source),
                ..listings.unwrap_or_else(|| self.listings_read(source))
            };
            searches.insert(source.name().into(), search);
        }
        let state = self.state();
        for (source, search) in &mut searches {
            let tasks = source.parse().into_iter().flat_map(|source| state.tasks(source));
            let new = tasks.filter(|task| task.signal != Signal::IfKnown && !state.knows(&task.id));
            let (refused, waiting): (Vec<_>, Vec<_>) = new.partition(|task| task.is_refused);
            (search.refused, search.waiting) = (refused.len() as u64, waiting.len() as u64);
        }
        self.recorder.set_cursor(SEARCHES, serde_json::to_value(searches)?)
    }

    fn unset_endpoints(&self, source: Source) -> BTreeSet<String> {
        let is_unset = |name: &&str| self.network.settings().endpoint(name).is_err();
        source.needed_endpoints().filter(is_unset).map(Into::into).collect()
    }

    fn listings_read(&self, source: Source) -> Search {
        let position = lock(&self.positions).get(&source).cloned().unwrap_or_default();
        let listings = self.network.listings(source);
        let names = listings.iter().map(Listing::to_string);
        Search {
            unread: names.filter(|name| !position.ended.contains(name)).collect(),
            cut_short: position.cut_short.into_keys().collect(),
            ..Search::default()
        }
    }
}
