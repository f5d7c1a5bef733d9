/** One turn of an agent. It is a model's call like any other, whose arguments are what the model has yet to hear. */
import { isJsonObject, type JsonObject } from '../../protocol.js';
import { newsFor } from '../agents/news.js';
import { offerOf } from '../agents/offer.js';
import { agentOf, roundBefore } from '../agents/rounds.js';
import { exposed, shownTo, taintOf, union } from '../guard/flow.js';
import type { Run, Step } from '../run/run.js';
import { isUnknown } from '../steps/unknown.js';
import { conductOf, queueForSlot, usualTimeoutMs } from './calling.js';
import type { ActionOf, Kind } from './kind.js';
import { lastAnswerOf, question } from './question.js';

function argsOf(run: Run, step: Step): JsonObject {
  const { action } = agentOf(step).spec;
  const { undone, restated, ...words } = step.record.attempt.args ?? {};
  const after = roundBefore(step)?.turn.record.attempt.stored ?? null;
  return { ...question(action, words), ...lastAnswerOf(run, step), agent: { ...offerOf(run.state, action), after } };
}

export const turn: Kind<ActionOf<'llm'>> = {
  begin: queueForSlot,
  timer: queueForSlot,
  preview: (run, step) => ({
    ...question(agentOf(step).spec.action, step.record.attempt.args),
    ...conductOf(run, step),
  }),
  gateName: () => 'kind llm',
  editable: 'prompt',
  expandArgs(_, step) {
    const round = roundBefore(step);
    if (round?.calls.some(isUnknown)) return { error: { type: 'dry_run', message: 'A call was not made.' } };
    const args = round ? newsFor(round, step.spec.action.prompt) : { ...agentOf(step).record.attempt.args };
    return { value: { args, secrets: [] } };
  },
  taint(run, step) {
    const [agent, round] = [agentOf(step), roundBefore(step)];
    const heard = round ? [round.turn, ...round.calls].map((each) => taintOf(run, each)) : [];
    return exposed(union([...heard, shownTo(run, agent), step.spec.taint, step.record.attempt.fed]), agent);
  },
  call: {
    tool: () => 'llm',
    args: argsOf,
    /** Only a worker's own word may name what the store holds, and it is no part of the report. */
    take({ record }, output) {
      if (!isJsonObject(output)) return output;
      const { stored, ...said } = output;
      if (typeof stored === 'string') record.attempt.stored = stored;
      return said;
    },
    timeoutMs: usualTimeoutMs,
    spendsTokens: true,
  },
};
