// Names what a seed has reached, so that a test can tell when the simulator stops reaching something.

export function noteMoment(reached, { cause, events, commands, hadCapacity, isPrepared, report }) {
  if (cause.type === 'resumed') {
    reached.add(cause.from ? 'resume from' : cause.corrected ? 'resume corrected' : 'resume');
    if (cause.terminated) reached.add('termination');
  }
  if (cause.type === 'upgrade' && isPrepared) reached.add('upgrade');
  if (cause.type === 'restored') reached.add('restore');
  if (cause.type === 'tick' && !hadCapacity) reached.add('no capacity');
  if (cause.found) reached.add(`reconcile ${cause.found.kind}`);
  for (const { type, call } of commands) reached.add(type === 'call' ? `tool ${call.tool}` : `command ${type}`);
  for (const { stretch } of commands) for (const call of stretch?.calls ?? []) noteShared(reached, call);
  if (commands.some(({ call }) => call?.secrets)) reached.add('secret');
  if (commands.some(({ call }) => call?.args.prompt?.includes('have since been undone')))
    reached.add('agent told of an undo');
  if (commands.some(({ call }) => call?.args.prompt?.includes('was not accepted'))) reached.add('agent sent back');
  if (commands.some(({ notice }) => notice?.gathered)) reached.add('gathered notice');
  if (report.progress.phase === 'rolling_back' && events.some(({ type, step_id }) => type === 'lock_taken' && step_id))
    reached.add('undo under a lock');
  for (const event of events) reached.add(nameOf(event));
  if (report.requests.some(({ approved_by }) => approved_by?.length > 0)) reached.add('one of several approvals');
  if (report.requests.some(({ kind, count }) => kind === 'escalation' && count)) reached.add('doubt under a quorum');
  const isWaitingRound = ({ error }) => error?.message.includes('rounds that were undone');
  if (cause.type === 'resumed' && report.steps.some(isWaitingRound)) reached.add('round left waiting');
}

function noteShared(reached, { stepId, args, secrets, after, template }) {
  if (after === undefined) return;
  reached.add(template ? 'ahead template' : 'ahead known');
  if (template?.when) reached.add('ahead when');
  if (secrets) reached.add('ahead secret');
  if (args.key) reached.add('ahead key');
  if (stepId.includes('[')) reached.add(stepId.endsWith(']') ? 'ahead instance' : 'ahead inside-instance');
}

function nameOf(event) {
  switch (event.type) {
    case 'results_dropped':
      return `dropped: ${event.reason.replace(/^\S+ has written/, 'a step has written')}`;
    case 'run_ended':
      return `run ${event.status}${['budget_exceeded', 'goal_unmet'].includes(event.error?.type) ? ` ${event.error.type}` : ''}`;
    case 'step_ended':
      return `step ${event.status}`;
    case 'undo_ended':
      return `undo ${event.status}`;
    case 'request_opened':
      return `request ${event.kind} ${event.reason}`;
    case 'request_closed':
      return event.reason === 'it expired' ? 'request expired' : event.type;
    case 'decision':
      return `${event.accepted ? 'accepted' : 'refused'} ${event.decision}`;
    case 'judgment':
      return `${event.llm_used ? 'model' : 'rule'} ${event.action}`;
    case 'revision':
      return `revision by ${event.by}`;
    default:
      return event.type;
  }
}

/** A step's feature counts only where a step with it has completed. */
export function noteFeatures(reached, plan, written, report) {
  for (const field of Object.keys(plan)) reached.add(`plan ${field}`);
  reached.add(`on_failure ${plan.on_failure}`).add(`order ${plan.order}`);
  for (const { id, status, description, superseded } of report?.steps ?? []) {
    if (superseded) reached.add('superseded');
    if (status !== 'completed') continue;
    const step = written.get(description) ?? {};
    if (/call\[\d+\]\//.test(id)) reached.add('plan chosen by an agent');
    for (const field of Object.keys(step)) reached.add(`field ${field}`);
    if (step.plan) reached.add(`sub-plan ${step.plan.steps ? 'inline' : step.plan.goal ? 'goal' : 'named'}`);
    if (id.split('/').length > 2) reached.add('sub-plan nested');
  }
}
