"""Coverage, failing fast and warm processes, on the real JavaScript runners."""

import json

import pytest

from provediff.model.run import ANY_TEST, Selection, TestId
from tests.toolchains.harness import place_of, run_project, warm_slot
from tests.toolchains.javascript.samples import environment_for, project_files

RUNNERS = ["jest", "mocha", "node-test", "vitest"]
MAIN, OTHER = "test/main.test.js", "test/other.test.js"
OVEN = """const LIMIT = 250; function idle() {}
function heat(degrees) {
  if (degrees > LIMIT) {
    throw new RangeError("zu heiß");
  }
  return degrees + 1;
}
const cool = (degrees) => degrees - 1;
async function rest() {
  await new Promise((done) => setTimeout(done, 1));
  return "rested";
}
function clean() {
  return "clean";
}
"""
HELPERS = {
    "src/unused.js": "exports.weight = 1;\n",
    "src/cli.cjs": 'if (process.argv[2]) {\n  String("argument");\n} else {\n  String("bare");\n}\n',
    "src/thread.cjs": "exports.weight = 2;\n",
    "src/quoted.js": "exports.weight = 3;\n",
}
TESTS = """
const { execFileSync } = require("node:child_process");
const { Worker } = require("node:worker_threads");
it("heats", () => same(heat(1), 2));
it("rests", async () => same(await rest(), "rested"));
describe("afterwards", () => {
  before(() => { clean(); });
  it("starts a child", () => { execFileSync(process.execPath, ["src/cli.cjs"]); });
  it("starts a thread", () => new Promise((done) => new Worker("./src/thread.cjs").on("exit", done)));
  it("reads a source", () => { require("node:fs").readFileSync("src/quoted.js"); });
});
"""


def run(runner, folder, files, **options):
    return run_project(runner, folder, files, environment_for(runner), **options)


def every_line(files, *names):
    return {name: tuple((n, n) for n in range(1, files[name].count("\n") + 1)) for name in names}


def hits_of(ran, files, file, text):
    return ran.report.coverage.hits.get(place_of(files, file, text), frozenset())


@pytest.mark.parametrize("runner", RUNNERS)
def test_coverage_follows_tests_hooks_children_and_threads(runner, tmp_path):
    names = "{ heat, cool, rest, clean }"
    oven, source = "src/oven.js", f"{OVEN}module.exports = {names};\n"
    imports = f'const {names} = require("../src/oven.js");'
    if runner == "vitest":
        oven, source = "src/oven.ts", f"{OVEN}export {names};\n".replace("(degrees)", "(degrees: number)")
        imports = f'import {names} from "../src/oven";'
    files = project_files(runner, {MAIN: imports + TESTS}) | HELPERS | {oven: source}
    ran = run(runner, tmp_path, files, watch=every_line(files, oven, *HELPERS))
    assert set(ran.outcomes.values()) == {"pass"}, ran.printed
    assert ran.report.coverage.files == {oven, *HELPERS} - {"src/quoted.js"}
    whole = TestId(MAIN, "")
    # A busy machine makes a hit the whole file's.
    for text, name in [("function heat", "heats"), ("degrees + 1", "heats"), ('"rested"', "rests")]:
        assert hits_of(ran, files, oven, text) in ({TestId(MAIN, name)}, {whole}), text
    assert hits_of(ran, files, oven, "const LIMIT") == {ANY_TEST if runner == "mocha" else whole}
    assert hits_of(ran, files, oven, '"clean"') == {whole}
    assert hits_of(ran, files, "src/cli.cjs", "bare") == {ANY_TEST, whole}
    assert whole in hits_of(ran, files, "src/thread.cjs", "weight")
    unrun = [(oven, "throw"), (oven, "const cool"), ("src/cli.cjs", "argument"), ("src/unused.js", "weight")]
    assert [each for each in unrun if hits_of(ran, files, *each)] == []


