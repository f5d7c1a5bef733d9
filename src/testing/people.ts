/** Gives a test's decisions and events to the requests that wait for them. */
import type { Config } from '../config/index.js';
import { type Event, receiptOf, type Run } from '../engine/index.js';
import { quote } from '../plan/wording.js';
import { awaitedEvent, eventName, type Json, type Request, requestKinds } from '../protocol.js';
import { decisionOn, whoDecides } from './deciding.js';
import type { PlanTest, TestDecision } from './plan-test.js';
import type { WholeDecision } from './schema.js';
import { Script } from './script.js';

/** Gives what a test does not say. */
export interface Prompter {
  decision?(request: Request, isUndo: boolean): WholeDecision | undefined;
  event?(request: Request, name: string): { data: Json } | undefined;
}

export function nameOf({ step_id }: Request): string {
  return step_id ?? 'replan';
}

function fits({ decision }: WholeDecision, { kind }: Request): boolean {
  return decision === 'expire' || decision === 'revise' || requestKinds[kind].decisions.includes(decision);
}

export class People {
  private readonly decisions: Script<TestDecision>;
  private readonly events: Script<Json>;
  /** By step, or by event: how many it has been given. */
  private readonly given = new Map<string, number>();
  /** By request: the decision that stands until it closes. */
  private readonly standing = new Map<string, WholeDecision>();
  private readonly sent: { what: string; isToBeRefused: boolean }[] = [];

  constructor(
    private readonly config: Config,
    { decisions, events }: PlanTest,
    private readonly prompter: Prompter,
  ) {
    this.decisions = new Script(decisions);
    this.events = new Script(
      Object.fromEntries(Object.entries(events ?? {}).map(([name, data]) => [eventName(name), data])),
    );
  }

  outwaits({ id }: Request): boolean {
    return this.standing.get(id)?.decision === 'expire';
  }

  answer(request: Request, run: Run): Event | undefined {
    if (this.outwaits(request)) return undefined;
    const lastWasAccepted = receiptOf(run, String(this.sent.length - 1))?.accepted === true;
    const again = lastWasAccepted ? this.standing.get(request.id) : undefined;
    return again
      ? this.send(request, again)
      : (this.nextEvent(request) ?? this.nextDecision(request, run.undoing !== undefined));
  }

  /** What was refused and should not have been, or the other way round. */
  refusals(run: Run): string[] {
    return this.sent.flatMap(({ what, isToBeRefused }, token) => {
      const { accepted = false, reason } = receiptOf(run, String(token)) ?? {};
      if (accepted !== isToBeRefused) return [];
      return accepted
        ? `${what} was accepted, and the test says that it is refused.`
        : `${what} was refused. ${reason ?? ''}`;
    });
  }

  unused(): string[] {
    const decisions = this.decisions
      .unused()
      .map(({ key, at }) =>
        at === null
          ? `No request took the decision for ${quote(key)}.`
          : `No request took decision ${at + 1} for ${quote(key)}. Each step starts at the first; to answer one instance, name it, as in ${key}[1].`,
      );
    const events = this.events
      .unused()
      .map(({ key, at }) => `No step took ${at === null ? 'the event' : `event ${at + 1} of`} ${quote(key)}.`);
    return [...decisions, ...events];
  }

  private nextEvent(request: Request): Event | undefined {
    const event = awaitedEvent(request);
    if (event === undefined) return undefined;
    const at = this.given.get(`event ${event}`) ?? 0;
    const listed = this.events.peek(event, at);
    const found = listed === undefined ? this.prompter.event?.(request, event) : { data: listed };
    if (!found) return undefined;
    if (listed !== undefined) this.events.use(event, at);
    this.given.set(`event ${event}`, at + 1);
    return {
      type: 'signal',
      name: 'send',
      payload: { event, ...found, token: this.token(`The event ${quote(event)}`, false) },
    };
  }

  private nextDecision(request: Request, isUndo: boolean): Event | undefined {
    const address = nameOf(request);
    const key = this.decisions.keyFor({ address });
    const at = this.given.get(address) ?? 0;
    const entry = key === undefined ? undefined : this.decisions.peek(key, at);
    const listed = typeof entry === 'string' ? { decision: entry } : entry;
    const isDue = key !== undefined && listed !== undefined && fits(listed, request);
    const decision = isDue ? listed : this.prompter.decision?.(request, isUndo);
    if (!decision) return undefined;
    if (isDue) this.decisions.use(key, at);
    this.given.set(address, at + 1);
    // With no name, an approval is that of all whom the gate asks for.
    const stands = decision.decision === 'expire' || (decision.decision === 'approve' && decision.by === undefined);
    if (stands) this.standing.set(request.id, decision);
    return decision.decision === 'expire' ? undefined : this.send(request, decision);
  }

  private send(request: Request, { by, refused = false, plan, ...fields }: WholeDecision): Event {
    const token = this.token(`The decision to ${fields.decision} ${nameOf(request)}`, refused);
    const signer = whoDecides(this.config, request, fields.decision, by);
    if (fields.decision !== 'revise') return decisionOn(request, fields, token, signer);
    return { type: 'signal', name: 'revise', payload: { plan, reason: fields.reason, token }, signer };
  }

  private token(what: string, isToBeRefused: boolean): string {
    return String(this.sent.push({ what, isToBeRefused }) - 1);
  }
}
