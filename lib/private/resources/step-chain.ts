import { CfnResource, Stack } from 'aws-cdk-lib';
import { Construct, IConstruct } from 'constructs';
import {
  BackupLocation, GateProperties, MAX_GATE_RESOURCE_SECONDS, MAX_TIMEOUT_SECONDS, RESOURCE_TYPES, StageProperties,
} from '../../contract/resource-properties';
import { SynthError } from '../../contract/synth-error-codes';
import { listLookaheadRunOrders } from '../model/lookahead';
import { buildStepProperties } from '../model/property-builders';
import { ResolvedConfiguration } from '../model/resolved-configuration';
import { StepResource, StepResourceProps } from './step-resource';

/** The time that the wait condition allows, after the wave's timeout, for running operations to stop. */
const DRAIN_SECONDS = 3600;
const MAX_STACK_RESOURCES = 500;

export interface StepChainProps {
  readonly planResource: IConstruct;
  readonly stages?: StageProperties[];
  /** Whether the rollout has stages or calendars. */
  readonly hasGates: boolean;
  readonly isPerAccount: boolean;
  readonly timeoutSeconds: number;
  readonly backupLocation: BackupLocation;
  readonly getConfiguration: () => ResolvedConfiguration;
  /** Returns the construct dependencies of the stack sets in wave `runOrder`, except the stack sets and waves of this deployment. */
  readonly getExternalDependencies: (runOrder: number) => IConstruct[];
  /** Returns the resources of the same stack whose attributes the stack sets in wave `runOrder` use. */
  readonly getReferencedResources: (runOrder: number) => IConstruct[];
  /** Adds the properties that every resource of the construct has. */
  readonly renderProperties: (specificProperties: object) => object;
}

/**
 * The wave and gate resources of one `OrderedStackSets`, each of which depends on the one before it. With two stages:
 *
 *     plan -> wave 1 -> wave 2 -> bake -> approval -> wave 1 -> wave 2
 *
 * Only the resources of the first stage carry definitions, and theirs are the logical ids of a construct without stages.
 */
export class StepChain {
  private readonly stageCount: number;
  /** The resources of each wave, by stage index. */
  private readonly stepsByRunOrder = new Map<number, StepResource[]>();
  private readonly gatesByStageIndex: Record<GateProperties['gate'], StepResource[]>[];

  constructor(private readonly scope: Construct, private readonly props: StepChainProps) {
    this.stageCount = props.stages?.length ?? 1;
    this.gatesByStageIndex = (props.stages ?? []).map(({ approvalTimeoutSeconds = 0, bakeSeconds }, stageIndex) => (
      { approval: this.addGate('approval', stageIndex, approvalTimeoutSeconds), bake: this.addGate('bake', stageIndex, bakeSeconds) }
    ));
  }

  /** Creates the resources of the wave `runOrder` in `waveScope`, and returns them in stage order. */
  public addWave(waveScope: Construct, runOrder: number): StepResource[] {
    const { getExternalDependencies, getReferencedResources } = this.props;
    const firstStep = this.addStep(waveScope, RESOURCE_TYPES.wave, () => ({ runOrder, ...this.buildFirstStageProperties(runOrder) }), {
      getPredecessors: () => getExternalDependencies(runOrder),
      getReferencedResources: () => getReferencedResources(runOrder),
    });
    const laterSteps = Array.from({ length: this.stageCount - 1 }, (_, index) => (
      this.addStep(new Construct(waveScope, `Stage${index + 2}`), RESOURCE_TYPES.wave, () => ({ runOrder, ...this.buildLaterProperties(index + 1) }))
    ));
    this.stepsByRunOrder.set(runOrder, [firstStep, ...laterSteps]);
    return this.stepsByRunOrder.get(runOrder)!;
  }

  /** Returns the resources that complete when the wave `runOrder` has passed the first stage, which deploys every barrier in full. */
  public getFirstStageResources(runOrder: number): IConstruct[] {
    return this.stepsByRunOrder.get(runOrder)?.[0].dependencyRoots ?? [];
  }

