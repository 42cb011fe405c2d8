"""`glm-playground eval` as a whole process, from its start to its exit."""

import os
import sys
import tempfile
import time
from pathlib import Path

from .report import heading, marked_if_missed, row
from .server import Server

ROWS = 1000
SUITE = """
name: Echo
prompt:
  user: "/echo {{n}}"
variants:
  - {name: low, provider: evolink, model: glm-5.3, parameters: {reasoning_effort: low, max_tokens: 1024, stream: false}}
rows: rows.csv
checks:
  - equals: "{{answer}}"
parallel: 16
"""
# The targets for time are ratios to another tool on the same machine, so only memory has one here.
PEAK_MEGABYTES = 164


async def evaluation(server: Server) -> None:
    heading(f"`eval` with {ROWS:,} rows, 16 at once", "Data folder", "Duration", "CPU", "Peak memory")
    with tempfile.TemporaryDirectory() as folder:
        suite = Path(folder, "suite.yaml")
        suite.write_text(SUITE)
        Path(folder, "rows.csv").write_text("n,answer\n" + "\n".join(f"{n},{n}" for n in range(ROWS)))
        environment = server.environment | {"PLAYGROUND_DATA_DIR": f"{folder}/data"}
        for name in "New, as in CI", "Used before":
            seconds, cpu_seconds, megabytes = _measure(suite, environment)
            memory = marked_if_missed(f"{megabytes:.0f} MB", megabytes <= PEAK_MEGABYTES)
            row(name, f"{seconds:.1f} s", f"{cpu_seconds:.1f} s", memory)


def _measure(suite: Path, environment: dict[str, str]) -> tuple[float, float, float]:
    command = [sys.executable, "-m", "playground.site", "eval", str(suite)]
    log = suite.with_name("output.txt")
    with log.open("wb") as output:
        to_log = [(os.POSIX_SPAWN_DUP2, output.fileno(), stream) for stream in (1, 2)]
        start = time.perf_counter()
        _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, environment, file_actions=to_log), 0)
    if status:
        raise SystemExit(log.read_text())
    # Linux counts the peak in kilobytes, and macOS in bytes.
    peak_bytes = usage.ru_maxrss
    if sys.platform != "darwin":
        peak_bytes *= 1000
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak_bytes / 1e6
