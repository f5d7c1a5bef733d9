// A reader's shell, in an empty project that has installed this package.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { EventEmitter, once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { toConfig } from '../../src/config/index.js';
import { stopStack } from '../../src/local/index.js';
import { root } from '../docs/manual.js';

/** `dplan open` must not raise a window on the desktop of whoever runs the tests. */
const noDesktop = { BROWSER: 'true', DISPLAY: '', WAYLAND_DISPLAY: '', XDG_CURRENT_DESKTOP: 'X-Generic' };

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Each line must be printed, in this order. `…` stands for any text, and spaces for any spaces. */
function shows(printed, lines) {
  let rest = printed;
  return lines.every((line) => {
    const found = new RegExp(escaped(line.trim()).replaceAll('…', '.*?').replace(/ +/g, '\\s+')).exec(rest);
    rest = rest.slice(found ? found.index + found[0].length : 0);
    return found !== null;
  });
}

function install(folder) {
  const modules = path.join(folder, 'node_modules');
  mkdirSync(path.join(modules, '.bin'), { recursive: true });
  symlinkSync(root, path.join(modules, 'durable-plan'));
  symlinkSync(path.join(root, 'node_modules/zod'), path.join(modules, 'zod'));
  symlinkSync(path.join(root, 'dist/cli/main.js'), path.join(modules, '.bin/dplan'));
  writeFileSync(path.join(folder, 'package.json'), '{ "type": "module" }\n');
  return path.join(modules, '.bin');
}

export class Shell {
  printed = '';
  changes = new EventEmitter();
  /** Where the shell has been, the latest last. */
  folders = [mkdtempSync(path.join(tmpdir(), 'dplan-manual-'))];

  constructor() {
    const own = Object.entries(process.env).filter(([name]) => !/^(TEMPORAL|DPLAN)_/.test(name));
    const PATH = `${install(this.cwd)}:${process.env.PATH}`;
    const env = { ...Object.fromEntries(own), ...noDesktop, PATH, COLUMNS: '100' };
    this.bash = spawn('bash', [], { cwd: this.cwd, env, detached: true, stdio: ['pipe', 'pipe', 'ignore'] });
    this.bash.stdout.setEncoding('utf8').on('data', (text) => {
      this.printed += text;
      this.changes.emit('change');
    });
    this.bash.stdin.write('exec 2>&1\n');
  }

  get cwd() {
    return this.folders.at(-1);
  }

  write(file, text) {
    mkdirSync(path.dirname(path.join(this.cwd, file)), { recursive: true });
    writeFileSync(path.join(this.cwd, file), text);
  }

  /** Gives what the command printed. What one in the background prints is waited for. */
  async run({ command, prints = [], exits = 0 }, signal) {
    const mark = randomUUID();
    const end = new RegExp(`${mark} (\\d+) (.*)\n`);
    const fail = (why) => new Error(`$ ${command}\n${this.printed}\n${why}`);
    const until = async (holds) => {
      while (!holds()) await once(this.changes, 'change', { signal }).catch(() => Promise.reject(fail('It hangs.')));
    };
    this.printed = '';
    this.bash.stdin.write(`{ ${command}\n} </dev/null; echo "${mark} $? $PWD"\n`);
    await until(() => end.test(this.printed));
    const [, code, cwd] = end.exec(this.printed);
    this.folders.push(cwd);
    this.printed = this.printed.replace(end, '');
    if (Number(code) !== exits) throw fail(`It exits with ${code}, and the page says ${exits}.`);
    if (/ &( +#.*)?$/.test(command)) await until(() => shows(this.printed, prints));
    if (!shows(this.printed, prints)) throw fail(`The page says that it prints:\n${prints.join('\n')}`);
    return this.printed;
  }

  async close() {
    for (const folder of new Set(this.folders)) await stopStack(await toConfig({}, folder));
    process.kill(-this.bash.pid, 'SIGKILL');
    rmSync(this.folders[0], { recursive: true, force: true, maxRetries: 3 });
  }
}
