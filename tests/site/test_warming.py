from types import SimpleNamespace

import pytest

from playground.site.server import warming


def test_warming_up_gets_to_its_last_step(monkeypatch):
    """It runs in a thread that nothing waits for, so a fault would only show as slow pages."""
    steps = []
    monkeypatch.setattr(warming.gc, "freeze", lambda: steps.append("freeze"))
    warming.warm_up(SimpleNamespace(client=lambda simulated: None))
    assert steps == ["freeze"]


@pytest.mark.parametrize("pattern", warming.FIRST_TEMPLATES)
def test_each_pattern_of_first_templates_matches_one(settings, pattern):
    assert list((settings.ROOT / "templates").glob(pattern))
