"""Exports prompts to a folder. It deletes nothing, and replaces a file only if a version holds what the file does."""

import secrets
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from playground.accounts.models import User
from playground.prompts.content import Content
from playground.prompts.files.prompt_files import write_prompt_file
from playground.prompts.files.reading import read_yaml
from playground.prompts.files.values import FileError
from playground.prompts.lookup import newest_with, prompts_of, version_of
from playground.prompts.models import Prompt

from . import layout, wording

# A history file repeats what the prompt's own file shows line by line, so a diff need only name it.
# Not translated: git reads this.
GIT_ATTRIBUTES = "*.yaml -diff linguist-generated gitlab-generated\n"


class ExportedPrompt(Struct, frozen=True):
    prompt: Prompt
    path: Path
    # The history lacks these versions, or has others under their numbers.
    missing_numbers: list[int]
    is_outdated: bool

    @property
    def written(self) -> list[Path]:
        paths = [layout.version_path(self.path, number) for number in self.missing_numbers]
        if self.is_outdated:
            paths.append(self.path)
        return paths


class FolderExport(Struct, frozen=True):
    prompts: list[ExportedPrompt]
    # These prompt files name no prompt of this member's, perhaps because it was renamed or deleted.
    left_over: list[Path]


def export_folder(user: User, folder: Path) -> FolderExport:
    """Raise `FileError`. Every file is checked before any is written."""
    prompts = sorted(prompts_of(user), key=lambda prompt: prompt.name)
    existing = _prompt_files_by_name(folder, {prompt.name for prompt in prompts})
    taken_keys = {layout.stem_key(path.stem) for path in layout.yaml_files_in(folder)}
    plans = []
    for prompt in prompts:
        path = existing.pop(prompt.name, None)
        if path is None:
            path = folder / f"{layout.free_stem(prompt.name, taken_keys)}.yaml"
            taken_keys.add(layout.stem_key(path.stem))
        plans.append(ExportedPrompt(prompt, path, _missing_numbers(prompt, path), _is_outdated(prompt, path)))

    for plan in plans:
        _write_prompt(plan)
    attributes = folder / layout.HISTORY_FOLDER / ".gitattributes"
    if plans and not attributes.exists():
        _write(attributes, GIT_ATTRIBUTES)
    return FolderExport(plans, left_over=list(existing.values()))


def _prompt_files_by_name(folder: Path, exported_names: Collection[str]) -> dict[str, Path]:
    paths: dict[str, Path] = {}
    for path in layout.yaml_files_in(folder):
        try:
            document = read_yaml(path)
            if not layout.is_prompt(document):
                continue
            name = layout.name_in(document, path)
        except FileError:
            # With a history it is a prompt that someone is editing. Without one it is no concern of ours.
            if layout.history_folder(path).exists():
                raise
            continue
        if name in paths and name in exported_names:
            raise document.at("name").error(wording.SAME_NAME(file=str(paths[name]), name=name))
        paths[name] = path
    return paths


def _missing_numbers(prompt: Prompt, prompt_file: Path) -> list[int]:
    missing = []
    for number in range(1, prompt.latest_number + 1):
        path = layout.version_path(prompt_file, number)
        if path.exists():
            content = layout.read_version_file(path).content
            if version_of(prompt, number).content.is_same_as(content):
                continue
            _check_is_stored(prompt, path, content)
        missing.append(number)
    return missing


def _is_outdated(prompt: Prompt, path: Path) -> bool:
    """A file that holds the latest version is left as it is, with its comments."""
    if not path.exists():
        return True
    content = layout.content_in(read_yaml(path))
    if version_of(prompt).content.is_same_as(content):
        return False
    _check_is_stored(prompt, path, content)
    return True


def _check_is_stored(prompt: Prompt, path: Path, content: Content) -> None:
    if newest_with(prompt.versions.all(), content) is None:
        raise FileError(str(path), None, wording.NOT_IMPORTED(name=prompt.name))


def _write_prompt(plan: ExportedPrompt) -> None:
    prompt = plan.prompt
    # The prompt's file is first, because an older one beside a newer history would be read as an edit.
    if plan.is_outdated:
        _write(plan.path, write_prompt_file(prompt.name, version_of(prompt).content))
    for number in plan.missing_numbers:
        _write(layout.version_path(plan.path, number), layout.write_version_file(version_of(prompt, number)))


def _write(path: Path, text: str) -> None:
    """An export that is interrupted leaves no file half written."""
    partial = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_bytes(text.encode())
        partial.replace(path)
    except OSError as error:
        raise FileError(str(path), None, wording.UNWRITABLE(reason=error.strerror or "")) from None
    finally:
        with suppress(OSError):
            partial.unlink()
