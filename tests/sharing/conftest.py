import pytest

from tests.sharing.steps import PNG, upload


@pytest.fixture
def image(owner):
    """The name of an image that the owner has uploaded."""
    return upload(owner, PNG)
