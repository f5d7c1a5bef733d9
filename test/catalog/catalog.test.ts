import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';
import { buildCatalog } from '../../src/catalog/index.js';
import { validatePlan } from '../../src/catalog/validate-plan.js';
import { ConfigError, resolveConfig } from '../../src/config/index.js';
import { inBuild } from '../../src/local/build.js';
import { defineTool } from '../../src/tools/tool.js';
import { project } from '../config/project.js';

const fromFiles = (files: Record<string, string>) =>
  buildCatalog(resolveConfig({ tools: Object.keys(files) }, project(files)));
const fromTool = (tool) => buildCatalog(resolveConfig({}, project()), [tool]);
const run = () => 1;
const withZod = `import { z } from 'zod';
  export default [{ name: 'a', input: z.object({ n: z.int().default(2).describe('How many') }), run: () => 1 }];`;

describe('tool modules', () => {
  test.each([
    ['t.mjs', `export default [{ name: 'a', run: () => 1 }];`],
    ['t.cjs', `module.exports = [{ name: 'a', run: () => 1 }];`],
    ['t.ts', `enum N { A = 'a' }; export default [{ name: N.A, run: (): number => 1 }];`],
    ['zod.mjs', withZod],
    ['zod.ts', withZod.replace(`'zod'`, `'zod/v4'`)],
  ])('%s loads with no packages installed', async (name, source) => {
    const tool = (await fromFiles({ [name]: source })).tools.get('a');
    expect(tool.effect).toBe('write');
    expect(await tool.code.run({}, undefined)).toBe(1);
  });

  test('a module that imports durable-plan loads with no packages installed', () => {
    const source = `import { defineTool } from 'durable-plan'; export default [defineTool({ name: 'a', run: () => 1 })];`;
    const config = resolveConfig({ tools: ['ours.mjs'] }, project({ 'ours.mjs': source }));
    // The build is used, since from src/ the whole library would be compiled first.
    const script = `const { buildCatalog } = await import(process.argv[1]);
      const tool = (await buildCatalog(JSON.parse(process.argv[2]))).tools.get('a');
      console.log(JSON.stringify([tool.effect, await tool.code.run({})]));`;
    const args = ['--input-type=module', '-e', script, inBuild('catalog/index.js'), JSON.stringify(config)];
    expect(JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8' }))).toEqual(['write', 1]);
  });

  test("the user's own copy of zod works", async () => {
    const root = project({ 't.mjs': withZod });
    cpSync('node_modules/zod', `${root}/node_modules/zod`, {
      recursive: true,
      filter: (file) => !/\.c?ts$|\.cjs$/.test(file),
    });
    const tool = (await buildCatalog(resolveConfig({ tools: ['t.mjs'] }, root))).tools.get('a');
    expect(tool.inputSchema).toMatchObject({
      properties: { n: { description: 'How many' } },
      additionalProperties: false,
    });
    expect(await tool.code.parseArgs({})).toEqual({ ok: true, args: { n: 2 } });
  });

  test.each([
    ['t.mjs', 'throw new Error("no key")', /t\.mjs.*no key/],
    ['t.mjs', 'import "left-out"', /t\.mjs.*left-out/],
    ['t.ts', 'export default [', /t\.ts.*cannot be loaded/],
    ['t.mjs', 'export const tools = []', /export default \[/],
    ['t.mjs', 'export default [null]', /Tool 1/],
  ])('%s holding `%s` is refused', async (name, source, message) => {
    const error = await fromFiles({ [name]: source }).catch((e) => e);
    expect(error).toBeInstanceOf(ConfigError);
    expect(error.message).toMatch(message);
  });

  test('a missing module is refused', async () => {
    await expect(buildCatalog(resolveConfig({ tools: ['gone.ts'] }, project()))).rejects.toThrow(
      /gone\.ts.*does not exist/,
    );
  });

  test('a duplicate names both modules', async () => {
    const source = `export default [{ name: 'a', run() {} }]`;
    await expect(fromFiles({ 'one.mjs': source, 'two.mjs': source })).rejects.toThrow(/two\.mjs.*one\.mjs/);
  });
});

test.each([
  [{ name: 'a' }, /run/],
  [{ name: 'a b', run }, /only letters/],
  [{ name: 'a', run, efect: 'read' }, /effect/],
  [{ name: 'a', run, input: { type: 'objekt' } }, /cannot be used/],
  [{ name: 'a', run, input: z.string() }, /describe an object/],
  [{ name: 'a', run, input: { n: z.int() } }, /Wrap it/],
  [{ name: 'a', run, input: z3.object({}) }, /zod 3/],
  [{ name: 'a', run, input: z.object({ command: z.string() }), literal: ['cmd'] }, /No argument is named "cmd"/],
])('malformed tool %#', async (tool, message) => {
  await expect(fromTool(tool)).rejects.toThrow(message);
});

test('a zod object refuses unknown arguments unless it is loose', async () => {
  const parse = async (input) =>
    (await fromTool({ name: 'a', input, run })).tools.get('a').code.parseArgs({ n: 1, constructor: 2 });
  expect(await parse(z.object({ n: z.int() }))).toEqual({
    ok: false,
    message: expect.stringContaining('"constructor"'),
  });
  expect(await parse(z.looseObject({ n: z.int() }))).toEqual({ ok: true, args: { n: 1, constructor: 2 } });
});

test('validatePlan checks a plan against the tools that it is given', () => {
  const tools = [defineTool({ name: 'a', input: z.object({ n: z.int(), m: z.int().default(1) }), run })];
  const plan = (args) => ({ steps: [{ id: 's', tool: 'a', args }] });
  expect(validatePlan(plan({ n: 1 }), { tools })).toEqual({ valid: true, diagnostics: [] });
  expect(validatePlan(plan({ n: 1, x: 1 }), { tools })).toMatchObject({
    valid: false,
    diagnostics: [{ code: 'invalid_args' }],
  });
  expect(validatePlan(plan({}), { tools: [] }).diagnostics).toMatchObject([{ code: 'unknown_tool' }]);
  expect(validatePlan(plan({})).valid).toBe(true);
});
