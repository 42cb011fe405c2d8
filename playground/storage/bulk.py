"""Writes thousands of rows with one prepared statement. `bulk_create` spends most of its time composing SQL."""

from collections.abc import Sequence
from functools import cache
from itertools import chain
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import BigIntegerField, BooleanField, CharField, Field, IntegerField, Model, TextField

ROWS_WORTH_COPYING = 4
# SQLite inserts a quarter faster in groups. With one size of group, it prepares only two statements.
ROWS_A_STATEMENT = 16
PLAIN_TYPES: dict[type, type] = {
    CharField: str,
    TextField: str,
    IntegerField: int,
    BigIntegerField: int,
    BooleanField: bool,
}


def insert_values(model: type[Model], columns: list[str], rows: Sequence[Any], replacing: bool = False) -> None:
    """Insert tuples of texts, whole numbers and bytes. With `replacing`, the first column is the primary key."""
    if not rows:
        return
    database = connections[DEFAULT_DB_ALIAS]
    names = [database.ops.quote_name(column) for column in columns]
    table = f"{model._meta.db_table} ({', '.join(names)})"
    placeholders = f"({', '.join(['%s'] * len(names))})"
    statement = f"INSERT INTO {table} VALUES {placeholders}"
    if replacing:
        assignments = ", ".join(f"{name} = EXCLUDED.{name}" for name in names[1:])
        _execute(f"{statement} ON CONFLICT ({names[0]}) DO UPDATE SET {assignments}", rows)
    elif database.vendor == "postgresql" and len(rows) >= ROWS_WORTH_COPYING:
        _copy(table, rows)
    else:
        starts = range(0, len(rows) - ROWS_A_STATEMENT + 1, ROWS_A_STATEMENT)
        groups = [list(chain.from_iterable(rows[start : start + ROWS_A_STATEMENT])) for start in starts]
        _execute(statement + f", {placeholders}" * (ROWS_A_STATEMENT - 1), groups)
        _execute(statement, rows[len(groups) * ROWS_A_STATEMENT :])


def insert(rows: Sequence[Model], ignore_conflicts: bool = False) -> None:
    """Insert rows of one model, without reading back the ids that the database gives. Call it in a transaction."""
    if not rows:
        return
    for row in rows:
        row._state.adding = False
    statement, fields = _insertion(type(rows[0]))
    if ignore_conflicts:
        statement += " ON CONFLICT DO NOTHING"
    _execute(statement, _values(rows, fields))


def insert_numbered(row: Model) -> None:
    """Insert one row, and set the id that the database gives it."""
    database = connections[DEFAULT_DB_ALIAS]
    statement, fields = _insertion(type(row))
    [values] = _values([row], fields)
    with database.cursor() as cursor:
        if database.vendor == "sqlite":
            cursor.execute(statement, values)
            row.pk = cursor.lastrowid
        else:
            cursor.execute(f"{statement} RETURNING {row._meta.pk.column}", values)
            [row.pk] = cursor.fetchone()
    row._state.adding = False
    row._state.db = DEFAULT_DB_ALIAS


def update(rows: Sequence[Model], names: Sequence[str]) -> None:
    """Save these fields of rows of one model. Call it in a transaction."""
    if not rows:
        return
    database = connections[DEFAULT_DB_ALIAS]
    meta = rows[0]._meta
    fields = [field for field in meta.concrete_fields if field.name in names]
    *assignments, condition = (f"{database.ops.quote_name(str(field.column))} = %s" for field in [*fields, meta.pk])
    statement = f"UPDATE {meta.db_table} SET {', '.join(assignments)} WHERE {condition}"
    _execute(statement, _values(rows, [*fields, meta.pk]))


def _execute(statement: str, rows: Sequence[Any]) -> None:
    if not rows:
        return
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        # On PostgreSQL, `executemany` sets up a pipeline, which does not pay for one row.
        if len(rows) == 1:
            cursor.execute(statement, rows[0])
        else:
            cursor.executemany(statement, rows)


def _copy(table: str, rows: Sequence[Any]) -> None:
    """PostgreSQL parses and plans each INSERT of a batch, but a COPY only once."""
    database = connections[DEFAULT_DB_ALIAS]
    with database.cursor() as cursor, database.wrap_database_errors, cursor.copy(f"COPY {table} FROM STDIN") as copy:
        for row in rows:
            copy.write_row(row)


@cache
def _insertion(model: type[Model]) -> "tuple[str, list[Field[Any, Any]]]":
    """Return the statement that inserts one row, and the fields whose values it takes."""
    meta = model._meta
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
    columns = ", ".join(connections[DEFAULT_DB_ALIAS].ops.quote_name(str(field.column)) for field in fields)
    placeholders = ", ".join(["%s"] * len(fields))
    return f"INSERT INTO {meta.db_table} ({columns}) VALUES ({placeholders})", fields


def _values(rows: Sequence[Model], fields: "list[Field[Any, Any]]") -> list[list[Any]]:
    database = connections[DEFAULT_DB_ALIAS]
    # Preparing a value takes several calls, and is skipped where the value already has the field's own type.
    columns = [(field, field.attname, PLAIN_TYPES.get(type(field))) for field in fields]
    all_values = []
    for row in rows:
        values = []
        for field, name, plain_type in columns:
            value = getattr(row, name)
            if value is not None and type(value) is not plain_type:
                value = field.get_db_prep_save(value, database)
            values.append(value)
        all_values.append(values)
    return all_values
