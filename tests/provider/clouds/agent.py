"""One tool loop on each cloud's real Python SDK. The case's context has `client`, and `stream`: 0 or 1.

A failure, or a stop that is no answer, is reported as an error. Given several digits to stream by, it has one
conversation for each, and prints how they ended.
"""

import json
import os
import sys
import urllib.request
from dataclasses import dataclass
from pathlib import Path

SYSTEM = "You cancel orders."
TOOL = {"name": "cancel_order", "description": "Cancel an order."}
SCHEMA = {"type": "object", "properties": {"order_id": {"type": "string"}}, "required": ["order_id"]}
CLAUDE = "us.anthropic.claude-x-v1:0"
ARN = "arn:aws:bedrock:us-east-1:000000000000:application-inference-profile/abc"


@dataclass
class Answer:
    text: str
    calls: list  # Each is an id, a name and arguments.
    stop: str | None


class AzureChat:
    def __init__(self, text):
        self.client = self.connect()
        self.messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": text}]

    def connect(self):
        from openai import AzureOpenAI

        return AzureOpenAI(azure_deployment="shop", max_retries=0)

    def ask(self, stream):
        tools = [{"type": "function", "function": {**TOOL, "parameters": SCHEMA}}]
        request = {"model": "gpt-x", "messages": self.messages, "tools": tools}
        if stream:
            with self.client.chat.completions.stream(**request) as events:
                (choice,) = events.until_done().current_completion_snapshot.choices
        else:
            (choice,) = self.client.chat.completions.create(**request).choices
        calls = [(c.id, c.function.name, c.function.arguments) for c in choice.message.tool_calls or ()]
        sent = [{"id": i, "type": "function", "function": {"name": n, "arguments": a}} for i, n, a in calls]
        self.messages.append({"role": "assistant", "content": choice.message.content, "tool_calls": sent})
        parsed = [(i, name, json.loads(arguments)) for i, name, arguments in calls]
        return Answer(choice.message.content or "", parsed, choice.finish_reason)

    def add_results(self, results):
        self.messages += [{"role": "tool", "tool_call_id": i, "content": text} for i, text in results]


class AzureV1(AzureChat):
    def connect(self):
        from openai import OpenAI

        return OpenAI(base_url=os.environ["AZURE_OPENAI_ENDPOINT"] + "/openai/v1", max_retries=0)


class AzureResponses:
    def __init__(self, text):
        from openai import AzureOpenAI

        self.responses = AzureOpenAI(max_retries=0).responses
        self.request = {"input": text, "tools": [{"type": "function", **TOOL, "parameters": SCHEMA}]}

    def ask(self, stream):
        request = {"model": "shop", "instructions": SYSTEM, **self.request}
        if stream:
            with self.responses.stream(**request) as events:
                answer = events.get_final_response()
        else:
            answer = self.responses.create(**request)
        self.request["previous_response_id"] = answer.id
        calls = [(c.call_id, c.name, json.loads(c.arguments)) for c in answer.output if hasattr(c, "call_id")]
        return Answer(answer.output_text, calls, answer.status)

    def add_results(self, results):
        self.request["input"] = [
            {"type": "function_call_output", "call_id": i, "output": t} for i, t in results
        ]


class Converse:
    def __init__(self, text):
        import boto3
        from botocore.config import Config

        self.client = boto3.client("bedrock-runtime", config=Config(retries={"total_max_attempts": 1}))
        self.messages = [{"role": "user", "content": [{"text": text}]}]

    def ask(self, stream):
        request = {
            "modelId": ARN,
            "system": [{"text": SYSTEM}],
            "messages": self.messages,
            "toolConfig": {"tools": [{"toolSpec": {**TOOL, "inputSchema": {"json": SCHEMA}}}]},
        }
        if stream:
            content, stop = self.join(self.client.converse_stream(**request)["stream"])
        else:
            answer = self.client.converse(**request)
            content, stop = answer["output"]["message"]["content"], answer["stopReason"]
        self.messages.append({"role": "assistant", "content": content})
        uses = [block["toolUse"] for block in content if "toolUse" in block]
        calls = [(use["toolUseId"], use["name"], use["input"]) for use in uses]
        return Answer("".join(block.get("text", "") for block in content), calls, stop)

    @staticmethod
    def join(events):
        text, uses, stop = "", [], None
        for event in events:
            if "contentBlockStart" in event:
                uses.append({**event["contentBlockStart"]["start"]["toolUse"], "input": ""})
            delta = event.get("contentBlockDelta", {}).get("delta", {})
            text += delta.get("text", "")
            if "toolUse" in delta:
                uses[-1]["input"] += delta["toolUse"]["input"]
            stop = event.get("messageStop", {}).get("stopReason", stop)
        calls = [{"toolUse": {**use, "input": json.loads(use["input"])}} for use in uses]
        return ([{"text": text}] if text else []) + calls, stop

    def add_results(self, results):
        blocks = [{"toolResult": {"toolUseId": i, "content": [{"json": json.loads(t)}]}} for i, t in results]
        self.messages.append({"role": "user", "content": blocks})


