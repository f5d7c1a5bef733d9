/** The simulator's only source of chance (mulberry32), so that a seed gives the same run everywhere. */
export class Random {
  constructor(seed) {
    this.state = Math.imul(seed, 0x9e3779b1) >>> 0;
  }

  fraction() {
    this.state = (this.state + 0x6d2b79f5) >>> 0;
    let bits = Math.imul(this.state ^ (this.state >>> 15), this.state | 1);
    bits ^= bits + Math.imul(bits ^ (bits >>> 7), bits | 61);
    return ((bits ^ (bits >>> 14)) >>> 0) / 2 ** 32;
  }

  chance = (probability) => this.fraction() < probability;
  between = (least, most) => least + Math.floor(this.fraction() * (most - least + 1));
  pick = (list) => list[this.between(0, list.length - 1)];

  /** Runs one of `[weight, action]`. A weight of `false` rules its action out. */
  choose = (...options) => {
    let left = this.fraction() * options.reduce((sum, [weight]) => sum + weight, 0);
    return options.find(([weight]) => (left -= weight) < 0)[1]();
  };
}
