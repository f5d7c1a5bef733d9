/** Does a job for a run in memory, with the checks that a worker makes. */
import { checkDecision } from '../activities/decision.js';
import type { CheckResources } from '../activities/resources.js';
import { checkRevision } from '../activities/revision.js';
import { toolsInBrief } from '../calls/planner-tools.js';
import type { Catalog } from '../catalog/index.js';
import type { Event, JobCommand, PlanCommand, Run } from '../engine/index.js';
import type { Planned, Revised } from '../plan/compiled.js';
import { planWithRepairs } from '../protocol/repairs.js';
import { type Call, type CallResult, type Effect, effectWith } from '../protocol.js';
import type { Locks } from './locks.js';
import type { Calling, World } from './world.js';

export interface Stage {
  catalog: Catalog;
  world: World;
  locks: Locks;
  run: Run;
  /** No call may take longer than the whole run. */
  mostMs: number;
}

export function resourcesOf(catalog: Catalog): CheckResources {
  return { catalog, searchable: false, storeId: 'memory' };
}

async function plan({ context, basis, planner }: PlanCommand, { catalog, world }: Stage): Promise<Planned> {
  if (!planner) return { gaveUp: { reason: null, diagnostics: [], tools: toolsInBrief(catalog) } };
  const { usage, ...ending } = await planWithRepairs<Revised>({
    ...planner,
    ask: (diagnostics, timeoutMs, tokensLeft) => world.plan({ ...context, diagnostics }, timeoutMs, tokensLeft),
    check: (answer) => Promise.resolve(checkRevision(resourcesOf(catalog), answer, basis, 'planner')),
  });
  return 'passed' in ending
    ? { revised: ending.passed, usage }
    : { gaveUp: { ...ending, tools: toolsInBrief(catalog) }, usage };
}

/** Gives the event that answers the job, and any that follow from it. */
export async function perform(command: JobCommand, stage: Stage): Promise<Event[]> {
  const { catalog, world, locks, run, mostMs } = stage;
  const { job } = command;
  const calling = (call: Call, effect: Effect): Calling => ({
    ...call,
    timeoutMs: Math.min(call.timeoutMs, mostMs),
    effect,
    isUndo: run.undoing !== undefined,
  });
  switch (command.type) {
    case 'call':
      return [{ type: 'called', job, result: await world.call(calling(command.call, command.effect)) }];
    case 'batch': {
      const results: (CallResult | null)[] = [];
      for (const call of command.calls) {
        const effect = command.effect ?? effectWith(catalog.facts(call.tool), call.args);
        results.push(await world.call(calling(call, effect)));
      }
      return [{ type: 'batched', job, results }];
    }
    case 'stretch':
      throw new Error('Broken invariant: calls in memory are not timed, so no tool can have been found quick');
    case 'turn':
      await world.awaitTurn?.(command);
      return [{ type: 'turned', job, turn: { granted: true } }];
    case 'lock':
      return [{ type: 'told', job }, ...command.requests.flatMap((request) => locks.hear(request))];
    case 'reconcile':
      return [{ type: 'reconciled', job, found: await world.reconcile(calling(command.call, 'write')) }];
    case 'check':
      return [{ type: 'checked', job, problem: await checkDecision({ catalog }, command.check) }];
    case 'revise':
      return [{ type: 'revised', job, result: checkRevision(resourcesOf(catalog), command.plan, command.basis) }];
    case 'judge':
      return [{ type: 'judged', job, reply: await world.judge(command.question) }];
    case 'plan':
      return [{ type: 'planned', job, planned: await plan(command, stage) }];
    case 'notify':
      return [{ type: 'notified', job, problems: [] }];
  }
}
