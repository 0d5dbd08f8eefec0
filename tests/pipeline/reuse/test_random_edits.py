"""Makes random edits one after another, and compares each receipt with one made without the cache."""

import os
import random
import re

import pytest

import provediff
from tests.needs import need
from tests.repos import Repo

MODULES, FUNCTIONS = 3, 3
KINDS = ("plain", "calling", "cached", "lazy", "reading", "constant")


class Project:
    """Each function gives a number. An edit changes a field here, and the files are written anew."""

    def __init__(self, path, chance):
        self.chance = chance
        self.names = [(module, number) for module in range(MODULES) for number in range(FUNCTIONS)]
        self.kinds = {name: chance.choice(KINDS) for name in self.names}
        self.own = dict.fromkeys(self.names, 1)
        self.spelling = dict.fromkeys(self.names, 0)
        self.constants, self.data = [1] * MODULES, 1
        self.expected = {(name, 0): None for name in self.names}
        self.notes = {"README.md": 0, "requirements.txt": 0, "provediff.toml": 0}
        self.agree()
        self.repo = Repo(path, self.files())

    def callee(self, name):
        at = self.names.index(name)
        return self.names[at // 2] if at and self.kinds[name] in ("calling", "cached", "lazy") else None

    def value(self, name):
        others = {"reading": self.data, "constant": self.constants[name[0]]}.get(self.kinds[name], 0)
        return self.own[name] + (self.value(callee) if (callee := self.callee(name)) else others)

    def agree(self):
        self.expected = {test: self.value(test[0]) for test in self.expected}

    def function(self, name):
        kind, callee = self.kinds[name], self.callee(name)
        other = {"reading": "int(pathlib.Path('data.txt').read_text())", "constant": "CONSTANT"}.get(
            kind, "0"
        )
        other = f"app.m{callee[0]}.f{callee[1]}()" if callee else other
        value = f"{self.own[name]} + {other}"
        body = "".join(f"    spare{n} = {n}\n" for n in range(self.spelling[name] % 3))
        if self.spelling[name] % 2:
            body, value = f'    """Spelling {self.spelling[name]}."""\n{body}', f"_same({value})"
        if kind == "lazy":
            body += f"    if {name[1]} not in KEPT:\n        KEPT[{name[1]}] = {value}\n"
            value = f"KEPT[{name[1]}]"
        return "@functools.cache\n" * (kind == "cached") + f"def f{name[1]}():\n{body}    return {value}\n"

    def files(self):
        files = {
            ".gitignore": "__pycache__/\n",
            "app/__init__.py": "".join(f"from app import m{module}\n" for module in range(MODULES)),
            "tests/__init__.py": "",
            "data.txt": str(self.data),
            "README.md": f"Edition {self.notes['README.md']}\n",
            "requirements.txt": "# none\n" * self.notes["requirements.txt"],
            "provediff.toml": f"timeoutSec = {600 + self.notes['provediff.toml']}\n",
        }
        for module in range(MODULES):
            head = f"import functools, pathlib, app\nCONSTANT = {self.constants[module]}\nKEPT = {{}}\n"
            functions = [self.function((module, number)) for number in range(FUNCTIONS)]
            if "_same" in "".join(functions):
                head += "import operator\n\n\ndef _same(value):\n    return operator.pos(value)\n"
            files[f"app/m{module}.py"] = "\n\n".join([head, *functions])
            files[f"tests/test_m{module}.py"] = (
                "import unittest\n\nimport app\n\n\nclass T(unittest.TestCase):"
            )
        for ((module, number), copy), value in self.expected.items():
            # Where a test passes whatever the value is, a later one may be the first to notice.
            check = f"assertEqual(app.m{module}.f{number}(), {value})"
            check = f"assertTrue(app.m{module}.f{number}())" if (module + number + copy) % 3 == 0 else check
            files[f"tests/test_m{module}.py"] += (
                f"\n    def test_f{number}_{copy}(self):\n        self.{check}\n"
            )
        return files

    def edit(self):
        chance = self.chance
        name = chance.choice(self.names)
        ways = {
            "respell": 8,
            "value": 4,
            "agree": 6,
            "test": 3,
            "data": 1,
            "constant": 1,
            "kind": 1,
            "note": 2,
        }
        way = chance.choices(list(ways), list(ways.values()))[0]
        if way == "respell":
            self.spelling[name] += 1
        elif way == "value":
            self.own[name] += 1
        elif way == "agree":
            self.agree()
            self.spelling[name] += 1
        elif way == "test":
            self.expected[name, len(self.expected)] = self.value(name)
        elif way == "data":
            self.data += 1
        elif way == "constant":
            self.constants[name[0]] += 1
        elif way == "kind":
            self.kinds[name] = chance.choice([kind for kind in KINDS if kind != self.kinds[name]])
        else:
            self.notes[chance.choice(list(self.notes))] += 1
        self.repo.write(self.files()).commit(way)
        return way


class ScriptProject(Project):
    """The same functions as modules for `node --test`."""

    def function(self, name):
        kind, callee = self.kinds[name], self.callee(name)
        other = {"reading": "Number(require('node:fs').readFileSync('data.txt'))", "constant": "CONSTANT"}
        value = f"require('./m{callee[0]}').f{callee[1]}()" if callee else other.get(kind, "0")
        value = f"{self.own[name]} + {value}"
        body = "".join(f"  const spare{n} = {n};\n" for n in range(self.spelling[name] % 3))
        body += f"  return KEPT[{name[1]}] ??= {value};" if kind == "lazy" else f"  return {value};"
        start = "() =>" if kind == "cached" else "function ()"
        return f"exports.f{name[1]} = {start} {{\n{body}\n}};\n"

    def files(self):
        files = {
            "package.json": '{"scripts": {"test": "node --test"}}' + "\n" * self.notes["requirements.txt"],
            "app/index.js": "".join(f"exports.m{each} = require('./m{each}');\n" for each in range(MODULES)),
            "data.txt": str(self.data),
            "README.md": f"Edition {self.notes['README.md'] + self.notes['provediff.toml']}\n",
        }
        for module in range(MODULES):
            functions = "".join(self.function((module, number)) for number in range(FUNCTIONS))
            files[f"app/m{module}.js"] = (
                f"const CONSTANT = {self.constants[module]}, KEPT = {{}};\n{functions}"
            )
            files[f"test/m{module}.js"] = "const app = require('../app'), test = require('node:test');\n"
        for ((module, number), copy), value in self.expected.items():
            check = f"require('node:assert').equal(app.m{module}.f{number}(), {value})"
            files[f"test/m{module}.js"] += f"test('f{number} {copy}', () => {check});\n"
        return files


def what_it_says(receipt):
    tests = receipt.tests and (receipt.tests.passed, receipt.tests.failed, receipt.tests.errored)
    return (
        receipt.verdict,
        tests,
        [(each.id, each.severity, each.title) for each in receipt.findings],
        receipt.proofs,
    )


# All 200 take a fifth of the whole suite's time, so by default each series stops half way.
EDITS = 50 if os.environ.get("PROVEDIFF_TEST_ALL_EDITS") else 25


@pytest.mark.parametrize(
    ("kind", "seed", "edits"), [*((Project, seed, EDITS) for seed in range(4)), (ScriptProject, 3, 20)]
)
def test_reuse_changes_no_receipt(tmp_path, kind, seed, edits):
    if kind is ScriptProject:
        need("node")
    project, reused, verdicts = kind(tmp_path / "app", random.Random(seed)), 0, set()
    for number in range(edits):
        way = project.edit()
        # Against the last turn, as the hook verifies, or against the start of the branch.
        options = {"base": "HEAD~1" if seed % 2 else "main", "quick": seed < 2, "probes": 0}
        try:
            receipt = provediff.verify(project.repo.path, **options)
        except provediff.ProvediffError as error:
            assert re.search("nothing to verify", str(error), re.IGNORECASE)
            continue
        fresh = provediff.verify(project.repo.path, cache=False, **options)
        assert what_it_says(receipt) == what_it_says(fresh), f"edit {number}: {way}"
        reused += bool(receipt.tests and receipt.tests.reused)
        verdicts.add(receipt.verdict)

    assert reused >= edits // 10 and "fail" in verdicts
