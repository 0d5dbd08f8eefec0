"""Reads and deepens the workflow's clone, which often holds a single commit."""

import base64
import os
import subprocess

from provediff.change.repository import Repository
from provediff.host.git import GitError

# No hook may see the token, and no background process may outlive the step with it.
_SETTINGS = (f"core.hooksPath={os.devnull}", "core.fsmonitor=", "gc.auto=0", "maintenance.auto=false")
_FETCH = ("fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--refmap=")


class WorkflowClone:
    """The clone that a GitHub workflow checked out, into which we fetch what a comparison needs."""

    def __init__(self, repository: Repository, server: str, token: str) -> None:
        self._repository = repository
        self._git = repository.git
        self._header_setting = f"http.{server.rstrip('/')}/.extraheader"
        self._token = token

    @property
    def stores_credentials(self) -> bool:
        """Tells whether git's settings hold a token, as actions/checkout leaves one unless told not to."""
        headers = self._git.lines("config", "--get-all", self._header_setting, ok=(0, 1))
        return any(header.lower().startswith("authorization:") for header in headers)

    def commit(self, name: str) -> str | None:
        asked = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
        return next(iter(self._git.lines(*asked, ok=(0, 1, 128))), None)

    def parents(self) -> list[str]:
        """Reads HEAD's parents from the commit's text: git hides those that a shallow clone lacks."""
        lines = self._git.lines("cat-file", "commit", "HEAD")
        header = lines[: lines.index("")] if "" in lines else lines
        return [line.removeprefix("parent ") for line in header if line.startswith("parent ")]

    def fetch_ancestors(self, generations: int) -> None:
        """Deepens a shallow clone to so many generations before HEAD."""
        if self._repository.shallow_file.exists():
            self._fetch(f"--depth={1 + generations}", self.commit("HEAD") or "HEAD")

    def fetch_history(self) -> None:
        """Fetches the whole history.

        In a part of it, git may take an older common ancestor for the merge base.
        """
        if self._repository.shallow_file.exists():
            self._fetch("--unshallow", *self._repository.shallow_file.read_text("ascii").split())

    def fetch_commit(self, name: str) -> str | None:
        self._fetch("--force", name)
        return self.commit("FETCH_HEAD")

    def _fetch(self, option: str, *wanted: str) -> None:
        variables = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
        if self._token and not self.stores_credentials:  # GitHub refuses a second header
            # In variables, it is neither stored nor shown in the list of processes.
            index = int(variables.get("GIT_CONFIG_COUNT") or 0)
            secret = base64.b64encode(f"x-access-token:{self._token}".encode()).decode()
            variables["GIT_CONFIG_COUNT"] = str(index + 1)
            variables[f"GIT_CONFIG_KEY_{index}"] = self._header_setting
            variables[f"GIT_CONFIG_VALUE_{index}"] = f"Authorization: Basic {secret}"
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        done = subprocess.run(
            ["git", *settings, *_FETCH, option, "--", "origin", *wanted],
            cwd=self._repository.top,
            env=variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if done.returncode:
            raise GitError("fetch", done.stderr)
