//! The rows of the snapshot's Parquet tables.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use mcp_passport_catalog::sbom;
use mcp_passport_model::diff::{Change, History, Kind};
use mcp_passport_model::origin::Provenance;
use mcp_passport_model::text::names_a_secret;
use mcp_passport_model::{
    Evidence, Gap, Json, Launch, Library, Passport, Poisoning, Release, Tool, hash,
};
use mcp_passport_store::snapshot::{
    ChangeRow, DependencyRow, GapRow, LaunchValue, LibraryValue, PackageRow, ParameterRow,
    PoisoningRow, PromptRow, ProvenanceValue, ReleaseRecord, ReleaseRow, ReleaseToolRow,
    ReportCardRow, ResourceRow, SettingValue, TABLES, ToolRow, VariableRow,
};
use mcp_passport_store::table::{Column, Piece, Row, Rows};
use mcp_passport_store::{JsonText, Timestamp};

use crate::package::Package;

const PIECE_BYTES: usize = 1 << 20;

/// Encoded rows, by table.
pub type Pieces = BTreeMap<String, Vec<Piece>>;

/// Takes the rows of any of the snapshot's tables.
#[derive(Default)]
pub struct Tables {
    open: BTreeMap<&'static str, Rows>,
    pieces: Pieces,
}

fn columns_of(table: &str) -> &'static [Column] {
    TABLES.iter().find(|(name, ..)| *name == table).expect("TABLES lists every row type").2
}

/// Changes with any table or column, which pieces that were encoded before then no longer fit.
pub fn layout() -> String {
    format!("{TABLES:?}")
}

pub fn rows_of<R: Row>(pieces: &Pieces) -> Result<Vec<R>> {
    Piece::rows(pieces.get(R::TABLE).map_or(&[], Vec::as_slice), columns_of(R::TABLE))
}

impl Tables {
    pub fn push<R: Row>(&mut self, row: R) -> Result<()> {
        let rows = self.open.entry(R::TABLE).or_insert_with(|| Rows::new(R::COLUMNS));
        rows.push(&row);
        if rows.bytes() >= PIECE_BYTES { self.encode(R::TABLE) } else { Ok(()) }
    }

    fn encode(&mut self, table: &str) -> Result<()> {
        let piece = self.open.remove(table).map(|rows| Piece::encode(columns_of(table), rows));
        self.pieces.entry(table.into()).or_default().extend(piece.transpose()?);
        Ok(())
    }

    pub fn finish(mut self) -> Result<Pieces> {
        Vec::from_iter(self.open.keys().copied()).into_iter().try_for_each(|it| self.encode(it))?;
        Ok(self.pieces)
    }

    pub fn add_package(
        &mut self,
        Package { key, passport, records }: &Package,
        history: &History,
    ) -> Result<()> {
        let latest_version =
            passport.latest().map(|latest| latest.version.clone()).unwrap_or_default();
        for (ordinal, (record, (previous, _, diff))) in (0..).zip(records.iter().zip(history).rev())
        {
            let is_latest = record.release.version == latest_version;
            let previous_version = previous.map(|previous| previous.version.clone());
            let fully_compared = previous.is_some() && diff.not_compared.is_empty();
            let row = ReleaseRow {
                ordinal,
                is_latest,
                previous_version,
                fully_compared,
                ..release_row(passport, record)
            };
            diff.changes.iter().try_for_each(|change| self.push(change_row(&row, change)))?;
            self.push(row)?;
            self.add_items(&passport.purl, &record.release)?;
            self.add_risks(passport, &record.release)?;
            self.add_gaps(&passport.purl, &record.release)?;
            self.add_dependencies(passport, &record.release)?;
        }
        passport
            .versions
            .iter()
            .rev()
            .try_for_each(|release| self.add_grades(&passport.purl, release))?;
        let info = passport.info.clone();
        self.push(PackageRow {
            purl: passport.purl.clone(),
            ecosystem: passport.ecosystem.clone(),
            name: passport.package_name.clone(),
            passport_key: key.clone(),
            latest_version,
            release_count: records.len() as i64,
            description: info.description,
            author: info.author,
            license: info.license,
            repository_url: info.repository_url,
            homepage_url: info.homepage_url,
            keywords: info.keywords,
            aliases: info.aliases,
            sources: info.sources_merged,
            downloads: info.downloads.and_then(|downloads| downloads.try_into().ok()),
            downloads_period: info.downloads_period,
            stars: info.stars.and_then(|stars| stars.try_into().ok()),
            related: info.related,
        })
    }

