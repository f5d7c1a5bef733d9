import type { CheckedPlan, Prepared } from '../../plan/compiled.js';
import type { Starter } from '../../protocol.js';
import { kindOf } from '../kinds/index.js';
import { claimPlanLock } from '../locks/claims.js';
import { rememberPlans } from '../requests/kept-gates.js';
import { rememberQuorums } from '../requests/kept-quorums.js';
import { newRecord } from '../steps/record.js';
import { firstVersion } from '../versions/rules.js';
import { iso, log, type Run } from './run.js';
import type { RunState } from './state.js';
import { buildIndexes } from './tree.js';

function noPlan(): CheckedPlan {
  return {
    source: { steps: [] },
    root: { id: 'plan', goal: null, inputs: {}, order: 'listed', steps: [], output: null, digest: '' },
    settings: {
      concurrency: 1,
      onFailure: 'stop',
      rollback: false,
      judge: { rules: [], llm: false },
      budget: { replans: 0 },
      externalPlanner: false,
      rolling: null,
    },
    named: {},
    tools: [],
  };
}

/** A run whose plan is still being checked. It answers queries and signals like any other, and is upgraded like one. */
export function createRun(runId: string, seed: string, now: number): Run {
  const state: RunState = {
    version: firstVersion,
    runId,
    seed,
    startedAt: now,
    now,
    phase: 'preparing',
    paused: false,
    plan: noPlan(),
    environment: {
      tools: {},
      ceilings: { concurrency: 1 },
      judge: { rules: [], model: false },
      planner: null,
      notifyOn: [],
      heartbeatTimeoutMs: 0,
      storeId: '',
      searchable: false,
    },
    inputs: {},
    criteria: [],
    judgedCriteria: {},
    spent: { tokens: 0, costUsd: 0, replans: 0, rounds: 0, idleMs: 0, formerAttempts: 0 },
    revising: [],
    rollingDone: false,
    machineWritten: false,
    gates: {},
    enclosed: {},
    steps: [],
    asked: {},
    lastJob: 0,
    decisions: [],
    revisions: [],
    events: [],
  };
  return runOf(state);
}

export function runOf(state: RunState): Run {
  return {
    state,
    ...buildIndexes(state, kindOf),
    requests: new Map(),
    jobs: new Map(),
    unannounced: new Set(),
    notifying: 0,
    unchecked: new Set(),
    checking: 0,
    listening: new Map(),
    unoffered: new Set(),
    isTellingLocks: false,
    turns: new Map(),
    reserved: new Set(),
    slots: 0,
    receipts: new Map(),
    commands: [],
  };
}

export function adoptPlan(run: Run, prepared: Prepared, claimed?: Starter): void {
  const { plan, environment, inputs, labels, warnings = [], startedBy = claimed, trigger, refused } = prepared;
  const { state } = run;
  Object.assign(state, { plan, environment, inputs });
  if (plan.labels ?? labels) Object.assign(state, { labels: { ...plan.labels, ...labels }, givenLabels: labels });
  if (startedBy) state.startedBy = startedBy;
  if (startedBy?.verified && startedBy.name !== null) state.authors = [startedBy.name];
  if (prepared.excludesStarter) state.excludesStarter = true;
  if (trigger) state.trigger = trigger;
  if (refused) state.refusedPlan = refused.plan;
  state.phase = 'executing';
  state.steps = plan.root.steps.map(() => newRecord());
  state.revisions.push({
    revision: 1,
    by: null,
    feedback: null,
    at: iso(state.now),
    added: [],
    changed: [],
    dropped: [],
  });
  rememberPlans(run, plan.root);
  rememberQuorums(run);
  Object.assign(run, buildIndexes(state, kindOf));
  log(run, { type: 'run_started', plan_id: plan.root.id });
  for (const message of warnings) log(run, { type: 'warning', step_id: null, message });
  claimPlanLock(run);
}
