"""Gives Positif a policy, cards and requests, and prints its answers."""

import asyncio
import json
import pathlib
import sqlite3
import subprocess
import sys
from typing import Any

import positif
from fastmcp import Client
from positif.core import dispatch, server


async def ask(folder: str, cases: list[dict[str, Any]]) -> dict[str, object]:
    db = f"{folder}/positif.db"
    program = pathlib.Path(sys.executable).with_name("sbd")
    subprocess.run([program, "init", "--db", db, "--policy", f"{folder}/policy.json", "--cards", f"{folder}/cards"], check=True, stdout=sys.stderr)
    connection = sqlite3.connect(db)
    connection.row_factory = sqlite3.Row
    results = [await dispatch.dispatch(connection, caller=case["caller"], **case["arguments"]) for case in cases]
    async with Client(server.create_sbd_server(db)[0]) as client:
        tool = next(tool for tool in await client.list_tools() if tool.name == "dispatch")
    return {
        "results": results,
        "defaults": {name: schema.get("default", "x") for name, schema in tool.input_schema["properties"].items()},
        "health": server._health_payload(connection, cases[0]["caller"]),
        "samples": str(pathlib.Path(positif.__file__).parent / "core" / "default_data"),
    }


json.dump(asyncio.run(ask(**json.load(sys.stdin))), sys.stdout)