  public* validateResourceCount(): Iterable<SynthError> {
    const stack = Stack.of(this.scope);
    if (this.stageCount === 1) return;
    const count = stack.node.findAll().filter((construct) => CfnResource.isCfnResource(construct) && construct.stack === stack).length;
    if (count <= MAX_STACK_RESOURCES) return;
    yield new SynthError('SynthLimitExceeded', `With ${this.stageCount} stages of ${this.stepsByRunOrder.size} waves the stack has ${count} resources, `
      + `and CloudFormation's limit is ${MAX_STACK_RESOURCES}. Each wave takes 3 in each stage, and each gate 3 for every 5 hours. `
      + 'Use fewer stages or waves, or shorter gates.');
  }

  private addGate(gate: GateProperties['gate'], stageIndex: number, seconds: number): StepResource[] {
    const length = Math.ceil(seconds / MAX_GATE_RESOURCE_SECONDS);
    const precedesWaves = gate === 'approval' && stageIndex === 0;
    return Array.from({ length }, (_, index) => {
      const scope = new Construct(this.scope, `Stage${stageIndex + 1}${gate === 'bake' ? 'Bake' : 'Approval'}${index + 1}`);
      const buildProperties = (): object => ({
        gate,
        remainingResourceCount: length - index - 1,
        ...precedesWaves ? this.buildFirstApprovalProperties(index === 0) : this.buildLaterProperties(stageIndex),
      });
      // The job of an approval starts the first wave, so it must wait for that wave's dependencies.
      const getPredecessors = (): IConstruct[] => (precedesWaves ? this.props.getExternalDependencies(this.runOrders[0]) : []);
      return this.addStep(scope, RESOURCE_TYPES.gate, buildProperties, { getPredecessors });
    });
  }

  private addStep(
    scope: Construct, type: string, buildProperties: () => object,
    { getPredecessors = () => [], getReferencedResources = () => [] }: Partial<StepResourceProps> = {},
  ): StepResource {
    const { planResource, hasGates, timeoutSeconds, backupLocation, getConfiguration, renderProperties } = this.props;
    const step: StepResource = new StepResource(scope, {
      type,
      waitConditionSeconds: hasGates ? MAX_TIMEOUT_SECONDS : Math.min(MAX_TIMEOUT_SECONDS, timeoutSeconds + DRAIN_SECONDS),
      getConfigurationHash: () => getConfiguration().hash,
      renderProperties: (waitHandle) => renderProperties({ ...buildProperties(), backup: backupLocation, waitHandle }),
      getPredecessors: () => {
        const steps = this.listSteps();
        return [...steps[steps.indexOf(step) - 1]?.dependencyRoots ?? [planResource], ...getPredecessors()];
      },
      getReferencedResources,
    });
    return step;
  }

  private get runOrders(): number[] {
    return [...this.stepsByRunOrder.keys()].sort((a, b) => a - b);
  }

  private listSteps(): StepResource[] {
    const { runOrders } = this;
    return Array.from({ length: this.stageCount }, (_, stageIndex) => {
      const { approval = [], bake = [] } = this.gatesByStageIndex.at(stageIndex) ?? {};
      return [...approval, ...runOrders.map((runOrder) => this.stepsByRunOrder.get(runOrder)![stageIndex]), ...bake];
    }).flat();
  }

  private listLookahead(runOrder: number): number[] {
    const { hasGates, isPerAccount, getConfiguration, getExternalDependencies } = this.props;
    if (!hasGates && !isPerAccount) return [];
    return listLookaheadRunOrders(Stack.of(this.scope), getConfiguration(), runOrder, (candidate) => getExternalDependencies(candidate).length > 0);
  }

  private buildFirstStageProperties(runOrder: number): object {
    const lookahead = this.listLookahead(runOrder);
    return buildStepProperties(this.props.getConfiguration(), { stageIndex: 0, runOrder, lookahead, inputsBefore: runOrder });
  }

  /** The first resource carries the definitions of the first waves, to determine whether the stage has anything to change. */
  private buildFirstApprovalProperties(isFirstResource: boolean): object {
    const runOrders = this.runOrders.slice(0, 1).flatMap((runOrder) => [runOrder, ...this.listLookahead(runOrder)]);
    const lookahead = isFirstResource ? runOrders : [];
    return buildStepProperties(this.props.getConfiguration(), { stageIndex: 0, lookahead, inputsBefore: Math.max(0, ...runOrders) + 1 });
  }

  private buildLaterProperties(stageIndex: number): object {
    return buildStepProperties(this.props.getConfiguration(), { stageIndex, lookahead: [], inputsBefore: Infinity });
  }
}
