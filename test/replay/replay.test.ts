// A failure here means that runs which are open today would stall after an upgrade. Guard the change with `patched`.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Worker } from '@temporalio/worker';
import { afterAll, expect, test } from 'vitest';
import { resolveConfig } from '../../src/config/index.js';
import { inBuild } from '../../src/local/build.js';
import { openStore } from '../../src/storage/index.js';
import { externalStorage } from '../../src/storage/payloads.js';
import { installRuntime } from '../../src/worker/runtime.js';
import { readRecording, recordings } from './recording.js';
import { scenarios } from './scenarios.js';

const root = fs.mkdtempSync(path.join(os.tmpdir(), 'dplan-replay-'));
afterAll(() => fs.rmSync(root, { recursive: true }));

const files = fs.readdirSync(recordings, { recursive: true }).filter((file) => file.endsWith('.json.gz'));
const read = (file) => readRecording(path.join(recordings, file));

/** Gives the error of each execution that does not replay. */
async function replay(recorded) {
  for (const [name, data] of recorded.flatMap(({ blobs }) => Object.entries(blobs))) {
    const file = path.join(root, 'blobs', name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, data, 'base64');
  }
  installRuntime();
  const options = {
    workflowBundle: { codePath: inBuild('workflow-bundle.js') },
    dataConverter: { externalStorage: externalStorage(openStore(resolveConfig({ storage: { dir: '.' } }, root))) },
  };
  const executions = recorded.flatMap((each) => each.executions);
  const results = [];
  for await (const result of Worker.runReplayHistories(options, executions)) results.push(result);
  expect(results).toHaveLength(executions.length);
  return results.filter(({ error }) => error).map(({ workflowId, error }) => `${workflowId}: ${error}`);
}

test('every recorded history replays against the built bundle', async () => {
  expect(await replay(files.map(read))).toEqual([]);
});

test('a history whose commands differ does not replay', async () => {
  const recording = read(files.find((file) => file.endsWith('calls.json.gz')));
  const scheduled = recording.executions[0].history.events.map((event) => event.activityTaskScheduledEventAttributes);
  scheduled.find((each) => each?.activityType.name === 'callWrite').activityType.name = 'callTool';

  expect(await replay([recording])).toEqual([expect.stringMatching(/Nondeterminism/i)]);
});

test('the recordings hold every scenario, activity and kind of command', () => {
  const all = files.map(read);
  const events = all.flatMap(({ executions }) => executions.flatMap(({ history }) => history.events));
  const activities = events.map((event) => event.activityTaskScheduledEventAttributes?.activityType.name);
  const kinds = events.map((event) => event.attributes.replace('EventAttributes', ''));
  const missing = (found, wanted) => wanted.filter((each) => !found.includes(each));

  expect(
    missing(
      files.map((file) => path.basename(file, '.json.gz')),
      Object.keys(scenarios),
    ),
  ).toEqual([]);
  expect(
    missing(activities, [
      ...['preparePlan', 'callTool', 'callWrite', 'settleWrite', 'reconcile', 'callBatch', 'checkDecision'],
      ...['notify', 'askJudge', 'askPlanner', 'listTools', 'checkRevision', 'loadRun', 'claimResume'],
    ]),
  ).toEqual([]);
  expect(
    missing(kinds, [
      ...['timerFired', 'timerCanceled', 'activityTaskCancelRequested', 'activityTaskTimedOut', 'markerRecorded'],
      ...['childWorkflowExecutionCompleted', 'workflowExecutionCancelRequested', 'workflowExecutionContinuedAsNew'],
      ...['workflowExecutionSignaled', 'workflowExecutionCompleted', 'workflowExecutionFailed'],
    ]),
  ).toEqual([]);
  expect(all.flatMap(({ blobs }) => Object.keys(blobs))).not.toEqual([]);
});
