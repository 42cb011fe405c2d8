"""The database, cache and channel layer: SQLite and memory for one process, PostgreSQL and Redis for several."""

from pathlib import Path
from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

from .environment import setting


def database(data_folder: Path) -> dict[str, Any]:
    found: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": data_folder / "playground.sqlite3"}
    if url := setting("DATABASE_URL"):
        if not url.startswith(("postgres://", "postgresql://", "sqlite://")):
            raise ImproperlyConfigured("Set DATABASE_URL to postgresql://USER:PASSWORD@HOST/NAME, or unset it.")
        found = environ.Env.db_url_config(url)
    if not found["ENGINE"].endswith("sqlite3"):
        return found | {"OPTIONS": {"pool": {"min_size": 2, "max_size": 20, "timeout": 10}} | found.get("OPTIONS", {})}
    # Without IMMEDIATE, a transaction that reads and then writes fails under contention instead of waiting.
    pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA secure_delete=FAST"
    return found | {"OPTIONS": {"transaction_mode": "IMMEDIATE", "timeout": 10, "init_command": pragmas}}


def cache() -> dict[str, Any]:
    return {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}


def channel_layers() -> dict[str, Any]:
    return {}
