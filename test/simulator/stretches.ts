// The activities that quick reads share. Each follows its stretch with the worker's own cursor, at a pace of its own.
import { StretchCursor } from '../../src/calls/stretch.js';
import { viaJson } from './wire.js';

const cutOff = { kind: 'cut_off', error: { type: 'timeout', message: 'The worker is gone.' }, mayBeAlive: false };
const forged = { outcome: { kind: 'returned', output: { n: 9 } }, calls: 1 };

/** Each would end the first call with an output that it never had, if the engine took it. */
const garbage = [
  null,
  'done',
  { results: [[0, forged]] },
  { begun: 1.5, args: [], results: [[0, forged]] },
  { begun: 9, args: [[1, 7]], results: [[0, forged]] },
  { begun: 9, args: [], results: [[0, forged], null] },
  { begun: 9, args: [], results: [[0, { ...forged, calls: 2 }]] },
  { begun: 9, args: [], results: [[0, { ...forged, usage: { tokens: '1' } }]] },
  { begun: 9, args: [], results: [[0, { outcome: { kind: 'threw' }, calls: 1 }]] },
];

export class Stretches {
  /** By job: `{job, cursor, running, untold, awaited}`. `running` has calls by place, and `untold` their truths. */
  activities = new Map();
  /** The signals that have been sent, or may have been. Any of them may arrive at any time in this execution. */
  signals = [];
  /** Since the last moment: the calls that were made ahead. */
  made = [];
  /** Since the last moment: the most calls that were under way at once. */
  mostAtOnce = 0;

  constructor(world) {
    Object.assign(this, { world, random: world.random, reached: world.reached });
  }

  start({ job, stretch }) {
    const activity = { job, cursor: new StretchCursor(viaJson(stretch)), running: new Map(), untold: new Map() };
    this.activities.set(job, activity);
    this.begin(activity);
  }

  /** Gives what the checkers are to see of the workers. */
  news() {
    this.count();
    const { made, mostAtOnce, heard } = this;
    Object.assign(this, { made: [], mostAtOnce: 0, heard: undefined });
    return { made, mostAtOnce, heard };
  }

  count() {
    let calls = 0;
    for (const { type, job, lanes = 1 } of this.world.inFlight.values())
      calls += type === 'call' || type === 'batch' ? lanes : (this.activities.get(job)?.running.size ?? 0);
    this.mostAtOnce = Math.max(this.mostAtOnce, calls);
  }

  begin(activity) {
    const { job, cursor, running, untold } = activity;
    for (let next; (next = cursor.next());) {
      const [at, call] = next;
      running.set(at, call);
      untold.set(at, { call });
      activity.awaited = untold.size - running.size;
      if (call.after !== undefined) this.made.push({ job, at, call });
    }
    this.count();
  }

  /** Ends up to so many calls, and tells nobody. */
  work(activity = this.random.pick([...this.activities.values()]), most = this.random.between(1, 3)) {
    const { world, random } = this;
    const { job, cursor, running, untold } = activity;
    for (let left = most; left > 0 && running.size > 0; left--) {
      const isCancelled = world.cancelled.has(job);
      const isOutOfTime = world.trouble > 0 && random.chance(0.03);
      if (isCancelled || isOutOfTime) cursor.stop();
      const [at, call] = random.pick([...running]);
      const { truth, result } = world.make(call, 1, isCancelled);
      running.delete(at);
      untold.set(at, truth);
      cursor.end(at, result);
      this.begin(activity);
    }
  }

  /** Gives the next event of an activity, which need not be its last. */
  answer(job) {
    const { world, random } = this;
    const activity = this.activities.get(job);
    const fate = world.trouble === 0 ? 1 : random.fraction();
    this.work(activity, fate < 0.45 ? random.between(0, 4) : Infinity);
    if (fate < 0.1) return this.lose(activity);
    return (fate < 0.45 && this.signal(activity)) || this.end(activity);
  }

  /** Large results do not all fit in one message. No call begins after one, so those that a call waited for do. */
  reportOf({ cursor, awaited }) {
    const { report } = cursor.report();
    if (this.world.trouble > 0 && this.random.chance(0.05)) report.results.splice(Math.max(1, awaited));
    return viaJson(report);
  }

  /** A signal that seems to the worker to have failed may still arrive, now or later. */
  signal(activity) {
    const { chance } = this.random;
    activity.cursor.stop();
    const signal = { job: activity.job, report: this.reportOf(activity) };
    this.signals.push(signal);
    if (chance(0.8)) activity.cursor.forget(signal.report);
    else if (chance(0.5)) return undefined;
    if (activity.running.size > 0) this.reached.add('slow call');
    return this.deliver(signal);
  }

  deliver({ job, report }) {
    const activity = this.activities.get(job);
    if (activity) this.hear(activity, report);
    return { type: 'reported', job, report: viaJson(report) };
  }

  /** A signal that comes again, comes late, or is from no worker. */
  stray() {
    const { pick, chance } = this.random;
    if (this.signals.length > 0 && chance(0.6)) {
      const signal = pick(this.signals);
      this.reached.add(this.activities.has(signal.job) ? 'report again' : 'report late');
      return this.deliver(signal);
    }
    this.reached.add('report malformed');
    const job = pick([...this.world.inFlight.keys(), 0]);
    if (this.activities.has(job) && chance(0.8)) return { type: 'reported', job, report: pick(garbage) };
    const report = { begun: 1, args: [], results: [[0, forged]] };
    return { type: 'reported', job: this.activities.has(job) ? String(job) : job, report };
  }

  hear(activity, { results }) {
    const { job, untold } = activity;
    this.heard = job;
    activity.isHeard = true;
    for (const [at, { usage }] of results) {
      if (!untold.has(at)) continue;
      this.world.record({ ...untold.get(at), job, at }, usage);
      untold.delete(at);
    }
  }

  end(activity) {
    this.work(activity, Infinity);
    const report = this.reportOf(activity);
    this.hear(activity, report);
    this.close(activity);
    return { type: 'stretched', job: activity.job, report };
  }

  lose(activity) {
    this.reached.add(`stretch lost ${activity.isHeard ? 'after' : 'before'} a report`);
    this.close(activity);
    return { type: 'stretched', job: activity.job, lost: { outcome: cutOff, calls: 1 } };
  }

  /** Nobody will hear of the calls that have not been reported. */
  close({ job, untold }) {
    for (const [at, { call }] of untold)
      this.world.record({ call, told: 'unknown', calls: 1, tookEffect: false, outcome: cutOff, job, at });
    this.activities.delete(job);
    this.world.inFlight.delete(job);
  }

  /** A worker reads on for a while when its workflow is gone. */
  abandon() {
    for (const activity of this.activities.values()) {
      this.reached.add('stretch terminated');
      this.work(activity);
      this.close(activity);
    }
  }
}
