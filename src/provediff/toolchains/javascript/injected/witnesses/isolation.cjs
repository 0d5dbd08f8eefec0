// Keeps one input from ending the process or from changing the next, and sets its chance and its clock.
"use strict";

const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const { runInThisContext } = require("node:vm");

const SHARED = [Object, Object.prototype, Array.prototype, Function.prototype, String.prototype];
const RealDate = Date;
const realProcess = runInThisContext("process"); // Jest gives its tests a copy
const { cwd } = realProcess;
const timers = new Set();
let originals = [];
let fileShift = 0;

function keepTimers(start, stop) {
  const [begin, end] = [globalThis[start], globalThis[stop]];
  const apply = (_, self, args) => {
    const timer = Reflect.apply(begin, self, args);
    timers.add(() => end(timer));
    return timer;
  };
  globalThis[start] = new Proxy(begin, { apply });
}

// Each side's files were written at another time, so they move with the clock.
function moveFileTimes() {
  const moved = (stats) => {
    if (!fileShift || typeof stats?.mtimeMs !== "number") return stats;
    for (const time of ["atime", "mtime", "ctime", "birthtime"]) {
      stats[time] = new RealDate((stats[`${time}Ms`] += fileShift));
    }
    return stats;
  };
  const now = { apply: (stat, self, args) => moved(Reflect.apply(stat, self, args)) };
  const later = { apply: (stat, self, args) => Reflect.apply(stat, self, args).then(moved) };
  for (const name of ["stat", "lstat"]) {
    fs[`${name}Sync`] = new Proxy(fs[`${name}Sync`], now);
    fs.promises[name] = new Proxy(fs.promises[name], later);
  }
  syncBuiltinESMExports();
}

function isolate() {
  for (const event of ["uncaughtException", "unhandledRejection"]) {
    realProcess.removeAllListeners(event).on(event, () => {});
  }
  process.exit = realProcess.exit = () => {
    throw new Error("process.exit was called");
  };
  for (const method of ["debug", "error", "info", "log", "trace", "warn"]) console[method] = () => {};
  keepTimers("setTimeout", "clearTimeout");
  keepTimers("setInterval", "clearInterval");
  moveFileTimes();
  originals = SHARED.map((holder) => new Map(Object.entries(Object.getOwnPropertyDescriptors(holder))));
}

function seededRandom(seed) {
  let state = seed * 0x9e3779b1;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

function movedDate(shift) {
  const now = () => RealDate.now() + shift;
  return new Proxy(RealDate, {
    apply: () => new RealDate(now()).toString(),
    construct: (_, args, target) => Reflect.construct(RealDate, args.length ? args : [now()], target),
    get: (_, key) => (key === "now" ? now : RealDate[key]),
  });
}

// With a shift of the clock, in milliseconds, chance and the working folder are others too.
function prepare(shift) {
  Math.random = seededRandom(shift ? 2 : 1);
  fileShift = shift;
  if (!shift) return;
  globalThis.Date = movedDate(shift);
  process.cwd = realProcess.cwd = () => "/elsewhere";
}

const { defineProperty, getOwnPropertyNames, keys } = Object;

// Gives the keys that the input added to all objects.
function cleanUp() {
  globalThis.Date = RealDate;
  fileShift = 0;
  process.cwd = realProcess.cwd = cwd;
  for (const stop of timers) stop();
  timers.clear();
  const added = keys(SHARED[1]);
  for (let at = 0; at < SHARED.length; at++) {
    const [holder, original] = [SHARED[at], originals[at]];
    for (const key of keys(holder)) if (!original.has(key)) delete holder[key];
    if (at > 1) continue;
    const isIntact = getOwnPropertyNames(holder).length === original.size;
    for (const [key, descriptor] of original) {
      if (!isIntact || (descriptor.writable && holder[key] !== descriptor.value)) defineProperty(holder, key, descriptor);
    }
  }
  return added;
}

module.exports = { cleanUp, isolate, prepare };
