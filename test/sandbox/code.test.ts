import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { limits } from '../../src/limits.js';
import { codeAction } from '../../src/sandbox/index.js';
import type { Job } from '../../src/sandbox/job.js';
import { Slots } from '../../src/sandbox/slots.js';
import type { ToolContext } from '../../src/tools/tool.js';

const py = 'python';
const js = 'javascript';
const languages = [py, js] as const;
const spin = { python: 'print("on")\nwhile True:\n    pass', javascript: 'console.log("on"); for (;;);' };

async function run(language: Job['language'], source: string, variables = {}, context: Partial<ToolContext> = {}) {
  const usual = { idempotencyKey: 'k', attempt: 1, feedback: undefined, workspace: '/', log() {}, undoWith() {} };
  return codeAction.run(
    { language, source, variables },
    { ...usual, signal: new AbortController().signal, ...context },
  );
}

const failure = (type: string, message: RegExp) => ({ type, message: expect.stringMatching(message) });

function sandboxesOf(parent: number | undefined) {
  const commands = execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).split('\n');
  return commands.filter((command) => command.trimEnd().endsWith(`child-main.js ${parent}`));
}

describe('results', () => {
  test.each([
    [py, 'import math\nresult = (math.sqrt(n), None, {1: 2**60})', [2, null, { 1: 2 ** 60 }]],
    [py, 'def f():\n    return n\nresult = f()  # no line end', 4],
    [py, 'n + 1', null],
    [js, 'const result = n', 4],
    [js, 'result = [{}, Object.create(null), new (class {})(), null]', [{}, {}, {}, null]],
    [js, 'let result = { a: undefined, at: new Date(0) }', { at: '1970-01-01T00:00:00.000Z' }],
    [js, 'var result = Promise.resolve(n).then((x) => x + 1)', 5],
    [js, 'result = await Promise.resolve(n)', 4],
    [js, 'n + 1', null],
  ] as const)('%s: %s', async (language, source, output) => {
    expect(await run(language, source, { n: 4 })).toEqual(output);
  });

  test.each(languages)('JSON passes through %s exactly', async (language) => {
    const value: unknown = JSON.parse(`{"__proto__": {"constructor": [null, true, {}, []]}, "__tuple__": true,
      "numbers": [1e21, 1e300, 123456789012345680000, 9007199254740991, 0.30000000000000004, 5e-324, -3],
      "text": "a\\u0000\\"\\\\\\n\\u2028é😀 12345678901234567891"}`);
    const output = await run(language, 'result = [value, __proto__]', { value, ['__proto__']: 1 });
    expect(JSON.stringify(output)).toBe(JSON.stringify([value, 1]));
  });

  test.each(languages)('a large value passes through %s', async (language) => {
    const text = 'é"'.repeat(2_000_000);
    expect((await run(language, 'result = text', { text })) === text).toBe(true);
  });
});

describe('failures', () => {
  test.each([
    [py, 'def f():\n    return 1 / 0\nf()', 'code_error', /^line 2: ZeroDivisionError/],
    [py, 'x = 1\ny = )', 'code_error', /^line 2: SyntaxError/],
    [py, 'x = 1\nclass A: pass', 'code_error', /^line 2: .*class/],
    [py, 'def f(): f()\nf()', 'code_error', /RecursionError/],
    [py, 'return 3', 'code_error', /Assign to `result`/],
    [js, '\nnull.x', 'code_error', /^line 2: TypeError/],
    [js, '\n\nlet = = 1', 'code_error', /^line 3: SyntaxError/],
    [js, 'result = (async () => {\n  throw new Error("no");\n})()', 'code_error', /^line 2: Error: no/],
    [js, 'throw { a: 1 }', 'code_error', /Uncaught {"a":1}/],
    [js, 'function f() { f(); }\nf()', 'code_error', /stack overflow/],
    [js, 'result = new Promise(() => {})', 'code_error', /never settles/],
    [py, 'result = [{1}]', 'invalid_output', /set/],
    [py, 'result = float("nan")', 'invalid_output', /float/],
    [py, 'result = []\nresult.append(result)', 'invalid_output', /circular/i],
    [py, 'result = 2**53 + 1', 'invalid_output', /9007199254740993 would be rounded/],
    [js, 'result = { a: NaN }', 'invalid_output', /"a" is NaN/],
    [js, 'result = [new Map()]', 'invalid_output', /Map/],
    [js, 'result = { due: new Date("soon") }', 'invalid_output', /"due" is an invalid date/],
    [js, 'result = new Date(NaN)', 'invalid_output', /it is an invalid date/],
    [js, 'class Key { #bits = 1 }; result = { key: new Key() }', 'invalid_output', /"key" is an object with no public/],
    [js, 'result = Object.create({ a: 1 })', 'invalid_output', /no public fields/],
    [js, 'result = () => 1', 'invalid_output', /it is a function/],
    [js, 'result = {}; result.a = result', 'invalid_output', /circular/],
    [py, 'result = "a" * 17 * 2**20', 'limit', /16 MiB/],
    [py, 'result = ["a" * 10**7] * 100', 'limit', /256 MiB/],
    [py, 'result = len("a" * 10**10)', 'limit', /256 MiB/],
    [py, 'all = []\nwhile True:\n    all.append([0] * 100000)', 'limit', /256 MiB/],
    [js, 'const all = []; for (;;) all.push(new Uint8Array(1e7).fill(1));', 'limit', /256 MiB/],
    [js, 'const all = []; for (;;) all.push({ text: "a".repeat(999) });', 'limit', /256 MiB/],
  ] as const)('%s: %s', async (language, source, type, message) => {
    await expect(run(language, source)).rejects.toMatchObject(failure(type, message));
  });

  test.each([
    [py, 'my-name'],
    [py, 'lambda'],
    [js, 'class'],
  ] as const)('%s cannot have a variable named %s', async (language, name) => {
    await expect(run(language, '', { [name]: 1 })).rejects.toMatchObject(failure('invalid_args', new RegExp(name)));
  });
});

