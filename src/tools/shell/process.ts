/** Runs a program with a clean environment, bounded output and no terminal to prompt on. */
import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { limits } from '../../limits.js';
import { codeOf } from '../../thrown.js';
import { ToolError } from '../tool.js';
import { startKeeper } from './keeper.js';

export interface Command {
  program: string;
  args: string[];
  cwd: string;
  env?: Record<string, string>;
  stdin?: string;
  signal: AbortSignal;
}

export interface Exit {
  stdout: string;
  stderr: string;
  /** Null if a signal ended it. */
  code: number | null;
  killedBy: string | null;
}

const inherited = /^(PATH|HOME|USER|LANG|LANGUAGE|LC_[A-Z]+|TMPDIR|SSH_AUTH_SOCK)$/;

const startProblems: Record<string, string> = {
  ENOENT: 'it was not found. Install it on the worker, or give its path',
  EACCES: 'it is not an executable file',
  E2BIG: 'its arguments are too long. Pass large text in "stdin"',
  ERR_INVALID_ARG_VALUE: 'its name is empty, or an argument or a variable holds a NUL character',
};

export function start({ program, args, cwd, env }: Omit<Command, 'signal'>): ChildProcessWithoutNullStreams {
  const kept = Object.entries(process.env).filter(([name]) => inherited.test(name));
  return spawn(program, args, { cwd, env: { ...Object.fromEntries(kept), ...env }, detached: true });
}

function collect(child: ChildProcessWithoutNullStreams, { program, stdin, signal }: Command): Promise<Exit> {
  return new Promise((resolve, reject) => {
    const chunks: Record<'stdout' | 'stderr', Buffer[]> = { stdout: [], stderr: [] };
    let bytes = 0;
    for (const stream of ['stdout', 'stderr'] as const) {
      child[stream].on('data', (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes <= limits.outputBytes) return void chunks[stream].push(chunk);
        child[stream].pause();
        const message = `${JSON.stringify(program)} printed more than ${limits.outputBytes} bytes, and was ended. Have it print less, or write to a file.`;
        reject(new ToolError(message, { type: 'limit' }));
      });
    }
    const onAbort = (): void => reject(new Error('The command was told to stop.', { cause: signal.reason }));
    signal.addEventListener('abort', onAbort);
    child.on('error', reject).on('close', (code, killedBy) => {
      signal.removeEventListener('abort', onAbort);
      const [stdout, stderr] = [Buffer.concat(chunks.stdout).toString(), Buffer.concat(chunks.stderr).toString()];
      resolve({ stdout, stderr, code, killedBy });
    });
    // A program need not read its input.
    child.stdin.on('error', () => undefined).end(stdin);
  });
}

/** Resolves for any exit. When it throws, the program and its children have been ended. */
export async function runProcess(command: Command): Promise<Exit> {
  const keeper = await startKeeper();
  let child: ChildProcessWithoutNullStreams | undefined;
  try {
    command.signal.throwIfAborted();
    child = start(command);
    if (child.pid !== undefined) keeper.watch(child.pid);
    const exit = await collect(child, command);
    keeper.release();
    return exit;
  } catch (error) {
    await keeper.endTree();
    for (const stream of child?.stdio ?? []) stream?.destroy();
    const problem = startProblems[codeOf(error)];
    if (problem === undefined) throw error;
    throw new ToolError(`Cannot run ${JSON.stringify(command.program)}: ${problem}.`);
  }
}

/** A cut line is dropped whole, since the rest of a secret in it would not be masked. */
function endOf(label: string, output: string): string[] {
  const whole = output.trimEnd();
  const most = limits.commands.errorTailCharacters;
  const end = whole.length > most ? `…${whole.slice(-most).replace(/^[^\n]*\n|^\S*\s/, '\n')}` : whole;
  return end === '' ? [] : [`${label}: ${end}`];
}

export function exitError(what: string, { code, killedBy, stdout, stderr }: Exit): ToolError {
  const how = code === null ? `was killed by ${killedBy}` : `failed with exit code ${code}`;
  return new ToolError([`${what} ${how}.`, ...endOf('stdout', stdout), ...endOf('stderr', stderr)].join('\n'));
}
