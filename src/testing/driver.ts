/** Holds a run in memory, on a clock of its own, with the jobs that it has asked for. */
import {
  type Capacity,
  type Command,
  createRun,
  type Event,
  type JobCommand,
  nextDeadline,
  type Run,
  transition,
} from '../engine/index.js';

export class Driver {
  run: Run;
  /** By job, the oldest first. Whoever does a job takes it out. */
  readonly inFlight = new Map<number, JobCommand>();
  /** A cancelled job is still answered. */
  readonly cancelled = new Set<number>();

  constructor(
    runId: string,
    seed: string,
    public now: number,
  ) {
    this.run = createRun(runId, seed, now);
  }

  get deadline(): number | undefined {
    return nextDeadline(this.run);
  }

  send(event: Event, capacity?: Capacity): Command[] {
    const commands = transition(this.run, event, this.now, capacity);
    for (const command of commands) {
      if (command.type === 'cancel') this.cancelled.add(command.job);
      else this.inFlight.set(command.job, command);
    }
    return commands;
  }

  /** The run learns of it at the next event. */
  skipToDeadline(): void {
    this.now = Math.max(this.now, this.deadline ?? this.now);
  }
}
