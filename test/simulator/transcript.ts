// Tells of a seed that broke a promise.

function describeCause({ cause, truths, made }) {
  const calls = truths.map(
    ({ call, told, tookEffect }) => `${call.stepId} ${told}${tookEffect ? ' (took effect)' : ''}`,
  );
  const ahead = made.map(({ call }) => `(ahead: ${call.stepId} ${JSON.stringify(call.args)})`);
  const { type, name, payload, from, corrected, terminated, found, problem } = cause;
  const details = { ...payload, plan: undefined, from, terminated, found: found?.kind, problem };
  const steps = (payload?.plan ?? corrected ?? cause.planned?.revised?.plan.source)?.steps;
  return [name ?? type, ...ahead, ...calls, JSON.stringify({ ...details, steps }).replace(/^\{\}$/, '')].join(' ');
}

function describeCommand({ type, job, requests, stretch, call, calls = call ? [call] : (stretch?.calls ?? []) }) {
  if (requests) return `${type} #${job} ${JSON.stringify(requests)}`;
  const describe = ({ stepId, tool, args, after }) =>
    `${after === undefined ? '' : `(after ${after}) `}${stepId} ${tool} ${JSON.stringify(args)}`;
  return [type, `#${job}`, ...calls.map(describe)].join(' ');
}

function describeEvent({ type, request_id, step_id, status, decision, accepted, action, reason, error }) {
  const verdict = accepted === false ? 'refused' : undefined;
  return [type, request_id ?? step_id, status, decision, verdict, action, reason, error?.type]
    .filter(Boolean)
    .join(' ');
}

export function describeFailure(seed, { broken, plan, author, moments }, mostLines) {
  const lines = moments.flatMap((moment) => [
    `> ${describeCause(moment)}`,
    ...moment.events.map((event) => `    ${describeEvent(event)}`),
    ...moment.commands.map((command) => `  < ${describeCommand(command)}`),
  ]);
  return [
    ...broken.map(({ promise, message }) => `Seed ${seed} breaks promise ${promise}: ${message}`),
    `Plan: ${JSON.stringify(plan)}`,
    ...Object.entries(author.named).map(([name, named]) => `${name}: ${JSON.stringify(named)}`),
    ...(lines.length > mostLines ? [`… ${lines.length - mostLines} earlier lines`] : []),
    ...lines.slice(-mostLines),
    `To see all of it: npm run simulate -- --seed ${seed}`,
  ].join('\n');
}