def test_a_built_copy_counts_through_its_source_map(tmp_path):
    source = "// Ovens.\nexport function heat(on: boolean) {\n  if (on)\n    return 1;\n  return 0;\n}\n"
    built = (
        "exports.heat = function (on) {\nif (on)\nreturn 1;\nreturn 0;\n};\n//# sourceMappingURL=all.js.map\n"
    )
    source_map = {"version": 3, "sources": ["../src/oven.ts"], "mappings": "AACA;AACA;AACA;AACA"}
    files = project_files("node-test", {MAIN: 'it("heats", () => require("../dist/all.js").heat(true));'})
    files |= {"src/oven.ts": source, "dist/all.js": built, "dist/all.js.map": json.dumps(source_map)}
    ran = run("node-test", tmp_path, files, watch={"src/oven.ts": ((4, 4), (5, 5))})
    assert ran.report.coverage.files == {"src/oven.ts"}
    assert [place.line for place in ran.report.coverage.hits] == [4]


@pytest.mark.parametrize(
    "body",
    [
        'require("../dist/all.js")',
        'spawnSync(process.execPath, ["-e", "0"], { env: {} })',
        'spawnSync(process.execPath, ["-e", "process.kill(process.pid, 9)"])',
    ],
    ids=["a bundle without a map", "a child without our variables", "a killed child"],
)
def test_code_that_may_run_unseen_is_not_measured(body, tmp_path):
    test = f'const {{ spawnSync }} = require("node:child_process");\nit("hides", () => {{ {body}; }});'
    files = project_files("node-test", {MAIN: test}) | {"src/oven.js": OVEN, "dist/all.js": "exports.a = 1;"}
    ran = run("node-test", tmp_path, files, watch=every_line(files, "src/oven.js"))
    assert set(ran.outcomes.values()) == {"pass"}, ran.printed
    assert ran.report.coverage.files == set()


@pytest.mark.parametrize("runner", RUNNERS)
def test_failing_fast_leaves_out_the_later_tests(runner, tmp_path):
    files = project_files(runner, {MAIN: 'it("fails", () => same(1, 2));\nit("follows", () => {});\n'})
    ran = run(runner, tmp_path, files, selection=Selection((MAIN,)), fail_fast=True)
    assert ran.outcomes == {TestId(MAIN, "fails"): "fail"}, ran.printed
    assert (ran.report.finished, ran.report.problem) == (True, "")


def test_a_mocha_selection_loads_only_the_files_that_may_prepare_others(tmp_path):
    tests = {
        MAIN: 'it("is prepared", () => same(process.title + process.loaded, "hookedundefined"));',
        OTHER: 'describe("other", () => {\n  process.loaded = true;\n  before(() => {});\n});',
        "test/third.test.js": 'const helper = require("../support/hooks");\nit("is third", () => {});',
    }
    files = project_files("mocha", tests) | {
        "support/hooks.js": 'before(() => { process.title = "hooked"; });'
    }
    ran = run("mocha", tmp_path, files, selection=Selection((MAIN,)))
    assert ran.outcomes == {TestId(MAIN, "is prepared"): "pass"}, ran.printed


def test_a_warm_vitest_follows_edits_selections_and_removed_files(tmp_path):
    test = (
        'import { grams } from "../src/scale";\nit("weighs", () => same(grams, 1));\nit("rests", () => {});'
    )
    files = project_files("vitest", {MAIN: test, OTHER: 'it("idles", () => {});'})
    files |= {"src/scale.js": "export const grams = 1;", "src/scale/index.js": "export const grams = 3;"}
    broken = files | {"src/scale.js": "export const grams = 2;"}
    removed = {path: text for path, text in files.items() if path != "src/scale.js"}
    weighs, idles = TestId(MAIN, "weighs"), TestId(OTHER, "idles")
    jobs = [
        (broken, weighs, "fail"),
        (files, weighs, "pass"),
        (broken, idles, "pass"),
        (removed, weighs, "fail"),
    ]
    with warm_slot() as warm:
        for state, wanted, outcome in jobs:
            selection = Selection((wanted.file,), (wanted,))
            ran = run("vitest", tmp_path, state, selection=selection, fail_fast=True, warm=warm)
            assert ran.outcomes == {wanted: outcome}, ran.printed
            assert (ran.report.finished, ran.exit_code) == (True, int(outcome == "fail"))


