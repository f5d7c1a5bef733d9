/** The schema of a step as a type with comments, in a fraction of the tokens that JSON Schema takes. */
import { z } from 'zod';
import { stepSchema } from '../plan/index.js';
import { isJsonObject, type Json, type JsonObject } from '../protocol.js';

function objectType(properties: JsonObject, required: Json | undefined, root: JsonObject): string {
  const lines = Object.entries(properties).map(([name, field]) => {
    const mark = Array.isArray(required) && required.includes(name) ? '' : '?';
    const note = isJsonObject(field) && typeof field.description === 'string' ? ` // ${field.description}` : '';
    return `${name}${mark}: ${typeOf(field, root)}${note}`.replace(/^/gm, '  ');
  });
  return `{\n${lines.join('\n')}\n}`;
}

/** The format has two recursive types, a list of steps and any JSON value, and only those are references. */
function referredType(reference: string, { $defs }: JsonObject): string {
  if (reference === '#') return 'Step';
  const target = isJsonObject($defs) ? $defs[reference.replace('#/$defs/', '')] : undefined;
  return isJsonObject(target) && target.type === 'array' ? 'Step[]' : 'any';
}

function typeOf(schema: Json | undefined, root: JsonObject): string {
  if (!isJsonObject(schema)) return 'any';
  const { $ref, anyOf, enum: words, type, items, properties, required } = schema;
  if (typeof $ref === 'string') return referredType($ref, root);
  if (Array.isArray(words)) return words.map((word) => JSON.stringify(word)).join(' | ');
  if (Array.isArray(anyOf)) return anyOf.map((each) => typeOf(each, root)).join(' | ');
  if (isJsonObject(properties)) return objectType(properties, required, root);
  if (type === 'array') return `Array<${typeOf(items, root)}>`;
  if (Array.isArray(type)) return type.map((each) => typeOf({ type: each }, root)).join(' | ');
  return typeof type === 'string' ? type : 'any';
}

export function stepFormat(): string {
  // What zod gives is plain JSON.
  const schema = z.toJSONSchema(stepSchema, { io: 'input' }) as JsonObject;
  return `type Step = ${typeOf(schema, schema)}`;
}
