import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { resolveConfig } from '../../src/config/index.js';
import { limits } from '../../src/limits.js';
import { putAnswer, sweepAnswers } from '../../src/storage/answers.js';
import { openStore } from '../../src/storage/index.js';
import { idPath, pathOf } from '../../src/storage/layout.js';
import { severally } from '../../src/storage/severally.js';
import { hasSeaweed, startSeaweed } from '../support/seaweed.js';
import { sweepsSafely } from './sweeping.js';

const root = fs.mkdtempSync(path.join(tmpdir(), 'dplan-store-'));
afterAll(() => fs.rmSync(root, { recursive: true, force: true }));

const open = (storage, folder = root) => openStore(resolveConfig({ storage }, folder));
const bytes = (text) => Buffer.from(text);
const textOf = async (store, key) => Buffer.from((await store.get(key)).data).toString();

/** `fresh` gives the config of an unused store, and `empty` takes its id away. */
function behavesAsAStore(fresh, empty) {
  it('gives back the last value put, and null for an absent key', async () => {
    const store = open(fresh());
    expect(await store.get('a/b')).toBeNull();
    await store.put('a/b', bytes('one'));
    await store.put('a/b', bytes('two'), { durable: false });
    expect(await textOf(store, 'a/b')).toBe('two');
    expect((await store.get('a/b')).ageMs).toBeGreaterThanOrEqual(0);
  });

  it('keeps apart keys that nest, differ in case or are long, and holds empty values', async () => {
    const store = open(fresh());
    const values = { a: '1', 'a/b': '2', 'a/B': '', 'a/b/c': '4', [`a/${'x'.repeat(2000)}`]: '5' };
    for (const [key, value] of Object.entries(values)) expect(await store.create(key, bytes(value))).toBe(true);
    for (const [key, value] of Object.entries(values)) expect(await textOf(store, key)).toBe(value);
  });

  it('lets one of many callers create a key', async () => {
    const config = fresh();
    const stores = [open(config), open(config)];
    for (let round = 0; round < 10; round++) {
      const key = `markers/${round}`;
      const won = await Promise.all(Array.from({ length: 12 }, (_, n) => stores[n % 2].create(key, bytes(`${n}`))));
      expect(won.filter(Boolean)).toHaveLength(1);
      expect(await textOf(stores[0], key)).toBe(`${won.indexOf(true)}`);
    }
  });

  it('lists the values of one kind, and deletes them', async () => {
    const store = open(fresh());
    const listed = async () => (await store.list('a')).map(({ data }) => data.toString()).sort();
    expect(await listed()).toEqual([]);
    for (const key of ['a/1', 'a/2', 'ab/3']) await store.put(key, bytes(key));
    expect(await listed()).toEqual(['a/1', 'a/2']);
    await store.delete('a/1');
    await store.delete('a/absent');
    expect([await listed(), await store.get('a/1')]).toEqual([['a/2'], null]);
  });

  it('lists what lies under a prefix, in order and after a path, and removes it', async () => {
    const store = open(fresh());
    const keys = ['logs/r/a-b/1', 'logs/r/a/1', 'logs/r/a/2', 'logs/r/b', 'logs/r/c/1'];
    const listed = async (prefix, after?) => (await store.entries(prefix, { after })).map(({ path }) => path);
    expect(await listed('logs/r/')).toEqual([]);
    for (const key of [...keys, 'logs/r2/a'].reverse()) await store.put(key, bytes(key));
    expect(await store.entries('logs/r/')).toMatchObject(keys.map((path) => ({ path, bytes: path.length })));
    for (const [at, key] of keys.entries()) expect(await listed('logs/r/', key)).toEqual(keys.slice(at + 1));
    expect(await listed('logs/r/a/', 'logs/r/a/1')).toEqual(['logs/r/a/2']);
    await store.remove([...keys, 'logs/r/absent']);
    expect(await listed('logs/')).toEqual(['logs/r2/a']);
    await expect(store.remove(['../a'])).rejects.toThrow('not a path');
  });

  it('moves a value, if there is one', async () => {
    const store = open(fresh());
    const value = Buffer.alloc(3_000_000, 'x');
    await store.put('blobs/a', value);
    for (const isThere of [true, false]) expect(await store.move(pathOf('blobs/a'), `trash/${isThere}`)).toBe(isThere);
    expect([await store.get('blobs/a'), await store.get('trash/false')]).toEqual([null, null]);
    expect(value.equals((await store.get('trash/true')).data)).toBe(true);
  });

  it('lists more than a page', async () => {
    const store = open(fresh());
    const keys = Array.from({ length: 1005 }, (_, n) => `logs/r/${1000 + n}`);
    await severally(keys, (key) => store.put(key, bytes(''), { durable: false }));
    expect((await store.entries('logs/')).map(({ path }) => path)).toEqual(keys);
  });

  it('gives a split value to another process, whole or in part', async () => {
    const config = fresh();
    const value = { list: Array.from({ length: 600 }, (_, n) => ({ n, text: `${n}`.repeat(700) })) };
    const id = await open(config).values.save(
      bytes(JSON.stringify(value)),
      () => Promise.resolve(),
      () => ({ short: true }),
    );
    const { values } = open(config);
    expect(JSON.parse((await values.load(id)).toString())).toEqual(value);
    expect([await values.outline(id), await values.part(id, ['list', 555])]).toEqual([
      { short: true },
      value.list[555],
    ]);
  });

  it('sweeps an answer that nobody removed, once it is old', async () => {
    const store = open(fresh());
    const key = `blobs/${await putAnswer(store, bytes('answer'))}`;
    await sweepAnswers(store);
    expect(await textOf(store, key)).toBe('answer');
    const list = store.list.bind(store);
    store.list = async (kind) => (await list(kind)).map((each) => ({ ...each, ageMs: limits.storage.answerMs }));
    await sweepAnswers(store);
    expect([await store.get(key), await sweepAnswers(store)]).toEqual([null, false]);
  });

  it('never shows half of a value', async () => {
    const store = open(fresh());
    const [first, second] = ['a', 'b'].map((letter) => Buffer.alloc(6_000_000, letter));
    const state = { writing: true };
    const written = store
      .create('big', first)
      .then(() => store.put('big', second))
      .finally(() => (state.writing = false));
    while (state.writing) {
      const seen = await store.get('big');
      expect(seen === null || first.equals(seen.data) || second.equals(seen.data)).toBe(true);
    }
    await written;
    expect(second.equals((await store.get('big')).data)).toBe(true);
  });

  it('ages a value until it is written again', async () => {
    const store = open(fresh());
    await store.put('a', bytes('x'));
    await vi.waitUntil(async () => (await store.get('a')).ageMs > 3000, { timeout: 60_000, interval: 200 });
    const { ageMs } = await store.get('a');
    if (store.moveMs > 0) {
      // Its age in the trash tells whether a move may still be going on.
      await store.move('a', 'trash/a');
      expect((await store.entries('trash/'))[0].ageMs).toBeLessThan(ageMs);
    }
    await store.put('a', bytes('x'), { durable: false });
    expect((await store.get('a')).ageMs).toBeLessThan(ageMs);
  });

  describe('a sweep', () =>
    sweepsSafely(() => {
      const config = fresh();
      return () => open(config);
    }));

  it('has one id for all who share it, and another once it is emptied', async () => {
    const config = fresh();
    const store = open(config);
    const ids = await Promise.all([store.id(), open(config).id(), open(config).id()]);
    expect(new Set([...ids, await store.id()]).size).toBe(1);
    expect(await open(fresh()).id()).not.toBe(ids[0]);
    await empty(config);
    const successor = await open(config).id();
    expect(successor).not.toBe(ids[0]);
    expect(await store.id()).toBe(successor);
  });
}

