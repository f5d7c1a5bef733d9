import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { inUserCache } from '../config/user-cache.js';
import { StackError } from './error.js';
import { isAlive } from './processes.js';
import { loopback } from './settings.js';
import { readState } from './state.js';

export interface Ports {
  port: number;
  uiPort: number;
}

const usual: Ports = { port: 7233, uiPort: 8233 };

/** The wanted ports where they are free, and others where they are not. */
export async function freePorts(wanted?: Ports): Promise<Ports> {
  const listeners: net.Server[] = [];
  const listen = (port: number): Promise<number | null> =>
    new Promise((resolve) => {
      const listener = net.createServer((socket) => socket.destroy());
      listeners.push(listener);
      listener.once('error', () => resolve(null));
      listener.listen(port, loopback, () => {
        const address = listener.address();
        resolve(typeof address === 'object' && address ? address.port : null);
      });
    });
  const port = (await listen(wanted?.port ?? 0)) ?? (await listen(0));
  const uiPort = (await listen(wanted?.uiPort ?? 0)) ?? (await listen(0));
  await Promise.all(listeners.map((listener) => new Promise((resolve) => listener.close(resolve))));
  if (port === null || uiPort === null) {
    throw new StackError(`No port of ${loopback} can be opened. Allow that, or set TEMPORAL_ADDRESS to use a cluster.`);
  }
  return { port, uiPort };
}

/**
 * The ports that a project should ask for: those it had, else Temporal's usual ones. A worker whose server died keeps
 * calling its port, and would take the runs of any project that came to listen there, so it holds the usual one.
 */
export function preferredPorts(directory: string): Ports | undefined {
  const wanted = readState(directory).server ?? usual;
  if (wanted.port !== usual.port) return wanted;
  const holder = lastHolder();
  const worker = holder !== null && holder !== directory ? readState(holder).worker : undefined;
  return worker?.port === usual.port && isAlive(worker) ? undefined : wanted;
}

export function recordPorts(directory: string, { port }: Ports): void {
  if (port !== usual.port) return;
  try {
    fs.mkdirSync(path.dirname(holderFile()), { recursive: true });
    fs.writeFileSync(holderFile(), directory);
  } catch {
    // A home folder that cannot be written must not keep the stack from starting.
  }
}

function lastHolder(): string | null {
  try {
    return fs.readFileSync(holderFile(), 'utf8');
  } catch {
    return null;
  }
}

function holderFile(): string {
  return inUserCache(`port-${usual.port}`);
}
