// A project whose workers are real `dplan worker` processes, and a client for it.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { TestWorkflowEnvironment } from '@temporalio/testing';
import { PlanClient } from '../../src/client.js';
import { limits } from '../../src/limits.js';
import { tuningArguments } from '../../src/local/settings.js';
import { Project } from '../cli/project.js';

/** A worker beats each second, so one that a busy machine holds up for two more still counts as alive. */
export const heartbeatMs = 3000;

export async function until(holds: () => unknown) {
  const deadline = Date.now() + 90_000;
  while (!(await holds())) {
    if (Date.now() > deadline) throw new Error(`This never came true: ${holds.toString()}`);
    await sleep(25);
  }
}

/** A server that suggests continuing as new once a history has this many events. */
export function startRenewingServer(cli: string, events: number) {
  return TestWorkflowEnvironment.createLocal({
    server: {
      executable: { type: 'existing-path', path: cli },
      extraArgs: [...tuningArguments, '--dynamic-config-value', `limit.historyCount.suggestContinueAsNew=${events}`],
      log: { format: 'pretty', level: 'never' },
      startupTimeout: limits.stackStartMs,
    },
  });
}

/** For a test that counts on each read adding to the history. */
export const unshared = { temporal: { share_activities: false } };

export class Deployment {
  private readonly project = new Project();
  readonly dir = this.project.dir;
  readonly store = path.join(this.dir, 'store');
  readonly taskQueue = path.basename(this.dir);
  client: PlanClient;
  private config: object;

  static async open(address: string, { temporal = {}, ...more } = {}) {
    const deployment = new Deployment();
    deployment.config = {
      tools: [path.join(import.meta.dirname, 'tools.mjs')],
      storage: { dir: deployment.store },
      temporal: { address, task_queue: deployment.taskQueue, heartbeat_timeout: `${heartbeatMs}ms`, ...temporal },
      ...more,
    };
    deployment.client = await PlanClient.connect({ config: deployment.config, cwd: deployment.dir });
    return deployment;
  }

  async startWorker(changes = {}) {
    this.project.write('dplan.config.json', { ...this.config, ...changes });
    const { child, ended, printed } = await this.project.startWorker();
    const kill = (signal: NodeJS.Signals = 'SIGKILL') => (child.kill(signal), ended);
    return { pid: child.pid, kill, printed };
  }

  calls(name: string, stage: 'began' | 'ended' = 'began') {
    const lines = fs.readFileSync(path.join(this.dir, stage), { encoding: 'utf8', flag: 'a+' }).split('\n');
    return lines
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((call) => call.name === name);
  }

  counts(...names: string[]) {
    return names.map((name) => this.calls(name).length);
  }

  sawCalls(...names: string[]) {
    return until(() => !this.counts(...names).includes(0));
  }

  release(...names: string[]) {
    for (const name of names) this.project.write(`released-${name}`, '');
  }

  async close() {
    await this.client.close();
    await this.project.remove();
  }
}
