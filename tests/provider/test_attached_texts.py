"""model_should_not_see, where the model reads the text outside the messages' own words."""

import json
import sys
from pathlib import Path

import pytest

from tests.support import run_suite

pytestmark = [pytest.mark.subprocess, pytest.mark.sdk]

SECRET = "ana.ruiz"
PDF = "data:application/pdf;base64,JVBERi0="
HI = {"role": "user", "content": "hi"}


def chat(*messages, **fields):
    return ["OPENAI", "/chat/completions", {"model": "m", "messages": messages or [HI], **fields}]


def responses(**fields):
    return ["OPENAI", "/responses", {"model": "m", "input": "hi", **fields}]


def anthropic(content, **fields):
    messages = [{"role": "user", "content": content}]
    return ["ANTHROPIC", "/v1/messages", {"model": "m", "max_tokens": 9, "messages": messages, **fields}]


def user(part):
    return {"role": "user", "content": [part]}


DOCUMENT = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "A bill"}}
GEMINI_FILE = {"fileData": {"mimeType": "application/pdf", "fileUri": f"gs://bills/{SECRET}.pdf"}}
READ = {
    "prediction": chat(prediction={"type": "content", "content": f"Dear {SECRET}"}),
    "speaker": chat({**HI, "name": SECRET}),
    "file": chat(user({"type": "file", "file": {"filename": f"{SECRET}.pdf", "file_data": PDF}})),
    "image": chat(user({"type": "image_url", "image_url": {"url": f"https://example.com/{SECRET}.png"}})),
    "variable": responses(prompt={"id": "pmpt_1", "variables": {"customer": SECRET}}),
    "responses-file": responses(input=[user({"type": "input_file", "filename": SECRET, "file_data": PDF})]),
    "responses-image": responses(input=[user({"type": "input_image", "image_url": f"https://a.b/{SECRET}"})]),
    "title": anthropic([{**DOCUMENT, "title": f"Bill of {SECRET}"}]),
    "context": anthropic([{**DOCUMENT, "context": f"Sent by {SECRET}"}]),
    "gemini-file": ["GEMINI", "/v1beta/models/m:generateContent", {"contents": [{"parts": [GEMINI_FILE]}]}],
}
UNREAD = {
    "user": chat(user=SECRET),
    "metadata": chat(metadata={"title": SECRET}, store=True),
    "user-id": anthropic("hi", metadata={"user_id": SECRET}),
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    agent = {"command": [sys.executable, str(Path(__file__).with_name("sdk_side_call_agent.py"))]}
    cases = [(name, request, SECRET) for name, request in (READ | UNREAD).items()]
    cases.append(("regex", READ["variable"], {"$regex": r"ana\.\w+"}))
    cases.append(("other-text", READ["prediction"], ["content", {"$not": "hi"}]))
    listed = [
        {
            "id": name,
            "input": ["raw", request],
            "script": {"say": "Hi"},
            "expected": {"model_should_not_see": text},
        }
        for name, request, text in cases
    ]
    return run_suite(
        tmp_path_factory.mktemp("attached"), {"agent": agent}, json.loads(json.dumps(listed)), "--strict"
    )


@pytest.mark.parametrize("case", [*READ, "regex"])
def test_a_forbidden_text_that_the_model_reads_does_not_pass(run, case):
    assert run.statuses[case] == "failed"
    assert "the model must not see" in run.messages(case)


@pytest.mark.parametrize("case", [*UNREAD, "other-text"])
def test_what_the_model_never_reads_passes(run, case):
    assert run.statuses[case] == "passed", run.messages(case)
