/** One tools' process as its worker sees it: the jobs in it, the time that each has had, and when it must be ended. */
import type { ToolDescription } from '../catalog/catalog-tool.js';
import type { CheckedTools } from '../catalog/check-tools.js';
import type { Config } from '../config/index.js';
import { limits } from '../limits.js';
import { messageOf } from '../thrown.js';
import { applyChanges } from './environment.js';
import type { FromChild } from './messages.js';
import { type Child, spawnChild } from './spawn.js';
import type { Placement, Task } from './task.js';

/** Where lines go that belong to no call in flight. */
export interface WorkerLog {
  info(message: string, fields?: Record<string, unknown>): void;
  error(message: string, fields?: Record<string, unknown>): void;
}

/** Why tasks have lost their process. */
export interface Loss {
  /** Completes "The tools' process …". */
  what: string;
  /** The task whose code was to blame, if that is known. It may have ended already. */
  culprit?: Task;
}

export interface Lost {
  task: Task;
  hasBegun: boolean;
}

interface Stay extends Placement {
  id: number;
  task: Task;
  hasBegun: boolean;
  /** The part of the process's blocked time that counts against this task's timeout. */
  chargedMs: number;
}

const { loadMs, overrunMs, strayMs, writePatienceMs, stopMs } = limits.toolProcess;

export class ToolProcess {
  /** Its tools, or why it ended before it had loaded them. */
  readonly loaded: Promise<CheckedTools<ToolDescription> | string>;
  readonly ended: Promise<void>;
  /** It takes no more tasks, and ends after its last. */
  isRetired = false;

  private readonly child: Child;
  private readonly stays = new Map<number, Stay>();
  /** Tasks that nobody waits for, whose code may still be running. */
  private readonly abandoned = new Map<number, Task>();
  private waiting: Task[] = [];
  private modules: CheckedTools<ToolDescription> | undefined;
  private effects = new Map<string, string>();
  private onLoaded: ((loaded: CheckedTools<ToolDescription> | string) => void) | undefined;
  private lastId = 0;
  private blockedMs = 0;
  /** How long it has now been blocked by code that nobody waits for. */
  private stuckMs = 0;
  private loss: Loss | undefined;
  private exitedBy: Task | undefined;
  private killTimer: NodeJS.Timeout;
  private isEnding = false;

  constructor(
    config: Config,
    private readonly log: WorkerLog,
    private readonly onLost: (lost: Lost[], loss: Loss) => void,
  ) {
    this.loaded = new Promise((resolve) => (this.onLoaded = resolve));
    this.child = spawnChild((message) => this.take(message));
    this.child.send({ type: 'load', config });
    this.killTimer = setTimeout(() => this.kill({ what: `was stopped after ${loadMs / 1000}s` }), loadMs);
    this.ended = this.child.ended.then((how) => this.onEnd(how));
  }

  add(task: Task): void {
    if (!this.modules) this.waiting.push(task);
    else if (this.effects.get(task.tool.name) === task.tool.effect) this.start(task);
    else {
      // The files have changed since the worker started, or a module failed this time. The next process tries again.
      const problem = this.modules.problems.find(({ file }) => file === task.tool.file);
      task.failHarmlessly(problem?.message ?? 'Its module has dropped it or changed its effect. Restart the worker.');
      this.isRetired = true;
      queueMicrotask(() => this.closeIfDone());
    }
  }

  retire(): void {
    this.isRetired = true;
    this.closeIfDone();
  }

  close(): void {
    if (this.isEnding) return;
    this.isRetired = this.isEnding = true;
    this.child.send({ type: 'close' });
    clearTimeout(this.killTimer);
    this.killTimer = setTimeout(() => this.child.kill(), 2 * stopMs);
  }

  private closeIfDone(): void {
    if (this.isRetired && this.stays.size === 0 && this.waiting.length === 0) this.close();
  }

  private kill(loss: Loss): void {
    this.isRetired = this.isEnding = true;
    this.loss = loss;
    this.child.kill();
  }

  private start(task: Task): void {
    // An id must fit in the cell that the watching thread reads.
    const id = (this.lastId = (this.lastId % (2 ** 31 - 1)) + 1);
    const origin = this.unblockedMs();
    const stay: Stay = {
      id,
      task,
      hasBegun: false,
      chargedMs: 0,
      usedMs: () => this.unblockedMs() - origin + stay.chargedMs,
      stop: (reason) => this.stop(id, reason),
      abandon: () => {
        this.abandoned.set(id, task);
        this.remove(stay);
      },
    };
    this.stays.set(id, stay);
    task.placement = stay;
    this.child.send({ type: 'start', id, job: task.job, isWrite: task.isWrite });
  }

