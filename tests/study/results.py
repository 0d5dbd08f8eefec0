"""Study folders as `collect` and `run` leave them, for the steps that follow."""

import hashlib

from provediff.cli.app import run
from provediff.model.receipt import Finding, Producer, Proof, Receipt, Subject
from provediff.model.version import VERSION
from provediff.study.folder import StudyFolder, write_lines, write_record
from provediff.study.freezing import start_study
from provediff.study.labelling.labels import Labeller
from provediff.study.records import Change, RunRecord, finding_key

HOSTILE = '</script></td><img src=x onerror="window.hit=1"><script>window.hit=1</script> $\\frac{ \x1b[2J'
NOT_PROVEN = Finding(
    "change-not-proven", "warn", "No test proves the change", "shop.py", 2, "No test was added."
)
PROVES = Proof("test_shop.py", "test_total", "fail", "pass", "proves-change")
IDLE = Proof("test_shop.py", "test_empty", "pass", "pass", "does-not-constrain")
DIFF = """\
diff --git a/README.md b/README.md
index 1234567..89abcde 100644
--- a/README.md
+++ b/README.md
@@ -1 +1,2 @@
 # Shop
+{added}
diff --git a/shop.py b/shop.py
--- a/shop.py
+++ b/shop.py
@@ -1,2 +1,2 @@
 def total(prices):
-    return sum(prices)
+    return round(sum(prices), 2)
"""


class Results:
    def __init__(self, path):
        self.path, self.folder, self.changes = path, StudyFolder(path), []
        start_study(self.folder)

    def add(self, *findings, proofs=(), status="ran", diff=None, record=None, **fields):
        """One change. A status of None is not yet run. Gives the keys of its findings."""
        id = fields.setdefault("id", f"change-{len(self.changes)}")
        base, head = (hashlib.sha1(f"{side}{id}".encode()).hexdigest() for side in "ab")
        defaults = {"repo": "acme/shop", "source": "shop", "base": base, "head": head, "group": "human"}
        self.changes.append(Change(**defaults | ({"group": "agent"} if "agent" in fields else {}) | fields))
        write_lines(self.folder.changes_file, self.changes)
        if status == "ran" or findings:
            verdict = next((s for s in ("fail", "warn") if any(f.severity == s for f in findings)), "pass")
            producer, subject = Producer("provediff", VERSION), Subject(base, head)
            receipt = Receipt("1.2", producer, subject, verdict, findings, proofs=tuple(proofs))
            write_record(self.folder.receipt_file(id), receipt)
        if diff:
            self.folder.diff_file(id).write_text(diff, encoding="utf-8")
        if status:
            made = {"tool_version": VERSION, "sandbox": True, "started": "2026-01-01T00:00:00Z", "seconds": 1}
            write_record(
                self.folder.record_file(id), RunRecord(id=id, status=status, **made | (record or {}))
            )
        return [finding_key(id, finding) for finding in findings]

    def label(self, name, keys, judgements, kind="person", note=""):
        who = Labeller(name, kind)
        self.folder.add_labels(who.label(key, word, note) for key, word in zip(keys, judgements, strict=True))

    def command(self, name, *arguments):
        return run(["study", name, str(self.path), *map(str, arguments)])
