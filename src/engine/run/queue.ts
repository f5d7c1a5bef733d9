import TinyQueue from 'tinyqueue';

/** A priority queue in which items that arrive in order, as most do, cost the same however many there are. */
export class Queue<T> {
  private sorted: T[] = [];
  private head = 0;
  /** Those that came out of order. Most queues never have any. */
  private heap?: TinyQueue<T>;

  constructor(private readonly before: (a: T, b: T) => boolean) {}

  push(item: T): void {
    const last = this.sorted.at(-1);
    if (last === undefined || !this.before(item, last)) this.sorted.push(item);
    else (this.heap ??= this.heapOf([])).push(item);
  }

  peek(): T | undefined {
    const [inOrder, outOfOrder] = [this.sorted[this.head], this.heap?.peek()];
    if (inOrder === undefined || outOfOrder === undefined) return inOrder ?? outOfOrder;
    return this.before(outOfOrder, inOrder) ? outOfOrder : inOrder;
  }

  pop(): T | undefined {
    const first = this.peek();
    if (first === undefined) return undefined;
    if (first !== this.sorted[this.head]) this.heap?.pop();
    else if (++this.head === this.sorted.length) {
      this.sorted = [];
      this.head = 0;
    }
    return first;
  }

  copy(): Queue<T> {
    const copy = new Queue(this.before);
    copy.sorted = this.sorted.slice(this.head);
    if (this.heap) copy.heap = copy.heapOf([...this.heap.data]);
    return copy;
  }

  private heapOf(items: T[]): TinyQueue<T> {
    return new TinyQueue(items, (a, b) => (this.before(a, b) ? -1 : 0));
  }

  /** In no order. */
  *[Symbol.iterator](): Iterator<T> {
    yield* this.sorted.slice(this.head);
    yield* this.heap?.data ?? [];
  }

  /** Drops stale items from the front, and gives the first one that is left without taking it. */
  first(isLive: (item: T) => boolean): T | undefined {
    for (let item = this.peek(); item !== undefined; item = this.peek()) {
      if (isLive(item)) return item;
      this.pop();
    }
    return undefined;
  }
}
