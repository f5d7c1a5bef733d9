// Runs before each test file. Files share a process, so that the packages and src/ are loaded once. Each still gets
// the environment and limits that the process began with, real timers, a Temporal runtime and its own test helpers.
import { fileURLToPath } from 'node:url';
import { Runtime } from '@temporalio/worker';
import { vi } from 'vitest';
import { limits } from '../../src/limits.js';

vi.useRealTimers();
vi.restoreAllMocks();
vi.unstubAllGlobals();
vi.unstubAllEnvs();

const original = (globalThis[Symbol.for('dplan.test.environment')] ??= { ...process.env });
for (const name of Object.keys(process.env)) if (!(name in original)) delete process.env[name];
Object.assign(process.env, original);

// A runtime that never had a connection, as under a mock activity, would stay and impose its logger and heartbeats.
await Runtime._instance?.shutdownIfIdle();
Runtime.defaultOptions = {};

const originalLimits = (globalThis[Symbol.for('dplan.test.limits')] ??= JSON.stringify(limits));
if (JSON.stringify(limits) === originalLimits) {
  // Vitest's own function resets all modules or none.
  const { evaluatedModules } = globalThis.__vitest_worker__;
  const tests = fileURLToPath(new URL('..', import.meta.url)).replaceAll('\\', '/');
  for (const module of evaluatedModules.idToModuleMap.values())
    if (module.file.startsWith(tests)) evaluatedModules.invalidateModule(module);
} else {
  // A module may have copied a limit that an earlier file changed.
  vi.resetModules();
}
