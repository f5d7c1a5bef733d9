/** What the planner's model is asked. */
import { expressionGuide } from '../expression/guide.js';
import { limits } from '../limits.js';
import { referenceText } from '../plan/check/references.js';
import { cutToFit } from '../protocol/safe-text.js';
import type { FeedbackContext, Json } from '../protocol.js';
import { plannerHistory } from './planner-history.js';
import { asDataLines, fillPrompt, paragraphs, type Prompt } from './prompt.js';
import { stepFormat } from './step-format.js';
import { describeTools, type Listing, listTools, type OfferedTool } from './tool-listing.js';

/** What a plan may use, and what the operator wants of it. */
export interface Available {
  actions: string[];
  tools: OfferedTool[];
  models: string[];
  plans: string[];
  secrets: { name: string; tools: string[] }[];
  instructions?: string;
}

/** What the planner has said so far in one planning. */
export interface Conversation {
  /** Its last answer, and why that could not be used if the checks never saw it. */
  last?: { text: string; fault?: string };
  /** The names and words of the tools that it has asked about, the latest first. */
  queries: string[];
  lookupsLeft: number;
}

const { resultCharacters, planCharacters, detailCharacters } = limits.models;

function task({ reason, window }: FeedbackContext): string {
  if (window !== null) return fillPrompt('planner-rolling', { window: String(window) });
  return fillPrompt(reason === 'initial' ? 'planner-initial' : 'planner-revise');
}

function repair({ diagnostics }: FeedbackContext, { last }: Conversation): string | null {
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

/** The keys of a goal with criteria are no words to search for. */
function textsIn(value: Json): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

function listingFor(context: FeedbackContext, tools: OfferedTool[]): Promise<Listing> {
  const { goal, feedback, plan, written_plans: written = {} } = context;
  const steps = [...context.completed_steps, ...context.failed_steps, ...context.rejected_steps];
  const used = steps.map(({ tool }) => tool ?? null);
  return listTools(tools, textsIn([goal, feedback]).join(' '), textsIn([plan, written, used]).join(' '));
}

async function moreTools(
  tools: OfferedTool[],
  listing: Listing,
  conversation: Conversation,
  diagnostics: Json,
): Promise<string> {
  const { last, queries, lookupsLeft } = conversation;
  const described = await describeTools(tools, listing, queries, textsIn([last?.text ?? null, diagnostics]).join(' '));
  const mayAsk = lookupsLeft > 0 && listing.undescribed.size > 0;
  const offer = mayAsk && fillPrompt('planner-describe', { left: String(lookupsLeft) });
  const body = paragraphs(described, offer);
  return body && paragraphs('# More tools', body, !mayAsk && 'No more tools can be described.');
}

/** The system part stays the same through a planning, so that a provider can cache it. */
export async function plannerPrompt(
  context: FeedbackContext,
  available: Available,
  conversation: Conversation,
): Promise<Prompt> {
  const { tools, instructions } = available;
  const listing = await listingFor(context, tools);
  const inputs = Object.entries(context.context).map(([name, value]) => ({
    read: `\${{ ${referenceText(['inputs', name])} }}`,
    value,
  }));
  return {
    system: paragraphs(
      fillPrompt('planner', {
        format: stepFormat(),
        expressions: expressionGuide,
        example: fillPrompt('planner-example'),
        tools: listing.text,
        actions: available.actions.join(', '),
        models: JSON.stringify(available.models),
        plans: JSON.stringify(available.plans),
        secrets: JSON.stringify(available.secrets),
      }),
      instructions && fillPrompt('planner-instructions', { instructions }),
    ),
    prompt: paragraphs(
      fillPrompt('planner-goal', {
        goal: context.goal === null ? 'Do what the current plan set out to do.' : JSON.stringify(context.goal),
        inputs: asDataLines(inputs, resultCharacters),
      }),
      context.plan && plannerHistory(context, context.plan),
      await moreTools(tools, listing, conversation, context.diagnostics),
      task(context),
      repair(context, conversation),
    ),
  };
}
