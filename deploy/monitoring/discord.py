#!/usr/bin/env python3
"""Posts a problem to the Discord webhook in DISCORD_WEBHOOK_URL.

maplens collect SPOOL --watch --on-problem deploy/monitoring/discord.py
"""

import json
import os
import re
import sys
import urllib.request

LONGEST_MESSAGE = 2000


def plain(text: str) -> str:
    """Keeps the names of scripts and queries from being read as Markdown."""
    return re.sub(r"([\\*_~`|\[\]<>])", r"\\\1", text)


def main() -> None:
    url = os.environ.get("DISCORD_WEBHOOK_URL") or sys.exit("DISCORD_WEBHOOK_URL is not set")
    problem = json.load(sys.stdin)
    mark = "\N{LARGE RED CIRCLE}" if problem["event"] == "began" else "\N{LARGE GREEN CIRCLE}"
    world = problem.get("world")
    prefix = "" if world in (None, "default") else f"{world}: "
    message = {
        "content": f"{mark} {plain(prefix + problem['detail'])}"[:LONGEST_MESSAGE],
        # An activity called @everyone must not ping anybody.
        "allowed_mentions": {"parse": []},
    }
    headers = {"Content-Type": "application/json", "User-Agent": "maplens"}
    request = urllib.request.Request(url, json.dumps(message).encode(), headers)
    try:
        urllib.request.urlopen(request, timeout=20).close()
    except OSError as error:
        sys.exit(f"Discord did not take the message: {error}")


if __name__ == "__main__":
    main()
