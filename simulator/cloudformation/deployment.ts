import type { SimulationState } from '../simulation-state';
import { arePropertiesEqual, type Evaluator, type StackOutput } from '../template';
import { runInDependencyOrder } from './dependency-order';
import { NESTED_STACK_TYPE, type ParentStack, type Resource, type StackDefinition } from './parent-stack';
import type { Provisioner } from './provisioner';
import { getFailureReason } from './resource-type';
import { rollBackCreate, rollBackUpdate } from './rollback';
import { createStackEvaluator } from './stack-evaluator';

interface DeploymentProps {
  readonly simulation: SimulationState;
  readonly stack: ParentStack;
  readonly provisioner: Provisioner;
  readonly definition: StackDefinition;
  readonly rollback: boolean;
  /** Stores `outputs` and updates the exports. Throws a StackFailure if an export is in use or its name is a duplicate. */
  publishOutputs(outputs: StackOutput[]): void;
}

/** One create or update of a stack, with its rollback or cleanup. */
export class Deployment {
  public rollback: boolean;
  private readonly evaluator: Evaluator;
  private readonly initialResources: Map<string, Resource>;
  private readonly failedLogicalIds: string[] = [];
  private readonly cancellation = Promise.withResolvers<void>();
  private stopped = false;
  private reason?: string;

  constructor(private readonly props: DeploymentProps) {
    this.evaluator = createStackEvaluator(props.simulation, props.stack, props.definition);
    this.initialResources = new Map(props.stack.resources);
    this.rollback = props.rollback;
    props.stack.isRollbackDisabled = !props.rollback;
  }

  /** Starts no further resource change, and stops waiting for custom resources and wait conditions. */
  public cancel({ rollback }: { rollback: boolean }): void {
    this.reason ??= 'User Initiated';
    this.rollback = rollback;
    this.stop();
  }

  public async run(): Promise<void> {
    const { simulation, stack, provisioner, definition } = this.props;
    const action = stack.definition ? 'UPDATE' : 'CREATE';
    const initialImports = stack.imports;
    stack.imports = new Set();
    stack.pendingCleanup = undefined;
    stack.definition = definition;
    stack.setStatus(`${action}_IN_PROGRESS`);

    const converged = await runInDependencyOrder([...definition.graph.keys()], (id) => definition.graph.get(id)!, (id) => this.deployResource(id));
    if (converged && !this.stopped && this.publishOutputs()) {
      const complete = (): void => {
        stack.lastStableState = { definition, resources: new Map(stack.resources) };
        stack.setStatus(`${action}_COMPLETE`);
      };
      if (action === 'CREATE') return complete();
      stack.setStatus('UPDATE_COMPLETE_CLEANUP_IN_PROGRESS');
      return stack.runCleanupPhase(() => provisioner.cleanUp((logicalId) => this.includesResource(logicalId), false).then(complete));
    }

    stack.imports = initialImports;
    const reason = this.reason ?? `The following resource(s) failed to ${action.toLowerCase()}: [${this.failedLogicalIds.join(', ')}].`;
    // The parent of a nested stack starts its rollback.
    const rollsBack = this.rollback && !stack.parent;
    if (rollsBack && action === 'CREATE') await rollBackCreate(stack, provisioner, reason);
    else if (rollsBack && stack.lastStableState) await rollBackUpdate(stack, provisioner, simulation.unknowns.rollbackInReverseOrder, reason);
    else stack.setStatus(`${action}_FAILED`, reason);
  }

  private async deployResource(logicalId: string): Promise<boolean> {
    const { stack, definition } = this.props;
    if (this.stopped) return false;
    try {
      if (!this.includesResource(logicalId) || await this.createOrUpdateResource(logicalId)) return true;
    } catch (error) {
      const type = definition.template.Resources[logicalId].Type;
      stack.emitEvent({ logicalId, type }, this.initialResources.has(logicalId) ? 'UPDATE_FAILED' : 'CREATE_FAILED', getFailureReason(error));
    }
    this.failedLogicalIds.push(logicalId);
    // With rollback disabled, resources that do not depend on the failed one still deploy (User Guide, "Stack failure options").
    if (this.rollback) this.stop();
    return false;
  }

  private async createOrUpdateResource(logicalId: string): Promise<boolean> {
    const { simulation, stack, provisioner, definition } = this.props;
    const { Type, Properties = {} } = definition.template.Resources[logicalId];
    const desired = { logicalId, type: Type, properties: this.evaluator.evaluate(Properties), origin: definition };
    const existing = stack.resources.get(logicalId);
    if (!existing) return provisioner.putResource(desired, undefined, this.cancellation.promise);

    if (existing.status === 'CREATE_FAILED') {
      if (!simulation.unknowns.failedResourceDeletedFirst) stack.replacedResources.push(existing);
      else if (!await provisioner.deleteResource(existing, true)) return false;
      return provisioner.putResource(desired, undefined, this.cancellation.promise);
    }
    const compared = simulation.unknowns.getAttChangesPropagate ? desired.properties : this.evaluateWithInitialAttributes(Properties);
    if (existing.status === 'UPDATE_FAILED' || Type === NESTED_STACK_TYPE || !arePropertiesEqual(compared, existing.properties)) {
      return provisioner.putResource(desired, existing, this.cancellation.promise);
    }
    stack.resources.set(logicalId, { ...existing, origin: definition });
    return true;
  }

  private evaluateWithInitialAttributes(properties: object): unknown {
    const { simulation, stack, definition } = this.props;
    try {
      return createStackEvaluator(simulation, stack, definition, this.initialResources).evaluate(properties);
    } catch (error) {
      // The attribute is new. The failure reason never equals the existing properties, so the resource is updated.
      return getFailureReason(error);
    }
  }

  private publishOutputs(): boolean {
    try {
      this.props.publishOutputs(this.evaluator.evaluateOutputs());
      return true;
    } catch (error) {
      this.reason = getFailureReason(error);
      return false;
    }
  }

  private includesResource(logicalId: string): boolean {
    const resource = this.props.definition.template.Resources[logicalId];
    return resource !== undefined && this.evaluator.isIncluded(resource) !== false;
  }

  private stop(): void {
    this.stopped = true;
    this.cancellation.resolve();
  }
}
