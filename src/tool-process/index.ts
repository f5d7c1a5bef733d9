/**
 * Runs a worker's tool modules in a process that they share, and decides what becomes of the calls in it when it dies.
 * A call that may end a process is made in a side process, where it can harm no write.
 */
import { setMaxListeners } from 'node:events';
import { LRUCache } from 'lru-cache';
import type { Job, JobListener, RunningJob, ToolDescription, ToolRunner } from '../catalog/catalog-tool.js';
import type { ToolModules } from '../catalog/modules.js';
import { type Config, ConfigError } from '../config/index.js';
import { limits } from '../limits.js';
import { makeDiagnostic } from '../plan/index.js';
import { Slots } from '../sandbox/slots.js';
import { Task } from './task.js';
import { type Loss, type Lost, ToolProcess, type WorkerLog } from './tool-process.js';

const { setbacks: mostSetbacks, rememberedSetbacks, suspectGroups, sideProcesses } = limits.toolProcess;

/** The modules ended their process as they loaded. What they printed may say why. */
export class LoadInterrupted extends ConfigError {
  constructor(readonly reason: string) {
    super([makeDiagnostic('schema', ['tools'], reason, 'Check what the tool modules do when they are imported.')]);
  }
}

export async function startToolProcess(config: Config, log: WorkerLog): Promise<ToolModules> {
  const runner = new ToolProcesses(config, log);
  const loaded = await runner.shared().loaded;
  if (typeof loaded === 'string') throw new LoadInterrupted(loaded);
  const tools = loaded.tools.map((description) => ({ ...description, runner }));
  return { tools, problems: loaded.problems, close: () => runner.close() };
}

class ToolProcesses implements ToolRunner {
  private current: ToolProcess | undefined;
  private readonly all = new Set<ToolProcess>();
  private readonly slots = new Slots(sideProcesses);
  private readonly closing = new AbortController();
  /** By idempotency key, so that a step's next attempt inherits them. */
  private readonly setbacks = new LRUCache<string, number>({ max: rememberedSetbacks });

  constructor(
    private readonly config: Config,
    private readonly log: WorkerLog,
  ) {
    setMaxListeners(0, this.closing.signal);
  }

  start(tool: ToolDescription, job: Job, listener: JobListener): RunningJob {
    const task = new Task(tool, job, listener);
    task.setbacks = this.setbacks.get(task.key ?? '') ?? 0;
    this.place([task]);
    return {
      result: task.result,
      usedMs: () => task.placement?.usedMs() ?? 0,
      stop(reason) {
        task.isStopped = true;
        if (task.placement) task.placement.stop(reason);
        else task.failHarmlessly('It was stopped first.');
      },
      abandon: (why) => {
        if (why === 'delayed' && task.placement?.hasBegun) this.setBack(task, task.setbacks + 1);
        task.placement?.abandon();
      },
    };
  }

  shared(): ToolProcess {
    if (!this.current || this.current.isRetired) this.current = this.spawn(false);
    return this.current;
  }

  async close(): Promise<void> {
    this.closing.abort();
    for (const each of this.all) each.close();
    await Promise.all([...this.all].map(({ ended }) => ended));
  }

  private spawn(isForOneTask: boolean): ToolProcess {
    const started = new ToolProcess(this.config, this.log, (lost, loss) => this.recover(lost, loss, isForOneTask));
    this.all.add(started);
    void started.ended.then(() => this.all.delete(started));
    return started;
  }

  private place(tasks: Task[]): void {
    const apart: Task[] = [];
    for (const task of tasks) {
      if (task.setbacks >= mostSetbacks || this.closing.signal.aborted) apart.push(task);
      else this.shared().add(task);
    }
    if (apart.length > 0) this.placeApart(apart);
  }

  private placeApart(tasks: Task[]): void {
    const run = async (): Promise<void> => {
      const wanted = tasks.filter(({ isStopped }) => !isStopped);
      if (wanted.length === 0) return;
      const side = this.spawn(wanted.length === 1);
      for (const task of wanted) side.add(task);
      side.retire();
      await side.ended;
    };
    this.slots.use(this.closing.signal, run).catch(() => {
      for (const task of tasks) task.failHarmlessly('The worker is stopping.');
    });
  }

  /**
   * No task comes through here without end. After `mostSetbacks` it is in a side process, which takes no newcomers. Each
   * loss of one removes the culprit from the group or splits the group, and a task that dies alone is the culprit.
   */
  private recover(lost: Lost[], { what, culprit: named }: Loss, wasAlone: boolean): void {
    const culprit = named ?? (wasAlone ? lost[0]?.task : undefined);
    this.log.error(`The tools' process ${what}`, { tool: culprit?.tool.name, calls: lost.length });
    if (culprit) this.setBack(culprit, mostSetbacks);
    const again: Task[] = [];
    for (const { task, hasBegun } of lost) {
      const call = `the call of "${task.tool.name}"`;
      if (task.isWrite && !hasBegun && task === culprit) task.failHarmlessly(`The tools' process ${what}.`);
      else if (task === culprit) task.cutOff('tool_error', `The tools' process ${what} during ${call}.`);
      else if (task.isWrite && hasBegun) task.cutOff('connection_error', `The tools' process ${what} during ${call}.`);
      else if (task.isStopped) task.failHarmlessly('It was stopped first.');
      else again.push(task);
    }
    for (const task of again) task.setbacks = culprit ? task.setbacks + 1 : mostSetbacks;
    if (culprit) this.place(again);
    else for (const group of splitSuspects(again)) this.placeApart(group);
  }

  private setBack(task: Task, setbacks: number): void {
    if (task.key !== undefined) this.setbacks.set(task.key, setbacks);
  }
}

/** Calls of one tool stay together as far as they can, since they tend to share a fault. */
function splitSuspects(tasks: Task[]): Task[][] {
  const sorted = tasks.toSorted((a, b) => a.tool.name.localeCompare(b.tool.name));
  const size = Math.ceil(sorted.length / suspectGroups);
  const groups: Task[][] = [];
  while (sorted.length > 0) groups.push(sorted.splice(0, size));
  return groups;
}
