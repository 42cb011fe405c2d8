"""Reads a draft's inputs into what it would send and cost. The page and Start both come through here."""

from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from typing import TypeVar

from msgspec import Struct

from playground.catalog.typed import read_integer
from playground.costs.fields import read_dollars
from playground.costs.formatting import money, money_up
from playground.costs.ledger import budgets
from playground.costs.models import Budget
from playground.costs.pricing.quote import Quotes
from playground.editor.forms import typed_text
from playground.experiments.checks.check import KINDS
from playground.experiments.checks.form import ChecksForm
from playground.experiments.datasets.columns import answer_column
from playground.experiments.datasets.row_files import Dataset
from playground.experiments.models import ExperimentDraft
from playground.experiments.sets.display import RowsView, TranscriptView, rows_view, transcript_view
from playground.experiments.sets.models import RowSet
from playground.experiments.suites.design import Design
from playground.experiments.suites.pricing import VariantPrice, price_judges, price_variant
from playground.experiments.suites.rows import Row
from playground.experiments.suites.suite import (
    MAX_CAP,
    MAX_PARALLEL_REQUESTS,
    MAX_REPEATS,
    Suite,
    SuiteError,
    check_size,
    checked_design,
)
from playground.language.phrases import Phrase, UserError
from playground.prompts.variables import fill, names_in
from playground.providers.registry import load_connections
from playground.wire.transcript import Message, Text

from . import wording
from .advice import suggested_checks, unused_in_rows, variable_problem
from .rows import chosen_set, read_own_rows, read_set
from .variants import DraftVariants

T = TypeVar("T")

PREVIEW_ROWS = 5
PREVIEW_CHARACTERS = 2000


class BudgetRoom(Struct, frozen=True):
    budget: Budget
    left: Decimal
    may_run_out: bool


