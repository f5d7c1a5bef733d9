import type { Run } from '../../client.js';
import { asksNobody, hasEnded, type Request, type RunEvent, type Watch } from '../../protocol.js';
import type { Asker, FollowOptions } from '../follow.js';
import { print } from '../terminal/output.js';
import { fit, screenWidth } from '../terminal/width.js';
import { ownToken } from '../token.js';
import { requestLines } from '../views/requests.js';

interface QueueOptions {
  until: FollowOptions['until'];
  detach: () => void;
  /** Lends the terminal for as long as the function takes. */
  aside: (ask: () => Promise<void>) => Promise<void>;
}

/** Puts the open requests to the person one at a time, oldest first. */
export class RequestQueue implements Asker {
  private readonly givingUp = new AbortController();
  readonly gaveUp: AbortSignal = this.givingUp.signal;
  private readonly putOff = new Set<string>();
  /** What closed each request. A watch that still lists one of these is out of date. */
  private readonly closed = new Map<string, string>();
  /** The last decision on each request. One of several approvals leaves it open. */
  private readonly answers = new Map<string, string>();
  private current: { id: string; withdrawal: AbortController } | null = null;
  private latest: { watch: Watch; isLeftToYes: (request: Request) => boolean } | null = null;
  private working: Promise<void> | null = null;
  private failure: { error: unknown } | null = null;

  constructor(
    private readonly run: Run,
    private readonly options: QueueOptions,
  ) {}

  notice(events: RunEvent[]): void {
    for (const event of events) {
      if (event.type === 'request_closed' && !this.closed.has(event.request_id)) {
        const answer = event.reason.startsWith('it was answered') ? this.answers.get(event.request_id) : undefined;
        this.closed.set(event.request_id, answer ?? `is closed: ${event.reason}`);
      } else if (event.type === 'decision' && event.accepted && event.request_id !== null) {
        const by = event.by === null ? '' : ` by ${event.by}`;
        this.answers.set(event.request_id, `was answered elsewhere: ${event.decision}${by}`);
      }
    }
    if (this.current && this.closed.has(this.current.id)) this.current.withdrawal.abort();
  }

  consider(watch: Watch, isLeftToYes: (request: Request) => boolean): void {
    this.latest = { watch, isLeftToYes };
    if (watch.status === 'paused' && this.options.until === 'blocked') this.stop();
    this.working ??= this.work()
      .catch((error: unknown) => {
        this.failure = { error };
        this.stop();
      })
      .finally(() => (this.working = null));
  }

  stop(): void {
    this.givingUp.abort();
    this.current?.withdrawal.abort();
  }

  /** Throws what went wrong while asking, if anything did. */
  async finished(): Promise<void> {
    await this.working;
    if (this.failure) throw this.failure.error;
  }

  private async work(): Promise<void> {
    while (this.latest && !this.gaveUp.aborted) {
      const seen = this.latest;
      const request = await this.next(seen.watch, seen.isLeftToYes);
      if (request) await this.ask(request);
      else if (await this.isStuck(seen.watch)) this.stop();
      else if (seen === this.latest) return;
    }
  }

  private async next(watch: Watch, isLeftToYes: (request: Request) => boolean): Promise<Request | undefined> {
    const isDue = (request: Request): boolean =>
      !asksNobody(request) && !this.closed.has(request.id) && !this.putOff.has(request.id) && !isLeftToYes(request);
    const listed = watch.requests.find(isDue);
    return (
      listed ?? (watch.open_requests > watch.requests.length ? (await this.run.requests()).find(isDue) : undefined)
    );
  }

  private async isStuck(watch: Watch): Promise<boolean> {
    const waitsOnPutOff = ({ status, requests }: Pick<Watch, 'status' | 'requests'>): boolean =>
      status !== 'running' && !hasEnded(status) && requests.every(({ id }) => this.putOff.has(id));
    // Someone may have decided since the watch was taken, so the report has the last word.
    return this.options.until === 'blocked' && waitsOnPutOff(watch) && waitsOnPutOff(await this.run.summary());
  }

  private async ask(request: Request): Promise<void> {
    const { id } = request;
    const { until, detach, aside } = this.options;
    const needsSignIn = request.count !== undefined && !ownToken();
    if (request.kind === 'replan' || needsSignIn) {
      this.putOff.add(id);
      // Otherwise following ends here, and its last lines show the request.
      if (until === 'done') await aside(() => Promise.resolve(print(['', ...requestLines(this.run.id, request), ''])));
      return;
    }
    const { holdDialog } = await import('./dialog.js');
    if (this.gaveUp.aborted || this.closed.has(id)) return;
    const withdrawal = new AbortController();
    this.current = { id, withdrawal };
    await aside(async () => {
      const ending = await holdDialog(this.run, request, { signal: withdrawal.signal, detach });
      const cause = this.closed.get(id);
      if (ending === 'later' || (ending === 'decided' && request.count !== undefined)) this.putOff.add(id);
      else if (ending === 'decided') this.closed.set(id, 'was answered');
      else if (cause) print([fit(`Request ${id} ${cause}`, screenWidth())]);
      if (ending !== 'withdrawn' || cause) print(['']);
    });
    this.current = null;
  }
}
