/** What an operation is, and the one way to perform it. */
import type { z } from 'zod';
import type { Catalog } from '../catalog/index.js';
import type { Runs } from '../client/runs.js';
import { isJsonObject, type Receipt } from '../protocol.js';
import type { Actor, Role } from './actor.js';

/** Has a server perform an operation, and gives its output. Undefined for one that is to be performed here. */
export type Remote = (operation: object, input: Record<string, unknown>, actor: Actor) => Promise<unknown> | undefined;

/** Bodies reach Temporal only through `runs`, so that loading the entries does not load its SDK. */
export interface RunCaller {
  actor: Actor;
  runs: Runs;
  remote?: Remote;
  /** Where the caller keeps a catalog. Otherwise one is loaded when it is needed. */
  withCatalog?<T>(use: (catalog: Catalog) => T | Promise<T>): Promise<T>;
  /** Ends a reading that follows a run. */
  signal?: AbortSignal;
}

export interface Operation<Caller, Input extends z.ZodObject = z.ZodObject, Output = unknown> {
  /** Completes "may not …" in a refusal. */
  does: string;
  roles: readonly Role[];
  /** A front end that has no types to trust parses with this before it calls `perform`. */
  input: Input;
  body(input: z.output<Input>, caller: Caller): Output | Promise<Output>;
}

export interface RunOperation<Input extends z.ZodObject = z.ZodObject, Output = unknown> extends Operation<
  RunCaller,
  Input,
  Output
> {
  /** Makes a `dplan` command of the entry's name. One that needs a view of its own is written in `cli/commands/`. */
  command?: {
    group: 'Runs' | 'Decisions';
    description: string;
    examples: string[];
    /** For its help and the reference, in Markdown. */
    rules?: string[];
    /** For an operation that gives a receipt: what to say once it is accepted, and the command to suggest then. */
    accepted?: { says: string; next: 'wait' | 'unpause' };
  };
  /** Makes an MCP tool. It replies with what the body gives, or else, once that receipt is accepted, with the report. */
  tool?: { name: string; description: string; reply: 'value' | 'report' };
}

export function runOperation<Input extends z.ZodObject, Output>(
  entry: RunOperation<Input, Output>,
): RunOperation<Input, Output> {
  return entry;
}

export function isReceipt(output: unknown): output is Receipt {
  return isJsonObject(output) && typeof output.accepted === 'boolean';
}

/** The output of an operation whose command or tool is declared to get a receipt. */
export function receiptIn(output: unknown): Receipt {
  if (isReceipt(output)) return output;
  throw new Error('An operation that is declared to give a receipt gave none.');
}

/** The actor may not do this, and nothing was sent. */
export class ForbiddenError extends Error {
  override readonly name = 'ForbiddenError';

  constructor(
    readonly code: 'forbidden' | 'needs_person' | 'no_task' | 'not_own_run',
    message: string,
  ) {
    super(message);
  }
}

/** For a person at a prompt, to whom a role that falls short is one more refusal. */
export function forbiddenAsRefusal(error: unknown): Receipt {
  if (error instanceof ForbiddenError) return { accepted: false, reason: error.message };
  throw error;
}

export function demandRole({ does, roles }: Pick<RunOperation, 'does' | 'roles'>, { role }: Actor): void {
  if (roles.includes(role)) return;
  throw new ForbiddenError('forbidden', `The role ${role} may not ${does}. That takes ${roles.join(' or ')}.`);
}

export async function perform<Caller extends Pick<RunCaller, 'actor' | 'remote'>, Input extends z.ZodObject, Output>(
  operation: Operation<Caller, Input, Output>,
  input: z.output<Input>,
  caller: Caller,
): Promise<Output> {
  demandRole(operation, caller.actor);
  // The server performs this very operation.
  const sent = caller.remote?.(operation, input, caller.actor) as Promise<Output> | undefined;
  return sent ?? operation.body(input, caller);
}
