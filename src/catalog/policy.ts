import type { Config } from '../config/index.js';
import type { Policy, PolicyEntry } from '../config/policy.js';
import { limits } from '../limits.js';
import { cutToBytes } from '../protocol/cut-to-bytes.js';
import { fnv1a } from '../protocol/fnv1a.js';
import { isAction, isJsonObject, matches, type ToolFacts } from '../protocol.js';
import type { ToolDescription } from './catalog-tool.js';

/** A table is a file, so what forbids or gates the plain tool holds for the table's too. Nothing that permits does. */
const plainTools = new Map([
  ['filesystem.read_table', 'filesystem.read_file'],
  ['filesystem.write_table', 'filesystem.write_file'],
]);

function restricts(glob: string, name: string): boolean {
  return matches(glob, name) || matches(glob, plainTools.get(name) ?? name);
}

export function isDenied({ allow, deny }: Policy, name: string): boolean {
  return deny.some((glob) => restricts(glob, name)) || !allow.some((glob) => matches(glob, name));
}

/** The task queue of an entry's turns. Its rate is no part of the name, so that a new one holds for calls that wait. */
export function turnQueue({ temporal }: Config, { tool, when }: PolicyEntry): string {
  return `${cutToBytes(temporal.taskQueue, limits.turnQueueBytes)}/turns/${fnv1a(JSON.stringify([temporal.taskQueue, tool, when]))}`;
}

/** Undefined for a tool that does not list them. */
export function argumentsOf({
  inputSchema: { properties, additionalProperties },
}: ToolDescription): string[] | undefined {
  if (isJsonObject(properties)) return Object.keys(properties);
  return additionalProperties === false ? [] : undefined;
}

export function mayTake(tool: ToolDescription, name: string): boolean {
  return argumentsOf(tool)?.includes(name) ?? true;
}

/**
 * The policy's entries for a tool add up, and replace its own list. An absent target needs no vouching, so a name that
 * is no argument must not let more calls pass: it may be a misspelling of the one that matters.
 */
function listedTargets({ targets }: Policy, name: string, tool: ToolDescription | undefined): string[] | undefined {
  const takes = (argument: string): boolean => !tool || mayTake(tool, argument);
  const entries = targets.filter((entry) => matches(entry.tool, name));
  const listed = entries.flatMap(({ names }) => names);
  if (entries.length > 0 && listed.every(takes)) return listed;
  const taken = listed.filter(takes);
  if (tool?.targets) return [...tool.targets, ...taken];
  // A glob may name the arguments of other tools too.
  const isMisspelt = entries.some((entry) => entry.tool === name && !entry.names.every(takes));
  return taken.length > 0 && !isMisspelt ? taken : undefined;
}

/** The path that a call saves to is always one. */
function targetsOf(policy: Policy, name: string, tool: ToolDescription | undefined): string[] | undefined {
  const names = listedTargets(policy, name, tool);
  return names && [...new Set([...names, ...(tool?.saving ? [tool.saving.argument] : [])])];
}

export function factsOf(config: Config, name: string, tool: ToolDescription | undefined): ToolFacts {
  const { policy } = config;
  // Another worker may have a tool that this one lacks, so the worst is assumed of it.
  const effect = tool?.effect ?? (isAction(name) ? 'read' : 'write');
  const conditions = (entries: PolicyEntry[], covers: typeof matches): string[] =>
    entries.filter((entry) => covers(entry.tool, name)).map(({ when }) => when);
  const approve = conditions(policy.approve, restricts);
  const trust = conditions(policy.trust, matches);
  const byDefault = (tool?.gatedByDefault ?? !isAction(name)) && !trust.includes('True');
  const facts: ToolFacts = { effect, ...(tool?.reconciles && { reconciles: true }) };
  if (tool?.trusted ?? policy.trustedOutput.some((glob) => matches(glob, name))) facts.trusted = true;
  const targets = isAction(name) ? undefined : targetsOf(policy, name, tool);
  if (targets) facts.targets = targets;
  const throttle = policy.throttle.filter((entry) => restricts(entry.tool, name));
  if (throttle.length > 0)
    facts.throttle = throttle.map((entry) => ({ when: entry.when, queue: turnQueue(config, entry) }));
  if (tool?.saving) {
    const { gate } = factsOf(config, tool.saving.as, undefined);
    facts.saving = { ...tool.saving, ...(gate && { gate }) };
  }
  if (approve.length === 0 && !byDefault) return facts;
  const quorums = policy.approve.flatMap(({ tool, when, quorum }) =>
    quorum && when !== 'False' && restricts(tool, name) ? { ...quorum, when } : [],
  );
  return {
    ...facts,
    gate: { approve, byDefault, trust: byDefault ? trust : [], ...(quorums.length > 0 && { quorums }) },
  };
}
