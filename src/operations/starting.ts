/** The operations that open a run: a new one, or one that has ended. */
import { z } from 'zod';
import type { PlanSource } from '../client/plan-source.js';
import { PlanError } from '../plan/index.js';
import type { Starter } from '../protocol.js';
import type { Actor } from './actor.js';
import { agentPlan, demandOwnRun } from './agent-bounds.js';
import { inputs, labels, plan, reason, runId, spelling } from './fields.js';
import { runOperation } from './operation.js';

const newRun = z.strictObject({
  plan,
  inputs,
  labels,
  spelling,
  id: z.string().optional().describe('If a run has this id, the same plan, inputs and labels, it is that run.'),
});

function starterOf({ name, verified }: Actor): Starter {
  return { name: name ?? null, verified };
}

/** Launches the plan in the form in which the actor may start it. */
async function launchAs<T>(actor: Actor, given: PlanSource, launch: (plan: PlanSource) => Promise<T>): Promise<T> {
  if (actor.role !== 'agent') return launch(given);
  const bounded = agentPlan(given);
  try {
    return await launch(bounded.plan);
  } catch (error) {
    throw error instanceof PlanError ? new PlanError(bounded.asGiven(error.diagnostics)) : error;
  }
}

export const start = runOperation({
  does: 'start a run',
  roles: ['agent', 'operator'],
  input: newRun,
  body: ({ plan, ...options }, { actor, runs }) =>
    launchAs(actor, plan, (allowed) => runs.start(allowed, { ...options, startedBy: starterOf(actor) })),
});

/** Starts a run, and gives its report at the end. */
export const execute = runOperation({
  does: 'start a run',
  roles: start.roles,
  input: newRun,
  body: ({ plan, ...options }, { actor, runs }) =>
    launchAs(actor, plan, (allowed) => runs.execute(allowed, { ...options, startedBy: starterOf(actor) })),
});

export const resume = runOperation({
  does: 'resume a run',
  roles: ['agent', 'operator'],
  input: z.strictObject({
    run_id: runId,
    plan: plan.optional(),
    inputs,
    spelling,
    from: z.string().optional().describe('A step to redo, with all that needs it. Not for the role `agent`.'),
    reason,
    asked_at: z.iso.datetime().optional().describe('An equal resume that was sent since is followed, not repeated.'),
  }),
  async body({ run_id, asked_at, ...options }, { actor, runs }) {
    await demandOwnRun(run_id, { actor, runs });
    return runs.resume(run_id, {
      ...options,
      askedAt: asked_at === undefined ? undefined : new Date(asked_at),
      by: actor.name,
      agent: actor.role === 'agent' || undefined,
    });
  },
});
