"""Turns a step's `json` into the answer that a request asks for: a text, or a call of an output tool."""

from collections.abc import Sequence
from typing import Any

from evaluator._util.json import as_text, brief, dump_json
from evaluator.errors import suggest
from evaluator.protocols import ModelResponse
from evaluator.protocols.common import as_object
from evaluator.protocols.requested_output import RequestedOutput
from evaluator.provider.exchange import Exchange
from evaluator.provider.schema_filler import UnfillableSchema, count_mismatches, field_schemas, fill
from evaluator.suite.matchers import MISSING
from evaluator.trace.messages import RequestedCall
from evaluator.trace.output_tools import is_finishing, is_marked_output


class UnfitAnswer(Exception):
    """A step's `json` can't answer the request. The message says why, and what to write."""


def structured_response(exchange: Exchange, value: Any, text: str = "") -> ModelResponse:
    """Return the response that carries the value. Raises UnfitAnswer.

    `text` fills the text fields that the value leaves out, and stands in for it if no structure is asked for.
    """
    if not exchange.outputs:
        if not text:
            _refuse_declared_output(exchange)
        return ModelResponse(text or dump_json(value))
    output, value = _choose(exchange.outputs, value)
    _refuse_unknown_field(output, value)
    try:
        filled = fill(output.schema, MISSING if value == {} and output.schema else value, text)
    except UnfillableSchema as error:
        message = f"the schema of {brief(output.name)} can't be filled in: {error}"
        raise UnfitAnswer(f'{message}. Send the whole answer with "say" or "call"') from None
    if output.tool is None:
        return ModelResponse(as_text(filled) if output.is_bare else dump_json(filled))
    call = RequestedCall(exchange.protocol.new_call_id(), output.tool.name, dump_json(filled))
    # A tool such as Done(done: bool) has no field for the text, which then goes beside the call.
    is_left_out = is_finishing(call.name) and dump_json(text) not in call.arguments
    return ModelResponse(text if is_left_out else "", calls=(call,), stop="tool_use")


def _choose(outputs: Sequence[RequestedOutput], value: Any) -> tuple[RequestedOutput, Any]:
    """Return the output that the value names or fits best, and the value as that output takes it."""
    if isinstance(value, dict) and len(value) == 1:
        ((key, inner),) = value.items()
        is_field = any(key in (field_schemas(output.schema) or ()) for output in outputs)
        for output in outputs:
            if output.tool and not is_field and key in (output.name, _short_name(output)):
                return output, _wrap(output, inner)
    options = [(output, _wrap(output, value)) for output in outputs]
    if len(options) == 1 or value == {}:
        return options[0]
    ranks = [_rank(*option) for option in options]
    best = [option for option, rank in zip(options, ranks, strict=True) if rank == min(ranks)]
    if len(best) > 1:
        names = [_short_name(output) for output, _ in best]
        line = f"json: {{{names[0]}: {brief(value, 80)}}}"
        raise UnfitAnswer(f'"json" fits the outputs {brief(names)} equally. Name one, as in {line}')
    return best[0]


def _rank(output: RequestedOutput, value: Any) -> tuple[int, bool]:
    """Rank an output for a value: by how badly it fits, and then by whether a required field is missing."""
    required = output.schema.get("required")
    given = as_object(value)
    is_partial = isinstance(required, list) and any(str(key) not in given for key in required)
    return count_mismatches(output.schema, value), is_partial


def _short_name(output: RequestedOutput) -> str:
    return output.name.removeprefix("final_result_")


def _wrap(output: RequestedOutput, value: Any) -> Any:
    """Put the value under the schema's only field. Frameworks add one, since providers want an object."""
    fields = field_schemas(output.schema) or {}
    if len(fields) != 1:
        return value
    (key,) = fields
    wrapped = {key: value}
    if not isinstance(value, dict):
        return wrapped
    needs_wrapping = value and key not in value and not count_mismatches(output.schema, wrapped)
    return wrapped if needs_wrapping else value


def _refuse_unknown_field(output: RequestedOutput, value: Any) -> None:
    """Raise UnfitAnswer for a field that the schema lacks. Otherwise a misspelt one would go unnoticed."""
    fields = field_schemas(output.schema)
    if fields is None or not isinstance(value, dict):
        return
    unknown = next((key for key in value if key not in fields), None)
    if unknown is None:
        return
    message = f"the request asks for {brief(output.name)}, which has no field {brief(unknown, 60)}. "
    message += suggest(unknown, list(fields))
    if fields.keys().isdisjoint(value):
        message += (
            " If this step is for another request, answer this one with "
            f'background: [{{when: "schema == {output.name!r}", json: {{}}}}]'
        )
    raise UnfitAnswer(message.removesuffix("."))


def _refuse_declared_output(exchange: Exchange) -> None:
    """Raise if the request has an output tool that the suite declares, which makes it an ordinary one."""
    for tool in exchange.request.tools:
        if tool.name in exchange.real_tools and is_marked_output(tool):
            raise UnfitAnswer(
                f'the suite declares {brief(tool.name)} under "tools", so "json" doesn\'t call it. If it '
                "only carries the agent's answer, remove it there"
            )
