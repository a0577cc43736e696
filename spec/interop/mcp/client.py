"""Calls sbd with the official Python client, and prints the results."""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared._httpx_utils import create_mcp_http_client


async def main(url: str, key: str, command: list[str], **_: object) -> None:
    results: list[object] = []
    for transport in (
        streamable_http_client(url, http_client=create_mcp_http_client(headers={"X-API-Key": key})),
        stdio_client(StdioServerParameters(command=command[0], args=command[1:])),
    ):
        async with Client(transport) as client:
            await client.list_tools()
            for target in ("echo", "closed"):
                result = await client.call_tool("dispatch", {"target": target, "payload": "héllo"})
                results.append(result.structured_content)
    json.dump(results, sys.stdout)


asyncio.run(main(**json.load(sys.stdin)))
