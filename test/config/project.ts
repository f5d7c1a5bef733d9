import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { onTestFinished, vi } from 'vitest';

/** A folder with these files and no packages, and an environment with no settings, until the test ends. */
export function project(files: Record<string, string> = {}) {
  const root = realpathSync(mkdtempSync(path.join(os.tmpdir(), 'dplan-config-')));
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(path.join(root, name), text);
  }
  for (const name of Object.keys(process.env)) if (/^(TEMPORAL_|DPLAN_CONFIG$)/.test(name)) vi.stubEnv(name, undefined);
  vi.stubEnv('XDG_CONFIG_HOME', root);
  vi.stubEnv('XDG_CACHE_HOME', root);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true });
  });
  return root;
}
