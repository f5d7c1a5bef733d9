/** Whether a new worker may take over from the last one. Open runs go on with whatever worker comes next. */
import { UsageError } from '../client/errors.js';
import { configNames } from '../config/find.js';
import { limits } from '../limits.js';
import { filterText, workflowType } from '../protocol.js';
import { StackError } from './error.js';
import { changesBetween, configName, listed, type Profile } from './profile.js';

const notFound = 5;

interface Succession {
  /** Of the server, which must be up. */
  address: string;
  last: Profile;
  next: Profile;
  lastIsAlive: boolean;
  /** They will start runs with nobody there, on whatever worker is up. */
  hasTriggers: boolean;
}

interface Objection {
  /** Otherwise there is no worker to keep, and the new one starts all the same. */
  keep: boolean;
  notice: string;
}

/** Null if the new worker can do the open and the triggered runs no harm. Throws if the command cannot go on with either worker. */
export async function objectionTo(succession: Succession): Promise<Objection | null> {
  const { last, next, lastIsAlive, hasTriggers } = succession;
  const lacking = Object.keys(next.variables).filter((name) => next.variables[name] === null && last.variables[name]);
  const isOther = isOtherConfig(last, next);
  if (!isOther && lacking.length === 0) return null;
  const open = await findOpenRun(succession);
  if (open === null && (isOther || !hasTriggers)) return null;

  const served = open === null ? 'Triggers start runs here' : `Runs such as ${JSON.stringify(open)} are open`;
  const insist = '`dplan up --replace`';
  if (isOther) {
    throw new UsageError(
      'worker_in_use',
      `${served} under ${configName(last)}, and a worker with ${configName(next)} would take them over. ` +
        `Let them end, or keep this config in a folder of its own, where it gets its own stack. To hand them over, run ${insist}.`,
    );
  }
  const names = listed(lacking);
  if (!lastIsAlive) {
    const notice = `${served}, and the new worker lacks ${names}, which the last one had. Set what is missing and run \`dplan up\`.`;
    return { keep: false, notice };
  }
  const cause = `${served}, and this environment lacks ${names}, which their worker has.`;
  const fix = `Set what is missing, or run ${insist}.`;
  if (!servesAlike(last, next)) {
    const unfit = 'That worker has another namespace, task queue or store than this command.';
    throw new UsageError('worker_in_use', `${cause} ${unfit} ${fix}`);
  }
  const kept = Object.fromEntries(lacking.map((name) => [name, last.variables[name] ?? null]));
  const waiting = changesBetween(last, { ...next, variables: { ...next.variables, ...kept } });
  const unapplied = waiting.length > 0 ? ` It does not know that ${listed(waiting)}.` : '';
  return { keep: true, notice: `Keeping the worker. ${cause}${unapplied} ${fix}` };
}

/** Writing a project's first config is an edit like any other. */
function isOtherConfig(last: Profile, next: Profile): boolean {
  return last.file !== next.file && !(last.bare && next.file !== null && configNames.includes(next.file));
}

function servesAlike(last: Profile, next: Profile): boolean {
  return (
    last.namespace === next.namespace &&
    last.taskQueue === next.taskQueue &&
    last.sections.storage === next.sections.storage
  );
}

async function findOpenRun({ address, last: { namespace, taskQueue } }: Succession): Promise<string | null> {
  const { Connection, isGrpcServiceError } = await import('@temporalio/client');
  // A run may have been deleted, and a namespace may have gone with its database.
  const unlessGone = (error: unknown): null => {
    if (isGrpcServiceError(error) && Number(error.code) === notFound) return null;
    throw error;
  };
  const connection = Connection.lazy({ address });
  const service = connection.workflowService;
  const query = `WorkflowType = ${filterText(workflowType)} AND TaskQueue = ${filterText(taskQueue)} AND ExecutionStatus = 'Running'`;
  try {
    return await connection.withDeadline(Date.now() + limits.client.callMs, async () => {
      const listing = await service.listWorkflowExecutions({ namespace, query }).catch(unlessGone);
      const executions = listing?.executions ?? [];
      // The list lags, and may hold the run that the last command saw end.
      for (const workflowId of executions.map(({ execution }) => execution?.workflowId ?? '')) {
        const now = await service.describeWorkflowExecution({ namespace, execution: { workflowId } }).catch(unlessGone);
        if (now && !now.workflowExecutionInfo?.closeTime) return workflowId;
      }
      return null;
    });
  } catch (cause) {
    const message = `Temporal at ${address} did not say whether runs are open, so the worker was not replaced. Try again.`;
    throw new StackError(message, { cause });
  } finally {
    await connection.close();
  }
}
