import { callError } from '../calls/call-error.js';
import type { Job, JobListener, JobResult, ToolDescription } from '../catalog/catalog-tool.js';

/** A job as the worker follows it, through however many processes it takes. */
export class Task {
  readonly result: Promise<JobResult>;
  /** Any other job may be done again. */
  readonly isWrite: boolean;
  /** The same for all attempts of a step. */
  readonly key: string | undefined;
  /** How often it has lost its work through no fault that is known to be its own. */
  setbacks = 0;
  isStopped = false;
  /** Null while it waits for a process. */
  placement: Placement | null = null;
  private resolve: ((result: JobResult) => void) | undefined;

  constructor(
    readonly tool: ToolDescription,
    readonly job: Job,
    readonly listener: JobListener,
  ) {
    this.isWrite = job.kind === 'run' && tool.effect === 'write';
    this.key = 'context' in job ? job.context.idempotencyKey : undefined;
    this.result = new Promise((resolve) => (this.resolve = resolve));
  }

  finish(result: JobResult): void {
    this.placement = null;
    this.resolve?.(result);
  }

  /** Its process is gone, so the call is not alive. */
  cutOff(type: 'tool_error' | 'connection_error', message: string): void {
    this.finish({ outcome: { kind: 'cut_off', error: callError(type, message), mayBeAlive: false } });
  }

  /** Vouches that nothing has been changed, so that even a write is tried again. */
  failHarmlessly(reason: string): void {
    const error = callError('connection_error', `The tool "${this.tool.name}" could not be called. ${reason}`);
    this.finish({ outcome: { kind: 'threw', error: { ...error, retryable: true } } });
  }
}

/** A task's stay in one process. */
export interface Placement {
  readonly hasBegun: boolean;
  usedMs(): number;
  stop(reason: unknown): void;
  abandon(): void;
}
