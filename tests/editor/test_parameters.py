"""The form sends exactly what is set, and only what is valid."""

import pytest

from playground.catalog.target import resolve
from playground.conversations.models import Conversation
from playground.providers.registry import load_connections
from tests.screen import Screen, soup

HI = [{"role": "user", "content": "Hi"}]


def options(page, name):
    found = page.page.select(f'input[name="{name}"], select[name="{name}"] option')
    return {option["value"]: (option.find_next_sibling("span") or option).get_text() for option in found}


def test_the_form_has_exactly_the_valid_fields_of_every_target(screen):
    for connection in load_connections().values():
        provider = connection.provider
        for format in provider.paths:
            for model in provider.models:
                page = screen(format, provider.id, model)
                paths = {row["id"].removeprefix("row-") for row in page.page.select(".parameter")}
                valid = {p.path for p in resolve(provider, format, model).parameters.values() if not p.shown_with}
                assert paths - {"tools", "group", "local-history"} == valid


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("chat", {"messages": HI}),
        ("responses", {"input": [{"type": "message", "role": "user", "content": "Hi"}]}),
        ("messages", {"messages": HI, "max_tokens": 8192}),
    ],
)
def test_a_new_conversation_streams_and_sets_nothing_else(screen, upstream, format, expected):
    screen(format).send()
    assert upstream.bodies == [{"model": "glm-5.3", "stream": True} | expected]


@pytest.mark.parametrize(("format", "flag"), [("chat", "do_sample"), ("responses", "store")])
def test_zero_and_false_are_sent_again_after_a_reload(screen, upstream, format, flag):
    screen(format).send("One", {"temperature": "0", flag: "false", "top_p": ""}).reload().send("Two")
    assert [(body["temperature"], body[flag], "top_p" in body) for body in upstream.bodies] == [(0, False, False)] * 2


def test_a_cleared_value_is_no_longer_sent(screen, upstream):
    screen().send(temperature="0.5").send(temperature="").reload().send()
    assert [body.get("temperature") for body in upstream.bodies] == [0.5, None, None]


def test_disabled_thinking_is_set_aside_for_a_model_that_always_thinks_and_comes_back(screen, upstream):
    page = screen(model="glm-5.2").set({"thinking.type": "disabled"}).set(model="glm-5.3")
    assert "disabled" not in options(page, "thinking.type")
    assert "glm-5.3 always thinks" in page.text("#notices")
    assert page.one("#notices [data-set=reasoning_effort]")["data-value"] == "low"
    page.send().set(model="glm-5.2").send()
    assert [body.get("thinking") for body in upstream.bodies] == [None, {"type": "disabled"}]


def test_a_switch_that_the_page_has_not_shown_sends_nothing(screen, upstream):
    page = screen(model="glm-5.2").set({"thinking.type": "disabled"}).send(model="glm-5.3")
    assert "Nothing was sent" in page.text("#outcome")
    assert upstream.bodies == []


def test_a_mapped_effort_is_labelled_where_it_is_taken_and_refused_elsewhere(screen, upstream):
    assert options(screen(provider="evolink"), "reasoning_effort")["medium"] == "medium (runs as high)"
    page = screen(provider="seedrouter")
    assert list(options(page, "reasoning_effort")) == ["low", "high", "max", ""]
    page.send(reasoning_effort="medium")
    assert "Use low, high or max" in page.text("#row-reasoning_effort .error")
    assert upstream.bodies == []


@pytest.mark.parametrize(
    ("name", "typed", "sent"),
    [("temperature", "0,7", 0.7), ("max_tokens", "2,048", 2048), ("max_tokens", " 2 048 ", 2048)],
)
def test_numbers_are_read_as_people_type_them(screen, upstream, name, typed, sent):
    screen().send("Hi", {name: typed})
    assert upstream.bodies[0][name] == sent


@pytest.mark.parametrize(
    ("format", "controls", "field"),
    [
        ("chat", {"temperature": "1.5"}, "temperature"),
        ("chat", {"temperature": "warm"}, "temperature"),
        ("chat", {"max_tokens": "131073"}, "max_tokens"),
        ("chat", {"stop": "a\nb\nc\nd\ne"}, "stop"),
        ("chat", {"tool_stream": "true", "stream": "false"}, "tool_stream"),
        ("chat", {"user_id": "abc"}, "user_id"),
        ("chat", {"tools": "{"}, "tools"),
        ("messages", {"max_tokens": ""}, "max_tokens"),
        ("messages", {"thinking.type": "enabled"}, "thinking.budget_tokens"),
        ("messages", {"thinking.type": "enabled", "thinking.budget_tokens": "8192"}, "thinking.budget_tokens"),
    ],
)
def test_a_bad_value_gets_its_error_and_loses_nothing(screen, upstream, format, controls, field):
    page = screen(format).send("My draft", controls)
    assert page.one(f'[id="row-{field}"] .error')
    assert all(page.controls[name] == [text] for name, text in controls.items())
    assert page.controls["message"] == "My draft"
    assert upstream.bodies == []
    assert not Conversation.objects.exists()


