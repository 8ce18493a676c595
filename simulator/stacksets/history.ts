/** The replication lag of an eventually consistent List call. */
export const LAG_SECONDS = 5;

interface Entry<T> {
  readonly startTime: number;
  readonly value: T;
  readonly previous?: Entry<T>;
}

/** A value that keeps its previous values for `LAG_SECONDS`, to simulate eventually consistent reads. */
export class History<T> {
  private previous?: Entry<T> = undefined;

  constructor(private startTime: number, public current: T) {}

  public set(time: number, value: T): void {
    this.previous = { startTime: this.startTime, value: this.current, previous: this.startTime > time - LAG_SECONDS ? this.previous : undefined };
    this.startTime = time;
    this.current = value;
  }

  /** Returns the value at `time`, or undefined if `time` is before the first value. */
  public getValueAt(time: number): T | undefined {
    if (this.startTime <= time) return this.current;
    let entry = this.previous;
    while (entry && entry.startTime > time) entry = entry.previous;
    return entry?.value;
  }
}
