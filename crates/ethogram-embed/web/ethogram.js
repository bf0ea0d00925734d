// Ethogram's agents for JavaScript: a thin wrapper around the C interface, built as WebAssembly.

/** @typedef {{ action: string, wait: number, duration: number, start: number }} Step Its times are in seconds. */
/** @typedef {"blocked" | "bad argument" | "bad model" | "bad save" | "too many steps" | "internal"} Code */

const ENDED = 1;
/** @type {Code[]} */
const CODES = ["blocked", "bad argument", "bad model", "bad save", "too many steps", "internal"];
const [encoder, decoder] = [new TextEncoder(), new TextDecoder("utf-8", { ignoreBOM: true })];

/** @type {any} */
let wasm;
/** The address of room for any call's results. */
let results = 0;
/** @type {FinalizationRegistry<() => void>} */
const unused = new FinalizationRegistry((free) => free());

export class EthogramError extends Error {
  /** @param {Code} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.name = "EthogramError";
    this.code = code;
  }
}

/**
 * Loads the WebAssembly module, once. A browser fetches it from beside this file; in Node, give its bytes.
 * @param {BufferSource} [bytes]
 */
export async function init(bytes) {
  bytes ??= await (await fetch(new URL("ethogram.wasm", import.meta.url))).arrayBuffer();
  const { instance } = await WebAssembly.instantiate(bytes);
  wasm ??= instance.exports;
  results ||= wasm.ethogram_allocate(4) >>> 0;
}

/** @type {DataView | undefined} */
let view;
// A view goes stale when the memory grows.
const memory = () => (view && view.buffer === wasm.memory.buffer ? view : (view = new DataView(wasm.memory.buffer)));
const wordAt = (/** @type {number} */ address) => memory().getUint32(address, true);
const numberAt = (/** @type {number} */ address) => memory().getFloat64(address, true);

/** @param {number} address */
function textAt(address) {
  const bytes = new Uint8Array(wasm.memory.buffer, address >>> 0);
  return address ? decoder.decode(bytes.subarray(0, bytes.indexOf(0))) : null;
}

/** @param {number} status */
function checked(status) {
  if (status > ENDED) throw new EthogramError(CODES[status - 2], textAt(wasm.ethogram_error_message()) ?? "");
  return status;
}

/** WebAssembly would turn a wrong argument into a number without a word. @param {boolean} holds @param {string} message */
function expect(holds, message) {
  if (!holds) throw new EthogramError("bad argument", message);
}

const isObject = (/** @type {unknown} */ value) => typeof value === "object" && value !== null;

/**
 * Calls a function with a handle, some texts or nulls, and then any other arguments.
 * @param {string} name @param {number[]} handle @param {unknown[]} texts @param {(number | bigint)[]} others
 */
function call(name, handle, texts = [], ...others) {
  expect(Boolean(wasm), "await init() first");
  expect(!handle.includes(0), "it has been freed");
  expect(!texts.some((text) => text === undefined || isObject(text)), "a name or a text is missing, or is an object");
  const encoded = texts.map((text) => (text == null ? null : encoder.encode(String(text))));
  expect(!encoded.some((bytes) => bytes?.includes(0)), "a text has a 0 byte");
  const words = (/** @type {Uint8Array} */ bytes) => (bytes.length >>> 3) + 1;
  const addresses = encoded.map((bytes) => (bytes ? wasm.ethogram_allocate(words(bytes)) >>> 0 : 0));
  encoded.forEach((bytes, index) => bytes && new Uint8Array(wasm.memory.buffer).set(bytes, addresses[index]));
  try {
    checked(wasm[`ethogram_${name}`](...handle, ...addresses, ...others));
  } finally {
    encoded.forEach((bytes, index) => bytes && wasm.ethogram_release(addresses[index], words(bytes)));
  }
}

/**
 * Takes the handle that a call has just made, and frees it once its owner is collected.
 * @param {object} owner @param {string} kind
 */
function adopt(owner, kind) {
  const handle = wordAt(results);
  unused.register(owner, wasm[`ethogram_${kind}_free`].bind(null, handle), owner);
  return handle;
}

/** The types of a model.json, with their models. */
export class Population {
  #handle;