    fn add_grades(&mut self, purl: &str, release: &Release) -> Result<()> {
        let Some(card) = release.report_card.clone() else { return Ok(()) };
        let place = || (purl.to_owned(), release.version.clone());
        if let (Some(score), Some(grade), Some(tokens)) = (card.score, card.grade, card.tokens) {
            let (purl, version) = place();
            self.push(ReportCardRow {
                purl,
                version,
                score: score.into(),
                grade: grade.into(),
                tokens: tokens as i64,
            })?;
        }
        card.poisoning.into_iter().try_for_each(
            |Poisoning { rule, severity, kind, name, path, evidence, .. }| {
                let (purl, version) = place();
                self.push(PoisoningRow {
                    purl,
                    version,
                    rule,
                    severity,
                    subject: kind,
                    name,
                    path,
                    evidence,
                })
            },
        )
    }

    fn add_items(&mut self, purl: &str, release: &Release) -> Result<()> {
        let place = || (purl.to_owned(), release.version.clone());
        for tool in release.tool_refs.iter().cloned() {
            let (purl, version) = place();
            let Evidence { method, file, line } = tool.finding.evidence;
            self.push(ReleaseToolRow {
                purl,
                version,
                name: tool.name,
                tool_id: tool.tool_id,
                contract_hash: tool.contract_hash,
                complete: tool.finding.complete,
                conditional: tool.finding.conditional,
                evidence: method,
                file,
                line: line.map(Into::into),
            })?;
        }
        for prompt in release.prompts.iter().cloned() {
            let (purl, version) = place();
            let definition = JsonText::of(&prompt.whole());
            self.push(PromptRow {
                purl,
                version,
                name: prompt.name,
                description: prompt.description,
                arguments: prompt.argument_keys,
                complete: prompt.finding.complete,
                conditional: prompt.finding.conditional,
                definition,
            })?;
        }
        for resource in release.resources.iter().cloned() {
            let (purl, version) = place();
            let definition = JsonText::of(&resource.whole());
            self.push(ResourceRow {
                purl,
                version,
                uri: resource.uri_template,
                is_template: resource.is_template,
                name: resource.name,
                description: resource.description,
                mime_type: resource.mime_type,
                complete: resource.finding.complete,
                conditional: resource.finding.conditional,
                definition,
            })?;
        }
        release.variables().into_iter().try_for_each(|(name, required)| {
            let (purl, version) = place();
            self.push(VariableRow {
                purl,
                version,
                name: name.into(),
                required,
                secret: names_a_secret(name),
            })
        })
    }

    fn add_dependencies(&mut self, passport: &Passport, release: &Release) -> Result<()> {
        let declared = sbom::library::declared(&passport.purl.parse()?, release);
        declared.into_iter().try_for_each(|(library, requirement)| {
            self.push(DependencyRow {
                purl: passport.purl.clone(),
                version: release.version.clone(),
                is_sdk: is_sdk(release, &library.name),
                name: library.name,
                requirement,
                dependency_purl: library.purl,
            })
        })
    }

    fn add_gaps(&mut self, purl: &str, release: &Release) -> Result<()> {
        let tools =
            release.tool_refs.iter().map(|tool| ("tool", Some(&tool.name), &tool.finding.gaps));
        let prompts = release
            .prompts
            .iter()
            .map(|prompt| ("prompt", Some(&prompt.name), &prompt.finding.gaps));
        let resources = release
            .resources
            .iter()
            .map(|item| ("resource", Some(&item.uri_template), &item.finding.gaps));
        for (subject, name, gaps) in [("release", None, &release.server.gaps)]
            .into_iter()
            .chain(tools)
            .chain(prompts)
            .chain(resources)
        {
            for Gap { path, cause, reason, file, line, .. } in gaps.iter().cloned() {
                let purl = purl.into();
                let version = release.version.clone();
                let subject = subject.into();
                let name = name.cloned();
                self.push(GapRow {
                    purl,
                    version,
                    subject,
                    name,
                    path,
                    cause,
                    reason,
                    file,
                    line: line.map(Into::into),
                })?;
            }
        }
        Ok(())
    }

    /// `text` is the tool's definition. An imported tool's hashes are only claims.
    pub fn add_tool(&mut self, id: &str, text: &str, tool: &Tool, is_imported: bool) -> Result<()> {
        let (canonical_hash, description_hash) = match is_imported {
            true => {
                (hash::canonical_hash(&tool.definition), hash::description_hash(&tool.definition))
            }
            false => (tool.canonical_hash.clone(), tool.description_hash.clone()),
        };
        let parameters = tool.parameters();
        for parameter in &parameters {
            let schema = &tool.definition["inputSchema"]["properties"][parameter.name];
            self.push(ParameterRow {
                tool_id: id.into(),
                name: parameter.name.into(),
                types: types_of(schema),
                required: parameter.required,
                description: parameter.description.as_str().map(Into::into),
                default_value: schema.get("default").map(JsonText::of),
                choices: parameter.choices.map(JsonText::of),
                schema: JsonText::of(schema),
            })?;
        }
        self.push(ToolRow {
            tool_id: id.into(),
            name: tool.name().into(),
            title: tool.title().map(Into::into),
            description: tool.description().into(),
            read_only_hint: tool.hint("readOnlyHint"),
            destructive_hint: tool.hint("destructiveHint"),
            idempotent_hint: tool.hint("idempotentHint"),
            open_world_hint: tool.hint("openWorldHint"),
            parameter_count: parameters.len() as i64,
            has_output_schema: tool.definition["outputSchema"].is_object(),
            canonical_hash,
            description_hash,
            definition: JsonText(text.into()),
        })
    }
}

