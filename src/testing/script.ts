/** The mocks or the decisions of a test: which key speaks for a step, and which entries nothing has used. */
import { fitsPattern } from '../protocol.js';
import { withoutIndexes } from './addresses.js';

/** What is asked for. */
export interface Slot {
  /** A step's id, or that of its undo, its judge or its planner: `pay/@undo`. */
  address: string;
  /** Other ids that speak for it, as an agent's does for its turns. */
  aliases?: string[];
  tool?: string;
}

export class Script<Entry> {
  private readonly lists: Map<string, Entry[]>;
  private readonly globs: string[];
  /** By key: how many of its entries have been used. */
  private readonly used = new Map<string, number>();

  constructor(given: Record<string, Entry | Entry[]> | null | undefined) {
    const asList = (value: Entry | Entry[]): Entry[] => (Array.isArray(value) ? value : [value]);
    this.lists = new Map(Object.entries(given ?? {}).map(([key, value]) => [key, asList(value)]));
    this.globs = [...this.lists.keys()].filter((key) => key.includes('*'));
  }

  /** The key that names it outright. */
  namedKey({ address, aliases = [] }: Slot): string | undefined {
    return [address, ...aliases].flatMap((id) => [id, withoutIndexes(id)]).find((id) => this.lists.has(id));
  }

  /** The step wins over its tool, and a name over a glob. `pay*` is about steps, and not about `pay/@undo`. */
  keyFor(slot: Slot): string | undefined {
    const { address, aliases = [], tool } = slot;
    const fitsStep = (glob: string): boolean =>
      glob !== '*' &&
      glob.includes('@') === address.includes('@') &&
      [address, ...aliases].some((id) => fitsPattern(glob, id));
    return (
      this.namedKey(slot) ??
      this.globs.find(fitsStep) ??
      (tool !== undefined && this.lists.has(tool) ? tool : undefined) ??
      this.globs.find((glob) => glob === '*' || (tool !== undefined && fitsPattern(glob, tool)))
    );
  }

  peek(key: string, at: number): Entry | undefined {
    return this.lists.get(key)?.[at];
  }

  use(key: string, at: number): void {
    this.used.set(key, Math.max(at + 1, this.used.get(key) ?? 0));
  }

  /** The last entry repeats. */
  next(key: string): Entry | undefined {
    const at = Math.min(this.used.get(key) ?? 0, (this.lists.get(key)?.length ?? 0) - 1);
    this.use(key, at);
    return this.peek(key, at);
  }

  /** The first entry of each key that was not used. `at` is null if none of them was. */
  unused(): { key: string; at: number | null }[] {
    return [...this.lists].flatMap(([key, list]) => {
      const at = this.used.get(key) ?? null;
      return at === null || at < list.length ? { key, at } : [];
    });
  }
}
