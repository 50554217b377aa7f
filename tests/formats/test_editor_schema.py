"""The editor schema keeps its names, whatever the classes behind it are called."""

import json
import re

from evaluator.suite.editor_schema import editor_schema

# One text in lower case, so that a search and replace of a class's name can't change it too.
NAMES = (
    "agent-keys call-pattern case-keys confirmation expected failure fault fixed-answer gate host-upstream "
    "leaks live network price provider rule scripted-call service step stream suite-keys tokens tool turn "
    "upstreams"
)


def test_the_definitions_keep_their_names():
    schema = editor_schema()
    names = [name.title().replace("-", "") for name in NAMES.split()]
    assert list(schema["$defs"]) == names
    assert set(re.findall(r'"#/\$defs/([^"]+)"', json.dumps(schema))) == set(names)


def test_no_class_name_or_docstring_is_a_title_or_description():
    schema = editor_schema()
    assert re.findall(r'"title": "([^"]+)"', json.dumps(schema)) == ["An agent-eval suite or case file"]
    for definition in schema["$defs"].values():
        mapping = definition.get("anyOf", [definition])[0]
        assert re.fullmatch(r"The keys of [^\n]{1,20}\.", mapping["description"])


def test_a_route_is_text_to_an_editor():
    definitions = editor_schema()["$defs"]
    assert not {"Route", "Segment"} & definitions.keys()
    assert {"type": "string"} in definitions["Tool"]["properties"]["http"]["anyOf"]
