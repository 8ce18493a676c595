// The order of all work, as data. Deployment, reconciliation, rollback and removal execute this graph; `plan` and `status` read it.
//
// Example: two stages, with `network` in wave 1, and `dns` and `alarms` (which depends on `dns`) in wave 2.
//
//     stage 0:  entryGate -> network -> waveEnd -> dns -> alarms -> waveEnd -> bakeGate ->
//     stage 1:  entryGate -> network -> waveEnd -> dns -> alarms -> waveEnd -> bakeGate
//
// With per-account ordering, `dns` depends on the entry gate instead of the end of wave 1, and has `network` in `accountDependsOn`.

import { DependencyGraph } from '../../lib/contract/dependency-graph';
import { PlanSpec, StackSetTargetSpec } from '../model/specs';
import { listStages } from './stages';

export interface WaveMember {
  readonly name: string;
  /** Stack sets of the same wave that must end first. Other names are ignored. */
  readonly dependsOn: string[];
  /** With per-account ordering, later waves wait for all accounts of such a stack set. */
  readonly barrier?: boolean;
}

export interface GraphWave {
  readonly stackSets: WaveMember[];
}

interface StepBase {
  readonly id: string;
  readonly stageIndex: number;
  /** The ids of the steps that must end first. */
  readonly dependsOn: string[];
}

/** `entryGate` waits for the approval and the calendars of a stage, and `bakeGate` for its bake time. */
export interface GateStep extends StepBase {
  readonly kind: 'entryGate' | 'bakeGate';
}

/** Processes the instances of one stack set in one stage. */
export interface StackSetStep<Wave extends GraphWave> extends StepBase {
  readonly kind: 'stackSet';
  readonly wave: Wave;
  readonly stackSet: Wave['stackSets'][number];
  /** The ids of the steps that must have finished an account before this step starts in it. */
  readonly accountDependsOn: string[];
}

/** Depends on every stack set of `wave` in its stage. */
export interface WaveEndStep<Wave extends GraphWave> extends StepBase {
  readonly kind: 'waveEnd';
  readonly wave: Wave;
}

export type RolloutStep<Wave extends GraphWave> = GateStep | StackSetStep<Wave> | WaveEndStep<Wave>;

/** One wave of a plan. */
export interface PlanWave {
  readonly runOrder: number;
  readonly stackSets: StackSetTargetSpec[];
}

/** Returns the steps that run `waves` in the given order, once for each of `stageCount` stages. */
export function buildRolloutGraph<Wave extends GraphWave>(waves: Wave[], stageCount = 1, isPerAccount = false): RolloutStep<Wave>[] {
  const dependencyGraphs = waves.map(buildDependencyGraph);
  const steps: RolloutStep<Wave>[] = [];
  const listLastId = (): string[] => steps.slice(-1).map(({ id }) => id);
  for (let stageIndex = 0; stageIndex < stageCount; stageIndex++) {
    steps.push({ kind: 'entryGate', id: `${stageIndex}/entry`, stageIndex, dependsOn: listLastId() });
    const barrierIds = listLastId();
    let earlierIds: string[] = [];
    for (const [waveIndex, wave] of waves.entries()) {
      const id = `${stageIndex}/${waveIndex}`;
      const previousIds = listLastId();
      const getStepId = (name: string): string => `${id}/${name}`;
      for (const stackSet of wave.stackSets) {
        const dependsOn = [...isPerAccount ? barrierIds : previousIds, ...dependencyGraphs[waveIndex].getDependencies(stackSet.name).map(getStepId)];
        steps.push({ kind: 'stackSet', id: getStepId(stackSet.name), stageIndex, wave, stackSet, dependsOn, accountDependsOn: earlierIds });
      }
      if (isPerAccount) earlierIds = [...earlierIds, ...wave.stackSets.map(({ name }) => getStepId(name))];
      barrierIds.push(...wave.stackSets.filter(({ barrier }) => barrier).map(({ name }) => getStepId(name)));
      steps.push({ kind: 'waveEnd', id, stageIndex, wave, dependsOn: [...previousIds, ...wave.stackSets.map(({ name }) => getStepId(name))] });
    }
    steps.push({ kind: 'bakeGate', id: `${stageIndex}/bake`, stageIndex, dependsOn: listLastId() });
  }
  return steps;
}

/** Returns the graph of a deployment of `spec`. */
export function buildDeploymentGraph(spec: PlanSpec): RolloutStep<PlanWave>[] {
  const waves = Array.from(Map.groupBy(spec.stackSets, ({ runOrder }) => runOrder), ([runOrder, stackSets]) => ({ runOrder, stackSets }));
  return buildRolloutGraph(waves.sort((a, b) => a.runOrder - b.runOrder), listStages(spec).length, spec.isPerAccount);
}

/** Stack sets left over from different deployments can depend on each other. The graph drops the edge that closes such a cycle. */
function buildDependencyGraph({ stackSets }: GraphWave): DependencyGraph {
  const names = new Set(stackSets.map(({ name }) => name));
  const graph = new DependencyGraph();
  for (const { name, dependsOn } of stackSets) {
    dependsOn.filter((dependency) => names.has(dependency)).forEach((dependency) => graph.addDependency(name, dependency));
  }
  return graph;
}
