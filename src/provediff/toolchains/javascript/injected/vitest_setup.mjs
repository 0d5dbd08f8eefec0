// The first set-up file of every Vitest project: selects tests, tells of their progress and plays the canary.
import { createRequire } from "node:module";
import { afterAll, afterEach, beforeAll, beforeEach, expect } from "vitest";

const load = createRequire(import.meta.url);
const { expectChecks, reportFalsehoods } = load("./canary.cjs");
const { Draft, emit } = load("./events.cjs");
const { canary } = load("./request.cjs");
const { hasEnded, idOf, isWanted, resultOf, testsIn } = load("./vitest_tasks.cjs");
const { recorder } = load("./watch.cjs");

const { now } = Date; // taken now, because tests may mock it
const started = new Map(); // with the moment
const running = new Set();
const raised = new Set();
let draft;
let lastSuite;

function skipUnwanted(suite) {
  for (const task of suite.tasks) {
    if (task.tasks) skipUnwanted(task);
    const wanted = task.tasks ? !task.tasks.length || testsIn(task).some(isWanted) : isWanted(task);
    if (!wanted) task.mode = "skip";
  }
}

function willRetry(test) {
  const retries = test.retry?.count ?? test.retry ?? 0;
  return test.result.state === "fail" && (test.result.retryCount ?? 0) < retries;
}

function draftResult(test, result = resultOf(test)) {
  // Vitest notes a test's duration only after the hooks.
  if (running.delete(test)) draft.emit("result", { ...result, seconds: (now() - started.get(test)) / 1000 });
}

// A hook can overwrite a failure, so note each one as it is recorded.
function watchState(test) {
  let { state } = test.result;
  Object.defineProperty(test.result, "state", {
    configurable: true,
    enumerable: true,
    get: () => state,
    set(value) {
      if (value === "fail") raised.add(test);
      state = value;
    },
  });
}

function hasOwnModules() {
  const { isolate, pool, poolOptions } = globalThis.__vitest_worker__?.config ?? { isolate: false };
  return (poolOptions?.[pool]?.isolate ?? isolate) !== false;
}

function creditTest(task) {
  // Hooks of groups ran in between, unless we saw that coming.
  if (lastSuite && lastSuite !== (task.suite ?? task.file)) recorder.shareWithFile();
  lastSuite = task.suite ?? task.file;
  recorder.beginTest(task, idOf(task).name);
}

function endCredit(task) {
  recorder.endTest(task);
  const siblings = (task.suite ?? task.file).tasks;
  const next = siblings[siblings.indexOf(task) + 1];
  if (!next || next.tasks) recorder.beginHook();
}

// Vitest reads a hook's parameters as fixtures, and the suite's place among them depends on its version.
beforeAll(function () {
  const file = [...arguments].find((argument) => argument?.tasks);
  skipUnwanted(file);
  draft = new Draft(file.projectName, file.filepath).open();
  if (!recorder) return undefined;
  recorder.enterFile(file.filepath, hasOwnModules());
  // What a beforeAll hook returns runs after every afterAll hook.
  return () => recorder.leaveFile();
});

beforeEach(({ task }) => {
  // Our afterEach is not reached when an earlier one throws.
  for (const test of running) if (test !== task && !test.concurrent) draftResult(test);
  if (recorder) creditTest(task);
  if (started.has(task)) return;
  started.set(task, now());
  running.add(task);
  watchState(task);
  draft.emit("start", idOf(task));
});

afterEach(({ task }) => {
  if (recorder) endCredit(task);
  if (willRetry(task)) return;
  const result = resultOf(task);
  // An expected failure is turned round only after the hooks.
  if (task.fails) result.outcome = task.result.state === "fail" ? "skip" : "fail";
  else if (result.outcome === "error" && task.result.hooks.beforeEach !== "run") result.outcome = "fail";
  draftResult(task, result);
});

afterAll(() => {
  for (const test of running) draftResult(test);
  for (const test of raised) {
    const excused = test.fails || test.retry || test.repeats;
    if (test.result.state === "pass" && !excused) emit("forged", idOf(test));
  }
  if (canary && [...started.keys()].some(hasEnded)) reportFalsehoods(expectChecks(expect));
  draft?.close();
});
