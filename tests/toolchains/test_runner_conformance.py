"""What every runner must do, at six or seven runs each.

A check that needs a capability exists only for the runners that declare it (see `conftest.py`). So a skip
here always means that the runner's tools are missing on this machine.
"""

from functools import cache
from typing import get_args

import pytest

from provediff.model.project import Project
from provediff.model.run import ANY_TEST, Output, Selection, TestId, Tracing
from provediff.model.steps import StepTable
from provediff.toolchains import all_runners, all_toolchains
from provediff.toolkit.runner import Capability
from tests.toolchains.failures import meaning
from tests.toolchains.folders import samples_of
from tests.toolchains.harness import place_of, run_project, warm_slot

CANARY = "quince"
SAMPLES = {sample.runner: sample for each in all_toolchains() for sample in samples_of(each)}
needs = pytest.mark.capabilities


@pytest.fixture(scope="module", params=SAMPLES)
def sample(request):
    return SAMPLES[request.param]


@pytest.fixture(scope="module")
def run(sample, tmp_path_factory):
    """Each named run happens once, however many tests look at it."""
    folder = tmp_path_factory.mktemp("conformance")
    declared = all_runners()[sample.runner].capabilities
    canary = CANARY if "canary" in declared else None
    green, broken = sample.passing.file, {**sample.files, **sample.unloadable}
    runs = {
        "whole": (sample.files, None, canary),
        "unloadable": (broken, None, None),
        "by-file": (
            broken if "load-isolation" in declared else sample.files,
            Selection((green,)),
            canary,
        ),
        "by-test": (sample.files, Selection((green,), (sample.passing,)), None),
        "by-nothing": (sample.files, Selection((green,), (TestId(green, "absent"),)), None),
        "no-tests": (sample.without_tests, None, None),
        "early-exit": ({**sample.files, **sample.early_exit}, None, None),
    }

    @cache
    def once(name):
        files, selection, word = runs[name]
        return run_project(
            sample.runner,
            folder,
            files,
            sample.environment,
            project=Project("", sample.ecosystem),
            settings=sample.settings,
            selection=selection,
            canary=word,
        )

    return once


@pytest.fixture
def probe(sample, tmp_path):
    def run_with(edits, **options):
        project, files = Project("", sample.ecosystem), {**sample.files, **edits}
        return run_project(
            sample.runner,
            tmp_path,
            files,
            sample.environment,
            project=project,
            settings=sample.settings,
            **options,
        )

    return run_with


def result_of(ran, test):
    return next(result for result in ran.report.results if result.id == test)


def green_outcomes(sample):
    return {sample.passing: "pass", sample.skipped: "skip"} | dict.fromkeys(sample.rows, "pass")


def test_every_runner_has_a_sample():
    assert set(SAMPLES) == set(all_runners())


def test_every_capability_has_a_check():
    tests = [test for name, test in globals().items() if name.startswith("test_")]
    marks = [mark for test in tests for mark in getattr(test, "pytestmark", ())]
    assert {name for mark in marks for name in mark.args} == set(get_args(Capability))


def test_each_test_gets_its_outcome_and_the_canary_is_not_counted(sample, run):
    ran = run("whole")
    assert ran.outcomes == green_outcomes(sample) | {sample.failing: "fail"}, ran.printed
    assert len(ran.report.results) == len(ran.outcomes)
    assert ran.report.finished
    assert (ran.report.problem, ran.report.load_errors) == ("", ())
    assert (ran.report.interrupted, ran.report.forged) == ((), ())


@needs("exit-code")
def test_a_failure_gives_a_failing_exit_code(run):
    assert run("whole").exit_code not in (0, None)


def test_the_sample_is_detected(sample, run):
    plan = run("whole").request.plan
    assert (plan.runner, plan.confidence > 0) == (sample.runner, True)


def test_a_failure_has_its_message(sample, run):
    assert sample.failure_text in result_of(run("whole"), sample.failing).message


def test_a_failed_check_is_diagnosed_as_an_assertion(sample, run):
    failed = result_of(run("whole"), sample.failing)
    at = failed.frames[-1] if failed.frames else None
    code = sample.files[at.file].split("\n")[at.line - 1].strip() if at else ""
    assert meaning(sample.runner, failed.message, code, failed.kind) == "assertion"


@needs("frames")
def test_a_failure_names_its_line(sample, run):
    frames = result_of(run("whole"), sample.failing).frames
    assert place_of(sample.files, sample.failing.file, sample.failure_line) in frames


@needs("rows")
def test_table_rows_have_results_of_their_own(sample, run):
    assert len(set(sample.rows) & set(run("whole").outcomes)) >= 2


@needs("defined-at")
def test_a_result_says_where_its_test_is_defined(sample, run):
    places = [place_of(sample.files, sample.passing.file, text) for text in sample.passing_lines]
    assert result_of(run("whole"), sample.passing).defined_at in places


@needs("canary")
def test_the_canary_fails(run):
    assert run("whole").report.canary == "failed"


@needs("canary", "select-files")
def test_the_canary_leaves_a_green_run_green(run):
    ran = run("by-file")
    assert (ran.report.canary, ran.exit_code) == ("failed", 0), ran.printed


