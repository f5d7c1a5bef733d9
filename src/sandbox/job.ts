/** What passes between the worker and the process that runs one program. */
import { limits, mebibytes } from '../limits.js';
import type { JsonObject, StepError } from '../protocol.js';

export interface Job {
  language: 'python' | 'javascript';
  source: string;
  variables?: JsonObject;
}

/** The result as JSON text, or why there is none. */
export type Result = { json: string } | { error: StepError };
export type Message = { print: string } | Result;

export interface Interpreter {
  /** Whether a program could assign to this word. */
  takesName(word: string): boolean;
  run(source: string, variables: JsonObject, print: (text: string) => void): Result;
}

/** Messages go here, one a line, apart from anything that an interpreter writes by itself. */
export const messageDescriptor = 3;
/** The process ends itself with this signal when it has grown too large. */
export const memorySignal = 'SIGUSR2';

export function failure(type: string, message: string): { error: StepError } {
  return { error: { type, message: message.slice(0, limits.sandbox.errorCharacters) } };
}

export function raised(message: string, line: number | undefined): Result {
  return failure('code_error', line === undefined ? message : `line ${line}: ${message}`);
}

export function notJson(reason: string): Result {
  return failure('invalid_output', `The result is not JSON: ${reason}.`);
}

export const outOfMemory = failure(
  'limit',
  `The code needs over ${mebibytes(limits.sandbox.memoryBytes)} of memory. Give it less data, or use a tool.`,
);
