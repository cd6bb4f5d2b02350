"""A snapshot folder, with each file checked against the manifest before it is used."""

import gzip
import hashlib
import importlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from ._binary import Error, Json, StrPath

FORMAT_VERSION = 1
# The keys of a tool's signature that follow from its definition alone.
DEFINITION_KEYS = (
    "title description is_mutating property_keys required_keys parameter_types"
    " inputSchema outputSchema annotations parameters other_fields"
).split()


@dataclass(frozen=True)
class Snapshot:
    folder: Path
    manifest: Json = field(repr=False)

    @property
    def dataset_version(self) -> str:
        return str(self.manifest["dataset_version"])

    @property
    def tables(self) -> list[str]:
        return sorted(self.manifest["row_counts"])

    @cached_property
    def passports(self) -> dict[str, Json]:
        """Every passport by its key, all in memory. For a large dataset, prefer the tables."""
        with gzip.open(self._checked("passports.json.gz")) as file:
            passports: dict[str, Json] = json.load(file)["passports"]
        for passport in passports.values():
            _spell_out_repeats(passport["versions"])
        return passports

    def table(self, name: str) -> Path:
        """A Parquet table's path, for DuckDB, pandas or Polars."""
        if name not in self.tables:
            raise Error(f"there is no table {name!r}; the tables are {', '.join(self.tables)}")
        return self._checked(f"{name}.parquet")

    def arrow(self, name: str, columns: Sequence[str] | None = None) -> Any:
        """A table, or some of its columns, as a `pyarrow.Table`. It needs `mcp-passport[arrow]`."""
        try:
            parquet = importlib.import_module("pyarrow.parquet")
        except ImportError as error:
            raise Error("this needs pyarrow; install mcp-passport[arrow]") from error
        file = parquet.ParquetFile(self.table(name))
        if unknown := sorted(set(columns or ()) - set(file.schema_arrow.names)):
            raise Error(f"the table {name!r} has no column {unknown[0]!r}")
        table = file.read(columns)
        # JSON comes as an extension type, which compute functions and Polars do not take for text.
        plain = [it.with_type(getattr(it.type, "storage_type", it.type)) for it in table.schema]
        schema = importlib.import_module("pyarrow").schema(plain)
        return table.cast(schema.with_metadata({"dataset_version": self.dataset_version}))

    def _checked(self, name: str) -> Path:
        path, digest = self.folder / name, hashlib.sha256()
        try:
            with path.open("rb") as file:
                while block := file.read(1 << 20):
                    digest.update(block)
        except OSError as error:
            raise Error(f"cannot read {path}: {error.strerror}") from error
        if digest.hexdigest() != self.manifest["files"].get(name, {}).get("sha256"):
            raise Error(f"{path} does not match its manifest")
        return path


def _spell_out_repeats(releases: list[Json]) -> None:
    """Gives each release with `same_tools_as` the definitions that it refers to."""
    by_version = {release["version"]: release for release in releases}
    for release in releases:
        if "same_tools_as" in release:
            spelled = by_version[release.pop("same_tools_as")]["tool_signatures"]
            for own, tool in zip(release.pop("tool_hashes"), spelled, strict=True):
                del own["tool_id"]
                definition = {key: tool[key] for key in DEFINITION_KEYS if key in tool}
                release["tool_signatures"].append(own | definition)


def load_snapshot(path: StrPath = ".") -> Snapshot:
    """Open a snapshot folder, or the latest snapshot of a root."""
    given = Path(path)
    for folder in (given / "snapshots" / "latest", given / "latest", given):
        # Resolved now, so that a later `sync` does not switch the files under this manifest.
        file = folder.resolve() / "manifest.json"
        if file.is_file():
            return Snapshot(file.parent, _read_manifest(file))
    raise Error(f"there is no snapshot at {given}")


def _read_manifest(file: Path) -> Json:
    try:
        manifest: Json = json.loads(file.read_bytes())
        is_later = manifest["format_version"] > FORMAT_VERSION
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Error(f"{file} is not a snapshot's manifest: {error}") from error
    if is_later:
        raise Error(f"{file} has format version {manifest['format_version']}; upgrade mcp-passport")
    return manifest
