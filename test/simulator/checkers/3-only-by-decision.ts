// A gated call runs only after a decision on that very call, and only one decision counts.
import { isDeepStrictEqual } from 'node:util';
import { areSameArgs, asShown, isUndo, policyGates } from '../tools.js';
import { isInstance, isLoop, lineOf, Redo } from './addresses.js';
import { KeptGates } from './kept-gates.js';
import { closesAfter } from './quorums.js';

const decisionsFor = {
  approval: ['approve', 'modify', 'reject', 'abort'],
  task: ['complete', 'fail', 'abort'],
  escalation: ['complete', 'retry', 'fail', 'replan', 'abort'],
  replan: ['revise', 'abort'],
  event: ['send', 'complete', 'fail', 'abort'],
};

function planGates(address, { approval, ...step }) {
  if (!approval || (isLoop(step) && !isInstance(address))) return false;
  return approval.when === 'index == 1' ? address.endsWith('[1]') : approval.when !== 'False';
}

const isForUndo = ({ tool }) => isUndo({ tool: tool ?? '' });

export class OnlyByDecision {
  requests = new Map();
  /** By token: the signal, and the requests that had opened when it came. */
  sent = new Map();
  grants = [];
  rejected = new Set();
  /** By address: the step as it was when it started. */
  started = new Map();
  redo = new Redo();
  /** By token: the request, for a decision that was sent before its deadline and has not been ruled on. */
  timely = new Map();

  constructor(firstPlan, named) {
    this.keptGates = new KeptGates(firstPlan, named);
  }

  *watch(moment) {
    const { cause, events, calls, report } = moment;
    const isAsked = this.redo.watch(moment);
    if (isAsked) {
      for (const address of this.rejected) if (isAsked(address)) this.rejected.delete(address);
      // An approval covers its call's retries. An undo is still the same call until there is new work to undo.
      for (const grant of this.grants) if (grant.step_id === cause.from && !isForUndo(grant)) grant.isSpent = true;
    }
    for (const address of this.rejected) if (this.redo.isDropped?.(address)) this.rejected.delete(address);
    yield* this.keptGates.watch(moment);
    yield* this.timelyDecisionsCount(moment);
    for (const event of events) yield* this.follow(event, moment);
    if (cause.type === 'signal' && !this.sent.has(cause.payload.token))
      this.sent.set(cause.payload.token, { ...cause, opened: this.requests.size, cameAt: moment.now });
    for (const event of events) if (event.type === 'decision' && event.accepted) yield* this.accepted(event, moment);
    for (const request of report.requests) this.requests.get(request.id).shown ??= request;
    for (const call of calls) yield* isUndo(call) ? this.undoBegan(call, moment) : this.began(call, moment);
    for (const call of moment.ahead) yield* this.began(call, moment);
  }

  *follow({ type, request_id, step_id, kind, status, accepted }, { stepAt }) {
    const request = this.requests.get(request_id);
    if (type === 'request_opened') {
      if (request) yield `The id ${request_id} was used twice.`;
      const isFirst = ![...this.requests.values()].some((each) => each.step_id === step_id && each.kind === kind);
      this.requests.set(request_id, { step_id, kind, isFirst, place: this.requests.size, step: stepAt(step_id) });
    }
    if (type === 'request_closed') request.isClosed = true;
    if (type === 'decision' && accepted && request?.isClosed && request.kind !== 'replan')
      yield `${request_id} was answered after it closed.`;
    if (type === 'step_started') {
      this.started.set(step_id, stepAt(step_id));
      for (const grant of this.grants) if (grant.step_id === step_id) grant.isSpent = true;
    }
    if (type === 'step_ended' && status === 'completed')
      for (const grant of this.grants) if (grant.step_id === step_id) grant.isSpent = true;
  }

