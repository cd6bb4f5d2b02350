//! Lets a tool watch the search for a server. Watching changes no report.

use crate::evaluator::{Run, Scenario, Sources};
use crate::front_end::{Entry, Reader};

pub enum Event<'a> {
    /// A front end has read the package, and offers these entry points.
    Opened { reader: &'a Reader, entries: &'a [Entry] },
    /// A run has ended. `sources` gives the file and line of its places.
    Ran { entry: &'a Entry, scenario: &'a Scenario, run: &'a Run, sources: &'a Sources },
}

/// Called on the analyzer's thread, in the order of the events.
pub type Observer<'a> = &'a (dyn Fn(Event<'_>) + Sync);
