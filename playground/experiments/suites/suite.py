"""A suite is everything that an experiment needs to run. A draft's page makes one, and so can any other caller."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from msgspec.structs import replace

from playground.catalog.data import NEVER_REPEATED
from playground.catalog.target import Target
from playground.experiments.checks.arguments import validate_check
from playground.experiments.checks.check import MAX_CHECKS, Check
from playground.experiments.checks.wording import TOO_MANY_CHECKS
from playground.experiments.datasets.wording import NO_ROWS
from playground.language.phrases import Phrase, UserError
from playground.prompts.variables import column_key, names_in
from playground.providers.registry import Connection, load_connections
from playground.runs.execution.plans import destination_of
from playground.wire.requests.request import build
from playground.wire.requests.validation import validate

from . import wording
from .design import Design
from .rows import Row
from .variants import Variant

MAX_VARIANTS = 24
MAX_CELLS = 20_000
MAX_REPEATS = 20
MAX_PARALLEL_REQUESTS = 16
MAX_CAP = 1_000_000
DEFAULT_CAP = Decimal("5.00")

# These are the names of the fields of `Suite` that can be at fault.
Part = Literal["variants", "prompt", "cap", "rows", "checks", "baseline", "repeats", "parallel_requests"]


@dataclass(frozen=True, kw_only=True)
class Suite:
    name: str
    variants: list[Variant]
    # This is the final user message. It may be empty if each row's history, or each variant's messages, end with one.
    prompt: str
    # The most that the experiment may spend, in US dollars.
    cap: Decimal
    columns: list[str] = field(default_factory=list)
    # A prompt with no variables is sent as one empty row.
    rows: list[Row] = field(default_factory=lambda: [Row()])
    checks: list[Check] = field(default_factory=list)
    # This is the index of the variant that the others are measured against.
    baseline: int = 0
    repeats: int = 1
    parallel_requests: int = 4


class SuiteError(UserError):
    """A suite cannot be run. `part` says where the fault is, and `index` which variant, row or check has it."""

    def __init__(self, phrase: Phrase, part: Part, index: int | None = None) -> None:
        super().__init__(phrase)
        self.part = part
        self.index = index


@contextmanager
def about(part: Part, index: int | None = None) -> Iterator[None]:
    """Turn any `UserError` into a `SuiteError` about this part."""
    try:
        yield
    except UserError as error:
        raise SuiteError(error.phrase, part, index) from error


def checked_design(suite: Suite) -> Design:
    """Return what the experiment will store. Raise `SuiteError` if the suite cannot be run."""
    _check_limits(suite)
    _check_rows(suite)
    _check_templates(suite)
    connections = load_connections()
    validate_checks(suite.checks, suite.columns, connections)
    variants = []
    targets = []
    for index, variant in enumerate(suite.variants):
        with about("variants", index):
            target = _checked_target(connections, variant)
        targets.append(target)
        variants.append(replace(variant, provider_name=target.provider.name))
    design = Design(variants, suite.prompt, suite.columns, len(suite.rows), suite.repeats, suite.checks, suite.baseline)
    check_size(design)
    _check_histories(suite, targets)
    return design


def check_size(design: Design) -> None:
    if design.cells > MAX_CELLS:
        raise SuiteError(wording.TOO_MANY_CELLS(requests=design.cells, limit=MAX_CELLS), "rows")


def validate_checks(checks: list[Check], columns: list[str], connections: dict[str, Connection]) -> None:
    """Raise `SuiteError` unless the checks can be used on rows with these columns."""
    if len(checks) > MAX_CHECKS:
        raise SuiteError(TOO_MANY_CHECKS(limit=MAX_CHECKS), "checks", MAX_CHECKS)
    for index, check in enumerate(checks):
        with about("checks", index):
            validate_check(check, columns, connections)


def _check_limits(suite: Suite) -> None:
    if not suite.variants:
        raise SuiteError(wording.NO_VARIANTS(), "variants")
    if len(suite.variants) > MAX_VARIANTS:
        raise SuiteError(wording.TOO_MANY_VARIANTS(limit=MAX_VARIANTS), "variants", MAX_VARIANTS)
    if not 0 <= suite.baseline < len(suite.variants):
        raise SuiteError(wording.BAD_BASELINE(), "baseline")
    if not 1 <= suite.repeats <= MAX_REPEATS:
        raise SuiteError(wording.BAD_REPEATS(limit=MAX_REPEATS), "repeats")
    if not 1 <= suite.parallel_requests <= MAX_PARALLEL_REQUESTS:
        raise SuiteError(wording.BAD_PARALLEL_REQUESTS(limit=MAX_PARALLEL_REQUESTS), "parallel_requests")
    if not 0 <= suite.cap <= MAX_CAP:
        raise SuiteError(wording.BAD_CAP(limit=MAX_CAP), "cap")


def _check_rows(suite: Suite) -> None:
    if not suite.rows:
        raise SuiteError(NO_ROWS(), "rows")
    for index, row in enumerate(suite.rows):
        if len(row.values) != len(suite.columns):
            raise SuiteError(wording.UNEVEN_ROW(number=index + 1), "rows", index)


def _check_templates(suite: Suite) -> None:
    """Each row must end with the user's turn, and each variable that is sent must have a column."""
    needing_prompt = [index for index, row in enumerate(suite.rows) if row.needs_prompt]
    lacks_prompt = any(not variant.split_template(suite.prompt)[1] for variant in suite.variants)
    if needing_prompt and lacks_prompt:
        if len(needing_prompt) == len(suite.rows):
            raise SuiteError(wording.NO_PROMPT(), "prompt")
        raise SuiteError(wording.ROW_NEEDS_PROMPT(number=needing_prompt[0] + 1), "rows", needing_prompt[0])

    keys = {column_key(name) for name in suite.columns}
    if needing_prompt:
        with about("prompt"):
            _check_variables([suite.prompt], keys)
    for index, variant in enumerate(suite.variants):
        with about("variants", index):
            _check_variables(variant.template_texts(suite.prompt, with_final_message=bool(needing_prompt)), keys)


def _check_variables(texts: list[str], column_keys: set[str]) -> None:
    for variable in names_in(*texts):
        if variable not in column_keys:
            raise UserError(wording.NO_COLUMN(name=variable))


def _checked_target(connections: dict[str, Connection], variant: Variant) -> Target:
    settings = variant.settings
    for path in sorted(NEVER_REPEATED):
        if settings.values.get(path):
            raise UserError(wording.FOR_ONE_REQUEST(field=path))
    target = destination_of(connections, settings).target
    validate(target, settings)
    build(target, settings, variant.messages)
    return target


def _check_histories(suite: Suite, targets: list[Target]) -> None:
    """Whether a history can be sent depends on its roles and kinds of part, so one row of each shape is built."""
    first_of_shape: dict[frozenset[tuple[str, type]], int] = {}
    for index, row in enumerate(suite.rows):
        shape = frozenset([(message.role, type(part)) for message in row.messages for part in message.parts])
        first_of_shape.setdefault(shape, index)
    for index in first_of_shape.values():
        for variant, target in zip(suite.variants, targets, strict=True):
            try:
                build(target, variant.settings, suite.rows[index].messages)
            except UserError as error:
                raise SuiteError(
                    wording.ROW_UNSENDABLE(number=index + 1, problem=error.phrase), "rows", index
                ) from error
