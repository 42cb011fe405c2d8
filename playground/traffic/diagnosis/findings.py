"""A finding is one thing that cost money or went wrong in a session, with its evidence and its price."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Literal

from django.utils.safestring import SafeString
from msgspec import Struct

from playground.costs.formatting import money, whole_dollars
from playground.language.phrases import Phrase

from . import wording
from .analysis.outlines import BreakKind, EarlierCall, Frequency

# billed_again  Input was billed at the full rate, where the cached rate was possible.
# input         Input was billed that the task did not need.
# reasoning     This is all that reasoning cost, so the saving is at most this.
# calls         Whole calls were billed for nothing.
# nothing       It is a fault with no price.
Loss = Literal["billed_again", "input", "reasoning", "calls", "nothing"]


class CallFinding(Struct, frozen=True):
    """A finding in one call."""

    position: int
    problem: Phrase
    advice: Phrase
    loss: Loss
    tokens: int = 0
    # It is None if the price is unknown.
    amount: Decimal | None = Decimal()
    # The tokens are the provider's count. Otherwise they are our estimate.
    is_reported: bool = False
    # The user can avoid the cost. A miss at the provider is not a saving.
    is_avoidable: bool = True
    break_kind: BreakKind | None = None
    earlier: EarlierCall | None = None
    reported_input: int | None = None
    reported_cached: int | None = None
    # This says why a break cost nothing.
    remark: Phrase | None = None
    frequency: Frequency | None = None

    @property
    def recurring_amount(self) -> Decimal:
        """Return what it costs in an average call like this one. A prompt that was edited once costs little."""
        amount = self.amount or Decimal()
        if self.frequency is None:
            return amount
        return amount * self.frequency.changed / self.frequency.conversations

    @property
    def sentence(self) -> SafeString:
        return wording.as_html(self.problem)

    @property
    def consequence(self) -> Phrase:
        """Return what a break or a miss cost in this call."""
        if self.remark:
            return self.remark
        if self.amount is None:
            return wording.BILLED_AGAIN_UNPRICED(tokens=self.tokens)
        return wording.BILLED_AGAIN(tokens=self.tokens, amount=money(self.amount))


@dataclass(frozen=True, eq=False)
class Finding:
    """The calls that have one problem."""

    calls: list[CallFinding]
    # The sums are spread over this many calls, to give the price of an average one.
    session_calls: int
    monthly_calls: int

    @cached_property
    def example(self) -> CallFinding:
        """Return the first call in which it cost anything."""
        return next((call for call in self.calls if call.tokens), self.calls[0])

    @property
    def code(self) -> str:
        return self.example.problem.code

    @cached_property
    def tokens(self) -> int:
        return sum(call.tokens for call in self.calls)

    @property
    def is_reported(self) -> bool:
        return all(call.is_reported for call in self.calls)

    @cached_property
    def unpriced_calls(self) -> int:
        return sum(call.amount is None for call in self.calls)

    @cached_property
    def amount(self) -> Decimal | None:
        """Return the sum of the known prices, or None if all that may have cost anything are unknown."""
        known = sum((call.amount for call in self.calls if call.amount), Decimal())
        if self.unpriced_calls and not known:
            return None
        return known

    @property
    def amount_a_call(self) -> Decimal | None:
        amount = self.amount
        if amount is None:
            return None
        return amount / self.session_calls

    @cached_property
    def amount_a_month(self) -> Decimal | None:
        if self.amount is None:
            return None
        recurring = sum((call.recurring_amount for call in self.calls), Decimal())
        return recurring / self.session_calls * self.monthly_calls

    @property
    def rounded_month(self) -> str:
        """Write the monthly amount, without the cents of a large one, because it is a projection."""
        amount = self.amount_a_month
        if amount is not None and amount >= 100:
            return str(whole_dollars(amount))
        return money(amount)

    @property
    def is_saving(self) -> bool:
        if not self.example.is_avoidable:
            return False
        if self.amount is None:
            return self.tokens > 0
        return self.amount > 0
