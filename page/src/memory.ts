// What the page keeps across a reload, for as long as its tab is open.

import { host } from "./host.ts";

const SAVE_MILLISECONDS = 200;

/**
 * Gives the function to call at each change. One `save` follows for all the changes of a short while, since it may be long.
 * Saving only on leaving is not enough: Firefox drops what is stored then, if the next page is of another origin.
 */
export function saver(save: () => unknown) {
  let timer: number | undefined;
  const saveNow = () => {
    clearTimeout(timer);
    timer = undefined;
    save();
  };
  addEventListener("pagehide", saveNow);
  return () => {
    timer ??= setTimeout(saveNow, SAVE_MILLISECONDS);
  };
}

/** The latest `most` values, by key. */
export class Memory<Value> {
  readonly #name: string;
  readonly #most: number;
  #values?: Map<string, Value>;

  constructor(name: string, most: number) {
    this.#name = name;
    this.#most = most;
  }

  /** Read at first use, since the host is not known when modules load. */
  #loaded() {
    this.#values ??= new Map<string, Value>(JSON.parse(host.storage?.getItem(this.#name) ?? "[]"));
    return this.#values;
  }

  get(key: string) {
    return this.#loaded().get(key);
  }

  set(key: string, value: Value) {
    const values = this.#loaded();
    values.delete(key);
    values.set(key, value);
    for (const oldest of [...values.keys()].slice(0, -this.#most)) values.delete(oldest);
    try {
      host.storage?.setItem(this.#name, JSON.stringify([...values]));
    } catch {
      // The storage is full. A reload must then find nothing, and not something older.
      host.storage?.removeItem(this.#name);
    }
  }
}
