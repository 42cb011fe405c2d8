"""A draft's variants: what its lists of values make, with the names, removals and baseline that the person chose."""

from collections.abc import Mapping
from functools import cached_property
from zlib import crc32

from django.utils.translation import gettext, ngettext
from msgspec import Struct
from msgspec.structs import replace

from playground.catalog.data import path_of
from playground.conversations.comparisons.variants import ROLES
from playground.experiments.datasets.building import first_few
from playground.experiments.models import ExperimentDraft
from playground.experiments.suites.design import Design
from playground.experiments.suites.variants import Variant
from playground.language.phrases import UserError
from playground.providers.registry import Connection
from playground.storage.fields import plain_text

from . import wording
from .axes import VALUES_PREFIX, Axis, available_axes
from .bases import Bases
from .sweep import Sweep, make_sweep

# A combination's key follows each of these in the name of an input.
NAME_PREFIX = "variant_name."
REMOVED_PREFIX = "removed."
LONGEST_NAME = 120


class UsedAxis(Struct, frozen=True):
    axis: Axis
    # What is ticked or typed, and the values that were read from it.
    inputs: list[str]
    values: list[str]


class VariantLine(Struct, frozen=True):
    key: str
    variant: Variant
    typed_name: str
    # It has this label unless a name is typed.
    default_label: str
    is_baseline: bool

    @property
    def details(self) -> list[str]:
        """Return what its name may hide: what it is, its model, its template messages and its tools."""
        variant = self.variant
        details = []
        if self.typed_name:
            details.append(self.default_label)
        if variant.name and variant.settings.wire_model not in self.default_label:
            details.append(variant.settings.wire_model)
        if variant.messages:
            count = len(variant.messages)
            details.append(
                ngettext("%(count)s template message", "%(count)s template messages", count) % {"count": count}
            )
        if variant.settings.tools:
            names = first_few([tool.name for tool in variant.settings.functions])
            details.append(gettext("tools: %(names)s") % {"names": ", ".join(names)})
        return details

    @property
    def input_id(self) -> str:
        """A redraw leaves the name's box alone, as it may be typed in, unless the id shows that its label is old."""
        return f"name-{self.key}-{crc32(self.default_label.encode(errors='replace'))}"


class DraftVariants:
    def __init__(self, draft: ExperimentDraft, texts: Mapping[str, str], connections: dict[str, Connection]) -> None:
        self.inputs = draft.inputs
        self.texts = texts
        self.bases = Bases(draft.bases, texts, connections)
        self.format = draft.bases[0].settings.format
        self.available_axes = available_axes(connections, self.format)
        try:
            self.sweep = self._make_sweep(connections)
        except UserError as error:
            self.sweep = Sweep(problem=error.phrase)

    @cached_property
    def lines(self) -> list[VariantLine]:
        keys = [combination.key for combination in self.sweep.kept]
        variants = [combination.variant for combination in self.sweep.kept]
        labels = Design(variants).labels()
        lines = []
        for index, (key, variant, label) in enumerate(zip(keys, variants, labels, strict=True)):
            typed_name = plain_text(" ".join(self.texts.get(NAME_PREFIX + key, "").split()))[:LONGEST_NAME]
            variant = replace(variant, name=typed_name or variant.name)
            lines.append(VariantLine(key, variant, typed_name, label, index == self.baseline))
        return lines

    @cached_property
    def baseline(self) -> int:
        """Return the index of the chosen variant. If that is gone, or none was chosen, it is the first."""
        keys = [combination.key for combination in self.sweep.kept]
        chosen = self.texts.get("baseline")
        return keys.index(chosen) if chosen in keys else 0

    @cached_property
    def used_axes(self) -> list[UsedAxis]:
        used = []
        for name in dict.fromkeys(self.inputs.get("axis", [])):
            if name in self.available_axes:
                axis = self.available_axes[name]
                inputs = self.inputs.get(VALUES_PREFIX + name, [])
                used.append(UsedAxis(axis, inputs, axis.read_values(inputs)))
        return used

    @property
    def unused_axes(self) -> list[Axis]:
        used_names = self.inputs.get("axis", [])
        return [axis for axis in self.available_axes.values() if axis.name not in used_names]

    def _make_sweep(self, connections: dict[str, Connection]) -> Sweep:
        common_changes = {}
        output_limit = self.texts.get("limit", "").strip()
        limit_path = path_of("max_output", self.format)
        if output_limit and limit_path:
            common_changes[limit_path] = output_limit
        lists = {used.axis.name: used.values for used in self.used_axes if used.values}
        removals = (name for name, text in self.texts.items() if text and name.startswith(REMOVED_PREFIX))
        removed_keys = {name.removeprefix(REMOVED_PREFIX) for name in removals}

        sweep = make_sweep(connections, self.bases.edited, common_changes, lists, removed_keys)
        if output_limit and any(ROLES.get(name) == "max_output" for name in lists):
            sweep.notes.append(wording.LIST_REPLACES_LIMIT())
        if "system" in lists and self.bases.versions:
            sweep.notes.append(wording.LIST_REPLACES_SYSTEM())
        return sweep
