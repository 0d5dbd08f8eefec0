"""Runs the steps of action.yml that follow the install, as a runner does."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

from tests.github.stand_in import TOKEN
from tests.repos import Repo

TOP = Path(__file__).parents[2]
ACTION = yaml.safe_load((TOP / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
FILES = ("GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY", "GITHUB_ENV", "GITHUB_PATH", "GITHUB_STATE")


def pull_request(head="1" * 40, owner="town", commits=1):
    base = {"ref": "main", "sha": "2" * 40, "repo": {"full_name": "town/library"}}
    head = {"ref": "change", "sha": head, "repo": {"full_name": f"{owner}/library"}}
    return {"pull_request": {"number": 7, "commits": commits, "base": base, "head": head}}


def check_out(github, origin, ref):
    """One commit and no credentials, as actions/checkout leaves it with `persist-credentials: false`."""
    clone = Repo(origin.path.with_name("workspace"))
    clone.git("fetch", "-q", "--depth=1", origin.path.as_uri(), ref)
    clone.git("checkout", "-q", "--detach", "FETCH_HEAD")
    clone.git("remote", "add", "origin", f"{github.url}/{origin.path.name}")
    return clone


def merge_for_testing(origin):
    """Returns the pull request's head. Main has moved on since the branch left it."""
    head = origin.git("rev-parse", "change")
    origin.git("checkout", "-q", "main")
    origin.write({"NEWS": "Open on Sundays\n"}).commit()
    origin.git("checkout", "-q", "--detach")
    origin.git("merge", "-q", "--no-ff", "-m", "Test merge", "change")
    origin.git("update-ref", "refs/pull/7/merge", "HEAD")
    return head


class Job:
    def __init__(self, github, payload, workspace=None, event="pull_request", inputs=None, variables=None):
        self.folder = github.repositories / "runner"
        self.folder.mkdir()
        (self.folder / "event.json").write_text(json.dumps(payload))
        self._workspace = workspace or self.folder
        given = {name: each["default"] for name, each in ACTION["inputs"].items()} | {"github-token": TOKEN}
        self._context = {f"inputs.{name}": value for name, value in (given | (inputs or {})).items()}
        self._context["steps.install.outputs.python"] = sys.executable
        self._context["steps.install.outputs.folder"] = str(self.folder)
        self._variables = {
            **{name: os.environ[name] for name in ("PATH", "TMPDIR", "PROVEDIFF_CACHE_DIR")},
            "HOME": str(self.folder),
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(self.folder / "event.json"),
            "GITHUB_SERVER_URL": github.url,
            "GITHUB_API_URL": github.url,
            "GITHUB_REPOSITORY": "town/library",
            "GITHUB_RUN_ID": "99",
            **(variables or {}),
        }
        self.log = ""

    def run(self, *steps):
        for name in steps or ("prepare", "verify", "report"):
            files = {variable: self._file(name, variable) for variable in FILES}
            for file in files.values():
                file.write_text("")
            own = {variable: self._value(value) for variable, value in STEPS[name]["env"].items()}
            script = self.folder / "step.sh"
            script.write_text(STEPS[name]["run"])
            done = subprocess.run(
                ["bash", "--noprofile", "--norc", "-eo", "pipefail", script],
                cwd=self._workspace,
                env=self._variables | files | own,
                capture_output=True,
                text=True,
            )
            assert not done.stderr
            self.log += done.stdout
            self.exit_code = done.returncode
        return self

    def written(self, step, variable):
        return self._file(step, variable).read_text()

    @property
    def summary(self):
        return self.written("report", "GITHUB_STEP_SUMMARY")

    @property
    def outputs(self):
        for line in self.written("report", "GITHUB_OUTPUT").splitlines():
            name, value = line.split("=", 1)
            self._context[f"steps.report.outputs.{name}"] = value
        return {name: self._value(output["value"], "") for name, output in ACTION["outputs"].items()}

    def _file(self, step, variable):
        return self.folder / f"{step}.{variable}"

    def _value(self, expression, missing=None):
        return self._context.get(re.fullmatch(r"\$\{\{ (\S+) \}\}", expression)[1], missing)
