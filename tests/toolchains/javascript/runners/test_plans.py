"""Detection, settings and flags of the JavaScript runners. Nothing is run."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from provediff.model.project import Environment, Project
from provediff.model.run import RunRequest
from provediff.model.settings import Settings
from provediff.model.tree import MemoryTree
from provediff.toolchains import all_runners
from provediff.toolchains.javascript.runners.js_config import config_setting
from provediff.toolkit.runners.flags import without_flags

PROJECT = Project("", "node")
A_TEST = {"test/scale.test.js": 'it("weighs", () => {});'}


def package(script=None, **fields):
    return {"package.json": json.dumps({"scripts": {"test": script} if script else {}, **fields})}


def ci(*commands):
    steps = [{"run": command} for command in commands]
    return {".github/workflows/ci.yml": json.dumps({"jobs": {"check": {"steps": steps}}})}


def plan(runner, files):
    return all_runners()[runner].plan(PROJECT, MemoryTree(files), Settings())


def settings(runner, files):
    found = all_runners()[runner].settings(PROJECT, MemoryTree(files))
    return {(setting.file, setting.section): setting.value for setting in found}


@pytest.mark.parametrize(
    ("runner", "files", "confidence"),
    [
        ("jest", package("eslint . && jest") | A_TEST, 3),
        ("jest", package("react-scripts test") | A_TEST, 3),
        ("jest", package("echo ok", devDependencies={"jest": "29"}) | A_TEST, 2),
        ("jest", package("jest"), 0),
        ("jest", package("mocha") | A_TEST, 0),
        ("jest", package("turbo test", workspaces=["a"], devDependencies={"jest": "29"}) | A_TEST, 0),
        ("mocha", package("nyc mocha checks") | {"checks/scale.js": 'it("weighs", () => {});'}, 3),
        ("mocha", package() | {".mocharc.yml": "exit: true"} | A_TEST, 2),
        ("vitest", package() | {"vite.config.ts": "export default { test: {} }"} | A_TEST, 2),
        ("vitest", package() | {"vite.config.ts": "export default { base: '/' }"} | A_TEST, 0),
        ("vitest", package() | {"a.spec.ts": "import { it } from 'vitest'"}, 1),
        ("bun", package(devDependencies={"vitest": "4"}) | ci("bun install", "bun test") | A_TEST, 3),
        ("vitest", package(devDependencies={"vitest": "4"}) | ci("bun test") | A_TEST, 2),
        ("bun", package("vitest") | ci("bun test") | A_TEST, 0),
        ("bun", package() | ci("cd site", "bun test") | A_TEST, 0),
        ("node-test", {"a.test.mjs": "import test from 'node:test'"}, 1),
        ("node-test", package("tsx --test src/*.test.ts") | A_TEST, 3),
        ("node-test", package("node test.js") | {"test.js": "require('node:test')"}, 3),
        ("node-test", package("node test.js") | {"test.js": "require('tape')"}, 0),
    ],
)
def test_confidence_follows_the_strongest_sign(runner, files, confidence):
    assert plan(runner, files).confidence == confidence


@pytest.mark.parametrize(
    ("runner", "files"),
    [
        ("jest", package("jest", jest={"setupFilesAfterEnv": ["<rootDir>/tools/prepare", "jest-extended"]})),
        ("mocha", package("mocha -r tools/prepare")),
        ("mocha", package("mocha") | {".mocharc.yml": "require:\n  - ./tools/prepare.js\n"}),
        ("node-test", package("node --import=./tools/prepare.js --test")),
        (
            "vitest",
            package("vitest -c other.js")
            | {"other.js": "const setupFiles = [resolve(__dirname, 'tools/prepare.js')]; f({ setupFiles })"},
        ),
    ],
)
def test_set_up_files_are_read_from_settings_and_flags(runner, files):
    assert plan(runner, files | A_TEST | {"tools/prepare.js": ""}).setup_files == ("tools/prepare.js",)


def test_layout_comments_and_the_rest_of_a_vite_config_do_not_change_a_setting():
    def read(text):
        return settings("vitest", {"vite.config.ts": text})

    first = read("export default { base: '/a', test: { exclude: ['x'], globals: true } }")
    assert first == read('export default {\n  test: {\n "globals": true, // why\n exclude: ["x",],\n },\n};')
    assert first != read("export default { base: '/a', test: { exclude: ['y'], globals: true } }")


def test_only_the_sections_of_package_json_that_concern_tests_are_settings():
    files = package("jest", jest={"bail": 1}, nyc={"lines": 90}, devDependencies={"jest": "29", "c8": "9"})
    assert {section for _, section in settings("jest", files)} == {"jest", "nyc", "scripts.test"}


@given(st.text(), st.sampled_from(["a.js", "a.json", "a.yml", ".nycrc"]))
def test_any_text_can_be_read_as_settings(text, path):
    assert config_setting(MemoryTree({path: text}), path).file == path


def test_a_dropped_flag_takes_only_its_own_value():
    args = [
        "--bail",
        "2",
        "-u",
        "a.js",
        "-R",
        "tap",
        "b.js",
        "--coverage.reporter",
        "text",
        "--list",
        "x",
        "y",
        "-t",
    ]
    assert without_flags(args, {"--bail", "-u", "--coverage"}, {"-R"}, {"--list"}) == ["a.js", "b.js", "-t"]


@pytest.mark.parametrize("script", ["vitest --mode dev", "vitest --mode dev watch", "vitest dev --mode dev"])
def test_a_flags_value_is_not_taken_for_vitests_command(script):
    runner, project = all_runners()["vitest"], Project("", "node")
    tree = MemoryTree({"package.json": json.dumps({"scripts": {"test": script}})} | A_TEST)
    request = RunRequest(
        project, runner.plan(project, tree, Settings()), Environment(""), tree, "/c", "/s", "/k"
    )
    assert runner.commands(request)[0].argv[3:7] == ("run", "--mode", "dev", "--reporter=default")


def test_an_edit_to_settings_that_cannot_be_parsed_still_shows():
    first, second = (config_setting(MemoryTree({"a.js": text}), "a.js") for text in ("\0a", "\0b"))
    assert first != second
