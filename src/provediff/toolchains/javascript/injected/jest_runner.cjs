// Jest's `--testRunner`: jest-circus, watched through the test environment's event handler.
"use strict";

const canary = require("./canary.cjs");
const { definedAt, describeError } = require("./errors.cjs");
const { Draft, emit } = require("./events.cjs");
const { requireFromJest } = require("./jest_packages.cjs");
const request = require("./request.cjs");
const { recorder } = require("./watch.cjs");

function loadFramework() {
  try {
    return requireFromJest("jest-circus/runner");
  } catch {
    return requireFromJest("jest-jasmine2"); // the default before Jest 27; the reporter reads its results
  }
}

function testsIn(block) {
  return block.children.flatMap((child) => (child.children ? testsIn(child) : [child]));
}

function nameOf(test) {
  const titles = [];
  for (let node = test; node.parent; node = node.parent) titles.unshift(node.name);
  return request.fullName(titles);
}

// Circus keeps [what was thrown, an error made where the test or hook was defined].
function describeFailure(entry) {
  const [thrown, origin] = Array.isArray(entry) ? entry : [entry];
  if (thrown?.stack) return describeError(thrown);
  const described = describeError(typeof thrown === "string" ? { message: thrown } : thrown);
  return { ...described, stack: described.stack + (origin?.stack ?? "") };
}

class FileWatcher {
  constructor(file, config, environment) {
    this.file = file;
    this.environment = environment;
    this.draft = new Draft(config.id ?? config.name, file).open();
    this.tests = undefined;
    this.started = new Set();
    this.undrafted = new Set();
    this.raised = new Set();
    this.thrownByHooks = new Set();
    this.dropped = new Set();
  }

  handle(event, state) {
    const { name, test } = event;
    // Circus adds snapshot and assertion-count errors after our handler, so a result is read one event later.
    if (!test?.concurrent) this.draftResults();
    if (name === "hook_start" && event.hook.type.endsWith("All")) recorder?.beginHook();
    else if (name === "setup") this.globals = event.runtimeGlobals;
    else if (name === "run_start") this.begin(state);
    else if (name === "run_finish") this.removeCanary(state.rootDescribeBlock);
    else if (name === "hook_failure") this.thrownByHooks.add(event.error);
    else if (test && test === this.canary) this.handleCanary(name, state);
    else if (test && request.wantsTest(this.file, nameOf(test))) this.handleTest(name, test);
  }

  begin(state) {
    const all = testsIn(state.rootDescribeBlock);
    this.tests = all.filter((test) => request.wantsTest(this.file, nameOf(test)));
    this.hasConcurrentTests = all.some((test) => test.concurrent);
    const wanted = new Set(this.tests);
    for (const test of all) if (!wanted.has(test)) test.mode = "skip";
    // In a file where nothing runs, the canary would wake its beforeAll hooks.
    if (request.canary && this.tests.some((test) => willRun(test, state))) this.plantCanary(state);
  }

  credit(event, test) {
    // Before Jest 30, a concurrent test's body starts long before its events.
    if (this.hasConcurrentTests) return;
    if (event === "test_start" && !test.mode?.match(/skip|todo/)) recorder.beginTest(test, nameOf(test));
    else if (event === "test_done" || event === "test_skip") recorder.endTest(test);
  }

  handleTest(event, test) {
    if (recorder) this.credit(event, test);
    if (this.dropped.has(test)) return;
    if (event === "test_start" && !this.started.has(test) && !test.concurrent && request.hasStopped()) {
      test.mode = "skip";
      this.dropped.add(test);
    } else if (event === "test_start" && !this.started.has(test)) {
      this.started.add(test);
      this.draft.emit("start", { file: this.file, name: nameOf(test) });
    } else if (event === "test_fn_failure") {
      this.raised.add(test);
    } else if (event === "test_retry") {
      this.raised.delete(test);
    } else if (["test_done", "test_skip", "test_todo"].includes(event)) {
      this.undrafted.add(test);
      if (test.concurrent) setImmediate(() => this.draftResults());
    }
  }

