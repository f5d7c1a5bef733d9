import { exposed, shownTo } from '../guard/flow.js';
import { conductOf, queueForSlot, usualTimeoutMs } from './calling.js';
import type { ActionOf, Kind } from './kind.js';
import { expandQuestion, lastAnswerOf, question } from './question.js';

export const llm: Kind<ActionOf<'llm'>> = {
  begin: queueForSlot,
  timer: queueForSlot,
  preview: (run, step) => ({ ...question(step.spec.action, step.record.attempt.args), ...conductOf(run, step) }),
  gateName: () => 'kind llm',
  editable: 'prompt',
  expandArgs: (run, step, names) => expandQuestion(run, step.spec.action, names),
  model: () => 'other',
  taint: (run, step) => exposed(shownTo(run, step), step),
  call: {
    tool: () => 'llm',
    args: (run, step) => ({ ...question(step.spec.action, step.record.attempt.args), ...lastAnswerOf(run, step) }),
    timeoutMs: usualTimeoutMs,
    spendsTokens: true,
  },
};
