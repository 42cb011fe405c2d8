"""Fills an empty database straight from the models, which takes a small part of the time that all the migrations take.

So a migration may convert rows, but must not add any, or anything else, that a new database needs.
A test checks that both ways give the same database.
"""

from importlib.util import find_spec
from pkgutil import iter_modules

from django.apps import apps
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder


def create_tables() -> None:
    """Make every table and record every migration as applied, in one transaction."""
    Migration = MigrationRecorder.Migration
    names = sorted(migration_names())
    with connection.schema_editor() as editor:
        editor.create_model(Migration)
        for model in apps.get_models():
            if model._meta.can_migrate(connection):
                editor.create_model(model)
        Migration.objects.bulk_create(Migration(app=app, name=name) for app, name in names)


def migration_names() -> set[tuple[str, str]]:
    """Return the app and the name of every migration. They are not imported, because each start would wait for that."""
    names = set()
    for app in apps.get_app_configs():
        package_name, _is_explicit = MigrationLoader.migrations_module(app.label)
        package = find_spec(package_name) if package_name else None
        if package:
            names |= {(app.label, module.name) for module in iter_modules(package.submodule_search_locations)}
    return names
