import { CfnWaitCondition, CfnWaitConditionHandle } from 'aws-cdk-lib';
import { Construct, IConstruct } from 'constructs';
import { AdoptionScanProperties, MAX_TIMEOUT_SECONDS, RESOURCE_TYPES } from '../../contract/resource-properties';
import { ResolvedConfiguration } from '../model/resolved-configuration';
import { appendHashToLogicalId, LazyCustomResource } from './lazy-resources';

const STACK_SETS_PER_SCAN = 10;
const MAX_SCAN_COUNT = 3;

/** Returns the number of chained `AdoptionScan` constructs for `adoptedCount` stack sets with `adopt: true`. */
export function getScanCount(adoptedCount: number): number {
  return Math.min(MAX_SCAN_COUNT, Math.ceil(adoptedCount / STACK_SETS_PER_SCAN));
}

export interface AdoptionScanProps {
  /** The position in the chain, from 0. The stack sets are distributed over the chain in turn. */
  readonly index: number;
  readonly serviceToken: string;
  readonly predecessor: IConstruct;
  readonly getConfiguration: () => ResolvedConfiguration;
}

/**
 * Gives the provider up to 11 hours to read the stack sets to adopt, before the plan resource checks the result within its one hour.
 * AWS returns the overrides of two instances a second.
 */
export class AdoptionScan extends Construct {
  constructor(scope: Construct, id: string, { index, serviceToken, predecessor, getConfiguration }: AdoptionScanProps) {
    super(scope, id);
    const handle = new CfnWaitConditionHandle(this, 'Handle');
    const resource = new LazyCustomResource(this, 'Resource', RESOURCE_TYPES.adoptionScan, () => {
      const { commonProperties, planProperties } = getConfiguration();
      const adopted = planProperties.stackSets.filter(({ adopt }) => adopt);
      const stackSets = adopted.filter((_, position) => position % getScanCount(adopted.length) === index);
      const properties: AdoptionScanProperties = {
        ...commonProperties,
        namesByCallAs: Object.fromEntries(Array.from(
          Map.groupBy(stackSets, ({ callAs }) => callAs), ([callAs, group]) => [callAs, group.map(({ name }) => name).join()],
        )),
        waitHandle: handle.ref,
      };
      return { ServiceToken: serviceToken, ...properties };
    });
    const waitCondition = new CfnWaitCondition(this, 'Finished', { handle: handle.ref, timeout: String(MAX_TIMEOUT_SECONDS) });
    waitCondition.node.addDependency(resource);
    // The URL of a handle expires within a day, so the handle too is created only after the predecessor.
    this.node.addDependency(predecessor);
    [handle, resource, waitCondition].forEach((element) => appendHashToLogicalId(element, () => getConfiguration().hash));
  }
}
