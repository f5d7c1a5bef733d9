// Waits until every run has ended or nothing moves any more, and collects the reports.
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import { atEnd } from '../compare/resources.mjs';
import { inLanes } from '../shapes.mjs';
import { runPath } from './api.mjs';
import { patienceMs } from './waiting.mjs';

const [pollMs, lanes] = [2000, 4];

async function executionsIn(temporal) {
  const ids = [];
  for await (const { workflowId } of temporal.workflow.list())
    if (!workflowId.startsWith('lock/')) ids.push(workflowId);
  return ids;
}

/** A run that somebody knows of and the server does not has no report. */
export async function settle({ address, api, record, sent }) {
  const connection = await Connection.connect({ address });
  atEnd(() => connection.close());
  const temporal = new Client({ connection });
  const reports = {};
  for (const since = Date.now(); ; await sleep(pollMs)) {
    const executions = await executionsIn(temporal);
    const known = new Set([...executions, ...sent.starts, ...[...sent.deliveries, ...record()].map(({ run }) => run)]);
    const open = [...known].filter((id) => !reports[id]?.finished_at);
    // Temporal's list lags behind its runs.
    if (open.length === 0 && new Set(executions).size === known.size) return { executions, reports };
    await inLanes(open, lanes, async (id) => {
      const reply = await api.get(runPath(id), [200, 404]);
      if (reply.run_id) reports[id] = reply;
    });
    const isStalled = Date.now() - Math.max(since, record().at(-1).at) > patienceMs;
    if (isStalled) return { executions, reports };
  }
}
