//! What a registry says of where a release came from. All of it is the publisher's or the
//! registry's claim.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What the registry's attestation says of a build. Its signature is not checked.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    /// The predicate type, or the name of the trusted publisher.
    pub kind: String,
    pub repository: Option<String>,
    pub commit: Option<String>,
    pub workflow: Option<String>,
}

/// Where a release says that its source is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Code {
    pub repository: String,
    pub commit: Option<String>,
    pub folder: Option<String>,
    /// `manifest`, `label`, `catalog` or `catalog-dockerfile`.
    pub stated_by: String,
}

impl Code {
    /// The catalog names only a Dockerfile, whose folder may or may not be the server's.
    pub const BY_DOCKERFILE: &str = "catalog-dockerfile";
}

/// A hosted server's address. It may hold variables in braces.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Remote {
    pub transport: String,
    pub url: String,
}

/// What an image's config says about running it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Image {
    pub entrypoint: Vec<String>,
    pub command: Vec<String>,
    /// Names only: images are often built with a secret left in a value.
    pub environment: Vec<String>,
    pub labels: BTreeMap<String, String>,
}
