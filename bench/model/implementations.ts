import type { Stack } from 'aws-cdk-lib';
import { Canary } from '../../lib';
import type { SimulatedOrganization } from '../../simulator';
import { createNativeStack, NativeOptions } from './native-stack';
import { createOrderedStack } from './ordered-stack';
import { BenchmarkTopology } from './topology';

/** One way to deploy a topology: `OrderedStackSets` or `CfnStackSet`, with particular settings. */
export interface Implementation {
  readonly title: string;
  readonly hasStackSetPerOu?: boolean;
  /** `false` corresponds to `cdk deploy --no-rollback`. */
  readonly rollback?: boolean;
  readonly createStack: (topology: BenchmarkTopology, org: SimulatedOrganization) => Stack;
}

function createNativeImplementation(title: string, options: NativeOptions): Implementation {
  return {
    title,
    hasStackSetPerOu: options.hasStackSetPerOu,
    createStack: (topology, org) => createNativeStack(topology, (path) => org.organizationalUnitId(path), options),
  };
}

const implementations = {
  'ordered': { title: '`Canary.none()`', createStack: (topology) => createOrderedStack(topology, { canary: Canary.none() }) },
  'ordered-defaults': { title: 'defaults', createStack: (topology) => createOrderedStack(topology) },
  'native-defaults': createNativeImplementation('defaults', {}),
  'native': createNativeImplementation('tuned', { isTuned: true }),
  'native-per-ou': createNativeImplementation('one set per OU', { isTuned: true, hasStackSetPerOu: true }),
  'native-no-rollback': { ...createNativeImplementation('`--no-rollback`', { isTuned: true }), rollback: false },
} satisfies Record<string, Implementation>;

export type ImplementationName = keyof typeof implementations;
export const IMPLEMENTATIONS: Record<ImplementationName, Implementation> = implementations;
