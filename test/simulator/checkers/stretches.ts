// Follows the calls that share activities, and tells from the event log which of them the run has made its own.

const isAhead = ({ after }) => after !== undefined;

export class Stretches {
  /** By job: `{planned, made, wanted, isHeard}`. `made` and `wanted` have calls by place. */
  jobs = new Map();

  /**
   * Gives a moment as the checkers see it:
   * - `calls`: those that the run begins now, shared or not. `ahead`: those that it lets a worker make ahead.
   * - `used` and `dropped`: the calls that were made ahead, once the run has heard of them.
   * - `truths`: of the calls that the run has begun or used. `unused`: of the others.
   * - `reserved`: the calls that may be made ahead, of which the run has not heard since an earlier moment.
   */
  watch({ made, heard, events, truths, commands, inFlight }) {
    const { jobs } = this;
    for (const { job, at, call } of made) jobs.get(job).made.set(at, call);
    const { used, dropped } = this.hear(jobs.get(heard), events);
    const unused = truths.filter(({ job, at }) => job !== undefined && !jobs.get(job).wanted.delete(at));
    for (const job of jobs.keys()) if (!inFlight.some((each) => each.job === job)) jobs.delete(job);
    const reserved = [...jobs.values()].flatMap(({ planned, isHeard }) => (isHeard ? [] : planned.filter(isAhead)));
    const [calls, ahead] = [[], []];
    for (const { type, job, call, calls: batched = [], stretch } of commands) {
      const planned = type === 'call' ? [call] : (stretch?.calls ?? batched);
      const begun = planned.filter((each) => !isAhead(each));
      calls.push(...begun);
      ahead.push(...planned.filter(isAhead));
      if (stretch) jobs.set(job, { planned, made: new Map(), wanted: new Map(begun.entries()) });
    }
    const withCalls = (job) => (job.stretch ? { ...job, calls: [...jobs.get(job.job).wanted.values()] } : job);
    const own = truths.filter((truth) => !unused.includes(truth));
    return { calls, ahead, used, dropped, reserved, truths: own, unused, inFlight: inFlight.map(withCalls) };
  }

  /** A step that starts after the drop has been logged makes a call of its own. */
  hear(job, events) {
    const [used, dropped] = [[], []];
    if (!job || job.isHeard) return { used, dropped };
    job.isHeard = true;
    const dropAt = events.find(({ type }) => type === 'results_dropped')?.seq ?? Infinity;
    for (const [at, call] of job.made) {
      const starts = ({ type, step_id, seq }) => type === 'step_started' && step_id === call.stepId && seq < dropAt;
      const isUsed = events.some(starts);
      (isUsed ? used : dropped).push(call);
      if (isUsed) job.wanted.set(at, call);
    }
    return { used, dropped };
  }
}
