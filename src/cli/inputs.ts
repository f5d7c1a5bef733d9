import { isJsonObject, own, type Json, type JsonObject } from '../protocol.js';
import { ArgumentError } from './failure.js';
import { readJson } from './typed-json.js';

const wanted = {
  number: 'a number, such as 3',
  boolean: 'true or false',
  list: 'a JSON list, such as ["a", "b"]',
  object: 'a JSON object, such as {"a": 1}',
};

/** Reads `--input NAME=VALUE` pairs. A value is text, unless the plan's default for it has another type. */
export function parseInputs(pairs: string[], defaults: JsonObject): JsonObject {
  return Object.fromEntries(
    pairs.map((pair) => {
      const split = pair.indexOf('=');
      if (split < 1) throw new ArgumentError(`--input takes NAME=VALUE, and got ${JSON.stringify(pair)}.`);
      const name = pair.slice(0, split);
      return [name, parseValue(name, pair.slice(split + 1), own(defaults, name))];
    }),
  );
}

function parseValue(name: string, text: string, byDefault: Json | undefined): Json {
  const type = typeOf(byDefault);
  if (type === 'text') return text;
  const value = readJson(type === 'boolean' ? text.toLowerCase() : text);
  if (!(value instanceof Error) && typeOf(value) === type) return value;
  throw new ArgumentError(
    `The input "${name}" takes ${wanted[type]}, like its default, and got ${JSON.stringify(text)}.`,
  );
}

function typeOf(value: Json | undefined): keyof typeof wanted | 'text' {
  if (typeof value === 'number') return 'number';
  if (typeof value === 'boolean') return 'boolean';
  if (Array.isArray(value)) return 'list';
  return isJsonObject(value) ? 'object' : 'text';
}