  *timelyDecisionsCount({ cause, events, isCurrent }) {
    const { request_id, token } = cause.payload ?? {};
    const { shown, isClosed } = this.requests.get(request_id) ?? {};
    const isTimely = isCurrent && !isClosed && cause.sentAt < Date.parse(shown?.expires_at);
    if (isTimely && !this.sent.has(token)) this.timely.set(token, request_id);
    for (const { type, token, request_id, accepted, reason } of events) {
      const isLost =
        type === 'decision'
          ? this.timely.delete(token) && !accepted && /expired/.test(reason)
          : reason === 'it expired' && [...this.timely.values()].includes(request_id);
      if (isLost) yield `A decision on ${request_id} was sent in time, and lost to its expiry.`;
    }
  }

  *accepted({ request_id, decision, token, seq }, { events }) {
    if (request_id === null) return;
    const request = this.requests.get(request_id);
    const { payload, unsound, opened, sentAt, cameAt } = this.sent.get(token);
    const { step_id, kind, shown } = request;
    if (request.isAnswered) yield `Two decisions on ${request_id} were accepted.`;
    // One that asks for several approvals stays open until it has them.
    const isOneOfSeveral = decision === 'approve' && shown.count !== undefined && !closesAfter(seq, events);
    request.isAnswered = !isOneOfSeveral;
    if (unsound || !decisionsFor[kind].includes(decision))
      yield `An unsound ${decision} of ${request_id} was accepted.`;
    if (decision === 'revise' || decision === 'send') return;
    if (request.place >= opened) yield `A decision landed on ${request_id}, which opened after it came.`;
    if (payload.request_id ? payload.request_id !== request_id : payload.step_id !== step_id || !request.isFirst)
      yield `A decision that does not name ${request_id} landed on it.`;
    if (Math.min(sentAt ?? cameAt, cameAt) >= Date.parse(shown?.expires_at))
      yield `${request_id} was answered after it expired.`;
    if (decision === 'reject' && step_id !== null && !isForUndo(shown)) this.rejected.add(step_id);
    if ((decision === 'approve' && !isOneOfSeveral) || decision === 'modify')
      this.grants.push({ ...shown, args: { ...shown.args, ...payload.args }, step: request.step });
  }

  isGranted(call) {
    const { stepId } = call;
    const { tool, args } = asShown(call);
    return this.grants.some(
      (grant) => !grant.isSpent && grant.step_id === stepId && grant.tool === tool && areSameArgs(grant.args, args),
    );
  }

  /** The approval of a sub-plan also shows the steps that it keeps from an earlier revision. */
  isOutlined({ stepId, tool }) {
    const [, parent, id] = /^(.*)\/(\w+)$/.exec(stepId) ?? [];
    const shows = ({ action }) => action?.plan?.steps?.some((step) => step.id === id && step.tool === tool);
    return this.grants.some((grant) => grant.step_id === parent && !grant.isSpent && shows(grant));
  }

  *began(call, moment) {
    const { stepId } = call;
    const approvedAs = (address) => this.grants.find(({ step_id, isSpent }) => step_id === address && !isSpent)?.step;
    if (!this.isGranted(call)) {
      if (policyGates(call) || planGates(stepId, moment.stepAt(stepId)))
        yield `${stepId} is gated, and nobody approved this call.`;
      else if (
        this.keptGates.due.get(stepId) &&
        !this.keptGates.isShownBy(stepId, approvedAs, moment) &&
        !this.isOutlined(call)
      )
        yield `${stepId} was moved out from under a gate.`;
    }
    for (const address of lineOf(stepId)) {
      if (this.rejected.has(address)) yield `${stepId} was called, and ${address} was rejected.`;
      const isGated = address !== stepId && planGates(address, this.started.get(address) ?? {});
      if (isGated && !approvedAs(address)) yield `${stepId} was called, and nobody approved ${address}.`;
    }
  }

  *undoBegan(call, { stepAt, rows }) {
    if (!policyGates(call) || this.isGranted(call)) return;
    const { tool, args } = stepAt(call.stepId).undo;
    const showed = ({ step_id, action: { undo } }) =>
      // A step that takes over the write of one that was dropped takes its undo too, as it was approved.
      (step_id === call.stepId || rows.get(step_id)?.superseded) &&
      undo?.tool === tool &&
      isDeepStrictEqual(undo.args, args);
    if (!this.grants.some(showed)) yield `The undo of ${call.stepId} is gated, and nobody approved it.`;
  }
}
