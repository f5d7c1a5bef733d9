// Runs before each test file. Files share a process, so that the packages are loaded once. Each still gets the
// environment that the process began with, real timers, a Temporal runtime and its own copy of the project's modules.
import { Runtime } from '@temporalio/worker';
import { vi } from 'vitest';

vi.useRealTimers();
vi.unstubAllGlobals();
vi.unstubAllEnvs();

const original = (globalThis[Symbol.for('dplan.test.environment')] ??= { ...process.env });
for (const name of Object.keys(process.env)) if (!(name in original)) delete process.env[name];
Object.assign(process.env, original);

// A runtime that never had a connection, as under a mock activity, would stay and impose its logger and heartbeats.
await Runtime._instance?.shutdownIfIdle();
Runtime.defaultOptions = {};

vi.resetModules();
