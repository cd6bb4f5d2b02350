use std::io::Write;

use mcp_passport_mock_registry::{Fault, Response, World};

use super::*;

const NAME: &str = "@acme/node-0-mcp";

async fn lookup(registries: &Registries) -> Result<Lookup> {
    registries.describe(&id(Source::Npm, NAME), None, &Hints::default()).await
}

fn always(mock: &Mock, response: Response) {
    mock.sabotage(move |_| Some(Fault::Answer(response.clone())));
}

#[tokio::test]
async fn each_kind_of_failure_is_retried() {
    let mock = Mock::start(World::with_every_source(1));
    let release =
        describe(&connect(&mock), &id(Source::Github, "acme/tree-0-mcp")).await.releases.remove(0);
    let mut faults = vec![
        Fault::Answer(Response::status(429).header("Retry-After", 0)),
        Fault::Answer(Response::status(403).header("Retry-After", 0)),
        Fault::Answer(Response::status(502)),
        Fault::Reset,
        Fault::Truncate,
        Fault::TruncateSilently,
        Fault::Stall,
    ];
    mock.sabotage(move |request| request.path.contains("codeload").then(|| faults.pop()).flatten());
    let mut settings = settings(mock.endpoints(), &[]);
    settings.http.stall_timeout = 0.3;
    settings.http.attempts = 12;
    let registries = Registries::new(settings, Queries::built_in());
    let download =
        registries.download(&id(Source::Github, "acme/tree-0-mcp"), &release).await.unwrap();
    assert_eq!(
        *download.archive.unwrap().body,
        mock.world().get("github", "acme/tree-0-mcp").unwrap().releases[0].archive
    );
    assert!(registries.traffic().retries() >= 7);
}

#[tokio::test]
async fn a_refusal_or_a_strange_page_is_never_read_as_gone() {
    let mock = Mock::start(World::with_every_source(1));
    let names = ["a", "a", "a", "a:b", "a", "a.test/a", "a/b", "a/b", "a/b"];
    for response in [401, 403, 429, 500]
        .map(Response::status)
        .into_iter()
        .chain([Response::ok("<html>Sign in</html>"), Response::ok("{}")])
    {
        always(&mock, response.clone());
        for (source, name) in Source::ALL.into_iter().zip(names) {
            let mut settings = settings(mock.endpoints(), &[]);
            settings.http.attempts = 1;
            let lookup = Registries::new(settings, Queries::built_in())
                .describe(&id(source, name), None, &Hints::default())
                .await;
            assert!(lookup.is_err(), "{source} on {response:?}: {lookup:?}");
        }
    }
}

#[tokio::test]
async fn a_long_pause_stops_all_requests_to_that_service_only() {
    let mock = Mock::start(World::with_every_source(1));
    let pause = Fault::Answer(Response::status(429).header("Retry-After", 1800));
    mock.sabotage(move |request| request.path.starts_with("/npm/").then(|| pause.clone()));
    let registries = connect(&mock);
    for _ in 0..3 {
        assert!(
            matches!(lookup(&registries).await, Err(Error::HostDown(why)) if why.contains("1800 s"))
        );
    }
    assert_eq!(mock.take_log().len(), 1);
    assert_eq!(describe(&registries, &id(Source::Pypi, "snake-0-mcp")).await.releases.len(), 1);
}

#[tokio::test]
async fn a_token_stays_with_its_own_origin() {
    let mock = Mock::start(World::with_every_source(1));
    let files = Mock::start(World::with_every_source(1));
    let elsewhere = files.url();
    mock.sabotage(move |request| {
        Some(Fault::Answer(Response::redirect(&format!(
            "{elsewhere}{}?signature=canary",
            request.path
        ))))
    });
    let endpoints = vec![format!("npm={}/npm", mock.url()), format!("pypi={}/pypi", files.url())];
    let registries = Registries::new(
        settings(endpoints, &[("MCP_PASSPORT_TOKEN_NPM", "canary")]),
        Queries::built_in(),
    );
    assert!(matches!(lookup(&registries).await, Ok(Lookup::Found(_))));
    let first = mock.take_log().remove(0);
    let second = files.take_log().remove(0);
    assert_eq!(
        (first.header("authorization"), second.header("authorization")),
        ("Bearer canary", "")
    );
    assert!(first.header("user-agent").starts_with("mcp-passport/"));

    always(&files, Response::status(500));
    assert!(!lookup(&registries).await.unwrap_err().to_string().contains("canary"));
}

#[tokio::test]
async fn metadata_cannot_lead_to_a_file_or_another_private_origin() {
    let mock = Mock::start(World::default());
    let other = Mock::start(World::default());
    let port = other.url().rsplit(':').next().unwrap().to_owned();
    let mut settings = settings(vec![format!("npm={}/npm", mock.url())], &[]);
    settings.only_endpoints = false;
    let registries = Registries::new(settings, Queries::built_in());
    always(&mock, Response::redirect(&other.url()));
    let file = format!("file://{}/Cargo.toml", env!("CARGO_MANIFEST_DIR"));
    for url in [
        file,
        other.url(),
        format!("http://localhost:{port}"),
        format!("http://2130706433:{port}"),
        mock.url(),
    ] {
        let outcome = registries
            .download(
                &id(Source::Npm, NAME),
                &Release { url: Some(url.clone()), ..Release::default() },
            )
            .await;
        assert!(matches!(outcome, Err(Error::Forbidden(_))), "{url}: {outcome:?}");
    }
    assert!(other.take_log().is_empty());
}

#[tokio::test]
async fn gzip_is_undone_for_documents_but_not_for_archives() {
    let mock = Mock::start(World::with_every_source(1));
    let release = describe(&connect(&mock), &id(Source::Npm, NAME)).await.releases.remove(0);
    let archive = mock.world().get("npm", NAME).unwrap().releases[0].archive.clone();
    always(&mock, Response::ok(archive).header("Content-Encoding", "gzip"));
    assert!(connect(&mock).download(&id(Source::Npm, NAME), &release).await.is_ok());

    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(br#"{"name": "a", "versions": {"1.0.0": {}}}"#).unwrap();
    always(&mock, Response::ok(packed.finish().unwrap()).header("Content-Encoding", "gzip"));
    assert_eq!(describe(&connect(&mock), &id(Source::Npm, NAME)).await.releases.len(), 1);
}

#[tokio::test]
async fn an_archive_past_the_limit_is_refused() {
    let mock = Mock::start(World::default());
    always(&mock, Response::ok(vec![0; (1 << 20) + 1]));
    let mut settings = settings(mock.endpoints(), &[]);
    settings.http.archive_limit_mib = 1;
    let release = Release { url: Some(mock.url()), ..Release::default() };
    let outcome = Registries::new(settings, Queries::built_in())
        .download(&id(Source::Npm, NAME), &release)
        .await;
    assert!(matches!(outcome, Err(Error::Refused(why)) if why.contains("larger than 1 MiB")));
}
