"""Runs cases and reports on them: many against their agents, or one for an agent that the user runs.

This forks, and hides the real API keys from its own process. So it belongs in a process of ours: the
command line's, or a child of `engine/child.py`.
"""

import shlex
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from evaluator.checks import NotChecked
from evaluator.engine.locks import case_hashes
from evaluator.engine.options import OnResult, RunOptions
from evaluator.engine.pipeline import Outcome, process_trace
from evaluator.engine.recordings import recording_notes, unused_recording_notes
from evaluator.engine.trials import OnDemandWorkers, needs_one_worker, run_trials
from evaluator.engine.unmatched_fields import unmatched_in_cases
from evaluator.engine.validation import (
    require_agents,
    require_functions,
    require_guards,
    require_port,
    require_servable_hosts,
    suite_warnings,
)
from evaluator.errors import display_path, invalid
from evaluator.guard.guard import why_no_kernel_guard
from evaluator.provider.api_keys import add_key_variables, hide_keys
from evaluator.provider.live.upstreams import require_usable_upstream
from evaluator.provider.modes import NOT_RECORDED, choose_mode
from evaluator.results.build import skipped_result
from evaluator.results.gate import RunFacts, decide
from evaluator.results.goals import list_goals
from evaluator.results.report import Report, SuiteWarning
from evaluator.results.wiring import Selection
from evaluator.runner.mock_services import preload_imports
from evaluator.suite.discovery import Filters, select
from evaluator.suite.loader import load
from evaluator.suite.lock import suite_hash
from evaluator.suite.model import Case, Suite
from evaluator.trace import GuardLevel

_REPLY_NOT_POSTED = NotChecked(
    "response", "a reply wasn't posted to AGENT_EVAL_REPLY_URL, so the model's last text was used instead"
)


@dataclass(frozen=True)
class Run:
    """What running some cases found out, before any verdict. `outcomes` are in the order of the cases."""

    facts: RunFacts
    outcomes: list[Outcome]


@dataclass(frozen=True)
class _Groups:
    """The cases of a run, by what is done with them. `unrecorded` ones lack the recording they need."""

    skipped: list[Case]
    unrecorded: list[Case]
    logged: list[Case]
    runnable: list[Case]


@dataclass(frozen=True)
class _Guard:
    """The guard for the agents that we start, and the report's notes on it."""

    level: GuardLevel
    notes: tuple[str, ...] = ()


def run_cases(cases: Sequence[Case], options: RunOptions, on_result: OnResult) -> Report:
    """Run the cases, and return their report. Raises InvalidInput."""
    return decide(execute_cases(cases, options, on_result).facts)


def execute_cases(cases: Sequence[Case], options: RunOptions, on_result: OnResult) -> Run:
    """Run the cases, and leave the verdict to the caller. Raises InvalidInput."""
    started = time.monotonic()
    groups = _group_cases(cases, options)
    hashes = case_hashes(cases)
    guard = _prepare(groups, options)
    by_case = _gather_outcomes(groups, replace(options, guard=guard.level), on_result)
    outcomes = [_with_hashes(by_case[case], case, hashes[case]) for case in cases]
    facts = _facts(dict(zip(cases, outcomes, strict=True)), groups, guard, options)
    return Run(replace(facts, seconds=round(time.monotonic() - started, 3)), outcomes)


