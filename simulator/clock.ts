import { setImmediate as nextTurn } from 'node:timers/promises';

interface Timer {
  readonly dueTime: number;
  readonly sequence: number;
  action?: () => void;
}

/** Virtual time, in seconds since the simulation began. */
export class Clock {
  /** The date at which `now` is 0, in milliseconds since the Unix epoch. */
  public static readonly EPOCH_MS = Date.UTC(2027, 0, 1);

  public now = 0;
  private readonly heap: Timer[] = [];
  private sequence = 0;

  public get date(): Date {
    return new Date(Clock.EPOCH_MS + Math.round(this.now * 1000));
  }

  /** Schedules `action` to run in `seconds`, and returns a function that cancels it. */
  public schedule(seconds: number, action: () => void): () => void {
    const timer: Timer = { dueTime: this.now + Math.max(0, seconds), sequence: this.sequence++, action };
    this.pushTimer(timer);
    return () => { timer.action = undefined; };
  }

  public sleep(seconds: number): Promise<void> {
    return new Promise((resolve) => { this.schedule(seconds, resolve); });
  }

  /** Fires timers in order until `isDone()` returns true or no timer is due by `endTime`. Pending promise callbacks run between timers. */
  public async runUntil(isDone: () => boolean, endTime = Infinity): Promise<void> {
    await nextTurn();
    while (!isDone() && this.heap.length > 0 && this.heap[0].dueTime <= endTime) {
      const timer = this.popTimer();
      if (!timer.action) continue;
      this.now = timer.dueTime;
      timer.action();
      await nextTurn();
    }
    if (!isDone() && endTime !== Infinity) this.now = Math.max(this.now, endTime);
  }

  private pushTimer(timer: Timer): void {
    let index = this.heap.length;
    while (index > 0) {
      const parent = Math.floor((index - 1) / 2);
      if (!isEarlier(timer, this.heap[parent])) break;
      this.heap[index] = this.heap[parent];
      index = parent;
    }
    this.heap[index] = timer;
  }

  private popTimer(): Timer {
    const first = this.heap[0];
    const last = this.heap.pop()!;
    if (this.heap.length === 0) return first;
    let index = 0;
    for (let child = 1; child < this.heap.length; child = 2 * index + 1) {
      if (child + 1 < this.heap.length && isEarlier(this.heap[child + 1], this.heap[child])) child++;
      if (!isEarlier(this.heap[child], last)) break;
      this.heap[index] = this.heap[child];
      index = child;
    }
    this.heap[index] = last;
    return first;
  }
}

function isEarlier(a: Timer, b: Timer): boolean {
  return a.dueTime < b.dueTime || (a.dueTime === b.dueTime && a.sequence < b.sequence);
}
