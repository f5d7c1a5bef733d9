/** A quorum is a gate that says who must approve, or how many. It takes only verified decisions. */
import type { Person } from './signing.js';

export interface Quorum {
  /** Users and groups. Without them, anyone who may answer requests. */
  approvers?: string[];
  count: number;
  notStarter?: true;
}

/** One of the policy's, for the calls whose arguments meet `when`. */
export interface QuorumRule extends Quorum {
  when: string;
}

/** Who set a gate. `untrusted` is the guard's. */
export type GateReason = 'untrusted' | 'policy' | 'plan' | 'default';

/** A gate as a request shows it. */
export type RequestGate = { reason: GateReason } | QuorumGate;

/** A gate that says who must approve, or how many. */
export interface QuorumGate {
  reason: GateReason;
  approvers: string[] | null;
  count: number;
  not_starter: boolean;
  /** Under `not_starter`: who has started, revised or resumed the run. */
  excluded: string[];
  approved_by: string[];
}

/** The same for two quorums that ask for the same. */
export function quorumKey({ approvers, count, notStarter }: Quorum): string {
  return JSON.stringify([approvers?.toSorted(), count, notStarter]);
}

export function quorumsIn({ gates = [] }: { gates?: RequestGate[] }): QuorumGate[] {
  return gates.filter((gate) => 'count' in gate);
}

export function isListed({ name, groups }: Person, approvers: string[] | null | undefined): boolean {
  return approvers?.some((each) => each === name || groups.includes(each)) ?? true;
}

export function fitsGate(person: Person, { approvers, excluded }: QuorumGate): boolean {
  return isListed(person, approvers) && !excluded.includes(person.name);
}

/** Like "2 of finance, ci". */
export function describeQuorum(approvers: string[] | null | undefined, count: number): string {
  if (approvers) return `${count} of ${approvers.join(', ')}`;
  return `${count} signed-in ${count === 1 ? 'person' : 'people'}`;
}

export const signInHint = 'Set DPLAN_TOKEN to your token, so that the command goes through the server.';

/** Why a request does not take this decision from this sender, if it does not. `person` is set if they are verified. */
export function objectionToSender(
  request: { id: string; gates?: RequestGate[] },
  decision: string,
  person: Person | undefined,
): string | null {
  const gates = quorumsIn(request);
  if (gates.length === 0) return null;
  if (!person) return `The request ${request.id} takes only verified decisions. ${signInHint}`;
  const { name } = person;
  if (!gates.some(({ approvers }) => isListed(person, approvers))) {
    const listed = new Set(gates.flatMap(({ approvers }) => approvers ?? []));
    return `The request ${request.id} is for ${[...listed].join(', ')}, and ${name} is none of them.`;
  }
  // Nothing runs for a no, so it may come from a starter too.
  if (decision === 'reject' || decision === 'abort') return null;
  const fitting = gates.filter((gate) => fitsGate(person, gate));
  if (fitting.length === 0) return `${name} has started, revised or resumed this run, so somebody else must answer.`;
  if (decision !== 'approve') return null;
  if (fitting.some(({ approved_by }) => approved_by.includes(name)))
    return `${name} has approved ${request.id} already. It waits for somebody else.`;
  const isNeeded = fitting.some(({ approved_by, count }) => approved_by.length < count);
  return isNeeded ? null : `The request ${request.id} has all the approvals that ${name} could give.`;
}
