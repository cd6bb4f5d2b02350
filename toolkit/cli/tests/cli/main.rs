//! The command line, as a user runs it.

#[cfg(unix)]
mod action;
mod catalog;
mod damage;
#[cfg(unix)]
mod dataset;
mod drift;
mod exports;
mod folders;
mod formats;
mod hash;
#[cfg(unix)]
mod histories;
#[cfg(unix)]
mod identify;
#[cfg(unix)]
mod incidents;
#[cfg(unix)]
mod increments;
mod live;
mod meaning;
mod operations;
mod published;
mod registries;
#[cfg(unix)]
mod safety;
#[cfg(unix)]
mod scheduling;
mod sdks;
mod servers;
mod stages;
mod support;
mod sync;
#[cfg(unix)]
mod team;
#[cfg(unix)]
mod workstation;
