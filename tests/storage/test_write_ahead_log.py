"""A large log is emptied in steps, so that a writer never waits for all of it."""

import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from playground.storage import write_ahead_log
from playground.storage.write_ahead_log import empty_log_of

MEGABYTE = 2**20


@pytest.fixture
def database(tmp_path, monkeypatch):
    """Return an open database whose log holds a little over three steps."""
    monkeypatch.setattr(write_ahead_log, "STEP_BYTES", MEGABYTE)
    with closing(sqlite3.connect(tmp_path / "data", isolation_level=None)) as connection:
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("CREATE TABLE texts AS SELECT zeroblob(?) AS text", [3 * MEGABYTE])
        yield connection


def test_the_log_shrinks_by_one_step_before_each_pause(database, tmp_path, monkeypatch):
    log = tmp_path / "data-wal"
    sizes = []
    clock = SimpleNamespace(sleep=lambda seconds: sizes.append(log.stat().st_size // MEGABYTE))
    monkeypatch.setattr(write_ahead_log, "time", clock)
    empty_log_of(tmp_path / "data")
    assert sizes == [2, 1, 0]
    assert log.stat().st_size == 0
    assert database.execute("SELECT length(text) FROM texts").fetchall() == [(3 * MEGABYTE,)]


def test_a_log_that_is_being_written_is_left_whole(database, tmp_path):
    database.execute("BEGIN IMMEDIATE")
    database.execute("INSERT INTO texts VALUES ('new')")
    empty_log_of(tmp_path / "data")
    database.execute("COMMIT")
    assert database.execute("SELECT length(text) FROM texts").fetchall() == [(3 * MEGABYTE,), (3,)]
