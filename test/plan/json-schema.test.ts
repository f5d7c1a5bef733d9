import { expect, it } from 'vitest';
import { schemaFault, schemaProblems } from '../../src/plan/index.js';
import type { Json, JsonObject } from '../../src/protocol.js';

const text = { type: 'string' };

it.each<[JsonObject, Json, string]>([
  [{ $schema: 'http://json-schema.org/draft-07/schema#', items: [text] }, [1], '"[0]" must be text, not 1.'],
  [
    { $schema: 'https://json-schema.org/draft/2019-09/schema', unevaluatedProperties: false },
    { a: 1 },
    'Unknown key "a".',
  ],
  [{ $schema: 'https://json-schema.org/draft/2020-12/schema', prefixItems: [text] }, [1], '"[0]" must be text, not 1.'],
  [{ items: [text] }, [1], '"[0]" must be text, not 1.'],
  [{ required: ['constructor'] }, {}, 'The key "constructor" is missing.'],
  [{ anyOf: [text, { type: 'null' }] }, 1, 'The value must be text or null, not 1.'],
  [{ anyOf: [{ type: 'object', required: ['a'] }, { type: 'null' }] }, {}, 'The key "a" is missing.'],
  [{ properties: { 'a/b': { enum: ['x', 2] } } }, { 'a/b': 1 }, '"["a/b"]" must be "x" or 2, not 1.'],
  [{ pattern: '^\\_$', format: 'odd', 'x-note': 1 }, 'a', 'The value must match pattern "^\\_$".'],
])('%j refuses %j', (schema, value, message) => {
  expect(schemaFault(schema)).toBeNull();
  expect(schemaProblems(schema, value)).toMatchObject([{ message }]);
});

it('keeps two schemas with one $id apart', () => {
  expect(schemaProblems({ $id: 'same', type: 'string' }, 'a')).toEqual([]);
  expect(schemaProblems({ $id: 'same', items: text }, ['a', 1])).toMatchObject([{ path: [1] }]);
});

it.each<JsonObject>([{ type: 'strng' }, { required: true }, { $ref: '#/nowhere' }, { pattern: '(' }])(
  'says why %j does not compile',
  (schema) => {
    expect(schemaFault(schema)).toEqual(expect.any(String));
  },
);
