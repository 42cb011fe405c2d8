"""Imports a folder of prompts: all of it or nothing, and only what is not here yet."""

from dataclasses import dataclass, field
from pathlib import Path

from django.db import transaction
from django.db.models import Q
from msgspec import Struct

from playground.accounts.models import User
from playground.prompts.content import Content
from playground.prompts.files.keys import check_settings
from playground.prompts.files.reading import read_yaml
from playground.prompts.files.values import FileError, YamlValue
from playground.prompts.lookup import newest_with
from playground.prompts.models import Prompt
from playground.prompts.saving import add_version, locked_prompt
from playground.providers.registry import load_connections

from . import layout, wording
from .layout import VersionFile


class PromptFile(Struct, frozen=True):
    path: Path
    document: YamlValue
    name: str
    note: str
    content: Content
    history: list[VersionFile]


class ImportedPrompt(Struct, frozen=True):
    name: str
    added: range
    # This is the version that its file holds. It is before the latest if later ones were saved here.
    file_number: int
    latest_number: int
    # Some versions have other numbers here than in the folder.
    is_renumbered: bool


@dataclass
class FolderImport:
    prompts: list[ImportedPrompt] = field(default_factory=list)
    # These are YAML files and history folders that belong to no prompt.
    skipped: list[Path] = field(default_factory=list)


def import_folder(user: User, folder: Path) -> FolderImport:
    """Raise `FileError`, and then nothing is changed."""
    result = FolderImport()
    files: dict[str, PromptFile] = {}
    for path in layout.yaml_files_in(folder):
        document = read_yaml(path)
        if not layout.is_prompt(document):
            result.skipped.append(path)
            continue
        file = _read(path, document)
        if file.name in files:
            raise document.at("name").error(wording.SAME_NAME(file=str(files[file.name].path), name=file.name))
        files[file.name] = file
    if not files:
        raise FileError(str(folder), None, wording.NO_PROMPT_FILES())
    result.skipped += _unread_history(folder, list(files.values()))

    with transaction.atomic():
        # Two imports lock their prompts in the same order.
        result.prompts = [_store(user, files[name]) for name in sorted(files)]
    return result


def _read(path: Path, document: YamlValue) -> PromptFile:
    content = layout.content_in(document)
    history = [layout.read_version_file(each) for each in layout.version_paths(path)]
    return PromptFile(path, document, layout.name_in(document, path), layout.note_in(document), content, history)


def _unread_history(folder: Path, files: list[PromptFile]) -> list[Path]:
    read_stems = {layout.stem_key(file.path.stem) for file in files}
    entries = layout.entries_of(folder / layout.HISTORY_FOLDER)
    unread = [path for path in entries if layout.stem_key(path.name) not in read_stems]
    for file in files:
        versions = {version.path for version in file.history}
        unread += [path for path in layout.yaml_files_in(layout.history_folder(file.path)) if path not in versions]
    return unread


def _store(user: User, file: PromptFile) -> ImportedPrompt:
    prompt = locked_prompt(user, file.name)
    latest_before = prompt.latest_number
    numbers = [_store_version(prompt, file, version, latest_before) for version in file.history]

    # The file is as it was exported or last imported, unless it holds a version from before those.
    last_seen = max([prompt.imported_number, *numbers[-1:]])
    if prompt.latest_number > latest_before:
        last_seen = prompt.latest_number
    held = newest_with(prompt.versions.filter(number__gte=last_seen), file.content)
    if held is None:
        if not any(version.content.is_same_as(file.content) for version in file.history):
            check_settings(load_connections(), file.content.settings, file.document)
        held = add_version(prompt, file.content.reusable(), user.username, file.note)
    Prompt.objects.filter(pk=prompt.pk).update(imported_number=held.number)

    return ImportedPrompt(
        name=prompt.name,
        added=range(latest_before + 1, prompt.latest_number + 1),
        file_number=held.number,
        latest_number=prompt.latest_number,
        is_renumbered=numbers != [version.number for version in file.history],
    )


def _store_version(prompt: Prompt, file: PromptFile, version: VersionFile, latest_before: int) -> int:
    """Return the number that the version has here. One that is missing is added after the others."""
    stored = prompt.versions.filter(number__lte=latest_before)
    same_number = stored.filter(number=version.number)
    same_save = Q(created=version.created, author=version.author)
    # Two installations that import one edit each save it with a time of their own.
    found = newest_with(same_number, version.content) or newest_with(stored.filter(same_save), version.content)
    if found:
        return found.number
    if same_number.filter(same_save).exists():
        problem = wording.HISTORY_EDITED(number=str(version.number), file=str(file.path))
        raise FileError(str(version.path), 1, problem)
    return add_version(prompt, version.content, version.author, version.note, version.created).number
