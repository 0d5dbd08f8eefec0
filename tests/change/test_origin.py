import subprocess

import pytest

from provediff.change.origin import without_credentials
from tests.change.views import snapshot_of


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("https://x-token:s3cret@forge.test/town/library.git", "https://forge.test/town/library.git"),
        ("ssh://git:s3cret@forge.test/library", "ssh://git@forge.test/library"),
        ("git@forge.test:town/library.git", "git@forge.test:town/library.git"),
        ("https://forge.test/library?token=s3cret", ""),
        ("https://forge.test/a\n[core]", ""),
        ("/srv/library.git", ""),
        ("file:///srv/library.git", ""),
    ],
)
def test_an_address_is_passed_on_without_its_secrets(given, kept):
    assert without_credentials(given) == kept


def test_a_checkout_names_the_users_origin_and_cannot_push_to_it(fixed):
    fixed.git("remote", "add", "origin", "https://me:s3cret@forge.test/town/library.git")
    with snapshot_of(fixed) as snapshot, snapshot.checkout("head", (), "0") as checkout:

        def git(*words):
            return subprocess.run(["git", *words], cwd=checkout.path, capture_output=True, text=True)

        assert git("remote", "get-url", "origin").stdout == "https://forge.test/town/library.git\n"
        assert "provediff-never-pushes" in git("push", "origin", "main").stderr
