"""A database that is made straight from the models equals one that the migrations made."""

import json
import os
import subprocess
import sys

from django.db.migrations.loader import MigrationLoader

from playground.storage.new_database import migration_names
from tests.faults.services import PostgreSQL
from tests.server import migrated_database
from tests.shared import ROOT

# The names of unnamed indexes and constraints follow renamed fields, and Django finds those by their columns.
DESCRIBE = """
import json
import django
django.setup()
from django.apps import apps
from django.db import connection
from playground.site.commands.startup import prepare
prepare()
named = {each.name for model in apps.get_models() for each in [*model._meta.indexes, *model._meta.constraints]}
facts = []
with connection.cursor() as cursor:
    for table in connection.introspection.table_names(include_views=True):
        # We use none of Django's permissions, which it fills in after migrating.
        if table in ("auth_permission", "auth_group_permissions", "django_content_type"):
            facts.append([table])
            continue
        for column in connection.introspection.get_table_description(cursor, table):
            facts.append([table, column.name, column.type_code, column.display_size, column.null_ok, column.default])
        for name, constraint in connection.introspection.get_constraints(cursor, table).items():
            keys = "columns", "primary_key", "unique", "foreign_key", "check", "index", "orders"
            facts.append([table, name in named and name, *map(constraint.get, keys)])
        cursor.execute(f'SELECT count(*) FROM "{table}"')
        facts.append([table, cursor.fetchone()])
    cursor.execute("SELECT app, name FROM django_migrations")
    facts += cursor.fetchall()
print(json.dumps(list(map(str, facts))))
"""


def python(folder, url, *arguments):
    environment = os.environ | {"PLAYGROUND_DATA_DIR": str(folder), "DATABASE_URL": url}
    environment["DJANGO_SETTINGS_MODULE"] = "playground.site.settings"
    return subprocess.check_output([sys.executable, *arguments], cwd=ROOT, env=environment)


def description(folder, url=""):
    return set(json.loads(python(folder, url, "-c", DESCRIBE)))


def test_on_sqlite(tmp_path):
    (tmp_path / "playground.sqlite3").write_bytes(migrated_database())
    assert description(tmp_path / "new") == description(tmp_path)


def test_on_postgresql(tmp_path):
    with PostgreSQL() as service:
        migrated = service.empty_database()
        python(tmp_path, migrated, "manage.py", "migrate", "--verbosity=0")
        assert description(tmp_path, service.empty_database()) == description(tmp_path, migrated)


def test_the_names_of_migrations_are_those_that_django_loads():
    assert migration_names() == MigrationLoader(None).disk_migrations.keys()
