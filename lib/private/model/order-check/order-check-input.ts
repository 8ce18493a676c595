import { Stack, Token } from 'aws-cdk-lib';
import { Targets } from '../../../contract/resource-properties';
import { ParameterizedTemplate } from '../../template/value-references';
import { BoundStackSet } from '../bound-stack-set';
import { findTokens } from '../tokens';

/** The placeholder for the region of a parent stack that has no explicit `env`. */
export const PARENT_STACK_REGION = '${AWS::Region}';

/** The settings of one stack set that the order check uses, without CDK tokens. */
export interface OrderCheckInput extends ParameterizedTemplate {
  readonly name: string;
  readonly runOrder: number;
  readonly dependsOn: string[];
  /** `undefined` if the regions are known only at deploy time. */
  readonly regions: string[] | undefined;
  /** `undefined` if the targets are known only at deploy time, or are narrowed by `restrictions`. */
  readonly targets: Targets | undefined;
  /** The SSM parameter names, export names and producer names for which no error is reported. */
  readonly acknowledgeOrder: string[];
}

export function buildOrderCheckInput(stack: Stack, stackSet: BoundStackSet): OrderCheckInput {
  const regions = stackSet.regions.map((region) => (region === stack.region && Token.isUnresolved(region) ? PARENT_STACK_REGION : region));
  return {
    name: stackSet.name,
    runOrder: stackSet.runOrder,
    dependsOn: stackSet.dependsOn ?? [],
    summary: stackSet.boundTemplate?.summary,
    parameters: Object.fromEntries([
      ...Object.entries(stackSet.parameters ?? {}).map(([name, value]) => [name, getLiteralValue(value)]),
      ...Object.keys(stackSet.secretParameters ?? {}).map((name) => [name, undefined]),
    ]),
    overriddenParameterNames: (stackSet.parameterOverrides ?? []).flatMap((override) => Object.keys(override.parameters)),
    regions: findTokens(regions).size > 0 ? undefined : regions,
    targets: findTokens(stackSet.targets).size > 0 || stackSet.restrictions?.length ? undefined : stackSet.targets,
    acknowledgeOrder: stackSet.acknowledgeOrder ?? [],
  };
}

function getLiteralValue(value: string): string | undefined {
  return Token.isUnresolved(value) || String(value).includes('{{resolve:') ? undefined : String(value);
}
