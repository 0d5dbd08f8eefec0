// Notices what Node compiles, and the ways in which watched code can run out of our sight.
"use strict";

const childProcess = require("node:child_process");
const fs = require("node:fs");
const Module = require("node:module");
const { basename } = require("node:path");
const vm = require("node:vm");
const threads = require("node:worker_threads");
const { pathOf } = require("./source_maps.cjs");
const { WATCHED, isForeign } = require("./watched_scripts.cjs");

const OTHER_ENGINE = /(^|[\s/\\])(bun|deno|electron|workerd|docker|(google.)?chrom(e|ium)[\w-]*|headless_shell|firefox|msedge|\w+driver|pw_run\.sh)(\.exe)?(\s|$)/i;
const STARTS_NODE = /\b(node|npm|npx|pnpm|yarn|tsx)\b|\.[cm]?[jt]s\b/;
// These are killed once their work is done. Those that run tests report after each file.
const TOOL_WORKER = /[\\/]node_modules[\\/](tinypool|vitest|jest-worker|esbuild|tsx|synckit)[\\/]/;

// A proxy keeps the name, length and properties that callers may rely on.
function before(owner, name, action) {
  if (!owner[name]) return;
  owner[name] = new Proxy(owner[name], {
    apply(target, self, args) {
      action.apply(self, args);
      return Reflect.apply(target, self, args);
    },
    construct(target, args, subclass) {
      action(...args);
      return Reflect.construct(target, args, subclass);
    },
  });
}

function watchCompiling(recorder) {
  const note = (source, options) => {
    const name = options?.filename ?? options?.identifier ?? options;
    if (typeof name === "string" && typeof source === "string") recorder.noteSource(name, source);
  };
  before(Module.prototype, "_compile", note);
  for (const name of ["Script", "SourceTextModule", "runInThisContext"]) before(vm, name, note);
  for (const name of ["compileFunction", "runInContext"]) before(vm, name, (source, _, options) => note(source, options));
}

// What the project's own code reads as text, it may evaluate, copy or serve.
function watchReading(recorder) {
  const names = new Set([...WATCHED.keys()].map((file) => basename(file)));
  const check = (path) => {
    const name = typeof path === "string" ? path : path?.href;
    if (!name || !names.has(basename(name)) || !WATCHED.has(pathOf(name))) return;
    const frames = String(new Error().stack).split("\n").slice(1);
    const reader = frames.find((frame) => !frame.includes(__dirname) && !/graceful-fs|fs-extra/.test(frame));
    if (reader && !/[( ]node:/.test(reader) && !isForeign(reader)) recorder.doubt([pathOf(name)]);
  };
  for (const name of ["readFileSync", "readFile", "createReadStream"]) before(fs, name, check);
  before(fs.promises, "readFile", check);
}

function watchStarting(recorder, preload) {
  const check = (words, nodeOptions) => {
    const line = words.join(" ");
    const escapes = STARTS_NODE.test(line) && !`${nodeOptions} ${line}`.includes(basename(preload));
    if (escapes || OTHER_ENGINE.test(line)) recorder.doubt();
  };
  before(childProcess.ChildProcess.prototype, "spawn", ({ args = [], envPairs = [] }) =>
    check(args, envPairs.find((pair) => pair.startsWith("NODE_OPTIONS="))),
  );
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    before(childProcess, name, (...args) => {
      const variables = args.find((each) => each?.env)?.env ?? process.env;
      check(args.flat().filter((each) => typeof each === "string"), variables.NODE_OPTIONS);
    });
  }
  threads.Worker = new Proxy(threads.Worker, {
    construct(target, args, subclass) {
      if (TOOL_WORKER.test(args[0])) return Reflect.construct(target, args, subclass);
      const worker = Reflect.construct(target, args, subclass);
      recorder.awaitThread(worker);
      return worker;
    },
  });
}

function installHooks(recorder, preload) {
  watchCompiling(recorder);
  watchReading(recorder);
  watchStarting(recorder, preload);
  Module.syncBuiltinESMExports();
}

module.exports = { TOOL_WORKER, before, installHooks };
