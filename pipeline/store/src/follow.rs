//! Working through only those rows of an earlier stage that came since the last run.

use anyhow::Result;
use rayon::prelude::*;

use crate::checkpoint::{Batch, Checkpoint, CheckpointWriter};
use crate::table::Row;
use crate::{Progress, Run, Tally};

const ROWS_AT_A_TIME: usize = 256;

/// One stage's reading of another's table. Its place is a cursor that is named after the table.
pub struct Follower<'a> {
    pub run: &'a Run,
    pub label: &'a str,
    pub source: &'a Checkpoint,
    /// As it was when this run started.
    pub own: &'a Checkpoint,
    pub writer: &'a CheckpointWriter,
    /// Another recipe starts at the first row again.
    pub recipe: &'a str,
}

impl Follower<'_> {
    /// Whether `R`'s table has rows that it has not been through.
    pub fn is_behind<R: Row>(&self) -> bool {
        self.rows_done::<R>() < self.source.rows_written::<R>()
    }

    /// Has each new row worked out on any thread, and then kept, in the order written. That
    /// includes rows which a later one replaces. Unless interrupted it does some, whatever the
    /// budget.
    pub fn follow<R: Row, T: Send>(
        &self,
        work: impl Fn(R) -> T + Sync + Send,
        mut keep: impl FnMut(&mut Batch, T) -> Result<()>,
    ) -> Result<Tally> {
        let Self { run, source, writer, recipe, .. } = self;
        let reused = self.rows_done::<R>();
        let mut tally = Tally { done: 0, reused, left: source.rows_written::<R>() - reused };
        let progress = Progress::new(self.label, tally.left);
        let mut rows = source.rows_from::<R>(reused);
        let may_go_on =
            |done| !run.budget.is_interrupted() && (done == 0 || !run.budget.is_spent());
        while tally.left > 0 && may_go_on(tally.done) {
            let chunk = rows.by_ref().take(ROWS_AT_A_TIME).collect::<Result<Vec<_>>>()?;
            anyhow::ensure!(!chunk.is_empty(), "{} has fewer rows than it states", R::TABLE);
            tally.done += chunk.len() as u64;
            tally.left = tally.left.saturating_sub(chunk.len() as u64);
            let results: Vec<_> = run.pool.install(|| chunk.into_par_iter().map(&work).collect());
            writer.append(|batch| {
                for result in results {
                    keep(batch, result)?;
                    progress.advance();
                }
                let place = source.place::<R>(reused + tally.done, recipe);
                batch.set_cursor(R::TABLE, serde_json::to_value(place)?);
                Ok(())
            })?;
        }
        Ok(tally)
    }

    fn rows_done<R: Row>(&self) -> u64 {
        let place = serde_json::from_value::<(u64, String)>(self.own.cursor(R::TABLE).clone());
        let holds = |place: &(u64, String)| self.source.place::<R>(place.0, self.recipe) == *place;
        place.ok().filter(holds).map_or(0, |(rows, _)| rows)
    }
}
