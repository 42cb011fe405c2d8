"""Makes variants from lists of values. Combinations that are invalid, or that run like another, are left out."""

import hashlib
import math
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import product

import msgspec
from django.utils.translation import gettext as _
from msgspec import Struct
from msgspec.structs import replace

from playground.catalog.data import NEVER_REPEATED
from playground.conversations.comparisons.labels import SEPARATOR, value_label
from playground.conversations.comparisons.variants import Changes, DerivedVariant, derive
from playground.conversations.prompting.versions import key_of
from playground.experiments.suites.suite import MAX_VARIANTS
from playground.experiments.suites.variants import Variant
from playground.experiments.suites.wording import NO_VARIANTS
from playground.language.phrases import Phrase, UserError
from playground.providers.registry import Connection
from playground.runs.wording import NO_API_KEY
from playground.wire.formats.base import Unsendable
from playground.wire.importing.findings import Finding
from playground.wire.requests.request import build

from . import wording

MAX_COMBINATIONS = 200

# The values to try, by the name of the axis.
ValueLists = dict[str, list[str]]


@dataclass(frozen=True, eq=False)
class Combination:
    # A name, a removal or the choice of baseline is kept under this. It does not change as the prompt is edited.
    key: str
    # This names its values as they were typed.
    label: str
    base: Variant
    derived: DerivedVariant

    @property
    def variant(self) -> Variant:
        """If its base has a name, so has it, such as "refunds v3 · effort low"."""
        derived = self.derived
        name = self.label if self.base.name else ""
        return replace(
            self.base,
            settings=derived.settings,
            messages=derived.messages,
            name=name,
            provider_name=derived.provider_name,
        )


class LeftOut(Struct, frozen=True):
    label: str
    reasons: list[Phrase]


@dataclass
class Sweep:
    kept: list[Combination] = field(default_factory=list)
    # The person has removed these.
    removed: list[Combination] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    # What was dropped from the bases, and what had to change for another provider, format or model.
    notes: list[Phrase] = field(default_factory=list)
    problem: Phrase | None = None


def base_keys(stored: list[Variant]) -> list[str]:
    """Return a key for each base, which stays the same when others are added or removed."""
    seen = Counter[str]()
    keys = []
    for base in stored:
        name = ""
        if base.prompt_version:
            name = key_of(base.prompt_version)
        seen[name] += 1
        keys.append(f"{name} {seen[name]}")
    return keys


def combination_key(base_key: str, changes: Changes) -> str:
    return hashlib.blake2b(msgspec.json.encode([base_key, changes], order="sorted"), digest_size=6).hexdigest()


def make_sweep(
    connections: dict[str, Connection],
    bases: list[Variant],
    common_changes: Changes,
    lists: ValueLists,
    removed_keys: Collection[str],
) -> Sweep:
    """Try each base with each combination of values. Raise `UserError` if there are too many to look at."""
    count = len(bases) * math.prod(map(len, lists.values()))
    if count > MAX_COMBINATIONS:
        raise UserError(wording.TOO_MANY_COMBINATIONS(combinations=count, limit=MAX_COMBINATIONS))

    combinations = list(_combinations(connections, bases, common_changes, lists))
    # With no lists, each variant was asked for one by one, so two alike are a test of chance.
    left_out = _combinations_to_leave_out(combinations, keeps_twins=not lists)
    sweep = Sweep(left_out=list(left_out.values()))
    for combination in combinations:
        if combination in left_out:
            continue
        if combination.key in removed_keys:
            sweep.removed.append(combination)
        else:
            sweep.kept.append(combination)
    sweep.notes = _notes(bases, [combination.derived for combination in sweep.kept])
    if not sweep.kept:
        sweep.problem = NO_VARIANTS()
    elif len(sweep.kept) > MAX_VARIANTS:
        sweep.problem = wording.TOO_MANY_VARIANTS(variants=len(sweep.kept), limit=MAX_VARIANTS)
    return sweep


def _combinations(
    connections: dict[str, Connection], bases: list[Variant], common_changes: Changes, lists: ValueLists
) -> Iterator[Combination]:
    varying = [name for name, values in lists.items() if len(values) > 1]
    never_repeated = dict.fromkeys(NEVER_REPEATED, "")
    for number, (base, base_key) in enumerate(zip(bases, base_keys(bases), strict=True), 1):
        for values in product(*lists.values()):
            changes = dict(zip(lists, values, strict=True))
            parts = [value_label(name, changes[name]) for name in varying]
            if base.name:
                parts.insert(0, base.name)
            elif len(bases) > 1:
                parts.insert(0, _("settings %(number)s") % {"number": number})
            elif not parts:
                parts = [value_label(name, text) for name, text in changes.items()] or [base.settings.model]
            derived = derive(connections, base.settings, common_changes | changes | never_repeated, base.messages)
            yield Combination(combination_key(base_key, changes), SEPARATOR.join(parts), base, derived)


def _combinations_to_leave_out(combinations: list[Combination], keeps_twins: bool) -> dict[Combination, LeftOut]:
    """Of those that run alike, the one that names its real effort level is kept."""
    left_out = {}
    kept_labels: dict[bytes, str] = {}
    for combination in sorted(combinations, key=lambda each: _has_effort_alias(each.derived)):
        derived = combination.derived
        reasons = _why_unsendable(derived)
        if reasons:
            left_out[combination] = LeftOut(combination.label, reasons)
            continue
        key = derived.equivalence_key + msgspec.json.encode([derived.messages, derived.settings.mocks])
        if key in kept_labels and not keeps_twins:
            left_out[combination] = LeftOut(combination.label, [wording.RUNS_THE_SAME(label=kept_labels[key])])
        else:
            kept_labels[key] = combination.label
    return left_out


def _has_effort_alias(variant: DerivedVariant) -> bool:
    target = variant.selection.target
    values = variant.settings.values
    return target.value_of("effort", values) != target.effort_level(values)


def _why_unsendable(variant: DerivedVariant) -> list[Phrase]:
    selection = variant.selection
    if selection.missing:
        return [selection.missing[0]]
    if not selection.connection.ready:
        return [NO_API_KEY(provider=variant.provider_name)]
    if variant.problems:
        return variant.problems
    try:
        build(selection.target, variant.settings, variant.messages)
    except Unsendable as error:
        return [error.phrase]
    return []


def _notes(bases: list[Variant], variants: list[DerivedVariant]) -> list[Phrase]:
    dropped = {path for base in bases for path in NEVER_REPEATED if base.settings.values.get(path)}
    notes = [wording.NEVER_REPEATED(field=path) for path in sorted(dropped)]
    for variant in variants:
        notes += map(_note_of, variant.findings)
        notes += variant.notes
    return list(dict.fromkeys(notes))


def _note_of(finding: Finding) -> Phrase:
    if finding.fix:
        return wording.CONVERSION_FIX(where=finding.where_label, problem=finding.description, fix=finding.fix)
    return wording.CONVERSION_NOTE(where=finding.where_label, problem=finding.description)
