"""An agent that runs one task on the real SDKs, named by its input, and prints what came of it."""

import json
import os
import sys
from urllib.error import HTTPError
from urllib.request import Request, urlopen

HI = [{"role": "user", "content": "twelve chars"}]
TEXTS = ["cancel my order", "Cancel the order", "天气很好"]


def look(order: int) -> str:
    """Looks an order up."""
    return f"order {order}"


def tool_runner():
    import anthropic

    texts = []
    for stream in (False, True):
        runner = anthropic.Anthropic().beta.messages.tool_runner(
            model="m",
            max_tokens=9,
            system="Be kind",
            messages=HI,
            tools=[anthropic.beta_tool(look)],
            stream=stream,
        )
        texts.append(runner.until_done().content[-1].text)
    return texts


def automatic_calling():
    from google import genai

    client = genai.Client()
    config = {"tools": [look], "system_instruction": "Be kind"}
    chats = [client.chats.create(model="gemini-3-flash", config=config) for _ in range(2)]
    streamed = chats[1].send_message_stream("twelve chars")
    return [chats[0].send_message("twelve chars").text, "".join(chunk.text or "" for chunk in streamed)]


def anthropic_side():
    import anthropic

    client = anthropic.Anthropic(_strict_response_validation=True)
    return {
        "tokens": client.messages.count_tokens(model="m", messages=HI).input_tokens,
        "models": [model.id for model in [*client.models.list(), client.models.retrieve("mine")]],
        "reply": client.messages.create(model="m", max_tokens=9, messages=HI).content[0].text,
    }


def openai_side():
    import openai

    client = openai.OpenAI()
    vectors = [
        [
            each.embedding
            for each in client.embeddings.create(model="e", input=TEXTS, dimensions=64, **form).data
        ]
        for form in ({}, {"encoding_format": "float"})
    ]
    conversation = client.conversations.create(items=HI).id
    got = {
        "tokens": client.responses.input_tokens.count(model="m", conversation=conversation).input_tokens,
        "models": [model.id for model in [*client.models.list(), client.models.retrieve("mine")]],
        "vectors": vectors[0],
        "floats": vectors[1],
        "of tokens": len(client.embeddings.create(model="e", input=[1, 2, 3]).data),
    }
    answer = client.responses.create(model="m", input="Go on", conversation=conversation)
    items = client.conversations.items
    items.delete(items.create(conversation, items=HI).first_id, conversation_id=conversation)
    got["items"] = [item.content[0].text for item in items.list(conversation, order="asc")]
    got["reply"] = client.responses.retrieve(answer.id).output_text
    client.responses.delete(answer.id)
    client.conversations.delete(client.conversations.retrieve(conversation).id)
    got["gone"] = [len(items.list(conversation).data), send("OPENAI", f"/responses/{answer.id}")[0]]
    return got


def gemini_side():
    from google import genai

    client = genai.Client()
    models = client.models
    embedded = models.embed_content(model="e", contents=TEXTS, config={"output_dimensionality": 64})
    return {
        "tokens": models.count_tokens(model="m", contents="twelve chars").total_tokens,
        "models": [
            model.name.removeprefix("models/") for model in [*models.list(), models.get(model="mine")]
        ],
        "vectors": [each.values for each in embedded.embeddings],
        "reply": models.generate_content(model="m", contents="hi").text,
    }


def send(vendor, path, body=None):
    data = None if body is None else json.dumps(body).encode()
    try:
        with urlopen(Request(os.environ[f"{vendor}_BASE_URL"] + path, data)) as answer:
            return answer.status, answer.read().decode()
    except HTTPError as error:
        return error.code, error.read().decode()


def raw(*requests):
    return [send(*request) for request in requests]


if __name__ == "__main__":
    task, *arguments = json.load(sys.stdin)
    print(json.dumps(globals()[task](*arguments)))
