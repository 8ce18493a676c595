import type { ElapsedTime } from '../measurements/timer';
import { computeMedian } from '../statistics';

/** Returns the median times of each of `measurements`. They run sequentially and interleaved, so that system noise affects all equally. */
export async function measureMedianTimes(sampleCount: number, measurements: (() => Promise<ElapsedTime>)[]): Promise<ElapsedTime[]> {
  const samplesByMeasurement = measurements.map((): ElapsedTime[] => []);
  for (let sampleIndex = 0; sampleIndex < sampleCount; sampleIndex++) {
    for (const [index, measure] of measurements.entries()) samplesByMeasurement[index].push(await measure());
  }
  return samplesByMeasurement.map((samples) => ({
    wallSeconds: computeMedian(samples.map(({ wallSeconds }) => wallSeconds)),
    cpuSeconds: computeMedian(samples.map(({ cpuSeconds }) => cpuSeconds)),
  }));
}
