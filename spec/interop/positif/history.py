"""Has Positif write a database, and prints what it says of its own log."""

import asyncio
import json
import pathlib
import sqlite3
import subprocess
import sys
from typing import Any

from positif.core import dispatch


async def record(db: str, init: list[str], cases: list[dict[str, Any]]) -> list[dict[str, Any]]:
    subprocess.run([pathlib.Path(sys.executable).with_name("sbd"), "init", "--db", db, *init], check=True, stdout=sys.stderr)
    connection = sqlite3.connect(db)
    connection.row_factory = sqlite3.Row
    for case in cases:
        await dispatch.dispatch(connection, caller=case["caller"], **case["arguments"])
    rows = [dict(row) for row in connection.execute("SELECT ts, status, target FROM event_log ORDER BY id")]
    connection.close()
    return rows


json.dump(asyncio.run(record(**json.load(sys.stdin))), sys.stdout)
