"""The catalog's data is the only place that knows a provider or a model."""

import re
import shutil

import httpx

from playground.catalog import tables
from playground.catalog.data import MODELS, PROVIDERS
from tests import server
from tests.shared import ROOT
from tests.upstream import KEY, scripted

MODEL = """
[[model]]
id = "glm-next"
max_output = 4096
efforts = { low = "low", max = "max" }
"""
PROVIDER = """
[[provider]]
id = "acme"
name = "Acme"
origin = "%s"
paths = { chat = "/chat" }
env = "ACME"
"""


def test_the_manuals_tables_are_the_catalogs():
    assert (ROOT / "docs/parameters.md").read_text() == tables.page()


def test_no_code_names_a_provider_or_a_model():
    names = "|".join(re.escape(name) for name in (*MODELS, *PROVIDERS) if name != "demo")
    files = [path for path in (ROOT / "playground").rglob("*.py") if {"demo", "migrations"}.isdisjoint(path.parts)]
    assert [path.name for path in files if re.search(f"[\"']({names})[\"']", path.read_text())] == []


def test_one_entry_adds_a_model_and_one_a_provider(tmp_path, monkeypatch):
    for folder in "playground", "templates", "static":
        shutil.copytree(ROOT / folder, tmp_path / folder)
    shutil.copy(ROOT / "manage.py", tmp_path)
    monkeypatch.setattr(server, "ROOT", tmp_path)
    with scripted() as upstream:
        for name, entry in ("models", MODEL), ("providers", PROVIDER % upstream.url):
            with (tmp_path / f"playground/catalog/{name}.toml").open("a") as file:
                file.write(entry)
        with server.Server(tmp_path / "data", ACME_API_KEY=KEY) as running:
            headers = {"X-CSRFToken": running.cookies["glm_playground_csrf"]}
            with httpx.Client(base_url=running.url, cookies=running.cookies, headers=headers, timeout=30) as http:
                form = {"provider": "acme", "format": "chat", "model": "glm-next", "message": "Hi"}
                assert "Use 1 to 4,096" in http.post("/bench/send", data=form | {"max_tokens": "5000"}).text
                assert "Use low or max" in http.post("/bench/send", data=form | {"reasoning_effort": "high"}).text
                run = re.search(r'data-run="(\w+)"', http.post("/bench/send", data=form).text)[1]
                assert any(http.get(f"/runs/{run}/feed").json().get("done") for _ in range(2000))
    assert [(sent.path, sent.headers["Authorization"]) for sent in upstream.received] == [("/chat", f"Bearer {KEY}")]
    assert upstream.bodies == [{"model": "glm-next", "messages": [{"role": "user", "content": "Hi"}]}]
