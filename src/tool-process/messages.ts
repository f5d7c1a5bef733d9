/** What a worker and its tools' process tell each other: a line of JSON for each message. */
import type { Readable } from 'node:stream';
import type { Job, JobContext, JobResult, ToolDescription } from '../catalog/catalog-tool.js';
import type { CheckedTools } from '../catalog/check-tools.js';
import type { Config } from '../config/index.js';
import { limits } from '../limits.js';
import type { Usage } from '../protocol.js';

/** The watching thread has a pipe of its own, so that its lines never land inside another's. */
export const descriptors = { toChild: 3, fromChild: 4, fromWatcher: 5 } as const;

export type ToChild =
  | { type: 'load'; config: Config }
  | { type: 'start'; id: number; job: Job; isWrite: boolean }
  | { type: 'stop'; id: number; reason: { name: string; message: string } }
  | { type: 'close' };

export type FromChild =
  | ({ type: 'loaded' } & CheckedTools<ToolDescription>)
  /** Variables that the modules have set or, with null, removed. */
  | { type: 'environment'; changes: Record<string, string | null> }
  /** For a write, this is in the pipe before any of the tool's code runs. */
  | { type: 'began'; id: number }
  | { type: 'log'; id: number; message: string; fields?: Record<string, unknown>; logFields?: JobContext['logFields'] }
  | { type: 'spent'; id: number; usage: Usage }
  | { type: 'ended'; id: number; result: JobResult }
  | { type: 'unhandled'; error: string }
  /** `by` is the id of the job whose code is running, if there is one. */
  | { type: 'exiting'; by: number }
  /** The event loop has not turned for the last `ms`. Unless `isNew`, it was blocked before that too. */
  | { type: 'blocked'; by: number; ms: number; isNew: boolean };

/** Sends the messages of one turn of the event loop together, since a write costs more than a quick call does. */
export class Outbox<Message> {
  private queued = '';

  constructor(private readonly write: (lines: string) => void) {}

  send(message: Message): void {
    if (this.queued === '') setImmediate(this.flush);
    this.queued += `${JSON.stringify(message)}\n`;
    if (this.queued.length > limits.toolProcess.queuedCharacters) this.flush();
  }

  sendNow(message: Message): void {
    this.queued += `${JSON.stringify(message)}\n`;
    this.flush();
  }

  private readonly flush = (): void => {
    const lines = this.queued;
    this.queued = '';
    if (lines !== '') this.write(lines);
  };
}

/** A process that is killed may leave half a line, which is dropped. */
export function readMessages<Message>(input: Readable, take: (message: Message) => void): void {
  let partial = '';
  input.setEncoding('utf8').on('data', (chunk: string) => {
    const lines = chunk.split('\n');
    lines[0] = partial + (lines[0] ?? '');
    partial = lines.pop() ?? '';
    // Only an Outbox and the watcher write here.
    for (const line of lines) take(JSON.parse(line) as Message);
  });
}
