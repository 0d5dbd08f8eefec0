// Notes what one test file loads, enters and reads, where no other file shares its modules.
"use strict";

const childProcess = require("node:child_process");
const fs = require("node:fs");
const net = require("node:net");
const { sep } = require("node:path");
const threads = require("node:worker_threads");
const { emit } = require("./events.cjs");
const { pathOf } = require("./source_maps.cjs");
const { TOOL_WORKER, before } = require("./watch_hooks.cjs");
const { CHECKOUT, isForeign, isTracked, repositoryPath } = require("./watched_scripts.cjs");

// These read a file to run it, or to quote it in a stack.
const LOADER =
  /^node:internal\/(modules|source_map)|node_modules[\\/](jest-[\w-]+|@jest|@?vitest|vite-node|tsx|source-map-support)[\\/]/;
const GO_BETWEEN = /^node:(internal\/)?fs|graceful-fs|(footprint|watch_hooks)\.cjs$/;
const DEEPEST = 30; // frames of a stack
const READERS = ["open", "readFile", "copyFile"];

const isOwn = (file) => file.startsWith(CHECKOUT + sep) && !isForeign(file);
// Compilers turn `f` into `_f`, `f2` or `f$1`.
const stemOf = (name) => name.replace(/^_+|[$\d]+$/g, "");
const ownName = (name) => name.split(/[. ]/).at(-1);

function callingFiles() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Error.prepareStackTrace = (_, frames) => frames.map((frame) => frame.getFileName());
  Error.stackTraceLimit = DEEPEST;
  const { stack } = new Error();
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  return Array.isArray(stack) ? stack.filter((file) => file && !GO_BETWEEN.test(file)) : [];
}

// A pool counts the processors with a shell, and a compiler starts its own program.
function isRunnersOwnDoing() {
  const files = callingFiles().filter((file) => !file.startsWith("node:"));
  return TOOL_WORKER.test(files[0]) && files.every(isForeign);
}

class Footprint {
  ownPorts = new Set(); // a server that the file itself starts runs in our sight

  constructor() {
    this.forget();
    const read = (path) => this.noteRead(path);
    for (const name of READERS) {
      before(fs, name, read);
      before(fs, `${name}Sync`, read);
      before(fs.promises, name, read);
    }
    this.watchOutsiders();
  }

  forget() {
    this.scripts = new Map();
    this.reads = new Set();
    this.sockets = new Set();
    this.isUnknown = false;
  }

  watchOutsiders() {
    const started = () => (this.isUnknown ||= !isRunnersOwnDoing());
    before(childProcess.ChildProcess.prototype, "spawn", started);
    for (const name of ["spawnSync", "execSync", "execFileSync"]) before(childProcess, name, started);
    before(threads, "Worker", started);
    const footprint = this;
    before(net.Server.prototype, "listen", function () {
      this.once("listening", () => footprint.ownPorts.add(this.address()?.port));
    });
    before(net.Socket.prototype, "connect", function () {
      footprint.sockets.add(this);
      this.prependOnceListener("connect", () => {
        if (this.remotePort && footprint.ownPorts.has(this.remotePort)) footprint.sockets.delete(this);
      });
    });
  }

  noteRead(path) {
    const name = typeof path === "string" ? path : path?.href;
    if (!name || !isOwn(pathOf(name))) return;
    const [reader] = callingFiles();
    if (!LOADER.test(reader) && !reader?.startsWith(__dirname)) this.reads.add(pathOf(name));
  }

  // Modules that outlive the test file, so that not all of their use is seen.
  noteShared(files) {
    for (const file of files.filter(isOwn)) this.reads.add(file);
  }

  // V8 lists a function that did not run only together with the code around it.
  noteCounts(scriptId, file, functions) {
    if (!isOwn(file)) return;
    if (!this.scripts.has(scriptId)) this.scripts.set(scriptId, { file, idle: new Set(), entered: new Set() });
    const { idle, entered } = this.scripts.get(scriptId);
    for (const { functionName, ranges } of functions) {
      if (ranges[0].count) entered.add(stemOf(ownName(functionName)));
      else idle.add(ownName(functionName));
    }
  }

  report(testFile) {
    const uses = [...this.scripts.values()].map(({ file, idle, entered }) => [
      file,
      true,
      [...idle].filter((name) => name && !entered.has(stemOf(name))),
    ]);
    uses.push(...[...this.reads].filter((file) => fs.existsSync(file)).map((file) => [file, false, []]));
    const isUnknown = this.isUnknown || this.sockets.size || !uses.every(([file]) => isTracked(file));
    const named = isUnknown ? [["", false, []]] : uses.map(([file, ...rest]) => [repositoryPath(file), ...rest]);
    emit("uses", { file: testFile, uses: named });
    this.forget();
  }
}

module.exports = { Footprint };
