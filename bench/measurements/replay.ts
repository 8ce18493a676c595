import { equal } from 'node:assert/strict';
import { createReadStream } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { Clock } from '../../simulator/clock';
import { loadBundle } from '../../simulator/lambda/sandbox';
import { RandomSequence } from '../../simulator/random-sequence';
import { runAsEntryPoint } from './entry-point';
import { RecordingEntry } from './recording';
import { ElapsedTime, startTimer } from './timer';

export interface InvocationTiming {
  /** The simulated time spent waiting for AWS responses and timers. */
  readonly waitSeconds: number;
  readonly cpuSeconds: number;
}

/** Pending callbacks, indexed from 0 in the order in which they were added. */
class CallbackRegistry<T> {
  private readonly callbacksByIndex = new Map<number, (value: T) => void>();
  private nextIndex = 0;

  /** Returns a function that removes `callback`. */
  public addCallback(callback: (value: T) => void): () => void {
    const index = this.nextIndex++;
    this.callbacksByIndex.set(index, callback);
    return () => { this.callbacksByIndex.delete(index); };
  }

  public invokeCallback(index: number, value: T): void {
    const callback = this.callbacksByIndex.get(index);
    if (!callback) throw new Error(`The replay diverged from the recording: callback ${index} is not pending.`);
    this.callbacksByIndex.delete(index);
    callback(value);
  }
}

/** Runs the handler on the inputs in `recordingPath`, so that the memory of this process excludes the simulator's state. */
export default runAsEntryPoint(async ({ recordingPath }: { recordingPath: string }) => {
  const clock = new Clock();
  const timers = new CallbackRegistry<void>();
  const requests = new CallbackRegistry<Extract<RecordingEntry, { requestIndex: number }>>();
  const invocations: InvocationTiming[] = [];
  let handler!: (event: unknown) => Promise<unknown>;
  let invocation!: { startTime: number; getElapsedTime: () => ElapsedTime; result: Promise<unknown> };

  for await (const line of readLines(recordingPath)) {
    const entry: RecordingEntry = JSON.parse(line);
    clock.now = entry.now;
    if ('source' in entry) {
      ({ handler } = loadBundle(entry.source, {
        clock,
        environment: entry.environment,
        random: new RandomSequence(0, 'recording'),
        network: () => new Promise((resolve) => { requests.addCallback(resolve); }),
        schedule: (_seconds, action) => timers.addCallback(action),
        log: () => {},
      }));
    } else if ('event' in entry) {
      invocation = { startTime: clock.now, getElapsedTime: startTimer(), result: handler(entry.event) };
    } else if ('result' in entry) {
      equal(JSON.stringify(await invocation.result ?? null), JSON.stringify(entry.result), 'The handler result differs from the recording.');
      invocations.push({ waitSeconds: clock.now - invocation.startTime, cpuSeconds: invocation.getElapsedTime().cpuSeconds });
    } else if ('timerIndex' in entry) {
      timers.invokeCallback(entry.timerIndex);
    } else {
      requests.invokeCallback(entry.requestIndex, entry);
    }
    await setImmediate();
  }
  return { invocations, peakMemoryMb: process.resourceUsage().maxRSS / 1024 };
});

/** Replaces `node:readline`, which buffers 1,024 lines and would add them to the measured memory. */
async function* readLines(path: string): AsyncGenerator<string> {
  let partialLine = '';
  for await (const chunk of createReadStream(path, 'utf8')) {
    const lines = (partialLine + chunk).split('\n');
    partialLine = lines.pop()!;
    yield* lines;
  }
}
