"""Deep calls do not ask the system for memory again and again."""

import pytest

from playground.site.stack import with_stack_room

resource = pytest.importorskip("resource")
CALLS = 100


def page_faults_of_calls_at(depth):
    if depth:
        return page_faults_of_calls_at(depth - 1)
    before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
    for _ in range(CALLS):
        (lambda: None)()
    return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before


def test_at_no_depth_does_each_call_take_new_memory():
    def fewest_faults_at(depth):
        """Another thread's faults are counted too, so this takes the best of three."""
        return min(page_faults_of_calls_at(depth) for _ in range(3))

    assert with_stack_room(lambda: max(map(fewest_faults_at, range(400)))) < CALLS
