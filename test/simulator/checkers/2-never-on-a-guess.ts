// A write is never repeated on a guess. When nobody can know whether it took effect, the run asks.
import { isDeepStrictEqual } from 'node:util';
import { areSameArgs, isUndo, isWrite } from '../tools.js';
import { lineOf, Redo } from './addresses.js';

const placeOf = (call) => `${isUndo(call) ? 'the undo of ' : ''}${call.stepId}`;

/** A decision to modify adds `edit`, and the call is still the one that the plan wrote. */
function isSameCall(one, other) {
  return one.tool === other.tool && areSameArgs({ ...one.args, edit: 0 }, { ...other.args, edit: 0 });
}

export class NeverOnAGuess {
  /** By place: the last write, for as long as it stands in the way of another. */
  writes = new Map();
  /** By place: the last write that returned. */
  returned = new Map();
  inFlight = new Set();
  /** By place: the call that a person has allowed, knowing that it may be a repeat. */
  allowed = new Map();
  keys = new Map();
  /** By idempotency key: the call that was made under it. */
  madeUnder = new Map();
  requests = new Map();
  redo = new Redo();
  /** By the id of a step of the run's own plan: the revision that brought it. */
  brought = new Map();

  *watch(moment) {
    const { cause, truths, events, calls, report } = moment;
    for (const call of moment.used) yield* this.began(call, moment);
    for (const truth of [...moment.unused, ...truths]) yield* this.oneCallForKey(truth, moment);
    for (const truth of truths) this.ended(truth, moment);
    if (cause.found) this.reconciled(moment.answered.call, cause.found);
    for (const event of events) this.follow(event, moment);
    const isAsked = this.redo.watch(moment);
    // The undo of work that is redone is another call, under another key.
    if (isAsked) this.forget(({ told, call }) => (told !== 'unknown' || isUndo(call)) && isAsked(call.stepId));
    this.forget(({ call }) => isUndo(call) && this.redo.isDropped?.(call.stepId));
    // A round that is dropped with its write not undone may make another call, and the same one only on a person's word.
    for (const write of this.writes.values())
      if (write.told !== 'unknown' && this.redo.isDropped?.(write.call.stepId)) write.barsOnlyItself = true;
    for (const request of report.requests) this.requests.set(request.id, request);
    for (const { id } of report.steps) if (!this.brought.has(id)) this.brought.set(id, report.revision);
    for (const call of calls) yield* this.began(call, moment);
    if (events.some(({ type }) => type === 'run_ended')) yield* this.doubtsShow(moment);
  }

  *oneCallForKey({ call: { idempotencyKey, stepId, tool, args }, calls }, { isCurrent }) {
    // A model's retry is shown its last answer, and no service gets its key.
    if (calls === 0 || !isCurrent || tool === 'llm') return;
    const earlier = this.madeUnder.get(idempotencyKey) ?? { tool, args };
    this.madeUnder.set(idempotencyKey, { tool, args });
    if (!isDeepStrictEqual(earlier, { tool, args }))
      yield `One idempotency key served two different calls of ${stepId}.`;
  }

  forget(matches) {
    for (const [place, write] of this.writes) if (matches(write)) this.writes.delete(place);
  }

  ended({ call, told, outcome, mayBeAlive }, { stepAt }) {
    this.inFlight.delete(placeOf(call));
    if (!isWrite(call) || told === 'not_called' || told === 'vouched') return;
    if (told === 'failed' && !isUndo(call) && stepAt(call.stepId)?.retry?.on?.includes(outcome.error.type)) return;
    this.writes.set(placeOf(call), { call, told, mayBeAlive });
    if (told === 'returned') this.returned.set(placeOf(call), call);
  }

  reconciled(call, { kind }) {
    const write = this.writes.get(placeOf(call));
    const isAboutIt =
      write?.call.idempotencyKey === call.idempotencyKey && isDeepStrictEqual(write.call.args, call.args);
    if (isAboutIt && kind === 'done') write.told = 'returned';
    // Like a person's answer, the tool's word ends the doubt that the step took over.
    if (kind === 'done')
      this.forget((other) => other.told === 'unknown' && other !== write && isSameCall(other.call, call));
    if (isAboutIt && kind === 'not_done' && !write.mayBeAlive) this.writes.delete(placeOf(call));
  }

