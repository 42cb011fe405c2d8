"""Where each file of a folder is, and what a version's file holds."""

import re
import sys
import unicodedata
from collections.abc import Collection
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from django.utils.text import slugify
from msgspec import Struct

from playground.prompts import names
from playground.prompts.content import Content
from playground.prompts.files.keys import require_target, write_content
from playground.prompts.files.prompt_files import PROMPT_FILE_KEYS, read_prompt_file
from playground.prompts.files.reading import read_yaml
from playground.prompts.files.values import FileError, YamlValue
from playground.prompts.files.wording import UNREADABLE
from playground.prompts.files.writing import write_yaml
from playground.prompts.models import LONGEST_AUTHOR, PromptVersion
from playground.prompts.saving import check_content

from . import wording

HISTORY_FOLDER = "history"
SUFFIXES = (".yaml", ".yml")
SUITE_KEYS = {"prompt", "variants", "rows", "checks"}
VERSION_STEM = re.compile(r"[0-9]{1,9}")
YEARS = range(2001, 3000)
LONGEST_STEM = 40
# Windows takes these for devices, whatever their suffix.
DEVICE_NAME = re.compile(r"con|prn|aux|nul|(com|lpt)[0-9]")


class VersionFile(Struct, frozen=True):
    path: Path
    content: Content
    author: str
    note: str
    created: datetime

    @property
    def number(self) -> int:
        return int(self.path.stem)


def entries_of(folder: Path) -> list[Path]:
    """Return all that is in the folder and not hidden, if the folder exists. Raise `FileError`."""
    try:
        return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    except FileNotFoundError:
        return []
    except OSError as error:
        raise FileError(str(folder), None, UNREADABLE(reason=error.strerror or "")) from None


def yaml_files_in(folder: Path) -> list[Path]:
    return [path for path in entries_of(folder) if path.suffix.lower() in SUFFIXES]


def history_folder(prompt_file: Path) -> Path:
    return prompt_file.parent / HISTORY_FOLDER / prompt_file.stem


def version_path(prompt_file: Path, number: int) -> Path:
    return history_folder(prompt_file) / f"{number:04}.yaml"


def version_paths(prompt_file: Path) -> list[Path]:
    """Return the files of the prompt's history, oldest first."""
    paths = [path for path in yaml_files_in(history_folder(prompt_file)) if VERSION_STEM.fullmatch(path.stem)]
    return sorted(paths, key=lambda path: int(path.stem))


def is_prompt(document: YamlValue) -> bool:
    """Return whether a file is meant as a prompt. Suites and other YAML files may be in the same folder."""
    if not isinstance(document.plain, dict):
        return False
    keys = document.plain.keys()
    return not keys & SUITE_KEYS and bool(keys & set(PROMPT_FILE_KEYS) - {"name"})


def name_in(document: YamlValue, path: Path) -> str:
    """Return the prompt's name, which is the file's own if it gives none. Raise `FileError`."""
    name = path.stem
    # A file's name that is not printable may not be text at all.
    if "name" in document or not name.isprintable():
        name = document["name"].text()
    with document.at("name").blamed():
        return names.checked_name(name)


def note_in(document: YamlValue) -> str:
    if "note" not in document:
        return ""
    with document["note"].blamed():
        return names.checked_note(document["note"].text())


def content_in(document: YamlValue) -> Content:
    """Return content that can be stored as a version. Raise `FileError`."""
    content = read_prompt_file(document)
    require_target(content.settings, document)
    with document.at("messages").blamed():
        check_content(content)
    return content


def read_version_file(path: Path) -> VersionFile:
    """Raise `FileError`."""
    document = read_yaml(path)
    content = content_in(document)
    author = document["author"].text()
    if len(author) > LONGEST_AUTHOR or "\0" in author or "\n" in author:
        raise document["author"].error(wording.INVALID_AUTHOR(limit=LONGEST_AUTHOR))
    return VersionFile(path, content, author, note_in(document), _read_time(document["created"]))


def write_version_file(version: PromptVersion) -> str:
    """The name is left out, so that renaming a prompt changes none of these."""
    facts = {"author": version.author, "created": version.created.astimezone(UTC).isoformat()}
    if version.note:
        facts["note"] = version.note
    return write_yaml(facts | write_content(version.content))


def stem_key(stem: str) -> str:
    """Return what two names have in common if Windows or macOS takes them for one."""
    return unicodedata.normalize("NFKC", stem).upper().casefold()


def free_stem(name: str, taken_keys: Collection[str]) -> str:
    """Return a file name, without its suffix, that is safe on every system and has none of these `stem_key`s."""
    words = re.sub(r"[/\\.:]", " ", name)
    stem = slugify(words, allow_unicode=sys.getfilesystemencoding() == "utf-8")[:LONGEST_STEM].rstrip("-") or "prompt"
    if DEVICE_NAME.fullmatch(stem):
        stem += "-prompt"
    candidate = stem
    numbers = count(2)
    while stem_key(candidate) in taken_keys:
        candidate = f"{stem}-{next(numbers)}"
    return candidate


def _read_time(value: YamlValue) -> datetime:
    invalid = value.error(wording.INVALID_TIME(first=str(YEARS[0]), last=str(YEARS[-1])))
    try:
        time = datetime.fromisoformat(value.text())
    except ValueError:
        raise invalid from None
    if time.tzinfo is None or time.year not in YEARS:
        raise invalid
    return time
