/** Does the worker's jobs, inside the tools' process. */
import { inspect } from 'node:util';
import { callError, thrownError } from '../calls/call-error.js';
import { startJob } from '../calls/job.js';
import { spellForLog } from '../calls/log-json.js';
import { Mask } from '../calls/mask.js';
import type { JobResult, RunningJob, ToolCode } from '../catalog/catalog-tool.js';
import { loadToolModules } from '../catalog/modules.js';
import type { Config } from '../config/index.js';
import type { Usage } from '../protocol.js';
import { credentialVariables, EnvironmentChanges } from './environment.js';
import type { FromChild, Outbox, ToChild } from './messages.js';
import type { RunningCode } from './running-code.js';

type Sent<Type> = Extract<ToChild, { type: Type }>;

export class Host {
  private readonly tools = new Map<string, ToolCode>();
  private readonly jobs = new Map<number, { running: RunningJob; tool: string; isWrite: boolean }>();
  private readonly environment = new EnvironmentChanges();
  private readonly credentials: string[];

  constructor(
    private readonly config: Config,
    private readonly outbox: Outbox<FromChild>,
    private readonly code: RunningCode,
  ) {
    this.credentials = credentialVariables(config);
  }

  async load(): Promise<void> {
    const { tools, problems } = await loadToolModules(this.config.tools);
    for (const { name, code } of tools) this.tools.set(name, code);
    this.shareEnvironment();
    this.outbox.sendNow({ type: 'loaded', tools: tools.map(({ code, ...description }) => description), problems });
  }

  start({ id, job, isWrite }: Sent<'start'>): void {
    const code = this.tools.get(job.tool);
    if (!code) throw new Error(`The worker sent a job for "${job.tool}", which this process did not load.`);
    this.outbox[isWrite ? 'sendNow' : 'send']({ type: 'began', id });
    const logFields = 'context' in job ? job.context.logFields : undefined;
    // The tool may block or die next, and its last line is then the one that matters.
    const log = (message: string, fields?: Record<string, unknown>): void =>
      this.outbox.sendNow({ type: 'log', id, message: String(message), fields: fields && asJson(fields), logFields });
    const spend = (usage: Usage): void => this.outbox.sendNow({ type: 'spent', id, usage });
    const running = this.code.runAs(id, () => startJob(code, job, { log, spend, mask: Mask.of(this.config) }));
    this.jobs.set(id, { running, tool: job.tool, isWrite });
    void running.result.then((result) => this.end(id, result));
  }

  stop({ id, reason: { name, message } }: Sent<'stop'>): void {
    const reason =
      name === 'TimeoutError' || name === 'AbortError'
        ? new DOMException(message, name)
        : Object.assign(new Error(message), { name });
    this.code.runAs(id, () => this.jobs.get(id)?.running.stop(reason));
  }

  reportUnhandled(error: unknown): void {
    this.outbox.sendNow({ type: 'unhandled', error: Mask.of(this.config).text(inspect(error)) });
  }

  /** The job whose code threw would wait for that code in vain. The process goes on, for the sake of the others. */
  failOwner(thrown: unknown): void {
    const id = this.code.owner;
    const job = this.jobs.get(id);
    if (!job) return;
    const { message } = thrownError(thrown, Mask.of(this.config).text);
    const error = callError('tool_error', `The tool "${job.tool}" left an exception uncaught: ${message}`);
    this.end(id, { outcome: { kind: 'cut_off', error, mayBeAlive: true } });
    job.running.stop(thrown);
  }

  private end(id: number, result: JobResult): void {
    const job = this.jobs.get(id);
    if (!job) return;
    this.jobs.delete(id);
    this.shareEnvironment(this.credentials);
    // A write whose result died in the queue would be in doubt for nothing.
    this.outbox[job.isWrite ? 'sendNow' : 'send']({ type: 'ended', id, result });
  }

  private shareEnvironment(names?: string[]): void {
    const changes = this.environment.take(names);
    if (changes) this.outbox.send({ type: 'environment', changes });
  }
}

/** Spells what is not JSON as the worker's log does. */
function asJson(fields: Record<string, unknown>): Record<string, unknown> {
  const copy = (value: unknown): unknown => {
    try {
      return JSON.parse(JSON.stringify([value], spellForLog).slice(1, -1));
    } catch {
      return inspect(value, { breakLength: Infinity });
    }
  };
  const given = Object.entries(fields).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([key, value]) => [key, copy(value)]));
}
