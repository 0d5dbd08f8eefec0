"""Reads errors with a toolchain's wording: what a failure means, and what of it can go on a receipt."""

import re
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from provediff.model.diagnosis import Diagnosis, Lack, RawFailure
from provediff.model.run import Place
from provediff.toolkit.assertions import Assertions, Unexpected, is_precondition, without_quoted_phrases
from provediff.toolkit.error_wording import SYSTEM, Wording

# After a quote, "set" or "clear", the word is the name of an argument or a function.
_TIMED_OUT = re.compile(r"""(?i)timed out|(?<!['"`])(?<!set)(?<!clear)timeout""")
_REFUSED_PORT = re.compile(
    r"(?:ECONNREFUSED|[Cc]onnect\w{0,40}(?: call failed| to)?) \(?[\w.:'\[\]-]*(?::|, )(\d{4,5})\b"
)
_SERVICES = {
    6379: "Redis",
    5432: "PostgreSQL",
    3306: "MySQL",
    27017: "MongoDB",
    5672: "RabbitMQ",
    9092: "Kafka",
    9200: "Elasticsearch",
    11211: "Memcached",
    1433: "SQL Server",
}
_SAYS_UNREACHABLE = re.compile(r"""(?i)["'`](?:could not|cannot|can't) (?:connect|reach)""")
_STATES_AN_ERROR = re.compile(r"(?i)error\b|exception\b|fatal|not found|failed")
_READ_AT_EACH_END = 10_000  # characters of a message
_LONGEST_LINE_READ = 2000
_MOST_LINES_SHOWN = 6
_LONGEST_SHOWN = 400


