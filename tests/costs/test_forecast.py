"""A month's cost from typed counts, a run or a conversation."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from playground.costs.forecast import Forecast, Workload
from tests.costs.records import LIST, USAGE, add_endpoint, page_of, set_budget, set_rates, table
from tests.screen import words
from tests.streams import chat_stream

TYPED = {"provider": "zai", "model": "glm-5.3", "input": "10,000", "cached": "8 000", "output": "1000"}


def months(page):
    return [figure["data-amount"] for figure in page.select("[data-month]")]


def followed(page, label):
    """The inputs in the address that the link leads to."""
    link = page.page.find("a", string=label)
    return dict(parse_qsl(urlsplit(page.client.get(link["href"])["Location"]).query))


def test_single_requests_cost_their_price_times_their_number(member):
    assert months(page_of(member, "/forecast", **TYPED, requests="1000", turns="1")) == ["9.28", "18.4"]


def test_history_is_sent_again_and_the_working_is_shown(member):
    page = page_of(member, "/forecast", **TYPED, requests="3000", turns="3", growth="3000")
    assert months(page) == ["32.46", "67.8"]
    assert [words(line) for line in page.select("#formula dd")] == [
        "10,000 + (3 − 1) × 3,000 = 16,000",
        "3 × (10,000 + 16,000) ÷ 2 = 39,000",
        "8,000 + 39,000 − 16,000 = 31,000",
        "3 × 1,000 = 3,000",
    ]


COUNTS = st.integers(0, 100_000)


@given(COUNTS, COUNTS, COUNTS, COUNTS, st.integers(0, 3), st.integers(1, 60))
def test_the_formula_equals_pricing_each_turn(fresh, cached, output, growth, searches, turns):
    inputs = [fresh + cached + turn * growth for turn in range(turns)]
    each = [LIST.of(input, output, held) for input, held in zip(inputs, [cached, *inputs], strict=False)]
    forecast = Forecast(Workload(inputs[0], cached, output, searches, growth, turns, requests=7 * turns), LIST)
    assert forecast.with_cache.month == 7 * (sum(each) + turns * searches * LIST.search)


def test_other_models_are_priced_and_labelled_as_not_measured(owner, upstream):
    add_endpoint(upstream)
    set_rates(owner, "seedrouter", group="fast")
    page = page_of(owner, "/forecast", **TYPED)
    assert table(page, "#others")[1:3] == [
        ["glm-5.3-flash Z.ai · list price", "$1.04", "$2.00"],
        ["glm-5.3:fast SeedRouter · own rates", "$4.80", "$12.00"],
    ]
    assert "Not measured there" in words(page.select_one("#others"))
    assert "leaves out 1 model with no price set" in words(page)
    link = page.find("a", string="glm-5.3:fast")["href"]
    assert months(page_of(owner, f"/forecast{link}")) == ["4.8", "12"]


def test_an_unpriced_model_has_no_figure(owner, upstream):
    add_endpoint(upstream)
    page = page_of(owner, "/forecast", provider="local")
    assert (months(page), "qwen at Local has no price set" in words(page)) == ([], True)


def test_a_conversation_past_the_context_limit_is_warned_of(owner):
    assert "past the model’s context limit" in words(page_of(owner, "/forecast", **TYPED, turns="1000"))


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"turns": "0"}, "from 1 to 10,000"),
        ({"requests": "1.000"}, "could mean 1 or 1000"),
        ({"input": "many"}, "not a number"),
        ({"cached": "10001"}, "a part of the input"),
        ({"reasoning": "1001"}, "a part of the output"),
        ({"provider": "gone"}, "no provider “gone”"),
        ({"provider": "seedrouter", "model": "glm-5.2"}, "SeedRouter has glm-5.3"),
        ({"provider": "seedrouter", "model": "glm-5.3:\0"}, "SeedRouter has glm-5.3"),
    ],
)
def test_bad_inputs_are_named(owner, query, cause):
    page = page_of(owner, "/forecast", **TYPED | query)
    assert (months(page), cause in words(page.select_one("p.error"))) == ([], True)


def test_a_run_leads_to_an_address_that_can_be_passed_on(screen, upstream, member):
    upstream.will(chat_stream(**USAGE))
    page = screen().send()
    inputs = followed(page, "Forecast a month of these")
    assert months(page_of(member, "/forecast", **inputs)) == ["9.28", "18.4"]
    assert member.get(f"/forecast/run/{page.replies[0]['data-run']}")["Location"] == "/forecast"


def test_a_conversation_gives_its_turns_and_their_growth(screen, upstream):
    counts = (100, 30), (300, 60), (700, 60), (700, 90)
    upstream.will(*(chat_stream(input=input, output=output) for input, output in counts))
    page = screen().send().send().send().click("[hx-post*=regenerate]")
    shape = {
        "input": "100",
        "cached": "0",
        "output": "60",
        "reasoning": "0",
        "searches": "0",
        "growth": "300",
        "turns": "3",
    }
    assert followed(page, "Forecast a month’s cost") == TYPED | shape | {"requests": "1000"}


def test_without_reported_usage_the_counts_are_called_an_example(owner):
    assert "only an example" in words(page_of(owner, f"/forecast/runs/{10**17}"))


def test_a_turn_adds_only_the_answer_and_the_next_message(screen, upstream, owner):
    upstream.will(chat_stream(**USAGE))
    page = page_of(owner, "/forecast", **followed(screen().send(), "Forecast a month of these") | {"turns": "2"})
    said = "200 tokens to the history: 1,000 of output − 900 of reasoning + 100 for the next message"
    assert said in words(page.select_one("#growth"))
    assert months(page) == ["8.28", "18.54"]


def test_a_possible_search_counts_as_one_and_a_mean_is_not_rounded_away(screen, upstream, owner):
    upstream.will(*[chat_stream(**USAGE)] * 4)
    page = screen().send().send().send().send(controls={"web_search.enable": "true"})
    inputs = followed(page, "Forecast a month’s cost")
    assert (inputs["searches"], months(page_of(owner, "/forecast", **inputs))) == ("0.25", ["11.78", "20.9"])


@pytest.mark.parametrize(
    ("limit", "said"), [("5", "would pass it"), ("10", "only with the cache"), ("20", "fits in it")]
)
def test_the_month_is_compared_with_the_budget(owner, member, limit, said):
    set_budget(owner, limit)
    note = page_of(owner, "/forecast", **TYPED).select_one("#budget")
    assert (said in words(note), note.a["href"]) == (True, "/budgets")
    assert words(page_of(member, "/forecast", **TYPED).select_one("#budget")) == "You have no budget of your own."
