import { fork } from 'node:child_process';
import type { CallToolResult } from '@modelcontextprotocol/server';
import { limits } from '../limits.js';
import type { JsonObject } from '../protocol.js';
import type { GivenPlan } from './arguments.js';
import { failure, RefusedError } from './reply.js';

export type CatalogJob =
  { kind: 'list'; search?: string; offset: number } | { kind: 'validate'; plan: GivenPlan; inputs?: JsonObject };

const standardError = 2;

/**
 * Tool modules load in a process of their own. Nothing that they print or start can then reach the protocol,
 * and an edit of one counts from the next call on.
 */
export function askCatalog(job: CatalogJob, signal: AbortSignal): Promise<CallToolResult> {
  return new Promise((resolve) => {
    const child = fork(new URL('catalog-main.js', import.meta.url), {
      stdio: ['ignore', standardError, standardError, 'ipc'],
      timeout: limits.agent.catalogMs,
      killSignal: 'SIGKILL',
      signal,
    });
    child.on('message', (message: { reply?: CallToolResult } | null) => {
      // A module may send messages of its own.
      if (message?.reply) resolve(message.reply);
    });
    child.on('error', (error) => {
      resolve(failure(error));
    });
    child.on('close', () => {
      const message = 'A tool module exited, crashed or hung as it loaded. `dplan tools` shows what happens.';
      resolve(failure(new RefusedError('invalid_config', message)));
    });
    child.send(job);
  });
}