describe('the file store', () => {
  const fresh = () => ({ dir: path.join(root, randomUUID()) });
  behavesAsAStore(fresh, ({ dir }) => fs.rmSync(dir, { recursive: true }));

  it('touches nothing until it writes, and then has git ignore .dplan', async () => {
    const project = fs.mkdtempSync(path.join(root, 'project-'));
    const store = open(undefined, project);
    await store.get('a');
    expect(fs.readdirSync(project)).toEqual([]);
    await store.create('a', bytes('x'));
    await store.create('a', bytes('y'));
    expect(fs.readFileSync(path.join(project, '.dplan/.gitignore'), 'utf8')).toBe('*\n');
    expect(fs.readdirSync(path.dirname(path.join(project, '.dplan/blobs', pathOf('a'))))).toHaveLength(1);
  });

  it('names the folder, the cause and the fix, and works once mended', async () => {
    const { dir } = fresh();
    const store = open({ dir });
    fs.writeFileSync(dir, '');
    await expect(store.put('a', bytes('x'))).rejects.toThrow(/cannot be written \(ENOTDIR.*storage\.dir/);
    await expect(store.id()).rejects.toThrow(dir);
    fs.rmSync(dir);
    expect(await store.id()).toHaveLength(36);
  });

  it('has one winner on a file system without links', async () => {
    const link = vi.spyOn(fs.promises, 'link').mockRejectedValue(Object.assign(new Error('no'), { code: 'EPERM' }));
    onTestFinished(() => link.mockRestore());
    const store = open(fresh());
    const won = await Promise.all(['0', '1', '2'].map((text) => store.create('a', bytes(text))));
    expect(link).toHaveBeenCalled();
    expect(won.filter(Boolean)).toHaveLength(1);
    expect(await textOf(store, 'a')).toBe(`${won.indexOf(true)}`);
  });
});

describe.runIf(hasSeaweed())('the S3 store', () => {
  let seaweed;
  beforeAll(async () => {
    seaweed = await startSeaweed();
    for (const [name, value] of Object.entries(seaweed.env)) vi.stubEnv(name, value);
  });
  afterAll(() => seaweed?.stop());
  const fresh = (changes = {}) => ({ s3: { ...seaweed.s3, prefix: `tests/${randomUUID()}/`, ...changes } });
  behavesAsAStore(fresh, ({ s3 }) => seaweed.request('DELETE', s3.prefix + idPath));

  /** A store behind a proxy. `meddle` may answer a request itself, or have it forwarded. */
  async function behindProxy(meddle) {
    const proxy = http.createServer((request, response) => {
      const forward = (onReply = (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers))) => {
        const { method, headers } = request;
        request.pipe(http.request(seaweed.s3.endpoint + request.url, { method, headers }, onReply));
      };
      meddle({ request, response, forward, isCreate: request.method === 'PUT' && request.url.includes('/markers/') });
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => proxy.close().closeAllConnections());
    return open(fresh({ endpoint: `http://127.0.0.1:${proxy.address().port}` }));
  }

  it('knows who won through conflicts, overload and lost replies', async () => {
    let faults = [];
    const store = await behindProxy(({ response, forward, isCreate }) => {
      const fault = isCreate ? faults.shift() : undefined;
      if (fault === undefined) forward();
      else if (fault === 'lost') forward(() => response.destroy());
      else response.writeHead(fault).end();
    });
    for (const wins of [true, false]) {
      faults = [409, 503, 'lost'];
      expect(await store.create('markers/a', bytes('same'))).toBe(wins);
      expect(faults).toEqual([]);
    }
  });

  it('refuses a server that ignores the condition', async () => {
    const store = await behindProxy(({ response }) => response.end());
    await expect(store.create('markers/a', bytes('x'))).rejects.toThrow('ignores If-None-Match');
  });

  it('gives up on a server that does not answer', async () => {
    const store = await behindProxy(() => null);
    await expect(store.get('a')).rejects.toThrow(/cannot be read \(no answer in time\).*storage\.s3\.endpoint/);
  });

  it('names a missing bucket and bad credentials', async () => {
    await expect(open(fresh({ bucket: 'absent' })).get('a')).rejects.toThrow(/s3:\/\/absent.*Create the bucket/);
    onTestFinished(() => void vi.stubEnv('AWS_SECRET_ACCESS_KEY', seaweed.env.AWS_SECRET_ACCESS_KEY));
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'wrong');
    await expect(open(fresh()).id()).rejects.toThrow(/HTTP 403.*AWS_SECRET_ACCESS_KEY/);
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', '');
    await expect(open(fresh()).id()).rejects.toThrow('has no credentials');
  });

  it('reads what was copied from a file store', async () => {
    const dir = path.join(root, randomUUID());
    const files = open({ dir });
    await files.put('blobs/a', bytes('x'));
    const id = await files.id();
    const { s3 } = fresh();
    for (const file of [idPath, pathOf('blobs/a')]) {
      await seaweed.request('PUT', s3.prefix + file, fs.readFileSync(path.join(dir, file)));
    }
    expect([await open({ s3 }).id(), await textOf(open({ s3 }), 'blobs/a')]).toEqual([id, 'x']);
  });
});

it.each([
  [{ dir: 'a', s3: { bucket: 'b' } }, 'not both'],
  [{ s3: { bucket: 'b', endpoint: 'localhost:8333' } }, 'http or https URL'],
  [{ s3: { bucket: 'b', prefix: '../a' } }, 'prefix'],
  [{ s3: {} }, 'bucket'],
])('refuses the config %j', (storage, message) => {
  expect(() => open(storage)).toThrow(message);
});
