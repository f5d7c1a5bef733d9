// The tools of the simulated worker, and its policy. A tool's name starts with what it is for.
import { isDeepStrictEqual } from 'node:util';

const always = { approve: ['True'], byDefault: false, trust: [] };

const quorumGate = (when, quorum) => ({ ...always, approve: [when], quorums: [{ ...quorum, when }] });
const pair = { approvers: ['finance'], count: 2, notStarter: true };

const throttle = [{ when: 'True', queue: 'turns' }];

export const tools = {
  'read.plain': { effect: 'read' },
  'read.gated': { effect: 'read', gate: always },
  'idempotent.plain': { effect: 'idempotent' },
  'write.plain': { effect: 'write' },
  'write.reconciling': { effect: 'write', reconciles: true },
  'write.registering': { effect: 'write', reconciles: true },
  'write.gated': { effect: 'write', reconciles: true, gate: always },
  'write.large': { effect: 'write', gate: { approve: ['args.n > 1'], byDefault: false, trust: [] } },
  'write.trusted': { effect: 'write', gate: { approve: [], byDefault: true, trust: ['args.n == 0'] } },
  'write.quorum': { effect: 'write', reconciles: true, gate: quorumGate('args.n > 0', pair) },
  'write.edited.quorum': { effect: 'write', gate: quorumGate("'edit' in args", pair) },
  'read.throttled': { effect: 'read', throttle },
  'write.throttled': { effect: 'write', reconciles: true, throttle },
  'read.inside': { effect: 'read', trusted: true },
  'read.aimed': { effect: 'read', targets: ['to'] },
  'write.aimed': { effect: 'write', targets: ['to'] },
  'write.harmless': { effect: 'write', targets: [] },
  llm: { effect: 'read' },
  code: { effect: 'read' },
  'undo.plain': { effect: 'write' },
  'undo.idempotent': { effect: 'idempotent' },
  'undo.gated': { effect: 'write', reconciles: true, gate: always },
  'undo.quorum': { effect: 'write', gate: quorumGate('True', pair) },
  'undo.registered': { effect: 'write', reconciles: true },
};

export const isUndo = ({ tool }) => tool.startsWith('undo.');
export const isWrite = ({ tool }) => tools[tool].effect === 'write';

/** The policy above, said again without the engine's expressions. */
export function policyGates({ tool, args }) {
  return (
    tool.endsWith('.gated') || (tool === 'write.large' && args.n > 1) || (tool === 'write.trusted' && args.n !== 0)
  );
}

export function needsFinancePair({ tool, args }) {
  return { 'write.quorum': args.n > 0, 'write.edited.quorum': 'edit' in args, 'undo.quorum': true }[tool] ?? false;
}

/** A step that passes its idempotency key on makes the same call under a new one. */
export const withoutKeys = (value) => JSON.stringify(value).replace(/seed\d+-[\w-]+/g, 'KEY');

export function areSameArgs(one, other) {
  const plain = (args) => (args?.key ? { ...args, key: withoutKeys(args.key) } : args);
  return isDeepStrictEqual(plain(one), plain(other));
}

/** What a person is shown of a call. The worker also gets the model or the source. */
export function asShown({ tool, args }) {
  const { model, schema, agent, last_answer, ...question } = args;
  const shown = { llm: question, code: args.variables }[tool];
  return shown ? { tool: null, args: shown } : { tool, args };
}
