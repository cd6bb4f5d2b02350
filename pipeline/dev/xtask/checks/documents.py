"""Check the manual's queries, the passport schema and both kinds of SBOM against a snapshot.

usage: documents.py MCP_PASSPORT ROOT
"""

import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import duckdb
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from jsonschema import Draft202012Validator
from spdx_tools.spdx.parser.jsonlikedict.json_like_dict_parser import JsonLikeDictParser
from spdx_tools.spdx.validation.document_validator import validate_full_spdx_document

DOCS = Path(__file__).resolve().parents[4] / "docs"


def check_queries() -> None:
    blocks = re.findall(r"```(sql|python)\n(.*?)```", (DOCS / "research.md").read_text(), re.DOTALL)
    for language, code in blocks:
        if language == "sql":
            assert duckdb.connect().execute(code).fetchall(), f"no rows from:\n{code}"
        else:
            subprocess.run([sys.executable, "-c", code], check=True, stdout=subprocess.DEVNULL)
    print(f"{len(blocks)} examples run")


def check_passports() -> None:
    schema = json.loads((DOCS / "passport.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    for passport in json.loads(gzip.decompress(Path("passports.json.gz").read_bytes()))[
        "passports"
    ].values():
        Draft202012Validator(schema).validate(passport)


def check_sboms(binary: Path) -> None:
    def export(kind: str) -> str:
        return subprocess.check_output(
            [binary, "export-sbom", "--all", "--catalog", ".", "--format", kind], text=True
        )

    error = JsonStrictValidator(SchemaVersion.V1_6).validate_str(export("cyclonedx"))
    assert error is None, error
    parser = JsonLikeDictParser()  # type: ignore[no-untyped-call]
    messages = validate_full_spdx_document(parser.parse(json.loads(export("spdx"))), "SPDX-2.3")
    assert not messages, [message.validation_message for message in messages]


def main() -> None:
    binary = Path(sys.argv[1]).resolve()
    os.chdir(Path(sys.argv[2], "snapshots", "latest"))
    check_queries()
    check_passports()
    check_sboms(binary)


if __name__ == "__main__":
    main()
