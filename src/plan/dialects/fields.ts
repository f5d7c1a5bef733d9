/** Reads an object of another format, and remembers what was left unread so that none of it is lost. */
import { z } from 'zod';
import { type Diagnostic, isJsonObject, type Json, type JsonObject, own } from '../../protocol.js';
import { makeDiagnostic } from '../diagnostic.js';
import { formatPath, parsePath, type Path } from '../path.js';
import { zodDiagnostics } from '../zod-diagnostics.js';

export const text = z.string();
export const name = z.string().min(1);
export const id = z.union([name, z.number()]);
export const ids = z.union([z.array(id), id]);
export const object = z.record(z.string(), z.unknown()).pipe(z.custom<JsonObject>());
export const list = z.array(z.custom<Json>());
export const anything = z.custom<Json>();

export class Fields {
  private readonly taken = new Set<string>();
  private readonly children = new Map<string, Fields | Fields[]>();

  constructor(
    readonly value: JsonObject,
    readonly path: Path,
    private readonly faults: Diagnostic[],
  ) {}

  at(...keys: Path): Path {
    return [...this.path, ...keys];
  }

  /** Null counts as absent: these formats write it for every field that is not set. */
  has(key: string): boolean {
    return (own(this.value, key) ?? null) !== null;
  }

  /** Reads a field that also stays in `rest`. Undefined if it is absent or at fault. */
  peek<T>(key: string, schema: z.ZodType<T>): T | undefined {
    return this.has(key) ? this.check(key, schema) : undefined;
  }

  take<T>(key: string, schema: z.ZodType<T>): T | undefined {
    this.taken.add(key);
    return this.peek(key, schema);
  }

  require<T>(key: string, schema: z.ZodType<T>): T | undefined {
    this.taken.add(key);
    return this.check(key, schema);
  }

  child(key: string): Fields | undefined {
    const value = this.peek(key, object);
    const child = value && new Fields(value, this.at(key), this.faults);
    if (child) this.children.set(key, child);
    return child;
  }

  /** The objects of a list. What the caller leaves unread of them is its own to keep. */
  items(key: string): Fields[] {
    return (this.take(key, list) ?? []).flatMap((item, index) => {
      if (isJsonObject(item)) return [new Fields(item, this.at(key, index), this.faults)];
      this.refuse(this.at(key, index), `Each entry of "${key}" must be an object.`);
      return [];
    });
  }

  /** Like `items`, but what is left of them stays in this object's `rest`. */
  keptItems(key: string): Fields[] {
    const items = this.items(key);
    this.children.set(key, items);
    return items;
  }

  refuse(path: Path, message: string, hint?: string): void {
    this.faults.push(makeDiagnostic('schema', path, message, hint));
  }

  rest(): JsonObject {
    const entries = Object.entries(this.value).flatMap(([key, value]): [string, Json][] => {
      const child = this.children.get(key);
      if (!child) return this.taken.has(key) ? [] : [[key, value]];
      const left = Array.isArray(child) ? child.map((item) => item.rest()) : child.rest();
      return [left].flat().some((part) => Object.keys(part).length > 0) ? [[key, left]] : [];
    });
    return Object.fromEntries(entries);
  }

  private check<T>(key: string, schema: z.ZodType<T>): T | undefined {
    const value = own(this.value, key);
    // No schema here changes a value, and zod's copy would lose a key named __proto__.
    if (schema.safeParse(value).success) return value as T;
    const holder = { [key]: value };
    const { error } = z.object({ [key]: schema }).safeParse(holder);
    for (const fault of error ? zodDiagnostics(error, holder) : []) {
      this.faults.push({ ...fault, path: formatPath(this.at(...parsePath(fault.path))) });
    }
    return undefined;
  }
}
