/** Short ways to write the JSON Schemas of built-in tools. */
import type { JsonObject } from '../protocol.js';

/** A closed object. */
export function fields(required: Record<string, JsonObject>, optional: Record<string, JsonObject> = {}): JsonObject {
  const properties = { ...required, ...optional };
  return { type: 'object', properties, required: Object.keys(required), additionalProperties: false };
}

export function text(description: string): JsonObject {
  return { type: 'string', description };
}

export function name(description: string): JsonObject {
  return { ...text(description), minLength: 1 };
}

export function flag(description: string): JsonObject {
  return { type: 'boolean', description };
}

export function list(items: JsonObject, description: string): JsonObject {
  return { type: 'array', items, description };
}
