"""The most that a variant or a judge could cost over all the rows."""

from collections import Counter, defaultdict
from contextlib import suppress
from decimal import Decimal

from msgspec import Struct
from msgspec.structs import replace

from playground.catalog.target import Target
from playground.conversations.mocks import MAX_ROUNDS
from playground.costs.pricing.quote import Quote, Quotes, quote
from playground.experiments.checks import rubric
from playground.experiments.checks.check import Check
from playground.language.phrases import UserError
from playground.prompts.variables import VARIABLE, column_key, names_in
from playground.providers.registry import Connection
from playground.runs.execution.plans import destination_of

from . import wording
from .design import Design
from .rows import Row
from .variants import Variant

MAX_PROMPT_BYTES = 4 * 2**20
# A turn's role and the names of its fields take no more than this.
TURN_BYTES = 100
# A judge reads text as JSON, where escapes can make it this many times as long.
JSON_GROWTH = 2


class VariantPrice(Struct, frozen=True):
    most_expensive_request: Quote
    # What sending every row once would reserve.
    one_pass: Decimal
    # Some rows have mock results, and are priced as if their tool loops took every round.
    may_loop: bool = False


def price_variant(target: Target, variant: Variant, prompt: str, columns: list[str], rows: list[Row]) -> VariantPrice:
    """The bound on input is one token a byte, so rows are priced by their sizes and no prompt is built.

    There must be a row. Raise `UserError` if a filled prompt would be too large.
    """
    groups: dict[tuple[bool, int], list[Row]] = defaultdict(list)
    for row in rows:
        groups[row.needs_prompt, _mocks_size(variant, row)].append(row)

    one_pass = Decimal()
    first_requests = []
    needs = {needs_prompt for needs_prompt, _ in groups}
    templates = {need: _Template(target, variant, prompt, columns, need) for need in needs}
    for (needs_prompt, mocks_size), alike in groups.items():
        template = templates[needs_prompt]
        for size, count in Counter(map(template.size_of, alike)).items():
            first = template.quote(size)
            first_requests.append(first)
            one_pass += count * _loop_reservation(first, mocks_size)
    largest = max(first_requests, key=lambda each: each.input.bound)
    return VariantPrice(largest, one_pass, may_loop=any(mocks_size for _, mocks_size in groups))


def price_judges(design: Design, rows: list[Row], connections: dict[str, Connection]) -> list[VariantPrice]:
    """Return, for each of the valid design's rubrics, the price of judging every variant's answer to every row."""
    if not design.rubrics:
        return []
    row_sizes = [len("".join([*row.values, *row.mocks.values()]).encode()) + row.history_size for row in rows]
    row_size = sum(row_sizes) // len(rows)
    answer_size = len(design.prompt.encode()) + longest_answer(design.variants, connections)
    answers = len(design.variants) * len(rows)
    return [
        price_judge(check, connections, answers, answer_size + row_size * (1 + len(check.columns)))
        for check in design.rubrics.values()
    ]


def price_cells(design: Design, rows: dict[int, Row], connections: dict[str, Connection]) -> list[VariantPrice]:
    """Return the prices of answering and judging some cells. `rows` has each one's row by the cell's number."""
    rows_by_variant: dict[int, list[Row]] = defaultdict(list)
    for number, row in rows.items():
        rows_by_variant[design.variant_index_of(number)].append(row)
    prices = []
    for index, own_rows in rows_by_variant.items():
        variant = design.variants[index]
        target = destination_of(connections, variant.settings).target
        prices.append(price_variant(target, variant, design.prompt, design.columns, own_rows))
        prices += price_judges(replace(design, variants=[variant]), own_rows, connections)
    return prices


def total_ceiling(prices: list[VariantPrice]) -> Decimal | None:
    """Return the sum of one pass of each, or None if a model has no price."""
    if Quotes([price.most_expensive_request for price in prices]).unpriced:
        return None
    return sum((price.one_pass for price in prices), Decimal())


def price_judge(check: Check, connections: dict[str, Connection], answers: int, mean_size: int) -> VariantPrice:
    """`mean_size` bounds the tokens of an answer, of its conversation and of the values in the criteria."""
    destination, settings = rubric.judge_of(check, connections)
    empty = quote(destination.target, settings, rubric.question(check, {}, [], ""))
    request = empty.with_more_bytes(mean_size * JSON_GROWTH)
    return VariantPrice(request, request.reservation * answers)


def longest_answer(variants: list[Variant], connections: dict[str, Connection]) -> int:
    """Return the most tokens that one reply of any of the variants can have."""
    limits = []
    for variant in variants:
        limit = variant.settings.value_of("max_output")
        if isinstance(limit, int):
            limits.append(limit)
        else:
            with suppress(UserError):
                limits.append(destination_of(connections, variant.settings).target.model.max_output)
    return max(limits, default=0)


class _Template:
    """What a variant sends for every row that needs the prompt, or for every row that does not."""

    def __init__(self, target: Target, variant: Variant, prompt: str, columns: list[str], needs_prompt: bool) -> None:
        messages, final = variant.split_template(prompt)
        if needs_prompt:
            messages = messages + final
        texts = variant.template_texts(prompt, with_final_message=needs_prompt)
        keys = [column_key(name) for name in columns]
        self.uses = Counter(keys.index(variable) for variable in names_in(*texts) if variable in keys)
        self.fixed_length = len(VARIABLE.sub("", "\n".join(texts)))
        self.variable_bytes = sum(len(match[0].encode()) for text in texts for match in VARIABLE.finditer(text))
        self.unfilled = quote(target, variant.settings, messages)

    def size_of(self, row: Row) -> int:
        """Return the number of bytes that the row's values add to the texts, and those of its history."""
        size = row.history_size
        for index, times in self.uses.items():
            size += len(row.values[index].encode()) * times
        return size

    def quote(self, row_size: int) -> Quote:
        if self.fixed_length + row_size > MAX_PROMPT_BYTES:
            raise UserError(wording.PROMPT_TOO_LARGE(megabytes=MAX_PROMPT_BYTES >> 20))
        return self.unfilled.with_more_bytes(row_size - self.variable_bytes)


def _loop_reservation(first: Quote, mocks_size: int) -> Decimal:
    """Each further round repeats the one before, with a reply at its limit and a result from each tool."""
    if not mocks_size:
        return first.reservation
    growth = first.max_output + mocks_size
    return sum((first.with_more_bytes(growth * earlier).reservation for earlier in range(MAX_ROUNDS)), Decimal())


def _mocks_size(variant: Variant, row: Row) -> int:
    """Return the bytes of the mock results that the variant could be sent, or 0 if it cannot loop."""
    if not variant.settings.tools:
        return 0
    return sum(len(result.encode()) + TURN_BYTES for result in variant.mocks_for(row).values())
