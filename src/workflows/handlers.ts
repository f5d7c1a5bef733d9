/** The signals and queries of a run. Their arguments come from anyone, and are trusted in nothing. */
import { defineQuery, defineSignal, setHandler } from '@temporalio/workflow';
import { openRequests, receiptOf, reportOf, stepReport, watchOf } from '../engine/index.js';
import type { Driver } from './driver.js';

function onQuery(name: string, description: string, answer: (argument: unknown) => unknown): void {
  setHandler(defineQuery<unknown, [unknown]>(name), answer, { description });
}

export function handleMessages(driver: Driver): void {
  const signals = {
    decide: 'Answers a request: {"request_id": "write@1", "decision": "approve", "by": "…"}',
    abort: 'Ends the run: {"by": "…", "reason": "…"}',
  };
  for (const name of ['decide', 'abort'] as const) {
    const send = (payload: unknown): void => driver.send({ type: 'signal', name, payload });
    setHandler(defineSignal<[unknown]>(name), send, { description: signals[name] });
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
  onQuery('receipt', 'What became of the decision with a token', (token) =>
    typeof token === 'string' ? receiptOf(driver.run, token) : null,
  );
}
