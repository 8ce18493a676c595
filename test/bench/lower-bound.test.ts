import { computeLowerBoundSeconds } from '../../bench/model/lower-bound';

const createWave = (...durations) => durations.map((seconds) => ({ attemptSeconds: [seconds] }));

test.each([
  ['a wave takes as long as its slowest instance', [createWave(10, 40, 20)], 100, 0, 40],
  ['the durations of waves are summed', [createWave(10, 40), createWave(5, 7), createWave(30)], 100, 0, 77],
  ['each wave adds one operation start', [createWave(10, 40), createWave(5, 7)], 100, 15, 77],
  ['an empty wave takes no time', [[], createWave(10), []], 100, 15, 25],
  ['a concurrency of 1 runs instances sequentially', [createWave(10, 40, 20)], 1, 0, 70],
  ['the next instance starts when the first running instance ends', [createWave(10, 40, 20, 5, 30)], 2, 0, 65],
  ['instances are not reordered by duration', [createWave(10, 10, 20)], 2, 0, 30],
  ['a retry runs concurrently with a slower instance', [[{ attemptSeconds: [10, 20] }, ...createWave(50)]], 100, 0, 50],
  ['a retry adds one operation start', [[{ attemptSeconds: [30, 20] }, ...createWave(50)]], 100, 15, 80],
])('%s', (_, waves, maxConcurrentInstances, operationStartSeconds, expectedSeconds) => {
  expect(computeLowerBoundSeconds(waves, { maxConcurrentInstances, operationStartSeconds })).toBe(expectedSeconds);
});

test('an instance waits only for the earlier instances with its orderingKey', () => {
  const waves = [createWave(10, 40), createWave(30, 5)].map((wave) => wave.map((work, index) => ({ ...work, orderingKey: `account${index}` })));
  expect(computeLowerBoundSeconds(waves, { maxConcurrentInstances: 100, operationStartSeconds: 15 })).toBe(75);
});

test('maxConcurrentCount applies to each concurrencyKey', () => {
  const wave = createWave(10, 40, 20, 5).map((work, index) => ({ ...work, concurrencyKey: `region${index % 2}` }));
  expect(computeLowerBoundSeconds([wave], { maxConcurrentInstances: 100, maxConcurrentCount: 1, operationStartSeconds: 0 })).toBe(45);
});
