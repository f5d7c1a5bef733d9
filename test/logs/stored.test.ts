// Logs as they are written to a store and read from it, without Temporal.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from 'vitest';
import { resolveConfig } from '../../src/config/index.js';
import { limits } from '../../src/limits.js';
import { Cursor } from '../../src/logs/cursor.js';
import { RunLogReader } from '../../src/logs/run-reader.js';
import { LogWriter } from '../../src/logs/writer.js';
import { openStore } from '../../src/storage/index.js';
import { logsPrefix } from '../../src/storage/log-layout.js';
import { hasSeaweed, startSeaweed } from '../support/seaweed.js';
import { collect, texts } from './lines.js';

const root = mkdtempSync(path.join(tmpdir(), 'dplan-logs-'));
const storeOf = (storage) => openStore(resolveConfig({ storage }, root));
let runs = 0;
afterAll(() => rmSync(root, { recursive: true }));
afterEach(() => void vi.useRealTimers());

function newRun(storage: object = { dir: 'store' }) {
  const [store, runId, faults] = [storeOf(storage), `../a run/é ${++runs}`, []];
  return {
    store,
    faults,
    entries: () => store.entries(logsPrefix(runId)),
    writer: (stepId = 'a', namespace = 'ours') =>
      new LogWriter(store, { namespace, runId, stepId, attempt: 1, scheduledAt: 1 }, (error) => faults.push(error)),
    reader: (cursor = Cursor.start()) =>
      new RunLogReader(storeOf(storage), { namespace: 'ours', runId, startedAt: 0 }, cursor),
  };
}

const numbered = (from, count) =>
  Array.from({ length: count }, (_, index) => `${String(from + index).padEnd(999)}\n`).join('');

function inEitherStore(storage: () => object) {
  test('a follower gets each line once, and a later reader gets a line whole', async () => {
    const run = newRun(storage());
    const [writer, follower] = [run.writer(), run.reader()];
    writer.append('stdout', 'één\n\ntw');
    await writer.flush();
    expect((await collect(follower.newLines())).map(({ text, partial }) => [text, partial])).toEqual([
      ['één', undefined],
      ['', undefined],
      ['tw', true],
    ]);
    expect(await texts(follower.newLines())).toEqual([]);
    writer.append('stdout', 'o\n');
    writer.append('reply', 'three\n');
    await writer.flush();
    expect(await texts(follower.newLines())).toEqual(['o', 'three']);
    expect(await texts(run.reader().newLines())).toEqual(['één', '', 'two', 'three']);
    expect(await run.entries()).toHaveLength(1);
  });

  test('a long log keeps its ends, says how much lies between, and frees the rest', async () => {
    const run = newRun(storage());
    const writer = run.writer();
    for (let from = 0; from < 20_000; from += 50) {
      writer.append('stdout', numbered(from, 50));
      if (from === 11_000) await writer.flush();
      // This one is still storing the end when that is cut.
      if (from === 13_000) await Promise.race([writer.flush(), new Promise(setImmediate)]);
    }
    await writer.flush();
    const lines = await collect(run.reader().newLines());
    const gap = lines.findIndex((line) => line.cut_bytes);
    const [head, tail] = [lines.slice(0, gap), lines.slice(gap + 1)].map((part) => part.map(({ text }) => +text));
    expect(head).toEqual(head.map((_, index) => index));
    expect(tail).toEqual(tail.map((_, index) => 20_000 - tail.length + index));
    expect(lines[gap].cut_bytes).toBe((20_000 - head.length - tail.length) * 1000);
    expect(Math.min(head.length, tail.length) * 1000).toBeGreaterThanOrEqual(5 * 2 ** 20);
    expect((await run.entries()).reduce((sum, { bytes }) => sum + bytes, 0)).toBeLessThan(10.5 * 2 ** 20);
  });
}

describe('in files', () => inEitherStore(() => ({ dir: 'store' })));

describe.runIf(hasSeaweed())('in S3', () => {
  let seaweed;
  beforeAll(async () => {
    seaweed = await startSeaweed();
    for (const [name, value] of Object.entries<string>(seaweed.env)) vi.stubEnv(name, value);
  });
  afterAll(() => seaweed?.stop());
  inEitherStore(() => ({ s3: seaweed.s3 }));
});

test('a line that is longer than a segment comes back whole', async () => {
  const run = newRun();
  const [writer, line] = [run.writer(), `a${'😀'.repeat(limits.logs.segmentBytes)}`];
  writer.append('log', `${line}\n`);
  await writer.flush();
  expect((await texts(run.reader().newLines())).map((text) => text === line)).toEqual([true]);
});

test('calls are merged by time, and a cursor goes on from any line', async () => {
  vi.useFakeTimers({ toFake: ['Date'] });
  const run = newRun();
  const writers = Array.from({ length: limits.logs.logsInCursor + 3 }, (_, index) => run.writer(`a[${index}]`));
  const all = [];
  for (const round of [1, 2]) {
    for (const [index, writer] of writers.entries()) {
      if (index % 3 === 0) vi.advanceTimersByTime(1);
      all.push(`${round} ${index}`);
      writer.append('log', `${round} ${index}\n`);
    }
  }
  await Promise.all(writers.map((writer) => writer.flush()));
  const cursor = Cursor.start();
  const rest = [...all];
  for await (const { text } of run.reader(cursor).newLines()) {
    expect(text).toBe(rest.shift());
    expect(await texts(run.reader(Cursor.parse(String(cursor))).newLines())).toEqual(rest);
  }
  expect(rest).toEqual([]);
});

test('a cursor does not skip a line that reaches the store late', async () => {
  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] });
  const run = newRun();
  const [slow, quick, cursor] = [run.writer('slow'), run.writer('quick'), Cursor.start()];
  slow.append('log', 'earlier\n');
  vi.advanceTimersByTime(5);
  quick.append('log', 'later\n');
  await quick.flush();
  expect(await texts(run.reader(cursor).newLines())).toEqual(['later']);
  await slow.flush();
  expect(await texts(run.reader(Cursor.parse(String(cursor))).newLines())).toEqual(['earlier']);
});

test('a run of the same id in another namespace is not read', async () => {
  const run = newRun();
  for (const namespace of ['ours', 'theirs']) {
    const writer = run.writer('a', namespace);
    writer.append('log', `${namespace}\n`);
    await writer.flush();
  }
  expect(await texts(run.reader().newLines())).toEqual(['ours']);
});

test('a damaged segment shows as a gap', async () => {
  const run = newRun();
  const writer = run.writer();
  for (const text of [numbered(0, 40), 'after\n']) {
    writer.append('stdout', text);
    await writer.flush();
  }
  await run.store.put((await run.entries())[0].path, Buffer.alloc(0));
  expect(await texts(run.reader().newLines())).toEqual(['… 40000 bytes were cut here …', 'after']);
});

test('lines wait for a store that fails, which is told of once', async () => {
  const blocker = path.join(root, 'blocked');
  writeFileSync(blocker, '');
  const run = newRun({ dir: 'blocked' });
  const writer = run.writer();
  for (const text of ['one\n', 'two\n']) {
    writer.append('log', text);
    await writer.flush();
  }
  expect(run.faults).toHaveLength(1);
  rmSync(blocker);
  await expect.poll(() => texts(run.reader().newLines())).toEqual(['one', 'two']);
});
