// Those who read the inbox. They note each decision before they send it, and then its receipt.
import { runPath } from './api.mjs';
import { approvers, isToBeRejected } from './plans.mjs';
import { fateOf } from './record.mjs';
import { keepDoing } from './waiting.mjs';

/** A quorum gets one approval a round, so a write that did not wait for the second would show. */
const pauseMs = 1500;

/** This also approves an agent's call that the guard has gated. */
function verdictOn({ run_id: run, plan_id: kind, approved_by: approved = [] }) {
  const isRejected = isToBeRejected(kind, Number(run.split('-').at(-1)));
  return { person: approvers.find((name) => !approved.includes(name)), decision: isRejected ? 'reject' : 'approve' };
}

/** Nothing but a doubt has a cause to be escalated, so any other request is left open. */
function answerTo(request, notes) {
  if (request.kind === 'approval') return verdictOn(request);
  if (request.reason !== 'in_doubt') return null;
  const fate = fateOf(request.args, notes);
  if (fate === 'under way') return null;
  return { person: approvers[0], decision: fate === 'made' ? 'complete' : 'retry' };
}

export function startPeople(api, record) {
  const decisions = new Map();
  const sending = [];

  async function decide({ run_id: run, id: request, step_id: step }, { person, decision }) {
    const token = `${run} ${request} ${person}`;
    if (decisions.has(token)) return;
    const noted = { run, request, step, person, decision, sentAt: Date.now() };
    decisions.set(token, noted);
    const body = { request_id: request, decision, token };
    const receipt = await api.post(`${runPath(run)}/decisions`, body, { person, expected: [200, 409] });
    Object.assign(noted, { accepted: receipt.accepted === true, refusal: receipt.reason ?? receipt.error?.message });
  }

  const stopReading = keepDoing(pauseMs, async () => {
    for (const request of await api.get('inbox')) {
      const answer = answerTo(request, record());
      if (answer) sending.push(decide(request, answer));
    }
  });

  return {
    async stop() {
      await stopReading();
      await Promise.all(sending);
      return [...decisions.values()];
    },
  };
}
