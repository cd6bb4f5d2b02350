//! How long a service asks to be left alone. Each says it in its own way.

use std::time::Duration;

use reqwest::header::HeaderMap;

use crate::text::instant;

/// A number above this is a point in time, not a wait.
const EPOCH_THRESHOLD: f64 = 1e9;
const LONGEST: f64 = 86_400.0;

/// The pause that the headers ask for, on a refusal or on the last reply that a quota allows.
pub(super) fn in_headers(headers: &HeaderMap, local_now: i64) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    // The server's own clock, so that a wrong one here does no harm.
    let now = header("date").and_then(instant).map_or(local_now, |date| date.as_second()) as f64;
    let wait = |text: &str| {
        let number =
            text.parse::<f64>().ok().or_else(|| Some(instant(text)?.as_second() as f64))?;
        let seconds = if number > EPOCH_THRESHOLD { number - now } else { number };
        Duration::try_from_secs_f64(seconds.clamp(0.0, LONGEST)).ok()
    };
    let quota_reset =
        || header("x-ratelimit-reset").filter(|_| header("x-ratelimit-remaining") == Some("0"));
    let pull_window = || header("ratelimit-remaining")?.strip_prefix("0;w=");
    header("retry-after")
        .or_else(|| header("x-retry-after"))
        .or_else(quota_reset)
        .or_else(pull_window)
        .and_then(wait)
}

/// The pause that a refusal's text asks for: NuGet names one, and GitHub's secondary limit means a
/// minute.
pub(super) fn in_body(body: &str) -> Option<Duration> {
    let body = body.to_ascii_lowercase();
    let named = body
        .split_once("try again in ")
        .and_then(|(_, rest)| rest.split_once(" second")?.0.parse::<u16>().ok());
    named
        .or_else(|| body.contains("secondary rate limit").then_some(60))
        .map(|seconds| Duration::from_secs(seconds.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(headers: &[(&'static str, &str)]) -> Option<u64> {
        let headers = headers
            .iter()
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
            .collect();
        in_headers(&headers, 1_700_000_000).map(|wait| wait.as_secs())
    }

    #[test]
    fn every_dialect_gives_a_wait() {
        assert_eq!(wait(&[("retry-after", "7")]), Some(7));
        assert_eq!(wait(&[("retry-after", "Tue, 14 Nov 2023 22:13:50 GMT")]), Some(30));
        assert_eq!(wait(&[("x-retry-after", "1700000009")]), Some(9));
        assert_eq!(
            wait(&[("x-retry-after", "1700000039"), ("date", "Tue, 14 Nov 2023 22:13:50 GMT")]),
            Some(9)
        );
        assert_eq!(
            wait(&[("x-ratelimit-remaining", "0"), ("x-ratelimit-reset", "1700000100")]),
            Some(100)
        );
        assert_eq!(
            wait(&[("x-ratelimit-remaining", "3"), ("x-ratelimit-reset", "1700000100")]),
            None
        );
        assert_eq!(wait(&[("ratelimit-remaining", "0;w=21600")]), Some(21_600));
        assert_eq!(wait(&[("retry-after", "NaN")]), None);
        assert_eq!(
            in_body("Rate limit is exceeded. Try again in 56 seconds."),
            Some(Duration::from_secs(56))
        );
    }
}
