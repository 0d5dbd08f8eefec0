// Takes V8's block coverage in one thread, and credits it to the tests that ran since it was last taken.
"use strict";

const { existsSync, writeFileSync } = require("node:fs");
const { Session } = require("node:inspector");
const { isAbsolute, join } = require("node:path");
const { threadId } = require("node:worker_threads");
const { Draft, emit } = require("./events.cjs");
const { pathOf, textOf } = require("./source_maps.cjs");
const { WATCHED, examine, hasRun, isForeign } = require("./watched_scripts.cjs");

const { bigint: nanoseconds } = process.hrtime; // taken now, because tests may mock it
const now = () => Number(nanoseconds()) / 1e6;
const ANY_TEST = { file: "", name: "" };
const STARTED_BY = "PROVEDIFF_TEST_FILE";
const GIVEN_UP = join(__dirname, "coverage-given-up");
// What telling tests apart may cost. Beyond that, a hit goes to the files of all that ran meanwhile.
const FREE_MILLISECONDS = 40;
const SHARE_OF_RUN = 0.04;
// V8 frees no script while it counts, and Jest compiles every module again for each file.
const FILES_PER_SESSION = 12;

// It takes `measured` back, unless it is discarded: so it speaks for a thread that is killed.
function pledge(thread) {
  return new Draft("coverage", `${process.pid}-${thread}`);
}

function makePledge(thread) {
  const draft = pledge(thread).open();
  for (const { file } of WATCHED.values()) draft.emit("unmeasured", { file });
  draft.close();
}

class Recorder {
  sources = new Map();
  scripts = new Map();
  running = new Set();
  file = ANY_TEST;
  importer = ANY_TEST; // who shares the modules that are loaded now
  filesLeft = 0;
  spent = 0;
  began = now();

  // `footprint` is null unless the run notes them.
  constructor(footprint) {
    this.footprint = footprint;
  }

  start(mustReport) {
    // Two readers of V8's counters would each reset the other's.
    if (process.env.NODE_V8_COVERAGE || existsSync(GIVEN_UP)) return this.doubt();
    if (mustReport) this.promiseReport();
    this.doubt(Object.keys(require.cache));
    // A child may go on to serve other tests than the one that started it.
    this.outside = process.env[STARTED_BY] ? [ANY_TEST, { file: process.env[STARTED_BY], name: "" }] : [ANY_TEST];
    this.owners = [...this.outside];
    try {
      this.session = new Session();
      this.session.connect();
      this.ask("Profiler.enable");
      this.count();
    } catch {
      this.session = undefined;
      // The parent of `node --test` has no inspector, and runs none of the project but a global set-up.
      if (!process.execArgv.includes("--test") || process.execArgv.join().includes("global-setup")) this.doubt();
    }
  }

  promiseReport() {
    makePledge(threadId);
    this.isPledged = true;
  }

  count() {
    this.ask("Profiler.startPreciseCoverage", { callCount: true, detailed: WATCHED.size > 0 });
  }

  // A session on its own thread answers at once.
  ask(method, parameters) {
    let answer;
    this.session.post(method, parameters, (error, result) => (answer = { error, result }));
    if (answer.error) throw answer.error;
    return answer.result;
  }

  doubt(files = WATCHED.keys()) {
    for (const file of files) if (WATCHED.has(file)) emit("unmeasured", { file: WATCHED.get(file).file });
  }

  // Also for every process that starts later.
  giveUp() {
    writeFileSync(GIVEN_UP, "");
    this.doubt();
    this.dropFootprints();
    this.session = undefined;
  }

  dropFootprints() {
    if (this.footprint) emit("uses", {});
  }

  awaitThread(worker) {
    const { threadId: id } = worker;
    makePledge(id);
    // It may have reported before the pledge was made.
    worker.once("exit", () => existsSync(`${pledge(id).path}.kept`) && pledge(id).discard());
  }

  noteSource(name, source) {
    if (isForeign(name) || !(isAbsolute(name) || name.startsWith("file:///"))) return;
    this.sources.set(pathOf(name), source);
    this.hasWatchedCode ||= WATCHED.has(pathOf(name));
  }

