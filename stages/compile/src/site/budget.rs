//! Which packages get how much of a site whose size is limited.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

/// How much of a package is on the site. Each level has those before it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Level {
    Nothing,
    /// It can be found.
    Listed,
    LatestRelease,
    History,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Cost {
    pub is_server: bool,
    pub has_tools: bool,
    pub usage: u64,
    /// What each level above `Nothing` adds.
    pub bytes: [usize; 3],
}

/// Each step raises packages to its level, the most used first, until that percentage of the budget
/// is spent. The first round is for servers, and keeps room for the later steps.
const STEPS: [(Level, u64); 3] =
    [(Level::Listed, 25), (Level::LatestRelease, 85), (Level::History, 100)];

pub fn levels(costs: &[Cost], budget: u64) -> Vec<Level> {
    let mut order = Vec::from_iter(0..costs.len());
    order.sort_by_key(|&at| Reverse((costs[at].is_server, costs[at].has_tools, costs[at].usage)));
    let mut levels = vec![Level::Nothing; costs.len()];
    let mut spent = 0;
    for is_first_round in [true, false] {
        for (step, (level, percent)) in STEPS.into_iter().enumerate() {
            let limit = if is_first_round { budget / 100 * percent } else { budget };
            for &at in order.iter().filter(|&&at| costs[at].is_server || !is_first_round) {
                let total = spent + costs[at].bytes[step] as u64;
                if levels[at] as usize == step && total <= limit {
                    (levels[at], spent) = (level, total);
                }
            }
        }
    }
    levels
}
