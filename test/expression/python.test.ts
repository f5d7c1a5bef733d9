import { execFileSync, spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { evaluate, ExpressionError } from '../../src/expression/index.js';
import { generate, scope } from './generate.js';

const seed = Number(process.env.SEED ?? 1);
const program = `
import json, sys
scope, sources = json.load(sys.stdin.buffer)
def run(source):
    try:
        return {'value': eval(source, dict(scope))}
    except (ArithmeticError, LookupError, TypeError, ValueError):
        return 'error'
json.dump([run(source) for source in sources], sys.stdout)
`;

function ours(source: string) {
  try {
    return { value: evaluate(source, scope) };
  } catch (error) {
    if (error instanceof ExpressionError) return 'error';
    throw error;
  }
}

const skip = !process.env.CI && spawnSync('python3', ['-V']).status !== 0;
if (skip) console.warn('python3 was not found, so expressions are not compared with it.');

test.skipIf(skip)(`generated expressions give Python's results (SEED=${seed})`, () => {
  const sources = generate(seed, 5000);
  const input = JSON.stringify([scope, sources]);
  const output = execFileSync('python3', ['-W', 'ignore', '-c', program], { input, encoding: 'utf8', maxBuffer: 1e8 });
  const expected: unknown[] = JSON.parse(output);
  const differences = sources
    .map((source, at) => ({ source, python: JSON.stringify(expected[at]), ours: JSON.stringify(ours(source)) }))
    .filter((result) => result.python !== result.ours);
  expect(differences.slice(0, 10)).toEqual([]);
  expect(expected.filter((result) => result !== 'error').length).toBeGreaterThan(sources.length * 0.7);
});
