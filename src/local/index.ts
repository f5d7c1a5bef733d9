import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Config } from '../config/index.js';
import { limits } from '../limits.js';
import { messageOf } from '../thrown.js';
import { findTemporal } from './binary.js';
import { liveConsole, startConsole, stopConsole } from './console.js';
import { dataDirectory, fullDiskMessage, isFull, saysNoSpace } from './disk.js';
import { StackError } from './error.js';
import { awaitsTriggers, hasWork, idleLimitMs, noteUse, wasUsedSince } from './idle.js';
import { withLock } from './lock.js';
import { preferredPorts, recordPorts } from './ports.js';
import { awaitEnd, endsWithin, identify, isAlive, type ProcessId, signal, stopProcess } from './processes.js';
import { changesBetween, fingerprint, listed, type Profile, profileOf } from './profile.js';
import { objectionTo } from './replacement.js';
import { startServer } from './server.js';
import { loopback } from './settings.js';
import { readState, type StackState, updateState } from './state.js';
import { startWorker } from './worker.js';

export { StackError };

export interface Stack {
  address: string;
  ui_url: string;
  pids: { server: number; worker: number; console?: number };
}

export interface StackOptions {
  /** Replace the worker if the config, a tool module, the package or a variable that the config names has changed. */
  refresh?: boolean;
  /** Replace it in any case, whatever that means for the open runs. */
  replace?: boolean;
  onProgress?: (message: string) => void;
}

type ServerRecord = NonNullable<StackState['server']>;

/** The project's server, worker and console. Whichever of them does not run is started. */
export async function ensureStack(config: Config, options: StackOptions = {}): Promise<Stack> {
  const directory = dataDirectory(config);
  // This must come before the state is read: see `stopIfUnused`.
  noteUse(directory);
  const state = readState(directory);
  const server = usableServer(state, config);
  const worker = server && usableWorker(state, server, config, options);
  // A run that is started now must not slip past the command that is about to replace the worker.
  const isSettled = !(options.refresh && state.starting);
  if (server && worker && isSettled && hasFitConsole(state, config)) {
    if (isFull(directory)) options.onProgress?.(`Warning: the disk that holds ${directory} is full.`);
    return describe(server, worker, state);
  }

  return exclusively(
    directory,
    () => revive(config, options),
    (pid) => options.onProgress?.(`Waiting for process ${pid}, which is starting or stopping the local stack.`),
  ).catch((cause: unknown) => {
    const full = cause instanceof StackError ? fullDiskMessage(directory, cause) : null;
    throw full === null ? cause : new StackError(full, { cause });
  });
}

/** Stops the console, lets the worker finish its calls, then stops the server. False if none ran. The runs are kept. */
export async function stopStack(config: Config): Promise<boolean> {
  const directory = dataDirectory(config);
  if (!fs.existsSync(directory)) return false;
  let ran = false;
  const noteRunning = (): void => {
    const { server, worker, console: served, starting, draining } = readState(directory);
    ran ||= [server, worker, served, starting, ...draining].some((id) => id && isAlive(id));
  };
  try {
    await exclusively(directory, () => (noteRunning(), stopAll(directory)));
  } catch (error) {
    if (!saysNoSpace(error)) throw error;
    // With no room for the lock, no other command can start anything. A record of a process that has ended is harmless.
    noteRunning();
    await endProcesses(readState(directory));
  }
  return ran;
}

/** For the background worker: resolves once it has stopped the idle stack. `drain` ends its own work. */
export async function stopWhenIdle(config: Config, drain: () => Promise<void>): Promise<void> {
  const directory = dataDirectory(config);
  const idleMs = awaitsTriggers(config) ? Infinity : idleLimitMs();
  const { least, most } = limits.stackIdleCheckMs;
  for (;;) {
    await sleep(Math.min(Math.max(idleMs / limits.stackIdleChecks, least), most));
    const since = Date.now() - idleMs;
    try {
      const { server, worker } = readState(directory);
      if (!server || worker?.pid !== process.pid || since < 0 || wasUsedSince(directory, since)) continue;
      if (isAlive(server) && (await hasWork(addressOf(server), server.namespace, since))) continue;
      if (await exclusively(directory, () => stopIfUnused(directory, since, drain))) return;
    } catch (error) {
      console.error(`Could not tell whether the local stack is idle: ${messageOf(error)}`);
    }
  }
}

