// The resource properties after parsing: numbers and booleans are typed, and shared targets are expanded.
// `request-schema.ts` maps the stored property names to the names used here.

import { computeHash } from '../../lib/contract/hash';
import {
  AssetsProperties, CommonProperties, DEFAULT_MAX_DELETED_STACKS, GateProperties, OutputProperties, PlanProperties, StackSetDefinitionProperties,
  StackSetTargetProperties, StageProperties, StepProperties, Targets,
} from '../../lib/contract/resource-properties';

/** The accounts and regions of a stack set, and its deletion settings. */
export interface StackSetTargetSpec extends Omit<StackSetTargetProperties, 'otherTargets'> {
  /** The selectors of the restrictions, overrides and canary. */
  readonly secondarySelectors: Targets[];
}

/** The template, parameters and other settings that a stack set deploys. */
export type StackSetDefinitionSpec = StackSetDefinitionProperties;

export interface CommonSpec extends Omit<CommonProperties, 'revision'> {
  /** A hash of the whole configuration, followed by the deploy-time values in the plan. See `getRevision`. */
  readonly revisionInputs: unknown[];
}

export interface PlanSpec extends CommonSpec, Omit<PlanProperties, keyof CommonProperties | 'stackSets' | 'neighbours'> {
  readonly stackSets: StackSetTargetSpec[];
  /** The stack sets of the other constructs in the stack. A stack set that moves to one of them is not deleted. */
  readonly siblingStackSetNames: string[];
}

export type StageSpec = StageProperties;

/** The definitions of one wave. */
export interface WaveDefinitions {
  readonly runOrder: number;
  readonly stackSets: StackSetDefinitionSpec[];
}

export interface StepSpec extends CommonSpec, Pick<StepProperties, 'waitHandle' | 'backup'> {
  readonly stageIndex: number;
  /** Later waves, which may start before CloudFormation has reached their resources. */
  readonly lookahead: WaveDefinitions[];
}

/** `stackSets` is empty unless `stageIndex` is 0. */
export interface WaveSpec extends StepSpec, WaveDefinitions {}

export interface GateSpec extends StepSpec, Pick<GateProperties, 'gate' | 'remainingResourceCount'> {}

export interface AssetsSpec extends CommonSpec, Omit<AssetsProperties, keyof CommonProperties> {}

export interface OutputSpec extends CommonSpec, Omit<OutputProperties, keyof CommonProperties | 'inputs'> {}

/** Returns the revision of `spec`: a hash that identifies the construct's configuration, including its deploy-time targets. */
export function getRevision({ planId, revisionInputs }: Pick<CommonSpec, 'planId' | 'revisionInputs'>): string {
  return computeHash([planId, revisionInputs]);
}

export function getMaxDeletedStacks({ maxDeletedStacks = DEFAULT_MAX_DELETED_STACKS }: PlanSpec): number {
  return maxDeletedStacks;
}
