// Only plain reads share an activity, and what is read ahead is a cache: used for that very call, or dropped and logged.
import { isDeepStrictEqual } from 'node:util';
import { tools } from '../tools.js';
import { isInstance, lineOf, parentOf } from './addresses.js';

const usualConcurrency = 16;

function crossingOf({ type, accepted, decision }) {
  if (type === 'decision' && accepted && decision === 'pause') return 'a pause';
  return { revision: 'a revision', run_draining: 'an early end' }[type];
}

export class SharedReads {
  /** The steps that have made an attempt since they started. */
  tried = new Set();
  /** By job, for a stretch: what has happened since it was sent, after which none of its results may be used. */
  crossed = new Map();

  constructor(firstPlan) {
    this.plan = firstPlan;
  }

  *watch(moment) {
    const { cause, events, commands, truths, mostAtOnce } = moment;
    if (cause.type === 'prepared') {
      const { judge, ceilings } = cause.prepared.environment;
      this.isAllJudged = judge.rules.length > 0 || this.plan.judge !== undefined;
      this.slots = Math.min(this.plan.concurrency ?? usualConcurrency, ceilings.concurrency);
    }
    if (mostAtOnce > this.slots) yield `${mostAtOnce} calls were in flight, with a concurrency of ${this.slots}.`;
    yield* this.completedStay(moment);
    if (truths.some(({ call, calls }) => calls > 0 && tools[call.tool].effect !== 'read')) this.cross('a write');
    if (moment.used.length > 0) yield* this.resultsFit(moment);
    yield* this.dropsAreLogged(moment);
    for (const event of events) {
      this.cross(crossingOf(event));
      if (event.type === 'step_started') this.tried.delete(event.step_id);
    }
    // What ended before a step started afresh was a call of its former self.
    const hasRestarted = (call) => call.after === undefined && events.some((event) => startOf(event) === call.stepId);
    for (const { call, calls } of truths) if (calls > 0 && !hasRestarted(call)) this.tried.add(call.stepId);
    for (const { job, stretch } of commands) {
      if (stretch) this.crossed.set(job, undefined);
      for (const call of stretch?.calls ?? []) yield* this.isPlain(call, moment);
    }
    yield* this.oneCallAtATime(moment);
    this.last = moment;
  }

  cross(what) {
    if (what) for (const [job, earlier] of this.crossed) this.crossed.set(job, earlier ?? what);
  }

  *isPlain({ stepId, tool, after, attempt }, { stepAt, rows }) {
    const { effect, gate, throttle } = tools[tool];
    const { approval, lock, judge, until } = stepAt(stepId);
    const isWatched = (gate ?? throttle ?? approval ?? lock ?? judge ?? until) !== undefined || this.isAllJudged;
    if (effect !== 'read' || rows.get(stepId).kind !== 'tool' || rows.get(stepId).tool !== tool || isWatched)
      yield `${stepId} shares an activity, and is no plain read.`;
    if (attempt > 1 || (after === undefined && this.tried.has(stepId)))
      yield `${stepId} shares an activity, and not for its first call.`;
  }

  *completedStay({ made }) {
    const isCompleted = (address) => this.last.rows.get(address)?.status === 'completed';
    for (const { job, call } of made)
      if (!this.crossed.get(job) && lineOf(call.stepId).some(isCompleted))
        yield `${call.stepId} had completed, and was called ahead.`;
  }

  *oneCallAtATime({ calls, ahead, reserved, inFlight }) {
    if (reserved.length + ahead.length === 0) return;
    const ids = [...reserved, ...ahead, ...inFlight.flatMap(callsOf)].map(({ stepId }) => stepId);
    for (const { stepId } of [...calls, ...ahead])
      if (ids.indexOf(stepId) !== ids.lastIndexOf(stepId)) yield `${stepId} may be called twice at once.`;
  }

  *dropsAreLogged({ dropped, events }) {
    const logged = events.reduce((sum, { type, count }) => sum + (type === 'results_dropped' ? count : 0), 0);
    if (logged !== dropped.length) yield `${dropped.length} results were not used, and ${logged} logged as dropped.`;
  }

  /** Walks the log of the moment, in which several steps may begin and end. */
  *resultsFit({ heard, used, events, truths, rows, stepAt }) {
    const { last } = this;
    let crossed = this.crossed.get(heard);
    const open = new Set(last.report.steps.filter(({ status }) => status === 'running').map(({ id }) => id));
    // The calls of a batch take turns in its slots.
    const jobs = last.inFlight.filter(({ type }) => type !== 'batch');
    const calling = new Set(jobs.flatMap(callsOf).map(({ stepId }) => stepId));
    const hasFailed = (id) => truths.some(({ call, told }) => call.stepId === id && told !== 'returned');
    for (const event of events) {
      const { type, step_id: id } = event;
      crossed ??= crossingOf(event);
      if (type === 'step_ended') for (const set of [open, calling]) set.delete(id);
      const call = used.find(({ stepId }) => stepId === startOf(event));
      if (!call) continue;
      if (crossed) yield `The result of ${id} was used across ${crossed}.`;
      if (rows.get(id).tool !== call.tool || !isDeepStrictEqual(rows.get(id).args, call.args))
        yield `${id} has the result of another call than its own.`;
      for (const set of [open, calling]) set.add(id);
      if ([...calling].filter((each) => !hasFailed(each)).length > this.slots) yield `${id} started with no slot free.`;
      const beside = [...open].filter((each) => parentOf(each) === parentOf(id));
      if (beside.length > this.widthAround(id, stepAt)) yield `${id} started out of turn, beside ${beside[0]}.`;
    }
  }

  widthAround(address, stepAt) {
    if (isInstance(address)) return stepAt(address).concurrency ?? Infinity;
    const parent = parentOf(address);
    return (parent === undefined ? this.plan : stepAt(parent).plan)?.order === 'listed' ? 1 : Infinity;
  }
}

const startOf = ({ type, step_id }) => (type === 'step_started' ? step_id : undefined);
const callsOf = ({ type, call, calls = [] }) => (type === 'call' ? [call] : calls);
