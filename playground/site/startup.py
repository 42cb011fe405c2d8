"""What must hold before the first request."""

from django.core import checks
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor


def prepare() -> None:
    """Stops on a bad setting, and brings the database up to date."""
    if problems := checks.run_checks(tags=["playground"]):
        raise ImproperlyConfigured(problems[0].msg)
    try:
        _migrate()
    except OperationalError as error:
        raise ImproperlyConfigured(f"Cannot use the database: {error}. Check DATABASE_URL and the disk.") from None


def _migrate() -> None:
    executor = MigrationExecutor(connection)
    known = executor.loader.disk_migrations
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return
    apps = {app for app, _ in known} | {"django"}
    foreign = [table for table in connection.introspection.table_names() if table.split("_")[0] not in apps]
    foreign += [f"{app}.{name}" for app, name in executor.loader.applied_migrations if (app, name) not in known]
    if foreign:
        raise ImproperlyConfigured(
            f"The database holds another application’s data ({foreign[0]}). Point DATABASE_URL at an empty database."
        )
    call_command("migrate", verbosity=0)