/**
 * A command notes its use and then reads the state; this withdraws the worker from the state and then looks for a use.
 * So either the command is seen here, or it finds no worker, waits for the lock and starts the stack again.
 */
async function stopIfUnused(directory: string, since: number, drain: () => Promise<void>): Promise<boolean> {
  const { server, worker, draining } = readState(directory);
  if (worker?.pid !== process.pid) return false;
  updateState(directory, { worker: undefined, draining: [...draining, identify(process.pid)] });
  if (wasUsedSince(directory, since)) {
    updateState(directory, { worker, draining });
    return false;
  }
  console.error('Stopping the local stack, which is idle. The next command starts it again.');
  await stopConsole(readState(directory));
  await drain();
  if (server) await stopProcess(server);
  return true;
}

async function exclusively<T>(directory: string, work: () => Promise<T>, onWait?: (pid: number) => void): Promise<T> {
  try {
    fs.mkdirSync(directory, { recursive: true });
    const ignore = path.join(directory, '.gitignore');
    // On a full disk, writing it again would empty it.
    if (!fs.statSync(ignore, { throwIfNoEntry: false })?.size) fs.writeFileSync(ignore, '*\n');
    return await withLock(path.join(directory, 'lock'), work, onWait);
  } catch (error) {
    if (!(error instanceof Error && 'syscall' in error)) throw error;
    throw new StackError(
      `The local stack cannot use ${directory} (${messageOf(error)}). ` +
        'Make it a folder that you can write to, or set TEMPORAL_ADDRESS to use a cluster.',
      { cause: error },
    );
  }
}

function usableServer({ server }: StackState, config: Config): ServerRecord | undefined {
  return server?.namespace === config.temporal.namespace && isAlive(server) ? server : undefined;
}

function usableWorker(
  { worker }: StackState,
  server: ServerRecord,
  config: Config,
  { refresh, replace }: StackOptions,
): ProcessId | undefined {
  if (replace || worker?.port !== server.port || !isAlive(worker)) return undefined;
  return refresh && worker.fingerprint !== fingerprint(profileOf(config)) ? undefined : worker;
}

/** The console follows the worker's config and variables, and only a command that has those can give them to it. */
function hasFitConsole(state: StackState, config: Config): boolean {
  const served = liveConsole(state);
  if (!served) return false;
  const wanted = state.worker?.fingerprint;
  // The console itself comes here, to revive what has died.
  return served.fingerprint === wanted || served.pid === process.pid || fingerprint(profileOf(config)) !== wanted;
}

function addressOf({ port }: ServerRecord): string {
  return `${loopback}:${port}`;
}

function describe(server: ServerRecord, worker: ProcessId, state: StackState): Stack {
  const served = liveConsole(state);
  return {
    address: addressOf(server),
    ui_url: `http://${loopback}:${server.uiPort}`,
    pids: { server: server.pid, worker: worker.pid, ...(served && { console: served.pid }) },
  };
}

async function revive(config: Config, options: StackOptions): Promise<Stack> {
  const directory = dataDirectory(config);
  const profile = profileOf(config);
  const state = readState(directory);
  if (state.starting) {
    await stopProcess(state.starting);
    updateState(directory, { starting: undefined });
  }
  // A server makes its namespace as it starts, and a worker serves one namespace.
  if (state.server && state.server.namespace !== config.temporal.namespace) {
    if (isAlive(state.server)) await mayTakeOver(config, state.server, profile, options);
    await stopAll(directory);
  }
  const running = usableServer(state, config);
  const server = running ?? (await reviveServer(config, options));
  const openConsole = (): Promise<void> => startConsole(config, fingerprint(profile), options.onProgress);
  // Beside the worker's start, this takes no time of its own.
  const opening = liveConsole(readState(directory)) ? null : openConsole();
  try {
    const usable = usableWorker(readState(directory), server, config, options);
    const worker = usable ?? (await replaceWorker(config, server, profile, options));
    if (opening) await opening;
    else if (options.replace || !hasFitConsole(readState(directory), config)) {
      await stopConsole(readState(directory));
      await openConsole();
    }
    return describe(server, worker, readState(directory));
  } catch (error) {
    await opening?.then(() => stopConsole(readState(directory)));
    // It is the worker that stops a server which nobody needs.
    if (!running && !liveWorker(directory)) await stopProcess(server);
    throw error;
  }
}

function liveWorker(directory: string): ProcessId | undefined {
  const { worker } = readState(directory);
  return worker && isAlive(worker) ? worker : undefined;
}