class BedrockClaude:
    model = CLAUDE
    client_class = "AnthropicBedrock"

    def __init__(self, text):
        import anthropic

        self.client = getattr(anthropic, self.client_class)(max_retries=0)
        self.messages = [{"role": "user", "content": text}]

    def ask(self, stream):
        request = {"model": self.model, "max_tokens": 99, "system": SYSTEM, "messages": self.messages}
        request["tools"] = [{**TOOL, "input_schema": SCHEMA}]
        if stream:
            with self.client.messages.stream(**request) as events:
                answer = events.get_final_message()
        else:
            answer = self.client.messages.create(**request)
        self.messages.append({"role": "assistant", "content": answer.content})
        calls = [(block.id, block.name, block.input) for block in answer.content if block.type == "tool_use"]
        text = "".join(block.text for block in answer.content if block.type == "text")
        return Answer(text, calls, answer.stop_reason)

    def add_results(self, results):
        blocks = [{"type": "tool_result", "tool_use_id": i, "content": text} for i, text in results]
        self.messages.append({"role": "user", "content": blocks})


class VertexClaude(BedrockClaude):
    model = "claude-x@20260101"
    client_class = "AnthropicVertex"


class VertexGemini:
    def __init__(self, text):
        from google import genai

        self.client = genai.Client(**self.options())
        self.contents = [{"role": "user", "parts": [{"text": text}]}]

    def options(self):
        return {"vertexai": True, "project": "shop", "location": "europe-west1"}

    def ask(self, stream):
        tools = [{"function_declarations": [{**TOOL, "parameters_json_schema": SCHEMA}]}]
        config = {"system_instruction": SYSTEM, "tools": tools}
        request = {"model": "gemini-x", "contents": self.contents, "config": config}
        models = self.client.models
        chunks = (
            list(models.generate_content_stream(**request))
            if stream
            else [models.generate_content(**request)]
        )
        parts = [part for chunk in chunks for part in chunk.parts or ()]
        self.contents.append({"role": "model", "parts": parts})
        calls = [(c.id, c.name, c.args) for chunk in chunks for c in chunk.function_calls or ()]
        finish = chunks[-1].candidates[0].finish_reason
        return Answer(
            "".join(part.text or "" for part in parts if not part.thought), calls, finish and finish.value
        )

    def add_results(self, results):
        responses = [{"id": i, "name": TOOL["name"], "response": json.loads(text)} for i, text in results]
        self.contents.append({"role": "user", "parts": [{"function_response": each} for each in responses]})


class VertexGeminiByVariables(VertexGemini):
    def options(self):
        os.environ.update(GOOGLE_GENAI_USE_VERTEXAI="1", GOOGLE_CLOUD_PROJECT="shop")  # As a .env file would.
        return {}


class VertexGeminiByKey(VertexGemini):
    def options(self):
        return {"vertexai": True}


def run_tool(name, arguments):
    url = f"{os.environ['AGENT_EVAL_TOOLS_URL']}/tools/{name}"
    request = urllib.request.Request(
        url, json.dumps(arguments).encode(), {"content-type": "application/json"}
    )
    with urllib.request.urlopen(request) as response:
        return response.read().decode()


def converse(chat, stream):
    for _ in range(5):
        answer = chat.ask(stream)
        if answer.stop not in ("stop", "tool_calls", "completed", "end_turn", "tool_use", "STOP"):
            return {"error": f"stopped: {answer.stop}"}
        if not answer.calls:
            return {"output": answer.text}
        chat.add_results([(call_id, run_tool(name, arguments)) for call_id, name, arguments in answer.calls])
    return {"error": "too many rounds"}


def reply(text, client, stream):
    try:
        return converse(globals()[client](text), stream)
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error} {getattr(error, 'body', '')}"}


if __name__ == "__main__":
    turn = json.loads(Path(os.environ["AGENT_EVAL_TURN"]).read_bytes())
    context = turn["context"] or {"client": sys.argv[1], "stream": sys.argv[2]}
    if context["client"] == "JavaScript":
        os.execvp("node", ["node", Path(__file__).with_suffix(".mjs"), context["stream"]])
    text = sys.stdin.read()
    outcomes = [reply(text, context["client"], digit == "1") for digit in context["stream"]]
    if len(outcomes) > 1:
        print(json.dumps(outcomes))
    elif "error" in outcomes[0]:
        sys.exit(outcomes[0]["error"])
    else:
        print(outcomes[0]["output"])
