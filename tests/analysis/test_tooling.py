import pytest

from tests.analysis.unrun import analyse

SCRIPT = "scripts/bundle.js"
PROJECT = {
    "package.json": '{"scripts": {"build": "node scripts/bundle.js"}}',
    "src/tide.js": "exports.high = () => 1\n",
    "test/tide.test.js": "const { high } = require('../src/tide')\nit('is high', () => {})\n",
    SCRIPT: "bundle(1)\n",
}


def edited(before, after=None):
    return analyse(before, (after or before) | {SCRIPT: "bundle(2)\n"})


def test_a_build_script_needs_no_proof_and_is_named_as_not_checked():
    analysis, judgement = edited(PROJECT)
    assert [source.behaviour for source in analysis.sources] == [()]
    assert judgement.not_checked == (f"Scripts that no source or test uses: {SCRIPT}.",)


@pytest.mark.parametrize(("source", "behaviour"), [("", ()), ("load(readdirSync('tools'))", (1,))])
def test_a_folder_of_tools_needs_a_proof_only_if_source_names_it(source, behaviour):
    before = PROJECT | {"tools/weigh.js": "weigh(1)\n", "src/agent.js": source}
    analysis, _ = analyse(before, before | {"tools/weigh.js": "weigh(2)\n"})
    assert [each.behaviour for each in analysis.sources] == [behaviour]


USES = {
    "a command": {"package.json": '{"bin": "scripts/bundle.js"}'},
    "published": {"package.json": '{"files": ["scripts"]}'},
    "run on install": {"package.json": '{"scripts": {"postinstall": "node scripts/bundle.js"}}'},
    "imported": {"src/tide.js": "require('../scripts/bundle')\n"},
    "started by a test": {"test/run.test.js": "it('runs', () => run(join('scripts', 'bundle.js')))\n"},
    "tested in place": {"scripts/bundle.test.js": "it('runs', () => {})\n"},
}


@pytest.mark.parametrize("use", USES.values(), ids=USES)
def test_a_script_that_anything_uses_is_source(use):
    assert edited(PROJECT | use)[0].sources[-1].behaviour == (1,)


def test_dropping_its_test_does_not_excuse_a_script():
    assert edited(PROJECT | USES["started by a test"], PROJECT)[0].sources[-1].behaviour == (1,)


def test_scripts_that_are_the_whole_project_are_source():
    assert edited({"package.json": "{}", SCRIPT: "bundle(1)\n"})[0].sources[-1].behaviour == (1,)
