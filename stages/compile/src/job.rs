//! One attempt at a snapshot: gather what changed, render its blocks, and join them with the rest.

use std::collections::BTreeMap;

use anyhow::Result;
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::snapshot::{Manifest, QuarantineRow, Snapshot, is_read_by_merge};
use mcp_passport_store::work::COMPILE;
use mcp_passport_store::{Damage, Run, Step, stamp};

use crate::assemble::Files;
use crate::audit::Audit;
use crate::blocks::{Blocks, Ledger};
use crate::clock::{Clock, OutOfTime};
use crate::counts::{Counts, Searches};
use crate::dataset::Dataset;
use crate::definitions::{Definitions, Sources};
use crate::delta::{Delta, MemberDigests};
use crate::earlier::Earlier;
use crate::links::Links;
use crate::loss::Loss;
use crate::memory::Memory;
use crate::plan::{self, Block};
use crate::publish::Staging;
use crate::render::Renderer;
use crate::similar::{Likeness, Similar};
use crate::site::{Site, grader};
use crate::tables::{self, Tables};
use crate::{Options, VERSION, gather, layers, reports, risks, shrinkage};

pub struct Job<'a> {
    pub run: &'a Run,
    pub clock: &'a Clock,
    pub options: &'a Options,
    pub accepted: &'a Checkpoint,
    pub merged: &'a [Snapshot],
    pub memory: &'a Memory,
    pub searches: &'a Searches,
    /// The reports' revision when the run started.
    pub reports: &'a str,
}

/// What is added up over the blocks.
struct Totals {
    counts: Counts,
    audit: Audit,
    site: Site,
    members: MemberDigests,
    /// By the package's position in the dataset.
    likenesses: BTreeMap<usize, Likeness>,
}

