// Puts back what tests and packages do to all that modules share: the globals and Node's own modules.
"use strict";

const Module = require("node:module");

const { defineProperty, deleteProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
// Node keeps its own books in these.
const NOT_RESTORED = new Set([process.env, process.moduleLoadList, Module._cache, Module._pathCache]);
const BOOKKEEPING = new Set(["_events", "_eventsCount", "_exiting", "mainModule"]);
const NOISY = /^_|^(punycode|sys|wasi|repl|domain|trace_events)$/; // loading one warns, or has effects
const LEVELS = 3; // as in `http.Server.prototype`

const isObject = (value) => Object(value) === value;
const keysOf = (object) => ownKeys(object).filter((key) => object !== process || !BOOKKEEPING.has(key));
const isSame = (one, other) => Object.is(one.value, other.value) && one.get === other.get && one.set === other.set;

class Pristine {
  properties = new Map();
  listeners = new Map(process.eventNames().map((name) => [name, process.rawListeners(name)]));

  constructor() {
    let level = [globalThis, ...Module.builtinModules.filter((name) => !NOISY.test(name)).map(require)];
    for (let depth = 0; depth < LEVELS; depth++) level = level.flatMap((object) => this.note(object));
  }

  // Gives the objects that it holds.
  note(object) {
    if (this.properties.has(object) || NOT_RESTORED.has(object)) return [];
    const own = new Map(keysOf(object).map((key) => [key, getOwnPropertyDescriptor(object, key)]));
    this.properties.set(object, own);
    return [...own.values()].map(({ value }) => value).filter(isObject);
  }

  // Gives false if something cannot be put back.
  restore() {
    for (const name of process.eventNames()) {
      for (const listener of process.rawListeners(name)) {
        if (!this.listeners.get(name)?.includes(listener)) process.off(name, listener);
      }
    }
    for (const stream of [process.stdout, process.stderr]) delete stream.write; // a stub, over the inherited one
    let isWhole = true;
    for (const [object, own] of this.properties) {
      // Node itself adds symbols as it first needs them.
      const added = keysOf(object).filter((key) => !own.has(key) && typeof key === "string");
      isWhole &&= added.every((key) => deleteProperty(object, key));
      for (const [key, was] of own) {
        const now = getOwnPropertyDescriptor(object, key);
        if (!now || !isSame(was, now)) isWhole &&= defineProperty(object, key, was);
      }
    }
    return isWhole;
  }
}

module.exports = { Pristine };
