import { limits } from '../limits/versioned.js';
import type { Usage } from './calls.js';
import { isJsonObject, type Json } from './json.js';
import type { PlannerReply } from './planning.js';
import { type Diagnostic, isError } from './report.js';

interface Planning<Passed> {
  timeoutMs: number;
  maxTokens: number;
  /** `diagnostics` are the faults of the last answer. */
  ask: (diagnostics: Diagnostic[], timeoutMs: number, tokensLeft: number) => Promise<PlannerReply>;
  check: (answer: Json) => Promise<Passed | { diagnostics: Diagnostic[] }>;
}

type Answered<Passed> = { passed: Passed } | { reason: string; diagnostics: Diagnostic[] };

/** Asks a planner until its answer passes the checks, it gives up, or it is out of repairs, time or tokens. */
export async function planWithRepairs<Passed extends { plan: unknown }>(
  planning: Planning<Passed>,
): Promise<Answered<Passed> & { usage: Usage }> {
  const deadline = Date.now() + planning.timeoutMs;
  const usage = { tokens: 0, costUsd: 0 };
  let diagnostics: Diagnostic[] = [];
  let reason = 'It had no time.';
  for (
    let repairs = 0;
    repairs <= limits.plannerRepairs && Date.now() < deadline && usage.tokens < planning.maxTokens;
    repairs++
  ) {
    const reply = await planning.ask(diagnostics, deadline - Date.now(), planning.maxTokens - usage.tokens);
    usage.tokens += reply.usage?.tokens ?? 0;
    usage.costUsd += reply.usage?.costUsd ?? 0;
    if ('error' in reply) {
      reason = reply.error.message;
      continue;
    }
    const { answer } = reply;
    if (isJsonObject(answer) && (answer.give_up ?? false) !== false) {
      reason =
        typeof answer.give_up === 'string' ? answer.give_up.slice(0, limits.errorMessageCharacters) : 'It gave up.';
      break;
    }
    const checked = await planning.check(answer);
    if (!('diagnostics' in checked)) return { passed: checked, usage };
    diagnostics = checked.diagnostics;
    reason = `Its last answer fails the checks. ${diagnostics.find(isError)?.message ?? ''}`;
  }
  return { reason, diagnostics, usage };
}
