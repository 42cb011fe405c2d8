"""The tokens that a prompt sends again after its first difference."""

from collections import Counter
from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from playground.traffic.diagnosis.analysis.matching import Match
from playground.traffic.diagnosis.analysis.outlines import Outline, Span
from playground.traffic.models import RecentPrompt

# A span's digest is also its size here.
SYSTEM = st.lists(st.integers(1, 3), max_size=4)
HISTORY = st.lists(st.integers(4, 7), max_size=8)


def outline(system, history):
    spans = [Span("system", size, size) for size in system] + [Span("user", size, size) for size in history]
    return Outline(spans, len(system), datetime(2027, 1, 1, tzinfo=UTC))


@given(SYSTEM, SYSTEM, HISTORY, HISTORY, HISTORY)
def test_each_span_counts_as_often_as_both_prompts_have_it(old_system, new_system, shared, old_end, new_end):
    old = outline(old_system, shared + old_end)
    new = outline(new_system, shared + new_end)
    match = Match(RecentPrompt(outline=old), new, in_same_session=True)
    in_both = Counter(old.digests[match.index :]) & Counter(new.digests[match.index :])
    assert match.resent_tokens == sum(in_both.elements())
