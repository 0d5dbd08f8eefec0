"""Finds the tests that a run left out because a `cfg` or a required feature does not hold here."""

import re
from collections.abc import Iterator, Set
from itertools import accumulate

from provediff.formats.documents import strings
from provediff.model.run import Selection, TestId, TestResult
from provediff.toolchains.rust import cargo_manifest
from provediff.toolchains.rust.cargo_manifest import Target
from provediff.toolchains.rust.runners.cargo_crate import Crate

_GATE = re.compile(r"#(!?)\[(cfg\((?!test\))[^\[\]]*\))\]")
_FEATURE = re.compile(r'\bfeature ?= ?"([^"]*)"')
_ITEM = re.compile(r"(\s*)(?:#\[.*\]\s*)?(?:[\w()]+ )*(mod|fn) (\w+)\s*[({<;]")
_ENDS_AN_ITEM = re.compile(r"\s*[^\s/].*?[;{}]\s*$|\s*\}")

_Path = tuple[str, ...]


def gated_tests(
    crate: Crate, target: Target, reported: Set[TestId], selection: Selection | None
) -> Iterator[TestResult]:
    """Gives a skip for each of a target's tests that was asked for, has no result and has a condition."""
    gates = _gates_of(crate, target)
    if not gates:
        return
    features = cargo_manifest.features(cargo_manifest.read(crate.tree, crate.root))
    # A table's rows are reported below the name of its function.
    ran = {
        (test.file, name) for test in reported for name in accumulate(test.name.split("::"), "{}::{}".format)
    }
    for name in crate.written_tests(target.file):
        path = tuple(name.split("::"))
        if own := [gates[path[:size]] for size in range(len(path) + 1) if path[:size] in gates]:
            test, place = crate.identify(target.file, name)
            if (test.file, name) not in ran and (not selection or selection.covers(test)):
                reason = f"it is built only with `{'` and `'.join(own)}`"
                is_declared = features.issuperset(_FEATURE.findall(reason))
                yield TestResult(
                    test, "skip", reason, defined_at=place, kind=None if is_declared else "missing-name"
                )


def _gates_of(crate: Crate, target: Target) -> dict[_Path, str]:
    """The condition on each module and function that has one, by its path in the program."""
    gates = {
        (*module, *path): gate
        for file, module in crate.modules[target.file].items()
        for path, gate in _gates_in(crate.text(file))
    }
    if required := strings(target.settings.get("required-features")):
        gates[()] = f"--features {','.join(required)}"
    return gates


def _gates_in(text: str) -> Iterator[tuple[_Path, str]]:
    """Goes by indentation, as rustfmt leaves it."""
    if not _GATE.search(text):
        return
    around: list[tuple[int, str]] = []
    waiting = ""
    for line in _GATE.sub(lambda found: " ".join(found[0].split()), text).splitlines():
        gate = _GATE.search(line.partition("//")[0])
        if gate and gate[1]:
            yield tuple(name for depth, name in around if depth < gate.start()), gate[2]
        elif gate:
            waiting = gate[2]
        if item := _ITEM.match(line):
            around = [(depth, name) for depth, name in around if depth < len(item[1])]
            if waiting:
                yield (*(name for _, name in around), item[3]), waiting
            around += [(len(item[1]), item[3])] if item[2] == "mod" else []
        if item or _ENDS_AN_ITEM.match(line):
            waiting = ""
