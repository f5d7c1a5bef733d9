/** Obeys the engine: its commands become activities, and what comes back becomes events. */
import { allHandlersFinished, CancellationScope, condition, workflowInfo } from '@temporalio/workflow';
import {
  adoptSignals,
  nextDeadline,
  awaitsCapacity,
  countOperationsFrom,
  freshCapacity,
  has,
  hasTime,
  latestVersion,
  operationsSoFar,
  receiptOf,
  Rule,
  transition,
  type Event,
  type JobCommand,
  type Capacity,
  type Run,
} from '../engine/index.js';
import type { Marking, Receipt } from '../protocol.js';
import { Alarm } from './alarm.js';
import { Display } from './display.js';
import { perform } from './jobs.js';
import { versionNow } from './patches.js';
import { Renewal } from './renewal.js';
import { type Arrived, SignalLine } from './signal-line.js';

export class Driver {
  /** Cancelling the workflow is an abort, which the engine carries out. It must not reach the activities itself. */
  private readonly scope = new CancellationScope({ cancellable: false });
  private readonly jobs = new Map<number, CancellationScope>();
  private readonly alarm = new Alarm(this.scope, () => (this.changed = true));
  private readonly display = new Display();
  private readonly renewal = new Renewal();
  private readonly signals = new SignalLine(this);
  private task: { id: number; capacity: Capacity } = { id: -1, capacity: { bytes: 0 } };
  /** The writes that an abort did not wait for. */
  private readonly leftAlive: Marking[] = [];
  /** The work of this run's expressions. */
  private operations = 0;
  private changed = true;
  private bug?: { error: unknown };

  constructor(public run: Run) {}

  /** Brings a run under the rules of this point in the history. It comes before any other event. */
  upgrade(run = this.run): void {
    if (run.state.version === latestVersion) return;
    const version = versionNow();
    if (version > run.state.version) transition(run, { type: 'upgrade', version }, Date.now());
  }

  /** Takes over a run from an earlier execution, in place of the stand-in that has answered so far. */
  adopt(run: Run): void {
    adoptSignals(run, this.run);
    this.run = run;
  }

  /** Calls start only in the loop, when all events of a task are in: an abort among them comes first. */
  send(event: Event): void {
    this.upgrade();
    this.move(event, { ...this.capacity(), bytes: 0 });
    this.changed = true;
  }

  receive(arrived: Arrived): void {
    this.signals.join(arrived);
    this.changed = true;
  }

  /** Takes a bug that was met outside the loop, to throw it there. */
  fail(error: unknown): void {
    this.bug = { error };
    this.changed = true;
  }

  /** Waits until a decision has been accepted or refused. */
  async receipt(token: string): Promise<Receipt> {
    for (;;) {
      const receipt = receiptOf(this.run, token);
      if (receipt) return receipt;
      await condition(() => receiptOf(this.run, token) !== null);
    }
  }

  /** Drives the run until it has ended, or is to continue as new. Either way, no job is left in flight. */
  async drive(): Promise<'ended' | 'renew'> {
    for (;;) {
      // A signal that is being checked may be an abort, or a decision that came before its deadline.
      await condition(() => this.changed && (this.signals.isEmpty || this.bug !== undefined));
      if (this.bug) throw this.bug.error;
      this.changed = false;
      this.upgrade();
      const renewing = this.renewal.isDue(this.run) && !this.owesCheck;
      // A turn may be hours away, and can be asked for again.
      if (renewing) for (const { job } of this.run.turns.values()) this.jobs.get(job)?.cancel();
      this.move({ type: 'tick' }, renewing ? { ...this.capacity(), bytes: 0 } : this.capacity());
      this.display.update(this.run);
      const ended = this.run.state.phase === 'ended';
      if (this.jobs.size === 0 && (ended || renewing)) return ended ? 'ended' : 'renew';
      this.alarm.set(nextDeadline(this.run));
      if (renewing) this.alarm.set(this.renewal.deadline);
      // What found no capacity in this task needs another.
      else if (awaitsCapacity(this.run) || !hasTime(this.capacity())) this.alarm.set(Date.now());
    }
  }

  /** Whether nothing has happened since `drive` returned. */
  get isStill(): boolean {
    return !this.changed;
  }

  /** An update cannot be carried to the next execution, and no check starts while a run renews. */
  private get owesCheck(): boolean {
    return this.run.unchecked.size > 0 && !allHandlersFinished() && has(this.run, Rule.updatesAreAnswered);
  }

  /** Other runs use the same engine between two activations of a task, and their work must not count. */
  private capacity(): Capacity {
    countOperationsFrom(this.operations);
    const id = workflowInfo().historyLength;
    if (id !== this.task.id) this.task = { id, capacity: freshCapacity() };
    return this.task.capacity;
  }

  private move(event: Event, capacity: Capacity): void {
    const commands = transition(this.run, event, Date.now(), capacity);
    this.operations = operationsSoFar();
    for (const command of commands) {
      if (command.type === 'cancel') this.jobs.get(command.job)?.cancel();
      else this.start(command);
    }
  }

  private start(command: JobCommand): void {
    const { job } = command;
    const scope = new CancellationScope({ cancellable: true, parent: this.scope });
    this.jobs.set(job, scope);
    scope
      .run(() => perform(command, this.run.state.environment, this.leftAlive))
      .then((event) => {
        this.jobs.delete(job);
        this.send(event);
      })
      .catch((error: unknown) => this.fail(error));
  }
}
