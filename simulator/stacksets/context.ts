import { Clock } from '../clock';
import { Environments } from '../organization/environments';
import { InstanceStacks } from '../organization/instance-stacks';
import { SimulationOptions } from '../organization/options';
import { Organization } from '../organization/organization';
import { Unknowns } from '../unknowns';
import { FinishedAttempt } from './model';
import { StackSetRegistry } from './registry';

/** The dependencies that the modules of the StackSets service share. */
export interface StackSetsContext {
  readonly clock: Clock;
  readonly options: SimulationOptions;
  readonly seed: number;
  readonly partition: string;
  readonly unknowns: Unknowns;
  readonly organization: Organization;
  readonly environments: Environments;
  readonly stacks: InstanceStacks;
  readonly registry: StackSetRegistry;
  readonly attempts: FinishedAttempt[];
}
