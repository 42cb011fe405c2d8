"""Queries whose SQL is composed once. Composing takes Django ten times as long as SQLite takes to answer.

    @prepared
    def rates_of(provider: str, models: list[str]) -> QuerySet[Rate]:
        return Rate.objects.filter(provider=provider, model__in=models)

    rates = rates_of(provider.id, provider.models)    # a list

The function is called only to compose the SQL, and with placeholders. So it may use its arguments only as the values
of lookups, and nothing else in it may vary. An argument is a time, a text, a whole number, or a list of the last two.
"""

from collections.abc import Callable
from datetime import datetime
from functools import cache, lru_cache, wraps
from itertools import count, islice
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Model, QuerySet
from django.db.models.query import get_related_populators
from msgspec import Struct

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

SHAPES_A_QUERY = 16


class _Position(Struct, frozen=True):
    index: int


class _Placeholder(Expression):
    """It stands for one value or for a whole list. A lookup on a foreign key would convert the items of a real list."""

    def __init__(self, indexes: list[int]) -> None:
        super().__init__()
        self.indexes = indexes

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return ", ".join(["%s"] * len(self.indexes)), tuple(map(_Position, self.indexes))


class _Statement:
    """It gives models, with any that `select_related` names, or the tuples of `values_list`."""

    def __init__(self, queryset: QuerySet[Any, Any]) -> None:
        compiler: Any = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.parameters = compiler.as_sql()
        self.compiler = compiler
        self.model = queryset.model
        self.gives_tuples = compiler.query.selected is not None
        columns = [column for column, _, _ in compiler.select]
        self.converters = compiler.get_converters(columns)
        if not self.gives_tuples:
            self.names = [columns[index].target.attname for index in compiler.klass_info["select_fields"]]
            # The type stubs describe a later Django.
            populators_for: Any = get_related_populators
            self.populators = populators_for(compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)

    def run(self, values: list[Any]) -> list[Any]:
        parameters = [values[each.index] if isinstance(each, _Position) else each for each in self.parameters]
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(self.sql, parameters)
            rows: Any = cursor.fetchall()
        if self.converters:
            rows = self.compiler.apply_converters(rows, self.converters)
        if self.gives_tuples:
            return list(map(tuple, rows))
        return list(map(self._model_of, rows))

    def _model_of(self, row: list[Any]) -> Any:
        instance = self.model.from_db(DEFAULT_DB_ALIAS, self.names, row[: len(self.names)])
        for populator in self.populators:
            populator.populate(row, instance)
        return instance


def prepared(query: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    @lru_cache(SHAPES_A_QUERY)
    def statement_for(lengths: tuple[int | None, ...]) -> _Statement:
        indexes = count()
        build: Callable[..., QuerySet[Any, Row]] = query
        return _Statement(build(*(_Placeholder(list(islice(indexes, length or 1))) for length in lengths)))

    @wraps(query)
    def run(*arguments: Arguments.args, **_: Arguments.kwargs) -> list[Row]:
        values: list[Any] = []
        lengths: list[int | None] = []
        for argument in arguments:
            if isinstance(argument, list):
                padded = _padded(argument)
                values += padded
                lengths.append(len(padded))
            else:
                values.append(_for_database(argument))
                lengths.append(None)
        return statement_for(tuple(lengths)).run(values)

    return run


def lock_row(row: Model, no_key: bool = False) -> None:
    """Lock the row until the transaction ends, or raise `DoesNotExist`. SQLite has one writer, and no such lock."""
    can_lock = connections[DEFAULT_DB_ALIAS].features.has_select_for_update
    if can_lock and not _locking_query(type(row), no_key)(row.pk):
        raise row.DoesNotExist  # type: ignore[attr-defined]


@cache
def _locking_query(model: type[Model], no_key: bool) -> Callable[[Any], list[Any]]:
    return prepared(lambda pk: model._base_manager.filter(pk=pk).select_for_update(no_key=no_key).values_list("pk"))


def _for_database(value: object) -> object:
    if isinstance(value, datetime):
        return connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value(value)
    return value


def _padded(values: list[Any]) -> list[Any]:
    """Fill the list up to a power of two with NULL, which matches nothing, so that few lengths need their own SQL."""
    length = 1 << max(len(values) - 1, 0).bit_length()
    return values + [None] * (length - len(values))
