/** What a JSON Schema says of a value's type and keys. A shape may allow more than its schema, and never less. */
import { limits } from '../../limits.js';
import { isJsonObject, type Json, type JsonObject, own } from '../../protocol.js';
import { valueAt } from '../path.js';

type Key = string | number;

export interface Shape {
  /** Empty if no value fits. A whole number is a `number`. */
  types: readonly string[];
  /** The keys that it declares. */
  keys: readonly string[];
  child: (key: Key) => Shape;
}

const allTypes = ['string', 'number', 'boolean', 'array', 'object', 'null'];

export const anything: Shape = { types: allTypes, keys: [], child: () => anything };
const nothing: Shape = { types: [], keys: [], child: () => nothing };

/** Remembers its children, since schemas that share parts would otherwise take exponential time. */
function makeShape(types: readonly string[], keys: readonly string[], find: Shape['child']): Shape {
  const children = new Map<Key, Shape>();
  const child = (key: Key): Shape => {
    const found = children.get(key) ?? find(key);
    children.set(key, found);
    return found;
  };
  return { types, keys: [...new Set(keys)], child };
}

function combine(mode: 'some' | 'every', shapes: readonly Shape[]): Shape {
  const [first, second] = shapes;
  if (first && !second) return first;
  const types = allTypes.filter((type) => shapes[mode]((shape) => shape.types.includes(type)));
  const keys = shapes.flatMap((shape) => shape.keys);
  const childrenAt = (key: Key): Shape[] => [...new Set(shapes.map((shape) => shape.child(key)))];
  return makeShape(types, keys, (key) => combine(mode, childrenAt(key)));
}

export function listShape(element: Shape): Shape {
  return makeShape(['array'], [], (key) => (typeof key === 'number' ? element : nothing));
}

export function objectShape(fields: Record<string, Shape>): Shape {
  const known = new Map<Key, Shape>(Object.entries(fields));
  return makeShape(['object'], Object.keys(fields), (key) => known.get(key) ?? nothing);
}

export const numberShape = makeShape(['number'], [], () => nothing);
export const textShape: Shape = makeShape(['string'], [], (key) => (typeof key === 'number' ? textShape : nothing));

/** The element at any index of a list. */
export function elementOf(list: Shape): Shape {
  return list.child(-1);
}

/** An index that names no key of an object. */
const inList = Infinity;

/** The element of a value that is known to be a list, whatever else its schema allows. */
export function itemOf(list: Shape): Shape {
  return list.child(inList);
}

const byRoot = new WeakMap<JsonObject, Shape>();

export function shapeOf(schema: JsonObject | undefined): Shape {
  if (!schema) return anything;
  const shape = byRoot.get(schema) ?? new SchemaReader(schema).read(schema);
  byRoot.set(schema, shape);
  return shape;
}

export function typeOf(value: Json): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

function declaredTypes(schema: JsonObject): readonly string[] {
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (Array.isArray(values)) return allTypes.filter((type) => values.some((value) => typeOf(value) === type));
  const named = [schema.type ?? []].flat().map((type) => (type === 'integer' ? 'number' : type));
  const types = allTypes.filter((type) => named.includes(type));
  if (types.length === 0) return allTypes;
  return schema.nullable === true ? [...new Set([...types, 'null'])] : types;
}

class SchemaReader {
  private readonly shapes = new Map<JsonObject, Shape>();

  constructor(private readonly root: JsonObject) {}

  read(schema: unknown, depth = 0): Shape {
    if (schema === false) return nothing;
    if (!isJsonObject(schema) || depth > limits.nestingDepth) return anything;
    // An `$id` starts a document of its own, with its own references.
    if (schema !== this.root && typeof schema.$id === 'string') return anything;
    const known = this.shapes.get(schema);
    if (known) return known;
    // This is what a schema that refers to itself finds.
    this.shapes.set(schema, anything);
    const shape = this.whole(schema, depth + 1);
    this.shapes.set(schema, shape);
    return shape;
  }

  private whole(schema: JsonObject, depth: number): Shape {
    if (typeof schema.$ref === 'string') return this.read(this.target(schema.$ref), depth);
    const parts = (list: Json | undefined): Shape[] =>
      Array.isArray(list) ? list.map((part) => this.read(part, depth)) : [];
    const unions = [parts(schema.anyOf), parts(schema.oneOf)].filter((options) => options.length > 0);
    const others = [...parts(schema.allOf), ...unions.map((options) => combine('some', options))];
    return combine('every', [this.plain(schema), ...others]);
  }

  private target(reference: string): unknown {
    const [document, ...keys] = reference.split('/');
    const path = keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
    return document === '#' ? valueAt(this.root, path) : undefined;
  }

  private plain(schema: JsonObject): Shape {
    const types = declaredTypes(schema);
    const properties = isJsonObject(schema.properties) ? schema.properties : {};
    return makeShape(types, Object.keys(properties), (key) => {
      const options: Shape[] = [];
      if (types.includes('object') && key !== inList) {
        const rest = schema.patternProperties === undefined ? schema.additionalProperties : true;
        options.push(this.read(own(properties, String(key)) ?? rest));
      }
      if (types.includes('array') && typeof key === 'number') options.push(this.element(schema, key));
      if (types.includes('string')) options.push(textShape.child(key));
      return combine('some', options);
    });
  }

  private element({ prefixItems, items }: JsonObject, index: number): Shape {
    const tuple = prefixItems ?? items;
    return this.read(Array.isArray(tuple) ? tuple[index] : items);
  }
}
