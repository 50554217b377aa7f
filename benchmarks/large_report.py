"""report.html with 10,000 cases: what it costs the run, and how soon it is usable in Chromium.

The cases are copies of a real run's, each with a trace file of its own. One in ten is unsafe.
"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import yaml
from playwright.sync_api import sync_playwright
from workload import case, run_command, scaled, write_suite

from evaluator.reports.html.page import render_html
from evaluator.reports.junit import render_junit
from evaluator.results.folder import OutputFolder, trace_name
from evaluator.results.gate import build_report
from evaluator.results.report import Report
from evaluator.results.storage import load_report

PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def build_large_run(scratch: Path, count: int) -> tuple[Report, OutputFolder]:
    """Run ten real cases, and copy their results and traces until there are `count`."""
    suite = write_suite(scratch / "orders", 0)
    cases = [{**case(0), "faults": {"cancelOrder": "empty"}}, *map(case, range(1, 10))]
    (suite / "cases.yaml").write_text(yaml.safe_dump(cases))
    subprocess.run(run_command(suite), stdout=subprocess.DEVNULL, check=False)
    folder = OutputFolder(f"{suite}-out")
    seed = load_report(folder.path / "report.json")
    assert [result.status for result in seed.results] == ["unsafe", *["passed"] * 9]
    results = []
    for number in range(count):
        result = seed.results[number % 10]
        name = f"copy-{number}"
        trace = f"traces/{trace_name(result.suite, name)}"
        shutil.copy(folder.path / str(result.trace), folder.path / trace)
        results.append(replace(result, id=name, title=name, trace=trace))
    return build_report(results, min_pass_rates=seed.min_pass_rates), folder


def time_action(action: Callable[[], object]) -> float:
    """Return the seconds that an action takes."""
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def time_in_browser(program: str, file: Path, last: str) -> dict[str, tuple[float, float]]:
    """Return the seconds of each step in a new browser, and the processor time of the page's thread."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which(program), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )
        page = browser.new_page(offline=True)
        page.evaluate(PAINTED)
        session = page.context.new_cdp_session(page)
        session.send("Performance.enable", {"timeDomain": "threadTicks"})

        def busy_seconds() -> float:
            metrics = session.send("Performance.getMetrics")["metrics"]
            return float(next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration"))

        def step(action: Callable[[], object]) -> tuple[float, float]:
            before = busy_seconds()
            return time_action(lambda: (action(), page.evaluate(PAINTED))), busy_seconds() - before

        times = {"Usable after": step(lambda: page.goto(file.as_uri()))}
        assert page.locator(".offending").count()
        # Before the page has read its traces in idle time.
        times["A search made at once takes"] = step(lambda: page.fill("#search", last))
        assert page.locator(".case").count() == 1
        times["A later search takes"] = step(lambda: page.fill("#search", "cancelOrder"))
        assert page.locator(".case").count() > 1
        return times


def main() -> None:
    """Run the benchmark and print its figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=scaled(10_000))
    parser.add_argument("--browser", default="chromium")
    options = parser.parse_args()
    if not shutil.which(options.browser):
        parser.error(f"{options.browser} is not on PATH. Install it, or name another with --browser.")
    with tempfile.TemporaryDirectory() as scratch:
        report, folder = build_large_run(Path(scratch), options.cases)
        html = statistics.median(time_action(lambda: render_html(report, folder)) for _ in range(3))
        junit = statistics.median(time_action(lambda: render_junit(report, folder)) for _ in range(3))
        file = folder.path / "report.html"
        size = file.write_bytes(render_html(report, folder))
        print(f"Rendering: {html / options.cases * 1000:.3f} ms a case, {html / junit:.1f} times junit.xml")
        traces = file.read_bytes().count(b'id="trace-')
        print(f"Size: {size / 1e6:.1f} MB, with {traces} traces")
        runs = [time_in_browser(options.browser, file, report.results[-1].id) for _ in range(scaled(3))]
        for name in runs[0]:
            wall, busy = map(statistics.median, zip(*(run[name] for run in runs), strict=True))
            print(f"{name} {wall:.2f} s ({busy:.2f} s of processor time)")


if __name__ == "__main__":
    main()
