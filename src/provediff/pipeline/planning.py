"""From a change to what has to be run for it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from provediff.analysis.affected import Affected
from provediff.analysis.breakages import find_breakages
from provediff.analysis.comparison import Comparison, compare
from provediff.analysis.edits import find_edits
from provediff.analysis.kept_outlines import kept_outline
from provediff.analysis.layout import Layout
from provediff.analysis.muted_steps import muted_steps
from provediff.analysis.read_files import ReadFiles
from provediff.analysis.services import is_migration
from provediff.execution.example_variables import nearest_example_file
from provediff.formats.gitignore import is_named_by
from provediff.model.analysis import SettingEdit, SourceDiff
from provediff.model.assignment import Assignment, Invocation
from provediff.model.change import Change, Side
from provediff.model.edits import Edit, Edits
from provediff.model.evidence import ChangedCode, Evidence
from provediff.model.project import Project, TestSetting
from provediff.model.tree import Tree, is_inside
from provediff.pipeline.policy import Policy
from provediff.pipeline.survey import Survey
from provediff.toolchains import conventions_of, doc_tests_for, ecosystems_reading, runner_named
from provediff.toolkit.doc_tests import DocTests


class Work(Struct, frozen=True):
    """What is known of a change before any run, and what each project has to run."""

    evidence: Evidence  # all that is known before any run
    layouts: dict[Side, Layout]
    assignments: tuple[Assignment, ...]


def plan_work(change: Change, trees: Mapping[Side, Tree], policy: Policy, quick: bool) -> Work:
    """Analyses a change and gives each project that it concerns an assignment."""
    return _Planner(change, trees, policy).plan(quick)


class _Planner:
    def __init__(self, change: Change, trees: Mapping[Side, Tree], policy: Policy) -> None:
        self._change, self._trees, self._policy = change, trees, policy
        self._paths = [path for file in change.files for path in file.paths]
        self._survey = survey = Survey(trees, policy, self._paths)
        self._dependencies = dict.fromkeys(filter(self._changes_dependencies, self._paths))
        self._near = self._testers_of(self._paths, with_dependents=True) or [
            tester
            for project in survey.projects
            if policy.roots != ("",)
            for tester in survey.testers(project)
        ]
        self._invocations = {
            project: invocations for project in self._near if (invocations := survey.invocations(project))
        }
        doc_tests = self._doc_tests()
        self._layouts: dict[Side, Layout] = {
            side: Layout(
                tree,
                survey.projects,
                [f for w in self._invocations.values() for f in w[side].plan.setup_files],
                doc_tests,
                kept_outline,
            )
            for side, tree in trees.items()
        }
        self._read_files = ReadFiles(self._layouts["head"])
        # By both names, so that moving a file does not exempt it.
        is_exempt = partial(is_named_by, policy.settings["base"].no_proof)
        self._exempt = {file.path for file in change.files if all(map(is_exempt, file.paths))}

    def plan(self, quick: bool) -> Work:
        comparison = compare(
            self._change.files, self._layouts["base"], self._layouts["head"], self._is_manifest
        )
        sources = tuple(map(self._as_due, comparison.analysis.sources))
        analysis, is_checked = replace(comparison.analysis, sources=sources), self._survey.is_checked
        settings = {
            project: tuple(self._setting_edits(project, invocations))
            for project, invocations in self._invocations.items()
        }
        own_edit = [self._policy.edit] if self._policy.edit else []
        changed_code = tuple(self._changed_code(analysis.sources))
        edits = self._edits(analysis.sources) if changed_code else Edits()
        # A project's users are concerned by its code and dependencies, but not by its tests or docs.
        far_reaching = [*(source.file for source in analysis.sources), *self._dependencies]
        edited = set(self._testers_of(self._paths))
        due = {*edited, *self._testers_of(far_reaching, with_dependents=True)}
        affected = Affected([*self._paths, *self._change.aliases], self._layouts)
        if not due.issuperset(self._near):
            due.update(set(self._testers_of(affected.through_borrowed_code())).intersection(self._near))
        # Projects whose code the change edits come first: their tests say most, and get the probes and time.
        nearest = self._testers_of([*(s.file for s in sources if s.behaviour), *comparison.tests.head_files])
        order = sorted(
            due or self._invocations,
            key=lambda each: (each not in nearest, each not in edited, each.root, each.ecosystem),
        )
        near_tests = self._near_tests(analysis.sources) if order else (set(), set())
        assignments = tuple(
            self._assignment(
                project,
                comparison,
                changed_code,
                edits,
                near_tests,
                bool(settings[project] or own_edit),
                quick,
            )
            for project in order
        )
        if quick:
            assignments = tuple(self._with_all_affected(each, affected) for each in assignments)
        base, head = self._layouts["base"], self._layouts["head"]
        breakages = find_breakages(self._change.files, analysis.sources, base, head, bool(self._dependencies))
        evidence = Evidence(
            self._change,
            replace(
                analysis,
                sources=tuple(source for source in analysis.sources if is_checked(source.file)),
                settings=tuple(
                    dict.fromkeys([*own_edit, *(edit for each in settings.values() for edit in each)])
                ),
                dependencies=tuple(self._dependencies),
                exempt=tuple(
                    s.file for s in comparison.analysis.sources if s.behaviour and s.file in self._exempt
                ),
                breakages=tuple(each for each in breakages if is_checked(each.file)),
                muted_steps=tuple(muted_steps(self._change.files, base.tree, head.tree)),
            ),
            changed_code=changed_code,
            edits=edits.edits,
            untestable=tuple(
                f for f in comparison.tests.head_files if is_checked(f) and not self._testers_of([f])
            ),
            outside_root=tuple(file.path for file in self._change.files if not is_checked(file.path)),
            benchmarks=tuple(self._survey.benchmarks_of(order) if changed_code else ()),
        )
        return Work(evidence, self._layouts, assignments)

    def _as_due(self, source: SourceDiff) -> SourceDiff:
        """A migration is tried by running it, and is not asked for a test."""
        is_one = any(is_migration(project, source.file) for project in self._survey.owners(source.file))
        return replace(source, behaviour=(), unparsed=()) if is_one or source.file in self._exempt else source

    def _doc_tests(self) -> dict[str, DocTests]:
        """What either side collects is read alike on both, under its old name too."""
        found: dict[str, DocTests] = {}
        for project, invocations in self._invocations.items():
            for side, invocation in invocations.items():
                plan = invocation.plan
                files = runner_named(plan.runner).doc_test_files(plan, project, self._trees[side])
                if files and (reader := doc_tests_for(plan.runner)):
                    found |= dict.fromkeys(files, reader)
        for file in self._change.files:
            found |= {path: found[known] for known in file.paths if known in found for path in file.paths}
        return found

    def _testers_of(self, paths: Iterable[str], with_dependents: bool = False) -> list[Project]:
        survey = self._survey
        concerned: dict[Project, None] = {}
        for path in paths:
            for project in survey.owners(path):
                concerned[project] = None
                if path in self._dependencies:
                    concerned |= dict.fromkeys(survey.members(project))
        if with_dependents:
            concerned = dict.fromkeys(user for project in concerned for user in survey.dependents(project))
        return list(dict.fromkeys(tester for project in concerned for tester in survey.testers(project)))

    def _changed_code(self, sources: Iterable[SourceDiff]) -> Iterator[ChangedCode]:
        groups: dict[tuple[Project, ...], list[SourceDiff]] = defaultdict(list)
        for source in sources:
            if source.behaviour and self._survey.is_checked(source.file):
                groups[tuple(self._survey.owners(source.file))].append(source)
        for owners, changed in groups.items():
            files = [source.file for source in changed]
            testers = tuple(self._testers_of(files, with_dependents=True))
            root = owners[0].root if owners else ""
            is_shared = any(tester.root != root for tester in testers)
            reached_by = self._layouts["head"].reaching(self._with_readers(files)) if is_shared else ()
            yield ChangedCode(root, tuple(changed), testers, frozenset(reached_by))

    def _edits(self, sources: Iterable[SourceDiff]) -> Edits:
        checked = [source for source in sources if self._survey.is_checked(source.file)]
        return find_edits(self._change.files, checked, self._layouts["base"], self._layouts["head"])

    def _near_tests(self, sources: Iterable[SourceDiff]) -> tuple[set[str], set[str]]:
        """The test files that can run changed code, and those that import it most directly."""
        head = self._layouts["head"]
        # Even an edit that needs no proof, such as a deleted function, can break what imports the file.
        changed = self._with_readers([source.file for source in sources if source.file in head.tree.paths])
        gone = [path for path in self._paths if path not in head.tree.paths]
        lost_imports = self._layouts["base"].reaching(gone) & head.tree.paths if gone else set()
        nearest = {file for path in changed for file in head.nearest_tests(path)}
        return head.reaching(changed) | lost_imports, nearest

    def _with_readers(self, files: list[str]) -> list[str]:
        """No import leads to a document that source reads, so its readers stand for it."""
        head = self._layouts["head"]
        documents = [file for file in files if head.role(file) == "inert"]
        return [*files, *(reader for file in documents for reader in self._read_files.readers_of(file))]

    def _assignment(
        self,
        project: Project,
        comparison: Comparison,
        changed_code: tuple[ChangedCode, ...],
        edits: Edits,
        near_tests: tuple[set[str], set[str]],
        settings_changed: bool,
        quick: bool,
    ) -> Assignment:
        reaching, nearest = near_tests
        own = partial(self._tested_by, project)
        vouched_for = {s.file for code in changed_code if project in code.testers for s in code.sources}
        dependencies_changed = project in self._testers_of(self._dependencies, with_dependents=True)
        suffixes = conventions_of(project.ecosystem).suffixes or ("",)
        migrations = [path for path in dict.fromkeys(self._paths) if is_migration(project, path)]
        return Assignment(
            project,
            self._invocations[project],
            comparison.tests.edits,
            {"head": own(comparison.tests.head_files), "base": own(comparison.tests.base_files)},
            reaching=own(reaching),
            nearest=own(nearest),
            changed_edits=replace(edits, edits=tuple(e for e in edits.edits if _touches(e, vouched_for))),
            needs_proof=bool(vouched_for),
            settings_changed=settings_changed,
            everything_affected=settings_changed or dependencies_changed or bool(migrations),
            changed_migrations=tuple(
                path for path in migrations if is_migration(project, path, is_run_by_us=True)
            ),
            is_new=not any(
                is_inside(p, project.root) and p.endswith(suffixes) for p in self._trees["base"].paths
            ),
            quick=quick,
            test_files=tuple(self._layouts["head"].test_files()),
            possible_tests=own(self._layouts["head"].possible_tests if vouched_for else ()),
            example_file=nearest_example_file(self._trees["head"], project.root),
        )

    def _with_all_affected(self, assignment: Assignment, affected: Affected) -> Assignment:
        """Widens a quick run to every test that a changed file of any kind can reach."""
        project, head = assignment.project, self._layouts["head"]
        whole_suite = replace(assignment, everything_affected=True)

        def is_concerned_by(paths: Iterable[str]) -> bool:
            return project in self._testers_of(paths, with_dependents=True)

        if assignment.everything_affected or is_concerned_by(affected.untraceable):
            return whole_suite
        plan = assignment.invocations["head"].plan
        runner, about = runner_named(plan.runner), (plan, project, head.tree)
        is_exposed = is_concerned_by(affected.live)
        if is_exposed and runner.gates_on_coverage(*about):
            return whole_suite
        examples = set(runner.example_files(*about))
        # The user's own command would run any file that it is given, even one that its suite leaves out.
        may_add = affected.live and runner.ecosystem
        unsure = [*head.possible_tests, *runner.built_files(*about)] if may_add else []
        found = affected.tests(unsure) | (examples if is_exposed else examples & affected.files)
        files = self._tested_by(project, found)
        if not set(files).isdisjoint(assignment.test_files):
            # With no known test to spare, the whole suite costs no more, and has those that we do not know.
            spared = (file for file in assignment.test_files if file not in found)
            spares_any = any(self._tested_by(project, [file]) for file in spared)
            return replace(assignment, affected=files) if spares_any else whole_suite
        # A selection that may hold no test could end as "no tests found", and an empty one builds nothing.
        is_built = bool(plan.build or conventions_of(project.ecosystem).keeps)
        return whole_suite if files or (is_built and is_exposed) else assignment

    def _tested_by(self, project: Project, files: Iterable[str]) -> tuple[str, ...]:
        inside = (file for file in files if is_inside(file, project.root))
        return tuple(sorted(file for file in inside if project in self._testers_of([file])))

    def _setting_edits(
        self, project: Project, invocations: Mapping[Side, Invocation]
    ) -> Iterator[SettingEdit]:
        runners = [
            runner_named(name)
            for name in sorted({invocation.plan.runner for invocation in invocations.values()})
        ]

        def read(side: Side) -> dict[tuple[str, str], TestSetting]:
            found = (setting for runner in runners for setting in runner.settings(project, self._trees[side]))
            return {(setting.file, setting.section): setting for setting in found}

        old, new = read("base"), read("head")
        for key in sorted(old.keys() | new.keys()):
            is_edited = key not in old or key not in new or old[key].value != new[key].value
            # A project's first tests bring their settings with them, which loosens nothing.
            if is_edited and self._layouts["base"].test_files(project.root):
                yield SettingEdit(old.get(key), new.get(key))

    def _changes_dependencies(self, path: str) -> bool:
        if not self._is_manifest(path):
            return False
        base, head = (self._trees[side].read(path) or b"" for side in ("base", "head"))
        return any(e.dependencies(path, base) != e.dependencies(path, head) for e in ecosystems_reading(path))

    def _is_manifest(self, path: str) -> bool:
        """By its content too: a package may have an ordinary module named setup.py."""
        content = self._trees["head"].read(path) or self._trees["base"].read(path) or b""
        return any(each.dependencies(path, content) is not None for each in ecosystems_reading(path))


def _touches(edit: Edit, files: set[str]) -> bool:
    return any(statement.file in files for statement in edit.statements)
