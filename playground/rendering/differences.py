"""The difference between two texts, word by word.

`compare_words` gives both texts in full, `with_context` shortens them, and `runs/word_difference.html` shows them.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Literal, NamedTuple

import regex
from msgspec import Struct

from .alignment import Aligner, Gap, outer_gap

# In scripts that are written without spaces, each character counts as a word.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
# This is a flag, or a character with what modifies it. The library's own \X takes quadratic time on a row of flags.
SYMBOL = r"\p{Regional_Indicator}{2}|.(?:[\p{M}\p{Emoji_Modifier}]|\u200d.)*+"
WORD = regex.compile(rf"[\w--[{UNSPACED}]]+|\s+|{SYMBOL}", regex.VERSION1)
SENTENCE = regex.compile(r"[^.!?。！？\n]+[.!?。！？\n]*|[.!?。！？\n]+")

# Texts that are longer together are compared sentence by sentence first.
MOST_CHARACTERS_AS_WORDS = 100_000
MOST_SENTENCES = 200_000
# So much of what both texts start and end with is compared too, so that a changed word is marked whole.
LONGEST_WORD = 40
# A shared run of up to this many characters between two longer changes is chance, and makes them hard to read.
CHANCE_CHARACTERS = 6

CONTEXT_CHARACTERS = 100
LONGEST_CHANGE = 3000


class Edit(NamedTuple):
    """A run that both texts have, and then what differs."""

    same: str
    removed: str = ""
    added: str = ""

    @property
    def size(self) -> int:
        return max(len(self.removed), len(self.added))


class Span(Struct, frozen=True):
    kind: Literal["same", "removed", "added"]
    text: str
    # This many characters are left out between `text` and `end`.
    omitted: int = 0
    end: str = ""

    @property
    def is_blank(self) -> bool:
        return self.text.isspace()

    def shortened(self, first: int, last: int) -> "Span":
        """Keep only the first and last characters, if that leaves out enough to be worth a note."""
        omitted = len(self.text) - first - last
        if omitted < CONTEXT_CHARACTERS:
            return self
        return Span(self.kind, self.text[:first], omitted, self.text[first + omitted :])


def compare_words(before: str, after: str, aligner: Aligner | None = None) -> list[Span]:
    """Return spans that give `before` without the added ones, and `after` without the removed ones.

    To bound the time for many pairs, pass one `aligner`. Once its steps run out, changes are marked more coarsely.
    """
    aligner = aligner or Aligner()
    old, new = outer_gap(before, after)
    start = max(old.start - LONGEST_WORD, 0)
    old_middle = before[start : old.stop + LONGEST_WORD]
    new_middle = after[start : new.stop + LONGEST_WORD]
    edits = _by_words(old_middle, new_middle, aligner) or _by_sentences(old_middle, new_middle, aligner)
    spans = []
    for edit in _merged([Edit(before[:start]), *edits, Edit(before[old.stop + LONGEST_WORD :])]):
        spans += [Span("same", edit.same), Span("removed", edit.removed), Span("added", edit.added)]
    return [span for span in spans if span.text]


def with_context(spans: Sequence[Span]) -> Iterator[Span]:
    """Yield the spans without the text that is far from any change, and without the middle of a very long change."""
    for place, span in enumerate(spans):
        if span.kind != "same":
            yield span.shortened(LONGEST_CHANGE // 2, LONGEST_CHANGE // 2)
            continue
        after_change = CONTEXT_CHARACTERS if place > 0 else 0
        before_change = CONTEXT_CHARACTERS if place < len(spans) - 1 else 0
        yield span.shortened(after_change, before_change)


def _by_words(before: str, after: str, aligner: Aligner) -> list[Edit] | None:
    length = len(before) + len(after)
    if length > min(MOST_CHARACTERS_AS_WORDS, aligner.steps_left):
        return None
    aligner.steps_left -= length
    old = WORD.findall(before)
    new = WORD.findall(after)
    gaps = aligner.exact_gaps(old, new)
    if gaps is None:
        return None
    return _edits(old, new, gaps)


def _by_sentences(before: str, after: str, aligner: Aligner) -> list[Edit]:
    old = _sentences(before)
    new = _sentences(after)
    edits = []
    for same, removed, added in _edits(old, new, aligner.gaps(old, new)):
        edits.append(Edit(same))
        edits += _by_words(removed, added, aligner) or _edits(removed, added, [outer_gap(removed, added)])
    return edits


def _sentences(text: str) -> list[str]:
    sentences = [match[0] for match in islice(SENTENCE.finditer(text), MOST_SENTENCES)]
    rest = text[sum(map(len, sentences)) :]
    return [*sentences, rest]


def _edits(old: Sequence[str], new: Sequence[str], gaps: list[Gap]) -> list[Edit]:
    edits = []
    position = 0
    for removed, added in gaps:
        edits.append(Edit("".join(old[position : removed.start]), "".join(old[removed]), "".join(new[added])))
        position = removed.stop
    return [*edits, Edit("".join(old[position:]))]


def _merged(edits: Iterable[Edit]) -> Iterator[Edit]:
    """Join the changes that only a space or a chance match keeps apart."""
    groups: list[list[Edit]] = []
    for edit in _with_whole_shared_runs(edits):
        if groups and _continues(groups[-1][-1], edit):
            groups[-1].append(edit)
        else:
            groups.append([edit])
    for first, *others in groups:
        removed = first.removed + "".join(edit.same + edit.removed for edit in others)
        added = first.added + "".join(edit.same + edit.added for edit in others)
        yield Edit(first.same, removed, added)


def _with_whole_shared_runs(edits: Iterable[Edit]) -> Iterator[Edit]:
    shared = []
    for edit in edits:
        shared.append(edit.same)
        if edit.size:
            yield edit._replace(same="".join(shared))
            shared = []
    yield Edit("".join(shared))


def _continues(previous: Edit, edit: Edit) -> bool:
    return bool(edit.size) and len(edit.same) <= min(CHANCE_CHARACTERS, previous.size - 1, edit.size - 1)
