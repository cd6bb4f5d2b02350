//! The MCP servers that a machine's clients are configured with.
//!
//! [`Search`] finds them and starts nothing. An [`Entry`] holds a config's secrets and cannot be
//! printed; [`Shown`] is what the allow-list lets out of it, and baselines and locks are made of
//! that alone.

pub mod baseline;
pub mod compare;
pub mod edit;
pub mod finding;
pub mod hazards;
pub mod installed;
pub mod keys;
pub mod lock;
pub mod policy;
pub mod redact;
pub mod rewrite;
pub mod runner;
pub mod skills;

mod clients;
mod coverage;
mod discover;
mod entry;
mod folders;
mod formats;
mod launch;
mod machine;
mod plain;
mod shapes;
mod shown;
mod toolprint;

pub use clients::{CLIENTS, Client};
pub use coverage::Coverage;
pub use discover::{
    Discovery, GIVEN_CLIENT, Problem, Search, TARGET_CLIENT, is_config, is_project_file,
    read_custom_clients,
};
pub use entry::{Entry, Scope, Settings};
pub use launch::Launch;
pub use machine::{Layout, Machine};
pub use shown::{Shown, show_all};
