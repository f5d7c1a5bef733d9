import { own } from '../../protocol.js';
import { sourceNamed, takenIn, union } from '../guard/flow.js';
import { hasCompleted } from '../steps/record.js';
import { conductOf, queueForSlot, usualTimeoutMs } from './calling.js';
import type { ActionOf, Kind } from './kind.js';

export const tool: Kind<ActionOf<'tool'>> = {
  begin: queueForSlot,
  timer: queueForSlot,
  preview: conductOf,
  gateName: (action) => `tool ${action.tool}`,
  editable: 'args',
  taint(run, step) {
    const { attempt, ledger } = step.record;
    const hasAnswered = (attempt.count ?? ledger.call) !== undefined || hasCompleted(step.record);
    const isTrusted = own(run.state.environment.tools, step.spec.action.tool)?.trusted;
    return union([hasAnswered && !isTrusted ? sourceNamed(step.id) : undefined, takenIn(run, step)]);
  },
  call: {
    tool: (action) => action.tool,
    args: (_, { record }) => record.attempt.args ?? {},
    timeoutMs: usualTimeoutMs,
    spendsTokens: false,
  },
};
