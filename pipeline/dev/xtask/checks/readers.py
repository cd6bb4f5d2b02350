"""Check that mcp-fingerprints, DuckDB, Polars and PyArrow read what a run wrote.

usage: readers.py ROOT
"""

import gzip
import hashlib
import json
import sys
from pathlib import Path

import duckdb
import polars
from mcp_fingerprints.canonicalizer import compute_toolset_canonical_hash, extract_tool_signature
from mcp_fingerprints.models import ServerPackageSpec
from mcp_fingerprints.schema_validator import PassportSchemaValidator

import mcp_passport


def check_passports(snapshot: Path) -> int:
    """The peer accepts each passport, and derives the stored signature from each definition."""
    document = json.loads(gzip.decompress((snapshot / "passports.json.gz").read_bytes()))
    assert document["total_passports"] == len(document["passports"]) > 0
    tools = 0
    for key, passport in document["passports"].items():
        is_valid, errors = PassportSchemaValidator.validate_passport_dict(passport, key)
        assert is_valid, errors
        assert len(ServerPackageSpec.from_dict(passport).versions) == len(passport["versions"])
        for release in passport["versions"]:
            for tool in release["tool_signatures"]:
                theirs = extract_tool_signature(tool).to_dict()
                derived = (
                    "canonical_hash",
                    "property_keys",
                    "required_keys",
                    "parameter_types",
                    "annotations",
                )
                assert all(theirs[field] == tool[field] for field in derived), (key, tool["name"])
                tools += 1
            if "tool_hashes" not in release:
                defaults = [tool for tool in release["tool_signatures"] if not tool["conditional"]]
                assert (
                    compute_toolset_canonical_hash(defaults) == release["toolset_canonical_hash"]
                ), key
    return tools


def check_tables(root: Path, snapshot: Path) -> int:
    manifest = json.loads((snapshot / "manifest.json").read_text())
    for name, stated in manifest["files"].items():
        assert hashlib.sha256((snapshot / name).read_bytes()).hexdigest() == stated["sha256"], name
    for table, count in manifest["row_counts"].items():
        assert duckdb.read_parquet(str(snapshot / f"{table}.parquet")).count("*").fetchall() == [
            (count,)
        ], table
    files = [*snapshot.glob("*.parquet"), *root.glob("data/work/*/*.parquet")]
    for file in files:
        duckdb.read_parquet(str(file)).select("hash(COLUMNS(*))").fetchall()
    return len(files)


def check_frames(snapshot: Path) -> None:
    """Both read every table whole, JSON as text, and each file names its version."""
    dataset = mcp_passport.load_snapshot(snapshot)
    for name, count in dataset.manifest["row_counts"].items():
        frame = polars.read_parquet(dataset.table(name))
        assert polars.Binary not in frame.dtypes, name
        assert frame.height == count and frame.equals(polars.DataFrame(dataset.arrow(name))), name
        stated = polars.read_parquet_metadata(dataset.table(name))["dataset_version"]
        assert stated == dataset.dataset_version, name


def main() -> None:
    root = Path(sys.argv[1])
    snapshot = root / "snapshots" / "latest"
    print(f"mcp-fingerprints agrees on {check_passports(snapshot)} tools")
    check_frames(snapshot)
    print(f"DuckDB reads {check_tables(root, snapshot)} Parquet files")


if __name__ == "__main__":
    main()
