"""Everything that one verification found out, from which its receipt follows without running anything."""

from msgspec import Struct
from msgspec.structs import replace

from provediff.evidence.log import Entry, RunLog
from provediff.evidence.reader import LogReader
from provediff.model.assignment import Assignment
from provediff.model.evidence import Evidence, ProjectEvidence
from provediff.model.probes import ProbeStatus
from provediff.model.receipt import ProbeCounts


class ProjectLog(Struct, frozen=True):
    """One project's assignment, and the runs that were made for it."""

    assignment: Assignment
    entries: tuple[Entry, ...]


class Record(Struct, frozen=True):
    """The analysis and the logs. It is plain data, so msgspec can save it, but it is no stored format."""

    before_runs: Evidence  # all that is known without a run, and the budget of probes
    projects: tuple[ProjectLog, ...]


def reader_of(log: RunLog, assignment: Assignment, before_runs: Evidence) -> LogReader:
    """Makes the reader for one project's log."""
    return LogReader(log, assignment, before_runs.change, before_runs.analysis, before_runs.probes.budget)


def read_record(record: Record) -> Evidence:
    """Reads the evidence from the logs afresh."""
    readers = (
        reader_of(RunLog(each.entries), each.assignment, record.before_runs) for each in record.projects
    )
    return with_projects(record.before_runs, tuple(reader.evidence() for reader in readers))


def with_projects(before_runs: Evidence, projects: tuple[ProjectEvidence, ...]) -> Evidence:
    """Adds each project's evidence to what was known before any run, and counts the probes."""
    ran: list[ProbeStatus] = [status for project in projects for status in project.probes.ran]
    reused = sum(project.probes.reused for project in projects)
    counts = ProbeCounts(
        before_runs.probes.budget, len(ran), ran.count("unbuilt"), ran.count("timed-out"), reused
    )
    return replace(before_runs, projects=projects, probes=counts)
