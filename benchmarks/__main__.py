import argparse
import asyncio

from . import (
    background,
    browser,
    budgets,
    comments,
    diagnosis,
    evaluation,
    experiments,
    pages,
    prompts,
    proxy,
    rows,
    streams,
    team,
    tenfold,
    traffic,
)
from .server import running_server

PARTS = {
    # It comes first, because Linux gives a child process the peak memory of its parent to start from.
    "eval": evaluation.evaluation,
    "small": pages.small,
    "long": pages.long,
    "library": pages.library,
    "storage": pages.storage,
    "prompts": prompts.prompts,
    "experiment": experiments.experiment,
    "budgets": budgets.budgets,
    "background": background.background,
    "rows": rows.large_set,
    "diagnosis": diagnosis.long_sessions,
    "traffic": traffic.traffic,
    "comments": comments.comments,
    "team": team.team,
    "tenfold": tenfold.tenfold,
    "first-token": streams.first_token,
    "shapes": streams.shapes,
    "browser": browser.browser,
    "neighbours": streams.neighbours,
    "crowd": streams.crowd,
    "proxy": proxy.proxy,
    "proxy-memory": proxy.memory,
    "proxy-processes": proxy.processes,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Each part gets a new server on loopback.")
parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
for name in parser.parse_args().parts or PARTS:
    if name not in PARTS:
        parser.error(f"there is no part {name}")
    with running_server() as server:
        asyncio.run(PARTS[name](server))
