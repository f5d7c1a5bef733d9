import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';

const root = path.join(import.meta.dirname, '../..');

test('docs/built-in-tools.md is what `npm run docs` writes', () => {
  const page = execFileSync(process.execPath, ['scripts/tools-page.mjs', '--print'], { cwd: root, encoding: 'utf8' });
  expect(page).toContain('filesystem.read_file');
  expect(readFileSync(path.join(root, 'docs/built-in-tools.md'), 'utf8')).toBe(page);
});
