/** Python, by Monty. Values cross as JSON text, since Monty's own conversion turns what it cannot carry into strings. */
import { Monty, MontyError, MontyRuntimeError, MontySyntaxError } from '@pydantic/monty';
import { limits } from '../limits.js';
import type { JsonObject } from '../protocol.js';
import { type Result, failure, type Interpreter, notJson, outOfMemory, raised } from './job.js';

/** It takes exactly one line, so that the lines of the source are all one further on. */
function opening(names: string[]): string {
  const assignments = names.map((name, index) => `${name} = __values[${index}]`);
  return ['import json as __json', '__values = __json.loads(__variables)', ...assignments].join('; ');
}

const closing = `
try:
    __result = result
except NameError:
    __result = None
try:
    __ending = ('json', __json.dumps(__result, allow_nan=False, ensure_ascii=False, separators=(',', ':')))
except (TypeError, ValueError, RecursionError) as __error:
    __ending = ('not json', str(__error))
__ending`;

function run(source: string, variables: JsonObject, print: (text: string) => void): Result {
  let shift = 0;
  let pending = '';
  const flush = (): void => {
    if (pending !== '') print(pending.replace(/\n$/, ''));
    pending = '';
  };
  try {
    // Parsed alone first, or a bracket left open would be blamed on the closing lines.
    new Monty(source);
    shift = 1;
    const program = new Monty([opening(Object.keys(variables)), source, closing].join('\n'), {
      inputs: ['__variables'],
    });
    return resultOf(
      program.run({
        inputs: { __variables: JSON.stringify(Object.values(variables)) },
        limits: { maxMemory: limits.sandbox.memoryBytes },
        printCallback(_stream: string, text: string) {
          pending += text;
          if (text.endsWith('\n') || pending.length > limits.sandbox.printedCharacters) flush();
        },
      }),
    );
  } catch (error) {
    if (!(error instanceof MontyError)) throw error;
    return errorResult(error, shift);
  } finally {
    flush();
  }
}

function resultOf(value: unknown): Result {
  const pair: unknown[] = Array.isArray(value) ? value : [];
  const [kind, text] = pair;
  if (kind === 'not json') return notJson(String(text));
  if (kind !== 'json' || typeof text !== 'string')
    return raised("SyntaxError: 'return' outside function. Assign to `result` instead.", undefined);
  const rounded = roundedInteger(text);
  if (rounded === undefined) return { json: text };
  return notJson(`the integer ${rounded.slice(0, limits.quotedCharacters)} would be rounded. Make it a str or a float`);
}

/** Python's integers have any size, and a run's numbers are doubles. */
function roundedInteger(json: string): string | undefined {
  if (!/\d{16}/.test(json)) return undefined;
  const outsideStrings = json.replace(/\\./g, '').replace(/"[^"]*"/g, '');
  return outsideStrings.match(/(?<![\d.])\d{16,}(?![\d.e])/g)?.find((digits) => {
    const number = Number(digits);
    return !Number.isFinite(number) || (String(number) !== digits && BigInt(number) !== BigInt(digits));
  });
}

function errorResult(error: MontyError, shift: number): Result {
  if (error.exception.typeName === 'MemoryError') return outOfMemory;
  const outside = /^NotImplementedError: OS function '(.*)' not implemented/.exec(error.message);
  const message = outside
    ? `${outside[1]} is not available: code has no files, network, environment or clock. Pass values in "args".`
    : error.message;
  const line = lineOf(error);
  if (line === shift) return failure('invalid_args', `Python cannot take these variables: ${message}`);
  return raised(message, line === undefined ? undefined : line - shift);
}

function lineOf(error: MontyError): number | undefined {
  if (error instanceof MontyRuntimeError) return error.traceback().at(-1)?.line;
  if (!(error instanceof MontySyntaxError)) return undefined;
  // A syntax error has its place only in this format, which its declared type leaves out.
  const line = /File "main\.py", line (\d+)/.exec(error.display('traceback' as 'msg'))?.[1];
  return line === undefined ? undefined : Number(line);
}

function takesName(word: string): boolean {
  try {
    new Monty(`${word} = 0`);
    return true;
  } catch {
    return false;
  }
}

export const python: Interpreter = { takesName, run };
