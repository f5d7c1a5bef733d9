import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { dplan } from './project.js';

const cwd = mkdtempSync(join(tmpdir(), 'dplan validate '));
afterAll(() => {
  rmSync(cwd, { recursive: true });
});

// Temporal's packages are CommonJS, so they reach this cache even when they are imported.
const probe = `process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')));`;

test('validate shows a warning, passes the plan, and loads no Temporal code', () => {
  const steps = [
    { id: 'a', wait: 1 },
    { id: 'b', task: '${{ steps.a.error }}' },
  ];
  writeFileSync(join(cwd, 'probe.cjs'), probe);
  writeFileSync(join(cwd, 'my plan.json'), JSON.stringify({ steps }));
  const args = ['--require', './probe.cjs', dplan, 'validate', 'my plan.json'];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8', env: {} });
  expect(stdout).toMatch(/warning unreachable_handler.*my plan.json: valid, 1 warning/s);
  expect(status).toBe(0);
  expect(stderr).toContain('probe.cjs');
  expect(stderr).not.toContain('@temporalio');
});
