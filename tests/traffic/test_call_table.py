"""The rows of a session's table of calls, which are written without the template engine."""

from datetime import UTC, datetime

from bs4 import BeautifulSoup

from playground.costs.pricing.cost import Cost
from playground.language.phrases import VERBATIM
from playground.traffic.diagnosis import wording
from playground.traffic.diagnosis.findings import CallFinding
from playground.traffic.pages.call_table import table_rows
from playground.traffic.pages.calls import CallRow

MARKUP = '"><b>{position}</b>'
CREATED = datetime(2027, 1, 1, tzinfo=UTC)


def test_text_from_a_client_or_a_provider_stays_text():
    row = CallRow(1, "0123456789abcdef", CREATED, MARKUP, "failed", Cost(), VERBATIM(text=MARKUP), 400)
    problem = wording.MODEL_CHANGED(before=MARKUP, after=MARKUP)
    found = CallFinding(1, problem, wording.KEEP_MODEL(), "nothing", break_kind="model", remark=VERBATIM(text=MARKUP))
    table = BeautifulSoup(table_rows([row], {1: found}), "html.parser")
    assert table.select("b") == []
    assert table.get_text().count(MARKUP) == 5
    assert table.tr["data-cache-break"] == "model"


def test_a_call_without_an_id_has_no_link():
    row = CallRow(7, "", CREATED, "glm-5.3", "completed", Cost())
    table = BeautifulSoup(table_rows([row], {}), "html.parser")
    assert table.select("a") == []
    assert table.th.get_text() == "7"
