//! Signing in to image registries and to Docker Hub's own API.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::http::{Reply, Request};
use crate::settings::Credential;
use crate::text::{encode, string};
use crate::{Error, Registries, Result, Source};

const TOKENS_KEPT: usize = 256;
/// Hub's access tokens last ten minutes.
const HUB_TOKEN_LIFE: Duration = Duration::from_secs(480);

#[derive(Default)]
struct Cache {
    /// By repository address.
    tokens: Mutex<HashMap<String, Credential>>,
    hub_token: tokio::sync::Mutex<Option<(Instant, Credential)>>,
}

pub(super) struct Repository<'a> {
    registries: &'a Registries,
    service: String,
    address: String,
}

impl<'a> Repository<'a> {
    pub fn new(registries: &'a Registries, name: &str) -> Result<Self> {
        let settings = registries.settings();
        let is_host =
            |(first, _): &(&str, &str)| first.contains(['.', ':']) || *first == "localhost";
        let (service, base, path) = match name.split_once('/').filter(is_host) {
            None => ("docker".to_owned(), settings.endpoint("docker")?.base().to_owned(), name),
            Some((host, path)) => {
                let is_main = |main: &std::sync::Arc<crate::Endpoint>| main.url.authority() == host;
                let own = settings.qualified(&format!("docker:{host}"));
                match own.or_else(|| settings.endpoint("docker").ok().filter(is_main)) {
                    Some(endpoint) => (endpoint.name.clone(), endpoint.base().to_owned(), path),
                    None => (format!("docker:{host}"), format!("https://{host}"), path),
                }
            }
        };
        Ok(Self {
            registries,
            service,
            address: format!("{}/v2/{path}", base.trim_end_matches("/v2")),
        })
    }

    pub fn is_on_hub(&self) -> bool {
        self.service == "docker" && self.registries.settings().endpoint("docker-hub").is_ok()
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.address)
    }

    pub fn request(&self, url: &str) -> Request<'a> {
        self.registries.client.follow(&self.service, url)
    }

    /// Sends a request, getting a token first if the registry challenges it.
    pub async fn read<T>(
        &self,
        request: Request<'a>,
        read: impl Fn(Reply) -> Result<T>,
    ) -> Result<T> {
        // A paging link may lead to another host, which gets no token.
        if !request.has_origin_of(&self.address) {
            return request.read(read).await;
        }
        let tokens = || {
            self.registries.cache::<Cache>(Source::Docker).tokens.lock().expect("no holder panics")
        };
        let token = tokens().get(&self.address).cloned();
        let answer_or_challenge = |reply: Reply| match reply.status {
            401 => Ok(Err(reply.header("www-authenticate").unwrap_or("").to_owned())),
            _ => read(reply).map(Ok),
        };
        let challenge = match request
            .clone()
            .authorize(token)
            .taking_challenge()
            .read(answer_or_challenge)
            .await?
        {
            Ok(answer) => return Ok(answer),
            Err(challenge) => challenge,
        };
        let token = self.token(&challenge).await?;
        {
            let mut tokens = tokens();
            if tokens.len() >= TOKENS_KEPT {
                tokens.clear();
            }
            tokens.insert(self.address.clone(), token.clone());
        }
        request.authorize(Some(token)).read(read).await
    }

    async fn token(&self, challenge: &str) -> Result<Credential> {
        let parameter =
            |name: &str| challenge.split_once(&format!("{name}=\""))?.1.split('"').next();
        let is_bearer =
            challenge.get(..6).is_some_and(|scheme| scheme.eq_ignore_ascii_case("bearer"));
        let refused = || Error::Rejected { url: self.address.clone(), status: 401 };
        let realm = parameter("realm").filter(|_| is_bearer).ok_or_else(refused)?;
        let query = ["service", "scope"]
            .map(|name| parameter(name).map(|value| format!("{name}={}", encode(value))));
        let separator = if realm.contains('?') { '&' } else { '?' };
        let url = format!(
            "{realm}{separator}{}",
            query.into_iter().flatten().collect::<Vec<_>>().join("&")
        );

        // The registry chooses the realm, so only the main one may send us to the token service
        // with its credential.
        let at_token_service = self.registries.client.follow("docker-auth", &url);
        let token_service = self.registries.settings().endpoint("docker-auth");
        let is_ours = self.service == "docker"
            && token_service.is_ok_and(|auth| at_token_service.has_origin_of(auth.base()));
        let request = if is_ours { at_token_service } else { self.request(&url) };
        let reply = crate::error::optional(request.json().await)?.ok_or_else(refused)?;
        string(&reply["token"])
            .or_else(|| string(&reply["access_token"]))
            .map(Credential::Bearer)
            .ok_or_else(refused)
    }
}

/// A request to Docker Hub's API, signed in if it has a user name and secret.
pub(super) async fn hub<'a>(registries: &'a Registries, url: &str) -> Result<Request<'a>> {
    let endpoint = registries.settings().endpoint("docker-hub")?;
    let request = registries.client.follow("docker-hub", url);
    let Some(Credential::Basic { user, password }) = &endpoint.credential else {
        return Ok(request);
    };
    if !request.has_origin_of(endpoint.base()) {
        return Ok(request);
    }
    let mut token = registries.cache::<Cache>(Source::Docker).hub_token.lock().await;
    if token.as_ref().is_none_or(|(since, _)| since.elapsed() > HUB_TOKEN_LIFE) {
        let sign_in = registries.client.get("docker-hub", "/v2/auth/token")?;
        let reply = sign_in.post(&json!({"identifier": user, "secret": password})).json().await;
        let reply = reply.map_err(crate::sources::service_error)?;
        *token =
            string(&reply["access_token"]).map(|token| (Instant::now(), Credential::Bearer(token)));
    }
    Ok(request.authorize(token.clone().map(|(_, token)| token)))
}
