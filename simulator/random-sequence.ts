import { getSeededRandom, getSeededUuid } from './random';

/** A deterministic sequence: each value depends only on `seed`, `name` and the number of previous values. */
export class RandomSequence {
  private count = 0;

  constructor(private readonly seed: number, private readonly name: string) {}

  public nextNumber(): number {
    return getSeededRandom(this.seed, this.name, this.count++);
  }

  public nextUuid(): string {
    return getSeededUuid(this.seed, this.name, this.count++);
  }

  /** Returns twelve hexadecimal digits. */
  public nextSuffix(): string {
    return this.nextUuid().slice(-12);
  }
}
