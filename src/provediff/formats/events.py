"""Reads the JSON Lines that our code writes from inside a test process.

Each line is written at once, so a run that is killed still tells how far it came. Files are absolute, or
relative to the project's root. A run has finished when every `begin` has its `end`.

Coverage: `measured` names a file in which every watched statement that runs gets a `hit`, and `unmeasured`,
from any process, takes that back. A `hit` has the test's `file` and `name` (no name for all of a test file,
neither for any test), and in `frames` the first line of each statement that it ran.

A process that notes footprints writes them all in one `footprints` event, when its tests have ended. Where a
test file has its modules to itself, `uses` gives that `file`'s footprint. One without a file takes them all
back.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, partial
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from provediff.formats.footprints import Reported, joined
from provediff.formats.locations import places_in, repository_path, strip_escapes
from provediff.model.diagnosis import FailureKind
from provediff.model.run import (
    ANY_TEST,
    CHECKOUT_IN_A_NAME,
    Coverage,
    LoadError,
    Outcome,
    Output,
    Place,
    Report,
    RunRequest,
    TestId,
    TestResult,
    Use,
)


class Event(Struct, frozen=True):
    """One line of the stream."""

    event: Literal[
        "begin",
        "end",
        "start",
        "result",
        "load-error",
        "canary",
        "forged",
        "problem",
        "measured",
        "unmeasured",
        "hit",
        "outlived",
        "refused",
        "footprints",
        "uses",
    ]
    file: str = ""
    name: str = ""
    outcome: Outcome = "pass"  # of a result or a canary
    message: str = ""
    kind: FailureKind | None = None  # of a failure, where the type of what was raised tells it
    frames: tuple[tuple[str, int], ...] = ()  # outermost first
    stack: str = ""  # instead of frames: as JavaScript prints one, innermost first
    defined: tuple[str, int] | None = None
    row: str = ""
    seconds: float = 0.0
    reused: bool = False  # of a result
    footprints: Reported | None = None
    uses: tuple[Use, ...] = ()  # their files are relative to the checkout
    port: int = 0  # that `refused` a connection
    process: int = 0  # of a hit. One that `outlived` its test may have worked for any


_DECODER = msgspec.json.Decoder(Event)


def events_pattern(request: RunRequest) -> str:
    """Gives the glob of a run's streams, for `Command.reports`. Each process writes `events-PID.jsonl`."""
    return f"{request.scratch}/events-*.jsonl"


def read_events(request: RunRequest, outputs: Sequence[Output]) -> Report:
    """Builds the report of a run from the streams of all its processes."""
    streams = (content for output in outputs for content in output.reports.values())
    events = [_portable(request, event) for content in streams for event in decode_events(content)]
    kinds = Counter(event.event for event in events)

    def of(kind: str) -> list[Event]:
        return [event for event in events if event.event == kind]

    def test_id(event: Event) -> TestId:
        return TestId(_path(request, event.file) or event.file, event.name)

    results = [_result(request, test_id(event), event) for event in of("result")]
    running = Counter(map(test_id, of("start"))) - Counter(result.id for result in results)
    canaries = {event.outcome for event in of("canary")}
    return Report(
        results=number_duplicates(results),
        load_errors=tuple(
            LoadError(
                test_id(event).file, strip_escapes(event.message), _frames(request, event), kind=event.kind
            )
            for event in of("load-error")
        ),
        finished=0 < kinds["begin"] <= kinds["end"] and not running,
        interrupted=tuple(running),
        canary="passed" if "pass" in canaries else "failed" if "fail" in canaries else "absent",
        refused_ports=tuple(sorted({event.port for event in of("refused")})),
        forged=tuple(map(test_id, of("forged"))),
        problem="\n".join(dict.fromkeys(strip_escapes(event.message) for event in of("problem"))),
        coverage=_coverage(request, events, results),
        footprints=joined([each.footprints for each in events if each.footprints], partial(_path, request)),
        uses=_uses(request, of("uses")),
    )


def _portable(request: RunRequest, event: Event) -> Event:
    if request.checkout not in event.name:
        return event
    return replace(event, name=event.name.replace(request.checkout, CHECKOUT_IN_A_NAME))


def _uses(request: RunRequest, events: Sequence[Event]) -> dict[str, tuple[Use, ...]]:
    """A file may run several times, with other settings."""
    found: dict[str, tuple[Use, ...]] = {}
    for event in events:
        if not (file := _path(request, event.file)):
            return {}
        found[file] = found.get(file, ()) + event.uses
    return found


def _coverage(request: RunRequest, events: Sequence[Event], results: Sequence[TestResult]) -> Coverage | None:
    def files(kind: str) -> set[str | None]:
        return {_path(request, event.file) for event in events if event.event == kind}

    if not (measured := files("measured")):
        return None
    path = cache(partial(_path, request))
    namesakes: dict[TestId, list[TestId]] = {}
    for result, numbered in zip(results, number_duplicates(results), strict=True):
        namesakes.setdefault(result.id, []).append(numbered.id)
    shared = {event.process for event in events if event.event == "outlived"}
    hits: dict[Place, set[TestId]] = {}
    for event in (event for event in events if event.event == "hit"):
        file = path(event.file)
        test = TestId(file, event.name) if file and event.process not in shared else ANY_TEST
        for source, line in event.frames:
            if (watched := path(source)) and watched in request.watch:
                hits.setdefault(Place(watched, line), set()).update(namesakes.get(test, [test]))
    return Coverage(
        frozenset(request.watch).intersection(measured - files("unmeasured")),
        {place: frozenset(tests) for place, tests in hits.items()},
    )


def number_duplicates(results: Iterable[TestResult]) -> tuple[TestResult, ...]:
    """Renames the second test of a name to `name #2`, and so on. A runner must select them together."""
    seen: Counter[TestId] = Counter()
    numbered = []
    for result in results:
        seen[result.id] += 1
        count = seen[result.id]
        unique = TestId(result.id.file, f"{result.id.name} #{count}")
        numbered.append(replace(result, id=unique) if count > 1 else result)
    return tuple(numbered)


def decode_events(content: bytes) -> Iterable[Event]:
    """Yields the events of one stream, leaving out lines that are not whole."""
    for line in content.split(b"\n"):
        try:
            yield _DECODER.decode(line)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            continue  # the line that was being written when the process died


def _path(request: RunRequest, path: str) -> str | None:
    return repository_path(path, request.checkout, request.project.root) if path else None


def _places(request: RunRequest, pairs: Iterable[tuple[str, int]]) -> tuple[Place, ...]:
    named = ((_path(request, file), line) for file, line in pairs)
    return tuple(Place(file, line) for file, line in named if file and line and file in request.tree.paths)


def _frames(request: RunRequest, event: Event) -> tuple[Place, ...]:
    if event.frames:
        return _places(request, event.frames)
    return places_in(event.stack, request.checkout, request.project.root, request.tree.paths)[::-1]


def _result(request: RunRequest, test: TestId, event: Event) -> TestResult:
    defined = _places(request, [event.defined] if event.defined else [])
    return TestResult(
        test,
        event.outcome,
        strip_escapes(event.message),
        _frames(request, event),
        defined[0] if defined else None,
        event.row,
        event.seconds,
        event.kind,
        event.reused,
    )
