import { ImplementationName, IMPLEMENTATIONS } from '../model/implementations';
import { computeLowerBound, runScenario } from '../model/scenario-runner';
import { PermissionModelName } from '../model/topology';
import { createWorkloadFixture, WorkloadName, WORKLOADS } from '../model/workloads';
import { runAsEntryPoint } from './entry-point';

export interface RolloutInput {
  readonly workload: WorkloadName;
  readonly implementations: ImplementationName[];
  readonly accountCount: number;
  readonly permissionModel: PermissionModelName;
  readonly seed: number;
}

/** Returns the lower bound of a workload, and the simulated seconds of each of `implementations`, by index. */
export default runAsEntryPoint(async ({ workload, implementations, accountCount, permissionModel, seed }: RolloutInput) => {
  const fixture = createWorkloadFixture(WORKLOADS[workload], accountCount, permissionModel);
  const scenario = WORKLOADS[workload].createScenario(fixture);
  return {
    lowerBoundSeconds: computeLowerBound(scenario, seed),
    seconds: await Array.fromAsync(implementations, (name) => runScenario(fixture, scenario, IMPLEMENTATIONS[name], seed)),
  };
});
