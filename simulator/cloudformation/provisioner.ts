import type { CloudContext } from '../context';
import { ASSUMED_VALUE } from '../template';
import { runInReverseDependencyOrder } from './dependency-order';
import type { ParentStack, Resource } from './parent-stack';
import { getFailureReason, type ProvisionResult, RESOURCE_SECONDS, type ResourceType, type ResourceTypes } from './resource-type';

/** The cleanup phase abandons a resource after this many failed Delete requests. */
const MAX_CLEANUP_ATTEMPTS = 3;

const NO_OP_RESOURCE_TYPE: ResourceType = {
  put: ({ stack, logicalId, previous }) => ({ physicalId: previous?.physicalId ?? `${stack.generatePhysicalName(logicalId)}-${ASSUMED_VALUE}` }),
};

export type DesiredResource = Pick<Resource, 'logicalId' | 'type' | 'properties' | 'origin'>;

/** Changes the resources of one stack, updates their records and emits their events. A boolean result is true on success. */
export class Provisioner {
  constructor(private readonly context: CloudContext, private readonly types: ResourceTypes, private readonly stack: ParentStack) {}

  public async putResource(desired: DesiredResource, previous: Resource | undefined, cancelled = new Promise<void>(() => {})): Promise<boolean> {
    const { stack } = this;
    const action = previous ? 'UPDATE' : 'CREATE';
    let resource: Resource = { ...previous, ...desired, status: '' };
    const setStatus = (status: string, reason?: string): void => {
      resource = { ...resource, status };
      stack.resources.set(resource.logicalId, resource);
      stack.emitEvent(resource, status, reason);
    };
    setStatus(`${action}_IN_PROGRESS`);
    await this.context.clock.sleep(RESOURCE_SECONDS);
    try {
      const setPhysicalId = (physicalId: string): void => { resource = { ...resource, physicalId }; };
      const provisioned = await this.getResourceType(desired).put({ ...desired, stack, previous, cancelled, setPhysicalId });
      resource = { ...resource, ...provisioned };
    } catch (error) {
      setStatus(`${action}_FAILED`, getFailureReason(error));
      return false;
    }
    if (previous && previous.physicalId !== resource.physicalId) stack.replacedResources.push(previous);
    setStatus(`${action}_COMPLETE`);
    return true;
  }

  public async deleteResource(resource: Resource, rollingBack = false): Promise<boolean> {
    const { stack } = this;
    if (this.isRetained(resource, rollingBack)) {
      stack.emitEvent(resource, 'DELETE_SKIPPED');
    } else {
      stack.emitEvent(resource, 'DELETE_IN_PROGRESS');
      await this.context.clock.sleep(RESOURCE_SECONDS);
      try {
        if (resource.physicalId) await this.getResourceType(resource).delete?.(resource as Resource & ProvisionResult, stack);
      } catch (error) {
        stack.failedDeletions.add(resource);
        stack.emitEvent(resource, 'DELETE_FAILED', getFailureReason(error));
        return false;
      }
      stack.emitEvent(resource, 'DELETE_COMPLETE');
    }
    this.removeRecord(resource);
    return true;
  }

  /** Deletes every resource, dependents first. Those in `retainedIds` only leave the stack. */
  public async deleteAll(rollingBack: boolean, retainedIds: string[] = []): Promise<boolean> {
    const { stack, context } = this;
    const listResources = (): Resource[] => [...stack.replacedResources, ...stack.resources.values()];
    for (const resource of listResources().filter(({ logicalId }) => retainedIds.includes(logicalId))) {
      stack.emitEvent(resource, 'DELETE_SKIPPED');
      this.removeRecord(resource);
    }
    await runInReverseDependencyOrder(
      listResources(), async (resource) => await this.deleteResource(resource, rollingBack) || context.unknowns.deleteContinuesAfterFailure,
    );
    return listResources().length === 0;
  }

  /** The cleanup phase: deletes replaced resources, and resources for which `shouldKeep` returns false. */
  public async cleanUp(shouldKeep: (logicalId: string) => boolean, rollingBack: boolean): Promise<void> {
    const removed = [...this.stack.resources.values()].filter(({ logicalId }) => !shouldKeep(logicalId));
    await runInReverseDependencyOrder([...this.stack.replacedResources, ...removed], async (resource) => {
      for (let attemptCount = 0; attemptCount < MAX_CLEANUP_ATTEMPTS; attemptCount++) {
        if (await this.deleteResource(resource, rollingBack)) return true;
      }
      this.removeRecord(resource);
      return true;
    });
  }

  private isRetained(resource: Resource, rollingBack: boolean): boolean {
    const { DeletionPolicy, UpdateReplacePolicy } = resource.origin.template.Resources[resource.logicalId];
    if (this.stack.replacedResources.includes(resource)) return UpdateReplacePolicy === 'Retain' && !rollingBack;
    return DeletionPolicy === 'Retain' || (DeletionPolicy === 'RetainExceptOnCreate' && !rollingBack);
  }

  private removeRecord(resource: Resource): void {
    const { stack } = this;
    stack.replacedResources = stack.replacedResources.filter((other) => other !== resource);
    if (stack.resources.get(resource.logicalId) === resource) stack.resources.delete(resource.logicalId);
  }

  private getResourceType({ type }: DesiredResource): ResourceType {
    return this.types[type.startsWith('Custom::') ? 'AWS::CloudFormation::CustomResource' : type] ?? NO_OP_RESOURCE_TYPE;
  }
}
