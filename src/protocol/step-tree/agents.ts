/** An agent's steps are `ID/turn[0]` and `ID/call[0]`. So are the instances of a loop of that name in a sub-plan. */
import type { StepError, StepStatus } from '../report.js';
import { encloses, type Identified, isInstance } from './source.js';

export interface AgentPart {
  agent: string;
  role: 'turn' | 'call';
}

/** What the id alone suggests. */
export function partNamed(id: string): AgentPart | undefined {
  const [, agent, role] = /^(.+)\/(turn|call)\[\d+\]$/s.exec(id) ?? [];
  return agent === undefined ? undefined : { agent, role: role === 'turn' ? 'turn' : 'call' };
}

export function roleIn(parent: Identified | null | undefined, step: Identified): AgentPart['role'] | undefined {
  return parent && !isInstance(step, parent) ? partNamed(step.id)?.role : undefined;
}

export function hasGoneWrong(status: StepStatus): boolean {
  return status === 'failed' || status === 'rejected';
}

type Outcome = Identified & { status: StepStatus; error?: StepError | null };

/** A person may fail a call that is in doubt. Its agent then fails with its error, and takes no other turn. */
function endsAgent(call: Outcome, agent: Outcome): boolean {
  if (call.status !== 'failed' || agent.status !== 'failed') return false;
  return !call.error || !agent.error || agent.error.message.endsWith(call.error.message);
}

/** Of a report's steps, the calls whose failure or rejection only goes back to a model, with what went wrong in them. */
export function excusedAmong<Step extends Outcome>(steps: Step[]): Set<Step> {
  const excused = new Set<Step>();
  if (!steps.some(({ id, status }) => hasGoneWrong(status) && partNamed(id))) return excused;
  const byId = new Map(steps.map((step) => [step.id, step]));
  const parts = steps
    .map(({ id }) => partNamed(id))
    .map((part) => part && !byId.has(`${part.agent}/${part.role}`) && part);
  const lastTurns = new Map(parts.flatMap((part, at) => (part && part.role === 'turn' ? [[part.agent, at]] : [])));
  let call: Step | undefined;
  for (const [at, step] of steps.entries()) {
    if (!hasGoneWrong(step.status)) continue;
    const part = parts[at];
    const agent = part && part.role === 'call' ? byId.get(part.agent) : undefined;
    if (call && encloses(call, step.id)) excused.add(step);
    else if (agent && (at < (lastTurns.get(agent.id) ?? 0) || !endsAgent(step, agent))) excused.add((call = step));
  }
  return excused;
}
