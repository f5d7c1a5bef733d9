/** Lets a bounded number of calls go on at once, in the order that they came. */
export class Slots {
  private readonly waiting = new Set<() => void>();

  constructor(private free: number) {}

  async use<T>(signal: AbortSignal, call: () => Promise<T>): Promise<T> {
    signal.throwIfAborted();
    if (this.free > 0) this.free--;
    else if (!(await this.turn(signal))) signal.throwIfAborted();
    try {
      signal.throwIfAborted();
      return await call();
    } finally {
      const [next] = this.waiting;
      if (next) next();
      else this.free++;
    }
  }

  /** False if the signal came first. */
  private turn(signal: AbortSignal): Promise<boolean> {
    return new Promise((resolve) => {
      const leave = (): void => {
        this.waiting.delete(leave);
        signal.removeEventListener('abort', leave);
        resolve(!signal.aborted);
      };
      this.waiting.add(leave);
      signal.addEventListener('abort', leave);
    });
  }
}
