// A project in a temporary folder, so that a benchmark's runs never land in the caller's own cluster or project.
import { execFile } from 'node:child_process';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';

export const main = path.join(import.meta.dirname, '../dist/cli/main.js');

export async function scratchProject() {
  for (const name of Object.keys(process.env)) if (/^(TEMPORAL_|DPLAN_CONFIG$)/.test(name)) delete process.env[name];
  const cwd = await mkdtemp(path.join(os.tmpdir(), 'dplan-bench-'));
  const config = { tools: [path.join(import.meta.dirname, 'tools.mjs')] };
  await writeFile(path.join(cwd, 'dplan.config.json'), JSON.stringify(config));
  const interrupt = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupt.abort());
  const dplan = async (...args) => {
    const { stdout } = await promisify(execFile)(process.execPath, [main, ...args, '--json'], {
      cwd,
      maxBuffer: Infinity,
    });
    return JSON.parse(stdout);
  };
  const remove = async () => {
    await dplan('down');
    await rm(cwd, { recursive: true, force: true });
  };
  return { cwd, dplan, interrupt, remove };
}
