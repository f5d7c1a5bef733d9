import { expect, test } from 'vitest';
import { runErrorTypes, stepErrorTypes } from '../../src/protocol/error-types.js';
import { filesUnder, textOf } from './manual.js';

const makers = [
  /\{\s+type: '(\w+)',\s+message\b/g,
  /\b(?:callError|ExpressionError|return failure)\('(\w+)'/g,
  /new ToolError\([^;]*?\{\s+type: '(\w+)'/g,
  /\?\? '(\w+_error)'/g,
];
const sources = filesUnder('src', /^(activities|calls|engine|expression|models|sandbox|tools|workflows)\/.*\.ts$/);
/** These have only the shape: a warning of the AI SDK, and an activity's request that Temporal try it again. */
const notErrors = ['other', 'not_yet'];

test('the reference has every type of error that the source gives, and no other', () => {
  const text = sources.map(textOf).join('\n');
  const given = new Set(makers.flatMap((maker) => [...text.matchAll(maker)].map(([, type]) => type)));
  expect([...given].sort()).toEqual([...Object.keys({ ...stepErrorTypes, ...runErrorTypes }), ...notErrors].sort());
});
