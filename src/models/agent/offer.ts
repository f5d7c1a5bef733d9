/** An agent's tools and plans, as a model is shown them. */
import { declarationsIn } from '../../plan/inputs/declarations.js';
import { fnv1a } from '../../protocol/fnv1a.js';
import { isJsonObject, type Json, type JsonObject, type Offer } from '../../protocol.js';
import type { OfferedTool } from '../messages.js';
import { paragraphs } from '../prompt.js';

/** The worker's catalog. Its tools are read at each turn, since an MCP server may list its own late. */
export interface Callable {
  tools: ReadonlyMap<string, { description: string; inputSchema: JsonObject }>;
  denies: (tool: string) => boolean;
}

export interface Offered {
  callee: { tool: string } | { plan: string };
  /** The whole of it, which the arguments are checked against. */
  schema: JsonObject;
  shown: OfferedTool;
}

/** OpenAI's bound, and Gemini's rule for the first character. */
const nameCharacters = 64;
const suffixCharacters = 8;

/** What every provider takes as a name. Two names may give the same. */
export function spelled(name: string): string {
  const plain = name.replaceAll('.', '__').replace(/[^\w-]/g, '_');
  return (/^[a-z_]/i.test(plain) ? plain : `_${plain}`).slice(0, nameCharacters);
}

/** No two names of which this holds are spelled alike. */
function readsBack(name: string): boolean {
  return spelled(name).replaceAll('__', '.') === name;
}

function withSuffix(kind: string, name: string): string {
  const suffix = fnv1a(`${kind} ${name}`).slice(-suffixCharacters);
  return `${spelled(name).slice(0, nameCharacters - suffixCharacters - 1)}_${suffix}`;
}

/** Providers want an object with `properties`, and refuse these at the top. */
const refusedAtTop = ['oneOf', 'anyOf', 'allOf', 'not', 'enum', 'const'];

function shownAs(name: string, description: string, { $schema, ...schema }: JsonObject): OfferedTool {
  const entries = Object.entries(schema);
  const moved = entries.filter(([keyword]) => refusedAtTop.includes(keyword));
  const kept = Object.fromEntries(entries.filter((entry) => !moved.includes(entry)));
  const rule = moved.length > 0 && `The arguments must also meet: ${JSON.stringify(Object.fromEntries(moved))}`;
  const properties = isJsonObject(schema.properties) ? schema.properties : {};
  return { name, description: paragraphs(description, rule), inputSchema: { ...kept, type: 'object', properties } };
}

/** A `$ref` in a declaration counts from that declaration, which here is one of the properties. */
function asProperty(name: string, schema: JsonObject): Json {
  if ('$id' in schema) return schema;
  const moved = JSON.stringify(schema, (key, value: unknown) =>
    key === '$ref' && typeof value === 'string' ? value.replace(/^#(?=\/|$)/, () => `#/properties/${name}`) : value,
  );
  // JSON.parse gives nothing but JSON values.
  return JSON.parse(moved) as Json;
}

function schemaOfInputs(inputs: Json): JsonObject {
  const declared = [...declarationsIn(inputs).values()];
  const properties = declared.map(({ name, schema, fallback }): [string, Json] => [
    name,
    schema ? asProperty(name, schema) : { ...(fallback !== undefined && { default: fallback }) },
  ]);
  const required = declared.filter(({ fallback }) => fallback === undefined).map(({ name }) => name);
  return { type: 'object', properties: Object.fromEntries(properties), required, additionalProperties: false };
}

/** By the name that the model sees. Clashes are judged against the whole catalog, so another offer renames nothing. */
export function offeredIn(offer: Offer, { tools, denies }: Callable): Map<string, Offered> {
  const uses = new Map<string, number>();
  for (const name of [...tools.keys()].map(spelled)) uses.set(name, (uses.get(name) ?? 0) + 1);
  const ofTools = offer.tools.flatMap((tool): Offered[] => {
    const found = tools.get(tool);
    if (!found || denies(tool)) return [];
    const name = readsBack(tool) || uses.get(spelled(tool)) === 1 ? spelled(tool) : withSuffix('tool', tool);
    return [
      { callee: { tool }, schema: found.inputSchema, shown: shownAs(name, found.description, found.inputSchema) },
    ];
  });
  const ofPlans = offer.plans.map(({ name: plan, description, inputs }): Offered => {
    const name = readsBack(plan) && !uses.has(spelled(plan)) ? spelled(plan) : withSuffix('plan', plan);
    const schema = schemaOfInputs(inputs);
    return { callee: { plan }, schema, shown: shownAs(name, description ?? '', schema) };
  });
  return new Map([...ofTools, ...ofPlans].map((offered) => [offered.shown.name, offered]));
}
