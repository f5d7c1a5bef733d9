/** The signals of a run. Their arguments come from anyone, and are trusted in nothing. */
import {
  CancellationScope,
  defineSignal,
  defineUpdate,
  setDefaultSignalHandler,
  setHandler,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import { has, readSender, readSentAt, Rule, type SignalName } from '../engine/index.js';
import { isJsonObject, type Receipt, reportSignal } from '../protocol.js';
import type { Driver } from './driver.js';
import { asSent } from './payload-converter.js';
import type { Arrived } from './signal-line.js';

const signals: [SignalName, string][] = [
  ['decide', 'Answers a request: {"request_id": "write@1", "decision": "approve", "by": "…"}'],
  ['revise', 'Replaces the plan, keeping finished work: {"plan": {"steps": []}, "base_revision": 1}'],
  ['send', 'Gives an event to a step with `receive`: {"event": "canary", "data": {}, "token": "…"}'],
  ['abort', 'Ends the run: {"by": "…", "reason": "…"}'],
  ['pause', 'Lets calls in flight finish, and starts none'],
  ['unpause', 'Lets a paused run go on'],
  ['lock', 'What a lock tells the run. Not for people'],
];

/** `stamp` may say when it was sent, by whom, and how its plan's numbers were written. The worker checks the last two. */
function eventOf(name: SignalName, payload: unknown, stamp: unknown): Arrived {
  const { spelling, agent, signature = null } = isJsonObject(stamp) ? stamp : {};
  return {
    type: 'signal',
    name,
    payload,
    sentAt: readSentAt(stamp),
    ...(agent === true && { byAgent: true }),
    ...(isJsonObject(spelling) && { spelling }),
    ...(signature !== null && { signature }),
  };
}

/** What is signed is used just as it was checked. */
export function withDigits(event: Arrived): Arrived {
  return event.signature === undefined ? { ...event, payload: asSent(event.payload) } : event;
}

/** The event for a signal, if it is one of ours. */
export function signalEvent(given: string, payload: unknown, stamp: unknown): Arrived | undefined {
  const [name] = signals.find(([each]) => each === given) ?? [];
  // A lock may speak to executions from before a resume, whose claims are not this one's.
  if (name === 'lock' && !(isJsonObject(payload) && payload.chain === workflowInfo().firstExecutionRunId))
    return undefined;
  return name && eventOf(name, payload, stamp);
}

function deliver(driver: Driver, event: Arrived): void {
  driver.upgrade();
  const arrived = has(driver.run, Rule.sendersAreVerified) ? event : { ...event, signature: undefined };
  driver.receive(has(driver.run, Rule.integersKeepDigits) ? withDigits(arrived) : arrived);
}

/** An update is its signal, with the receipt as its result. */
function onUpdate(driver: Driver, name: SignalName, description: string): void {
  const answer = (payload: unknown, stamp: unknown): Promise<Receipt> => {
    const token = readSender(payload).token ?? uuid4();
    deliver(driver, { ...eventOf(name, payload, stamp), token });
    return CancellationScope.nonCancellable(() => driver.receipt(token));
  };
  setHandler(defineUpdate<Receipt, [unknown, unknown]>(name), answer, { description });
}

export function handleSignals(driver: Driver): void {
  const send = (name: string, payload?: unknown, stamp?: unknown): void => {
    const event = signalEvent(name, payload, stamp);
    if (event) deliver(driver, event);
  };
  // It waits for no signature's check, or the end of its activity could overtake it.
  setHandler(
    defineSignal<[unknown, unknown]>(reportSignal),
    (job, report) => driver.send({ type: 'reported', job, report }),
    { description: 'What a worker tells the run of reads that share an activity. Not for people' },
  );
  // Signals that came before this task wait in a buffer. Only the default handler gets them in the order they came.
  setDefaultSignalHandler(send);
  for (const [name, description] of signals) {
    setHandler(defineSignal<[unknown, unknown]>(name), (payload, stamp) => send(name, payload, stamp), { description });
    if (name === 'decide' || name === 'revise' || name === 'send') onUpdate(driver, name, description);
  }
}