  /** @param {string} json The text of the file. */
  constructor(json) {
    call("population_load", [], [json], results);
    this.#handle = adopt(this, "population");
    const names = (/** @type {string} */ kind) => {
      const all = [];
      for (let name; (name = textAt(wasm[`ethogram_${kind}_name`](this.#handle, all.length))) !== null; ) all.push(name);
      return Object.freeze(all);
    };
    /** @readonly */
    this.actions = names("action");
    /** @readonly */
    this.types = names("type");
  }

  /**
   * An agent of the named type, or of one that the seed draws. The seed is random unless it is given.
   * @param {{ type?: string, seed?: number | bigint }} [options]
   */
  agent(options = {}) {
    expect(isObject(options), "write it as agent({ type, seed })");
    const { type = null, seed = Math.floor(Math.random() * 2 ** 53) } = options;
    expect((typeof seed === "bigint" || Number.isInteger(seed)) && seed >= 0 && seed < 2 ** 64, "a seed is a whole number from 0 to 2 ** 64 - 1");
    call("agent_new", [this.#handle], [type], BigInt(seed), results);
    return new Agent(this.actions);
  }

  /** An agent that goes on exactly as the one that was saved. @param {string} saved */
  restoreAgent(saved) {
    call("agent_restore", [this.#handle], [saved], results);
    return new Agent(this.actions);
  }

  /** Frees its memory now, and not when it is collected. Its agents live on. */
  free() {
    if (unused.unregister(this)) wasm.ethogram_population_free(this.#handle);
    this.#handle = 0;
  }
}

/** One individual, with random numbers of its own. */
class Agent {
  #handle;
  #actions;

  /** @param {readonly string[]} actions */
  constructor(actions) {
    this.#handle = adopt(this, "agent");
    this.#actions = actions;
  }

  /** The name of its type. */
  get type() {
    return textAt(wasm.ethogram_agent_type(this.#handle)) ?? "";
  }

  /** The decision point that the next step will take, or null. */
  get decision() {
    return this.#text("decision");
  }

  /**
   * The next step, or null at the end, after which a new case begins. If every way on is forbidden, it
   * throws an error with the code "blocked", and stays as it was.
   */
  step() {
    expect(this.#handle !== 0, "it has been freed");
    return checked(wasm.ethogram_agent_step(this.#handle, results)) === ENDED ? null : this.#taken();
  }

  /** Takes an action in place of its own choice, with drawn times. @param {string} action */
  force(action) {
    return this.tell(action);
  }

  /**
   * Takes an action that really happened. `start` counts from the beginning of the case. A time that is
   * not given is drawn.
   * @param {string} action @param {{ start?: number, duration?: number }} [times]
   */
  tell(action, times = {}) {
    expect(isObject(times), "write it as tell(action, { start, duration })");
    const { start, duration } = times;
    expect([start, duration].every((own) => own == null || Number.isFinite(own)), "a time is a number of seconds");
    call("agent_tell", [this.#handle], [action], start ?? NaN, duration ?? NaN, results);
    return this.#taken();
  }

  /** Takes back its last step. */
  undo() {
    call("agent_undo", [this.#handle]);
  }

  /** Goes back to the start, as a new case. */
  restart() {
    call("agent_restart", [this.#handle]);
  }

  /** Holds until it is allowed again. Null is the end. @param {string | null} action */
  forbid(action) {
    call("agent_forbid", [this.#handle], [action]);
  }

  /** @param {string | null} action */
  allow(action) {
    call("agent_allow", [this.#handle], [action]);
  }

  /** With null, it is drawn again. @param {string} name @param {string | number | boolean | null} value */
  setInput(name, value) {
    call("agent_set_input", [this.#handle], [name, value]);
  }

  /** The value that an input has now, or null. @param {string} name */
  input(name) {
    return this.#text("input", name);
  }

  /** With null, the cycle's rules decide again. @param {string} decision @param {number | null} rounds */
  setRounds(decision, rounds) {
    expect(rounds === null || Number.isInteger(rounds), "rounds are a whole number, or null");
    call("agent_set_rounds", [this.#handle], [decision], rounds == null ? -1 : Math.min(Math.max(rounds, 0), 2 ** 31 - 1));
  }

  /** When its cases begin, such as "2024-03-01 08:00". @param {string} time */
  setArrival(time) {
    call("agent_set_arrival", [this.#handle], [time]);
  }

  /** The ways on, the likeliest first. Null is the end. */
  chances() {
    call("agent_chances", [this.#handle], [], results, results + 4);
    const addresses = Array.from({ length: wordAt(results + 4) }, (_, index) => wordAt(results) + 16 * index);
    return new Map(addresses.map((address) => [textAt(wordAt(address + 8)), numberAt(address)]));
  }

  /** All that it is, as text, without its population. */
  save() {
    return this.#text("save") ?? "";
  }

  /** Frees its memory now, and not when it is collected. */
  free() {
    if (unused.unregister(this)) wasm.ethogram_agent_free(this.#handle);
    this.#handle = 0;
  }

  /** @param {string} name @param {string[]} texts */
  #text(name, ...texts) {
    call(`agent_${name}`, [this.#handle], texts, results);
    return textAt(wordAt(results));
  }

  /** @returns {Step} */
  #taken() {
    const action = this.#actions[wordAt(results + 24)];
    return { action, wait: numberAt(results), duration: numberAt(results + 8), start: numberAt(results + 16) };
  }
}

/** @typedef {Agent} EthogramAgent */
