// The tutorial runs the starter's plan.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { writeStarter } from '../../src/cli/starter.js';

test('the config that `dplan init` writes turns the guard on', () => {
  const folder = mkdtempSync(path.join(tmpdir(), 'dplan-starter-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeStarter(folder);
  expect(readFileSync(path.join(folder, 'dplan.config.yaml'), 'utf8')).toMatch(/^policy:\n.*\n {2}guard: true$/m);
});
