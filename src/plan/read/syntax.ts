/** What the JSON and YAML readers have in common. */
import { shorten } from '../../expression/error.js';
import { limits } from '../../limits.js';
import type { Json, JsonObject } from '../../protocol.js';
import { quote } from '../wording.js';

/** Where a value stands in the text, and where its key does. */
export interface Place {
  offset: number;
  keyOffset?: number;
  children?: Map<string, Place>;
}

export interface Syntax {
  /** Throws a ReadFault. */
  parse(text: string): Json;
  /** Only for text that parses. */
  places(text: string): Place;
}

export class ReadFault extends Error {
  constructor(
    readonly code: 'syntax' | 'limit',
    message: string,
    readonly offset: number | null,
    readonly hint?: string,
  ) {
    super(message);
  }
}

export function tooDeep(offset: number): ReadFault {
  return new ReadFault('limit', `Values are nested more than ${String(limits.nestingDepth)} deep.`, offset);
}

export function duplicateKey(key: string, offset: number): ReadFault {
  return new ReadFault('syntax', `The key ${quote(key)} is given twice.`, offset, 'Keep one of them.');
}

/** Refuses a number that reading would change, such as a 19-digit id. */
export function exactNumber(value: number, written: string, offset: number): number {
  const rounded = (): boolean =>
    !Number.isSafeInteger(value) &&
    /^[-+]?\d+$/.test(written) &&
    String(value) !== written &&
    BigInt(written) !== BigInt(value);
  if (Number.isFinite(value) && !rounded()) return value;
  const message = `${shorten(written)} cannot be held exactly as a JSON number.`;
  throw new ReadFault('syntax', message, offset, 'Put it in quotes to keep it as text.');
}

/** Plain assignment would take `__proto__` for the prototype. */
export function setKey(object: JsonObject, key: string, value: Json): void {
  Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}
