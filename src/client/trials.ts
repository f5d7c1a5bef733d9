/** Tries a resume or a revision on a copy of a run's state, with the functions that a worker uses. Nothing is sent. */
import { randomUUID } from 'node:crypto';
import { checkRevision } from '../activities/revision.js';
import type { Catalog } from '../catalog/index.js';
import {
  type Capacity,
  latestVersion,
  receiptOf,
  reopen,
  resumeBaseline,
  type Run,
  stepsAfter,
  stepsBefore,
  transition,
} from '../engine/index.js';
import { limits } from '../limits.js';
import type { Revised } from '../plan/compiled.js';
import { numbersOfLoaded } from '../plan/index.js';
import type { Fates, StepAgain, Trial } from '../protocol/trial.js';
import {
  type Baseline,
  type Diagnostic,
  errorAt,
  isError,
  type Json,
  type Receipt,
  type Refusal,
  type Resume,
  type Revision,
  spellingOf,
} from '../protocol.js';
import type { Temporal } from './connection.js';
import { findRun, isOpen, isUnchecked } from './executions.js';
import { warningsAmong } from './opening-warnings.js';
import { closed } from './queries.js';
import { copyOfEnded, copyOfOpen } from './restored.js';
import { awaitRuling, notEnded } from './resume.js';
import { sendable } from './sendable.js';
import { tooLateFor } from './sender.js';

interface Trying extends Pick<Resume, 'agent' | 'by' | 'verified' | 'spelling'> {
  /** The most ids in each list. */
  limit?: number;
}

export type ResumeTrial = Trying & Pick<Resume, 'from' | 'inputs'> & { plan?: Json };
export type RevisionTrial = Trying & Pick<Revision, 'plan' | 'base_revision'>;

/** The copy has none of the run's jobs, so it must not go on from where a revision leaves it. */
const standstill: Capacity = { bytes: 0, untilOperations: 0 };

function eachList<Made>(make: (name: keyof Fates) => Made): Fates<Made> {
  return {
    kept: make('kept'),
    rerun: make('rerun'),
    added: make('added'),
    dropped: make('dropped'),
    under_way: make('under_way'),
    in_doubt: make('in_doubt'),
  };
}

function trialOf({ again, ...fates }: Fates & { again: StepAgain[] }, warnings: string[], limit?: number): Trial {
  const isGrave = (step: StepAgain): number => Number(step.repeats_write || step.in_doubt);
  return {
    ...eachList((name) => fates[name].slice(0, limit)),
    refusal: null,
    diagnostics: [],
    totals: eachList((name) => fates[name].length),
    again: again.toSorted((a, b) => isGrave(b) - isGrave(a)).slice(0, limits.api.stepsAgain),
    again_total: again.length,
    repeated_writes: again.filter((step) => step.repeats_write).length,
    kept_total: fates.kept.length,
    warnings,
  };
}

function refused(refusal: string, diagnostics: Diagnostic[] = []): Trial {
  return { ...trialOf({ ...eachList(() => []), again: [] }, []), refusal, diagnostics };
}

function resumeRefused(why: string | Diagnostic[]): Trial {
  const diagnostics = typeof why === 'string' ? [errorAt('resume', '', why)] : why;
  return refused(diagnostics.find(isError)?.message ?? 'The resume would be refused.', diagnostics);
}

interface Checker {
  check: (plan: Json, baseline: Baseline) => Revised | Refusal;
  warnings: string[];
}

/** A worker may have tools that its config does not name. Only it can then check their calls. */
function checkerFor({ state }: Run, given: Catalog, what: 'resume' | 'revision'): Checker {
  const unknown = state.plan.tools.find((name) => !given.tools.has(name) && !given.actions.has(name));
  const catalog =
    unknown === undefined ? given : { ...given, checkContext: { ...given.checkContext, tools: undefined } };
  return {
    check: (plan, baseline) => checkRevision({ ...state.environment, catalog }, plan, baseline),
    warnings:
      unknown === undefined
        ? []
        : [`This config has no tool ${JSON.stringify(unknown)}. A worker that lacks it too refuses the ${what}.`],
  };
}

function upgrade(run: Run): void {
  if (run.state.version < latestVersion) transition(run, { type: 'upgrade', version: latestVersion }, Date.now());
}

