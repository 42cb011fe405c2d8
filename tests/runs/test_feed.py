"""A viewer gets what it lacks, once."""

from playground.costs.models import Entry
from playground.runs.feed import Feed
from playground.wire.events import Grow, Put
from playground.wire.reply import Draft
from playground.wire.transcript import Reasoning, Text


def grown(*events):
    feed = Feed(Entry(), Draft())
    add(feed, *events)
    return feed


def add(feed, *events):
    for event in events:
        feed.draft.add(event, 1)


def changes(frame):
    return [change[:2] if change[0] == "part" else change for change in frame["changes"] if change[0] != "meter"]


def test_a_viewer_resumes_from_its_cursor():
    feed = grown(Grow(0, Reasoning, "one "))
    first = feed.frame("")
    add(feed, Grow(0, Reasoning, "two"))
    assert changes(first) == [["part", 0], ["text", 0, "one "]]
    assert changes(feed.frame(first["cursor"])) == [["text", 0, "two"]]


def test_a_cursor_of_another_feed_starts_again():
    frame = grown(Grow(0, Reasoning, "one")).frame(grown(Grow(0, Reasoning, "one")).frame("")["cursor"])
    assert frame["reset"]
    assert changes(frame) == [["part", 0], ["text", 0, "one"]]


def test_a_late_viewer_gets_no_superseded_block():
    feed = grown()
    for piece in "A **bo", "ld** and `co", "de`":
        add(feed, Grow(0, Text, piece))
        feed.frame("")
    assert changes(feed.frame(""))[1:] == [
        ["markdown", 0, ("set", 0, "<p>A <strong>bold</strong> and <code>code</code></p>")]
    ]


def test_a_part_that_the_provider_rewrites_is_drawn_again():
    feed = grown(Grow(0, Reasoning, "draft"))
    cursor = feed.frame("")["cursor"]
    add(feed, Put(0, Reasoning("final")))
    assert changes(feed.frame(cursor)) == changes(feed.frame("")) == [["part", 0], ["text", 0, "final"]]
