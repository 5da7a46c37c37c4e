"""Use `satchel mcp` through the official Python SDK."""

import json
import os
import sys

import anyio
import jsonschema
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client


async def until(happened):
    with anyio.fail_after(120):
        while not happened():
            await anyio.sleep(0.005)


async def check_listing(session):
    tools = {tool.name: tool for tool in (await session.list_tools()).tools}
    writers = {"image_resize", "image_crop", "image_rotate", "image_convert", "image_optimize"}
    assert set(tools) == writers | {
        "image_info",
        "data_forecast",
        "data_usage",
        "b64_decode",
        "chmod_explain",
        "jwt_decode",
    }
    for name, tool in tools.items():
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
        assert tool.annotations.destructive_hint is (name in writers), name
        assert tool.annotations.read_only_hint is (name not in writers), name
        assert tool.annotations.open_world_hint is (name == "data_forecast"), name


async def check_calls(session):
    result = await session.call_tool("image_resize", {"path": "sample.jpg", "width": "300", "stray": 1})
    assert not result.is_error and result.structured_content == json.loads(result.content[0].text)
    assert result.structured_content["after"]["dimensions"][0] == 300
    assert os.path.exists(result.structured_content["output"])

    result = await session.call_tool("image_resize", {"path": "sample.jpg", "width": 300})
    assert result.is_error and "overwrite" in result.structured_content["how_to_fix"]

    result = await session.call_tool("b64_decode", {"value": "SGVsbG8="})
    assert "Hello" in result.structured_content["text"]

    steps = []

    async def on_progress(done, total, _message):
        steps.append((done, total))

    await session.call_tool("image_info", {"paths": ["*.jpg"]}, progress_callback=on_progress)
    await until(lambda: sorted(steps) == [(1, 2), (2, 2)])


async def check_cancelling(session):
    async with anyio.create_task_group() as calls:
        calls.start_soon(session.call_tool, "image_convert", json.loads(sys.argv[1]))
        await until(lambda: os.listdir("slow"))
        assert not (await session.call_tool("image_info", {"path": "sample.jpg"})).is_error
        calls.cancel_scope.cancel()
    await until(lambda: not os.listdir("slow"))  # had it run on, its output would be there
    assert not (await session.call_tool("image_info", {"path": "sample.jpg"})).is_error


async def main():
    server = StdioServerParameters(command="satchel", args=["mcp"])
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        await check_listing(session)
        await check_calls(session)
        await check_cancelling(session)
    print("all as expected")


anyio.run(main)
