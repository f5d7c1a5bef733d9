import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { buildCatalog } from '../../src/catalog/index.js';
import { configSchema, resolveConfig } from '../../src/config/index.js';
import { checkPlan, readDocument } from '../../src/plan/index.js';
import { testFileSchema, testSchema } from '../../src/testing/schema.js';

const root = path.join(import.meta.dirname, '../..');
const pages = [
  'README.md',
  ...readdirSync(path.join(root, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const textOf = (page) => readFileSync(path.join(root, page), 'utf8');
const { tools } = await buildCatalog(resolveConfig({}, tmpdir()));

/** The docs make up tools of the reader's own, so only the built-in ones are held to their schemas. */
function faultsOf(plan, excused = []) {
  const builtIn = /"(filesystem|git|github|shell|http|system)\./;
  return checkPlan(plan, { tools })
    .diagnostics.filter(
      ({ severity, code, message }) =>
        severity === 'error' && !excused.includes(code) && (code !== 'unknown_tool' || builtIn.test(message)),
    )
    .map(({ path, message }) => `${path}: ${message}`);
}

/** A block is a plan, a few steps or fields out of one, a config, or a test. */
function blockFaults(text) {
  const { value, diagnostics } = readDocument(text, 'block.yaml');
  if (value === undefined) return diagnostics.map(({ message }) => message);
  const fragment = ['unknown_step', 'unknown_input'];
  if (Array.isArray(value)) return faultsOf({ steps: value }, fragment);
  if ('tests' in value) return testFileSchema.safeParse(value).error?.issues ?? [];
  if ('mocks' in value || 'decisions' in value) return testSchema.safeParse(value).error?.issues ?? [];
  if ('steps' in value || 'rolling' in value) return faultsOf(value);
  if (Object.keys(value).every((key) => key in configSchema.shape))
    return configSchema.safeParse(value).error?.issues ?? [];
  return faultsOf({ ...value, steps: [] }, fragment);
}

describe.each(pages)('%s', (page) => {
  test('its plans and configs pass their checks', () => {
    const blocks = [...textOf(page).matchAll(/^```yaml\n(.*?)^```/gms)].map(([, text]) => text);
    expect(blocks.flatMap(blockFaults)).toEqual([]);
  });

  test('its links lead to files', () => {
    const targets = [...textOf(page).matchAll(/\]\((?!https?:|#)([^)#\s]+)/g)].map(([, target]) => target);
    expect(targets.filter((target) => !existsSync(path.join(root, path.dirname(page), target)))).toEqual([]);
  });
});

test('a wrong argument in a block is found', () => {
  expect(blockFaults('- { id: a, tool: git.log, args: { limt: 1 } }')).toHaveLength(1);
});

test('the README leads to every page', () => {
  expect(pages.slice(1).filter((page) => !textOf('README.md').includes(`(${page})`))).toEqual([]);
});
