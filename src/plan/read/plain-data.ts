/** Turns a plan that code has built into JSON, and refuses all that JSON would change without a word. */
import { limits } from '../../limits.js';
import type { Diagnostic, Json } from '../../protocol.js';
import { messageOf } from '../../thrown.js';
import { makeDiagnostic } from '../diagnostic.js';
import type { Path } from '../path.js';
import { isZodSchema, jsonSchemaOf, oldZodRefusal } from '../zod-schemas.js';
import type { Document } from './document.js';

export function isPlainObject(value: unknown): value is object {
  if (typeof value !== 'object' || value === null) return false;
  const prototype = Reflect.getPrototypeOf(value);
  return prototype === null || Reflect.getPrototypeOf(prototype) === null;
}

export function describeValue(value: unknown): string {
  if (value === undefined || value === null || typeof value === 'number') return String(value);
  if (typeof value !== 'object') return `a ${typeof value}`;
  return Array.isArray(value) ? 'a list' : `an instance of ${value.constructor.name || 'a class'}`;
}

function remedy(value: unknown): string {
  if (value === undefined) return 'Leave it out of the list, or write null.';
  if (typeof value === 'function') return 'Call it here. For a value of the run, write a ${{ }} expression.';
  if (typeof value === 'bigint') return 'Give its digits as text.';
  if (value instanceof Date) return 'Give it as text, with toISOString().';
  if (value instanceof Promise) return 'Await it.';
  const zodRefusal = typeof value === 'object' && value !== null ? oldZodRefusal(value) : undefined;
  return zodRefusal ?? 'Give text, a finite number, true, false, null, a list or a plain object.';
}

/** A field that is `undefined` is dropped, and a zod schema becomes a JSON Schema. */
export function plainData(plan: object): Pick<Document, 'value' | 'diagnostics'> {
  const diagnostics: Diagnostic[] = [];
  const holders = new Set<unknown>();

  function refuse(...fault: Parameters<typeof makeDiagnostic>): null {
    diagnostics.push(makeDiagnostic(...fault));
    return null;
  }

  function copy(value: unknown, path: Path): Json {
    if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
    if (typeof value === 'number' && Number.isFinite(value)) return value;
    if (isZodSchema(value)) {
      try {
        return jsonSchemaOf(value);
      } catch (error) {
        const message = `This zod schema has no JSON Schema: ${messageOf(error)}.`;
        return refuse('schema', path, message, 'Use only types that JSON has.');
      }
    }
    if (!Array.isArray(value) && !isPlainObject(value))
      return refuse('schema', path, `A plan holds only JSON, and this is ${describeValue(value)}.`, remedy(value));
    if (holders.has(value)) return refuse('schema', path, 'This value holds itself.', 'Break the circle.');
    if (holders.size >= limits.nestingDepth)
      return refuse('limit', path, `Values nest more than ${limits.nestingDepth} levels deep.`, 'Flatten them.');
    holders.add(value);
    const copied = copyMembers(value, path);
    holders.delete(value);
    return copied;
  }

  function copyMembers(value: object, path: Path): Json {
    if (Array.isArray(value)) return Array.from(value, (item, index) => copy(item, [...path, index]));
    const given = Object.entries(value).filter(([, item]) => item !== undefined);
    return Object.fromEntries(given.map(([key, item]) => [key, copy(item, [...path, key])]));
  }

  const value = copy(plan, []);
  return { value: diagnostics.length === 0 ? value : undefined, diagnostics };
}
