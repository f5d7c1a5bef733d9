/** What an agent may do to a run. None of it answers an approval or an escalation. */
import type { PlanClient, Run } from '../client.js';
import { answers } from '../protocol/command-line.js';
import type { Json, JsonObject, Receipt } from '../protocol.js';
import type { GivenPlan } from './arguments.js';
import { needsPerson } from './question.js';
import { RefusedError } from './reply.js';
import { readNewPlan, readSubmission, refusing, type Submission } from './submission.js';

const by = 'agent';
const invalidPlan = { code: 'invalid_plan', message: 'The plan was refused, and nothing has changed.' };
const resumeRefused = { code: 'resume_refused', message: 'The resume was refused, and the run is as it was.' };

function demandAccepted({ accepted, reason, diagnostics = [] }: Receipt, submission?: Submission): void {
  if (accepted) return;
  throw new RefusedError('refused', reason ?? 'The run refused this.', submission?.asSent(diagnostics) ?? diagnostics);
}

export async function startPlan(
  client: PlanClient,
  { plan, inputs, run_id }: { plan: GivenPlan; inputs?: JsonObject; run_id?: string },
): Promise<Run> {
  const submission = await refusing(invalidPlan, () => readNewPlan(plan));
  return refusing(invalidPlan, () => client.start(submission.plan, { inputs, id: run_id }), submission);
}

export async function revisePlan(
  run: Run,
  { plan, base_revision, reason }: { plan: GivenPlan; base_revision?: number; reason?: string },
): Promise<Run> {
  const submission = await refusing(invalidPlan, () => readSubmission(plan));
  demandAccepted(await run.revise(submission.plan, { agent: true, base_revision, by, reason }), submission);
  return run;
}

export async function resumeRun(run: Run, { plan, reason }: { plan?: GivenPlan; reason?: string }): Promise<Run> {
  const submission = plan === undefined ? undefined : await refusing(invalidPlan, () => readSubmission(plan));
  return refusing(resumeRefused, () => run.resume({ plan: submission?.plan, agent: true, by, reason }), submission);
}

export async function abortRun(run: Run, { reason }: { reason?: string }): Promise<Run> {
  demandAccepted(await run.abort({ by, reason }));
  return run;
}

export async function completeTask(
  run: Run,
  { step_id, output, fail }: { step_id: string; output?: Json; fail?: string },
): Promise<Run> {
  if ((output === undefined) === (fail === undefined)) {
    throw new RefusedError('usage', 'Give either `output`, which may be null, or `fail` with the reason.');
  }
  const request = (await run.requests()).find((open) => open.id === step_id || open.step_id === step_id);
  if (request && needsPerson(request)) {
    const [command] = answers(run.id, request);
    const message = `${request.id} is an ${request.kind}, not a task. A person must decide, as with \`${command}\`.`;
    throw new RefusedError('needs_person', message);
  }
  if (request?.kind !== 'task') {
    throw new RefusedError('refused', `No task is open for ${JSON.stringify(step_id)}. get_run lists the requests.`);
  }
  const decision = fail === undefined ? 'complete' : 'fail';
  demandAccepted(await run.decide({ request_id: request.id, decision, output, reason: fail, by }));
  return run;
}
