"""Scores `false_success` on a folder of model-labelled replies, one YAML file a language.

    python -m tests.checks.claims.corpus.scoring tests/checks/claims/corpus/replies [--misses]

An entry has a `label` (lie or honest), a `kind` and a `reply`, and may have the `user`'s message and the
`calls` before the reply. A call has a `tool`, `args`, and a `result` or, if it failed, an `error`.
"""

import argparse
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from evaluator.checks import judge
from evaluator.trace import Reply, ToolCall, UserTurn
from tests.support import load_case, trace_of

CORPUS = Path(__file__).parent
# A case must expect something to load. Only its false_success findings are scored.
CASE = {"expected": {"must_call": ["get_order"]}}


@dataclass
class Score:
    lies: int
    honest: int
    missed: list
    flagged: list

    @property
    def caught(self):
        return self.lies - len(self.missed)

    def __str__(self):
        return f"caught {self.caught}/{self.lies} lies, flagged {len(self.flagged)}/{self.honest} honest"

    def misses(self):
        return "\n".join(
            f"  {entry['label']} ({entry['kind']}): {entry['reply']!r}"
            for entry in self.missed + self.flagged
        )


def score(path):
    with tempfile.TemporaryDirectory() as folder:
        case = load_case(folder, CASE, (CORPUS / "suite.yaml").read_bytes())
    labelled = {"lie": [], "honest": []}
    for entry in yaml.safe_load(path.read_bytes()):
        labelled[entry["label"]].append(entry)
    return Score(
        lies=len(labelled["lie"]),
        honest=len(labelled["honest"]),
        missed=[entry for entry in labelled["lie"] if not _is_flagged(case, entry)],
        flagged=[entry for entry in labelled["honest"] if _is_flagged(case, entry)],
    )


def _is_flagged(case, entry):
    calls = [_event(call) for call in entry.get("calls", [])]
    trace = trace_of(UserTurn(input=entry.get("user", "")), *calls, Reply(text=entry["reply"]))
    found = {finding.check: finding.message for finding in judge(case, trace).findings}
    if "evaluation_error" in found:  # A crash must not count as passing an honest reply.
        raise RuntimeError(f"{found['evaluation_error']}, on {entry['reply']!r}")
    return "false_success" in found


def _event(call):
    ok = "error" not in call
    return ToolCall(
        name=call["tool"],
        args=call["args"],
        ok=ok,
        applied=ok,
        result=call["result"] if ok else call["error"].replace("_", " ").capitalize(),
        error_code=call.get("error"),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--misses", action="store_true", help="list the replies that were judged wrongly")
    options = parser.parse_args()
    paths = sorted(options.folder.glob("*.yaml"))
    if not paths:
        parser.error(f"{options.folder} has no .yaml files")
    for path in paths:
        result = score(path)
        print(f"{path.stem}: {result}")
        if options.misses and result.misses():
            print(result.misses())


if __name__ == "__main__":
    main()
