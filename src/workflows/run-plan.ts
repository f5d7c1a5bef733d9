import {
  allHandlersFinished,
  ApplicationFailure,
  CancellationScope,
  condition,
  workflowInfo,
} from '@temporalio/workflow';
import { createRun, has, reportOf, restoreRun, Rule, type Run, saveRun, tryRestore } from '../engine/index.js';
import { limits } from '../limits/versioned.js';
import { isError, isJsonObject, type Json, type Refusal, refusedFailureType, type Report } from '../protocol.js';
import { locally, promptly } from './activities.js';
import { type Carried, carriedOver, renew } from './carried.js';
import { showRefused } from './display.js';
import { Driver } from './driver.js';
import { claimedStarter, originOf } from './origin.js';
import { versionNow, wasSetAside } from './patches.js';
import { asSent } from './payload-converter.js';
import { handleQueries } from './queries.js';
import { refused, resumeRun } from './resume.js';
import { setAside } from './set-aside.js';
import { handleSignals } from './signals.js';

/** Runs a plan. A completed run returns its report; any other ending fails with the report in its details. */
export async function runPlan(input?: Json, spelling?: Json, signature?: Json): Promise<Report> {
  const { workflowId, firstExecutionRunId, startTime } = workflowInfo();
  const handed = carriedOver(input);
  const restored = handed && restore(handed);
  const driver = new Driver(
    typeof restored === 'object' ? restored : createRun(workflowId, firstExecutionRunId, startTime.getTime()),
  );
  CancellationScope.current().cancelRequested.catch(() => {
    driver.send({ type: 'signal', name: 'abort', payload: { reason: 'The workflow was cancelled in Temporal.' } });
  });

  return CancellationScope.nonCancellable(async () => {
    if (handed && typeof restored === 'string') return conclude(await setAside(driver, handed, restored));
    driver.upgrade();
    for (const signal of handed?.signals ?? []) driver.receive(signal);
    const resumes = isJsonObject(input) && isJsonObject(input.resume) ? input.resume.execution : undefined;
    handleSignals(driver);
    handleQueries(driver, typeof resumes === 'string' ? resumes : undefined);
    const objection = objectionToStart(driver.run);
    if (objection !== undefined) throw refusal(driver, refused(objection));
    if (!handed) await begin(driver, input ?? null, spelling, signature);
    while ((await driver.drive()) === 'renew') {
      await condition(() => allHandlersFinished() || (!driver.isStill && has(driver.run, Rule.updatesAreAnswered)));
      // Signals are applied as they arrive and deadlines are part of the state, so the state is all there is to carry.
      if (driver.isStill) await renew({ carried: saveRun(driver.run) });
    }
    await archive(driver.run);
    await condition(allHandlersFinished);
    return conclude(reportOf(driver.run));
  });
}

function restore({ carried }: Carried): Run | string {
  const { workflowId } = workflowInfo();
  const version = versionNow();
  const restored = tryRestore(workflowId, carried, version, restoreRun);
  return wasSetAside() && typeof restored === 'object'
    ? `The run ${JSON.stringify(workflowId)} is about to go on.`
    : restored;
}

/** Temporal's own retries and firings would all have one run's id and idempotency keys. */
function objectionToStart(run: Run): string | undefined {
  const { attempt, cronSchedule } = workflowInfo();
  if (attempt > 1) return 'Temporal must not retry this workflow, since that would repeat its writes. Resume the run.';
  if (!cronSchedule || !has(run, Rule.cronIsRefused)) return undefined;
  return 'The firings of a cron workflow would share one run, and its record of writes. Use a schedule, whose firings are runs of their own: one under `triggers` in the config, or `temporal schedule create --type runPlan`.';
}

/** Leaves in the history what is read without a worker, and what a resume starts from. The plan and the log come last. */
async function archive(run: Run): Promise<void> {
  const { plan, events } = run.state;
  const keepsState = has(run, Rule.stateIsArchived);
  // A decision that comes too late is refused, and that is on record too.
  for (
    let tries = 0, archived = -1;
    tries < (keepsState ? limits.archiveTries : 1) && archived < events.length;
    tries++
  ) {
    archived = events.length;
    const saved = { ...saveRun(run), run: { ...run.state, events: [] } };
    if (keepsState) await locally('Keep the state').archiveState({ saved, events: archived });
    await locally('Keep the plan and the audit log').archive({ plan: plan.source, events });
  }
}

async function begin(driver: Driver, given: Json, spelling?: Json, signature?: Json): Promise<void> {
  const origin = has(driver.run, Rule.sendersAreVerified) ? originOf(signature) : undefined;
  // What is signed is used just as it was checked.
  const input = has(driver.run, Rule.integersKeepDigits) && !origin?.signature ? asSent(given) : given;
  const prepared = await promptly('Check the plan', ({ preparePlan }) => {
    if (origin) return preparePlan(input, spelling ?? null, origin);
    return spelling === undefined ? preparePlan(input) : preparePlan(input, spelling);
  });
  if ('diagnostics' in prepared) throw refusal(driver, prepared);
  if (!('resume' in prepared)) return driver.send({ type: 'prepared', prepared, startedBy: claimedStarter() });
  const resumed = await resumeRun(driver, prepared.resume, (isJsonObject(input) ? input.plan : null) ?? undefined);
  if ('diagnostics' in resumed) throw refusal(driver, resumed);
  driver.adopt(resumed);
}

function refusal(driver: Driver, { diagnostics }: Refusal): ApplicationFailure {
  showRefused(driver.run);
  const message = `The plan was refused. ${diagnostics.find(isError)?.message ?? ''}`;
  return failure(refusedFailureType, message, { diagnostics });
}

function conclude(report: Report): Report {
  if (report.status === 'completed') return report;
  throw failure(report.status, report.error?.message ?? report.status, report);
}

/** Such an ending is the plan's, and no fault of the worker: a stack would only mislead. */
function failure(type: string, message: string, details: Report | Refusal): ApplicationFailure {
  // Half of a surrogate pair cannot be encoded, and would take the worker down.
  const text = message.replace(/\p{Surrogate}/gu, '\uFFFD');
  const failure = ApplicationFailure.create({ type, message: text, details: [details], nonRetryable: true });
  failure.stack = '';
  return failure;
}
