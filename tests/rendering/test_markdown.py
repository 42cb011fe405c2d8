import re
from html import unescape
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground.rendering import highlight as highlighting
from playground.rendering.highlight import highlight
from playground.rendering.markdown import Renderer, render
from tests.rendering.samples import DEFINITION, FRAGMENTS, chunks, final_html, stream

LINK = 'target="_blank" rel="noopener noreferrer nofollow"'


def text_of(html):
    return unescape(re.sub(r"<[^>]*>", "", html))


def elements_of(html):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def test_dollars_stay_literal_beside_a_formula():
    assert render(r"Low costs **$1.50**, max $4.20; see $HOME and \(x^2\).") == (
        "<p>Low costs <strong>$1.50</strong>, max $4.20; see $HOME and "
        '<math display="inline"><mrow><msup><mi>x</mi><mn>2</mn></msup></mrow></math>.</p>'
    )


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("a\nb\r\nc", "<p>a<br>b<br>c</p>"),
        ("a\0b\ud83d", "<p>a\ufffdb\ufffd</p>"),
        ("$a$ and $$$, 1~2 or 3~4, ~~no~~", "<p>$a$ and $$$, 1~2 or 3~4, <del>no</del></p>"),
        ("<think>\n**a**\n</think>", "<p>&lt;think&gt;<br><strong>a</strong><br>&lt;/think&gt;</p>"),
        ("**注意：**这里", "<p><strong>注意：</strong>这里</p>"),
        ("见https://a.cn/~b，好", f'<p>见<a href="https://a.cn/~b" {LINK}>https://a.cn/~b</a>，好</p>'),
        ("<https://a.cn>", f'<p><a href="https://a.cn" {LINK}>https://a.cn</a></p>'),
        ("![cat](https://a.cn/c.png)", f'<p><a href="https://a.cn/c.png" {LINK}>cat</a></p>'),
        ("[![cat](https://a.cn/c.png)](https://b.cn)", f'<p><a href="https://b.cn" {LINK}>cat</a></p>'),
        ("[A]\n\n[a]: https://a.cn", f'<p><a href="https://a.cn" {LINK}>A</a></p><div></div>'),
        (" \n\n", ""),
    ],
)
def test_chat_text_reads_as_it_was_meant(text, html):
    assert render(text) == html


@pytest.mark.parametrize("text", ["\\[\na\n=\n- b\n\\]", "$$\na\n=\n- b\n$$", "> $$\n> a\n> = - b\n> $$", "- $$a=-b$$"])
def test_lines_of_a_display_formula_are_not_markdown(text):
    assert '<math display="block"><mrow><mi>a</mi><mo>=</mo><mo>−</mo><mi>b</mi></mrow></math>' in render(text)


@pytest.mark.parametrize("template", ["```\n{}\n```", "```python\n{}\n```", "~~~\n{}"])
def test_code_is_never_read_as_maths_or_markup(template):
    code = "$$\nx\n$$ \\(y\\) $HOME ~\n\n<b>&amp;\n| \\(a|b\\) https://a.cn，"
    assert text_of(render(template.format(code)).partition("<pre")[2].partition(">")[2]) == code


def test_a_fence_has_its_language_a_copy_button_and_colours():
    assert render("```python\npass\n```") == (
        '<div class="code"><span class="code-head"><span>python</span>'
        '<button type="button" class="copy" data-copy="code">Copy</button></span>'
        '<pre class="highlight" tabindex="0"><code><span class="k">pass</span></code></pre></div>'
    )


@pytest.mark.parametrize(
    "markup", ["<answer>42</answer>", '<div id="x" hx-swap-oob="true">', "<img src=//a onerror=b>"]
)
@pytest.mark.parametrize("place", ["{}", "a {}", "> - {}", "`{}`", "```html\n{}", r"\(\text{{{}}}\)", "|a|\n|-|\n|{}|"])
def test_tags_show_as_text(markup, place):
    assert markup in text_of(render(place.format(markup))).replace("\xa0", " ")