def test_a_warm_jest_gives_up_once_a_test_has_left_a_server_behind(tmp_path):
    tests = 'it("idles", () => {});\nit("listens", () => void require("node:net").createServer().listen(0));'
    files = project_files("jest", {MAIN: tests}, "jest --maxWorkers 2")
    exit_codes = []
    with warm_slot() as warm:
        for name in ("idles", "idles", "listens", "idles"):
            selection = Selection((MAIN,), (TestId(MAIN, name),))
            exit_codes.append(
                run("jest", tmp_path, files, selection=selection, warm=warm).outputs[-1].exit_code
            )
    assert exit_codes == [0, 0, 0, None]


LEFT_BEHIND = """
it("starts afresh", () => {
  const { Server } = require("node:http");
  for (const holder of [globalThis, require("node:fs"), Server.prototype, require("chai"), process.env]) {
    same(holder.stub, undefined);
    holder.stub = "left";
  }
  same(process.listenerCount("left") + Math.max(0, 1), 1);
  process.on("left", () => {});
  Math.max = Math.min;
});
"""


def test_a_warm_mocha_puts_back_what_a_test_has_changed(tmp_path):
    files = project_files("mocha", {MAIN: LEFT_BEHIND}) | {".mocharc.yml": "watch: true"}
    with warm_slot() as warm:
        for _ in range(3):
            ran = run("mocha", tmp_path, files, selection=Selection((MAIN,)), warm=warm)
            assert (ran.exit_code, ran.outcomes) == (0, {TestId(MAIN, "starts afresh"): "pass"}), ran.printed


@pytest.mark.parametrize(
    ("body", "more"),
    [
        ('await import("../scale.mjs")', {"scale.mjs": "export const grams = 1;"}),
        ("process.exit(0)", {}),
        ("", {"test/other.mjs": "export {};"}),
        ("", {".mocharc.yml": "node-option: [no-warnings]"}),
    ],
)
def test_a_warm_mocha_leaves_to_a_new_process_what_it_cannot_repeat(tmp_path, body, more):
    files = project_files("mocha", {MAIN: f'it("weighs", async () => {{ {body} }});'}) | more
    with warm_slot() as warm:
        assert run("mocha", tmp_path, files, warm=warm).outputs[-1].exit_code is None


@pytest.mark.parametrize("runner", ["jest", "vitest"])
def test_a_projects_own_coverage_gives_way_to_ours_if_it_has_no_threshold(runner, tmp_path):
    tests = {MAIN: 'it("weighs", () => same(require("../src/scale").grams, 1));'}
    files = project_files(runner, tests, f"{runner} --coverage") | {"src/scale.js": "exports.grams = 1;\n"}
    ran = run(runner, tmp_path, files, watch={"src/scale.js": ((1, 1),)})
    assert (ran.exit_code, ran.report.coverage.files) == (0, {"src/scale.js"}), ran.printed


def test_vitest_runs_no_test_of_an_installed_package_even_if_its_settings_would(tmp_path):
    files = project_files("vitest", {MAIN: 'it("idles", () => {});'})
    files["vitest.config.mjs"] = (
        'export default { test: { include: ["**/{main,own}.test.js"], exclude: [] } };'
    )

    def with_a_package(checkout):
        environment = environment_for("vitest")(checkout)
        (checkout / "node_modules/scale").mkdir()
        (checkout / "node_modules/scale/own.test.js").write_text("throw new Error();")
        return environment

    ran = run_project("vitest", tmp_path, files, with_a_package)
    assert (ran.outcomes, ran.report.load_errors) == ({TestId(MAIN, "idles"): "pass"}, ()), ran.printed
