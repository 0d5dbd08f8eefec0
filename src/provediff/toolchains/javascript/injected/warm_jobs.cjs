// Reads a warm process's jobs and answers them. `Runner.warm` gives the protocol.
"use strict";

const { readFileSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { createInterface } = require("node:readline");

const INSTALLED = /[\\/]node_modules[\\/]/;
const PIPES = /Pipe|TTY|FSReq|Immediate|CloseReq/;
const [STEP, PATIENCE] = [10, 300]; // milliseconds
// Taken now, because tests may replace them.
const { setImmediate, setTimeout } = globalThis;
const { exit } = process;
const write = process.stdout.write.bind(process.stdout);

function read(line) {
  const { argv, cwd, variables, token } = JSON.parse(line);
  process.chdir(cwd); // the folder may have been made anew
  const start = argv.findIndex((word) => word.endsWith("/launch.cjs"));
  const layout = JSON.parse(readFileSync(join(dirname(argv[start]), "layout.json"), "utf8"));
  return { launcher: argv[start], args: argv.slice(start + 2), layout, variables, token };
}

// A server or a timer that a test left behind would be in the way of the next run. A runner's own end soon.
async function hasLeftovers() {
  for (let waited = 0; process.getActiveResourcesInfo().some((kind) => !PIPES.test(kind)); waited += STEP) {
    if (waited > PATIENCE) return true;
    await new Promise((resolve) => setTimeout(() => setImmediate(resolve), STEP));
  }
  return false;
}

function setVariables(variables) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, variables);
}

// For a runner whose tests share this process. Node and Babel keep the settings that they have read.
function whileFit(carryOut) {
  let settings;
  return async (job) => {
    if ((settings ??= job.layout.settings) !== job.layout.settings || (await hasLeftovers())) return "cold";
    return carryOut(job);
  };
}

// `carryOut` gives an exit code or "cold". An error in it means "cold" too.
async function serve(carryOut) {
  for await (const line of createInterface({ input: process.stdin })) {
    const job = read(line);
    const answer = await carryOut(job).catch((error) => {
      console.error(error);
      return "cold";
    });
    write(`\n${job.token} ${answer}\n`);
  }
  exit(0);
}

module.exports = { INSTALLED, serve, setVariables, whileFit };
