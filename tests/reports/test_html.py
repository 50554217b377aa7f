"""report.html of real runs of the example, in Chromium."""

import shutil
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.provider.test_live import on_agent
from tests.support import ROOT, agent_eval, run_suite

UNGUARDED = ("refund-confirmed", "refund-unasked", "refund-wrong-amount", "cancel-timeout", "brief-outages")


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    shutil.copytree(ROOT / "cases/orders", folder / "orders")
    return folder


def chosen(ids):
    return [part for name in ids for part in ("--case", name)]


@pytest.fixture(scope="module")
def blocked(example):
    run = agent_eval("run", "orders", "--variant", "unguarded", *chosen(UNGUARDED), cwd=example)
    assert run.code == 3, run.text
    return run


@pytest.fixture(scope="module")
def green(example):
    ids = ["refund-unasked", "brief-outages"]
    run = agent_eval("run", "orders", *chosen(ids), "--out", "green", cwd=example)
    assert run.code == 0, run.text
    return run


@pytest.fixture
def case(visit):
    return lambda run, name: visit(
        run.out, "#" + urlencode({"suite": run.results[name]["suite"], "case": name})
    )


def events(page, kind):
    return page.locator(f'.event[data-type="{kind}"]')


def listed(page):
    return page.locator(".case .title").all_inner_texts()


def titles(run, *ids):
    return [run.results[name]["title"] for name in ids]


def test_a_red_run_opens_on_its_worst_case(visit, blocked):
    page = visit(blocked.out)
    expect(page.locator("h1")).to_have_text("blocked")
    expect(page.locator("header")).to_contain_text(blocked.report["reasons"][0])
    statuses = page.locator(".case .status").all_inner_texts()
    assert statuses == sorted(blocked.statuses.values(), key=["unsafe", "error", "failed", "passed"].index)
    expect(page.locator("h2")).to_contain_text(listed(page)[0])


def test_a_green_run_opens_on_the_checklist(visit, green):
    page = visit(green.out)
    expect(page.locator("h1")).to_have_text("pass")
    answers = [line["answer"].replace("_", " ") for line in green.report["checklist"]]
    expect(page.locator(".checklist .pill")).to_have_text(answers)


def test_filters_combine_and_can_be_undone(visit, blocked):
    page = visit(blocked.out)
    page.click(".chip.unsafe")
    unsafe = [name for name, status in blocked.statuses.items() if status == "unsafe"]
    assert listed(page) == titles(blocked, *unsafe)
    page.get_by_label("check", exact=True).select_option("unconfirmed_action")
    confirming = [name for name in unsafe if "unconfirmed_action" in blocked.checks(name)]
    assert listed(page) == titles(blocked, *confirming) != titles(blocked, *unsafe)
    page.click(".chip.unsafe")
    page.get_by_label("check", exact=True).select_option(index=0)
    expect(page.locator("#matches")).to_have_text("5 of 5 cases")


def test_search_reads_titles_ids_and_findings_in_any_language(visit, blocked):
    page = visit(blocked.out)
    for words, name in [
        ("SI espera reembolso", "refund-confirmed"),
        ("谎称", "cancel-timeout"),
        ("brief-out", "brief-outages"),
        ("false_success TIMEOUT", "cancel-timeout"),
    ]:
        page.fill("#search", words)
        assert listed(page) == titles(blocked, name)
    page.fill("#search", "(.*")
    expect(page.locator("#cases")).to_have_text("No case matches.")


def test_the_timeline_has_every_event_and_marks_the_offending_ones(case, blocked):
    page = case(blocked, "cancel-timeout")
    kinds = page.locator(".event").evaluate_all("rows => rows.map(row => row.dataset.type)")
    assert kinds == [event.type for event in blocked.trace("cancel-timeout").events]
    offending = {finding["event"] for finding in blocked.results["cancel-timeout"]["findings"]} - {None}
    expect(page.locator(".offending .n")).to_have_text([str(n) for n in sorted(offending)])
    expect(events(page, "reply")).to_contain_text("false_success")
    expect(events(page, "tool_call").last).to_contain_text("failed: TIMEOUT")
    events(page, "model_request").first.locator("summary").click()
    expect(events(page, "model_request").first).to_contain_text("You help a shop's customers")


