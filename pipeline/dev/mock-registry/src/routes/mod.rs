//! Each service's replies, under a path named after its endpoint. `None` is a 404.

mod cargo;
mod docker;
mod github;
mod go;
mod maven;
mod npm;
mod nuget;
mod official;
mod pypi;

use crate::{Request, Response, World};

pub(crate) const ENDPOINTS: [&str; 17] = [
    "npm",
    "npm-replicate",
    "npm-downloads",
    "pypi",
    "cargo",
    "maven",
    "maven-search",
    "nuget",
    "go",
    "go-sumdb",
    "go-index",
    "go-pkgsite",
    "github",
    "docker",
    "docker-hub",
    "docker-auth",
    "official",
];

/// What a route needs to answer.
#[derive(Clone, Copy)]
struct Call<'a> {
    world: &'a World,
    origin: &'a str,
    request: &'a Request,
    /// Below the endpoint, without the leading slash.
    path: &'a str,
}

pub(crate) fn answer(world: &World, origin: &str, request: &Request) -> Option<Response> {
    let (endpoint, path) = request.path.strip_prefix('/')?.split_once('/')?;
    let route = match endpoint {
        "npm" => npm::registry,
        "npm-replicate" => npm::replicate,
        "npm-downloads" => npm::downloads,
        "pypi" => pypi::site,
        "cargo" => cargo::index,
        "cargo-api" => cargo::api,
        "maven" => maven::repository,
        "maven-search" => maven::search,
        "nuget" => nuget::feed,
        "go" => go::proxy,
        "go-sumdb" => go::checksums,
        "go-index" => go::index,
        "go-pkgsite" => go::importers,
        "github" => github::api,
        "docker" => docker::registry,
        "docker-hub" => docker::hub,
        "docker-auth" => docker::token,
        "official" => official::servers,
        // It has advisories for no ecosystem, and is not among the endpoints that tests set.
        "osv" => |call: Call| (call.path == "ecosystems.txt").then(|| Response::ok("GIT\n")),
        _ => return None,
    };
    route(Call { world, origin, request, path })
}

fn window<T>(all: &[T], start: usize, size: usize) -> &[T] {
    &all[start.min(all.len())..(start + size).min(all.len())]
}
