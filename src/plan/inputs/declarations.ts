/** A plan's `inputs`, in either form: a mapping of defaults, or a list of declarations. */
import { inputsAsList, isJsonObject, type Json, type JsonObject } from '../../protocol.js';

export interface Declaration {
  name: string;
  /** Where it stands in `inputs`. */
  key: string | number;
  /** Undefined if the caller must give a value. */
  fallback: Json | undefined;
  /** Undefined in the mapping form, which declares no types. */
  schema?: JsonObject;
}

export type Declarations = ReadonlyMap<string, Declaration>;

const schemas = new WeakMap<JsonObject, JsonObject>();

/** One object for each entry, since validators and shapes are cached by it. */
function schemaOf(entry: JsonObject): JsonObject {
  const { name, untrusted, ...keywords } = entry;
  const schema = schemas.get(entry) ?? keywords;
  schemas.set(entry, schema);
  return schema;
}

/** It takes anything, and leaves faults to the checks. */
export function declarationsIn(inputs: unknown): Declarations {
  const found = Array.isArray(inputs)
    ? inputs.flatMap((entry, key): Declaration[] =>
        isJsonObject(entry) && typeof entry.name === 'string'
          ? [{ name: entry.name, key, fallback: entry.default, schema: schemaOf(entry) }]
          : [],
      )
    : Object.entries(isJsonObject(inputs) ? inputs : {}).map(([name, value]) => ({
        name,
        key: name,
        fallback: value ?? undefined,
      }));
  return new Map(found.map((declaration) => [declaration.name, declaration]));
}

/** Each input's default, and null for one that has none. */
export function defaultsOf(declarations: Declarations): JsonObject {
  return Object.fromEntries([...declarations].map(([name, { fallback = null }]) => [name, fallback]));
}

/** A revision's inputs, with those of the earlier plan that it does not declare again. */
export function mergedInputs(earlier: Json | undefined, given: Json | undefined): Json | undefined {
  const revised = given ?? {};
  if (typeof earlier !== 'object' || earlier === null || typeof revised !== 'object') return given;
  if (!Array.isArray(earlier) && !Array.isArray(revised)) return { ...earlier, ...revised };
  const again = declarationsIn(revised);
  const isLeft = (entry: Json): boolean =>
    isJsonObject(entry) && typeof entry.name === 'string' && !again.has(entry.name);
  return [...inputsAsList(revised), ...inputsAsList(earlier).filter(isLeft)];
}
