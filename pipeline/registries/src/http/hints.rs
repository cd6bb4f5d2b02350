//! How long a service asks to be left alone. Each says it in its own way.

use std::time::Duration;

use reqwest::header::HeaderMap;

use crate::text::instant;

/// A number above this is a point in time, not a wait.
const EPOCH_THRESHOLD: f64 = 1e9;
const LONGEST: f64 = 86_400.0;
/// What a crawl leaves of a quota for whatever uses the same token next, such as publishing: this
/// many requests, or this share of a smaller quota.
const RESERVE: (f64, f64) = (150.0, 0.15);

/// The pause that the headers ask for, on a refusal or on the last reply that a quota allows.
pub(super) fn in_headers(
    headers: &HeaderMap,
    local_now: i64,
    keeps_reserve: bool,
) -> Option<Duration> {
    let header = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    // The server's own clock, so that a wrong one here does no harm.
    let now = header("date").and_then(instant).map_or(local_now, |date| date.as_second()) as f64;
    let wait = |text: &str| {
        let number =
            text.parse::<f64>().ok().or_else(|| Some(instant(text)?.as_second() as f64))?;
        let seconds = if number > EPOCH_THRESHOLD { number - now } else { number };
        Duration::try_from_secs_f64(seconds.clamp(0.0, LONGEST)).ok()
    };
    let count = |name: &str| header(name)?.parse::<f64>().ok();
    let quota = count("x-ratelimit-limit").filter(|_| keeps_reserve);
    let reserve = quota.map_or(0.0, |quota| RESERVE.0.min(quota * RESERVE.1));
    let is_spent = count("x-ratelimit-remaining").is_some_and(|left| left <= reserve);
    let quota_reset = || header("x-ratelimit-reset").filter(|_| is_spent);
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
        in_headers(&headers, 1_700_000_000, true).map(|wait| wait.as_secs())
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
        let left = |count| {
            let reset = ("x-ratelimit-reset", "1700000100");
            wait(&[("x-ratelimit-limit", "5000"), ("x-ratelimit-remaining", count), reset])
        };
        assert_eq!((left("151"), left("150")), (None, Some(100)));
        assert_eq!(wait(&[("ratelimit-remaining", "0;w=21600")]), Some(21_600));
        assert_eq!(wait(&[("retry-after", "NaN")]), None);
        assert_eq!(
            in_body("Rate limit is exceeded. Try again in 56 seconds."),
            Some(Duration::from_secs(56))
        );
    }
}
