"""Real git repositories for tests."""

import os
import subprocess
from pathlib import Path

IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Example"), ("EMAIL", "example@example.com"))
}


class Repo:
    def __init__(self, path: Path, files=None):
        """With `files`: commits them on main and moves to the branch `change`."""
        self.path = path
        path.mkdir(parents=True, exist_ok=True)
        self.git("init", "-q", "-b", "main")
        if files is not None:
            self.write(files).commit("base")
            self.git("checkout", "-q", "-b", "change")

    def git(self, *args):
        done = subprocess.run(
            ["git", *args], cwd=self.path, env=os.environ | IDENTITY, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """A value of None deletes the file."""
        for name, content in files.items():
            file = self.path / name
            if content is None:
                file.unlink()
                continue
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return self

    def edit(self, name, old, new):
        text = (self.path / name).read_bytes().decode()
        assert old in text, f"{name} lacks {old!r}"
        return self.write({name: text.replace(old, new, 1)})

    def append(self, name, text):
        return self.write({name: (self.path / name).read_bytes().decode() + text})

    def commit(self, message="change"):
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self
