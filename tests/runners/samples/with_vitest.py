from tests.runners.javascript import sample_for

# Vitest turns `process.exit` into an error, so the worker has to go round it.
LEAVE = 'it("leaves", () => { process.reallyExit(0); });\n'
SAMPLE = sample_for("vitest", "expected 41 to be 40", early_exit=LEAVE)
