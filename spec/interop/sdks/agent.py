"""A small agent on the official SDKs, which take their base URL from the environment.

It holds a conversation of 50 turns, runs the read_file tool when asked, and
streams every other turn. It prints the answers, or the error that the SDK raised.
"""

import base64
import json
import sys
from pathlib import Path
from typing import Any, Callable

import anthropic
import openai

TURNS = 50
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(range(256))).decode()
History = list[Any]


def read_file(path: str) -> str:
    lines = Path(path).read_text(encoding="utf-8").splitlines()
    return "\n".join(f"{number:6}\t{line}" for number, line in enumerate(lines, 1))


def ask_openai(client: openai.OpenAI, history: History, stream: bool) -> str:
    request = {"model": "m", "messages": history, "tools": [{"type": "function", "function": {"name": "read_file", "parameters": SCHEMA}}]}
    if stream:
        with client.chat.completions.stream(**request) as events:
            message = events.get_final_completion().choices[0].message
    else:
        message = client.chat.completions.create(**request).choices[0].message
    history.append(message.model_dump(exclude_none=True))
    for call in message.tool_calls or []:
        history.append({"role": "tool", "tool_call_id": call.id, "content": read_file(**json.loads(call.function.arguments))})
    return ask_openai(client, history, not stream) if message.tool_calls else message.content


def ask_anthropic(client: anthropic.Anthropic, history: History, stream: bool) -> str:
    request = {"model": "m", "max_tokens": 99, "messages": history, "tools": [{"name": "read_file", "input_schema": SCHEMA}]}
    if stream:
        with client.messages.stream(**request) as events:
            message = events.get_final_message()
    else:
        message = client.messages.create(**request)
    history.append({"role": "assistant", "content": message.content})
    block = message.content[0]
    if block.type != "tool_use":
        return block.text
    history.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": block.id, "content": read_file(**block.input)}]})
    return ask_anthropic(client, history, not stream)


def converse(ask: Callable[[History, bool], str], picture: object) -> list[str]:
    history: History = []
    answers = []
    for turn in range(1, TURNS + 1):
        words = "please read" if turn in (3, 4) else f"question {turn}"
        history.append({"role": "user", "content": [{"type": "text", "text": words}] + ([picture] if turn == 7 else [])})
        try:
            answers.append(ask(history, turn % 2 == 1))
        except (openai.BadRequestError, anthropic.BadRequestError) as error:
            return answers + [f"{type(error).__name__}: {error}"]
    return answers


def main() -> None:
    if sys.argv[1] == "openai":
        gpt = openai.OpenAI(max_retries=0)
        answers = converse(lambda h, s: ask_openai(gpt, h, s), {"type": "image_url", "image_url": {"url": "data:image/png;base64," + PNG}})
    else:
        claude = anthropic.Anthropic(max_retries=0)
        picture = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": PNG}}
        answers = converse(lambda h, s: ask_anthropic(claude, h, s), picture)
    print(json.dumps(answers))


main()