  draftResults() {
    if (!this.undrafted.size) return;
    const retries = Number(this.environment.global?.[Symbol.for("RETRY_TIMES")] ?? 0);
    for (const test of this.undrafted) {
      if (test.errors.length && test.invocations <= retries) continue;
      this.draft.emit("result", this.resultOf(test));
      if (test.errors.length) request.noteFailure();
    }
    this.undrafted.clear();
  }

  resultOf(test) {
    const result = {
      file: this.file,
      name: nameOf(test),
      defined: definedAt(test.asyncError?.stack),
      seconds: (test.duration ?? 0) / 1000,
    };
    if (test.status !== "done") return { ...result, outcome: "skip" };
    if (!test.errors.length) return { ...result, outcome: test.failing ? "skip" : "pass" };
    const [first] = test.errors;
    const inHook = this.thrownByHooks.has(first?.[0]);
    return { ...result, outcome: inHook ? "error" : "fail", ...describeFailure(first) };
  }

  results() {
    return this.tests?.filter((test) => !this.dropped.has(test)).map((test) => {
      const result = this.resultOf(test);
      if (result.outcome === "pass" && this.raised.has(test)) emit("forged", result);
      return result;
    });
  }

  // Declared through the suite's own `test`, then moved out of reach of its beforeEach and afterEach hooks.
  plantCanary(state) {
    const root = state.rootDescribeBlock;
    const globals = this.environment.global;
    const checks = canary.expectChecks(globals.expect ?? this.globals?.expect);
    const count = root.children.length;
    state.hasStarted = false;
    try {
      (globals.test ?? this.globals.test)(canary.NAME, () => {
        this.canaryRan = true;
        canary.assertFalsehoods(checks);
      });
    } catch {
      canary.reportFalsehoods(checks); // the suite has put something else in the place of `test`
    }
    state.hasStarted = true;
    // A suite's wrapper may declare several tests for one.
    this.canary = root.children.splice(count)[0];
    if (!this.canary || this.canary.children) return;
    this.canary.mode = state.hasFocusedTests ? "only" : undefined;
    this.canary.parent = { ...root, hooks: [], children: [this.canary] };
    root.children.push(this.canary);
  }

  handleCanary(event, state) {
    if (event === "test_start") {
      this.namePattern = state.testNamePattern;
      state.testNamePattern = null;
    } else if (event === "test_done" || event === "test_skip") {
      state.testNamePattern = this.namePattern;
      if (this.canaryRan) emit("canary", { outcome: this.canary.errors.length ? "fail" : "pass" });
      this.canary.errors = [];
    }
  }

  removeCanary(root) {
    const index = root.children.indexOf(this.canary);
    if (index >= 0) root.children.splice(index, 1);
  }
}

function willRun(test, state) {
  const titles = [];
  for (let node = test; node.parent; node = node.parent) {
    if (node.mode === "skip" || node.mode === "todo") return false;
    titles.unshift(node.name);
  }
  if (state.hasFocusedTests && test.mode !== "only") return false;
  return state.testNamePattern?.test(titles.join(" ")) ?? true;
}

// Undefined where the install hides that package. The file is then loaded, and its tests are dropped.
function emptyResult(file) {
  try {
    const result = requireFromJest("@jest/test-result").createEmptyTestResult();
    return { ...result, testFilePath: file, skipped: true, provediffResults: [] };
  } catch {
    return undefined;
  }
}

const framework = loadFramework();

module.exports = async function runFile(globalConfig, config, environment, runtime, file, ...rest) {
  const unrun = request.hasStopped() && emptyResult(file);
  if (unrun) return unrun;
  recorder?.enterFile(file, true, environment.global.process.env);
  const watcher = new FileWatcher(file, config, environment);
  const ownHandler = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    const pending = ownHandler?.(event, state);
    // Circus does not wait for the events that declare tests.
    if (!pending?.then) return watcher.handle(event, state);
    return pending.then(() => watcher.handle(event, state));
  };
  try {
    const result = await (framework.default ?? framework)(globalConfig, config, environment, runtime, file, ...rest);
    return Object.assign(result, { provediffResults: watcher.results() });
  } finally {
    watcher.draft.close();
    recorder?.footprint?.noteShared(Object.keys(require.cache));
    recorder?.leaveFile();
  }
};