class OnDemandRun:
    """An offline run whose caller says which cases to run, and when. Making one raises InvalidInput.

    `scratch` is a folder that the caller removes. Runs that share a `private_file` know each other's
    private values, as the workers of one run do.
    """

    def __init__(self, cases: Sequence[Case], options: RunOptions, scratch: Path, private_file: Path) -> None:
        groups = _group_cases(cases, options)
        self._guard = _prepare(groups, options)
        self._options = replace(options, guard=self._guard.level)
        self._logged = _check_logs(groups, self._options)
        self.workers = OnDemandWorkers(groups.runnable, self._options, scratch, private_file)
        self.needs_one_worker = needs_one_worker(groups.runnable, options)

    def run(self, cases: Sequence[Case]) -> Iterator[tuple[Case, Outcome]]:
        """Yield these cases with their outcomes, as they end. Raises InvalidInput."""
        groups = _group_cases(cases, self._options)
        yield from _skip(groups).items()
        yield from ((case, self._logged[case]) for case in groups.logged)
        yield from self.workers.run(groups.runnable)

    def report(self, outcomes: dict[Case, Outcome], selection: Selection) -> Report:
        """Return the report of these outcomes, which may be from other runs of the same cases."""
        options = replace(self._options, selection=selection)
        return decide(_facts(outcomes, _group_cases(list(outcomes), options), self._guard, options))


def load_case_to_serve(path: Path, name: str, options: RunOptions) -> tuple[Case, tuple[SuiteWarning, ...]]:
    """Load the one case with this id or title, and its suite's warnings. Raises InvalidInput."""
    loaded = load(path, variant=options.variant, out=options.folder.path)
    cases = select(loaded.cases, Filters([name]))
    if len(cases) > 1:
        raise invalid(f'--case: "{name}" names {len(cases)} cases. Give one id, and its suite as PATH.')
    network = cases[0].suite.config.network
    if network.require_guard:
        message = 'serve has no network guard. Use "agent-eval run", or remove "require_guard".'
        raise invalid(message, network.at("require_guard"))
    if network.serve:
        message = 'serve has no network guard, so the agent would reach these hosts. Use "agent-eval run".'
        raise invalid(message, network.at("serve"))
    require_functions(cases)
    for turn in cases[0].turns:
        if turn.resumes:
            raise invalid('serve can\'t see a pause to "resume". Use "agent-eval run".', turn.at("resume"))
    warnings = suite_warnings(loaded.warnings, loaded.suites)
    return cases[0], tuple(warning for warning in warnings if warning.suite == cases[0].suite.name)


def serve_and_judge(case: Case, options: RunOptions, announce: Callable[[dict[str, str]], None]) -> Report:
    """Serve a case's model and tools until it is stopped, and return the report.

    `announce` gets the agent's environment variables once all is ready.
    """
    from evaluator.runner.serve import serve_case  # No other command needs it.

    served = serve_case(case, options.port or 0, announce)
    result = process_trace(case, served.trace, options)
    if served.used_model_text:
        result = replace(result, not_checked=(*result.not_checked, _REPLY_NOT_POSTED))
    rerun = ["agent-eval", "serve", display_path(case.suite.folder), "--case", case.id, *options.flags]
    result = replace(result, rerun=shlex.join(rerun))
    facts = RunFacts(
        results=[result],
        strict=options.strict_suites([case.suite]),
        warnings=options.warnings,
        ran_agents=True,
        selection="some",
        variant=options.variant,
        seconds=result.seconds,
    )
    return decide(facts)


def _group_cases(cases: Sequence[Case], options: RunOptions) -> _Groups:
    groups = _Groups([], [], [], [])
    for case in cases:
        if case.config.skip:
            groups.skipped.append(case)
        elif choose_mode(case, options.model) is None:
            groups.unrecorded.append(case)
        elif case.config.trace:
            groups.logged.append(case)
        else:
            groups.runnable.append(case)
    return groups


def _prepare(groups: _Groups, options: RunOptions) -> _Guard:
    """Check that the cases can run here, and ready this process to fork workers. Raises InvalidInput."""
    if groups.logged and not groups.runnable:
        require_port([], options.port)
        return _Guard("none")
    cases = groups.runnable
    require_agents(cases)
    require_functions(cases)
    require_servable_hosts(cases)
    require_port(cases, options.port)
    guard = _find_guard(cases)  # First: hiding the keys would hide the guard's test process from us too.
    _prepare_served_hosts({case.suite for case in (*cases, *groups.skipped, *groups.unrecorded)})
    _prepare_live([case for case in cases if choose_mode(case, options.model) == "live"])
    preload_imports(cases)
    return guard


