import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { findTemporal } from '../../src/local/binary.js';

let home: string;

function program(name: string, body: string) {
  const file = path.join(home, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return file;
}

const temporal = (name: string, server = '1.31.0') => program(name, `echo "temporal version 0 (Server ${server})"`);

beforeEach(() => {
  home = fs.mkdtempSync(path.join(os.tmpdir(), 'dplan-binary-'));
  vi.stubEnv('PATH', path.join(home, 'bin'));
  vi.stubEnv('XDG_CACHE_HOME', path.join(home, 'cache'));
  vi.stubEnv('DPLAN_TEMPORAL_CLI', '');
});

afterEach(() => {
  vi.unstubAllEnvs();
  fs.rmSync(home, { recursive: true, force: true });
});

test('the variable beats the earlier choice, which beats PATH, which beats the cache', async () => {
  const [named, earlier] = [temporal('named'), temporal('earlier')];
  const [onPath, cached] = [temporal('bin/temporal'), temporal('cache/durable-plan/temporal-1.7.0')];

  vi.stubEnv('DPLAN_TEMPORAL_CLI', named);
  expect(await findTemporal({ earlier })).toBe(named);
  vi.stubEnv('DPLAN_TEMPORAL_CLI', '');
  expect(await findTemporal({ earlier })).toBe(earlier);
  fs.rmSync(earlier);
  expect(await findTemporal({ earlier })).toBe(onPath);
  temporal('bin/temporal', '1.22.4');
  expect(await findTemporal({ earlier })).toBe(cached);
});

test('a variable that names no program is refused', async () => {
  vi.stubEnv('DPLAN_TEMPORAL_CLI', home);
  await expect(findTemporal()).rejects.toThrow(/DPLAN_TEMPORAL_CLI is .*not an executable file/);
});

test('what conda installs goes into the cache, and nothing else stays there', async () => {
  program('bin/mamba', `/bin/mkdir -p "$5/bin" && /bin/cp "${temporal('package')}" "$5/bin/temporal"`);

  expect(await findTemporal()).toBe(path.join(home, 'cache/durable-plan/temporal-1.7.0'));
  expect(fs.readdirSync(path.join(home, 'cache/durable-plan'))).toEqual(['temporal-1.7.0']);
});

test('when none can be had, the message says what was tried and how to install one', async () => {
  temporal('bin/temporal', '1.22.4');
  // A cache that is a file stops the download before it begins.
  program('cache', '');

  await expect(findTemporal()).rejects.toThrow(/not version 1\.31 or later.*download site.*Install the Temporal CLI/s);
});
