// What people send to a run: sound and unsound. Each gives `{name, payload}`, and `unsound` if it must be refused.
import { outside } from './dye.js';
import { editSteps } from './edits.js';
import { eventNames } from './plans.js';
import { authors, fits, team } from './team.js';

const decisionsFor = {
  approval: ['approve', 'approve', 'approve', 'approve', 'modify', 'modify', 'reject'],
  task: ['complete', 'complete', 'complete', 'fail'],
  event: ['complete', 'fail'],
  escalation: ['retry', 'retry', 'retry', 'complete', 'complete', 'fail', 'fail', 'replan'],
};

export class People {
  sent = [];
  count = 0;

  constructor(author, firstPlan, reached) {
    Object.assign(this, { author, firstPlan, reached, random: author.random });
  }

  signal(name, payload = {}, more = {}) {
    return { name, payload: { ...payload, by: payload.agent ? 'agent' : 'ops', token: `t${++this.count}` }, ...more };
  }

  /** Who signs a message, if anybody does. */
  someOf(people, unsigned = 0.1) {
    return this.author.hasTeam && !this.random.chance(unsigned) ? this.random.pick(people) : undefined;
  }

  /** Somebody whose answer the request still wants. */
  wantedBy({ id, gates = [] }) {
    const gate = gates.find(({ count, approved_by }) => approved_by?.length < count);
    const isWanted = (person) => fits(person, gate) && ![...gate.approved_by, ...gate.excluded].includes(person.name);
    return gate && { ...team.find(isWanted), request: id };
  }

  decide(payload, more) {
    const signal = this.signal('decide', payload, more);
    this.sent.push(signal);
    return signal;
  }

  /** Each has a sender of its own, by which the log tells them apart. */
  event(event = this.random.pick(eventNames), isHelpful = false) {
    const { chance } = this.random;
    if (!isHelpful && this.lastEvent && chance(0.1)) return this.lastEvent;
    const unsound = !isHelpful && chance(0.05);
    const data = {
      n: 2,
      list: [this.author.hasModels ? outside : 1],
      serial: this.count,
      ...(!isHelpful && chance(0.2) && { unfit: true }),
    };
    const { payload, ...signal } = this.signal('send', { event, [unsound ? 'date' : 'data']: data }, { unsound });
    return (this.lastEvent = { ...signal, payload: { ...payload, by: `sender${this.count}` } });
  }

  answer(request, plan) {
    const { pick, chance } = this.random;
    const target = chance(0.25) && request.step_id ? { step_id: request.step_id } : { request_id: request.id };
    const person = this.someOf(team);
    const signer =
      person && (chance(0.03) ? pick([person, 'Its signature does not fit.']) : { ...person, request: request.id });
    // A signature that does not fit, or is not for this request, spoils any decision.
    const isSpoilt = signer !== undefined && signer.request === undefined;
    const decide = (payload, unsound, byAgent) =>
      this.decide({ ...target, ...payload }, { signer, byAgent, unsound: unsound || isSpoilt });
    if (chance(0.02)) return decide({ decision: 'abort' });
    if (request.kind === 'replan') return this.revise(plan);
    if (request.kind === 'event' && chance(0.85)) return this.event(request.context.event);
    const decision = pick(decisionsFor[request.kind]);
    const unsound = chance(0.15) && request.tool !== null;
    const data = { ...(unsound && { unfit: true }), edit: this.count };
    if (decision === 'modify') return decide({ decision, args: data }, unsound);
    if (this.author.hasModels && request.kind === 'task' && decision === 'complete' && chance(0.3))
      return decide({ decision, output: { n: 2, list: [outside] } }, false, true);
    if (decision !== 'complete' || chance(0.3)) return decide({ decision });
    return decide({ decision, output: { ...data, n: 2, list: [1] } }, unsound);
  }

  /** A decision at the wrong time or in the wrong form. */
  blunder({ steps, requests }) {
    const { pick, between } = this.random;
    const earlier = pick(this.sent);
    const step_id = pick(steps)?.id ?? 'nobody';
    const request_id = pick(requests)?.id ?? `${step_id}@1`;
    const malformed = [
      { decision: 'approve' },
      { request_id },
      { request_id, decision: 'yes' },
      { request_id, decision: 'modify' },
      { request_id, decision: 'approve', tool: 'write.plain' },
      { request_id, decision: 'modify', args: 7 },
    ];
    const blunders = {
      early: () =>
        this.decide({ ...pick([{ step_id }, { request_id: `${step_id}@${between(1, 3)}` }]), decision: 'approve' }),
      malformed: () => this.signal('decide', pick(malformed), { unsound: true }),
      misplaced: () =>
        this.decide({ request_id, decision: pick(['approve', 'reject', 'retry', 'complete', 'replan']) }),
      ...(earlier && {
        doubled: () => this.sent.at(-1),
        stale: () =>
          this.decide(earlier.payload, { unsound: earlier.unsound && !earlier.signer, byAgent: earlier.byAgent }),
      }),
    };
    const name = pick(Object.keys(blunders));
    this.reached.add(`${name} decision`);
    return blunders[name]();
  }

  corrected(plan) {
    const from = this.random.chance(0.15) ? this.firstPlan : plan;
    const { output, ...rest } = plan;
    if (this.author.isCurrent && this.random.chance(0.05)) rest.lock = rest.lock ? [] : 'b';
    return { ...rest, steps: editSteps(this.author, from.steps ?? [], this.reached) };
  }

  revise(plan) {
    const { chance, between } = this.random;
    const base = chance(0.15) && { base_revision: between(1, 2) };
    const revision = { plan: this.corrected(plan), agent: chance(0.3), ...base };
    const signer = this.someOf(revision.agent ? [{ name: 'agent', groups: [] }] : authors);
    return this.signal('revise', revision, { signer });
  }

  resume(plan, { steps }) {
    const { chance, pick } = this.random;
    const from = chance(0.35) ? pick(steps)?.id : undefined;
    const corrected = chance(0.5) ? this.corrected(plan) : undefined;
    const signer = this.someOf(authors);
    const sender = signer ? { by: signer.name, verified: true } : { by: 'ops' };
    return { resume: { execution: 'last', ...sender, from, agent: !from && corrected && chance(0.3) }, corrected };
  }

  /** The answer that lets a run get on. */
  help(request, plan, isLoop) {
    const { id, kind, reason, step_id, context } = request;
    const decide = (payload) => this.decide({ request_id: id, ...payload }, { signer: this.wantedBy(request) });
    if (kind === 'event') return this.event(context.event, true);
    if (kind === 'escalation' && isLoop) return decide({ decision: 'complete' });
    if (kind === 'approval') return decide({ decision: 'approve' });
    if (kind !== 'replan') return decide({ decision: 'complete', output: { n: 2, list: [1] } });
    const isRolling = step_id === null && reason !== 'failure';
    return this.signal(
      'revise',
      {
        plan: isRolling ? { done: true, output: null } : { ...plan, steps: [], output: null },
      },
      { signer: this.someOf(authors, 0) },
    );
  }
}
