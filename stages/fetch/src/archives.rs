//! Turns a registry's answer into the packages that it holds, under the registry's names for them.

use std::io::Cursor;

use mcp_passport_model::{Purl, Status};
use mcp_passport_registries::{Archive, Code, Download, Error, PackageId, Release, Source};
use mcp_passport_unpack::{self as unpack, Options, Problem, Stopped, Unpacked};

/// One package of a download.
pub struct Member {
    /// Its name in the dataset. The manifest's name is only a claim, so `unpacked` keeps that for
    /// the analyzer alone.
    pub name: String,
    pub unpacked: Unpacked,
    /// It is there for its siblings to import, and is not a candidate itself.
    pub is_helper: bool,
}

impl Member {
    fn without_source(name: &str, status: Status, reason: impl Into<String>) -> Self {
        let unpacked = Unpacked {
            problem: Some(Problem { status, reason: reason.into() }),
            ..Unpacked::default()
        };
        Self { name: name.to_owned(), unpacked, is_helper: false }
    }
}

/// The record of a release that lists nothing to download.
pub fn without_archive(name: &str, release: &Release) -> Option<Member> {
    let (status, reason) = match (&release.url, release.remotes.is_empty()) {
        (Some(_), _) => return None,
        (None, false) => (Status::RemoteOnly, "it is hosted, and publishes no package"),
        (None, true) => (Status::Unavailable, "the registry has no archive of it"),
    };
    Some(Member::without_source(name, status, reason))
}

/// The record of a download that ended in a definite answer. `None` for "unknown, try again".
pub fn failure(name: &str, error: &Error) -> Option<Member> {
    let status = match error {
        Error::Missing(_) => {
            return Some(Member::without_source(
                name,
                Status::Unavailable,
                "the registry lists it, but has no archive of it",
            ));
        }
        Error::Forbidden(_) => {
            return Some(Member::without_source(
                name,
                Status::Refused,
                "its archive is at a private or local address",
            ));
        }
        Error::Refused(_) | Error::DigestMismatch { .. } => Status::Refused,
        _ => return None,
    };
    // A mirror's address is no part of the dataset.
    let text = error.to_string();
    let reason = text
        .split_once(' ')
        .filter(|(url, _)| url.contains("://"))
        .map(|(_, why)| format!("its archive {why}"));
    let mut member = Member::without_source(name, status, reason.unwrap_or(text));
    if let Error::DigestMismatch { stated, .. } = error {
        member.unpacked.release.registry_digests = vec![stated.clone()];
    }
    Some(member)
}

/// The packages of a download. The first has the name that was listed.
pub fn members(
    id: &PackageId,
    name: &str,
    release: &Release,
    download: Download,
    options: Options,
) -> Result<Vec<Member>, Stopped> {
    let Download { archive, reason, digests, published, provenance, code, image } = download;
    let folder = code.as_ref().and_then(|code| code.folder.as_deref()).unwrap_or("");
    let is_guess = code.as_ref().is_some_and(|code| code.stated_by == Code::BY_DOCKERFILE);
    let file = release.file.clone().or(archive.as_ref().map(|archive| archive.file_name.clone()));
    let mut members = match archive {
        None => vec![Member::without_source(name, Status::BinaryOnly, reason.unwrap_or_default())],
        Some(archive) if archive.is_tree => {
            let tree = unpack::repository(
                name.rsplit('/').next().unwrap_or(name),
                Cursor::new(&*archive.body),
                options,
            )?;
            if image.is_some() {
                of_image(name, tree, folder, is_guess)
            } else {
                of_repository(name, tree)
            }
        }
        Some(archive) => {
            vec![of_package(
                Purl::new(id.source.ecosystem(), name).at(&release.version),
                &archive,
                options,
            )?]
        }
    };
    for Member { unpacked: Unpacked { package, release, .. }, .. } in &mut members {
        release.registry_digests = digests.clone();
        release.provenance = provenance.clone();
        release.source_code = code.clone();
        release.image = image.clone();
        release.release_date = published.clone();
        release.artifact_file = Some(file.clone().unwrap_or("manifest".into()));
        let repository = code.as_ref().map(|code| code.repository.clone());
        package.repository_url = repository.or(package.repository_url.take());
        match id.source {
            Source::Docker => {
                (release.artifact_kind, release.artifact_digest) =
                    (Some("image".into()), digests.first().cloned())
            }
            Source::Github => package.repository_url = Some(format!("https://github.com/{name}")),
            _ => {}
        }
    }
    Ok(members)
}

