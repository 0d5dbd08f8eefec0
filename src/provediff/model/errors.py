"""Errors that a user can act on. Anything else that is raised is a bug of ours."""


class ProvediffError(Exception):
    """Bad usage or input. `cause` says what is wrong and `fix` what to do about it."""

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(f"{cause}\n{fix}" if fix else cause)
        self.cause = cause
        self.fix = fix


class NoChangeError(ProvediffError):
    """Base and head have the same files."""


class SetupError(ProvediffError):
    """One side has no environment to run tests in. It becomes evidence and never ends the run."""


class NotInstalledError(SetupError):
    """The packages are missing, and --no-install forbids installing them."""


class UnavailableError(SetupError):
    """The cause is this machine, its network or its tools, so the change is not to blame."""


class RefusedError(UnavailableError):
    """A package manager's signature or trust check said no. Nothing may be tried in its place."""
