import { expect, test } from 'vitest';
import { escapeText, expand, expandArgs, expandText, hasExpression } from '../../src/expression/index.js';
import { failure } from './failure.js';

const scope = { n: 2, xs: [1, 'a', null], data: '${{ secrets.TOKEN }}' };

test.each([
  ['${{ xs }}', [1, 'a', null]],
  ['${{n}}${{n}}', '22'],
  [' ${{ xs }} ${{ xs[1] }} ${{ n > 1 }} }}', ' [1,"a",null] a true }}'],
  ["${{ '}}' }}", '}}'],
  ["${{ {'a': {'b': n}}}}", { a: { b: 2 } }],
  ['{"n":${{n}}}', '{"n":2}'],
  ['a ${{ data }}', 'a ${{ secrets.TOKEN }}'],
])('expands %s', (text, expected) => {
  // The second is parsed from the cache.
  expect(expand([text, text], scope)).toEqual([expected, expected]);
});

test('keys are not expanded, and __proto__ is one of them', () => {
  const value = JSON.parse('{"${{ n }}": 1, "__proto__": {"a": ["${{ n }}"]}}');
  expect(JSON.stringify(expand(value, scope))).toBe('{"${{ n }}":1,"__proto__":{"a":[2]}}');
});

test('expandText gives text for a whole expression too', () => {
  expect(['${{ xs }}', '${{ xs[1] }}', ''].map((text) => expandText(text, scope))).toEqual(['[1,"a",null]', 'a', '']);
});

test.each(['${{', '$${{{ a }}}', "${{ '${{' }}", '$&', ''])('escaped %j expands to itself', (text) => {
  expect(expand(escapeText(text), {})).toBe(text);
});

test('only the full marker is an expression', () => {
  expect(['${{', '${a}', '{{ a }}'].map(hasExpression)).toEqual([true, false, false]);
});

test('secrets stay as written and get slots, which data cannot forge', () => {
  const args = { a: ['${{secrets.A}}'], b: 'x ${{ data }} ${{ secrets.B }}!', c: '${{ data }}' };
  expect(expandArgs(args, scope)).toEqual({
    args: { a: ['${{secrets.A}}'], b: 'x ${{ secrets.TOKEN }} ${{ secrets.B }}!', c: scope.data },
    secrets: [
      { path: ['a', 0], parts: [{ secret: 'A' }] },
      { path: ['b'], parts: ['x ${{ secrets.TOKEN }} ', { secret: 'B' }, '!'] },
    ],
  });
});

test.each(['secrets', "secrets.A + ''", 'secrets.A.b', 'secrets.A.upper()', 'secrets[data]'])(
  '%s is refused',
  (source) => expect(failure(() => expandArgs({ a: '${{' + source + '}}' }, scope)).hint).toMatch(/larger/),
);

test('a secret is unknown outside arguments', () => {
  expect(failure(() => expand('${{ secrets.A }}', scope)).type).toBe('expression');
});
