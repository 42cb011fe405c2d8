"""Reads a suite's file, and the files that it names. Each fault is reported with its file and line."""

import os
from decimal import Decimal
from itertools import chain
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from playground.accounts.models import User
from playground.costs.formatting import exact_money, money_up
from playground.costs.pricing.quote import Quotes
from playground.evaluation import wording
from playground.evaluation.baselines import names_of
from playground.experiments.checks.check import Check
from playground.experiments.datasets.row_files import Dataset
from playground.experiments.datasets.wording import MISSING_COLUMN
from playground.experiments.suites.design import Design
from playground.experiments.suites.pricing import price_judges, price_variant
from playground.experiments.suites.rows import Row
from playground.experiments.suites.suite import Suite, SuiteError, checked_design
from playground.experiments.suites.variants import Variant
from playground.experiments.suites.wording import NO_COLUMN
from playground.language.phrases import Phrase
from playground.prompts.content import Content
from playground.prompts.files.keys import CONTENT_KEYS, NOTHING, check_settings, read_content, split_user_message
from playground.prompts.files.prompt_files import read_prompt_file
from playground.prompts.files.reading import read_yaml
from playground.prompts.files.values import FileError, YamlValue
from playground.prompts.lookup import visible_prompts
from playground.prompts.models import PromptVersion
from playground.prompts.names import tidy_name
from playground.prompts.references import VersionRef
from playground.prompts.variables import column_key, names_in
from playground.providers.registry import Connection, load_connections
from playground.runs.execution.plans import destination_of
from playground.wire.transcript import json_text

from .checks import read_checks
from .row_fit import check_row_fit, row_warnings
from .rows import read_file_of_rows, read_listed_rows

SUITE_KEYS = ("name", "prompt", "variants", "baseline", "rows", "checks", "repeats", "parallel")
VARIANT_KEYS = ("name", "prompt", *CONTENT_KEYS)
# The keys of the file that are named differently from the fields of `Suite`.
KEYS_OF_PARTS = {"parallel_requests": "parallel"}


class SuiteFile(Struct, frozen=True):
    suite: Suite
    design: Design
    # These name what the file of rows holds and the rows do not, and the variants that the cap cannot limit.
    warnings: list[Phrase]
    # These are all the files that were read.
    paths: list[Path]


class PromptSource(Struct, frozen=True):
    content: Content
    # The mapping that it was read from, if any.
    mappings: tuple[YamlValue, ...] = ()
    # Only a prompt's file has these two.
    name: str = ""
    version: VersionRef | None = None


def read_suite(user: User, path: Path, cap: Decimal) -> SuiteFile:
    """Return a suite that is ready to start. Raise `FileError`."""
    return SuiteReader(user, path).read(cap)


