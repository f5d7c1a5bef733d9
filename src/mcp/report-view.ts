/** A run's report as an agent gets it. */
import { limits } from '../limits.js';
import { answers } from '../protocol/command-line.js';
import type { Report, Request, RunStatus, StepReport, StepStatus } from '../protocol.js';
import { type Cutter, type Fields, fitted, paged } from './abridge.js';
import { needsPerson } from './question.js';

const ofRun = 'Call get_run with `field` set to the first word of the path.';
const ofStep = 'Call get_run with `step_id` for the whole output, and with `field` too for another field.';

/** Which steps an agent most needs to see. */
const urgency: Record<StepStatus, number> = {
  failed: 0,
  rejected: 0,
  needs_escalation: 0,
  awaiting_approval: 1,
  awaiting_input: 1,
  in_progress: 2,
  completed: 3,
  cancelled: 4,
  skipped: 4,
  pending: 4,
};

const advice: Partial<Record<RunStatus, string>> = {
  running: 'The run goes on. Call get_run with wait: true.',
  paused: 'A person paused the run, and must end that with `dplan unpause`.',
  failed: 'To go on, call resume_run, with corrected steps if need be. Completed steps are kept.',
  rejected: 'A step was not approved. Tell the user, and do not try it another way.',
  aborted: 'The run was aborted. If the user wants it to go on, call resume_run.',
};

function nextSteps({ status, run_id, requests }: Report): string[] {
  const gate = requests.find(needsPerson);
  return [
    advice[status],
    requests.some(({ kind }) => kind === 'task') && 'Do each task in `requests`, and hand it in with complete_task.',
    requests.some(({ kind }) => kind === 'replan') &&
      'The run needs steps from you. Read `context` of the replan request, and call revise_plan or abort_run.',
    gate &&
      `A person must decide ${gate.id}, and you cannot. Show them the request and its commands, such as ` +
        `\`${answers(run_id, gate)[0]}\`. Once they have decided, call get_run with wait: true.`,
  ].filter((line) => typeof line === 'string');
}

/** These parts of a replan's context repeat what other tools and the report give. */
const repeated = new Set(['plan', 'tools', 'completed_steps']);

function requestView(runId: string, request: Request, cutter: Cutter): Fields {
  const prefix = `requests[${request.id}].`;
  if (request.kind !== 'replan') {
    return cutter.fields(
      { ...request, ...(needsPerson(request) && { commands: answers(runId, request) }) },
      prefix,
      ofRun,
    );
  }
  cutter.note(`${prefix}context: ${[...repeated].join(', ')}`, 'See get_plan, list_tools and `steps`.');
  const context = Object.fromEntries(Object.entries(request.context ?? {}).filter(([key]) => !repeated.has(key)));
  return {
    ...cutter.fields({ ...request, context: null }, prefix, ofRun),
    context: cutter.fields(context, `${prefix}context.`, ofRun),
  };
}

/** Of completed steps, the last ones hold the results. */
function stepRank({ status, superseded }: StepReport, index: number): number {
  if (superseded) return urgency.pending;
  return urgency[status] + (status === 'completed' ? 1 / (index + 2) : 0);
}

function countByStatus(steps: StepReport[]): Fields {
  const counts: Partial<Record<StepStatus, number>> = {};
  for (const { status, superseded } of steps) if (!superseded) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

/** `notes` tell what came of asking the person. */
export function reportView(report: Report, notes: string[]): Fields {
  const { steps, requests, decisions, revisions, progress, metrics, ...head } = report;
  const step_counts = countByStatus(steps);
  return fitted((cutter) => {
    const latest = (name: string, entries: object[]): Fields[] =>
      cutter
        .list(entries, name, ofRun, (_, index) => -index)
        .map((entry, index) => cutter.fields(entry, `${name}[${index}].`, ofRun));
    return {
      ...cutter.fields(head, '', ofRun),
      next: [...notes, ...nextSteps(report)],
      requests: cutter
        .list(requests, 'requests', ofRun, (request) => (needsPerson(request) ? 1 : 0))
        .map((request) => requestView(report.run_id, request, cutter)),
      step_counts,
      steps: cutter
        .list(steps, 'steps', ofRun, stepRank)
        .map((step) => cutter.fields(step, `steps[${step.id}].`, ofStep)),
      decisions: latest('decisions', decisions),
      revisions: latest('revisions', revisions),
      progress,
      metrics,
    };
  });
}

/** One step, with one of its fields whole or in pages. */
export function stepView(step: StepReport, field: string, value: unknown, offset: number): Fields {
  const { replyCharacters, pageCharacters } = limits.agent;
  // Later pages need not repeat the rest of the step.
  const others = Object.entries(step).filter(([key]) => key !== field && (offset === 0 || key === 'id'));
  return {
    ...fitted((cutter) => cutter.fields(Object.fromEntries(others), '', ofStep), replyCharacters - pageCharacters),
    ...paged(field, value, offset),
  };
}
