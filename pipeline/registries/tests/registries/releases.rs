use mcp_passport_mock_registry::World;

use super::*;

const PACKAGES: [(Source, &str); 7] = [
    (Source::Npm, "@acme/node-1-mcp"),
    (Source::Pypi, "snake-1-mcp"),
    (Source::Cargo, "crab-1-mcp"),
    (Source::Maven, "test.acme:bean-1-mcp"),
    (Source::Nuget, "Acme.Sharp1.Mcp"),
    (Source::Go, "acme.test/Gopher/mcp-1"),
    (Source::Github, "acme/tree-1-mcp"),
];

#[tokio::test]
async fn every_source_gives_dated_and_verified_archives() {
    let mock = Mock::start(World::with_every_source(2));
    let registries = connect(&mock);
    for (source, name) in PACKAGES {
        let package = describe(&registries, &id(source, name)).await;
        assert_eq!((package.name.as_str(), package.releases.len()), (name, 2));
        let release = &package.releases[1];
        let expected = mock.world().get(source.name(), name).unwrap().releases[1].clone();
        let download = registries.download(&id(source, name), release).await.unwrap();
        assert_eq!(
            (&release.version, &*download.archive.unwrap().body),
            (&expected.version, &expected.archive[..])
        );
        assert!(
            release.published.clone().or(download.published).unwrap().starts_with("2025-01-0"),
            "{source}"
        );
        assert!(!download.digests.is_empty(), "{source}");
        assert_eq!(
            registries.stated_digests(&id(source, name), release).await.unwrap(),
            download.digests
        );
        if let Some(validator) = &package.validator {
            assert_eq!(
                registries.describe(&id(source, name), Some(validator), &Hints::default()).await,
                Ok(Lookup::Unchanged)
            );
        }
    }
}

#[tokio::test]
async fn other_bytes_than_the_stated_ones_are_refused() {
    let mock = Mock::start(World::with_every_source(2));
    let registries = connect(&mock);
    for (source, name) in PACKAGES {
        {
            let mut world = mock.world();
            let releases = &mut world.change(source.name(), name).releases;
            releases[1].substitute = Some(releases[0].archive.clone());
        }
        let package = describe(&registries, &id(source, name)).await;
        let outcome = registries.download(&id(source, name), &package.releases[1]).await;
        assert!(matches!(outcome, Err(Error::DigestMismatch { .. })), "{source}: {outcome:?}");
    }
}

#[tokio::test]
async fn withdrawals_keep_their_kind_and_reason() {
    let kinds =
        [(0, "deprecated"), (1, "yanked"), (2, "yanked"), (4, "unlisted"), (5, "retracted")];
    for is_plain in [false, true] {
        let mock = Mock::start(World::with_every_source(2));
        mock.world().pypi_is_plain = is_plain;
        for ((source, name), kind) in kinds.map(|(index, kind)| (PACKAGES[index], kind)) {
            mock.world().change(source.name(), name).releases[0].yanked = Some("broken".into());
            let releases = describe(&connect(&mock), &id(source, name)).await.releases;
            let reason = (source != Source::Nuget).then_some("broken");
            assert_eq!(
                (&releases[0].withdrawal, &releases[1].withdrawal),
                (&Some(Withdrawal::new(kind, reason)), &None)
            );
        }
    }
}

#[tokio::test]
async fn provenance_is_kept_where_offered() {
    let mock = Mock::start(World::with_every_source(2));
    let registries = connect(&mock);
    for (source, name) in &PACKAGES[..3] {
        mock.world().change(source.name(), name).repository = Some("acme/code".into());
        mock.world().change(source.name(), name).releases[0].is_attested = true;
        let release = describe(&registries, &id(*source, name)).await.releases.remove(0);
        let provenance = registries
            .download(&id(*source, name), &release)
            .await
            .unwrap()
            .provenance
            .or(release.provenance);
        assert_eq!(
            provenance.unwrap().repository.as_deref(),
            Some("https://github.com/acme/code"),
            "{source}"
        );
    }
}

#[tokio::test]
async fn long_histories_are_read_across_pages() {
    let mock = Mock::start(World::default());
    for patch in 0..130 {
        mock.world().publish_files("nuget", "long", &format!("1.0.{patch}"), &[]);
        mock.world().publish_files("github", "acme/long", &format!("v1.0.{patch}"), &[]);
        mock.world().publish_image("acme/long", &format!("1.0.{patch}"), "acme/long");
    }
    for id in [
        id(Source::Nuget, "long"),
        id(Source::Github, "acme/long"),
        id(Source::Docker, "acme/long"),
    ] {
        assert_eq!(describe(&connect(&mock), &id).await.releases.len(), 130, "{id}");
    }
}

