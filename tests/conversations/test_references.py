"""Each kind of request that the providers' references show can be built in the form."""

import json
import re

import pytest

from tests.shared import SHARED, needs_shared

FUNCTION = {"name": "get_time", "description": "The time", "parameters": {"type": "object", "required": ["zone"]}}
SEARCH = {"enable": True, "count": 10, "search_recency_filter": "oneWeek"}
ASKED = {"role": "user", "content": "Hi"}
PHOTO = {"type": "image_url", "image_url": {"url": "https://example.com/a.jpg"}}


@pytest.mark.parametrize(
    ("model", "controls", "fields"),
    [
        ("glm-5.3", {}, {}),
        ("glm-5.3", {"stream": "true"}, {"stream": True}),
        ("glm-5.3", {"system": "Rule"}, {"messages": [{"role": "system", "content": "Rule"}, ASKED]}),
        ("glm-5.2", {"thinking.type": "disabled"}, {"thinking": {"type": "disabled"}}),
        (
            "glm-5.3",
            {"thinking.type": "enabled", "reasoning_effort": "max"},
            {"thinking": {"type": "enabled"}, "reasoning_effort": "max"},
        ),
        (
            "glm-5.3",
            {"thinking.type": "enabled", "reasoning_effort": "low", "max_tokens": "1024"},
            {"thinking": {"type": "enabled"}, "reasoning_effort": "low", "max_tokens": 1024},
        ),
        (
            "glm-5.3",
            {"tools": json.dumps(FUNCTION), "tool_choice": "auto"},
            {"tools": [{"type": "function", "function": FUNCTION}], "tool_choice": "auto"},
        ),
        (
            "glm-5.3",
            {"web_search.enable": "true", "web_search.count": "10", "web_search.search_recency_filter": "oneWeek"},
            {"tools": [{"type": "web_search", "web_search": SEARCH}]},
        ),
        ("glm-5.3", {"response_format.type": "json_object"}, {"response_format": {"type": "json_object"}}),
        (
            "glm-5.3-flash",
            {"image": PHOTO["image_url"]["url"], "max_tokens": "1024"},
            {"messages": [{"role": "user", "content": [{"type": "text", "text": "Hi"}, PHOTO]}], "max_tokens": 1024},
        ),
    ],
)
def test_evolinks_examples(screen, upstream, model, controls, fields):
    screen(provider="evolink", model=model).send("Hi", {"stream": ""} | controls)
    assert upstream.bodies == [{"model": model, "messages": [ASKED]} | fields]


def test_a_written_history(screen, upstream):
    page = screen(provider="evolink").click("[hx-post$='add/user']", message="Hi", stream="")
    page.click("[hx-post$='add/assistant']", message="Hello").send("Hi")
    assert upstream.bodies == [
        {"model": "glm-5.3", "messages": [ASKED, {"role": "assistant", "content": "Hello"}, ASKED]}
    ]


@needs_shared
def test_seedrouters_examples(screen, upstream):
    examples = re.findall(r"-d '(.*)'", (SHARED / "reference/seedrouter-glm-5.3.txt").read_text())
    controls = {
        "chat": {"reasoning_effort": "low", "max_tokens": "2048"},
        "responses": {"reasoning.effort": "low", "max_output_tokens": "2048", "store": "false"},
        "messages": {"max_tokens": "2048"},
    }
    bodies = [json.loads(example) for example in examples]
    for format, body in zip(controls, bodies, strict=True):
        [message] = body.get("messages") or body["input"]
        screen(format, "seedrouter").send(message["content"], {"stream": ""} | controls[format])
    assert upstream.bodies == bodies
