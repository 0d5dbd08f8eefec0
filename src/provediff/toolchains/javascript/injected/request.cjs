// What this run was asked for: which tests, what to watch, when to stop and whether to plant a canary.
"use strict";

const { existsSync, readFileSync, writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { wellFormed } = require("./events.cjs");

const SEPARATOR = " > ";
// `selection` is null for the whole suite, else the names by absolute file; null names mean all of them.
const request = JSON.parse(readFileSync(join(__dirname, "request.json"), "utf8"));
const { selection, fail_fast: failFast } = request;
// `spared` is null unless the run notes footprints.
const spared = new Set(request.spared);
// Named like a report, so that it is removed before the next command.
const STOPPED = join(__dirname, "events-stopped.jsonl");

function slashed(path) {
  return process.platform === "win32" ? path.replaceAll("\\", "/") : path;
}

function fullName(titles) {
  return wellFormed(titles.join(SEPARATOR));
}

// A project that uses Plug'n'Play has no `node_modules` of its own, so its settings need not leave ours out.
function isOfAPackage(file) {
  return !request.tracksPackages && slashed(file).includes("/node_modules/", request.checkout.length);
}

function wantsFile(file) {
  if (isOfAPackage(file)) return false;
  return selection ? slashed(file) in selection : !spared.has(slashed(file));
}

function wantsAny(file, matches) {
  return wantsFile(file) && (!selection || (selection[slashed(file)]?.some(matches) ?? true));
}

function wantsTest(file, name) {
  return wantsAny(file, (wanted) => wanted === name);
}

function wantsGroup(file, name) {
  return wantsAny(file, (wanted) => wanted === name || wanted.startsWith(name + SEPARATOR));
}

// Tells the run's other processes that a test has failed, if that is all we wanted to know.
function noteFailure() {
  if (failFast) writeFileSync(STOPPED, "");
}

function hasStopped() {
  return failFast && existsSync(STOPPED);
}

module.exports = { ...request, failFast, fullName, hasStopped, noteFailure, slashed, wantsFile, wantsGroup, wantsTest };
