/** What plans and what judges, whether a tool or a model is behind it. */
import { readDocument } from '../plan/index.js';
import {
  type FeedbackContext,
  isJsonObject,
  type Json,
  type JsonObject,
  type JudgeQuestion,
  type JudgeReply,
  type PlannerReply,
} from '../protocol.js';
import type { ToolContext } from '../tools/tool.js';
import { callTool } from './call.js';
import type { Catalog } from './index.js';

/** Whoever is asked must have answered by `timeoutMs`, and must stop on `signal`. */
export interface AskRuntime {
  signal: AbortSignal;
  log: ToolContext['log'];
  timeoutMs: number;
  /** Differs from one question to the next. */
  key: string;
  /** The same for a question and its repairs. */
  asker: string;
}

export type Planner = (context: FeedbackContext, runtime: AskRuntime) => Promise<PlannerReply>;
export type Judge = (question: JudgeQuestion, runtime: AskRuntime) => Promise<JudgeReply>;

/** The config has chosen this call, so it passes no gate. */
export async function askPlannerTool(
  catalog: Catalog,
  tool: string,
  context: FeedbackContext,
  runtime: AskRuntime,
): Promise<PlannerReply> {
  const args = takenBy(catalog.tools.get(tool)?.inputSchema ?? {}, context);
  const call = { tool, args, idempotencyKey: runtime.key, attempt: 1, timeoutMs: runtime.timeoutMs };
  const outcome = await callTool(catalog, call, runtime);
  if (outcome.kind === 'returned') return { answer: readAnswer(outcome.output) };
  return { error: { type: outcome.error.type, message: outcome.error.message } };
}

/** A tool that declares only the fields that it reads must not be refused for the rest. */
function takenBy({ properties, additionalProperties }: JsonObject, context: JsonObject): JsonObject {
  if (additionalProperties !== false || !isJsonObject(properties)) return context;
  return Object.fromEntries(Object.entries(context).filter(([name]) => Object.hasOwn(properties, name)));
}

/** Text that holds no plan stays as it is, and the check of the revision says what is wrong with it. */
export function readAnswer(output: Json): Json {
  if (typeof output !== 'string') return output;
  const { value } = readDocument(output, null);
  return typeof value === 'object' && value !== null ? value : output;
}
