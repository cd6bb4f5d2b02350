//! An answer that was received whole, and the ways to read it.

use super::{Body, shown};
use crate::{Error, Result};
use mcp_passport_model::json::without_lone_surrogates;
use reqwest::header::HeaderMap;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;
use url::Url;

pub(crate) struct Reply {
    pub status: u16,
    pub url: Url,
    pub body: Body,
    pub(super) headers: HeaderMap,
    /// Only the closing of the connection marked its end.
    pub(super) may_be_cut_off: bool,
}

impl Reply {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn is_unchanged(&self) -> bool {
        self.status == 304
    }

    pub fn validator(&self) -> Option<String> {
        self.header("etag").map(str::to_owned)
    }

    pub fn text(&self) -> String {
        String::from_utf8_lossy(self.without_mark()).into_owned()
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T> {
        // A registry may cut a description in the middle of an emoji.
        serde_json::from_slice(self.without_mark())
            .or_else(|_| serde_json::from_str(&without_lone_surrogates(&self.text())))
            .map_err(|error| self.unreadable(&format!("{:?} error", error.classify())))
    }

    /// The reply as JSON, provided that `field` holds a list. Anything else is not an empty listing
    /// but no answer.
    pub fn listing(&self, field: &str) -> Result<Json> {
        let document: Json = self.json()?;
        let has_list = document.pointer(field).is_some_and(Json::is_array);
        if has_list { Ok(document) } else { Err(self.unreadable(&format!("no list at {field:?}"))) }
    }

    pub fn unreadable(&self, why: &str) -> Error {
        Error::Unavailable(format!("{} gave an unreadable reply ({why})", shown(&self.url)))
    }

    fn without_mark(&self) -> &[u8] {
        self.body.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&self.body)
    }

    /// A link in the reply as an absolute URL, without credentials.
    pub fn resolve(&self, link: &str) -> Option<String> {
        let mut url = self.url.join(link).ok()?;
        url.set_username("").and(url.set_password(None)).ok();
        url.set_fragment(None);
        Some(url.into())
    }

    /// The `rel="next"` target of the `Link` header.
    pub fn next_link(&self) -> Option<String> {
        let link = self.header("link")?.split('<').find(|link| link.contains("rel=\"next\""))?;
        self.resolve(link.split_once('>')?.0)
    }
}
