"""The rows of traffic/calls.html. A page has a thousand, and the template engine would take most of its time."""

from html import escape

from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _

from playground.costs.formatting import NO_FIGURE, STATUS_LABELS, count, duration, money, plain, status_label
from playground.language.translation import in_one_language
from playground.traffic.diagnosis.findings import CallFinding

from .calls import REQUEST_ONLY, CallRow

# Every value that is not a number or a figure of ours is escaped before it goes into one of these.
ROW = """\
<tr id="call-{position}" data-call="{id}" data-cost="{exact_cost}"{break_attribute}>
<th scope="row">{heading}</th>
<td><span class="status status-{status}">{status_label}</span> {problem} {cache_note}</td>
<td class="wide-only">{model}</td>
<td class="number">{input}</td><td class="number">{cached}</td><td class="number wide-only">{output}</td>
<td class="number">{cost}</td><td class="number muted wide-only">{wait}</td>
</tr>
"""
CACHE_NOTE = """\
<span class="call-cache" data-diagnosis="{code}">{badge} {sentence} <span class="muted">{consequence}</span></span>"""


@in_one_language()
def table_rows(rows: list[CallRow], cache_findings: dict[int, CallFinding]) -> SafeString:
    """Return the HTML of one table row for each call. In a share, the calls have no ids and so no links."""
    writer = _RowWriter()
    html = []
    for previous, row in zip([None, *rows], rows, strict=False):
        html.append(writer.row(row, previous, cache_findings.get(row.position)))
    return mark_safe("".join(html))


class _RowWriter:
    """A row writer translates the labels once, because they are the same in every row."""

    def __init__(self) -> None:
        labels = {status: status_label(status) for status in STATUS_LABELS} | {REQUEST_ONLY: _("No reply in the log")}
        self.status_labels = {status: escape(label) for status, label in labels.items()}
        self.inspector_url = reverse("run", args=["ID"])
        # Translators: A cache break is a change in the prompt, after which the provider's cache cannot be used.
        break_label = _("Cache break")
        miss_label = _("Cache miss")
        self.break_badge = f'<span class="badge warn">{escape(break_label)}</span>'
        self.miss_badge = f'<span class="badge">{escape(miss_label)}</span>'

    def row(self, call: CallRow, previous: CallRow | None, found: CallFinding | None) -> str:
        usage = call.cost.usage
        amount = call.cost.amount
        wait = None
        if previous:
            wait = max((call.created - previous.created).total_seconds(), 0) * 1000
        break_attribute = ""
        if found and found.break_kind:
            break_attribute = f' data-cache-break="{escape(found.break_kind)}"'
        return ROW.format(
            position=call.position,
            id=escape(call.id),
            exact_cost=plain(amount),
            break_attribute=break_attribute,
            heading=self._heading(call),
            status=escape(call.status),
            status_label=self.status_labels[call.status],
            problem=_problem(call),
            cache_note=self._cache_note(found),
            model=escape(call.model),
            input=count(usage.input if usage else None),
            cached=count(usage.cached if usage else None),
            output=count(usage.output if usage else None),
            cost=NO_FIGURE if call.cost.pending else money(amount),
            wait=duration(wait),
        )

    def _heading(self, call: CallRow) -> str:
        if not call.id:
            return str(call.position)
        url = self.inspector_url.replace("ID", call.id)
        return f'<a href="{escape(url)}">{call.position}</a>'

    def _cache_note(self, found: CallFinding | None) -> str:
        if found is None:
            return ""
        return CACHE_NOTE.format(
            code=escape(found.problem.code),
            badge=self.break_badge if found.break_kind else self.miss_badge,
            sentence=found.sentence,
            consequence=escape(str(found.consequence)),
        )


def _problem(call: CallRow) -> str:
    if call.problem is None:
        return ""
    text = str(call.problem)
    if call.http_status:
        text = f"HTTP {call.http_status} · {text}"
    return f'<span class="help">{escape(text)}</span>'
