/** A model that calls tools until it answers. */
import { z } from 'zod';
import { didYouMean } from '../../expression/nearest.js';
import { limits } from '../../limits.js';
import { matches } from '../../protocol.js';
import { type CatalogView, findTool } from '../check/catalog.js';
import type { Findings } from '../check/findings.js';
import type { Path } from '../path.js';
import { fields, nameList } from '../rewrite.js';
import * as field from '../schema-fields.js';
import { quote } from '../wording.js';
import type { Kind } from './kind.js';
import { asking, type Question, questionFields, questionRules, questionSpellings } from './question.js';

const schema = z
  .strictObject({
    ...questionFields,
    tools: z
      .union([z.array(field.glob), field.glob])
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
  details: [
    "**Output:** the model's answer. It takes all the fields of [`llm`](#llm). [The guide](../guides/agent.md) builds one.",
    "Tools that the policy denies are left out. A plan is described to the model by its `goal`, and its `inputs` are the arguments. The model's arguments are data and can name no secret: offer a plan that holds the secret in its own step.",
    '**Turns and calls are steps**, `ID/turn[0]` and `ID/call[0]`, each counted from 0 over the whole conversation. They have the gates, retries, doubts, undos, budgets and logs of any step. The policy knows a turn as `llm`.',
    'The calls of one turn run side by side, except that its writes and plans run in the order given, each when the one before has ended, however it ended.',
    "`retry` and `timeout` apply to each turn, and a call has the defaults. A turn that fails for good is judged by the plan's rules, not the step's, and fails the agent.",
    "`approval`, `lock`, `expect` and `judge` apply to the agent as a whole. A missed `expect` and a judge's `retry` go back to the model as one more message, up to `retry` answers.",
    'After `max_turns`, which is at most 1,000, the step fails as `limit`. The calls that the last turn chooses are not made.',
    "**A call does not fail the agent.** The model is told of its error, of bad arguments or an unknown tool, of an approver's reason for rejecting it, and of an approver's edit. Of a result over 32,000 characters it gets the start and the end. A write in doubt goes to a person, and the model waits.",
    '**A resume** goes on with the same conversation. The model is told if its last answer was refused, or if its prompt now reads otherwise. `max_turns`, `tools`, `plans`, `model`, `temperature` and `schema` may change, and hold from the next turn.',
    "Once a turn has completed, `prompt`, `messages`, `system` and `files` are fixed. `--from ID` starts the agent over, and `--from 'ID/turn[3]'` goes back to that turn. Either way its writes stay made, and the model no longer knows of them.",
    'After a rollback, a resume does not make the undone calls again. They stay in the report as superseded, and the model is told which they are and decides what is still needed. Its unfinished calls are dropped.',
  ],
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
