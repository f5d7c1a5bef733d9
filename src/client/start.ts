import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { limits } from '../limits.js';
import { checkPlan, numbersOfLoaded, PlanError } from '../plan/index.js';
import {
  type JsonObject,
  type Labels,
  type Report,
  type RunInput,
  type RunMemo,
  type Spelling,
  spellingOf,
  type Starter,
  type Watch,
  workflowType,
} from '../protocol.js';
import type { Signing } from '../signing/signatures.js';
import type { Temporal } from './connection.js';
import { refusalOf } from './ended-run.js';
import { noteKept, UsageError } from './errors.js';
import { isOpen, isRefused, latestExecution, standingExecution } from './executions.js';
import { openingWarnings, warningsAmong } from './opening-warnings.js';
import { Pacer } from './pacer.js';
import { digestOf, type PlanSource } from './plan-source.js';
import { closed, queryOpen } from './queries.js';
import { RunReader } from './reader.js';
import { checkLabels } from './run-filter.js';
import { checkNewRunId, newRunId, refuseReservedId } from './run-id.js';
import { sendable } from './sendable.js';
import { startArguments } from './start-arguments.js';
import { refuseIfDeleted } from './upkeep/lingering.js';

/** What a run starts with. */
export interface StartOptions {
  inputs?: JsonObject;
  /**
   * Makes `start` safe to repeat: a run with this id, plan, inputs and labels, open or ended, is attached to. If they
   * differ, it fails with `run_exists`. A refused plan does not use up its id. The default is the plan's id, cut to fit
   * in 200 bytes, and six random characters.
   *
   * It has up to 200 characters, and no control characters. Temporal also bounds it in bytes of UTF-8: 1,000 on the
   * local stack and in Temporal Cloud, and 255 in the cluster of `docker-compose.yml`. A longer one fails with
   * `invalid_id`, and nothing starts.
   */
  id?: string;
  /** To find the run by. They are laid over the plan's own. */
  labels?: Labels;
  /** @internal For a plan or inputs that were read from text: how they were written. */
  spelling?: Spelling;
}

export type NewRun = StartOptions & { startedBy: Starter; signing?: Signing };

/** Finds what can be found without the worker's catalog, and gives the plan's id. */
function checkLocally(plan: PlanSource, inputs: JsonObject, spelling: Spelling | undefined): string {
  if (typeof plan === 'string') return plan;
  const { diagnostics, checked } = checkPlan(plan, { inputs, spelling });
  if (!checked) throw new PlanError(diagnostics);
  return checked.root.id;
}

/** Starts an execution, or finds that the same run is there already. */
async function launch(
  temporal: Temporal,
  id: string,
  input: RunInput,
  spelling: Spelling | undefined,
  { startedBy, signing }: NewRun,
): Promise<'started' | 'attached'> {
  const numbers = spellingOf({ ...spelling, texts: [] });
  const digest = digestOf({ ...input, numbers });
  const args = startArguments(temporal, { run: id, taskQueue: temporal.taskQueue }, [input, spelling], signing);
  let afterRefusal = false;
  for (;;) {
    const options = {
      workflowId: id,
      taskQueue: temporal.taskQueue,
      memo: { digest, started_by: startedBy } satisfies RunMemo,
      workflowIdReusePolicy: afterRefusal ? 'ALLOW_DUPLICATE_FAILED_ONLY' : 'REJECT_DUPLICATE',
    } as const;
    try {
      await temporal.call(({ workflows }) => workflows.start(workflowType, { ...options, args }));
      return 'started';
    } catch (error) {
      if (!(error instanceof WorkflowExecutionAlreadyStartedError)) throw error;
    }
    const existing = await standingExecution(temporal, await latestExecution(temporal, id));
    if (existing) await refuseIfDeleted(temporal, existing, 'run_exists');
    // A server shows nothing of another project's runs, and somebody else may have revised theirs.
    const isOwn = existing?.taskQueue === temporal.taskQueue && existing.memo.started_by?.name === startedBy.name;
    const isForeign = signing !== undefined && !isOwn;
    // A client of release 0.1.0 sent no spelling.
    if (existing && !isForeign && [digest, digestOf(input)].includes(existing.memo.digest ?? '')) return 'attached';
    if (existing) {
      const difference = isForeign ? 'another starter' : 'another plan or other inputs or labels';
      throw new UsageError(
        'run_exists',
        `The id ${JSON.stringify(id)} belongs to a run with ${difference}. Choose another id, or give none.`,
      );
    }
    afterRefusal = true;
  }
}

/** Waits until a worker has checked the plan, and throws if it refused it. Gives the first events of an open run. */
async function awaitAcceptance(temporal: Temporal, id: string, attached: boolean): Promise<Watch | null> {
  const pacer = new Pacer(temporal, id);
  try {
    for (;;) {
      const watch = await queryOpen(temporal, id, {
        name: 'watch',
        args: [0],
        patienceMs: limits.client.startPatienceMs,
      });
      if (watch === closed) {
        const latest = await latestExecution(temporal, id);
        if (isOpen(latest)) continue;
        if (!isRefused(latest) || (attached && (await standingExecution(temporal, latest)))) return null;
        throw new PlanError(await refusalOf(temporal, latest));
      }
      if (watch.prepared) return watch;
      await pacer.pause();
    }
  } finally {
    pacer.stop();
  }
}

interface Submitted {
  id: string;
  /** The run was there already. */
  attached: boolean;
}

async function submit(temporal: Temporal, plan: PlanSource, options: NewRun): Promise<Submitted> {
  const inputs = sendable(options.inputs ?? {}, 'inputs');
  const spelling = spellingOf({ plan: numbersOfLoaded(plan), ...options.spelling });
  const planId = checkLocally(plan, inputs, spelling);
  const id = options.id === undefined ? newRunId(planId) : checkNewRunId(options.id);
  if (options.signing) refuseReservedId(id);
  const { labels = {} } = options;
  checkLabels(labels);
  // A worker of release 0.1.0 refuses the key.
  const input = { plan: sendable(plan, 'plan'), inputs, ...(Object.keys(labels).length > 0 && { labels }) };
  const launched = await launch(temporal, id, input, spelling, options);
  // An id drawn here is found taken when the reply to a first try was lost.
  return { id, attached: launched === 'attached' && options.id !== undefined };
}

async function accepted(temporal: Temporal, { id, attached }: Submitted): Promise<Watch | null> {
  try {
    return await awaitAcceptance(temporal, id, attached);
  } catch (error) {
    throw noteKept(error, `The run ${JSON.stringify(id)} is kept, and goes on when a worker is up.`);
  }
}

export interface Started extends Submitted {
  warnings: string[];
}

export async function startRun(temporal: Temporal, plan: PlanSource, options: NewRun): Promise<Started> {
  const submitted = await submit(temporal, plan, options);
  const watch = await accepted(temporal, submitted);
  const { warnings, isWhole } = warningsAmong(watch?.events ?? []);
  if (isWhole) return { ...submitted, warnings };
  return { ...submitted, warnings: await openingWarnings(new RunReader(temporal, submitted.id), 0) };
}

/** A run that completes soon is asked nothing: the event that closes it holds its report. */
export async function executeRun(temporal: Temporal, plan: PlanSource, options: NewRun): Promise<Report> {
  const submitted = await submit(temporal, plan, options);
  const pacer = new Pacer(temporal, submitted.id);
  await pacer.pauseForEnd().finally(() => pacer.stop());
  if (pacer.result) return temporal.decode<Report>(pacer.result);
  await accepted(temporal, submitted);
  return new RunReader(temporal, submitted.id).result();
}
