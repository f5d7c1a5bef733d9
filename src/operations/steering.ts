/** The operations that send a message to an open run. Each gives the run's receipt. */
import { z } from 'zod';
import { demandOwnRun, taskDecision } from './agent-bounds.js';
import { decision, plan, reason, runId, spelling, token } from './fields.js';
import { runOperation } from './operation.js';

const message = z.strictObject({ run_id: runId, reason, token });

export const decide = runOperation({
  does: 'answer a request',
  roles: ['approver', 'agent', 'operator'],
  input: z.strictObject({ run_id: runId, decision }),
  async body({ run_id, decision }, { actor, runs }) {
    await demandOwnRun(run_id, { actor, runs });
    const allowed =
      actor.role === 'agent' ? taskDecision(run_id, await runs.reader(run_id).requests(), decision) : decision;
    return runs.send(run_id, 'decide', { ...allowed, by: actor.name, byAgent: actor.role === 'agent' });
  },
});

export const send = runOperation({
  does: 'send an event',
  roles: ['approver', 'operator'],
  input: message.extend({
    event: z.string().describe('The name that a step with `receive` waits for.'),
    data: z.unknown().optional().describe("It becomes that step's output."),
  }),
  body: ({ run_id, ...rest }, { actor, runs }) => runs.send(run_id, 'send', { ...rest, by: actor.name }),
});

export const revise = runOperation({
  does: 'revise a run',
  roles: ['agent', 'operator'],
  input: message.extend({
    plan,
    spelling,
    base_revision: z.int().min(0).optional().describe("Refuse unless this is still the run's `revision`."),
  }),
  async body({ run_id, ...rest }, { actor, runs }) {
    await demandOwnRun(run_id, { actor, runs });
    const revision = { ...rest, by: actor.name, agent: actor.role === 'agent' || undefined };
    return runs.send(run_id, 'revise', revision);
  },
});

export const abort = runOperation({
  does: 'abort a run',
  roles: ['agent', 'operator'],
  input: message,
  async body({ run_id, ...rest }, { actor, runs }) {
    await demandOwnRun(run_id, { actor, runs });
    return runs.send(run_id, 'abort', { ...rest, by: actor.name });
  },
  command: {
    group: 'Decisions',
    description: 'Stop a run, and tell its calls in flight to stop',
    examples: ['dplan abort release-7f3k2m --reason "Wrong version"'],
    rules: [
      'Open requests and timers are cancelled. A call that finishes anyway is `completed`, and a write that is cut ' +
        'off fails as `in_doubt`.',
      'Cancelling the workflow in Temporal does the same. Terminating it does not: that leaves no report.',
    ],
    accepted: { says: 'Aborting.', next: 'wait' },
  },
  tool: {
    name: 'abort_run',
    description: 'Ends an open run. Calls in flight are told to stop, and it rolls back if its plan asks for that.',
    reply: 'report',
  },
});

export const pause = runOperation({
  does: 'pause a run',
  roles: ['operator'],
  input: message,
  body: ({ run_id, ...rest }, { actor, runs }) => runs.send(run_id, 'pause', { ...rest, by: actor.name }),
  command: {
    group: 'Decisions',
    description: 'Let calls in flight finish, and start no more',
    examples: ['dplan pause release-7f3k2m --reason "Deploy freeze"'],
    rules: [
      'A paused run still takes decisions, and its approvals still expire. A call that is approved meanwhile starts ' +
        'after the pause.',
    ],
    accepted: { says: 'Paused.', next: 'unpause' },
  },
});

export const unpause = runOperation({
  does: 'unpause a run',
  roles: ['operator'],
  input: message,
  body: ({ run_id, ...rest }, { actor, runs }) => runs.send(run_id, 'unpause', { ...rest, by: actor.name }),
  command: {
    group: 'Decisions',
    description: 'Let a paused run go on',
    examples: ['dplan unpause release-7f3k2m'],
    accepted: { says: 'Unpaused.', next: 'wait' },
  },
});