class DraftPreview:
    """A section that cannot be read gets an entry in `errors` and an empty value, so the others can still be shown."""

    def __init__(self, draft: ExperimentDraft) -> None:
        self.draft = draft
        self.connections = load_connections()
        self.texts = {name: typed_text(values[-1]) for name, values in draft.inputs.items() if values}
        self.errors: dict[str, Phrase] = {}

        self.prompt = self.texts.get("prompt", "")
        # This comes first, because a limit that cannot be read is the reason why no variant can be sent.
        self._read("limit", lambda: read_integer(self.texts.get("limit", "").strip() or "1"), 1)
        self.variants = DraftVariants(draft, self.texts, self.connections)
        self._note_error("tools", self.variants.bases.error)
        self._note_error("variants", self.variants.sweep.problem)
        self.variables = Design([line.variant for line in self.variants.lines], self.prompt).variables
        if not self.variants.lines:
            self.variables = list(dict.fromkeys(names_in(self.prompt)))
        self.row_set: RowSet | None = None
        self.dataset = self._read("rows", self._read_rows, Dataset([], []))
        self.rows = self.dataset.rows
        self.default_answer_column = answer_column(self.dataset.columns, self.variables)
        self.checks_form = ChecksForm(self.texts, self.dataset.columns, self.default_answer_column, self.connections)
        self.checks = self.checks_form.checks
        self._check_checks()
        self.repeats = self._read("repeats", lambda: self._read_count("repeats", MAX_REPEATS), 1)
        self.parallel_requests = self._read("at_once", lambda: self._read_count("at_once", MAX_PARALLEL_REQUESTS), 1)
        self.cap = self._read("cap", lambda: read_cap(self.texts.get("cap", "")), Decimal())

        self.prices: list[VariantPrice] = self._read("size", self._price_variants, [])
        self.judge_prices: list[VariantPrice] = []
        if self.prices and "check" not in self.errors:
            self.judge_prices = price_judges(self.design, self.rows, self.connections)
        self.prices += self.judge_prices
        self.quotes = Quotes([price.most_expensive_request for price in self.prices])
        self.budgets: list[Budget] = []
        if not self.quotes.simulated:
            self.budgets = list(budgets.covering(draft.experiment.archive.owner))

        self._check_prompt()
        self._check_cap()
        self._check_budgets()

    @cached_property
    def design(self) -> Design:
        return Design(
            variants=[line.variant for line in self.variants.lines],
            prompt=self.prompt,
            columns=self.dataset.columns,
            rows=len(self.rows),
            repeats=self.repeats,
            checks=self.checks,
            baseline=self.variants.baseline,
        )

    @property
    def suite(self) -> Suite:
        """Return what the draft would run. It is complete only if there are no errors."""
        return Suite(
            name=self.draft.experiment.name,
            variants=self.design.variants,
            prompt=self.prompt,
            cap=self.cap,
            columns=self.dataset.columns,
            rows=self.rows,
            checks=self.checks,
            baseline=self.variants.baseline,
            repeats=self.repeats,
            parallel_requests=self.parallel_requests,
        )

    @property
    def checks_a_variable(self) -> bool:
        return any(check.kind == "equals" and set(check.columns) & set(self.variables) for check in self.checks)

    @property
    def has_rows(self) -> bool:
        """A prompt with no variables is sent as one empty row, which does not count."""
        return self.rows not in ([], [Row()])

    @property
    def is_untouched(self) -> bool:
        return not (self.prompt or self.has_rows or self.variants.bases.versions)

    @property
    def row_notes(self) -> list[Phrase]:
        if "prompt" in self.errors or not self.design.variants:
            return self.dataset.warnings
        return [*self.dataset.warnings, *unused_in_rows(self.design, self.rows)]

    @property
    def suggested_checks(self) -> dict[str, str]:
        kinds = suggested_checks(self.dataset, self.default_answer_column, self.checks)
        return {kind: str(KINDS[kind]) for kind in kinds}

    @property
    def asks_twice(self) -> bool:
        """Return whether the prompt would follow a template that ends with a question of its own."""
        return bool(self.prompt.strip()) and any(variant.split_template("")[1] for variant in self.design.variants)

    @property
    def tightest_budget(self) -> BudgetRoom | None:
        if not self.budgets:
            return None
        budget, left = budgets.tightest(self.budgets)
        return BudgetRoom(budget, left, may_run_out=(self.capped_ceiling or 0) > left)

    @property
    def figures(self) -> str:
        """Return the figures of the Start button as one token. A click counts only while they are still true."""
        return f"{self.design.cells} {self.capped_ceiling} {self.cap} {self.provider_names}"

    @property
    def ceiling(self) -> Decimal:
        """Return the most that the variants with a price could cost if there were no cap."""
        return self.repeats * sum((price.one_pass for price in self.prices), Decimal())

    @property
    def judging_ceiling(self) -> Decimal:
        """Return the part of `ceiling` that is for judging by rubrics."""
        return self.repeats * sum((price.one_pass for price in self.judge_prices), Decimal())

    @property
    def may_loop(self) -> bool:
        return any(price.may_loop for price in self.prices)

    @property
    def capped_ceiling(self) -> Decimal | None:
        """Return the most that the experiment could cost, or None if that is not known."""
        if self.quotes.unpriced or not self.prices:
            return None
        return min(self.ceiling, self.cap)

    @property
    def largest_reservation(self) -> Decimal:
        return max((price.most_expensive_request.reservation for price in self.prices), default=Decimal())

    @property
    def provider_names(self) -> list[str]:
        names = [variant.provider_name for variant in self.design.variants]
        names += [price.most_expensive_request.target.provider.name for price in self.judge_prices]
        return list(dict.fromkeys(names))

    @property
    def unpriced_models(self) -> list[str]:
        return list(dict.fromkeys(self.quotes.unpriced))

    @property
    def first_rows(self) -> RowsView:
        return rows_view(self.dataset.columns, self.rows[:PREVIEW_ROWS])

    @property
    def first_request(self) -> TranscriptView | None:
        """Return what the baseline sends for the first row, once pricing has shown that it is not too large."""
        if not self.prices or "prompt" in self.errors:
            return None
        variant = self.design.variants[self.design.baseline]
        values = self.design.by_column_key(self.rows[0].values)
        system = Message("system", [Text(fill(variant.settings.system, values))])
        return transcript_view([system, *variant.transcript(self.prompt, self.rows[0], values)], PREVIEW_CHARACTERS)

    def _note_error(self, section: str, problem: Phrase | None) -> None:
        if problem:
            self.errors.setdefault(section, problem)

    def _read(self, section: str, read: Callable[[], T], empty: T) -> T:
        try:
            return read()
        except UserError as error:
            self.errors[section] = error.phrase
            return empty

    def _read_rows(self) -> Dataset:
        self.row_set = chosen_set(self.draft, self.texts)
        if self.row_set:
            return read_set(self.row_set, self.variables)
        return read_own_rows(self.draft, self.texts, self.variables)

    def _read_count(self, name: str, limit: int) -> int:
        count = read_integer(self.texts.get(name, "").strip() or "1")
        if not 1 <= count <= limit:
            raise UserError(wording.OUT_OF_RANGE(limit=limit))
        return count

    def _price_variants(self) -> list[VariantPrice]:
        check_size(self.design)
        if not self.rows or "variants" in self.errors:
            return []
        return [
            price_variant(combination.derived.selection.target, variant, self.prompt, self.dataset.columns, self.rows)
            for combination, variant in zip(self.variants.sweep.kept, self.design.variants, strict=True)
        ]

    def _check_prompt(self) -> None:
        """Find what would stop the rows from being sent, as Start will."""
        if not self.prices:
            return
        self._note_error("prompt", variable_problem(self.design, self.rows))
        try:
            checked_design(replace(self.suite, checks=[]))
        except SuiteError as error:
            self._note_error("prompt", error.phrase)

    def _check_checks(self) -> None:
        if "rows" not in self.errors:
            self._note_error("check", self.checks_form.problem())

    def _check_cap(self) -> None:
        if "cap" not in self.errors and self.largest_reservation > self.cap:
            self.errors["cap"] = wording.REQUEST_OVER_CAP(cost=money_up(self.largest_reservation), cap=money(self.cap))

    def _check_budgets(self) -> None:
        """The most expensive request must fit. Those with no price come first, because a budget may refuse them all."""
        quotes = self.quotes.real.each
        unpriced = [quote for quote in quotes if not quote.rates]
        priced = sorted((quote for quote in quotes if quote.rates), key=lambda quote: -quote.reservation)
        for quote in unpriced + priced[:1]:
            refusal = budgets.refusal(self.budgets, Quotes([quote]), "experiment")
            if refusal:
                self.errors["budget"] = refusal
                return


def read_cap(text: str) -> Decimal:
    """Raise `UserError` unless the text is an amount of dollars."""
    if not text.strip():
        raise UserError(wording.NO_CAP())
    return read_dollars(text[:100], MAX_CAP)