  // What has run since the last file counts as this one's loading, unless modules are shared between files.
  // `variables` is the copy of the environment that its tests see.
  enterFile(file, hasOwnModules, variables = {}) {
    this.file = { file, name: "" };
    process.env[STARTED_BY] = variables[STARTED_BY] = file;
    if (!this.session) return;
    if (!this.isPledged) this.promiseReport();
    if (!hasOwnModules) return this.dropFootprints();
    this.importer = this.file;
    this.owners = [this.file];
  }

  leaveFile() {
    this.report();
    this.running.clear();
    if (!this.session || this.importer === ANY_TEST) return;
    this.file = this.importer = ANY_TEST;
    this.hasWatchedCode = this.hasLastingCode;
    if (++this.filesLeft % FILES_PER_SESSION || this.hasLastingCode) return;
    this.ask("Profiler.stopPreciseCoverage");
    this.count();
  }

  beginTest(key, name) {
    this.running.add(key);
    this.turnTo({ file: this.file.file, name });
  }

  endTest(key) {
    this.running.delete(key);
  }

  // A hook that serves a group of tests.
  beginHook() {
    this.turnTo(this.file);
  }

  // Such a hook has run, or may have, since the last test.
  shareWithFile() {
    if (this.owners?.at(-1).name) this.owners.push(this.file);
  }

  turnTo(owner) {
    if (!this.session) return;
    if (this.running.size > 1 || (this.running.size && !owner.name)) return void this.owners.push(this.file);
    const last = this.owners.at(-1);
    if (last.file === owner.file && last.name === owner.name) return;
    const isCheap = this.spent < FREE_MILLISECONDS + SHARE_OF_RUN * (now() - this.began);
    if (last.file && owner.file && !(this.hasWatchedCode && isCheap)) return void this.owners.push(owner);
    this.take();
    this.owners = [owner];
  }

  report() {
    this.take();
    if (this.session && this.importer !== ANY_TEST) this.footprint?.report(this.importer.file);
    this.owners = this.outside && [...this.outside];
    if (threadId) writeFileSync(`${pledge(threadId).path}.kept`, "");
    pledge(threadId).discard();
    this.isPledged = false;
  }

  take() {
    if (!this.session) return;
    const started = now();
    try {
      this.credit(this.ask("Profiler.takePreciseCoverage").result);
    } catch {
      this.giveUp();
    }
    this.spent += now() - started;
  }

  credit(coverage) {
    const frames = [];
    let hasImported = false;
    for (const { scriptId, url, functions } of coverage) {
      if (!url.startsWith("file:///") && !isAbsolute(url)) continue;
      if (!isForeign(url)) this.footprint?.noteCounts(scriptId, pathOf(url), functions);
      const isFirstSight = !this.scripts.has(scriptId);
      if (isFirstSight) this.scripts.set(scriptId, this.statementsIn(scriptId, pathOf(url), functions[0].ranges[0]));
      hasImported ||= !isForeign(url) && !functions[0].functionName && !functions[0].ranges[0].startOffset;
      for (const statement of this.scripts.get(scriptId)) {
        this.hasWatchedCode = true;
        this.hasLastingCode ||= this.importer === ANY_TEST;
        if (hasRun(statement, functions, isFirstSight)) frames.push(statement.frame);
      }
    }
    if (!frames.length) return;
    const files = [...new Set(this.owners.map(({ file }) => file))].map((file) => ({ file, name: "" }));
    const owners = this.owners.length > 1 ? files : this.owners;
    // A module that one test loads is there for the next.
    for (const owner of hasImported ? [...owners, this.importer] : owners) emit("hit", { ...owner, frames });
  }

  statementsIn(scriptId, file, whole) {
    const { statements, unmapped } = examine(file, () => {
      const fits = (source) => whole.startOffset === 0 && source?.length === whole.endOffset;
      return [this.sources.get(file), textOf(file)].find(fits) ?? this.askForSource(scriptId);
    });
    this.doubt(unmapped);
    return statements;
  }

  // The last resort, for what a loader's thread compiled: the debugger is slow, and ending it drops the counters.
  askForSource(scriptId) {
    this.ask("Debugger.enable");
    this.ask("Debugger.setSkipAllPauses", { skip: true });
    return this.ask("Debugger.getScriptSource", { scriptId }).scriptSource;
  }
}

module.exports = { Recorder };