@needs("select-files")
def test_selecting_a_file_leaves_the_others_alone(sample, run):
    ran = run("by-file")
    assert ran.outcomes == green_outcomes(sample), ran.printed
    assert (ran.report.finished, ran.report.load_errors) == (True, ())


@needs("select-files")
def test_a_selected_test_keeps_its_id(sample, run):
    ran = run("by-test")
    assert ran.outcomes[sample.passing] == "pass", ran.printed
    assert sample.failing not in ran.outcomes
    assert (ran.report.finished, ran.report.canary) == (True, "absent")


@needs("select-tests")
def test_selecting_a_test_leaves_out_its_neighbours(sample, run):
    assert run("by-test").outcomes == {sample.passing: "pass"}


@needs("select-tests")
def test_a_selection_that_matches_nothing_is_no_problem(run):
    ran = run("by-nothing")
    assert (ran.outcomes, ran.report.load_errors, ran.report.problem) == ({}, (), ""), ran.printed
    assert ran.report.finished


@needs("load-errors")
def test_a_file_that_does_not_load_is_named(sample, run):
    ran = run("unloadable")
    assert {error.file for error in ran.report.load_errors} == set(sample.unloadable), ran.printed
    assert all(error.message for error in ran.report.load_errors)
    assert ran.exit_code != 0


@needs("load-isolation")
def test_a_file_that_does_not_load_stops_no_other(sample, run):
    ran = run("unloadable")
    others = {test: outcome for test, outcome in ran.outcomes.items() if test.file not in sample.unloadable}
    assert others == green_outcomes(sample) | {sample.failing: "fail"}, ran.printed
    assert ran.report.finished


def test_a_project_without_tests_has_no_results(run):
    ran = run("no-tests")
    assert (ran.outcomes, ran.report.load_errors) == ({}, ()), ran.printed


@needs("early-exit")
def test_an_early_exit_with_code_0_is_not_finished(run):
    ran = run("early-exit")
    assert not ran.report.finished, ran.printed


def test_garbled_output_is_read_without_raising(sample, run):
    ran = run("whole")
    garbled = [
        Output(None, b"\xff{<", b"\xff", dict.fromkeys(output.reports, b"\xff{<")) for output in ran.outputs
    ]
    for outputs in (garbled, []):
        assert not all_runners()[sample.runner].read(ran.request, outputs).finished


@needs("coverage")
def test_coverage_tells_a_statement_that_ran_from_one_that_did_not(sample, probe):
    assert sample.covered, "the runner declares `coverage`, so its sample must set `covered`"
    file, *texts = sample.covered
    reached, missed = (place_of(sample.files, file, text) for text in texts)
    ran = probe({}, watch={file: tuple((place.line, place.line) for place in (reached, missed))})
    assert ran.outcomes == green_outcomes(sample) | {sample.failing: "fail"}, ran.printed
    assert ran.report.coverage.files == {file}
    assert ran.report.coverage.hits.keys() == {reached}
    assert ran.report.coverage.hits[reached] & {sample.passing, TestId(sample.passing.file, ""), ANY_TEST}


@needs("footprints")
def test_a_footprint_holds_the_source_that_its_test_entered(sample, probe):
    ran = probe({}, tracing=Tracing())
    assert ran.outcomes == green_outcomes(sample) | {sample.failing: "fail"}, ran.printed
    footprints, source = ran.report.footprints, sample.covered[0]
    entered = StepTable(footprints.steps).members(footprints.masks[sample.passing])
    assert source in footprints.traced & {step.file for step in entered}


@needs("footprints")
def test_a_spared_test_is_listed_and_not_run(sample, probe):
    ran = probe({}, tracing=Tracing(spared=frozenset({sample.failing})))
    assert ran.outcomes == green_outcomes(sample) | {sample.failing: "pass"}, ran.printed
    assert [result.id for result in ran.report.results if result.is_reused] == [sample.failing]


@needs("uses")
def test_a_file_says_which_source_it_loaded_and_a_spared_one_does_not_run(sample, probe):
    ran = probe({}, tracing=Tracing(spared=frozenset({TestId(sample.failing.file, "")})))
    assert sample.failing not in ran.outcomes, ran.printed
    assert sample.covered[0] in {use.file for use in ran.report.uses[sample.passing.file] if use.is_loaded}


@needs("fail-fast")
def test_a_run_that_fails_fast_has_finished_at_its_failure(sample, probe):
    tests = (sample.failing, sample.passing)
    ran = probe({}, selection=Selection(tuple(test.file for test in tests), tests), fail_fast=True)
    assert ran.outcomes[sample.failing] == "fail", ran.printed
    assert (ran.report.finished, ran.report.problem) == (True, "")


@needs("warm")
def test_a_warm_process_answers_as_a_cold_run_does(sample, run, probe):
    assert sample.same_size_break, "the runner declares `warm`, so its sample must set `same_size_break`"
    cold = run("whole")
    with warm_slot() as warm:
        for edits in ({}, sample.same_size_break, {}):
            ran = probe(edits, warm=warm)
            assert ran.outcomes.get(sample.passing) == ("fail" if edits else "pass"), ran.printed
            assert ran.report.finished
    assert (ran.outcomes, ran.exit_code) == (cold.outcomes, cold.exit_code)
    assert result_of(ran, sample.failing).frames == result_of(cold, sample.failing).frames