/** As the worker would get it. */
function asSent<Given extends Trying & { plan?: Json }>(given: Given): Given {
  const spelling = spellingOf({ plan: numbersOfLoaded(given.plan), ...given.spelling });
  return { ...given, plan: sendable(given.plan, 'plan'), spelling };
}

function resumeCopy(run: Run, { plan: corrected, limit, ...resume }: Resume & ResumeTrial, catalog: Catalog): Trial {
  upgrade(run);
  const baseline = resumeBaseline(run, resume);
  if (typeof baseline === 'string') return resumeRefused(baseline);
  const { refusedPlan, events } = run.state;
  const plan = corrected ?? refusedPlan;
  const { check, warnings } = checkerFor(run, catalog, 'resume');
  const revised = check(plan ?? baseline.source, baseline);
  if ('diagnostics' in revised) return resumeRefused(revised.diagnostics);
  const [before, lastSeq] = [stepsBefore(run), events.length];
  const conflicts = reopen(run, resume, revised, plan === undefined, Date.now());
  if (conflicts.length > 0) return resumeRefused(conflicts);
  return trialOf(stepsAfter(run, before), [...warningsAmong(events.slice(lastSeq)).warnings, ...warnings], limit);
}

export async function tryResume(temporal: Temporal, id: string, given: ResumeTrial, catalog: Catalog): Promise<Trial> {
  const inputs = Object.keys(given.inputs ?? {}).length > 0 ? sendable(given.inputs, 'inputs') : undefined;
  const trial = { ...asSent(given), inputs };
  let execution = await findRun(temporal, id);
  // If that other resume is refused, the run is still there to be resumed.
  while (isOpen(execution) && isUnchecked(execution)) {
    await awaitRuling(temporal, execution);
    execution = await findRun(temporal, id);
  }
  if (isOpen(execution)) return resumeRefused([notEnded(id)]);
  const run = await copyOfEnded(temporal, execution);
  if (typeof run === 'string') return resumeRefused(run);
  return resumeCopy(run, { ...trial, execution: execution.executionId }, catalog);
}

function sendToCopy(run: Run, revision: RevisionTrial, { check }: Checker): Receipt {
  const { plan, base_revision, agent, by, verified, spelling } = revision;
  const [token, { now }] = [randomUUID(), run.state];
  const signer = verified && by !== undefined ? { name: by, groups: [] } : undefined;
  const payload = { plan, base_revision: base_revision ?? null, agent: agent ?? false, by: by ?? null, token };
  for (const asked of transition(run, { type: 'signal', name: 'revise', payload, spelling, signer }, now, standstill))
    if (asked.type === 'revise')
      transition(run, { type: 'revised', job: asked.job, result: check(asked.plan, asked.basis) }, now, standstill);
  const receipt = receiptOf(run, token);
  if (!receipt) throw new Error('The copy of a run gave no receipt for a revision.');
  return receipt;
}

function reviseCopy(run: Run, trial: RevisionTrial, catalog: Catalog): Trial {
  upgrade(run);
  const checker = checkerFor(run, catalog, 'revision');
  // Those that a worker is still checking come first.
  for (const { signer, ...earlier } of run.state.revising.splice(0))
    sendToCopy(run, { ...earlier, verified: signer && true }, checker);
  const { events } = run.state;
  const [before, lastSeq] = [stepsBefore(run), events.length];
  const { accepted, reason, diagnostics } = sendToCopy(run, trial, checker);
  if (!accepted) return refused(reason ?? 'The revision would be refused.', diagnostics);
  const warnings = events.slice(lastSeq).flatMap((event) => (event.type === 'warning' ? event.message : []));
  return trialOf(stepsAfter(run, before), [...warnings, ...checker.warnings], trial.limit);
}

export async function tryRevision(
  temporal: Temporal,
  id: string,
  given: RevisionTrial,
  catalog: Catalog,
): Promise<Trial> {
  const trial = asSent(given);
  const run = isOpen(await findRun(temporal, id)) ? await copyOfOpen(temporal, id) : closed;
  if (run === closed) return refused(tooLateFor(id, 'revise'));
  return typeof run === 'string' ? refused(run) : reviseCopy(run, trial, catalog);
}
