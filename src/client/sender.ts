import { randomUUID } from 'node:crypto';
import { WorkflowNotFoundError } from '@temporalio/client';
import { limits } from '../limits.js';
import { numbersOfLoaded } from '../plan/index.js';
import {
  type Decision,
  type Receipt,
  receiptFrom,
  type Request,
  type Sender,
  signedPart,
  type Spelling,
  spellingOf,
} from '../protocol.js';
import { sign, type Signing } from '../signing/signatures.js';
import { severally } from '../storage/severally.js';
import type { Temporal } from './connection.js';
import { noteKept, UsageError } from './errors.js';
import { type Execution, findRun, isOpen } from './executions.js';
import { RunReader } from './reader.js';
import { awaitRuling } from './resume.js';
import { sendable } from './sendable.js';

export type Message = Sender & { plan?: unknown; spelling?: Spelling; byAgent?: boolean };

export type RequestReceipt = Receipt & { request_id: string };

export function tooLateFor(id: string, signalName: string): string {
  const advice = signalName === 'revise' ? ' Resume it with the corrected plan.' : '';
  return `The run ${JSON.stringify(id)} has ended.${advice}`;
}

/** Signals a run, and reads what it made of that. */
export class RunSender extends RunReader {
  constructor(
    temporal: Temporal,
    id: string,
    private readonly signing?: Signing,
  ) {
    super(temporal, id);
  }

  async send(signalName: string, { spelling: given, byAgent, ...fields }: Message): Promise<Receipt> {
    const spelling = spellingOf({ plan: numbersOfLoaded(fields.plan), ...given });
    const message = sendable(fields, signalName);
    const tooLate = { accepted: false, reason: tooLateFor(this.id, signalName) };
    const token = this.tokenFor(signalName, message.token);
    // Looking first keeps the signal from a workflow of another kind that has this id.
    const execution = await findRun(this.temporal, this.id);
    if (isOpen(execution))
      await this.signal(
        execution,
        signalName,
        { ...message, token },
        { spelling, byAgent, shown: await this.shownTo(signalName, message) },
      );
    else if (message.token === undefined) return tooLate;
    try {
      await awaitRuling(this.temporal, execution);
      return (await this.receipt(token)) ?? tooLate;
    } catch (error) {
      throw noteKept(
        error,
        `The ${signalName === 'send' ? 'event' : 'decision'} was sent and is kept: the run takes it up when a worker is back.`,
      );
    }
  }

  /** One decision for each request. The run's record is read once for all, which costs less than a query for each. */
  async decideEach(requests: Request[], decision: Decision): Promise<RequestReceipt[]> {
    const message = sendable(decision, 'decide');
    const execution = await findRun(this.temporal, this.id);
    const sent = requests.map((shown) => ({ shown, request_id: shown.id, token: randomUUID() }));
    await severally(
      sent,
      ({ shown, ...each }) => this.signal(execution, 'decide', { ...message, ...each }, { shown }),
      limits.approvalsAtOnce,
    );
    try {
      const tooLate = { accepted: false, reason: tooLateFor(this.id, 'decide') };
      for (let hasEnded = false; ;) {
        const records = new Map((await this.field('decisions')).map((record) => [record.token, record]));
        const awaited = sent.findLast(({ token }) => !records.has(token));
        if (awaited && !hasEnded) {
          hasEnded = (await this.receipt(awaited.token)) === null;
          continue;
        }
        return sent.map(({ request_id, token }) => {
          const record = records.get(token);
          return { request_id, ...(record ? receiptFrom(record) : tooLate) };
        });
      }
    } catch (error) {
      throw noteKept(error, 'The decisions were sent and are kept: the run takes them up when a worker is back.');
    }
  }

  /** A run has one set of tokens. Through a server each person has their own, so that none swallows another's message. */
  private tokenFor(signalName: string, given: unknown): string {
    if (given === undefined || given === null) return randomUUID();
    const token = typeof given === 'number' ? String(given) : given;
    const most = limits.tokenCharacters;
    if (typeof token !== 'string' || token.length > most)
      throw new UsageError('invalid_id', `A message's token must be text of at most ${most} characters.`);
    return this.signing ? `${signalName} ${JSON.stringify(this.signing.person.name)} ${token}` : token;
  }

  /** The request that a decision is signed for. */
  private async shownTo(signalName: string, decision: Sender & Partial<Decision>): Promise<Request | undefined> {
    const name: unknown = decision.request_id ?? decision.step_id;
    const isName = typeof name === 'string' || typeof name === 'number';
    if (!this.signing || signalName !== 'decide' || !isName) return undefined;
    return (await this.request(String(name))) ?? undefined;
  }

  private async signal(
    { firstExecutionId: execution }: Execution,
    name: string,
    payload: Sender,
    { spelling, byAgent, shown }: { spelling?: Spelling; byAgent?: boolean; shown?: Request },
  ): Promise<void> {
    const subject = { run: this.id, execution, signal: name, message: signedPart(payload, spelling) };
    const signature = this.signing && sign(this.signing, subject, shown);
    // These are an argument of their own, since a run refuses a message with a field that it does not know.
    const stamp =
      name === 'decide' || name === 'send'
        ? { sent_at: new Date().toISOString(), ...(byAgent && { agent: true }) }
        : spelling && { spelling };
    const args = signature ? [payload, { ...stamp, signature }] : stamp ? [payload, stamp] : [payload];
    try {
      await this.temporal.call(({ workflows }) => workflows.getHandle(this.id).signal(name, ...args));
    } catch (error) {
      // The run has ended meanwhile. A first try whose reply was lost may still have reached it.
      if (!(error instanceof WorkflowNotFoundError)) throw error;
    }
  }
}
