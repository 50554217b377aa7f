from evaluator.suite.editor_schema import editor_schema


def test_a_route_is_text_to_an_editor():
    definitions = editor_schema()["$defs"]
    assert not {"Route", "Segment"} & definitions.keys()
    assert {"type": "string"} in definitions["Tool"]["properties"]["http"]["anyOf"]
