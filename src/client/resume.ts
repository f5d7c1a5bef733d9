import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { limits } from '../limits.js';
import { makeDiagnostic, numbersOfLoaded, PlanError } from '../plan/index.js';
import { commandLine } from '../protocol/command-line.js';
import { type Diagnostic, type JsonObject, type Resume, spellingOf, workflowType } from '../protocol.js';
import type { Signing } from '../signing/signatures.js';
import type { CallOptions, Temporal } from './connection.js';
import { EndedRun, refusalOf } from './ended-run.js';
import { noteKept } from './errors.js';
import { describeExecution, findRun, isOpen, isRefused, isUnchecked, type Execution } from './executions.js';
import { lossOf } from './lost-run.js';
import { Pacer } from './pacer.js';
import { digestOf, type PlanSource } from './plan-source.js';
import { queryOpen } from './queries.js';
import { sendable } from './sendable.js';
import { startArguments } from './start-arguments.js';

/** How a run that has ended goes on. */
export interface ResumeOptions extends Pick<Resume, 'from' | 'agent' | 'by' | 'reason' | 'spelling'> {
  /** A corrected plan. Without it, the run goes on with the plan that it has. */
  plan?: PlanSource;
  /** New values for inputs that no kept step has read. */
  inputs?: JsonObject;
  /** When the resume was asked for, if before this call. An equal one that was sent since is followed, not repeated. */
  askedAt?: Date;
}

export interface Resumed {
  /** An equal resume came first. */
  attached: boolean;
  /** The `seq` of the last event from before the resume. */
  after: number;
}

export function notEnded(id: string): Diagnostic {
  const hint = `To change its plan, use \`${commandLine('revise', [id, 'PLAN'])}\`.`;
  return makeDiagnostic('resume', '', `The run ${JSON.stringify(id)} has not ended.`, hint);
}

/** Waits until a worker has accepted or refused a resume, and gives its execution as of then. */
export async function awaitRuling(
  temporal: Temporal,
  execution: Execution,
  options: CallOptions = {},
): Promise<Execution> {
  const { runId, executionId } = execution;
  const pacer = new Pacer(temporal, runId);
  let now = execution;
  try {
    while (isOpen(now) && isUnchecked(now)) {
      // Only a query notices that no worker is there to rule.
      await queryOpen(temporal, runId, { ...options, name: 'watch', args: [null] });
      await pacer.pause(options.signal);
      now = await describeExecution(temporal, runId, executionId, options);
    }
    return now;
  } finally {
    pacer.stop();
  }
}

export async function resumeRun(
  temporal: Temporal,
  id: string,
  given: ResumeOptions,
  signing?: Signing,
): Promise<Resumed> {
  const options = {
    ...given,
    plan: sendable(given.plan, 'plan'),
    inputs: sendable(given.inputs, 'inputs'),
    spelling: spellingOf({ plan: numbersOfLoaded(given.plan), ...given.spelling }),
  };
  const { plan = null, from = null, agent = false, inputs, spelling, askedAt = new Date() } = options;
  const digest = digestOf({ plan, from, agent, inputs, spelling });
  const isTwin = (execution: Execution): boolean => {
    const note = execution.memo.resume;
    return note?.digest === digest && (isUnchecked(execution) || note.at >= askedAt.getTime());
  };
  for (;;) {
    const found = await findRun(temporal, id);
    if (isTwin(found)) return { attached: true, after: await acceptance(temporal, found) };
    if (isUnchecked(found)) {
      // If that other resume is refused, the run is still there to be resumed.
      await awaitRuling(temporal, found);
      continue;
    }
    if (isOpen(found)) throw new PlanError([notEnded(id)]);
    const loss = await lossOf(temporal, found);
    if (loss) throw loss;
    const started = await launch(temporal, found, digest, options, signing);
    if (!started) continue;
    try {
      return { attached: false, after: await acceptance(temporal, started) };
    } catch (error) {
      // A twin may have come and gone between the look and the launch.
      if (!(error instanceof PlanError)) throw error;
      const standing = await findRun(temporal, id);
      if (!isTwin(standing) || isUnchecked(standing)) throw error;
    }
  }
}

/** Null if another execution was opened first. */
async function launch(
  temporal: Temporal,
  ended: Execution,
  digest: string,
  { plan, inputs, spelling, from, agent, by, reason }: ResumeOptions,
  signing: Signing | undefined,
): Promise<Execution | null> {
  const { runId, executionId: execution, taskQueue } = ended;
  const resume: Resume = { execution, from, agent, by, reason };
  const memo: Execution['memo'] = {
    ...(ended.memo.digest !== undefined && { digest: ended.memo.digest }),
    ...(ended.memo.started_by && { started_by: ended.memo.started_by }),
    resume: { execution, digest, at: Date.now() },
  };
  const args = startArguments(temporal, { run: runId, taskQueue }, [{ resume, plan, inputs }, spelling], signing);
  try {
    const { firstExecutionRunId } = await temporal.call(({ workflows }) =>
      workflows.start(workflowType, {
        workflowId: runId,
        taskQueue,
        memo: { ...memo },
        workflowIdReusePolicy: 'ALLOW_DUPLICATE',
        args,
      }),
    );
    return await describeExecution(temporal, runId, firstExecutionRunId);
  } catch (error) {
    if (error instanceof WorkflowExecutionAlreadyStartedError) return null;
    throw error;
  }
}

/** Throws unless the resume is accepted. Gives the `seq` of the last event before it. */
async function acceptance(temporal: Temporal, execution: Execution): Promise<number> {
  const ruled = await awaitRuling(temporal, execution, { patienceMs: limits.client.startPatienceMs }).catch(
    (error: unknown) => {
      throw noteKept(error, 'The resume is kept, and is taken up when a worker is up.');
    },
  );
  if (isRefused(ruled)) throw new PlanError(await refusalOf(temporal, ruled));
  if (isUnchecked(ruled)) throw refusal('The resume was ended in Temporal before a worker had checked it.');
  const resumed = await describeExecution(temporal, ruled.runId, ruled.memo.resume?.execution);
  const { lastSeq } = await (await EndedRun.read(temporal, resumed)).eventsAfter(Number.MAX_SAFE_INTEGER);
  return lastSeq;
}

function refusal(message: string): PlanError {
  return new PlanError([makeDiagnostic('resume', '', message)]);
}
