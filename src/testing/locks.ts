/** The locks of a run that has no other beside it. Its own steps still take turns. */
import type { Event } from '../engine/index.js';
import type { LockRequest } from '../protocol.js';

export class Locks {
  /** By name: the claim that holds it, and then those that wait. */
  private readonly lines = new Map<string, Set<number>>();

  constructor(private readonly holder: string) {}

  /** Gives what the lock says to that. */
  hear({ name, claim, wants }: LockRequest): Event[] {
    const line = this.lines.get(name) ?? new Set();
    this.lines.set(name, line);
    const news = (to: number, says: string): Event[] => [
      { type: 'signal', name: 'lock', payload: { name, claim: to, says, holder: this.holder } },
    ];
    if (wants) return news(claim, line.add(claim).size === 1 ? 'granted' : 'queued');
    const [held, next] = line;
    line.delete(claim);
    return held === claim && next !== undefined ? news(next, 'granted') : [];
  }
}
