// The first `--require` of a run that measures coverage or notes footprints. It passes itself on to every process and thread.
// Its `recorder` is undefined in any other run.
"use strict";

const { isMainThread } = require("node:worker_threads");
const { emit } = require("./events.cjs");
const { spared, watch } = require("./request.cjs");

// Vitest's VM pools load this file again, in a context of their own.
const SHARED = Symbol.for(__filename);

function start() {
  const { Recorder } = require("./watch_recorder.cjs");
  const { TOOL_WORKER, installHooks } = require("./watch_hooks.cjs");
  const { WATCHED } = require("./watched_scripts.cjs");
  const { Footprint } = require("./footprint.cjs");
  const recorder = new Recorder(spared && new Footprint());
  recorder.start(isMainThread && !TOOL_WORKER.test(process.argv[1]));
  installHooks(recorder, __filename);
  // After all other listeners, which may run watched code.
  const { emit: announce } = process;
  process.emit = function (event, ...args) {
    try {
      return announce.call(this, event, ...args);
    } finally {
      if (event === "exit") recorder.report();
    }
  };
  // A listener may itself exit.
  const { reallyExit } = process;
  process.reallyExit = function (code) {
    if (recorder.isPledged) recorder.report();
    return reallyExit.call(this, code);
  };
  const flag = `--require=${JSON.stringify(__filename)}`;
  if (!process.env.NODE_OPTIONS?.includes(flag)) {
    process.env.NODE_OPTIONS = `${flag} ${process.env.NODE_OPTIONS ?? ""}`.trim();
    for (const { file } of WATCHED.values()) emit("measured", { file });
  }
  return recorder;
}

if ((spared || Object.keys(watch).length) && process.features.inspector && !process[SHARED]) {
  const recorder = start();
  Object.defineProperty(process, SHARED, { value: () => recorder });
}

module.exports = { recorder: process[SHARED]?.() };
