// One Jest that carries out many commands, each test file in a new context.
"use strict";

const { createRequire } = require("node:module");
const { dirname, join } = require("node:path");
const { serve } = require("./warm_jobs.cjs");

const INSTALLED = /[\\/]node_modules[\\/]/;
const WORKERS = /^(--maxWorkers|--max-workers|-w)(=|$)/;
const PIPES = /Pipe|TTY|FSReq|Immediate|CloseReq/;
const [STEP, PATIENCE] = [10, 300]; // milliseconds

const manifest = createRequire(join(process.cwd(), "package.json")).resolve("jest/package.json");
const jest = createRequire(manifest)("jest");
let settings;

// Jest goes by a file's time, which differs for each arrangement. Node does not.
function forgetOwnModules() {
  for (const file of Object.keys(require.cache)) if (!INSTALLED.test(file)) delete require.cache[file];
}

// A server or a timer that a test left behind would be in the way of the next run. Jest's own end soon.
async function hasLeftovers() {
  for (let waited = 0; process.getActiveResourcesInfo().some((kind) => !PIPES.test(kind)); waited += STEP) {
    if (waited > PATIENCE) return true;
    await new Promise((resolve) => setTimeout(() => setImmediate(resolve), STEP));
  }
  return false;
}

function inThisProcess(args) {
  const isWorkers = (word, at) => WORKERS.test(word) || WORKERS.exec(args[at - 1])?.[2] === "";
  return [...args.filter((word, at) => word !== "--forceExit" && !isWorkers(word, at)), "--runInBand"];
}

// Jest leaves it to a listener to set the code.
async function exitCodeOf(run) {
  const earlier = process.listeners("exit");
  await run();
  const setsCode = process.listeners("exit").findLast((each) => !earlier.includes(each));
  process.off("exit", setsCode).exitCode = 0;
  setsCode();
  return process.exitCode;
}

async function carryOut({ args, layout, variables }) {
  // Babel keeps the settings that it has read.
  if ((settings ??= layout.settings) !== layout.settings || (await hasLeftovers())) return "cold";
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, { NODE_ENV: "test", ...variables, PROVEDIFF_RUNNER_PACKAGE: dirname(manifest) });
  forgetOwnModules();
  return exitCodeOf(() => jest.run(inThisProcess(args)));
}

serve(carryOut);
