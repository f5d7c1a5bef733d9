// The bytes that a turn adds to the history, the state and the store, in a long conversation and in a short one.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { Connection } from '@temporalio/client';
import { archivedState } from '../../dist/activities/archived-state.js';
import { toConfig } from '../../dist/config/index.js';
import { openStore } from '../../dist/storage/index.js';
import { atEnd } from '../compare/resources.mjs';

const target = 1.3;
const resultBytes = 2000;

function storedBytes(cwd) {
  const store = path.join(cwd, '.dplan/blobs');
  if (!fs.existsSync(store)) return 0;
  const sizeOf = (name) => {
    const found = fs.statSync(path.join(store, name), { throwIfNoEntry: false });
    return found?.isFile() ? found.size : 0;
  };
  return fs.readdirSync(store, { recursive: true }).reduce((sum, name) => sum + sizeOf(name), 0);
}

/** Of all the run's executions, since it may continue as new. */
async function historyBytes({ workflowService }, workflowId) {
  let [bytes, runId] = [0, undefined];
  do {
    const request = { namespace: 'default', execution: { workflowId, runId } };
    const { workflowExecutionInfo } = await workflowService.describeWorkflowExecution(request);
    bytes += Number(workflowExecutionInfo.historySizeBytes);
    const { history } = await workflowService.getWorkflowExecutionHistory({ ...request, maximumPageSize: 1 });
    runId = history.events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
  } while (runId);
  return bytes;
}

/** Each turn but the last makes one call. The count is of the results that the model is really shown. */
const scriptOf = (turns) =>
  function* (messages) {
    const done = messages.filter(({ role, content }) => role === 'tool' && content.length >= resultBytes).length;
    if (done === turns - 1) return yield { content: `Read ${done}.` };
    const call = { name: 'noise__read', arguments: JSON.stringify({ bytes: resultBytes }) };
    yield { content: `Reading page ${done}.` };
    yield { tool_calls: [{ index: 0, id: `call_${done}`, type: 'function', function: call }] };
  };

export async function growth({ cwd, address, client, model }, many) {
  const connection = await Connection.connect({ address });
  atEnd(() => connection.close());
  const temporal = { workflowService: connection.workflowService, options: { namespace: 'default' } };
  const store = openStore(await toConfig(undefined, cwd));

  async function bytesOf(turns) {
    model.script = scriptOf(turns);
    const before = storedBytes(cwd);
    const agent = { prompt: 'Read on.', tools: ['noise.read'], max_turns: turns };
    const run = await client.start({ steps: [{ id: 'read', agent }], output: '${{ steps.read.output }}' });
    const { status, error, output } = await run.wait();
    assert.equal(status, 'completed', `The run is ${status}: ${error?.message}`);
    assert.equal(output, `Read ${turns - 1}.`);
    const state = await archivedState(temporal, store, { workflowId: run.id });
    assert(state?.run, `The state of the run cannot be read: ${state}`);
    return {
      history: await historyBytes(connection, run.id),
      state: Buffer.byteLength(JSON.stringify(state)),
      store: storedBytes(cwd) - before,
    };
  }

  const few = Math.round(many / 10);
  const [short, long] = [await bytesOf(few), await bytesOf(many)];
  const row = (before, after) => {
    const ratio = after / many / (before / few);
    return {
      [`bytes a turn at ${few}`]: Math.round(before / few),
      [`at ${many}`]: Math.round(after / many),
      ratio: Number(ratio.toFixed(2)),
      [`at most ${target}`]: ratio <= target ? 'met' : 'MISSED',
    };
  };
  console.table({
    ...Object.fromEntries(Object.keys(short).map((name) => [name, row(short[name], long[name])])),
    'history and store': row(short.history + short.store, long.history + long.store),
  });
}