impl Job<'_> {
    /// Publishes the snapshot and the reports, and also gives the reports' new revision.
    pub fn publish(&self) -> Result<(Manifest, String)> {
        let Self { run, options, .. } = self;
        let store = Blocks::open(&run.layout);
        let recipe = self.recipe();
        let last_version = run.previous.snapshot.as_ref().map(|it| &*it.manifest.dataset_version);
        let mut ledger = last_version.and_then(|version| store.ledger(version, &recipe));
        let mut last_members = ledger.as_mut().map(|ledger| std::mem::take(&mut ledger.members));
        // Between snapshots, any record may outdate any other.
        let stands_alone = self.merged.is_empty() && run.previous.rivals.is_empty();
        let blocks = ledger.as_ref().filter(|_| stands_alone).map(|ledger| &*ledger.blocks);
        let earlier = Earlier { store: &store, blocks: blocks.unwrap_or_default() };

        let mut open_delta = || {
            // With the ledger, only the last index is read, and `update` checks what a delta gives.
            let unchecked =
                run.previous.snapshot.as_ref().filter(|_| run.previous.damage.is_none());
            let quick = unchecked.zip(last_members.take());
            let quick =
                quick.and_then(|(last, members)| Delta::new(&run.layout, last, Some(members)).ok());
            let checked = || run.previous.whole().map(|last| Delta::new(&run.layout, last, None));
            quick.map(Ok).or_else(checked).transpose()
        };
        // It needs the last snapshot. Otherwise it waits, since rendering may take several runs.
        let mut delta = if options.uses_up_inputs { open_delta()? } else { None };
        self.use_up(|name| !is_read_by_merge(name));

        let damage = run.previous.damage.as_ref();
        let loss = damage.and_then(|Damage { cause, lost }| Some(Loss::new(lost.as_ref()?, cause)));
        let mut dataset = gather::dataset(self, earlier, loss.as_ref())?;
        let touched = dataset.survey(run, loss.as_ref())?;
        let outlines = dataset.untouched().into_iter().chain(&touched).collect();
        let advisories = risks::advisories(run, self.merged)?;
        let blocks = plan::blocks(outlines, &dataset.links, &advisories, &recipe)?;
        let wanted = Vec::from_iter(blocks.iter().filter(|block| !store.has(block.key)));
        let definitions = self.prepare(&wanted, &mut dataset, earlier)?;
        self.use_up(|_| true);
        self.render(wanted, &dataset, definitions, &store)?;
        let (links, quarantine) = dataset.into_rest();

        let staging = Staging::new(&run.layout)?;
        let outlines = || blocks.iter().flat_map(Block::outlines);
        let mut files = Files::create(&run.layout, staging.folder(), outlines().count())?;
        if delta.is_none() {
            delta = open_delta()?;
        }
        let totals = self.join(&blocks, &store, &mut files, delta.as_mut())?;
        let similar = Similar::find(totals.likenesses);
        let mut tables = whole_tables(links, quarantine, &similar)?;
        advisories.rows.into_iter().try_for_each(|row| tables.push(row))?;
        files.add_rows(&tables.finish()?)?;
        let manifest = self.manifest(&files, totals.counts, loss)?;
        let newest_date = outlines().filter_map(|package| package.newest_date).max();
        let manifest = staging.seal(files, manifest, newest_date)?;
        let version = &manifest.dataset_version;
        let written = ledger.as_ref().filter(|it| it.reports == self.reports).map(|it| &it.site);
        let audit = totals.audit.into_report(&manifest, &similar);
        grader::write(&run.layout)?;
        let budget = options.site_budget;
        let site = totals.site.draft(&store, written, budget, version, &audit.figures, &similar)?;
        delta.map(|delta| delta.finish(version)).transpose()?;
        staging.publish(&manifest)?;

        audit.write(&run.layout)?;
        let site = site.publish()?;
        let listed = blocks.iter().map(|block| (block.key, block.outlines().collect()));
        let reports = reports::revision(&run.layout);
        let ledger = Ledger { blocks: listed.collect(), members: totals.members, site, reports };
        if options.uses_up_inputs {
            store.remove_unless(|_| false);
        } else {
            store.save(&ledger, version, &recipe)?;
        }
        Ok((manifest, ledger.reports))
    }

    /// With `--use-up`, deletes these files of the snapshots that the run builds on.
    fn use_up(&self, is_done_with: impl Fn(&str) -> bool) {
        let inputs = self.merged.iter().chain(&self.run.previous.snapshot);
        for snapshot in inputs.filter(|_| self.options.uses_up_inputs) {
            // Whether the last one was whole cannot be found out afterwards.
            self.run.previous.whole();
            snapshot.remove_files(&is_done_with);
        }
    }

    /// What every block depends on.
    fn recipe(&self) -> String {
        let release = env!("CARGO_PKG_VERSION");
        stamp(&(VERSION, release, tables::layout(), self.options.full_toolsets))
    }

    /// Reads what is still needed to render these blocks.
    fn prepare(
        &self,
        wanted: &[&Block],
        dataset: &mut Dataset,
        earlier: Earlier,
    ) -> Result<Definitions> {
        let Self { run, clock, .. } = self;
        let mut packages = wanted.iter().flat_map(|block| block.outlines());
        packages.try_for_each(|package| dataset.recall(&package.purl))?;
        dataset.place_local_inputs(None, |_, _| false)?;
        let latest = run.previous.snapshot.iter().filter(|_| earlier.is_empty());
        let snapshots = self.merged.iter().chain(latest).chain(&run.previous.rivals).collect();
        let sources = Sources { imported: &dataset.imported_tools, earlier, snapshots };
        Definitions::gather(run, clock, wanted, sources)
    }

    fn render(
        &self,
        wanted: Vec<&Block>,
        dataset: &Dataset,
        definitions: Definitions,
        store: &Blocks,
    ) -> Result<()> {
        let Self { run, clock, .. } = self;
        let full_toolsets = self.options.full_toolsets.get();
        let renderer = Renderer { dataset, definitions: &definitions, full_toolsets };
        let items = (wanted.len() as u64, wanted.into_iter().map(Ok));
        clock.check()?;
        let tally = run.within(clock.start_rendering()).drive(COMPILE, items, |block| {
            let (body, pages) = renderer.render(block)?;
            store.put(block.key, &body, &pages).map(|()| Step::Done)
        })?;
        if tally.left > 0 {
            return Err(OutOfTime.into());
        }
        clock.end_rendering();
        Ok(())
    }

    fn join(
        &self,
        blocks: &[Block],
        store: &Blocks,
        files: &mut Files,
        mut delta: Option<&mut Delta>,
    ) -> Result<Totals> {
        let (counts, audit, members, likenesses) = Default::default();
        let site = Site::new(&self.run.layout)?;
        let mut totals = Totals { counts, audit, site, members, likenesses };
        let mut in_dataset = 0;
        for block in blocks {
            self.clock.check()?;
            let body = store.body(block.key)?;
            if self.options.uses_up_inputs {
                store.remove_body(block.key)?;
            }
            files.add_block(&body)?;
            delta.iter_mut().try_for_each(|delta| delta.add(&body))?;
            totals.counts.join(body.counts);
            totals.audit.join(body.audit);
            for (position, package) in body.packages.into_iter().enumerate() {
                totals.site.add(package.listing, block.key, position)?;
                totals.members.extend([package.member]);
                totals.likenesses.extend(package.likeness.map(|likeness| (in_dataset, likeness)));
                in_dataset += 1;
            }
        }
        Ok(totals)
    }

    /// Without its version and files. Fails if too much of the last snapshot is gone.
    fn manifest(&self, files: &Files, counts: Counts, loss: Option<Loss>) -> Result<Manifest> {
        let (shards, based_on) = layers::coverage(self.run, self.merged);
        let manifest = Manifest {
            row_counts: files.row_counts(),
            coverage: counts.coverage(self.searches),
            statuses: counts.statuses,
            shards,
            based_on,
            ..Manifest::default()
        };
        if let (Some(percent), Some(last)) = (self.options.max_shrink, &self.run.previous.snapshot)
        {
            let advice = "if that is meant, raise --max-shrink";
            shrinkage::check(&last.manifest, &manifest, percent, advice)?;
        }
        loss.map(|loss| loss.check(self.memory, &manifest)).transpose()?;
        Ok(manifest)
    }
}

/// The rows that belong to no one package. Every run writes them anew.
fn whole_tables(
    links: Links,
    mut quarantine: Vec<QuarantineRow>,
    similar: &Similar,
) -> Result<Tables> {
    let mut tables = Tables::default();
    links.into_index().try_for_each(|row| tables.push(row))?;
    similar.add_rows(&mut tables)?;
    quarantine
        .sort_by(|a, b| (&a.subject, &a.key, &a.reason).cmp(&(&b.subject, &b.key, &b.reason)));
    quarantine.dedup();
    quarantine.into_iter().try_for_each(|row| tables.push(row))?;
    Ok(tables)
}
