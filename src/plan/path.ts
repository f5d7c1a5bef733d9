import { isJsonObject, own } from '../protocol.js';

export type Path = readonly (string | number)[];

const plainKey = /^[\p{L}\p{N}_$-]+$/u;
const segment = /\[(\d+)\]|\[("(?:[^"\\\p{Cc}]|[\u007f-\u009f]|\\["\\/bfnrt]|\\u[\da-f]{4})*")\]|([^.[\]]+)/gu;

/** Gives `steps[2].args.limit`, and `args["a.b"]` for a key that would be misread. */
export function formatPath(path: Path): string {
  const parts = path.map((key, index) => {
    if (typeof key === 'number' || !plainKey.test(key)) return `[${JSON.stringify(key)}]`;
    return index === 0 ? key : `.${key}`;
  });
  return parts.join('');
}

export function parsePath(text: string): Path {
  return Array.from(text.matchAll(segment), ([whole, index, quoted]) => {
    if (index !== undefined) return Number(index);
    return quoted === undefined ? whole : String(JSON.parse(quoted));
  });
}

export function childOf(value: unknown, key: string | number): unknown {
  if (Array.isArray(value)) return value[Number(key)];
  return isJsonObject(value) ? own(value, String(key)) : undefined;
}

export function valueAt(value: unknown, path: Path): unknown {
  return path.reduce(childOf, value);
}

/** Every string inside a value, keys aside. */
export function* stringsIn(value: unknown, path: Path): Generator<[string, Path]> {
  if (typeof value === 'string') yield [value, path];
  else if (Array.isArray(value)) for (const [index, item] of value.entries()) yield* stringsIn(item, [...path, index]);
  else if (isJsonObject(value)) for (const [key, item] of Object.entries(value)) yield* stringsIn(item, [...path, key]);
}
