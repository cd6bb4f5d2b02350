//! Passport records, the contract form of a tool, and the hashes over both. Nothing here does I/O.

pub mod advisory;
pub mod analysis;
pub mod contract;
pub mod diff;
pub mod docstring;
pub mod events;
pub mod hash;
pub mod json;
pub mod launch;
pub mod listing;
pub mod origin;
pub mod precedence;
pub mod purl;
pub mod secret;
pub mod text;
pub mod version;
pub mod yaml;

mod conduct;
mod effect;
mod file_digests;
mod finding;
mod grades;
mod item;
mod passport;
mod release;
mod servers;
mod setup;
mod switches;
mod tool;
mod withdrawal;

pub use conduct::Actor;
pub use effect::{Behaviour, CallSite, Effect, EffectGap, EffectKind, Lead, Startup};
pub use file_digests::{FileChanges, FileDigests};
pub use finding::{Evidence, Finding, Gap};
pub use grades::{Deduction, Grades, Poisoning};
pub use item::{Prompt, Resource};
pub use passport::{PASSPORT_SCHEMA_VERSION, PackageInfo, Passport};
pub use purl::Purl;
pub use release::{EnvironmentVariable, Launch, Library, Release, ReleaseInfo, Server, Status};
pub use setup::{FreshInstall, Starts, StatedVariable, TransportSwitch};
pub use switches::Removal;
pub use tool::{HINTS, Parameter, Tool, ToolRef};
pub use withdrawal::Withdrawal;

/// Any JSON value.
pub type Json = serde_json::Value;
/// A JSON object, in source order.
pub type Object = serde_json::Map<String, Json>;