/** Says why if the answer is no, or if the open runs lose something by a yes. Throws if the command must not go on. */
async function mayTakeOver(
  config: Config,
  server: ServerRecord,
  next: Profile,
  { replace, onProgress }: StackOptions,
): Promise<boolean> {
  const directory = dataDirectory(config);
  const last = readState(directory).profile;
  if (replace || !last) return true;
  const lastIsAlive = liveWorker(directory) !== undefined;
  const objection = await objectionTo({
    address: addressOf(server),
    last,
    next,
    lastIsAlive,
    hasTriggers: awaitsTriggers(config),
  });
  if (objection) onProgress?.(objection.notice);
  return !objection?.keep;
}

async function reviveServer(config: Config, { onProgress }: StackOptions): Promise<ServerRecord> {
  const directory = dataDirectory(config);
  const { namespace } = config.temporal;
  const cli = await findTemporal({ earlier: readState(directory).cli, onProgress });
  onProgress?.('Starting the local Temporal server.');
  const { id, port, uiPort } = await startServer({
    cli,
    directory,
    namespace,
    ports: preferredPorts(directory),
    onSpawn: (starting) => updateState(directory, { starting }),
  });
  const server = { ...id, port, uiPort, namespace };
  updateState(directory, { cli, server, starting: undefined });
  recordPorts(directory, server);
  // The worker of a server that had to move would go on calling whatever now has the port.
  if (readState(directory).worker?.port !== port) retireWorker(directory);
  return server;
}

/** The new worker starts first, so that a broken tool module leaves the old one serving the open runs. */
async function replaceWorker(
  config: Config,
  server: ServerRecord,
  profile: Profile,
  options: StackOptions,
): Promise<ProcessId> {
  const directory = dataDirectory(config);
  const old = liveWorker(directory);
  const mayBegin = (): Promise<boolean> => mayTakeOver(config, server, profile, options);
  if (!(await mayBegin()) && old) return old;
  options.onProgress?.(announcement(readState(directory).profile, profile, old !== undefined));
  for (const { env } of awaitsTriggers(config) ? config.secrets : [])
    if (!process.env[env])
      options.onProgress?.(`Warning: ${env} is not set, so a trigger's run cannot use that secret.`);
  const local = { ...config, temporal: { ...config.temporal, address: addressOf(server) } };
  const onSpawn = (starting: ProcessId): void => updateState(directory, { starting });
  // The old worker may have been given a run while the new one loaded.
  const worker = await startWorker(local, directory, onSpawn, old ? mayBegin : () => Promise.resolve(true));
  if (!worker) {
    updateState(directory, { starting: undefined });
    return liveWorker(directory) ?? replaceWorker(config, server, profile, options);
  }
  retireWorker(directory);
  // The old worker must have stopped polling before the caller starts a run.
  if (old) await endsWithin(old, limits.stackHandoverMs);
  // However long the start took, the idle time begins now.
  noteUse(directory);
  const record = { ...worker, port: server.port, fingerprint: fingerprint(profile) };
  updateState(directory, { worker: record, profile, starting: undefined });
  return worker;
}

function announcement(last: Profile | undefined, next: Profile, replaces: boolean): string {
  const changes = last ? listed(changesBetween(last, next)) : '';
  if (!replaces) return changes ? `Starting the worker. Since the last one, ${changes}.` : 'Starting the worker.';
  if (!last) return 'Replacing the worker, which another release of durable-plan started.';
  return changes ? `Replacing the worker: ${changes}.` : 'Replacing the worker.';
}

function retireWorker(directory: string): void {
  const { worker, draining } = readState(directory);
  if (!worker) return;
  updateState(directory, { worker: undefined, draining: [...draining, worker].filter(isAlive) });
  signal(worker, 'SIGTERM');
}

async function stopAll(directory: string): Promise<void> {
  // A request that is under way may still need the worker.
  await stopConsole(readState(directory));
  retireWorker(directory);
  await endProcesses(readState(directory));
  updateState(directory, { starting: undefined, draining: [] });
}

/** Writes nothing. */
async function endProcesses(state: StackState): Promise<void> {
  const { server, worker, starting, draining } = state;
  await stopConsole(state);
  if (starting) await stopProcess(starting);
  await Promise.all([worker && stopProcess(worker), ...draining.map(awaitEnd)]);
  if (server) await stopProcess(server);
}
