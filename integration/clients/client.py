"""Calls one tool with the Python SDK's client, and prints what it saw as JSON.

Arguments: the client's mode, the tool, and a URL or a command.
"""

import asyncio
import json
import sys

from mcp import Client, StdioServerParameters, types


async def confirm(
    context: object, params: types.ElicitRequestParams
) -> types.ElicitResult:
    return types.ElicitResult(action="accept", content={"sure": True})


async def main(mode: str, tool: str, target: str, *args: str) -> None:
    server = StdioServerParameters(command=target, args=list(args)) if args else target
    async with Client(server, mode=mode, elicitation_callback=confirm) as client:
        page = await client.list_tools()
        names = [listed.name for listed in page.tools]
        while page.next_cursor:
            page = await client.list_tools(cursor=page.next_cursor)
            names += [listed.name for listed in page.tools]
        result = await client.call_tool(tool, {"id": 1})
        resources = await client.list_resources()
        read = await client.read_resource(resources.resources[0].uri)
        seen = {
            "tools": len(names),
            "text": "".join(
                item.text for item in result.content if item.type == "text"
            ),
            "uri": read.contents[0].uri,
        }
        print(json.dumps(seen))


asyncio.run(main(*sys.argv[1:]))
