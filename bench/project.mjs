// A project in a temporary folder, so that a benchmark's runs never land in the caller's own cluster or project.
import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { toConfig } from '../dist/config/index.js';
import { stopStack } from '../dist/local/index.js';

export const main = path.join(import.meta.dirname, '../dist/cli/main.js');

export async function scratchProject(settings = {}) {
  for (const name of Object.keys(process.env)) if (/^(TEMPORAL_|DPLAN_CONFIG$)/.test(name)) delete process.env[name];
  const cwd = await mkdtemp(path.join(os.tmpdir(), 'dplan-bench-'));
  const config = { tools: [path.join(import.meta.dirname, 'tools.mjs')], ...settings };
  await writeFile(path.join(cwd, 'dplan.config.json'), JSON.stringify(config));
  const interrupt = new AbortController();
  // Under npm one Ctrl-C arrives twice, and the second must not cut the clean-up short.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => interrupt.abort());
  const dplan = async (...args) => {
    const { stdout } = await promisify(execFile)(process.execPath, [main, ...args, '--json'], {
      cwd,
      maxBuffer: Infinity,
    });
    return JSON.parse(stdout);
  };
  const down = async () => stopStack(await toConfig(undefined, cwd));
  const remove = async () => {
    await down();
    await rm(cwd, { recursive: true, force: true });
  };
  return { cwd, dplan, down, interrupt, remove };
}
