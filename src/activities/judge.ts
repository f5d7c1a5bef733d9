import { thrownError } from '../calls/call-error.js';
import { callJudge } from '../calls/judge.js';
import { limits } from '../limits.js';
import { roleId } from '../protocol/logs.js';
import { escalation, type JudgeQuestion, type JudgeReply, type Judgment } from '../protocol.js';
import { questionOptions } from './question.js';
import type { Resources } from './resources.js';

/** Where no judgment can be had or trusted, a person is asked. */
export async function askJudge(resources: Resources, question: JudgeQuestion): Promise<JudgeReply> {
  const { catalog } = resources;
  if (!catalog.judge) {
    const reasoning =
      'No rule matched, and the config has no model to judge with. Add "models.default" to it, or a rule to "judge.rules" that decides this case.';
    return { judgment: escalation(reasoning, false) };
  }
  try {
    const author = { stepId: roleId('judge', question.step?.id), attempt: Math.max(1, question.step?.attempts ?? 1) };
    const options = questionOptions(resources, limits.judgmentMs, author, { role: 'judge', stepId: question.step?.id });
    const reply = await callJudge(catalog, catalog.judge.model, question, options);
    return { ...reply, judgment: requireConfidence(catalog.config.judge.minConfidence, reply.judgment) };
  } catch (thrown) {
    return { judgment: escalation(`The judge gave no judgment: ${thrownError(thrown).message}`, false) };
  }
}

export function requireConfidence(least: number, judgment: Judgment): Judgment {
  const { action, confidence, reasoning } = judgment;
  if (action === 'escalate' || (confidence >= least && confidence <= 1)) return judgment;
  const doubt = `The judge said "${action}" with a confidence of ${confidence}, and it must be from ${least} to 1.`;
  return { ...judgment, action: 'escalate', reasoning: `${doubt} ${reasoning}` };
}