fn of_package(purl: Purl, archive: &Archive, options: Options) -> Result<Member, Stopped> {
    let source = Cursor::new(&*archive.body);
    let extra = &archive.extra_files;
    let unpacked = unpack::release(
        &purl,
        &archive.file_name,
        source,
        archive.root.as_deref(),
        extra,
        options,
    )?;
    Ok(Member { name: purl.name, unpacked, is_helper: false })
}

fn mentions_mcp(package: &Unpacked) -> bool {
    let has = |text: &[u8], word: &[u8]| {
        text.windows(word.len()).any(|window| window.eq_ignore_ascii_case(word))
    };
    let sources =
        package.files.iter().filter(|(path, _)| unpack::local::language_of(path).is_some());
    let mut texts = package
        .release
        .dependencies
        .keys()
        .map(String::as_bytes)
        .chain(sources.map(|(_, text)| &**text));
    package.problem.is_some()
        || texts.any(|text| has(text, b"mcp") || has(text, b"modelcontextprotocol"))
}

/// Names each package after its folder. Where a folder has several, the likeliest server gets the
/// plain name.
fn by_folder(name: &str, tree: Vec<Unpacked>) -> Vec<Member> {
    let mut members: Vec<_> = tree
        .into_iter()
        .map(|unpacked| Member {
            name: String::new(),
            is_helper: !mentions_mcp(&unpacked),
            unpacked,
        })
        .collect();
    members.sort_by_cached_key(|Member { unpacked, is_helper, .. }| {
        (unpacked.folder.clone(), *is_helper, unpacked.ecosystem == "generic")
    });
    let mut names = std::collections::HashSet::new();
    for member in &mut members {
        let plain =
            format!("{name}/{}", member.unpacked.folder).trim_end_matches('/').to_lowercase();
        let mut qualified = std::iter::successors(Some(plain), |taken| {
            Some(format!("{taken}/+{}", member.unpacked.ecosystem))
        });
        member.name = qualified.find(|name| names.insert(name.clone())).unwrap_or_default();
    }
    members
}

fn of_repository(name: &str, tree: Vec<Unpacked>) -> Vec<Member> {
    let mut members = by_folder(name, tree);
    match members.first_mut().filter(|first| first.name == name) {
        Some(root) => root.is_helper = false,
        None => members.insert(
            0,
            Member::without_source(name, Status::NotAServer, "its packages are in subfolders"),
        ),
    }

    members
}

/// An image is one server. If its source holds several and nothing says which, no guess is made.
fn of_image(name: &str, tree: Vec<Unpacked>, folder: &str, is_guess: bool) -> Vec<Member> {
    let folder = folder.trim_start_matches("./").trim_matches(['/', '.']);
    let mut members = by_folder(&format!("{name}/+source"), tree);
    let is_in = |member: &Member, folder: &str| {
        folder.is_empty()
            || format!("{}/", member.unpacked.folder).starts_with(&format!("{folder}/"))
    };
    let has_server = members.iter().any(|member| !member.is_helper && is_in(member, folder));
    let folder = if is_guess && !has_server { "" } else { folder };
    let servers: Vec<_> = (0..members.len())
        .filter(|&index| !members[index].is_helper && is_in(&members[index], folder))
        .collect();
    let named = servers
        .iter()
        .find(|&&index| !folder.is_empty() && members[index].unpacked.folder == folder);
    let Some(&chosen) = named.or(servers.first().filter(|_| servers.len() == 1)) else {
        let reason = format!(
            "the source that the image names holds {} packages that may be its server",
            servers.len()
        );
        return vec![Member::without_source(name, Status::BinaryOnly, reason)];
    };
    members.swap(0, chosen);
    members[0].name = name.to_owned();
    members[1..].iter_mut().for_each(|member| member.is_helper = true);
    members
}
