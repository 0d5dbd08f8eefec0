"""What is built before a JavaScript project's tests, and which project runs them. Nothing is run."""

import json
from types import SimpleNamespace

import pytest

from provediff.model.project import Project
from provediff.model.settings import Settings
from provediff.model.tree import MemoryTree
from provediff.toolchains import all_runners
from provediff.toolchains.javascript.runners import npm_scripts


def package(name, uses=(), main="dist/index.js", **scripts):
    dependencies = dict.fromkeys(uses, "workspace:*")
    return json.dumps({"name": name, "main": main, "dependencies": dependencies, "scripts": scripts})


WORKSPACE = {
    ".gitignore": "dist/\n",
    "package.json": '{"workspaces": ["libs/*"]}',
    "libs/app/package.json": package("app", ["@x/mid"], test="vitest", build="make-app"),
    "libs/app/a.test.js": 'import "@x/mid";',
    "libs/mid/package.json": package("@x/mid", ["@x/low"], build="pnpm lint && make-mid", lint="eslint ."),
    "libs/low/package.json": package("@x/low", build="make-low"),
    "libs/idle/package.json": package("idle", build="make-idle"),
}


def plan(files, root="", runner="vitest"):
    project = Project(root, "node", workspace="" if root else None)
    return all_runners()[runner].plan(project, MemoryTree(files), Settings())


def built(files, root=""):
    return [step.rpartition("&& ")[2] for step in plan(files, root).groundwork]


@pytest.mark.parametrize(
    ("more", "steps"),
    [
        ({}, ["make-low", "make-mid"]),
        ({"libs/mid/dist/index.js": ""}, ["make-low"]),
        (
            {"libs/app/vitest.config.js": "export default { resolve: { alias: { '@x/mid': '..' } } }"},
            ["make-low"],
        ),
        ({"libs/app/vitest.config.js": r"export default { alias: [{ find: /^@x\/(.*)/ }] }"}, []),
        ({"libs/app/b.test.js": 'import "./dist/index.js";'}, ["make-low", "make-mid", "make-app"]),
        ({"libs/app/b.test.js": 'import "./not-yet-written.js";'}, ["make-low", "make-mid"]),
    ],
)
def test_only_unbuilt_dependencies_are_built_in_order(more, steps):
    assert built(WORKSPACE | more, "libs/app") == steps


@pytest.mark.parametrize(
    ("script", "source", "steps"),
    [
        ("husky && prisma generate", "", ["(prisma generate) || exit 0"]),
        ("node write.js", "", []),
        ("simple-git-hooks && node write.js", 'import "./made/table";', ["(node write.js) || exit 0"]),
        ("patch-package && git config core.hooksPath x", 'import "./made/table";', []),
    ],
)
def test_install_scripts_run_only_to_generate_code(script, source, steps):
    files = {"package.json": package("a", test="vitest", prepare=script), ".gitignore": "/made\n"}
    assert built(files | {"a.js": source, "a.test.js": ""}) == steps


@pytest.mark.parametrize(
    ("runner", "script", "config", "has_plan"),
    [
        ("vitest", "vitest", "", False),
        ("vitest", "vitest", "export default { test: { projects: ['libs/*'] } }", False),
        ("vitest", "vitest", "export default { test: { include: ['e2e/*.js'], exclude: ['**/x'] } }", True),
        ("vitest", "vitest", "export default { test: { projects: ['libs/other'] } }", True),
        ("vitest", "turbo test", "", True),
        ("mocha", "mocha", "", True),
        ("mocha", "mocha 'libs/*/*.test.js'", "", False),
    ],
)
def test_a_member_leaves_its_tests_to_a_root_that_runs_them(runner, script, config, has_plan):
    top = {"workspaces": ["libs/*"], "scripts": {"test": script}, "devDependencies": {runner: "*"}}
    files = {"package.json": json.dumps(top), "libs/a/package.json": package("a"), "libs/a/a.test.js": ""}
    files |= {"vitest.config.js": config} if config else {}
    assert bool(plan(files, "libs/a", runner).confidence) == has_plan


def test_a_changed_file_that_only_another_script_collects_is_run_that_way():
    scripts = {"test": "vitest", "test:db": "vitest -c db.config.js"}
    files = {
        "package.json": json.dumps({"scripts": scripts}),
        "vitest.config.js": "export default { test: { exclude: ['t/db/**'], coverage: { include: ['x'] } } }",
        "db.config.js": "export default { test: { include: ['t/db/**/*.test.{js,ts}'] } }",
        "t/a.test.js": "",
    }
    usual, covering = plan(files), all_runners()["vitest"].covering
    assert covering(usual, Project("", "node"), MemoryTree(files), ["t/a.test.js"]) == usual
    wider = covering(usual, Project("", "node"), MemoryTree(files), ["t/a.test.js", "t/db/b.test.js"])
    assert json.loads(wider.options["calls"])[1]["args"][:3] == ["-c", "db.config.js", "t/db/b.test.js"]


@pytest.mark.parametrize(("script", "steps"), [("jest", []), ("exit 1", ["make-all"])])
def test_a_package_below_with_its_own_tests_asks_for_no_build(script, steps):
    files = {"package.json": package("a", test="vitest", build="make-all"), ".gitignore": "dist/\n"}
    files |= {"test/user/package.json": package("user", test=script), "test/user/app.js": 'import "a";'}
    assert built(files | {"a.test.js": ""}) == steps


def test_jests_aliases_in_package_json_spare_a_build():
    own = json.loads(package("app", ["@x/low"], test="jest"))
    mapped = own | {"jest": {"moduleNameMapper": {"^@x/low$": "../low/src"}}}
    plans = [
        plan(WORKSPACE | {"libs/app/package.json": json.dumps(each)}, "libs/app", "jest")
        for each in (own, mapped)
    ]
    assert [len(each.groundwork) for each in plans] == [1, 0]


def test_a_build_step_is_written_for_cmd_on_windows(monkeypatch):
    monkeypatch.setattr(npm_scripts, "sys", SimpleNamespace(platform="win32"))
    files = WORKSPACE | {"libs/low/package.json": package("@x/low", build="cross-env MODE=x make-low")}
    assert plan(files, "libs/app").groundwork[0] == (
        r'set "PATH=%CD%\..\low\node_modules\.bin;%PATH%" && cd "..\low" && set "MODE=x" && make-low'
    )


@pytest.mark.parametrize(
    ("test", "steps"), [('spawn("bin/till.js")', ("(make-till) || exit 0",)), ('import "./sum.js"', ())]
)
def test_a_command_that_tests_start_is_built_first(test, steps):
    scripts = {"test": "vitest", "build": "make-till"}
    files = {
        ".gitignore": "dist/\n",
        "package.json": json.dumps({"name": "till", "bin": {"till": "./bin/till.js"}, "scripts": scripts}),
        "bin/till.js": 'import "../dist/cli.js";',
        "sum.js": "",
        "a.test.js": test,
    }
    assert plan(files).groundwork == steps
