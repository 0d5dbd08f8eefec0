// One Node that carries out many commands of Mocha's. Each loads all modules anew, on globals that were put back.
"use strict";

const childProcess = require("node:child_process");
const Module = require("node:module");
const { join } = require("node:path");
const { Pristine } = require("./pristine.cjs");
const { INSTALLED, serve, setVariables, whileFit } = require("./warm_jobs.cjs");

// Node never forgets an ES module, so a break in one would stay.
const MAY_LOAD_ES_MODULE = /^(import|export)\s|^(?!\s*(\*|\/[/*])).*\bimport\s*\(/m;
const installed = Module.createRequire(join(process.cwd(), "package.json"));
const NEWEST_KNOWN = 11;
let isSpoilt = false;

const { _compile: compile } = Module.prototype;
Module.prototype._compile = function (text, file, ...rest) {
  isSpoilt ||= !INSTALLED.test(file) && MAY_LOAD_ES_MODULE.test(text);
  return compile.call(this, text, file, ...rest);
};
const pristine = new Pristine();

// Native code cannot be loaded twice.
function forgetModules() {
  for (const file of Object.keys(require.cache)) if (!file.endsWith(".node")) delete require.cache[file];
  for (const key of Object.keys(Module._pathCache)) delete Module._pathCache[key];
}

async function requireOnly(file) {
  try {
    return require(file);
  } catch (error) {
    isSpoilt ||= /^ERR_REQUIRE_(ESM|ASYNC)/.test(error?.code);
    throw error;
  }
}

// Throws if Mocha wants a process of its own, as it does for any flag of Node's.
function start(launcher, args) {
  installed("mocha/lib/nodejs/esm-utils.js").requireOrImport = requireOnly;
  process.argv = [process.execPath, launcher, "mocha", ...args];
  const { spawn } = childProcess;
  let isStarting = true; // a module that loads meanwhile may keep our stand-in
  childProcess.spawn = (...given) => {
    if (isStarting) throw new Error("Mocha wants a process of its own");
    return spawn(...given);
  };
  require(launcher);
  isStarting = false;
  childProcess.spawn = spawn;
}

async function carryOut({ launcher, args, variables }) {
  if (parseInt(installed("mocha/package.json").version) > NEWEST_KNOWN || !pristine.restore()) return "cold";
  setVariables(variables);
  forgetModules();
  return new Promise((answer) => {
    process.exit = (code) => {
      const isMochas = /run-helpers/.test(new Error().stack.split("\n")[2]);
      answer(isMochas && !isSpoilt ? code : "cold");
    };
    start(launcher, args);
  });
}

serve(whileFit(carryOut));
