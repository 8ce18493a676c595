// The provider may start a wave before CloudFormation has reached its resource, if an earlier resource carries its definitions.
// That is safe only for a wave that waits for nothing but earlier waves. Any other wave starts a new segment.
//
// Example: wave 3 reads an output of wave 1. The segments are waves 1 and 2, and waves 3 and 4. The resource of wave 1 carries
// the definitions of wave 2, and the resource of wave 3 those of wave 4.

import { CfnParameter, Stack } from 'aws-cdk-lib';
import { ResolvedConfiguration } from './resolved-configuration';
import { SAFE_PROPERTIES_BYTES } from './validation/limits';

const segmentsByConfiguration = new WeakMap<ResolvedConfiguration, number[][]>();

/** Returns the other waves of the segment that starts with the wave `runOrder`, or none if no segment does. */
export function listLookaheadRunOrders(
  stack: Stack, configuration: ResolvedConfiguration, runOrder: number, hasExternalDependencies: (runOrder: number) => boolean,
): number[] {
  const segments = segmentsByConfiguration.get(configuration) ?? splitIntoSegments(stack, configuration, hasExternalDependencies);
  segmentsByConfiguration.set(configuration, segments);
  return segments.find(([first]) => first === runOrder)?.slice(1) ?? [];
}

function splitIntoSegments(stack: Stack, configuration: ResolvedConfiguration, hasExternalDependencies: (runOrder: number) => boolean): number[][] {
  const parameterIds = stack.node.findAll().filter((construct) => construct instanceof CfnParameter)
    .map((parameter) => stack.resolve(parameter.logicalId));
  const isAvailable = (logicalId: string): boolean => logicalId.startsWith('AWS::') || [configuration.declaration.planId, ...parameterIds].includes(logicalId);
  const segments: number[][] = [];
  let segmentBytes = 0;
  for (const runOrder of new Set(configuration.stackSets.map((stackSet) => stackSet.runOrder))) {
    // The plan resource already depends on the administration roles.
    const definitions = configuration.getDefinitions(runOrder).map((definition) => ({ ...definition, administrationRoleArn: undefined }));
    const resolved = stack.resolve(definitions);
    const byteCount = Buffer.byteLength(JSON.stringify(resolved));
    const canJoin = segments.length > 0 && segmentBytes + byteCount <= SAFE_PROPERTIES_BYTES
      && !hasExternalDependencies(runOrder) && listReferencedIds(resolved).every(isAvailable);
    if (canJoin) segments.at(-1)!.push(runOrder);
    else segments.push([runOrder]);
    segmentBytes = (canJoin ? segmentBytes : 0) + byteCount;
  }
  return segments;
}

/** Returns the logical ids and pseudo parameters that the resolved `value` refers to. */
function listReferencedIds(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  const { 'Ref': ref, 'Fn::GetAtt': getAtt, 'Fn::Sub': sub } = value as Record<string, unknown>;
  const substitutedIds = Array.from(String([sub].flat()[0] ?? '').matchAll(/\$\{([^!}.]+)/g), ([, logicalId]) => logicalId);
  const ownIds = [ref, [getAtt].flat()[0]].filter((logicalId) => typeof logicalId === 'string').map((logicalId) => logicalId.split('.')[0]);
  return [...ownIds, ...substitutedIds, ...Object.values(value).flatMap(listReferencedIds)];
}
