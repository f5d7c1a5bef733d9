/** The native format as a JSON Schema, widened to the spellings that `normalise` reads. */
import { z } from 'zod';
import { isJsonObject, type Json, type JsonObject } from '../protocol.js';
import { kindNames } from './kinds/index.js';
import { aliases } from './rewrite.js';
import { planSchema } from './schema.js';

/** Where optional, these may be left empty. */
const nullable = new Set(['description', 'args', 'needs', 'on', 'goal', 'inputs']);

export function planJsonSchema(): JsonObject {
  // Draft 7 is the newest that editors support in full. What zod gives is plain JSON.
  const strict = z.toJSONSchema(planSchema, { target: 'draft-7', io: 'input' }) as JsonObject;
  return {
    title: 'Plan',
    description: 'Steps that run as a durable workflow. `dplan validate` also checks tools, needs and expressions.',
    ...widened(strict),
    anyOf: [{ required: ['steps'] }, { required: ['rolling', 'goal'] }],
  };
}

function widenedValue(value: Json): Json {
  if (Array.isArray(value)) return value.map(widenedValue);
  return isJsonObject(value) ? widened(value) : value;
}

function widened(strict: JsonObject): JsonObject {
  const schema = Object.fromEntries(Object.entries(strict).map(([key, value]) => [key, widenedValue(value)]));
  // Zod gives every integer the bounds of a safe one, which tell a reader nothing.
  if (schema.minimum === Number.MIN_SAFE_INTEGER) delete schema.minimum;
  if (schema.maximum === Number.MAX_SAFE_INTEGER) delete schema.maximum;
  // The rules of the reference would cost a model thousands of tokens.
  delete schema.details;
  const { properties, required } = schema;
  if (!isJsonObject(properties)) return schema;
  const fields = new Map<string, Json>();
  for (const [name, field] of Object.entries(properties)) {
    if (!isJsonObject(field)) continue;
    const others = otherSpellings(name, field, Array.isArray(required) && required.includes(name));
    const { description = '', ...shape } = field;
    const wide = others.length === 0 ? field : { description, anyOf: [...alternatives(shape), ...others] };
    fields.set(name, wide);
    for (const [alias, meant] of aliases) {
      if (meant === name) fields.set(alias, { ...wide, description: `Another name for \`${name}\`.` });
    }
  }
  const isStep = kindNames.every((kind) => fields.has(kind));
  return {
    ...schema,
    properties: Object.fromEntries(fields),
    ...(isStep && { oneOf: kindNames.map((kind) => ({ required: [kind] })) }),
  };
}

function alternatives(shape: JsonObject): Json[] {
  return Array.isArray(shape.anyOf) ? shape.anyOf : [shape];
}

function otherSpellings(name: string, field: JsonObject, required: boolean): JsonObject[] {
  const words = [field.enum ?? field.const].flat().filter((word) => typeof word === 'string');
  if (words.length > 0) return [{ type: 'string', pattern: `^(${words.map(inAnyCase).join('|')})$` }];
  if (name === 'id' && field.type === 'string') return [{ type: 'integer' }];
  return nullable.has(name) && !required ? [{ type: 'null' }] : [];
}

function inAnyCase(word: string): string {
  return word.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
}
