import { expect, test } from 'vitest';
import { evaluate, expand, ExpressionError } from '../../src/expression/index.js';
import { limits } from '../../src/limits.js';
import { failure } from './failure.js';
import { generate, randomPicker, scope as small } from './generate.js';

const size = limits.outputBytes;
const nest = () => JSON.parse('['.repeat(50_000) + ']'.repeat(50_000));
const scope = { big: 'a'.repeat(size), deep: nest(), twin: nest() };

test.each([
  ['len(range(100000))', 100_000],
  ['sum(range(100000))', 4_999_950_000],
  ['sum(x * 2 for x in range(100000))', 9_999_900_000],
  ['sorted([x * 7919 % 100000 for x in range(100000)])[-1]', 99_999],
  ['len(big + big)', 2 * size],
  ['len(from_json(to_json(big)))', size],
  ["(big + '😀')[-2:]", 'a😀'],
  ["'a' * 100000 + 'b' + 'a' * 100000 in big", false],
  ['1' + '+1'.repeat(4999), 5000],
  ["'a'" + '[0]'.repeat(3000), 'a'],
  ['len([1 ' + 'for a in "a" '.repeat(700) + '])', 1],
  ['[] * 9007199254740991', []],
])('large case %# works', (source, expected) => expect(evaluate(source, scope)).toEqual(expected));

test('large text passes through whole', () => {
  const results = expand(['${{ big + big }}', '${{ to_json(big) }}', '<${{ big }}>'], scope) as string[];
  expect(results.map((text) => text.length)).toEqual([2 * size, size + 2, size + 2]);
});

test.each([
  'range(10 ** 12)',
  "'a' * 10 ** 10",
  '[0] * 10 ** 10',
  '[1 for xs in [range(2000)] for a in xs for b in xs]',
  '[[[[0] * 1000] * 1000] * 1000] * 1000',
  'str([big] * 1000)',
  'big.join([big] * 100)',
  "big.replace('a', big)",
  "big.split('a')",
  '[len(big) for x in range(1000)]',
  'sum([[0]] * 100000, [])',
  "from_json('[' * 100000 + ']' * 100000)",
  "from_json('[' + '[],' * 5000000 + '0]')",
  'deep == twin',
  'to_json(deep)',
  '('.repeat(4000) + '1' + ')'.repeat(4000),
  '-'.repeat(9000) + '1',
  'not '.repeat(2000) + '1',
  '1**'.repeat(3000) + '1',
  '[1 for ' + '('.repeat(4000) + 'a' + ')'.repeat(4000) + ' in []]',
  '1' + '+1'.repeat(5000),
  `'${'a'.repeat(20_000)}'`,
])('excess %# is a limit', (source) => {
  expect(failure(() => evaluate(source, scope)).type).toBe('limit');
  expect(failure(() => expand('${{' + source + '}}', scope)).type).toBe('limit');
});

test('the expressions of one value are bounded together', () => {
  expect(failure(() => expand('${{ big }}'.repeat(100), scope)).type).toBe('limit');
  expect(failure(() => expand(Array(1000).fill('${{ len(big) }}'), scope)).type).toBe('limit');
  expect(failure(() => expand(scope.deep, {})).type).toBe('limit');
});

test('mangled expressions give JSON or an ExpressionError', () => {
  const pick = randomPicker(2);
  const noise = [...'()[]{}\'",.:\\-*9e =', '', ' for ', ' if ', 'steps.', '}}', '${{'];
  for (const source of generate(2, 3000)) {
    const characters = [...source];
    characters[pick([...characters.keys()])] = pick(noise);
    const mangled = characters.join('');
    let result;
    try {
      result = expand('${{' + mangled + '}}', small);
    } catch (error) {
      expect(error, mangled).toBeInstanceOf(ExpressionError);
      continue;
    }
    expect(JSON.parse(JSON.stringify(result)), mangled).toEqual(result);
  }
});
