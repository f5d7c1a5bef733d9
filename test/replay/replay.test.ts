// A failure here means that runs which are open today would stall after an upgrade. Put the change behind a rule of a new version.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { readRecording, recordings } from './recording.js';
import { replay } from './replayer.js';
import { scenarios } from './scenarios.js';

const files = fs.readdirSync(recordings, { recursive: true }).filter((file) => file.endsWith('.json.gz'));
const read = (file) => readRecording(path.join(recordings, file));

test('every recorded history replays against the built bundle, with the same arguments and report', async () => {
  expect(await replay(files.map(read))).toEqual([]);
});

test('a history whose commands differ does not replay', async () => {
  const recording = read(files.find((file) => file.endsWith('calls.json.gz')));
  const scheduled = recording.executions[0].history.events.map((event) => event.activityTaskScheduledEventAttributes);
  scheduled.find((each) => each?.activityType.name === 'callWrite').activityType.name = 'callTool';

  expect(await replay([recording])).toEqual([expect.stringMatching(/Nondeterminism/i)]);
});

describe('a history with the same kinds of command does not replay', () => {
  /** A released recording, and the attributes of its events of one kind, to tamper with. */
  function open(name: string, kind: string) {
    const recording = read(`0.1.0/${name}.json.gz`);
    const events = recording.executions.flatMap(({ history }) => history.events);
    return { recording, found: events.flatMap((event) => event[`${kind}EventAttributes`] ?? []) };
  }

  function edit({ payloads: [payload] }, change): void {
    const value = JSON.parse(payload.data.toString());
    change(value);
    payload.data = Buffer.from(JSON.stringify(value));
  }

  const named = (name: string) => (activity) => activity.activityType.name === name;

  test('when two calls are swapped', async () => {
    const { recording, found } = open('calls', 'activityTaskScheduled');
    const [first, second] = found.filter(named('callBatch'));
    [first.input, second.input] = [second.input, first.input];

    expect(await replay([recording])).toEqual([
      expect.stringMatching(/command 2, activity callBatch, .*sent "batch\[0\]", recorded "batch\[2\]"/),
      expect.stringMatching(/command 3, activity callBatch, .*sent "batch\[2\]", recorded "batch\[0\]"/),
    ]);
  });

  test('when an argument differs', async () => {
    const { recording, found } = open('calls', 'activityTaskScheduled');
    edit(found.find(named('callTool')).input, ({ call }) => (call.args.value[3] = 5));

    expect(await replay([recording])).toEqual([
      expect.stringContaining('activity callTool, at values.0.call.args.value.3: sent 4, recorded 5'),
    ]);
  });

  test('when an argument that is in the store differs', async () => {
    const { recording, found } = open('large-value', 'activityTaskScheduled');
    const [result] = open('large-value', 'activityTaskCompleted').found;
    found.find(named('callWrite')).input.payloads[0] = result.result.payloads[0];

    expect(await replay([recording])).toEqual([expect.stringContaining('activity callWrite, at values.0.outcome')]);
  });

  test("when a child workflow's argument differs", async () => {
    const { recording, found } = open('replan', 'startChildWorkflowExecutionInitiated');
    edit(found[0].input, ({ context }) => (context.reason = 'other'));

    expect(await replay([recording])).toEqual([expect.stringMatching(/child replan .*context\.reason.*"other"/)]);
  });

  test('when the report of a completed run differs', async () => {
    const { recording, found } = open('calls', 'workflowExecutionCompleted');
    edit(found[0].result, (report) => delete report.status);

    expect(await replay([recording])).toEqual([
      expect.stringContaining('complete, at values.0.status: sent "completed", recorded nothing'),
    ]);
  });

  test('when the report of a run that did not complete differs', async () => {
    const { recording, found } = open('decisions', 'workflowExecutionFailed');
    edit(found[0].failure.applicationFailureInfo.details, (report) => (report.steps[0].status = 'skipped'));

    expect(await replay([recording])).toEqual([expect.stringMatching(/fail as rejected.*steps\.0\.status.*"skipped"/)]);
  });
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
      ...['notify', 'askJudge', 'askPlanner', 'listTools', 'checkRevision', 'loadRun', 'claimResume', 'callStretch'],
    ]),
  ).toEqual([]);
  expect(
    missing(kinds, [
      ...['timerFired', 'timerCanceled', 'activityTaskCancelRequested', 'activityTaskTimedOut', 'markerRecorded'],
      ...['childWorkflowExecutionCompleted', 'workflowExecutionCancelRequested', 'workflowExecutionContinuedAsNew'],
      ...['workflowExecutionSignaled', 'workflowExecutionCompleted', 'workflowExecutionFailed'],
    ]),
  ).toEqual([]);
  expect(events.map((event) => event.workflowExecutionSignaledEventAttributes?.signalName)).toContain('called');
  expect(all.flatMap(({ blobs }) => Object.keys(blobs))).not.toEqual([]);
});
