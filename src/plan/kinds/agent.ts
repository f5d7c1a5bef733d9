/** A model that calls tools until it answers. */
import { z } from 'zod';
import { didYouMean } from '../../expression/nearest.js';
import { limits } from '../../limits.js';
import { globForm, matches } from '../../protocol.js';
import { type CatalogView, findTool } from '../check/catalog.js';
import type { Findings } from '../check/findings.js';
import type { Path } from '../path.js';
import { fields, nameList } from '../rewrite.js';
import * as field from '../schema-fields.js';
import { quote } from '../wording.js';
import type { Kind } from './kind.js';
import { asking, type Question, questionFields, questionRules, questionSpellings } from './question.js';

const glob = z.string().regex(globForm, 'must be a tool\'s name, with "*" as the only wildcard, such as git.*');

const schema = z
  .strictObject({
    ...questionFields,
    tools: z
      .union([z.array(glob), glob])
      .optional()
      .describe('The tools that it may call. "*" stands for any run of characters.'),
    plans: z
      .union([z.array(field.name), field.name])
      .optional()
      .describe('Named plans that it may run, like tools.'),
    max_turns: field.count
      .max(limits.agents.mostTurns)
      .optional()
      .describe('How often the model may be asked. Default: 20.'),
  })
  .check(questionRules);

type Agent = z.infer<typeof schema>;

type AgentAction = Question & { kind: 'agent'; tools: string[]; plans: string[]; max_turns: number };

const question = asking('agent');

function listed(names: string | string[] = []): string[] {
  return [names].flat();
}

function matching(pattern: string, { tools }: CatalogView): string[] {
  return [...(tools?.keys() ?? [])].filter((name) => matches(pattern, name));
}

function checkGlob(pattern: string, path: Path, catalog: CatalogView, findings: Findings): void {
  if (catalog.tools?.has(pattern) === false && [...(catalog.plans?.names() ?? [])].includes(pattern))
    return findings.add('unknown_tool', path, `${quote(pattern)} is a plan, not a tool.`, 'List it under "plans".');
  if (!pattern.includes('*')) return void findTool(pattern, path, catalog, findings);
  if (!catalog.tools) return;
  const found = matching(pattern, catalog);
  if (found.length === 0) {
    const families = new Set([...catalog.tools.keys()].map((name) => name.replace(/[^.]*$/, '*')));
    const hint = catalog.unavailable?.(pattern) ?? didYouMean(pattern, families) ?? '`dplan tools` lists them all.';
    findings.add('unknown_tool', path, `No tool matches ${quote(pattern)}.`, hint);
  } else if (found.every((name) => catalog.denies?.(name))) {
    const message = `The policy forbids every tool that matches ${quote(pattern)}.`;
    findings.add('denied', path, message, 'See "policy" in the config.');
  }
}

export const agent: Kind<Agent, AgentAction> = {
  description: 'Action: let a model call tools until it answers. The answer is the output.',
  schema,
  spellings: () => fields({ ...questionSpellings, tools: nameList, plans: nameList }),
  refuses: ['args', 'until', 'undo', 'batch'],
  ignores: {},

  ...question,
  tools: ({ tools }, catalog) =>
    listed(tools)
      .flatMap((pattern) => (pattern.includes('*') ? matching(pattern, catalog) : pattern))
      .filter((name) => !catalog.denies?.(name)),
  plans: ({ plans }) => listed(plans).map((name, at) => ({ name, path: ['plans', at] })),
  check(value, step, catalog, findings) {
    question.check(value, step, catalog, findings);
    for (const [at, pattern] of listed(value.tools).entries())
      checkGlob(pattern, [...step.path, 'agent', 'tools', at], catalog, findings);
  },

  compile: ({ tools, plans, max_turns = 20, ...rest }) => ({
    kind: 'agent',
    ...rest,
    tools: listed(tools),
    plans: listed(plans),
    max_turns,
  }),
  explain: ({ tools, plans, files }) => ({
    label: 'agent',
    callee: 'llm',
    tools,
    plans,
    model: 'agent',
    readsOutside: files !== undefined,
    takesSlot: true,
    mayCost: true,
    openEnded: false,
  }),
};
