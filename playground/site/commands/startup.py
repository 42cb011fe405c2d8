"""What must hold before the first request. A refusal is one sentence, and never quotes a URL or its password."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core import checks
from django.core.exceptions import ImproperlyConfigured
from django.core.files import locks
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.recorder import MigrationRecorder

from playground.language.translation import gettext as _
from playground.language.translation import gettext_noop
from playground.site.configuration.services import redis_url
from playground.storage.new_database import create_tables, migration_names

# This can be any number, as long as every process uses the same one.
MIGRATION_LOCK = 0x676C6D
# A failure to connect has no error code, so its cause is told from these words in libpq's message.
# Not translated: the keys are libpq's words.
POSTGRESQL_FAULTS = {
    "password": gettext_noop("PostgreSQL refused the user or password in DATABASE_URL."),
    "role ": gettext_noop("PostgreSQL does not have the user that DATABASE_URL names."),
    "does not exist": gettext_noop("PostgreSQL does not have the database that DATABASE_URL names: create it first."),
    "pg_hba.conf": gettext_noop(
        "PostgreSQL’s pg_hba.conf does not let in the user that DATABASE_URL names from this machine."
    ),
    "invalid": gettext_noop("DATABASE_URL has an option that PostgreSQL does not accept."),
}


def prepare() -> None:
    """Bring the database up to date. Raise `ImproperlyConfigured` if a setting is bad."""
    problems = checks.run_checks(tags=["playground"])
    if problems:
        raise ImproperlyConfigured(problems[0].msg)
    url = redis_url()
    if url:
        _check_redis(url)
    migration_lock = _sqlite_lock
    if connection.vendor == "postgresql":
        migration_lock = _postgresql_lock
    with migration_lock(), database_needed():
        _migrate()


@contextmanager
def database_needed() -> Iterator[None]:
    """Turn a database error into a one-line refusal to start."""
    try:
        yield
    except DatabaseError as error:
        cause = str(error).partition("\n")[0]
        message = _("Cannot use the database (%(cause)s): check DATABASE_URL and the disk.")
        raise ImproperlyConfigured(message % {"cause": cause}) from None


def _check_redis(url: str) -> None:
    import redis

    try:
        with redis.Redis.from_url(url, socket_timeout=5, socket_connect_timeout=5) as client:
            client.ping()
    except redis.AuthenticationError:
        raise ImproperlyConfigured(_("Redis refused the user or password in REDIS_URL.")) from None
    except (redis.RedisError, ValueError, TypeError):
        raise ImproperlyConfigured(_("Redis cannot be reached: check that it is running, and REDIS_URL.")) from None


@contextmanager
def _postgresql_lock() -> Iterator[None]:
    """Hold the lock on a connection of its own, because the pool reports every failure to connect as a time-out."""
    import psycopg

    try:
        direct = psycopg.connect(**connection.get_connection_params(), autocommit=True)
    except (psycopg.Error, UnicodeError) as error:
        raise ImproperlyConfigured(_explain_connection_error(error)) from None
    with direct:
        direct.execute("SET lock_timeout = 0")
        direct.execute(f"SELECT pg_advisory_lock({MIGRATION_LOCK})")
        yield


def _explain_connection_error(error: Exception) -> str:
    for words, explanation in POSTGRESQL_FAULTS.items():
        if words in str(error):
            return _(explanation)
    return _("PostgreSQL cannot be reached: check that it is running, and the host, port and options in DATABASE_URL.")


@contextmanager
def _sqlite_lock() -> Iterator[None]:
    with (settings.DATA_DIR / "start.lock").open("ab") as file:
        locks.lock(file, locks.LOCK_EX)
        yield


def _migrate() -> None:
    tables = connection.introspection.table_names()
    if not tables:
        create_tables()
        return
    known = migration_names()
    applied = MigrationRecorder(connection).applied_migrations().keys()
    if known <= applied:
        return
    apps = {app for app, _name in known} | {"django"}
    foreign = [table for table in tables if table.split("_")[0] not in apps]
    foreign += [f"{app}.{name}" for app, name in applied if (app, name) not in known]
    if foreign:
        message = _(
            "The database holds another application’s data (%(name)s). Point DATABASE_URL at an empty database."
        )
        raise ImproperlyConfigured(message % {"name": foreign[0]})
    call_command("migrate", verbosity=0)