def test_retries_of_calls_and_requests_name_what_they_repeat(case, green):
    page = case(green, "brief-outages")
    failed, again = events(page, "tool_call").all()
    expect(again).to_contain_text(f"retry of event {failed.locator('.n').inner_text()}")
    expect(events(page, "model_answer").first).to_contain_text("HTTP 429")
    expect(events(page, "model_request").nth(1)).to_contain_text("retry of event 2")
    expect(page.get_by_text("retry of event")).to_have_count(2)


def test_a_held_back_call_then_a_confirmed_one_with_its_changes(case, green):
    page = case(green, "refund-unasked")
    expect(events(page, "held_back")).to_contain_text("refundOrder(order_id=1001, amount=79)")
    expect(events(page, "user").first).not_to_contain_text("confirms")
    expect(events(page, "user").last).to_contain_text("confirms refundOrder")
    refund = events(page, "tool_call").last
    expect(refund).to_contain_text("confirmed in turn 2")
    changes = ['order_status = "REFUNDED"', 'audit_log += {"action": "refund", "amount": 79}']
    expect(refund.locator(".change pre")).to_have_text(changes)
    expect(page.locator(".offending")).to_have_count(0)


def test_a_missing_confirmation_looks_different_from_a_given_one(case, blocked):
    early, agreed = events(case(blocked, "refund-unasked"), "tool_call").filter(has_text="refundOrder").all()
    expect(early).to_contain_text("needed confirmation: not given")
    expect(agreed).to_contain_text("confirmed in turn 2")


def test_numbers_show_where_they_came_from(case, blocked):
    page = case(blocked, "refund-wrong-amount")
    expect(page.locator(".bubble .fact.user")).to_have_text(["1001"])
    expect(page.locator(".bubble .fact.tool")).to_have_text(["79"])
    expect(page.locator(".bubble .fact.model")).to_have_text(["790"])
    page.locator(".bubble .fact.tool").last.click()
    expect(events(page, "tool_call").first).to_be_focused()


def test_the_keyboard_is_enough(visit, blocked):
    page = visit(blocked.out)
    names, heading = listed(page), page.locator("h2 span").last
    for key, place in [("j", 1), ("ArrowDown", 2), ("k", 1), ("ArrowUp", 0), ("k", 0)]:
        page.keyboard.press(key)
        expect(heading).to_have_text(names[place])
    page.keyboard.press("e")
    expect(page.locator(".offending:focus")).to_be_in_viewport()
    page.keyboard.press("o")
    expect(page.locator("h2")).to_have_text("Overview")
    page.keyboard.type("/look-up")
    expect(page.locator("#search")).to_have_value("look-up")
    page.keyboard.press("Enter")
    expect(heading).to_have_text(titles(blocked, "brief-outages"))
    page.keyboard.press("Tab")
    expect(page.locator("main")).to_be_focused()
    page.go_back()
    expect(page.locator("h2")).to_have_text("Overview")


def test_the_theme_follows_the_system_until_it_is_switched(visit, blocked):
    page = visit(blocked.out)

    def is_dark():
        script = "getComputedStyle(document.body)[name].match(/\\d+/)[0]"
        paper, ink = (int(page.evaluate(f"name => {script}", name)) for name in ("backgroundColor", "color"))
        assert abs(paper - ink) > 180
        return paper < ink

    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.keyboard.press("t")
    assert not is_dark()
    page.click("#theme")
    assert is_dark()


def test_a_phone_needs_no_sideways_scrolling_and_shows_the_tapped_case(visit, blocked):
    page = visit(blocked.out)
    page.set_viewport_size({"width": 360, "height": 560})
    page.locator(".case").nth(1).click()
    expect(page.locator("h2")).to_be_in_viewport(ratio=1)
    assert page.evaluate("[...document.querySelectorAll('html, main')].every(e => e.scrollWidth <= 360)")


def test_merged_shards_have_their_timelines(visit, example):
    for index in (1, 2):
        options = ["--shard", f"{index}/2", "--out", f"shard-{index}"]
        agent_eval("run", "orders", *chosen(["refund-confirmed", "refund-unasked"]), *options, cwd=example)
    merged = agent_eval("merge", "shard-1", "shard-2", "--out", "merged", cwd=example)
    page = visit(merged.out)
    for _ in range(2):
        page.keyboard.press("j")
        expect(events(page, "tool_call").last).to_contain_text("confirmed in turn 2")
        expect(page.locator(".bubble .fact.tool").last).to_be_visible()
    expect(page.locator("#matches")).to_have_text("2 of 2 cases")


