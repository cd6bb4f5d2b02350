//! The files of a GitHub release, which is where a dataset is published.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value as Json;
use url::Url;

use crate::{Error, PackageId, Registries, Result, Source, text};

const MOST_PAGES: usize = 100;

/// It has no `Debug`, because it holds a credential.
pub struct Assets {
    /// By file name. Each gives its bytes to a request that accepts `application/octet-stream`.
    pub urls: BTreeMap<String, Url>,
    /// The header's value for those addresses, which are all below the `github` endpoint.
    pub authorization: Option<String>,
}

#[derive(Deserialize)]
struct Listed {
    tag_name: String,
    draft: bool,
    published_at: Json,
    assets: Vec<Asset>,
}

#[derive(Deserialize)]
struct Asset {
    id: u64,
    name: String,
}

impl Registries {
    /// The files of the last published release whose tag starts so. `None` only when the whole list
    /// was read, and holds no such release.
    pub async fn last_assets(&self, repository: &str, tag_prefix: &str) -> Result<Option<Assets>> {
        let id = PackageId::new(Source::Github, repository)
            .ok_or_else(|| Error::Settings("a repository is named as OWNER/NAME".to_owned()))?;
        let endpoint = self.settings().endpoint("github")?;
        let releases = format!("{}/repos/{}/releases", endpoint.base(), id.name);
        let Some(release) = self.last_release(&releases, tag_prefix).await? else {
            return Ok(None);
        };
        let address = |asset: Asset| {
            let url = Url::parse(&format!("{releases}/assets/{}", asset.id));
            Ok((asset.name, url.map_err(|error| Error::Settings(error.to_string()))?))
        };
        Ok(Some(Assets {
            urls: release.assets.into_iter().map(address).collect::<Result<_>>()?,
            authorization: endpoint.credential.as_ref().map(|credential| credential.header()),
        }))
    }

    /// Reads every page, since GitHub promises no order.
    async fn last_release(&self, releases: &str, tag_prefix: &str) -> Result<Option<Listed>> {
        let mut url = format!("{releases}?per_page=100");
        let mut last = None;
        for _ in 0..MOST_PAGES {
            let request = self.client.follow("github", &url).accept("application/vnd.github+json");
            let (page, next): (Vec<Listed>, _) = request
                .using_reserve()
                .read(|reply| Ok((reply.json()?, reply.next_link())))
                .await?;
            last = page
                .into_iter()
                .filter(|release| !release.draft && release.tag_name.starts_with(tag_prefix))
                .chain(last)
                .max_by_key(|release| text::seconds(&release.published_at));
            let Some(next) = next else { return Ok(last) };
            url = next;
        }
        Err(Error::Refused(format!("the repository has more than {MOST_PAGES} pages of releases")))
    }
}