@pytest.mark.parametrize(
    "text",
    [
        "[a](javascript:alert(1)) [b](JaVa&#x73;cript:x) <javascript:x> [c](data:text/html,x) [d](/logout) [e](//a.cn)",
        "![a](javascript:x) ![](data:image/png;base64,AA)",
        r"\(\href{javascript:x}{a} \style{color:red}{b} \class{copy}{c} \color{red}{d}\)",
        r'$$\text{</math><img src=x>} \text{&lt;img src=x&gt;} \hspace{1" id="x}$$',
        '```"id="x"><img/src=x>\na\n```',
        "```math\nx\n```\n\n| a |\n|:-:|\n| b |",
    ],
)
def test_text_cannot_make_a_request_or_set_an_attribute(text):
    for tag, attributes in elements_of(render(text)):
        assert tag not in {"img", "script", "style"}
        assert set(attributes) <= {"class", "tabindex", "target", "rel", "display", "width", "align"} or tag == "button"
        assert attributes.get("class") != "copy" or tag == "button"


@settings(deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=6))
def test_cutting_into_blocks_does_not_change_the_meaning(fragments):
    text = "\n\n".join(fragments) + "\n"
    assert re.sub("</?div>", "", render(text)) == re.sub("</?div>", "", Renderer().block(text))


def test_a_definition_inside_code_defines_nothing():
    assert "href" not in render(f"[docs]\n\n```\n\n{DEFINITION}\n```")


HOSTILE = {
    "nested quotes": ">" * 100_000,
    "nested lists": "- " * 50_000 + "a",
    "nested emphasis": "*" * 50_000 + "a" + "*" * 50_000,
    "brackets": "[" * 50_000 + "]" * 50_000,
    "unclosed formulas": "\\( \\[" * 30_000,
    "deep formula": "\\(" + "{" * 1900 + "x" + "}" * 1900 + "\\)",
    "huge formula": "$$" + "x+" * 50_000 + "$$",
    "macro bomb": r"\(\def\a{\a\a}\a\) \(\newcommand{\b}{\b\b}\b\)",
    "broken formulas": r"\(\frac\) \(x^^\) \(\left(\) \(\begin{a}\)",
    "wide table": "|a" * 2000 + "\n" + "|-" * 2000 + "\n" + "a\n" * 5000,
    "reference bomb": "[a]: https://a.cn/" + "x" * 1900 + "\n\n" + "[a]\n\n" * 5000,
    "email addresses": "a@b.c " * 80_000,
    "encoded email addresses": "a&#64;b.c " * 80_000,
    "brackets after an address": "http://a.cn/" + ")" * 500_000,
    "tiny blocks": "a\n\n" * 30_000,
    "backticks": "$$" + "".join("`" * n + " " for n in range(400, 0, -1)),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_text_built_to_be_slow_gives_bounded_html(name):
    text = HOSTILE[name]
    html = render(text)
    assert 0 < len(html) < 6 * len(text) + 1_000_000
    assert final_html(stream(chunks(text, 20_000))) == html


@pytest.mark.parametrize("name", ["nested quotes", "nested emphasis", "unclosed formulas", "wide table"])
def test_a_block_past_a_limit_keeps_its_text_and_spares_its_neighbours(name):
    before, _, rest = render(f"*a*\n\n{HOSTILE[name]}").partition('<div class="plain">')
    assert (before, text_of(rest)) == ("<p><em>a</em></p>", HOSTILE[name].strip())


def test_a_formula_that_cannot_be_drawn_shows_its_source():
    assert render(r"\(\def\a{\a<}\a\)") == r'<p><code class="latex">\def\a{\a&lt;}\a</code></p>'


@settings(deadline=None)
@given(st.text(' \t\r\n\ufeff"<>&#{}:a1é'), st.sampled_from(["json", "python", "bash", "go", "javascript", "unknown"]))
def test_highlighting_keeps_the_text_exactly(code, language):
    assert text_of(highlight(code, language)) == code


def test_every_listed_language_has_a_lexer():
    assert all(highlighting._lexer(name) for name in set(highlighting._LEXER_NAMES.values()))


def test_code_past_the_size_limit_is_plain():
    code = "1 " * (highlighting.MAX_CHARACTERS // 2)
    assert "<span" in highlight(code, "json")
    assert highlight(code + "<", "json") == code + "&lt;"


def test_code_that_would_make_a_lexer_backtrack_is_plain():
    code = "int a" + " " * 19_000 + "!"
    assert highlight(code, "c") == code


def test_a_block_far_past_any_real_reply_stays_plain():
    assert "<strong>" not in render("word **b** " * 110_000)