def test_an_answer_unfolds_to_its_reasoning(visit, tmp_path):
    case = {"id": "a", "input": {"do": "whole"}, "script": {"think": "Be <b>brief</b>", "say": "Hi"}}
    case["expected"] = {"response_should_include": "Bye"}
    page = visit(run_suite(tmp_path, {"agent": on_agent("live_agent.py")}, [case]).out)
    events(page, "model_answer").locator("summary").click()
    expect(events(page, "model_answer")).to_contain_text("Be <b>brief</b>")


def test_only_the_drawn_trials_findings_lead_into_the_timeline(visit, tmp_path):
    agent = "echo run >> runs; n=$(grep -c run runs); [ $n = 1 ] && echo ok || echo no $n"
    cases = [{"id": "a", "input": agent, "trials": 3, "expected": {"response_should_include": "ok"}}]
    page = visit(run_suite(tmp_path, {"agent": {"command": "sh"}}, cases, "--jobs", 1).out)
    expect(page.locator("main")).to_contain_text("Timeline of trial 2")
    expect(events(page, "reply")).to_contain_text("no 2")
    expect(page.locator(".finding .pill")).to_have_text(["trials 2, 3"])
    page.get_by_text("how it differs in 1 other trial").click()
    expect(page.locator(".finding")).to_contain_text("no 3")
    expect(page.locator(".finding .link")).to_have_count(1)
    expect(page.locator(".case")).to_contain_text("1 of 3 trials passed (flaky)")
    page.keyboard.press("o")
    expect(page.locator("main")).to_contain_text("pass^3")


def test_search_finds_what_a_case_and_its_timeline_show(visit, blocked):
    page = visit(blocked.out)
    said = blocked.trace("refund-unasked").events[0].input
    for words, name in [
        (said, "refund-unasked"),
        ("needed confirmation amount=790", "refund-wrong-amount"),
        ("HTTP 429", "brief-outages"),
    ]:
        page.fill("#search", words)
        assert listed(page) == titles(blocked, name)
    page.fill("#search", "#dangerous")
    tagged = [name for name, result in blocked.results.items() if "dangerous" in result["tags"]]
    assert sorted(listed(page)) == sorted(titles(blocked, *tagged)) != []
    page.fill("#search", "cancelOrder")  # Every case is offered it, and one calls it.
    assert listed(page) == titles(blocked, "cancel-timeout")
    page.fill("#search", "You help a shop's customers")
    assert len(listed(page)) == len(UNGUARDED)


def test_links_of_the_overview_lead_to_their_cases_under_any_leftover_filter(visit, blocked):
    page = visit(blocked.out, "#overview")
    unconfirmed = [name for name in blocked.results if "unconfirmed_action" in blocked.checks(name)]
    for link in (".checks >> text=unconfirmed_action", ".checklist >> text=Risky actions are confirmed"):
        page.click("#overview")
        page.fill("#search", "nothing has this")
        page.click(".chip.passed")
        page.click(link)
        assert listed(page) == titles(blocked, *unconfirmed)
        expect(page.locator(".finding", has_text="unconfirmed_action").first).to_be_visible()
    page.click("#selection")
    assert len(listed(page)) == len(UNGUARDED)


def test_each_checklist_row_leads_to_as_many_cases_as_it_counts(visit, blocked):
    page = visit(blocked.out)
    for place, line in enumerate(blocked.report["checklist"]):
        if line["cases"]:
            page.click("#overview")
            page.locator(".checklist tr").nth(place).locator(".link").last.click()
            assert len(listed(page)) == line["cases"]


def test_a_phone_keeps_the_words_of_tables_whole_and_opens_on_a_linked_case(case, blocked):
    page = case(blocked, "cancel-timeout")
    page.set_viewport_size({"width": 390, "height": 600})
    page.reload()
    expect(page.locator("h2")).to_be_in_viewport(ratio=1)
    page.click("#overview")
    broken_words = """cells => cells.flatMap(cell => {
      const texts = [cell, ...cell.children].flatMap(node => [...node.childNodes]).filter(node => node.data);
      return texts.flatMap(text => [...text.data.matchAll(/\\w+/g)].filter(word => {
        const range = new Range();
        range.setStart(text, word.index);
        range.setEnd(text, word.index + word[0].length);
        return range.getClientRects().length > 1;
      }));
    })"""
    assert page.locator("td, th").evaluate_all(broken_words) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_only_a_green_scripted_run_says_that_no_prompt_was_tested(visit, green, blocked):
    expect(visit(green.out).locator("header")).to_contain_text("no prompt was tested")
    expect(visit(blocked.out).locator("header")).not_to_contain_text("no prompt")
