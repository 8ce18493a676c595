import type { Stack, Stage } from 'aws-cdk-lib';
import { writeTemplates } from '../model/templates';
import { BenchmarkTopology, generateOus, generateWaves, REGIONS } from '../model/topology';
import { runAsEntryPoint } from './entry-point';
import { startTimer } from './timer';

const ALARM_COUNT_FOR_10_KB = 22;

/** Measures the real time from the first import of aws-cdk-lib until the cloud assembly is written. */
export default runAsEntryPoint(async ({ implementation, waveSizes }: { implementation: 'native' | 'ordered'; waveSizes: number[] }) => {
  const waves = generateWaves(waveSizes);
  const topology: BenchmarkTopology = {
    permissionModel: 'service-managed',
    waves,
    ous: generateOus(300).ous,
    regions: REGIONS.slice(0, 4),
    getTemplatePath: writeTemplates(waves, { alarmCount: ALARM_COUNT_FOR_10_KB }),
  };
  const getOuId = (name: string): string => `ou-abcd-${name.toLowerCase().padEnd(8, 'x')}`;
  const getElapsedTime = startTimer();
  const stack: Stack = implementation === 'ordered'
    ? (await import('../model/ordered-stack.js')).createOrderedStack(topology)
    : (await import('../model/native-stack.js')).createNativeStack(topology, getOuId, { isTuned: true });
  (stack.node.root as Stage).synth();
  return getElapsedTime();
});
