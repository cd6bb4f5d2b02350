"""Runs a GitHub workflow's own steps on this machine, with folders for its artifacts and caches."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

Json = dict[str, Any]
TOKEN = re.compile(r"'[^']*'|&&|\|\||[=!]=|!|[A-Za-z_][\w.-]*\(?")
OPERATORS = {"&&": " and ", "||": " or ", "!": " not ", "true": "True", "false": "False"}
STATUS_FUNCTION = re.compile(r"\b(always|cancelled)\(")


@dataclass
class Runner:
    """One job's machine."""

    folder: Path
    contexts: Json
    has_failed: bool = False

    def value(self, expression: str) -> Any:
        """The workflow is this repository's own, so its expressions are evaluated as Python."""

        def translated(token: re.Match[str]) -> str:
            word = token[0]
            is_name = word[0].isalpha() and not word.endswith("(")
            return OPERATORS.get(word, f"look_up({word!r})" if is_name else word)

        def look_up(path: str) -> Any:
            found: Any = self.contexts
            for key in path.split("."):
                found = found.get(key, "") if found else ""
            return found

        functions = {
            "look_up": look_up,
            "always": lambda: True,
            "cancelled": lambda: False,
            "hashFiles": lambda path: "found" if (self.folder / path).exists() else "",
        }
        return eval(TOKEN.sub(translated, expression).strip(), functions)

    def text(self, template: object) -> str:
        def spelled(found: re.Match[str]) -> str:
            value = self.value(found[1])
            return str(value).lower() if isinstance(value, bool) else str(value)

        return re.sub(r"\$\{\{(.*?)\}\}", spelled, str(template))

    def texts(self, *templates: Json | None) -> dict[str, str]:
        return {key: self.text(it) for part in templates for key, it in (part or {}).items()}

    def allows(self, part: Json) -> bool:
        condition = str(part.get("if", "true")).removeprefix("${{").removesuffix("}}")
        may_run = not self.has_failed or STATUS_FUNCTION.search(condition)
        return bool(may_run and self.value(condition))


def copy(source: Path, target: Path) -> None:
    shutil.copytree(source, target, dirs_exist_ok=True)


@dataclass
class Repository:
    """What lasts from run to run, and what stands in for the actions that need GitHub."""

    folder: Path
    workflow_file: Path
    # Every step gets these, and `adapt` sees a step's variables last.
    environment: Mapping[str, str]
    adapt: Callable[[dict[str, str]], dict[str, str]]
    actions: Mapping[str, Callable[[Runner, dict[str, str]], None]]
    settings: Json
    runs: int = 0

    def run(self, inputs: Json) -> dict[str, str]:
        """Each job's result. The file has each job after those that it needs."""
        self.runs += 1
        for leftover in ("artifacts", "runners"):
            shutil.rmtree(self.folder / leftover, ignore_errors=True)
        workflow = yaml.safe_load(self.workflow_file.read_text())
        needs: Json = {}
        for name, job in workflow["jobs"].items():
            indexes = job.get("strategy", {}).get("matrix", {}).get("index", [0])
            runners = [self.runner(f"{name}-{index}", index, len(indexes)) for index in indexes]
            wanted = [job["needs"]] if isinstance(job.get("needs"), str) else job.get("needs", [])
            for runner in runners:
                runner.contexts |= {"needs": needs, "inputs": inputs}
                runner.has_failed = any(needs[other]["result"] != "success" for other in wanted)
            if not runners[0].allows(job):
                needs[name] = {"result": "skipped"}
                continue
            with ThreadPoolExecutor(len(runners)) as pool:
                started = [pool.submit(self.run_job, runner, workflow, job) for runner in runners]
            result = "success" if all(one.result() for one in started) else "failure"
            needs[name] = {"result": result, "outputs": runners[0].texts(job.get("outputs"))}
        return {name: job["result"] for name, job in needs.items()}

    def runner(self, name: str, index: int, total: int) -> Runner:
        folder = self.folder / "runners" / name
        folder.mkdir(parents=True)
        github = {"run_id": f"{self.runs:06}", "run_attempt": 1, "server_url": f"http://{name}"}
        contexts = {
            "github": {**self.settings["github"], **github},
            "runner": {"temp": folder, "environment": "simulated"},
            "matrix": {"index": index},
            "strategy": {"job-total": total, "job-index": index - 1},
            "steps": {},
        }
        return Runner(folder, {**self.settings, **contexts})

    def run_job(self, runner: Runner, workflow: Json, job: Json) -> bool:
        runner.has_failed = False
        for step in job["steps"]:
            if not runner.allows(step):
                continue
            try:
                if "run" in step:
                    self.run_script(runner, step, workflow.get("env"), job.get("env"))
                else:
                    self.use(runner, step["uses"].split("@")[0], runner.texts(step.get("with")))
            except (OSError, subprocess.CalledProcessError) as error:
                with (runner.folder / "log").open("a") as log:
                    print(error, file=log)
                runner.has_failed |= not step.get("continue-on-error")
        return not runner.has_failed

    def run_script(self, runner: Runner, step: Json, *outer: Json | None) -> None:
        outputs = runner.folder / "outputs"
        outputs.write_text("")
        files = {"GITHUB_OUTPUT": outputs, "GITHUB_STEP_SUMMARY": runner.folder / "summary.md"}
        variables = self.adapt(runner.texts(*outer, step.get("env"), files))
        with (runner.folder / "log").open("a") as log:
            subprocess.run(
                ["bash", "-e", "-c", runner.text(step["run"])],
                cwd=runner.text(step.get("working-directory", runner.folder)),
                env={**self.environment, **variables},
                stdout=log,
                stderr=log,
                check=True,
            )
        stated = dict(line.split("=", 1) for line in outputs.read_text().splitlines())
        runner.contexts["steps"][step.get("id")] = {"outputs": stated}

    def use(self, runner: Runner, action: str, inputs: dict[str, str]) -> None:
        artifact = self.folder / "artifacts" / inputs.get("name", "")
        path = runner.folder / inputs.get("path", "").removesuffix("/*")
        caches = self.folder / "caches"
        if action == "actions/upload-artifact":
            copy(path, artifact)
        elif action == "actions/download-artifact":
            copy(artifact, path)
        elif action == "actions/cache/save":
            copy(path, caches / inputs["key"])
        elif action == "actions/cache/restore":
            for cache in sorted(caches.glob(inputs["restore-keys"] + "*"))[-1:]:
                copy(cache, path)
        else:
            self.actions[action](runner, inputs)


def write_program(path: Path, script: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/usr/bin/env bash\nset -euo pipefail\n{script}\n")
    os.chmod(path, 0o755)
