//! The rules. They ask whether a record is sound, not whether a server is well made:
//! a real server may list a tool twice, or with a schema that the protocol forbids, and the dataset
//! says so.

use std::collections::{BTreeSet, HashMap};

use mcp_passport_model::{Gap, Json, Purl, Release, Status, ToolRef, contract, hash};
use mcp_passport_store::checkpoint::Checkpoint;
use mcp_passport_store::work::{CheckedRelease, Contract, ContractVerdict, Definition};
use mcp_passport_store::{JsonText, ShortDigest, Timestamp, table};

const MAX_NAME_BYTES: usize = 512;

type Checked = Result<(), String>;

fn require(condition: bool, otherwise: &str) -> Checked {
    if condition { Ok(()) } else { Err(otherwise.to_owned()) }
}

pub fn definition(row: &Definition) -> Checked {
    let tool: Json =
        row.definition.parse().map_err(|error| format!("the definition is not JSON: {error}"))?;
    require(
        hash::sha256(&row.definition.0) == row.key,
        "the tool id does not match the definition",
    )?;
    require(tool["name"].as_str().is_some_and(hash::is_named), "the tool has no name")?;
    for text in ["title", "description"] {
        require(
            tool[text].is_null() || tool[text].is_string(),
            &format!("{text} is not a string"),
        )?;
    }
    for object in ["inputSchema", "outputSchema", "annotations"] {
        require(
            tool[object].is_null() || tool[object].is_object(),
            &format!("{object} is not an object"),
        )?;
    }
    require(
        hash::canonical_hash(&tool) == row.canonical_hash,
        "canonical_hash does not match the definition",
    )?;
    require(
        hash::description_hash(&tool) == row.description_hash,
        "description_hash does not match the definition",
    )?;
    require(
        hash::contract_hash(&tool).ok() == row.contract_hash,
        "contract_hash does not match the definition",
    )
}

/// The hashes of an accepted definition, in little memory.
struct ToolDigests {
    legacy: ShortDigest,
    contract: Option<ShortDigest>,
}

fn legacy_digest(canonical_hash: &str, description_hash: Option<&str>) -> ShortDigest {
    ShortDigest::of(&format!("{canonical_hash}{}", description_hash.unwrap_or_default()))
}

table! {
    struct ToolHashes in "tools" {
        key: String,
        canonical_hash: String,
        description_hash: Option<String>,
        contract_hash: Option<String>,
    }
}

#[derive(Default)]
pub struct AcceptedTools(HashMap<ShortDigest, ToolDigests>);

impl AcceptedTools {
    /// Every definition must have been checked.
    pub fn read(canonical: &Checkpoint, rejected: &BTreeSet<String>) -> anyhow::Result<Self> {
        let mut tools = HashMap::with_capacity(canonical.rows_written::<ToolHashes>() as usize);
        for row in canonical.rows_from::<ToolHashes>(0) {
            let row = row?;
            let digests = ToolDigests {
                legacy: legacy_digest(&row.canonical_hash, row.description_hash.as_deref()),
                contract: row.contract_hash.as_deref().map(ShortDigest::of),
            };
            tools.insert(ShortDigest::of(&row.key), digests);
        }
        rejected.iter().for_each(|id| _ = tools.remove(&ShortDigest::of(id)));
        Ok(Self(tools))
    }
}

/// Whether a contract may be published, as it is or without its quarantined tools.
pub fn contract(row: Contract, AcceptedTools(accepted): &AcceptedTools) -> ContractVerdict {
    let checked = || {
        let mut release: Release =
            row.record.parse().map_err(|error| format!("the record cannot be read: {error}"))?;
        let stated =
            (release.toolset_canonical_hash.clone(), release.toolset_contract_hash.clone());
        require(release.toolset_hashes() == stated, "a toolset hash does not match the tools")?;
        let is_whole = matches!(release.status, Status::Complete | Status::NoTools);
        require(
            !is_whole || stated.1.is_some(),
            "the status says that all tools are known, and they are not",
        )?;
        let (kept, lost): (Vec<_>, Vec<_>) = std::mem::take(&mut release.tool_refs)
            .into_iter()
            .partition(|tool| accepted.contains_key(&ShortDigest::of(&tool.tool_id)));
        kept.iter()
            .try_for_each(|tool| reference(tool, &accepted[&ShortDigest::of(&tool.tool_id)]))?;
        let lacks_result = release.server.analyzer_version.is_none();
        if lost.is_empty() {
            return Ok((None, lacks_result));
        }
        let gap = |tool: &ToolRef| {
            Gap::new("/tools", "quarantined", format!("the tool {:?} is in quarantine", tool.name))
        };
        release.server.gaps.extend(lost.iter().map(gap));
        release.tool_refs = kept;
        release.status = Status::Partial;
        release.status_reason = Some("a tool is in quarantine".into());
        release.rehash();
        Ok((Some(JsonText::of(&release)), lacks_result))
    };
    let outcome: Result<_, String> = checked();
    let quarantine_reason = outcome.as_ref().err().cloned();
    let (record, lacks_result) = outcome.unwrap_or((None, true));
    ContractVerdict {
        input: String::new(),
        checked: hash::sha256(&row.record.0),
        key: row.key,
        bundle: row.bundle,
        record,
        lacks_result,
        quarantine_reason,
    }
}

fn reference(tool: &ToolRef, definition: &ToolDigests) -> Checked {
    let ToolRef { name, finding, .. } = tool;
    let is_certain = finding.evidence.is_strong()
        && !finding.gaps.iter().any(|gap| contract::depends_on(&gap.path));
    require(
        is_certain || !finding.complete,
        &format!("the tool {name:?} is marked complete, and is not"),
    )?;
    let hashes_match = legacy_digest(&tool.canonical_hash, tool.description_hash.as_deref())
        == definition.legacy
        && tool.contract_hash.as_deref().map(ShortDigest::of)
            == definition.contract.filter(|_| finding.complete);
    require(hashes_match, &format!("a hash of the tool {name:?} does not match its definition"))
}

pub fn release(row: &CheckedRelease) -> Checked {
    require(
        row.name.len().max(row.version.len()) <= MAX_NAME_BYTES,
        &format!("the name or version is over {MAX_NAME_BYTES} bytes"),
    )?;
    let purl: Purl = row.key.parse().map_err(|error| format!("{error}"))?;
    require(
        purl.package() == row.purl && purl.version.as_ref() == Some(&row.version),
        "the purl is not in normal form",
    )?;
    let info: mcp_passport_model::ReleaseInfo =
        row.release.parse().map_err(|error| format!("its facts cannot be read: {error}"))?;
    require(
        info.release_date.is_none_or(|date| Timestamp::parse(&date).is_some()),
        "the release date is not RFC 3339",
    )
}
