// A run always ends, or waits on a request that says what it needs. It is never `completed` with required work undone.
import { isUndo } from '../tools.js';
import { isInstance, isLoop, needsOf, parentOf } from './addresses.js';

const mostCooperativeMoves = 2000;

/** The conditions that plans.ts draws, said again without the engine's expressions. */
function isWhenFalse(address, { stepAt, rows }) {
  const { when } = stepAt(address) ?? {};
  const [, id, field] = /^steps\.(\w+)\.(\w+)/.exec(when) ?? [];
  if (id === undefined) return when === 'False' || when === "inputs.at == 'completed'";
  const read = rows.get(address.replace(/\w+$/, id));
  return field === 'status' ? read?.status !== 'completed' : read?.output?.n === 0;
}

/** Its last round is one at which `until` holds, and none before it is missing. */
function hasMetUntil(address, { stepAt, rows }) {
  const { output } = rows.get(address);
  const { until } = stepAt(address).repeat;
  if (until === 'index > 1') return output.length === 3;
  if (!output.every((_, at) => rows.get(`${address}[${at}]`).status === 'completed')) return false;
  const [, index] = /^index == (\d)$/.exec(until) ?? [];
  return index ? output.length === Number(index) + 1 : until === 'True' || (until !== 'False' && output.at(-1).n > 1);
}

export class AlwaysEnds {
  moves = 0;
  /** Steps whose work was really done, or that a person has said are done. */
  done = new Set();
  /** Steps that were skipped while their `when` was false. */
  unwanted = new Set();

  *watch(moment) {
    const { report, inFlight, deadline, events, now } = moment;
    const { status, requests } = report;
    this.followWork(moment);
    if (report.progress.phase === 'ended') {
      this.moves = 0;
      if (inFlight.some(({ type }) => ['call', 'batch', 'stretch'].includes(type)))
        yield 'The run ended with a call in flight.';
      if (requests.length > 0) yield `The run ended with ${requests[0].id} open.`;
      if (status === 'completed' && events.some(({ type }) => type === 'run_ended')) yield* this.isComplete(moment);
      return;
    }
    if (moment.cooperating && ++this.moves > mostCooperativeMoves)
      yield `The run has not ended after ${mostCooperativeMoves} cooperative moves.`;
    if (status !== 'running' && status !== 'paused' && requests.length === 0)
      yield `The run is ${status}, and asks nothing.`;
    if (requests.some(({ message }) => !message)) yield 'A request does not say what it needs.';
    if (!moment.isPrepared || moment.owesTick || inFlight.length > 0 || status === 'paused') return;
    if (moment.locksCanMove) return;
    if (deadline === undefined && (requests.length === 0 || status === 'running'))
      yield `The run hangs: it is ${status}, with nothing in flight and no deadline.`;
    if (deadline < now) yield 'A deadline has passed, and nothing came of it.';
  }

  followWork(moment) {
    const { truths, cause, answered, events } = moment;
    for (const { call, told } of truths) if (told === 'returned' && !isUndo(call)) this.done.add(call.stepId);
    if (cause.found?.kind === 'done' && !isUndo(answered.call)) this.done.add(answered.call.stepId);
    for (const { type, accepted, decision, step_id, status, reason } of events) {
      if (type === 'request_closed' && reason.includes('the event that')) this.done.add(step_id);
      if (type === 'decision' && accepted && decision === 'complete') this.done.add(step_id);
      if (type === 'undo_ended' && status === 'completed') this.done.delete(step_id);
      // The first version skips a step whose need a revision has restarted under it.
      const isExcused = type === 'step_ended' && (isWhenFalse(step_id, moment) || !moment.isCurrent);
      if (type === 'step_ended') this.unwanted[isExcused ? 'add' : 'delete'](step_id);
    }
  }

  *isComplete(moment) {
    if (moment.report.criteria.some(({ description }) => description === 'Is False'))
      yield 'The run completed with its goal unmet.';
    for (const address of this.undoneIn(undefined, moment))
      yield `The run completed, and the required step ${address} is not done.`;
  }

  /** The required steps directly inside `parent` whose work is not done. */
  undoneIn(parent, moment) {
    const { report, stepAt } = moment;
    const rows = report.steps.filter(({ id, superseded }) => parentOf(id) === parent && !superseded);
    const undone = rows.filter((row) => !this.isSettled(row, moment));
    const isLost = ({ status }) => status === 'failed' || status === 'rejected';
    const isExcused = (row) => stepAt(row.id).optional && (isLost(row) || row.status === 'skipped');
    const counted = undone.filter((row) => !isExcused(row));
    const { tolerate = 0 } = rows[0] && isInstance(rows[0].id) ? stepAt(parent) : {};
    const allowed = tolerate === '50%' ? rows.length / 2 : tolerate;
    return counted.every(isLost) && counted.length <= allowed ? [] : counted.map(({ id }) => id);
  }

  isSettled({ id, status }, moment) {
    const step = moment.stepAt(id);
    if (status === 'skipped') {
      const isSkipped = (need) => moment.rows.get(need)?.status === 'skipped';
      if (isInstance(id) && step.repeat) return true;
      return this.unwanted.has(id) || needsOf(id, step).some(isSkipped);
    }
    if (status !== 'completed') return false;
    if (this.done.has(id)) return true;
    const holdsSteps = (step.plan ?? step.agent) !== undefined || (isLoop(step) && !isInstance(id));
    if (step.repeat && !isInstance(id) && !hasMetUntil(id, moment)) return false;
    return holdsSteps ? this.undoneIn(id, moment).length === 0 : step.wait !== undefined;
  }
}
