//! A package with several servers. The release is its main one, and holds the others.

use serde::ser::Error;
use serde::{Serialize, Serializer};

use crate::{Json, Release, ReleaseInfo};

/// The path of the gap that an entry point leaves which was not tried.
const OTHER_SERVERS: &str = "/otherServers";

impl Release {
    /// The main server, then the others.
    pub fn servers(&self) -> impl Iterator<Item = &Release> {
        std::iter::once(self).chain(&self.other_servers)
    }

    /// What tells a server from the others of its package: its command, or else its file.
    pub fn server_label(&self) -> &str {
        let launch = self.server.launch.as_ref();
        launch.map_or("", |launch| launch.command.as_deref().unwrap_or(&launch.file))
    }

    /// Whether every entry point was tried.
    pub fn knows_other_servers(&self) -> bool {
        self.knows(OTHER_SERVERS)
    }

    /// One of its servers as a release of its own, by its command or its file.
    pub fn with_server(&self, label: &str) -> Option<Release> {
        let is_named = |server: &&Release| {
            server.server_label() == label
                || server.server.launch.as_ref().is_some_and(|launch| launch.file == label)
        };
        let server = self.servers().find(is_named)?.clone();
        Some(Release { version: self.version.clone(), info: self.info.clone(), ..server })
    }
}

/// Leaves out what belongs to the release as a whole.
pub(crate) fn serialize<S: Serializer>(servers: &[Release], out: S) -> Result<S::Ok, S::Error> {
    let of_release = serde_json::to_value(ReleaseInfo::default()).map_err(S::Error::custom)?;
    let mut records = serde_json::to_value(servers).map_err(S::Error::custom)?;
    for record in records.as_array_mut().into_iter().flatten().filter_map(Json::as_object_mut) {
        record.retain(|key, _| key != "version" && of_release.get(key).is_none());
    }
    records.serialize(out)
}
