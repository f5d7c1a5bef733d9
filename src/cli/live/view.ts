import { UnreachableError } from '../../client/errors.js';
import type { Run } from '../../client.js';
import { limits } from '../../limits.js';
import type { RunEvent, Watch } from '../../protocol.js';
import type { FollowOptions, View } from '../follow.js';
import { RequestQueue } from '../prompts/queue.js';
import { print } from '../terminal/output.js';
import { screenWidth } from '../terminal/width.js';
import { eventLines } from '../views/events.js';
import { Board } from './board.js';
import { frameLines, progressLine, type Scene } from './frame.js';
import { Screen } from './screen.js';

/** Events that no step's row would show. */
const keptEvents: RunEvent['type'][] = [
  'lock_waiting',
  'warning',
  'revision',
  'run_resumed',
  'run_draining',
  'undo_started',
  'undo_ended',
];

/** Draws a run on a terminal and, if there is a keyboard, gives way to a prompt for each request. */
export class LiveView implements View {
  readonly showsEvents = true;
  readonly asker?: RequestQueue;
  private readonly screen: Screen;
  private board: Board | null = null;
  private scene: Scene | null = null;
  private isAsking = false;
  private isStopped = false;

  constructor(
    private readonly run: Run,
    until: FollowOptions['until'],
    detach: () => void,
  ) {
    this.screen = new Screen((size) => (this.scene ? frameLines(this.scene, size, Date.now()) : []), detach);
    if (process.stdin.isTTY) this.asker = new RequestQueue(run, { until, detach, aside: (ask) => this.aside(ask) });
    this.screen.show();
  }

  async update(watch: Watch): Promise<void> {
    const { events } = watch;
    const seenAt = Date.now();
    const isNew = (event: RunEvent): boolean => event.type !== 'revision' || event.revision > 1;
    this.asker?.notice(events);
    this.screen.keep(events.filter((event) => keptEvents.includes(event.type) && isNew(event)).flatMap(eventLines));
    // No event says which steps a revision starts afresh.
    if (watch.prepared && (!this.board || events.some(({ type }) => type === 'revision'))) {
      this.board = new Board(await this.run.allSteps());
    } else {
      for (const event of events) this.board?.apply(event);
    }
    this.scene = { board: this.board ?? new Board(), watch, seenAt };
    if (this.board) await this.describeLatest(this.board);
  }

  /** One page for an update, since a thousand agents may be at work and few of their rows are in sight. */
  private async describeLatest(board: Board): Promise<void> {
    const at = [...board.undescribed].at(-1);
    if (at === undefined) return;
    board.undescribed.delete(at);
    try {
      board.describe((await this.run.tree({ at, open: board.agentsToDescribe(limits.shownSteps) })).rows);
    } catch (error) {
      // Following outlasts a worker that is away, and the rows do without.
      if (!(error instanceof UnreachableError)) throw error;
    }
  }

  stop(): void {
    if (this.isStopped) return;
    this.isStopped = true;
    this.asker?.stop();
    if (!this.isAsking) this.screen.leave();
  }

  async close(): Promise<void> {
    this.asker?.stop();
    try {
      await this.asker?.finished();
    } finally {
      this.stop();
    }
  }

  private async aside(ask: () => Promise<void>): Promise<void> {
    this.isAsking = true;
    this.screen.hide();
    if (this.scene) print([progressLine(this.scene, screenWidth() - 1, Date.now())]);
    try {
      await ask();
    } finally {
      this.isAsking = false;
      if (!this.isStopped) this.screen.show();
    }
  }
}
