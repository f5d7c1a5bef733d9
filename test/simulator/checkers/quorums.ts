// A call under a quorum runs only once enough of the right people have approved that very call, each of them verified.
import { isDeepStrictEqual } from 'node:util';
import { financePair, fits, isQuorum } from '../team.js';
import { asShown, isUndo, needsFinancePair } from '../tools.js';
import { isInstance, isLoop, lineOf } from './addresses.js';

export function closesAfter(seq, events) {
  const [decision, ...later] = events.filter((event) => event.seq >= seq);
  const next = later.find(({ request_id, accepted }) => request_id === decision.request_id && accepted !== false);
  return next?.type === 'request_closed' && next.reason.includes('answered');
}

function quorumOf(address, step) {
  const { approval } = step ?? {};
  if (!isQuorum(approval) || (isLoop(step) && !isInstance(address))) return [];
  return (approval.when === 'index == 1' ? address.endsWith('[1]') : approval.when !== 'False') ? [approval] : [];
}

/** A call keeps this through any edit that renames or moves its step. */
const markOf = ({ tool, args }) => tool && `${tool} ${args.at}`;

export class ByQuorum {
  authors = new Set();
  signers = new Map();
  /** By request: what it showed, and who has approved it. */
  requests = new Map();
  /** By address: who has just changed its call. */
  editors = new Map();
  grants = [];
  started = new Map();
  /** By address: the quorums under which its last write was made. */
  madeUnder = new Map();
  /** What the plans so far have put a quorum on or around, and since when each of the plan's own steps has stood. */
  gated = [];
  standing = new Map();
  time = 0;

  *watch(moment) {
    const { cause, events, calls, report } = moment;
    if (cause.type === 'prepared') this.authors.add(cause.prepared.startedBy?.name);
    if (cause.type === 'signal' && !this.signers.has(cause.payload.token)) this.signers.set(cause.payload.token, cause);
    if (events.some(({ type }) => type === 'revision' || type === 'run_started')) this.notePlan(moment);
    for (const event of events) yield* this.follow(event, moment);
    for (const request of report.requests) this.requests.get(request.id).shown ??= request;
    for (const call of [...calls, ...moment.ahead]) yield* this.began(call, moment);
  }

  notePlan({ rows, stepAt }) {
    const since = ++this.time;
    const listed = [...rows.values()].filter(({ id }) => lineOf(id).length === 1);
    const keys = listed.map(({ id, description }) => `${id} ${description}`);
    this.standing = new Map(keys.map((key) => [key, this.standing.get(key) ?? since]));
    const note = (step, around) => {
      const quorums = isQuorum(step.approval) && step.approval.when === undefined ? [...around, step.approval] : around;
      for (const quorum of quorums) this.gated.push({ mark: markOf(step), quorum, since });
      for (const inner of step.plan?.steps ?? []) note(inner, quorums);
    };
    for (const { id } of listed) note(stepAt(id), []);
  }

  *follow(event, { events, stepAt }) {
    const { type, request_id, step_id } = event;
    if (type === 'revision' && event.by !== 'planner') this.authors.add(event.verified ? event.by : undefined);
    if (type === 'step_started') this.started.set(step_id, stepAt(step_id));
    if (type === 'step_started' || type === 'undo_started') this.editors.delete(step_id);
    if (type === 'request_opened') {
      const editor = event.kind === 'approval' ? this.editors.get(step_id) : undefined;
      this.editors.delete(step_id);
      this.requests.set(request_id, { people: editor ? [editor] : [], isDoubt: event.reason === 'in_doubt' });
    }
    if (type !== 'decision' || !event.accepted || !this.requests.get(request_id)?.shown) return;

    const { shown, people, isDoubt } = this.requests.get(request_id);
    const { signer, payload } = this.signers.get(event.token);
    if (event.verified !== undefined && event.verified !== (signer !== undefined))
      yield `The record of a decision on ${request_id} is wrong about who is verified.`;
    const writers = this.madeUnder.get(`${step_id} ${shown.tool}`) ?? [];
    if (isDoubt && writers.length > 0 && !(signer && writers.some((quorum) => fits(signer, quorum))))
      yield `The doubt ${request_id} was settled by somebody who could not approve its call.`;
    if (event.decision === 'retry') this.grants = this.grants.filter((grant) => !isOf(grant, shown));
    if (event.decision === 'modify') {
      this.editors.set(step_id, signer);
      this.grant({ ...shown, args: { ...shown.args, ...payload.args } }, [signer]);
    }
    if (event.decision !== 'approve') return;
    people.push(signer);
    if (closesAfter(event.seq, events)) this.grant(shown, people);
  }

  grant(shown, people) {
    const verified = [...new Map(people.filter(Boolean).map((person) => [person.name, person])).values()];
    this.grants.push({ ...shown, verified, authors: new Set(this.authors) });
  }

  *began(call, { rows, stepAt }) {
    const { stepId } = call;
    const { tool, args } = asShown(call);
    const [, ...around] = lineOf(stepId);
    const isOwn = (grant) => isOf(grant, { step_id: stepId, tool }) && isDeepStrictEqual(grant.args, args);
    const own = [
      ...(needsFinancePair(call) ? [financePair] : []),
      ...(isUndo(call) ? [] : quorumOf(stepId, stepAt(stepId))),
    ];
    // A gate that stays from an earlier plan has had its say too.
    const shown = this.grants.filter(isOwn).flatMap(({ gates = [] }) => gates.filter(({ approvers }) => approvers));
    this.madeUnder.set(`${stepId} ${tool}`, own.length > 0 ? [...own, ...shown] : []);
    if (!own.every((quorum) => this.isMet(quorum, isOwn))) yield `${stepId} was called without its quorum.`;
    if (isUndo(call)) return;

    for (const address of around) {
      const isMet = (quorum) => this.isMet(quorum, ({ step_id }) => step_id === address);
      const quorums = quorumOf(address, this.started.get(address));
      if (!quorums.every(isMet)) yield `${stepId} was called without the quorum of ${address}.`;
      this.madeUnder.get(`${stepId} ${tool}`)?.push(...quorums);
    }
    const top = around.at(-1) ?? stepId;
    const since = this.standing.get(`${top} ${rows.get(top).description}`);
    const kept = this.gated.filter((each) => each.since < since && each.mark && each.mark === markOf(stepAt(stepId)));
    if (!kept.every(({ quorum }) => this.isMet(quorum, (grant) => isOwn(grant) || around.includes(grant.step_id))))
      yield `A revision moved ${stepId} out from under a quorum.`;
  }

  isMet(quorum, isFor) {
    return this.grants.filter(isFor).some(({ verified, authors }) => {
      if (quorum.not_starter && authors.has(undefined)) return false;
      const counted = verified.filter((each) => fits(each, quorum) && !(quorum.not_starter && authors.has(each.name)));
      return counted.length >= (quorum.count ?? 1);
    });
  }
}

const isOf = (grant, { step_id, tool }) => grant.step_id === step_id && grant.tool === tool;
