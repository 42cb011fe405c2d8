"""A test that needs a missing program is skipped, except in CI, where nothing may go untested."""

import os

import pytest


def require(condition, reason):
    """Go on if `condition` holds. Otherwise skip with `reason`, or fail with it in CI."""
    if condition:
        return
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)
