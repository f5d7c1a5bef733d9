// The five processes, each started again when it has been killed. One that ends by itself ends the soak.
import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { freePorts } from '../../dist/local/ports.js';
import { launch } from '../compare/resources.mjs';
import { waitFor } from './waiting.mjs';

/**
 * `member.life` is the present process, and is null until that is ready. `needs` is the member without which this one
 * may fail to start.
 */
function supervise({ cwd, env }, name, command, needs) {
  const member = { name, life: null };
  const log = (text) => appendFileSync(path.join(cwd, `logs/${name}.log`), text);
  const mark = (what) => log(`--- ${new Date().toISOString()} ${what}\n`);

  async function live() {
    await untilUp(needs ? [needs] : []);
    const needed = needs?.life;
    const { file, args, ready, url } = await command();
    const { child, output, ended, failure } = launch(file, args, { cwd, env: { ...process.env, ...env } });
    mark(`started as ${child.pid}`);
    const kill = () => {
      child.kill('SIGKILL');
      member.life = null;
      mark('killed');
    };
    let wasReady = false;
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (text) => {
        log(text);
        if (wasReady || !ready.test(output.stdout + output.stderr)) return;
        wasReady = true;
        member.life = { pid: child.pid, since: Date.now(), url, kill };
        mark('ready');
      });
    }
    const code = await ended;
    const isExcused = !wasReady && needs?.life !== needed;
    if (!child.killed && !isExcused) throw failure(`ended by itself, with ${code ?? child.signalCode}`);
  }

  // At the soak's end `launch` throws, which ends this loop.
  void (async () => {
    for (;;) await live();
  })();
  return member;
}

export const untilUp = (members) =>
  waitFor(`the start of ${members.map(({ name }) => name).join(', ')}`, () => members.every(({ life }) => life));

/** The members of each kind. */
export async function startFleet(project) {
  const dplan = (...args) => ({ file: process.execPath, args: [project.main, ...args, '--json'], ready: /"pid"/ });
  async function serve() {
    const listen = `127.0.0.1:${(await freePorts()).port}`;
    return { ...dplan('serve', '--listen', listen), url: `http://${listen}` };
  }
  const temporal = supervise(project, 'temporal', () => project.temporal);
  const pair = (kind, command) => [1, 2].map((number) => supervise(project, `${kind}-${number}`, command, temporal));
  const fleet = { temporal: [temporal], worker: pair('worker', () => dplan('worker')), server: pair('server', serve) };
  await untilUp(Object.values(fleet).flat());
  return fleet;
}
