use mcp_passport_mock_registry::World;
use serde_json::json;

use super::*;

type Naming = fn(usize) -> String;

/// Packages that can be listed, with nothing in their archives.
fn crowd(source: &str, count: usize, name: Naming) -> Mock {
    let mut world = World::default();
    for index in 0..count {
        let release =
            mcp_passport_mock_registry::Release { serial: index as u64, ..Default::default() };
        world.change(source, &name(index)).releases.push(release);
    }
    Mock::start(world)
}

async fn search(mock: &Mock, source: Source) -> Page {
    read_all(&connect(mock), source, &Listing::Search("mcp".into()), Json::Null).await
}

#[tokio::test]
async fn github_search_is_sliced_past_its_cap_and_then_asks_only_for_pushes() {
    let mock = crowd("github", 2300, |index| format!("acme/mcp-{index}"));
    let page = search(&mock, Source::Github).await;
    assert_eq!((names(&page).len(), &page.cut_short), (2300, &None));

    mock.world().change("github", "acme/mcp-7");
    let next =
        read_all(&connect(&mock), Source::Github, &Listing::Search("mcp".into()), page.cursor)
            .await;
    assert!(
        names(&next).contains("acme/mcp-7") && next.candidates.len() <= 2,
        "{:?}",
        names(&next)
    );
}

#[tokio::test]
async fn a_search_that_hits_its_cap_says_so() {
    let cases: [(_, _, _, Naming); 3] = [
        (Source::Npm, 5100, 5000, |index| format!("mcp-{index}")),
        (Source::Nuget, 4100, 4000, |index| format!("Mcp.{index}")),
        (Source::Docker, 1100, 1000, |index| format!("acme/mcp-{index}")),
    ];
    for (source, count, cap, name) in cases {
        let page = search(&crowd(source.name(), count, name), source).await;
        assert_eq!(names(&page).len(), cap, "{source}");
        assert!(page.cut_short.unwrap().contains(&cap.to_string()));
    }
}

#[tokio::test]
async fn signing_in_to_docker_hub_lifts_its_cap() {
    let mock = crowd("docker", 1100, |index| format!("acme/mcp-{index}"));
    let settings = settings(mock.endpoints(), &[("MCP_PASSPORT_TOKEN_DOCKER_HUB", "me:secret")]);
    let registries = Registries::new(settings, Queries::built_in());
    let page =
        read_all(&registries, Source::Docker, &Listing::Search("mcp".into()), Json::Null).await;
    assert_eq!((names(&page).len(), &page.cut_short), (1100, &None));
}

#[tokio::test]
async fn cargo_lists_dependents_and_searches_past_a_thousand() {
    let mock = crowd("cargo", 1050, |index| format!("mcp-{index}"));
    assert_eq!(names(&search(&mock, Source::Cargo).await).len(), 1050);
    let dependents =
        read_all(&connect(&mock), Source::Cargo, &Listing::Dependents("rmcp".into()), Json::Null)
            .await;
    assert!(names(&dependents).len() == 1050 && !names(&dependents).contains("rmcp"));
}

#[tokio::test]
async fn maven_search_is_paged_in_either_dialect() {
    for counts_pages in [false, true] {
        let mock = crowd("maven", 450, |index| format!("test.acme:mcp-{index}"));
        mock.world().maven_counts_pages = counts_pages;
        let page = search(&mock, Source::Maven).await;
        assert_eq!((names(&page).len(), &page.cut_short), (450, &None));
    }
}

