import { Context } from '@temporalio/activity';
import { notify } from '../calls/notify.js';
import { localServerUrl } from '../local/console.js';
import type { Notice } from '../protocol.js';
import type { Resources } from './resources.js';

export function sendNotice({ catalog, tracing }: Resources, notice: Notice): Promise<string[]> {
  const { cancellationSignal, log, info } = Context.current();
  return notify(catalog, notice, {
    signal: cancellationSignal,
    log: (message, fields) => void log.info(message, fields),
    logFields: { run_id: notice.run_id },
    watch: tracing?.watcher(Context.current(), { role: 'notify' }),
    key: `${info.workflowExecution?.runId ?? ''}-${info.activityId}`,
    localServerUrl: localServerUrl(catalog.config),
  });
}
