/** What the planner's model is told of the tools, where there may be more than a prompt holds. */
import { limits } from '../limits.js';
import { cutToFit, shorten } from '../protocol/safe-text.js';
import type { Effect, JsonObject } from '../protocol.js';
import { toolSearch } from '../tool-search.js';
import { paragraphs } from './prompt.js';

export type OfferedTool = {
  name: string;
  description: string;
  effect: Effect;
  input: JsonObject;
  output: JsonObject | null;
  /** `when` is null for a gate that is sure to ask. */
  gates: { source: string; when: string | null }[];
  literal: string[];
};

export interface Listing {
  text: string;
  /** The tools whose schemas it does not show. */
  undescribed: ReadonlySet<OfferedTool>;
}

type Form = (tool: OfferedTool) => string;

const bounds = limits.models.tools;

function withoutDialect(schema: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(schema).filter(([key]) => key !== '$schema'));
}

function gateOf({ gates }: OfferedTool): string | undefined {
  if (gates.length === 0) return undefined;
  const conditions = gates.map(({ when }) => when);
  return conditions.includes(null) ? 'always' : `if ${conditions.join(' or ')}`;
}

function inFull(tool: OfferedTool): string {
  const { name, description, effect, literal, input, output } = tool;
  const line = JSON.stringify({
    name,
    description,
    effect,
    gated: gateOf(tool),
    literal: literal.length > 0 ? literal : undefined,
    input: withoutDialect(input),
    output: output ? withoutDialect(output) : undefined,
  });
  if (line.length <= bounds.oneCharacters) return line;
  if (output) return inFull({ ...tool, output: null });
  return cutToFit(line, bounds.oneCharacters);
}

function inBrief({ name, description, gates }: OfferedTool): string {
  const summary = shorten(description.replace(/\s+/g, ' ').trim(), bounds.summaryCharacters);
  // Providers refuse half of a surrogate pair.
  return `${name}${gates.length > 0 ? ' (gated)' : ''}: ${summary.replace(/\p{Surrogate}/gu, '')}`;
}

function lines(tools: Iterable<OfferedTool>, form: Form): string {
  return [...tools].map(form).join('\n');
}

/** Takes tools in turn, and passes over one that costs more than is left. */
function fitting(tools: Iterable<OfferedTool>, characters: number, cost: (tool: OfferedTool) => number): OfferedTool[] {
  let left = characters;
  return [...tools].filter((tool) => {
    const needed = cost(tool);
    if (needed > left) return false;
    left -= needed;
    return true;
  });
}

const fullCost = (tool: OfferedTool): number => inFull(tool).length + 1;
const briefCost = (tool: OfferedTool): number => inBrief(tool).length + 1;

function namedIn(text: string, tools: Iterable<OfferedTool>): OfferedTool[] {
  const words = new Set(text.match(/[\w.-]+/g));
  return [...tools].filter(({ name }) => words.has(name));
}

/** Such as "crm.* (120), shop.* (8)", which gives a search its first word. */
function families(tools: OfferedTool[]): string {
  const counts = new Map<string, number>();
  for (const { name } of tools) {
    const family = name.replace(/([._]).*/, '$1*');
    counts.set(family, (counts.get(family) ?? 0) + 1);
  }
  const largestFirst = [...counts].sort(([, a], [, b]) => b - a);
  return shorten(largestFirst.map(([family, count]) => `${family} (${count})`).join(', '), bounds.familyCharacters);
}

/** Schemas go first to the tools that `plan` names, and then to those that best match `goal`. */
export async function listTools(tools: OfferedTool[], goal: string, plan: string): Promise<Listing> {
  const whole = lines(tools, inFull);
  if (whole.length <= bounds.listedCharacters) return { text: whole || 'None.', undescribed: new Set() };

  const relevant = new Set([...namedIn(plan, tools), ...(await toolSearch(tools)).relatedTo(goal)]);
  const best = new Set(fitting(relevant, bounds.matchedCharacters, fullCost));
  const others = [...new Set([...relevant, ...tools])].filter((tool) => !best.has(tool));
  const room = bounds.listedCharacters - lines(best, inFull).length;
  const named = new Set(fitting(others, room, briefCost));
  const spare = room - lines(named, inBrief).length;
  const full = new Set([...best, ...fitting(named, spare, (tool) => fullCost(tool) - briefCost(tool))]);
  const brief = [...named].filter((tool) => !full.has(tool));
  const unnamed = others.filter((tool) => !named.has(tool));
  return {
    text: paragraphs(
      lines(full, inFull),
      brief.length > 0 && `Without their schemas:\n\n${lines(brief, inBrief)}`,
      unnamed.length > 0 && `${unnamed.length} more are not listed: ${families(unnamed)}`,
    ),
    undescribed: new Set([...brief, ...unnamed]),
  };
}

/** The schemas that the listing lacks: of the tools that `answer` names, and of what each query finds. */
export async function describeTools(
  tools: OfferedTool[],
  { undescribed }: Listing,
  queries: string[],
  answer: string,
): Promise<string> {
  const search = queries.length > 0 ? await toolSearch(tools) : undefined;
  const found = queries.map((query) => search?.find(query).slice(0, bounds.foundByQuery) ?? []);
  // Each query gets its best match before any gets its second.
  const byRank = Array.from({ length: bounds.foundByQuery }, (_, rank) => found.flatMap((each) => each[rank] ?? []));
  const wanted = new Set([...namedIn(answer, tools), ...byRank.flat()].filter((tool) => undescribed.has(tool)));
  const results = queries.map(
    (query, at) => `${JSON.stringify(query)} finds ${found[at]?.map(({ name }) => name).join(', ') || 'no tool'}.`,
  );
  return paragraphs(results.join('\n'), lines(fitting(wanted, bounds.askedCharacters, fullCost), inFull));
}
