import { conductOf, queueForSlot } from './calling.js';
import type { ActionOf, Kind } from './kind.js';

export const code: Kind<ActionOf<'code'>> = {
  begin: queueForSlot,
  timer: queueForSlot,
  preview(run, step) {
    const { language, source } = step.spec.action;
    return { language, source, ...conductOf(run, step) };
  },
  gateName: () => 'kind code',
  editable: 'args',
  call: {
    tool: () => 'code',
    args: (_, { spec: { action }, record }) => ({
      language: action.language,
      source: action.source,
      variables: record.attempt.args ?? {},
    }),
    timeoutMs: 10_000,
    spendsTokens: false,
  },
};
