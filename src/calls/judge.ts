import type { Catalog } from '../catalog/index.js';
import { judgePrompt, judgmentSchema, readJudgment } from '../models/judge-prompt.js';
import { quote } from '../plan/wording.js';
import { escalation, type JudgeQuestion, type JudgeReply, type Judgment, type Outcome } from '../protocol.js';
import { askModel } from './ask-model.js';
import { thrownError } from './call-error.js';
import type { QuestionOptions } from './question.js';

function judgmentOf(outcome: Outcome): Judgment {
  const unreadable = (why: string): Judgment => escalation(`The judge's reply cannot be read. ${why}`, true);
  if (outcome.kind === 'returned')
    return (
      readJudgment(outcome.output) ?? unreadable(`It names no known action: ${quote(JSON.stringify(outcome.output))}`)
    );
  if (outcome.kind === 'unusable') return unreadable(outcome.error.message);
  return escalation(`The judge gave no judgment: ${outcome.error.message}`, false);
}

export function requireConfidence(least: number, judgment: Judgment): Judgment {
  const { action, confidence, reasoning } = judgment;
  if (action === 'escalate' || (confidence >= least && confidence <= 1)) return judgment;
  const doubt = `The judge said "${action}" with a confidence of ${confidence}, and it must be from ${least} to 1.`;
  return { ...judgment, action: 'escalate', reasoning: `${doubt} ${reasoning}` };
}

/** Where no judgment can be had or trusted, a person is asked. */
export async function callJudge(
  catalog: Catalog,
  question: JudgeQuestion,
  options: QuestionOptions,
): Promise<JudgeReply> {
  if (!catalog.judge) {
    const reasoning =
      'No rule matched, and the config has no model to judge with. Add "models.default" to it, or a rule to "judge.rules" that decides this case.';
    return { judgment: escalation(reasoning, false) };
  }
  try {
    const args = { ...judgePrompt(question), model: catalog.judge.model, schema: judgmentSchema };
    const { outcome, usage } = await askModel(catalog, args, options);
    return { judgment: requireConfidence(catalog.config.judge.minConfidence, judgmentOf(outcome)), usage };
  } catch (thrown) {
    return { judgment: escalation(`The judge gave no judgment: ${thrownError(thrown).message}`, false) };
  }
}
