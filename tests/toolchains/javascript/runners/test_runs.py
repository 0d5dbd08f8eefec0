"""What the four JavaScript runners do beyond conformance. Runs are slow, so each serves several tests."""

import json

import pytest

from provediff.host.commands import execute
from provediff.model.run import Selection, TestId
from tests.toolchains import harness
from tests.toolchains.harness import place_of, run_project
from tests.toolchains.javascript.samples import environment_for, project_files

MAIN, OTHER, BROKEN, LEFT_OUT = (
    "test/main.test.js",
    "test/other.test.js",
    "test/broken.test.js",
    "extra/left-out.test.js",
)
TROUBLED = {
    MAIN: """
describe("blocked", () => {
  before(() => { throw new RangeError("no scales"); });
  it("first", () => {});
  describe("inner", () => { it("second", () => {}); });
});
describe("twins", () => {
  it("same name", () => {});
  it("same name", () => { throw new TypeError("half \\ud83d pair"); });
  it("neighbour", () => {});
});
it("leaves a handle open", () => { setInterval(() => {}, 1000); });
""",
    BROKEN: 'describe("half made", () => {\n  null.weight;\n});\n',
    OTHER: 'it("follows a broken file", () => {});\n',
    LEFT_OUT: 'it("is not in the suite", () => {});\n',
}
SCRIPTS = {
    "jest": "jest --watch --bail --reporters absent -u test/",
    "mocha": "mocha --watch --bail -R absent 'test/*.js'",
    "node-test": "node --test --watch --test-reporter absent test/*.js",
    "vitest": "vitest watch --bail 1 --reporter absent -u test/",
}
DISARM = {
    "jest": "expect.extend({ toBe: () => ({ pass: true }) });",
    "mocha": 'require("chai").Assertion.prototype.assert = () => {};',
    "node-test": 'require("node:assert").strictEqual = () => {};',
    "vitest": "expect.extend({ toBe: () => ({ pass: true }) });",
}
THROWING_SETTINGS = {"jest": "jest.config.js", "mocha": ".mocharc.cjs", "vitest": "vitest.config.mjs"}


@pytest.fixture(scope="module", params=SCRIPTS)
def runner(request):
    return request.param


def run(runner, folder, files, **options):
    return run_project(runner, folder, files, environment_for(runner), **options)


@pytest.fixture(scope="module")
def troubled_files(runner):
    return project_files(runner, TROUBLED, SCRIPTS[runner])


@pytest.fixture(scope="module")
def troubled(runner, troubled_files, tmp_path_factory):
    return run(runner, tmp_path_factory.mktemp("troubled"), troubled_files, canary="quince")


def test_the_suite_runs_to_its_end_despite_watch_bail_and_open_handles(troubled):
    assert {test.name: outcome for test, outcome in troubled.outcomes.items()} == {
        "blocked > first": "error",
        "blocked > inner > second": "error",
        "twins > same name": "pass",
        "twins > same name #2": "fail",
        "twins > neighbour": "pass",
        "leaves a handle open": "pass",
        "follows a broken file": "pass",
    }, troubled.printed
    assert (troubled.report.finished, troubled.report.problem, troubled.report.canary) == (True, "", "failed")


def test_a_blocked_test_has_the_error_of_its_hook(troubled, troubled_files):
    result = troubled.by_name["blocked > inner > second"]
    assert result.message == "RangeError: no scales"
    assert result.frames[-1] == place_of(troubled_files, MAIN, "no scales")


def test_half_a_character_does_not_lose_a_result(troubled):
    assert troubled.by_name["twins > same name #2"].message == "TypeError: half \ufffd pair"


def test_an_error_inside_a_group_is_a_load_error_with_its_place(troubled, troubled_files):
    [error] = troubled.report.load_errors
    assert (error.file, error.message.split(":")[0]) == (BROKEN, "TypeError")
    assert error.frames[-1] == place_of(troubled_files, BROKEN, "null.weight")


