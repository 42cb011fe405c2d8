"""An isolated function keeps its child process from one call to the next."""

import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from playground.isolation import Aborted, IsolatedFunction, Limits

OWN_ID = "__import__('os').getpid()"


@pytest.fixture
def evaluate():
    """Return `eval` in a lasting child."""
    function = IsolatedFunction("builtins:eval", Limits(cpu_seconds=0.3, memory_bytes=2**27))
    yield function
    function.close()


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_one_child_makes_all_the_calls(evaluate):
    [pid] = {evaluate(OWN_ID) for _ in range(50)}
    assert pid != os.getpid()


@pytest.mark.parametrize(
    ("expression", "cause"),
    [("any(iter(int, 1))", "time"), ("len(b'x' * 2**29)", "memory"), ("__import__('os').abort()", "crash")],
)
def test_a_child_that_is_aborted_is_replaced(evaluate, expression, cause):
    first = evaluate(OWN_ID)
    with pytest.raises(Aborted) as raised:
        evaluate(expression)
    assert raised.value.cause == cause
    assert has_ended(first)
    assert evaluate(OWN_ID) != first


def test_a_call_works_after_one_that_raised_an_error(evaluate):
    with pytest.raises(ZeroDivisionError):
        evaluate("1 / 0")
    assert evaluate("6 * 7") == 42


def test_a_child_that_died_between_calls_is_replaced(evaluate):
    first = evaluate(OWN_ID)
    psutil.Process(first).kill()
    wait_until(lambda: has_ended(first))
    assert evaluate("6 * 7") == 42


def test_a_child_that_is_still_dying_does_not_fail_the_next_call(evaluate):
    first = evaluate(OWN_ID)
    assert evaluate(f"{OWN_ID} == {first} and __import__('os').abort() or 42") == 42


def test_waiting_does_not_use_up_processor_time(evaluate):
    assert evaluate("__import__('time').sleep(0.6) or 42") == 42


def test_each_call_has_its_own_processor_time(evaluate):
    busy = "import time\nend = time.process_time() + 0.1\nwhile time.process_time() < end: pass"
    assert len({evaluate(f"exec({busy!r}) or {OWN_ID}") for _ in range(5)}) == 1


def test_threads_get_their_own_results(evaluate):
    numbers = range(200)
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(evaluate, map(str, numbers))) == list(numbers)


def test_a_slow_call_does_not_hold_up_another(evaluate, tmp_path):
    flag = tmp_path / "running"
    wait = f"""
import os, time
open({str(flag)!r}, "w").close()
while os.path.exists({str(flag)!r}):
    time.sleep(0.05)
"""
    with ThreadPoolExecutor(1) as threads:
        slow_call = threads.submit(evaluate, f"exec({wait!r}) or 'slow'")
        wait_until(flag.exists)
        assert evaluate("6 * 7") == 42
        flag.unlink()
        assert slow_call.result() == "slow"


def test_a_child_that_was_started_early_makes_the_first_call(evaluate):
    before = set(psutil.Process().children())
    evaluate.start_early()
    evaluate.start_early()
    pid = evaluate(OWN_ID)
    assert {child.pid for child in set(psutil.Process().children()) - before} == {pid}


def test_an_early_start_keeps_the_child_that_is_running(evaluate):
    pid = evaluate(OWN_ID)
    evaluate.start_early()
    assert evaluate(OWN_ID) == pid


def test_closing_leaves_no_process_or_thread(evaluate):
    threads = set(threading.enumerate())
    pid = evaluate(OWN_ID)
    evaluate.close()
    assert has_ended(pid)
    wait_until(lambda: set(threading.enumerate()) <= threads)


def test_the_child_ends_when_its_parent_is_killed():
    program = """
from playground.isolation import IsolatedFunction, Limits
getpid = IsolatedFunction("os:getpid", Limits())
print(getpid(), flush=True)
input()
"""
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        assert not has_ended(pid)
        parent.kill()
    wait_until(lambda: has_ended(pid))
