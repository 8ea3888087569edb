"""The time and memory of a whole command. Memory is read from /proc."""

import contextlib
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import pandas as pd

_REFUSED = 2


class Cost(NamedTuple):
    seconds: float
    megabytes: int  # The peak resident sizes of all its processes, added up.
    output: str
    refused: bool  # Whether the input was.
    cpu_seconds: float


def cost_of(*arguments: object, checkout: Path | None = None) -> Cost:
    """With a `checkout`, the code in that folder runs in place of the installed one."""
    environment = os.environ | ({} if checkout is None else {"PYTHONPATH": str(checkout)})
    with tempfile.TemporaryDirectory() as folder, Path(folder, "output").open("w+") as output:
        command = [sys.executable, "-m", "marginal", *map(str, arguments), "--out", f"{folder}/out"]
        peaks: dict[int, int] = {}
        started, cpu_before = time.perf_counter(), _cpu_seconds_of_children()
        process = subprocess.Popen(
            command, stdout=output, stderr=output, cwd=folder, env=environment
        )
        while process.poll() is None:
            peaks |= _peak_megabytes(process.pid)
            time.sleep(0.05)
        seconds = time.perf_counter() - started
        output.seek(0)
        if process.returncode not in (0, _REFUSED):
            raise RuntimeError(output.read())
        print(*arguments, f"{seconds:.1f} s, {sum(peaks.values())} MB", file=sys.stderr)
        return Cost(
            seconds=seconds,
            megabytes=sum(peaks.values()),
            output=output.read(),
            refused=process.returncode != 0,
            cpu_seconds=_cpu_seconds_of_children() - cpu_before,
        )


def _cpu_seconds_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost_of_analyze(table: pd.DataFrame, *flags: object, checkout: Path | None = None) -> Cost:
    """With start-up, reading the CSV file and writing the report."""
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(Path(folder, "table.csv"), index=False, float_format="%.8g")
        cost = cost_of("analyze", Path(folder, "table.csv"), *flags, checkout=checkout)
    if cost.refused:
        raise RuntimeError(cost.output)
    return cost


def _peak_megabytes(parent: int) -> dict[int, int]:
    peaks = {}
    with contextlib.suppress(OSError):  # A process may end at any moment.
        lists = Path(f"/proc/{parent}/task").glob("*/children")
        for pid in [parent, *(int(pid) for path in lists for pid in path.read_text().split())]:
            # A child that has only just been forked still shows its parent's memory.
            words = Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
            if pid != parent and b"marginal" in words:
                continue
            peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
            if peak:
                peaks[pid] = int(peak[1]) // 1024
    return peaks
