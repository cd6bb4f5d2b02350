//! The files that the pipeline's stages share, and what every stage needs in order to stop and
//! resume.

pub mod advisories;
pub mod bundle;
pub mod checkpoint;
pub mod console;
pub mod current;
pub mod durable;
pub mod sketch;
pub mod snapshot;
pub mod table;
pub mod work;

mod budget;
mod follow;
mod progress;
mod recovery;
mod run;
mod shelf;
mod values;

pub use budget::Budget;
pub use console::note;
pub use follow::Follower;
pub use progress::Progress;
pub use recovery::{Damage, Previous};
pub use run::{Layout, Run, RunArgs, Shard, Step, Tally, stage_main};
pub use shelf::{Shelf, Slot};
pub use values::{JsonText, Timestamp};

use mcp_passport_model::hash::Hasher;
use serde::{Deserialize, Serialize};

/// Stands for a key or a stamp in an in-memory index, at a fixed 16 bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ShortDigest([u8; 16]);

impl ShortDigest {
    pub fn of(text: &str) -> Self {
        let mut hasher = Hasher::default();
        hasher.update(text);
        hasher.into()
    }

    /// Which of `count` even sets it falls in.
    pub fn bucket(self, count: u64) -> u64 {
        (u128::from_be_bytes(self.0) % u128::from(count)) as u64
    }
}

impl From<Hasher> for ShortDigest {
    fn from(hasher: Hasher) -> Self {
        let bytes = hasher.finish_bytes();
        Self(std::array::from_fn(|at| bytes[at]))
    }
}

impl std::fmt::Display for ShortDigest {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}

/// A digest of everything that a result depends on.
pub fn stamp(inputs: &impl Serialize) -> String {
    let mut hasher = Hasher::default();
    serde_json::to_writer(&mut hasher, inputs)
        .expect("stamps are made of strings, numbers and records");
    hasher.finish()
}
