// Everything that happened is in the report, failed or not.
import { isDeepStrictEqual } from 'node:util';
import { isUndo, isWrite } from '../tools.js';
import { lineOf, Redo } from './addresses.js';

const endings = ['completed', 'failed', 'rejected', 'skipped', 'cancelled'];

/** The estimate is a sum of fractions, whose rounding depends on their order. */
const textOf = (report) => JSON.stringify({ ...report, progress: { ...report.progress, remaining_ms: null } });

export class AllReported {
  lastSeq = 0;
  revisions = 1;
  tokens = new Set();
  open = new Map();
  /** By address: whether a write of it has, or may have, taken effect and has not been undone. */
  called = new Map();
  outputs = new Map();
  undos = new Set();
  redo = new Redo();
  /** A poll that does not meet `until` is no attempt, so polls may or may not be counted. */
  attempts = 0;
  polls = 0;
  /** An agent's answer is an attempt of the agent, and counts again each time that a revision has it judged again. */
  answers = 0;

  *watch(moment) {
    const { cause, events, report, inFlight } = moment;
    this.followWorld(moment);
    for (const event of events) yield* this.follow(event);
    // The exception that the guarantees name: work that is to be redone starts its rows afresh.
    const isAsked = this.redo.watch(moment);
    for (const address of isAsked ? this.called.keys() : []) if (isAsked(address)) this.called.set(address, false);
    if (cause.type === 'restored' && textOf(cause.before) !== textOf(report))
      yield 'The report changed when the run was saved and restored.';
    if (cause.type === 'restored' && Math.abs(cause.before.progress.remaining_ms - report.progress.remaining_ms) > 1)
      yield 'The estimate changed when the run was saved and restored.';
    if (report.metrics.tokens !== moment.tokens)
      yield `${moment.tokens} tokens were spent, and ${report.metrics.tokens} reported.`;
    if (report.revision !== this.revisions) yield `The report has ${report.revision} of ${this.revisions} revisions.`;
    if (report.requests.length !== this.open.size || report.requests.some(({ id }) => !this.open.has(id)))
      yield 'The report and the events differ on which requests are open.';
    if (moment.rows.size !== report.steps.length) yield 'A step is in the report twice.';
    if (report.progress.phase === 'ended' && inFlight.length === 0) {
      yield* this.decisionsShow(report);
      yield* this.stepsShow(moment);
    }
  }

  followWorld({ cause, truths, answered, calls, events, stepAt }) {
    if (cause.type === 'signal' && cause.name !== 'lock') this.tokens.add(cause.payload.token);
    if (cause.found?.kind === 'done' && !isUndo(answered.call))
      this.outputs.set(answered.call.stepId, cause.found.outcome.output);
    for (const { call, calls, told, outcome } of truths) {
      if (isUndo(call) || calls === 0) continue;
      const { stepId } = call;
      this.called.set(stepId, this.called.get(stepId) || (isWrite(call) && ['returned', 'unusable'].includes(told)));
      if (told === 'returned') this.outputs.set(stepId, outcome.output);
      const isPoll = told === 'returned' && stepAt(stepId)?.until !== undefined;
      this.attempts += calls - Number(isPoll);
      this.polls += Number(isPoll);
      this.answers += Number(told === 'returned' && 'answer' in outcome.output);
    }
    for (const { type, step_id } of events) if (type === 'step_started' && stepAt(step_id)?.agent) this.answers++;
    if (cause.type === 'resumed') this.undos.clear();
    for (const call of calls) if (isUndo(call)) this.undos.add(call.stepId);
  }

  *follow({ seq, type, request_id, step_id, kind, accepted, decision, status, reason }) {
    if (seq !== ++this.lastSeq) yield `Event ${this.lastSeq} is missing.`;
    if (type === 'revision') this.revisions++;
    if (type === 'request_opened') this.open.set(request_id, kind);
    if (type === 'request_closed' && reason === 'it expired' && this.open.get(request_id) === 'task') this.attempts++;
    if (type === 'request_closed' && this.open.get(request_id) === 'event' && /^it (expired|was answered)/.test(reason))
      this.attempts++;
    if (type === 'request_closed') this.open.delete(request_id);
    if (type === 'undo_ended' && status === 'completed') this.called.set(step_id, false);
    if (type !== 'decision' || !accepted) return;
    if (decision === 'complete') this.outputs.delete(step_id);
    if (this.open.get(request_id) === 'task' && decision !== 'abort') this.attempts++;
  }

  *decisionsShow({ decisions }) {
    for (const token of this.tokens) {
      const { length } = decisions.filter((decision) => decision.token === token);
      if (length !== 1) yield `The decision ${token} is in the report ${length} times.`;
    }
  }

  *stepsShow({ report, rows }) {
    const { attempts } = report.metrics;
    if (attempts < this.attempts || attempts > this.attempts + this.polls + this.answers)
      yield `${this.attempts} attempts were made, and ${attempts} reported.`;
    if (!report.success && !report.error) yield `The run is ${report.status}, with no error.`;
    for (const [address, hasEffect] of this.called)
      if (!rows.has(hasEffect ? address : lineOf(address).at(-1)))
        yield `${address} was called, and is not in the report.`;
    for (const address of this.undos)
      if (!endings.includes(rows.get(address).undo?.status)) yield `The undo of ${address} is not in the report.`;
    for (const { id, kind, status, error, skip_reason, output } of report.steps) {
      if (!endings.includes(status)) yield `The run has ended, and ${id} is ${status}.`;
      if (status === 'failed' && !error) yield `${id} failed, with no error.`;
      if (status === 'skipped' && !skip_reason) yield `${id} was skipped, with no reason.`;
      const isOwnOutput = status === 'completed' && kind === 'tool' && !Array.isArray(output) && this.outputs.has(id);
      if (isOwnOutput && !isDeepStrictEqual(output, this.outputs.get(id)))
        yield `${id} does not show the output of its call.`;
    }
  }
}
