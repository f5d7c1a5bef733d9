/** What the planner's model is told of a run's plan and of its steps so far. */
import { limits } from '../limits.js';
import { cutToFit, shorten } from '../protocol/safe-text.js';
import { type FeedbackContext, isJsonObject, type Json, type JsonObject, own } from '../protocol.js';
import { asData, asDataLines, fillPrompt, paragraphs } from './prompt.js';

type EarlierStep = FeedbackContext['rejected_steps'][number];

const { argumentCharacters, resultCharacters, planCharacters, detailCharacters, stepsInPrompt } = limits.models;

/** Puts what the planner wrote for a goal in that step, since only a sub-plan that is spelled out can be mended. */
function spelledOut(plan: JsonObject, written: Record<string, JsonObject>, prefix = ''): JsonObject {
  if (!Array.isArray(plan.steps)) return plan;
  const steps = plan.steps.map((step): Json => {
    if (!isJsonObject(step) || !isJsonObject(step.plan)) return step;
    const address = prefix + idOf(step);
    return { ...step, plan: spelledOut({ ...step.plan, ...own(written, address) }, written, `${address}/`) };
  });
  return { ...plan, steps };
}

function idOf({ id }: JsonObject): string {
  return typeof id === 'string' ? id : JSON.stringify(id);
}

function stepIn(plan: Json | undefined, id: string): JsonObject | undefined {
  const steps = isJsonObject(plan) && Array.isArray(plan.steps) ? plan.steps : [];
  return steps.filter(isJsonObject).find((step) => idOf(step) === id);
}

/** How an answer can read a completed step. Inside another step, it can only while it lists the way there. */
function readingOf(address: string, plan: JsonObject): string {
  const parts = address.split('/').map((part) => part.split(/(?=\[)/));
  const [id = '', index = ''] = parts.at(-1) ?? [];
  const expression = `\`\${{ steps.${id}.output${index} }}\``;
  if (id === address) return `Read it as ${expression}.`;
  const ids = parts.map(([each = '']) => each);
  const holder = ids.slice(0, -1).reduce<Json | undefined>((outer, each) => stepIn(outer, each)?.plan, plan);
  if (!stepIn(holder, id)) return 'No expression can read it.';
  const where = ids.length > 1 ? ` in the sub-plan of \`${ids.slice(0, -1).join('/')}\`` : '';
  return `If you list \`${id}\` again${where}, the steps beside it read this as ${expression}.`;
}

/** Each is cut by itself, so that a long one cannot hide the next. */
function briefArguments(args: JsonObject): JsonObject {
  const brief = (value: Json): Json => {
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return text.length > argumentCharacters ? cutToFit(text, argumentCharacters) : value;
  };
  return Object.fromEntries(Object.entries(args).map(([name, value]) => [name, brief(value)]));
}

function callOf({ description, args }: EarlierStep): JsonObject {
  return {
    ...(args && { args: briefArguments(args) }),
    ...(description && { description: shorten(description, limits.summaryCharacters) }),
  };
}

/** Calls and outcomes each have a room of their own, so large arguments take none from results. */
function listSteps<Step extends EarlierStep>(
  steps: Step[],
  outcome: { label: string; characters: number; of: (step: Step) => Json },
  note: (step: Step) => string = () => '',
): string {
  const calls = asDataLines(steps.map(callOf), detailCharacters).split('\n');
  const outcomes = asDataLines(steps.map(outcome.of), outcome.characters).split('\n');
  const entries = steps.map((step, at) => {
    const title = `- \`${step.id}\`${step.tool ? ` (${step.tool})` : ''}. ${note(step)}`.trimEnd();
    return `${title}\n  Call: ${calls[at] ?? ''}\n  ${outcome.label}: ${outcomes[at] ?? ''}`;
  });
  return entries.join('\n') || 'None.';
}

export function plannerHistory(context: FeedbackContext, source: JsonObject): string {
  const plan = spelledOut(source, context.written_plans ?? {});
  const completed = context.completed_steps.slice(-stepsInPrompt);
  const older = context.completed_steps.length - completed.length;
  const failed = context.failed_steps.slice(0, stepsInPrompt);
  const rejected = context.rejected_steps.slice(-stepsInPrompt);
  const hasInnerSteps = [...completed, ...failed, ...rejected].some(({ id }) => /[/[]/.test(id));
  return fillPrompt('planner-history', {
    plan: cutToFit(JSON.stringify(plan), planCharacters),
    completed: paragraphs(
      hasInnerSteps && fillPrompt('planner-inner-steps'),
      older > 0 && `${older} earlier steps are left out.`,
      listSteps(completed, { label: 'Result', characters: resultCharacters, of: ({ result }) => result }, ({ id }) =>
        readingOf(id, plan),
      ),
    ),
    failed: listSteps(
      failed,
      { label: 'Error', characters: detailCharacters, of: ({ error }) => error },
      ({ attempts }) => `Attempts: ${attempts}.`,
    ),
    rejected: listSteps(rejected, {
      label: 'Reason',
      characters: detailCharacters,
      of: ({ reason }) => reason ?? null,
    }),
    feedback: asData(context.feedback, detailCharacters),
  });
}
