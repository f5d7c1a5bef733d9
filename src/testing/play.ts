/** Plays a run in memory until it ends or is blocked. Jobs come first, then people, and time passes last. */
import { setImmediate } from 'node:timers/promises';
import type { Catalog } from '../catalog/index.js';
import { latestVersion, openRequests, reportOf, type Run, statusOf } from '../engine/index.js';
import { limits } from '../limits.js';
import type { Prepared } from '../plan/compiled.js';
import { count } from '../protocol/amounts.js';
import { type Report, requestKinds } from '../protocol.js';
import { Driver } from './driver.js';
import { perform } from './jobs.js';
import { Locks } from './locks.js';
import { Endless, Halt, type World } from './world.js';

export interface Setting {
  catalog: Catalog;
  prepared: Prepared;
  runId: string;
  startedAt: number;
  startedBy: string;
  /** In real time. */
  mostMs: number;
  signal?: AbortSignal;
}

export interface Played {
  run: Run;
  report: Report;
  /** Why it was stopped short, if it was. */
  halt?: string;
  isEndless?: boolean;
}

class Play {
  readonly driver: Driver;
  private readonly locks: Locks;
  private readonly calls = new Map<string, number>();
  private readonly begunAt = performance.now();
  private yieldedAt = this.begunAt;

  constructor(
    private readonly setting: Setting,
    private readonly world: World,
  ) {
    const { runId, startedAt, startedBy, prepared } = setting;
    this.driver = new Driver(runId, runId, startedAt);
    this.locks = new Locks(runId);
    this.driver.send({ type: 'upgrade', version: latestVersion });
    // The engine changes what it is given.
    this.driver.send({
      type: 'prepared',
      prepared: structuredClone(prepared),
      startedBy: { name: startedBy, verified: true },
    });
  }

  async toEnd(): Promise<void> {
    const { driver } = this;
    for (;;) {
      await this.doJobs();
      await this.answerRequests();
      if (driver.run.state.phase === 'ended' || this.isBlocked()) return;
      const { deadline } = driver;
      if (deadline === undefined)
        throw new Endless('The run never ends: nothing is under way, and no timeout is left to run out.');
      await this.world.awaitTime?.(deadline - driver.now);
      await this.keepBounds();
      driver.skipToDeadline();
      driver.send({ type: 'tick' });
    }
  }

  private async doJobs(): Promise<void> {
    const { driver, world, locks } = this;
    for (const [job, command] of driver.inFlight) {
      if (command.type === 'call') this.countCall(command.call.stepId);
      const events = await perform(command, { ...this.setting, world, locks, run: driver.run });
      await this.keepBounds();
      driver.inFlight.delete(job);
      for (const event of events) driver.send(event);
    }
  }

  /** It also meets the requests that open on the way. */
  private async answerRequests(): Promise<void> {
    const { run } = this.driver;
    for (const id of run.requests.keys()) {
      for (let open = run.requests.get(id); open; open = run.requests.get(id)) {
        const event = this.world.answer(open.request, run);
        if (!event) break;
        this.driver.send(event);
        await this.doJobs();
      }
    }
  }

  /** Time passes for what sleeps beside a request with no answer, but never so far that the request expires. */
  private isBlocked(): boolean {
    const { run, deadline = Infinity } = this.driver;
    const open = openRequests(run);
    const unanswered = open.filter((request) => !this.world.outwaits(request));
    if (unanswered.length === 0) return false;
    const isIdle = deadline === Infinity || (unanswered.length === open.length && statusOf(run) !== 'running');
    return isIdle || unanswered.some(({ expires_at }) => expires_at !== null && Date.parse(expires_at) <= deadline);
  }

  private countCall(stepId: string): void {
    const made = (this.calls.get(stepId) ?? 0) + 1;
    this.calls.set(stepId, made);
    if (made > limits.testing.callsOfStep)
      throw new Endless(`The run does not end: ${stepId} has been called ${count(limits.testing.callsOfStep)} times.`);
  }

  private async keepBounds(): Promise<void> {
    const { mostMs, signal } = this.setting;
    const now = performance.now();
    if (now - this.begunAt >= mostMs - 1)
      throw new Endless(`The run has not ended after ${mostMs / 1000} s of real time.`);
    signal?.throwIfAborted();
    if (now - this.yieldedAt < limits.testing.yieldMs) return;
    await setImmediate();
    this.yieldedAt = performance.now();
  }
}

export async function play(setting: Setting, world: World): Promise<Played> {
  const playing = new Play(setting, world);
  const halt = await playing.toEnd().catch((error: unknown) => {
    if (error instanceof Halt) return error;
    throw error;
  });
  const { run } = playing.driver;
  const report = reportOf(run);
  if (halt instanceof Halt) return { run, report, halt: halt.message, isEndless: halt instanceof Endless };
  const [request] = report.requests;
  // The clock was stopped for the request, with other steps still asleep.
  if (request && report.status === 'running') report.status = requestKinds[request.kind].status;
  return { run, report };
}
