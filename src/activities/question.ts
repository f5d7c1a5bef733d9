/** What a question to the planner or the judge takes from its activity. */
import { Context } from '@temporalio/activity';
import type { QuestionOptions } from '../calls/question.js';
import type { Purpose } from '../telemetry/spans.js';
import { type Author, openLog } from './logs.js';
import type { Resources } from './resources.js';

/** Without an `author`, the question has no log. */
export function questionOptions(
  { store, tracing }: Resources,
  timeoutMs: number,
  author: Author | undefined,
  purpose: Purpose,
): QuestionOptions {
  const context = Context.current();
  const { cancellationSignal, log, info } = context;
  const conversation = info.workflowExecution?.runId ?? '';
  return {
    signal: cancellationSignal,
    log(message, fields) {
      log.info(message, fields);
    },
    openLog: author && (() => openLog(context, store, author)),
    watch: tracing?.watcher(context, purpose),
    timeoutMs,
    key: `${conversation}-${info.activityId}`,
    conversation,
  };
}
