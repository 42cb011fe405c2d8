import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.catalog.data import PROVIDERS
from playground.catalog.target import resolve
from playground.catalog.typed import read_value, write_value
from tests.strategies import TARGETS, values_of

FIELDS = resolve(PROVIDERS["zai"], "chat", "glm-5.3").parameters
EVERY_FIELD = list({(t.format, path): p for t in TARGETS for path, p in t.parameters.items()}.values())


@pytest.mark.parametrize(
    ("path", "texts", "value"),
    [
        ("temperature", ["0.7", "0,7", ",7", " .70\n", "０．７", "7e-1"], 0.7),
        ("temperature", ["0", "0,0", "−0"], 0),
        ("max_tokens", ["2048", "2,048", "2 048", "2\u00a0048", "2\u202f048", "2.048", "2’048", "2048.0"], 2048),
        ("do_sample", ["false", "False "], False),
        ("user_id", [" user-1\n"], "user-1"),
        ("stop", ["\\n\\n", '["\\n\\n"]', ' ["\\n\\n"]\r\n', "\\n\\n\r\n"], ["\n\n"]),
        ("stop", ["END\r\n Human: "], ["END", " Human: "]),
        ("stop", ["[INST]"], ["[INST]"]),
        ("stop", ["", "\r\n", "[]"], None),
        ("top_p", ["", "  "], None),
    ],
)
def test_a_value_as_people_type_it_equals_the_clean_one(path, texts, value):
    assert [repr(read_value(FIELDS[path], text)) for text in texts] == [repr(value)] * len(texts)


@pytest.mark.parametrize(
    ("path", "text", "words"),
    [
        ("temperature", "warm", "not a number"),
        ("temperature", "NaN", "not a number"),
        ("temperature", "0.7.1", "not a number"),
        ("max_tokens", "8k", "not a number"),
        ("max_tokens", "10³", "not a number"),
        ("max_tokens", "20,48", "not a whole number"),
        ("max_tokens", "2.000", "could mean 2 or 2000"),
        pytest.param("max_tokens", "9" * 100_000, "not a number", id="huge"),
    ],
)
def test_what_is_unclear_is_refused_and_never_omitted(path, text, words):
    with pytest.raises(ValueError, match=words):
        read_value(FIELDS[path], text)


@settings(max_examples=300)
@given(st.sampled_from(EVERY_FIELD), st.data())
def test_a_written_value_reads_back(parameter, data):
    value = data.draw(values_of(parameter))
    assert read_value(parameter, write_value(value)) == value


@given(st.lists(st.lists(st.sampled_from([*'[]"\\n, \n\r\t', "[]", '["a"]']), min_size=1).map("".join), min_size=1))
def test_stop_strings_that_look_like_escapes_or_json_survive_a_browser(strings):
    assert read_value(FIELDS["stop"], write_value(strings).replace("\n", "\r\n")) == strings
