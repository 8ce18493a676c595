import { CfnResource } from 'aws-cdk-lib';
import { Construct, IConstruct } from 'constructs';
import type { OutputOptions, StackSet } from '../../stack-set';

/** The part of `Deployment` that the `Wave` and `StackSet` constructs use. */
export interface DeploymentContext {
  /** Creates the resources of the wave `runOrder` in `scope`, and returns its custom resource of the last stage. */
  addWaveResources(scope: Construct, runOrder: number): CfnResource;
  /** Returns the constructs that complete when all instances of `stackSet` have finished. */
  getCompletionResources(stackSet: StackSet): IConstruct[];
  /** Returns a token for the output `outputName` of one instance of `stackSet`. */
  resolveOutput(stackSet: StackSet, outputName: string, options: OutputOptions): string;
}
