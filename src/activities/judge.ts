import { callJudge } from '../calls/judge.js';
import { limits } from '../limits.js';
import { roleId } from '../protocol/logs.js';
import type { JudgeQuestion, JudgeReply } from '../protocol.js';
import { questionOptions } from './question.js';
import type { Resources } from './resources.js';

export function askJudge(resources: Resources, question: JudgeQuestion): Promise<JudgeReply> {
  const author = { stepId: roleId('judge', question.step?.id), attempt: Math.max(1, question.step?.attempts ?? 1) };
  const options = questionOptions(resources, limits.judgmentMs, author, { role: 'judge', stepId: question.step?.id });
  return callJudge(resources.catalog, question, options);
}