#[tokio::test]
async fn an_unpublished_package_is_gone() {
    let mock = Mock::start(World::with_every_source(2));
    for (source, name) in PACKAGES {
        mock.world().change(source.name(), name).releases.clear();
        let lookup = connect(&mock).describe(&id(source, name), None, &Hints::default()).await;
        assert!(matches!(lookup, Ok(Lookup::Gone(_))), "{source}: {lookup:?}");
    }
}

#[tokio::test]
async fn an_image_leads_to_its_code_without_a_layer() {
    let mock = Mock::start(World::with_every_source(1));
    let without_hub = mock
        .endpoints()
        .into_iter()
        .filter(|endpoint| !endpoint.starts_with("docker-hub"))
        .collect();
    for endpoints in [mock.endpoints(), without_hub] {
        let registries = Registries::new(settings(endpoints, &[]), Queries::built_in());
        let image = id(Source::Docker, "acme/image-0-mcp");
        let package = describe(&registries, &image).await;
        assert_eq!((package.releases.len(), package.tags["latest"].as_str()), (1, "1.0.0"));
        let download = registries.download(&image, &package.releases[0]).await.unwrap();
        assert_eq!(
            *download.archive.unwrap().body,
            mock.world().get("github", "acme/tree-0-mcp").unwrap().releases[0].archive
        );
        let image = download.image.unwrap();
        assert_eq!(
            (image.entrypoint.join(" "), image.environment.join(" ")),
            ("node index.js".into(), "PATH API_KEY".into())
        );
        let blobs: Vec<_> = mock
            .take_log()
            .into_iter()
            .filter(|request| request.path.contains("/blobs/"))
            .collect();
        assert!(blobs.len() == 1 && blobs[0].status == 200, "only the config is read: {blobs:?}");
    }
}

#[tokio::test]
async fn the_catalog_names_the_code_of_an_image_without_labels() {
    let mock = Mock::start(World::with_every_source(1));
    let commit = mock.world().get("github", "acme/tree-0-mcp").unwrap().releases[0].commit.clone();
    let entry = format!(
        "image: mcp/bare\nsource:\n  project: https://github.com/acme/tree-0-mcp\n  commit: \
         {commit}\n"
    );
    mock.world().publish_files(
        "github",
        "docker/mcp-registry",
        "main",
        &[("servers/bare/server.yaml".into(), entry)],
    );
    mock.world().publish_image("mcp/bare", "0.9.0", "");
    mock.world().publish_image("mcp/bare", "1.0.0", "").repository = None;

    let registries = connect(&mock);
    let page =
        read_all(&registries, Source::Docker, &registries.listings(Source::Docker)[0], Json::Null)
            .await;
    let Candidate { id, hints, .. } = &page.candidates[0];
    let Ok(Lookup::Found(package)) = registries.describe(id, None, hints).await else {
        panic!("{id} is listed")
    };
    let older = registries.download(id, &package.releases[0]).await;
    let newest = registries.download(id, &package.releases[1]).await;
    assert!(newest.unwrap().archive.is_some());
    assert!(
        older.unwrap().reason.unwrap().contains("names no commit"),
        "the catalog's commit is not the older image's"
    );
}

#[tokio::test]
async fn a_nuget_pointer_is_followed_to_the_portable_package() {
    let mock = Mock::start(World::default());
    let settings = r#"<DotNetCliTool><RuntimeIdentifierPackages>
        <RuntimeIdentifierPackage RuntimeIdentifier="win-x64" Id="Tool.win-x64" />
        <RuntimeIdentifierPackage RuntimeIdentifier="any" Id="Tool.any" />
    </RuntimeIdentifierPackages></DotNetCliTool>"#;
    mock.world().publish_files(
        "nuget",
        "Tool",
        "1.0.0",
        &[("tools/any/any/DotnetToolSettings.xml".into(), settings.into())],
    );
    let portable =
        mock.world().publish("nuget", "Tool.any", "1.0.0", "").releases[0].archive.clone();
    let registries = connect(&mock);
    let tool = id(Source::Nuget, "Tool");
    let download =
        registries.download(&tool, &describe(&registries, &tool).await.releases[0]).await.unwrap();
    assert_eq!(*download.archive.unwrap().body, portable);
}
