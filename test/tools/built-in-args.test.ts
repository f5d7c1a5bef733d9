// Writes the types that `definePlan` holds built-in tools to. After changing a tool, run `npx vitest run built-in-args --update`.
import { tmpdir } from 'node:os';
import path from 'node:path';
import { format, resolveConfig as prettierConfig } from 'prettier';
import { expect, test } from 'vitest';
import { buildCatalog } from '../../src/catalog/index.js';
import { resolveConfig } from '../../src/config/index.js';

function typeOf(schema) {
  if (schema.enum) return schema.enum.map((option) => JSON.stringify(option)).join(' | ');
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(' | ');
  if (Array.isArray(schema.type)) return schema.type.map((type) => typeOf({ ...schema, type })).join(' | ');
  if (schema.type === 'array') return `(${typeOf(schema.items ?? {})})[]`;
  if (schema.type === 'object') return objectOf(schema);
  return schema.type === 'integer' ? 'number' : (schema.type ?? 'unknown');
}

function objectOf({ properties = {}, required = [], additionalProperties: others = {} }) {
  const fields = Object.entries(properties).map(
    ([name, field]) => `'${name}'${required.includes(name) ? '' : '?'}: ${typeOf(field)}`,
  );
  if (fields.length === 0) return `Record<string, ${others ? typeOf(others) : 'never'}>`;
  return `{ ${fields.join('; ')}${others ? '; [name: string]: unknown' : ''} }`;
}

test('the types of the built-in tools are current', async () => {
  const { tools } = await buildCatalog(resolveConfig({}, tmpdir()));
  const file = path.join(import.meta.dirname, '../../src/tools/built-in-args.ts');
  const text = `/** Written from the tools' schemas by \`npx vitest run built-in-args --update\`. */
    export interface BuiltInArgs {
      ${[...tools].map(([name, { inputSchema }]) => `'${name}': ${objectOf(inputSchema)};`).join('\n')}
    }`;
  await expect(await format(text, { ...(await prettierConfig(file)), filepath: file })).toMatchFileSnapshot(file);
});
