import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { buildCatalog } from '../../src/catalog/index.js';
import { checkPlan, schemaFault } from '../../src/plan/index.js';
import { workspace } from './workspace.js';

test('every schema compiles and is closed, every argument is described, and every write is gated', async () => {
  const { tools, undoTools } = (await workspace()).catalog;
  for (const { inputSchema, outputSchema = {} } of [...tools.values(), ...undoTools.values()]) {
    expect([schemaFault(inputSchema), schemaFault(outputSchema)]).toEqual([null, null]);
    expect(inputSchema.additionalProperties).toBe(false);
  }
  for (const tool of tools.values()) {
    for (const each of [tool, ...Object.values(tool.inputSchema.properties)]) expect(each.description).toBeTruthy();
    expect(tool.gatedByDefault).toBe(tool.effect !== 'read');
  }
});

test("a user's tool replaces the built-in one, and has no default gate", async () => {
  const { config } = (await workspace()).catalog;
  const catalog = await buildCatalog(config, [{ name: 'git.push', description: 'Mine', run() {} }]);
  expect(catalog.tools.get('git.push')).toMatchObject({ description: 'Mine', gatedByDefault: false });
});

test.each([
  ['filesystem.write_file.undo', { path: 'a', saved: 'x' }, 'unknown_tool'],
  ['shell.execute_command', { command: 'echo ${{ 1 }}' }, 'unsafe_template'],
  ['shell.execute_command', {}, 'invalid_args'],
  ['shell.execute_command', { command: 'true', argv: ['true'] }, 'invalid_args'],
  ['shell.execute_command', { argv: ['echo', '${{ 1 }}'] }, undefined],
  ['shell.execute_command', { argv: "${{ ['true'] }}" }, undefined],
])('a plan that calls %s with %j gets %s', async (tool, args, code) => {
  const { catalog } = await workspace();
  const { diagnostics } = checkPlan({ steps: [{ id: 'a', tool, args }] }, catalog.checkContext);
  expect(diagnostics.map((each) => each.code)).toEqual(code ? [code] : []);
  if (code === 'invalid_args') expect(diagnostics[0].message).toContain('command');
});

test('an undo is allowed when the tool that it reverses is', async () => {
  const w = await workspace({ a: 'old' }, { policy: { allow: ['filesystem.write_file'] } });
  await w.undo(await w.succeed('filesystem.write_file', { path: 'a', content: 'new' }));
  expect(readFileSync(w.at('a'), 'utf8')).toBe('old');
  expect(w.catalog.denies('filesystem.delete_file.undo')).toBe(true);
});

test.each(['system.get_info', 'system.get_status'])('%s describes this machine', async (tool) => {
  const expected = {
    platform: process.platform,
    architecture: process.arch,
    versions: { node: process.versions.node },
  };
  expect(await (await workspace()).output(tool)).toMatchObject(expected);
});
