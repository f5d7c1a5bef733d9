import { expect, test } from 'vitest';
import { analyseExpression, analyseTemplate, nearest } from '../../src/expression/index.js';
import { failure } from './failure.js';

test.each([
  ["steps.1.output['a b'][-1]", ['steps/1/output/a b/-1']],
  ['a.b[c.d].e + a.f.get(g)[h:]', ['a/b?', 'c/d', 'a/f?', 'g', 'h']],
  ['[x.a + y for x, z in x.all if z > w for y in z]', ['x/all', 'w']],
  ['[[x for x in xs], x]', ['xs', 'x']],
  ['isinstance(a, (int, str)) and max(b, default={c: -d}) if e else f', ['a', 'b', 'c', 'd', 'e', 'f']],
])('references of %s', (source, expected) => {
  const { references } = analyseExpression(source);
  expect(references.map((it) => [it.name, ...it.path].join('/') + (it.dynamic ? '?' : ''))).toEqual(expected);
});

test('bare is set for a plain reference alone', () => {
  expect(analyseExpression('${{ steps.1.output[0] }}').bare).toEqual({
    name: 'steps',
    path: ['1', 'output', 0],
    dynamic: false,
  });
  expect(['a[b]', 'a.keys()', 'a + 1', '1'].filter((source) => analyseExpression(source).bare)).toEqual([]);
});

test('whole is set for exactly one expression', () => {
  const shapes = ['${{ a }}', '${{ a }} ', '${{ a }}${{ b }}', 'a'].map(analyseTemplate);
  expect(shapes.map((it) => `${it.expressions.length} ${it.whole}`)).toEqual([
    '1 true',
    '1 false',
    '2 false',
    '0 false',
  ]);
});

test.each([
  ['a && b', /"and"/],
  ['a || b', /"or"/],
  ['!a', /"not"/],
  ['a === b', /"=="/],
  ['a = b', /"=="/],
  ['a is 1', /"=="/],
  ['a.0', /brackets/],
  ['007', /leading zeros/],
  ['length(a)', /"len"/],
  ['a.startsWith(b)', /"startswith"/],
  ['a.constructor()', /methods are/],
  ['sorted(a, key=b)', /reverse=/],
  ['${{ a', /marker/],
])('%s gets a hint', (source, hint) => expect(failure(() => analyseExpression(source)).hint).toMatch(hint));

test.each(['', '${{ }}', '1 +', '(1', "'a", 'a b', 'len()', 'a[]', 'a if b', 'isinstance(a, b)', "'\\x1'"])(
  '%j does not parse',
  (source) => expect(failure(() => analyseExpression(source)).type).toBe('expression'),
);

test.each([
  ['git.comit', 'git.commit'],
  ['commit', 'git.commit'],
  ['ARGS', 'args'],
  ['agrs', 'args'],
  ['banana', undefined],
])('the nearest name to %s', (name, expected) => {
  expect(nearest(name, new Set(['git.log', 'git.commit', 'args']))).toBe(expected);
});