  follow({ type, step_id, request_id, status, accepted, decision }, { isCurrent, stepAt }) {
    const write = this.writes.get(step_id);
    const isKnown = ({ told }) => told !== 'unknown';
    if (type === 'decision' && accepted && (decision === 'retry' || decision === 'complete')) {
      const request = this.requests.get(request_id);
      if (request?.kind === 'escalation') this.answered(request, decision);
    }
    if (type === 'decision' && accepted && (decision === 'fail' || decision === 'replan') && write)
      write.isRuledOn ||= !isUndo({ tool: this.requests.get(request_id)?.tool ?? '' });
    if (type === 'step_started' && write?.barsOnlyItself && stepAt(step_id)?.tool !== write.call.tool)
      this.writes.delete(step_id);
    if (type === 'step_ended' && status === 'failed' && write) write.hasFailed = true;
    if (type === 'undo_ended' && status === 'completed' && write && isKnown(write)) this.writes.delete(step_id);
    if (type === 'revision') this.revised(isCurrent);
  }

  /**
   * Whoever lists a failed step again knows what became of it, and so does whoever resumes after a rollback. But a
   * write that returned is the same write again only on a person's word.
   */
  revised(isCurrent) {
    for (const [place, write] of this.writes) {
      const { told, call, hasFailed, isRuledOn } = write;
      if (told === 'unknown') continue;
      if (isUndo(call) || !['returned', 'unusable'].includes(told) || (hasFailed && (isRuledOn || !isCurrent)))
        this.writes.delete(place);
      else if (hasFailed) write.barsOnlyItself = true;
    }
  }

  answered({ step_id, tool, args, reason }, decision) {
    const call = { stepId: step_id, tool: tool ?? '', args };
    if (reason === 'in_doubt' && decision === 'retry') this.allowed.set(placeOf(call), call);
    for (const [place, write] of this.writes) {
      const isInherited = reason === 'in_doubt' && write.told === 'unknown' && isSameCall(write.call, call);
      if (place !== placeOf(call) && !isInherited) continue;
      if (decision === 'retry' || place !== placeOf(call)) this.writes.delete(place);
      else write.told = 'returned';
    }
  }

  /** Two steps that came with one plan, and are both still in it, are two writes however alike. */
  cameTogether(one, other, { rows }) {
    const [first, second] = [one, other].map((address) => lineOf(address).at(-1));
    return first !== second && this.brought.get(first) === this.brought.get(second) && !rows.get(other)?.superseded;
  }

  *began(call, moment) {
    const place = placeOf(call);
    const isFirst = !this.keys.has(call.idempotencyKey);
    const owner = this.keys.get(call.idempotencyKey) ?? place;
    this.keys.set(call.idempotencyKey, place);
    if (owner !== place) yield `${place} has the idempotency key of ${owner}.`;
    if (this.inFlight.has(place)) yield `${place} has two calls in flight.`;
    this.inFlight.add(place);
    const barred = this.writes.get(place);
    if (barred?.barsOnlyItself && !isSameCall(barred.call, call)) this.writes.delete(place);
    if (!isWrite(call)) return;
    const last = this.writes.get(place);
    if (last) yield `${place} was called again after a write whose outcome was "${last.told}".`;
    // The exception that the guarantees name: each of two steps has made this write, and one is undone or redone.
    const isRedone = this.returned.has(place) && isSameCall(this.returned.get(place), call);
    const isAllowed = this.allowed.has(place) && isSameCall(this.allowed.get(place), call);
    this.allowed.delete(place);
    for (const [other, write] of isFirst && !isRedone && !isAllowed ? this.writes : [])
      if (other !== place && write.told === 'unknown' && !isUndo(call) && isSameCall(write.call, call))
        if (!this.cameTogether(place, other, moment))
          yield `${place} repeats the write of ${other}, which is in doubt.`;
  }

  *doubtsShow({ rows, report }) {
    for (const [place, { call, told }] of this.writes) {
      if (told !== 'unknown') continue;
      const row = rows.get(call.stepId);
      const shown = isUndo(call) ? row?.undo : row;
      if (isUndo(call) && report.revision > 1) continue;
      if (shown?.status !== 'failed' || shown.error?.type !== 'in_doubt')
        yield `${place} is in doubt, and ended ${shown?.status} as ${shown?.error?.type}.`;
      else if (report.success && !row.superseded) yield `The run completed with ${place} in doubt.`;
    }
  }
}
