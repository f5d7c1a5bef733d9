import { MockActivityEnvironment } from '@temporalio/testing';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { limits } from '../../src/limits.js';
import { createFairness, type Fairness } from '../../src/worker/fairness.js';
import { useProject } from '../support/project.js';
import { expr, read, write } from '../support/steps.js';

const { smallRunCalls, restMs, followMs, longestWaitMs, savedMs, probeMs } = limits.fairness;
const range = (length: number): number[] => Array.from({ length }, (_, at) => at);

describe('on a clock that the test moves', () => {
  const slots = 100;
  let fairness: Fairness;
  beforeEach(() => {
    vi.useFakeTimers();
    fairness = createFairness(slots);
  });
  afterEach(() => void vi.useRealTimers());

  const pass = (ms: number) => vi.advanceTimersByTimeAsync(ms);

  /** Hands the worker an activity of a run. Its work takes `ms`. */
  async function deliver(workflowId: string, { activityType = 'callTool', heartbeatTimeoutMs = 10_000, ms = 0 } = {}) {
    const info = { activityType, heartbeatTimeoutMs, workflowExecution: { workflowId, runId: 'execution' } };
    const environment = new MockActivityEnvironment(info, { interceptors: [fairness.interceptor] });
    const call = { begun: false, cancelledAtStart: false, beats: 0, cancel: () => environment.cancel() };
    environment.on('heartbeat', () => call.beats++);
    void environment.run(async () => {
      call.begun = true;
      call.cancelledAtStart = environment.context.cancellationSignal.aborted;
      if (ms > 0) await new Promise((resolve) => setTimeout(resolve, ms));
    });
    await pass(0);
    return call;
  }

  async function deliverMany(workflowId: string, count: number) {
    const calls = [];
    while (calls.length < count) calls.push(await deliver(workflowId));
    return calls;
  }

  /** Gives a run enough calls to be busy, and lets any wait that this caused end. */
  async function makeBusy(workflowId: string): Promise<void> {
    await deliverMany(workflowId, smallRunCalls + 1);
    await pass(followMs);
  }

  let smallRuns = 0;
  const smallRunCalled = () => deliver(`small-${smallRuns++}`);

  async function keepSmallRunsComing(ms: number): Promise<void> {
    for (let passed = 0; passed < ms; passed += 50) {
      await smallRunCalled();
      await pass(50);
    }
  }

  const begun = (calls: { begun: boolean }[]): number => calls.filter((call) => call.begun).length;

  test('a wide run that is alone never waits', async () => {
    expect(begun(await deliverMany('wide', 200))).toBe(200);
  });

  test('wide runs do not wait for each other', async () => {
    await makeBusy('one');
    await makeBusy('two');
    expect(begun([await deliver('one'), await deliver('two'), await deliver('one')])).toBe(3);
  });

  test('small runs never wait, however many there are', async () => {
    await makeBusy('wide');
    const calls = [];
    for (const run of range(100)) calls.push(...(await deliverMany(`small-${run}`, 7)));
    expect(begun(calls)).toBe(700);
  });

  test.each(['callTool', 'callWrite', 'callBatch', 'callStretch'])(
    '%s waits for as long as a small run moves',
    async (activityType) => {
      await makeBusy('wide');
      await deliver('small', { activityType: 'preparePlan' });
      const call = await deliver('wide', { activityType });
      await pass(followMs - 1);
      expect((await deliver('small')).begun).toBe(true);
      await pass(followMs - 1);
      expect(call.begun).toBe(false);
      await pass(1);
      expect(call.begun).toBe(true);
      expect(vi.getTimerCount()).toBe(0);
    },
  );

  test.each(['archive', 'checkDecision', 'settleWrite', 'notify'])('%s never waits', async (activityType) => {
    await makeBusy('wide');
    await smallRunCalled();
    expect((await deliver('wide', { activityType })).begun).toBe(true);
  });

  test("nobody waits out a small run's slow call, but its next step goes first", async () => {
    await makeBusy('wide');
    await deliver('small', { ms: 4 * followMs });
    await pass(followMs);
    expect((await deliver('wide')).begun).toBe(true);
    await pass(3 * followMs);
    expect((await deliver('wide')).begun).toBe(false);
  });

  test('a wait ends when the run that it was for turns out to be busy too', async () => {
    await makeBusy('wide');
    await deliverMany('other', smallRunCalls);
    const call = await deliver('wide');
    expect(call.begun).toBe(false);
    expect(begun([await deliver('other'), call])).toBe(2);
  });

  test('a busy run is small again after a rest', async () => {
    await makeBusy('rested');
    await pass(restMs);
    await smallRunCalled();
    expect((await deliver('rested')).begun).toBe(true);
  });

  test.each([
    [60_000, longestWaitMs],
    [1000, 250],
  ])('with a heartbeat timeout of %i ms, a call waits at most %i ms', async (heartbeatTimeoutMs, mostMs) => {
    await makeBusy('wide');
    await smallRunCalled();
    const call = await deliver('wide', { heartbeatTimeoutMs });
    await keepSmallRunsComing(mostMs - 50);
    expect(call.begun).toBe(false);
    await keepSmallRunsComing(50);
    expect(call.begun).toBe(true);
  });

  test('under a steady stream of small runs, a busy run goes freely for half of the time', async () => {
    await makeBusy('wide');
    await keepSmallRunsComing(50);
    const moments = 400;
    let free = 0;
    for (let moment = 0; moment < moments; moment++) {
      if ((await deliver('wide')).begun) free++;
      await keepSmallRunsComing(50);
    }
    expect(free).toBeGreaterThanOrEqual((moments - savedMs / 50) / 2 - 5);
    expect(free).toBeLessThanOrEqual(moments / 2);
  });

  test('waiting calls leave slots for the small run', async () => {
    await makeBusy('wide');
    await smallRunCalled();
    expect(begun(await deliverMany('wide', slots))).toBe(slots / 10);
  });

  test('the waiting calls of a run take turns to ask after an abort', async () => {
    await makeBusy('wide');
    await smallRunCalled();
    const calls = await deliverMany('wide', 4);
    await keepSmallRunsComing(3 * probeMs);
    expect(calls.map(({ beats }) => beats)).toEqual([1, 1, 1, 0]);
  });

  test("a cancellation ends the wait of that run's calls, and of no other's", async () => {
    await makeBusy('aborted');
    await makeBusy('other');
    await smallRunCalled();
    const [heard, sibling] = await deliverMany('aborted', 2);
    const other = await deliver('other');
    heard.cancel();
    await pass(0);
    expect([heard, sibling, other]).toMatchObject([
      { begun: true, cancelledAtStart: true },
      { begun: true, beats: 1 },
      { begun: false, beats: 0 },
    ]);
  });

  test('nothing waits during a shutdown', async () => {
    await makeBusy('wide');
    await smallRunCalled();
    const call = await deliver('wide');
    fairness.close();
    await smallRunCalled();
    expect(begun([call, await deliver('wide')])).toBe(2);
    expect(vi.getTimerCount()).toBe(0);
  });
});

describe('on a real worker, beside a stream of small runs', () => {
  const project = useProject();

  async function besideSmallRuns<T>(work: () => Promise<T>): Promise<T> {
    let over = false;
    const stream = async (): Promise<void> => {
      while (!over) expect((await project.client.execute({ steps: [read('small')] })).status).toBe('completed');
    };
    const [result] = await Promise.all([work().finally(() => (over = true)), stream()]);
    return result;
  }

  test('a wide run makes each write once, and completes', async () => {
    const count = 3 * smallRunCalls;
    const steps = [write('each', { value: expr('item') }, { for_each: `range(${count})` })];
    const report = await besideSmallRuns(() => project.client.execute({ steps, output: expr('steps.each.output') }));
    expect(report).toMatchObject({ status: 'completed', output: range(count) });
    expect(project.callsOf('each')).toHaveLength(count);
  });

  test('a wide run can be aborted', async () => {
    const report = await besideSmallRuns(async () => {
      const run = await project.client.start({ steps: [read('many', {}, { for_each: 'range(2000)' })] });
      await project.sawCall('many', 2 * smallRunCalls);
      await run.abort();
      return run.result();
    });
    expect(report.status).toBe('aborted');
  });
});
