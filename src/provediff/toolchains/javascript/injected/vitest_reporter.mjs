// Vitest's reporter: adds our set-up file, narrows the files and writes the final results.
import { createRequire } from "node:module";
import { resolve } from "node:path";

const load = createRequire(import.meta.url);
const { describeError, describeProblem } = load("./errors.cjs");
const { Draft, emit } = load("./events.cjs");
const { failFast, slashed, wantsFile } = load("./request.cjs");
const { groupsOf, hasEnded, isWanted, resultOf, testsIn } = load("./vitest_tasks.cjs");
const { recorder } = load("./watch.cjs");

const NODE_POOLS = ["forks", "threads", "vmForks", "vmThreads"];

function limitCoverage(project) {
  const { browser, coverage, pool, poolMatchGlobs, sequence } = project.config;
  const runsElsewhere = browser?.enabled || !NODE_POOLS.includes(pool) || poolMatchGlobs?.length;
  // In any other order, hooks of the project run after our last one.
  if (runsElsewhere || coverage?.enabled || sequence.hooks !== "stack") recorder.giveUp();
  if (project.config.typecheck?.enabled) recorder.dropFootprints();
  // Vite bundles these with the configuration.
  recorder.doubt((project.vite ?? project.server).config.configFileDependencies.map((file) => resolve(file)));
}

function configure(project) {
  const { config } = project;
  config.includeTaskLocation = true;
  config.bail = failFast ? 1 : 0;
  if (recorder) limitCoverage(project);
  config.snapshotOptions.updateSnapshot = "none";
  // Our set-up file needs Node, which a browser lacks.
  if (config.browser?.enabled) return;
  const setupFile = slashed(load.resolve("./vitest_setup.mjs"));
  if (config.setupFiles.includes(setupFile)) return; // a warm Vitest has it already
  config.setupFiles = [setupFile, ...config.setupFiles];
  // For a DOM environment, Vite serves no file from outside the project unless it is listed here.
  (project.vite ?? project.server).config.server.fs.allow.push(setupFile);
}

function suitesIn(suite) {
  return [suite, ...suite.tasks.filter((task) => task.tasks).flatMap(suitesIn)];
}

// The suite whose failed beforeAll hook kept this test from running.
function blockerOf(test) {
  const failedEarly = ({ result }) => result?.errors?.length && result.hooks?.beforeAll === "run";
  return hasEnded(test) ? undefined : [test.file, ...groupsOf(test)].find(failedEarly);
}

function isOver(file) {
  return file.mode === "skip" || ["pass", "fail", "skip", "todo"].includes(file.result?.state);
}

export default class Reporter {
  unloaded = new Set();

  onInit(vitest) {
    emit("begin");
    this.vitest = vitest;
    vitest.config.snapshotOptions.updateSnapshot = "none";
    vitest.projects.forEach(configure);
    const runFiles = vitest.runFiles.bind(vitest);
    vitest.runFiles = async (specifications, ...rest) => {
      const wanted = specifications.filter((entry) => wantsFile(entry.moduleId ?? entry[1]));
      if (wanted.length) return runFiles(wanted, ...rest);
      this.finish([]);
      return { testModules: [], unhandledErrors: [] };
    };
  }

  // Up to Vitest 3.
  onCollected(files) {
    for (const file of files ?? []) this.reportLoadError(file);
  }

  onFinished(_, errors) {
    this.finish(errors);
  }

  // From Vitest 3.
  onTestModuleEnd(module) {
    this.reportLoadError(module.task);
  }

  onTestRunEnd(_, errors) {
    this.finish(errors);
  }

  reportLoadError(file) {
    const error = file.result?.errors?.[0];
    if (!error || testsIn(file).length || this.unloaded.has(file.id)) return;
    this.unloaded.add(file.id);
    emit("load-error", { file: file.filepath, ...describeError(error) });
  }

  finish(errors) {
    if (this.finished) return;
    this.finished = true;
    const byProject = (a, b) => (a.projectName ?? "").localeCompare(b.projectName ?? "");
    const files = this.vitest.state.getFiles().sort(byProject);
    this.stopped = failFast && files.flatMap(testsIn).some((test) => test.result?.state === "fail");
    // A file whose worker died keeps its draft.
    for (const file of files) if (this.stopped || isOver(file)) this.reportFile(file);
    for (const error of errors ?? []) emit("problem", describeProblem(error, "Unhandled error"));
    if (this.stopped || files.every(isOver)) emit("end");
  }

  reportFile(file) {
    new Draft(file.projectName, file.filepath).discard();
    this.reportLoadError(file);
    if (this.unloaded.has(file.id)) return;
    const blamed = new Set();
    for (const test of testsIn(file).filter(isWanted)) {
      const blocker = blockerOf(test);
      const blocked = blocker && test.mode !== "todo";
      if (blocked) blamed.add(blocker);
      else if (this.stopped && !hasEnded(test)) continue;
      const failure = blocked ? { outcome: "error", ...describeError(blocker.result.errors[0]) } : {};
      emit("result", { ...resultOf(test), ...failure });
    }
    for (const suite of suitesIn(file)) {
      const error = suite.result?.errors?.[0];
      if (error && !blamed.has(suite)) emit("problem", describeProblem(error, `In ${suite.name}`));
    }
  }
}
