//! npm's download counts, which have a service of their own.

use crate::error::optional;
use crate::{Measure, PackageId, Registries, Result, Usage};

const SERVICE: &str = "npm-downloads";
/// Of unscoped names. A scoped one is asked for alone.
const LARGEST_BATCH: usize = 128;

/// The cheapest first. A scope with a registry of its own has no public counts.
pub(crate) fn batches(registries: &Registries, ids: Vec<PackageId>) -> Vec<Vec<PackageId>> {
    if registries.settings().endpoint(SERVICE).is_err() {
        return Vec::new();
    }
    let is_public =
        |id: &PackageId| super::npm::service_of(registries, &id.name).is_ok_and(|it| it == "npm");
    let (scoped, plain): (Vec<_>, Vec<_>) =
        ids.into_iter().filter(is_public).partition(|id| id.name.starts_with('@'));
    plain.chunks(LARGEST_BATCH).chain(scoped.chunks(1)).map(<[_]>::to_vec).collect()
}

pub(crate) async fn ask(registries: &Registries, ids: &[PackageId]) -> Result<Vec<Option<Usage>>> {
    let names = Vec::from_iter(ids.iter().map(|id| &*id.name));
    let path = format!("/downloads/point/last-month/{}", names.join(","));
    let reply = optional(registries.client.get(SERVICE, &path)?.json().await)?.unwrap_or_default();
    let usage = |name: &&str| {
        let own = if names.len() == 1 { &reply } else { &reply[name] };
        own["downloads"].as_u64().map(|count| Usage { count, measure: Measure::MonthlyDownloads })
    };
    Ok(names.iter().map(usage).collect())
}