#[tokio::test]
async fn a_feed_reports_what_changed_since_its_cursor() {
    for (source, old, new, version) in [
        (Source::Npm, "old-mcp", "new-mcp", "1.0.0"),
        (Source::Pypi, "old-mcp", "new-mcp", "1.0.0"),
        (Source::Go, "a.test/old-mcp", "a.test/new-mcp", "v1.0.0"),
        (Source::Nuget, "old.mcp", "new.mcp", "1.0.0"),
    ] {
        let mock = Mock::start(World::with_every_source(3));
        mock.world().publish(source.name(), old, version, "");
        let first = read_all(&connect(&mock), source, &Listing::Changes, Json::Null).await;
        let idle = read_all(&connect(&mock), source, &Listing::Changes, first.cursor).await;
        // NuGet's registrations lag behind its catalog, whose last hour is therefore read again.
        assert_eq!(names(&idle).contains(old), source == Source::Nuget, "{source}");
        assert!(idle.covers_changes && (source == Source::Nuget || idle.candidates.is_empty()));

        mock.world().publish(source.name(), new, version, "");
        let next = read_all(&connect(&mock), source, &Listing::Changes, idle.cursor).await;
        assert!(
            source == Source::Nuget || names(&next).iter().all(|name| [old, new].contains(name)),
            "{source}: {:?}",
            names(&next)
        );
        assert!(
            next.candidates.iter().any(|candidate| candidate.id.name == new && candidate.changed),
            "{source}"
        );
    }
}

#[tokio::test]
async fn a_rebuilt_npm_feed_does_not_claim_to_cover_the_gap() {
    let mock = Mock::start(World::with_every_source(1));
    let page =
        read_all(&connect(&mock), Source::Npm, &Listing::Changes, json!({"seq": 9000})).await;
    assert!(!page.covers_changes && page.cursor["seq"].as_u64().unwrap() < 9000);
}

#[tokio::test]
async fn depending_on_an_sdk_makes_a_candidate() {
    for (source, is_plain) in
        [(Source::Npm, false), (Source::Nuget, false), (Source::Pypi, false), (Source::Pypi, true)]
    {
        let mock = Mock::start(World::default());
        mock.world().pypi_is_plain = is_plain;
        mock.world().publish(source.name(), "weather", "1.0.0", "");
        mock.world().publish(source.name(), "left-pad", "1.0.0", "").uses_sdk = false;
        let registries = connect(&mock);
        assert!(registries.screen(&id(source, "weather")).await.unwrap().is_some(), "{source}");
        assert_eq!(registries.screen(&id(source, "left-pad")).await, Ok(None), "{source}");
        if source != Source::Nuget {
            let backlog = read_all(&registries, source, &Listing::Backlog, Json::Null).await;
            assert_eq!(names(&backlog), ["left-pad", "weather"].into());
        }
    }
}

#[tokio::test]
async fn a_go_importer_leads_to_its_module() {
    let mock = Mock::start(World::default());
    mock.world().publish("go", "a.test/Acme/weather", "v0.0.0-20250101000000-abcdefabcdef", "");
    let registries = connect(&mock);
    let page =
        read_all(&registries, Source::Go, &registries.listings(Source::Go)[0], Json::Null).await;
    assert_eq!(
        registries.screen(&page.candidates[0].id).await,
        Ok(Some(id(Source::Go, "a.test/Acme/weather")))
    );
}

#[tokio::test]
async fn the_official_registry_is_paged_and_then_read_by_time() {
    let mock = Mock::start(World::with_every_source(0));
    let server = |index: usize| {
        let package = json!({"registryType": "oci", "identifier": format!("docker.io/acme/image-{index}:1.0.0")});
        json!({"name": format!("test.acme/s{index}"), "version": "1.0.0", "packages": [package]})
    };
    (0..230).for_each(|index| mock.world().register(server(index), "active"));
    let page = read_all(&connect(&mock), Source::Official, &Listing::Changes, Json::Null).await;
    assert!(page.entries.len() == 230 && names(&page).contains("acme/image-229"));

    mock.world().register(server(5), "deleted");
    let next = read_all(&connect(&mock), Source::Official, &Listing::Changes, page.cursor).await;
    assert!(next.entries.len() <= 2 && !names(&next).contains("acme/image-5"));
    assert!(
        next.entries.iter().any(|entry| entry.name == "test.acme/s5" && entry.status == "deleted")
    );
}
