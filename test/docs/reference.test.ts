import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { root } from './manual.js';

test('no page of the reference is stale', () => {
  const stale = execFileSync(process.execPath, ['scripts/reference.mjs', '--check'], { cwd: root, encoding: 'utf8' });
  expect(stale, 'Run `npm run docs`.').toBe('');
});
