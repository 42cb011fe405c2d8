"""gettext for the folders that do not import Django. The others use `django.utils.translation`."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from gettext import NullTranslations
from typing import Protocol


class Translator(Protocol):
    def gettext(self, message: str, /) -> str: ...

    def ngettext(self, singular: str, plural: str, number: int, /) -> str: ...

    def get_language(self) -> str | None: ...


class English(NullTranslations):
    def get_language(self) -> str:
        return "en"


class RememberedTranslations:
    """Asks another translator each question only once."""

    def __init__(self, translator: Translator) -> None:
        self.gettext = cache(translator.gettext)
        self.ngettext = cache(translator.ngettext)
        self.get_language = cache(translator.get_language)


_translator: Translator = English()
_remembered: ContextVar[RememberedTranslations] = ContextVar("remembered_translations")


def use_translator(translator: Translator) -> None:
    """Make the core speak the language of each request. Until this is called, it speaks English."""
    global _translator
    _translator = translator


@contextmanager
def in_one_language() -> Iterator[None]:
    """Speed up code that writes thousands of phrases or numbers. The language must not be changed inside."""
    token = _remembered.set(RememberedTranslations(_translator))
    try:
        yield
    finally:
        _remembered.reset(token)


def get_language() -> str:
    return _remembered.get(_translator).get_language() or "en"


def gettext(message: str) -> str:
    return _remembered.get(_translator).gettext(message) if message else ""


def ngettext(singular: str, plural: str, number: int) -> str:
    return _remembered.get(_translator).ngettext(singular, plural, number)


def gettext_noop(message: str) -> str:
    """Mark a text in a table for translation. Whoever shows it passes it to `gettext`."""
    return message
