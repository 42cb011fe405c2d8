"""What checks have shown about the fields of one provider, format and model."""

from collections import defaultdict
from datetime import date
from typing import Any

from django.db.models import QuerySet
from msgspec import Struct

from playground.catalog.target import Target
from playground.storage.prepared import prepared

from .models import ProbeResult
from .suite.probes import CONCLUSIVE_VERDICTS, Verdict

# This covers about the last ten checks, and keeps the form's redraw from slowing down as checks add up.
MAX_RESULTS = 200


class Evidence(Struct, frozen=True):
    """The values of one field that got the same verdict on the same day."""

    verdict: Verdict
    day: date
    # This holds each value with the id of the run that shows the verdict. A probe of no one value has "".
    runs: list[tuple[str, str]]


EvidenceByPath = dict[str, list[Evidence]]


def evidence_for(target: Target) -> EvidenceByPath:
    """Return the latest verdict on each value at the provider's present address, by the field's path."""
    provider = target.provider
    if provider.simulated:
        return {}
    rows = _latest_results(provider.id, provider.origin, target.model.id, target.format)

    seen = set()
    runs = defaultdict(list)
    for path, value, verdict, run_ids, created in rows:
        if (path, value) not in seen:
            seen.add((path, value))
            runs[path, verdict, created.date()].append((value, run_ids[-1]))
    evidence = defaultdict(list)
    for (path, verdict, day), shown_by in runs.items():
        evidence[path].append(Evidence(Verdict(verdict), day, shown_by))
    return dict(evidence)


@prepared
def _latest_results(provider: str, origin: str, model: str, format: str) -> QuerySet[ProbeResult, Any]:
    results = ProbeResult.objects.filter(
        provider_check__provider=provider,
        provider_check__origin=origin,
        provider_check__model=model,
        format=format,
        verdict__in=CONCLUSIVE_VERDICTS,
    )
    latest_first = results.exclude(path="").order_by("-provider_check__created", "number")
    return latest_first.values_list("path", "value", "verdict", "run_ids", "provider_check__created")[:MAX_RESULTS]
