/** Runs each program in a new process, so that it can be killed and leaves nothing behind. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { limits } from '../limits.js';
import { type ToolContext, ToolError } from '../tools/tool.js';
import { type Result, failure, type Job, memorySignal, type Message, messageDescriptor, outOfMemory } from './job.js';
import { Slots } from './slots.js';

type Context = Pick<ToolContext, 'signal' | 'log'>;

/** The path holds whether this module runs from `dist/` or, under the tests, from `src/`. */
const entry = fileURLToPath(new URL('../../dist/sandbox/child-main.js', import.meta.url));
const slots = new Slots(limits.sandbox.processes);

export async function runInProcess(job: Job, context: Context): Promise<unknown> {
  const result = await slots.use(context.signal, () => resultOf(job, context));
  if ('error' in result) throw new ToolError(result.error.message, { type: result.error.type });
  return JSON.parse(result.json);
}

async function resultOf(job: Job, { signal, log }: Context): Promise<Result> {
  const child = spawn(process.execPath, [`--stack-size=${limits.sandbox.nodeStackKiB}`, entry, String(process.pid)], {
    cwd: '/',
    env: {},
    // Ctrl-C on a worker lets its calls finish, so it must not reach this process.
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore', 'pipe'],
  });
  await once(child, 'spawn');
  const kill = (): void => void child.kill('SIGKILL');
  signal.addEventListener('abort', kill);
  if (signal.aborted) kill();
  // A process that has gone away says so by how it ended.
  child.stdin?.on('error', () => undefined).end(JSON.stringify(job));

  let result: Result | undefined;
  onMessage(child.stdio[messageDescriptor], (message) => {
    if ('print' in message) return log(message.print);
    result = message;
    kill();
  });
  await once(child, 'close').finally(() => signal.removeEventListener('abort', kill));
  signal.throwIfAborted();
  if (result) return result;
  if (child.signalCode === memorySignal) return outOfMemory;
  const how = child.signalCode ?? `exit code ${child.exitCode}`;
  return failure('code_error', `The ${job.language} interpreter ended with ${how} before the code had finished.`);
}

function onMessage(input: unknown, take: (message: Message) => void): void {
  if (!(input instanceof Readable)) throw new Error('The sandbox has no pipe for its messages.');
  const lines = createInterface({ input });
  lines.on('error', () => undefined);
  lines.on('line', (line) => {
    const message = parseMessage(line);
    if (message) take(message);
  });
}

/** A process that is killed may leave half a line. */
function parseMessage(line: string): Message | undefined {
  try {
    // Only child-main.ts writes here.
    return JSON.parse(line) as Message;
  } catch {
    return undefined;
  }
}
