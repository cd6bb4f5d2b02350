"""CPU time, wall time and peak memory of whole processes, for the benchmarks."""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]

MOST_RUNS = 5
ENOUGH_SECONDS = 10


@dataclass(frozen=True, order=True)
class Cost:
    cpu: float
    wall: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.cpu:.3f} s | {self.wall:.3f} s | {self.mebibytes:.0f} MiB"


def option_parser(description: str) -> argparse.ArgumentParser:
    name = Path(sys.argv[0]).stem
    parser = argparse.ArgumentParser(prog=f"cargo xtask bench {name}", description=description)
    parser.add_argument("--binaries", type=Path, help="measure this folder's build, and make none")
    return parser


def once(command: Command, requests: Path = Path(os.devnull)) -> Cost:
    """CPU time includes every child. Memory is the largest process's, at least this script's."""
    started = time.perf_counter()
    quiet = subprocess.DEVNULL
    with requests.open() as stdin:
        process = subprocess.Popen(command, stdin=stdin, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, [str(word) for word in command])
    return Cost(
        usage.ru_utime + usage.ru_stime, time.perf_counter() - started, usage.ru_maxrss / 1024
    )


def typical(measure: Callable[[], Cost]) -> Cost:
    """The run with the median CPU time. A slow job gets fewer runs, but always an odd number."""
    costs = [measure()]
    while len(costs) < MOST_RUNS and sum(cost.cpu for cost in costs) < ENOUGH_SECONDS:
        costs += [measure(), measure()]
    return sorted(costs)[len(costs) // 2]
