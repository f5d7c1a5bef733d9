import { z } from 'zod';
import { analyseExpression, parseDuration } from '../expression/index.js';
import { limits } from '../limits.js';
import { budgetSchema } from '../plan/index.js';
import { condition, quorumFields, quorumOf } from '../plan/schema-fields.js';
import { type Ceilings, globForm, type Quorum } from '../protocol.js';
import { checkReads, oneOrMore } from './fields.js';

/** The calls of the tools that match the glob `tool`, whose arguments meet the expression `when`. */
export interface PolicyEntry {
  tool: string;
  when: string;
}

export interface ThrottleEntry extends PolicyEntry {
  calls: number;
  seconds: number;
}

export interface Policy {
  allow: string[];
  deny: string[];
  approve: (PolicyEntry & { quorum?: Quorum })[];
  trust: PolicyEntry[];
  throttle: ThrottleEntry[];
  ceilings: Ceilings;
  /** Unless it is set, the guard covers agents alone. */
  guard?: boolean;
  trustedOutput: string[];
  targets: { tool: string; names: string[] }[];
}

export const glob = z.string().regex(globForm, 'must be a tool\'s name, with "*" as the only wildcard, such as git.*');

const names = new Map([['args', null]]);

const when = condition.superRefine((given, ctx) => {
  if (typeof given === 'string') checkReads(names, () => analyseExpression(given).references, [], ctx);
});

const entry = z.union([glob, z.strictObject({ tool: glob, when: when.optional() })]);

const approveEntry = z.union([glob, z.strictObject({ tool: glob, when: when.optional(), ...quorumFields })]);

const secondsIn: Record<string, number> = { s: 1, m: 60, h: 3600 };

function rateOf(rate: string | number): Pick<ThrottleEntry, 'calls' | 'seconds'> {
  const [, count, unit = ''] =
    /^\s*(\d+(?:\.\d+)?)\s*\/\s*(s|sec|second|m|min|minute|h|hr|hour)\s*$/i.exec(String(rate)) ?? [];
  return { calls: Number(count), seconds: secondsIn[unit.charAt(0).toLowerCase()] ?? NaN };
}

const rate = z
  .union([z.string(), z.number()])
  .refine((given) => rateOf(given).calls > 0, 'must be a rate above 0, such as 5/s, 100/m or 1000/h');

const throttleEntry = z.strictObject({ tool: glob, rate, when: when.optional() });

export const policySchema = z.strictObject({
  allow: oneOrMore(glob).default(['*']),
  deny: oneOrMore(glob).default([]),
  approve: oneOrMore(approveEntry).default([]),
  trust: oneOrMore(entry).default([]),
  throttle: oneOrMore(throttleEntry).default([]),
  guard: z.boolean().optional(),
  trusted_output: oneOrMore(glob).default([]),
  targets: z.record(glob, oneOrMore(z.string().min(1))).default({}),
  budget: budgetSchema.default({}),
  concurrency: z.int().min(1).default(limits.defaultConcurrencyCeiling),
});

export function resolvePolicy(policy: z.output<typeof policySchema>): Policy {
  const { allow, deny, trust, guard, trusted_output: trustedOutput, budget, concurrency } = policy;
  const ceilings: Ceilings = {
    concurrency,
    ...(budget.tokens !== undefined && { tokens: budget.tokens }),
    ...(budget.cost_usd !== undefined && { costUsd: budget.cost_usd }),
    ...(budget.duration !== undefined && { durationMs: parseDuration(budget.duration) }),
    ...(budget.replans !== undefined && { replans: budget.replans }),
  };
  const throttle = policy.throttle.map((each) => ({ ...resolveEntry(each), ...rateOf(each.rate) }));
  const approve = policy.approve.map((each) => {
    const quorum = typeof each === 'string' ? undefined : quorumOf(each);
    return { ...resolveEntry(each), ...(quorum && { quorum }) };
  });
  const targets = Object.entries(policy.targets).map(([tool, names]) => ({ tool, names }));
  return {
    allow,
    deny,
    approve,
    trust: trust.map(resolveEntry),
    throttle,
    ceilings,
    ...(guard !== undefined && { guard }),
    trustedOutput,
    targets,
  };
}

function resolveEntry(given: z.output<typeof entry>): PolicyEntry {
  const { tool, when = true } = typeof given === 'string' ? { tool: given } : given;
  if (typeof when === 'string') return { tool, when };
  return { tool, when: when ? 'True' : 'False' };
}
