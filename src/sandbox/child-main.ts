/** The process that runs one program. It takes the worker's process id as its argument, and the job on its input. */
import { readFileSync, writeFileSync } from 'node:fs';
import { Worker } from 'node:worker_threads';
import { limits, mebibytes } from '../limits.js';
import { type Result, failure, type Interpreter, type Job, type Message, messageDescriptor } from './job.js';

const word = /^[\p{ID_Start}_$][\p{ID_Continue}$]*$/u;
const printed = { count: 0, characters: 0, full: false };

function send(message: Message): void {
  // Unlike a stream, this writes while the interpreter holds the thread. A line reader also splits at U+2028 and U+2029.
  const line = JSON.stringify(message).replaceAll('\u2028', '\\u2028').replaceAll('\u2029', '\\u2029');
  writeFileSync(messageDescriptor, `${line}\n`);
}

/** A print is logged whole or not at all, since a secret that was cut would not be masked. */
function print(text: string): void {
  if (printed.full) return;
  printed.count++;
  printed.characters += text.length;
  printed.full = printed.count > limits.sandbox.prints || printed.characters > limits.sandbox.printedCharacters;
  send({ print: printed.full ? 'The code printed more, which is left out.' : text });
}

async function load(language: Job['language']): Promise<Interpreter> {
  return language === 'python' ? (await import('./python.js')).python : (await import('./javascript.js')).javascript;
}

async function run({ language, source, variables = {} }: Job): Promise<Result> {
  const interpreter = await load(language);
  const unusable = Object.keys(variables).find((name) => !word.test(name) || !interpreter.takesName(name));
  if (unusable !== undefined) {
    const fix = 'Rename it in "args": use letters, digits and _, with no digit first, and no reserved word.';
    return failure('invalid_args', `${JSON.stringify(unusable)} cannot name a variable in ${language}. ${fix}`);
  }
  const result = interpreter.run(source, variables, print);
  return 'json' in result && Buffer.byteLength(result.json) > limits.outputBytes
    ? failure('limit', `The result is over ${mebibytes(limits.outputBytes)}. Return less.`)
    : result;
}

new Worker(new URL('watch-main.js', import.meta.url), { workerData: Number(process.argv[2]), execArgv: [] }).unref();
// Only process.ts writes this input.
const job = JSON.parse(readFileSync(0, 'utf8')) as Job;
send(await run(job).catch((error: unknown) => failure('code_error', `The interpreter failed: ${String(error)}`)));
