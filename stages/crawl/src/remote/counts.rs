//! Asking for the download counts that no listing gave. They have a slow service of their own, so
//! they come after all describing, in a small part of the time.

use anyhow::Result;
use mcp_passport_registries::Source;

use super::Crawler;

const SHARE_OF_BUDGET: f64 = 0.1;

impl Crawler<'_> {
    pub(super) fn count_downloads(&self, source: Source) -> Result<()> {
        let budget = self.run.budget.share(SHARE_OF_BUDGET);
        let uncounted = self.state().uncounted(source);
        for (position, ids) in self.network.count_batches(source, uncounted).iter().enumerate() {
            if budget.is_overdrawn() || position > 0 && budget.is_spent() {
                self.report(source, |report| report.was_stopped = true);
                break;
            }
            let Some(Ok(counts)) = self.ask(source, self.network.counts(ids)) else { break };
            for (id, usage) in ids.iter().zip(counts) {
                self.update(id, |known| {
                    known.package.usage = usage.or(known.package.usage);
                    known.is_uncounted = false;
                })?;
            }
        }
        Ok(())
    }
}
