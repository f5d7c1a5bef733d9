/** The operations that tell what a resume or a revision would do. They change nothing, so every role may ask. */
import { z } from 'zod';
import type { Catalog } from '../catalog/index.js';
import type { Trial } from '../protocol/trial.js';
import type { Json } from '../protocol.js';
import { type Actor, roles } from './actor.js';
import { demandOwnRun } from './agent-bounds.js';
import { demandRole, ForbiddenError, type RunCaller, type RunOperation, runOperation } from './operation.js';
import { resume } from './starting.js';
import { revise } from './steering.js';

const limit = z.int().min(0).optional().describe('The most ids in each list. `totals` still counts them all.');

function senderOf({ name, role, verified }: Actor): { by: string | undefined; agent: boolean; verified?: true } {
  return { by: name, agent: role === 'agent', ...(verified && { verified }) };
}

async function barTo(
  real: Pick<RunOperation, 'does' | 'roles'>,
  runId: string,
  caller: RunCaller,
): Promise<Pick<Trial, 'forbidden'>> {
  try {
    demandRole(real, caller.actor);
    await demandOwnRun(runId, caller);
    return {};
  } catch (error) {
    if (!(error instanceof ForbiddenError)) throw error;
    return { forbidden: { code: error.code === 'not_own_run' ? error.code : 'forbidden', message: error.message } };
  }
}

function sharedTrial(key: unknown[], caller: RunCaller, make: (catalog: Catalog) => Promise<Trial>): Promise<Trial> {
  const { runs } = caller;
  return runs.shared(key, () => caller.withCatalog?.(make) ?? runs.withCatalog(make));
}

export const resumption = runOperation({
  does: 'see what a resume would run again',
  roles,
  input: resume.input.omit({ reason: true, asked_at: true }).extend({ limit }),
  async body({ run_id, plan, ...given }, caller): Promise<Trial> {
    // The client sees to it that the plan is JSON.
    const trial = { ...given, plan: plan as Json | undefined, ...senderOf(caller.actor) };
    const found = await sharedTrial(['resumption', run_id, trial], caller, (catalog) =>
      caller.runs.tryResume(run_id, trial, catalog),
    );
    return { ...found, ...(await barTo(resume, run_id, caller)) };
  },
});

export const revision = runOperation({
  does: 'see what a revision would change',
  roles,
  input: revise.input.omit({ reason: true, token: true }).extend({ limit }),
  async body({ run_id, plan, ...given }, caller): Promise<Trial> {
    // The client sees to it that the plan is JSON.
    const trial = { ...given, plan: plan as Json, ...senderOf(caller.actor) };
    const found = await sharedTrial(['revision', run_id, trial], caller, (catalog) =>
      caller.runs.tryRevision(run_id, trial, catalog),
    );
    return { ...found, ...(await barTo(revise, run_id, caller)) };
  },
});
