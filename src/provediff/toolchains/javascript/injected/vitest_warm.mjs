// One Vitest that carries out many commands, in new workers each time.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { serve } from "./warm_jobs.cjs";

const load = createRequire(join(process.cwd(), "package.json"));
const KNOWN_MAJORS = [3, 4, 5];
const POOLS = ["forks", "threads", "vmForks", "vmThreads"];
const OWN_VARIABLES = { ...process.env };

async function importVitest() {
  const manifest = load.resolve("vitest/package.json");
  const { version } = load(manifest);
  if (!KNOWN_MAJORS.includes(parseInt(version, 10))) throw new Error(`Vitest ${version} runs cold`);
  Object.assign(process.env, { TEST: "true", VITEST: "true" });
  process.env.NODE_ENV ??= "test";
  return import(pathToFileURL(join(dirname(manifest), "dist/node.js")));
}

function contentOf(file) {
  try {
    return readFileSync(file, "latin1");
  } catch {
    return undefined;
  }
}

// Each of these keeps state in this process, or does its work when the process ends.
function keepsState({ config }) {
  const { browser, coverage, experimental, globalSetup, pool, poolMatchGlobs, typecheck } = config;
  const features = [browser?.enabled, coverage?.enabled, typecheck?.enabled, experimental?.fsModuleCache];
  return features.some(Boolean) || globalSetup?.length || poolMatchGlobs?.length || !POOLS.includes(pool);
}

class Instance {
  contents = new Map();

  async open(api, args) {
    const { filter, options } = api.parseCLI(["vitest", ...args]);
    const { exclude, reporter: _, ...rest } = options;
    if (options.dom) throw new Error("--dom runs cold");
    this.filter = filter;
    this.vitest = await api.createVitest("test", { ...rest, cliExclude: exclude, run: true, watch: false, reporters: [{}] });
    if ([this.vitest, ...this.vitest.projects].some(keepsState)) throw new Error("These settings run cold");
    this.servers = [this.vitest, ...this.vitest.projects].map(({ vite }) => vite);
    const configs = this.servers.flatMap(({ config }) => config.configFileDependencies);
    this.configs = new Map(configs.map((file) => [file, contentOf(file)]));
    this.variables = new Map(this.vitest.projects.map((project) => [project, project.config.env]));
    return this;
  }

  // By content: a probe can keep a file's size and time.
  forgetChanges() {
    if ([...this.configs].some(([file, content]) => contentOf(file) !== content)) throw new Error("The settings changed");
    for (const [file, content] of this.contents) if (contentOf(file) !== content) this.vitest.invalidateFile(file);
  }

  noteContents() {
    const graphs = this.servers.flatMap((server) => Object.values(server.environments ?? { server }));
    const files = new Set(graphs.flatMap(({ moduleGraph }) => [...moduleGraph.fileToModulesMap.keys()]));
    for (const file of files) if (!file.includes("/node_modules/")) this.contents.set(file, contentOf(file));
  }

  async run(reporter, variables) {
    const { vitest } = this;
    this.forgetChanges();
    for (const [project, env] of this.variables) project.config.env = { ...variables, ...env };
    for (const map of [vitest.state.filesMap, vitest.state.idMap, vitest.cache.results.cache]) map.clear();
    delete vitest.runFiles; // the last reporter's
    vitest.reporters = [reporter];
    process.exitCode = 0;
    await vitest.start(this.filter);
    await vitest.pool?.close?.();
    vitest.pool = undefined;
    this.noteContents();
    return process.exitCode;
  }
}

const loading = importVitest();
loading.catch(() => {}); // the first job hears of it
let current;

async function carryOut({ launcher, args, layout: { paths, settings }, variables, token }) {
  // Vite keeps some of what it read for as long as the process lives.
  if (current && current.settings !== settings) throw new Error("The settings changed");
  // With other files, imports and patterns may resolve differently.
  const key = JSON.stringify([args, paths]);
  if (current?.key !== key) {
    await current?.instance.vitest.close();
    current = { key, settings, instance: await new Instance().open(await loading, args) };
  }
  const ours = dirname(load.resolve(launcher));
  for (const file of Object.keys(load.cache)) if (dirname(file) === ours) delete load.cache[file];
  const { default: Reporter } = await import(`${pathToFileURL(join(dirname(launcher), "vitest_reporter.mjs"))}?${token}`);
  // Only workers get the job's own variables: what carries those is ended after the job.
  const added = Object.entries(variables).filter(([name]) => !(name in OWN_VARIABLES));
  return current.instance.run(new Reporter(), Object.fromEntries(added));
}

await serve(carryOut);