describe('bounds', () => {
  test('there are no files, environment or network', async () => {
    const folder = mkdtempSync(path.join(os.tmpdir(), 'sandbox-'));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const file = path.join(folder, 'private.txt');
    writeFileSync(file, 'private');
    for (const source of ['result = open(file).read()', 'import os\nresult = os.environ', 'import socket']) {
      await expect(run(py, source, { file })).rejects.toMatchObject({ type: 'code_error' });
    }
    expect(await run(js, 'result = [typeof require, typeof process, typeof fetch]')).toEqual(
      Array(3).fill('undefined'),
    );
    await expect(run(js, 'await import("fs")')).rejects.toMatchObject({ type: 'code_error' });
  });

  test('a call sees nothing of an earlier one', async () => {
    await run(js, 'Object.prototype.left = 1');
    expect(await run(js, 'result = typeof left')).toBe('undefined');
  });

  test.each([
    [py, 'for i in range(1000):\n    print("line", i)'],
    [js, 'for (let i = 0; i < 1000; i++) console.log("line", i)'],
  ] as const)('prints of %s are logged, up to a bound', async (language, source) => {
    const logged: string[] = [];
    await run(language, source, {}, { log: (line) => logged.push(line) });
    expect([logged[1], logged.length]).toEqual(['line 1', limits.sandbox.prints + 1]);
    expect(logged.at(-1)).toMatch(/left out/);
  });

  test.each(languages)('the signal ends %s that spins', async (language) => {
    const stop = new AbortController();
    const context = { signal: stop.signal, log: () => stop.abort(new Error('stopped')) };
    await expect(run(language, spin[language], {}, context)).rejects.toThrow('stopped');
    expect(sandboxesOf(process.pid)).toEqual([]);
  });

  test('code that spins ends with its worker', async () => {
    const script = `const { codeAction } = await import('./dist/sandbox/index.js');
      codeAction.run(JSON.parse(process.argv[1]), { signal: new AbortController().signal, log: console.log });`;
    const job = JSON.stringify({ language: py, source: spin.python });
    const worker = spawn(process.execPath, ['--input-type=module', '-e', script, job]);
    onTestFinished(() => void worker.kill('SIGKILL'));
    await once(worker.stdout, 'data');
    expect(sandboxesOf(worker.pid)).toHaveLength(1);
    worker.kill('SIGKILL');
    await vi.waitFor(() => expect(sandboxesOf(worker.pid)).toEqual([]), { timeout: 60_000 });
  });

  test('calls take turns, and one that stops waiting costs no slot', async () => {
    const slots = new Slots(1);
    const { signal } = new AbortController();
    const [release, leave] = [new AbortController(), new AbortController()];
    const begun: string[] = [];
    const first = slots.use(signal, () => once(release.signal, 'abort'));
    const second = slots.use(leave.signal, async () => begun.push('second'));
    const third = slots.use(signal, async () => begun.push('third'));
    leave.abort(new Error('left'));
    await expect(second).rejects.toThrow('left');
    expect(begun).toEqual([]);
    release.abort();
    await Promise.all([first, third]);
    await slots.use(signal, async () => begun.push('fourth'));
    expect(begun).toEqual(['third', 'fourth']);
  });
});
