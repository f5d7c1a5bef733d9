/** Tries a resume on a copy of a run's state, with the functions that a worker uses. Nothing is sent or stored. */
import { checkRevision } from '../activities/revision.js';
import type { Catalog } from '../catalog/index.js';
import {
  latestVersion,
  reopen,
  resumeBaseline,
  type Run,
  stepsAfter,
  stepsBefore,
  transition,
} from '../engine/index.js';
import { limits } from '../limits.js';
import type { Resumption, StepAgain } from '../protocol/resumption.js';
import { type Diagnostic, isError, type Json, type Resume } from '../protocol.js';
import type { Temporal } from './connection.js';
import { findRun, isOpen } from './executions.js';
import { warningsAmong } from './opening-warnings.js';
import { copyOfEnded } from './restored.js';
import { notEnded } from './resume.js';

export type ResumeTrial = Pick<Resume, 'from' | 'agent' | 'by' | 'verified' | 'spelling'> & { plan?: Json };

function refused(why: string | Diagnostic[]): Resumption {
  const refusal = typeof why === 'string' ? why : (why.find(isError)?.message ?? 'The resume would be refused.');
  return { refusal, again: [], again_total: 0, repeated_writes: 0, kept_total: 0, warnings: [] };
}

/** A worker may have tools that its config does not name. Only it can then check their calls. */
function catalogFor({ state }: Run, catalog: Catalog): { catalog: Catalog; warnings: string[] } {
  const unknown = state.plan.tools.find((name) => !catalog.tools.has(name) && !catalog.actions.has(name));
  if (unknown === undefined) return { catalog, warnings: [] };
  return {
    catalog: { ...catalog, checkContext: { ...catalog.checkContext, tools: undefined } },
    warnings: [`This config has no tool ${JSON.stringify(unknown)}. A worker that lacks it too refuses the resume.`],
  };
}

function tryResume(run: Run, { plan: corrected, ...resume }: Resume & ResumeTrial, given: Catalog): Resumption {
  if (run.state.version < latestVersion) transition(run, { type: 'upgrade', version: latestVersion }, Date.now());
  const baseline = resumeBaseline(run, resume);
  if (typeof baseline === 'string') return refused(baseline);
  const { refusedPlan, environment, events } = run.state;
  const plan = corrected ?? refusedPlan;
  const { catalog, warnings } = catalogFor(run, given);
  const revised = checkRevision({ ...environment, catalog }, plan ?? baseline.source, baseline);
  if ('diagnostics' in revised) return refused(revised.diagnostics);
  const [before, lastSeq] = [stepsBefore(run), events.length];
  const conflicts = reopen(run, resume, revised, plan === undefined, Date.now());
  if (conflicts.length > 0) return refused(conflicts);
  const { again, kept } = stepsAfter(run, before);
  const isGrave = (step: StepAgain): number => Number(step.repeats_write || step.in_doubt);
  return {
    refusal: null,
    again: again.toSorted((a, b) => isGrave(b) - isGrave(a)).slice(0, limits.api.stepsAgain),
    again_total: again.length,
    repeated_writes: again.filter((step) => step.repeats_write).length,
    kept_total: kept,
    warnings: [...warningsAmong(events.slice(lastSeq)).warnings, ...warnings],
  };
}

export async function resumptionOf(
  temporal: Temporal,
  id: string,
  trial: ResumeTrial,
  catalog: Catalog,
): Promise<Resumption> {
  const execution = await findRun(temporal, id);
  if (isOpen(execution)) return refused(notEnded(id));
  const run = await copyOfEnded(temporal, execution);
  return typeof run === 'string'
    ? refused(run)
    : tryResume(run, { ...trial, execution: execution.executionId }, catalog);
}
