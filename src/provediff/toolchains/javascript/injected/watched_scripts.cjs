// Tells which watched statements a script holds, and which of them V8's counts show to have run.
"use strict";

const { realpathSync } = require("node:fs");
const { basename, extname, join, relative } = require("node:path");
const request = require("./request.cjs");
const { mapOf, mappedPlaces, plainPlaces, textOf } = require("./source_maps.cjs");

const CHECKOUT = realpathSync(request.checkout);
// By real path, which is how Node names a script.
const WATCHED = new Map(
  Object.entries(request.watch).map(([file, spans]) => [join(CHECKOUT, file), { file: join(request.checkout, file), spans }]),
);
const OURS = realpathSync(__dirname);
const INSTALLED = /[\\/](node_modules[\\/]|\.yarn[\\/]|\.pnp\.)|\.timestamp-[\w-]+\.[cm]js$/;
const VIRTUAL = /^(file:\/\/\/?|\w:)?[\\/]@(?!fs\b)/; // modules of Vite's own making
const BUILT = /(^|\/)(dist|build|out|esm|cjs|umd)\/|[./-](min|bundle|umd|esm|cjs)\.[cm]?js$/;
const INSTRUMENTED = /\b__(VITEST_COVERAGE|coverage)__\b/;
const FUNCTION = String.raw`(async\b\s*)?(function\b|(<.*>)?\(([^()]*\)\s*(:.*)?=>|[{\s]*$)|[\w$]+\s*=>)`;
const DEFINITION = new RegExp(
  String.raw`^\s*((export|default|const|let|var|static|public|private|protected|readonly|override|async|get|set)\s+)*` +
    String.raw`(${FUNCTION}|[\w$.#]+\s*(:[^=]+)?[=:]\s*${FUNCTION}|(?!(if|for|while|switch|return)\b)[\w$#*]+\s*\([^()]*\)[^()=]*\{\s*$)`,
);

const stemOf = (file) => basename(file, extname(file));
const STEMS = new Set([...WATCHED.keys()].map(stemOf));
let tracked;

function isForeign(file) {
  return INSTALLED.test(file) || VIRTUAL.test(file) || file.startsWith(OURS);
}

function repositoryPath(file) {
  return request.slashed(relative(CHECKOUT, file));
}

function isTracked(file) {
  tracked ??= new Set(JSON.parse(textOf(join(__dirname, "tracked.json"))));
  return tracked.has(repositoryPath(file));
}

function isBuilt(file) {
  return !isTracked(file) || BUILT.test(repositoryPath(file));
}

// The watched files that this other file may have been copied or compiled from.
function originsOf(file) {
  if (WATCHED.has(file)) return [];
  const all = [...WATCHED.keys()];
  const namesakes = STEMS.has(stemOf(file)) ? all.filter((each) => stemOf(each) === stemOf(file)) : [];
  const copies = namesakes.filter((each) => textOf(each) === textOf(file));
  if (isForeign(file) || !(namesakes.length || isBuilt(file))) return copies;
  const sources = mapOf(textOf(file) ?? "", file)?.sources;
  // A map that names files which are not there may mean any of ours.
  if (sources?.every((source) => isForeign(source) || !isBuilt(source))) return all.filter((each) => sources.includes(each));
  return isBuilt(file) ? all : namesakes.filter((each) => copies.includes(each) || extname(each) !== extname(file));
}

function placesOf(origin, file, script) {
  const text = textOf(origin);
  const start = origin === file ? script.indexOf(text) : -1;
  if (start >= 0) return plainPlaces(text, start);
  const map = mapOf(script, file);
  if (!map?.sources.includes(origin) || INSTRUMENTED.test(script) || /[\u2028\u2029]|\r(?!\n)/.test(script)) return undefined;
  const mapped = map.sourcesContent?.[map.sources.indexOf(origin)];
  const isStale = origin !== file && mapped && mapped.replace(/^\ufeff/, "") !== text;
  return isStale ? undefined : mappedPlaces(script, map, origin);
}

// `readScript` is only called for a script that matters. `unmapped` are files that it holds who knows where.
function examine(file, readScript) {
  const origins = WATCHED.has(file) ? [file] : originsOf(file);
  const found = { statements: [], unmapped: [] };
  const script = origins.length && !isForeign(file) ? readScript() : undefined;
  for (const origin of origins) {
    const places = script && placesOf(origin, file, script);
    if (!places) {
      found.unmapped.push(origin);
      continue;
    }
    const lines = textOf(origin).split("\n");
    for (const [first, last] of WATCHED.get(origin).spans) {
      found.statements.push({
        frame: [WATCHED.get(origin).file, first],
        places: places.slice(first, last + 1).flat(),
        isDefinition: DEFINITION.test(lines[first - 1]),
        length: script.length,
      });
    }
  }
  return found;
}

function countAt(offset, functions) {
  let innermost = { startOffset: 0, endOffset: Infinity, count: 0 };
  for (const { functionName, ranges } of functions) {
    // The range of a class's field initialisers can take in all of the class.
    if (functionName.startsWith("<") && !ranges[0].count) continue;
    for (const range of ranges) {
      const holds = range.startOffset <= offset && offset < range.endOffset;
      if (holds && range.endOffset - range.startOffset <= innermost.endOffset - innermost.startOffset) innermost = range;
    }
  }
  return innermost.count;
}

function hasRun(statement, functions, isFirstSight) {
  const { places, isDefinition, length } = statement;
  // The compiler dropped it or wrote it in elsewhere, so all we know is that its file was loaded.
  if (!places.length) return isFirstSight;
  if (isDefinition) {
    const isOwn = ({ startOffset: at, endOffset }) =>
      endOffset - at < length && places.some(([start, end]) => start <= at && at < end);
    const own = functions.map(({ ranges }) => ranges[0]).filter(isOwn);
    if (own.length) return own.some(({ count }) => count);
  }
  return places.some(([start]) => countAt(start, functions));
}

module.exports = { CHECKOUT, WATCHED, examine, hasRun, isForeign, isTracked, repositoryPath };
