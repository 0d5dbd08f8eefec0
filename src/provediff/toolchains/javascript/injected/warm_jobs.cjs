// Reads a warm process's jobs and answers them. `Runner.warm` gives the protocol.
"use strict";

const { readFileSync } = require("node:fs");
const { dirname, join } = require("node:path");
const { createInterface } = require("node:readline");

const write = process.stdout.write.bind(process.stdout);

function read(line) {
  const { argv, cwd, variables, token } = JSON.parse(line);
  process.chdir(cwd); // the folder may have been made anew
  const start = argv.findIndex((word) => word.endsWith("/launch.cjs"));
  const layout = JSON.parse(readFileSync(join(dirname(argv[start]), "layout.json"), "utf8"));
  return { launcher: argv[start], args: argv.slice(start + 2), layout, variables, token };
}

// `carryOut` gives an exit code or "cold". An error in it means "cold" too.
exports.serve = async (carryOut) => {
  for await (const line of createInterface({ input: process.stdin })) {
    const job = read(line);
    const answer = await carryOut(job).catch((error) => {
      console.error(error);
      return "cold";
    });
    write(`\n${job.token} ${answer}\n`);
  }
  process.exit(0);
};
