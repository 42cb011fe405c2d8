"""SQLite's write-ahead log, which still holds text that has been deleted from the database."""

import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from django.db import connection

from .batches import PAUSE_SECONDS

# Nobody can write while the file is being cut, and cutting off this much takes about 40 ms.
STEP_BYTES = 64 * 2**20


def empty_write_ahead_log() -> None:
    """Move the log into the database and truncate it. A log that is in use is left for the next call."""
    if connection.vendor == "sqlite":
        empty_log_of(Path(connection.settings_dict["NAME"]))


def empty_log_of(path: Path) -> None:
    with closing(sqlite3.connect(path, timeout=0)) as database:
        # This kind of checkpoint does the copying without holding up a writer.
        database.execute("PRAGMA wal_checkpoint(PASSIVE)")
        for size in range(_log_size(path) - STEP_BYTES, 0, -STEP_BYTES):
            _cut_log(database, size)
            time.sleep(PAUSE_SECONDS)
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _log_size(path: Path) -> int:
    try:
        return Path(f"{path}-wal").stat().st_size
    except FileNotFoundError:
        return 0


def _cut_log(database: sqlite3.Connection, size: int) -> None:
    """Cut the log to this size, unless it is in use. SQLite does that at the first write after the log starts again."""
    with suppress(sqlite3.OperationalError):
        [version] = database.execute("PRAGMA user_version").fetchone()
        database.execute(f"PRAGMA journal_size_limit = {size}")
        database.execute("PRAGMA wal_checkpoint(RESTART)")
        # This write changes nothing.
        database.execute(f"PRAGMA user_version = {version}")