fn is_sdk(release: &Release, dependency: &str) -> bool {
    release.sdk().is_some_and(|sdk| sdk.name.eq_ignore_ascii_case(dependency))
}

fn release_row(passport: &Passport, record: &ReleaseRecord) -> ReleaseRow {
    let Release { info, server, tool_refs, .. } = &record.release;
    let sdk = record.release.sdk();
    let declared_sdk = info.dependencies.iter().find(|(name, _)| is_sdk(&record.release, name));
    let defaults = || tool_refs.iter().filter(|tool| tool.finding.conditional.is_none());
    let mut conditional_names = BTreeSet::from_iter(tool_refs.iter().map(|tool| &tool.name));
    for tool in defaults() {
        conditional_names.remove(&tool.name);
    }
    ReleaseRow {
        purl: passport.purl.clone(),
        version: record.release.version.clone(),
        released_at: info.release_date.as_deref().and_then(Timestamp::parse),
        status: record.release.status.to_string(),
        status_reason: record.release.status_reason.clone(),
        language: server.language.clone(),
        sdk: sdk.map(|sdk| sdk.name.clone()),
        sdk_version: sdk.and_then(|sdk| sdk.version.clone()),
        sdk_requirement: declared_sdk.map(|(_, requirement)| requirement.clone()),
        libraries: server.libraries.iter().cloned().map(library).collect(),
        launch: server.launch.clone().map(launch),
        assumptions: server.assumptions.clone(),
        provenance: info.provenance.clone().map(provenance),
        transports: server.transports.clone(),
        tool_count: defaults().count() as i64,
        complete_tool_count: defaults().filter(|tool| tool.finding.complete).count() as i64,
        conditional_tool_count: conditional_names.len() as i64,
        toolset_contract_hash: record.release.toolset_contract_hash.clone(),
        toolset_canonical_hash: record.release.toolset_canonical_hash.clone(),
        instructions: server.instructions.clone(),
        dependencies: JsonText::of(&info.dependencies),
        install_hooks: info.install_scripts.keys().cloned().collect(),
        withdrawn: info.withdrawn.clone(),
        artifact_digest: info.artifact_digest.clone(),
        other_digests: info.other_digests.clone(),
        artifact_file: info.artifact_file.clone(),
        manifest_purl: record.manifest_purl.clone(),
        registry_digests: info.registry_digests.clone(),
        unmet_needs: server.unmet_needs.clone(),
        imported: info.imported,
        analyzer_version: server.analyzer_version.map(Into::into),
        record: JsonText::of(record),
        ..ReleaseRow::default()
    }
}

fn library(Library { name, version, role, chosen_by, .. }: Library) -> LibraryValue {
    LibraryValue { name, version, role, chosen_by }
}

fn launch(Launch { command, file, args, env, .. }: Launch) -> LaunchValue {
    let env = env.into_iter().map(|(name, value)| SettingValue { name, value }).collect();
    LaunchValue { command, file, args, env }
}

fn provenance(Provenance { kind, repository, commit, workflow }: Provenance) -> ProvenanceValue {
    ProvenanceValue { kind, repository, commit, workflow }
}

fn change_row(release: &ReleaseRow, change: &Change) -> ChangeRow {
    let value = |value: &Json| (!value.is_null()).then(|| JsonText::of(value));
    ChangeRow {
        purl: release.purl.clone(),
        version: release.version.clone(),
        previous_version: release.previous_version.clone().filter(|_| change.kind != Kind::Content),
        released_at: release.released_at,
        subject: change.subject.to_string(),
        name: change.name.clone(),
        path: change.path.clone(),
        kind: change.kind.to_string(),
        class: change.class.to_string(),
        severity: change.severity.to_string(),
        flags: change.flags.iter().map(ToString::to_string).collect(),
        old_value: value(&change.old),
        new_value: value(&change.new),
    }
}

fn types_of(schema: &Json) -> Vec<String> {
    let alternatives =
        ["anyOf", "oneOf"].into_iter().filter_map(|word| schema[word].as_array()).flatten();
    let stated = [schema].into_iter().chain(alternatives).map(|schema| &schema["type"]);
    let names =
        stated.flat_map(|kind| kind.as_array().map_or(std::slice::from_ref(kind), Vec::as_slice));
    Vec::from_iter(names.filter_map(Json::as_str).map(str::to_owned).collect::<BTreeSet<_>>())
}
