"""Turns a prompt's version into a conversation's settings and back, and finds the version that settings equal."""

import re
from typing import Any

from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _
from msgspec import Struct
from msgspec.structs import replace

from playground.accounts.models import User
from playground.language.refusals import NotFound
from playground.prompts.content import Content
from playground.prompts.lookup import get_version, visible_prompts
from playground.prompts.models import PromptVersion
from playground.prompts.references import VersionRef
from playground.storage.prepared import prepared
from playground.wire.requests.settings import Settings

# A version's key is its prompt's id and its number, which a form or a variant can hold as text.
VERSION_KEY = re.compile(r"([0-9a-f]{16}) ([0-9]{1,9})")
# A list of versions to choose from has this many of each prompt's latest.
LISTED_VERSIONS = 50
REF_COLUMNS = ("prompt", "prompt__name", "number")


class UsedVersion(Struct, frozen=True):
    """The version that some settings equal, or else the one that they were edited from."""

    ref: VersionRef
    is_edited: bool
    # This is the username of the prompt's owner if the team can see the prompt, and otherwise empty.
    team_owner: str = ""

    @property
    def key(self) -> str:
        return key_of(self.ref)

    def __str__(self) -> str:
        if self.is_edited:
            return _("%(version)s (edited)") % {"version": self.ref}
        return str(self.ref)


def key_of(ref: VersionRef) -> str:
    return f"{ref.prompt_id} {ref.number}"


def version_by_key(user: User, key: str) -> PromptVersion:
    """Raise `NotFound`."""
    match = VERSION_KEY.fullmatch(key)
    if match is None:
        raise NotFound
    return get_version(user, match[1], int(match[2]))


def content_of(settings: Settings) -> Content:
    return Content(settings.without_templating(), settings.template)


def settings_of_version(version: PromptVersion, variables: dict[str, str]) -> Settings:
    return replace(
        version.settings,
        template=version.messages,
        fills_variables=True,
        variables=variables,
        based_on=key_of(version.ref),
    )


def used_versions(user: User, all_settings: list[Settings]) -> list[UsedVersion | None]:
    """Return the version of each of the settings, with one query.

    Of several versions with the same content, that is the one that was loaded, or else the first of its prompt.
    A colleague's prompt counts only for settings that were loaded from it.
    """
    if not all_settings:
        return []
    digests = [content_of(settings).digest for settings in all_settings]
    loaded = list(filter(None, map(loaded_version, all_settings)))
    prompt_ids = list({ref.prompt_id for ref in loaded})
    rows = _candidates(user.pk, list(set(digests)), prompt_ids, list({ref.number for ref in loaded}))
    found = []
    team_owners = {}
    for digest, listed, owner, *columns in rows:
        ref = VersionRef(*columns)
        found.append((digest, ref))
        if listed:
            team_owners[ref.prompt_id] = owner
    colleagues_ids = {id for id, owner in team_owners.items() if owner != user.username}

    used: list[UsedVersion | None] = []
    for digest, settings in zip(digests, all_settings, strict=True):
        unrelated_ids = colleagues_ids - {settings.based_on.partition(" ")[0]}
        candidates = [(its_digest, ref) for its_digest, ref in found if ref.prompt_id not in unrelated_ids]
        version = _choose(candidates, digest, settings.based_on)
        if version:
            version = UsedVersion(version.ref, version.is_edited, team_owners.get(version.ref.prompt_id, ""))
        used.append(version)
    return used


def loaded_version(settings: Settings) -> VersionRef | None:
    """Return the version that the settings were loaded from, without its name. It may be gone or private by now."""
    match = VERSION_KEY.fullmatch(settings.based_on)
    if match is None:
        return None
    return VersionRef(match[1], "", int(match[2]))


def refs_by_key(user: User, keys: set[str]) -> dict[str, VersionRef]:
    """Return those of these versions that still exist."""
    return _by_key(_versions_of(user).filter(_having_keys(keys)))


def listed_versions(user: User, chosen_keys: set[str]) -> dict[str, str]:
    """Return the labels of each prompt's latest versions and of the chosen ones, by key. The user's own are first."""
    is_recent = Q(number__gt=F("prompt__latest_number") - LISTED_VERSIONS)
    versions = _versions_of(user).filter(is_recent | _having_keys(chosen_keys))
    rows = versions.order_by("prompt__name", "-number").values_list("prompt__owner__username", *REF_COLUMNS)
    own = {}
    colleagues = {}
    for owner, *columns in rows:
        ref = VersionRef(*columns)
        if owner == user.username:
            own[key_of(ref)] = str(ref)
        else:
            colleagues[key_of(ref)] = f"{ref} · {owner}"
    return own | colleagues


def _choose(found: list[tuple[str, VersionRef]], digest: str, based_on: str) -> UsedVersion | None:
    loaded = next((ref for _digest, ref in found if key_of(ref) == based_on), None)
    equal = [ref for its_digest, ref in found if its_digest == digest]
    if loaded is None:
        candidates = equal
    elif loaded in equal:
        candidates = [loaded]
    else:
        candidates = [ref for ref in equal if ref.prompt_id == loaded.prompt_id] or equal
    if candidates:
        return UsedVersion(candidates[0], is_edited=False)
    if loaded:
        return UsedVersion(loaded, is_edited=True)
    return None


@prepared
def _candidates(
    user_id: int, digests: list[str], prompt_ids: list[str], numbers: list[int]
) -> QuerySet[PromptVersion, Any]:
    """Select the versions that have one of the digests, or one of the numbers in one of the prompts."""
    wanted = Q(digest__in=digests) | Q(prompt__in=prompt_ids, number__in=numbers)
    versions = _versions_of(user_id).filter(wanted).order_by("pk")
    return versions.values_list("digest", "prompt__listed", "prompt__owner__username", *REF_COLUMNS)


def _versions_of(user: User | int) -> QuerySet[PromptVersion]:
    return PromptVersion.objects.filter(prompt__in=visible_prompts(user))


def _having_keys(keys: set[str]) -> Q:
    condition = Q(pk__in=[])
    for match in filter(None, map(VERSION_KEY.fullmatch, keys)):
        condition |= Q(prompt=match[1], number=int(match[2]))
    return condition


def _by_key(versions: QuerySet[PromptVersion]) -> dict[str, VersionRef]:
    refs = [VersionRef(*columns) for columns in versions.values_list(*REF_COLUMNS)]
    return {key_of(ref): ref for ref in refs}
