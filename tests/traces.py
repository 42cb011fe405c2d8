"""Everything that the database holds, as text, for tests that look for what must not be there."""

import zlib

from django.db import connection


def database_text():
    values = []
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f'SELECT * FROM "{table}"')
            values += [value for row in cursor.fetchall() for value in row]
    return "\n".join(_text(value) for value in values)


def _text(value):
    if not isinstance(value, bytes | memoryview):
        return str(value)
    try:
        return zlib.decompress(value).decode("latin-1")
    except zlib.error:
        return bytes(value).decode("latin-1")