class SuiteReader:
    def __init__(self, user: User, path: Path) -> None:
        self.user = user
        self.path = path
        self.paths = [path]
        self.document = read_yaml(path)
        self.connections = load_connections()
        # These say where each variant, check and row was read from.
        self.variant_mappings: list[tuple[YamlValue, ...]] = []
        self.check_values: list[YamlValue] = []
        self.rows_file = str(path)
        self.row_lines: list[int] = []

    def read(self, cap: Decimal) -> SuiteFile:
        document = self.document
        document.check_keys(SUITE_KEYS)
        variants, prompt = _with_shared_prompt(self._read_variants())
        checks = self._read_checks()
        dataset = self._read_rows(Design(variants, prompt).variables)
        suite = Suite(
            name=_name_in(document) or self.path.stem,
            variants=variants,
            prompt=prompt,
            cap=cap,
            columns=dataset.columns,
            rows=dataset.rows,
            checks=checks,
            baseline=self._read_baseline(variants),
            repeats=self._read_count("repeats", Suite.repeats),
            parallel_requests=self._read_count("parallel", Suite.parallel_requests),
        )
        try:
            design = checked_design(suite)
            check_row_fit(design, suite.rows)
        except SuiteError as error:
            raise self._at_variable(error.phrase) or self._located(error) from None
        self._require_keys(suite)
        warnings = [*dataset.warnings, *row_warnings(design, suite.rows), *self._price(suite, design)]
        return SuiteFile(suite, design, warnings, self.paths)

    def _read_variants(self) -> list[Variant]:
        shared = PromptSource(NOTHING)
        if "prompt" in self.document:
            shared = self._read_prompt(self.document["prompt"])
        if "variants" not in self.document and shared.content.settings.provider:
            return [self._variant(shared.name, shared, shared.content, shared.mappings)]

        variants: list[Variant] = []
        for item in self.document["variants"].sequence():
            item.check_keys(VARIANT_KEYS)
            name = _name_in(item)
            if name and any(name == other.name for other in variants):
                raise item["name"].error(wording.SAME_NAME(name=name))
            prompt = shared
            if "prompt" in item:
                prompt = self._read_prompt(item["prompt"])
            content = read_content(item, prompt.content)
            variants.append(self._variant(name, prompt, content, (item, *prompt.mappings)))
        return variants

    def _variant(self, name: str, prompt: PromptSource, content: Content, mappings: tuple[YamlValue, ...]) -> Variant:
        check_settings(self.connections, content.settings, *mappings)
        self.variant_mappings.append(mappings)
        version = None
        if _texts_of(content) == _texts_of(prompt.content):
            version = prompt.version
        return Variant(content.settings, name, content.messages, version)

    def _read_prompt(self, value: YamlValue) -> PromptSource:
        if not isinstance(value.plain, str):
            value.check_keys(CONTENT_KEYS)
            return PromptSource(read_content(value), (value,))
        document = read_yaml(self._path_of(value))
        content = read_prompt_file(document)
        name = _name_in(document)
        return PromptSource(content, (document,), name, self._saved_version(name, content))

    def _saved_version(self, name: str, content: Content) -> VersionRef | None:
        """Return the version that a prompt's file holds, so that its history can show this run's results.

        The user's own prompt outranks the team's of the same name.
        """
        prompts = visible_prompts(self.user).filter(name=tidy_name(name))
        versions = PromptVersion.objects.filter(prompt__in=prompts, digest=content.digest)
        rows = versions.order_by("-number").values_list("prompt", "prompt__name", "number")
        found = rows.filter(prompt__owner=self.user).first() or rows.first()
        if found is None:
            return None
        return VersionRef(*found)

    def _read_checks(self) -> list[Check]:
        if "checks" not in self.document:
            return []
        found = read_checks(self.document["checks"], self._path_of)
        self.check_values = [value for _check, value in found]
        return [check for check, _value in found]

    def _read_rows(self, variables: list[str]) -> Dataset:
        if "rows" not in self.document:
            return Dataset([], [Row()])
        value = self.document["rows"]
        try:
            if isinstance(value.plain, str):
                path = self._path_of(value)
                self.rows_file = str(path)
                dataset = read_file_of_rows(path, variables)
            else:
                dataset = read_listed_rows(value, variables)
        except FileError as error:
            raise self._at_variable(error.problem) or error from None
        self.row_lines = dataset.lines
        return dataset

    def _read_baseline(self, variants: list[Variant]) -> int:
        if "baseline" not in self.document:
            return 0
        value = self.document["baseline"]
        names = [variant.name for variant in variants]
        name = " ".join(value.text().split())
        if name not in names:
            raise value.error(wording.UNKNOWN_BASELINE(name=name, names=list(filter(None, names))))
        return names.index(name)

    def _read_count(self, key: str, default: int) -> int:
        if key not in self.document:
            return default
        return int(self.document[key].convert(int))

    def _path_of(self, value: YamlValue) -> Path:
        # A suite that was written on Windows has backslashes, and promptfoo starts a path with "file://".
        path = self.path.parent / value.text().removeprefix("file://").replace("\\", "/")
        if not os.path.isfile(path):  # noqa: PTH113
            raise value.error(wording.NO_SUCH_FILE(key=value.key, path=str(path)[:300]))
        self.paths.append(path)
        return path

    def _require_keys(self, suite: Suite) -> None:
        for variant, mappings in zip(suite.variants, self.variant_mappings, strict=True):
            _require_key(self.connections[variant.settings.provider], mappings[0].at("provider"))
        for check, value in zip(suite.checks, self.check_values, strict=True):
            if check.provider:
                _require_key(self.connections[check.provider], value.at("provider"))

    def _price(self, suite: Suite, design: Design) -> list[Phrase]:
        """Return a warning for each variant or judge without a price.

        Also refuse a prompt that would be too large, and a cap under which the answers could not be judged.
        """
        warnings = []
        for name, variant, mappings in zip(
            names_of(suite.variants), suite.variants, self.variant_mappings, strict=True
        ):
            target = destination_of(self.connections, variant.settings).target
            with mappings[0].blamed():
                price = price_variant(target, variant, suite.prompt, suite.columns, suite.rows)
            if price.most_expensive_request.rates is None:
                warnings.append(wording.UNPRICED(name=name))
        judges = Quotes([price.most_expensive_request for price in price_judges(design, suite.rows, self.connections)])
        for judge, check in zip(judges.each, design.rubrics.values(), strict=True):
            if judge.reservation > suite.cap:
                problem = wording.JUDGE_OVER_CAP(cost=money_up(judge.reservation), cap=exact_money(suite.cap))
                raise self.check_values[suite.checks.index(check)].error(problem)
        warnings += [wording.UNPRICED_JUDGE(name=name) for name in dict.fromkeys(judges.unpriced)]
        return warnings

    def _located(self, error: SuiteError) -> FileError:
        index = error.index
        if error.part == "rows" and index is not None and index < len(self.row_lines):
            return FileError(self.rows_file, self.row_lines[index], error.phrase)
        if error.part == "checks" and index is not None:
            return self.check_values[index].error(error.phrase)
        value = self.document.at(KEYS_OF_PARTS.get(error.part, error.part))
        if index is not None:
            value = value.at(index)
        return value.error(error.phrase)

    def _at_variable(self, problem: Phrase) -> FileError | None:
        """If the problem is a variable without a column, return it as an error of the first text that has it."""
        if problem.code not in (MISSING_COLUMN.code, NO_COLUMN.code):
            return None
        variable = column_key(str(problem.arguments["name"]))
        for mapping in chain.from_iterable(self.variant_mappings):
            for key in ("user", "system", "messages"):
                if key in mapping and variable in names_in(json_text(mapping[key].plain)):
                    return mapping[key].error(problem)
        return None


def _name_in(mapping: YamlValue) -> str:
    if "name" not in mapping:
        return ""
    return " ".join(mapping["name"].text().split())


def _texts_of(content: Content) -> tuple[object, ...]:
    """Return what makes a prompt that version. A variant may change its model and parameters."""
    return content.settings.system, content.settings.tools, content.messages


def _with_shared_prompt(variants: list[Variant]) -> tuple[list[Variant], str]:
    """Take a final user message that all variants share out of them, as the page does with its Prompt box."""
    endings = [split_user_message(variant.messages) for variant in variants]
    prompts = {text for _messages, text in endings}
    if len(prompts) != 1 or not min(prompts).strip():
        return variants, ""
    pairs = zip(variants, endings, strict=True)
    return [replace(variant, messages=messages) for variant, (messages, _text) in pairs], prompts.pop()


def _require_key(connection: Connection, source: YamlValue) -> None:
    provider = connection.provider
    if connection.ready:
        return
    if provider.key_variable:
        raise source.error(wording.NO_KEY(provider=provider.name, variable=provider.key_variable))
    raise source.error(wording.NO_SAVED_KEY(provider=provider.name))
