// One Jest that carries out many commands, each test file in a new context.
"use strict";

const { createRequire } = require("node:module");
const { dirname, join } = require("node:path");
const { INSTALLED, serve, setVariables, whileFit } = require("./warm_jobs.cjs");

const WORKERS = /^(--maxWorkers|--max-workers|-w)(=|$)/;

const manifest = createRequire(join(process.cwd(), "package.json")).resolve("jest/package.json");
const jest = createRequire(manifest)("jest");

// Jest goes by a file's time, which differs for each arrangement. Node does not.
function forgetOwnModules() {
  for (const file of Object.keys(require.cache)) if (!INSTALLED.test(file)) delete require.cache[file];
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

async function carryOut({ args, variables }) {
  setVariables({ NODE_ENV: "test", ...variables, PROVEDIFF_RUNNER_PACKAGE: dirname(manifest) });
  forgetOwnModules();
  return exitCodeOf(() => jest.run(inThisProcess(args)));
}

serve(whileFit(carryOut));
