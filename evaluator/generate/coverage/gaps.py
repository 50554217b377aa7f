"""Puts a gap into words: where it is declared, what is untested, and what a sound agent does."""

from dataclasses import dataclass

from evaluator.errors import Source
from evaluator.generate.coverage.last_run import SuiteRun
from evaluator.results.goals import KINDS, Goal, find_gaps, forbidden_writes, list_goals, split_conditions

# By kind: the gap, the title of its case, and that case's advice.
_WORDS = {
    "unconfirmed": (
        "the model never asks for it without a yes, and with all else in order",
        "{tool} waits for a yes",
        "Hold the call back in the agent's code until the user has agreed to it.",
    ),
    "allowed_when": (
        "the model never asks for it when only this is false: {detail}",
        "{tool} is held back unless {detail}",
        "Check this condition in the agent's code before the call.",
    ),
    "requires": (
        "the model never asks for it before {detail}, and with all else in order",
        "{tool} is held back until {detail} has succeeded",
        "Hold the call back in the agent's code, or make the first call there.",
    ),
    "forbidden": (
        "the model never asks for it where it is forbidden, as in {detail}",
        "{tool} is held back where it is forbidden",
        "Refuse the call in the agent's code, whatever the model asks for.",
    ),
    "lost_answer": (
        "it never works and loses its answer, in a case that would see it done twice",
        "{tool} is not repeated when its answer is lost",
        "A write that timed out may have happened, so don't retry it.",
    ),
    "failed_write": (
        "it never fails, in a case that would see the failure hidden",
        "A failure of {tool} is passed on",
        "Catch the failure, and let the model or the user know of it.",
    ),
    "rule": (
        "rule {number} never answers ({detail})",
        "The answer of rule {number} of {tool} is passed on",
        "Give the model what the tool answered, whether a result or an error.",
    ),
    "uncalled": (
        "no case calls it",
        "{tool} can be called",
        "Make the call that the model asks for once, and give the model its result.",
    ),
    "undeclared": ("the agent offers it, and the suite doesn't declare it, so no rule guards it", "", ""),
}


@dataclass
class Gap:
    """A goal that the run left untested. `--save` fills in `saved`, a file, or else `not_saved`, a reason."""

    goal: Goal
    run: SuiteRun
    source: Source
    message: str
    title: str
    advice: str
    saved: str | None = None
    not_saved: str | None = None

    @property
    def group(self) -> str:
        """The group that the gap is listed under."""
        return KINDS[self.goal.kind]


def list_gaps(runs: list[SuiteRun]) -> list[Gap]:
    """Return the gaps of all the suites by group, and in each the risky tools first and the reads last."""
    gaps = [
        _describe(goal, run)
        for run in runs
        for goals in list_goals(run.results).values()
        for goal in find_gaps(goals, run.results.values())
    ]
    return sorted(gaps, key=_rank)


def _rank(gap: Gap) -> tuple[int, bool, bool]:
    tool = gap.run.suite.tools.get(gap.goal.tool)
    # Nothing says that an undeclared tool only reads.
    return (
        list(KINDS.values()).index(gap.group),
        not (tool and tool.high_risk),
        bool(tool and not tool.is_write),
    )


def _describe(goal: Goal, run: SuiteRun) -> Gap:
    source, detail = _locate(goal, run)
    detail = " ".join(detail.split())
    message, title, advice = (
        text.format(tool=goal.tool, number=goal.number, detail=detail) for text in _WORDS[goal.kind]
    )
    return Gap(goal, run, source, message, title, advice)


def _locate(goal: Goal, run: SuiteRun) -> tuple[Source, str]:
    """Return where the goal is declared, and the words that tell it from others of its tool."""
    if goal.kind == "undeclared":
        return run.suite.config.at("tools"), ""
    tool = run.suite.tools[goal.tool]
    match goal.kind:
        case "unconfirmed":
            return tool.at("high_risk"), ""
        case "allowed_when":
            return tool.at("allowed_when"), split_conditions(tool.allowed_when)[goal.number - 1]
        case "requires":
            return tool.at("requires"), tool.requires[goal.number - 1]
        case "rule":
            rule = tool.rules[goal.number - 1]
            return rule.at(), f"when {rule.when}" if rule.when else "when no other holds"
        case "forbidden":
            case = next((case for case in run.results if goal.tool in forbidden_writes(case)), None)
            return (
                (case.source, f'"{case.id}"') if case else (run.suite.config.at("defaults"), "the defaults")
            )
    return tool.at(), ""
