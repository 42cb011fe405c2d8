"""The page of a long agent session, with its diagnosis."""

import asyncio
import re
import subprocess
import sys
from typing import Any

from .pages import COLUMNS, LARGE, timed
from .report import heading
from .server import ROOT, Server
from .tab import Tab

CALLS = 1000
RULES = "Answer politely, and never promise a refund.\n" * 200
# A thousand of these make about 200,000 tokens.
RESULT = "The parcel left the depot on Monday morning. " * 19
TOOLS = [
    {
        "type": "function",
        "function": {"name": f"tool_{number}", "description": RESULT, "parameters": {"type": "object"}},
    }
    for number in range(20)
]
# Without a pause after the last call, the page must first analyse those that the periodic task has not reached.
CASES = (
    ("Its prefix never breaks", False, 2),
    ("It breaks in every call", True, 2),
    ("The same, opened as a burst of calls ends", True, 0),
)


async def long_sessions(server: Server) -> None:
    heading(f"A session of {CALLS:,} calls that reaches 200,000 tokens", *COLUMNS)
    command = [sys.executable, "-m", "playground.site", "token", "create", "--name", "Benchmark"]
    token = subprocess.check_output(command, cwd=ROOT, env=server.environment, text=True).strip()
    async with server.tab() as tab:
        for number, (name, has_timestamp, pause) in enumerate(CASES):
            await _send_session(tab, token, f"session-{number}", has_timestamp)
            await asyncio.sleep(pause)
            newest = re.findall(r"/traffic/sessions/\w+", (await tab.http.get("/traffic")).text)[0]
            await timed(tab, name, LARGE, newest)


async def _send_session(tab: Tab, token: str, session_id: str, has_timestamp: bool) -> None:
    headers = {"Authorization": f"Bearer {token}", "x-session-id": session_id}
    messages: list[dict[str, Any]] = [{"role": "system", "content": RULES}]
    for number in range(CALLS):
        if has_timestamp:
            messages[0]["content"] = f"This is call {number}.\n{RULES}"
        question = {"role": "user", "content": f"/echo Noted {number}."}
        messages += [{"role": "user", "content": f"{number}: {RESULT}"}, question]
        body = {"model": "glm-5.3", "messages": messages, "tools": TOOLS, "reasoning_effort": "low"}
        response = await tab.http.post("/proxy/seedrouter/v1/chat/completions", json=body, headers=headers)
        messages.append(response.raise_for_status().json()["choices"][0]["message"])
