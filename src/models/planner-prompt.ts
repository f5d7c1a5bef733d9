/** What the planner's model is asked. */
import { limits } from '../limits.js';
import { cutToFit } from '../protocol/safe-text.js';
import { type FeedbackContext, isJsonObject, type Json, type JsonObject } from '../protocol.js';
import { asData, asDataLines, fillPrompt, paragraphs, type Prompt } from './prompt.js';
import { stepFormat } from './step-format.js';

/** What a plan may use besides tools. */
export interface Available {
  actions: string[];
  models: string[];
  plans: string[];
  secrets: { name: string; tools: string[] }[];
}

/** The planner's last reply, and why it could not be used if the checks never saw it. */
export interface LastReply {
  text: string;
  fault?: string;
}

const { toolCharacters, resultCharacters, planCharacters, detailCharacters } = limits.models;

function withoutDialect(schema: Json | undefined): Json | undefined {
  return isJsonObject(schema)
    ? Object.fromEntries(Object.entries(schema).filter(([key]) => key !== '$schema'))
    : schema;
}

/** Every tool is listed. Where they are many, each is told in less detail. */
function listTools(tools: JsonObject[]): string {
  const forms: ((tool: JsonObject) => unknown)[] = [
    (tool) => ({ ...tool, input: withoutDialect(tool.input), output: withoutDialect(tool.output) ?? undefined }),
    ({ name, description, effect, input }) => ({ name, description, effect, input: withoutDialect(input) }),
    ({ name, description, effect, input }) => ({
      name,
      description: typeof description === 'string' ? cutToFit(description, limits.summaryCharacters) : undefined,
      effect,
      arguments: isJsonObject(input) && isJsonObject(input.properties) ? Object.keys(input.properties) : undefined,
    }),
    ({ name }) => name,
  ];
  const listings = forms.map((form) => tools.map((tool) => JSON.stringify(form(tool))).join('\n'));
  return (listings.find(({ length }) => length <= toolCharacters) ?? listings.at(-1)) || 'None.';
}

function history(context: FeedbackContext): string {
  const completed = context.completed_steps.slice(-limits.models.stepsInPrompt);
  const older = context.completed_steps.length - completed.length;
  return fillPrompt('planner-history', {
    plan: cutToFit(JSON.stringify(context.plan), planCharacters),
    completed: paragraphs(
      older > 0 && `${older} earlier steps are left out.`,
      asDataLines(completed, resultCharacters),
    ),
    failed: asDataLines(context.failed_steps.slice(0, limits.models.stepsInPrompt), detailCharacters),
    rejected: asData(context.rejected_steps, detailCharacters),
    feedback: asData(context.feedback, detailCharacters),
  });
}

function task({ reason, window }: FeedbackContext): string {
  if (window !== null) return fillPrompt('planner-rolling', { window: String(window) });
  return fillPrompt(reason === 'initial' ? 'planner-initial' : 'planner-revise');
}

function repair({ diagnostics }: FeedbackContext, last: LastReply | undefined): string | null {
  const found = diagnostics.map(({ severity, path, message, hint }) =>
    [`- ${severity}${path && ` at ${path}`}:`, message, hint].filter(Boolean).join(' '),
  );
  const problems = last?.fault ?? found.join('\n');
  if (problems === '') return null;
  return fillPrompt('planner-repair', {
    answer: last ? cutToFit(last.text, planCharacters) : 'It is no longer at hand.',
    problems: cutToFit(problems, detailCharacters),
  });
}

export function plannerPrompt(context: FeedbackContext, available: Available, last: LastReply | undefined): Prompt {
  const inputs = Object.entries(context.context).map(([name, value]) => ({ name, value }));
  return {
    system: fillPrompt('planner', {
      format: stepFormat(),
      tools: listTools(context.tools),
      actions: available.actions.join(', '),
      models: JSON.stringify(available.models),
      plans: JSON.stringify(available.plans),
      secrets: JSON.stringify(available.secrets),
    }),
    prompt: paragraphs(
      fillPrompt('planner-goal', {
        goal: context.goal === null ? 'Do what the current plan set out to do.' : JSON.stringify(context.goal),
        inputs: asDataLines(inputs, resultCharacters),
      }),
      context.plan && history(context),
      task(context),
      repair(context, last),
    ),
  };
}