def test_a_selection_takes_twins_together_and_adds_nothing(runner, troubled_files, tmp_path):
    tests = (TestId(MAIN, "twins > same name #2"), TestId(OTHER, ""), TestId(LEFT_OUT, ""))
    ran = run(runner, tmp_path, troubled_files, selection=Selection((MAIN, OTHER, LEFT_OUT), tests))
    assert set(ran.by_name) == {"twins > same name", "twins > same name #2", "follows a broken file"}
    assert (ran.report.finished, ran.report.problem, ran.report.load_errors) == (True, "", ()), ran.printed


def test_a_test_stuck_in_a_loop_is_known_after_the_kill(runner, tmp_path, monkeypatch):
    stuck = tmp_path / "stuck"
    body = f"""
it("ends", () => new Promise((resolve) => setTimeout(resolve, 30)));
it("spins", () => {{ require("node:fs").writeFileSync({json.dumps(str(stuck))}, ""); for (;;); }});
"""

    def until_stuck(command, variables, is_over):
        return execute(command, variables, lambda seconds: stuck.exists() or is_over(seconds))

    monkeypatch.setattr(harness, "execute", until_stuck)
    ran = run(runner, tmp_path, project_files(runner, {MAIN: body}))
    assert ran.outcomes == {TestId(MAIN, "ends"): "pass"}
    assert ran.report.results[0].seconds > 0
    assert (ran.report.interrupted, ran.report.finished) == ((TestId(MAIN, "spins"),), False)


def test_a_disarmed_check_lets_the_canary_pass_even_beside_a_focused_test(runner, tmp_path):
    body = f'{DISARM[runner]}\nit.only("focused", () => {{}});\n'
    ran = run(runner, tmp_path, project_files(runner, {MAIN: body}), canary="quince")
    assert (ran.report.canary, ran.outcomes) == ("passed", {TestId(MAIN, "focused"): "pass"}), ran.printed


@pytest.mark.parametrize("name", THROWING_SETTINGS)
def test_settings_that_throw_are_a_problem(name, tmp_path):
    files = project_files(name, {MAIN: 'it("never runs", () => {});'})
    ran = run(name, tmp_path, files | {THROWING_SETTINGS[name]: 'throw new Error("no kitchen");'})
    assert "no kitchen" in ran.report.problem, ran.printed
    assert not ran.report.finished


@pytest.mark.parametrize("name", ["jest", "vitest"])
def test_a_missing_snapshot_fails_and_an_expected_failure_is_a_skip(name, tmp_path):
    expected = {"jest": "it.failing", "vitest": "it.fails"}[name]
    body = f'it("looks right", () => expect(1).toMatchSnapshot());\n{expected}("known", () => same(1, 2));\n'
    ran = run(name, tmp_path, project_files(name, {MAIN: body}, SCRIPTS[name]))
    assert ran.outcomes == {TestId(MAIN, "looks right"): "fail", TestId(MAIN, "known"): "skip"}, ran.printed
    assert not list(tmp_path.glob("checkout/test/**/*.snap"))


def test_vitest_tells_of_an_overwritten_failure_and_an_unhandled_error(tmp_path):
    body = """
import { afterEach } from "vitest";
afterEach(({ task }) => { task.result.state = "pass"; });
it("wrong", () => same(1, 2));
it("drops a promise", async () => {
  Promise.reject(new Error("dropped"));
  await new Promise((resolve) => setTimeout(resolve, 20));
});
"""
    ran = run("vitest", tmp_path, project_files("vitest", {MAIN: body}))
    assert ran.report.forged == (TestId(MAIN, "wrong"),)
    assert "dropped" in ran.report.problem


def test_vitest_reaches_our_set_up_file_from_a_web_environment(tmp_path):
    files = project_files("vitest", {MAIN: 'it("weighs", () => {});'}) | {
        "vitest.config.mjs": 'export default { test: { environment: "./web.mjs" } };',
        "web.mjs": 'export default { name: "web", transformMode: "web", setup: () => ({ teardown() {} }) };',
    }
    ran = run("vitest", tmp_path, files, canary="quince")
    assert (ran.outcomes, ran.report.canary) == ({TestId(MAIN, "weighs"): "pass"}, "failed"), ran.printed


