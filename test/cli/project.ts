import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const dplan = path.resolve(import.meta.dirname, '../../dist/cli/main.js');

/** Prints as it loads and leaves a timer behind, as real modules do. */
const tools = `
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
console.log('tools loaded');
process.stdout.write('still loading\\n');
setInterval(() => {}, 1000);
const tool = (name, run) => ({ name, description: name, effect: 'read', input: { type: 'object' }, run });
export default [
  tool('echo', (args) => args),
  tool('repeat', ({ text, times }) => text.repeat(times)),
  tool('fail', ({ message }) => { throw new Error(message); }),
  tool('hold', async ({ file }, { signal }) => {
    while (!existsSync(new URL(file, import.meta.url))) await sleep(20, null, { signal });
  }),
];
`;

/** A folder with a config, tools and a task queue of its own, in which the built command is run. */
export class Project {
  readonly dir = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'dplan-cli-')));
  readonly env: NodeJS.ProcessEnv;
  private readonly children: ChildProcess[] = [];
  private plans = 0;

  constructor(env: NodeJS.ProcessEnv = {}) {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(TEMPORAL_|DPLAN_CONFIG$|COLUMNS$)/.test(name));
    this.env = { ...Object.fromEntries(inherited), ...env };
    this.write('tools.mjs', tools);
    this.write('dplan.config.json', { tools: ['./tools.mjs'], temporal: { task_queue: path.basename(this.dir) } });
  }

  write(name: string, content: unknown) {
    fs.writeFileSync(
      path.join(this.dir, name),
      typeof content === 'string' ? content : JSON.stringify(content, null, 2),
    );
    return name;
  }

  plan(content: unknown) {
    return this.write(`plan${++this.plans}.json`, content);
  }

  spawn(args: string[], { input = '', env = {} } = {}) {
    const child = spawn(process.execPath, [dplan, ...args], { cwd: this.dir, env: { ...this.env, ...env } });
    this.children.push(child);
    child.stdin.end(input);
    const output = { stdout: '', stderr: '' };
    child.stdout.setEncoding('utf8').on('data', (text: string) => (output.stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text: string) => (output.stderr += text));
    const ended = once(child, 'close').then(() => ({ code: child.exitCode, ...output }));
    const printed = (text: string) =>
      new Promise<void>((resolve, reject) => {
        const check = () => {
          if ((output.stdout + output.stderr).includes(text)) resolve();
        };
        child.stdout.on('data', check);
        child.stderr.on('data', check);
        check();
        void ended.then(() => {
          reject(new Error(`It ended without printing "${text}":\n${output.stdout}${output.stderr}`));
        });
      });
    return { child, ended, printed };
  }

  cli(...args: string[]) {
    return this.spawn(args).ended;
  }

  async json<Value = unknown>(...args: string[]) {
    const { code, stdout } = await this.cli(...args, '--json');
    return { code, value: JSON.parse(stdout) as Value };
  }

  async startWorker() {
    const worker = this.spawn(['worker']);
    await worker.printed('is polling');
    return worker;
  }

  async remove() {
    const alive = this.children.filter((child) => child.exitCode === null && child.signalCode === null);
    await Promise.all(alive.map((child) => (child.kill('SIGKILL'), once(child, 'exit'))));
    fs.rmSync(this.dir, { recursive: true, force: true });
  }
}