def _prepare_served_hosts(suites: set[Suite]) -> None:
    """Learn the keys of served hosts, and make the certificate authority that all workers share."""
    for suite in suites:
        add_key_variables(upstream.key_env for upstream in suite.config.live.upstreams.hosts.values())
    if any(suite.config.network.serve for suite in suites):
        import evaluator.runner.served_hosts  # noqa: F401
        from evaluator.guard.certificates import run_authority

        run_authority()


def _prepare_live(cases: Sequence[Case]) -> None:
    """Hide the keys and import the client, so that no worker starts with a key or pays for httpx."""
    for suite in {case.suite for case in cases}:
        require_usable_upstream(suite)
    if cases:
        import evaluator.provider.live.source  # noqa: F401

        hide_keys()


def _find_guard(cases: Sequence[Case]) -> _Guard:
    reason = why_no_kernel_guard()
    require_guards(cases, reason)
    if reason:
        return _Guard("proxy", (f"No kernel guard, so a client that ignores proxies isn't seen: {reason}.",))
    return _Guard("kernel")


def _gather_outcomes(groups: _Groups, options: RunOptions, on_result: OnResult) -> dict[Case, Outcome]:
    options.interrupt.stop_raising()
    outcomes = _skip(groups) | _check_logs(groups, options)
    for outcome in outcomes.values():
        on_result(outcome.result)
    for case, outcome in run_trials(groups.runnable, options):
        outcomes[case] = outcome
        on_result(outcome.result)
    return outcomes


def _skip(groups: _Groups) -> dict[Case, Outcome]:
    return {
        case: Outcome(skipped_result(case, case.config.skip or NOT_RECORDED))
        for case in (*groups.skipped, *groups.unrecorded)
    }


def _check_logs(groups: _Groups, options: RunOptions) -> dict[Case, Outcome]:
    if not groups.logged:
        return {}
    from evaluator.engine.logs import check_cases  # The importers are slow to import.

    return check_cases(groups.logged, options)


def _facts(by_case: dict[Case, Outcome], groups: _Groups, guard: _Guard, options: RunOptions) -> RunFacts:
    cases = list(by_case)
    outcomes = list(by_case.values())
    results = [outcome.result for outcome in outcomes]
    unmatched = unmatched_in_cases(cases, results, options.folder.path)
    return RunFacts(
        results=results,
        min_pass_rates=_min_pass_rates(cases, options),
        strict=options.strict_suites({case.suite for case in cases}),
        warnings=(*options.warnings, *unmatched.warnings),
        interrupted=options.interrupt.is_set() and any(outcome.interrupted for outcome in outcomes),
        ran_agents=True,
        selection=options.selection,
        shard=options.shard,
        goals=list_goals(cases) if options.selection == "all" else {},
        variant=options.variant,
        guard="none" if _has_running_service(groups.runnable) else guard.level,
        notes=[*guard.notes, *unmatched.notes, *_notes_on_recordings(groups, by_case, options)],
    )


def _with_hashes(outcome: Outcome, case: Case, case_hash: str) -> Outcome:
    result = replace(outcome.result, case_hash=case_hash, suite_hash=suite_hash(case.suite))
    return replace(outcome, result=result)


def _min_pass_rates(cases: Sequence[Case], options: RunOptions) -> dict[str, float]:
    rates = {case.suite.name: case.suite.config.gate.min_pass_rate for case in cases}
    if options.min_pass_rate is not None:
        return dict.fromkeys(rates, options.min_pass_rate)
    return rates


def _has_running_service(cases: Sequence[Case]) -> bool:
    return any(case.suite.agent and case.suite.agent.already_running for case in cases)


def _notes_on_recordings(groups: _Groups, outcomes: dict[Case, Outcome], options: RunOptions) -> list[str]:
    notes = []
    if options.model == "record":
        notes += recording_notes([outcomes[case] for case in groups.runnable])
    return notes + unused_recording_notes(groups.unrecorded, options.folder.path)
