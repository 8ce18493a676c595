import { InstanceKey, LiveStackSet, OverrideValues } from '../../lambda/api';
import { TemplateSummary } from '../../lib/config/yaml/template-summary';
import { StackSetCallOptions } from '../../lib/contract/resource-properties';

export interface DescribedStackSet extends Pick<StackSetCallOptions, 'name' | 'callAs'> {
  readonly live: LiveStackSet;
  /** Absent if the template that AWS returned cannot be parsed. */
  readonly summary?: TemplateSummary;
}

export interface ExistingStackSet extends DescribedStackSet {
  /** Every instance, with its parameter overrides. */
  readonly overridesByKey: Map<InstanceKey, OverrideValues>;
  /** The number of instances whose status is neither current nor skipped. */
  readonly outdatedCount: number;
  /** The OUs whose new accounts get an instance through auto-deployment. */
  readonly autoDeploymentTargets: { readonly ouId: string; readonly regions: string[] }[];
}

export interface SkippedStackSet {
  readonly name: string;
  readonly reason: string;
}

/** Something that the user must check before deploying. It becomes a TODO comment in the generated code. */
export interface Todo {
  readonly message: string;
  /** If true, the generated code reports `message` as a synthesis error until the user removes that statement. */
  readonly blocksDeployment?: boolean;
}
