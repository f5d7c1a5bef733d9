import { isJsonObject, own, type Json, type JsonObject } from '../protocol.js';
import type { Budget } from './budget.js';
import type { Signature } from './functions.js';
import { join, replace, split, splitWords, strip } from './strings.js';
import { asInteger, asKey, asText, entriesOf, itemsOf, keysOf } from './values.js';

type Run<Self> = (self: Self, args: Json[], budget: Budget) => Json;

export interface Method extends Signature {
  /** Undefined if `self` is of a type that lacks the method. */
  run: (self: Json, args: Json[], budget: Budget) => Json | undefined;
}

export const methods: Record<string, Method> = {
  get: ofDict(1, 2, (dict, [given = null, fallback = null], budget) => {
    const key = asKey(given, budget);
    const found = key === undefined ? undefined : own(dict, key);
    return found === undefined ? fallback : found;
  }),
  keys: ofDict(0, 0, (dict, _, budget) => keysOf(dict, budget)),
  values: ofDict(0, 0, (dict, _, budget) => entriesOf(dict, budget).map(([, value]) => value)),
  items: ofDict(0, 0, (dict, _, budget) => {
    const entries = entriesOf(dict, budget);
    budget.spend(entries.length);
    return entries;
  }),
  lower: recase((text) => text.toLowerCase()),
  upper: recase((text) => text.toUpperCase()),
  strip: ofText(0, 1, (text, [characters = null], budget) =>
    strip(text, characters === null ? null : asText(characters, 'strip()'), budget),
  ),
  split: ofText(0, 2, (text, [separator = null, count = -1], budget) => {
    const most = asInteger(count, 'split()');
    return separator === null
      ? splitWords(text, most, budget)
      : split(text, asText(separator, 'split()'), most, budget);
  }),
  join: ofText(1, 1, (separator, [items = null], budget) => {
    const parts = itemsOf(items, 'join()', budget).map((item) => asText(item, 'Each item of join()'));
    return join(parts, separator, budget);
  }),
  replace: ofText(2, 3, (text, [old = null, fresh = null, count = -1], budget) =>
    replace(text, asText(old, 'replace()'), asText(fresh, 'replace()'), asInteger(count, 'replace()'), budget),
  ),
  startswith: affix('startswith()', (text, part) => text.startsWith(part)),
  endswith: affix('endswith()', (text, part) => text.endsWith(part)),
};

function ofDict(least: number, most: number, run: Run<JsonObject>): Method {
  return { least, most, run: (self, args, budget) => (isJsonObject(self) ? run(self, args, budget) : undefined) };
}

function ofText(least: number, most: number, run: Run<string>): Method {
  return { least, most, run: (self, args, budget) => (typeof self === 'string' ? run(self, args, budget) : undefined) };
}

function recase(change: (text: string) => string): Method {
  return ofText(0, 0, (text, _, budget) => {
    budget.read(text.length);
    const changed = change(text);
    budget.write(changed.length);
    return changed;
  });
}

function affix(what: string, matches: (text: string, part: string) => boolean): Method {
  return ofText(1, 1, (text, [given = null], budget) =>
    (Array.isArray(given) ? given : [given]).some((item) => {
      const part = asText(item, what);
      budget.items(1);
      budget.read(part.length);
      return matches(text, part);
    }),
  );
}
