/** The signals and queries of a run. Their arguments come from anyone, and are trusted in nothing. */
import {
  CancellationScope,
  defineQuery,
  defineSignal,
  defineUpdate,
  setDefaultSignalHandler,
  setHandler,
  uuid4,
} from '@temporalio/workflow';
import {
  openRequests,
  readSender,
  receiptOf,
  reportOf,
  saveRun,
  stepReport,
  watchOf,
  type SignalName,
} from '../engine/index.js';
import type { Receipt } from '../protocol.js';
import type { Driver } from './driver.js';

const signals: [SignalName, string][] = [
  ['decide', 'Answers a request: {"request_id": "write@1", "decision": "approve", "by": "…"}'],
  ['revise', 'Replaces the plan, keeping finished work: {"plan": {"steps": []}, "base_revision": 1}'],
  ['abort', 'Ends the run: {"by": "…", "reason": "…"}'],
  ['pause', 'Lets calls in flight finish, and starts none'],
  ['unpause', 'Lets a paused run go on'],
];

/** An update is its signal, with the receipt as its result. */
function onUpdate(driver: Driver, name: SignalName, description: string): void {
  const answer = (payload: unknown): Promise<Receipt> => {
    const token = readSender(payload).token ?? uuid4();
    driver.send({ type: 'signal', name, payload, token });
    return CancellationScope.nonCancellable(() => driver.receipt(token));
  };
  setHandler(defineUpdate<Receipt, [unknown]>(name), answer, { description });
}

function onQuery(name: string, description: string, answer: (argument: unknown) => unknown): void {
  setHandler(defineQuery<unknown, [unknown]>(name), answer, { description });
}

export function handleMessages(driver: Driver, resumes: string | undefined): void {
  // Signals that came before this task wait in a buffer. Only the default handler gets them in the order they came.
  setDefaultSignalHandler((given, payload) => {
    const [name] = signals.find(([each]) => each === given) ?? [];
    if (name) driver.send({ type: 'signal', name, payload });
  });
  for (const [name, description] of signals) {
    const send = (payload: unknown): void => driver.send({ type: 'signal', name, payload });
    setHandler(defineSignal<[unknown]>(name), send, { description });
    if (name === 'decide' || name === 'revise') onUpdate(driver, name, description);
  }

  onQuery('status', 'The report', () => reportOf(driver.run, Date.now()));
  onQuery('step', 'One step of the report, by its id', (id) => {
    const step = typeof id === 'string' || typeof id === 'number' ? driver.run.steps.get(String(id)) : undefined;
    return step ? stepReport(step) : null;
  });
  onQuery('requests', 'The open requests', () => openRequests(driver.run));
  onQuery('plan', 'The current plan', () => driver.run.state.plan.source);
  onQuery('watch', 'Status, progress, and the events after a number', (after) =>
    watchOf(driver.run, typeof after === 'number' ? Math.max(0, after) : null, Date.now()),
  );
  onQuery('state', 'All that the run remembers, for a resume', () => {
    if (driver.run.state.phase !== 'preparing') return saveRun(driver.run);
    return resumes === undefined ? null : { resumes };
  });
  onQuery('receipt', 'What became of the decision with a token', (token) =>
    typeof token === 'string' ? receiptOf(driver.run, token) : null,
  );
}