def test_a_forged_field_of_another_provider_is_refused(screen, upstream):
    page = screen(provider="evolink").send(tool_stream="true")
    assert "tool_stream cannot be sent" in page.text("#parameters")
    assert upstream.bodies == []


def test_changing_the_format_starts_a_new_conversation_and_keeps_the_old(screen, upstream):
    page = screen().send("First", temperature="0.2", system="Be brief")
    old = page.url
    page.set(format="messages")
    assert page.replies == []
    page.send("Second")
    assert upstream.bodies[1]["messages"] == [{"role": "user", "content": "Second"}]
    assert upstream.bodies[1]["system"] == "Be brief"
    assert upstream.bodies[1]["temperature"] == 0.2
    assert page.url != old
    assert page.open(old).controls["temperature"] == ["0.2"]


def test_a_group_is_a_suffix_of_the_model(screen, upstream):
    screen(provider="seedrouter").send(group="fast")
    screen(provider="seedrouter", model="glm-5.3:glm").send()
    assert [body["model"] for body in upstream.bodies] == ["glm-5.3:fast", "glm-5.3:glm"]


def test_text_is_sent_with_its_white_space_and_plain_line_breaks(screen, upstream):
    screen().send("  one\r\n\ttwo\r\n", system="\r\nrule ")
    assert [message["content"] for message in upstream.bodies[0]["messages"]] == ["\nrule ", "  one\n\ttwo\n"]


def test_a_request_id_is_not_used_twice(screen, upstream):
    screen().send(request_id="req-123456").send()
    assert [body.get("request_id") for body in upstream.bodies] == ["req-123456", None]


def test_search_options_wait_while_search_is_off(screen, upstream):
    page = screen().set({"web_search.enable": "true"}).set({"web_search.count": "3"})
    page.set({"web_search.enable": ""}).send().set({"web_search.enable": "true"}).send()
    search = {"enable": True, "search_result": True, "count": 3, "search_engine": "search_pro_jina"}
    assert [body.get("tools") for body in upstream.bodies] == [None, [{"type": "web_search", "web_search": search}]]


def test_an_address_opens_a_conversation_and_sends_nothing(screen, upstream):
    page = screen("messages", "evolink", "glm-9")
    assert "EvoLink does not offer the Messages format" in page.text("#notices")
    assert "EvoLink does not offer the model glm-9" in page.text("#notices")
    assert upstream.bodies == []


def test_settings_that_were_never_sent_move_to_another_format(screen, upstream):
    page = screen("messages").set({"output_config.effort": "low", "top_k": "5", "tools": '{"name": "f"}'})
    assert "top_k was not copied" in page.set(format="responses").text("#format-change")
    page.send()
    body = upstream.bodies[0]
    assert body.keys() == {"model", "input", "stream", "reasoning", "tools"}
    assert body["reasoning"] == {"effort": "low"}
    assert body["tools"][0]["name"] == "f"
    assert screen().set(format="messages").text("#notices") == ""


def test_one_bad_field_does_not_keep_the_others_from_being_saved(screen):
    page = screen().send(temperature="0.5").set(temperature="7", system="Rule").reload()
    assert page.controls["temperature"] == ["0.5"]
    assert page.controls["system"] == ["Rule"]


def test_a_tab_that_is_behind_does_not_overwrite_the_settings(screen, owner):
    page = screen().send()
    behind = Screen(owner, page.url)
    page.send(system="Rule")
    behind.set(temperature="0")
    assert page.reload().controls["system"] == ["Rule"]


def test_an_unset_output_limit_says_what_the_ceiling_assumes(screen):
    page = screen()
    assert page.one("#row-max_tokens [data-assumed-output]")["data-assumed-output"] == "131072"
    assert page.set(max_tokens="2000").one("[data-assumed-output]") is None


@pytest.mark.parametrize(
    ("name", "typed", "position"),
    [
        ("temperature", "", "1"),
        ("temperature", "0,7", "0.7"),
        ("top_p", "warm", "0.95"),
        ("max_tokens", "", "8"),
        ("max_tokens", "2,000", "3"),
    ],
)
def test_a_slider_stands_at_the_typed_value_or_else_at_the_default(screen, name, typed, position):
    page = screen().set({name: typed})
    assert page.one(f"#row-{name} [type=range]")["value"] == position
    assert page.controls[name] == [typed]


def test_the_slider_for_max_tokens_doubles_up_to_the_models_maximum(screen):
    stops = screen(model="glm-4.5").one("#row-max_tokens [type=range]")["data-stops"]
    assert stops == "256 512 1024 2048 4096 8192 16384 32768 65536 98304"


def test_rows_and_examples_that_were_drawn_for_one_language_are_not_shown_in_another(owner):
    def texts_in(language):
        page = soup(owner.get("/?provider=demo", headers={"Accept-Language": language}))
        return [page.select_one(selector).get_text() for selector in ("#label-temperature", "#examples button")]

    english = texts_in("en")
    assert set(texts_in("es")).isdisjoint(english)
    assert texts_in("en") == english
