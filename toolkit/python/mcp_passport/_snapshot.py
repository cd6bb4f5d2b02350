"""A snapshot folder, with each file checked against the manifest before it is used."""

import gzip
import hashlib
import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ._binary import Error, Json, StrPath

FORMAT_VERSION = 1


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
        return passports

    def table(self, name: str) -> Path:
        """A Parquet table's path, for DuckDB, pandas or Polars."""
        if name not in self.tables:
            raise Error(f"there is no table {name!r}; the tables are {', '.join(self.tables)}")
        return self._checked(f"{name}.parquet")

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