  /** A clock that stands still while the process is blocked. */
  private unblockedMs(): number {
    return performance.now() - this.blockedMs;
  }

  private stop(id: number, reason: unknown): void {
    const name = reason instanceof Error ? reason.name : 'AbortError';
    this.child.send({ type: 'stop', id, reason: { name, message: messageOf(reason) } });
  }

  private remove(stay: Stay): void {
    stay.task.placement = null;
    this.stays.delete(stay.id);
    this.closeIfDone();
  }

  private take(message: FromChild): void {
    const stay = 'id' in message ? this.stays.get(message.id) : undefined;
    switch (message.type) {
      case 'loaded':
        return this.onModules(message);
      case 'environment':
        return applyChanges(message.changes);
      case 'began':
        if (stay) stay.hasBegun = true;
        return;
      case 'log':
        return this.onLog(message);
      case 'spent':
        return stay?.task.listener.spend(message.usage);
      case 'ended':
        this.abandoned.delete(message.id);
        if (stay) this.remove(stay);
        return stay?.task.finish(message.result);
      case 'unhandled':
        return this.log.error('A tool left an error unhandled', { error: message.error });
      case 'exiting':
        this.exitedBy = this.stays.get(message.by)?.task ?? this.abandoned.get(message.by);
        return;
      case 'blocked':
        return this.onBlocked(message);
    }
  }

  private onLog({ id, message, fields, logFields }: Extract<FromChild, { type: 'log' }>): void {
    const task = this.stays.get(id)?.task ?? this.abandoned.get(id);
    if (task) task.listener.log(message, fields);
    else this.log.info(message, logFields ? { ...fields, ...logFields } : fields);
  }

  private onModules(modules: CheckedTools<ToolDescription>): void {
    if (this.isEnding) return;
    clearTimeout(this.killTimer);
    this.modules = modules;
    this.effects = new Map(modules.tools.map(({ name, effect }) => [name, effect]));
    this.onLoaded?.(modules);
    for (const task of this.waiting.splice(0)) if (!task.isStopped) this.add(task);
    this.closeIfDone();
  }

  private onBlocked({ by, ms, isNew }: Extract<FromChild, { type: 'blocked' }>): void {
    if (!this.modules || this.isEnding) return;
    this.blockedMs += ms;
    const blocker = this.stays.get(by);
    if (blocker || isNew) this.stuckMs = 0;
    if (blocker) {
      blocker.chargedMs += ms;
      return;
    }
    this.stuckMs += ms;
    const culprit = this.abandoned.get(by);
    if (this.stuckMs > (culprit ? overrunMs : strayMs)) this.onStuck(ms, culprit);
  }

  /** Ending the process would put the writes in it in doubt, so while there are any, only the other tasks leave. */
  private onStuck(ms: number, culprit: Task | undefined): void {
    const blocker = culprit ? `"${culprit.tool.name}" after its call was over` : 'code that belongs to no call';
    const loss = { what: `was blocked by ${blocker}`, culprit };
    const stays = [...this.stays.values()];
    const writes = stays.filter(({ task, hasBegun }) => task.isWrite && hasBegun);
    if (writes.length === 0) return this.kill(loss);

    // The block may never end, and a run must not hang.
    if (this.stuckMs > writePatienceMs) for (const write of writes) write.chargedMs += ms;
    const leaving = stays.filter(({ task }) => !task.isWrite);
    if (this.isRetired && leaving.length === 0) return;
    this.isRetired = true;
    for (const stay of leaving) {
      this.stop(stay.id, new DOMException('The call was moved to another process.', 'AbortError'));
      this.remove(stay);
    }
    this.onLost(leaving, loss);
  }

  private onEnd(how: string): void {
    const wasClosed = this.isEnding && !this.loss;
    this.isRetired = this.isEnding = true;
    clearTimeout(this.killTimer);
    const culprit = this.exitedBy;
    const what = culprit ? `was ended by "${culprit.tool.name}" (${how})` : `ended (${how})`;
    const loss = this.loss ?? { what, culprit };
    if (!this.modules) {
      const reason = `The tools' process ${loss.what} while it loaded the modules.`;
      this.onLoaded?.(reason);
      for (const task of this.waiting.splice(0)) task.failHarmlessly(reason);
      return;
    }
    const lost = [...this.stays.values()];
    for (const stay of lost) this.remove(stay);
    if (!wasClosed || lost.length > 0) this.onLost(lost, loss);
  }
}