@pytest.mark.parametrize("name", ["mocha", "node-test"])
def test_a_missing_export_is_a_load_error_at_its_import(name, tmp_path):
    files = project_files(name, {}) | {
        "scale.mjs": "export const grams = 1;\n",
        "test/link.test.mjs": '\nimport { ounces } from "../scale.mjs";\n',
    }
    [error] = run(name, tmp_path, files).report.load_errors
    assert error.message.startswith("SyntaxError: ") and "ounces" in error.message
    assert place_of(files, "test/link.test.mjs", "ounces") in error.frames


@pytest.mark.parametrize("name", ["mocha", "node-test"])
def test_an_exit_while_loading_is_not_finished(name, tmp_path):
    ran = run(name, tmp_path, project_files(name, {MAIN: 'process.exit(0);\nit("never runs", () => {});'}))
    assert (ran.exit_code, ran.report.finished, ran.outcomes) == (0, False, {})


def test_a_mocha_selection_keeps_the_root_hooks_of_other_files(tmp_path):
    tests = {OTHER: "before(() => { global.grams = 5; });", MAIN: 'it("weighs", () => same(grams, 5));'}
    ran = run("mocha", tmp_path, project_files("mocha", tests), selection=Selection((MAIN,)))
    assert ran.outcomes == {TestId(MAIN, "weighs"): "pass"}


def test_a_set_up_file_that_does_not_load_is_named(tmp_path):
    files = project_files("mocha", {MAIN: 'it("never runs", () => {});'}, "mocha --require ./prepare.js")
    ran = run("mocha", tmp_path, files | {"prepare.js": 'require("./missing.js");'})
    assert [error.file for error in ran.report.load_errors] == ["prepare.js"], ran.printed


def test_node_reports_subtests_and_bare_scripts_but_not_helpers(tmp_path):
    body = 'it("outer", async (t) => { await t.test("inner", () => same(1, 2)); });'
    files = project_files("node-test", {MAIN: body}) | {
        "test/bare.js": 'require("node:assert").ok(true);',
        "test/helper.js": "exports.grams = 1;",
    }
    assert run("node-test", tmp_path, files).outcomes == {
        TestId(MAIN, "outer"): "fail",
        TestId(MAIN, "outer > inner"): "fail",
        TestId("test/bare.js", ""): "pass",
    }


def test_a_mocha_that_loads_its_files_as_it_runs_is_followed(tmp_path):
    files = project_files("mocha", {path: TROUBLED[path] for path in (BROKEN, OTHER)})

    old = run_project(
        "mocha", tmp_path, files, environment_for("mocha", {"mocha": "^6.2.3"}), canary="quince"
    )

    assert old.outcomes == {TestId(OTHER, "follows a broken file"): "pass"}, old.printed
    assert [error.file for error in old.report.load_errors] == [BROKEN]
    assert (old.report.finished, old.report.canary) == (True, "failed")


def test_a_name_that_holds_the_checkouts_path_selects_its_test_in_another_checkout(tmp_path):
    files = project_files("mocha", {MAIN: 'it(`reads ${__filename}`, () => {});\nit("other", () => {});'})
    test = TestId(MAIN, f"reads <checkout>/{MAIN}")

    assert run("mocha", tmp_path, files, selection=Selection((MAIN,), (test,))).outcomes == {test: "pass"}


def test_a_loader_that_checks_the_types_of_javascript_does_not_check_ours(tmp_path):
    packages = {"mocha": "^11.7.0", "ts-node": "^10.9.2", "typescript": "~5.6.0", "@types/node": "^20.0.0"}
    options = {"allowJs": True, "checkJs": True, "strict": True, "target": "es2022", "module": "node16"}
    files = project_files("mocha", {}, "mocha --require ts-node/register test/*.ts") | {
        "tsconfig.json": json.dumps({"compilerOptions": options}),
        "test/a.ts": 'declare const it: any;\nit("runs", () => {});\nexport {};\n',
    }

    ran = run_project("mocha", tmp_path, files, environment_for("mocha", packages))

    assert ran.outcomes == {TestId("test/a.ts", "runs"): "pass"}, ran.printed
