//! The set-up that every HTTP client starts from. Where a client may go, and which redirects it
//! follows, is for its user to add.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

pub const USER_AGENT: &str = concat!("mcp-passport/", env!("CARGO_PKG_VERSION"));
const LONGEST_BACKOFF: f64 = 30.0;

/// A client that trusts the system's certificates and says who it is. It sends no `Referer`, since
/// a URL may hold a secret.
pub fn builder() -> reqwest::ClientBuilder {
    reqwest::Client::builder().user_agent(USER_AGENT).referer(false)
}

/// The pause after a failed attempt, counted from 1. It starts at `first` seconds and doubles.
pub fn backoff(first: f64, attempt: u32) -> Duration {
    let seconds = (first * 2f64.powi(attempt as i32 - 1)).min(LONGEST_BACKOFF);
    // Up to a quarter more, so that requests which failed together do not return together.
    let jitter = 1.0 + (RandomState::new().hash_one(0) % 256) as f64 / 1024.0;
    Duration::from_secs_f64(seconds * jitter)
}

/// The innermost cause. The outer ones say little, and one holds the URL.
pub fn root_cause(error: reqwest::Error) -> String {
    let error = error.without_url();
    let mut cause: &dyn std::error::Error = &error;
    while let Some(source) = cause.source() {
        cause = source;
    }
    cause.to_string()
}
