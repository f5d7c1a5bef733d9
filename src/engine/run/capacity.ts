/** What one workflow task can still take. Temporal ends a run whose task is too large, and never lets a slow one finish. */
import { operationsSoFar } from '../../expression/index.js';
import { limits } from '../../limits/versioned.js';
import type { JobCommand } from '../messages.js';
import type { Run } from './run.js';
import { sizeOf } from './values.js';

export interface Capacity {
  /** How many more bytes of commands may go out. */
  bytes: number;
  /** No step begins once expressions have done this many operations in all. */
  untilOperations?: number;
}

/** What an activity's command weighs beside its arguments. */
const commandBytes = 1024;
const callBytes = 200;
const mostBytesInCharacter = 3;

export function freshCapacity(): Capacity {
  return { bytes: limits.taskBytes, untilOperations: operationsSoFar() + limits.taskOperations };
}

export function hasTime(capacity: Capacity): boolean {
  return operationsSoFar() < (capacity.untilOperations ?? Infinity);
}

/** About what a call weighs among others in one activity. */
export function bytesOfCall(args: unknown): number {
  return callBytes + sizeOf(args);
}

export function issue(run: Run, command: JobCommand, capacity: Capacity): void {
  const most = limits.inlinePayloadBytes;
  run.commands.push(command);
  capacity.bytes -= commandBytes + Math.min(mostBytesInCharacter * sizeOf(command, most), most);
}