class Diagnostics:
    """Reads errors in the operating system's wording, and in that of any number of toolchains."""

    def __init__(self, *wordings: Wording) -> None:
        self._own = wordings
        self._all: tuple[Wording, ...] = (*wordings, SYSTEM)

    @staticmethod
    def combining(parts: Iterable["Diagnostics"]) -> "Diagnostics":
        """Gives the diagnostics for a run whose language is not known."""
        return Diagnostics(*(wording for part in parts for wording in part._own))

    def with_child_processes_of(self, others: Iterable["Diagnostics"]) -> "Diagnostics":
        """Adds how other languages word what a machine lacks, for tests that start programs in them."""
        wider = Diagnostics(*self._own)
        wider._all += tuple(
            Wording(
                missing_module=each.missing_module,
                missing_service=each.missing_service,
                missing_program=each.missing_program,
                missing_variable=each.missing_variable,
            )
            for other in others
            for each in other._own
            if each not in self._own
        )
        return wider

    def diagnose(self, failure: RawFailure) -> Diagnosis:
        """Says what kind of failure it is. It never raises."""
        failure = RawFailure(_ends(failure.message).strip(), failure.code[:_LONGEST_LINE_READ], failure.kind)
        headline = failure.message.partition("\n")[0][:_LONGEST_LINE_READ]
        if failure.kind == "compile":
            return self._missing_module(failure.message) or Diagnosis("compile")
        if failure.kind not in (None, "assertion", "exception"):
            return Diagnosis(failure.kind)
        if self._find(lambda each: each.time_limit, headline):
            return self._timeout(failure.message)
        if frameworks := self._asserted_by(failure):
            return self._assertion(failure, headline, frameworks)
        return self._error(failure.message, headline, failure.code)

    def refused_service(self, output: str) -> str:
        """Gives a sentence that names the well-known server that the output could not connect to, if any."""
        lines = (line for line in output.splitlines() if any(str(port) in line for port in _SERVICES))
        refusals = (line for line in lines if self._lacks_service(line))
        return service_at(int(port) for line in refusals for port in _REFUSED_PORT.findall(line))

    def refused_call(self, message: str, frames: Sequence[Place], last_line: str) -> Place | None:
        """Finds the call whose arguments a function refused, if that is the error. `last_line` raised it."""
        if not self._find(lambda each: each.wrong_arguments, message[:_LONGEST_LINE_READ]):
            return None
        calls = frames[:-1] if self._find(lambda each: each.declaration, last_line) else frames
        return calls[-1] if calls else None

    def is_contention(self, message: str) -> bool:
        """Says whether another run of ours, going on at the same time, may have caused the failure."""
        return bool(self._find(lambda each: each.contention, message))

    def is_passing_trouble(self, message: str) -> bool:
        """Says whether an installer's words blame the network or the disk, and not what it was to install."""
        return self._lacks_service(message) or bool(self._find(lambda each: each.passing_trouble, message))

    def for_receipt(self, message: str, checkout: str, temporary: str) -> str:
        """Gives the start of a message, without those two folders or what differs between identical runs."""
        for form in (f"file://{checkout}/", f"{checkout}/"):
            message = message.replace(form, "")
        folder = re.escape(temporary)
        ours = rf"(?:{folder}/provediff[^/\s]*/[^/\s]+/[^/\s]+|(?<![\w.>-]){folder})(?=/)"
        return self._shorten(re.sub(ours, "<tmp>", message.replace(checkout, ".")))

    def last_words(self, output: str) -> str:
        """Gives the lines of a failed command's output that most likely say why it failed."""
        lines = [line.strip() for line in output[-2 * _READ_AT_EACH_END :].splitlines() if line.strip()]
        lines = [line for line in lines if not self._find(lambda each: each.stack_line, line)]
        errors = [line for line in lines if _STATES_AN_ERROR.search(line)]
        return self._shorten("\n".join(errors[:3] or lines[-3:]))

    def _asserted_by(self, failure: RawFailure) -> list[Assertions]:
        """The frameworks whose assertion it may be: empty for any other error."""
        if failure.kind == "exception":
            return []
        if len(self._own) == 1:
            only = self._own[0].assertions
            return [only] if failure.kind or only.recognises(failure) else []
        claimants = [each.assertions for each in self._own if each.assertions.claims(failure)]
        return claimants or ([SYSTEM.assertions] if failure.kind else [])

    def _assertion(self, failure: RawFailure, headline: str, frameworks: list[Assertions]) -> Diagnosis:
        """Only an error that it passes on, or a precondition's own words, can be the machine's trouble."""
        unexpected = next(filter(None, (each.unexpected(failure) for each in frameworks)), None)
        if unexpected and (found := self._passed_on(unexpected, headline, failure.code)):
            return found
        if is_precondition(failure.code):
            lack = self._lack(failure.message, "")
            if lack == "variable" or (lack == "service" and _SAYS_UNREACHABLE.search(failure.code)):
                return Diagnosis("machine", lacks=lack)
        own_words = without_quoted_phrases(headline)
        named = self._missing_member(own_words)
        suspects = named.suspects if named else self._suspects(own_words, "")
        asked = self._find(lambda each: each.asks_for_a_name, failure.code)
        return Diagnosis("assertion", suspects=suspects | {_captured(asked)} if asked else suspects)

    def _passed_on(self, unexpected: Unexpected, headline: str, code: str) -> Diagnosis | None:
        """None where the test asked for this very trouble in other words, and so is about those words."""
        found = self._error(unexpected.error, headline, code)
        if found.kind in ("compile", "missing-name"):
            return found
        if found.subject or found.lacks:
            wanted = self._error(unexpected.expected, "", "")
            return None if (found.lacks, found.subject) == (wanted.lacks, wanted.subject) else found
        is_late = _TIMED_OUT.search(unexpected.error.partition("\n")[0]) and not _TIMED_OUT.search(
            unexpected.expected
        )
        # The error may stand below the assertion's own headline.
        opening = " ".join(unexpected.error.splitlines()[:2])[:_LONGEST_LINE_READ]
        suspects = found.suspects | self._error(opening, opening, code).suspects
        return replace(found, kind="timeout" if is_late else "assertion", suspects=suspects)

    def _error(self, message: str, headline: str, code: str) -> Diagnosis:
        if found := self._missing_module(message) or self._missing_name(message, headline):
            return found
        lack, is_late = self._lack(message, f"{headline}\n{code}"), _TIMED_OUT.search(headline)
        if lack:
            return Diagnosis("timeout" if is_late and lack == "service" else "machine", lacks=lack)
        suspects = self._suspects(headline, code)
        if self._find(lambda each: each.syntax_error, message):
            return Diagnosis("syntax", suspects=suspects)
        return Diagnosis("timeout" if is_late else "exception", suspects=suspects)

    def _timeout(self, message: str) -> Diagnosis:
        return Diagnosis("timeout", lacks="service" if self._lacks_service(message) else None)

    def _missing_module(self, message: str) -> Diagnosis | None:
        found = self._find(lambda each: each.missing_module, message)
        return Diagnosis("missing-module", _captured(found).rstrip(".:")) if found else None

    def _missing_name(self, message: str, headline: str) -> Diagnosis | None:
        if self._find(lambda each: each.compile_error, headline):
            return Diagnosis("compile")
        if named := self._missing_member(headline):
            return named
        if self._find(lambda each: each.missing_import, headline):
            return Diagnosis("missing-name")
        if self._find(lambda each: each.undefined_name, headline):
            return Diagnosis("exception", suspects=_words(message))
        return None

    def _missing_member(self, headline: str) -> Diagnosis | None:
        of_package = self._find(lambda each: each.missing_class, headline)
        if not (found := of_package or self._find(lambda each: each.missing_member, headline)):
            return None
        name = re.split(r"[\\:$]+", _captured(found))[-1]
        subject = _captured(found) if of_package else ""
        return Diagnosis("exception", subject, frozenset({name, name.rstrip("=")}))

    def _suspects(self, headline: str, code: str) -> frozenset[str]:
        in_message = headline if self._find(lambda each: each.maybe_missing, headline) else ""
        in_code = code if self._find(lambda each: each.read_of_nothing, headline) else ""
        in_module = self._find(lambda each: each.missing_in_module, headline)
        qualified = {".".join(in_module.groups())} if in_module else set()
        return _words(f"{in_message} {in_code}") | qualified

    def _lack(self, message: str, headline_and_code: str) -> Lack | None:
        if self._lacks_service(message):
            return "service"
        if self._find(lambda each: each.missing_program, message):
            return "program"
        if self._find(lambda each: each.missing_variable, message):
            return "variable"
        if self._find(lambda each: each.failed_variable_lookup, headline_and_code):
            return "variable"
        return "program" if self._find(lambda each: each.failed_program_start, headline_and_code) else None

    def _lacks_service(self, text: str) -> bool:
        return bool(self._find(lambda each: each.missing_service, text))

    def _find(self, pattern_of: Callable[[Wording], str], text: str) -> re.Match[str] | None:
        patterns = filter(None, map(pattern_of, self._all))
        return next(filter(None, (re.search(pattern, text) for pattern in patterns)), None)

    def _shorten(self, message: str) -> str:
        lines = [line.rstrip() for line in message[: _LONGEST_SHOWN * 10].splitlines() if line.strip()]
        text = "\n".join(lines[:_MOST_LINES_SHOWN]).strip()
        for pattern, stand_in in (pair for each in self._all for pair in each.volatile):
            text = re.sub(pattern, stand_in, text)
        return text if len(text) <= _LONGEST_SHOWN else text[: _LONGEST_SHOWN - 1] + "…"


def service_at(refused_ports: Iterable[int]) -> str:
    """Gives a sentence that names the first well-known server among these ports, if there is one."""
    port = next((port for port in refused_ports if port in _SERVICES), None)
    return f"Connection refused on port {port}, which is {_SERVICES[port]}'s." if port else ""


def _ends(message: str) -> str:
    """An error is named at the start of a long message, or as the last thing that a process printed."""
    if len(message) <= 2 * _READ_AT_EACH_END:
        return message
    return f"{message[:_READ_AT_EACH_END]}\n{message[-_READ_AT_EACH_END:]}"


def _captured(found: re.Match[str]) -> str:
    return found[found.lastindex or 0]


def _words(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"[\w$]+", text))
